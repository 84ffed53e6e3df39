"""Mutations of a chart. Where a reader would have kept pixels and values in step, so do these."""

from __future__ import annotations

from itertools import combinations
from random import Random

from derender.kinds.base import Figure
from derender.kinds.chart.structure import Axis, Chart, Datum, Series, to_days, to_iso
from derender.kinds.editing import replaced
from derender.lab.bench.mutations.changes import (
    Mutation,
    Unsuited,
    changed,
    exchanged,
    other_digit,
    pick,
    restructured,
    reworded,
)
from derender.scene.boxes import extent

SHIFT, LEAST_SHIFT_PX = 0.04, 8  # of the axis of values, by which a mark or a whisker is moved


def _point(chart: Chart, chance: Random, *needs: str) -> tuple[Series, Datum]:
    points = ((one, p) for one in chart.data.series for p in one.points if not one.smooth)
    return pick((pair for pair in points if all(getattr(pair[1], name) for name in needs)), chance)


def _with(figure: Figure[Chart], series: Series, old: Datum, *new: Datum) -> Figure[Chart]:
    return restructured(
        figure,
        series=replaced(figure.structure.series, series, changed(series, points=replaced(series.points, old, *new))),
    )


def _shift(chart: Chart, axis: Axis, at: float) -> float:
    """Towards the middle of the plot."""
    step = max(LEAST_SHIFT_PX, SHIFT * extent(chart.frame, axis.horizontal))
    return step if at < sum(chart.frame[not axis.horizontal :: 2]) / 2 else -step


def _moved(chart: Chart, series: Series, point: Datum, times: float = 1) -> Datum:
    if (axis := chart.axis(series.y_axis)) is None:
        total = sum(one.y or 0 for one in series.points)
        return changed(point, y=(point.y or 0) + SHIFT * total, basis="measured", printed="")
    at = point.at[not axis.horizontal]
    to = at + times * _shift(chart, axis, at)
    step = axis.value_at(to) - axis.value_at(at)
    fields = {"y": (point.y or 0) + step, "at": (to, point.at[1]) if axis.horizontal else (point.at[0], to)}
    if point.end is not None:
        fields["end"] = (
            to_iso(to_days(point.end) + step, timed=True) if isinstance(point.end, str) else point.end + step
        )
    return changed(point, basis="measured", printed="", **fields)


def scale_an_axis(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    chart, factor = figure.structure, chance.choice([0.001, 0.1, 2, 10, 1000])
    axis = chart.axis(chart.series[0].y_axis)
    if chart.type == "gantt":
        raise Unsuited

    def scaled(point: Datum) -> Datum:
        numbers = {name: getattr(point, name) for name in ("y", "error", "low", "high", "q1", "q3")}
        outliers = tuple(factor * value for value in point.outliers)
        return changed(point, outliers=outliers, **{k: factor * value for k, value in numbers.items() if value})

    series = tuple(
        changed(one, points=tuple(map(scaled, one.points))) if one.y_axis == chart.series[0].y_axis else one
        for one in chart.series
    )
    if axis is None:
        return restructured(figure, series=series)
    ticks = tuple(changed(tick, value=tick.value and factor * tick.value) for tick in axis.ticks)
    new = changed(axis, ticks=ticks, calibration=tuple((at, factor * value) for at, value in axis.calibration))
    return restructured(figure, series=series, axes=replaced(chart.axes, axis, new))


def swap_two_names(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    pairs = combinations((one for one in figure.structure.data.series if one.name), 2)
    a, b = pick((pair for pair in pairs if pair[0].name != pair[1].name), chance)
    fields = ("name", "ink", "swatch") if a.swatch and b.swatch and chance.random() < 0.7 else ("name",)
    return restructured(figure, series=exchanged(figure.structure.series, a, b, *fields))


def swap_two_labels(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    chart = figure.structure
    if chart.disc:
        a, b = pick(combinations(chart.series[0].points, 2), chance)
        return restructured(
            figure, series=(changed(chart.series[0], points=exchanged(chart.series[0].points, a, b, "x")),)
        )
    axis = pick((one for one in chart.axes if one.scale == "category"), chance)
    one, other = pick((pair for pair in combinations(axis.ticks, 2) if pair[0].label != pair[1].label), chance)
    names: dict[float | str, str] = {one.label: other.label, other.label: one.label}
    series = [changed(s, points=tuple(changed(p, x=names.get(p.x, p.x)) for p in s.points)) for s in chart.series]
    ticks = exchanged(axis.ticks, one, other, "label", "ink")
    return restructured(figure, series=tuple(series), axes=replaced(chart.axes, axis, changed(axis, ticks=ticks)))


def change_a_printed_digit(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    series, point = _point(figure.structure, chance, "printed", "y")
    digits = f"{point.y:g}"
    if digits not in point.printed:
        raise Unsuited
    other = other_digit(digits, chance)
    new = changed(point, y=float(other), printed=point.printed.replace(digits, other))
    return reworded(_with(figure, series, point, new), point.ink, digits, other)


def change_a_digit_of_a_label(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    chart = figure.structure
    axis = pick((one for one in chart.axes if one.scale == "category"), chance)
    tick = pick((one for one in axis.ticks if any(map(str.isdecimal, one.label))), chance)
    label = other_digit(tick.label, chance)
    series = [
        changed(s, points=tuple(changed(p, x=label) if p.x == tick.label else p for p in s.points))
        for s in chart.series
    ]
    axes = replaced(chart.axes, axis, changed(axis, ticks=replaced(axis.ticks, tick, changed(tick, label=label))))
    return reworded(restructured(figure, series=tuple(series), axes=axes), tick.ink, tick.label, label)


def drop_a_mark(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    return _with(figure, *_point(figure.structure, chance, "y"))


def drop_a_series(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    chart = figure.structure
    return restructured(figure, series=replaced(chart.series, pick(chart.data.series[1:], chance)))


def add_a_mark(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    series, point = _point(figure.structure, chance)
    return _with(figure, series, point, point, changed(_moved(figure.structure, series, point, 3), id="added"))


def move_a_mark(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    series, point = _point(figure.structure, chance)
    return _with(figure, series, point, _moved(figure.structure, series, point))


def shift_a_whisker(figure: Figure[Chart], chance: Random) -> Figure[Chart]:
    chart, name = figure.structure, chance.choice(["low", "high"])
    series, point = _point(chart, chance, name)
    axis = pick(filter(None, [chart.axis(series.y_axis)]), chance)
    at = axis.pixel_of(getattr(point, name))
    return _with(figure, series, point, changed(point, **{name: axis.value_at(at + _shift(chart, axis, at))}))


MUTATIONS: list[Mutation] = [
    scale_an_axis, swap_two_names, swap_two_labels, change_a_printed_digit, change_a_digit_of_a_label, drop_a_mark,
    drop_a_series, add_a_mark, move_a_mark, shift_a_whisker,
]  # fmt: skip
