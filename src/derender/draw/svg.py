"""A scene as an SVG that a person can edit: an element for each shape and text, under its id."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Iterable
from html import escape

from derender.draw.font import FAMILY, extent
from derender.draw.pathdata import number, path_data
from derender.scene.base import Array, Colour, Point
from derender.scene.ends import end_marks, ends_of, setbacks, shaft
from derender.scene.model import Scene, Text
from derender.scene.outline import as_complex, heading, outline
from derender.scene.shapes import Arc, Circle, Curve, Ellipse, Grid, Line, Network, Polygon, Region, Shape
from derender.scene.splines import trimmed

Attributes = dict[str, str | float | None]

# Corners down to 11.5 degrees keep their points; SVG's default of 4 would bevel those under 29.
MITER_LIMIT = 10
# Text is left in the font's own proportions when that is within this much of the measured width.
WIDTH_SLACK_PX = 0.25
# A rectangle whose vertices are further out of true than this is written as the polygon that it is.
RECTANGLE_SLACK_PX = 0.05
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
GENERATOR = "derender"


def scene_to_svg(scene: Scene, size: tuple[int, int]) -> str:
    """`size` is the picture's width and height. Writing that could not be read is left out."""
    width, height = size
    root: Attributes = {
        "fill-rule": "evenodd",
        "stroke-miterlimit": MITER_LIMIT if any(shape.stroke for shape in scene.shapes) else None,
        "font-family": f"{FAMILY},Verdana,sans-serif" if scene.texts else None,
    }
    background = element("rect", {"width": width, "height": height, "fill": hex_colour(scene.background)})
    parts = [background, *map(_shape, scene.shapes), *map(text_element, scene.texts)]
    return document(size, root, parts)


def document(size: tuple[int, int], attributes: Attributes, parts: Iterable[str]) -> str:
    """A whole file, in the pixels of a picture of `size`, with a line for each part."""
    width, height = size
    root: Attributes = {"xmlns": "http://www.w3.org/2000/svg", "width": width, "height": height}
    attributes = attributes | {"data-generator": GENERATOR}
    lines = "\n".join(["", *filter(None, parts), ""])
    return element("svg", root | {"viewBox": f"0 0 {width} {height}"} | attributes, lines) + "\n"


def hex_colour(colour: Colour | None) -> str:
    if colour is None:
        return "none"
    digits = bytes(colour).hex()
    return "#" + (digits[::2] if digits[::2] == digits[1::2] else digits)


