"""Applying a user's edits to a table."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass, replace

from derender.kinds.editing import Edit, Editor, changed
from derender.kinds.table import edits
from derender.kinds.table.structure import Span, Table, Writing, cell_id
from derender.scene.base import Box
from derender.scene.lattice import Cell

LEAST_SHARE = 0.002  # of the table, that a row or a column takes
MOST_CELLS = 20_000


@dataclass(frozen=True)
class Entry:
    """A cell that is seen, merged or not. Its `start` and `size` count rows and then columns."""

    start: Cell
    size: Cell
    text: str = ""
    writing: Writing | None = None

    def placed(self, axis: int, start: int, size: int) -> Entry:
        first, second = (start, self.start[1]), (self.start[0], start)
        return replace(
            self, start=second if axis else first, size=(self.size[0], size) if axis else (size, self.size[1])
        )


class TableEditor(Editor[Table]):
    def places(self) -> dict[str, Box]:
        table = self.structure
        return {cell_id(span.row, span.column): table.box_of(table.shares_of(span)) for span, _ in table.entries()}

    def apply(self, edit: Edit) -> None:
        match edit:
            case edits.SetCell():
                own = self._entry(edit.id)
                self._put([_typed(one, edit.text) if one == own else one for one in self._entries()], self._lines())
            case edits.SplitCells():
                axis = int(edit.line == "column")
                self._split(axis, self.structure.to_shares(edit.to)[1 - axis])
            case edits.JoinCells():
                axis = int(edit.line == "column")
                self._join(axis, self._entry(edit.id).start[axis], edit.drop)

    def _entries(self) -> list[Entry]:
        writing = {one.cell: one for one in self.structure.writing}
        return [
            Entry((span.row, span.column), (span.rows, span.columns), text, writing.get((span.row, span.column)))
            for span, text in self.structure.entries()
        ]

    def _entry(self, id: str) -> Entry:
        return next(one for one in self._entries() if cell_id(*one.start) == id)

    def _lines(self) -> list[list[float]]:
        table = self.structure
        pairs = zip((table.row_lines, table.column_lines), table.shape, strict=True)
        return [list(lines) or [k / count for k in range(count + 1)] for lines, count in pairs]

    def _put(self, entries: list[Entry], lines: list[list[float]]) -> None:
        """`lines` are shares of the table as it was, and may lie outside it."""
        (ys, xs), old = lines, self.structure
        if len(ys) * len(xs) > MOST_CELLS:
            raise ValueError(f"A table is edited up to {MOST_CELLS:,} cells.")
        rows = [[""] * (len(xs) - 1) for _ in ys[1:]]
        for entry in entries:
            rows[entry.start[0]][entry.start[1]] = entry.text
        merged = [(*one.start, *one.size) for one in entries if one.size != (1, 1)]
        table = changed(
            old,
            rows=tuple(map(tuple, rows)),
            spans=tuple(Span(row=row, column=column, rows=tall, columns=wide) for row, column, tall, wide in merged),
            writing=tuple(changed(one.writing, cell=one.start) for one in entries if one.writing),
        )
        if lines != self._lines():
            down, across = (tuple(round((at - one[0]) / (one[-1] - one[0]), 5) for at in one) for one in lines)
            corners = old.part((xs[0], ys[0], xs[-1], ys[-1])).corners
            table = changed(table, corners=corners, row_lines=down, column_lines=across)
        self.structure = table

    def _split(self, axis: int, share: float) -> None:
        lines = self._lines()
        if min(abs(line - share) for line in lines[axis]) < LEAST_SHARE:
            raise ValueError("There is a line there already.")
        index, entries = bisect(lines[axis], share) - 1, []  # of the row or column that is cut; -1 before the first
        for one in self._entries():
            start, size = one.start[axis], one.size[axis]
            if start > index:
                entries.append(one.placed(axis, start + 1, size))
            elif start + size <= index:
                entries.append(one)
            else:
                entries += [one.placed(axis, start, size + 1)] if size > 1 else self._halves(one, axis, share)
        lines[axis].insert(index + 1, share)
        self._put(entries, lines)

    def _halves(self, entry: Entry, axis: int, share: float) -> list[Entry]:
        """What a user typed stays in the first."""
        second = replace(entry, text="", writing=None).placed(axis, entry.start[axis] + 1, 1)
        if entry.writing and entry.writing.origin != "picture":
            return [entry, second]
        own = set(entry.writing.ink if entry.writing else ())
        owned = {ink for one in self.structure.writing for ink in one.ink} - own
        row, column = entry.start
        x0, y0, x1, y1 = self.structure.shares_of(
            Span(row=row, column=column, rows=entry.size[0], columns=entry.size[1])
        )
        places = {text: self.structure.to_shares(text.center) for text in self.scene.texts if text.id not in owned}
        inside = [text for text, (x, y) in places.items() if text.id in own or (x0 <= x < x1 and y0 <= y < y1)]
        halves = []
        for half, first in ((entry, True), (second, False)):
            texts = [text for text in inside if (places[text][1 - axis] < share) == first]
            writing = Writing(cell=half.start, ink=tuple(text.id for text in texts)) if texts else None
            halves.append(replace(half, text=" ".join(text.text for text in texts if text.text), writing=writing))
        return halves

    def _join(self, axis: int, index: int, drop: bool) -> None:
        lines, count = self._lines(), self.structure.shape[axis]
        if count == 1 or (index == count - 1 and not drop):
            raise ValueError(f"There is no {'other' if drop else 'next'} {('row', 'column')[axis]}.")
        gone = index if drop else index + 1
        kept, spare = {}, []
        for one in self._entries():
            start, size = one.start[axis], one.size[axis]
            if (start, size) == (gone, 1):
                spare.append(one)
            else:
                moved = one.placed(axis, start - (start > gone), size - (start <= gone < start + size))
                kept[moved.start] = moved
        for one in (one for one in spare if one.text and not drop):
            row, column = one.placed(axis, index, 1).start
            host = next(
                other
                for other in kept.values()
                if 0 <= row - other.start[0] < other.size[0] and 0 <= column - other.start[1] < other.size[1]
            )
            kept[host.start] = _joined(host, one)
        del lines[axis][gone + (drop and 0 < gone == count - 1)]
        self._put(list(kept.values()), lines)


def _typed(entry: Entry, text: str) -> Entry:
    writing = Writing(cell=entry.start, ink=entry.writing.ink if entry.writing else (), origin="user")
    return replace(entry, text=text.strip(), writing=writing)


def _joined(first: Entry, second: Entry) -> Entry:
    """What was only read can be split again."""
    writings = [one.writing for one in (first, second) if one.writing]
    origin = "picture" if all(one.origin == "picture" for one in writings) else "user"
    writing = Writing(cell=first.start, ink=tuple(id for one in writings for id in one.ink), origin=origin)
    return replace(first, text=f"{first.text} {second.text}".strip(), writing=writing)


EDITOR = TableEditor
