"""The network's targets for one picture. Points are complex numbers, in the figure's units."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES, COARSE, COARSE_STRIDE, FINE, FINE_STRIDE
from derender.scene.base import Array

SHIFT = 4  # bits of sub-pixel position in OpenCV's drawing
Points = Sequence[complex] | Array


class Labels:
    """Regions and lines are drawn at the picture's size and averaged down, so that they hold sub-cell positions."""

    def __init__(self, size: tuple[int, int], matrix: Array) -> None:
        """`matrix` is (2, 3), from the figure's units to pixels."""
        self.size = size
        self._x, self._y, self._origin = (complex(*column) for column in matrix.T)
        self._drawn: dict[str, Array] = {}
        self._peaks = {name: np.zeros((size[1] // FINE_STRIDE, size[0] // FINE_STRIDE), np.uint8) for name in FINE}
        shape = len(ATTRIBUTES), size[1] // COARSE_STRIDE, size[0] // COARSE_STRIDE
        self.attributes = np.full(shape, np.nan, np.float32)

    def pixels(self, points: Points) -> Array:
        points = np.asarray(points, complex)
        placed: Array = points.real * self._x + points.imag * self._y + self._origin
        return placed

    def _fixed(self, points: Points, stride: int = 1) -> Array:
        placed = (self.pixels(points) / stride - (0.5 + 0.5j)) * (1 << SHIFT)
        return placed.view(float).reshape(-1, 2).round().astype(np.int32)

    def _map(self, name: str) -> Array:
        if name not in self._drawn:
            self._drawn[name] = np.zeros(self.size[::-1], np.uint8)
        return self._drawn[name]

    def region(self, name: str, outline: Points, level: int = 255) -> None:
        cv2.fillPoly(self._map(name), [self._fixed(outline)], level, cv2.LINE_8, SHIFT)

    def line(self, name: str, path: Points, closed: bool = False, width: int = 2) -> None:
        cv2.polylines(self._map(name), [self._fixed(path)], closed, 255, width, cv2.LINE_8, SHIFT)

    def peak(self, name: str, at: complex, sigma: float = 1.9) -> None:
        """A Gaussian; `sigma` is in pixels."""
        target, sigma = self._peaks[name], sigma / FINE_STRIDE
        centre = (at.real * self._x + at.imag * self._y + self._origin) / FINE_STRIDE - (0.5 + 0.5j)
        x, y, reach = round(centre.real), round(centre.imag), math.ceil(2.5 * sigma)
        x0, y0 = max(x - reach, 0), max(y - reach, 0)
        x1, y1 = min(x + reach + 1, target.shape[1]), min(y + reach + 1, target.shape[0])
        if x0 < x1 and y0 < y1:
            squares = (np.arange(x0, x1) - centre.real) ** 2 + (np.arange(y0, y1)[:, None] - centre.imag) ** 2
            window = target[y0:y1, x0:x1]
            np.maximum(window, np.exp(squares / (-2 * sigma**2)) * 255, out=window, casting="unsafe")

    def describe(self, path: Points, **values: str | float) -> None:
        """Set attributes in the cells along a path, or at one point."""
        fixed = self._fixed([path[0], *path], COARSE_STRIDE)
        for index, (name, classes) in enumerate(ATTRIBUTES.items()):
            if name in values:
                value = classes.index(values[name]) if classes else values[name]
                cv2.polylines(self.attributes[index], [fixed], False, float(value), 1, cv2.LINE_4, SHIFT)

    def erase(self, outline: Points) -> None:
        """Forget what something opaque now covers."""
        for name, target in self._drawn.items():
            if name != "plot":
                cv2.fillPoly(target, [self._fixed(outline)], 0, cv2.LINE_8, SHIFT)
        for target in self._peaks.values():
            cv2.fillPoly(target, [self._fixed(outline, FINE_STRIDE)], 0, cv2.LINE_8, SHIFT)

    def _shrunk(self, name: str, stride: int, blank: Array) -> Array:
        if name not in self._drawn:
            return blank
        return cv2.resize(self._drawn[name], None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_AREA)

    @property
    def fine(self) -> Array:
        """(maps, H / 2, W / 2) uint8."""
        return np.stack([self._shrunk(name, FINE_STRIDE, self._peaks[name]) for name in FINE])

    @property
    def coarse(self) -> Array:
        blank = np.zeros(self.attributes.shape[1:], np.uint8)
        return np.stack([self._shrunk(name, COARSE_STRIDE, blank) for name in COARSE])
