"""A diagram as Inter-GPS's logic forms: written as text that a user can correct, and read back."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from derender.kinds.geometry.forms import Term, parse_form
from derender.kinds.geometry.structure import POINT_NAME, Fact, Geometry, NamedPoint, Round, Shade, Side
from derender.kinds.geometry.wording import METRES
from derender.scene.base import Point

HEADING = "# derender geometry 1"
MOST_POINTS, MOST_FORMS = 60, 2000


def write_logic(diagram: Geometry) -> str:
    """A form on each line. `Point`, `Dashed`, `Named`, `Shaded` and `Unit` are not among Inter-GPS's own."""
    rows = [HEADING, *(f"Point({p.name}, {p.at[0]:.1f}, {p.at[1]:.1f})" for p in diagram.points)]
    for first, *middle, last in diagram.lines:
        rows += [f"Line({first}, {last})", *(f"PointLiesOnLine({p}, Line({first}, {last}))" for p in middle)]
    for circle in diagram.circles:
        name = f"Circle({circle.center}, {circle.radius:.1f})"
        rows += [name, *(f"PointLiesOnCircle({p}, {name})" for p in circle.points)]
        rows += [f"Drawn(Arc({a}, {b}), {name})" for a, b in circle.arcs]
    rows += [f"Dashed({a}, {b})" for a, b in diagram.dashed]
    rows += [f"Named({name}, Line({a}, {b}))" for name, (a, b) in diagram.line_names.items()]
    rows += [f"Shaded({', '.join(map(_boundary, (shade.boundary, *shade.holes)))})" for shade in diagram.shaded]
    rows += [f"Unit({diagram.unit})"] * bool(diagram.unit)
    return "\n".join([*rows, *(fact.form for fact in diagram.facts)]) + "\n"


def _boundary(sides: Sequence[Side]) -> str:
    words = []
    for side in sides:
        words += [side.start] * bool(side.start)
        words += [f"{'Clockwise' if side.clockwise else 'Anticlockwise'}({side.center})"] * bool(side.center)
    return f"Boundary({', '.join(words)})"


def read_logic(text: str) -> Geometry:
    """Raises ValueError, naming the line."""
    rows = [row.strip() for row in text.lstrip("\ufeff").splitlines()]
    for row in rows:
        if row.startswith(HEADING[:-1]) and row != HEADING:
            raise ValueError(f"{row!r}: these facts were written by a later release")
    return from_forms({}, [], [row for row in rows if row and not row.startswith("#")], "user")


def from_forms(
    points: Mapping[str, Point], lines: Iterable[Sequence[str]], forms: Sequence[str], origin: str
) -> Geometry:
    """A diagram from Inter-GPS's parts: `lines` are the pairs of points that are joined. Raises ValueError."""
    if len(forms) > MOST_FORMS:
        raise ValueError(f"there are {len(forms)} forms, and the limit is {MOST_FORMS}")
    if odd := [name for name in points if not re.fullmatch(POINT_NAME, name)]:
        raise ValueError(f"{odd[0][:20]!r} is no point's name, such as A, B1 or C'")
    parts = _Parts(dict(points), [set(line) for line in lines])
    for form in forms:
        try:
            if unit := re.fullmatch(rf"Unit\(\s*({'|'.join(METRES)})\s*\)", form):
                parts.unit = unit[1]
                continue
            if (parsed := parse_form(form)).is_algebra:
                raise ValueError(f"{form!r} states nothing: a form is a predicate, such as Equals(x, 5)")
            if not parts.take(parsed):
                parts.facts.append(
                    Fact.model_validate({"id": f"f{len(parts.facts) + 1}", "form": form, "origin": origin})
                )
        except (IndexError, AttributeError, TypeError):
            raise ValueError(f"{form!r} has the wrong arguments") from None
    (diagram := parts.diagram()).vet()
    return diagram


def _number(value: Term) -> float:
    if value.head not in ("Neg", "Num"):
        raise TypeError
    return -_number(value.args[0]) if value.head == "Neg" else float(value.args[0])


