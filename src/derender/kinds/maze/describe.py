"""A maze in plain words."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.maze.formats import write_maze
from derender.kinds.maze.structure import Maze

MOST_CELLS_TOLD = 2500  # a larger maze would bury its summary


def describe(figure: Figure[Maze]) -> str:
    maze = figure.structure
    barriers = f"{len(maze.blocked)} blocked cells" if maze.blocked else f"{len(maze.walls)} inner walls"
    lines = [f"Maze of {maze.rows} rows by {maze.columns} columns, with {barriers}. Cells are (row, column), from 0."]
    lines += [f"Opening at the {one.side} of {one.cell}." for one in maze.openings]
    if maze.start and maze.end:
        cells = maze.route().cells
        way = f"The shortest path has {len(cells) - 1} steps." if cells else "There is no path."
        lines.append(f"Start {maze.start} and end {maze.end}, from the {maze.ends_from or 'file'}. {way}")
    else:
        lines.append("No start and end are shown.")
    small = maze.rows * maze.columns <= MOST_CELLS_TOLD
    return "\n".join([*lines, write_maze(maze) if small else "The formats maze and json have its walls."])
