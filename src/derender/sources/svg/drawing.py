"""An SVG as a picture, with its own outlines and text."""

from __future__ import annotations

import base64
import copy
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element, SubElement, tostring

import svgelements as svg

from derender.draw.font import extent
from derender.draw.render import render_trusted
from derender.scene.base import Array, Box, Colour, Problem
from derender.scene.boxes import bounds, centre, common, gap_to
from derender.sources.background import BLACK, WHITE
from derender.sources.embedded.diagrams import in_svg
from derender.sources.flatten import flatten
from derender.sources.glyphs import Glyph, as_text
from derender.sources.limits import InputError
from derender.sources.markup import MOST_XML_BYTES
from derender.sources.occlusion import is_flat, unoccluded
from derender.sources.picture import Picture
from derender.sources.raster import decoded_image
from derender.sources.svg.clean import clean, count_copies, unpacked
from derender.sources.vector import (
    EVERYWHERE,
    MOST_STEPS,
    Outline,
    Paint,
    Step,
    Vector,
    blended,
    image_frame,
    scale_for,
)

CSS_DPI = 96
MOST_CHARACTERS = 20_000
MOST_FOLLOWED = 100_000  # elements and copies. Following one costs many times as much as drawing it.
FARTHEST = 1e12  # user units or pixels
_UNSEEN = "hidden", "collapse"
# Ems from the given y down to the baseline.
_BASELINES = {"middle": 0.27, "central": 0.35, "hanging": 0.75, "text-before-edge": 0.93, "text-after-edge": -0.24}


def decode(file: BinaryIO) -> Iterator[Picture]:
    root, lost = clean(data := unpacked(file.read(MOST_XML_BYTES + 1)))
    embedded = in_svg(data, root.attrib.pop("content", ""))
    width, height = _sized(root)
    parts = _parts(root, (0, 0, width, height))
    written = sum(len(part.text or "") for part, _ in parts if isinstance(part, svg.Text))
    texts = [(part, clip) for part, clip in parts if written <= MOST_CHARACTERS and isinstance(part, svg.Text)]
    ems = [abs(line[0].em) for line in _visible_lines(texts, 255)]
    scale = scale_for(max(width, height), median(ems) if ems else None)
    scale = round(scale) if scale > 1.5 and round(scale) * max(width, height) < 3000 else scale  # keeps crisp lines so
    size = max(1, math.ceil(width * scale)), max(1, math.ceil(height * scale))
    # The drawing is not stretched to whole pixels: it is given a little more room.
    frame = Element("svg", {"xmlns": root.attrib.pop("xmlns"), "width": str(size[0]), "height": str(size[1])})
    SubElement(frame, "g", {"transform": f"scale({scale})"}).append(root)
    try:
        picture = flatten(render_trusted(tostring(frame, "unicode"), size))
    except ValueError as error:
        raise InputError("damaged", f"The SVG cannot be drawn: {error}.") from None
    message = "The SVG shows an image from another file or an address, which is not opened."
    problems = picture.problems + (Problem(code="linked_picture", message=message),) * bool(lost)
    # An SVG with no background is usually meant for white paper, so only a dark theme's counts as transparent.
    background, level = (BLACK, 0) if picture.background == BLACK else (None, 255)
    lines = [line for line in _visible_lines(texts, level) if _shows_whole(line, picture.pixels, scale)]
    vector = _vector(parts, lines, scale, level)
    vector = unoccluded(vector, picture.pixels, (0, 0, *size), picture.background or WHITE)
    dpi = round(scale * CSS_DPI, 4)
    yield replace(picture, background=background, problems=problems, dpi=dpi, vector=vector, embedded=embedded)


def _visible_lines(texts: Sequence[tuple[Any, Box]], background: int) -> list[list[Glyph]]:
    """Each text's characters, without those that are clipped away."""
    lines = ([one for one in _glyphs(text, background) if not gap_to(clip, centre(one.box))] for text, clip in texts)
    return [line for line in lines if line]


def _shows_whole(line: Sequence[Glyph], pixels: Array, scale: float) -> bool:
    """A line that is partly covered is left to recognition. One blank character may only be laid out a little off."""
    blank = [is_flat(pixels, glyph.scaled(scale).box) for glyph in line]
    return not (all(blank) or any(a and b for a, b in pairwise(blank)))


def _sized(root: Element) -> tuple[float, float]:
    """Its size in CSS pixels, which is then written on it plainly."""
    view = [float(number) for number in re.findall(r"-?\d*\.?\d+(?:[eE][-+]?\d+)?", root.get("viewBox", ""))][2:4]
    given = [svg.Length(root.get(side, "100%")).value(ppi=CSS_DPI, font_size=16) for side in ("width", "height")]
    sides = [side if isinstance(side, int | float) and side > 0 else None for side in given]
    if len(view) == 2 and min(view) > 0:
        zoom = next((side / own for side, own in zip(sides, view, strict=True) if side), 1.0)
        sides = [side or own * zoom for side, own in zip(sides, view, strict=True)]
    if None in sides:
        if count_copies(root) > MOST_FOLLOWED:
            raise InputError(
                "too_large", f"An SVG with no size has a limit of {MOST_FOLLOWED:,} elements. Give it one."
            )
        shown = [box for part, _ in _parts(root, EVERYWHERE) if (box := _box(part))]
        reach = bounds(shown or [(0, 0, 300, 150)])[2:]
        sides = [side or 1.05 * far for side, far in zip(sides, reach, strict=True)]
    width, height = (side or 0.0 for side in sides)
    if not (0 < width < 1e9 and 0 < height < 1e9):
        raise InputError("empty", "The SVG has no usable size.")
    root.attrib |= {"width": repr(width), "height": repr(height)}
    return width, height


