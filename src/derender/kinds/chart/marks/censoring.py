"""The marks on a survival curve, each at a time when someone left the study."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.marks.model import Trace, falls_in_steps
from derender.kinds.chart.plot import Plot, colours_at
from derender.vision.pixels import runs
from derender.vision.plotted.tints import mixture

TALLEST, WIDEST = 1.1, 0.45  # text heights, of one mark over its curve
HUE_LEVELS = 50.0
MOST_BEYOND = 0.12  # of the two heights of a mark beyond its end, that may be ink


def with_censoring(plot: Plot, traces: Sequence[Trace]) -> list[Trace]:
    curves = [one for one in traces if one.sort == "line" and one.role == "data" and falls_in_steps(one)]
    return [_censored(plot, one) if one in curves else one for one in traces]


def _censored(plot: Plot, curve: Trace) -> Trace:
    """A mark at the curve's end is no error bar."""
    ticks = tuple(_ticks(plot, curve))
    marks = [replace(one, whiskers=()) if any(abs(one.at - at) < 2 for at in ticks) else one for one in curve.marks]
    return replace(curve, marks=tuple(marks), censored=ticks)


def _ticks(plot: Plot, curve: Trace) -> Iterator[complex]:
    """Short strokes of its colour that stand on a tread. Those that touch a riser or each other are left out."""
    clear, tallest = curve.style.line_width / 2 + 1.2, round(TALLEST * plot.size)
    heights = clear + np.arange(3 * tallest)
    for start, end in pairwise(mark.at for mark in curve.marks):
        xs = np.arange(int(start.real + clear + 1), int(end.real + 2 * clear + 2)) + 0.5
        if abs(end.imag - start.imag) > 1 or len(xs) < 3:
            continue
        places = xs + 1j * (start.imag - np.array([heights, -heights])[..., None])  # over the tread, and under it
        share, off = mixture(colours_at(plot.pixels, places), plot.background, np.array(curve.style.color))
        inked = (share > 0.35) & (off < HUE_LEVELS + plot.noise)
        for first, last in runs(inked[0, 0]).tolist():
            if first and last - first < WIDEST * plot.size + curve.style.line_width and xs[first] < end.real + clear:
                own = np.asarray(inked[..., first:last].any(axis=2))
                beside = inked[..., [max(0, first - 3), min(last + 2, len(xs) - 1)]]
                tip = int(own[0].argmin()) - 1
                # A grid line or a dashed rule goes on, where other curves cross, and an error bar has a cap.
                ruled = np.mean(own[:, tallest:] & ~beside[:, tallest:].any(axis=2), axis=1).max() > MOST_BEYOND
                if 0 <= tip < tallest and not ruled and not beside[0, max(0, tip - 1) : tip + 1].all(axis=1).any():
                    yield complex(np.average(xs[first:last], weights=share[0, 0, first:last]), start.imag)
