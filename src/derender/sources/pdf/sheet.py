"""One page of a PDF: what shows on it, its figures, and a picture of each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median

import cv2
import numpy as np
import pypdfium2.raw as raw
from pypdfium2 import PdfBitmap, PdfMatrix, PdfPage

from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_between, gap_to, grown
from derender.sources.captions import CAPTION
from derender.sources.glyphs import Glyph, as_text, lines_of
from derender.sources.layout import (
    RULE_PT,
    VIEW_SCALE,
    FigureFinder,
    Line,
    PageView,
    drawings,
    in_margin,
    is_small,
    prose_in,
)
from derender.sources.limits import MOST_PIXELS, check_size
from derender.sources.occlusion import unoccluded
from derender.sources.pages import POINTS_PER_INCH
from derender.sources.panels import Region
from derender.sources.pdf.content import Graphic, box_of_page, glyphs_of, graphics_of, outlines_of, runs_of
from derender.sources.pdf.visibility import legible, visible
from derender.sources.picture import Picture, passed_over
from derender.sources.vector import Vector, scale_for

SCAN_SHARE = 0.8  # of the page, that one image must cover to be a scan of it
SCAN_DPI = 150, 300  # the least and the most
LEAN = 4e-6
LONGEST_VIEW_PX = 1700
LONE_SHARE = 0.5  # of a page with no prose and no caption, that drawings must span for it to be a figure's own file
TITLE_PT = 17  # type that is larger is a slide's title
SMALLEST_PAGE_PT = 560  # the longer side of A5 is more; a page that is smaller is a figure's own, whatever it holds


class Sheet:
    """Each stage is computed on first use and kept."""

    def __init__(self, page: PdfPage) -> None:
        self.page, self.box = page, box_of_page(page)

    @cached_property
    def _listed(self) -> list[Graphic]:
        return graphics_of(self.page)

    @cached_property
    def _listed_drawings(self) -> tuple[list[Box], list[Box]]:
        return _drawings(self._listed, self.box)

    @cached_property
    def _objects(self) -> list[Graphic]:
        return visible(self.page, [*self._listed, *runs_of(self.page)])

    @cached_property
    def graphics(self) -> list[Graphic]:
        return [one for one in self._objects if not one.is_text]

    @cached_property
    def _written(self) -> list[Glyph]:
        return list(glyphs_of(self.page, [one for one in self._objects if one.is_text]))

    @cached_property
    def glyphs(self) -> list[Glyph]:
        return legible(self.page, self._objects, self._written)

    @cached_property
    def lines(self) -> list[Line]:
        """A line goes on beyond a covered word."""
        shown = set(map(id, self.glyphs))
        left = ([glyph for glyph in line if id(glyph) in shown] for line in lines_of(self._written, prose=True))
        return [_line(line) for line in left if line]

    @cached_property
    def is_scan(self) -> bool:
        scans = [one for one in self._listed if one.is_image and _covers(one, self.box)]
        return bool(scans) and len(self._listed) < 2 * len(scans) + 3 and not _has_visible_text(self.page)

    def regions(self, find: FigureFinder) -> Sequence[Region]:
        if self.is_scan:
            return [Region(self.box)]
        is_small_page = max(self.box) < SMALLEST_PAGE_PT
        if not (is_small_page and self._listed_drawings[0]) and self._is_plain_text():
            return [Region(box, is_logo=True) for box in self._logos()]
        all_show = len(self.graphics) == len(self._listed)
        seen, found = self._listed_drawings if all_show else _drawings(self.graphics, self.box)
        # A table of a few rules makes no drawing, and may have a small page to itself all the same.
        if not (drawn := found or (seen if is_small_page else [])) or not self._is_bare(drawn):
            return find(self._view(seen, found)) if seen else []
        whole = Region(common(grown(bounds([*seen, *(line.box for line in self.lines)]), 6), self.box))
        if is_small_page:
            return [whole]
        # It is a figure's own file, unless it is a sheet of charts and tables.
        regions = find(self._view(seen, found))
        classes = [panel.classes[0] for region in regions for panel in region.panels]
        return regions if "table" in classes and classes.count("table") + classes.count("chart") > 1 else [whole]

    def _is_plain_text(self) -> bool:
        """Such a page need not be probed, and its characters' places, which are dear, are not needed."""
        seen, found = self._listed_drawings
        rules = [
            box
            for box in seen
            if any(extent(box, way) > 20 and extent(box, not way) < 5 * RULE_PT for way in (True, False))
        ]
        inner = [box for box in found if not in_margin(box, self.box)]
        if sum(not in_margin(box, self.box) for box in rules) > 1:
            return False
        return not inner or (all(is_small(box, self.box) for box in inner) and not _may_have_caption(self.page))

    def _logos(self) -> list[Box]:
        return _drawings(self.graphics, self.box)[1] if self._listed_drawings[1] else []

    def _is_bare(self, found: Sequence[Box]) -> bool:
        """Whether it has no caption, prose, running head or slide's title, as a plotting program's file has none."""
        if any(CAPTION.match(line.text) or line.em > TITLE_PT for line in self.lines):
            return False
        if any(prose_in(self.lines, found)):
            return False
        heads = (line for line in self.lines if in_margin(line.box, self.box))
        headed = any(min(gap_between(line.box, box) for box in found) > 3 * line.em for line in heads)
        return max(self.box) < SMALLEST_PAGE_PT or (not headed and area(bounds(found)) > LONE_SHARE * area(self.box))

    def _view(self, seen: Sequence[Box], found: Sequence[Box]) -> PageView:
        scale = min(VIEW_SCALE, LONGEST_VIEW_PX / max(self.box))
        size = max(1, round(self.box[2] * scale)), max(1, round(self.box[3] * scale))
        pixels = self._rendered(PdfMatrix(scale, 0, 0, scale, 0, 0), size, (0, 0, *size))
        lettered = filter(None, map(_as_letter, lines_of(self.glyphs)))
        texts = [as_text([glyph.scaled(scale) for glyph in line]) for line in lettered]
        return PageView(pixels, scale, seen, found, lambda _: self.lines, texts)

    def picture(self, region: Region, dpi: float | None = None) -> Picture:
        width, height = self.page.get_size()
        if region.is_logo:
            size = math.ceil(width), math.ceil(height)
            logo = passed_over("logo", "This is small or in a margin, and has no caption, as a logo.", size)
            return replace(logo, box=_whole_pixels(region.box), dpi=POINTS_PER_INCH)
        scanned = self.is_scan and region.box == self.box
        graphics = [one for one in (self._listed if scanned else self.graphics) if not gap_between(one.box, region.box)]
        glyphs = [] if scanned else [glyph for glyph in self.glyphs if not gap_to(region.box, centre(glyph.box))]
        scale, corner = _sampling(region.box, graphics, glyphs, scanned)
        scale = min(dpi / POINTS_PER_INCH if dpi else scale, 0.99 * math.sqrt(MOST_PIXELS / (width * height)))
        # An image's corner is put on a pixel's, so that its pixels are copied and not blended.
        nudge = complex(round(corner.real * scale), round(corner.imag * scale)) - corner * scale
        matrix = PdfMatrix(scale, 0, 0, scale, nudge.real, nudge.imag)
        size = max(1, round(width * scale)), max(1, round(height * scale))
        box = common(_whole_pixels(matrix.on_rect(*region.box)), (0, 0, *size))
        # pdfium widens an upright rectangle to whole pixels, but smooths one that leans ever so little.
        leaning = matrix if corner else matrix.multiply(PdfMatrix(1, LEAN, LEAN, 1, 0, 0))
        picture = Picture(self._rendered(leaning, size, box), box=box, dpi=round(scale * POINTS_PER_INCH, 4))
        if scanned:
            return replace(picture, scanned=True)
        lines = list(lines_of(glyphs))
        texts = tuple(as_text([glyph.scaled(scale) for glyph in line]) for line in lines)
        fonts = {text.text: line[len(line) // 2].font for text, line in zip(texts, lines, strict=True)}
        vector = Vector(outlines_of(self.page, graphics, matrix)) + Vector(texts=texts, fonts=fonts).moved(nudge)
        panels = tuple(one.mapped(lambda edges: matrix.on_rect(*edges)) for one in region.panels)
        return replace(picture, vector=unoccluded(vector, picture.pixels, box), panels=panels)

    def _rendered(self, matrix: PdfMatrix, size: tuple[int, int], box: Box) -> Array:
        """The page, white outside the box."""
        check_size(*size)
        x0, y0, x1, y1 = map(round, box)
        bitmap = PdfBitmap.new_native(x1 - x0, y1 - y0, raw.FPDFBitmap_BGRx, rev_byteorder=True)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, x1 - x0, y1 - y0)
        shifted, clip = matrix.translate(-x0, -y0).to_raw(), raw.FS_RECTF(0, 0, x1 - x0, y1 - y0)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, self.page, shifted, clip, raw.FPDF_REVERSE_BYTE_ORDER)
        pixels = np.full((size[1], size[0], 3), 255, np.uint8)
        pixels[y0:y1, x0:x1] = cv2.cvtColor(bitmap.to_numpy(), cv2.COLOR_RGBA2RGB)
        bitmap.close()
        return pixels


def _drawings(graphics: Sequence[Graphic], page: Box) -> tuple[list[Box], list[Box]]:
    """The boxes of the graphics that are no background, and of the drawings that they make."""
    shown = [graphic for graphic in graphics if not _is_background(graphic, page)]
    seen = [graphic.box for graphic in shown]
    return seen, drawings(seen, page, [graphic.is_plain for graphic in shown])


def _as_letter(line: Sequence[Glyph]) -> Sequence[Glyph]:
    """What of a line may be a panel's letter, alone or before its title. With no bracket, its font sets it apart."""
    if len(line) < 4 or line[1].character in ")." or line[2].character == ")":
        return line
    letter, title = line[:2]
    apart = (title.spaced or title.parted) and (letter.font != title.font or abs(letter.em) > abs(title.em))
    return line[:1] if apart and letter.character.isalpha() and title.character.isupper() else ()


def _covers(graphic: Graphic, page: Box) -> bool:
    return area(graphic.box) > SCAN_SHARE * area(page)


def _is_background(graphic: Graphic, page: Box) -> bool:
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
