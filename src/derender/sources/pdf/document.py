"""A PDF as a picture for each figure."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import median
from threading import RLock
from typing import BinaryIO

import numpy as np
import pypdfium2.raw as raw
from pypdfium2 import PdfBitmap, PdfDocument, PdfiumError, PdfMatrix, PdfPage

from derender.scene.base import Array, Box
from derender.scene.boxes import area, centre, common, extent, gap_between, gap_to
from derender.sources.captions import CAPTION
from derender.sources.glyphs import Glyph, as_text, lines_of
from derender.sources.layout import Line, Region, drawings, find_regions, in_margin, is_small
from derender.sources.limits import MOST_PIXELS, InputError, check_size
from derender.sources.occlusion import unoccluded
from derender.sources.pages import POINTS_PER_INCH, PageCrop, Pages
from derender.sources.pdf.content import Graphic, box_of_page, glyphs_of, graphics_of, outlines_of, runs_of
from derender.sources.pdf.visibility import legible, visible
from derender.sources.picture import Picture, passed_over
from derender.sources.vector import Vector, scale_for

SCAN_SHARE = 0.8  # of the page, that one image must cover to be a scan of it
SCAN_DPI = 150, 300  # the least and the most
LEAN = 4e-6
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


def decode(file: BinaryIO, pages: Pages, crop: PageCrop | None = None) -> Iterator[Picture]:
    """A page that cannot be used is listed, and the others are still read."""
    with opened(file) as document:
        for number in pages.among(len(document)):
            pictures = _pictures(document, number, crop)
            while True:
                with PDFIUM:
                    picture = next(pictures, None)
                if picture is None:
                    break
                yield replace(picture, page=number)


def _pictures(document: PdfDocument, number: int, crop: PageCrop | None) -> Iterator[Picture]:
    try:
        page = document[number - 1]
        if crop:
            yield _cropped(page, crop)
        else:
            sheet = Sheet.of(page)
            for figure, region in enumerate(sheet.regions, 1):
                yield replace(sheet.picture(region), figure=figure, caption=region.caption)
        page.close()
    except PdfiumError:
        yield passed_over("damaged", "The page is damaged.")
    except InputError as error:
        yield passed_over(error.code, error.reason)


def _cropped(page: PdfPage, crop: PageCrop) -> Picture:
    box = common(crop.box, whole := box_of_page(page))
    if min(extent(box, True), extent(box, False)) < 1:
        raise InputError("bad_hint", f"The crop lies outside the page, which is {whole[2]:g} x {whole[3]:g} points.")
    objects = visible(page, [*graphics_of(page), *runs_of(page)])
    sheet = Sheet(page, _graphics(objects), legible(page, objects, _glyphs(page, objects)))
    return replace(sheet.picture(Region(box), crop.dpi), scanned=False)


@dataclass(frozen=True)
class Sheet:
    """A page, and the figures on it."""

    page: PdfPage
    graphics: Sequence[Graphic] = ()
    glyphs: Sequence[Glyph] = ()
    regions: Sequence[Region] = ()

    @staticmethod
    def of(page: PdfPage) -> Sheet:
        whole = box_of_page(page)
        graphics = graphics_of(page)
        scans = [graphic.box for graphic in graphics if graphic.is_image and _covers(graphic, whole)]
        if scans and len(graphics) < 2 * len(scans) + 3 and not _has_visible_text(page):
            return Sheet(page, graphics, (), [Region(whole)])
        if not _drawings(graphics, whole)[1]:  # Plain text need not be probed.
            return Sheet(page)
        objects = visible(page, [*graphics, *runs_of(page)])
        seen, found = _drawings(graphics := _graphics(objects), whole)
        inner = [box for box in found if not in_margin(box, whole)]
        # The places of the characters are dear, and logos do not need them.
        if not inner or (all(is_small(box, whole) for box in inner) and not _may_have_caption(page)):
            return Sheet(page, regions=find_regions(found, (), (), whole))
        written = _glyphs(page, objects)
        shown = set(glyphs := legible(page, objects, written))
        # A line goes on beyond a covered word.
        left = ([glyph for glyph in line if glyph in shown] for line in lines_of(written, prose=True))
        lines = [_line(line) for line in left if line]
        return Sheet(page, graphics, glyphs, find_regions(found, seen, lines, whole))

    def picture(self, region: Region, dpi: float | None = None) -> Picture:
        width, height = self.page.get_size()
        if region.is_logo:
            size = math.ceil(width), math.ceil(height)
            logo = passed_over("logo", "This is small or in a margin, and has no caption, as a logo.", size)
            return replace(logo, box=_whole_pixels(region.box), dpi=POINTS_PER_INCH)
        graphics = [graphic for graphic in self.graphics if not gap_between(graphic.box, region.box)]
        glyphs = [glyph for glyph in self.glyphs if not gap_to(region.box, centre(glyph.box))]
        scanned = not self.glyphs and region.box == (0, 0, width, height) and any(g.is_image for g in graphics)
        scanned = scanned and len(graphics) < 2 * sum(g.is_image for g in graphics) + 3
        scale, corner = _sampling(region.box, graphics, glyphs, scanned)
        scale = min(dpi / POINTS_PER_INCH if dpi else scale, 0.99 * math.sqrt(MOST_PIXELS / (width * height)))
        # An image's corner is put on a pixel's, so that its pixels are copied and not blended.
        nudge = complex(round(corner.real * scale), round(corner.imag * scale)) - corner * scale
        matrix = PdfMatrix(scale, 0, 0, scale, nudge.real, nudge.imag)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        box = common(_whole_pixels(matrix.on_rect(*region.box)), (0, 0, *size))
        lines = list(lines_of(glyphs))
        texts = tuple(as_text([glyph.scaled(scale) for glyph in line]) for line in lines)
        fonts = {text.text: line[len(line) // 2].font for text, line in zip(texts, lines, strict=True)}
        vector = Vector(outlines_of(self.page, graphics, matrix)) + Vector(texts=texts, fonts=fonts).moved(nudge)
        # pdfium widens an upright rectangle to whole pixels, but smooths one that leans ever so little.
        leaning = matrix if corner else matrix.multiply(PdfMatrix(1, LEAN, LEAN, 1, 0, 0))
        pixels, dpi = self._rendered(leaning, size, box), round(scale * POINTS_PER_INCH, 4)
        return Picture(
            pixels, box=box, dpi=dpi, vector=None if scanned else unoccluded(vector, pixels, box), scanned=scanned
        )

    def _rendered(self, matrix: PdfMatrix, size: tuple[int, int], box: Box) -> Array:
        """The page, white outside the box."""
        check_size(*size)
        x0, y0, x1, y1 = map(round, box)
        bitmap = PdfBitmap.new_native(x1 - x0, y1 - y0, raw.FPDFBitmap_BGRx, rev_byteorder=True)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, x1 - x0, y1 - y0)
        shifted, clip = matrix.translate(-x0, -y0).to_raw(), raw.FS_RECTF(0, 0, x1 - x0, y1 - y0)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, self.page, shifted, clip, raw.FPDF_REVERSE_BYTE_ORDER)
        pixels = np.full((size[1], size[0], 3), 255, np.uint8)
        pixels[y0:y1, x0:x1] = bitmap.to_numpy()[..., :3]
        bitmap.close()
        return pixels


def _graphics(objects: Sequence[Graphic]) -> list[Graphic]:
    return [one for one in objects if not one.is_text]


def _glyphs(page: PdfPage, objects: Sequence[Graphic]) -> list[Glyph]:
    return list(glyphs_of(page, [one for one in objects if one.is_text]))


def _drawings(graphics: Sequence[Graphic], page: Box) -> tuple[list[Box], list[Box]]:
    """The boxes of the graphics that are no background, and of the drawings that they make."""
    shown = [graphic for graphic in graphics if not _is_ground(graphic, page)]
    seen = [graphic.box for graphic in shown]
    return seen, drawings(seen, page, [graphic.is_plain for graphic in shown])


def _covers(graphic: Graphic, page: Box) -> bool:
    return area(graphic.box) > SCAN_SHARE * area(page)


def _is_ground(graphic: Graphic, page: Box) -> bool:
    """White paint, or a colour or picture behind the whole page."""
    behind = area(graphic.box) > 0.97 * area(page)
    return behind or (area(graphic.box) > 0.01 * area(page) and graphic.is_blank)


def _has_visible_text(page: PdfPage) -> bool:
    """The text that OCR has laid over a scan is invisible."""
    texts = page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT])
    return sum(raw.FPDFTextObj_GetTextRenderMode(text) != raw.FPDF_TEXTRENDERMODE_INVISIBLE for text in texts) > 3


def _may_have_caption(page: PdfPage) -> bool:
    text = page.get_textpage()
    found = any(map(CAPTION.match, text.get_text_range().splitlines()))
    text.close()
    return found


def _line(glyphs: Sequence[Glyph]) -> Line:
    text = as_text(glyphs)
    return Line(text.box, median(abs(glyph.em) for glyph in glyphs), text.text, abs(text.angle) < 3)


def _whole_pixels(box: Box) -> Box:
    return math.floor(box[0]), math.floor(box[1]), math.ceil(box[2]), math.ceil(box[3])


def _sampling(box: Box, graphics: Sequence[Graphic], glyphs: Sequence[Glyph], scanned: bool) -> tuple[float, complex]:
    """Pixels to a point, and a place to align them with. A figure that is an image keeps the image's own pixels."""
    image = max((graphic for graphic in graphics if graphic.is_image), key=lambda g: area(g.box), default=None)
    if image and area(image.box) > 0.3 * area(box) and len(glyphs) < 20:
        matrix = image.matrix
        # pdfium rounds an image's edges outwards, so they are kept just inside whole pixels.
        scale = (image.pixel_size()[0] - 0.02) / abs(complex(matrix.a, matrix.b))
        if scanned:
            scale = min(max(scale, SCAN_DPI[0] / POINTS_PER_INCH), SCAN_DPI[1] / POINTS_PER_INCH)
        if scale * max(extent(box, True), extent(box, False)) > 100:
            return scale, complex(*matrix.on_rect(0, 0, 1, 1)[:2]) - (0.005 + 0.005j) / scale
    em = median(abs(glyph.em) for glyph in glyphs) if glyphs else None
    return scale_for(max(extent(box, True), extent(box, False)), em), 0j
