"""Where strokes meet and end: the points of a figure, and which lie on each stroke."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, pieces_of, sample, turn
from derender.kinds.geometry.read.strokes import Bow, Straight, Stroke, distance, ends_of, usual_width
from derender.scene.base import Array
from derender.vision.fit.geometry import meet

ON_PX = 4.0  # how far a drawn line may miss a point that it is meant to pass through
SAME_PX = 7.5  # points that are nearer are one
OVERSHOOT_PX = 0.55 * LETTER  # a line that runs on for less has only overshot, or touched a letter


class Ray(NamedTuple):
    direction: complex
    line: int
    points: tuple[int, ...]  # outwards from the vertex, without it


class Wedge(NamedTuple):
    """An angle, clockwise on screen from one ray to another."""

    vertex: int
    first: Ray
    second: Ray

    @property
    def size(self) -> float:
        return turn(self.first.direction, self.second.direction)

    @property
    def points(self) -> tuple[int, int, int]:
        return self.first.points[0], self.vertex, self.second.points[0]


@dataclass(frozen=True, eq=False)
class Plan:
    """Points are known by their number."""

    at: list[complex]
    strokes: list[Stroke]
    on: list[list[int]]  # each stroke's points, in order
    centres: dict[int, int]  # of each circle
    dots: set[int]

    @cached_property
    def lines(self) -> list[int]:
        return [k for k, stroke in enumerate(self.strokes) if isinstance(stroke, Straight) and len(self.on[k]) > 1]

    @cached_property
    def bows(self) -> dict[int, Bow]:
        return {k: stroke for k, stroke in enumerate(self.strokes) if isinstance(stroke, Bow)}

    @cached_property
    def rays(self) -> list[list[Ray]]:
        """Each point's, clockwise on screen."""
        rays: list[list[Ray]] = [[] for _ in self.at]
        for line in self.lines:
            row = self.on[line]
            direction = self.at[row[-1]] - self.at[row[0]]
            for k, point in enumerate(row):
                for sign, beyond in ((1, row[k + 1 :]), (-1, row[:k][::-1])):
                    rays[point] += [Ray(sign * direction / abs(direction), line, tuple(beyond))] * bool(beyond)
        return [sorted(found, key=lambda ray: turn(1, ray.direction)) for found in rays]

    def wedges(self, skipping: int = 0) -> Iterator[Wedge]:
        """The angles between neighbouring rays, or those with so many rays inside."""
        for vertex, rays in enumerate(self.rays):
            if len(rays) > skipping + 1:
                yield from (Wedge(vertex, ray, rays[(k + 1 + skipping) % len(rays)]) for k, ray in enumerate(rays))

    def through(self, point: int) -> list[int]:
        return [k for k, row in enumerate(self.on) if point in row]

    def steps(self, stroke: int) -> list[tuple[int, int]]:
        """Each stretch of a stroke between two neighbouring points."""
        row = self.on[stroke]
        return list(pairwise(row + row[:1] if stroke in self.bows and self.bows[stroke].whole else row))


def find_dots(canvas: Canvas, strokes: Sequence[Stroke], written: np.ndarray) -> list[complex]:
    """Round spots of ink that are plainly wider than the lines, and than where lines run together."""
    least = usual_width(strokes) / 2 + 1.9
    ring, dots = np.exp(1j * np.linspace(0, math.tau, 32, endpoint=False)), []
    for piece in pieces_of((canvas.depth > least) & ~written, 1):
        depths = canvas.depth[piece.imag.astype(int), piece.real.astype(int)]
        centre, radius = complex(piece[depths > depths.max() - 0.6].mean()), float(depths.max())
        around = centre + (1.25 * radius + 1.2) * ring
        free = np.all([distance(stroke, around) > stroke.width / 2 + 1 for stroke in strokes] or [ring != 0], axis=0)
        inner = centre + (radius - 1.2) * ring
        proud = np.all([distance(stroke, inner) > stroke.width / 2 + 0.3 for stroke in strokes] or [ring != 0], axis=0)
        bare = np.count_nonzero(canvas.inked(around[free])) <= 1 and np.count_nonzero(free) >= 8
        if bare and np.count_nonzero(proud) >= 5 and np.abs(piece - centre).max() < radius:
            dots += [] if _is_pointed(canvas, strokes, centre, radius) else [centre]
    return dots


def _is_pointed(canvas: Canvas, strokes: Sequence[Stroke], centre: complex, radius: float) -> bool:
    """Whether a spot in the course of one stroke is widest at one of its ends, as a small arrowhead is."""
    under = [stroke for stroke in strokes if distance(stroke, centre) < 3 * radius]
    if len(under) != 1 or any(abs(end - centre) < 3 * radius for end in ends_of(under[0])):
        return False
    (stroke,), steps = under, np.arange(-3 * radius, 3 * radius, 0.5)
    across = np.arange(-1.6 * radius, 1.6 * radius, 0.5)
    widths = canvas.inked(stroke.place(stroke.local(centre).real + steps[:, None] + 1j * across)).sum(axis=1) / 2
    spot = steps[widths > stroke.width + 1.2]
    return bool(len(spot) and abs(steps[widths >= widths.max() - 0.5].mean() - spot.mean()) > 0.2 * np.ptp(spot))


