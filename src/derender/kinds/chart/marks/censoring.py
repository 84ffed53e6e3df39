"""The marks on a survival curve, each at a time when someone left the study."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.marks.model import Trace
from derender.kinds.chart.marks.steps import falls_in_steps
from derender.kinds.chart.plot import Plot, colours_at
from derender.vision.pixels import runs
from derender.vision.plotted.tints import mixture

TALLEST, WIDEST = 1.1, 0.45  # text heights, of one mark over its curve
HUE_LEVELS = 50.0


def with_censoring(plot: Plot, traces: Sequence[Trace]) -> list[Trace]:
    curves = [one for one in traces if one.sort == "line" and one.role == "data" and falls_in_steps(one)]
    return [replace(one, censored=tuple(_ticks(plot, one))) if one in curves else one for one in traces]


def _ticks(plot: Plot, curve: Trace) -> Iterator[complex]:
    """Short strokes of its colour that stand on a tread. Those that touch a riser or each other are left out."""
    clear = curve.style.line_width / 2 + 1.2
    heights = np.arange(clear, clear + TALLEST * plot.size)
    for start, end in pairwise(mark.at for mark in curve.marks):
        xs = np.arange(int(start.real + clear + 1), int(end.real + clear)) + 0.5
        if abs(end.imag - start.imag) > 1 or len(xs) < 3:
            continue
        places = xs + 1j * (start.imag - heights[:, None])
        share, off = mixture(colours_at(plot.pixels, places), plot.ground, np.array(curve.style.color))
        inked = (share > 0.35) & (off < HUE_LEVELS + plot.noise)
        for first, last in runs(inked[0] & ~inked.all(axis=0)).tolist():
            if first > 0 and last - first < WIDEST * plot.size + curve.style.line_width:
                yield complex(np.average(xs[first:last], weights=share[0, first:last]), start.imag)
