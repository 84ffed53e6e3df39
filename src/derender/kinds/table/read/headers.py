"""Headers on several levels: a spanner is a heading over a group of columns, each of which has its own below it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from derender.kinds.table.read.cuts import Cut
from derender.kinds.table.read.draft import Draft
from derender.kinds.table.read.plan import Plan
from derender.kinds.table.read.rows import OVER_CUT, SAME_LEVEL
from derender.kinds.table.read.words import TextLine
from derender.kinds.table.structure import Span
from derender.kinds.table.values import is_value

MOST_LEVELS = 3
OFF_CENTRE = 1.6  # text heights, by which a spanner may miss the middle of its columns' writing
SAME_PLACE = 0.5  # text heights, within which two lines begin together, or a cut is a rule


def with_spanners(draft: Draft, plan: Plan, height: float) -> Draft:
    """Each spanner is merged over its columns."""
    draft = _with_header_levels(draft, height)
    for number in range(min(MOST_LEVELS - 1, len(draft.ys) - 3)):
        lower = draft.row(number + 1)
        if number and not _is_header(lower, draft.row(number + 2)):
            break
        draft = draft if plan.region.closed else draft.narrowed(number)
        upper = draft.row(number)
        free = [column for column in range(len(draft.xs) - 1) if draft.span_at((number, column)).rows == 1]
        if sum(column in free and column > 0 for column in upper) >= sum(column > 0 for column in lower):
            break
        under = next((cut for cut in plan.rows if abs(cut.at - draft.ys[number + 1]) < SAME_PLACE * height), Cut(0))
        ruled_off = under.longest > 0.9 * (draft.xs[-1] - draft.xs[0]) and not plan.region.closed
        if ruled_off and _share_of_values(lower) >= 0.5 and not _twins(draft, number + 1):
            break
        for column in sorted(column for column in upper if column in free and column > 0):
            if any(below in lower for _, below in draft.span_at((number, column)).cells) and (
                span := _extent(draft, (number, column), under, plan.columns, height)
            ):
                cells = {cell: lines for cell, lines in draft.cells.items() if cell != (number, column)}
                spans = [one for one in draft.spans if not set(one.cells) & set(span.cells)]
                draft = replace(draft, cells=cells | {span.cells[0]: upper[column]}, spans=[*spans, span])
    return draft


def _is_header(row: dict[int, list[TextLine]], below: dict[int, list[TextLine]]) -> bool:
    return _share_of_values(row) < 0.5 < _share_of_values(below)


def _share_of_values(row: dict[int, list[TextLine]]) -> float:
    return float(np.mean([is_value(lines[0].text) for column, lines in row.items() if column] or [False]))


def _with_header_levels(draft: Draft, height: float) -> Draft:
    """With no rule between two levels, they were taken for one row of wrapped headings.

    They are two if the first line is over fewer columns than the second, and runs across columns or tells twins apart.
    """
    cells = {column: lines for column, lines in draft.row(0).items() if not any(line.angle for line in lines)}
    top = min((lines[0].middle for lines in cells.values()), default=0)
    upper = {column: lines[0] for column, lines in cells.items() if lines[0].middle < top + SAME_LEVEL * height}
    lower = [line for lines in cells.values() for line in lines if line.middle > top + 2 * SAME_LEVEL * height]
    spanners = [line for column, line in upper.items() if column]
    names = [line.text for line in lower]
    twins = len(set(names)) < len(names) and len(spanners) < len(names)
    across = any(draft.span_at((0, column)).columns > 1 and len(cells[column]) > 1 for column in upper)
    if not (spanners and lower and (twins or across)):
        return draft
    cut = (max(line.box[3] for line in upper.values()) + min(line.box[1] for line in lower)) / 2
    return draft.split(0, [float(cut)], OVER_CUT * height)


def _extent(draft: Draft, cell: tuple[int, int], under: Cut, walls: Sequence[Cut], height: float) -> Span | None:
    """By the short rule under it; or else the widest run of columns that it is centred on, or flush with."""
    number, own, lines = cell[0], draft.span_at(cell), draft.cells[cell]
    left, right = min(line.box[0] for line in lines), max(line.box[2] for line in lines)
    first, last = _room(draft, own, walls)
    ends = _writing_ends(draft, number + 1)
    runs = [
        (a, b)
        for a, b in product(range(first, own.column + 1), range(own.column + own.columns - 1, last + 1))
        if a in ends and b in ends and not _twins(draft, number + 1, range(a, b + 1))
    ]
    stretches = [] if under.drawn is None else under.drawn.tolist()
    short = [(x0, x1) for x0, x1 in stretches if x0 < (left + right) / 2 < x1 and x0 > draft.xs[1] - 2 * height]
    ruled = [(a, b) for a, b in runs for x0, x1 in short if x0 < np.mean(ends[a]) and np.mean(ends[b]) < x1]
    centred = [
        (a, b) for a, b in ruled or runs if abs(ends[a][0] + ends[b][1] - left - right) < 2 * OFF_CENTRE * height
    ]
    flush = [
        (a, b)
        for a, b in ruled or runs
        if abs(ends[a][0] - left) < SAME_PLACE * height and (ruled or _twins(draft, number + 1))
    ]
    fitting = centred if any(b > a for a, b in centred) else flush or ruled
    a, b = max(fitting, key=lambda run: run[1] - run[0], default=(0, 0))
    return Span(row=number, column=a, columns=b - a + 1) if b > a else None


def _twins(draft: Draft, number: int, among: range | None = None) -> bool:
    """Whether two columns have one heading in that row, so that only a spanner tells them apart."""
    names = [lines[0].text for column, lines in draft.row(number).items() if among is None or column in among]
    return len(set(names)) < len(names)


def _room(draft: Draft, own: Span, walls: Sequence[Cut]) -> tuple[int, int]:
    """The first and the last column that a heading may take: up to another or an upright rule."""
    below, y = draft.row(own.row + 1), (draft.ys[own.row] + draft.ys[own.row + 1]) / 2

    def is_open(column: int, wall: int) -> bool:
        drawn = walls[wall].drawn
        walled = drawn is not None and bool(((drawn[:, 0] < y) & (y < drawn[:, 1])).any())
        return column in below and draft.span_at((own.row, column)).cells[0] not in draft.cells and not walled

    first, last = own.column, own.column + own.columns - 1
    while first > 1 and is_open(first - 1, first):
        first -= 1
    while last < len(draft.xs) - 2 and is_open(last + 1, last + 1):
        last += 1
    return first, last


def _writing_ends(draft: Draft, start: int) -> dict[int, tuple[float, float]]:
    """Where each column's writing begins and ends, from a row down."""
    merged = {span.cells[0] for span in draft.spans if span.columns > 1}
    ends: dict[int, tuple[float, float]] = {}
    for (row, column), lines in draft.cells.items():
        for line in lines if row >= start and (row, column) not in merged else ():
            low, high = ends.get(column, (np.inf, -np.inf))
            ends[column] = min(low, line.box[0]), max(high, line.box[2])
    return ends
