"""An axis calibrated by the file's own tick marks and grid lines."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit
from derender.kinds.chart.axes.scales import fit_line
from derender.kinds.chart.paths.drawn import REACH_PX, Paths
from derender.scene.base import Array, Box
from derender.scene.boxes import extent, middle, span

PRECISION = 1e-5  # of an axis's length; files keep five or six digits


def on_paths(axis_fit: AxisFit, drawn: Paths, frame: Box) -> AxisFit:
    """As it was, if it is broken, is a user's, or has no marks of its own in the file."""
    ticks = [(tick.at, tick.value) for tick in axis_fit.ticks if tick.value is not None]
    found = [(value, *rule) for at, value in ticks if (rule := _rule_at(at, axis_fit, drawn, frame))]
    if axis_fit.uneven or axis_fit.origin == "user" or len(found) < max(2, len(ticks) - 1):
        return axis_fit
    values, places, units = zip(*found, strict=True)
    line = fit_line(values, places, axis_fit.line.log)
    misfit = max(abs(line.pixel(value) - at) for value, at, _ in found) if line else np.inf
    if not line or misfit > REACH_PX:
        return axis_fit
    # Some programs put ticks on a screen's pixels, and marks between them. Bars still start at the true zero.
    crispness = units[0] if units[0] > 0.5 and _are_whole(np.diff(places) / units[0]) else 0.0
    if crispness and not line.log and (foot := _foot(line.start, crispness, axis_fit.horizontal, drawn)) is not None:
        line, crispness = replace(line, start=foot), 0.0
    moved = tuple(tick if tick.value is None else replace(tick, at=line.pixel(tick.value)) for tick in axis_fit.ticks)
    precision = max(misfit + PRECISION * extent(frame, axis_fit.horizontal), crispness)
    return replace(axis_fit, line=line, ticks=moved, ticked=True, residual=misfit, precision=precision)


def _are_whole(numbers: Array) -> bool:
    return bool(np.abs(numbers - np.rint(numbers)).max() < 1e-3)


def _foot(zero: float, reach: float, horizontal: bool, drawn: Paths) -> float | None:
    """The edge near zero that two or more filled rectangles share."""
    edges = np.array([span(box, horizontal) for one, box in drawn.rectangles.items() if one.paint.fill]).ravel()
    near = edges[np.abs(edges - zero) < reach]
    return float(np.median(near)) if len(near) > 1 else None


def _rule_at(at: float, axis_fit: AxisFit, drawn: Paths, frame: Box) -> tuple[float, float] | None:
    """A tick, which crosses or touches the frame's edge, or else a grid line. Its place, and its file's unit."""
    rules, (low, high) = drawn.rules(axis_fit.horizontal), span(frame, not axis_fit.horizontal)
    edge, length = min(max(middle(axis_fit.gutter, not axis_fit.horizontal), low), high), rules.high - rules.low
    near = np.abs(rules.at - at) < REACH_PX
    ticks = (
        near & (length < 0.1 * (high - low)) & (rules.low < edge + axis_fit.size) & (rules.high > edge - axis_fit.size)
    )
    for chosen in (ticks, near & (length > 0.8 * (high - low))):
        if chosen.any():
            k = np.flatnonzero(chosen)[np.abs(rules.at[chosen] - at).argmin()]
            return float(rules.at[k]), drawn.outlines[rules.owner[k]].paint.unit
    return None
