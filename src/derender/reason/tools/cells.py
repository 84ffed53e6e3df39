"""A block of a grid's or a table's cells."""

from __future__ import annotations

import json

from pydantic import Field

from derender.kinds.grid.structure import Grid
from derender.kinds.reasoning import PICTURE, Result
from derender.kinds.table.structure import Table
from derender.reason.board import Board
from derender.scene.base import Value
from derender.scene.lattice import as_cell


class Cells(Value):
    first: list[int] = Field(default=[], max_length=2, description="Row and column of the top left cell, from 0.")
    last: list[int] = Field(default=[], max_length=2, description="The same of the bottom right one. By default, all.")
    grid: str = Field(default="g1", description="The id of a grid, on a sheet of several.")
    picture: int = PICTURE


def cells(board: Board, arguments: Cells) -> Result:
    structure = board.structure(arguments.picture)
    if not isinstance(structure, Grid | Table):
        raise ValueError("That picture was not read as a grid or a table.")
    every = (
        {panel.id: panel.cells for panel in structure.panels} if isinstance(structure, Grid) else {"g1": structure.rows}
    )
    if arguments.grid not in every:
        raise ValueError(f"There is no such grid. The grids are: {', '.join(every)}.")
    rows = every[arguments.grid]
    (top, left), (bottom, right) = (
        as_cell(arguments.first) or (0, 0),
        as_cell(arguments.last) or (len(rows) - 1, len(rows[0]) - 1),
    )
    if not (0 <= top <= bottom < len(rows) and 0 <= left <= right < len(rows[0])):
        raise ValueError(
            f"The cells run from (0, 0) to ({len(rows) - 1}, {len(rows[0]) - 1}), and `first` comes before `last`."
        )
    return Result("\n".join(json.dumps(row[left : right + 1], ensure_ascii=False) for row in rows[top : bottom + 1]))
