"""Telling a dark grid line from a reference line, such as a threshold."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.marks.model import Trace, along
from derender.kinds.chart.plot import Plot, colours_at
from derender.scene.base import Array
from derender.vision.plotted.tints import distance

ON_TICK_PX = 2
ALIKE_SHARE = 0.3  # of a line's contrast, by which another of the same grid may differ from it
LEAST_GRID_LINES = 3


def without_grid_lines(lines: Sequence[Trace], plot: Plot, axes: Axes) -> list[Trace]:
    """Lines at an axis's ticks are its grid if there are several, or if other ticks have lines that look the same."""
    shifts = {line: _shifts_to_ticks(line, axes) for line in lines}
    ticked = [line for line in lines if (np.abs(shifts[line]) < ON_TICK_PX).any()]
    grid = ticked if len(ticked) > 1 else [line for line in ticked if _repeats(plot, line, shifts[line])]
    return [line for line in lines if line not in grid]


def _shifts_to_ticks(line: Trace, axes: Axes) -> Array:
    """What would move it on to each tick of the axis that it crosses."""
    first, last = line.marks[0].at, line.marks[-1].at
    upright = first.real == last.real
    ticks = axis_fit.ticks if (axis_fit := axes.axis_fit(upright)) else ()
    return np.array([(tick.at - along(first, upright)) * (1 if upright else 1j) for tick in ticks])


def _repeats(plot: Plot, line: Trace, shifts: Array) -> bool:
    """A line's look is the quartiles of its colour along its length, which tell dashes from a paler solid line."""
    first, last = line.marks[0].at, line.marks[-1].at
    length = abs(last - first)
    strip = np.linspace(first, last, round(length)) + 1j * (last - first) / length * np.arange(-1, 2)[:, None]
    colours = np.array([colours_at(plot.pixels, strip + shift).mean(axis=0) for shift in (0, *shifts)])
    own, *others = np.quantile(colours, (0.25, 0.75), axis=1).swapaxes(0, 1)
    alike = np.linalg.norm(others - own, axis=2).max(axis=1) < ALIKE_SHARE * distance(own, plot.background).max()
    return bool(alike.sum() >= LEAST_GRID_LINES)
