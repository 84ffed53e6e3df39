"""Survival curves. Each is the best path through its own colour that goes only right and down, by dynamic programming.

So dashes, censor marks and stretches under other curves do not lead it astray, and it never rises.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import KEY_LEVELS, SAME_LEVELS
from derender.kinds.chart.marks.model import Mark, Trace, falls_in_steps
from derender.kinds.chart.marks.steps import with_one_start
from derender.kinds.chart.page import box_window
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.vision.pixels import Window, grow
from derender.vision.plotted.tints import find_tints

# What a pixel of a path gains on another curve and on a rule, and loses on bare background. Its own ink gives up to 1.
COVERED, RULED, BARE = 0.03, -0.05, 0.7
TURN = 0.6  # the price of a step
SQUARE = 0.6  # how much of the lines' edges runs along the axes, from -1 to 1, for them to be staircases
LEAST_RISERS = 0.12  # the share of those edges that is upright
LEAST_INK = 1.5  # text heights of a curve that show


def with_staircases(plot: Plot, traces: Sequence[Trace], left: float) -> list[Trace]:
    """With the lines of a survival plot followed afresh. `left` is the x at which time starts."""
    lines = [one for one in traces if one.sort == "line" and one.marks]
    if not lines or any(one.style.marker for one in traces) or not _is_survival_plot(plot, lines):
        return list(traces)
    curves = list(_curves(plot, lines))
    window = box_window(plot.frame, 0.5 * plot.size).within(plot.page.window)
    found = list(traces)
    for (colour, entry, old), gains in zip(curves, _gains(plot, window, [one[0] for one in curves]), strict=True):
        gains[:, : max(0, int(left - window.x0 - 1))] = -BARE
        path = _best_path(gains)
        shown = gains[path[:, 1], path[:, 0]] > 0.3
        if shown.sum() > LEAST_INK * plot.size and _is_alone(plot, old, entry):
            last = len(path) - int(shown[::-1].argmax())
            style = old[0].style if old else Style(color=as_colour(colour), line_width=lines[0].style.line_width)
            marks = tuple(one.moved(window.origin) for one in _corners(path[:last], gains, style.line_width, plot.size))
            found = [*(one for one in found if one not in old), Trace("line", style, marks, entry)]
    return with_one_start(plot, found, left)


def _is_survival_plot(plot: Plot, lines: Sequence[Trace]) -> bool:
    heights = [np.array([mark.at.imag for mark in one.marks]) for one in lines]
    rises = [np.max(np.maximum.accumulate(ys) - ys) for ys in heights]
    if np.median(rises) > plot.size or max(ys[-1] - ys[0] for ys in heights) < 2 * plot.size:
        return False
    if any(map(falls_in_steps, lines)):
        return True
    soft = cv2.GaussianBlur(plot.strength, (0, 0), 0.7)
    lined = grow(plot.maps.mask("line", 0.5) & plot.inside & ~plot.ignored)
    slopes = cv2.Sobel(soft, cv2.CV_32F, 1, 0)[lined] + 1j * cv2.Sobel(soft, cv2.CV_32F, 0, 1)[lined]
    power = np.abs(slopes) ** 2 + 1e-6
    square, upright = (slopes**4 / power).real.sum() / power.sum(), (slopes.real**2).sum() / power.sum()
    return bool(square > SQUARE and upright > LEAST_RISERS)


def _curves(plot: Plot, lines: Sequence[Trace]) -> Iterator[tuple[Array, Entry | None, list[Trace]]]:
    """The colour of each, its key, and the lines that were found in that colour, the longest first."""
    left = sorted(lines, key=lambda one: one.marks[0].at.real - one.marks[-1].at.real)
    while left:
        first = next((one for one in left if one.entry), left[0])
        colour = np.array(first.style.color, np.float32)
        own = [one for one in left if colour_gap(colour, np.array(one.style.color), plot.background) < SAME_LEVELS]
        left = [one for one in left if one not in own]
        yield colour, first.entry, own
    for entry in (one for one in plot.legend if one.line and all(line.entry is not one for line in lines)):
        if all(colour_gap(entry.colour, np.array(one.style.color), plot.background) > KEY_LEVELS for one in lines):
            yield entry.colour, entry, []


def _is_alone(plot: Plot, lines: Sequence[Trace], entry: Entry | None) -> bool:
    """Whether one curve has a colour. Dashes alone may tell several apart, or a curve from its interval."""
    spans = [one.marks[-1].at.real - one.marks[0].at.real for one in lines]
    whole = np.ptp([mark.at.real for one in lines for mark in one.marks] or [0])
    keys = [one for one in plot.legend if entry and colour_gap(one.colour, entry.colour, plot.background) < SAME_LEVELS]
    return len(keys) < 2 and sum(spans) < 1.3 * whole + plot.size


def _gains(plot: Plot, window: Window, colours: Sequence[Array]) -> Iterator[Array]:
    """For each colour, what a path gains at each pixel of a window."""
    maps, part = plot.maps, window.slices
    ruled = (plot.spines | plot.page.lettering | maps.mask("grid", 0.4) | maps.mask("annotation", 0.4))[part]
    ruled = grow(ruled) & (maps.image("line")[part] < 128) | ~plot.inside[part]
    inked = plot.inked[part]
    tints = find_tints(plot.pixels[part], inked & ~ruled, plot.background, plot.noise, colours, round(plot.size))
    covered = COVERED * cv2.GaussianBlur(np.minimum(tints.cover, 1), (0, 0), 1.5) ** 2
    others = np.where(ruled, RULED, np.where(inked, 2 * covered, -BARE)).astype(np.float32)
    for colour in colours:
        gaps = [colour_gap(colour, one, plot.background) for one in tints.colours]
        cover = np.minimum(tints.cover, 1) * (tints.label == np.argmin(gaps or [0]))
        middle = 0.5 * (cover + cv2.GaussianBlur(cover, (0, 0), 1.0))  # so that it keeps to the middle of a stroke
        yield np.where(cover > 0.15, np.maximum(middle, 2 * COVERED), others)


def _best_path(gains: Array) -> Array:
    """(steps, 2): the x and y of its pixels. It may start and end anywhere."""
    rows, columns = gains.shape
    index, sums = np.arange(rows), np.cumsum(gains, axis=0)
    scores, tops, fresh = np.zeros((columns, rows)), np.zeros((columns, rows), int), np.zeros((columns, rows), bool)
    for x in range(columns):
        before = scores[x - 1] if x else np.zeros(rows)
        fresh[x], level = before <= 0, np.maximum(before, 0) + gains[:, x]
        lead = np.maximum.accumulate(level - sums[:, x])
        dropped = lead + sums[:, x] - TURN
        tops[x] = np.where(dropped > level, np.maximum.accumulate(index * (level - sums[:, x] >= lead)), index)
        scores[x] = np.maximum(level, dropped)
    x, y = divmod(int(scores.argmax()), rows)
    path = []
    while True:
        path += [(x, row) for row in range(y, tops[x, y] - 1, -1)]
        y = int(tops[x, y])
        if fresh[x, y]:
            return np.array(path[::-1])
        x -= 1


def _corners(path: Array, gains: Array, width: float, size: float) -> list[Mark]:
    """Each tread is moved to the middle of its own ink. Treads that lie within one stroke are one."""
    reach, treads = round(width / 2 + 1), list[tuple[float, float, float, bool]]()
    for own in np.split(path, np.flatnonzero(np.diff(path[:, 1])) + 1):
        (start, y), end = own[0], own[-1, 0]
        if end == start and path[0, 1] < y < path[-1, 1]:  # a part of a riser
            continue
        rows = np.arange(max(0, y - reach), min(len(gains), y + reach + 1))
        trim = min(reach, (end - start) // 2)
        ink = np.median(gains[rows, start + trim : end - trim + 1].clip(2 * COVERED) - 2 * COVERED, axis=1)
        level = float(rows @ ink / ink.sum()) if ink.sum() > 0.3 and end - start > 2 * reach else float(y)
        hidden = end - start > 2 * reach and gains[y, start : end + 1].max() < 0.3
        if treads and level - treads[-1][2] < 0.5:
            before = treads.pop()
            start, level = before[0], before[2] if before[1] - before[0] > end - start else level
            level = max([level, *(one[2] for one in treads[-1:])])
        treads.append((start, end, level, hidden))
    # A short drop on to a long tread, at the very start, is a censor mark or the axis.
    while len(treads) > 1 and treads[0][1] - treads[0][0] <= 2 * reach and treads[1][2] - treads[0][2] < size:
        if max(one[1] - one[0] for one in treads[1:3]) < 0.5 * size:
            break
        treads.pop(0)
    marks = [
        Mark(complex(x + 0.5, level + 0.5), error=0.6, hidden=bool(hidden))
        for start, end, level, hidden in treads
        for x in dict.fromkeys((start, end))
    ]
    return [replace(mark, hidden=False) if not k else mark for k, mark in enumerate(marks)]
