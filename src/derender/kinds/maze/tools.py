"""Paths through a maze."""

from __future__ import annotations

from itertools import groupby

from pydantic import Field

from derender.kinds.maze.structure import Maze
from derender.kinds.reasoning import PICTURE, Figures, OwnTool, Result
from derender.scene.base import Value
from derender.scene.lattice import as_cell


class Route(Value):
    start: list[int] = Field(default=[], max_length=2, description="Row and column, from 0. By default the maze's own.")
    end: list[int] = Field(default=[], max_length=2, description="The same.")
    picture: int = PICTURE


def route(figures: Figures, arguments: Route) -> Result:
    if not isinstance(maze := figures.structure(arguments.picture), Maze):
        raise ValueError("That picture was not read as a maze.")
    found = maze.route(as_cell(arguments.start), as_cell(arguments.end))
    if not found.cells:
        return Result("There is no path.")
    moves = ", ".join(f"{move} {len(list(run))}" for move, run in groupby(found.moves))
    return Result(f"The shortest path has {len(found.moves)} steps: {moves}.\n{found}")


TOOLS = (OwnTool("route", "Find the shortest path between two cells of a maze.", Route, route),)
