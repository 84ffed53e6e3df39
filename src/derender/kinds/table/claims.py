"""Someone else's table, judged against the one that was read."""

from __future__ import annotations

import csv
import re
import unicodedata
from difflib import SequenceMatcher
from itertools import zip_longest

from derender.kinds.base import Figure
from derender.kinds.reasoning import Difference, Judgement
from derender.kinds.table.elements import decimal_mark
from derender.kinds.table.formats.html_table import read_html
from derender.kinds.table.structure import Span, Table, cell_id
from derender.sources.sheets import Row, decimal_marks, read_rows, to_number

MOST_DIFFERENCES = 1000


def parse_claim(text: str) -> list[Row]:
    rows = read_html(text) if re.search(r"(?i)<table\b", text) else _with_sparse_ends(read_rows(text), text)
    if len(rows) < 2:
        raise ValueError("it has only one row")
    return rows


def claim_of(figure: Figure[Table]) -> list[Row]:
    rows, columns = _used(figure.structure)
    return [Row(None, [figure.structure.rows[r][c] for c in columns]) for r in rows]


def judge(figure: Figure[Table], claim: list[Row], tolerance: float) -> Judgement:
    """Rows are matched in order. Rows and columns that are wholly empty do not count."""
    table, differences, matched = figure.structure, list[Difference](), 0
    rows, columns = _used(table)
    columns, notes = _as_headed(table, rows, columns, claim)
    ours, theirs = (
        [tuple(_key(table.rows[r][c]) for c in columns) for r in rows],
        [tuple(map(_key, row.cells)) for row in claim],
    )
    owners = {cell: span for span in table.spans for cell in span.cells}
    points = decimal_mark(table.rows), decimal_marks(cell for row in claim for cell in row.cells)
    for _, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        for r, row in zip_longest(rows[a:b], claim[c:d]):
            if row is None:
                box = table.box_of(table.shares_of(Span(row=r, column=0, columns=table.shape[1])))
                differences.append(Difference(type="missing", message=f"The claim lacks row {r}.", box=box))
            elif r is None:
                differences += [Difference(type="extra", message="The picture has no such row.", line=row.line)] * (
                    row.line is None or row.line > 0
                )
            else:
                for column, claimed in zip_longest(columns, row.cells):
                    span = None if column is None else owners.get((r, column)) or Span(row=r, column=column)
                    found = _difference(table, span, (r, column), claimed or "", points, tolerance)
                    differences += [found.model_copy(update={"line": row.line and abs(row.line)})] if found else []
                    matched += not found and bool(claimed)
    return Judgement(matched, differences[:MOST_DIFFERENCES], notes)


def _with_sparse_ends(rows: list[Row], text: str) -> list[Row]:
    """A first or last row with one cell is taken for a title or a note, but may be the table's own.

    Such rows are put back with their lines negative, which says that the picture need not have them.
    """
    lines = text.split("\n")
    if rows[0].line is None or rows[-1].line is None:
        return rows

    def sparse(number: int) -> list[Row]:
        line = lines[number - 1].strip("\r ")
        for mark in ",;\t|":
            cells = next(
                csv.reader([line[1:-1] if mark == "|" and line[:1] + line[-1:] == "||" else line], delimiter=mark), []
            )
            if len(cells) == len(rows[0].cells) and any(re.search(r"\w", cell) for cell in cells):
                return [Row(-number, [cell.strip() for cell in cells])]
        return []

    before, after = (
        range(max(rows[0].line - 3, 1), rows[0].line),
        range(rows[-1].line + 1, min(len(lines), rows[-1].line + 3) + 1),
    )
    ends = [
        [row for number in numbers if len(lines[number - 1]) < 10_000 for row in sparse(number)]
        for numbers in (before, after)
    ]
    return [*ends[0], *rows, *ends[1]]


def _used(table: Table) -> tuple[list[int], list[int]]:
    return [r for r, row in enumerate(table.rows) if any(row)], [
        c for c, column in enumerate(zip(*table.rows, strict=True)) if any(column)
    ]


def _as_headed(table: Table, rows: list[int], columns: list[int], claim: list[Row]) -> tuple[list[int], list[str]]:
    """The columns in the claim's order, if its first row has the same headings in another."""
    ours = {_key(table.rows[rows[0]][column]): column for column in columns} if rows else {}
    theirs = [_key(cell) for row in claim[:1] for cell in row.cells]
    if len(ours) != len(columns) or sorted(theirs) != sorted(ours) or theirs == list(ours):
        return columns, []
    return [ours[key] for key in theirs], ["The claim has the columns in another order."]


def _key(text: str) -> str:
    return re.sub(
        r"\s", "", unicodedata.normalize("NFKC", text).translate(str.maketrans("−–—’“”", '---\'""'))
    ).casefold()


def _difference(
    table: Table, span: Span | None, cell: tuple[int, int], claimed: str, points: tuple[str, str], tolerance: float
) -> Difference | None:
    """A merged cell's text may be claimed in its first cell alone, or in all of them."""
    if span is None:
        return (
            Difference(type="extra", message=f'The picture has no column for "{claimed}".', claimed=claimed)
            if claimed
            else None
        )
    shown = table.rows[span.row][span.column]
    if _key(claimed) == _key(shown) or (not claimed and cell != span.cells[0]):
        return None
    ours, numbers = to_number(shown, points[0]), [to_number(claimed, point) for point in points[1]]
    if ours and any(
        one
        and abs(one.value * one.factor - ours.value * ours.factor)
        <= (tolerance + 1e-12) * abs(ours.value * ours.factor)
        for one in numbers
    ):
        return None
    message, box = (
        f'Row {cell[0]}, column {cell[1]} is "{shown}", not "{claimed}".',
        table.box_of(table.shares_of(span)),
    )
    return Difference(
        type="value" if claimed else "missing",
        message=message,
        element=cell_id(*span.cells[0]),
        box=box,
        claimed=claimed,
        shown=shown,
    )
