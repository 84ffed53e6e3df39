"""The sheets of an XLSX file: their cells, which of those are hidden, and where their drawings lie."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from derender.scene.base import Array
from derender.sources.limits import InputError
from derender.sources.markup import local_name
from derender.sources.office.attributes import (
    EMU_PER_PIXEL,
    EMU_PER_POINT,
    YES,
    child,
    children,
    number,
    reference,
    share,
    value,
    whole_number,
)
from derender.sources.office.geometry import pair, upright
from derender.sources.office.package import Package

ROWS, COLUMNS = 1 << 20, 1 << 14  # of a sheet
MOST_CELLS = 100_000  # of a table, or of one range of a chart
DIGIT_PX, COLUMN_DIGITS, ROW_POINTS = 7, 9.14, 15.0  # Excel's defaults
# The built-in number formats that change what a number means, by their ids in ECMA-376.
BUILT_IN = {9: "0%", 10: "0.00%"} | dict.fromkeys((*range(14, 18), 22, *range(27, 37), *range(50, 59)), "yyyy-mm-dd")
BUILT_IN |= dict.fromkeys((*range(18, 22), 45, 47), "h:mm")
DAYS_TO_1970 = {False: 25_569, True: 24_107}  # from the start of each of Excel's calendars, by whether it is 1904's
_CELL = r"\$?([A-Z]{1,3})\$?([0-9]{1,7})"
_RANGE = re.compile(rf"(?:(?:'((?:[^']|'')+)'|([^'!,()]+))!)?{_CELL}(?::{_CELL})?")


class Cell(NamedTuple):
    content: float | str | None = None
    format: str = ""


def _codes(format: str) -> str:
    """Without its literal text, colours and conditions."""
    return re.sub(r'"[^"]*"|\\.|\[[^\]]*\]|[_*].|(?i:general)|[eE][-+]', "", format)


def is_date(format: str) -> bool:
    return bool(re.search("[ymdhs]", _codes(format), re.IGNORECASE))


def is_percentage(format: str) -> bool:
    return "%" in _codes(format)


def text_of(cell: Cell, from_1904: bool = False) -> str:
    """A number keeps all its digits, and a date is in ISO's form."""
    if not isinstance(content := cell.content, float):
        return content or ""
    if is_date(cell.format) and 0 <= content < 2_900_000 and "[h" not in cell.format:
        days = content - DAYS_TO_1970[from_1904] + (content < 60 and not from_1904)  # Excel has a 29 February 1900.
        moment = (datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400))).isoformat()
        is_clock = content < 1 and bool(re.search("[hs]", _codes(cell.format), re.IGNORECASE))
        return moment[11:].removesuffix(":00") if is_clock else moment.removesuffix("T00:00:00")
    return f"{content * 100:.15g}%" if is_percentage(cell.format) else f"{content:.15g}"


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**k for k, letter in enumerate(reversed(letters))) - 1


class Sheet:
    def __init__(self, root: Element, book: Workbook) -> None:
        self.root, self._book = root, book
        usual = child(root, "sheetFormatPr")
        height = 0 if value(usual, "zeroHeight") in YES else number(value(usual, "defaultRowHeight")) or ROW_POINTS
        self._heights, self._widths = np.full(ROWS, height), np.full(COLUMNS, COLUMN_DIGITS)
        self._cells: dict[tuple[int, int], Element] = {}
        for span in children(root, "cols/col"):
            own = slice(max(whole_number(span.get("min")) - 1, 0), whole_number(span.get("max")))
            self._widths[own] = _size(span, "width", COLUMN_DIGITS)
        row = -1
        for line in children(root, "sheetData/row"):
            row, column = min(whole_number(line.get("r")) or row + 2, ROWS) - 1, -1
            self._heights[row] = _size(line, "ht", ROW_POINTS)
            for cell in line:
                column = _column(found[1]) if (found := re.fullmatch(_CELL, cell.get("r", ""))) else column + 1
                self._cells[row, column] = cell

    def cells(self, area: re.Match[str], hidden_too: bool = False) -> list[list[Cell]]:
        """The rows of a range."""
        left, right = sorted(min(_column(letters or area[3]), COLUMNS - 1) for letters in (area[3], area[5]))
        top, bottom = sorted(min(max(int(digits or area[4]), 1), ROWS) - 1 for digits in (area[4], area[6]))
        if (right - left + 1) * (bottom - top + 1) > MOST_CELLS:
            raise InputError("too_large", f"A range of cells is past the limit of {MOST_CELLS:,}.")
        columns = [k for k in range(left, right + 1) if hidden_too or self._widths[k] > 0]
        rows = [k for k in range(top, bottom + 1) if columns and (hidden_too or self._heights[k] > 0)]
        return [[self._book.cell(self._cells.get((row, column))) for column in columns] for row in rows]

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        lefts, tops = self._widths * DIGIT_PX * EMU_PER_PIXEL, self._heights * EMU_PER_POINT
        return np.r_[0, lefts.cumsum()], np.r_[0, tops.cumsum()]

    def placement(self, anchor: Element) -> Array:
        """A drawing that is tied to its cells shrinks to nothing when they are hidden."""

        def corner(marker: Element | None) -> tuple[float, float]:
            places = []
            for edges, name in zip(self._edges, ("col", "row"), strict=True):
                index, offset = (
                    "".join(one.text or "" for one in children(marker, key)) for key in (name, f"{name}Off")
                )
                start = min(whole_number(index), len(edges) - 2)
                places.append(float(min(edges[start] + share(offset, 1), edges[start + 1])))
            return places[0], places[1]

        x, y = pair(anchor, "pos") if local_name(anchor.tag) == "absoluteAnchor" else corner(child(anchor, "from"))
        if (end := child(anchor, "to")) is None:
            return upright(x, y, *pair(anchor, "ext"))
        right, bottom = corner(end)
        return upright(x, y, right - x, bottom - y)


