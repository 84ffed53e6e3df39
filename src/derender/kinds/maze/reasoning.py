"""What the kind `maze` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds.base import Figure
from derender.kinds.maze.claims import Path, judge, parse_claim
from derender.kinds.maze.elements import maze_elements, maze_tables
from derender.kinds.maze.structure import Maze
from derender.kinds.reasoning import Element, Judgement, Reasoning, Table


class MazeReasoning(Reasoning[Maze, "Maze | Path"]):
    code = "maze"
    claims = "a maze or a path"

    def elements(self, figure: Figure[Maze]) -> Iterator[Element]:
        return maze_elements(figure)

    def tables(self, figure: Figure[Maze]) -> Iterable[Table]:
        return maze_tables(figure)

    def parse(self, text: str) -> Maze | Path:
        return parse_claim(text)

    def restate(self, figure: Figure[Maze]) -> Maze | Path:
        return figure.structure

    def judge(self, figure: Figure[Maze], claim: Maze | Path, tolerance: float) -> Judgement:
        return judge(figure, claim, tolerance)


REASONING = MazeReasoning()
