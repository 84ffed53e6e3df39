"""Small shapes that repeat, found by sliding a stamp over the ink. Where other ink hides one, nothing counts."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import components, shrink

FINE = 6  # samples to a pixel's side, in drawing a stamp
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


@dataclass(frozen=True, eq=False)
class Stamp:
    shape: str
    size: float
    pixels: Array  # (N, N) float32 with N odd; the marker's place is the middle of the middle pixel


@lru_cache(maxsize=1024)
def stamp_of(shape: str, size: float, side: int = 0) -> Stamp:
    side = side or (math.ceil(size) + 2) | 1
    corners = (np.array(OUTLINES[shape]) * (size - 1 / FINE) + side / 2 * (1 + 1j)) * FINE - (0.5 + 0.5j)
    fine = np.zeros((side * FINE, side * FINE), np.float32)
    cv2.fillPoly(fine, [np.rint(16 * np.c_[corners.real, corners.imag]).astype(np.int32)], (1.0,), shift=4)
    return Stamp(shape, size, cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA))


def patch_at(image: Array, at: complex, side: int) -> Array:
    """The square of a float32 image that has `at` in its middle."""
    return cv2.getRectSubPix(image, (side, side), (at.real - 0.5, at.imag - 0.5))


def name_marker(patch: Array, size: float, ignore: Array | None = None, near: bool = False) -> tuple[Stamp, float]:
    """The stamp that is likest a filled marker of about `size` near the middle of a patch, and its share of misfit."""
    side = len(patch)
    weight = np.ones_like(patch) if ignore is None else 1 - ignore
    reach = max(1, round(0.2 * size))
    padded, weights = np.pad(patch, reach), np.pad(weight, reach, constant_values=1)
    scales = (1, 1.12) if near else (0.8, 0.9, 1, 1.12, 1.25, 1.45, 1.7)
    total = float((weight * patch**2).sum())
    best = stamp_of("circle", round(size), side), math.inf
    for shape in OUTLINES:
        for width in sorted({round(2 * size * scale) / 2 for scale in scales}):
            if 2 <= width <= side:
                stamp = stamp_of(shape, width, side)
                both = cv2.matchTemplate(padded * weights, stamp.pixels, cv2.TM_CCORR)
                own = cv2.matchTemplate(weights, stamp.pixels**2, cv2.TM_CCORR)
                misfit = (total + float((own - 2 * both).min())) / max(total, 1e-6) + 0.012 * (shape != "circle")
                best = min(best, (stamp, misfit), key=lambda pair: pair[1])
    return stamp_of(best[0].shape, best[0].size), best[1]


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


def filled(mask: Array, most: float = math.inf) -> Array:
    """With its holes of up to `most` pixels across filled in."""
    labels, holes, _ = components(~np.pad(mask, 1), 4)
    fill = np.array([True] + [max(hole.shape) <= most for hole in holes])
    fill[labels[0, 0]] = False
    return np.asarray(fill[labels[1:-1, 1:-1]])
