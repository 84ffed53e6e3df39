"""From a clause's parse tree to logic forms."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from lark import Token, Tree

from derender.kinds.geometry.forms import UNNAMED, Term, term
from derender.reason.geometry.dimensions import PARTS
from derender.reason.geometry.figures import QUALITIES, SIDES
from derender.reason.geometry.question.phrases import (
    ANY_SHAPE,
    DESCRIBED,
    MERE_TITLES,
    Phrases,
    Thing,
    head_of,
    lies_on,
    paired,
    points_in,
    word,
)

_VERBS = {"bisect": "BisectsAngle", "inscribed": "InscribedIn", "circumscribes": "CircumscribedTo"}
_VERBS |= {"mediates": "IsPerpendicularBisectorOf"}
_MOTIONS = {"fold": "Folds", "rotate": "Rotates", "translate": "Translates"}


def _is_statement(thing: Thing) -> bool:
    """Whether to name it is to say something, if only that the figure has it."""
    return head_of(thing) in (*SIDES, "Line", "Circle") and head_of(thing) != "Shape"


class Meaning(Phrases):
    def __init__(self) -> None:
        super().__init__()
        self.last: list[str] = []  # the points of the name that came last
        self.meeting = False  # whether the last relation was that lines meet
        self.moved = False  # whether a fold, turn or slide has been spoken of

    def of(self, tree: Tree[Token]) -> list[Term]:
        """Raises ValueError if the clause parses but makes no sense."""
        before, self.extra = dict(vars(self)), []
        try:
            terms: list[Term] = getattr(self, f"_{tree.data}")(*tree.children)
        except ValueError:
            vars(self).update(before)
            raise
        for name in tree.scan_values(lambda token: isinstance(token, Token) and token.type == "NAME"):
            self.last = points_in(name)
        return self.extra + terms

    def _located(self, figure: Any, clause: Tree[Token]) -> list[Term]:
        self._owning(figure)
        return list(getattr(self, f"_{clause.data}")(*clause.children))

    def _where(self, children: tuple[Any, ...]) -> tuple[list[Term], list[Term]]:
        """The figure that a clause ends with, as in "find x in rhombus ABCD", and its values."""
        figures = [self.thing(child) for child in children if child.data in ("figure", "coloured", "sized")]
        values = [self.value(child) for child in children if child.data not in ("figure", "coloured", "sized")]
        return [one for one in figures if isinstance(one, Term) and _is_statement(one)], values

    def _goal(self, *children: Any) -> list[Term]:
        # After "∠Z = 30x", to ask for Z is to ask for that angle. A is an area's letter too.
        if len(children) == 1 and children[0].data == "name" and word(children[0].children[0]) in self.vertices - {"A"}:
            children = (Tree("angle", children[0].children),)
        figures, values = self._where(children)
        return [*figures, *[term("Equals", *values)] * (len(values) > 1), term("Find", values[-1])]

    _blank = _goal

    def _share(self, part: Any, whole: Any) -> list[Term]:
        return [term("Find", term("Div", self.value(part), self.value(whole)))]

    def _equation(self, *sides: Any) -> list[Term]:
        figures, values = self._where(sides)
        return [*figures, term("Equals", *values)]

    def _proportion(self, left: Any, right: Any) -> list[Term]:
        pairs = zip(map(self.value, left.children), map(self.value, right.children), strict=True)
        return [term("Equals", term("Div", a, c), term("Div", b, d)) for (a, b), (c, d) in pairwise(pairs)]

    def _differs(self, first: Any, comparison: Token, second: Any, by: Any) -> list[Term]:
        less = word(comparison) in ("shorter", "less", "smaller")
        return [term("Equals", self.value(first), term("Sub" if less else "Add", self.value(second), self.value(by)))]

    def _exceeds(self, first: Any, by: Any, comparison: Token, second: Any) -> list[Term]:
        return self._differs(first, comparison, second, by)

    def _pairing(self, *children: Any) -> list[Term]:
        angles = [self.value(child) for child in children if isinstance(child, Tree)]
        if len(angles) != 2:
            raise ValueError("it takes two angles")
        whole = "90" if "complementary" in map(word, children) else "180"
        return [term("Equals", term("Add", *angles), term("Num", whole))]

    def _parallels(self, *lines: Any) -> list[Term]:
        return [term("Parallel", *map(self.thing, lines))]

    def _congruents(self, *things: Any) -> list[Term]:
        return [term("Congruent", *pair) for pair in pairwise(map(self.thing, things))]

    def _perpendiculars(self, *lines: Any) -> list[Term]:
        return [term("Perpendicular", *pair) for pair in pairwise(map(self.segment, lines))]

    def _alike(self) -> list[Term]:
        return [term("Similar", term("Polygon", UNNAMED), term("Polygon", UNNAMED))]

    def _tool(self, tool: Token) -> list[Term]:
        unnamed = term("Line", UNNAMED)
        return [term("Parallel", unnamed, unnamed) if word(tool) == "ruler" else term("SetSquare", UNNAMED)]

    def _several(self, count: Token, *rest: Any) -> list[Term]:
        figure = self.thing(rest[-1])
        return [term("Several", figure, term("Num", word(count)), *[UNNAMED] * (len(rest) - 1))]

    def _which_is(self, value: Any) -> list[Term]:
        if len(self.last) != 2:
            raise ValueError("no segment has been named")
        return [term("Equals", term("LengthOf", term("Line", *self.last)), self.value(value))]

    def _in_order(self, measure: Token, *rest: Any) -> list[Term]:
        parts = self.measure(measure, *(child for child in rest if isinstance(child, Tree)))
        if parts.head not in PARTS:
            raise ValueError("a figure has only one of these")
        return [term("AreInOrder", parts, *(term("Num", word(child)) for child in rest if isinstance(child, Token)))]

    def _in_ratio(self, *children: Any) -> list[Term]:
        named = isinstance(children[0], Token) and children[0].type == "MEASURE"
        ((parts, *numbers),) = (
            form.args for form in self._in_order(*[Token("MEASURE", "angle")] * (not named), *children)
        )
        return [term("AreInOrder", parts, term("Proportion", *numbers))]

    def _mention(self, things: Any) -> list[Term]:
        found = self.things(things)
        if any(head_of(thing) in ("Point", "Angle", "AngleName") for thing in found):
            raise ValueError("a bare point or angle says nothing")
        if len({head_of(thing) in ("Line", *DESCRIBED) for thing in found}) > 1:
            raise ValueError("the lines belong to the next clause")
        self.subjects = found
        return [thing for thing in found if isinstance(thing, Term) and _is_statement(thing)]

    def _within(self, inner: Any, outer: Any) -> list[Term]:
        found = [*self.things(inner), *self.things(outer)]
        if head_of(found[-1]) in ("Point", "Line"):
            raise ValueError("that has no inside")
        return [thing for thing in found if isinstance(thing, Term) and _is_statement(thing)]

    def _is_a(self, things: Any, figure: Any) -> list[Term]:
        self.subjects = self.things(things)
        if figure.data != "figure":
            raise ValueError("that is no kind of figure")
        if head_of(self.subjects[0]) in ("Circle", "Sector", "Semicircle"):
            return []
        shaded = head_of(self.subjects[0]) == "Shaded"
        found = [self.figure(figure.children, [one] if shaded else self.corners(one)) for one in self.subjects]
        return [one for one in found if _is_statement(one)]

    def _is_so(self, things: Any, quality: Token) -> list[Term]:
        head = word(quality).title()
        found = self.things(things)
        if any(head_of(thing) not in SIDES for thing in found):
            raise ValueError("that is no polygon")
        return [term(head, thing) for thing in found if head in QUALITIES]

    def _is_right(self, things: Any) -> list[Term]:
        if any(head_of(thing) not in ("Angle", "AngleName") for thing in self.things(things)):
            raise ValueError("that is no angle")
        return [term("Equals", self.value(angle), term("Num", "90")) for angle in things.children]

    def _collinear(self, things: Any) -> list[Term]:
        first, *middle, last = points = self.things(things)
        if not all(isinstance(point, str) for point in points):
            raise ValueError("only points are collinear")
        return [term("PointLiesOnLine", point, term("Line", first, last)) for point in middle]

    def _has(self, *children: Any) -> list[Term]:
        *figure, measure, value = children
        if value.data == "name":
            raise ValueError("that names the measure, and gives it no value")
        return [term("Equals", self.measure(measure, *figure), self.value(value))]

    def _each_has(self, measure: Token, things: Any, *values: Token) -> list[Term]:
        pairs = zip(things.children, values, strict=True)
        return [term("Equals", self.measure(measure, thing), term("Num", word(value))) for thing, value in pairs]

    def _have_each(self, things: Any, measure: Token, *values: Token) -> list[Term]:
        self.extra += self._mention(things)
        if len(things.children) == 1:  # "a right triangle has legs 6 and 8"
            return self._in_order(measure, things.children[0], *values)
        return self._each_has(measure, things, *values)

    def _each_is(self, things: Any, *values: Token) -> list[Term]:
        pairs = zip(things.children, values, strict=True)
        return [term("Equals", self.value(thing), term("Num", word(value))) for thing, value in pairs]

    def _relation(self, *children: Any) -> list[Term]:
        at = next(k for k, child in enumerate(children) if isinstance(child, Token))
        verb, objects, place = word(children[at]), self.things(children[at + 1]), children[at + 2 :]
        if not at and self.start and verb in ("parallel", "perpendicular") and not self.subjects:
            self.subjects = [term("Through", self.start, verb.title(), objects[0])]  # "through A draw a parallel to BC"
            verb = "intersect"
            if not place:
                return []
        return self._related(self.things(children[0]) if at else self.subjects, verb, objects, *place)

    def _mutual(self, things: Any, verb: Token, *place: Any) -> list[Term]:
        return self._among(self.things(things), verb, *place)

    def _they_meet(self, verb: Token, place: Any) -> list[Term]:
        if not self.subjects:
            raise ValueError("the clause has no subject")
        return self._among(self.subjects, verb, place)

    def _and_at(self, things: Any, points: Any) -> list[Term]:
        """The second half of "meets AC at D and AB at E"."""
        if not self.meeting:
            raise ValueError("nothing meets")
        return self._related(self.subjects, "intersect", self.things(things), Tree("place", [points]))

    def _among(self, things: list[Thing], verb: Token, *place: Any) -> list[Term]:
        first, *others = things
        if head_of(first) == "Diagonals" and not others:
            others = [term("Diagonal", first.args[0], term("Num", str(k))) for k in (0, 1)]  # type: ignore[union-attr]
            return [] if word(verb) == "intersect" else [term(_VERBS.get(word(verb), word(verb).title()), *others)]
        if not others:
            raise ValueError("it takes two")
        if word(verb) == "bisect":
            return [term("BisectsAngle", first, others[0]), term("BisectsAngle", others[0], first)]
        return self._related([first], word(verb), others, *place)

    def _placed(self, pairs: list[tuple[Thing, Thing]], place: Any) -> list[Term]:
        """That each pair of lines meets at its point."""
        places = self.things(place.children[0]) if place else []
        if any(not isinstance(point, str) for point in places):
            raise ValueError("the places are no points")
        lines = self.things(place.children[1]) if place and place.children[1:] else []
        facts = [fact for point, line in (paired(places, lines) if lines else ()) for fact in lies_on(point, line)]
        for pair, point in paired(pairs, places) if places else ():
            # A line meets a polygon on one of its sides, which the figure shows.
            facts += [fact for thing in pair if head_of(thing) not in SIDES for fact in lies_on(point, thing)]
        return facts

    def _related(self, subjects: list[Thing], verb: str, objects: list[Thing], place: Any = None) -> list[Term]:
        pairs = paired(subjects, objects)
        if len({head_of(thing) in SIDES for thing in subjects}) > 1:
            raise ValueError("the figure belongs to the clause before")
        self.subjects, self.meeting = subjects, verb == "intersect"
        if verb == "on" and head_of(subjects[0]) in SIDES and head_of(objects[0]) == "Circle":
            verb = "inscribed"
        if verb == "on":
            return [fact for point, thing in pairs if head_of(thing) not in SIDES for fact in lies_on(point, thing)]
        if head_of(objects[0]) == "Circle":  # "circles R and S"
            pairs = [(a, term("Circle", b) if isinstance(b, str) else b) for a, b in pairs]
        if any(isinstance(thing, str) for pair in pairs for thing in pair):
            raise ValueError("a point is no line")
        facts = self._placed(pairs, place)
        if verb == "intersect":
            return facts
        if any(head_of(thing) in DESCRIBED for pair in pairs for thing in pair):
            raise ValueError("that line has no name")
        if verb == "tangent":
            pairs = [pair if head_of(pair[0]) == "Line" else pair[::-1] for pair in pairs]
        return facts + [term(_VERBS.get(verb, verb.title()), *pair) for pair in pairs]

    def _role(self, *children: Any) -> list[Term]:
        at = next(k for k, child in enumerate(children) if isinstance(child, Token))
        self.subjects = self.things(children[0]) if at else self.subjects
        objects = [thing for tree in children[at + 1 :] if tree.data == "things" for thing in self.things(tree)]
        return self.roles(self.subjects, word(children[at]), objects)

    def _also(self, role: Token) -> list[Term]:
        return self.roles(self.subjects, word(role), [])

    def _role_first(self, role: Token, *things: Any) -> list[Term]:
        if word(role) in MERE_TITLES and len(things) > 1 and head_of(self.things(things[0])[0]) == "Line":
            raise ValueError("a segment has no such part")
        self.subjects = self.things(things[-1])
        return self.roles(self.subjects, word(role), self.things(things[0]) if len(things) > 1 else [])

    def _role_on(self, role: Token, name: Any, things: Any) -> list[Term]:
        self.subjects = [self.thing(name)]
        return self.roles(self.subjects, word(role), self.things(things))

    def _through(self, things: Any) -> list[Term]:
        """It ends the clause before, or begins a construction. Either way the figure shows the incidence."""
        points = self.things(things)
        if not all(isinstance(point, str) for point in points):
            raise ValueError("a line goes through points")
        self.start, self.subjects = str(points[0]), []
        return []

    def _extend(self, lines: Any, ends: Any = None) -> list[Term]:
        self.subjects = self.things(lines)
        return self._extend_it(ends) if ends else []

    def _extend_it(self, things: Any, *place: Any) -> list[Term]:
        found = self.things(things)
        if not isinstance(found[0], str):
            return self._related(self.subjects, "intersect", found, *place)
        facts = [fact for point, line in paired(found, self.subjects) for fact in lies_on(point, line)]
        return [term("Extends", *fact.args) if fact.head == "PointLiesOnLine" else fact for fact in facts]

    def _extend_to_meet(self, lines: Any, *rest: Any) -> list[Term]:
        if rest and rest[0].data == "things":
            return self._related(self.things(lines), "intersect", self.things(rest[0]), *rest[1:])
        return self._mutual(lines, Token("VERB", "intersect"), *rest)

    def _feet(self, things: Any) -> list[Term]:
        if not all(isinstance(point, str) for point in self.things(things)):
            raise ValueError("the places are no points")
        return []

    def _compass(self, centre: Token, radius: Any) -> list[Term]:
        self.subjects = [term("Compass", word(centre), self.value(radius))]
        return []

    def _motion(self, *parts: Any) -> list[Term]:
        """One form for each thing that is said of it. The solver puts them together."""
        head = next(_MOTIONS[word(part)] for part in parts if isinstance(part, Token))
        trees = [part for part in parts if isinstance(part, Tree)]
        self.moved, polygon = True, self.polygon
        facts = [term("Motion", term(head, UNNAMED))]
        for tree in trees:
            last: Any = tree.children[-1]
            if tree.data == "amount":
                facts.append(term("Motion", term("By", term("Num" if last.type == "NUMBER" else "Var", word(last)))))
            elif tree.data in ("about", "along"):
                place = term("Line", term("Var", word(last))) if isinstance(last, Token) else self.thing(last)
                facts.append(term("Motion", term("About", place)))
        things = [self.thing(tree) for tree in trees if tree.data in ("figure", "name")]
        named = [thing for thing in things if isinstance(thing, str) or UNNAMED not in thing.walk()]
        if len(named) > 2:
            raise ValueError("it is not clear what is moved")
        self.polygon = polygon if polygon != ANY_SHAPE else self.polygon
        facts += [term("Motion", term("Image", *named))] * (len(named) == 2)
        return [thing for thing in things if isinstance(thing, Term) and _is_statement(thing)] + facts

    def _falls(self, things: Any, images: Any, lines: Any = None) -> list[Term]:
        if not self.moved:
            raise ValueError("nothing is moved")
        pairs = paired(self.things(things), self.things(images))
        on = (
            [fact for (_, image), line in paired(pairs, self.things(lines)) for fact in lies_on(image, line)]
            if lines
            else []
        )
        # Where a point is only said to fall on a line, the figure shows the place.
        return on + [term("Motion", term("Image", *pair)) for pair in pairs if head_of(pair[0]) == head_of(pair[1])]
