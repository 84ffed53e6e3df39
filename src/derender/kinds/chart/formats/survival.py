"""Kaplan-Meier curves and their numbers at risk, as the R package IPDfromKM takes them."""

from __future__ import annotations

from collections.abc import Iterator

from derender.kinds.base import Figure
from derender.kinds.chart.doubts import doubts_of
from derender.kinds.chart.formats.tables import Cell, series_names, show
from derender.kinds.chart.structure import Chart, Datum, Series
from derender.sources.sheets import write_rows

COLUMNS = ("source", "page", "figure", "panel", "status", "arm", "time", "survival", "nrisk", "doubt")
START_SLACK = 0.03  # of the whole: the first steps may lie under the axis or another curve
RISE_SLACK = 0.01  # of the whole, beside a point's own error: censor marks pull a traced line aside


def write_survival(figure: Figure[Chart]) -> str:
    """Raises ValueError unless every series of data is a survival curve."""
    chart, export, doubts = figure.structure.data, figure.export, doubts_of(figure)
    names = dict(zip((one.id for one in chart.series), series_names(chart), strict=True))
    rows: list[list[Cell]] = []
    for name, one in zip(series_names(chart), chart.series, strict=True):
        rows += [[name, time, share, None, doubts.of(one, point)] for time, share, point in _curve(chart, one, name)]
    for k, row in enumerate(chart.at_risk, 1):
        faults = [one.affects for one in export.problems if row.id in one.elements] + ["names"] * (not row.series)
        arm, doubt = names.get(row.series) or row.name or f"row {k}", " ".join(sorted(set(faults), reverse=True))
        rows += [[arm, time, None, n, doubt] for time, n in row.counts]
    place: list[Cell] = [export.source, export.page, export.figure, export.panel, export.status]
    return write_rows([COLUMNS, *(map(show, place + row) for row in rows)])


def _curve(chart: Chart, series: Series, name: str) -> Iterator[tuple[float, float, Datum]]:
    """Survival is a share of 1. What is within the error of a measurement is put right, so that it never rises."""
    axis, points = chart.axis(series.x_axis), [(point, point.y) for point in series.points if point.y is not None]
    if series.mark != "line" or axis is None or axis.scale != "linear" or axis.clock or not points:
        raise ValueError("Only lines over a linear axis of time are survival curves.")
    whole = next((top for top in (1, 100) if abs(points[0][1] / top - 1) <= START_SLACK), None)
    if whole is None:
        raise ValueError(f'The curve "{name}" starts at {show(points[0][1])}, and a survival curve at 1 or 100%.')
    time, share = 0.0, 1.0
    for point, y in points:
        if y / whole - share > RISE_SLACK + 2 * point.error / whole:
            raise ValueError(f'The curve "{name}" rises at {show(point.x)}, which a survival curve never does.')
        time, share = max(time, float(point.x)), max(0.0, min(share, y / whole))
        yield time, share, point
