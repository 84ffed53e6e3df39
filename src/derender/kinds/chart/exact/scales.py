"""An axis calibrated by the file's own tick marks and grid lines."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from derender.kinds.chart.axes.gauges import Gauge, rounded
from derender.kinds.chart.exact.drawn import Drawn
from derender.kinds.chart.structure import Axis
from derender.scene.base import Array, Box
from derender.scene.boxes import extent, span

REACH_PX = 2.5  # from a place measured in the picture to the true one
LABEL_PX = 1.0  # from the middle of a label's ink to the place that it labels
PRECISION = 2e-5  # of an axis's length; files keep five or six digits


@dataclass(frozen=True, eq=False)
class Scale:
    gauge: Gauge
    # Pixels by which all marks may be off, where the ticks were put on a screen's pixels and the marks were not.
    crispness: float = 0.0

    def measure(self, at: float, start: float | None = None) -> tuple[float, float]:
        """The value at a pixel, or that from `start` to it, and its error."""
        value = self.gauge.axis.value_at(at) - (0 if start is None else self.gauge.axis.value_at(start))
        error = self.gauge.error(at, self.gauge.doubt * (1 if start is None else 2))
        # The error is a bound and not a spread, so the digit after it is still worth keeping.
        return rounded(value, error / 2)[0], rounded(0, max(error, self.gauge.error(at, self.crispness)))[1]


def exact_scale(axis: Axis, drawn: Drawn, frame: Box, foot: float | None) -> Scale | None:
    """None for categories, and for an axis with no marks of its own. `foot` is where bars start, if there are any."""
    ticks = [tick for tick in axis.ticks if tick.value is not None]
    if axis.scale == "category" or len(axis.calibration) != 2 or len(ticks) < 2:
        return None
    found = [(tick, rule) for tick in ticks if (rule := _rule_at(tick.at, axis, drawn, frame))]
    if len(found) < max(2, len(ticks) - 1):
        return None
    places, units = (np.array([rule[k] for _, rule in found]) for k in range(2))
    values = np.array([tick.value for tick, _ in found], float)
    levels = np.log10(np.abs(values)) if axis.scale == "log" else values
    slope, start = np.polyfit(levels - levels[0], places, 1)
    fitted = start + slope * (levels - levels[0])
    misfit = float(np.abs(fitted - places).max())
    if misfit > REACH_PX:
        return None
    crispness = float(units[0]) if _are_whole(np.diff(places) / units[0]) and units[0] > 0.5 else 0.0
    zero = start - slope * levels[0]
    if crispness and foot is not None and axis.scale == "linear" and abs(foot - zero) < crispness:
        fitted, crispness = fitted + foot - zero, 0.0
    ends = sorted((float(fitted[k]), float(values[k])) for k in (0, -1))
    doubt = 2 * misfit + PRECISION * extent(frame, axis.horizontal)
    exact = {tick.id: round(rule[0], 3) for tick, rule in found}
    moved = tuple(tick.model_copy(update={"at": exact.get(tick.id, tick.at)}) for tick in axis.ticks)
    axis = axis.model_copy(update={"ticks": moved, "calibration": tuple(ends), "residual": round(misfit, 3)})
    return Scale(Gauge(axis, doubt), crispness)


def rough_scale(axis: Axis) -> Scale | None:
    """For an axis that only its labels calibrate."""
    return None if axis.scale == "category" else Scale(Gauge(axis, LABEL_PX + 2 * axis.residual))


def _are_whole(numbers: Array) -> bool:
    return bool(np.abs(numbers - np.rint(numbers)).max() < 1e-3)


def _rule_at(at: float, axis: Axis, drawn: Drawn, frame: Box) -> tuple[float, float] | None:
    """A tick, which crosses or touches the frame's edge, or else a grid line. Its place, and its file's unit."""
    rules, (low, high) = drawn.rules(axis.horizontal), span(frame, not axis.horizontal)
    edge, length = low if axis.side in ("left", "top") else high, rules.high - rules.low
    near = rules.stroked & (np.abs(rules.at - at) < REACH_PX)
    ticks = near & (length < 0.1 * (high - low)) & (rules.low < edge + 0.15 * (high - low))
    ticks &= rules.high > edge - 0.15 * (high - low)
    for chosen in (ticks, near & (length > 0.8 * (high - low))):
        if chosen.any():
            k = np.flatnonzero(chosen)[np.abs(rules.at[chosen] - at).argmin()]
            return float(rules.at[k]), float(rules.unit[k])
    return None
