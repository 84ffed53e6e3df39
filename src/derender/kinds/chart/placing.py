"""A chart's values taken back to pixels through its axes. What is redrawn from these tests the values themselves."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from derender.kinds.chart.marks.model import Mark, Marks, Trace, place_at
from derender.kinds.chart.structure import Axis, Chart, Datum, Series
from derender.scene.boxes import span


def placed(chart: Chart) -> Marks:
    """A trace for each series, in order. Not for pies."""
    upright = next(axis for axis in chart.axes if axis.role == "x").horizontal
    piles: dict[tuple[str, int, bool], float] = {}
    traces = []
    for series in chart.series:
        x, y = chart.axis(series.x_axis), chart.axis(series.y_axis)
        assert x and y
        marks = [_mark(series, point, x, y, chart, piles) for point in series.points if point.y is not None]
        manner = series.stacked, series.smooth, series.closed, series.role
        traces.append(Trace(series.mark, series.style, tuple(marks), None, *manner, band=series.band))
    return Marks(tuple(traces), upright)


def censored_places(chart: Chart, series: Series) -> list[complex]:
    axis, corners = chart.axis(series.x_axis), np.array([point.at for point in series.points]).reshape(-1, 2)
    xs = [axis.pixel_of(time) for time in series.censored] if axis and axis.scale == "linear" and len(corners) else []
    return [complex(x, np.interp(x, *corners.T)) for x in xs]


def baseline_of(zero: float, low: float, high: float, rising: bool) -> float:
    """Where bars start: at zero, or else at the frame's edge. `rising` is whether pixels rise with values."""
    return min(max(zero, low), high) if math.isfinite(zero) else low if rising else high


def _pixel(axis: Axis, value: float) -> float:
    return axis.pixel_of(value) if axis.holds(value) else math.inf


def _mark(
    series: Series, point: Datum, x: Axis, y: Axis, chart: Chart, piles: dict[tuple[str, int, bool], float]
) -> Mark:
    upright, value = x.horizontal, point.y or 0.0
    position = _position(point, x, series.mark == "scatter")
    start = 0.0
    if not y.drawn and point.box and (point.at[upright] < y.pixel_of(0)) == (y.pixel_of(1) > y.pixel_of(0)):
        value = -abs(value)  # with no axis, a bar that points the other way prints no sign
    if series.stacked and y.scale != "log":
        place = round(point.at[not upright] / 2 if series.mark == "area" else position)
        key = series.mark, place, value < 0 and series.mark == "bar"
        start = piles.get(key, 0.0)
        piles[key] = start + value

    def at(level: float) -> complex:
        return place_at(position, min(max(_pixel(y, level), -1e5), 1e5), upright)

    if point.start is not None and point.end is not None and point.box:
        baseline = baseline_of(_pixel(y, 0), *span(chart.frame, not upright), not upright)
        foot = y.pixel_of(point.start) if point.start else baseline
        ends = (place_at(position, pixel, upright) for pixel in (y.pixel_of(point.end), foot))
        return Mark(next(ends), next(ends), breadth=point.box[3 - upright] - point.box[1 - upright])
    whiskers = [at(end) for end in (point.low, point.high) if end is not None]
    mark = Mark(at(start + value), gap=point.gap)
    if series.mark != "bar":
        whiskers += [
            place_at(x.pixel_of(end), _pixel(y, value), upright)
            for end in (point.x_low, point.x_high)
            if end is not None
        ]
    breadth = point.box[3 - upright] - point.box[1 - upright] if point.box else point.size
    mark = replace(mark, whiskers=tuple(whiskers), breadth=breadth, outliers=tuple(map(at, point.outliers)))
    if series.mark == "box":
        return replace(
            mark, base=at(value if point.q1 is None else point.q1), top=at(value if point.q3 is None else point.q3)
        )
    if series.mark in ("bar", "area"):
        low, high = chart.frame[upright::2]
        base = baseline_of(_pixel(y, start), low, high, y.calibration[0][1] < y.calibration[-1][1])
        return replace(mark, base=place_at(position, base, upright))
    return mark


def _position(point: Datum, x: Axis, strewn: bool) -> float:
    """A bar keeps its place within its group, if that group is its category's."""
    own = point.at[not x.horizontal]
    if x.scale != "category":
        exact = x.pixel_of(point.x, point.at)
        return own if point.box and abs(own - exact) < 3 else exact
    nearest = min(x.ticks, key=lambda tick: abs(tick.at - own))
    named = [tick.at for tick in x.ticks if tick.label == point.x]
    if (
        point.box is None
        and not strewn
        and len(x.ticks) > 1
        and abs(own - nearest.at) > 0.4 * np.median(np.diff([t.at for t in x.ticks]))
    ):
        own = nearest.at
    return own if nearest.label == point.x else own - nearest.at + named[0] if named else -1e4
