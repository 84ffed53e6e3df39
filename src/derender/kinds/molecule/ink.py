"""A picture as ink on paper, whatever their colours, at the scales that the network and the verifier work at."""

from __future__ import annotations

from copy import copy

import cv2
import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import grown
from derender.vision.pixels import Window, frame_of, strongest_channel

LEAST_CONTRAST = 40  # levels; paler ink than this is not stretched to black
FAINT = 60  # of 255: the darkness from which a pixel may be ink
MARGIN_PX = 2
RULED = 0.9  # of a row or a column
LEAST_FRAMED = 3  # separate marks inside a frame
GRAIN = 0.12  # of the ink's contrast: the paper's own grain, and JPEG's ringing


class Ink:
    """`darkness` is uint8, 0 for paper, and cut down to the box of the ink, whose top left is at `corner`."""

    def __init__(self, pixels: Array) -> None:
        step = 1 + max(pixels.shape) // 100
        red, green, blue = map(int, np.median(pixels[::step, ::step].reshape(-1, 3), axis=0))
        self.paper = red, green, blue
        contrast = strongest_channel(cv2.absdiff(pixels, (*self.paper, 0)))  # type: ignore[call-overload]
        darkest = max(cv2.minMaxLoc(contrast)[1], LEAST_CONTRAST)
        levels = np.clip((np.arange(256) / darkest - GRAIN) / (1 - 2 * GRAIN), 0, 1)
        self.darkness, self.corner = cv2.LUT(contrast, (255 * levels).astype(np.uint8)), 0j
        self._trim()
        self.is_framed = self._erase_rules()

    def _trim(self) -> None:
        x, y, width, height = cv2.boundingRect(cv2.threshold(self.darkness, FAINT, 255, cv2.THRESH_BINARY)[1])
        self._cut(grown((x, y, x + width, y + height), MARGIN_PX))

    def _cut(self, box: Box) -> None:
        window = Window(*map(int, box)).within(frame_of(self.darkness))
        self.darkness, self.corner = self.darkness[window.slices], self.corner + complex(*window[:2])

    def _erase_rules(self) -> bool:
        """Of a frame or a table: lines right across the ink, if its top and its bottom are such lines."""
        edge = MARGIN_PX + 3
        rims = self.darkness[:edge], self.darkness[-edge:]
        if min(self.darkness.shape) < 8 * edge or any((rim > FAINT).any(0).mean() < RULED for rim in rims):
            return False
        rest = self.darkness.copy()
        for lines, source in ((rest, self.darkness), (rest.T, self.darkness.T)):
            ruled = (source > FAINT).mean(1) > RULED
            lines[np.convolve(ruled, np.ones(3), "same") > 0] = 0
        # A square with little in it is a ring of four atoms.
        if cv2.connectedComponents((rest > FAINT).view(np.uint8))[0] <= LEAST_FRAMED:
            return False
        self.darkness = rest
        self._trim()
        return True

    def scaled(self, scale: float, margin: int = 0) -> Array:
        """A place `at` in the picture is at `(at - corner) * scale + margin` in this."""
        darkness = self.darkness
        if min(darkness.shape) * scale < 1:
            return np.zeros((2 * margin + 1,) * 2, np.uint8)
        # A halving is several times quicker than any other reduction by area.
        while scale <= 0.5 and min(darkness.shape) > 1:
            even = cv2.copyMakeBorder(darkness, 0, len(darkness) % 2, 0, darkness.shape[1] % 2, cv2.BORDER_CONSTANT)
            darkness, scale = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * scale
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        resized = cv2.resize(darkness, None, fx=scale, fy=scale, interpolation=method)
        return cv2.copyMakeBorder(resized, margin, margin, margin, margin, cv2.BORDER_CONSTANT)

    def around(self, at: complex, reach: float) -> Ink:
        """The same, cut down to a square."""
        part, at = copy(self), at - self.corner
        part._cut(grown((at.real, at.imag) * 2, reach))
        return part

    @property
    def mask(self) -> Array:
        return cv2.threshold(self.darkness, 90, 1, cv2.THRESH_BINARY)[1]
