"""A user's corrections to marks. They are made in pixels, so the values and the checks follow from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derender.kinds.chart.hints import PointHint
from derender.kinds.chart.marks.model import Mark, Marks, Trace, along, place_at
from derender.scene.base import Problem

REACH_PX = 8.0  # from a hint to the mark that it means
GIVEN_ERROR_PX = 0.5


def edited(proposal: Marks, hints: Sequence[PointHint]) -> tuple[Marks, list[Problem]]:
    """Each hint is applied to what those before it have left."""
    traces, problems, upright = list(proposal.traces), [], proposal.upright
    for hint in hints:
        at = complex(*hint.at)
        gaps = [(abs(mark.at - at), k, n) for k, trace in enumerate(traces) for n, mark in enumerate(trace.marks)]
        gap, k, n = min(gaps, default=(REACH_PX + 1, 0, 0))
        if gap > REACH_PX:
            box = at.real - REACH_PX, at.imag - REACH_PX, at.real + REACH_PX, at.imag + REACH_PX
            problems.append(Problem(code="unused_hint", message="A hint names a point where there is none.", box=box))
            continue
        old = traces[k].marks[n]
        new = hint.to and _put(old, complex(*hint.to), traces[k], upright, hint.add)
        traces[k] = _with(traces[k], n, new, hint.add, upright)
        if not hint.add and old.base is not None and traces[k].stacked:
            traces = [_restacked(trace, old.at, new.at if new else old.base) for trace in traces]
    return replace(proposal, traces=tuple(trace for trace in traces if trace.marks)), problems


def _put(old: Mark, to: complex, trace: Trace, upright: bool, add: bool) -> Mark:
    """A bar or a box stays in its column, unless it is a new one."""
    if trace.sort in ("bar", "box") and not add:
        to = place_at(along(old.at, upright), along(to, not upright), upright)
    slid = old.moved(place_at(along(to - old.at, upright), 0, upright))
    trimmings = {"whiskers": (), "outliers": (), "gap": False} if add else {}
    return replace(slid, at=to, error=GIVEN_ERROR_PX, hidden=False, given=True, **trimmings)  # type: ignore[arg-type]


def _with(trace: Trace, n: int, new: Mark | None, add: bool, upright: bool) -> Trace:
    marks = list(trace.marks)
    if new and add:
        steps = [along(b.at - a.at, upright) for a, b in pairwise(marks)]
        marks.insert(n + 1, new)
        if all(step >= 0 for step in steps):  # A loop keeps the order of its path.
            marks.sort(key=lambda mark: along(mark.at, upright))
    else:
        marks[n : n + 1] = [new] if new else []
    return replace(trace, marks=tuple(marks))


def _restacked(trace: Trace, old: complex, new: complex) -> Trace:
    """The part that stood on a mark now stands on its new end."""
    stood = (mark.base is not None and abs(mark.base - old) < 1 for mark in trace.marks)
    marks = (replace(mark, base=new) if on else mark for mark, on in zip(trace.marks, stood, strict=True))
    return replace(trace, marks=tuple(marks))
