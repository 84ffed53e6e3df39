"""Which of a page's paths and texts paint anything.

pdfium lists every object, also those on a layer that is off, those that are clear and those that are clipped away.
Only its renderer knows which they are, so each is drawn with nothing else near it. Whether a path is covered is
judged later, by `occlusion`. A character must change the look of the whole page.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from pypdfium2 import PdfBitmap, PdfPage

from derender.scene.base import Array, Colour
from derender.scene.boxes import centre, extent, gap_to
from derender.sources.background import WHITE
from derender.sources.glyphs import Glyph
from derender.sources.occlusion import window
from derender.sources.pdf.content import Graphic, address_of, box_of_page

PROBE_PX = 800  # the longer side of the page, as it is drawn here
TEXT_SCALE, TEXT_PX = 3, 2400  # the most pixels to a point, and to the longer side, where characters are looked for
CELL_PX = 2  # of the grid on which objects are kept apart
TINT = 255, 0, 255  # a paper against which the white of a scan shows
MOST_ROUNDS = 63  # In a deeper pile the rest are drawn together, and may pass by each other's ink.


def visible(page: PdfPage, objects: Sequence[Graphic]) -> list[Graphic]:
    """Images and shadings are kept: they are read only from the page's pixels, which show nothing hidden."""
    probed = [one for one in objects if one.is_text or one.type == raw.FPDF_PAGEOBJ_PATH]
    whole = box_of_page(page)
    scale = PROBE_PX / max(extent(whole, True), extent(whole, False))
    edges = np.array([one.box for one in probed]).reshape(-1, 4) * scale + np.array([-1, -1, 2, 2])
    windows = edges.clip(0, PROBE_PX).astype(int).tolist()
    bitmap = PdfBitmap.new_native(PROBE_PX, PROBE_PX, raw.FPDFBitmap_BGRA)
    hidden: set[int] = set()
    _set_active(objects, False)
    try:
        for members in _rounds(windows):
            opacity = _drawn_alone(page, [probed[k] for k in members], bitmap, scale)
            for k in members:
                x0, y0, x1, y1 = windows[k]
                if not opacity[y0:y1, x0:x1].any():
                    hidden.add(id(probed[k]))
    finally:
        _set_active(objects, True)
        bitmap.close()
    images = [one for one in objects if one.is_image]
    return [one for one in objects if id(one) not in hidden or _transcribed(one, images)]


def legible(page: PdfPage, objects: Sequence[Graphic], glyphs: Sequence[Glyph]) -> list[Glyph]:
    """The characters of those objects, without any that is wholly covered or has the colour of its background."""
    runs = [one for one in objects if one.is_text]
    if not glyphs:
        return []
    scale = min(TEXT_SCALE, TEXT_PX / max(page.get_size()))
    changed = _painted_by(page, runs, scale, WHITE)
    images = [one for one in objects if one.is_image]
    scans = {address_of(run.handle): scan for run in runs if (scan := _transcribed(run, images))}
    # The text that OCR has laid over a scan paints nothing, and shows where its scan does.
    scanned = _painted_by(page, list(scans.values()), scale, TINT) if scans else changed
    return [one for one in glyphs if (scanned if one.run in scans else changed)[window(one.scaled(scale).box, 1)].any()]


def _painted_by(page: PdfPage, objects: Sequence[Graphic], scale: float, paper: Colour) -> Array:
    """The pixels that would look otherwise without those objects."""
    whole = _drawn(page, scale, paper)
    try:
        for one in objects:
            raw.FPDFPageObj_SetIsActive(one.handle, False)
        return np.asarray(whole != _drawn(page, scale, paper))
    finally:
        _set_active(objects, True)


def _drawn(page: PdfPage, scale: float, paper: Colour) -> Array:
    """The page, with one number for each pixel."""
    width, height = (int(side * scale) + 1 for side in page.get_size())
    bitmap = PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGRx)
    bitmap.fill_rect((*paper, 255), 0, 0, width, height)
    matrix, clip = raw.FS_MATRIX(scale, 0, 0, scale, 0, 0), raw.FS_RECTF(0, 0, width, height)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, 0)
    pixels: Array = bitmap.to_numpy().view(np.uint32)[..., 0] & 0xFFFFFF
    bitmap.close()
    return pixels


def _rounds(windows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """The windows' indices, in sets that do not overlap. Each cell has a bit for each round in which it is taken."""
    taken = np.zeros((PROBE_PX // CELL_PX + 1,) * 2, np.uint64)
    rounds: dict[int, list[int]] = defaultdict(list)
    for k, (x0, y0, x1, y1) in enumerate(windows):
        cells = taken[y0 // CELL_PX : y1 // CELL_PX + 1, x0 // CELL_PX : x1 // CELL_PX + 1]
        used = int(np.bitwise_or.reduce(cells, axis=None))
        first_free = min(~used & (used + 1), 1 << MOST_ROUNDS)
        cells |= np.uint64(first_free)
        rounds[first_free].append(k)
    yield from rounds.values()


def _drawn_alone(page: PdfPage, objects: Sequence[Graphic], bitmap: PdfBitmap, scale: float) -> Array:
    """The opacity of each pixel."""
    pixels: Array = bitmap.to_numpy()
    pixels.fill(0)
    _set_active(objects, True)
    matrix, clip = raw.FS_MATRIX(scale, 0, 0, scale, 0, 0), raw.FS_RECTF(0, 0, PROBE_PX, PROBE_PX)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, 0)
    _set_active(objects, False)
    return pixels[..., 3]


def _set_active(objects: Sequence[Graphic], active: bool) -> None:
    """With the forms that hold them."""
    handles: dict[int, Any] = {id(handle): handle for one in objects for handle in (one.handle, *one.forms)}
    for handle in handles.values():
        raw.FPDFPageObj_SetIsActive(handle, active)


def _transcribed(text: Graphic, images: Sequence[Graphic]) -> Graphic | None:
    """The scan under it, if it is the invisible text by which OCR says what a scan shows."""
    if not text.is_text or raw.FPDFTextObj_GetTextRenderMode(text.handle) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return None
    return next((image for image in images if not gap_to(image.box, centre(text.box))), None)
