"""A scene as PVD. The format has no text, dashes, curves or holes: curves become paths, and holes are cut open."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from derender.kinds.shapes.formats.pvd.grids import open_grids
from derender.kinds.shapes.formats.pvd.pixels import (
    BOTH,
    CENTRE,
    FILLED,
    OUTLINED,
    PIXEL_MITRE,
    STROKE_MITRE,
    clockwise,
    grown,
)
from derender.scene.base import Array
from derender.scene.ends import end_marks, ends_of
from derender.scene.measures import holes_among, within
from derender.scene.model import Scene
from derender.scene.outline import as_complex, heading, is_closed, outline
from derender.scene.shapes import Arc, Circle, Curve, Ellipse, Grid, Line, Network, Polygon, Region, Shape

Primitive = dict[str, Any]
# Rounding to whole pixels moves a vertex this far anyway.
SIMPLIFY_PX = 0.5


def write_pvd(scene: Scene, size: tuple[int, int]) -> str:
    """JSON with a line for each object. `object_0` is the background, which also records the size."""
    width, height = size
    corners = [[0, 0], [width, 0], [width, height], [0, height]]
    background = {"type": "rectangle", "vertices": corners, "color": scene.background, "style": FILLED}
    drawn = [[*_primitives(shape), *_heads(shape)] for shape in scene.shapes]
    for grid in open_grids(scene.shapes):
        for index in grid.members:
            drawn[index] = []
        first = grid.members[0]
        drawn[first] = [_graph("grid", grid.edges, scene.shapes[first]) | {"size": grid.size}]
    objects = [[background], *filter(None, drawn)]
    return "{\n" + ",\n".join(f'"object_{k}": {json.dumps(parts)}' for k, parts in enumerate(objects)) + "\n}\n"


def _primitives(shape: Shape) -> Iterator[Primitive]:
    if not (shape.stroke or (shape.fill and is_closed(shape))):
        return
    beyond = (shape.line_width / 2 if shape.stroke else 0) - 0.5
    match shape:
        case Circle():
            radius = _whole(shape.radius + beyond)
            yield {"type": "circle", "center": _index(complex(*shape.center)), "radius": radius} | _paint(shape)
        case Ellipse():
            major, minor = (_whole(radius + beyond) for radius in shape.radii)
            axes = {"major_axis_length": major, "minor_axis_length": minor, "rotation": round(-shape.rotation) % 180}
            yield {"type": "ellipse", "center": _index(complex(*shape.center))} | axes | _paint(shape)
        case Arc():
            centre, reach = complex(*shape.center), max(0, shape.radius + beyond) * (1 + 1j)
            yield {
                "type": "arc" if shape.type == "arc" else "pieslice",
                "bounding_box": _index(centre - reach) + _index(centre + reach),
                "start_angle": round(shape.start % 360),
                "end_angle": round(shape.start % 360 + shape.sweep),
            } | (_pen(shape) if shape.type == "arc" else _paint(shape))
        case Polygon():
            yield _polygon(shape.type, as_complex(shape.vertices), shape)
        case Line():
            yield _line(as_complex(shape.vertices), shape)
        case Curve() if not shape.closed:
            yield _line(_simplified(outline(shape)[0]), shape)
        case Curve() | Region():
            yield from (_polygon("polygon", ring, shape) for ring in _islands(outline(shape)))
        case Grid():
            yield _graph("grid", _lattice(shape), shape) | {"size": [shape.columns, shape.rows]}
        case Network():
            yield _graph("line drawing", ((start, stop) for start, stop in outline(shape)), shape)


def _heads(shape: Shape) -> Iterator[Primitive]:
    """Arrowheads, which make the line a composite. PVD does not report dots."""
    for end, (mark, _) in zip(filter(None, ends_of(shape)), end_marks(shape), strict=True):
        if shape.stroke and end.type == "arrow":
            corners = [_index(corner) for corner in clockwise(mark)]
            yield {"type": "triangle", "vertices": corners, "color": shape.stroke, "style": FILLED}
        elif shape.stroke and end.type == "open_arrow":
            yield _line(mark, shape)


def _whole(length: float) -> int:
    return max(0, math.floor(length + 0.5))


def _index(point: complex) -> list[int]:
    """The pixel that holds the point."""
    point = point - CENTRE
    return [math.floor(point.real + 0.5001), math.floor(point.imag + 0.5001)]


def _pen(shape: Shape) -> Primitive:
    return {"color": shape.stroke, "line_width": max(1, _whole(shape.line_width))}


def _paint(shape: Shape) -> Primitive:
    width = max(1, _whole(shape.line_width))
    if shape.fill and shape.stroke:
        return {"fill_color": shape.fill, "outline_color": shape.stroke, "outline_width": width, "style": BOTH}
    if shape.fill:
        return {"color": shape.fill, "style": FILLED}
    return {"color": shape.stroke, "style": OUTLINED, "line_width": width}


def _polygon(kind: str, corners: Array, shape: Shape) -> Primitive:
    ring = clockwise(corners)
    if len(ring) < 3:
        ring = corners
    elif kind != "polygon" or shape.fill:  # an outlined polygon's stroke is centred on its vertices
        for by, mitre in ((shape.line_width / 2 if shape.stroke else 0, STROKE_MITRE), (-0.5, PIXEL_MITRE)):
            moved = grown(ring, by, mitre)
            ring = ring if moved is None else moved
    return {"type": kind, "vertices": [_index(corner) for corner in ring]} | _paint(shape)


def _line(points: Array, shape: Shape) -> Primitive:
    vertices = [_index(point) for point in points]
    if len(vertices) == 2:
        return {"type": "line_segment", "vertices": vertices} | _pen(shape)
    return {"type": "path", "vertices": vertices, "edges": list(pairwise(vertices))} | _pen(shape)


def _graph(kind: str, edges: Iterable[tuple[complex, complex]], shape: Shape) -> Primitive:
    pairs = sorted((sorted((_index(a), _index(b))) for a, b in edges), key=lambda pair: (sum(pair[0] + pair[1]), pair))
    vertices = sorted({(x, y) for pair in pairs for x, y in pair})
    return {"type": kind, "vertices": vertices, "edges": pairs} | _pen(shape)


def _lattice(grid: Grid) -> Iterator[tuple[complex, complex]]:
    nodes = np.array(grid.column_lines) + 1j * np.array(grid.row_lines)[:, None]
    nodes = complex(*grid.origin) + nodes * heading(grid.rotation)
    return (edge for rule in (*nodes, *nodes.T) for edge in pairwise(rule))


def _simplified(line: Array) -> Array:
    import cv2

    closed = bool(line[0] == line[-1])
    points = np.column_stack([line.real, line.imag]).astype(np.float32)[: len(line) - closed]
    kept = cv2.approxPolyDP(points, SIMPLIFY_PX, closed).reshape(-1, 2) if len(points) > 2 else points
    return as_complex((x, y) for x, y in kept) if len(kept) >= 2 + closed else line


def _islands(rings: list[Array]) -> list[Array]:
    """A ring for each outer outline, which runs in to each of its holes and back along one cut."""
    rings = [ring for ring in rings if len(ring) > 3]
    holes = holes_among(rings)
    outers = sorted(
        (ring for ring, hole in zip(rings, holes, strict=True) if not hole),
        key=lambda ring: abs(np.vdot(ring[:-1], ring[1:]).imag),
    )
    islands = [clockwise(_simplified(ring)) for ring in outers]
    for ring in (ring for ring, hole in zip(rings, holes, strict=True) if hole):
        around = (k for k, outer in enumerate(outers) if within(ring[:1], outer[:-1], outer[1:])[0])
        if (k := next(around, None)) is not None:
            islands[k] = _cut_open(islands[k], clockwise(_simplified(ring))[::-1])
    return [island for island in islands if len(island) >= 3]


def _cut_open(island: Array, hole: Array) -> Array:
    if not (len(island) and len(hole)):
        return island
    i, j = divmod(int(np.abs(island[:, None] - hole).argmin()), len(hole))
    return np.concatenate([island[: i + 1], hole[j:], hole[: j + 1], island[i:]])
