"""Tables as people and models save them: delimited text, Markdown, HTML, or JSON records."""

from __future__ import annotations

import csv
import html
import io
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from derender.scene.numbers import parse_number

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_CELLS, MOST_ROWS = 200_000, 20_000
DELIMITERS = "\t|;,"  # of two that fit equally well, the earlier is less likely to be part of a cell
SAMPLE_CHARACTERS = 20_000
BLANKS = frozenset({"", "-", "--", "—", "–", "na", "n/a", "#n/a", "nan", "null", "none", "nil", "?", ".."})
FACTORS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9, "thousand": 1e3, "million": 1e6, "billion": 1e9}

_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t]*\n(.*?)(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
_RULE = re.compile(r":?-+:?")
_UNIT = re.compile(r"|[%‰°$€£¥][A-Za-z]?|[^\W\d_]\D{0,15}")
_POWER = re.compile(r"(?<![\d.,])(?:([\d.,]+) ?[×x·] ?)?10([⁻⁺]?[⁰¹²³⁴-⁹]+)")
_NOTE = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹]+$")  # any other raised number after a value marks a footnote
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)*%?|-")  # and the name of standard input


class Row(NamedTuple):
    line: int | None
    cells: list[str]


class Number(NamedTuple):
    value: float
    step: float  # what its last digit counts
    factor: float = 1  # of a suffix such as k, which `value` and `step` do not include


def unfenced(text: str) -> str:
    """The first code block of a chat's reply, on the lines that it was on, or else the whole text."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).rstrip("\x1a\0")
    found = _FENCE.search(text)
    return "\n" * text.count("\n", 0, found.start(1)) + found[1] if found else text


def write_rows(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    """CSV, as RFC 4180 quotes it, in which no text can be a spreadsheet's formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(map(harmless, row) for row in rows)
    return text.getvalue()


def data_frame(header: Sequence[str], rows: Sequence[Sequence[object]]) -> DataFrame:
    try:
        import pandas
    except ModuleNotFoundError as error:
        message = "to_pandas needs pandas: install it, or the `pandas` extra."
        raise ModuleNotFoundError(message, name="pandas") from error
    return pandas.DataFrame(rows, columns=header)


def harmless(cell: str) -> str:
    """A leading apostrophe is a spreadsheet's own mark for text."""
    plain, text = unicodedata.normalize("NFKC", cell), cell.replace("\r", "\n").replace("\0", "")
    return "'" + text if _FORMULA.match(plain.replace("\0", "")) and not _PLAIN_NUMBER.fullmatch(plain) else text


def read_rows(text: str) -> list[Row]:
    """The rows, all equally long, without titles, notes, and empty rows and columns. Raises ValueError."""
    text = text.replace("<0x0A>", "\n")  # DePlot's line break
    if max(text.count(mark) for mark in DELIMITERS + "\n") > 4 * MOST_CELLS:
        raise ValueError(f"it is past the limit of {MOST_CELLS:,} cells")
    if text.lstrip().startswith(("{", "[")):
        rows = [Row(None, cells) for cells in _from_json(text)]
    elif re.search(r"<table\b", text, re.IGNORECASE):
        rows = _from_html(text)
    else:
        rows = _from_text(text)
    rows = _trimmed([row for row in rows if any(row.cells)])
    if not rows:
        raise ValueError("it has no rows of two or more cells")
    width = max(len(row.cells) for row in rows)
    if len(rows) * width > MOST_CELLS or max(len(rows), width) > MOST_ROWS:
        raise ValueError(f"it is past the limit of {MOST_CELLS:,} cells, or of {MOST_ROWS:,} rows or columns")
    used = sorted({k for row in rows for k, cell in enumerate(row.cells) if cell})
    return [Row(line, [cells[k] if k < len(cells) else "" for k in used]) for line, cells in rows]


def _trimmed(rows: list[Row]) -> list[Row]:
    """A title above the table, or a note below it, fills one cell."""
    full = [k for k, row in enumerate(rows) if sum(map(bool, row.cells)) > 1 and row.cells[0] != "TITLE"]
    if not full:
        return []
    first = full[0]
    if first and (above := rows[first - 1].cells)[-1] and len(above) == len(rows[first].cells) > 1:
        first -= above[0] != "TITLE"  # a header of one name, over a column of labels that has none
    last = full[-1]
    while last + 1 < len(rows) and not (below := rows[last + 1].cells)[0] and len(below) == len(rows[full[0]].cells):
        last += 1  # a value with no label
    return [row for row in rows[first : last + 1] if not (row.cells[0].startswith("# ") and not any(row.cells[1:]))]


def _clean(cell: str) -> str:
    """Without a spreadsheet's marks for text, Markdown's emphasis, or invisible and half characters."""
    seen = cell if cell.isascii() else "".join(c for c in cell if unicodedata.category(c) not in ("Cf", "Cs"))
    cell = " ".join(seen.split())
    found = re.fullmatch(r'="(.*)"|\*\*(.*)\*\*|\'(.*[^\'])|"(.*)"|“(.*)”', cell)
    return found[found.lastindex or 0] if found else cell


