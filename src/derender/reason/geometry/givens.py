"""What each kind of statement says, as equations on the sheet."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

from derender.kinds.geometry.forms import UNNAMED, Term, term
from derender.reason.geometry.dimensions import PARTS
from derender.reason.geometry.figures import QUALITIES, SIDES, bare, points_of
from derender.reason.geometry.layout import Corners, Unknown, corners_of, sides_of
from derender.reason.geometry.polynomial import Poly
from derender.reason.geometry.quantities import Quantities
from derender.reason.geometry.real import literal
from derender.reason.geometry.sheet import NONE
from derender.reason.geometry.theorems.polygons import state_parallelogram
from derender.reason.geometry.theorems.similarity import state_similar


def mentioned_lines(statement: Term) -> Iterator[Sequence[str]]:
    """The rows of points that a statement speaks of as straight."""
    for part in statement.walk():
        points = points_of(part)
        if part.head in ("PointLiesOnLine", "IsMidpointOf", "Extends") and isinstance(part.args[-1], Term):
            yield (*points, *points_of(part.args[-1]))
        elif part.head in ("Line", "Angle"):
            yield from pairwise(points)
        elif part.head in SIDES and len(points) > 2:
            yield from sides_of(points)


class Givens:
    def __init__(self, quantities: Quantities) -> None:
        self.quantities, self.sheet, self.figures = quantities, quantities.sheet, quantities.figures
        self.layout, self.length, self.angle = quantities.layout, self.sheet.length, self.sheet.angle

    def state(self, statement: Term) -> None:
        """Raises Unknown if it cannot be understood of this figure, and Clash if it cannot hold."""
        meaning = MEANINGS.get(statement.head)
        if meaning is None and statement.head not in (*SIDES, *QUALITIES):
            raise Unknown(f"{statement.head} is no statement that the solver knows")
        try:
            meaning(self, *statement.args) if meaning else self.figure(statement)
        except (TypeError, AttributeError, IndexError, ZeroDivisionError):
            raise Unknown(f"{statement.head} has the wrong arguments") from None

    def figures_within(self, statement: Term) -> None:
        """To speak of "parallelogram ABCD" is to say that it is one."""
        for arg in statement.args:
            if isinstance(arg, Term) and arg.head == "Semicircle":
                self.equals(term("CentralAngleOf", arg), term("Num", "180"))
            elif (
                isinstance(arg, Term)
                and bare(arg).head in SIDES
                and (points_of(bare(arg)) or arg.head not in ("Shape", "Polygon", "Triangle"))
            ):
                self.figure(arg)
            elif isinstance(arg, Term):
                self.figures_within(arg)

    def usual_letters(self, forms: Sequence[Term]) -> None:
        """Beside one circle, r and d are its radius and diameter, unless they label something."""
        said = {part.args[0] for form in forms for part in form.walk() if part.head == "Var"}
        labels = " ".join(fact.form for fact in self.layout.diagram.facts)
        for letter, radii in (("r", 1), ("d", 2)) if len(self.layout.rings) == 1 else ():
            if letter in said and not re.search(rf"(?<![A-Za-z]){letter}(?![a-z])", labels):
                self.sheet.state(Poly.of(letter), self.sheet.radius(self.layout.rings[0]) * radii)

    def several(self, figure: Term, count: Term, identical: Term | None = None) -> None:
        """As in "two identical squares". The figure must have just so many that look it."""
        if figure.head in ("Circle", "Semicircle"):
            found = [[self.sheet.radius(ring)] for ring in self.figures.rings_like(figure)]
        else:
            polygons = self.figures.all_like(figure)
            found = [[*map(self.length, *zip(*self.figures.by_size(sides_of(p)), strict=True))] for p in polygons]
        if len(found) != int(count.args[0]):
            raise Unknown(f"the figure has {len(found)} of these")
        for corners in () if figure.head in ("Circle", "Semicircle") else polygons:
            named = term(bare(figure).head, *corners)
            self.figure(term(figure.head, named) if figure.head in QUALITIES else named)
        for parts in zip(*found, strict=True) if identical else ():
            self.all_equal(parts)

    def in_order(self, parts: Term, *values: Term) -> None:
        """As in "the legs are 3 and 4": the least number is that of the part that is drawn least."""
        measures = PARTS[parts.head](self.sheet, self.figures, self.figures.polygon(parts.args[0]))
        ratio = values[0].head == "Proportion"
        numbers = sorted(literal(value.args[0]) for value in (values[0].args if ratio else values))
        if len(numbers) != len(measures):
            raise Unknown(f"there are {len(measures)} of these")
        for measure, number in zip(measures, numbers, strict=True):
            self.sheet.state(*((measure * numbers[0], measures[0] * number) if ratio else (measure, number)))

    def equals(self, *sides: Term) -> None:
        for a, b in pairwise(map(self.quantities.of, sides)):
            self.sheet.state(a.top * b.bottom, b.top * a.bottom)

    def all_equal(self, parts: Sequence[Poly]) -> None:
        for a, b in pairwise(parts):
            self.sheet.state(a, b, NONE)

    def square_to(self, first: Sequence[str], second: Sequence[str]) -> None:
        foot = self.layout.crossing(self.layout.join(*first), self.layout.join(*second))
        if foot is None:
            raise Unknown(f"{''.join(first)} and {''.join(second)} do not meet at a point of the figure")
        self.sheet.state(self.angle(first[first[0] == foot], foot, second[second[0] == foot]), 90)

    def perpendicular(self, first: Term, second: Term) -> None:
        self.square_to(self.figures.segment(first), self.figures.segment(second))

    def parallel(self, *lines: Term) -> None:
        for first, second in pairwise(self.figures.parallels(*lines)):
            self.sheet.make_parallel(first, second)

    def set_squares(self, _: Term) -> None:
        if not (found := self.figures.set_squares()):
            raise Unknown("no set square was found in the figure")
        for (square, sharp, third), degrees in found:
            self.sheet.state(self.angle(sharp, square, third), 90)
            self.sheet.state(self.angle(square, sharp, third), degrees)

    def congruent(self, first: Term, second: Term) -> None:
        if bare(first).head in SIDES:
            self.similar(first, second, congruent=True)
        elif first.head == "Circle":
            self.equals(term("RadiusOf", first), term("RadiusOf", second))
        else:
            self.equals(first, second)

    def similar(self, first: Term | str, second: Term | str, congruent: bool = False) -> None:
        if isinstance(first, str) or isinstance(second, str):  # a point, and its image in a dilation
            centre = self.figures.centre_of_dilation(str(first), str(second))
            self.quantities.similar.append(((centre, str(second)), (centre, str(first))))
            return
        named = points_of(bare(first))
        one, other = (self.figures.polygon(first), self.figures.polygon(second)) if named else self.figures.like_pair()
        if first.head == "Shaded" and self.figures.shades(first)[0].boundary[0].start in other:
            one, other = other, one
        if len(one) != len(other):
            raise Unknown(f"{''.join(one)} and {''.join(other)} have different numbers of sides")
        self.quantities.similar.append((one, other))
        state_similar(self.sheet, one, other, NONE, congruent)

    def similar_areas(self) -> None:
        for one, other in self.quantities.similar:
            if self.sheet.areas and len(one) > 2:
                a, b = self.length(*one[:2]), self.length(*other[:2])
                self.sheet.state(self.sheet.area(one) * b * b, self.sheet.area(other) * a * a)

    def on_line(self, point: str, line: Term) -> None:
        self.layout.require(point)
        if point not in self.layout.join(*self.figures.segment(line)):
            raise Unknown(f"{point} is not on {''.join(points_of(line))} in the figure")

    def on_circle(self, point: str, circle: Term) -> None:
        self.figures.ring(circle, [point])

    def midpoint(self, point: str, whole: Term) -> None:
        if whole.head in ("Arc", "MajorArc"):
            self.layout.require(point)
            ring, start, stop = self.figures.arc(whole)
            if self.layout.sweep(start, ring.centre, point) > self.layout.sweep(start, ring.centre, stop):
                start, stop = stop, start  # the other arc between these ends
            self.sheet.state(self.sheet.arc(ring, start, point), self.sheet.arc(ring, point, stop))
        elif whole.head == "Line":
            self.on_line(point, whole)
            self.all_equal([self.length(end, point) for end in self.figures.segment(whole)])
        else:
            self.midpoint(point, term("Line", *self._side_with(point, self.figures.polygon(whole))))

    def trisector(self, point: str, whole: Term) -> None:
        """It is a third of the way from the end that it is drawn nearer to."""
        self.on_line(point, whole)
        near, far = sorted(self.figures.segment(whole), key=lambda end: self.layout.pixels(end, point))
        self.sheet.state(self.length(near, point) * 3, self.length(near, far))

    def _side_with(self, point: str, corners: Corners) -> tuple[str, str]:
        for side in sides_of(corners):
            if point in self.layout.between(*side):
                return side
        raise Unknown(f"{point} is on no side of {''.join(corners)}")

    def bisects(self, line: Term, whole: Term | None = None) -> None:
        ends = self.figures.segment(line)
        if whole is not None and whole.head == "Line":
            self.midpoint(self.layout.crossing(ends, self.figures.segment(whole)) or "?", whole)
            return
        if whole is not None and whole.head in ("Arc", "MajorArc"):
            ring, start, stop = self.figures.arc(whole)
            met = [p for p in self.layout.join(*ends) if p in ring.points and p not in (start, stop)]
            self.midpoint(sorted(met, key=lambda p: self.layout.sweep(start, ring.centre, p))[0], whole)
            return
        if whole is not None and bare(whole).head in SIDES:
            a, vertex, b = self._corner_on(line, whole)
        else:
            points = points_of(whole) if whole is not None and whole.head == "Angle" else ends[:1]
            a, vertex, b = points if len(points) == 3 else self.figures.corner(points[0])
        self.on_line(vertex, line)
        inner = ends[ends[0] == vertex]
        self.sheet.state(self.angle(a, vertex, inner), self.angle(inner, vertex, b))

    def _corner_on(self, line: Term, figure: Term) -> tuple[str, str, str]:
        """The corner of a polygon from which a line runs across it, or into it."""
        try:
            (vertex, _), (a, b) = self._across(line, figure)
        except Unknown:
            found = [one for one in corners_of(self.figures.polygon(figure)) if one[1] in self.figures.segment(line)]
            if len(found) != 1:
                raise
            return found[0]
        return a, vertex, b

    def perpendicular_bisector(self, line: Term, whole: Term) -> None:
        if whole.head != "Line":
            along = self.layout.join(*self.figures.segment(line))
            crossed = [s for s in sides_of(self.figures.polygon(whole)) if set(self.layout.between(*s)) & set(along)]
            whole = term("Line", *sorted(crossed, key=lambda side: self.layout.skew(side, along))[-1])
        self.bisects(line, whole)
        self.perpendicular(line, whole)

    def _across(self, line: Term, figure: Term) -> tuple[tuple[str, str], tuple[str, str]]:
        """A line from a polygon's vertex as (vertex, other end), and the side whose line that end is on."""
        ends = self.figures.segment(line)
        if figure.head == "Line":  # "the altitude on BC"
            side = self.figures.segment(figure)
            return (ends if ends[1] in self.layout.join(*side) else (ends[1], ends[0])), side
        unnamed = figure == term("Shape", UNNAMED)
        for corners in [*self.figures.named, *self.layout.loops[1]] if unnamed else [self.figures.polygon(figure)]:
            for (vertex, foot), side in product((ends, ends[::-1]), sides_of(corners)):
                along = self.layout.join(*side)
                if vertex not in along and foot in along and (vertex in corners or len(corners) > 3):
                    return (vertex, foot), side
        raise Unknown(f"{''.join(ends)} does not run from a vertex to a side")

    def altitude(self, line: Term, figure: Term) -> None:
        self.square_to(*self._across(line, figure))

    def median(self, line: Term, figure: Term) -> None:
        corners = () if figure.head == "Line" or figure == term("Shape", UNNAMED) else self.figures.polygon(figure)
        if corners and not set(corners) & set(self.figures.segment(line)):
            self.midsegment(line, figure)
        else:
            (_, foot), side = self._across(line, figure)
            self.midpoint(foot, term("Line", *side))

    def midsegment(self, line: Term, figure: Term) -> None:
        for end in self.figures.segment(line):
            self.midpoint(end, figure)

    def incentre(self, point: str, figure: Term) -> None:
        for a, vertex, b in corners_of(self.figures.polygon(figure)):
            self.sheet.state(self.angle(a, vertex, point), self.angle(point, vertex, b))

    def circumcentre(self, point: str, figure: Term) -> None:
        self.all_equal([self.length(point, vertex) for vertex in self.figures.polygon(figure)])

    def orthocentre(self, point: str, figure: Term) -> None:
        for a, vertex, b in corners_of(self.figures.polygon(figure)):
            self.sheet.state(self.angle(a, point, b) + self.angle(a, vertex, b), 180)
            if self.layout.crossing((vertex, point), (a, b)):
                self.square_to((vertex, point), (a, b))

    def centre(self, point: str, figure: Term) -> None:
        """Of a parallelogram or a regular polygon."""
        corners = self.figures.polygon(figure)
        half = len(corners) // 2
        for a, b in zip(corners, corners[half:], strict=False) if len(corners) % 2 == 0 else sides_of(corners):
            self.sheet.state(self.length(point, a), self.length(point, b))

    def centroid(self, point: str, figure: Term) -> None:
        for a, vertex, b in corners_of(self.figures.polygon(figure)):
            if foot := self.layout.crossing((vertex, point), (a, b)):
                self.sheet.state(self.length(a, foot), self.length(foot, b))
                self.sheet.state(self.length(vertex, point), self.length(point, foot) * 2)

    def diameter(self, line: Term, circle: Term) -> None:
        a, b = self.figures.segment(line)
        ring = self.figures.ring(circle, (a, b))
        self.sheet.state(self.length(a, b), self.sheet.radius(ring) * 2)
        self.sheet.state(self.sheet.arc(ring, a, b), 180)

    def chord(self, line: Term, circle: Term) -> None:
        self.figures.ring(circle, self.figures.segment(line))

    def radius(self, line: Term, circle: Term) -> None:
        self.sheet.state(self.length(*self.figures.segment(line)), self.sheet.radius(self.figures.ring(circle)))

    def tangent(self, line: Term, circle: Term | str) -> None:
        ends, circle = self.figures.segment(line), term("Circle", circle) if isinstance(circle, str) else circle
        touched = [ring for ring in self.layout.rings if len(set(ring.points) & set(self.layout.join(*ends))) == 1]
        ring = touched[0] if len(touched) == 1 else self.figures.ring(circle)
        on = [point for point in self.layout.join(*ends) if point in ring.points]
        if len(on) != 1:
            raise Unknown(f"{''.join(ends)} does not touch the circle at one point of the figure")
        self.square_to(ends, (ring.centre, on[0]))

    def inscribed(self, inner: Term, outer: Term) -> None:
        if inner.head == "Circle":
            for side in sides_of(self.figures.polygon(outer)):
                self.tangent(term("Line", *side), inner)
        else:
            self.figures.ring(outer, self.figures.polygon(inner))

    def base(self, line: Term, figure: Term) -> None:
        ends, corners = self.figures.segment(line), self.figures.polygon(figure)
        if len(corners) == 4:
            self.sheet.make_parallel(ends, [point for point in corners if point not in ends])

    def figure(self, figure: Term) -> None:
        corners, kind = self.figures.polygon(figure), bare(figure).head
        sides = self.sheet.sides(corners)
        if kind in ("Parallelogram", "Rectangle", "Rhombus", "Square"):
            state_parallelogram(self.sheet, corners, NONE)
        if kind in ("Rhombus", "Square"):
            self.all_equal(sides)
        if kind in ("Rectangle", "Square"):
            for corner in corners_of(corners):
                self.sheet.state(self.angle(*corner), 90)
        if kind == "Trapezoid":
            self.sheet.make_parallel(*self._bases(corners))
        if kind == "Kite":
            self._kite(corners)
        while figure.head in QUALITIES:
            self._quality(figure.head, corners)
            figure = figure.args[0]

    def _bases(self, corners: Corners) -> tuple[Sequence[str], Sequence[str]]:
        a, b, c, d = corners
        pairs = [((a, b), (d, c)), ((a, d), (b, c))]
        return min(pairs, key=lambda pair: (self.sheet.why_parallel(*pair) is None, self.layout.skew(*pair)))

    def _kite(self, corners: Corners) -> None:
        """Its axis is the diagonal about which it is drawn more nearly even."""
        pixels = self.layout.pixels
        a, b, c, d = min(
            (corners, corners[1:] + corners[:1]),
            key=lambda k: abs(pixels(k[0], k[1]) - pixels(k[0], k[3])) + abs(pixels(k[2], k[1]) - pixels(k[2], k[3])),
        )
        for tip in (a, c):
            self.sheet.state(self.length(tip, b), self.length(tip, d))
        self.layout.join(a, c)

    def _quality(self, quality: str, corners: Corners) -> None:
        if quality == "Isosceles" and len(corners) == 4:
            (a, b), (d, c) = self._bases(corners)
            self.sheet.state(self.length(a, d), self.length(b, c))
            self.sheet.state(self.angle(d, a, b), self.angle(c, b, a))
        if quality in ("Equilateral", "Regular"):
            self.all_equal(self.sheet.sides(corners))
        if quality in ("Regular", "Equiangular") or (quality == "Equilateral" and len(corners) == 3):
            for corner in corners_of(corners):
                self.sheet.state(self.angle(*corner), 180 - 360 / literal(len(corners)))
            if quality == "Regular" and (centre := self.figures.centre_of(corners)):
                self._about_centre(centre, corners)
        for corner in self.figures.right_corners(corners) if quality == "Right" else ():
            self.sheet.state(self.angle(*corner), 90)
        if quality == "Isosceles" and len(corners) == 3:
            self._legs(corners)
        if quality == "Cyclic" and len(corners) == 4:
            self.sheet.state(self.angle(*corners[:3]) + self.angle(*corners[2:], corners[0]), 180)

    def _legs(self, corners: Corners) -> None:
        """They are the only two sides that are drawn about equal."""
        pixels = self.layout.pixels
        even = [(a, v, b) for a, v, b in corners_of(corners) if abs(pixels(a, v) / pixels(b, v) - 1) < 0.06]
        for a, apex, b in even if len(even) == 1 else ():
            self.sheet.state(self.length(apex, a), self.length(apex, b))

    def _about_centre(self, centre: str, corners: Corners) -> None:
        """The radii of a regular polygon are equal, and a line drawn square to a side is its apothem."""
        self.all_equal([self.length(centre, vertex) for vertex in corners])
        for side in sides_of(corners):
            for foot in self.layout.between(*side):
                if self.layout.is_drawn(centre, foot) and self.layout.skew((centre, foot), side) > 85:
                    self.square_to((centre, foot), side)


