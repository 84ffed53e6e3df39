"""What a diagram's drawing tells: which points are on which lines and circles, and in what order."""

from __future__ import annotations

import cmath
import contextlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from derender.kinds.geometry.formats.logic import MOST_FORMS, MOST_POINTS, merged_lines
from derender.kinds.geometry.structure import Geometry

Corners = tuple[str, ...]
ON_LINE_PX = 2.5
FLAT_DEGREES = 3.0  # a corner any flatter may be a straight line, and is not used as a triangle's
MOST_CHORD_POINTS = 8  # on a circle with no more, every chord is drawn in


class Unknown(ValueError):
    """A statement names something that the diagram does not have."""


@dataclass(frozen=True)
class Ring:
    centre: str
    points: Corners  # clockwise on screen
    name: str
    size: float  # px


def check_diagram(diagram: Geometry) -> str:
    """What is wrong with a diagram that came from a file, or nothing."""
    names = [point.name for point in diagram.points]
    used = {*(p for line in diagram.lines for p in line), *(p for c in diagram.circles for p in (c.center, *c.points))}
    used |= {p for circle in diagram.circles for arc in circle.arcs for p in arc}
    if len(names) > MOST_POINTS or len(diagram.facts) > MOST_FORMS:
        return f"it has more than {MOST_POINTS} points or {MOST_FORMS} facts"
    if len(set(names)) < len(names) or any(len(set(line)) < max(2, len(line)) for line in diagram.lines):
        return "a point is named twice"
    if any(circle.center in circle.points for circle in diagram.circles):
        return "a circle passes through its own centre"
    return f"it has no point {min(used - set(names))}" if used - set(names) else ""


