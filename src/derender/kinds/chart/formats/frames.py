"""A chart as a pandas data frame."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure
from derender.kinds.chart.formats import tables
from derender.kinds.chart.structure import Chart
from derender.sources.sheets import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def to_frame(figure: Figure[Chart], wide: bool) -> DataFrame:
    """The CSV's table, with texts as they were read, dates as dates, and NaN for a number that is missing."""
    chart = figure.structure
    table = tables.marked_wide(figure) if wide else tables.long(figure)
    numbers = (
        tables.wide(chart).header[-1 if chart.type == "gantt" else 1 :]
        if wide
        else ["y", "precision", "x_precision", "spread", *tables.EXTRAS]
    )
    frame = data_frame(table.header, table.rows).astype(dict.fromkeys(numbers, float))
    if {axis and axis.scale for axis in (chart.axis(one.x_axis) for one in chart.series)} == {"date"}:
        x = table.header[0] if wide else "x"
        frame[x] = _dates(frame[x])
    if any(axis.role == "y" and axis.scale == "date" for axis in chart.axes):
        for end in tables.SPAN:
            frame[end] = _dates(frame[end])
    return frame


def _dates(column: Series) -> Series:
    from pandas import to_datetime

    return to_datetime(column, format="ISO8601")
