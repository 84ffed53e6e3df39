"""The search for an answer: over readings of the labels, names for the points, constructions, and coordinates."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derender.kinds.geometry.forms import parse_form
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.belied import belied_marks
from derender.reason.geometry.constructions import constructions
from derender.reason.geometry.conventions import AS_DRAWN, AS_HEIGHT, as_drawn, dashed_heights
from derender.reason.geometry.coordinates import COORDINATES, solve_in_coordinates
from derender.reason.geometry.figures import points_of
from derender.reason.geometry.layout import Layout
from derender.reason.geometry.linear import Clash
from derender.reason.geometry.naming import letters_in, namings, renamed
from derender.reason.geometry.placing import placed
from derender.reason.geometry.question import Question
from derender.reason.geometry.rivals import Rivals
from derender.reason.geometry.sheet import Exhausted
from derender.reason.geometry.solver import Attempt, agree, attempt
from derender.scene.base import Problem

MOST_CONSTRUCTIONS, MOST_EFFORT = 16, 12_000  # and equations tried in all of them


def solve_problem(diagram: Geometry, question: Question, doubts: Sequence[Problem] = ()) -> Attempt:
    """`doubts` are the problems of the reading that the diagram comes from."""
    found = _solved(diagram, question, doubts)
    if found.value is not None or found.clash or question.obstacles or not question.goals:
        return found
    layout, heads = Layout(diagram), {part.head for form in question.terms for part in form.walk()}
    of_area = heads & {"AreaOf", "HeightOf", "BaseOf"} or any("AreaOf" in fact.form for fact in diagram.facts)
    assumed = [(form, AS_HEIGHT) for form in dashed_heights(layout)] if of_area else []
    if assumed:
        other = _solved(diagram, replace(question, statements=assumed + question.statements), doubts)
        if other.value is not None:
            return other
    if assumed := [(form, AS_DRAWN) for form in as_drawn(layout)]:
        wider = replace(question, statements=assumed + question.statements)
        if question.as_drawn:
            other = _solved(diagram, wider, doubts)
            return found if other.value is None else other
        found.if_as_drawn = attempt(diagram, wider, found.reread).value is not None
    return found


def _solved(diagram: Geometry, question: Question, doubts: Sequence[Problem]) -> Attempt:
    first = attempt(diagram, question, _first_reading(diagram, question))
    if first.value is None and (first.unused or not first.target):
        if named := _named(diagram, question):
            return Rivals(named.sheet.layout.diagram, question, doubts, named.sheet.effort).weighed(named)
        if figure := placed(diagram, question.terms):
            found = _solved(figure, question, doubts)
            found.constructed = _new_stretches(diagram, found.sheet.layout)
            return found
    rivals = Rivals(diagram, question, doubts, first.sheet.effort)
    if first.clash:
        return rivals.mended(first)
    return rivals.weighed(first if first.value is not None else _beyond_theorems(diagram, question, first))


def _first_reading(diagram: Geometry, question: Question) -> dict[str, str]:
    return belied_marks(diagram) | _asked_angles(diagram, question)


def _asked_angles(diagram: Geometry, question: Question) -> dict[str, str]:
    """If the question has an angle 7 and the figure none, a label 7 that was taken for a length is its name."""
    wanted = {f"MeasureOf({part})" for form in question.terms for part in form.walk() if part.head == "AngleName"}
    lacking = [name for name in wanted if not any(name in fact.form for fact in diagram.facts)]
    found = {
        name: [(f.id, other) for f in diagram.facts for other in f.alternatives if name in other] for name in lacking
    }
    return dict(swaps[0] for swaps in found.values() if len({id for id, _ in swaps}) == 1)


def _named(diagram: Geometry, question: Question) -> Attempt | None:
    """With the question's missing letters given to points, if every way that fits gives one answer."""
    fitting = []
    ways = namings(diagram, question.terms)
    for naming in ways:
        tried = attempt(figure := renamed(diagram, naming), question, _first_reading(figure, question))
        tried.naming = naming
        unsuited = [form for form, source in question.statements if source in tried.unusable]
        if not tried.clash and not letters_in(unsuited) & naming.keys():
            fitting.append(tried)
    fewest = min((len(tried.unused) for tried in fitting), default=0)
    fitting = [tried for tried in fitting if len(tried.unused) == fewest]
    if len(fitting) == 1 and fitting[0].value is None:
        naming = fitting[0].naming
        fitting = [_beyond_theorems(renamed(diagram, naming), question, fitting[0])]
        fitting[0].naming = naming
    values = [tried.value for tried in fitting if tried.value is not None]
    return fitting[0] if values and len(values) == len(fitting) and agree(max(values), min(values)) else None


def _beyond_theorems(diagram: Geometry, question: Question, stalled: Attempt) -> Attempt:
    """Coordinates tell whether the facts fix the goal. If they do, a construction is sought that proves it."""
    goal, sheet = stalled.target, stalled.sheet
    if goal is None or not (unique := solve_in_coordinates(stalled.quantities, goal)):
        return stalled
    asked = {point for part in question.goals[0].walk() for point in points_of(part)}
    given = {
        point
        for fact in diagram.facts
        if not stalled.unused
        for part in parse_form(fact.form).walk()
        for point in points_of(part)
    }
    given |= {point for form, _ in question.statements for part in form.walk() for point in points_of(part)}
    effort = 0
    for added in constructions(sheet, asked, given)[:MOST_CONSTRUCTIONS]:
        tried = attempt(diagram, question, stalled.reread, added)
        if tried.value is not None and agree(tried.value, unique.value):
            tried.constructed, tried.numeric = _new_stretches(diagram, tried.sheet.layout), True
            return tried
        if (effort := effort + tried.sheet.effort) > MOST_EFFORT:
            break
    with contextlib.suppress(Clash, Exhausted):
        sheet.source = ""
        sheet.state(goal.top, goal.bottom * unique.value, unique.givens, COORDINATES)
        stalled.value, stalled.support, stalled.numeric = unique.value, frozenset([len(sheet.lines) - 1]), True
    return stalled


def _new_stretches(diagram: Geometry, layout: Layout) -> tuple[tuple[str, str], ...]:
    """Those that lie within none of the diagram's own lines."""
    spans = [{line[0], *layout.between(line[0], line[-1]), line[-1]} for line in diagram.lines]
    return tuple(two for line in layout.drawn for two in pairwise(line) if not any(set(two) <= span for span in spans))
