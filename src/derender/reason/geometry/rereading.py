"""Other things that a label may have meant, and the signs that one was misread."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from derender.kinds.geometry.forms import Term, parse_form, term
from derender.kinds.geometry.structure import Fact
from derender.reason.geometry.figures import points_of
from derender.reason.geometry.layout import Layout, Unknown, sides_of
from derender.reason.geometry.linear import Clash
from derender.reason.geometry.quantities import Quantities

SET_ASIDE = ""  # the reading of a label that states nothing
NEAR_DEGREES = 20  # a number is moved only to an angle that is drawn this like it
GROSS_DEGREES = 65  # figures are not to scale, but none is this far out
SLIVER, LEAST_DRAWN_DEGREES = 4, 10  # an angle that is drawn so many times its label has lost a digit
MOST_NEIGHBOURS = 5
LABEL_REACH = 0.3  # of the shorter arm: how far from its vertex an angle's label stands


class Label(NamedTuple):
    part: Term  # a Line, an Angle or an Arc
    value: Term


def label_of(form: Term) -> Label | None:
    """Of a form that gives a segment, an angle or an arc a number or an expression."""
    if form.head == "Equals" and len(form.args) == 2 and all(isinstance(arg, Term) for arg in form.args):
        measure, value = form.args
        part = measure.args[0] if measure.args else None
        if isinstance(part, Term) and value.is_algebra and len(points_of(part)) > 1:
            sort = measure.head, part.head
            if sort in (("LengthOf", "Line"), ("MeasureOf", "Angle"), ("MeasureOf", "Arc")):
                return Label(part, value)
    return None


def with_major_arc(form: Term) -> Term:
    """Logic forms name an arc by its ends, so one that is given over 180° is the longer way round."""
    label = label_of(form)
    if label and label.part.head == "Arc" and len(label.part.args) == 2 and label.value.head == "Num":
        major = term("Equals", term("MeasureOf", term("MajorArc", *label.part.args)), label.value)
        return major if 180 < float(label.value.args[0]) < 360 else form
    return form


def check_labels(quantities: Quantities, facts: Sequence[tuple[Term, str]]) -> None:
    """Raises Clash if an angle or arc has two labels, or if an angle is nothing like its label."""
    sheet, layout, seen = quantities.sheet, quantities.layout, dict[str, tuple[Term, str]]()
    for form, source in facts:
        if not (label := label_of(form)) or label.part.head == "Line":
            continue
        try:
            measure = quantities.of(label.part).top
        except Unknown:
            continue
        value, other = seen.setdefault(str(measure), (label.value, source))
        given = frozenset(k for k, line in enumerate(sheet.lines) if line.source in (source, other))
        if value != label.value:
            raise Clash(given, f"two are labels of {measure}")
        if label.part.head == "Angle" and (degrees := sheet.value(measure)) is not None:
            drawn = layout.spread(*points_of(label.part))
            if abs(degrees - drawn) > GROSS_DEGREES or drawn > max(SLIVER * degrees, LEAST_DRAWN_DEGREES):
                why = f"these make {measure} {degrees:.4g}°, and it is drawn as about {drawn:.0f}°"
                raise Clash(sheet.why(measure) | given, why)


def on_right_angle(fact: Fact, quantities: Quantities) -> bool:
    """Whether it labels an angle that is also marked square, which few figures do."""
    forms = [parse_form(one.form) for one in quantities.layout.diagram.facts if one.form.startswith("Perpendicular")]
    label = label_of(parse_form(fact.form)) if forms and fact.form.startswith("Equals(MeasureOf(Angle") else None
    if not label or not set(points := points_of(label.part)) <= quantities.layout.at.keys() or len(points) != 3:
        return False
    arms = {quantities.layout.line(points[1], end) for end in points[::2]}
    rows = ([points_of(part) for part in form.walk() if part.head == "Line"] for form in forms)
    return any({quantities.layout.line(*ends) for ends in two if len(ends) == 2} == arms for two in rows)


def runners_up(fact: Fact, quantities: Quantities) -> list[str]:
    """The reader's own. A label that was not read here may be of a bare angle or arc nearby, or of another stretch."""
    layout = quantities.layout
    if fact.origin == "picture" or any(other.alternatives for other in layout.diagram.facts):
        return list(fact.alternatives)
    if not (label := label_of(parse_form(fact.form))) or not set(points := points_of(label.part)) <= layout.at.keys():
        return []
    if label.part.head == "Line":
        others = [
            term("LengthOf", term("Line", *two))
            for two in combinations(layout.line(*points[:2]), 2)
            if len(set(two) & set(points)) == 1 and str(quantities.sheet.length(*two)) not in _labelled(quantities)
        ]
    else:
        others = [term("MeasureOf", part) for part in _bare_neighbours(label, quantities)]
    return [f"Equals({other},{fact.form.partition('),')[2] or f' {label.value})'}" for other in others]


def _labelled(quantities: Quantities) -> set[str]:
    """The measures to which the figure's labels and marks give a value."""
    ids = {fact.id for fact in quantities.layout.diagram.facts}
    given = (line.sides for line in quantities.sheet.lines if line.sides and line.source in ids)
    return {str(measure) for measure, value in given if "[" not in str(value)}


def _bare_neighbours(label: Label, quantities: Quantities) -> list[Term]:
    layout, taken = quantities.layout, _labelled(quantities)
    number = float(label.value.args[0]) if label.value.head == "Num" else None
    here = _place(layout, label.part)
    fitting = [
        part
        for part, drawn in _parts(layout)
        if set(points_of(part)) & set(points_of(label.part)) and part != label.part
        if number is None or abs(number - drawn) < NEAR_DEGREES
        if str(quantities.of(part).top) not in taken
    ]
    return sorted(fitting, key=lambda part: abs(_place(layout, part) - here))[:MOST_NEIGHBOURS]


def _parts(layout: Layout) -> Iterator[tuple[Term, float]]:
    """The angles and arcs that nothing divides, with their drawn sizes. A central angle stands for its arc."""
    for vertex in layout.at:
        rays = layout.rays(vertex, drawn=True)
        for a, b in sides_of(rays) if rays[1:] else ():
            if not layout.collinear(a, vertex, b) and (drawn := layout.sweep(a, vertex, b)) < 180:
                yield term("Angle", a, vertex, b), drawn
    for ring in layout.rings:
        for a, b in sides_of(ring.points) if ring.points[1:] else ():
            central = layout.is_drawn(ring.centre, a) and layout.is_drawn(ring.centre, b)
            shared = sum({a, b} <= set(other.points) for other in layout.rings) > 1
            if not central and not shared and (drawn := layout.sweep(a, ring.centre, b)) < 180:
                yield term("Arc", a, b), drawn


def _place(layout: Layout, part: Term) -> complex:
    """About where its label would stand."""
    points = points_of(part)
    if part.head != "Angle" or len(points) != 3:
        return layout.middle(points)
    a, vertex, b = points
    way = sum(cmath.rect(1, math.radians(layout.bearing(vertex, end))) for end in (a, b))
    return layout.at[vertex] + way / 2 * LABEL_REACH * min(layout.pixels(vertex, a), layout.pixels(vertex, b))
