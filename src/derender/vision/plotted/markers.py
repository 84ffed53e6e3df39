"""Small shapes that repeat, found by sliding a stamp over the ink. Where other ink hides one, nothing counts."""

from __future__ import annotations

import cmath
import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import shrink

FINE = 6  # samples to a pixel's side, in drawing a stamp
PATCH_SIDE, PATCH_SPAN = 17, 1.7  # samples across a patch in which a marker is named, and its widths across that
SCALES = (0.72, 0.8, 0.9, 1.0, 1.1, 1.22, 1.36, 1.5)
MOST_STAMPS = 3000  # on one piece of ink
EDGE_WEIGHT = 4.0  # of a pixel on the outline of merged markers: only those say where each one is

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


def stamp_out(
    cover: Array, hidden: Array, stamps: list[Array], least: float, slack: float
) -> list[tuple[complex, int]]:
    """Places, each with the index of its stamp, that between them cover the ink and stay off the bare ground.

    Each covers at least the share `least` of itself in fresh ink, and at most `slack` in bare ground.
    """
    pad = max(len(stamp) for stamp in stamps)
    bare = np.pad(np.where(hidden, 0, 1 - cover).astype(np.float32), pad, constant_values=1)
    fresh = np.pad(cover, pad)
    weights = np.where(shrink(bare < 0.5), np.float32(1), np.float32(EDGE_WEIGHT))
    strays = [_slid(np.maximum(bare - 0.15, 0), stamp**2) / stamp.sum() for stamp in stamps]
    tolls = [
        np.where(stray > slack, np.inf, 2 * EDGE_WEIGHT * stray * s.sum())
        for stray, s in zip(strays, stamps, strict=True)
    ]
    scores = np.array([_slid(fresh * weights, stamp) - toll for stamp, toll in zip(stamps, tolls, strict=True)])
    found: list[tuple[complex, int]] = []
    for _ in range(MOST_STAMPS):
        index, y, x = map(int, np.unravel_index(scores.argmax(), scores.shape))
        stamp, half = stamps[index], len(stamps[index]) // 2
        if scores[index, y, x] < least * stamp.sum() or min(x, y) < half:
            break
        under = fresh[y - half : y + half + 1, x - half : x + half + 1]
        if under.shape != stamp.shape:
            scores[index, y, x] = -np.inf
            continue
        if (under * stamp).sum() >= least * (stamp**2).sum():
            found.append((complex(x, y) + _between(bare, stamp, x, y) + (0.5 - pad) * (1 + 1j), index))
        under *= 1 - np.minimum(1, 1.5 * cv2.dilate(stamp, np.ones((2, 2), np.uint8)) * (stamp > 0) + stamp)
        near = np.s_[max(y - pad, 0) : y + pad + 1, max(x - pad, 0) : x + pad + 1]
        far = np.s_[max(y - 2 * pad, 0) : y + 2 * pad + 1, max(x - 2 * pad, 0) : x + 2 * pad + 1]
        inner = np.s_[near[0].start - far[0].start :, near[1].start - far[1].start :]
        for k, (one, toll) in enumerate(zip(stamps, tolls, strict=True)):
            rows, columns = toll[near].shape
            scores[k][near] = np.minimum(
                scores[k][near], _slid(fresh[far] * weights[far], one)[inner][:rows, :columns] - toll[near]
            )
        scores[:, y - 1 : y + 2, x - 1 : x + 2] = -np.inf
    return found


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