MEANINGS: dict[str, Callable[..., None]] = {
    "Equals": Givens.equals,
    "Perpendicular": Givens.perpendicular,
    "Parallel": Givens.parallel,
    "Congruent": Givens.congruent,
    "Similar": Givens.similar,
    "PointLiesOnLine": Givens.on_line,
    "Extends": Givens.on_line,
    "Several": Givens.several,
    "AreInOrder": Givens.in_order,
    "PointLiesOnCircle": Givens.on_circle,
    "IsMidpointOf": Givens.midpoint,
    "BisectsAngle": Givens.bisects,
    "IsPerpendicularBisectorOf": Givens.perpendicular_bisector,
    "IsAltitudeOf": Givens.altitude,
    "IsMedianOf": Givens.median,
    "IsMidsegmentOf": Givens.midsegment,
    "IsIncenterOf": Givens.incentre,
    "IsCircumcenterOf": Givens.circumcentre,
    "IsOrthocenterOf": Givens.orthocentre,
    "IsCenterOf": Givens.centre,
    "IsTrisectorOf": Givens.trisector,
    "SetSquare": Givens.set_squares,
    "IsCentroidOf": Givens.centroid,
    "IsDiameterOf": Givens.diameter,
    "IsRadiusOf": Givens.radius,
    "IsChordOf": Givens.chord,
    "IsBaseOf": Givens.base,
    "Tangent": Givens.tangent,
    "InscribedIn": Givens.inscribed,
    "CircumscribedTo": lambda givens, outer, inner: givens.inscribed(inner, outer),
    "Circle": lambda givens, *centre: givens.figures.ring(term("Circle", *centre)),
    "Line": lambda givens, *ends: givens.figures.segment(term("Line", *ends)),
}
