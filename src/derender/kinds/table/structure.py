"""A table of text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from derender.kinds.base import Structure
from derender.scene.base import Box, Value
from derender.scene.lattice import Cell, Placed


def cell_id(row: int, column: int) -> str:
    return f"c{row}.{column}"


class Span(Value):
    """Cells that are merged into one. Its text is in the first of them, and the others are empty."""

    row: int = Field(ge=0)
    column: int = Field(ge=0)
    rows: int = Field(default=1, ge=1)
    columns: int = Field(default=1, ge=1)

    @property
    def cells(self) -> list[Cell]:
        return [(self.row + r, self.column + c) for r in range(self.rows) for c in range(self.columns)]


class Writing(Value):
    """The texts of the scene that a cell's is made of."""

    cell: Cell
    ink: tuple[str, ...]
    alternatives: tuple[str, ...] = ()
    origin: str = Field(default="picture", pattern="^(picture|user|file)$")


class Table(Placed, Structure):
    rows: tuple[tuple[str, ...], ...] = Field(min_length=1, description="From the top, all equally long.")
    spans: tuple[Span, ...] = ()
    row_lines: tuple[float, ...] = Field(
        default=(), description="Where rows meet, as shares of its height, 0 and 1 included."
    )
    column_lines: tuple[float, ...] = Field(default=(), description="The same for columns. With none, they are even.")
    writing: tuple[Writing, ...] = ()

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        rows, columns = self.shape
        if not columns or any(len(row) != columns for row in self.rows):
            raise ValueError("a table's rows are equally long, and not empty")
        if len(self.row_lines) not in (0, rows + 1) or len(self.column_lines) not in (0, columns + 1):
            raise ValueError("a table has one line more than it has rows or columns")
        if any(span.row + span.rows > rows or span.column + span.columns > columns for span in self.spans):
            raise ValueError("a span reaches outside the table")
        if len(covered := [cell for span in self.spans for cell in span.cells]) != len(set(covered)):
            raise ValueError("two spans overlap")
        return self

    @property
    def shape(self) -> Cell:
        return len(self.rows), len(self.rows[0])

    def entries(self) -> Iterator[tuple[Span, str]]:
        """Each cell that is seen, merged or not, with its text."""
        owners = {cell: span for span in self.spans for cell in span.cells}
        for r, row in enumerate(self.rows):
            for c, text in enumerate(row):
                span = owners.get((r, c)) or Span(row=r, column=c)
                if (span.row, span.column) == (r, c):
                    yield span, text

    def shares_of(self, span: Span) -> Box:
        ys, xs = (
            lines or [k / n for k in range(n + 1)]
            for lines, n in zip((self.row_lines, self.column_lines), self.shape, strict=True)
        )
        return xs[span.column], ys[span.row], xs[span.column + span.columns], ys[span.row + span.rows]
