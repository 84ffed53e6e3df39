"""The tables of Word and PowerPoint, from their XML."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from xml.etree.ElementTree import Element

import shapely

from derender.scene.words import one_line
from derender.sources.embedded.model import StoredTable
from derender.sources.limits import InputError
from derender.sources.markup import local_name
from derender.sources.office.attributes import YES, child, children, value, whole_number
from derender.sources.office.geometry import SQUARE, Region
from derender.sources.office.workbook import MOST_CELLS

MOST_COLUMNS = 1000
# A box over a cell's words leaves its margins bare, and one that only grazes a cell hides none of them.
LEAST_SHOWN = 0.85  # of a cell's area
_BREAKS = ("p", "br", "cr", "tab")
_RAISED, _LOWERED = str.maketrans("0123456789-+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"), str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

Slots = list[list[tuple[int, int]]]  # for each place of the grid, the place at which its cell starts


def text_in(element: Element | None, hidden: Collection[Element] = ()) -> str:
    """On one line. Raised digits become superscripts, so that 10³ is not 103."""

    def pieces(part: Element) -> Iterator[str]:
        name = local_name(part.tag)
        if part in hidden or name in ("Fallback", "pPr") or child(part, "rPr/noFill") is not None:
            return
        if name == "t":
            yield part.text or ""
        inner = "".join(piece for one in part for piece in pieces(one))
        shift = value(child(part, "rPr/vertAlign")) or value(child(part, "rPr"), "baseline")
        if name == "r" and shift not in ("", "0", "baseline"):
            inner = inner.translate(_LOWERED if shift == "subscript" or shift.startswith("-") else _RAISED)
        yield inner + {"noBreakHyphen": "-"}.get(name, " " if name in _BREAKS else "")

    return "" if element is None else one_line("".join(pieces(element)))


def is_data_table(table: Element) -> bool:
    """A table of one row or one column, or one that holds figures or tables, only lays a page out."""
    nested = any(children(table, f".//{name}") for name in ("tbl", "drawing", "pict"))
    return not nested and len(children(table, ".//tr")) > 1 and len(children(table, "tblGrid/gridCol")) > 1


def parse_table(table: Element, hidden: Collection[Element], shown: Region = SQUARE) -> StoredTable | None:
    """`shown` is in shares of its frame. None if no cell shows any text."""
    lines = [row for row in children(table, ".//tr") if row not in hidden]
    texts: dict[tuple[int, int], str] = {}
    slots: Slots = []
    for row, line in enumerate(lines):
        slots.append([(row, k) for k in range(min(whole_number(value(child(line, "trPr/gridBefore"))), MOST_COLUMNS))])
        for cell in children(line, ".//tc"):
            place = row, len(slots[row])
            start = _start_of(cell, place, slots)
            texts[place] = text_in(cell, hidden) if start == place else ""
            slots[row] += [start] * min(max(whole_number(value(child(cell, "tcPr/gridSpan"))), 1), MOST_COLUMNS)
            if len(slots[row]) > MOST_COLUMNS or len(slots[row]) * len(lines) > MOST_CELLS:
                raise InputError(
                    "too_large", f"A table is past the limit of {MOST_CELLS:,} cells, {MOST_COLUMNS} wide."
                )
    spans = _spans(slots)
    if not shown.contains(SQUARE.buffer(-1e-6)):
        within = _cells_within(shown, table, lines, spans)
        texts = {place: text for place, text in texts.items() if place in within}
    width = max(map(len, slots), default=0)
    rows = tuple(tuple(texts.get((row, column), "") for column in range(width)) for row in range(len(lines)))
    merged = tuple((*place, *size) for place, size in spans.items() if size != (1, 1))
    return StoredTable(rows, merged) if any(texts.values()) else None


def _start_of(cell: Element, place: tuple[int, int], slots: Slots) -> tuple[int, int]:
    """A cell that is merged into another keeps its old text, which does not show."""
    row, column = place
    down, across = (
        cell.get(name) in YES or any(value(mark) != "restart" for mark in children(cell, f"tcPr/{name}"))
        for name in ("vMerge", "hMerge")
    )
    if across and column:
        return slots[row][column - 1]
    return slots[row - 1][column] if down and row and column < len(slots[row - 1]) else place


def _spans(slots: Slots) -> dict[tuple[int, int], tuple[int, int]]:
    """The rows and columns of each cell. A merge that makes no rectangle is undone."""
    places: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for row, line in enumerate(slots):
        for column, start in enumerate(line):
            places.setdefault(start, []).append((row, column))
    spans = {}
    for start, own in places.items():
        rows, columns = (max(place[axis] for place in own) - start[axis] + 1 for axis in (0, 1))
        is_whole = rows * columns == len(own) and all(column >= start[1] for _, column in own)
        spans[start] = (rows, columns) if is_whole else (1, 1)
    return spans


def _cells_within(
    shown: Region, table: Element, lines: Sequence[Element], spans: dict[tuple[int, int], tuple[int, int]]
) -> set[tuple[int, int]]:
    xs, ys = _shares(children(table, "tblGrid/gridCol"), "w"), _shares(lines, "h")
    boxes = {
        (row, column): shapely.box(xs[column], ys[row], xs[column + columns], ys[row + rows])
        for (row, column), (rows, columns) in spans.items()
        if column + columns < len(xs)
    }
    return {place for place, box in boxes.items() if (box & shown).area >= LEAST_SHOWN * box.area}


def _shares(lines: Sequence[Element], name: str) -> list[float]:
    edges = [0, *accumulate(whole_number(value(line, name)) or 1 for line in lines)]
    return [edge / max(edges[-1], 1) for edge in edges]
