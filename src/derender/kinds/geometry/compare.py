"""A diagram beside the true one. Points are paired by place, so made-up names do not matter."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Set
from itertools import combinations, product

from derender.kinds.geometry.forms import Term, parse_form
from derender.kinds.geometry.structure import Geometry
from derender.scene.matching import f1

POINT_TOLERANCE_PX = 8.0
_SYMMETRIC = ("Equals", "Parallel", "Perpendicular")
_TRANSITIVE = ("Equals", "Parallel")


def paired_points(truth: Geometry, read: Geometry) -> dict[str, str]:
    """The true name of each read point that has one, nearest pairs first."""
    pairs = sorted((math.dist(a.at, b.at), b.name, a.name) for a, b in product(truth.points, read.points))
    names: dict[str, str] = {}
    for apart, own, true in pairs:
        if apart <= POINT_TOLERANCE_PX and own not in names and true not in names.values():
            names[own] = true
    return names


def statement_key(form: Term, diagram: Geometry, name: Callable[[str], str]) -> Hashable:
    """The same for all ways to write one statement, such as an angle by any points on its arms."""

    def line(a: str, b: str) -> tuple[str, ...]:
        return next((line for line in diagram.lines if a in line and b in line), (a, b))

    def arm(vertex: str, point: str) -> str:
        row = line(vertex, point)
        return name(row[-1] if row.index(point) > row.index(vertex) else row[0])

    def key(part: Term | str, whole_lines: bool = False) -> Hashable:
        if isinstance(part, str):
            return name(part)
        args, points = part.args, all(isinstance(arg, str) for arg in part.args)
        if part.head in ("Num", "Var", "AngleName"):
            return part.head, float(args[0]) if part.head == "Num" else args[0]
        if points and part.head == "Line" and len(args) == 2:
            row = line(*args) if whole_lines else args
            return "Line", frozenset((name(row[0]), name(row[-1])))
        if points and part.head == "Angle" and len(args) == 3:
            return "Angle", name(args[1]), frozenset((arm(args[1], args[0]), arm(args[1], args[2])))
        if points and part.head in ("Arc", "Polygon"):
            return part.head, frozenset(map(name, args))
        keys = [key(arg, part.head in ("Parallel", "Perpendicular")) for arg in args]
        return part.head, frozenset(keys) if part.head in _SYMMETRIC else tuple(keys)

    return key(form)


def stated(diagram: Geometry, names: Mapping[str, str] | None = None) -> set[Hashable]:
    """Its facts, with every pair of a chain of equal or parallel things."""
    forms = [parse_form(fact.form) for fact in diagram.facts]

    def key(form: Term) -> Hashable:
        return statement_key(form, diagram, lambda point: point if names is None else names.get(point, f"?{point}"))

    keys = set(map(key, forms))
    for head in _TRANSITIVE:
        chains: list[dict[Hashable, Term]] = []
        for form in forms:
            if form.head == head and all(
                isinstance(arg, Term) and arg.head in ("Line", "LengthOf", "MeasureOf") for arg in form.args
            ):
                chain = {key(Term(head, (arg,))): arg for arg in form.args}
                for other in [other for other in chains if other.keys() & chain.keys()]:
                    chains.remove(other)
                    chain |= other
                chains.append(chain)
        keys |= {key(Term(head, two)) for chain in chains for two in combinations(chain.values(), 2)}
    return keys


def _f1(true: Set[Hashable], read: Set[Hashable]) -> float:
    return f1(len(true & read), len(true), len(read))


def layout_of(diagram: Geometry, name: Callable[[str], str]) -> dict[str, set[Hashable]]:
    return {
        "points": {name(point.name) for point in diagram.points},
        "names": {(name(point.name), point.name) for point in diagram.points if point.printed},
        "lines": {frozenset(map(name, two)) for line in diagram.lines for two in combinations(line, 2)},
        "circles": {
            (name(circle.center), name(p)) for circle in diagram.circles for p in (*circle.points, circle.center)
        },
        "shades": {frozenset(name(s.start or s.center) for s in shade.boundary) for shade in diagram.shaded},
    }


def compare_diagrams(truth: Geometry, read: Geometry) -> dict[str, float]:
    """F1 of each sort of part. A line is any two points that a drawn line passes through."""
    names = paired_points(truth, read)
    true = layout_of(truth, str) | {"facts": stated(truth)}
    found = layout_of(read, lambda point: names.get(point, f"?{point}")) | {"facts": stated(read, names)}
    every = [{(sort, part) for sort, parts in side.items() for part in parts} for side in (true, found)]
    scores = {"f1": _f1(*every), "exact": float(every[0] == every[1])}
    return scores | {f"{sort[:-1]}_f1": _f1(true[sort], found[sort]) for sort in ("points", "names", "lines", "facts")}
