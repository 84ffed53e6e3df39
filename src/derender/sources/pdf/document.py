"""A PDF as a picture for each figure."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import RLock
from typing import BinaryIO

import pypdfium2.raw as raw
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from derender.scene.boxes import common, extent
from derender.sources.layout import FigureFinder
from derender.sources.limits import InputError
from derender.sources.pages import PageCrop, Pages
from derender.sources.panels import Region
from derender.sources.pdf.content import box_of_page
from derender.sources.pdf.sheet import Sheet
from derender.sources.picture import Picture, passed_over

PDFIUM = RLock()  # it is not thread-safe


@contextmanager
def opened(file: BinaryIO) -> Iterator[PdfDocument]:
    """Raises InputError."""
    try:
        with PDFIUM:
            document = PdfDocument(file)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("encrypted", "The PDF needs a password. Save a copy without one.") from None
        raise InputError("damaged", "The PDF is cut off or damaged, or has no pages.") from None
    try:
        yield document
    finally:
        with PDFIUM:
            document.close()


def count_pages(file: BinaryIO) -> int:
    with opened(file) as document:
        return len(document)


def decode(file: BinaryIO, pages: Pages, part: PageCrop | FigureFinder | None = None) -> Iterator[Picture]:
    """The `part` of each page, or else all of it. A page that cannot be used is listed."""
    with opened(file) as document:
        for number in pages.among(len(document)):
            pictures = _pictures(document, number, part)
            while True:
                with PDFIUM:
                    picture = next(pictures, None)
                if picture is None:
                    break
                yield replace(picture, page=number)


def _pictures(document: PdfDocument, number: int, part: PageCrop | FigureFinder | None) -> Iterator[Picture]:
    try:
        page = document[number - 1]
        if callable(part):
            sheet = Sheet(page)
            regions = sheet.regions(part)
            figures = [region for region in regions if not region.is_logo]
            for figure, region in enumerate(regions, 1):
                sole = len(document) == 1 and figures == [region]
                yield replace(sheet.picture(region), figure=figure, sole=sole, caption=region.caption)
        else:
            yield replace(_cropped(page, part or PageCrop(box_of_page(page))), sole=len(document) == 1)
        page.close()
    except PdfiumError:
        yield passed_over("damaged", "The page is damaged.")
    except InputError as error:
        yield passed_over(error.code, error.reason)


def _cropped(page: PdfPage, crop: PageCrop) -> Picture:
    box = common(crop.box, whole := box_of_page(page))
    if min(extent(box, True), extent(box, False)) < 1:
        raise InputError("bad_hint", f"The crop lies outside the page, which is {whole[2]:g} x {whole[3]:g} points.")
    return replace(Sheet(page).picture(Region(box), crop.dpi), scanned=False)
