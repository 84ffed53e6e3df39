"""The turn that takes out a picture's tilt, and what it does to places.

A point is turned about the picture's middle. A box keeps its size and goes with its middle, and a tick is taken where
it meets the plot's edge, so that each can be turned back.
"""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

from derender.scene.base import Box, Point
from derender.scene.boxes import centre, moved


@dataclass(frozen=True)
class Deskew:
    """A picture of `size` is level after a turn of so many degrees clockwise. `undo` leads back to the file."""

    degrees: float
    size: tuple[int, int]
    undo: bool = False

    def _turned(self, at: complex, degrees: float) -> complex:
        middle = complex(*self.size) / 2
        return middle + (at - middle) * cmath.rect(1, math.radians(degrees))

    @property
    def _signed(self) -> float:
        return -self.degrees if self.undo else self.degrees

    def point(self, at: Point) -> Point:
        turned = self._turned(complex(*at), self._signed)
        return _rounded(turned.real), _rounded(turned.imag)

    def angle(self, degrees: float) -> float:
        return _rounded(degrees + self._signed)

    def box(self, box: Box) -> Box:
        x0, y0, x1, y1 = map(_rounded, moved(box, self._turned(centre(box), self._signed) - centre(box)))
        return x0, y0, x1, y1

    def tick(self, at: float, horizontal: bool, edge: float) -> float:
        """The x of a place on the level picture's row `edge`, or the y of one on its column."""
        start = self._turned(1j * edge if horizontal else edge, -self.degrees)
        offset, slope = start.real if horizontal else start.imag, math.cos(math.radians(self.degrees))
        return _rounded(offset + slope * at if self.undo else (at - offset) / slope)


def _rounded(number: float) -> float:
    return round(number, 3) + 0.0
