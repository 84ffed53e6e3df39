"""A table whose text has been read, while its rows and merged cells may still change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from derender.kinds.table.read.words import TextLine
from derender.kinds.table.structure import Span
from derender.scene.lattice import Cell


@dataclass(frozen=True, eq=False)
class Draft:
    """It lies in its view's pixels."""

    xs: list[float]
    ys: list[float]
    cells: dict[Cell, list[TextLine]]
    spans: list[Span]

    def row(self, number: int) -> dict[int, list[TextLine]]:
        """The written cells that start in a row, by their column."""
        return {column: lines for (row, column), lines in self.cells.items() if row == number}

    def span_at(self, cell: Cell) -> Span:
        return next((span for span in self.spans if cell in span.cells), Span(row=cell[0], column=cell[1]))

    def split(self, number: int, cuts: Sequence[float], slack: float) -> Draft:
        """With a row cut at those heights. A lone line that lies more than `slack` across a cut spans the new rows."""
        added = len(cuts)
        cells = {(row + added * (row > number), column): lines for (row, column), lines in self.cells.items()}
        spans = []
        for span in self.spans:
            through = span.row <= number < span.row + span.rows and span.rows > 1
            update = {"row": span.row + added * (span.row > number), "rows": span.rows + added * through}
            spans.append(span.model_copy(update=update))
        for column, lines in self.row(number).items():
            own = self.span_at((number, column))
            if own.rows > 1:
                continue
            del cells[number, column]
            spans = [span for span in spans if span != own]
            crossed = any(line.box[1] + slack < cut < line.box[3] - slack for line in lines for cut in cuts)
            if crossed and len(lines) == 1:
                cells[number, column] = lines
                spans.append(own.model_copy(update={"rows": added + 1}))
                continue
            for line in lines:
                cells.setdefault((number + int(np.searchsorted(cuts, line.middle)), column), []).append(line)
            if own.columns > 1:
                spans += [own.model_copy(update={"row": row}) for row in range(number, number + added + 1)]
        parted = Draft(self.xs, [*self.ys[: number + 1], *cuts, *self.ys[number + 1 :]], cells, spans)
        return reduce(Draft.narrowed, range(number, number + added + 1), parted)

    def narrowed(self, number: int) -> Draft:
        """With each cell that is merged along a row cut down to the columns that its writing reaches."""
        cells, spans = dict(self.cells), [span for span in self.spans if span.row != number or span.rows > 1]
        for span in [span for span in self.spans if span not in spans and span.cells[0] in cells]:
            lines = cells.pop(span.cells[0])
            reached = np.searchsorted(self.xs, [x for line in lines for x in line.box[::2]]) - 1
            first, last = np.clip([reached.min(), reached.max()], span.column, span.column + span.columns - 1).tolist()
            cells[number, first] = lines
            spans = [*spans, Span(row=number, column=first, columns=last - first + 1)] if last > first else spans
        return Draft(self.xs, self.ys, cells, spans)
