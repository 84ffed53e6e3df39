"""The kind `maze`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Format, LatticeKind
from derender.kinds.maze.compare import compare_mazes
from derender.kinds.maze.describe import describe
from derender.kinds.maze.edits import EDITS
from derender.kinds.maze.formats import parse_maze, write_maze, write_svg
from derender.kinds.maze.hints import MazeHints
from derender.kinds.maze.structure import Maze
from derender.scene.base import Problem

if TYPE_CHECKING:
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

FORMATS: dict[str, Format[Maze]] = {
    "svg": Format(".svg", write_svg),
    "maze": Format(".maze", lambda figure: write_maze(figure.structure), parse_maze),
}


class MazeKind(LatticeKind[Maze, MazeHints]):
    name = "maze"
    telling = ("doubtful_ends",)
    structure = Maze
    hints = MazeHints
    edits = EDITS
    formats = FORMATS

    def find(self, evidence: Evidence, hints: MazeHints | None, named: bool) -> Finding[Maze] | Problem:
        from derender.kinds.maze.read.read import read_maze

        return read_maze(evidence, hints or MazeHints(), named)

    def verify(self, figure: Figure[Maze], evidence: Evidence, hints: MazeHints | None = None) -> Verdict:
        from derender.kinds.maze.verify import verify_maze

        return verify_maze(figure.structure, evidence.picture.pixels)

    def describe(self, figure: Figure[Maze]) -> str:
        return describe(figure)

    def compare(self, truth: Maze, figure: Figure[Maze]) -> dict[str, float]:
        return compare_mazes(truth, figure.structure)

    def missed(self, truth: Maze) -> dict[str, float]:
        return {"solved": 0.0, "exact": 0.0, "walls": 0.0}


KIND = MazeKind()
