"""Two examples of a geometric concept and a third figure, after Geoclidean: is it another example?

Each concept draws an example, or a near miss in which its one constraint is broken, within 1 of the origin.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from random import Random

import numpy as np

from derender.lab.generate.shapes.figures import CLOSED
from derender.lab.generate.shapes.layout import Ink, Item, Sheet
from derender.lab.generate.vdlm.measures import BLACK, WHITE, Task, choice, stroke

PANEL_PX = 240
Circle = tuple[complex, float]
Parts = list[list[complex] | Circle]
# `off` is 0 for an example, and else from 0.2 to 0.35 either way: plain to the eye.
Concept = Callable[[Random, float], Parts]


def _on(turn: float) -> complex:
    return cmath.rect(1, turn)


def _closed(*corners: complex) -> list[complex]:
    return [*corners, corners[0]]


def _tangent_circles(rng: Random, off: float) -> Parts:
    radius = rng.uniform(0.35, 0.5)
    return [(-radius + 0j, radius), (0.85 - radius + off / 2 + 0j, 0.85 - radius)]


def _parallel(rng: Random, off: float) -> Parts:
    gap, reach = 1j * rng.uniform(0.25, 0.45), rng.uniform(0.5, 0.8)
    return [[gap - 0.8, gap + 0.8], [-gap - reach * _on(off), -gap + reach * _on(off)]]


def _bisector(rng: Random, off: float) -> Parts:
    half = rng.uniform(0.55, 0.8)
    return [[_on(half) - 0.5, -0.5, _on(-half) - 0.5], [-0.5, 1.3 * _on(off) - 0.5]]


def _square(rng: Random, off: float) -> Parts:
    corner = _on(math.pi / 4 + off)
    return [_closed(corner, -corner.conjugate(), -corner, corner.conjugate())]


CONCEPTS: dict[str, Concept] = {
    "equilateral triangle": lambda rng, off: [_closed(1, _on(math.tau / 3 + 2 * off), _on(-math.tau / 3))],
    "right triangle": lambda rng, off: [_closed(1, _on(rng.uniform(0.9, 1.6)), _on(math.pi + 2 * off))],
    "square": _square,
    "parallel lines": _parallel,
    "perpendicular bisector": lambda rng, off: [[-0.9, 0.9], [off - 0.9j, off + 1j * rng.uniform(0.4, 0.9)]],
    "angle bisector": _bisector,
    "diameter": lambda rng, off: [(0j, 0.9), [0.9 * _on(1.3 * off), -0.9 * _on(-1.3 * off)]],
    "tangent": lambda rng, off: [(0j, 0.6), [0.6 + off - 0.5j, 0.6 + off + 1j * rng.uniform(0.4, 0.6)]],
    "concentric circles": lambda rng, off: [(0j, 0.95), (off + 0j, rng.uniform(0.25, 0.55))],
    "tangent circles": _tangent_circles,
}


def _item(part: list[complex] | Circle, centre: complex, scale: complex, rng: Random) -> Item:
    if isinstance(part, tuple):
        name, points = "circle", centre + scale * (part[0] + part[1] * CLOSED["circle"](rng))
    elif part[0] != part[-1]:
        return stroke([centre + scale * point for point in part])
    else:
        points = centre + scale * np.array(part[:-1])
        even = math.isclose(abs(points[1] - points[0]), abs(points[2] - points[1]))
        name = "triangle" if len(points) == 3 else "square" if even else "rectangle"
    ink = Ink(points, True, stroke=BLACK, width=2, round_joins=True)
    return Item(name, [ink], ink.spine)


def two_shot(rng: Random) -> Task:
    sheet, name, same = Sheet(rng, (3 * PANEL_PX, PANEL_PX), WHITE), rng.choice(list(CONCEPTS)), rng.random() < 0.5
    for k, off in enumerate((0, 0, 0 if same else rng.choice((-1, 1)) * rng.uniform(0.2, 0.35))):
        scale = cmath.rect(PANEL_PX * rng.uniform(0.28, 0.38), rng.uniform(0, math.tau))
        sheet.items += [_item(part, PANEL_PX * (k + 0.5 + 0.5j), scale, rng) for part in CONCEPTS[name](rng, off)]
    words = "The left and middle figures are examples of one geometric concept. Is the right one another?"
    question = choice(words, ("yes", "no"), "yes" if same else "no")
    return sheet, question.model_copy(update={"tags": {"concept": name}})