def element(tag: str, attributes: Attributes, content: str = "") -> str:
    written = "".join(
        f' {name}="{escape(_NOT_XML.sub("", value)) if isinstance(value, str) else number(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


def _shape(shape: Shape) -> str:
    tag, geometry = _geometry(shape)
    name: Attributes = {"id": shape.id or None}
    paint: Attributes = {"fill": None if tag == "line" else hex_colour(shape.fill)} | _pen(shape)
    if shape.dash and shape.stroke:
        # A rounded <rect> starts after its first corner, and an outline before it.
        corner = shape.corner_radius * math.pi / 2 if tag == "rect" and isinstance(shape, Polygon) else 0
        offset = shape.dash_offset + corner
        paint |= {"stroke-dasharray": " ".join(map(number, shape.dash)), "stroke-dashoffset": offset or None}
    if not any(ends_of(shape)):
        return element(tag, name | geometry | paint)
    return element("g", name, element(tag, geometry | paint) + "".join(_marks(shape)))


def _pen(shape: Shape) -> Attributes:
    if shape.stroke is None:
        return {}
    return {
        "stroke": hex_colour(shape.stroke),
        "stroke-width": shape.line_width,
        "stroke-linecap": "round" if shape.cap == "round" else None,
        "stroke-linejoin": "round" if shape.join == "round" else None,
    }


def _marks(shape: Shape) -> Iterable[str]:
    colour = hex_colour(shape.stroke)
    for end, (mark, filled) in zip(filter(None, ends_of(shape)), end_marks(shape), strict=True):
        if end.type == "dot":
            centre = mark[:-1].mean()
            yield element("circle", {"cx": centre.real, "cy": centre.imag, "r": end.width / 2, "fill": colour})
        elif filled:
            yield element("polygon", {"points": _points(mark[:-1]), "fill": colour})
        else:
            yield element("polyline", {"points": _points(mark), "fill": "none"} | _pen(shape))


def _geometry(shape: Shape) -> tuple[str, Attributes]:
    match shape:
        case Circle():
            return "circle", {"cx": shape.center[0], "cy": shape.center[1], "r": shape.radius}
        case Ellipse():
            (x, y), (rx, ry) = shape.center, shape.radii
            return "ellipse", {"cx": x, "cy": y, "rx": rx, "ry": ry, "transform": _turn(shape.rotation, shape.center)}
        case Arc():
            return "path", {"d": _arc(shape)}
        case Polygon():
            return _polygon(shape)
        case Line():
            line = shaft(shape)[0]
            if len(line) > 2:
                return "polyline", {"points": _points(line)}
            return "line", {"x1": line[0].real, "y1": line[0].imag, "x2": line[1].real, "y2": line[1].imag}
        case Curve():
            return "path", {"d": path_data([trimmed(shape.spline, *setbacks(shape))], shape.closed, digits=2)}
        case Grid() | Network():
            rules = (f"M{_points(line[:-1])}z" if len(line) > 2 else f"M{_points(line)}" for line in outline(shape))
            return "path", {"d": "".join(rules)}
        case Region():
            return "path", {"d": path_data(shape.outlines, closed=True, digits=1)}


def _points(points: Iterable[complex]) -> str:
    return " ".join(f"{number(z.real)},{number(z.imag)}" for z in points)


def _turn(degrees: float, about: Point) -> str | None:
    return f"rotate({number(degrees, 3)} {number(about[0])} {number(about[1])})" if round(degrees, 3) else None


def _arc(arc: Arc) -> str:
    """In pieces of at most 120 degrees: near a half or a whole turn, rounding an arc's ends would move its centre."""
    centre, radius = complex(*arc.center), number(arc.radius)
    first, last = (math.degrees(back / arc.radius) if arc.radius else 0 for back in setbacks(arc))
    sweep = max(0, arc.sweep - first - last)
    pieces = 1 + int(sweep / 120.001)
    start, *rest = (centre + arc.radius * heading(arc.start + first + sweep * k / pieces) for k in range(pieces + 1))
    rim = "".join(f"A{radius} {radius} 0 0 1 {_points([z])}" for z in rest)
    return f"M{_points([centre, start])}{rim}z" if arc.type == "sector" else f"M{_points([start])}{rim}"


def _polygon(shape: Polygon) -> tuple[str, Attributes]:
    corners = as_complex(shape.vertices)
    if shape.type != "rectangle" or not _is_true_rectangle(corners):
        return "polygon", {"points": _points(outline(shape)[0][:-1])}
    a, b, c, _ = corners.tolist()
    across, down = b - a, c - b
    if not shape.dash:  # dashes count from the first vertex; without them it can be written as upright as it is
        across, down = sorted((across, down), key=lambda side: abs(side.imag) - abs(side.real))
        across = across if across.real >= 0 else -across
    angle = math.degrees(cmath.phase(across))
    centre, width, height = (a + c) / 2, abs(across), abs(down)
    return "rect", {
        "x": centre.real - width / 2,
        "y": centre.imag - height / 2,
        "width": width,
        "height": height,
        "rx": shape.corner_radius or None,
        "transform": _turn(angle, (centre.real, centre.imag)),
    }


def _is_true_rectangle(corners: Array) -> bool:
    if len(corners) != 4:
        return False
    a, b, c, d = corners.tolist()
    clockwise = ((b - a).conjugate() * (c - b)).imag > 0
    return bool(clockwise and abs(a + c - b - d) + abs(abs(c - a) - abs(d - b)) < RECTANGLE_SLACK_PX)


def escaped(words: str) -> str:
    """As an element's content."""
    return escape(_NOT_XML.sub("", words), quote=False)


def text_element(text: Text, more: Attributes | None = None) -> str:
    words = " ".join(_NOT_XML.sub("", text.text).split())
    if not words:
        return ""
    ink = extent(words, text.bold)
    if ink.bottom <= ink.top or ink.right <= ink.left:
        return ""
    size, wide = text.height / (ink.bottom - ink.top), text.width / (ink.right - ink.left)
    attributes: Attributes = {
        "id": text.id or None,
        "x": text.center[0] - wide * (ink.left + ink.right) / 2,
        "y": text.center[1] - size * (ink.top + ink.bottom) / 2,
        "font-size": size,
        "font-weight": "bold" if text.bold else None,
        "fill": hex_colour(text.color),
        "transform": _turn(text.angle, text.center),
    }
    if abs(wide - size) * ink.advance > WIDTH_SLACK_PX:
        attributes |= {"textLength": wide * ink.advance, "lengthAdjust": "spacingAndGlyphs"}
    return element("text", attributes | (more or {}), escaped(words))
