"""Facts that were read from a figure, and that its drawing belies. A user's own facts are never among them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from derender.kinds.geometry.forms import Term, parse_form
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.figures import points_of
from derender.reason.geometry.layout import Layout
from derender.reason.geometry.rereading import NEAR_DEGREES, SET_ASIDE, label_of

# Numbers are often not to scale, but what is marked equal, square or parallel is drawn about so.
UNEQUAL, ASKEW_DEGREES = 1.3, 25


def belied_marks(diagram: Geometry) -> dict[str, str]:
    """The reading that sets aside each tick, square or arrow on lines that are drawn plainly otherwise."""
    layout = Layout(diagram)
    return {name: SET_ASIDE for name, form in _read_facts(layout) if _is_belied(layout, form)}


def belied_angles(diagram: Geometry) -> dict[str, str]:
    """The reading that sets aside each number on an angle that is drawn nothing like it."""
    layout = Layout(diagram)
    return {
        name: SET_ASIDE
        for name, form in _read_facts(layout)
        if (label := label_of(form)) and label.part.head == "Angle" and label.value.head == "Num"
        if len(points := points_of(label.part)) == 3
        if abs(float(label.value.args[0]) - layout.spread(*points)) > NEAR_DEGREES
    }


def _read_facts(layout: Layout) -> Iterator[tuple[str, Term]]:
    """Those that parse, and whose points the figure has."""
    for fact in (fact for fact in layout.diagram.facts if fact.origin != "user"):
        with contextlib.suppress(ValueError):
            form = parse_form(fact.form)
            for part in (part for part in form.walk() if part.head in ("Line", "Angle")):
                layout.require(*points_of(part))
            yield fact.id, form


def _is_belied(layout: Layout, mark: Term) -> bool:
    parts = [arg.args[0] if isinstance(arg, Term) and arg.head == "LengthOf" else arg for arg in mark.args]
    lines = [points_of(part) for part in parts if isinstance(part, Term) and part.head == "Line"]
    if len(parts) != 2 or list(map(len, lines)) != [2, 2]:
        return False
    short, long = sorted(layout.pixels(*ends) for ends in lines)
    return {
        "Equals": long > UNEQUAL * short,
        "Parallel": layout.skew(*lines) > ASKEW_DEGREES,
        "Perpendicular": layout.skew(*lines) < 90 - ASKEW_DEGREES,
    }.get(mark.head, False)
