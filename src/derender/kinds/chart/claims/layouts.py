"""The ways in which rows of cells may be a chart's table: long, wide or transposed, with a header or without."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from derender.kinds.chart.formats.tables import EXTRAS, SPAN
from derender.sources.sheets import Row, is_blank, to_number

_EXTRA = re.compile(rf"(.+) ({'|'.join((*EXTRAS, *SPAN))})")
_SPACED = str.maketrans("01", " \t")
# A wider table with no known header is not searched for columns of series, x and y.
MOST_LONG_COLUMNS = 3
LONG_HEADER = {"series", "x", "y"}
MOST_TITLE_ROWS = 3
MOST_LABEL_COLUMNS = 5


class Cell(NamedTuple):
    line: int | None
    text: str
    place: tuple[int, int] = (0, 0)  # its row and column as the claim has them


class Entry(NamedTuple):
    line: int | None
    x: str
    fields: dict[str, str]  # y, and any of the extras


Claimed = dict[str, list[Entry]]  # by the series' name
Grid = Sequence[Sequence[Cell]]


class Layout(NamedTuple):
    series: Claimed
    x: Cell  # the heading of what is taken for x. With no header, its text is empty.
    values: Sequence[Cell]  # the other headings


def data_rows(claim: list[Row]) -> list[Row]:
    """A claim is about the data. A long table marks the rows that are something else."""
    if not claim or "role" not in claim[0].cells:
        return claim
    column = claim[0].cells.index("role")
    return [row for row in claim if not {"fit", "reference", "individual"} & set(row.cells[column : column + 1])]


def layouts(rows: Sequence[Row]) -> Iterator[Layout]:
    """The likeliest first. Only the chart can tell which is meant."""
    grid = [[Cell(row.line, cell, (r, c)) for c, cell in enumerate(row.cells)] for r, row in enumerate(rows)]
    if LONG_HEADER.issubset(cell.text.casefold() for cell in grid[0]):  # which says what each column is
        yield from (layout for layout in _layouts(grid, True) if layout.series)
        return
    for body, headed in _bodies(grid):
        for turned in (body, [list(column) for column in zip(*body, strict=True)]):
            for table in (turned, *_without_index(turned), *_by_labels(turned)):
                if len(table[0]) > 1:
                    yield from (layout for layout in _layouts(table, headed) if layout.series)


def _bodies(grid: list[list[Cell]]) -> Iterator[tuple[Grid, bool]]:
    """Titles and notes may hold the delimiter. What was dropped may have been the header, so the rest must have one."""
    while len(grid) > 2 and re.match(r"(?i)\W*(sources?|notes?)\b", grid[-1][0].text) and not _has_values(grid[-1]):
        grid = grid[:-1]
    yield grid, False
    if not grid[0][-1].text:  # R writes no cell over the labels.
        yield [[grid[0][-1]._replace(place=(0, -1)), *grid[0][:-1]], *grid[1:]], True
    for k, row in enumerate(grid[: min(MOST_TITLE_ROWS, len(grid) - 2)], 1):
        if row[-1].text and _has_values(grid[k]):
            return
        yield grid[k:], True


def _has_values(row: Sequence[Cell]) -> bool:
    return any(_is_number(cell.text) for cell in row[1:])


def _without_index(grid: Grid) -> Iterator[Grid]:
    """pandas and R write the row numbers in a first column with no name."""
    numbers = [row[0].text for row in grid[1:]]
    counted = any(numbers == [str(k + start) for k in range(len(numbers))] for start in (0, 1))
    if counted and grid[0][0].text.casefold() in ("", "#", "index", "unnamed: 0"):
        yield [row[1:] for row in grid]


def _by_labels(grid: Grid) -> Iterator[Grid]:
    """The labels may be in any column, beside others that hold only remarks."""
    columns = range(len(grid[0]))
    worded = [k for k in columns if not any(_is_number(row[k].text) for row in grid[1:])]
    valued = sorted(set(columns) - set(worded))
    # Labels such as years look like values, so every column of a narrow table gets its turn.
    for label in [*worded, *valued * (len(columns) <= MOST_LABEL_COLUMNS)][:MOST_LABEL_COLUMNS]:
        if (order := [label, *(k for k in valued if k != label)]) != list(columns):
            yield [[row[k] for k in order] for row in grid]


def _layouts(grid: Grid, headed: bool) -> Iterator[Layout]:
    header = [cell.text.casefold() for cell in grid[0]]
    if LONG_HEADER.issubset(header):
        fields = {name: header.index(name) for name in ("y", *EXTRAS, *SPAN) if name in header}
        yield _long(grid, header.index("series"), header.index("x"), fields)
        return
    yield _wide(grid[0], grid[1:])
    if not headed and all(_is_number(cell.text) for cell in grid[0][1:]):
        yield _wide([cell._replace(text="") for cell in grid[0]], grid)
    if len(header) == MOST_LONG_COLUMNS:
        for series, x, y in ((0, 1, 2), (1, 0, 2), (2, 0, 1)):
            if len({row[series].text for row in grid[1:]}) < len(grid) - 1:
                yield _long(grid, series, x, {"y": y})


@lru_cache(maxsize=4096)
def _is_number(text: str) -> bool:
    return any(to_number(text, point) for point in ".,")


def _long(grid: Grid, series: int, x: int, fields: dict[str, int]) -> Layout:
    claimed: Claimed = defaultdict(list)
    for row in grid[1:]:
        if given := {name: row[k].text for name, k in fields.items() if not is_blank(row[k].text)}:
            claimed[row[series].text].append(Entry(row[x].line, row[x].text, given))
    return Layout(dict(claimed), grid[0][x], [grid[0][fields["y"]]])


def _wide(header: Sequence[Cell], rows: Grid) -> Layout:
    columns: dict[str, dict[str, int]] = {}
    owners: dict[str, str] = {}  # each series, by its name without a unit
    for k, name in enumerate((cell.text for cell in header[1:]), 1):
        extra = _EXTRA.fullmatch(name)
        if extra and (owner := owners.get(extra[1].partition(" (")[0])):
            columns[owner][extra[2]] = k
        else:
            # White space keeps two columns of one name apart, and does not count when names are compared.
            name += f"{k:b}".translate(_SPACED) * (name in columns)
            columns[name] = {"y": k}
            owners.setdefault(name.partition(" (")[0], name)
    claimed: Claimed = defaultdict(list)
    for name, fields in columns.items():
        for row in rows:
            if given := {field: row[k].text for field, k in fields.items() if not is_blank(row[k].text)}:
                claimed[name].append(Entry(row[fields["y"]].line, row[0].text, given))
    return Layout(dict(claimed), header[0], header[1:])
