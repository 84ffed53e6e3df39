"""Applying a user's edits to a geometry diagram."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from itertools import count
from typing import Any

from derender.kinds.editing import Edit, Editor, box_round, changed, given, replaced
from derender.kinds.geometry import edits
from derender.kinds.geometry.formats.logic import MOST_POINTS
from derender.kinds.geometry.forms import parse_form
from derender.kinds.geometry.statements import Statement, form_of, statement_of
from derender.kinds.geometry.structure import POINT_NAME, Fact, Geometry, NamedPoint, Round
from derender.scene.base import Box, Point, Value
from derender.scene.boxes import bounds

ON_STROKE_PX = 4.0  # from a point to a line or a circle that it is on
_WORDS = ("id", "ink", "origin", "color", "unit")  # the fields of a diagram whose texts name no points


class GeometryEditor(Editor[Geometry]):
    @property
    def _at(self) -> dict[str, Point]:
        return {point.name: point.at for point in self.structure.points}

    def places(self) -> dict[str, Box]:
        diagram, at = self.structure, self._at
        places = {f"Point:{name}": box_round(place) for name, place in at.items()}
        places |= {_line_id(line): bounds(box_round(at[name]) for name in line) for line in diagram.lines}
        places |= {f"Round:{k}": box_round(at[one.center], one.radius) for k, one in enumerate(diagram.circles, 1)}
        for fact in diagram.facts:
            named = [box_round(at[name]) for name in _points_in(fact) if name in at]
            places[fact.id] = fact.box or bounds(named or [(0, 0, *self.size)])
        return places

    def apply(self, edit: Edit) -> None:
        match edit:
            case edits.SetFact():
                self._set_fact(edit)
            case edits.NamePoint():
                self._rename(self._point(edit.id), edit.name.strip())
            case edits.AddPoint():
                self._add_point(edit.to)
            case edits.AddLine():
                ends = self._point(edit.id).name, self._point(edit.target).name
                if math.dist(self._at[ends[0]], self._at[ends[1]]) < ON_STROKE_PX:
                    raise ValueError("That needs two points that lie apart.")
                (self._add_circle if edit.circle else self._add_line)(*ends)
            case edits.DeleteElement():
                self._delete(edit.id)

    def _point(self, id: str) -> NamedPoint:
        if (point := next((one for one in self.structure.points if f"Point:{one.name}" == id), None)) is None:
            raise ValueError("That is no point.")
        return point

    def _set_fact(self, edit: edits.SetFact) -> None:
        facts = self.structure.facts
        old = next((fact for fact in facts if fact.id == edit.id), None)
        if edit.id and not (old and statement_of(old.form).relation):
            raise ValueError("That cannot be retyped. Delete it, and add what the picture states.")
        before = statement_of(old.form) if old else Statement("", "=", "")
        sides: dict[str, Any] = given(edit, "part", "relation", "value")
        form = form_of(before._replace(**sides), self._at, old.form if old else "")
        new = changed(old or Fact(id=self.new_id("f"), form=""), form=form, alternatives=(), origin="user")
        new = changed(new, **given(edit, "box"))
        self.structure = changed(self.structure, facts=replaced(facts, old, new) if old else (*facts, new))

    def _rename(self, point: NamedPoint, name: str) -> None:
        """A point that had the name gets a made-up one, so that two names can be exchanged."""
        if not re.fullmatch(POINT_NAME, name):
            raise ValueError("A point's name is a capital letter, as A, B1 or C'.")
        names = {name: self._spare_name(), point.name: name}
        diagram: Geometry = _renamed(self.structure, names)
        marks = {name: {"printed": True, "ink": ()}, names[name]: {"printed": False, "ink": ()}}
        points = tuple(changed(one, **marks.get(one.name, {})) for one in diagram.points)
        self.structure = changed(diagram, points=points)

    def _spare_name(self) -> str:
        return next(name for number in count(1) if (name := f"P{number}") not in self._at)

    def _add_point(self, place: Point) -> None:
        if any(math.dist(place, other) < ON_STROKE_PX for other in self._at.values()):
            raise ValueError("There is a point there already.")
        if len(self._at) >= MOST_POINTS:
            raise ValueError(f"A diagram has at most {MOST_POINTS} points.")
        point = NamedPoint(name=self._spare_name(), at=place, printed=False)
        self.structure = diagram = changed(self.structure, points=(*self.structure.points, point))
        lines = tuple(self._between(line[0], line[-1], (*line, point.name), line) for line in diagram.lines)
        circles = tuple(
            changed(one, points=(*one.points, point.name)) if self._is_on(one, point.name) else one
            for one in diagram.circles
        )
        self.structure = changed(diagram, lines=lines, circles=circles)

    def _offsets(self, start: str, end: str, names: Iterable[str]) -> dict[str, complex]:
        """Of each point from `start`: along the way to `end`, and across it."""
        at = {name: complex(*place) for name, place in self._at.items()}
        way = at[end] - at[start]
        return {name: (at[name] - at[start]) * abs(way) / (way or 1) for name in names}

    def _between(self, start: str, end: str, names: Iterable[str], sure: tuple[str, ...]) -> tuple[str, ...]:
        """Those points that lie from one to another, in order. Those that are `sure` always count."""
        offsets = self._offsets(start, end, names)
        on = [name for name, z in offsets.items() if abs(z.imag) < ON_STROKE_PX and 0 < z.real < offsets[end].real]
        return tuple(sorted(dict.fromkeys([*sure, *on]), key=lambda name: offsets[name].real))

    def _is_on(self, circle: Round, name: str) -> bool:
        return abs(math.dist(self._at[name], self._at[circle.center]) - circle.radius) < ON_STROKE_PX

    def _add_line(self, start: str, end: str) -> None:
        """Lines that it carries on become one with it."""
        line, others = self._between(start, end, self._at, (start, end)), []
        for other in self.structure.lines:
            if {start, end} <= set(other):
                raise ValueError("Those two are on one line already.")
            straight = all(abs(z.imag) < ON_STROKE_PX for z in self._offsets(start, end, other).values())
            if straight and set(other) & set(line):
                line = self._between(start, end, (*line, *other), (*line, *other))
            else:
                others.append(other)
        self.structure = changed(self.structure, lines=(*others, line))

    def _add_circle(self, centre: str, through: str) -> None:
        circle = Round(center=centre, radius=round(math.dist(self._at[centre], self._at[through]), 2))
        circle = changed(circle, points=tuple(name for name in self._at if self._is_on(circle, name)))
        self.structure = changed(self.structure, circles=(*self.structure.circles, circle))

    def _delete(self, id: str) -> None:
        diagram, name = self.structure, id.removeprefix("Point:") if id.startswith("Point:") else ""
        if name and any(name in _points_in(fact) for fact in diagram.facts):
            raise ValueError(f"A label or a mark names the point {name}. Change or delete that first.")
        lines = [tuple(one for one in line if one != name) for line in diagram.lines if _line_id(line) != id]
        circles = [one for k, one in enumerate(diagram.circles, 1) if f"Round:{k}" != id]
        new = changed(
            diagram,
            points=tuple(point for point in diagram.points if point.name != name),
            facts=tuple(fact for fact in diagram.facts if fact.id != id),
            lines=tuple(line for line in lines if len(line) > 1),
            circles=tuple(changed(one, points=tuple(p for p in one.points if p != name)) for one in circles),
            dashed=tuple(ends for ends in diagram.dashed if any(set(ends) <= set(line) for line in lines)),
        )
        try:
            new.vet()
        except ValueError:
            raise ValueError(f"A circle, a named line or a shaded region needs the point {name}.") from None
        self.structure = new


def _line_id(line: tuple[str, ...]) -> str:
    return f"Line:{line[0]}{line[-1]}"


def _points_in(fact: Fact) -> set[str]:
    terms = (one for one in parse_form(fact.form).walk() if not one.is_algebra)
    return {argument for one in terms for argument in one.args if isinstance(argument, str)}


def _renamed(value: Any, names: dict[str, str]) -> Any:
    """Wherever a diagram names a point: alone, or in a logic form."""
    if isinstance(value, str):
        return re.sub(r"(?<![\w'])[A-Z][0-9]*'*(?![\w'(])", lambda found: names.get(found[0], found[0]), value)
    if isinstance(value, Value):
        return changed(value, **{name: _renamed(part, names) for name, part in value if name not in _WORDS})
    if isinstance(value, dict):
        return {key: _renamed(part, names) for key, part in value.items()}
    return tuple(_renamed(part, names) for part in value) if isinstance(value, tuple) else value


EDITOR = GeometryEditor
