"""The noun phrases of a clause as terms. What earlier clauses named stands in for what is left out."""

from __future__ import annotations

import re
from itertools import product
from typing import Any

from lark import Token

from derender.kinds.geometry.forms import PI, UNNAMED, Term, term
from derender.reason.geometry.figures import QUALITIES, SIDES, bare

Thing = Term | str
ANY_SHAPE, ANY_CIRCLE = term("Shape", UNNAMED), term("Circle", UNNAMED)
# Lines that are described and have no name. Each says something of a point that it passes through.
DESCRIBED = ("Bisector", "Mediator", "TangentAt", "Through", "Compass")
_OPERATIONS = {"add": "Add", "sub": "Sub", "mul": "Mul", "div": "Div", "neg": "Neg", "pow": "Pow", "sqrt": "Sqrt"}
_MEASURES = {
    "sidelength": "Side", "altitude": "Height", "longside": "LongSide", "upperbase": "UpperBase",
    "lowerbase": "LowerBase", "centralangle": "CentralAngle", "arclength": "ArcLength",
    "interiorangle": "InteriorAngle", "exteriorangle": "ExteriorAngle", "angle": "InteriorAngle",
    "vertexangle": "VertexAngle", "baseangle": "BaseAngle",
}  # fmt: skip
_ROLES = {
    "bisector": "BisectsAngle", "mediator": "IsPerpendicularBisectorOf", "tangent": "Tangent",
    "circumcircle": "CircumscribedTo", "incircle": "InscribedIn",
}  # fmt: skip
_OF_A_CIRCLE = ("diameter", "radius", "chord", "tangent", "center", "circumference")
_CENTRES = ("incenter", "centroid", "circumcenter", "orthocenter")
_OF_POINTS = (*_CENTRES, "midpoint", "center", "contact", "intersection", "trisector")
MERE_TITLES = ("diagonal", "leg", "hypotenuse", "secant", "contact")  # the figure shows these
_FACTORS = ("number", "div", "sqrt", "mul", "pi", "add", "sub", "neg")  # may stand before a name, as in 2AB
_ROUND = ("Circle", "Semicircle", "Sector")


def word(token: Any) -> str:
    return str(token).strip()


def points_in(name: Any) -> list[str]:
    return re.findall(r"[A-Z][0-9]*'*", str(name))


def head_of(thing: Thing) -> str:
    return "Point" if isinstance(thing, str) else bare(thing).head


def paired(first: list[Any], second: list[Any]) -> list[tuple[Any, Any]]:
    """Each with each if one side is single, and else in order."""
    if not first:
        raise ValueError("the clause has no subject")
    return list(product(first, second) if 1 in (len(first), len(second)) else zip(first, second, strict=True))


