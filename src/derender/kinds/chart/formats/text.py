"""A chart in words, with its numbers as a Markdown table."""

from __future__ import annotations

import re

from derender.kinds.base import Figure
from derender.kinds.chart.doubts import Doubts, doubts_of
from derender.kinds.chart.formats.tables import (
    Cell,
    Table,
    chart_of,
    digits,
    group_name,
    marked_wide,
    series_names,
    show,
)
from derender.kinds.chart.structure import Axis, Chart, Series

# A longer table would crowd a model's context, and no person reads it here.
MOST_ROWS = 60
# All that Markdown could take for markup inside a line. An underscore within a word is none.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@")
NOUNS = {
    "histogram": "histogram",
    "scatter": "scatter plot",
    "box": "box plot",
    "combination": "combined chart",
    "floating": "chart of floating bars",
    "heatmap": "heat map",
}
ROLES = {"fit": "a fitted line", "reference": "a reference line", "individual": "individual observations"}
MEANINGS = {
    "unknown": "their meaning is not stated", "sd": "standard deviations", "se": "standard errors",
    "ci": "confidence intervals", "range": "ranges", "iqr": "interquartile ranges",
}  # fmt: skip


def describe(figure: Figure[Chart]) -> str:
    whole = chart_of(figure)
    chart = whole.data
    lines = [
        _heading(chart),
        *(_axis(chart, axis) for axis in chart.axes),
        _precision(chart),
        _doubted(chart, doubts_of(figure)),
        *_notes(chart),
        *_others(whole),
        *map(plain, annotation_notes(chart)),
    ]
    return "\n".join(filter(None, lines)) + ("\n\n" + _markdown(marked_wide(figure)) if chart.series else "")


def plain(text: str) -> str:
    """One line that neither Markdown nor a terminal takes for anything but text."""
    line = "".join(c for c in " ".join(text.split()) if c.isprintable())
    return _MARKUP.sub(lambda found: "\\" + found[0], line)


def _heading(chart: Chart) -> str:
    sideways = any(axis.role == "y" and axis.horizontal for axis in chart.axes)
    sideways &= chart.type not in ("gantt", "heatmap")
    words = ["horizontal"] * sideways + ["stacked"] * any(one.stacked for one in chart.series)
    noun = "donut chart" if chart.disc and chart.disc.hole else NOUNS.get(chart.type, f"{chart.type} chart")
    count = sum(len(one.points) for one in chart.series)
    title = f' "{plain(chart.title)}"' if chart.title else ""
    sort = " ".join([*words, noun]).capitalize()
    return f"{sort}{title}: {len(chart.series)} series, {count} point{'s' * (count != 1)}."


def _axis(chart: Chart, axis: Axis) -> str:
    if not axis.drawn:
        return ""
    facts = [f'"{plain(axis.title)}"'] * bool(axis.title) + ["categories" if axis.scale == "category" else axis.scale]
    facts += [f"in {plain(axis.unit)}"] * bool(axis.unit) + ["broken or uneven"] * (len(axis.calibration) > 2)
    if sum(other.role == axis.role for other in chart.axes) > 1:
        pairs = zip(series_names(chart), chart.series, strict=True)
        names = [plain(name) for name, one in pairs if axis.id in (one.x_axis, one.y_axis)]
        facts += [f"for {', '.join(names)}"] * bool(names)
    return f"{axis.role} axis ({axis.side}): {', '.join(facts)}."


def _precision(chart: Chart) -> str:
    points = [point for one in chart.series for point in one.points if point.y is not None]
    errors = [point.error for point in points if point.basis == "measured"]
    if any(point.basis == "file" for point in points):
        return "All values are the file's own."
    if not errors:
        return "All values are printed in the picture." * bool(points)
    within = f"measured, to within ±{digits(max(errors))}."
    return f"Values are {within}" if len(errors) == len(points) else f"{len(errors)} of the values are {within}"


