"""Marks to values, each with its error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from derender.kinds.chart.axes.calibrated_axes import CalibratedAxis, rounded
from derender.kinds.chart.marks.model import Mark, Trace, along
from derender.kinds.chart.structure import Datum, to_clock, to_days, to_iso
from derender.scene.base import Array
from derender.scene.colours import as_colour

OWN_COLOUR = 30.0  # RGB distance from its series' colour, from which a mark has one of its own
SNAPPED_SHARE = 0.9  # of a series' points that must be at round x, for all that are to be taken as exact
HIDDEN_PX = 3.0  # added to the error of a mark that is covered


def measure(
    trace: Trace, x: CalibratedAxis, y: CalibratedAxis, upright: bool, binned: bool, softness: float
) -> list[Datum]:
    """`softness` is the pixels that noise and blur add to every error."""
    xs = _positions(trace, x, upright, softness)
    points = []
    for mark, position in zip(trace.marks, xs, strict=True):
        slack = mark.error + softness + HIDDEN_PX * (mark.hidden and trace.sort != "scatter")
        fields = position | _value(trace, mark, y, upright, slack) | _whiskers(trace, mark, x, y, upright, slack)
        fields["origin"] = "user" if mark.given else "picture"
        if trace.floating and mark.base is not None:
            start = 0.0 if mark.rooted else _measured(y, along(mark.base, not upright), slack)[0]
            length, error = rounded(fields["y"] - start, 2 * fields["error"])
            fields |= {"start": start, "end": fields["y"], "y": length, "error": error}
        if binned:
            ends = [along(mark.at, upright) + way * mark.breadth / 2 for way in (-1, 1)]
            fields["x_low"], fields["x_high"] = sorted(_measured(x, end, slack)[0] for end in ends)
        if mark.breadth and trace.sort in ("bar", "box"):
            fields["box"] = tuple(round(edge, 2) for edge in mark.box(upright))
        odd = abs(mark.breadth - trace.style.marker_size) > 1 + 0.25 * trace.style.marker_size
        if trace.sort == "scatter" and (odd or trace.sized):
            fields["size"] = round(mark.breadth, 1 + trace.sized)
        if mark.look and math.dist(mark.look.fill, trace.style.color) > OWN_COLOUR:
            fields["color"] = as_colour(mark.look.fill)
        points.append(
            Datum(at=(round(mark.at.real, 2), round(mark.at.imag, 2)), gap=mark.gap, hidden=mark.hidden, **fields)
        )
    return points


def _measured(calibrated: CalibratedAxis, at: float, slack: float) -> tuple[float, float]:
    return rounded(calibrated.axis.value_at(at), calibrated.error(at, calibrated.doubt + slack))


def _value(trace: Trace, mark: Mark, y: CalibratedAxis, upright: bool, slack: float) -> dict[str, Any]:
    at = along(mark.at, not upright)
    if mark.base is None or trace.sort == "box" or not trace.stacked or y.axis.scale == "log":
        value, error = _measured(y, at, slack)
    else:  # a stacked part has two measured ends
        start = y.axis.value_at(along(mark.base, not upright))
        value, error = rounded(y.axis.value_at(at) - start, y.error(at, y.doubt + 2 * slack))
    # With no axis, the way that a bar points is no sign, unless one is printed.
    return {"y": value if y.axis.drawn or trace.sort != "bar" else abs(value), "error": error}


def _whiskers(
    trace: Trace, mark: Mark, x: CalibratedAxis, y: CalibratedAxis, upright: bool, slack: float
) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for end in mark.whiskers:
        in_y = abs(along(end - mark.at, not upright)) >= abs(along(end - mark.at, upright))
        calibrated, horizontal, prefix = (y, not upright, "") if in_y else (x, upright, "x_")
        if calibrated.axis.scale != "category":
            value, own = (
                calibrated.axis.value_at(along(end, horizontal)),
                calibrated.axis.value_at(along(mark.at, horizontal)),
            )
            fields[prefix + ("low" if value < own else "high")] = _measured(calibrated, along(end, horizontal), slack)[
                0
            ]
    if trace.sort == "box" and mark.base is not None and mark.top is not None:
        fields["q1"], fields["q3"] = sorted(
            _measured(y, along(end, not upright), slack)[0] for end in (mark.base, mark.top)
        )
        fields["outliers"] = tuple(sorted(_measured(y, along(one, not upright), slack)[0] for one in mark.outliers))
    return fields


def _positions(trace: Trace, x: CalibratedAxis, upright: bool, softness: float) -> list[dict[str, Any]]:
    places = [along(mark.at, upright) for mark in trace.marks]
    if x.axis.scale == "category":
        ticks = np.array([tick.at for tick in x.axis.ticks])
        return [{"x": x.axis.ticks[int(np.abs(ticks - at).argmin())].label} for at in places]
    values = np.array([x.axis.value_at(at) for at in places])
    most = {"line": 0.6, "area": 0.9}.get(trace.sort, math.inf)  # px; the rest of a vertex's error is in its height
    errors = np.array(
        [x.error(at, x.doubt + min(mark.error, most) + softness) for at, mark in zip(places, trace.marks, strict=True)]
    )
    if x.axis.scale == "date":
        values = values if trace.smooth else _month_starts(values, errors)
        return [
            {"x": to_iso(day, timed=error < 0.1), "x_error": rounded(day, error)[1]}
            for day, error in zip(values, errors, strict=True)
        ]
    exact = (
        None
        if trace.smooth
        else snapped(values, errors, [tick.value for tick in x.axis.ticks if tick.value is not None])
    )
    pairs = [rounded(value, error) for value, error in zip(values.tolist(), errors.tolist(), strict=True)]
    if exact is not None:
        pairs = [
            (to, rounded(to, error + abs(to - value))[1]) if abs(to - value) <= 1.5 * error else pair
            for to, value, error, pair in zip(exact, values.tolist(), errors.tolist(), pairs, strict=True)
        ]
    return [
        {"x": to_clock(value, seconds=error < 1 / 240) if x.axis.writes_times else value, "x_error": error}
        for value, error in pairs
    ]


def snapped(values: Array, errors: Array, ticks: Sequence[float]) -> list[float] | None:
    """The multiples of the coarsest round step that nearly all values are at, unless by chance."""
    if len(ticks) < 2:
        return None
    tick = float(np.abs(np.diff(ticks)).min())
    power = 10.0 ** math.floor(math.log10(tick))
    for step in sorted({tick, tick / 2, power, power / 2, power / 10}, reverse=True):
        nearest = np.rint(values / step) * step
        chance = min(1.0, 3 * float(errors.mean()) / step)
        if (
            np.mean(np.abs(nearest - values) <= 1.5 * errors) >= SNAPPED_SHARE
            and chance ** len(values) < 0.02
            and chance < 0.85
        ):
            return [float(f"{value:.12g}") for value in nearest]
    return None


def _month_starts(days: Array, errors: Array) -> Array:
    """The first of each month, if nearly all dates are that near one and a month is wider than their errors."""
    starts = np.array([to_days(to_iso(day + 15)[:8] + "01") for day in days.tolist()])
    near = np.abs(starts - days) <= 1.5 * errors
    return (
        np.where(near, starts, days) if near.mean() >= SNAPPED_SHARE and errors.mean() < 9 and len(days) > 3 else days
    )
