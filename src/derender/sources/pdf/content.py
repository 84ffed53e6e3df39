"""What one page holds, in points from its top left corner as it is shown."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pypdfium2.raw as raw
from pypdfium2 import PdfBitmap, PdfMatrix, PdfPage

from derender.scene.base import Box, Colour
from derender.scene.boxes import area, bounds, centre, common, gap_to
from derender.sources.glyphs import Glyph
from derender.sources.limits import MOST_PIXELS, InputError
from derender.sources.vector import MOST_STEPS, Outline, Paint, Step, blended, image_frame

MOST_OBJECTS, MOST_CHARACTERS = 500_000, 100_000  # on a page
DEEPEST_FORM = 32
MOST_COVERS = 50  # images in a figure that are decoded to learn whether they are opaque


class Graphic(NamedTuple):
    """A path, an image, a shading or a run of text."""

    handle: Any
    type: int
    box: Box  # of what shows
    outer: PdfMatrix  # from the form that holds it to the page
    clip: Box
    forms: tuple[Any, ...] = ()  # those that hold it

    @property
    def matrix(self) -> PdfMatrix:
        return _matrix(self.handle).multiply(self.outer)

    @property
    def is_image(self) -> bool:
        return bool(self.type == raw.FPDF_PAGEOBJ_IMAGE)

    @property
    def is_text(self) -> bool:
        return bool(self.type == raw.FPDF_PAGEOBJ_TEXT)

    @property
    def is_plain(self) -> bool:
        """Whether it has no more corners than a rectangle."""
        return bool(self.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(self.handle) <= 5)

    @property
    def is_blank(self) -> bool:
        """Whether it paints only white, as the background of a page or a figure does."""
        return self.type == raw.FPDF_PAGEOBJ_PATH and all(c is None or min(c) > 251 for c in _colours(self.handle))

    def pixel_size(self) -> tuple[int, int]:
        width, height = ctypes.c_uint(), ctypes.c_uint()
        raw.FPDFImageObj_GetImagePixelSize(self.handle, width, height)
        return width.value, height.value


def to_shown(page: PdfPage) -> PdfMatrix:
    """From the page's own coordinates, through its crop box and its rotation."""
    left, bottom, right, top = page.get_bbox()
    turns = {0: (1, 0, 0, -1, -left, top), 90: (0, 1, 1, 0, -bottom, -left)}
    turns |= {180: (-1, 0, 0, 1, right, -bottom), 270: (0, -1, -1, 0, top, right)}
    return PdfMatrix(*turns[page.get_rotation()])


def box_of_page(page: PdfPage) -> Box:
    width, height = page.get_size()
    return 0, 0, width, height


def graphics_of(page: PdfPage) -> list[Graphic]:
    """The paths, images and shadings that reach into their clip and the page's crop box, back to front."""
    return _objects_of(page, text=False)


def runs_of(page: PdfPage) -> list[Graphic]:
    """Likewise the runs of text. A page of prose has thousands, so they are asked for only where there is a drawing."""
    return _objects_of(page, text=True)


def _objects_of(page: PdfPage, text: bool) -> list[Graphic]:
    found: list[Graphic] = []

    def gather(handles: Iterator[Any], outer: PdfMatrix, clip: Box, forms: tuple[Any, ...]) -> None:
        known: dict[int, Box] = {}
        for handle in handles:
            type = raw.FPDFPageObj_GetType(handle)
            if type == raw.FPDF_PAGEOBJ_FORM and len(forms) < DEEPEST_FORM:
                count = raw.FPDFFormObj_CountObjects(handle)
                inner = (raw.FPDFFormObj_GetObject(form, k) for form in [handle] for k in range(count))
                own = _clip(handle, outer, clip, known)
                gather(inner, _matrix(handle).multiply(outer), own, (*forms, handle))
            elif type != raw.FPDF_PAGEOBJ_FORM and (type == raw.FPDF_PAGEOBJ_TEXT) == text:
                own = _clip(handle, outer, clip, known)
                box = common(box_of(handle, outer), own)
                if box[0] <= box[2] and box[1] <= box[3]:
                    found.append(Graphic(handle, type, box, outer, own, forms))
                    _check_count(len(found))

    _check_count(count := raw.FPDFPage_CountObjects(page))
    gather((raw.FPDFPage_GetObject(page, k) for k in range(count)), to_shown(page), box_of_page(page), ())
    return found