def lies_on(point: Thing, thing: Thing) -> list[Term]:
    """What it means for a point to be on a line or circle, named or described."""
    if not isinstance(point, str) or isinstance(thing, str):
        raise ValueError("only a point lies on a line or circle")
    whole = thing.args[0]
    match thing.head:
        case "Line":
            return [term("PointLiesOnLine", point, thing)]
        case "Circle" | "Arc" | "Semicircle":
            return [term("PointLiesOnCircle", point, thing if thing.head == "Circle" else ANY_CIRCLE)]
        case "Bisector":
            return [term("BisectsAngle", term("Line", whole.args[len(whole.args) // 2], point), whole)]
        case "Mediator":
            return [term("Equals", *(term("LengthOf", term("Line", end, point)) for end in whole.args))]
        case "TangentAt":
            return [term("Tangent", term("Line", whole, point), thing.args[1])] if whole not in (point, "") else []
        case "Through":
            return [term(thing.args[1], term("Line", whole, point), thing.args[2])]
        case "Compass":
            return [term("Equals", term("LengthOf", term("Line", whole, point)), thing.args[1])]
    raise ValueError("only a line or a circle has points on it")


class Phrases:
    """Each method raises ValueError if its phrase parses but makes no sense."""

    def __init__(self) -> None:
        self.polygon, self.circle, self.latest = ANY_SHAPE, ANY_CIRCLE, ANY_SHAPE
        self.subjects: list[Thing] = []
        self.vertices: frozenset[str] = frozenset()  # the letters that have each named an angle alone
        self.start = ""  # the point that a construction goes through
        self.extra: list[Term] = []  # what the phrases say by the way, as "the diameter AB" does

    def roles(self, subjects: list[Thing], role: str, objects: list[Thing]) -> list[Term]:
        if any(isinstance(subject, str) != (role in _OF_POINTS) for subject in subjects):
            raise ValueError(f"that is no {role}")
        if role in MERE_TITLES or (role == "center" and head_of([*objects, self.circle][0]) not in SIDES):
            return []
        if role == "intersection":
            lines = [thing for thing in objects if head_of(thing) != "Diagonals"]
            return [fact for point, line in product(subjects, lines) for fact in lies_on(point, line)]
        if role in _CENTRES:
            objects = [term("Triangle", *self.corners(thing)) for thing in objects]
        pairs = paired(subjects, objects or [self.circle if role in _OF_A_CIRCLE else self.polygon])
        return [term(_ROLES.get(role, f"Is{role.title()}Of"), *pair) for pair in pairs]

    def things(self, tree: Any) -> list[Thing]:
        found = [self.thing(child) for child in tree.children]
        first = tree.children[0]
        if first.data == "titled" and word(first.children[0]) == "center" and found[1:]:
            raise ValueError("the other points belong to the next clause")
        for k, child in enumerate(tree.children[1:], 1):
            if child.data not in ("name", "owned") or isinstance(found[k], str):
                continue
            if first.data == "titled":  # "bases AB and CD"
                self.extra += self.roles([found[k]], word(first.children[0]), [])
            elif first.data == "mediator_of":
                found[k] = term("Mediator", found[k])
            elif first.data == "figure" and len(points_in(child.children[0])) == SIDES.get(head_of(found[0])):
                found[k] = self.figure(first.children, self.corners(found[k]))  # "squares ABCD and CEFG"
        if first.data == "bisector_of":
            found = [term("Bisector", thing) if head_of(thing) == "Angle" else thing for thing in found]
        return found

    def thing(self, tree: Any) -> Thing:
        first, last = (tree.children or [None])[0], (tree.children or [None])[-1]
        match tree.data:
            case "name":
                points = points_in(first)
                head = {2: "Line", 3: "Triangle"}.get(len(points), "Polygon")
                return points[0] if len(points) == 1 else term(head, *points)
            case "figure":
                return self.figure(tree.children)
            case "sized":
                return term(word(first).title(), self.figure(tree.children[1:]))
            case "angle":
                self.vertices |= {word(first)} if first.type == "NAME" and len(points_in(first)) == 1 else set()
                return term("Angle", *points_in(first)) if first.type == "NAME" else term("AngleName", word(first))
            case "arc":
                return term("MajorArc" if first.type == "MAJOR" else "Arc", *points_in(last))
            case "coloured":
                return term("Shaded", term("Var", word(first)))
            case "shaded_kind":
                shaded = term("Shaded", UNNAMED)
                if word(last).title() in SIDES:
                    self.extra.append(self.figure(tree.children, [shaded]))
                self.latest = shaded
                return shaded
            case "line_name":
                return term("Line", term("Var", word(first)))
            case "diagonals":
                return term("Diagonals", self._owning(first) if first else self.polygon)
            case "titled_of":  # "the midpoint G of the chord EF"
                if word(first) != "midpoint":
                    raise ValueError("that is of no segment")
                self.extra += self.roles([self.thing(tree.children[1])], "midpoint", [self.segment(last)])
                return self.thing(tree.children[1])
            case "titled" | "titled_in":
                if word(first) == "mediator":
                    raise ValueError("that names the segment that is bisected")
                thing = self.thing(tree.children[1])
                owners = [self._owning(one) for one in tree.children[2:]]
                self.extra += self.roles([thing], word(first), owners)
                return thing
            case "owned":  # "the side AB of triangle ABC"
                if head_of(self._owning(last)) in _ROUND and head_of(self.thing(first)) != "Line":
                    raise ValueError("a circle has no corners")
                if head_of(thing := self.thing(first)) in SIDES:
                    raise ValueError("that is no part of a figure")
                return thing
            case "circle_on":
                circle = self.thing(first)
                self.extra += self.roles([self.thing(last)], "diameter", [circle])
                return circle
        return self._described(tree)

    def _owning(self, tree: Any) -> Thing:
        """To say that a part is of a polygon is to speak of that polygon."""
        owner = self.thing(tree)
        if isinstance(owner, Term) and head_of(owner) in SIDES and owner != ANY_SHAPE:
            self.extra.append(owner)
        return owner

    def _described(self, tree: Any) -> Thing:
        first, last = tree.children[0], tree.children[-1]
        if tree.data == "tangent_at":
            circle = self.circle if isinstance(first, Token) else self.thing(first)
            return term("TangentAt", word(last) if isinstance(last, Token) else self.start, circle)
        if tree.data == "drawn_through":
            if word(first) not in ("parallel", "perpendicular"):
                raise ValueError("that is no construction")
            return term("Through", word(last), word(first).title(), self.segment(tree.children[1]))
        role = tree.data.removesuffix("_of")
        parts = sorted(tree.children, key=lambda child: child.data != "angle")
        whole = self.thing(parts[0]) if role == "bisector" else self.segment(parts[-1])
        if head_of(whole) == "AngleName":
            raise ValueError("that angle has no named vertex")
        if len(parts) == 1:
            return term(role.title(), whole)
        line = self.segment(parts[1] if role == "bisector" else parts[0])  # "the perpendicular bisector DE of AB"
        self.extra += self.roles([line], role, [whole])
        return line

    def segment(self, tree: Any) -> Term:
        if isinstance(thing := self.thing(tree), str) or thing.head != "Line":
            raise ValueError("that is no segment")
        return thing

    def corners(self, thing: Thing) -> list[str]:
        if isinstance(thing, str) or bare(thing).head not in (*SIDES, "Angle"):
            raise ValueError("that is no polygon")
        return [point for point in bare(thing).args if isinstance(point, str)]

    def figure(self, tokens: list[Token], corners: list[Any] | None = None) -> Term:
        words = [word(token).title() for token in tokens if token.type != "NAME"]
        points = corners or (points_in(tokens[-1]) if tokens[-1].type == "NAME" else [])
        figure = term(words[-1], *points) if points else term(words[-1], UNNAMED)
        if figure.head == "Circle":
            self.latest = self.circle = figure if points else self.circle
            return self.circle
        for quality in (one for one in words[:-1] if one in QUALITIES):
            figure = term(quality, figure)
        if points or head_of(figure) != "Shape":
            self.latest = figure
            same = not points and figure.head == head_of(self.polygon)  # "the triangle" is the one that was named
            self.polygon = figure if head_of(figure) in SIDES and not same else self.polygon
        return figure

    def measure(self, measure: Token, figure: Any = None) -> Term:
        name = word(measure)
        whole = self.thing(figure) if figure else self._owner(name)
        if isinstance(whole, Term) and whole.head == "Line" and name not in ("area", "perimeter", "circumference"):
            self.extra += self.roles([whole], name, []) if name in (*_OF_A_CIRCLE, "altitude", "base", "median") else []
            if name.endswith("angle"):
                raise ValueError("a segment has no angle")
            return term("LengthOf", term("Arc", *whole.args) if name == "arclength" else whole)
        if isinstance(whole, Term) and whole.head == "Polygon" and bare(self.polygon).args == whole.args:
            whole = self.polygon
        if isinstance(whole, str) or (name in _OF_A_CIRCLE and whole == ANY_SHAPE and name != "circumference"):
            whole = term("Circle", whole) if isinstance(whole, str) else self.circle
        return term(f"{_MEASURES.get(name, name.title())}Of", whole)

    def _owner(self, measure: str) -> Term:
        """The figure that "its area" or "the radius" is of."""
        if measure == "centralangle" and self.circle != ANY_CIRCLE and head_of(self.latest) in SIDES:
            return self.polygon  # it is inscribed
        if measure in ("centralangle", "arclength"):
            return self.latest if self.latest.head in ("Sector", "Semicircle") else term("Sector", UNNAMED)
        if measure in _OF_A_CIRCLE:
            return self.latest if self.latest.head in _ROUND else self.circle
        return self.latest if measure in ("area", "perimeter") and self.polygon == ANY_SHAPE else self.polygon

    def value(self, tree: Any) -> Term:
        children = tree.children
        if tree.data in _OPERATIONS:
            if tree.data == "mul" and children[1].data == "name" and children[0].data not in _FACTORS:
                raise ValueError("two names side by side are no product")
            return term(_OPERATIONS[tree.data], *map(self.value, children))
        match tree.data:
            case "number" | "number_pow":
                number = term("Num", word(children[0]))
                return term("Pow", number, self.value(children[1])) if children[1:] else number
            case "variable":
                return term("Var", word(children[0]))
            case "pi":
                return PI
            case "function":
                named = children[1].data == "name"
                angle = term("Angle", *points_in(children[1].children[0])) if named else self.value(children[1])
                return term(f"{word(children[0]).title()}Of", angle)
            case "paired":
                whole = term("Num", "90" if word(children[0]) == "complement" else "180")
                return term("Sub", whole, self.value(children[1]))
            case "odds":
                return term("Div", *(term("Num", word(child)) for child in children))
            case "unknown":
                return term("Unknown")
            case "difference":
                return term("DifferenceOf", *map(self.value, children))
        return self._measured(tree) or self._own_measure(self.thing(tree))

    def _measured(self, tree: Any) -> Term | None:
        children = tree.children
        match tree.data:
            case "measure":
                return self.measure(*children)
            case "measure_on":
                return term(
                    self.measure(*children[:2]).head,
                    term(f"{head_of(self.thing(children[1]))}On", self.segment(children[2])),
                )
            case "measure_sum" if children[1].children[1:]:
                return term("Add", *(self.measure(children[0], one) for one in children[1].children))
            case "measure_ratio" if children[1:]:
                return term("Div", *(self.measure(children[0], one) for one in children[1:]))
            case "measure_ratio":
                if word(children[0]) not in ("area", "perimeter"):
                    raise ValueError("that is no measure of a whole figure")
                return term("Pow", term("ScaleFactorOf"), term("Num", "2" if word(children[0]) == "area" else "1"))
            case "measure_difference":
                return term("DifferenceOf", *(self.measure(children[0], one) for one in children[1:]))
            case "extreme":
                which, part = re.findall("(.*est)(.*)", word(children[0]))[0]
                whole = self.thing(children[1]) if children[1:] else self.polygon
                return term(which.title(), term("SideOf" if part == "side" else "InteriorAngleOf", whole))
            case "slope":
                return term("SlopeOf", self.segment(children[0]))
            case "between_parallels":
                return term("DistanceOf", *(map(self.segment, children) if children else [term("Line", UNNAMED)] * 2))
            case "on_hypotenuse":
                return term("HypotenuseHeightOf", self.thing(children[0]) if children else self.polygon)
            case "to_hypotenuse":
                return term("HalfOf", term("HypotenuseOf", self.thing(children[0]) if children else self.polygon))
            case "measure_sum":
                raise ValueError("a sum takes two")
            case "diagonal_sum":
                return term("DiagonalSumOf", self.thing(children[0]) if children else self.polygon)
            case "arc_length":
                return term("LengthOf", term("MajorArc" if children[1:] else "Arc", *points_in(children[-1])))
            case "distance":
                ends = sorted(map(self.thing, children), key=lambda end: not isinstance(end, str))
                if not {head_of(end) for end in ends} <= {"Point", "Line"}:
                    raise ValueError("a distance is between points and lines")
                return term("LengthOf", term("Line", *ends)) if isinstance(ends[1], str) else term("DistanceOf", *ends)
            case "altitude_on":
                whole = self.thing(children[1]) if children[1:] else self.polygon
                return term("HeightOf", whole, self.segment(children[0]))
            case "shaded":
                return term("AreaOf", term("Shaded", UNNAMED))
            case "angle_sum":
                return term("AngleSumOf", self.thing(children[0]) if children else self.polygon)
            case "scale":
                self.extra += [term("Similar", *map(self.thing, children))] if children else []
                return term("ScaleFactorOf")
        return None

    def _own_measure(self, thing: Thing) -> Term:
        if thing == "A":
            return term("AreaOf", self.polygon)
        if isinstance(thing, str) or thing.head not in ("Line", "Angle", "AngleName", "Arc", "MajorArc"):
            raise ValueError("that has no value")
        return term("LengthOf" if thing.head == "Line" else "MeasureOf", thing)
