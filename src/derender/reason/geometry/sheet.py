"""The working of one problem: its quantities, and every equation with the theorem that gave it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from derender.reason.geometry.layout import Corners, Layout, Ring, Unknown, corners_of, sides_of
from derender.reason.geometry.linear import Clash, Linear, Support
from derender.reason.geometry.nonlinear import consequences, is_measure
from derender.reason.geometry.polynomial import Poly, total
from derender.reason.geometry.real import Real

NONE: Support = frozenset()
GIVEN, ALGEBRA, FORMULA, SIMILAR = "given", "algebra", "formula", "similar figures"
MOST_STEPS = 6000


class Exhausted(Exception):
    """The bound on the work for one problem was reached."""


@dataclass(frozen=True)
class WorkingLine:
    """One line of working. An equation has two sides; any other statement has only its `text`."""

    theorem: str
    because: Support
    sides: tuple[Poly, Poly] | None = None
    text: str = ""
    source: str = ""  # for a given: the fact's id, or the question's clause

    def __str__(self) -> str:
        return self.text or "{} = {}".format(*self.sides or ())


class Sheet:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.linear = layout, Linear()
        self.lines: list[WorkingLine] = []
        self.curved: dict[int, Poly] = {}  # the equations that are not linear, and not yet used up
        self.parallel: dict[frozenset[Corners], Support] = {}
        self.areas: dict[Corners, None] = {}  # the polygons whose areas are wanted
        self.heights: dict[
            str, tuple[tuple[str, str], str]
        ] = {}  # those with no segment: the base, and a point at the top
        self.theorem = self.source = ""  # of the equations now being stated
        self.news = 0
        self._in_drawing: dict[str, bool] = {}  # of angles; one with an arm drawn in may truly open the other way
        self._stated: set[Hashable] = set()

    @property
    def effort(self) -> int:
        """How many equations have been tried, new or not."""
        return len(self._stated)

    def length(self, a: str, b: str) -> Poly:
        self.layout.join(a, b)
        return Poly.of(f"[Segment {min(a, b)}{max(a, b)}]")

    def angle(self, a: str, vertex: str, b: str) -> Poly:
        """In degrees, up to a straight angle."""
        a, b = self.layout.ray_name(vertex, a), self.layout.ray_name(vertex, b)
        if a == b or self.layout.collinear(a, vertex, b):
            return Poly.of(0 if a == b else 180)
        name = f"[Angle {min(a, b)}{vertex}{max(a, b)}]"
        if name not in self._in_drawing:
            self._in_drawing[name] = self.layout.is_drawn(a, vertex) and self.layout.is_drawn(vertex, b)
        return Poly.of(name)

    def clockwise_angle(self, a: str, vertex: str, b: str) -> Poly:
        """From one arm round to the other, which may be more than a straight angle."""
        return self.angle(a, vertex, b) if self.layout.sweep(a, vertex, b) <= 180 else 360 - self.angle(a, vertex, b)

    def inner_angles(self, corners: Corners) -> list[Poly]:
        """Of a polygon that runs clockwise on screen."""
        return [self.clockwise_angle(after, vertex, before) for before, vertex, after in corners_of(corners)]

    def sides(self, corners: Sequence[str]) -> list[Poly]:
        return [self.length(a, b) for a, b in sides_of(corners)]

    def radius(self, ring: Ring) -> Poly:
        return Poly.of(f"[Radius {ring.name}]")

    def arc(self, ring: Ring, start: str, stop: str) -> Poly:
        """In degrees, clockwise on screen, as the sum of the arcs between neighbouring points."""
        if start not in ring.points or stop not in ring.points:
            raise Unknown(f"{start} and {stop} are not both on circle {ring.centre}")
        first, count = ring.points.index(start), len(ring.points)
        steps = range(first, first + (ring.points.index(stop) - first) % count)
        return total(self._short_arc(ring, ring.points[k % count], ring.points[(k + 1) % count]) for k in steps)

    def _short_arc(self, ring: Ring, a: str, b: str) -> Poly:
        major = self.layout.sweep(a, ring.centre, b) > 180
        shared = any(other is not ring and a in other.points and b in other.points for other in self.layout.rings)
        return Poly.of(f"[{'Major arc' if major else 'Arc'} {a}{b}{f' of {ring.name}' * shared}]")

    def area(self, corners: Sequence[str]) -> Poly:
        name = self.layout.clockwise(corners)
        if name not in self.areas:
            self.areas[name] = None
            self.news += 1
            self.sides(name)
        return Poly.of(f"[Area {''.join(name)}]")

    def value(self, poly: Poly) -> float | None:
        reduced = self.linear.reduce(poly)
        return None if reduced.names else Real(reduced.constant, "ratio", poly, Poly.of(1))

    def why(self, *polys: Poly) -> Support:
        """The steps that give these forms their present values."""
        return NONE.union(*map(self.linear.support, polys))

    def equal(self, a: Poly, b: Poly | float) -> Support | None:
        """Why two forms are equal, or None if that is not known."""
        left = self.linear.reduce(a - b).terms
        return self.why(a - b) if all(abs(factor) < 1e-7 for factor in left.values()) else None

    def shape_of(self, poly: Poly) -> tuple[Hashable, float]:
        """A form as a scale times a key. Two forms have a known ratio if their keys are the same."""
        terms = sorted(self.linear.reduce(poly).terms.items())
        scale = terms[-1][1] if terms else 1.0
        return tuple((monomial, round(factor / scale, 7)) for monomial, factor in terms), scale

    def ratio(self, a: Poly, b: Poly) -> float | None:
        (first, top), (second, bottom) = self.shape_of(a), self.shape_of(b)
        return Real(top / bottom, "ratio", a, b) if first == second and first else None

    def state(self, left: Poly, right: Poly | float, because: Support = NONE, theorem: str = "") -> None:
        """Write down an equation, unless it is known. Raises Clash if it cannot hold."""
        poly = left - right
        key = frozenset((monomial, round(factor, 9)) for monomial, factor in poly.terms.items())
        if not key or key in self._stated:
            return
        self._stated.add(key)
        step = self._write(WorkingLine(theorem or self.theorem, because, (left, Poly.of(right)), source=self.source))
        if poly.degree > 1:
            self.curved[step] = poly
        elif not self.linear.add(poly, step):
            self.lines.pop()
            return
        self.news += 1

    def note(self, text: str, because: Support = NONE) -> Support:
        """Write down a statement that is no equation, and return the support that cites it."""
        return frozenset([self._write(WorkingLine(self.theorem, because, text=text, source=self.source))])

    def _write(self, line: WorkingLine) -> int:
        if len(self.lines) >= MOST_STEPS:
            raise Exhausted
        self.lines.append(line)
        return len(self.lines) - 1

    def make_parallel(self, first: Sequence[str], second: Sequence[str], because: Support = NONE) -> Support:
        lines = frozenset(self.layout.join(line[0], line[-1]) for line in (first, second))
        if len(lines) == 2 and lines not in self.parallel:
            if self.layout.crossing(first, second):
                raise Unknown(f"{first[0]}{first[-1]} and {second[0]}{second[-1]} meet, and cannot be parallel")
            a, b = (f"[Segment {min(line[0], line[-1])}{max(line[0], line[-1])}]" for line in (first, second))
            self.parallel[lines] = self.note(f"{a} is parallel to {b}", because)
            self.news += 1
        return self.parallel.get(lines, NONE)

    def why_parallel(self, first: Sequence[str], second: Sequence[str]) -> Support | None:
        return self.parallel.get(frozenset(self.layout.line(line[0], line[-1]) for line in (first, second)))

    def solve_curved(self) -> None:
        """Turn polynomial equations into linear ones for as long as that tells something new."""
        while found := consequences(self.linear, self.curved):
            before = self.news
            for poly, because in found:
                name = max(poly.names, key=lambda n: (not is_measure(n), n))
                self.state(Poly.of(name), Poly.of(name) - poly * (1 / poly.terms[name,]), because, ALGEBRA)
            if self.news == before:
                break

    def check_signs(self) -> None:
        """Raises Clash if a length or area has come out as nothing or less, or an angle of the drawing as negative."""
        for name, (value, weights) in self.linear.solved.items():
            if (
                is_measure(name)
                and self._in_drawing.get(name, True)
                and not value.names
                and value.constant < (-0.5 if "Angle" in name else 1e-7)
            ):
                raise Clash(frozenset(weights), f"these make {name} {value}")
