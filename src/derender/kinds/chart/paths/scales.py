"""An axis calibrated by the file's own tick marks and grid lines."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.kinds.chart.axes.rulers import Ruler
from derender.kinds.chart.axes.scales import fit_line
from derender.kinds.chart.paths.drawn import REACH_PX, Paths
from derender.scene.base import Array, Box
from derender.scene.boxes import extent, middle, span

PRECISION = 1e-5  # of an axis's length; files keep five or six digits


def on_paths(ruler: Ruler, drawn: Paths, frame: Box) -> Ruler:
    """As it was, if it is broken, is a user's, or has no marks of its own in the file."""
    stops = [(stop.at, stop.value) for stop in ruler.stops if stop.value is not None]
    found = [(value, *rule) for at, value in stops if (rule := _rule_at(at, ruler, drawn, frame))]
    if ruler.uneven or ruler.origin == "user" or len(found) < max(2, len(stops) - 1):
        return ruler
    values, places, units = zip(*found, strict=True)
    line = fit_line(values, places, ruler.line.log)
    misfit = max(abs(line.pixel(value) - at) for value, at, _ in found) if line else np.inf
    if not line or misfit > REACH_PX:
        return ruler
    # Some programs put ticks on a screen's pixels, and marks between them. Bars still start at the true zero.
    crispness = units[0] if units[0] > 0.5 and _are_whole(np.diff(places) / units[0]) else 0.0
    if crispness and not line.log and (foot := _foot(line.start, crispness, ruler.horizontal, drawn)) is not None:
        line, crispness = replace(line, start=foot), 0.0
    moved = tuple(stop if stop.value is None else replace(stop, at=line.pixel(stop.value)) for stop in ruler.stops)
    precision = max(misfit + PRECISION * extent(frame, ruler.horizontal), crispness)
    return replace(ruler, line=line, stops=moved, ticked=True, residual=misfit, precision=precision)


def _are_whole(numbers: Array) -> bool:
    return bool(np.abs(numbers - np.rint(numbers)).max() < 1e-3)


def _foot(zero: float, reach: float, horizontal: bool, drawn: Paths) -> float | None:
    """The edge near zero that two or more filled rectangles share."""
    edges = np.array([span(box, horizontal) for one, box in drawn.rectangles.items() if one.paint.fill]).ravel()
    near = edges[np.abs(edges - zero) < reach]
    return float(np.median(near)) if len(near) > 1 else None


def _rule_at(at: float, ruler: Ruler, drawn: Paths, frame: Box) -> tuple[float, float] | None:
    """A tick, which crosses or touches the frame's edge, or else a grid line. Its place, and its file's unit."""
    rules, (low, high) = drawn.rules(ruler.horizontal), span(frame, not ruler.horizontal)
    edge, length = min(max(middle(ruler.gutter, not ruler.horizontal), low), high), rules.high - rules.low
    near = np.abs(rules.at - at) < REACH_PX
    ticks = near & (length < 0.1 * (high - low)) & (rules.low < edge + ruler.size) & (rules.high > edge - ruler.size)
    for chosen in (ticks, near & (length > 0.8 * (high - low))):
        if chosen.any():
            k = np.flatnonzero(chosen)[np.abs(rules.at[chosen] - at).argmin()]
            return float(rules.at[k]), drawn.outlines[rules.owner[k]].paint.unit
    return None
