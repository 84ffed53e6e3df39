"""Solving in coordinates, for when the theorems stall.

The givens are equations in the places of the points, and Levenberg-Marquardt finds a figure that meets them. The
drawing is only where the search starts, and says in what order things lie. The answer stands if it is unique: no motion
that keeps the givens changes it, and every other start that reaches a figure in that order gives it too.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from derender.reason.geometry.layout import sides_of
from derender.reason.geometry.polynomial import Poly
from derender.reason.geometry.quantities import Quantities, Ratio
from derender.reason.geometry.sheet import FORMULA, GIVEN, SIMILAR
from derender.reason.geometry.theorems.circles import touching
from derender.scene.base import Array

COORDINATES = "coordinates"
BY_COORDINATES = "The theorems stalled, so the figure was solved in coordinates. The givens leave it no other answer."
MOST_UNKNOWNS, MOST_EQUATIONS, MOST_ITERATIONS = 80, 200, 40
STARTS, LEAST_AGREEING = 12, 3
SCATTER = 0.45  # of the figure's size: how far the last start's points are thrown
SOLVED, SAME = 1e-11, 1e-7  # a residual, and a relative difference between two answers
STEP = 1e-5  # of central differences, in a figure of size 1
SINGULAR, STEADY = 1e-6, 1e-5  # a relative singular value that is none, and a relative slope that is none
APART = 1e-3  # of the figure's size: nearer points have run together
PLAIN_DEGREES = 8  # an angle drawn nearer to flat may truly open either way
LETTER_SCALE = 30.0  # a letter moves this much further than a point, since the drawing says nothing of it
_MEASURE = re.compile(r"\[(Segment|Angle|Arc|Major arc|Area) ((?:[A-Z][0-9]*'*){2,})(?: of (\S+))?\]")
_FUNCTIONS = {"SinOf": np.sin, "CosOf": np.cos, "TanOf": np.tan}


class Unique(NamedTuple):
    value: float
    givens: frozenset[int]  # the steps that the figure meets
    figures: int  # how many starts reached one


def solve_in_coordinates(quantities: Quantities, goal: Ratio) -> Unique | None:
    """None if no figure meets the givens, or if they leave the goal free, or allow it two values."""
    system = System(quantities, goal)
    if len(system.start) > MOST_UNKNOWNS or not 0 < len(system.equations) <= MOST_EQUATIONS:
        return None
    rng, values = np.random.default_rng(0), list[float]()
    with np.errstate(all="ignore"):
        for k in range(STARTS):
            unknowns = system.solve(system.start + rng.normal(0, 0.01 + SCATTER * k / STARTS, len(system.start)))
            if unknowns is not None and system.is_in_order(unknowns):
                values.append(float(system.evaluate(unknowns[None])[0, -1]))
                if not system.is_steady(unknowns) or abs(values[-1] - values[0]) > SAME * (1 + abs(values[0])):
                    return None
            elif k == STARTS // 2 and not values:
                return None
    if len(values) < LEAST_AGREEING:
        return None
    return Unique(float(f"{median(values):.9g}"), system.steps, len(values))


class System:
    """The unknowns are the points' x, their y, and then the letters and radii. Arrays hold a row for each figure."""

    def __init__(self, quantities: Quantities, goal: Ratio) -> None:
        sheet, layout = quantities.sheet, quantities.layout
        self.layout, self.goal, self.functions = layout, goal, quantities.functions
        given = {k: line for k, line in enumerate(sheet.lines) if line.theorem in (GIVEN, SIMILAR, FORMULA)}
        self.steps = frozenset(given)
        self.equations = [line.sides[0] - line.sides[1] for line in given.values() if line.sides]
        self.equations += [sheet.angle(*corner) - 90 for corner in self._tangencies()]
        self.parallels = [sorted(lines) for lines, why in sheet.parallel.items() if why <= self.steps]
        polys = [*self.equations, goal.top, goal.bottom, *(angle for _, angle in self.functions.values())]
        names = sorted({name for poly in polys for name in poly.names} - self.functions.keys())
        found = {name: match for name in names if (match := _MEASURE.fullmatch(name))}
        self.measures = {name: (m[1], re.findall(r"[A-Z][0-9]*'*", m[2]), m[3]) for name, m in found.items()}
        self.points = self._needed()
        self.lines = [kept for line in layout.lines if len(kept := self._kept(line)) > 1]
        self.rings = [(ring, self._kept(ring.points)) for ring in layout.rings]
        self.equations += [sheet.length(r.centre, p) - sheet.radius(r) for r, points in self.rings for p in points]
        self.measures |= {
            str(sheet.length(r.centre, p)): ("Segment", [r.centre, p], "") for r, on in self.rings for p in on
        }
        radii = {str(sheet.radius(ring)): ring.size for ring in layout.rings}
        self.letters = list(dict.fromkeys([*radii, *(name for name in names if name not in found)]))
        self.drawn = np.array([layout.at[point] for point in self.points] or [0j])
        size = max(float(np.abs(self.drawn - self.drawn.mean()).max()), 1.0)
        lengths = {two: sheet.value(sheet.length(*two)) for line in self.lines for two in combinations(line, 2)}
        scales = [value / max(layout.pixels(*two), 1) for two, value in lengths.items() if value and value > 0]
        self.unit = size * median(scales or [5 / size])  # the length, in the problem's unit, of 1 in the unknowns
        self.scales = np.array([self.unit if name in radii else LETTER_SCALE for name in self.letters])
        places = (self.drawn - self.drawn.mean())[: len(self.points)] / size
        guesses = [
            radii[n] / size if n in radii else (sheet.value(Poly.of(n)) or 5) / LETTER_SCALE for n in self.letters
        ]
        self.start = np.concatenate([places.real, places.imag, guesses])

    def _tangencies(self) -> list[tuple[str, str, str]]:
        return [
            (ring.centre, point, line[0] if line[0] != point else line[-1])
            for ring in self.layout.rings
            for line, point in touching(self.layout, ring)
        ]

    def _needed(self) -> list[str]:
        """A point that no given names, and where no three strokes meet, holds nothing in place."""
        layout = self.layout
        named = {point for _, points, _ in self.measures.values() for point in points}
        named |= {line[k] for pair in self.parallels for line in pair for k in (0, -1)}
        named |= {ring.centre for ring in layout.rings}
        strokes = [*(line for line in layout.lines if len(line) > 2), *(ring.points for ring in layout.rings)]
        return [point for point in layout.at if point in named or sum(point in stroke for stroke in strokes) > 2]

    def _kept(self, points: Iterable[str]) -> list[str]:
        return [point for point in points if point in self.points]

    def _places(self, unknowns: Array) -> dict[str, Array]:
        count = len(self.points)
        return dict(zip(self.points, (unknowns[:, :count] + 1j * unknowns[:, count : 2 * count]).T, strict=True))

    def _values(self, unknowns: Array) -> dict[str, Array]:
        at = self._places(unknowns)
        values = dict(zip(self.letters, (unknowns[:, 2 * len(at) :] * self.scales).T, strict=True))
        values |= {name: self._measure(at, *parts) for name, parts in self.measures.items()}
        for name, (head, angle) in self.functions.items():
            values[name] = _FUNCTIONS[head](np.radians(_value(angle, values, len(unknowns))))
        return values

    def _measure(self, at: dict[str, Array], noun: str, points: list[str], circle: str | None) -> Array:
        if noun == "Segment":
            return np.asarray(np.abs(at[points[0]] - at[points[1]]) * self.unit)
        if noun == "Area":
            return np.asarray(sum((at[a].conj() * at[b]).imag for a, b in sides_of(points)) / 2 * self.unit**2)
        if noun == "Angle":
            a, vertex, b = points if self.layout.sweep(*points) < 180 else points[::-1]
            return np.asarray((np.angle((at[b] - at[vertex]) / (at[a] - at[vertex]), deg=True) + 90) % 360 - 90)
        centre = next(r.centre for r, on in self.rings if set(points) <= set(on) and r.name == (circle or r.name))
        return np.asarray(np.angle((at[points[1]] - at[centre]) / (at[points[0]] - at[centre]), deg=True) % 360)

    def evaluate(self, unknowns: Array) -> Array:
        """A column for each condition's residual, and a last one for the goal."""
        at, values, count = self._places(unknowns), self._values(unknowns), len(unknowns)
        columns = [_value(poly, values, count) for poly in self.equations]
        pairs = [((line[0], line[-1]), (line[0], point)) for line in self.lines for point in line[1:-1]]
        pairs += [((first[0], first[-1]), (second[0], second[-1])) for first, second in self.parallels]
        columns += [((at[d] - at[c]) * np.exp(-1j * np.angle(at[b] - at[a]))).imag for (a, b), (c, d) in pairs]
        return np.stack([*columns, _value(self.goal.top, values, count) / _value(self.goal.bottom, values, count)], 1)

    def _slopes(self, unknowns: Array) -> tuple[Array, Array]:
        """The columns of `evaluate` at one figure, and their Jacobian."""
        steps = STEP * np.eye(len(unknowns))
        rows = self.evaluate(np.concatenate([unknowns[None], unknowns + steps, unknowns - steps]))
        return rows[0], (rows[1 : len(steps) + 1] - rows[len(steps) + 1 :]).T / (2 * STEP)

    def solve(self, unknowns: Array) -> Array | None:
        for _ in range(MOST_ITERATIONS):
            values, slopes = self._slopes(unknowns)
            sizes = np.maximum(np.linalg.norm(slopes[:-1], axis=1), SINGULAR)
            residuals, jacobian = values[:-1] / sizes, slopes[:-1] / sizes[:, None]
            if not np.isfinite(jacobian).all() or not np.isfinite(error := np.linalg.norm(residuals)):
                return None
            if error < SOLVED:
                return unknowns
            # The damping falls with the residual (Yamashita and Fukushima, 2001), which copes with redundant givens.
            damped = jacobian.T @ jacobian + (0.05 * error**2 + 1e-11) * np.eye(len(unknowns))
            tries = unknowns - np.array([1, 0.5, 0.2, 0.05])[:, None] * np.linalg.solve(damped, jacobian.T @ residuals)
            errors = np.nan_to_num(np.linalg.norm(self.evaluate(tries)[:, :-1] / sizes, axis=1), nan=np.inf)
            if errors.min() > 0.999 * error:
                return None
            unknowns = tries[errors.argmin()]
        return None

    def is_steady(self, unknowns: Array) -> bool:
        """Whether the goal's gradient is square to every motion that keeps the givens."""
        values, slopes = self._slopes(unknowns)
        jacobian = slopes[:-1] / np.maximum(np.linalg.norm(slopes[:-1], axis=1), SINGULAR)[:, None]
        _, singular, motions = np.linalg.svd(jacobian)
        free = motions[np.count_nonzero(singular > SINGULAR * singular[0]) :]
        return bool(np.linalg.norm(free @ slopes[-1]) < STEADY * (abs(values[-1]) + 1e-3))

    def is_in_order(self, unknowns: Array) -> bool:
        """Whether points follow each other on lines and circles, and angles open, as they are drawn."""
        at, layout = {name: complex(z[0]) for name, z in self._places(unknowns[None]).items()}, self.layout
        size = max((abs(a - b) for a, b in combinations(at.values(), 2)), default=1.0)
        if size < APART or any(value[0] < 1e-6 for n, value in self._values(unknowns[None]).items() if n[0] == "["):
            return False
        for line in self.lines:
            way = at[line[-1]] - at[line[0]]
            if any(((at[b] - at[a]) * way.conjugate()).real <= APART * size * abs(way) for a, b in pairwise(line)):
                return False
        corners = [
            (a, vertex, b)
            for vertex in at
            for a, b in combinations([p for p in at if p != vertex and layout.is_drawn(vertex, p)], 2)
            if PLAIN_DEGREES < layout.spread(a, vertex, b) < 180 - PLAIN_DEGREES
        ]
        corners += [three for _, points in self.rings for three in combinations(points, 3)]
        return all(
            ((at[b] - at[v]) * (at[a] - at[v]).conjugate()).imag * np.sign(layout.area((v, a, b))) > (APART * size) ** 2
            for a, v, b in corners
        )


def _value(poly: Poly, values: dict[str, Array], count: int) -> Array:
    result = np.zeros(count)
    for monomial, factor in poly.terms.items():
        part: Array | float = float(factor)
        for name in monomial:
            part = part * values[name]
        result += part
    return result
