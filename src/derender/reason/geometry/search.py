"""The search for an answer: over readings of the labels, names for the points, constructions, and coordinates."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derender.kinds.geometry.forms import parse_form
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.constructions import constructions
from derender.reason.geometry.coordinates import COORDINATES, solve_in_coordinates
from derender.reason.geometry.figures import points_of
from derender.reason.geometry.layout import Layout
from derender.reason.geometry.linear import Clash
from derender.reason.geometry.naming import namings, renamed
from derender.reason.geometry.polynomial import decimal
from derender.reason.geometry.question import Question
from derender.reason.geometry.rereading import SET_ASIDE, Doubt, runners_up
from derender.reason.geometry.sheet import Exhausted
from derender.reason.geometry.solver import Attempt, attempt, trace
from derender.scene.base import Problem

MOST_REREADINGS, MOST_REREAD_LABELS = 40, 2
MOST_CONSTRUCTIONS, MOST_EFFORT = 16, 12_000  # and equations tried in all of them
SAME = 1e-3  # a relative difference between answers that agree


def solve_problem(diagram: Geometry, question: Question, doubts: Sequence[Problem] = ()) -> Attempt:
    """`doubts` are the problems of the reading that the diagram comes from."""
    first = _reread(diagram, question, attempt(diagram, question, _asked_angles(diagram, question)))
    if first.value is None and (first.unused or not first.target) and (named := _named(diagram, question)):
        return named
    if first.value is None and not first.clash:
        first = _beyond_theorems(diagram, question, first)
    if first.value is not None and not first.rival:
        first.rival = _rival(diagram, question, first, doubts)
    return first


def _agree(first: float, second: float) -> bool:
    return abs(first - second) < SAME * abs(first) + 1e-9


def _asked_angles(diagram: Geometry, question: Question) -> dict[str, str]:
    """If the question has an angle 7 and the figure none, a label 7 that was taken for a length is its name."""
    forms = [*(form for form, _ in question.statements), *question.goals]
    wanted = {f"MeasureOf({part})" for form in forms for part in form.walk() if part.head == "AngleName"}
    lacking = [name for name in wanted if not any(name in fact.form for fact in diagram.facts)]
    found = {
        name: [(f.id, other) for f in diagram.facts for other in f.alternatives if name in other] for name in lacking
    }
    return dict(swaps[0] for swaps in found.values() if len({id for id, _ in swaps}) == 1)


def _named(diagram: Geometry, question: Question) -> Attempt | None:
    """With the question's missing letters given to points, if every way that fits gives one answer."""
    fitting = []
    ways = namings(diagram, [*(form for form, _ in question.statements), *question.goals])
    for naming in ways:
        tried = attempt(figure := renamed(diagram, naming), question, _asked_angles(figure, question))
        tried.naming = naming
        fitting += [] if tried.clash else [tried]
    fewest = min((len(tried.unused) for tried in fitting), default=0)
    fitting = [tried for tried in fitting if len(tried.unused) == fewest]
    if len(fitting) == 1 and fitting[0].value is None:
        naming = fitting[0].naming
        fitting = [_beyond_theorems(renamed(diagram, naming), question, fitting[0])]
        fitting[0].naming = naming
    values = [tried.value for tried in fitting if tried.value is not None]
    return fitting[0] if values and len(values) == len(fitting) and _agree(max(values), min(values)) else None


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
        if tried.value is not None and _agree(tried.value, unique.value):
            stretches = (two for line in tried.sheet.layout.drawn for two in pairwise(line))
            tried.constructed = tuple(two for two in stretches if _is_new(two, diagram, tried.sheet.layout))
            return tried
        if (effort := effort + tried.sheet.effort) > MOST_EFFORT:
            break
    with contextlib.suppress(Clash, Exhausted):
        sheet.source = ""
        sheet.state(goal.top, goal.bottom * unique.value, unique.givens, COORDINATES)
        stalled.value, stalled.support = unique.value, frozenset([len(sheet.lines) - 1])
    return stalled


def _is_new(stretch: tuple[str, str], diagram: Geometry, layout: Layout) -> bool:
    """Whether it lies within none of the diagram's own lines."""
    spans = ({line[0], *layout.between(line[0], line[-1]), line[-1]} for line in diagram.lines)
    return not any(set(stretch) <= span for span in spans)


def _rival(diagram: Geometry, question: Question, found: Attempt, doubts: Sequence[Problem]) -> str:
    """Another reading of a doubtful label that fits the other facts and gives another answer, in words."""
    assert found.value is not None
    boxes = {doubt.box for doubt in doubts}
    for fact in (fact for fact in diagram.facts if fact.box in boxes and fact.id not in found.reread):
        for form in fact.alternatives[:1]:
            other = attempt(diagram, question, found.reread | {fact.id: form})
            if other.value is not None and not _agree(found.value, other.value):
                return f"{fact.form} may be {form}, which gives {decimal(other.value)} and not {decimal(found.value)}"
    return ""


def _reread(diagram: Geometry, question: Question, first: Attempt) -> Attempt:
    """If the facts clash, the labels in the clash are read in other ways, and at the last set aside, one at a time.

    A rereading is taken only if every one of its rank that gives an answer gives the same.
    """
    waiting, tried = [first], 0
    while waiting and waiting[0].clash and len(waiting[0].reread) < MOST_REREAD_LABELS + len(first.reread):
        failed = waiting.pop(0)
        for swaps in _rereadings(diagram, failed):
            others = [attempt(diagram, question, failed.reread | swap) for swap in swaps[: MOST_REREADINGS - tried]]
            tried += len(others)
            if values := [other.value for other in others if other.value is not None]:
                agree = _agree(max(values), min(values)) and len(others) == len(swaps)
                return next(other for other in others if other.value is not None) if agree else first
            waiting += [other for other in others if other.clash]
    return first


def _rereadings(diagram: Geometry, failed: Attempt) -> Iterator[list[dict[str, str]]]:
    """The runners-up of the facts in a clash, rank by rank, and then each of those facts set aside."""
    blamed = {
        failed.sheet.lines[step].source
        for step in trace(failed.sheet, failed.clash.support if failed.clash else frozenset())
    }
    facts = [fact for fact in diagram.facts if fact.id in blamed and fact.id not in failed.reread]
    if isinstance(failed.clash, Doubt):
        yield [{fact.id: form} for fact in facts for form in fact.alternatives[:1]]
        return
    if any(fact.alternatives for fact in facts):
        yield [{fact.id: form} for fact in facts for form in fact.alternatives[:1]]
        yield [{fact.id: form} for fact in facts for form in fact.alternatives[1:]]
    else:
        yield [{fact.id: form} for fact in facts for form in runners_up(fact, failed.sheet.layout)]
    yield [{fact.id: SET_ASIDE} for fact in facts if fact.form.startswith("Equals")]
    angles = [
        fact.id for fact in diagram.facts if fact.form.startswith("Equals(MeasureOf(Angle") and fact.form[-2].isdigit()
    ]
    if not failed.reread and len(angles) > 1 and blamed & set(angles):
        yield [dict.fromkeys(angles, SET_ASIDE)]
