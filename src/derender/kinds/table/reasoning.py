"""What the kind `table` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds import reasoning
from derender.kinds.base import Figure
from derender.kinds.reasoning import Element, Judgement, Reasoning
from derender.kinds.table.claims import (
    claim_of,
    judge,
    parse_claim,
)
from derender.kinds.table.elements import table_elements, table_tables
from derender.kinds.table.structure import Table
from derender.sources.sheets import Row


class TableReasoning(Reasoning[Table, list[Row]]):
    code = "html"
    claims = "a table of text"
    longest_claim = 20_000_000

    def elements(self, figure: Figure[Table]) -> Iterator[Element]:
        return table_elements(figure)

    def tables(self, figure: Figure[Table]) -> Iterable[reasoning.Table]:
        return table_tables(figure)

    def parse(self, text: str) -> list[Row]:
        return parse_claim(text)

    def restate(self, figure: Figure[Table]) -> list[Row]:
        return claim_of(figure)

    def judge(self, figure: Figure[Table], claim: list[Row], tolerance: float) -> Judgement:
        return judge(figure, claim, tolerance)


REASONING = TableReasoning()
