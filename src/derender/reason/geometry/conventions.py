"""What a figure leaves unmarked for its reader to assume. Each assumption is a step of the proof, and is reported."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derender.kinds.geometry.forms import Term, parse_form, term
from derender.reason.geometry.layout import Layout, corners_of, sides_of
from derender.reason.geometry.rereading import label_of

AS_HEIGHT, AS_DRAWN = "a dashed line with a length is a height", "the figure is as it is drawn"
DRAWN_SO_DEGREES, DRAWN_EQUAL = 2.0, 1.04  # what a ruled figure may be out by


def _square(a: str, vertex: str, b: str) -> Term:
    return term("Perpendicular", term("Line", a, vertex), term("Line", vertex, b))


def dashed_heights(layout: Layout) -> Iterator[Term]:
    """In a problem of area, a height is dashed in and given a length, and its right angle often goes unmarked."""
    labels = [label_of(parse_form(fact.form)) for fact in layout.diagram.facts]
    measured = {frozenset(label.part.args) for label in labels if label}
    for ends in (ends for ends in layout.diagram.dashed if frozenset(ends) in measured):
        for top, foot in (ends, ends[::-1]):
            for side in layout.rays(foot, drawn=True):
                if abs(layout.spread(top, foot, side) - 90) < DRAWN_SO_DEGREES:
                    yield _square(top, foot, side)


def as_drawn(layout: Layout) -> Iterator[Term]:
    """Right angles, parallels and regular polygons by their look. This is only for a question that allows it."""
    for first, second in combinations(layout.drawn, 2):
        skew, shared = layout.skew(first, second), set(first) & set(second)
        if shared and skew > 90 - DRAWN_SO_DEGREES:
            foot = shared.pop()
            yield _square(
                first[-1] if first[0] == foot else first[0], foot, second[-1] if second[0] == foot else second[0]
            )
        elif not shared and skew < DRAWN_SO_DEGREES and layout.off_line(first[0], second[0], second[-1]) > 5:
            yield term("Parallel", term("Line", first[0], first[-1]), term("Line", second[0], second[-1]))
    for outline in (outline for outline in layout.loops[1] if len(outline) > 4):
        sides = [layout.pixels(*side) for side in sides_of(outline)]
        angles = [layout.sweep(*corner) for corner in corners_of(outline)]
        if max(sides) < DRAWN_EQUAL * min(sides) and max(angles) - min(angles) < 2 * DRAWN_SO_DEGREES:
            yield term("Regular", term("Polygon", *outline))
