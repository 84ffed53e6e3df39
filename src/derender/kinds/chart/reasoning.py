"""What the kind `chart` gives to reasoning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from derender.kinds.base import Figure
from derender.kinds.chart.briefing import brief_chart
from derender.kinds.chart.claims.judge import judge
from derender.kinds.chart.claims.layouts import data_rows
from derender.kinds.chart.claims.obstacles import sifted
from derender.kinds.chart.claims.tasks import task_columns
from derender.kinds.chart.doubts import doubts_of
from derender.kinds.chart.elements import chart_elements, chart_tables, other_texts
from derender.kinds.chart.formats.tables import long, show
from derender.kinds.chart.structure import Chart
from derender.kinds.reasoning import Element, Item, Judgement, Reasoning, Table
from derender.sources.sheets import Row, read_rows, to_number


class ChartReasoning(Reasoning[Chart, list[Row]]):
    code = "vega-lite"
    claims = "a table"
    longest_claim = 20_000_000

    def elements(self, figure: Figure[Chart]) -> Iterable[Element]:
        return chain(chart_elements(figure.structure, doubts_of(figure)), other_texts(figure.structure, figure.scene))

    def brief(self, figure: Figure[Chart], items: Sequence[Item], description: str) -> str:
        return brief_chart(figure, items, description)

    def tables(self, figure: Figure[Chart]) -> Iterable[Table]:
        return chart_tables(figure.structure)

    def parse(self, text: str) -> list[Row]:
        rows = read_rows(text)
        numbered = any(to_number(cell, point) for row in rows for cell in row.cells for point in ".,")
        if not numbered and not (rows and task_columns(rows[0])):
            raise ValueError("it has no numbers")
        return rows

    def restate(self, figure: Figure[Chart]) -> list[Row]:
        table = long(replace(figure, structure=figure.structure.data))
        return [Row(None, table.header), *(Row(None, [show(cell) for cell in row]) for row in table.rows)]

    def judge(self, figure: Figure[Chart], claim: list[Row], tolerance: float) -> Judgement:
        return sifted(judge(figure.structure.data, data_rows(claim), tolerance), figure, claim)


REASONING = ChartReasoning()