def _check_count(count: int) -> None:
    if count > MOST_OBJECTS:
        raise InputError("too_large", f"The page is past the limit of {MOST_OBJECTS:,} objects.")


def box_of(handle: Any, outer: PdfMatrix) -> Box:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *edges)
    box: Box = outer.on_rect(*(edge.value for edge in edges))
    return box


def _matrix(handle: Any) -> PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return PdfMatrix.from_raw(matrix)


def _clip(handle: Any, outer: PdfMatrix, box: Box, known: dict[int, Box]) -> Box:
    """Objects share their clips' paths, which are `known` by their addresses."""
    clip = raw.FPDFPageObj_GetClipPath(handle)
    for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
        if (count := raw.FPDFClipPath_CountPathSegments(clip, path)) > 0:
            if (key := address_of(raw.FPDFClipPath_GetPathSegment(clip, path, 0))) not in known:
                segments = [raw.FPDFClipPath_GetPathSegment(clip, path, k) for k in range(count)]
                known[key] = bounds((z.real, z.imag, z.real, z.imag) for z in _places(segments, outer))
            box = common(box, known[key])
    return box


def _places(segments: Sequence[Any], matrix: PdfMatrix) -> Iterator[complex]:
    x, y, (a, b, c, d, e, f) = ctypes.c_float(), ctypes.c_float(), matrix.get()
    across, down, origin, to_x, to_y = complex(a, b), complex(c, d), complex(e, f), ctypes.byref(x), ctypes.byref(y)
    for segment in segments:
        raw.FPDFPathSegment_GetPoint(segment, to_x, to_y)
        yield origin + x.value * across + y.value * down


def _colour(get: Any, *of: Any) -> Colour | None:
    levels = [ctypes.c_uint() for _ in range(4)]
    if not get(*of, *levels):
        return 128, 128, 128  # a pattern
    return blended(levels[0].value, levels[1].value, levels[2].value, levels[3].value / 255)


def _colours(path: Any) -> tuple[Colour | None, Colour | None]:
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    return (
        _colour(raw.FPDFPageObj_GetFillColor, path) if filled.value else None,
        _colour(raw.FPDFPageObj_GetStrokeColor, path) if stroked.value else None,
    )


def outlines_of(page: PdfPage, graphics: Sequence[Graphic], to_pixels: PdfMatrix) -> tuple[Outline, ...]:
    """With the frames of the images and shadings that lie over them. None at all, if there are too many steps."""
    paths = [graphic for graphic in graphics if graphic.type == raw.FPDF_PAGEOBJ_PATH]
    if sum(raw.FPDFPath_CountSegments(path.handle) for path in paths) > 3 * MOST_STEPS:
        return ()
    outlines: list[Outline] = []
    images = 0
    for graphic in graphics:
        if graphic.type == raw.FPDF_PAGEOBJ_PATH:
            outlines += (outline for outline in _outlines(graphic, to_pixels) if outline.reaches_clip)
        elif outlines:
            images += 1
            x0, y0, x1, y1 = box = to_pixels.on_rect(*graphic.box)
            corners = [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)]
            outlines.append(image_frame(corners, box, images <= MOST_COVERS and _is_opaque(page, graphic)))
    return tuple(outlines)


def _is_opaque(page: PdfPage, image: Graphic) -> bool:
    """Whether it fills its box, and lets nothing through."""
    if not image.is_image or any(map(raw.FPDFPageObj_HasTransparency, (image.handle, *image.forms))):
        return False
    if area(box_of(image.handle, PdfMatrix())) > MOST_PIXELS:
        return False
    if not (drawn := raw.FPDFImageObj_GetRenderedBitmap(page.pdf, page, image.handle)):
        return False
    bitmap = PdfBitmap.from_raw(drawn)
    return bitmap.format == raw.FPDFBitmap_BGRA and bool((bitmap.to_numpy()[1:-1, 1:-1, 3] == 255).all())


