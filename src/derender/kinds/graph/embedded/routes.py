"""The course of each connector, in the editor's units. An editor stores little of it, and works out the rest."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, product

import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import centre, extent, gap_to, grown
from derender.sources.embedded.model import Connector, Terminal, Vertex

JETTY = 20  # how far draw.io leads an edge out of a shape before it turns
# What the search adds to a route's length: for each bend, and for each unit that has no ink or is within a shape.
BEND, BARE, WITHIN = 15, 20, 6
MOST_SEARCHED_WAYPOINTS = 12
_ALONG = np.linspace(0, 1, 13)[1:]

Bare = Callable[[complex, complex], float]  # how much of a straight stretch has no ink


def route(connector: Connector, vertices: Mapping[str, Vertex], bare: Bare | None = None) -> Array:
    """Points from its start to its end. With `bare`, a route at right angles follows the picture's ink."""
    ends = [(end, vertices.get(end.vertex or "")) for end in (connector.start, connector.end)]
    middles = [centre(vertex.box) if vertex and end.at is None else end.at or 0j for end, vertex in ends]
    waypoints = list(connector.waypoints)
    if (own := ends[0][1]) and own is ends[1][1] and not waypoints and middles[0] == middles[1]:  # a loop
        waypoints = [complex(own.box[2] + JETTY, middles[0].imag + side * JETTY / 2) for side in (-1, 1)]
    inner = [middles[0], *waypoints, middles[1]]
    first, last = _on_rim(*ends[0], inner[1]), _on_rim(*ends[1], inner[-2])
    if connector.routing != "orthogonal" or any(vertex and vertex.shape == "lifeline" for _, vertex in ends):
        return _smoothed(np.array([first, *waypoints, last]), connector.routing)
    if waypoints and (bare is None or len(waypoints) > MOST_SEARCHED_WAYPOINTS):
        return _squared([_beside(*ends[0], waypoints[0]), *waypoints, _beside(*ends[1], waypoints[-1])])
    ports = [_ports(end, vertex, [other, *waypoints]) for (end, vertex), other in zip(ends, middles[::-1], strict=True)]
    boxes = [vertex.box if vertex else (at.real, at.imag) * 2 for (_, vertex), at in zip(ends, middles, strict=True)]
    return _searched(ports, boxes, waypoints, bare)


def _on_rim(end: Terminal, vertex: Vertex | None, towards: complex) -> complex:
    """A fixed end is moved in to a round shape's rim only if it lies on that shape's box, as draw.io's do."""
    if vertex is None:
        return end.at or 0j
    middle, half = centre(vertex.box), complex(extent(vertex.box, True), extent(vertex.box, False)) / 2
    if vertex.shape == "lifeline" and end.at is None:
        return complex(middle.real, min(max(towards.imag, vertex.box[1]), vertex.box[3]))
    arm = (towards if end.at is None else end.at) - middle
    x, y = abs(arm.real) / max(half.real, 1e-6), abs(arm.imag) / max(half.imag, 1e-6)
    if end.at is not None and abs(max(x, y) - 1) > 1e-6:
        return end.at
    reach = {"ellipse": abs(complex(x, y)), "circle": abs(complex(x, y)), "diamond": x + y}.get(vertex.shape, max(x, y))
    return middle + arm / reach if reach else middle


def _beside(end: Terminal, vertex: Vertex | None, near: complex) -> complex:
    """Where a route at right angles leaves for a waypoint."""
    return min(_ports(end, vertex, [near]), key=lambda port: abs(port - near))


def _ports(end: Terminal, vertex: Vertex | None, others: Sequence[complex]) -> list[complex]:
    """Where it may meet its shape: at the middle of a side, or in line with something that it leads to."""
    if vertex is None or end.at is not None:
        return [_on_rim(end, vertex, 0j)]
    x0, y0, x1, y1 = vertex.box
    places = [centre(vertex.box), *others]
    level = [complex(x, at.imag) for at in places if y0 <= at.imag <= y1 for x in (x0, x1)]
    return [*level, *(complex(at.real, y) for at in places if x0 <= at.real <= x1 for y in (y0, y1))]


