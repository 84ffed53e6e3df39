"""Step curves, such as those of survival."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.marks.model import Mark, Trace, falls_in_steps
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import runs

STAIR_SHARE = 0.55  # of a staircase's columns, that are on its treads


def step_corners(path: Array, ends: tuple[float, float], width: float) -> Array | None:
    """The corners of a staircase, in the order of its path. None if the path is not one.

    A staircase is level nearly everywhere, and changes its height within the width of its own line.
    """
    rises = np.abs(np.diff(path.imag))
    level = (rises < 0.12 + 0.03 * width) & (np.diff(path.real) < 3 * width + 12)
    treads = [path[a : b + 1] for a, b in runs(level).tolist() if b - a > 1 and abs(path[b].imag - path[a].imag) < 0.8]
    if len(treads) < 3 or sum(map(len, treads)) < STAIR_SHARE * len(path):
        return None
    heights = np.array([np.median(tread.imag) for tread in treads])
    drops = np.abs(np.diff(heights))
    gaps = np.array([after[0].real - before[-1].real for before, after in pairwise(treads)])
    steep = (drops > 1.4) & (gaps <= width + 4)
    if steep.sum() < 2 or drops[steep].sum() < 0.5 * drops.sum() or np.quantile(drops, 0.8) < 1.9:
        return None
    found = [complex(ends[0], heights[0])]
    for index in np.flatnonzero(drops > 0.6).tolist():
        before, after = treads[index][-1].real, treads[index + 1][0].real
        between = path[(path.real > before) & (path.real < after)] if gaps[index] > width + 4 else path[:0]
        inner = [complex(before, heights[index]), *between[::3], complex(after, heights[index + 1])]
        found += inner if len(between) else [complex((before + after) / 2, z.imag) for z in inner]
    return np.array([*found, complex(ends[1], heights[-1])])


def with_one_start(plot: Plot, lines: Sequence[Trace], left: float) -> list[Trace]:
    """Survival curves all start at the top left. One that first shows later has run under another until then."""
    curves = sorted(filter(falls_in_steps, lines), key=lambda line: (line.marks[0].at.imag, line.marks[0].at.real))
    if not curves:
        return list(lines)
    start = curves[0].marks[0].at
    # The top level is often taken for a rule.
    if plot.inked[int(start.imag), max(0, round(left)) + 1 : int(start.real)].all():
        start = complex(left, start.imag)
    whole = {curves[0]: (Mark(start, error=0.6), *curves[0].marks[1:])}
    for curve in curves[1:]:
        first, reach = curve.marks[0].at, 2 * curve.style.line_width + 2
        leads = [[mark.at for mark in marks if mark.at.real < first.real - reach] for marks in whole.values()]
        lead = max(
            (one for one in leads if one and one[-1].imag < first.imag + reach),
            key=lambda one: one[-1].imag,
            default=[],
        )
        drop = [complex(first.real, lead[-1].imag)] if lead and first.imag > lead[-1].imag + 1 else []
        whole[curve] = (*(Mark(at, error=1.0, hidden=True) for at in (*lead, *drop)), *curve.marks)
    return [replace(line, marks=whole[line]) if line in whole else line for line in lines]
