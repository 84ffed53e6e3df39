"""A chart as a table: wide, with a column for each series, or long, with a row for each point."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from derender.kinds.base import Figure
from derender.kinds.chart.doubts import Doubts, doubts_of
from derender.kinds.chart.formats.resample import Interpolated, resampled
from derender.kinds.chart.stats.effects import effect_of
from derender.kinds.chart.structure import Axis, Chart, Datum, Series
from derender.scene.words import distinct

Cell = str | float | None
# Beside y, a series gets a wide column for each of these that one of its points has.
EXTRAS = ("low", "high", "q1", "q3", "x_low", "x_high", "magnitude", "weight")
SPAN = ("start", "end")  # of a floating bar or a task
STATISTICS = ("mean", "median", "sd", "se", "ci95_low", "ci95_high", "n", "ci_level", "dots")
LONG_COLUMNS = (
    "source", "page", "figure", "panel", "status", "series", "mark", "x", "y", "unit", "precision", "x_precision",
    "basis", "hidden", "low", "high", "spread", "error_bars", "x_low", "x_high", "q1", "q3", "outliers",
    "x_title", "y_title", "pixel_x", "pixel_y", *SPAN, "role", "doubt", "problems", "figure_label", "group",
    "mean", "median", "sd", "se", "ci95_low", "ci95_high", "n", "n_basis", "ci_level", "dots", "dots_agree", "stated",
    "reviewed", "size", "magnitude", "weight", "pooled",
)  # fmt: skip


class Table(NamedTuple):
    header: list[str]
    rows: list[list[Cell]]


def digits(number: float) -> str:
    """With no exponent, and without the noise in a float's last places."""
    return format(Decimal(f"{number + 0.0:.15g}"), "f")


def show(cell: Cell) -> str:
    return "" if cell is None else cell if isinstance(cell, str) else digits(cell)


def series_names(chart: Chart) -> list[str]:
    """All differ, and each that is not data says so. A lone series of data without a name is called as its axis is."""
    lone = len(chart.data.series) == 1
    names = [
        (f"{one.name} ({one.role})" if one.name else one.role)
        if one.role != "data"
        else one.name or (title_of(chart.axis(one.y_axis)) or "value" if lone else f"series {k}")
        for k, one in enumerate(chart.series, 1)
    ]
    return distinct(names)


def title_of(axis: Axis | None) -> str:
    return axis.title if axis else ""


def unit_of(chart: Chart, series: Series) -> str:
    axis = chart.axis(series.y_axis)
    return chart.unit if axis is None else "days" if axis.scale == "date" else axis.unit


def nearest_tick(axis: Axis, point: Datum) -> int | None:
    """The index of a point's category. Labels may be blank or repeated, so its place decides among them."""
    at = point.at[0 if axis.horizontal else 1]
    named = [k for k, tick in enumerate(axis.ticks) if tick.label == point.x]
    return min(named, key=lambda k: abs(axis.ticks[k].at - at), default=None)


def wide(chart: Chart, extras: Iterable[str] = EXTRAS, doubts: Doubts | None = None) -> Table:
    """The data alone. Points share a row if they share an x. No point is lost where a series has an x twice.

    If `doubts` touch any point, a last column says which.
    """
    chart, doubts = chart.data, doubts or Doubts(chart, ())
    if chart.type == "gantt" and extras:
        return _tasks(chart, doubts)
    header, columns = [_x_header(chart)], list[dict[object, Cell]]()
    keyed = [dict(zip(_keys(chart, one), one.points, strict=True)) for one in chart.series]
    notes: dict[Key, list[str]] = {}
    for name, one, points in zip(series_names(chart), chart.series, keyed, strict=True):
        for key, point in points.items():
            if doubt := doubts.of(one, point):
                notes.setdefault(key, []).append(f"{doubt} of {name}" if len(keyed) > 1 else doubt)
        fields = [
            field
            for field in (*extras, *(SPAN if extras else ()))
            if any(getattr(point, field) is not None for point in one.points)
        ]
        header += [_with_unit(name, unit_of(chart, one)), *(f"{name} {field}" for field in fields)]
        columns += [{key: getattr(point, field) for key, point in points.items()} for field in ("y", *fields)]
    xs = {key: point.x for points in keyed for key, point in points.items()}
    rows = [[xs[key], *(column.get(key) for column in columns)] for key in _in_order(keyed)]
    return _with_doubts(header, rows, ["; ".join(notes.get(key, ())) for key in _in_order(keyed)])


def _with_doubts(header: list[str], rows: list[list[Cell]], notes: list[str]) -> Table:
    if not any(notes):
        return Table(distinct(header), rows)
    return Table(distinct([*header, "doubt"]), [[*row, note] for row, note in zip(rows, notes, strict=True)])


