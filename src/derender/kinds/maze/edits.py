"""The edits of a maze. A cell is its row and its column, from 0."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

from derender.kinds.editing import Edit
from derender.kinds.maze.structure import Side
from derender.scene.lattice import Cell


class SetWall(Edit):
    kind: ClassVar[str] = "maze"
    do: Literal["set_wall"] = "set_wall"
    cell: Cell
    side: Side | None = Field(default=None, description="With none, it is the whole cell that is blocked.")
    shut: bool


class SetEnd(Edit):
    kind: ClassVar[str] = "maze"
    settles: ClassVar[tuple[str, ...]] = ("doubtful_ends",)
    do: Literal["set_end"] = "set_end"
    end: Literal["start", "end"]
    cell: Cell


EDITS = SetWall, SetEnd
