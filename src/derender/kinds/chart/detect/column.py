"""The column network: a look along the value axis through one mark, which finds its value and the ends of its whiskers.

The strip is centred on the mark and foveated: its rows and columns are finest in the middle, where short error bars and
thin stems are, and coarse far out. So every mark costs the same, whatever its size or the picture's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from derender.kinds.chart.detect.channels import as_contrast
from derender.scene.base import Array
from derender.vision.runtime import run_network

WEIGHTS = Path(__file__).with_name("columns.onnx")
ROWS, COLUMNS = 192, 24
FINEST = 0.24  # the height of the middle rows, over the mean
NEAR_ROWS = 2  # on each side of the likeliest row, that share its probability
BATCH = 32  # strips in one run, which bounds the memory

Sort = Literal["bar", "mean", "marker", "box"]  # a mean is a short line
Part = Literal["value", "low", "high", "q1", "q3"]
_WHISKERED: tuple[Part, ...] = ("value", "low", "high")
PARTS: dict[Sort, tuple[Part, ...]] = {
    "bar": _WHISKERED, "mean": _WHISKERED, "marker": _WHISKERED, "box": (*_WHISKERED, "q1", "q3"),
}  # fmt: skip
# The network's outputs. Each is a logit for every row, and a last one for there being no such part.
CHANNELS = [(sort, part) for sort, parts in PARTS.items() for part in parts]


def _foveated(count: int, finest: float) -> Array:
    """The edges of `count` cells from -1 to 1."""
    steps = np.linspace(-1, 1, count + 1)
    return np.asarray(steps * (finest + (1 - finest) * np.abs(steps)))


ROW_EDGES = _foveated(ROWS, FINEST)


@dataclass(frozen=True)
class Column:
    """Where to look, in pixels."""

    sort: Sort
    at: complex  # about where its value is
    way: complex  # toward `high`: 1, -1, 1j or -1j. For a bar it leads away from the base
    breadth: float
    reach: float  # the length of the axis
    em: float  # the size of the print

    def strip(self, pixels: Array, background: Array) -> Array:
        """(3, ROWS, COLUMNS) contrast, from `low` to `high`."""
        upright = not self.way.real
        image, at = (pixels, self.at) if upright else (pixels.swapaxes(0, 1), complex(self.at.imag, self.at.real))
        half = max(0.75 * self.breadth, 0.9 * self.em)
        columns, across = _means(at.real + half * _foveated(COLUMNS, min(1, 1.1 * self.em / half)), image.shape[1])
        rows, along = _means(at.imag + (self.way.real + self.way.imag) * self.reach * ROW_EDGES, len(image))
        if not (along.size and across.size):
            return np.zeros((3, ROWS, COLUMNS), np.float32)
        return np.asarray(along @ (as_contrast(image[rows, columns], background) @ across.T))


def _means(edges: Array, length: int) -> tuple[slice, Array]:
    """Some pixels, and the (cells, pixels) weights that average them over each cell, taken as a pixel wide at least."""
    middles, halves = (edges[1:] + edges[:-1])[:, None] / 2, np.maximum(np.abs(np.diff(edges)), 1)[:, None] / 2
    start = min(max(math.floor(edges.min()) - 1, 0), length)
    stop = min(max(math.ceil(edges.max()) + 1, start), length)
    lows, spans = (middles - halves).astype(np.float32), (2 * halves).astype(np.float32)
    covered = np.clip((np.arange(start, stop + 1, dtype=np.float32) - lows) / spans, np.float32(0), np.float32(1))
    return slice(start, stop), covered[:, 1:] - covered[:, :-1]


class Estimate(NamedTuple):
    at: complex
    present: float  # the probability that the mark has this part
    probability: float  # that it then lies near `at`
    doubt: float  # its standard deviation about there, in pixels


def look_along(pixels: Array, background: Array, columns: Sequence[Column]) -> list[dict[Part, Estimate]]:
    found = []
    for first in range(0, len(columns), BATCH):
        some = columns[first : first + BATCH]
        logits = run_network(WEIGHTS, np.stack([one.strip(pixels, background) for one in some]))[0]
        found += [
            {part: _estimate(column, own[CHANNELS.index((column.sort, part))]) for part in PARTS[column.sort]}
            for column, own in zip(some, logits, strict=True)
        ]
    return found


def _estimate(column: Column, logits: Array) -> Estimate:
    probability = np.exp(np.maximum(logits - logits.max(), -50.0))
    rows = probability[:ROWS] / probability[:ROWS].sum()
    peak = int(np.convolve(rows, (1, 2, 1), "same").argmax())
    near = slice(max(peak - NEAR_ROWS, 0), peak + NEAR_ROWS + 1)
    offsets = column.reach * (ROW_EDGES[1:] + ROW_EDGES[:-1])[near] / 2
    offset = float(np.average(offsets, weights=rows[near]))
    doubt = math.sqrt(np.average((offsets - offset) ** 2, weights=rows[near]))
    return Estimate(
        column.at + column.way * offset, float(1 - probability[-1] / probability.sum()), float(rows[near].sum()), doubt
    )
