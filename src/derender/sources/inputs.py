"""Whatever a user gives as input, as pictures."""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

import numpy as np
from PIL import Image

from derender.scene.base import Array
from derender.sources.arrays import array_to_image
from derender.sources.files import HEAD_BYTES, decode, looks_like_picture, no_points
from derender.sources.flatten import flatten
from derender.sources.limits import MOST_BYTES, InputError, blaming, check_size
from derender.sources.pages import ALL_PAGES, PageCrop, Pages
from derender.sources.picture import Picture
from derender.sources.raster import decoding

if TYPE_CHECKING:
    from derender.sources.layout import FigureFinder

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | Image.Image | Array

PICTURE_ENDINGS = frozenset({
    ".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif", ".svg", ".svgz",
})  # fmt: skip
DOCUMENT_ENDINGS = frozenset(
    {".pdf", ".docx", ".docm", ".pptx", ".pptm", ".ppsx", ".xlsx", ".xlsm", ".drawio", ".excalidraw"}
)
# These are not read. In a folder they are listed as failed, so that no one takes its results for complete.
UNREAD_ENDINGS = frozenset({
    ".jxl", ".jp2", ".j2k", ".psd", ".eps", ".emf", ".wmf", ".tga", ".pcx", ".pbm", ".pgm", ".ppm", ".exr", ".dcm",
    ".cr3", ".raf", ".orf", ".rw2", ".djvu", ".doc", ".ppt", ".odt", ".odp", ".odg",
    ".pnm", ".qoi", ".ico", ".sgi", ".dds", ".dib",
})  # fmt: skip
ENDINGS = PICTURE_ENDINGS | DOCUMENT_ENDINGS | UNREAD_ENDINGS


class NamedBytes(io.BytesIO):
    """A file in memory that keeps its name, also on the way to another process."""

    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(data)
        self.name = name


def open_source(
    source: Source, pages: Pages = ALL_PAGES, sha256: str = "", part: PageCrop | FigureFinder | None = None
) -> Iterator[Picture]:
    """The pictures in one source: one, or one for each page or figure. Raises InputError.

    `sha256` is the file's hash, if that is known.
    """
    name = name_of(source)
    with blaming(name):
        for picture in _pictures(source, pages, sha256, part):
            yield replace(picture, name=name)


def name_of(source: Source) -> str:
    """The source's path, or "" if it has none. Bytes that are not UTF-8 are spelt out, since JSON cannot hold them."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    return os.fsencode(name).decode(errors="backslashreplace") if isinstance(name, str | os.PathLike) else ""


def walk(folder: Path) -> Iterator[Path]:
    """The pictures in it and below it, by name. Hidden entries, Office's lock files and links to folders are not."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError:
        yield folder
        return
    for path in paths:
        if path.is_dir():
            yield from () if path.is_symlink() else walk(path)
        elif _is_meant_as_picture(path):
            yield path


def _is_meant_as_picture(path: Path) -> bool:
    """By its content, or by its name, so that a broken picture is reported and not passed over."""
    if path.exists() and not path.is_file():
        return False  # Opening a pipe would wait for ever.
    if path.suffix.lower() in ENDINGS:
        return True
    try:
        with path.open("rb") as file:
            return looks_like_picture(file.read(HEAD_BYTES))
    except OSError:
        return False


def _pictures(source: Source, pages: Pages, sha256: str, part: PageCrop | FigureFinder | None) -> Iterator[Picture]:
    if isinstance(source, str | os.PathLike):
        with open_file(os.fspath(source)) as file:
            yield from decode(file, pages, sha256, part)
    elif isinstance(source, bytes | bytearray | memoryview):
        yield from decode(io.BytesIO(source), pages, sha256, part)
    elif isinstance(part, PageCrop) and (isinstance(source, Image.Image) or hasattr(source, "__array__")):
        raise no_points()
    elif isinstance(source, Image.Image):
        yield _from_image(source)
    elif hasattr(source, "__array__"):
        yield _from_image(array_to_image(np.asarray(source)))
    elif hasattr(source, "read") and not isinstance(source, io.TextIOBase):
        yield from decode(io.BytesIO(drain(source)), pages, sha256, part)
    else:
        given = type(source).__name__
        raise TypeError(f"Give a path, bytes, a binary file, a Pillow image or an array, not {given}.")


def drain(stream: BinaryIO) -> bytes:
    """All that a stream has left, or just enough to pass the limit."""
    kept = io.BytesIO()
    while kept.tell() <= MOST_BYTES and (block := stream.read(1 << 20)):
        kept.write(block)
    return kept.getvalue()


@contextmanager
def open_file(name: str) -> Iterator[BinaryIO]:
    if name.startswith(("http://", "https://")):
        raise InputError("missing", "Addresses are not fetched. Download the picture first.")
    if not name or "\0" in name:
        raise FileNotFoundError
    path = Path(name)
    if path.is_dir():
        empty = next(walk(path), None) is None
        raise InputError("folder", "The folder holds no pictures." if empty else _why_not_folder(path))
    with path.open("rb") as file:
        yield file if file.seekable() else io.BytesIO(drain(file))


def _why_not_folder(path: Path) -> str:
    return "This is a folder, not a picture." if os.access(path, os.R_OK) else "The folder cannot be listed."


def _from_image(image: Image.Image) -> Picture:
    """With no file to hash, the hash is that of the pixels."""
    check_size(*image.size)
    with decoding(image.format or "image"):
        picture = flatten(image)
    return replace(picture, sha256=hashlib.sha256(picture.pixels.data).hexdigest())
