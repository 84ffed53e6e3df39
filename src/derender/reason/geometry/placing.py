"""Putting in the points that a question constructs and the picture does not show, as in "let M be the midpoint"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from derender.kinds.geometry.forms import Term
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.constructions import CLEAR, LEAST_SKEW, Construction
from derender.reason.geometry.figures import Figures, bare, points_of
from derender.reason.geometry.givens import mentioned_lines
from derender.reason.geometry.layout import Layout, Unknown, sides_of
from derender.reason.geometry.naming import letters_in

MOST_PLACED = 6
EXTENSION = 0.6  # of a segment: how far it is drawn on, where the words give no length to copy
Locus = tuple[complex, complex]  # a place on a line, and the line's direction


def placed(diagram: Geometry, terms: Sequence[Term]) -> Geometry | None:
    """None unless the words give every missing point a place that is clear of the others."""
    missing = letters_in(terms) - {point.name for point in diagram.points}
    if not 0 < len(missing) <= MOST_PLACED or len(diagram.points) < 2:
        return None
    while missing:
        layout = Layout(diagram)
        size = max(layout.pixels(*two) for two in combinations(layout.at, 2))
        try:
            letter, place = next((p, at) for p in sorted(missing) for at in _places(layout, p, terms))
        except (StopIteration, Unknown, ZeroDivisionError):
            return None
        if min(abs(place - at) for at in layout.at.values()) <= CLEAR * size:
            return None
        missing.remove(letter)
        rows = [tuple(row) for form in terms for row in mentioned_lines(form) if letter in row]
        # A median or an altitude ends on a side that the words do not name.
        figures = (points_of(part) for form in terms if letter in letters_in([form]) for part in form.walk())
        sides = (
            side
            for corners in figures
            if corners[1:] and set(corners) <= layout.at.keys()
            for side in sides_of(corners)
        )
        rows += [(*side, letter) for side in sides if _is_on(layout, place, side)]
        diagram = Construction("", tuple(row for row in rows if not missing & set(row)), letter, place).drawn_on(
            diagram
        )
        if any(form.head == "PointLiesOnCircle" and form.args[0] == letter for form in terms):
            circles = [one.model_copy(update={"points": (*one.points, letter)}) for one in diagram.circles]
            diagram = diagram.model_copy(update={"circles": tuple(circles)})
    return diagram


def _is_on(layout: Layout, place: complex, line: Sequence[str]) -> bool:
    local = (place - layout.at[line[0]]) / ((layout.at[line[-1]] - layout.at[line[0]]) or 1)
    return abs(local.imag) < 1e-9


def _places(layout: Layout, letter: str, terms: Sequence[Term]) -> Iterator[complex]:
    """The surest first."""
    at, loci = layout.at, list[Locus]()
    forms = [form for form in terms if letter in letters_in([form])]
    ready = [form for form in forms if letters_in([form]) - {letter} <= at.keys()]
    for form in forms:
        if form.head in ("IsMedianOf", "IsMidsegmentOf") and letter in (ends := points_of(form.args[0])):
            yield from _median_end(layout, letter, ends, form.args[1], terms)
    for form in ready:
        if form.head == "IsMidpointOf" and form.args[0] == letter and form.args[1].head == "Line":
            yield layout.middle(points_of(form.args[1]))
        loci += _loci(layout, letter, form)
    for (start, way), (other, along) in combinations(loci, 2):
        if abs((way / along).imag) > abs(way / along) * LEAST_SKEW / 60:
            yield start + way * ((other - start) / along).imag / (way / along).imag
    if loci and any(form.head == "PointLiesOnCircle" for form in ready):
        (start, way), ring = loci[0], Figures(layout).ring() if len(layout.rings) == 1 else None
        for point in ring.points if ring else ():
            if ring and abs(((at[point] - start) / way).imag) < CLEAR:  # the line's other meeting with the circle
                yield at[point] + 2 * way * ((at[ring.centre] - at[point]) / way).real
    for form in (form for form in ready if form.head == "Extends"):
        first, last = points_of(form.args[1])
        if last in (*layout.join(first, last)[:1], layout.line(first, last)[-1]):
            yield at[last] + (at[last] - at[first]) * _extension(layout, letter, (first, last), ready)


def _loci(layout: Layout, letter: str, form: Term) -> Iterator[Locus]:
    at = layout.at
    parts = [points_of(bare(arg)) for arg in form.args if isinstance(arg, Term)]
    if form.head in ("PointLiesOnLine", "Extends") and len(row := {form.args[0], *parts[0]} - {letter}) == 2:
        first, second = sorted(row)
        yield at[first], at[second] - at[first]
    own = [part for part in parts if letter in part]
    if len(parts) != 2 or len(own) != 1 or len(own[0]) != 2:
        return
    (start,), other = set(own[0]) - {letter}, parts[own[0] == parts[0]]
    side = [point for point in other if point != start]
    if form.head in ("Parallel", "Perpendicular") and len(other) == 2:
        yield at[start], (at[other[1]] - at[other[0]]) * (1 if form.head == "Parallel" else 1j)
    elif form.head in ("IsAltitudeOf", "BisectsAngle") and len(side) == 2:
        a, b = (at[point] - at[start] for point in side)
        yield at[start], (b - a) * 1j if form.head == "IsAltitudeOf" else a / abs(a) + b / abs(b)
        if form.head == "IsAltitudeOf" or bare(form.args[1]).head == "Triangle":
            yield at[side[0]], b - a


def _median_end(
    layout: Layout, letter: str, ends: Sequence[str], figure: Term, terms: Sequence[Term]
) -> Iterator[complex]:
    """A trapezoid's two are given in either order, so the question must only ever name them together."""
    corners = points_of(bare(figure))
    side = [corner for corner in corners if corner not in ends]
    if not set(corners) <= layout.at.keys():
        return
    if len(side) == 2:
        yield layout.middle(side)
    elif len(side) == 4 and len(bases := Figures(layout).parallel_sides(corners)) == 1:
        uses = (set(points_of(part)) for form in terms for part in form.walk() if letter in points_of(part))
        if all(use == set(ends) for use in uses):
            yield layout.middle([base[ends.index(letter)] for base in bases[0]])


def _extension(layout: Layout, letter: str, line: tuple[str, str], forms: Sequence[Term]) -> float:
    """How far beyond the line's end the point is, in lengths of the line."""
    for form in (form for form in forms if form.head == "Equals"):
        lengths = [set(points_of(arg.args[0])) for arg in form.args if arg.head == "LengthOf"]
        known = [ends for ends in lengths if letter not in ends and len(ends) == 2]
        if known and {letter, line[1]} in lengths:
            return layout.pixels(*known[0]) / layout.pixels(*line)
    return EXTENSION
