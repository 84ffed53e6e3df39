"""Small shapes that repeat, found by sliding a stamp over the ink. Where other ink hides one, nothing counts."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import Window, frame_of, shrink

FINE = 6  # samples to a pixel's side, in drawing a stamp
PATCH_SIDE, PATCH_SPAN = 17, 1.7  # samples across a patch in which a marker is named, and its widths across that
SCALES = (0.72, 0.8, 0.9, 1.0, 1.1, 1.22, 1.36, 1.5)
MOST_STAMPS = 3000  # on one piece of ink
EDGE_WEIGHT = 4.0  # of a pixel on the outline of merged markers: only those say where each one is
PULL = 1.5  # the ink, in stamps, that a copy must gain for it to lie as far from its guess as it may

_ARM = 0.13
_PLUS = [complex(*corner) * 1j**k for k in range(4) for corner in ((_ARM, -_ARM), (0.5, -_ARM), (0.5, _ARM))]
_TRIANGLE = [-0.5j, 0.5 + 0.5j, -0.5 + 0.5j]
# Corners about the middle of each shape's box, for a width of 1.
OUTLINES: dict[str, list[complex]] = {
    "circle": [cmath.rect(0.5, k * math.pi / 12) for k in range(24)],
    "square": [(0.5 + 0.5j) * 1j**k for k in range(4)],
    "diamond": [0.5 * 1j**k for k in range(4)],
    "triangle": _TRIANGLE,
    "triangle_down": [-corner for corner in _TRIANGLE],
    "triangle_left": [-1j * corner for corner in _TRIANGLE],
    "triangle_right": [1j * corner for corner in _TRIANGLE],
    "plus": _PLUS,
    "cross": [corner * (0.8 + 0.8j) for corner in _PLUS],
    "star": [cmath.rect(0.21 if k % 2 else 0.525, (k / 5 - 0.5) * math.pi) for k in range(10)],
}


class Match(NamedTuple):
    """How some patches fit the outlines. Lengths are in widths of the marker that each patch was cut for."""

    misfits: Array  # (N, outlines, 2): the least share of its ink that each leaves wrong, filled and hollow
    widths: Array  # (N,) of the best fit
    offsets: Array  # (N,) complex, likewise


def stamp_of(shape: str, width: float, side: int, stroke: float = 0) -> Array:
    """(side, side) float32: the cover of a marker in the middle. With a `stroke` it is hollow."""
    corners = (np.array(OUTLINES[shape]) * (width - stroke - 1 / FINE) + side / 2 * (1 + 1j)) * FINE - (0.5 + 0.5j)
    fine, outline = (
        np.zeros((side * FINE, side * FINE), np.float32),
        [np.rint(16 * np.c_[corners.real, corners.imag]).astype(np.int32)],
    )
    if stroke:
        cv2.polylines(fine, outline, True, (1.0,), round(stroke * FINE), shift=4)
    else:
        cv2.fillPoly(fine, outline, (1.0,), shift=4)
    return cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA)


@cache
def _bank() -> Array:
    """(outlines, 2, scales, shifts, PATCH_SIDE ** 2)."""
    widths = [scale * PATCH_SIDE / PATCH_SPAN for scale in SCALES]
    stamps = [
        stamp_of(shape, width, PATCH_SIDE + 2, stroke * width)
        for shape in OUTLINES
        for stroke in (0, 0.15)
        for width in widths
    ]
    windows = np.lib.stride_tricks.sliding_window_view(np.array(stamps), (PATCH_SIDE, PATCH_SIDE), axis=(1, 2))
    return windows.reshape(len(OUTLINES), 2, len(SCALES), 9, -1)


def patch_offsets() -> Array:
    """Where a patch is sampled, about a marker's middle and in its widths."""
    steps = (np.arange(PATCH_SIDE) - PATCH_SIDE // 2) * PATCH_SPAN / PATCH_SIDE
    return np.asarray((steps + 1j * steps[:, None]).ravel())


def match_outlines(covers: Array, weights: Array) -> Match:
    """Template matching by weighted least squares. Both arrays are (N, PATCH_SIDE ** 2)."""
    bank = _bank().reshape(-1, PATCH_SIDE**2)
    ink = (weights * covers**2).sum(axis=1, keepdims=True) + 1e-3
    misfits = (ink - 2 * (weights * covers) @ bank.T + weights @ (bank**2).T) / ink
    _, _, scales, shifts = np.unravel_index(misfits.argmin(axis=1), _bank().shape[:4])
    offsets = (1 - shifts % 3 + 1j * (1 - shifts // 3)) * PATCH_SPAN / PATCH_SIDE
    return Match(misfits.reshape(len(covers), len(OUTLINES), 2, -1).min(axis=3), np.array(SCALES)[scales], offsets)


def patch_at(image: Array, at: complex, side: int) -> Array:
    """The square of a float32 image that has `at` in its middle."""
    return cv2.getRectSubPix(image, (side, side), (at.real - 0.5, at.imag - 0.5))


class Stamping:
    """Covers ink with copies of some stamps, which stay off the bare ground. Each copy takes the ink under it.

    `slack` is the share of a copy that may lie on bare ground. Places come with the index of their stamp.
    """

    def __init__(self, cover: Array, hidden: Array, stamps: Sequence[Array], slack: float) -> None:
        self._stamps, self._pad = stamps, max(len(stamp) for stamp in stamps)
        self._bare = np.pad(np.where(hidden, 0, 1 - cover).astype(np.float32), self._pad, constant_values=1)
        self._fresh = np.pad(cover, self._pad)
        self._weights = np.where(shrink(self._bare < 0.5), np.float32(1), np.float32(EDGE_WEIGHT))
        areas = np.array([stamp.sum() for stamp in stamps])[:, None, None]
        strays = np.array([_slid(np.maximum(self._bare - 0.15, 0), stamp**2) for stamp in stamps])
        self._tolls = np.where(strays > slack * areas, np.inf, 2 * EDGE_WEIGHT * strays)
        self._tolls[:, np.pad(np.zeros(cover.shape, bool), self._pad, constant_values=True)] = np.inf
        self._scores = np.array([_slid(self._fresh * self._weights, stamp) for stamp in stamps]) - self._tolls

    def settle(self, guess: complex, reach: float, least: float) -> tuple[complex, int] | None:
        """The best copy within `reach` of a guess, if the share `least` of it is on fresh ink."""
        guess += (self._pad - 0.5) * (1 + 1j)
        window = Window.around(np.array([guess]), reach + 1).within(frame_of(self._fresh))
        ys, xs = np.ogrid[window.slices]
        away = np.abs(xs + 1j * ys - guess) / reach
        pull = PULL * min(stamp.sum() for stamp in self._stamps) * np.where(away > 1, np.inf, away**2)
        scores = self._scores[:, *window.slices] - pull
        if not np.isfinite(scores).any():
            return None
        index, y, x = map(int, np.unravel_index(scores.argmax(), scores.shape))
        return self._take(index, window.x0 + x, window.y0 + y, least)

    def complete(self, least: Array, outlined: float = 0) -> Iterator[tuple[complex, int]]:
        """Further copies, the best first.

        `least` is the share of one that must be fresh ink, for each pixel. `outlined` is the same for its outline.
        """
        wanted, refused = np.pad(least, self._pad, constant_values=1), np.zeros_like(self._scores)
        floor = float(least.min()) * min(stamp.sum() for stamp in self._stamps)
        for _ in range(MOST_STAMPS):
            index, y, x = map(int, np.unravel_index((self._scores - refused).argmax(), refused.shape))
            if self._scores[index, y, x] - refused[index, y, x] < floor:
                return
            if self._outlined(index, x, y) >= outlined and (found := self._take(index, x, y, wanted[y, x])):
                yield found
            else:
                refused[index, *Window(x, y, x + 1, y + 1).grown(len(self._stamps[index]) // 4).slices] = np.inf

    def _outlined(self, index: int, x: int, y: int) -> float:
        """The share of a copy's outline that is a fresh part of the ink's own."""
        body = self._stamps[index] >= 0.5
        at = Window(x, y, x + 1, y + 1).grown(len(body) // 2).slices
        seen = (self._weights[at] > 1) & (self._fresh[at] >= 0.5) & body
        return int(seen.sum()) / max(1, int((body & ~shrink(body)).sum()))

    def _take(self, index: int, x: int, y: int, least: float) -> tuple[complex, int] | None:
        stamp, spot = self._stamps[index], Window(x, y, x + 1, y + 1)
        under = self._fresh[spot.grown(len(stamp) // 2).slices]
        if (under * stamp).sum() < least * (stamp**2).sum():
            return None
        under *= 1 - np.minimum(1, 1.5 * cv2.dilate(stamp, np.ones((2, 2), np.uint8)) * (stamp > 0) + stamp)
        near, far = (spot.grown(reach).within(frame_of(self._fresh)) for reach in (self._pad, 2 * self._pad))
        ink = self._fresh[far.slices] * self._weights[far.slices]
        for scores, tolls, one in zip(self._scores, self._tolls, self._stamps, strict=True):
            left = _slid(ink, one)[near.inside(far)] - tolls[near.slices]
            np.minimum(scores[near.slices], left, out=scores[near.slices])
        self._scores[:, *spot.grown(max(1, len(stamp) // 9)).slices] = -np.inf
        return complex(x, y) + _between(self._bare, stamp, x, y) + (0.5 - self._pad) * (1 + 1j), index


def _slid(image: Array, stamp: Array) -> Array:
    return cv2.filter2D(image, -1, stamp, borderType=cv2.BORDER_CONSTANT)


def _between(bare: Array, stamp: Array, x: int, y: int) -> complex:
    """The step of under a pixel to where the stamp covers least bare ground, by a parabola each way."""
    half = len(stamp) // 2 + 1
    part = bare[y - half : y + half + 1, x - half : x + half + 1]
    if part.shape != (2 * half + 1,) * 2:
        return 0j
    costs = cv2.matchTemplate(part, stamp, cv2.TM_CCORR)
    steps = [
        min(0.7, max(-0.7, (low - high) / (2 * (low + high - 2 * middle)))) if low + high - 2 * middle > 1e-3 else 0
        for low, middle, high in (costs[1].tolist(), costs[:, 1].tolist())
    ]
    return complex(*steps)