def plan_of(strokes: Sequence[Stroke], dots: Sequence[complex], named: Array) -> Plan:
    """`named` is where the points' letters lie. A stroke that runs on into one has not gone past its point."""
    at: list[complex] = []

    def add(place: complex, on: Sequence[Stroke] = (), same: float = SAME_PX) -> int:
        for k in sorted(range(len(at)), key=lambda k: abs(at[k] - place)):
            apart = abs(at[k] - place)
            # Where strokes meet at a fine angle, they run together for some way.
            if apart < same or (on and apart < 1.3 * LETTER and all(_holds(stroke, at[k]) for stroke in on)):
                return k
        at.append(place)
        return len(at) - 1

    dotted = {add(dot) for dot in dots}
    met: list[set[int]] = [set() for _ in strokes]
    meetings = [(m, i, j) for i, j in combinations(range(len(strokes)), 2) for m in _meetings(strokes[i], strokes[j])]
    for (place, _), i, j in sorted(meetings, key=lambda meeting: -meeting[0][1]):
        point = add(place, (strokes[i], strokes[j]))
        met[i].add(point)
        met[j].add(point)
    for k, stroke in enumerate(strokes):
        for end in ends_of(stroke):
            if not _overshoots(
                stroke, end, [at[p] for p in range(len(at)) if p in met[k] or _holds(stroke, at[p])], strokes, named
            ):
                met[k].add(add(end))
    centres = {
        k: add(stroke.centre, same=SAME_PX + stroke.radius * (0.03 if stroke.whole else 0.1))
        for k, stroke in enumerate(strokes)
        if isinstance(stroke, Bow)
    }
    on = []
    for stroke, own in zip(strokes, met, strict=True):
        along = stroke.local(np.array(at)).real
        on.append(sorted((p for p in range(len(at)) if p in own or _holds(stroke, at[p])), key=along.__getitem__))
    return Plan(at, list(strokes), on, centres, dotted)


def _holds(stroke: Stroke, place: complex) -> bool:
    local = complex(stroke.local(place))
    return abs(local.imag) < ON_PX and -_reach(stroke) < local.real < stroke.length + _reach(stroke)


def _reach(stroke: Stroke) -> float:
    """How far short of a point a stroke may stop."""
    return 0.7 * LETTER if isinstance(stroke, Straight) and stroke.dashes else 6.0


def _overshoots(
    stroke: Stroke, end: complex, points: Sequence[complex], strokes: Sequence[Stroke], named: Array
) -> bool:
    """Whether little of the stroke's own ink lies between this end and its nearest point."""
    if not points:
        return False
    nearest = min(points, key=lambda point: abs(point - end))
    if len(points) == 1 and abs(nearest - end) > stroke.length / 2:
        return False
    places = np.linspace(nearest, end, int(abs(nearest - end)) + 2)
    others = [distance(other, places) > (other.width + stroke.width) / 2 for other in strokes if other is not stroke]
    return bool(np.count_nonzero(np.all([*others, ~sample(named, places)], axis=0)) < OVERSHOOT_PX)


def _meetings(first: Stroke, second: Stroke) -> list[tuple[complex, float]]:
    """Each place, with how well it is fixed: the sine of the angle at which the strokes cross."""
    if isinstance(first, Straight) and isinstance(second, Straight):
        place = meet(first.start, first.direction, second.start, second.direction)
        sine = abs((first.direction / second.direction).imag)
        found = [] if place is None or sine < 0.03 else [(place, 1 + sine)]
    elif isinstance(first, Bow) and isinstance(second, Bow):
        found = _circles_meet(first, second)
    elif isinstance(first, Straight) and isinstance(second, Bow):
        found = _line_meets_circle(first, second)
    else:
        return _meetings(second, first)
    return [(place, firm) for place, firm in found if _holds(first, place) and _holds(second, place)]


def _line_meets_circle(line: Straight, bow: Bow) -> list[tuple[complex, float]]:
    local = complex(line.local(bow.centre))
    depth = bow.radius - abs(local.imag)
    if depth < -ON_PX:
        return []
    chord = depth > 1 and all(abs(bow.local(end).imag) < 3 for end in ends_of(line))
    if depth < 2.5 + 0.01 * bow.radius and not chord:
        return [(complex(line.place(local.real)), 0.0)]
    half = math.sqrt(bow.radius**2 - local.imag**2)
    return [(complex(line.place(local.real + sign * half)), half / bow.radius) for sign in (-1, 1)]


def _circles_meet(first: Bow, second: Bow) -> list[tuple[complex, float]]:
    big, small = (first, second) if first.radius > second.radius else (second, first)
    apart = abs(small.centre - big.centre)
    if apart < SAME_PX:
        return []
    toward = (small.centre - big.centre) / apart
    if min(abs(apart - big.radius - small.radius), abs(apart - big.radius + small.radius)) < ON_PX:
        return [(big.centre + big.radius * toward, 0.0)]
    along = (apart**2 + big.radius**2 - small.radius**2) / (2 * apart)
    if abs(along) > big.radius:
        return []
    across = math.sqrt(big.radius**2 - along**2)
    return [(big.centre + complex(along, sign * across) * toward, 0.5) for sign in (-1, 1)]