def _size(line: Element, name: str, usual: float) -> float:
    size = number(line.get(name))
    return 0 if line.get("hidden") in YES else usual if size is None else min(max(size, 0), 1e4)


class Workbook:
    def __init__(self, package: Package, name: str, root: Element) -> None:
        self._package, self._links = package, package.links(name)
        self.entries = children(root, "sheets/sheet")
        self.from_1904 = value(child(root, "workbookPr"), "date1904") in YES
        self._sheets: dict[Element, Sheet] = {}

    def part_of(self, entry: Element) -> str:
        return self._links.get(reference(entry), "")

    def sheet(self, entry: Element) -> Sheet:
        if entry not in self._sheets:
            self._sheets = dict(list(self._sheets.items())[-3:])  # A chart's data is on a few sheets.
            self._sheets[entry] = Sheet(self._package.xml(self.part_of(entry)), self)
        return self._sheets[entry]

    def cells(self, formula: str, hidden_too: bool) -> list[list[Cell]] | None:
        """The rows of the ranges that a chart names. None unless they are plain ranges of this workbook."""
        named, rows = {entry.get("name"): entry for entry in self.entries}, list[list[Cell]]()
        if _RANGE.sub("", formula).strip("(), ") or not formula.strip():
            return None
        for area in _RANGE.finditer(formula):
            if (entry := named.get((area[1] or "").replace("''", "'") or area[2])) is None:
                return None
            rows += self.sheet(entry).cells(area, hidden_too)
            if len(rows) > MOST_CELLS:
                raise InputError("too_large", f"A range of cells is past the limit of {MOST_CELLS:,}.")
        return rows

    def tables(self, entry: Element) -> Iterator[tuple[str, list[list[Cell]]]]:
        """The name and the rows that show of each range that is formatted as a table."""
        links = self._package.links(self.part_of(entry))
        if not any(self._package.is_named(part, "table") for part in links.values()):
            return  # The sheet may be large, and need not be opened.
        sheet = self.sheet(entry)
        for link in children(sheet.root, "tableParts/tablePart"):
            table = self._package.xml(links.get(reference(link), ""))
            if area := _RANGE.fullmatch(table.get("ref", "")):
                yield table.get("displayName", ""), sheet.cells(area)

    def cell(self, element: Element | None) -> Cell:
        if element is None:
            return Cell()
        text, style = "".join(one.text or "" for one in children(element, "v")), whole_number(element.get("s"))
        format = self._formats[style] if style < len(self._formats) else ""
        if format and not format.strip(";"):  # the format that shows nothing
            return Cell()
        match element.get("t"):
            case "s":
                index = whole_number(text)
                return Cell(_rich_text(self._strings[index]) if index < len(self._strings) else None)
            case "inlineStr":
                return Cell(_rich_text(child(element, "is")))
            case "b":
                return Cell("TRUE" if text in YES else "FALSE")
            case "str" | "e" | "d":
                return Cell(text)
        return Cell(number(text), format)

    @cached_property
    def _strings(self) -> list[Element]:
        return children(self._package.linked(self._links, "sharedStrings"), "si")

    @cached_property
    def _formats(self) -> list[str]:
        styles = self._package.linked(self._links, "styles")
        own = {
            whole_number(one.get("numFmtId")): one.get("formatCode", "") for one in children(styles, "numFmts/numFmt")
        }
        known = BUILT_IN | own
        return [known.get(whole_number(style.get("numFmtId")), "") for style in children(styles, "cellXfs/xf")]


def _rich_text(holder: Element | None) -> str:
    """Without the phonetic guides, which do not show."""
    text = "".join(part.text or "" for path in ("t", "r/t") for part in children(holder, path))
    return re.sub(r"_x000[AD]_", " ", text)