def _point(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError
    return name


def _ends(form: Term) -> tuple[str, str]:
    if len(form.args) != 2:
        raise TypeError
    return _point(form.args[0]), _point(form.args[1])


class _Parts:
    def __init__(self, points: dict[str, Point], lines: list[set[str]]) -> None:
        self.points, self.lines = points, lines
        self.circles: dict[tuple[str, str], list[str]] = {}
        self.arcs: dict[tuple[str, str], list[tuple[str, str]]] = {}
        self.facts: list[Fact] = []
        self.dashed: list[tuple[str, str]] = []
        self.names: dict[str, tuple[str, str]] = {}
        self.shaded: list[Shade] = []
        self.unit = ""

    def take(self, form: Term) -> bool:
        """Whether the form is part of the layout, and no fact."""
        args = form.args
        match form.head:
            case "Point":
                self.points[_point(args[0])] = _number(args[1]), _number(args[2])
            case "Line":
                self.lines.append(set(args))
            case "PointLiesOnLine":
                self.lines.append({args[0], *args[1].args})
            case "Circle":
                self.circles.setdefault(self._circle(form), [])
            case "PointLiesOnCircle":
                self.circles.setdefault(self._circle(args[1]), []).append(args[0])
            case "Drawn":
                self.arcs.setdefault(self._circle(args[1]), []).append(_ends(args[0]))
            case "Dashed":
                self.dashed.append(_ends(form))
            case "Named":
                self.names[str(args[0])] = _ends(args[1])
            case "Shaded":
                boundary, *holes = map(_sides, args)
                self.shaded.append(Shade(boundary=boundary, holes=tuple(holes)))
            case _:
                return False
        return True

    @staticmethod
    def _circle(circle: Term) -> tuple[str, str]:
        size = circle.args[1] if len(circle.args) > 1 else None
        return circle.args[0], size.args[0] if isinstance(size, Term) and size.head == "Num" else ""

    def _centre(self, circle: str) -> str:
        """Inter-GPS's labels call the circles about one point O0, O1 and so on."""
        return (
            circle[:-1] if circle not in self.points and circle[:-1] in self.points and circle[-1].isdigit() else circle
        )

    def diagram(self) -> Geometry:
        used = {p for line in self.lines for p in line}
        used |= {p for (name, _), on in self.circles.items() for p in (self._centre(name), *on)}
        if missing := sorted(map(str, used - self.points.keys())):
            raise ValueError(f"point {missing[0]} has no place: add Point({missing[0]}, x, y)")
        if len(self.points) > MOST_POINTS:
            raise ValueError(f"there are {len(self.points)} points, and the limit is {MOST_POINTS}")
        return Geometry(
            points=tuple(NamedPoint(name=name, at=at) for name, at in self.points.items()),
            lines=tuple(self._in_order(line) for line in merged_lines(self.lines)),
            circles=tuple(circle for key, on in self.circles.items() for circle in self._rounds(key, on)),
            facts=tuple(self.facts),
            dashed=tuple(self.dashed),
            line_names=self.names,
            shaded=tuple(self.shaded),
            unit=self.unit,
        )

    def _in_order(self, line: set[str]) -> tuple[str, ...]:
        end = max(combinations(sorted(line), 2), key=lambda ends: math.dist(*(self.points[p] for p in ends)))[0]
        return tuple(sorted(line, key=lambda p: (math.dist(self.points[end], self.points[p]), p)))

    def _rounds(self, key: tuple[str, str], on: list[str]) -> list[Round]:
        """Inter-GPS names a circle by its centre alone, so points at plainly different distances are on several."""
        centre, size = self._centre(key[0]), key[1]
        if size:
            if not float(size):
                raise ValueError(f"the circle about {centre} has no radius")
            return [Round(center=centre, radius=float(size), points=tuple(on), arcs=tuple(self.arcs.get(key, ())))]
        rings: list[tuple[float, list[str]]] = []
        for reach, point in sorted((math.dist(self.points[centre], self.points[p]), p) for p in set(on) - {centre}):
            if not rings or reach > 1.15 * rings[-1][0] + 3:
                rings.append((reach, []))
            rings[-1][1].append(point)
        return [Round(center=centre, radius=max(reach, 1), points=tuple(points)) for reach, points in rings]


def _sides(boundary: Term) -> tuple[Side, ...]:
    sides: list[Side] = []
    for item in boundary.args:
        if isinstance(item, str):
            sides.append(Side(start=item))
        else:
            start = sides.pop().start if sides else ""
            sides.append(Side(start=start, center=_point(item.args[0]), clockwise=item.head == "Clockwise"))
    return tuple(sides)


def merged_lines(lines: Iterable[Iterable[str]]) -> list[set[str]]:
    """Two lines with two points in common are one."""
    merged: list[set[str]] = []
    for points in map(set, lines):
        while same := [line for line in merged if len(line & points) > 1]:
            merged = [line for line in merged if line not in same]
            points = points.union(*same)
        if len(points) > 1:
            merged.append(points)
    return merged