def _from_text(text: str) -> list[Row]:
    if named := re.match(r'"?sep=(.)"?\n', text):
        return list(_split("\n" + text[named.end() :], named[1]))
    delimiter = max(DELIMITERS, key=lambda one: _fit(text[:SAMPLE_CHARACTERS], one))
    if _fit(text[:SAMPLE_CHARACTERS], delimiter):
        return list(_split(text, delimiter))
    if text.count(" ") > 8 * MOST_CELLS:
        return []
    lines = [line.strip() for line in text.split("\n")]
    gap = next((gap for gap in (r": +", r" {2,}") if sum(bool(re.search(gap, line)) for line in lines) > 1), " ")
    rows = [Row(k, [*map(_clean, re.split(gap, line.removeprefix("- ")))]) for k, line in enumerate(lines, 1)]
    return rows if len({len(row.cells) for row in rows if len(row.cells) > 1}) == 1 else []


def _fit(sample: str, delimiter: str) -> float:
    """How many rows have the commonest count of cells. A comma counts for less: it is also in numbers and prose."""
    try:
        counts = Counter(len(row.cells) for row in _split(sample, delimiter) if sum(map(bool, row.cells)) > 1)
    except ValueError:
        return 0
    return max(counts.values(), default=0) * (0.6 if delimiter == "," else 1)


def _split(text: str, delimiter: str) -> Iterator[Row]:
    markdown = delimiter == "|"
    escape = "\\" if markdown else None
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, escapechar=escape)
    try:
        for cells in reader:
            cells = [_clean(cell) for cell in cells]
            if not (markdown and all(_RULE.fullmatch(cell) for cell in cells if cell)):
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None


def _from_html(text: str) -> list[Row]:
    def words(cell: str) -> str:
        return _clean(html.unescape(re.sub(r"<[^<>]*>", " ", cell)))

    rows = re.split(r"(?i)<tr\b[^<>]*>", re.split(r"(?i)</table", text)[0])[1:]
    return [Row(None, [words(cell) for cell in re.split(r"(?i)<t[dh]\b[^<>]*>", row)[1:]]) for row in rows]


def _from_json(text: str) -> list[list[str]]:
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if len(lines) > 1 and all(line[0] + line[-1] in ("{}", "[]") for line in lines):  # JSON Lines
        text = f"[{','.join(lines)}]"
    try:
        data = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON ({str(error)[:80]})") from None
    # Vega-Lite keeps its records in data.values, and models like to wrap theirs.
    while isinstance(data, dict) and (key := _wrapper(data)):
        data = data[key]
    rows: Iterable[Iterable[object]] = [[None, [data]]]
    if isinstance(data, list) and all(isinstance(row, list) for row in data):
        rows = data
    elif isinstance(data, list) and all(isinstance(row, dict) for row in data):
        keys = _keys(data)
        rows = [keys, *([row.get(key) for key in keys] for row in data)]
    elif isinstance(data, dict) and all(isinstance(part, list) for part in data.values()):
        rows = [[name, *column] for name, column in data.items()]
    elif isinstance(data, dict) and all(isinstance(part, dict) for part in data.values()):
        keys = _keys(list(data.values()))
        rows = [["", *keys], *([name, *map(part.get, keys)] for name, part in data.items())]
    elif isinstance(data, dict):
        rows = data.items()
    table = [list(row) for row in rows]
    if any(isinstance(cell, list | dict) for row in table for cell in row):
        raise ValueError("its JSON is neither rows, records, columns, nor labels with their values")
    return [["" if cell is None else _clean(str(cell)) for cell in row] for row in table]


def _wrapper(data: dict[str, object]) -> str | None:
    wrapped = (key for key in ("data", "values", "rows", "table") if isinstance(data.get(key), list | dict))
    return next(
        (key for key in wrapped if not all(isinstance(part, list) for part in data.values()) or len(data) == 1), None
    )


def _keys(records: list[dict[str, object]]) -> list[str]:
    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) * len(records) > MOST_CELLS:
        raise ValueError(f"it is past the limit of {MOST_CELLS:,} cells")
    return keys


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS


def to_number(cell: str, point: str) -> Number | None:
    """A cell's number, if it has one when `point` comes before the decimals."""
    cell, powers = _POWER.subn(lambda found: f"{found[1] or 1.0}e{found[2]}", cell)
    cell = cell if powers else _NOTE.sub("", cell)
    text = unicodedata.normalize("NFKC", cell).translate(str.maketrans("−–’", "--'")).lstrip("~≈ ")
    # Accounts put a loss in brackets or its minus sign last, and a whole number may end in a point.
    if negative := re.fullmatch(r"\((.*)\)|(.*[\d.%‰°$€£¥] ?)-", text):
        text = negative[1] or negative[2] or ""
    found = parse_number(re.sub(r"(?<=\d)\.(?![\d.,])", "", text, count=1), point)
    if not found or not math.isfinite(found.value) or not _UNIT.fullmatch(found.suffix):
        return None
    return Number(
        -abs(found.value) if negative else found.value, found.step, FACTORS.get(found.suffix.partition(" ")[0], 1)
    )


def decimal_marks(cells: Iterable[str]) -> str:
    """Those of "." and "," under which the most cells are numbers. With only the likes of 1,234, both are."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    counts = {point: sum(to_number(cell, point) is not None for cell in marked) for point in ".,"}
    return "".join(point for point in ".," if counts[point] == max(counts.values())) if any(counts.values()) else "."