def _paint(path: Graphic, matrix: PdfMatrix, to_pixels: PdfMatrix) -> Paint:
    unit, width = math.sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c)), ctypes.c_float()
    raw.FPDFPageObj_GetStrokeWidth(path.handle, width)
    dash = (ctypes.c_float * max(0, raw.FPDFPageObj_GetDashCount(path.handle)))()
    raw.FPDFPageObj_GetDashArray(path.handle, dash, len(dash))
    dashes = tuple(length * unit for length in dash)
    return Paint(*_colours(path.handle), width.value * unit, dashes, to_pixels.on_rect(*path.clip), unit)


def _outlines(path: Graphic, to_pixels: PdfMatrix) -> Iterator[Outline]:
    matrix = path.matrix.multiply(to_pixels)
    paint, start = _paint(path, matrix, to_pixels), 0j
    count = raw.FPDFPath_CountSegments(path.handle) if paint.fill or paint.stroke else 0
    segments = [raw.FPDFPath_GetPathSegment(path.handle, k) for k in range(count)]
    steps: list[Step] = []
    handles: list[complex] = []
    for k, place in enumerate(_places(segments, matrix)):
        type = raw.FPDF_SEGMENT_BEZIERTO if handles else raw.FPDFPathSegment_GetType(segments[k])
        if type == raw.FPDF_SEGMENT_MOVETO:
            if steps:
                yield Outline(start, tuple(steps), bool(raw.FPDFPathSegment_GetClose(segments[k - 1])), paint)
            start, steps, handles = place, [], []
        elif type == raw.FPDF_SEGMENT_LINETO:
            steps.append((place,))
        elif len(handles) < 2:
            handles.append(place)
        else:
            steps.append((handles[0], handles[1], place))
            handles = []
    if steps:
        yield Outline(start, tuple(steps), bool(raw.FPDFPathSegment_GetClose(segments[-1])), paint)


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def glyphs_of(page: PdfPage, runs: Sequence[Graphic]) -> Iterator[Glyph]:
    """The characters of these runs of text, but for those that are clipped away."""
    clips = {address_of(run.handle): run.clip for run in runs}
    fonts = {address_of(run.handle): address_of(raw.FPDFTextObj_GetFont(run.handle)) for run in runs}
    text, shown, spaced = page.get_textpage(), to_shown(page), False
    parted, styles = False, dict[int, tuple[complex, Colour]]()
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    for k in range(min(text.count_chars(), MOST_CHARACTERS)):
        code = raw.FPDFText_GetUnicode(text, k)
        character = "-" if code == 2 else chr(code) if 0 < code < 0xD800 or 0xE000 <= code < 0x110000 else "\ufffd"
        if character.isspace():
            spaced, parted = not raw.FPDFText_IsGenerated(text, k), character == " "
            continue
        run, box = address_of(raw.FPDFText_GetTextObject(text, k)), shown.on_rect(*text.get_charbox(k))
        if run not in styles:
            raw.FPDFText_GetMatrix(text, k, matrix)
            whole, size = PdfMatrix.from_raw(matrix).multiply(shown), raw.FPDFText_GetFontSize(text, k)
            styles[run] = complex(whole.a, whole.b) * size, _colour(raw.FPDFText_GetFillColor, text, k) or (0, 0, 0)
        em, colour = styles[run]
        if abs(em) > 0.1 and run in clips and not gap_to(clips[run], centre(box)):
            raw.FPDFText_GetCharOrigin(text, k, x, y)
            origin = complex(*shown.on_point(x.value, y.value))
            yield Glyph(character, box, origin, em, colour, spaced, parted, run, fonts[run])
        spaced = parted = False
    text.close()
