"""Writing files: whole or not at all, and never over an input or someone else's picture."""

from __future__ import annotations

import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from PIL import Image, PngImagePlugin

from derender.draw.svg import GENERATOR
from derender.scene.base import Array
from derender.sources.files import HEAD_BYTES, looks_like_document, looks_like_picture

AnyPath = str | os.PathLike[str]

# By these, a picture that we drew is known again, so that the same command can replace it.
SIGNATURES = {"png": f"Software\0{GENERATOR}".encode(), "svg": f'data-generator="{GENERATOR}"'.encode()}


class Guard:
    """Knows the inputs by their identity on disk, so that no link or other spelling gets past it."""

    def __init__(self, inputs: Iterable[AnyPath]) -> None:
        self._inputs = {_identity(path) for path in inputs if path} - {None}

    def holds(self, path: AnyPath) -> bool:
        return _identity(path) in self._inputs

    def check_writable(self, path: AnyPath) -> None:
        """Raises ValueError if the file is an input, or read-only."""
        if self.holds(path):
            raise ValueError(f"{os.fspath(path)} is an input, and will not be written over.")
        # The superuser has access to any file, so its mode counts too.
        target = Path(os.path.realpath(path))
        if target.is_file() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise ValueError(f"{os.fspath(path)} is read-only, and will not be written over.")

    def check(self, path: AnyPath, format: str) -> None:
        """For a file that the user has named. Raises ValueError too if it is a picture or a document, and not ours."""
        self.check_writable(path)
        if not (target := Path(os.path.realpath(path))).is_file():
            return
        with target.open("rb") as file:
            head = file.read(HEAD_BYTES)
        ours = format in SIGNATURES and SIGNATURES[format] in head
        if (looks_like_picture(head) or looks_like_document(head)) and not ours:
            reason = "is a picture or a document, and will not be written over. Name another file, or delete it first."
            raise ValueError(f"{os.fspath(path)} {reason}")


def _identity(path: AnyPath) -> tuple[int, int] | None:
    try:
        status = Path(os.path.realpath(path)).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


@contextmanager
def atomic(path: AnyPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well and has written something."""
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device cannot be replaced.
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{_draft_stem(target)}{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            written = file.tell()
        if written:
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _draft_stem(target: Path) -> str:
    return f".derender-{zlib.crc32(os.fsencode(target.name)):08x}-"


def sweep(output: Path) -> None:
    """Remove the drafts that a killed run left: those of one file, or all in a folder and below it."""
    target = Path(os.path.realpath(output))
    drafts = target.rglob(".derender-*.tmp") if target.is_dir() else target.parent.glob(f"{_draft_stem(target)}*.tmp")
    for draft in drafts:
        draft.unlink(missing_ok=True)


def write_file(path: AnyPath, data: bytes) -> None:
    with atomic(path) as file:
        file.write(data)


def to_png(pixels: Array, signed: bool = False) -> bytes:
    """`signed` is for a file that a user gets."""
    buffer, facts = io.BytesIO(), PngImagePlugin.PngInfo()
    if signed:
        facts.add_text("Software", GENERATOR)
    Image.fromarray(pixels).save(buffer, "PNG", pnginfo=facts)
    return buffer.getvalue()
