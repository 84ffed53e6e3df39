"""A chart's wide and long tables as CSV."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.chart.formats.tables import Cell, Table, long, marked_wide, show
from derender.kinds.chart.structure import Chart
from derender.sources.sheets import write_rows


def write_wide(figure: Figure[Chart]) -> str:
    return _csv(marked_wide(figure))


def write_long(figure: Figure[Chart]) -> str:
    return _csv(long(figure))


def _csv(table: Table) -> str:
    return write_rows(map(show, row) for row in [list[Cell](table.header), *table.rows])
