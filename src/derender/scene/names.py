"""The most exact everyday word for a shape.

Lengths count as equal, and sides as parallel, within 0.1 px plus three times the shape's `error`. A quadrilateral is
allowed 1% of its shortest side more. An upright rectangle of 16 px or more is allowed a pixel more, as renderers snap
such edges.
"""

from __future__ import annotations

import cmath
import math

from derender.scene.ends import ends_of
from derender.scene.shapes import Arc, Polygon, Shape

CONVEX = {5: "pentagon", 6: "hexagon", 7: "heptagon", 8: "octagon", 9: "nonagon", 10: "decagon", 12: "dodecagon"}
# Coordinates are rounded and curves flattened, so even an exact shape needs this much.
LEAST_SLACK_PX = 0.1
SIDE_SLACK = 0.01  # of a quadrilateral's shortest side; the eye cannot tell less
# Renderers snap upright edges to whole pixels, so the sides of a square may differ by one. On a small one that shows.
LEAST_SNAPPED_SIDE_PX = 16
# Stars, crosses and arrows keep their names when they are drawn this far out of true.
EMBLEM_SLACK = 0.2  # of the length compared
EMBLEM_SLACK_DEGREES = 15


def name_of(shape: Shape) -> str:
    slack = LEAST_SLACK_PX + 3 * shape.error
    if isinstance(shape, Polygon):
        return _polygon_name(shape.type, [complex(*vertex) for vertex in shape.vertices], slack)
    if isinstance(shape, Arc) and shape.type == "sector":
        return "semicircle" if abs(math.radians(shape.sweep - 180)) * shape.radius <= slack else "sector"
    return "arrow" if any(end and end.type != "dot" for end in ends_of(shape)) else shape.type


def bends(corners: list[complex]) -> list[float]:
    """The turn at each corner of a ring, in degrees: positive where it is convex, whichever way it runs."""
    sides = [after - corner for corner, after in zip(corners, corners[1:] + corners[:1], strict=True)]
    turns = [math.degrees(cmath.phase(side * sides[k - 1].conjugate())) for k, side in enumerate(sides)]
    return turns if sum(turns) >= 0 else [-turn for turn in turns]


def _polygon_name(kind: str, corners: list[complex], slack: float) -> str:
    if len(corners) == 3:
        return "triangle"
    if kind == "rectangle":
        a, b, c = corners[:3]
        snapped = min(abs((b - a).real), abs((b - a).imag)) <= slack and abs(b - a) >= LEAST_SNAPPED_SIDE_PX
        return "square" if abs(abs(b - a) - abs(c - b)) <= slack + snapped else "rectangle"
    turns = bends(corners)
    convex = min(turns) > 0
    if len(corners) == 4:
        return _quadrilateral_name(corners, slack) if convex else "quadrilateral"
    if convex and sum(turns) < 540:
        return CONVEX.get(len(corners), "polygon")
    if convex:  # it winds round twice or more, as a pentagram does
        return "star" if _alike([abs(corner - sum(corners) / len(corners)) for corner in corners]) else "polygon"
    for name, fits in (("star", _is_star), ("cross", _is_cross), ("arrow", _is_arrow)):
        if fits(corners, turns):
            return name
    return "polygon"


def _quadrilateral_name(corners: list[complex], slack: float) -> str:
    a, b, c, d = corners
    sides = [b - a, c - b, d - c, a - d]
    slack += SIDE_SLACK * min(map(abs, sides))
    equal = [abs(abs(sides[k]) - abs(sides[k - 1])) <= slack for k in range(4)]
    # How far the shorter of two opposite sides strays from the direction of the longer.
    parallel = [abs((u * v.conjugate()).imag) <= slack * max(abs(u), abs(v)) for u, v in (sides[0::2], sides[1::2])]
    if all(parallel):
        if abs(abs(c - a) - abs(d - b)) <= slack:
            return "square" if all(equal) else "rectangle"
        return "rhombus" if all(equal) else "parallelogram"
    if any(parallel):
        return "trapezoid"
    return "kite" if all(equal[0::2]) or all(equal[1::2]) else "quadrilateral"


def _alike(lengths: list[float]) -> bool:
    return max(lengths) - min(lengths) <= EMBLEM_SLACK * max(lengths)


def _is_star(corners: list[complex], turns: list[float]) -> bool:
    if len(corners) < 8 or any(turn * turns[k - 1] >= 0 for k, turn in enumerate(turns)):
        return False
    centre = sum(corners) / len(corners)
    return all(_alike([abs(corner - centre) for corner in corners[k::2]]) for k in (0, 1))


def _is_cross(corners: list[complex], turns: list[float]) -> bool:
    return len(corners) == 12 and any(
        all(abs(turn - (-90 if k % 3 == inner else 90)) <= EMBLEM_SLACK_DEGREES for k, turn in enumerate(turns))
        for inner in range(3)
    )


def _is_arrow(corners: list[complex], turns: list[float]) -> bool:
    """A head on a shaft, mirrored about its tip. The tail is flat (7 corners), notched (8) or another head (10)."""
    count = len(corners)
    if count not in (7, 8, 10):
        return False
    for tip in range(count):
        pairs = [((tip + k) % count, tip - k) for k in range(1, (count + 1) // 2)]
        (barb, _), (neck, other_neck), (tail, _) = pairs[:3]
        mirrored = all(
            abs(turns[i] - turns[j]) <= EMBLEM_SLACK_DEGREES
            and _alike([abs(corners[i] - corners[tip]), abs(corners[j] - corners[tip])])
            for i, j in pairs
        )
        headed = turns[tip] > 0 and turns[barb] > 90 and turns[neck] < 0 and turns[other_neck] < 0
        if mirrored and headed and (turns[tail] < 0) == (count == 10):
            return True
    return False
