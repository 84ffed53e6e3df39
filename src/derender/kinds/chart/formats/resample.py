"""Lines and areas taken at a common grid of x."""

from __future__ import annotations

import math
from bisect import bisect_left
from itertools import pairwise

from derender.kinds.chart.structure import Axis, Chart, Datum, Series, to_clock, to_iso

MOST_ROWS = 100_000


class Interpolated(Datum):
    """A point between two that were read."""


def resampled(chart: Chart, step: float) -> Chart:
    """At each multiple of `step`: days on a date axis, decades on a log one. Raises ValueError.

    The line is followed as it is drawn, so straight on the axes' scales. Nothing is made up in a gap or past an end.
    """
    series = []
    for one in chart.series:
        x, y = chart.axis(one.x_axis), chart.axis(one.y_axis)
        if one.role != "data" and (one.mark != "line" or one.role == "reference"):
            continue
        if one.mark not in ("line", "area") or x is None or y is None or x.scale == "category":
            raise ValueError("Only lines and areas over numbers or dates can be resampled.")
        series.append(one.model_copy(update={"points": _along(one, x, y, step)}))
    return chart.model_copy(update={"series": tuple(series)})


def _place(point: Datum, axis: Axis) -> float:
    number = axis.number_of(point.x, point.at)
    return math.log10(abs(number)) if axis.scale == "log" else number


def _slack(point: Datum, axis: Axis) -> float:
    return point.x_error / abs(float(point.x)) / math.log(10) if axis.scale == "log" else point.x_error


def _along(series: Series, x: Axis, y: Axis, step: float) -> tuple[Datum, ...]:
    points = [point for point in series.points if point.y is not None]
    if not points:
        return ()
    places, gaps = [_place(point, x) for point in points], [point.gap for point in points]
    if places[0] > places[-1]:
        points, places, gaps = points[::-1], places[::-1], [False, *gaps[:0:-1]]
    # An end that was measured just short of a grid line still reaches it.
    ends = places[0] - _slack(points[0], x), places[-1] + _slack(points[-1], x)
    turns = (a - b > _slack(p, x) for (a, b), p in zip(pairwise(places), points, strict=False))
    if series.closed or any(turns):
        raise ValueError(f"{series.name or 'A line'} turns back on itself, so it has no one value at each x.")
    if max(map(abs, ends)) / step > 1e15 or (ends[1] - ends[0]) / step > MOST_ROWS:
        raise ValueError(f"A step of {step:g} would give more than {MOST_ROWS:,} rows.")
    taken = []
    for k in range(math.ceil(ends[0] / step - 1e-9), math.floor(ends[1] / step + 1e-9) + 1):
        at = float(f"{k * step:.15g}")
        after = min(bisect_left(places, at), len(points) - 1)
        before = max(after - 1, 0)
        near = min(before, after, key=lambda index: abs(places[index] - at))
        if abs(places[near] - at) <= _slack(points[near], x) + 1e-9 * step:
            taken.append(points[near].model_copy(update={"x": _value(at, x, step)}))
        elif not gaps[after] and places[after] > places[before]:
            share = (at - places[before]) / (places[after] - places[before])
            drift = max(_slack(points[before], x), _slack(points[after], x)) / (places[after] - places[before])
            taken.append(_between(points[before], points[after], share, drift, _value(at, x, step), y))
    return tuple(taken)


def _value(at: float, axis: Axis, step: float) -> float | str:
    if axis.scale == "date":
        return to_iso(at, timed=step % 1 != 0)
    if axis.writes_times:
        return to_clock(at, seconds=round(step * 3600) % 60 != 0)
    return float(f"{axis.sign * 10**at:.12g}") if axis.scale == "log" else at


def _between(a: Datum, b: Datum, share: float, drift: float, x: float | str, axis: Axis) -> Interpolated:
    """`drift` is the error of the two points' x, as a share of the way between them."""
    first, last = a.y or 0, b.y or 0
    y = first * (last / first) ** share if axis.scale == "log" and first * last > 0 else first + share * (last - first)
    error = a.error + share * (b.error - a.error) + drift * abs(last - first)
    places = 1 - math.floor(math.log10(error)) if error else None  # two digits of the error
    at = (a.at[0] + share * (b.at[0] - a.at[0]), a.at[1] + share * (b.at[1] - a.at[1]))
    id = f"{a.id} {b.id}".strip()  # so that it shares their doubts
    if places is None:
        return Interpolated(id=id, x=x, y=float(f"{y:.10g}"), at=at)
    return Interpolated(id=id, x=x, y=round(y, places), error=round(error + 10.0**-places, places), at=at)
