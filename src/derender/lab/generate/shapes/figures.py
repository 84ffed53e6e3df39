"""Random shapes and lines, each far enough from every other name that its own can be told from the picture."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import shapely

from derender.lab.generate.shapes.layout import Ink, Item, xy
from derender.scene.base import Array, Colour


def _arc(degrees: float = 360, closed: bool = False) -> Array:
    return np.exp(1j * np.radians(np.linspace(0, degrees, int(degrees / 1.5) + 1)))[: -1 if closed else None]


def _regular(sides: int) -> Array:
    return np.exp(2j * np.pi * np.arange(sides) / sides)


def _squashed(points: Array, by: float) -> Array:
    squashed: Array = points.real + 1j * by * points.imag
    return squashed


def _cross(arm: float) -> Array:
    return np.outer(_regular(4), [1 - 1j * arm, 1 + 1j * arm, arm + 1j * arm]).ravel()


def _mirrored(tip: float, *side: complex) -> Array:
    return np.array([tip, *side, *np.conj(side[::-1])])


# Outlines about the origin, reaching about 1 from it.
CLOSED: dict[str, Callable[[Random], Array]] = {
    "circle": lambda rng: _arc(closed=True),
    "ellipse": lambda rng: _squashed(_arc(closed=True), rng.uniform(0.4, 0.75)),
    "square": lambda rng: _regular(4) * np.exp(0.25j * np.pi),
    "rectangle": lambda rng: _squashed(_regular(4) * (1 + 1j) * 0.9, rng.uniform(0.4, 0.75)),
    "triangle": lambda rng: _regular(3) * np.exp([1j * rng.uniform(-0.35, 0.35) for _ in range(3)]),
    "pentagon": lambda rng: _regular(5),
    "hexagon": lambda rng: _regular(6),
    "octagon": lambda rng: _regular(8),
    "rhombus": lambda rng: _squashed(_regular(4), rng.uniform(0.5, 0.75)),
    "parallelogram": lambda rng: np.array([1, -0.5, -1, 0.5]) + 1j * rng.uniform(0.3, 0.45) * np.array([1, 1, -1, -1]),
    "trapezoid": lambda rng: _mirrored(0, 0.45 + 1j * rng.uniform(0.35, 0.6), -0.45 + 0.9j)[1:],
    "kite": lambda rng: np.append(_mirrored(1, -0.4 + 1j * rng.uniform(0.5, 0.65))[[2, 0, 1]], -0.9),
    "star": lambda rng: _regular(10) * np.tile([1, rng.uniform(0.4, 0.55)], 5),
    "cross": lambda rng: _cross(rng.uniform(0.25, 0.4)),
    "arrow": lambda rng: _mirrored(1, 0.2 + 0.65j, 0.2 + 0.27j, -rng.uniform(0.7, 1) + 0.27j),
    "semicircle": lambda rng: _arc(180),
    "sector": lambda rng: np.append(_arc(rng.choice([rng.uniform(55, 140), rng.uniform(220, 300)])), 0),
}
SIMPLE = ("circle", "circle", "ellipse", "square", "rectangle", "triangle", "pentagon", "hexagon")
LINES = ("segment", "path", "arc", "curve", "dashed", "dashed circle", "arrow", "open arrow", "dotted ends", "grid")


def closed_figure(rng: Random, names: Sequence[str], centre: complex, reach: float, **paint: Any) -> Item:
    name = rng.choice(names)
    ink = Ink(centre + reach * _turn(rng) * CLOSED[name](rng), closed=True, **paint)
    return Item(name, [ink], ink.spine)


def line_figure(rng: Random, kind: str, centre: complex, reach: float, colour: Colour, width: float) -> Item:
    """`kind` is one of LINES."""
    if kind == "grid":
        return _grid(rng, centre, reach, colour, width)
    ink = Ink(centre + reach * _turn(rng) * _course(rng, kind), kind == "dashed circle", stroke=colour, width=width)
    if kind.startswith("dashed"):
        return Item("circle" if ink.closed else "segment", [_dashed(rng, ink)], ink.spine)
    if kind.endswith("arrow"):
        return Item("arrow", _headed(rng, ink, filled=kind == "arrow"), ink.spine)
    if kind == "dotted ends":
        dot = (width + rng.uniform(2, 4)) * _arc(closed=True)
        return Item("segment", [ink, *(Ink(end + dot, True, colour) for end in ink.points)], ink.spine)
    return Item(kind, [replace(ink, round_joins=rng.random() < 0.5)], ink.spine)


def _turn(rng: Random) -> complex:
    """Upright one time in three, as drawings often are."""
    return complex(1j ** (rng.randrange(4) if rng.random() < 1 / 3 else rng.uniform(0, 4)))


def _course(rng: Random, kind: str) -> Array:
    if kind == "path":  # it always makes headway, so it cannot cross itself
        slants = [(-1) ** k * rng.uniform(0.35, 1.05) for k in range(rng.randint(2, 4))]
        points = np.cumsum([0, *(rng.uniform(0.7, 1) * np.exp(1j * slant) for slant in slants)])
        centred: Array = points - points.mean()
        return centred
    if kind == "curve":
        x = np.linspace(-1, 1, 160)
        return x + 1j * rng.uniform(0.25, 0.4) * np.sin(x * rng.uniform(2.8, 4) + rng.uniform(-0.4, 0.4))
    if kind == "arc":
        return _arc(rng.uniform(80, 280)) * 0.8
    return _arc(closed=True) * 0.8 if kind == "dashed circle" else np.array([-1 + 0j, 1])


def _dashed(rng: Random, ink: Ink) -> Ink:
    """With whole dashes at both ends, since a line that ends in a gap has no end to be seen."""
    share = rng.uniform(0.55, 0.7)
    count = max(4, round(ink.spine.length / (ink.width * rng.uniform(4, 6) + 4)))
    period = ink.spine.length / (count if ink.closed else count - 1 + share)
    return replace(ink, dash=(period * share, period * (1 - share)))


def _headed(rng: Random, ink: Ink, filled: bool) -> list[Ink]:
    tail, tip = ink.points
    back = (tail - tip) / abs(tail - tip) * (3 * ink.width + rng.uniform(7, 12))
    head = tip + back * _mirrored(0, 1 + 1j * rng.uniform(0.35, 0.5))[[1, 0, 2]]
    if filled:
        return [replace(ink, points=np.array([tail, tip + 0.8 * back])), Ink(head, True, ink.stroke)]
    return [ink, replace(ink, points=head, round_joins=True)]


def _grid(rng: Random, centre: complex, reach: float, colour: Colour, width: float) -> Item:
    xs, ys = (
        np.linspace(-1, 1, rng.randint(2, max(2, math.floor(reach / 12))) + 1) * reach * rng.uniform(0.7, 1)
        for _ in "xy"
    )
    nodes = centre + xs + 1j * ys[:, None]
    frame = Ink(nodes[[0, 0, -1, -1], [0, -1, -1, 0]], closed=True, stroke=colour, width=width)
    rules = [Ink(rule[[0, -1]], stroke=colour, width=width) for rule in (*nodes[1:-1], *nodes.T[1:-1])]
    return Item("grid", [frame, *rules], frame.spine)


def sides(item: Item) -> list[Any]:
    """The parts of an outline that must each be seen to tell it: a polygon's sides, or all of a curve."""
    ink = item.inks[0]
    if len(ink.points) > 12 or not ink.closed:
        return [item.spine]
    return list(shapely.linestrings(np.stack([xy(ink.points), xy(np.roll(ink.points, -1))], axis=1)))
