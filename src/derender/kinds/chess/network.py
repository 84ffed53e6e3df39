"""The small network that names what stands on a square. `derender.lab.nets.chess` makes it."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from derender.scene.base import Array
from derender.vision.runtime import run_network

CLASSES = ".KQRBNPkqrbnp"
SQUARE_PX = 32
WEIGHTS = Path(__file__).with_name("squares.onnx")
LEAST_RANGE_LEVELS = 40  # a board with less contrast than this is not stretched further, or its noise would be


def tiles_of(grey: Array) -> Array:
    """An upright board of 256 px a side, as (64, 1, 32, 32) float32 from about -1 to 1, row by row."""
    low, high = np.percentile(grey[::2, ::2], (0.2, 99.8))
    levels = (grey.astype(np.float32) - np.float32(high)) * np.float32(2 / max(high - low, LEAST_RANGE_LEVELS)) + 1
    return levels.reshape(8, SQUARE_PX, 8, SQUARE_PX).swapaxes(1, 2).reshape(64, 1, SQUARE_PX, SQUARE_PX)


def classify_tiles(tiles: Array) -> Array:
    """(N, 13): the log probability of each of CLASSES."""
    scores = run_network(WEIGHTS, tiles)[0]
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
