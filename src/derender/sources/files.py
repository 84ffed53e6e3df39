"""A file's bytes to its pictures. What it is, is told by its content."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

from derender.sources import raster
from derender.sources.embedded.model import Application
from derender.sources.limits import InputError, check_length
from derender.sources.pages import ALL_PAGES, PageCrop, Pages
from derender.sources.picture import Picture

if TYPE_CHECKING:
    from derender.sources.layout import FigureFinder

HEAD_BYTES = 4096
# Only XML's own preamble may come before an SVG's first tag. Its bytes may be UTF-16's, so zeros are dropped first.
_PREAMBLE = rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->).)*-->\s*)*+"
DOCUMENTS = {
    "PDF": rb".{0,1024}%PDF-\d",
    "SVG": _PREAMBLE + rb"<(?:!DOCTYPE\s+svg|(?:\w+:)?svg\b)",
    "SVGZ": rb"\x1f\x8b",
    "ZIP": rb"PK\x03\x04",
    "drawio": _PREAMBLE + rb"<(?:mxfile|mxGraphModel)\b",
    # A program that sorts the keys puts the type last.
    "excalidraw": _PREAMBLE
    + rb'\{(?:.*"type"\s*:\s*"excalidraw(?:/clipboard)?"|.*"(?:versionNonce|viewBackgroundColor)"\s*:)',
}
SOURCES: dict[str, Application] = {"drawio": "drawio", "excalidraw": "excalidraw"}  # of diagram editors
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
# Pictures and documents that are not read.
UNREAD = {
    "a JPEG XL picture": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "a JPEG 2000 picture": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ",
    "a Photoshop file": rb"8BPS",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "a Windows metafile": rb"\x01\0\0\0.{36} EMF|\xd7\xcd\xc6\x9a",
    "a DjVu document": rb"AT&TFORM",
}
# What people often pass for a picture, so that the error can say what it is.
STRANGERS = UNREAD | {
    "a web page": rb"(?i)\s*<(!doctype )?html",
    "a video": rb"....ftyp",
    "an Office file that is encrypted, or of the kind from before 2007": OLD_OFFICE,
    "a Git LFS pointer": rb"version https://git-lfs",
}


def type_of(head: bytes) -> str | None:
    found = raster.format_of(head) or raster.format_of(head, {name: DOCUMENTS[name] for name in ("ZIP", "SVGZ")})
    return found or raster.format_of(head.replace(b"\0", b""), DOCUMENTS)


def looks_like_picture(head: bytes) -> bool:
    """Whether a file that begins so is a picture or a PDF, even of a type that is not read."""
    return type_of(head) not in (None, "ZIP", "SVGZ", *SOURCES) or raster.format_of(head, UNREAD) is not None


def looks_like_document(head: bytes) -> bool:
    """Whether it is packed, as the files of office programs old and new are."""
    return type_of(head) in ("ZIP", "SVGZ") or head.startswith(OLD_OFFICE)


def identify(file: BinaryIO) -> str:
    """Raises InputError if it is empty, too long, or nothing that can be read."""
    check_length(file.seek(0, io.SEEK_END))
    file.seek(0)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if name := type_of(head):
        return name
    wanted = f"not a {', '.join(raster.SIGNATURES)}, SVG, PDF, DOCX, PPTX, XLSX, draw.io or Excalidraw file"
    stranger = raster.format_of(head, STRANGERS)
    raise InputError("not_a_picture", f"This is {stranger}, {wanted}." if stranger else f"This is {wanted}.")


def digest(file: BinaryIO) -> str:
    sha256 = hashlib.sha256()
    while block := file.read(1 << 20):
        sha256.update(block)
    file.seek(0)
    return sha256.hexdigest()


def decode(
    file: BinaryIO, pages: Pages = ALL_PAGES, sha256: str = "", part: PageCrop | FigureFinder | None = None
) -> Iterator[Picture]:
    """Each picture of a seekable file, decoded when it is asked for. `sha256` is the file's, if that is known."""
    name = identify(file)
    sha256 = sha256 or digest(file)
    if name == "PDF":
        from derender.sources.pdf import document

        pictures = document.decode(file, pages, part)
    elif isinstance(part, PageCrop):
        raise no_points()
    elif name == "ZIP":
        from derender.sources.office import figures as office

        pictures = office.decode(file, pages, _plain_picture)
    elif name in SOURCES:
        from derender.sources.embedded import diagrams

        pictures = diagrams.decode(file, SOURCES[name], pages)
    else:
        pictures = _plain_picture(file, pages)
    return (replace(picture, sha256=sha256) for picture in pictures)


def no_points() -> InputError:
    return InputError("bad_hint", "Only a PDF is measured in points. Give the crop in pixels.")


def _plain_picture(file: BinaryIO, pages: Pages = ALL_PAGES) -> Iterator[Picture]:
    name = identify(file)
    if name == "PNG":
        from derender.sources.embedded.diagrams import in_png

        embedded = in_png(file)
        file.seek(0)
        return (replace(picture, embedded=embedded) for picture in raster.decode(file, name, pages))
    if name in raster.SIGNATURES:
        return raster.decode(file, name, pages)
    if name not in ("SVG", "SVGZ"):
        raise InputError("not_a_picture", "A document inside a document is not opened.")
    from derender.sources.svg import drawing

    return drawing.decode(file)


def page_numbers(file: BinaryIO, pages: Pages) -> list[int]:
    """The chosen pages of a PDF or a TIFF, which can be read apart. None for any other file."""
    name = identify(file)
    if name == "PDF":
        from derender.sources.pdf.document import count_pages

        return pages.among(count_pages(file))
    return raster.page_numbers(file, pages) if name == "TIFF" else []
