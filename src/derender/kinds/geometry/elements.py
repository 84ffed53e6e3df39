"""A diagram's points, segments, angles, circles and regions as elements and tables."""

from __future__ import annotations

import cmath
import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from derender.kinds.base import Figure
from derender.kinds.geometry.compare import statement_key
from derender.kinds.geometry.describe import circle_in_words, fact_in_words, in_words, shade_in_words
from derender.kinds.geometry.forms import Term, parse_form, term
from derender.kinds.geometry.structure import Geometry
from derender.kinds.reasoning import Element, Id, Quantity, Table
from derender.scene.base import Box, Point
from derender.scene.boxes import bounds, grown, midpoint
from derender.scene.shapes import Circle, Line

ARM_PX = 30.0  # how much of each arm stands for an angle
POINT_PX = 4.0


def _box(places: Sequence[Point], margin: float = 0) -> Box:
    return grown(bounds((*at, *at) for at in places), margin)


class _Elements:
    def __init__(self, diagram: Geometry) -> None:
        self.diagram, self.at = diagram, {point.name: point.at for point in diagram.points}
        self.labels: dict[Hashable, Term] = {}
        for form in (parse_form(fact.form) for fact in diagram.facts):
            if form.head == "Equals" and len(form.args) == 2 and all(isinstance(arg, Term) for arg in form.args):
                self.labels.setdefault(statement_key(form.args[0], diagram, str), form.args[1])

    def _measured(self, noun: str, points: Sequence[str], quantity: Term, shape: Line, at: Point) -> Element:
        label, name = self.labels.get(statement_key(quantity, self.diagram, str)), "".join(points)
        words = in_words(term("Equals", quantity, label)) if label else in_words(quantity)
        value = {"value": Quantity((float(label.args[0]),))} if label and label.head == "Num" else {}
        unit = "°" if noun == "Angle" else ""
        box = _box(shape.vertices)
        return Element(
            f"{noun}:{name}", noun, name, box, at, words, value, shape=shape, unit=unit, essential=bool(label)
        )

    def points(self) -> Iterator[Element]:
        for point in self.diagram.points:
            words = f"at ({point.at[0]:.0f}, {point.at[1]:.0f})" + "; its name is made up" * (not point.printed)
            box = _box([point.at], POINT_PX)
            yield Element(
                f"Point:{point.name}", "Point", point.name, box, point.at, words, ink=point.ink, essential=True
            )

    def segments(self) -> Iterator[Element]:
        for a, b in (sorted(two) for line in self.diagram.lines for two in combinations(line, 2)):
            ends = self.at[a], self.at[b]
            quantity, middle = term("LengthOf", term("Line", a, b)), midpoint(_box(ends))
            yield self._measured("Segment", (a, b), quantity, Line(type="segment", vertices=ends), middle)

    def angles(self) -> Iterator[Element]:
        """Each is named once, by the nearest printed point on each arm."""
        printed = {point.name for point in self.diagram.points if point.printed}
        for vertex, at in self.at.items():
            rows = [(k, line, line.index(vertex)) for k, line in enumerate(self.diagram.lines) if vertex in line]
            rays = [(k, ray) for k, line, i in rows for ray in (line[:i][::-1], line[i + 1 :]) if ray]
            arms = sorted((next((p for p in ray if p in printed), ray[0]), k) for k, ray in rays)
            for (a, first), (b, second) in combinations(arms, 2):
                if first != second:
                    path = Line(type="path", vertices=(self._along(at, self.at[a]), at, self._along(at, self.at[b])))
                    quantity = term("MeasureOf", term("Angle", a, vertex, b))
                    yield self._measured("Angle", (a, vertex, b), quantity, path, at)

    @staticmethod
    def _along(start: Point, end: Point) -> Point:
        step = cmath.rect(min(ARM_PX, math.dist(start, end)), cmath.phase(complex(*end) - complex(*start)))
        return start[0] + step.real, start[1] + step.imag

    def circles(self) -> Iterator[Element]:
        centres = [circle.center for circle in self.diagram.circles]
        for k, circle in enumerate(self.diagram.circles):
            name = circle.center + str(centres[: k + 1].count(circle.center)) * (centres.count(circle.center) > 1)
            at = self.at[circle.center]
            shape, box = Circle(center=at, radius=circle.radius), _box([at], circle.radius)
            yield Element(
                f"Circle:{name}",
                "Circle",
                name,
                box,
                at,
                circle_in_words(circle),
                {},
                circle.ink,
                shape,
                essential=True,
            )

    def regions(self) -> Iterator[Element]:
        for number, shade in enumerate(self.diagram.shaded, 1):
            box = _box([self.at[side.start or side.center] for side in shade.boundary], POINT_PX)
            words, middle = f"shaded, {shade_in_words(shade)}", midpoint(box)
            yield Element(f"Region:{number}", "Region", str(number), box, middle, words, ink=shade.ink, essential=True)


def geometry_elements(figure: Figure[Geometry]) -> Iterable[Element]:
    parts = _Elements(figure.structure)
    return [*parts.points(), *parts.segments(), *parts.angles(), *parts.circles(), *parts.regions()]


def geometry_tables(figure: Figure[Geometry]) -> Iterable[Table]:
    diagram = figure.structure
    points = [(Id(f"Point:{point.name}"), point.name, *point.at, point.printed) for point in diagram.points]
    on = [("line", "".join(line), k, point) for line in diagram.lines for k, point in enumerate(line, 1)]
    on += [("circle", c.center, k, point) for c in diagram.circles for k, point in enumerate(c.points, 1)]
    return [
        Table("named_points", ("token", "name", "x", "y", "printed"), points),
        Table("incidences", ("type", "figure", "number", "point"), on),
        Table("facts", ("id", "form", "words"), [(f.id, f.form, fact_in_words(f.form)) for f in diagram.facts]),
    ]
