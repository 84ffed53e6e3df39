"""The outline of a saved diagram, arcs included."""

from __future__ import annotations

import cmath
import math

from derender.kinds.geometry.canvas import turn
from derender.kinds.geometry.read.plan import Plan
from derender.kinds.geometry.read.regions import Regions
from derender.kinds.geometry.read.strokes import Bow, Straight, Stroke
from derender.kinds.geometry.structure import Geometry, Side
from derender.vision.fit.geometry import encloses, signed_area


def outermost(diagram: Geometry) -> tuple[Side, ...]:
    """Clockwise on screen. Empty if the diagram has no closed outline, or several side by side."""
    regions = Regions(_plan(diagram))
    outlines = sorted((signed_area(regions.outline(loop)), k) for k, loop in enumerate(regions.loops))
    loops = [regions.loops[k] for area, k in outlines if area < -1]
    if not loops or any(encloses(regions.outline(loops[0]), regions.outline(loop)).mean() < 0.8 for loop in loops[1:]):
        return ()
    return regions.sides([edge.back for edge in reversed(loops[0])], [point.name for point in diagram.points])


def _plan(diagram: Geometry) -> Plan:
    number = {point.name: k for k, point in enumerate(diagram.points)}
    at = [complex(*point.at) for point in diagram.points]
    on = [[number[name] for name in line] for line in diagram.lines]
    strokes: list[Stroke] = [Straight(at[row[0]], at[row[-1]]) for row in on]
    centres = {}
    for circle in diagram.circles:
        centre = at[number[circle.center]]
        for ends in circle.arcs or [None]:
            first, last = (at[number[name]] - centre for name in ends) if ends else (1, 1)
            sweep = turn(first, last) or math.tau
            turned = sorted((turn(first, at[number[name]] - centre), number[name]) for name in circle.points)
            centres[len(strokes)] = number[circle.center]
            strokes.append(Bow(centre, circle.radius, cmath.phase(first), sweep))
            on.append([point for angle, point in turned if angle <= sweep])
    return Plan(at, strokes, on, centres, set())
