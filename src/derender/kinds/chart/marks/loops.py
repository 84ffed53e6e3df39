"""Curves that close or turn back, in the order of their path."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from derender.kinds.chart.legend import Entry
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.samples import entries_of
from derender.kinds.chart.marks.vertices import SAMPLES
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.vision.pixels import grow, interpolate
from derender.vision.plotted.markers import filled
from derender.vision.strokes.skeleton import chains, thin

MOST_CHAINS = 60  # more than these is a tangle, or no curve
JOINT = 1.2  # text heights between two ends that are joined


def propose_loops(plot: Plot, tint: int, taken: Array, legend: Sequence[Entry]) -> list[Trace]:
    cover = np.where(taken, 0, plot.tints.coverage(tint)).astype(np.float32)
    inked = filled(cover >= 0.3, 1.3 * plot.size)  # or the way round a hollow marker would turn back
    depth = cv2.distanceTransform(inked.view(np.uint8), cv2.DIST_L2, 3)
    if (
        not inked.any()
        or depth.max() > 0.6 * plot.size
        or cv2.connectedComponents(grow(inked, 2).view(np.uint8))[0] > MOST_CHAINS
    ):
        return []
    found = [
        points - (2 + 2j)
        for points, _ in chains(thin(np.pad(inked, 2), int(depth.max()) + 2))
        if len(points) > 0.5 * plot.size
    ]
    if not 0 < len(found) <= MOST_CHAINS:
        return []
    entries = entries_of(plot, tint, legend)
    width = float(cover.sum()) / sum(float(np.abs(np.diff(points)).sum()) for points in found)
    traces: list[Trace] = []
    for path in _linked(found, JOINT * plot.size):
        closed = abs(path[0] - path[-1]) <= JOINT * plot.size
        if len(path) > 6 * plot.size and min((np.diff(path.real) * sign > 0).sum() for sign in (1, -1)) > plot.size:
            marks = tuple(Mark(at, error=0.7) for at in _centred(path, cover, width, closed).tolist())
            style = Style(color=as_colour(plot.tints.colours[tint]), line_width=round(width, 1))
            traces.append(
                Trace(
                    "line",
                    style,
                    marks,
                    entries[0] if len(entries) == 1 and not traces else None,
                    smooth=True,
                    closed=closed,
                )
            )
    return traces


def _linked(pieces: list[Array], reach: float) -> list[Array]:
    """Pieces joined end to end, the straightest joint first, so that a curve goes straight on where it is crossed."""
    while len(pieces) > 1:
        ways = [(k, piece[::step]) for k, piece in enumerate(pieces) for step in (1, -1)]
        ends = np.array([way[-1] for _, way in ways])
        headings = np.array([way[-1] - way[-min(8, len(way))] for _, way in ways])
        owners = np.array([k for k, _ in ways])
        gaps = np.abs(ends[:, None] - ends)
        costs = np.abs(np.angle(-headings[:, None] / np.where(headings == 0, 1, headings))) + gaps / reach
        costs[(gaps > reach) | (owners[:, None] == owners)] = np.inf
        a, b = divmod(int(costs.argmin()), len(ways))
        if not np.isfinite(costs[a, b]):
            break
        pieces = [piece for k, piece in enumerate(pieces) if k not in (owners[a], owners[b])] + [
            np.r_[ways[a][1], ways[b][1][::-1]]
        ]
    return sorted(pieces, key=len, reverse=True)


def _centred(path: Array, cover: Array, width: float, closed: bool) -> Array:
    """Even samples along a skeleton, each moved across the line to the middle of its ink."""
    path = np.r_[path, path[:1]] if closed else path
    lengths = np.r_[0, np.cumsum(np.abs(np.diff(path)))]
    steps = np.linspace(0, lengths[-1], max(SAMPLES, int(lengths[-1] / 5)), endpoint=not closed)

    def at(places: Array) -> Array:
        return np.asarray(np.interp(places, lengths, path, period=lengths[-1] if closed else None))

    tangents = at(steps + 3) - at(steps - 3)
    normals = 1j * tangents / np.abs(tangents).clip(1e-6)
    offsets = np.linspace(-1, 1, 13) * (width / 2 + 1.5)
    weights = interpolate(cover, at(steps)[:, None] + normals[:, None] * offsets) + 1e-6
    return np.asarray(at(steps) + normals * (weights @ offsets) / weights.sum(axis=1))
