"""A line, or a series of means, has one marker at each x. A second one there is a cap, a letter or the same again."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derender.kinds.chart.marks.model import Mark, Trace, along
from derender.kinds.chart.plot import Plot

SINGLE_SHARE = 0.5  # of a series' columns that have one marker, if all are meant to
SAME_COLUMN, SAME_MARKER = 0.3, 0.7  # in marker sizes: along a line's x axis, and any other way


def one_a_column(plot: Plot, trace: Trace, upright: bool) -> Trace:
    """Markers that overlap become one between them. Of those apart, the one that the network is surest of stays."""
    size = trace.style.marker_size
    gaps = np.abs(np.diff([along(mark.at, upright) for mark in trace.marks]))
    columns = np.split(
        np.array(trace.marks), np.flatnonzero(gaps > (SAME_COLUMN if trace.sort == "line" else SAME_MARKER) * size) + 1
    )
    if np.mean([len(own) == 1 for own in columns]) < SINGLE_SHARE or len(columns) == len(trace.marks):
        return trace

    def single(own: list[Mark]) -> Mark:
        places = np.array([mark.at for mark in own])
        best = own[int(plot.maps.at("marker", places).argmax())]
        return replace(best, at=complex(places[np.abs(places - best.at) < SAME_MARKER * size].mean()), gap=own[0].gap)

    return replace(trace, marks=tuple(single(own.tolist()) if len(own) > 1 else own[0] for own in columns))
