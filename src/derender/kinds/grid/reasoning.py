"""What the kind `grid` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds.base import Figure
from derender.kinds.grid.claims import (
    judge,
    parse_claim,
)
from derender.kinds.grid.elements import grid_elements, grid_tables
from derender.kinds.grid.formats import Rows
from derender.kinds.grid.structure import Grid
from derender.kinds.reasoning import Element, Judgement, Reasoning, Table


class GridReasoning(Reasoning[Grid, list[Rows]]):
    code = "arc"
    claims = "a grid"

    def elements(self, figure: Figure[Grid]) -> Iterator[Element]:
        return grid_elements(figure)

    def tables(self, figure: Figure[Grid]) -> Iterable[Table]:
        return grid_tables(figure)

    def parse(self, text: str) -> list[Rows]:
        return parse_claim(text)

    def restate(self, figure: Figure[Grid]) -> list[Rows]:
        return [list(map(list, panel.cells)) for panel in figure.structure.panels]

    def judge(self, figure: Figure[Grid], claim: list[Rows], tolerance: float) -> Judgement:
        return judge(figure, claim, tolerance)


REASONING = GridReasoning()