def _doubted(chart: Chart, doubts: Doubts) -> str:
    marks = [doubts.of(one, point) for one in chart.series for point in one.points]
    counts = {affects: sum(affects in mark for mark in marks) for affects in ("values", "names")}
    told = [f"the {affects} of {count}" for affects, count in counts.items() if count]
    return f"Of the {len(marks)} points, {' and '.join(told)} are in doubt. The last column says which." if told else ""


def _notes(chart: Chart) -> list[str]:
    barred = [one for one in chart.series if any((p.low, p.high) != (None, None) for p in one.points)]
    notes = [f"low and high are the ends of {_range(one)}: {MEANINGS[one.error_bars]}." for one in barred]
    notes += [f"The caption says: {plain('; '.join(one.stated))}." for one in chart.series if one.stated]
    notes += ["A stacked part has its own value." for one in chart.series if one.stacked]
    if hidden := sum(point.hidden for one in chart.series for point in one.points):
        notes.append(f"Other marks cover {hidden} of the points, or they do not show. Their values are guesses.")
    notes += ["A task's end is where its bar ends, and one of no length is a milestone."] * (chart.type == "gantt")
    notes += ["A bar's value is its end less its start."] * (chart.type == "floating")
    notes += ["Values come from the colour bar. The table is laid out as the picture is."] * (chart.type == "heatmap")
    notes += ["magnitude is what a bubble's size stands for."] * bool(chart.size_keys)
    notes += ["Values count from the first point, by a scale bar."] * any(axis.scale_bar for axis in chart.axes)
    if pooled := [plain(show(p.x)) for one in chart.series for p in one.points if p.pooled]:
        notes.append(f"Pooled rows: {'; '.join(pooled)}.")
    for name, one in zip(series_names(chart), chart.series, strict=True):
        notes += [f"{plain(name)} is censored at {', '.join(map(digits, one.censored))}."] * bool(one.censored)
    notes += ["A box's value is its median." for one in chart.series if one.mark == "box"]
    for one in chart.series:
        notes += [
            f"Outliers of {plain(show(p.x))}: {', '.join(map(digits, p.outliers))}." for p in one.points if p.outliers
        ]
    return list(dict.fromkeys(notes))


def annotation_notes(chart: Chart) -> list[str]:
    """The numbers at risk and the significance marks, as plain text."""
    named = list(zip(series_names(chart), chart.series, strict=True))
    names = {point.id: group_name(chart, name, one, point) for name, one in named for point in one.points}
    notes = [
        f"At risk, {row.name or 'unnamed'}: {', '.join(f'{n} at {digits(time)}' for time, n in row.counts)}."
        for row in chart.at_risk
    ]
    for mark in chart.annotations:
        sides = [" and ".join(names.get(id) or id for id in side) for side in mark.groups]
        notes.append(f"Significance mark {mark.text}: {' against '.join(sides) or 'its groups are not clear'}.")
    return notes


def _range(series: Series) -> str:
    return "a band" if series.band else "whiskers" if series.mark == "box" else "error bars"


def _others(chart: Chart) -> list[str]:
    """What is drawn beside the data, and is not in its table."""
    found = []
    for one in (one for one in chart.series if one.role != "data"):
        level = one.role == "reference" and len({point.y for point in one.points}) == 1
        where = f" at {show(one.points[0].y)}" if level else ""
        found.append(ROLES[one.role] + where + f" ({plain(one.name)})" * bool(one.name))
    return [f"Not in the table, but in csv-long: {'; '.join(dict.fromkeys(found))}."] if found else []


def _markdown(table: Table) -> str:
    count, rows = len(table.rows), table.rows
    if count > MOST_ROWS:
        rows = [rows[round(k * (count - 1) / (MOST_ROWS - 1))] for k in range(MOST_ROWS)]
    lines = [[plain(show(cell)) for cell in row] for row in [list[Cell](table.header), *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    text = "\n".join(
        f"| {' | '.join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])} |" for line in lines
    )
    return text + f"\n\nThese are {MOST_ROWS} of {count} rows, evenly spread. The csv format has them all." * (
        count > MOST_ROWS
    )