class Layout:
    def __init__(self, diagram: Geometry, mentioned: Iterable[Sequence[str]] = ()) -> None:
        """`mentioned` are rows of points that the problem speaks of as a line, whether or not it is drawn."""
        self.diagram = diagram
        self.at = {point.name: complex(*point.at) for point in diagram.points}
        self._printed = {point.name for point in diagram.points if point.printed}
        self.drawn = [tuple(line) for line in diagram.lines]
        centres = [circle.center for circle in diagram.circles]
        self.rings = [
            Ring(
                circle.center,
                tuple(sorted(set(circle.points), key=lambda p, c=circle.center: self.bearing(c, p))),  # type: ignore[misc]
                circle.center
                + (str(centres[: k + 1].count(circle.center)) if centres.count(circle.center) > 1 else ""),
                circle.radius,
            )
            for k, circle in enumerate(diagram.circles)
        ]
        rows = [*mentioned, *self._centre_lines()]
        added = [self._through(row) for row in rows if all(p in self.at for p in row) and self._in_line(row)]
        self.lines = [self.ordered(line) for line in merged_lines([*self.drawn, *added])]
        self._line_of = {frozenset(two): line for line in self.lines for two in combinations(line, 2)}
        for ring in self.rings:
            chords = combinations(ring.points, 2) if len(ring.points) <= MOST_CHORD_POINTS else ()
            for a, b in (*((ring.centre, point) for point in ring.points), *chords):
                self.join(a, b)

    def _centre_lines(self) -> Iterator[Corners]:
        """Rows that are straight if they are drawn so: across a semicircle, and through where circles touch."""
        for ring, circle in zip(self.rings, self.diagram.circles, strict=True):
            for a, b in circle.arcs or [two for two in [ring.points] if len(two) == 2]:
                if self.spread(a, ring.centre, b) > 180 - FLAT_DEGREES:
                    yield a, ring.centre, b
        for first, second in combinations(self.rings, 2):
            if len(shared := set(first.points) & set(second.points)) == 1 and first.centre != second.centre:
                yield first.centre, *shared, second.centre

    def _in_line(self, row: Sequence[str]) -> bool:
        a, *middle, b = self.ordered(set(row)) if len(set(row)) > 1 else ("", "")
        return bool(a) and all(self.off_line(p, a, b) < 2 * ON_LINE_PX for p in middle)

    def _through(self, row: Sequence[str]) -> set[str]:
        """An undrawn line, with the points that it passes through."""
        a, *_, b = self.ordered(set(row))
        if any({a, b} <= set(line) for line in self.drawn):
            return set(row)
        return set(row) | {
            p for p in self.at if p not in (a, b) and self.off_line(p, a, b) < ON_LINE_PX and self.spread(a, p, b) > 90
        }

    def ordered(self, line: set[str]) -> Corners:
        end = max(combinations(sorted(line), 2), key=lambda two: self.pixels(*two))[0]
        return tuple(sorted(line, key=lambda p: (self.pixels(end, p), p)))

    def require(self, *points: str) -> None:
        for point in points:
            if point not in self.at:
                raise Unknown(f"the figure has no point {point}")
        if len(set(points)) < len(points):
            raise Unknown(f"{''.join(points)} names a point twice")

    def pixels(self, a: str, b: str) -> float:
        return abs(self.at[a] - self.at[b])

    def bearing(self, a: str, b: str) -> float:
        return math.degrees(cmath.phase(self.at[b] - self.at[a])) % 360

    def sweep(self, a: str, vertex: str, b: str) -> float:
        """Degrees clockwise on screen from one arm to the other, as drawn."""
        return (self.bearing(vertex, b) - self.bearing(vertex, a)) % 360

    def spread(self, a: str, vertex: str, b: str) -> float:
        return 180 - abs(180 - self.sweep(a, vertex, b))

    def skew(self, first: Sequence[str], second: Sequence[str]) -> float:
        """Degrees from parallel, as drawn."""
        return 90 - abs(90 - (self.bearing(first[0], first[-1]) - self.bearing(second[0], second[-1])) % 180)

    def off_line(self, point: str, a: str, b: str) -> float:
        return self.pixels(a, point) * abs(math.sin(math.radians(self.sweep(point, a, b))))

    def area(self, corners: Sequence[str]) -> float:
        """Square pixels; positive if the corners run clockwise on screen."""
        return sum((self.at[a].conjugate() * self.at[b]).imag for a, b in sides_of(corners)) / 2

    def line(self, a: str, b: str) -> Corners:
        """All the points of the line through two, or nothing if they are not joined."""
        return self._line_of.get(frozenset((a, b)), ())

    def join(self, a: str, b: str) -> Corners:
        self.require(a, b)
        if not self.line(a, b):
            self.lines.append((a, b))
            self._line_of[frozenset((a, b))] = (a, b)
            for stale in ("triangles", "quadrilaterals"):
                self.__dict__.pop(stale, None)
        return self.line(a, b)

    def ray(self, vertex: str, through: str) -> str:
        """The first point along a ray, by which it is known."""
        line = self.join(vertex, through)
        return line[line.index(vertex) + (1 if line.index(through) > line.index(vertex) else -1)]

    def ray_name(self, vertex: str, through: str) -> str:
        """The point by which a proof names a ray: the farthest one on it whose name is printed."""
        line = self.join(vertex, through)
        at = line.index(vertex)
        onward = line[:at] if line.index(through) < at else line[:at:-1]
        return next((point for point in onward if point in self._printed), onward[0])

    def rays(self, vertex: str, drawn: bool = False) -> list[str]:
        """Clockwise on screen."""
        lines = [line for line in (self.drawn if drawn else self.lines) if vertex in line]
        found = [
            line[k] for line in lines for k in (line.index(vertex) - 1, line.index(vertex) + 1) if 0 <= k < len(line)
        ]
        return sorted(found, key=lambda point: (self.bearing(vertex, point), point))

    def between(self, a: str, b: str) -> Corners:
        """The points strictly between two, in order from the first."""
        line = self.line(a, b)
        if not line:
            return ()
        i, j = line.index(a), line.index(b)
        return line[i + 1 : j] if i < j else line[j + 1 : i][::-1]

    def collinear(self, a: str, b: str, c: str) -> bool:
        return c in self.line(a, b)

    def is_drawn(self, a: str, b: str) -> bool:
        return any(a in line and b in line for line in self.drawn)

    def joined_to(self, point: str) -> list[str]:
        return [other for other in self.at if other != point and self.line(point, other)]

    @cached_property
    def triangles(self) -> list[Corners]:
        return [
            (a, b, c)
            for a in self.at
            for b, c in combinations([p for p in self.joined_to(a) if p > a], 2)
            if self.line(b, c) and not self.collinear(a, b, c)
            if all(FLAT_DEGREES < self.spread(*corner) < 180 - FLAT_DEGREES for corner in corners_of((a, b, c)))
        ]

    @cached_property
    def quadrilaterals(self) -> list[Corners]:
        """The convex ones whose sides are drawn, clockwise on screen."""
        near = {p: [q for q in self.at if q != p and self.is_drawn(p, q)] for p in self.at}
        return [
            (a, b, c, d)
            for a in self.at
            for b in near[a]
            for d in near[a]
            if a < b and a < d and self._is_corner(d, a, b)
            for c in near[b]
            if a < c and c in near[d] and all(self._is_corner(*three) for three in ((a, b, c), (b, c, d), (c, d, a)))
        ]

    def _is_corner(self, before: str, vertex: str, after: str) -> bool:
        return before != after and 180 + FLAT_DEGREES < self.sweep(before, vertex, after) < 360 - FLAT_DEGREES

    def clockwise(self, corners: Sequence[str]) -> Corners:
        """A polygon's one name: clockwise on screen from its first letter, without points in mid side."""
        kept = [b for a, b, c in corners_of(corners) if a != c and not self.collinear(a, b, c)]
        if len(kept) < 3:
            raise Unknown(f"{''.join(corners)} is no polygon in the figure")
        kept = kept if self.area(kept) > 0 else kept[::-1]
        first = kept.index(min(kept))
        return tuple(kept[first:] + kept[:first])

    @cached_property
    def loops(self) -> tuple[list[Corners], list[Corners]]:
        """The faces that the drawn lines enclose, and the outline of each connected drawing."""
        near = {point: self.rays(point, drawn=True) for point in self.at}
        while loose := [point for point, others in near.items() if len(others) == 1]:
            for point in loose:
                for other in near.pop(point):
                    near[other] = [p for p in near[other] if p != point] if other in near else []
        faces: list[Corners] = []
        outlines: list[Corners] = []
        done: set[tuple[str, str]] = set()
        for edge in ((a, b) for a in near for b in near[a]):
            walk = []
            while edge not in done:
                done.add(edge)
                walk.append(edge[0])
                edge = edge[1], near[edge[1]][near[edge[1]].index(edge[0]) - 1]
            if len(set(walk)) == len(walk) > 2 and abs(self.area(walk)) > 1:
                with contextlib.suppress(Unknown):  # a sliver between points of one line is no face
                    (faces if self.area(walk) > 0 else outlines).append(self.clockwise(walk))
        return faces, outlines

    def holds(self, corners: Sequence[str], place: complex) -> bool:
        crossings = 0
        for a, b in ((self.at[p], self.at[q]) for p, q in sides_of(corners)):
            if (a.imag > place.imag) != (b.imag > place.imag):
                crossings += place.real < a.real + (b.real - a.real) * (place.imag - a.imag) / (b.imag - a.imag)
        return crossings % 2 == 1

    def middle(self, corners: Sequence[str]) -> complex:
        return sum(self.at[point] for point in corners) / len(corners)

    def crosses(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Whether two segments with no end in common cross, as drawn."""
        pairs = (first, second), (second, first)
        return not set(first) & set(second) and all(self.area((*s, t[0])) * self.area((*s, t[1])) < 0 for s, t in pairs)

    def crossing(self, first: Sequence[str], second: Sequence[str]) -> str | None:
        """The point that two lines share."""
        shared = set(self.line(first[0], first[-1])) & set(self.line(second[0], second[-1]))
        return shared.pop() if len(shared) == 1 else None


def sides_of(corners: Sequence[str]) -> Iterator[tuple[str, str]]:
    return pairwise([*corners, corners[0]])


def corners_of(corners: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each vertex between the one before and the one after."""
    return [(corners[k - 1], corners[k], corners[(k + 1) % len(corners)]) for k in range(len(corners))]
