"""What each pixel of a diagram belongs to, by a U-Net. It sees the picture at a scale that suits its text."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.classes import COARSE, MAPS, MARKS, STRIDE_PX
from derender.vision.diagram.inputs import as_input, rim_colour, scaled
from derender.vision.pixels import Window, contrast
from derender.vision.runtime import run_network

# One network, as it was trained on what layout programs draw, and further on what people draw.
WEIGHTS, DRAWN_WEIGHTS = (Path(__file__).with_name(name) for name in ("parser.onnx", "drawn.onnx"))
MARGIN_PX = 16  # of background round the picture, so that nothing lies on the edge
TILE_PX, OVERLAP_PX = 672, 96  # a large picture is seen in tiles, which bounds the memory
WHOLE_TILES = 5  # a picture of no more than their area is seen whole
STEPS_PX = (1, 2, 2, 4)  # of the masks, and of the three arrays of `Maps`
MANY_PIXELS = 5_000_000  # past these, text is seen as small as the network allows, which spares time and memory
MOST_PIXELS = 12_000_000  # a larger one is shrunk
SMALLEST_EM_PX, LARGEST_EM_PX = 11.5, 16  # text is brought into this range
LINES = ("edge", "frame", "round_frame", "dashed_frame", "lifeline")
LINED = 0.3  # the probability from which a pixel is on a line


@dataclass(frozen=True, eq=False)
class Maps:
    """Points are in the pixels of `pixels`, and `place` takes them back to the picture's."""

    pixels: Array
    scale: float
    masks: dict[str, Array]  # of nodes, of text, and of lines of any sort
    sorts: Array  # (len(LINES), H / 2, W / 2) probabilities
    lines: Array  # (len(MARKS) + 3, H / 2, W / 2)
    coarse: Array  # (classes, H / 4, W / 4) logits

    @cached_property
    def ranges(self) -> Array:
        """(H, W): the range of levels in the 3 x 3 pixels about each, which is high on ink of any colour."""
        return contrast(self.pixels)

    def place(self, points: Any) -> Any:
        return (points - MARGIN_PX * (1 + 1j)) / self.scale

    def seen_at(self, points: Any) -> Any:
        return points * self.scale + MARGIN_PX * (1 + 1j)

    def sort(self, points: Array) -> Array:
        """(len(LINES), N) probabilities of what a line is. Far from its ends, a straight line could be anything."""
        return _at(self.sorts, points / 2)

    def marks(self, points: Array) -> Array:
        """(len(MARKS), N) probabilities."""
        return _softmax(_at(self.lines[: len(MARKS)], points / 2))

    def dashed(self, points: Array) -> Array:
        return np.asarray(_at(self.lines[len(MARKS) :], points / 2)[0] > 0)

    def flow(self, points: Array) -> Array:
        """The way in which an arrow points there, as long as the network is sure of it."""
        x, y = _at(self.lines[-2:], points / 2)
        return np.asarray(x + 1j * y)

    def probabilities_at(self, classes: Sequence[str], points: Array) -> Array:
        """(len(classes), N). `classes` is one of COARSE."""
        first = sum(map(len, COARSE[: COARSE.index(tuple(classes))]))
        return _softmax(_at(self.coarse[first : first + len(classes)], points / 4))

    def probabilities(self, classes: Sequence[str], points: Array) -> dict[str, float]:
        """The mean over the points."""
        return dict(zip(classes, self.probabilities_at(classes, points).mean(axis=1).tolist(), strict=True))


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def points_of(mask: Array, window: Window, most: int = 500) -> Array:
    """The centres of the pixels of a window's mask, or an even sample of them."""
    inside = np.flatnonzero(mask)
    ys, xs = np.divmod(inside[:: 1 + len(inside) // most], mask.shape[1])
    return np.asarray(xs + 1j * ys + window.origin + (0.5 + 0.5j))


def _at(planes: Array, points: Array) -> Array:
    ys = np.minimum(np.maximum(points.imag.astype(int), 0), planes.shape[1] - 1)
    xs = np.minimum(np.maximum(points.real.astype(int), 0), planes.shape[2] - 1)
    return np.asarray(planes[:, ys, xs], np.float32)


def _softmax(logits: Array) -> Array:
    raised = np.exp(logits - logits.max(axis=0))
    return np.asarray(raised / raised.sum(axis=0))


def scale_for(pixels: Array, em: float) -> float:
    largest = min(LARGEST_EM_PX, em * math.sqrt(MANY_PIXELS / pixels[..., 0].size))
    wanted = max(min(em, largest), SMALLEST_EM_PX) / em
    return min(1.0 if 0.9 < wanted < 1.1 else wanted, 2.0, math.sqrt(MOST_PIXELS / pixels[..., 0].size))


def find_maps(pixels: Array, scale: float, weights: Path = WEIGHTS) -> Maps:
    small = pixels if scale == 1 else scaled(pixels, scale)
    below, right = (MARGIN_PX + -(side + 2 * MARGIN_PX) % STRIDE_PX for side in small.shape[:2])
    small = cv2.copyMakeBorder(small, MARGIN_PX, below, MARGIN_PX, right, cv2.BORDER_CONSTANT, value=rim_colour(small))
    masks, sorts, lines, coarse = _in_tiles(small, weights)
    return Maps(small, scale, dict(zip(("node", "text", "line"), masks, strict=True)), sorts, lines, coarse)


def _run(pixels: Array, weights: Path) -> list[Array]:
    """The masks of nodes, text and lines, (3, H, W), and then `sorts`, `lines` and `coarse` as in `Maps`."""
    blocks, lines, coarse = (output[0] for output in run_network(weights, as_input(pixels)))
    fine = dict(zip(MAPS, blocks.reshape(len(MAPS), 4, *blocks.shape[1:]), strict=True))
    sorts, lined = np.zeros((len(LINES), *blocks.shape[1:]), np.float16), np.zeros(fine["edge"].shape, np.float16)
    for sort, name in zip(sorts, LINES, strict=True):
        ys, xs = np.divmod(np.flatnonzero(fine[name].max(axis=0) > -4), blocks.shape[2])
        probabilities = 0.5 + 0.5 * np.tanh(fine[name][:, ys, xs] / 2)
        lined[:, ys, xs] += probabilities
        sort[ys, xs] = probabilities.max(axis=0)
    masks = fine["node"] > 0, fine["text"] > 0, lined > LINED
    return [np.stack([_unfolded(mask) for mask in masks]), sorts, lines, coarse]


def _unfolded(blocks: Array) -> Array:
    """Four planes at half the resolution to one."""
    whole = np.empty((2 * blocks.shape[1], 2 * blocks.shape[2]), bool)
    for y, x in product((0, 1), (0, 1)):
        whole[y::2, x::2] = blocks[2 * y + x]
    return whole


def _in_tiles(pixels: Array, weights: Path) -> list[Array]:
    height, width = pixels.shape[:2]
    if height * width <= WHOLE_TILES * TILE_PX**2:
        return _run(pixels, weights)
    wholes: list[Array] = []
    for y, x in product(range(0, height, TILE_PX), range(0, width, TILE_PX)):
        top, left = max(0, y - OVERLAP_PX), max(0, x - OVERLAP_PX)
        parts = _run(pixels[top : y + TILE_PX + OVERLAP_PX, left : x + TILE_PX + OVERLAP_PX], weights)
        wholes = wholes or [
            np.empty((len(part), height // step, width // step), bool if step == 1 else np.float16)
            for part, step in zip(parts, STEPS_PX, strict=True)
        ]
        for whole, part, step in zip(wholes, parts, STEPS_PX, strict=True):
            kept = part[:, (y - top) // step :, (x - left) // step :][:, : TILE_PX // step, : TILE_PX // step]
            whole[:, y // step : y // step + kept.shape[1], x // step : x // step + kept.shape[2]] = kept
    return wholes
