"""PVD as a scene."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from derender.kinds.shapes.formats.pvd.pixels import BOTH, CENTRE, FILLED, PIXEL_MITRE, STROKE_MITRE, clockwise, grown
from derender.kinds.shapes.formats.pvd.schema import Primitive, parse
from derender.scene.base import Array, Colour, Point
from derender.scene.compose import compose
from derender.scene.model import Scene
from derender.scene.outline import as_complex, as_point, as_points, heading
from derender.scene.shapes import Arc, Circle, Curve, Ellipse, Grid, Line, Network, Polygon, Shape, Spline, Step

Paint = dict[str, Any]
# PVD's numbers are rounded to whole pixels.
ERROR_PX = 0.5
# A model's background rectangle misses the picture's corners by a pixel or two.
BACKGROUND_SLACK_PX = 2
MOST_PIXELS = 64_000_000
CORNERS = {"triangle": 3, "rectangle": 4, "quadrilateral": 4, "pentagon": 5, "hexagon": 6}


def read_pvd(text: str, most: float = math.inf) -> tuple[Scene, tuple[int, int]]:
    """The scene and its size: that of the background rectangle, or else just enough, on white.

    `most` limits the shapes, which the background is not among.
    """
    primitives = list(parse(text))
    if len(primitives) - 1 > most:
        raise ValueError(f"it is past the limit of {most} shapes")
    shapes = []
    for place, primitive in primitives:
        try:
            shapes.append(_shape(primitive))
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
    if primitives and (background := _background(primitives[0][1])):
        scene, size = compose(background[0], shapes[1:]), background[1]
    else:
        scene = compose((255, 255, 255), shapes)
        width, height = (math.ceil(max([1, *(s.box[k] + s.line_width / 2 for s in scene.shapes)])) for k in (2, 3))
        size = width, height
    if size[0] * size[1] > MOST_PIXELS:
        raise ValueError(
            f"the PVD is {size[0]} by {size[1]} pixels, and the limit is {MOST_PIXELS // 10**6} megapixels"
        )
    return scene, size


def _background(first: Primitive) -> tuple[Colour, tuple[int, int]] | None:
    if first.type != "rectangle" or first.style not in (FILLED, None):
        return None
    corners = as_complex(first.need("vertices"))
    width, height = round(corners.real.max()), round(corners.imag.max())
    frame = np.array([0, width, complex(width, height), 1j * height])
    if min(width, height) < 1 or np.abs(frame[:, None] - corners).min(axis=1).max() > BACKGROUND_SLACK_PX:
        return None
    return first.need("color"), (width, height)


def _shape(primitive: Primitive) -> Shape:
    match primitive.type:
        case "circle":
            paint, (radius,) = _radii(_paint(primitive), primitive.need("radius"))
            return Circle(center=_centre(primitive.need("center")), radius=radius, **paint)
        case "ellipse":
            paint, (a, b) = _radii(_paint(primitive), *map(primitive.need, ("major_axis_length", "minor_axis_length")))
            rotation = (90 * (b > a) - primitive.rotation) % 180
            centre = _centre(primitive.need("center"))
            return Ellipse(center=centre, radii=(max(a, b), min(a, b)), rotation=rotation, **paint)
        case "arc" | "pieslice" | "chord":
            return _arc(primitive)
        case "line_segment" | "path" | "grid" | "line drawing" | "lines":
            return _lines(primitive)
        case _:
            return _polygon(primitive)


def _centre(index: Point) -> Point:
    return as_point(complex(*index) + CENTRE)


def _pen(primitive: Primitive) -> Paint:
    return {"stroke": primitive.need("color"), "line_width": primitive.line_width, "error": ERROR_PX}


def _paint(primitive: Primitive) -> Paint:
    if primitive.style == BOTH:
        colours = {"fill": primitive.need("fill_color"), "stroke": primitive.need("outline_color")}
        return colours | {"line_width": primitive.outline_width, "error": ERROR_PX}
    if primitive.style == FILLED or (primitive.style is None and "line_width" not in primitive.model_fields_set):
        return {"fill": primitive.need("color"), "error": ERROR_PX}
    return _pen(primitive)


def _solid(paint: Paint) -> Paint:
    """For a stroke that grows inwards until nothing is left inside it."""
    return {"fill": paint["stroke"], "error": ERROR_PX}


def _radii(paint: Paint, *outer: float) -> tuple[Paint, list[float]]:
    if paint.get("line_width", 0) > min(outer) + 0.5:
        paint = _solid(paint)
    return paint, [radius + 0.5 - paint.get("line_width", 0) / 2 for radius in outer]


def _polygon(primitive: Primitive) -> Polygon:
    given = as_complex(primitive.need("vertices")) + CENTRE
    wanted = CORNERS.get(primitive.type)
    if len(given) < 3 or (wanted and len(given) - (len(given) > wanted and given[0] == given[-1]) != wanted):
        raise ValueError(f"a {primitive.type} needs {wanted or 'at least 3'} vertices, not {len(given)}")
    paint, corners = _paint(primitive), clockwise(given)
    if len(corners) < 3:
        corners = given
    elif primitive.type in ("rectangle", "triangle") or "fill" in paint:
        edge = grown(corners, 0.5, PIXEL_MITRE)
        corners = corners if edge is None else edge
        middle = grown(corners, -paint.get("line_width", 0) / 2, STROKE_MITRE)
        paint, corners = (_solid(paint), corners) if middle is None else (paint, middle)
    kind: Literal["triangle", "rectangle", "polygon"] = "polygon"
    if len(corners) == 3:
        kind = "triangle"
    elif primitive.type == "rectangle" and len(corners) == 4:
        kind = "rectangle"
    return Polygon(type=kind, vertices=as_points(corners), **paint)


def _arc(primitive: Primitive) -> Shape:
    x0, y0, x1, y1 = np.ravel(primitive.need("bounding_box")).tolist()
    if x1 < x0 or y1 < y0:
        raise ValueError("bounding_box must run from the top left to the bottom right")
    start, stop = primitive.need("start_angle"), primitive.need("end_angle")
    sweep = 360 if stop - start >= 360 else (stop - start) % 360
    if not sweep:
        raise ValueError("start_angle and end_angle are the same")
    paint, (rx, ry) = _radii(
        _pen(primitive) if primitive.type == "arc" else _paint(primitive), (x1 - x0) / 2, (y1 - y0) / 2
    )
    centre = complex(x0 + x1, y0 + y1) / 2 + CENTRE
    is_open = primitive.type == "arc" and "stroke" in paint
    if abs(rx - ry) <= ERROR_PX and primitive.type != "chord":
        kind: Literal["arc", "sector"] = "arc" if is_open else "sector"
        return Arc(type=kind, center=as_point(centre), radius=(rx + ry) / 2, start=start % 360, sweep=sweep, **paint)
    unit = _unit_arc(start, sweep)
    first, *rim = as_points(centre + rx * unit.real + 1j * ry * unit.imag)
    steps: list[Step] = list(zip(rim[::3], rim[1::3], rim[2::3], strict=True))
    if not is_open and primitive.type != "chord":
        steps.append((as_point(centre),))
    return Curve(spline=Spline(start=first, steps=tuple(steps)), closed=not is_open, **paint)


def _unit_arc(start: float, sweep: float) -> Array:
    """The first point, then the handles and end of each cubic Bézier, none of more than a quarter turn."""
    count = math.ceil(sweep / 90)
    handle = 4j / 3 * math.tan(math.radians(sweep / count) / 4)
    ends = [heading(start + sweep * k / count) for k in range(count + 1)]
    return np.array([ends[0], *(z for a, b in pairwise(ends) for z in (a * (1 + handle), b * (1 - handle), b))])


def _lines(primitive: Primitive) -> Shape:
    edges = [(_centre(a), _centre(b)) for a, b in primitive.edges or ()]
    if primitive.type == "line_segment" or (not edges and primitive.type in ("path", "lines")):
        vertices = [_centre(vertex) for vertex in primitive.need("vertices")]
        if len(vertices) < 2 or (primitive.type == "line_segment" and len(vertices) > 2):
            wanted = "2" if primitive.type == "line_segment" else "at least 2"
            raise ValueError(f"a {primitive.type} needs {wanted} vertices, not {len(vertices)}")
        edges = list(pairwise(vertices))
    if not edges:
        raise ValueError(f"a {primitive.type} needs edges")
    if primitive.type == "grid" and (grid := _whole_grid(edges, _pen(primitive))):
        return grid
    if all(before[1] == after[0] for before, after in pairwise(edges)):
        route = (edges[0][0], *(stop for _, stop in edges))
        return Line(type="segment" if len(route) == 2 else "path", vertices=route, **_pen(primitive))
    numbers = {vertex: k for k, vertex in enumerate(sorted({vertex for edge in edges for vertex in edge}))}
    return Network(vertices=tuple(numbers), edges=tuple((numbers[a], numbers[b]) for a, b in edges), **_pen(primitive))


def _whole_grid(edges: list[tuple[Point, Point]], pen: Paint) -> Grid | None:
    """PVD's grids may lack edges, as a maze does. Only an upright one that has them all is a grid of ours."""
    xs, ys = (sorted({vertex[k] for edge in edges for vertex in edge}) for k in (0, 1))
    given = {frozenset(edge) for edge in edges}
    if min(len(xs), len(ys)) < 2 or len(given) != 2 * len(xs) * len(ys) - len(xs) - len(ys):
        return None
    rules = [*([(x, y) for x in xs] for y in ys), *([(x, y) for y in ys] for x in xs)]
    if given != {frozenset(edge) for rule in rules for edge in pairwise(rule)}:
        return None
    return Grid(
        rows=len(ys) - 1,
        columns=len(xs) - 1,
        origin=(xs[0], ys[0]),
        row_lines=tuple(y - ys[0] for y in ys),
        column_lines=tuple(x - xs[0] for x in xs),
        **pen,
    )
