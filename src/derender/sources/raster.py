"""Raster files, told by their content."""

from __future__ import annotations

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import BinaryIO

from PIL import Image, ImageFile

from derender.scene.base import Problem
from derender.sources.flatten import flatten
from derender.sources.limits import MOST_PAGES, InputError, check_size, too_many_pixels
from derender.sources.pages import Pages
from derender.sources.picture import Picture

# Only these decoders ever see a file: some of Pillow's others run outside programs.
SIGNATURES = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    # Both are HEIF. A general brand may come first, and the codec's own among those after it.
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,6}?avi[fs])",
    "HEIC": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
}
TIFF_SUBFILE_TYPE, TIFF_THUMBNAIL_OR_MASK = 254, 0b101
# With no handler at all, Python prints what Pillow logs about a damaged file, beside our own line on it.
_UNHEARD = logging.NullHandler()


def format_of(head: bytes, signatures: dict[str, bytes] = SIGNATURES) -> str | None:
    return next((name for name, pattern in signatures.items() if re.match(pattern, head, re.DOTALL)), None)


def decode(file: BinaryIO, name: str, pages: Pages) -> Iterator[Picture]:
    """Each page of a file of the format `name`, decoded when it is asked for."""
    with decoding(name):
        image = _open(file, name)
        frames = _pages(image) if name == "TIFF" else [0]
        _narrow_colour_key(image)
    chosen = pages.among(len(frames)) if len(frames) > 1 else [1]
    for page in chosen:
        with decoding(name):
            if name == "TIFF":
                image.seek(frames[page - 1])
            check_size(*image.size)
            picture = flatten(image)
            problems = picture.problems + _animation(image)
        if page == chosen[-1]:
            del image  # Pillow's copy of the pixels need not stay while the picture is read.
        yield replace(picture, page=page if len(frames) > 1 else None, problems=problems, scanned=name == "TIFF")


def _open(file: BinaryIO, name: str) -> ImageFile.ImageFile:
    if name == "HEIC":
        from pillow_heif import HeifImageFile

        return HeifImageFile(file)
    return Image.open(file, formats=[name.upper()])


def page_numbers(tiff: BinaryIO, pages: Pages) -> list[int]:
    with decoding("TIFF"):
        count = len(_pages(_open(tiff, "TIFF")))
    return pages.among(count) if count > 1 else []


def size_of(data: bytes) -> tuple[int, int]:
    """From the header of a raster that `format_of` knows."""
    with decoding(name := str(format_of(data))):
        return _open(io.BytesIO(data), name).size


def decoded_image(data: bytes) -> Image.Image:
    """A raster's first frame, just as its file has it. Raises InputError."""
    check_size(*size_of(data))
    with decoding(name := str(format_of(data))):
        return _open(io.BytesIO(data), name).copy()


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Make an input error of whatever a decoder raises: on a damaged file, that can be nearly any type."""
    logging.getLogger("PIL").addHandler(_UNHEARD)
    try:
        with warnings.catch_warnings(action="ignore"), _by_libtiff() if name == "TIFF" else nullcontext():
            yield
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise too_many_pixels() from None
    except Exception as error:
        raise InputError("damaged", f"The {name} data is cut off, damaged, or of a rare variety.") from error


@contextmanager
def _by_libtiff() -> Iterator[None]:
    """Pillow's own decoder takes 16-bit samples in separate planes for 8-bit ones."""
    from PIL import TiffImagePlugin

    before, TiffImagePlugin.READ_LIBTIFF = TiffImagePlugin.READ_LIBTIFF, True
    try:
        with _quiet_libtiff():
            yield
    finally:
        TiffImagePlugin.READ_LIBTIFF = before


@contextmanager
def _quiet_libtiff() -> Iterator[None]:
    """libtiff prints its errors as well as returning them, and Pillow has no switch for that."""
    import ctypes

    from PIL import _imaging

    try:
        set_handler = ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler
    except (OSError, AttributeError):  # It is linked in statically.
        yield
        return
    set_handler.argtypes, set_handler.restype = [ctypes.c_void_p], ctypes.c_void_p
    before = set_handler(None)
    try:
        yield
    finally:
        set_handler(before)


def _pages(image: Image.Image) -> list[int]:
    """The frames of a TIFF that are pages."""
    frames: list[int] = []
    for frame in range(MOST_PAGES + 1):
        try:
            image.seek(frame)
        except EOFError:
            return frames or [0]
        if not image.getexif().get(TIFF_SUBFILE_TYPE, 0) & TIFF_THUMBNAIL_OR_MASK:
            frames.append(frame)
    raise InputError("too_large", f"The file is past the limit of {MOST_PAGES} pages.")


def _narrow_colour_key(image: ImageFile.ImageFile) -> None:
    """Pillow cuts a 16-bit PNG's colours to 8 bits, and leaves its transparent colour at 16."""
    if "transparency" in image.info and any(tile[3] == "RGB;16B" for tile in image.tile):
        image.info["transparency"] = tuple(level >> 8 for level in image.info["transparency"])


def _animation(image: Image.Image) -> tuple[Problem, ...]:
    if image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False):
        return (Problem(code="animation", message="The picture is animated, and only its first frame was read."),)
    return ()
