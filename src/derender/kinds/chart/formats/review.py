"""A chart for a second reviewer: numbered marks to lay over its picture, and a row for each."""

from __future__ import annotations

from collections.abc import Iterator

from derender.draw.svg import element
from derender.kinds.base import Figure, Review
from derender.kinds.chart.formats.tables import long, show
from derender.kinds.chart.formats.text import annotation_notes
from derender.kinds.chart.structure import Chart, Datum, Series

COLUMNS = (
    "group", "y", "mean", "median", "sd", "se", "n", "doubt", "low", "high", "q1", "q3", "error_bars", "ci_level",
    "n_basis", "dots", "dots_agree", "precision",
)  # fmt: skip
MOST_NUMBERED = 60  # points; the numbers of more would hide the picture
MARK_SHARE = 0.012  # of the plot's longer side, that a mark's radius is


def review(figure: Figure[Chart]) -> Review:
    chart, table = figure.structure, long(figure)
    pairs = [(series, point) for series in chart.series for point in series.points]
    cells = [dict(zip(table.header, row, strict=True)) for row in table.rows]
    data = [(pair, row) for pair, row in zip(pairs, cells, strict=True) if pair[0].role == "data"]
    columns = [name for name in COLUMNS if any(row[name] is not None for _, row in data)]
    if any(all(row[name] is not None for _, row in data) for name in ("mean", "median") if name in columns):
        columns.remove("y")
    rows = [[str(k), *(show(row[name]) for name in columns)] for k, (_, row) in enumerate(data, 1)]
    size = MARK_SHARE * max(chart.frame[2] - chart.frame[0], chart.frame[3] - chart.frame[1])
    few = len(data) <= MOST_NUMBERED
    marks = [_mark(chart, series, point, size / 2, "other", "") for series, point in pairs if series.role != "data"]
    for k, ((series, point), row) in enumerate(data, 1):
        look = "doubt" if row["doubt"] else "data"
        marks.append(_mark(chart, series, point, size if few else size / 3, look, str(k) if few else ""))
    return Review(["#", *columns], rows, [bool(row["doubt"]) for _, row in data], "".join(marks), list(_notes(chart)))


def _mark(chart: Chart, series: Series, point: Datum, size: float, look: str, number: str) -> str:
    """It is placed by its values, so that it shows what the row says."""
    axis, (x, y) = chart.axis(series.y_axis), point.at
    parts = []
    for value in (point.y, point.low, point.high, point.q1, point.q3):
        if axis and value is not None and axis.holds(value) and not series.stacked and point.start is None:
            at = axis.pixel_of(value)
            ends = (at, y - 2 * size, at, y + 2 * size) if axis.horizontal else (x - 2 * size, at, x + 2 * size, at)
            parts.append(element("line", dict(zip(("x1", "y1", "x2", "y2"), ends, strict=True))))
    parts.append(element("circle", {"cx": x, "cy": y, "r": size if look == "other" else size / 2}))
    if number:
        parts.append(element("text", {"x": x + 2.2 * size, "y": y - size / 2, "font-size": 3 * size}, number))
    return element("g", {"class": look}, "".join(parts))


def _notes(chart: Chart) -> Iterator[str]:
    yield from (f"The {axis.role} axis: {axis.title}" for axis in chart.axes if axis.title)
    if stated := dict.fromkeys(words for series in chart.series for words in series.stated):
        yield f"From the caption: {'; '.join(stated)}"
    yield from annotation_notes(chart)