def _tasks(chart: Chart, doubts: Doubts) -> Table:
    tasks = sorted(((point, one) for one in chart.series for point in one.points), key=lambda pair: pair[0].at[1])
    length = _with_unit("length", unit_of(chart, chart.series[0]) if chart.series else "")
    rows: list[list[Cell]] = [[point.x, one.name, point.start, point.end, point.y] for point, one in tasks]
    return _with_doubts(["task", "section", *SPAN, length], rows, [doubts.of(one, point) for point, one in tasks])


Key = tuple[bool, float | str, int]  # whether the place is a text, the place, and how often it came before


def _keys(chart: Chart, series: Series) -> list[Key]:
    axis, seen, keys = chart.axis(series.x_axis), Counter[float | str](), []
    for point in series.points:
        tick = nearest_tick(axis, point) if axis and axis.scale == "category" else None
        place = point.x if tick is None else tick
        keys.append((isinstance(place, str), place, seen[place]))
        seen[place] += 1
    return keys


def _in_order(keyed: list[dict[Key, Datum]]) -> list[Key]:
    """Sorted, if every series is. Otherwise one is a path, or has an order of its own, which must be kept."""
    keys = list(dict.fromkeys(key for points in keyed for key in points))
    for reverse in (False, True):
        if all((a > b) == reverse for points in keyed for a, b in pairwise(points)):
            return sorted(keys, reverse=reverse)
    return keys


def _x_header(chart: Chart) -> str:
    axis = next((axis for one in chart.series if (axis := chart.axis(one.x_axis))), None)
    if axis is None:
        return chart.legend_title or "category"
    return _with_unit(axis.title or (axis.scale if axis.scale in ("category", "date") else "x"), axis.unit)


def _with_unit(name: str, unit: str) -> str:
    stated = unit in name if not unit.isalpha() else unit in name.replace("(", " ").replace(")", " ").split()
    return name if stated else f"{name} ({unit})"


def long(figure: Figure[Chart]) -> Table:
    chart, export, doubts, rows = chart_of(figure), figure.export, doubts_of(figure), []
    for name, one in zip(series_names(chart), chart.series, strict=True):
        shared: dict[str, Cell] = {"source": export.source, "page": export.page, "status": export.status}
        shared |= {"figure": export.figure, "panel": export.panel, "figure_label": export.label or None}
        shared["reviewed"] = "yes" if export.reviewed else None
        shared |= {"ci_level": one.ci_level, "stated": "; ".join(one.stated) or None}
        shared |= {"series": name, "mark": one.mark, "role": one.role, "unit": unit_of(chart, one)}
        shared |= {"x_title": title_of(chart.axis(one.x_axis)), "y_title": title_of(chart.axis(one.y_axis))}
        for point in one.points:
            cells = vars(point) | shared | _derived(one, point) | effect_of(one, point)
            codes = dict.fromkeys(problem.code for problem in doubts.problems(one, point))
            cells |= {"doubt": doubts.of(one, point) or None, "problems": " ".join(codes) or None}
            cells["group"] = group_name(chart, name, one, point)
            rows.append([cells[column] for column in LONG_COLUMNS])
    return Table(list(LONG_COLUMNS), rows)


def group_name(chart: Chart, name: str, series: Series, point: Datum) -> str | None:
    """`name` is the series', which is left out where it tells no groups apart."""
    several = sum(one.role == "data" for one in chart.series) > 1
    parts = [name if several else series.name, point.subgroup, show(point.x)]
    return ", ".join(filter(None, parts)) or None if series.role == "data" else None


def _derived(series: Series, point: Datum) -> dict[str, Cell]:
    ends = [end for end in (point.low, point.high) if end is not None]
    reaches = [abs(end - point.y) for end in ends if point.y is not None and series.mark != "box"]
    binned = series.mark == "bar"  # A bar's x_low and x_high are its bin.
    barred = ends or (not binned and (point.x_low, point.x_high) != (None, None))
    return {
        "precision": point.error,
        "x_precision": point.x_error,
        "basis": "interpolated" if isinstance(point, Interpolated) else point.basis,
        "hidden": "yes" if point.hidden else None,
        "pooled": "yes" if point.pooled else None,
        "size": point.size if point.size and series.style.marker else None,
        "dots_agree": None if point.dots_agree is None else "yes" if point.dots_agree else "no",
        "spread": float(f"{sum(reaches) / len(reaches):.10g}") if reaches else None,
        "error_bars": series.error_bars if barred else None,
        "outliers": " ".join(map(digits, point.outliers)) or None,
        "pixel_x": round(point.at[0], 2),
        "pixel_y": round(point.at[1], 2),
    }


def chart_of(figure: Figure[Chart]) -> Chart:
    """As the export asks for it."""
    step = figure.export.resample
    return figure.structure if step is None else resampled(figure.structure, step)


def marked_wide(figure: Figure[Chart]) -> Table:
    return wide(chart_of(figure), doubts=doubts_of(figure))
