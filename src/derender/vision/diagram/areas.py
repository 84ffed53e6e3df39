"""Upright boxes, as the pieces of a diagram have them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from derender.scene.base import Array


class Area(NamedTuple):
    low: complex
    high: complex

    @classmethod
    def around(cls, points: Array) -> Area:
        return cls(complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max()))

    @classmethod
    def joining(cls, areas: Iterable[Area]) -> Area:
        return cls.around(np.array(list(areas)))

    @property
    def centre(self) -> complex:
        return (self.low + self.high) / 2

    @property
    def width(self) -> float:
        return self.high.real - self.low.real

    @property
    def height(self) -> float:
        return self.high.imag - self.low.imag

    @property
    def extent(self) -> float:
        return self.width * self.height

    @property
    def corners(self) -> Array:
        return np.array([self.low, self.low + self.width, self.high, self.high - self.width])

    def grown(self, by: float) -> Area:
        return Area(self.low - by * (1 + 1j), self.high + by * (1 + 1j))

    def beyond(self, points: Any) -> Any:
        """How far each point lies outside. It is negative inside."""
        off = points - self.centre
        if isinstance(off, complex):  # NumPy is ten times slower on one number.
            across, down = abs(off.real) - self.width / 2, abs(off.imag) - self.height / 2
            return np.float64(math.hypot(across, down) if across > 0 and down > 0 else max(across, down))
        x, y = np.abs(off.real) - self.width / 2, np.abs(off.imag) - self.height / 2
        return np.hypot(np.maximum(x, 0), np.maximum(y, 0)) + np.minimum(np.maximum(x, y), 0)

    def gap(self, other: Area) -> float:
        """Negative where the two overlap."""
        half = (other.high - other.low) / 2
        return float(Area(self.low - half, self.high + half).beyond(other.centre))

    def holds(self, other: Area, slack: float = 0) -> bool:
        return bool(max(self.beyond(other.low), self.beyond(other.high)) <= slack)