def _box(part: Any) -> Box | None:
    line = _glyphs(part)
    return bounds(glyph.box for glyph in line) if line else part.bbox() if isinstance(part, svg.Shape) else None


def _parts(root: Element, viewport: Box) -> list[tuple[Any, Box]]:
    """Each shape and line of text, with the bounds of its clip. None, if svgelements cannot follow the file."""
    if count_copies(root) > MOST_FOLLOWED:
        return []
    tree = copy.deepcopy(root)
    for parent in list(tree.iter()):
        if parent.tag in ("marker", "mask", "symbol") or "requiredExtensions" in parent.attrib:
            parent[:] = []
        parent[:] = [line for child in parent for line in (_lines(child) if child.tag == "text" else [child])]
    try:
        return list(_walk(svg.SVG.parse(io.StringIO(tostring(tree, "unicode")), reify=False, ppi=CSS_DPI), viewport))
    except Exception:  # It raises many types on what resvg passes over. The pixels are still read.
        return []


def _lines(text: Element) -> list[Element]:
    """A text element for each span that starts a line. `drop` holds the shifts down that lead to it."""
    lines = [Element("text", text.attrib | {"drop": text.get("dy", "")})]
    lines[0].text = text.text or ""
    for span in text:
        if {"x", "y"} & set(span.keys()):
            drop = ("" if "y" in span.keys() else lines[-1].get("drop", "")) + " " + span.get("dy", "")  # noqa: SIM118
            own = {key: f"{text.get(key, '')};{value}" if key == "style" else value for key, value in span.items()}
            lines.append(Element("text", lines[-1].attrib | own | {"drop": drop}))
        lines[-1].text = (lines[-1].text or "") + "".join(span.itertext()) + (span.tail or "")
    return lines


def _walk(part: Any, clip: Box) -> Iterator[tuple[Any, Box]]:
    if re.fullmatch(r"0*\.?0*%?", str(getattr(part, "values", {}).get("opacity", 1)).strip() or "1"):
        return  # No opacity of its own brings back a part of a clear group.
    if region := getattr(part, "clip_path", None):
        own = svg.Matrix(part.values.get("transform", ""))
        edges = [box for shape in region if isinstance(shape, svg.Shape) and (box := _clip_box(shape, own))]
        clip = common(clip, bounds(edges)) if edges else clip
    if isinstance(part, svg.Group | svg.Use):
        for child in part:
            yield from _walk(child, clip)
    elif isinstance(part, svg.Shape | svg.Text | svg.Image) and part.values.get("visibility") not in _UNSEEN:
        yield part, clip


def _clip_box(shape: Any, user: Any) -> Box | None:
    """A clip is in the coordinates of what it clips, wherever it was defined."""
    path = svg.Path(shape.segments(transformed=False))
    path *= svg.Matrix(shape.values.get("attributes", {}).get("transform", "")) * user
    box: Box | None = path.bbox()
    return box


def _vector(parts: Sequence[tuple[Any, Box]], lines: Sequence[list[Glyph]], scale: float, background: int) -> Vector:
    outlines: list[Outline] = []
    steps = 0
    for part, clip in parts:
        if isinstance(part, svg.Shape) and steps <= MOST_STEPS:
            try:
                own = [one for one in _outlines(part, clip, scale, background) if one.reaches_clip]
            except (ArithmeticError, ValueError):  # Numbers that overflow. resvg draws no such shape either.
                continue
            steps += sum(len(outline.steps) for outline in own)
            outlines += own
        elif isinstance(part, svg.Image) and outlines:
            outlines += _frame(part, clip, scale)
    texts = tuple(as_text([glyph.scaled(scale) for glyph in line]) for line in lines)
    return Vector(tuple(outlines) if steps <= MOST_STEPS else (), texts)