def _squared(points: Sequence[complex]) -> Array:
    course = [points[0]]
    for a, b in pairwise(points):
        course += [complex(b.real, a.imag), b] if min(abs((b - a).real), abs((b - a).imag)) > 1 else [b]
    return np.array(course)


def _smoothed(points: Array, routing: str) -> Array:
    """draw.io's curve has its waypoints for handles, and Excalidraw's passes through them (Catmull and Rom, 1974)."""
    t, course = _ALONG, [points[:1]]
    if len(points) < 3 or routing not in ("bezier", "spline"):
        return points
    if routing == "bezier":
        joints = np.r_[points[0], (points[1:-2] + points[2:-1]) / 2, points[-1]]
        triples = zip(joints, points[1:-1], joints[1:], strict=False)
        return np.concatenate([*course, *((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c for a, b, c in triples)])
    padded = np.r_[points[0], points, points[-1]]
    for before, a, b, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        first, second = a + (b - before) / 6, b - (after - a) / 6
        course.append((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * b)
    return np.concatenate(course)


def _lines(boxes: Sequence[Box], places: Sequence[float], axis: int) -> list[float]:
    """Those that a route may run along: through the places, round each box, and midway between the two."""
    (a0, a1), (b0, b1) = (box[axis::2] for box in boxes)
    return sorted({*places, a0 - JETTY, a1 + JETTY, b0 - JETTY, b1 + JETTY, (min(a1, b1) + max(a0, b0)) / 2})


def _searched(
    ports: Sequence[list[complex]], boxes: Sequence[Box], waypoints: list[complex], bare: Bare | None
) -> Array:
    """The cheapest route on the Hanan grid of those places, by Dijkstra's search."""
    places = [*ports[0], *ports[1], *waypoints]
    xs, ys = _lines(boxes, [at.real for at in places], 0), _lines(boxes, [at.imag for at in places], 1)
    middle = complex(*((min(boxes[0][k + 2], boxes[1][k + 2]) + max(boxes[0][k], boxes[1][k])) / 2 for k in (0, 1)))
    cells = {complex(x, y): (i, j) for (i, x), (j, y) in product(enumerate(xs), enumerate(ys))}
    # A shape that holds the other end is no obstacle.
    solid = [grown(box, 1) for box, other in zip(boxes, ports[::-1], strict=True) if gap_to(box, other[0])]

    def cost(a: complex, b: complex) -> float:
        if any(not gap_to(box, (a + b) / 2) for box in solid):
            return abs(b - a) * WITHIN
        is_midway = a.real == b.real == middle.real or a.imag == b.imag == middle.imag
        return abs(b - a) * (0.99 if is_midway else 1) + (BARE * bare(a, b) if bare else 0)

    queue: list[tuple[float, int, int, tuple[complex, ...]]] = [
        (0.0, k, -1, (port,)) for k, port in enumerate(ports[0])
    ]
    settled, pushed = set[tuple[complex, int]](), len(queue)
    while True:  # The grid is connected, so the end is reached.
        spent, _, heading, course = heapq.heappop(queue)
        if (at := course[-1]) in ports[1]:
            return np.array(course if len(course) > 1 else course * 2)
        if (at, heading) in settled:
            continue
        settled.add((at, heading))
        for way, (di, dj) in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1))):
            i, j = cells[at][0] + di, cells[at][1] + dj
            if 0 <= i < len(xs) and 0 <= j < len(ys) and ((step := complex(xs[i], ys[j])), way) not in settled:
                more, pushed = cost(at, step) + (BEND if heading not in (-1, way) else 0), pushed + 1
                longer = (*(course[:-1] if way == heading else course), step)
                heapq.heappush(queue, (spent + more, pushed, way, longer))


def length_of(course: Array) -> Array:
    """How far along it each of its points lies."""
    return np.append(0, np.cumsum(np.abs(np.diff(course))))


def places_on(course: Array, step: float = 1, most: int = 2000) -> Array:
    """Evenly spread, from end to end."""
    along = length_of(course)
    return np.asarray(np.interp(np.linspace(0, along[-1], int(min(along[-1] / step, most)) + 2), along, course))
