"""A picture, and beside it the planes that say what each pixel belongs to. Points are complex numbers."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from derender.draw.fixed import SHIFT, fixed
from derender.vision.diagram.classes import BAND_EM, ROLES, TURNS

Array = NDArray[Any]
Points = Array | Sequence[complex]
Colour = tuple[int, int, int]
Dash = tuple[float, float] | None

FINE = 3  # the picture is painted this much larger, and shrunk
LONG_PX = 60
# A class is stored as its index plus one. `flow` is a direction in 255ths of a turn, and `frames` a bit for each map.
PLANES = ("shape", "symbol", "role", "turn", "mark", "dashed", "flow", "frames")


@dataclass(frozen=True)
class Rect:
    centre: complex
    size: complex

    @classmethod
    def between(cls, low: complex, high: complex) -> Rect:
        return cls((low + high) / 2, high - low)

    @classmethod
    def around(cls, rects: Sequence[Rect]) -> Rect:
        corners = np.array([corner for rect in rects for corner in (rect.low, rect.high)])
        xs, ys = corners.real, corners.imag
        return cls.between(complex(xs.min(), ys.min()), complex(xs.max(), ys.max()))

    @property
    def low(self) -> complex:
        return self.centre - self.size / 2

    @property
    def high(self) -> complex:
        return self.centre + self.size / 2

    @property
    def corners(self) -> Array:
        return np.asarray(self.at(np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])))

    def at(self, places: Any) -> Any:
        """Points given from -1 to 1 across and down."""
        return self.centre + (places.real * self.size.real + 1j * places.imag * self.size.imag) / 2

    def grown(self, by: float) -> Rect:
        return Rect(self.centre, self.size + 2 * complex(by, by))

    def holds(self, points: Any) -> Any:
        off = points - self.centre
        return (abs(off.real) < self.size.real / 2) & (abs(off.imag) < self.size.imag / 2)

    def meets(self, other: Rect) -> bool:
        return bool(Rect(self.centre, self.size + other.size).holds(other.centre))


@lru_cache(maxsize=256)
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@dataclass(frozen=True)
class Pen:
    font: str
    em: float
    colour: Colour
    leading: float = 1.2  # ems

    @property
    def face(self) -> ImageFont.FreeTypeFont:
        return _font(self.font, round(self.em * FINE))

    def size(self, lines: Sequence[str]) -> complex:
        width = max((self.face.getlength(line) for line in lines), default=0) / FINE
        return complex(width, len(lines) * self.leading * self.em)


def resampled(points: Points, step: float) -> Array:
    path = np.asarray(points)
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(path)))])
    places = np.linspace(0, along[-1], max(2, round(along[-1] / step) + 1))
    return np.asarray(np.interp(places, along, path))


class Canvas:
    def __init__(self, size: complex, ground: Colour) -> None:
        self.width, self.height = math.ceil(size.real), math.ceil(size.imag)
        self.fine = np.empty((self.height * FINE, self.width * FINE, 3), np.uint8)
        cv2.rectangle(self.fine, (0, 0), self.fine.shape[1::-1], ground, -1)
        self.planes = {name: np.zeros((self.height, self.width), np.uint8) for name in PLANES}
        self.taken: list[Rect] = []  # by nodes and texts
        self.framing = False  # whether long strokes are labelled as frames, which is what a line is if no edge

    def picture(self, aliased: bool = False) -> Array:
        method = cv2.INTER_NEAREST_EXACT if aliased else cv2.INTER_AREA
        return cv2.resize(self.fine, (self.width, self.height), interpolation=method)

    def colour_at(self, at: complex) -> Colour:
        red, green, blue = self.fine[int(at.imag * FINE), int(at.real * FINE)].tolist()
        return red, green, blue

    def usual_colour(self, rect: Rect) -> Colour:
        low, high = rect.low * FINE, rect.high * FINE
        part = self.fine[int(low.imag) : int(high.imag) + 1 : 5, int(low.real) : int(high.real) + 1 : 5]
        red, green, blue = np.median(part, axis=(0, 1)).astype(int).tolist()
        return red, green, blue

    def is_free(self, rect: Rect) -> bool:
        inside = min(rect.low.real, rect.low.imag, self.width - rect.high.real, self.height - rect.high.imag) >= 0
        return inside and not any(rect.meets(other) for other in self.taken)

    def stroke(self, points: Points, colour: Colour, width: float, dash: Dash = None, closed: bool = False) -> None:
        path = np.append(points, points[0]) if closed else np.asarray(points)
        pieces = [fixed(np.asarray(path) * FINE)]
        if self.framing and np.abs(np.diff(path)).sum() > LONG_PX:
            self.label_line("frames", path, 1)
        if dash:
            dense, on = fixed(resampled(path, 0.5) * FINE), max(1, round(2 * (dash[0] - width)))
            pieces = [dense[k : k + on + 1] for k in range(0, len(dense), round(2 * sum(dash)))]
        cv2.polylines(self.fine, pieces, False, colour, max(1, round(width * FINE) - 1), cv2.LINE_8, SHIFT)

    def fill(self, points: Points, colour: Colour, fade: tuple[Colour, complex] | None = None) -> None:
        """`fade` is a second colour, and the direction in which the first runs into it."""
        outline = fixed(np.asarray(points) * FINE)
        if fade is None:
            cv2.fillPoly(self.fine, [outline], colour, cv2.LINE_8, SHIFT)
            return
        x, y, width, height = cv2.boundingRect(np.maximum(outline >> SHIFT, 0))
        part = self.fine[y : y + height, x : x + width]
        if part.size:
            mask = np.zeros(part.shape[:2], np.uint8)
            cv2.fillPoly(mask, [outline - np.array([x, y], np.int32) * (1 << SHIFT)], 1, cv2.LINE_8, SHIFT)
            ramp = np.linspace(colour, fade[0], 32).astype(np.uint8)
            part[:] = cv2.copyTo(
                cv2.resize(ramp[None] if fade[1].real else ramp[:, None], mask.shape[::-1]), mask, +part
            )

    def label_area(self, plane: str, points: Points, value: int) -> None:
        cv2.fillPoly(self.planes[plane], [fixed(points)], value, cv2.LINE_8, SHIFT)

    def label_line(self, plane: str, points: Points, value: int, closed: bool = False) -> None:
        """About three pixels wide."""
        lines = [fixed(np.asarray(points) + off) for off in (0.2, -0.2, 0.2j, -0.2j)]
        cv2.polylines(
            self.planes[plane], lines if plane != "shape" else [fixed(points)], closed, value, 2, cv2.LINE_8, SHIFT
        )

    def label_frame(self, points: Points, bit: int, closed: bool = True) -> None:
        before = self.planes["frames"].copy()
        self.label_line("frames", points, 1 << bit, closed)
        self.planes["frames"] |= before

    def write(
        self, lines: Sequence[str], centre: complex, pen: Pen, role: str, angle: float = 0, left: bool = False
    ) -> Rect:
        """A block of lines about its centre. `angle` is in degrees, clockwise."""
        size, turn = pen.size(lines), cmath.rect(1, math.radians(angle))
        for row, line in enumerate(lines):
            width = pen.size([line]).real
            down = (row + 0.5) * pen.leading * pen.em + 0.33 * pen.em - size.imag / 2
            start = centre + complex(-(size.real if left else width) / 2, down) * turn
            self._letter(line, start, turn, pen)
            band = start + Rect.between(-1j * BAND_EM * pen.em + 0.5 + 0.5j, width - 0.5 - 0.5j).corners * turn
            self.label_area("role", band, ROLES.index(role) + 1)
            self.label_area("turn", band, {0: 1, -90: 2, 90: 3}.get(round(angle), len(TURNS)))
        block = Rect.around([Rect(centre + corner * turn, 0) for corner in Rect(0, size).corners])
        self.taken.append(block)
        return block

    def _letter(self, line: str, start: complex, turn: complex, pen: Pen) -> None:
        em = pen.em * FINE
        image = Image.new("L", (round(pen.face.getlength(line) + em), round(1.5 * em)))
        ImageDraw.Draw(image).text((round(em / 2), round(1.1 * em)), line, 255, pen.face, "ls")
        origin = start * FINE - complex(round(em / 2), round(1.1 * em)) * turn
        corners = origin + Rect.between(0, complex(*image.size)).corners * turn
        x0, y0 = max(0, int(corners.real.min())), max(0, int(corners.imag.min()))
        part = self.fine[y0 : max(0, int(corners.imag.max())), x0 : max(0, int(corners.real.max()))]
        if part.size:
            matrix = np.array([[turn.real, -turn.imag, origin.real - x0], [turn.imag, turn.real, origin.imag - y0]])
            part[cv2.warpAffine(np.asarray(image), matrix, part.shape[1::-1]) > 120] = pen.colour
