"""Settling a table's rows by what its cells say. Rules part groups of rows, and a gap may be inside a wrapped cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.table.read.draft import Draft
from derender.kinds.table.read.plan import Plan
from derender.kinds.table.read.words import TextLine
from derender.kinds.table.structure import Span
from derender.kinds.table.values import are_stacked_values

# In text heights:
SAME_LEVEL = 0.6  # between the middles of two lines of one row
OVER_CUT = 0.25  # by which a line may pass a cut and still be on one side of it
WIDEST_SPACE = 0.6


def split_stacked_values(draft: Draft, height: float) -> Draft:
    """A row in which a cell holds one value over another is as many rows."""
    for number in reversed(range(len(draft.ys) - 1)):
        cells = [lines for column, lines in draft.row(number).items() if draft.span_at((number, column)).rows == 1]
        stacks = [lines for lines in cells if are_stacked_values([line.text for line in lines])]
        if stacks:
            levels = _levels([line.middle for lines in stacks for line in lines], height)
            levels = _levels([*levels, *_headings(cells, levels, height)], height)
            draft = draft.split(number, _cuts_between(levels, cells, height), OVER_CUT * height)
    return draft


def _levels(middles: Sequence[float], height: float) -> list[float]:
    ordered = np.sort(middles)
    return [
        float(part.mean()) for part in np.split(ordered, np.flatnonzero(np.diff(ordered) > SAME_LEVEL * height) + 1)
    ]


def _headings(cells: Sequence[Sequence[TextLine]], levels: Sequence[float], height: float) -> list[float]:
    """The levels at which a name begins with no value beside it, as a heading in the stub does."""
    longer = (line for lines in cells if len(lines) > len(levels) for line in lines if line.text[:1].isupper())
    return [
        line.middle for line in longer if min(abs(line.middle - level) for level in levels) > 2 * SAME_LEVEL * height
    ]


def _cuts_between(levels: Sequence[float], cells: Sequence[Sequence[TextLine]], height: float) -> list[float]:
    """Halfway, but under any line that goes on from the row above."""
    going_on = [line.middle for lines in cells for line in lines[1:] if line.text[:1].islower()]
    cuts = []
    for upper, lower in pairwise(levels):
        cuts.append((max([upper, *(at for at in going_on if at < lower - 2 * SAME_LEVEL * height)]) + lower) / 2)
    return cuts


def with_row_groups(draft: Draft, plan: Plan) -> Draft:
    """A name that stands alone in the stub, in the middle of the rows between two rules, is merged over them."""
    ruled = [draft.ys.index(cut.at) for cut in plan.rows if cut.drawn is not None and cut.at in draft.ys]
    for top, bottom in pairwise(sorted({0, *ruled, len(draft.ys) - 1})):
        own = [(row, 0) for row in range(top, bottom) if (row, 0) in draft.cells]
        if ruled and len(own) == 1 and top < own[0][0] and draft.span_at(own[0]).columns == 1:
            old, span = draft.span_at(own[0]), Span(row=top, column=0, rows=bottom - top)
            if old.row - top == bottom - old.row - old.rows:
                cells = {span.cells[0] if cell == own[0] else cell: lines for cell, lines in draft.cells.items()}
                others = [one for one in draft.spans if not set(one.cells) & set(span.cells)]
                draft = replace(draft, cells=cells, spans=[*others, span])
    return draft


def join_wrapped(draft: Draft, plan: Plan, height: float) -> Draft:
    """Where rows are as close as lines, a row that only goes on with the sentences above it is part of that row."""
    cells: dict[tuple[int, int], list[TextLine]] = {}
    ys, numbers = [draft.ys[0]], []
    merged = {cell[0] for span in draft.spans for cell in span.cells}
    stub = (lines for (row, column), lines in draft.cells.items() if not column and row not in merged)
    stub_end = max((line.box[2] for lines in stub for line in lines), default=0)
    for row in range(plan.shape[0]):
        own = draft.row(row)
        above = {column: cells.get((len(ys) - 2, column)) for column in own}
        goes_on = all(
            (before := above[column])
            and (_overflows(before[-1], lines[0], stub_end, height) if column == 0 else _goes_on(before[-1], lines[0]))
            for column, lines in own.items()
        )
        unruled = plan.rows[row].drawn is None and not merged & {row, row - 1}
        if own and goes_on and len(own) <= max(1, plan.shape[1] / 2) and unruled:
            ys.pop()
        ys.append(draft.ys[row + 1])
        numbers.append(len(ys) - 2)
        for column, lines in own.items():
            cells[numbers[-1], column] = cells.get((numbers[-1], column), []) + lines
    return Draft(draft.xs, ys, cells, [span.model_copy(update={"row": numbers[span.row]}) for span in draft.spans])


def _goes_on(before: TextLine, line: TextLine) -> bool:
    return " " in before.text and line.text[:1].islower()


def _overflows(before: TextLine, line: TextLine, end: float, height: float) -> bool:
    """A name in the stub may begin in lower case, so it goes on only if its first word had no room above."""
    word = (line.box[2] - line.box[0]) * len(line.text.partition(" ")[0]) / max(len(line.text), 1)
    full = before.text.count(" ") > 1 and before.box[2] + WIDEST_SPACE * height + word > end
    return bool(full and line.text and not line.text[0].isupper())
