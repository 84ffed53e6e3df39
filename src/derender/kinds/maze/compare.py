"""A maze scored against the true one."""

from __future__ import annotations

import numpy as np

from derender.kinds.maze.formats import blocks_of
from derender.kinds.maze.structure import Maze


def compare_mazes(truth: Maze, maze: Maze) -> dict[str, float]:
    """`solved` is whether the shortest path is the true one. `walls` is over the places where one could be."""
    if maze.shape != truth.shape:
        return {"solved": 0.0, "exact": 0.0, "walls": 0.0}
    same = (blocks_of(truth) == blocks_of(maze)).ravel()
    solved = (maze.start, maze.end) == (truth.start, truth.end) and (
        not (maze.start and maze.end) or maze.route() == truth.route()
    )
    return {"solved": float(solved), "exact": float(solved and same.all()), "walls": float(np.mean(same[1::2]))}
