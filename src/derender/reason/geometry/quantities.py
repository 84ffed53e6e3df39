"""The value of a term, such as `AreaOf(Triangle(A, B, C))`, as a form in the sheet's quantities."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from derender.kinds.geometry.forms import Term, parse_form
from derender.reason.geometry.dimensions import DIMENSIONS, PARTS, distance, height_on, slope
from derender.reason.geometry.figures import SIDES, Figures, bare, points_of
from derender.reason.geometry.layout import Corners, Ring, Unknown
from derender.reason.geometry.polynomial import Poly, total
from derender.reason.geometry.real import PI, arcsine, cosine, literal, root, sine
from derender.reason.geometry.regions import Edge, region, with_next
from derender.reason.geometry.sheet import ALGEBRA, Sheet

ONE = Poly.of(1)
HIGHEST_DEGREE, MOST_TERMS = 4, 200
TRIGONOMETRY: dict[str, Callable[[float], float]] = {
    "SinOf": sine,
    "CosOf": cosine,
    "TanOf": lambda degrees: sine(degrees) / cosine(degrees) if cosine(degrees) else math.inf,
}


@dataclass(frozen=True)
class Ratio:
    top: Poly
    bottom: Poly = ONE

    def __post_init__(self) -> None:
        for poly in (self.top, self.bottom):
            if (
                poly.degree > HIGHEST_DEGREE
                or len(poly.terms) > MOST_TERMS
                or not all(abs(f) < 1e18 for f in poly.terms.values())
            ):
                raise Unknown("an expression is too large")
        if not self.bottom.terms:
            raise Unknown("an expression divides by zero")

    def __add__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __mul__(self, other: Ratio) -> Ratio:
        bottom = self.bottom * other.bottom
        top = self.top * other.top
        return Ratio(top * (1 / bottom.constant)) if not bottom.names and bottom.terms else Ratio(top, bottom)

    def inverse(self) -> Ratio:
        return Ratio(self.bottom, self.top)


class Quantities:
    def __init__(self, sheet: Sheet, figures: Figures, pi: float = PI) -> None:
        self.sheet, self.figures, self.layout, self.pi = sheet, figures, sheet.layout, pi
        self.numbered: set[str] = set()  # the angles that the figure gives a name such as 1
        self.similar: list[tuple[Corners, Corners]] = []
        self.functions: dict[str, tuple[str, Poly]] = {}  # for each sine, cosine or tangent: which, and of what
        self.extremes: dict[str, tuple[str, list[Poly]]] = {}  # for each Largest or Smallest: which, and of what
        self.stand_ins: dict[str, Poly] = {}  # names that are written in place of a quantity

    def value(self, ratio: Ratio) -> float | None:
        top, bottom = self.sheet.value(ratio.top), self.sheet.value(ratio.bottom)
        return top / bottom if top is not None and bottom else self.sheet.ratio(ratio.top, ratio.bottom)

    def of(self, term: Term | str) -> Ratio:
        if isinstance(term, str):
            # Readers take a small c or x for a capital.
            return Ratio(self.stand_ins.get(term, Poly.of(term.lower())))
        args = term.args
        match term.head:
            case "Add" | "SumOf":
                return reduce(Ratio.__add__, map(self.of, args))
            case "Mul":
                return reduce(Ratio.__mul__, map(self.of, args))
            case "Sub":
                return self.of(args[0]) + self.of(args[1]) * Ratio(ONE * -1)
            case "Div" | "RatioOf" if len(args) == 2:
                return self.of(args[0]) * self.of(args[1]).inverse()
            case "Neg" | "HalfOf":
                return self.of(args[0]) * Ratio(ONE * (-1 if term.head == "Neg" else 0.5))
            case "Pow":
                power = self.of(args[1]).top
                if power.names or power.constant not in (1, 2, 3, 4):
                    raise Unknown("only powers from 1 to 4 are understood")
                return reduce(Ratio.__mul__, [self.of(args[0])] * int(power.constant))
            case "DifferenceOf":
                return self._difference(*map(self.of, args))
            case "ScaleFactorOf":
                if not self.similar:
                    raise Unknown("no figures are said to be similar")
                return Ratio(*(self.sheet.length(*polygon[:2]) for polygon in self.similar[-1]))
        return Ratio(self._measure(term))

    def _measure(self, term: Term) -> Poly:
        sheet, args = self.sheet, term.args
        match term.head:
            case "Num":
                return Poly.of(literal(args[0]))
            case "Pi":
                return Poly.of(self.pi)
            case "Var":
                return self.stand_ins.get(args[0], Poly.of(args[0]))
            case "Sqrt" | "SqrtOf":
                return self._root(self.of(args[0]))
            case "MeasureOf":
                return self._measure(args[0])
            case "LengthOf" if args[0].head in ("Arc", "MajorArc"):
                ring, start, stop = self.figures.arc(args[0])
                return sheet.arc(ring, start, stop) * sheet.radius(ring) * (self.pi / 180)
            case "LengthOf" | "Line":
                return sheet.length(*self.figures.segment(args[0] if term.head == "LengthOf" else term))
            case "Angle" | "AngleName":
                return self._angle(term)
            case "Arc" | "MajorArc":
                return sheet.arc(*self.figures.arc(term))
            case "PerimeterOf" | "CircumferenceOf" | "AreaOf" if args[0].head in ("CircleOn", "SemicircleOn"):
                across, whole = self._measure(args[0].args[0]), args[0].head == "CircleOn"
                if term.head == "AreaOf":
                    return across * across * (self.pi / (4 if whole else 8))
                return across * (self.pi if whole else self.pi / 2 + 1)
            case "RadiusOf" | "DiameterOf":
                named = args[0].head == "Sector"
                ring = self._sector(args[0])[0] if named else self.figures.ring(args[0])
                return sheet.radius(ring) * (2 if term.head == "DiameterOf" else 1)
            case "CentralAngleOf" if bare(args[0]).head in SIDES:
                return 180 - DIMENSIONS["InteriorAngleOf"](sheet, self.figures, self.figures.polygon(args[0]))
            case "CentralAngleOf":
                return self._sector(args[0])[1]
            case "ArcLengthOf":
                ring, degrees = self._sector(args[0])
                return degrees * sheet.radius(ring) * (self.pi / 180)
            case "PerimeterOf" | "CircumferenceOf":
                return self._perimeter(args[0])
            case "AreaOf":
                return self._area(args[0])
            case "DistanceOf" if isinstance(args[0], str):
                return distance(sheet, args[0], self.figures.segment(args[1]))
            case "DistanceOf":
                first, second = (self.layout.join(one[0], one[-1]) for one in self.figures.parallels(*args))
                sheet.make_parallel(first, second)
                return distance(sheet, first[0], (second[0], second[-1]))
            case "SlopeOf":
                return self.function("TanOf", slope(sheet, self.figures.segment(args[0])))
            case "Largest" | "Smallest":
                corners = self.figures.polygon(args[0].args[0])
                name = f"[{term.head} {'side' if args[0].head == 'SideOf' else 'angle'} of {''.join(corners)}]"
                self.extremes[name] = term.head, PARTS[args[0].head](sheet, self.figures, corners)
                return Poly.of(name)
            case "Unknown":
                forms = [parse_form(fact.form) for fact in self.layout.diagram.facts]
                letters = {part for form in forms for part in form.walk() if part.head == "Var"}
                if len(letters) != 1:
                    raise Unknown("it is not clear which unknown is meant")
                return self._measure(letters.pop())
            case "HeightOf" if len(args) == 2:
                return height_on(sheet, self.figures.polygon(args[0]), self.figures.segment(args[1]))
            case head if head in DIMENSIONS:
                return DIMENSIONS[head](sheet, self.figures, self.figures.polygon(args[0]))
            case "AngleSumOf":
                return total(sheet.inner_angles(self.layout.clockwise(self.figures.polygon(args[0]))))
            case "SinOf" | "CosOf" | "TanOf":
                return self.function(term.head, self.of(args[0]).top)
        raise Unknown(f"{term} is no quantity that the solver knows")

    def function(self, head: str, angle: Poly) -> Poly:
        name = f"{head[:3].lower()}({angle})"
        self.functions[name] = head, angle
        return Poly.of(name)

    def _difference(self, first: Ratio, second: Ratio) -> Ratio:
        """The larger less the smaller."""
        signed = first + second * Ratio(ONE * -1)
        name = f"[|{signed.top}|]"
        self.extremes[name] = "Largest", [signed.top, signed.top * -1]
        return Ratio(Poly.of(name), signed.bottom)

    def _root(self, square: Ratio) -> Poly:
        if not square.top.names and not square.bottom.names:
            if square.top.constant < 0:
                raise Unknown("an expression has the root of a negative number")
            return Poly.of(root(square.top.constant / square.bottom.constant))
        unknown = Poly.of(f"[√({square.top})]")
        self.sheet.state(unknown * unknown * square.bottom, square.top)
        return unknown

    def _angle(self, angle: Term) -> Poly:
        points = points_of(angle) if angle.head == "Angle" else ()
        if len(points) in (1, 3):
            self.layout.require(*points)
            return self.sheet.angle(*(points if len(points) == 3 else self.figures.corner(points[0])))
        name = str(angle.args[0])
        return Poly.of(f"[Angle {name}]" if name.isdigit() or name in self.numbered else name)

    def _curve(self, side: Edge, stop: str) -> tuple[Ring, Poly]:
        """The circle of a curved side, and the degrees that it turns through."""
        assert side.ring
        if len({side.start, stop} - {""}) < 2:
            return side.ring, Poly.of(360)
        return side.ring, self.sheet.arc(side.ring, *((side.start, stop) if side.clockwise else (stop, side.start)))

    def _sector(self, figure: Term) -> tuple[Ring, Poly]:
        found = region(self.figures, figure) or []
        arcs = [(side, after) for loop, _ in found for side, after in with_next(loop) if side.ring]
        if len(arcs) != 1:
            raise Unknown("it is not clear which arc is meant")
        return self._curve(arcs[0][0], arcs[0][1].start)

    def _perimeter(self, figure: Term) -> Poly:
        loops = region(self.figures, figure)
        if loops is None:
            return total(self.sheet.sides(self.figures.polygon(figure)))
        if figure.head == "Unshaded":
            raise Unknown("the outline of the unshaded region is not known")
        parts = []
        for side, after in (pair for loop, _ in loops for pair in with_next(loop)):
            if side.ring:
                ring, degrees = self._curve(side, after.start)
                parts.append(self.sheet.radius(ring) * degrees * (self.pi / 180))
            else:
                parts.append(self.sheet.length(side.start, after.start))
        return total(parts)

    def _area(self, figure: Term) -> Poly:
        loops = region(self.figures, figure)
        if loops is None:
            return self.sheet.area(self.figures.polygon(figure))
        return total(self._enclosed(loop) * sign for loop, sign in loops)

    def _enclosed(self, loop: Sequence[Edge]) -> Poly:
        """The polygon of a boundary's corners, with the segment of a circle added or taken away along each arc."""
        corners = [side.start for side in loop if side.start]
        self.layout.require(*corners)
        flat = len(corners) < 3 or set(corners) <= set(self.layout.join(*corners[:2]))
        area = Poly({}) if flat else self.sheet.area(corners) * math.copysign(1, self.layout.area(corners))
        for side, after in with_next(loop):
            if side.ring:
                ring, degrees = self._curve(side, after.start)
                radius = self.sheet.radius(ring)
                chord = self.function("SinOf", degrees) if degrees.names else Poly({})
                area = area + radius * radius * (degrees * (self.pi / 360) - chord * 0.5) * (
                    1 if side.clockwise else -1
                )
        return area

    def evaluate_functions(self) -> None:
        """State each sine, cosine and tangent whose angle is known, and each angle whose function is."""
        sheet = self.sheet
        for name, (which, parts) in self.extremes.items():
            if len(known := [number for number in map(sheet.value, parts) if number is not None]) == len(parts):
                part = parts[known.index(max(known) if which == "Largest" else min(known))]
                sheet.state(Poly.of(name), part, sheet.why(*parts), ALGEBRA)
        for name, (head, angle) in self.functions.items():
            degrees, value = sheet.value(angle), sheet.value(Poly.of(name))
            if degrees is not None and math.isfinite(found := TRIGONOMETRY[head](degrees)):
                sheet.state(Poly.of(name), found, sheet.why(angle))
            elif value is not None and degrees is None and (head == "TanOf" or abs(value) <= 1):
                # As in the schoolbooks, a given sine is that of an acute angle.
                inverse = arcsine(value / root(1 + value * value) if head == "TanOf" else value)
                inverse = 90 - inverse if head == "CosOf" else inverse
                sheet.state(angle, inverse + 180 if inverse < 0 else inverse, sheet.why(Poly.of(name)))
