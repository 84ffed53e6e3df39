"""Violins: a shape over each label that is the same on both sides, and the median that is marked in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.bars import solid_traces
from derender.kinds.chart.marks.blocks import Upright
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.structure import Style
from derender.scene.base import Array, Box
from derender.scene.boxes import around, span
from derender.vision.pixels import components, runs
from derender.vision.plotted.tints import distance

SLOPING = 0.35  # of a violin's rows, at least, in which it is neither at its widest nor a stem
LINE_LEVELS = 45.0  # RGB distance of a median from the fill


@dataclass(frozen=True, eq=False)
class Violin:
    box: Box
    at: float
    top: int
    halves: Array  # half its width in each row


def find_violins(view: Upright, feet: Sequence[float]) -> list[Violin]:
    """None unless most labels have one."""
    plot = view.plot
    start, end = (max(0, round(edge)) for edge in span(plot.frame, not view.upright))
    solid = (distance(plot.pixels, plot.background) > plot.page.faintest) & plot.inside & ~plot.spines
    labels, windows, areas = components(np.ascontiguousarray(view.turned(solid & ~plot.maps.mask("grid"))[start:end]))
    found = []
    for index in np.flatnonzero(areas > 2 * plot.size**2).tolist():
        window = windows[index]
        own = labels[window.slices] == index + 1
        left, right = own.argmax(axis=1), own.shape[1] - own[:, ::-1].argmax(axis=1)
        halves, middle = (right - left) / 2, float(np.median(left + right)) / 2
        even = np.mean(np.abs(left + right - 2 * middle) < 2 + 0.04 * halves.max()) > 0.85
        sloping = (halves > 0.15 * halves.max() + 1) & (halves < 0.85 * halves.max())
        gradual = len(np.unique(halves[sloping].round())) > min(8, 0.4 * halves.max())
        if even and gradual and sloping.mean() > SLOPING and min(own.shape) > 1.5 * plot.size:
            corners = [place_at(x, start + y, view.upright) for x, y in (window[:2], window[2:])]
            found.append(Violin(around(np.array(corners)), window.x0 + middle, start + window.y0, halves))
    return found if len(found) > 0.7 * len(feet) > 0 else []


def median_traces(view: Upright, violins: Sequence[Violin], feet: Sequence[float]) -> list[Trace]:
    marks = sorted(filter(None, (_median(view, one) for one in violins)), key=lambda mark: along(mark.at, view.upright))
    traces = solid_traces("scatter", [[mark] for mark in marks], view, feet) if marks else []
    return [replace(one, style=Style(color=one.style.color, line_width=1.5)) for one in traces]


def _median(view: Upright, violin: Violin) -> Mark | None:
    """The one line across it, or the middle of three, or a light spot on a dark bar. Two lines may be a mean too."""
    rows = violin.top + np.arange(len(violin.halves))

    def colours(shares: Array) -> Array:
        columns = (violin.at + np.outer(violin.halves, shares)).astype(int).clip(0, view.pixels.shape[1] - 1)
        return np.asarray(view.pixels[rows[:, None], columns], np.float32)

    wide = violin.halves > 0.4 * violin.halves.max()
    flanks, spine = colours(np.outer([-1, 1], np.linspace(0.18, 0.45, 6)).ravel()), colours(np.zeros(1))[:, 0]
    fill = np.median(flanks[wide], axis=(0, 1))
    lined = np.mean(distance(flanks, fill) > LINE_LEVELS, axis=1) * wide
    lines = [
        (a, b) for a, b in runs(lined > 0.3).tolist() if a > 2 and b < len(rows) - 2 and b - a < 0.6 * view.plot.size
    ]
    breadth = 0.9 * float(violin.halves.max())
    if len(lines) not in (1, 3):
        lined = (spine.sum(axis=1) - np.median(spine[wide].sum(axis=1))).clip(0) * wide
        lines, breadth = runs(lined > 6 * LINE_LEVELS).tolist(), 3.0
    if len(lines) not in (1, 3):
        return None
    first, last = lines[len(lines) // 2]
    level = float(np.average(rows[first:last] + 0.5, weights=lined[first:last]))
    return Mark(place_at(violin.at, level, view.upright), breadth=breadth, look=flat_look(fill), error=0.7)
