"""Random PVD primitives and compositions, as Appendix C of the paper makes them. All numbers are pixel indices."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise, product
from random import Random
from typing import Any

import shapely

from derender.kinds.shapes.formats.pvd.pixels import FILLED, OUTLINED

Primitive = dict[str, Any]
Index = tuple[int, int]
Region = tuple[int, int, int, int]
COMPOSED = ("circle", "rectangle", "triangle", "line_segment")
LINES = ("line_segment", "grid", "path", "line drawing")
MOST_SHARED = 0.6  # of a composed shape's area, with all the others; one that is hidden could not be told
LEAST_BEND = 0.25  # radians; a vertex that turns less is no vertex to the eye
TRIES = 40


def _inside(region: Region, rng: Random) -> Index:
    return rng.randint(region[0], region[2]), rng.randint(region[1], region[3])


def _middle(region: Region) -> tuple[complex, float]:
    """Its centre, and the radius that fits in it."""
    x0, y0, x1, y1 = region
    return complex((x0 + x1) // 2, (y0 + y1) // 2), min(x1 - x0, y1 - y0) // 2


def _index(point: complex) -> Index:
    return round(point.real), round(point.imag)


def _clockwise(points: Sequence[Index]) -> list[Index]:
    mean = sum(complex(*point) for point in points) / len(points)
    return sorted(points, key=lambda point: cmath.phase(complex(*point) - mean))


def _bends(points: Sequence[Index]) -> bool:
    steps = [complex(*b) - complex(*a) for a, b in pairwise(points)]
    return all(steps) and all(LEAST_BEND < abs(cmath.phase(b / a)) < math.pi - LEAST_BEND for a, b in pairwise(steps))


def _scattered(region: Region, count: int, rng: Random) -> list[Index]:
    """Up to `count` points, none near another."""
    points, gap = list[Index](), _middle(region)[1] / 4
    for _ in range(TRIES):
        point = _inside(region, rng)
        if len(points) < count and all(math.dist(point, other) > gap for other in points):
            points.append(point)
    return points


def _circle(region: Region, rng: Random) -> Primitive | None:
    centre, radius = _middle(region)
    return {"center": _index(centre), "radius": int(radius)}


def _ellipse(region: Region, rng: Random) -> Primitive | None:
    centre, major = _middle(region)
    axes = {"major_axis_length": int(major), "minor_axis_length": round(major * rng.uniform(0.3, 0.85))}
    return {"center": _index(centre), **axes, "rotation": rng.randint(0, 180)}


def _rectangle(region: Region, rng: Random) -> Primitive | None:
    (x0, y0, x1, y1), (centre, radius) = region, _middle(region)
    if rng.random() < 0.5:
        return {"vertices": [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]}
    lean, spread = rng.uniform(0, math.pi), rng.uniform(0.6, math.pi / 2)
    corners = (centre + sign * cmath.rect(radius, lean + half) for sign, half in product((1, -1), (0, spread)))
    return {"vertices": _clockwise([_index(corner) for corner in corners])}


def _ring(region: Region, count: int, rng: Random) -> Primitive | None:
    points = _clockwise(_scattered(region, count, rng))
    while len(points) > 5 and not _bends([*points, *points[:2]]):  # a vertex that cannot be seen is left out
        flat = next(k for k in range(len(points)) if not _bends([points[k - 2], points[k - 1], points[k]]))
        points = _clockwise([point for point in points if point != points[flat - 1]])
    sound = len(points) >= min(count, 5) and _bends([*points, *points[:2]]) and shapely.LinearRing(points).is_simple
    return {"vertices": points} if sound and shapely.Polygon(points).area > 0.5 * _middle(region)[1] ** 2 else None


def _segment(region: Region, rng: Random) -> Primitive | None:
    ends = sorted(_inside(region, rng) for _ in range(2))
    return {"vertices": ends} if math.dist(*ends) > _middle(region)[1] else None


def _path(region: Region, rng: Random) -> Primitive | None:
    points, count, gap = [_inside(region, rng)], rng.randint(3, 16), _middle(region)[1] / 4
    for _ in range(2 * TRIES):
        longer = [*points, _inside(region, rng)]
        if len(points) < count and math.dist(*longer[-2:]) > gap and _bends(longer[-3:]):
            points = longer if shapely.LineString(longer).is_simple else points
    return {"vertices": points, "edges": list(pairwise(points))} if len(points) > 2 else None


def _network(edges: set[tuple[Index, Index]]) -> Primitive:
    in_order = sorted(edges, key=lambda edge: (sum(edge[0] + edge[1]), edge))
    return {"vertices": sorted({end for edge in edges for end in edge}), "edges": in_order}


def _grid(region: Region, rng: Random) -> Primitive | None:
    """A depth-first tree over all the points, and then some more of the lattice's edges."""
    counts = rng.randint(2, 6), rng.randint(2, 6)
    xs, ys = ([region[k] + (region[k + 2] - region[k]) // (n - 1) * i for i in range(n)] for k, n in enumerate(counts))
    steps = [((a, y), (b, y)) for a, b in pairwise(xs) for y in ys]
    steps += [((x, a), (x, b)) for a, b in pairwise(ys) for x in xs]
    trail, edges, more = [(xs[0], ys[0])], set(), rng.random()
    seen = set(trail)
    while trail:
        if onward := [step for step in steps if trail[-1] in step and not seen.issuperset(step)]:
            edges.add(step := rng.choice(onward))
            trail.append(step[step[0] == trail[-1]])
            seen.add(trail[-1])
        else:
            trail.pop()
    return _network(edges | {step for step in steps if rng.random() < more}) | {"size": [n - 1 for n in counts]}


def _graph(region: Region, rng: Random) -> Primitive | None:
    """Kruskal's tree, and then a few more of the short edges."""
    points = sorted(_scattered(region, rng.randint(4, 16), rng))
    pairs, part, edges = (
        sorted(combinations(points, 2), key=lambda pair: math.dist(*pair)),
        dict(zip(points, points, strict=True)),
        set(),
    )
    for a, b in pairs:
        if part[a] != part[b]:
            edges.add((a, b))
            part = {point: part[a] if name == part[b] else name for point, name in part.items()}
    extra = rng.sample(pairs[: 2 * len(points)], rng.randint(0, len(points) // 3)) if len(points) > 3 else []
    return _network(edges | set(extra)) if len(points) > 3 else None


GEOMETRIES: dict[str, Callable[[Region, Random], Primitive | None]] = {
    "circle": _circle,
    "ellipse": _ellipse,
    "rectangle": _rectangle,
    "triangle": lambda region, rng: _ring(region, 3, rng),
    "polygon": lambda region, rng: _ring(region, rng.randint(5, 20), rng),
    "line_segment": _segment,
    "grid": _grid,
    "path": _path,
    "line drawing": _graph,
}


def primitive(type: str, size: Index, colour: Sequence[int], filled: bool, rng: Random) -> Primitive:
    width = min(10, int(rng.randint(2, 7 if type in LINES else 5) * max(*size, 512) / 512))
    paint: Primitive = {"color": list(colour)} | ({} if type in LINES else {"style": FILLED if filled else OUTLINED})
    if type in LINES or not filled:
        paint["line_width"] = width
    # Enough for the background to show between its strokes.
    least = 10 * width if type in (*COMPOSED, "ellipse") and "line_width" in paint else 12 if type in COMPOSED else 150
    margin = 2 * width + 2  # room for the stroke and an end's dot
    while True:
        sides = [rng.randint(least, max(least, side - 2 * margin)) for side in size]
        x, y = (rng.randint(margin, whole - margin - side) for whole, side in zip(size, sides, strict=True))
        if geometry := GEOMETRIES[type]((x, y, x + sides[0], y + sides[1]), rng):
            return {"type": type, **geometry, **paint}


def _body(shape: Primitive) -> Any:
    if shape["type"] == "circle":
        return shapely.Point(shape["center"]).buffer(shape["radius"], quad_segs=8)
    if shape["type"] == "line_segment":
        return shapely.LineString(shape["vertices"]).buffer(shape["line_width"] / 2, cap_style="flat")
    return shapely.Polygon(shape["vertices"])


def composition(first: str, size: Index, colour: Sequence[int], filled: bool, rng: Random) -> list[Primitive]:
    """Shapes of one colour whose ink is all joined, and of which none is mostly hidden."""
    count, shapes = rng.randint(2, 5 if filled else 8), [primitive(first, size, colour, filled, rng)]
    bodies, tries = [_body(shapes[0])], 0
    while len(shapes) < count and (tries := tries + 1) <= (TRIES if len(shapes) > 1 else 10 * TRIES):
        shape = primitive(rng.choice(COMPOSED), size, colour, filled, rng)
        body = _body(shape)
        # Outlines that cross overlap, and an outline wholly inside another would be a path of its own.
        if not shapely.overlaps(body, bodies).any():
            continue
        shared = shapely.area(shapely.intersection(body, bodies))
        if (shared.sum() if filled else shared.max()) < MOST_SHARED * body.area and (
            shared < MOST_SHARED * shapely.area(bodies)
        ).all():
            shapes.append(shape)
            bodies.append(body)
    return shapes