def _frame(image: Any, clip: Box, scale: float) -> list[Outline]:
    """Where an image lies, if that is known. It is fitted into its box, and centred."""
    sides, link = (image.x, image.y, image.width, image.height), str(image.values.get("href", ""))
    if not (link.startswith("data:") and all(isinstance(side, int | float) and abs(side) < FARTHEST for side in sides)):
        return []
    try:
        raster = decoded_image(base64.b64decode(link.partition(",")[2]))
    except InputError:
        return []
    x, y, width, height = sides
    fit, zoom = image.values.get("preserveAspectRatio", ""), min(width / raster.width, height / raster.height)
    half = complex(width, height) / 2 if fit == "none" or "slice" in fit else complex(*raster.size) * zoom / 2
    arms = -half, half.conjugate(), half, -half.conjugate()
    matrix, middle = image.transform * svg.Matrix.scale(scale), complex(x + width / 2, y + height / 2)
    faded = any(image.values.get(name, "1") != "1" for name in ("opacity", "mask", "filter", "mix-blend-mode"))
    opaque = not faded and raster.convert("RGBA").getchannel("A").getextrema()[0] == 255
    x0, y0, x1, y1 = (edge * scale for edge in clip)
    return [image_frame([complex(*(svg.Point(middle + arm) * matrix)) for arm in arms], (x0, y0, x1, y1), opaque)]


def _colour(colour: Any, part: Any, background: int) -> Colour | None:
    if colour is None or colour.value is None:
        return None
    faded = re.fullmatch(r"0?\.\d+|0", str(part.values.get("opacity", "")).strip())
    opacity = colour.opacity * (float(faded[0]) if faded else 1)
    return blended(colour.red, colour.green, colour.blue, opacity, background)


def _outlines(shape: Any, clip: Box, scale: float, background: int) -> Iterator[Outline]:
    matrix = shape.transform * svg.Matrix.scale(scale)
    unit = math.sqrt(abs(matrix.determinant))
    dash = re.findall(r"\d*\.?\d+", str(shape.values.get("stroke-dasharray", "")))
    x0, y0, x1, y1 = (edge * scale for edge in clip)
    width = shape.stroke_width * unit if isinstance(shape.stroke_width, int | float) else unit
    fill = None if isinstance(shape, svg.SimpleLine) else _colour(shape.fill, shape, background)
    stroke = _colour(shape.stroke, shape, background)
    paint = Paint(fill, stroke, width, tuple(float(d) * unit for d in dash), (x0, y0, x1, y1), unit)

    def place(point: Any) -> complex:
        if not abs(at := complex(*(svg.Point(point) * matrix))) < FARTHEST:
            raise OverflowError
        return at

    for run in svg.Path(shape.segments(transformed=False)).as_subpaths() if paint.fill or paint.stroke else ():
        drawn = [step for step in run if not isinstance(step, svg.Move) and step.start is not None]
        if steps := tuple(one for step in drawn for one in _steps(step, place)):
            yield Outline(place(drawn[0].start), steps, isinstance(drawn[-1], svg.Close), paint)


def _steps(step: Any, place: Any) -> Iterator[Step]:
    if isinstance(step, svg.Arc):
        for curve in step.as_cubic_curves(math.ceil(abs(step.sweep) / (math.pi / 4) - 1e-9)):
            yield from _steps(curve, place)
    elif isinstance(step, svg.CubicBezier):
        yield place(step.control1), place(step.control2), place(step.end)
    elif isinstance(step, svg.QuadraticBezier):
        start, handle, end = place(step.start), place(step.control), place(step.end)
        yield (start + 2 * handle) / 3, (end + 2 * handle) / 3, end
    else:
        yield (place(step.end),)


def _glyphs(text: Any, background: int = 255) -> list[Glyph]:
    """Laid out in the font that the picture is drawn in."""
    words = " ".join((text.text or "").split()) if isinstance(text, svg.Text) else ""
    colour = _colour(text.fill, text, background) if words else None
    if not colour or not all(isinstance(value, int | float) for value in (text.x, text.y, text.font_size)):
        return []
    size, bold, matrix = text.font_size, str(text.font_weight) in ("bold", "600", "700", "800", "900"), text.transform
    sizes = [extent(letter, bold) for letter in words]
    pen: complex = -sum(one.advance for one in sizes) * {"middle": 0.5, "end": 1}.get(text.anchor, 0)
    pen += 1j * _BASELINES.get(text.values.get("dominant-baseline") or text.values.get("alignment-baseline"), 0)
    pen += _ems(text.values.get("attributes", {}).get("dx", ""), size) + 1j * _ems(text.values.get("drop", ""), size)

    def place(ems: complex) -> complex:
        return complex(*(svg.Point(complex(text.x, text.y) + ems * size) * matrix))

    glyphs, em = [], place(1) - place(0)
    if not all(abs(part) < FARTHEST for z in (em, place(pen)) for part in (z.real, z.imag)):
        return []
    for k, (letter, one) in enumerate(zip(words, sizes, strict=True)):
        corners = [place(pen + complex(x, y)) for x in (one.left, one.right) for y in (one.top, one.bottom)]
        box = bounds((z.real, z.imag, z.real, z.imag) for z in corners)
        glyphs += [Glyph(letter, box, place(pen), em, colour, words[k - 1] == " ")] * (letter != " ")
        pen += one.advance
    return glyphs if abs(em) > 1e-6 else []


def _ems(lengths: str, size: float) -> float:
    found = re.findall(r"(-?\d*\.?\d+)(em)?", lengths)
    return sum(float(number) / (1 if unit else size or 1) for number, unit in found)
