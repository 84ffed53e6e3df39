"""The rows of a table in HTML."""

from __future__ import annotations

import re
from html.parser import HTMLParser

from derender.sources.sheets import MOST_CELLS, Row

MOST_SPAN = 200


class _Cells(HTMLParser):
    """The first table of a page, with the cells that a span covers left empty."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: dict[tuple[int, int], str] = {}
        self.row, self.column, self.open = -1, 0, False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.row, self.column, self.open = self.row + 1, 0, False
        elif tag in ("td", "th"):
            while (self.row, self.column) in self.cells:
                self.column += 1
            given = [re.match(r"\s*(\d{1,3})", dict(attrs).get(name) or "") for name in ("rowspan", "colspan")]
            rows, columns = (min(max(int(one[1]), 1), MOST_SPAN) if one else 1 for one in given)
            self.cells |= {(self.row + r, self.column + c): "" for r in range(rows) for c in range(columns)}
            self.open = True
            if len(self.cells) > MOST_CELLS:
                raise ValueError(f"it is past the limit of {MOST_CELLS:,} cells")
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        self.open = self.open and tag not in ("td", "th", "tr")

    def handle_data(self, data: str) -> None:
        if self.open:
            self.cells[self.row, self.column] += data


def read_html(text: str) -> list[Row]:
    parser = _Cells()
    parser.feed(re.split(r"(?i)</table", text)[0])
    rows, columns = (sorted({cell[axis] for cell, words in parser.cells.items() if words.strip()}) for axis in (0, 1))
    if not rows or len(rows) * len(columns) > MOST_CELLS:
        raise ValueError(f"its table is empty, or past the limit of {MOST_CELLS:,} cells")
    return [Row(None, [" ".join(parser.cells.get((r, c), "").split()) for c in columns]) for r in rows]
