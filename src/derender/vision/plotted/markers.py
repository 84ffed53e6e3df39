"""The shapes of markers, and their pictures."""

from __future__ import annotations

import cmath
import math

import cv2
import numpy as np

from derender.scene.base import Array

FINE = 6  # samples to a pixel's side, in drawing a stamp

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
