"""The edits of a table. A cell's id is `c`, its row, a dot and its column, counted from 0."""

from __future__ import annotations

from typing import ClassVar, Literal

from derender.kinds.editing import Edit, ElementEdit, Words
from derender.scene.base import Point

Line = Literal["row", "column"]


class SetCell(ElementEdit):
    kind: ClassVar[str] = "table"
    do: Literal["set_cell"] = "set_cell"
    text: Words


class SplitCells(Edit):
    """A new line through a place. The texts that were read go to its two sides. Outside the table, it adds cells."""

    kind: ClassVar[str] = "table"
    do: Literal["split_cells"] = "split_cells"
    line: Line
    to: Point


class JoinCells(ElementEdit):
    """A cell's row or column becomes one with the next. With `drop`, what it says is left out."""

    kind: ClassVar[str] = "table"
    do: Literal["join_cells"] = "join_cells"
    line: Line
    drop: bool = False


EDITS = SetCell, SplitCells, JoinCells
