"""The boundary of a region that may have curved sides: a circle, a sector, a ring, the shading, the whole figure."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derender.kinds.geometry.forms import UNNAMED, Term, term
from derender.kinds.geometry.structure import Shade, Side
from derender.reason.geometry.figures import Figures, bare, points_of
from derender.reason.geometry.layout import Layout, Ring, Unknown


class Edge(NamedTuple):
    """A side from `start` to the next one's start, on a circle if it is curved. A whole circle has no start."""

    start: str = ""
    ring: Ring | None = None
    clockwise: bool = True


Loop = Sequence[Edge]  # clockwise on screen
Region = list[tuple[Loop, int]]  # each boundary with 1, or -1 for a hole


def with_next(loop: Loop) -> Iterator[tuple[Edge, Edge]]:
    return zip(loop, [*loop[1:], loop[0]], strict=True)


def region(figures: Figures, figure: Term) -> Region | None:
    """None for a polygon. Raises Unknown if the figure has no such region."""
    layout, kind = figures.layout, bare(figure).head
    if kind == "Circle":
        return [([Edge(ring=figures.ring(figure))], 1)]
    if kind in ("Sector", "Semicircle"):
        return [(_sector(figures, figure), 1)]
    if kind == "Shaded":
        return _shaded(layout, figures.shades(figure))
    if kind == "Unshaded":
        return [*_whole(layout), *((loop, -sign) for loop, sign in _shaded(layout, figures.shades(figure)))]
    if kind == "Ring":
        rings = sorted(layout.rings, key=lambda ring: ring.size)
        if len(rings) != 2 or layout.pixels(rings[0].centre, rings[1].centre) + rings[0].size > 1.05 * rings[1].size:
            raise Unknown("the figure has no two circles of which one is inside the other")
        return [([Edge(ring=rings[1])], 1), ([Edge(ring=rings[0])], -1)]
    if kind == "Gap":  # between a circle and a polygon
        ring, corners = figures.ring(), layout.clockwise(figures.polygon(term("Polygon", UNNAMED)))
        sign = 1 if math.pi * ring.size**2 > layout.area(corners) else -1
        return [([Edge(ring=ring)], sign), ([Edge(corner) for corner in corners], -sign)]
    if kind == "Shape" and not points_of(figure) and layout.rings:
        return _shaded(layout, layout.diagram.shaded) or _whole(layout)
    return None


def _sector(figures: Figures, figure: Term) -> Loop:
    """By its three letters; or the one that is shaded; or the only arc whose two radii are drawn."""
    layout, points = figures.layout, points_of(bare(figure))
    if len(points) == 3:
        centre = next((ring.centre for ring in layout.rings if ring.centre in points), "")
        arcs = [figures.arc(Term("Arc", tuple(point for point in points if point != centre)))]
    else:
        shaded = [
            (side.ring, side.start, after.start)
            for loop, sign in _shaded(layout, layout.diagram.shaded)
            for side, after in with_next(loop)
            if sign > 0 and side.ring and side.start and side.clockwise
            if {edge.start for edge in loop} <= {side.start, after.start, side.ring.centre}
        ]
        pairs = zip(layout.rings, layout.diagram.circles, strict=True)
        drawn = [(ring, *ends) for ring, circle in pairs for ends in circle.arcs]
        arcs = [
            (ring, a, b)
            for ring, a, b in shaded or drawn
            if layout.is_drawn(ring.centre, a) and layout.is_drawn(ring.centre, b) and set(points) <= {ring.centre}
            if bare(figure).head == "Sector" or layout.collinear(a, ring.centre, b)
        ]
    if figure.head in ("Big", "Small"):
        arcs = sorted(arcs, key=lambda arc: arc[0].size, reverse=figure.head == "Big")[:1]
    if len(arcs) != 1:
        raise Unknown(f"it is not clear which {bare(figure).head.lower()} is meant")
    ring, start, stop = arcs[0]
    return [Edge(ring.centre), Edge(start, ring), Edge(stop)]


def _shaded(layout: Layout, shades: Sequence[Shade]) -> Region:
    return [
        (
            _loop(layout, sides, outermost=sides is shade.boundary and bool(shade.holes)),
            1 if sides is shade.boundary else -1,
        )
        for shade in shades
        for sides in (shade.boundary, *shade.holes)
    ]


def _loop(layout: Layout, sides: Sequence[Side], outermost: bool) -> Loop:
    """A side names only its circle's centre. Of two whole circles there, the one with a hole in it is the larger."""
    edges = []
    for k, side in enumerate(sides):
        ends = {side.start, sides[(k + 1) % len(sides)].start} - {""}
        rings = [ring for ring in layout.rings if ring.centre == side.center and ends <= set(ring.points)]
        if (
            len(rings) == 2
            and not ends
            and (outermost or len(layout.diagram.shaded) > 1 or layout.diagram.shaded[0].holes)
        ):
            rings = sorted(rings, key=lambda ring: ring.size, reverse=outermost)[:1]
        if side.center and len(rings) != 1:
            raise Unknown(f"it is not clear which circle about {side.center} bounds the region")
        edges.append(Edge(side.start, rings[0] if side.center else None, side.clockwise))
    return edges


def _whole(layout: Layout) -> Region:
    """The outline of a figure that is one drawing, or of the one that holds all the others."""
    from derender.kinds.geometry.outlines import outermost

    if not (sides := outermost(layout.diagram)):
        raise Unknown("it is not clear which figure is meant")
    return [(_loop(layout, sides, outermost=True), 1)]
