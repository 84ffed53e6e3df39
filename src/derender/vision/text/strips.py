"""A line's ink, turned level and scaled for the recogniser, with everything else left out."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.blobs import Blobs, mask_of, window_of
from derender.vision.pixels import Window, grow, quantile
from derender.vision.text.marks import BACKGROUND_LEVELS, Mark
from derender.vision.text.recogniser import STRIP_HEIGHT_PX

INK_HEIGHT_PX = 32  # of the strip's 48: the margin that the recogniser was trained with
MARGIN_PX = 8  # before and after the ink
LEAST_WIDTH_PX = 48
SQUEEZE = 0.8  # time goes with width, and narrow type reads as well as wide
STRAY_REACH_PX = 9  # only small print has ink too slight for the layers
INKED = 0.4  # the strength from which a pixel counts towards a box


@dataclass(frozen=True, eq=False)
class Ink:
    """How strongly each pixel of a window holds one text's colour, from 0 to 1."""

    strength: Array
    window: Window
    colour: Array
    hidden: Array | None = None  # where other ink lies over the text

    @cached_property
    def points(self) -> Array:
        ys, xs = np.nonzero(self.strength >= min(INKED, self.strength.max()))
        return np.asarray(xs + 1j * ys + self.window.origin + (0.5 + 0.5j))

    def veiled(self, stroke: float) -> Ink:
        """With a pale grey where strokes may be hidden."""
        assert self.hidden is not None
        unknown = self.hidden & grow(self.strength > 0.5, max(1, int(2 * stroke)))
        return Ink(np.maximum(self.strength, np.float32(0.3) * unknown), self.window, self.colour)

    def mended(self, stroke: float) -> Ink:
        """With strokes carried on beneath the ink that hides them."""
        assert self.hidden is not None
        width = 2 * float(cv2.distanceTransform(self.hidden.view(np.uint8), cv2.DIST_L2, 3).max())
        reach = int(min(width + 1, 3 * stroke + 2)) | 1
        kernels = np.ones((1, reach + 2), np.uint8), np.ones((reach + 2, 1), np.uint8)
        closed = np.maximum(*(cv2.morphologyEx(self.strength, cv2.MORPH_CLOSE, kernel) for kernel in kernels))
        return Ink(np.where(self.hidden, closed, self.strength), self.window, self.colour)


@dataclass(frozen=True, eq=False)
class Strip:
    pixels: Array  # (48, W) uint8, 255 for ink
    angle: float
    origin: complex  # where its top left corner is in the picture
    scale: complex  # its pixels to one of the picture's: real along, imaginary across

    def place(self, x: float, y: float) -> complex:
        """The point of the picture that is at (x, y) in the strip."""
        return self.origin + complex(x / self.scale.real, y / self.scale.imag) * turn(self.angle)


def turn(angle: float) -> complex:
    return cmath.rect(1, math.radians(angle))


def signed(angle: float) -> float:
    """The same direction, above -180 and up to 180."""
    return round(180 - (180 - angle) % 360, 1)


def ink_of(blobs: Blobs, marks: Sequence[Mark]) -> Ink:
    """From the pixels, and not the layers, which lose the faint strokes of small print."""
    layers = blobs.layers
    members = [blob for mark in marks for blob in mark.blobs]
    window = window_of(members)
    window = window.grown(min(max(4, min(window.shape) - 2), STRAY_REACH_PX)).within(layers.frame)
    own = mask_of(members, window)
    label = layers.label[window.slices]
    pixels = layers.pixels[window.slices].astype(np.float32)
    main = max(marks, key=lambda mark: mark.area).background
    backgrounds = sorted({main} | {mark.background for mark in marks if mark.lettered})
    apart = (
        np.linalg.norm(layers.palette[:, None] - layers.palette[backgrounds], axis=2).min(axis=1) > BACKGROUND_LEVELS
    )
    foreign = ~own & apart[label]

    background = layers.palette[main]
    offsets = pixels - background
    hue = offsets[own].sum(axis=0)
    hue /= max(float(np.linalg.norm(hue)), 1e-6)
    strength = offsets @ hue
    full = max(quantile(strength[own], 0.95), 1.0)
    strength /= full
    for other in backgrounds:
        if other != main:
            there = mask_of([blob for mark in marks if mark.background == other for blob in mark.blobs], window)
            there = grow(there, 3) & ~grow(own & ~there, 1)
            level = float((layers.palette[other] - background) @ hue) / full
            strength[there] = (strength[there] - level) / max(1 - level, 0.2)
    hidden = grow(foreign) & ~own
    # The layers may have passed over a decimal point, a minus sign or a hairline.
    strays = (strength >= INKED + 0.1) & ~grow(foreign, 2)
    strength *= (grow(own, 2) | grow(strays)) & ~hidden
    crossed = any(mark.crossed for mark in marks)
    return Ink(np.clip(strength, 0, 1), window, background + full * hue, hidden if crossed else None)


def bounds(ink: Ink, angle: float) -> tuple[complex, complex]:
    """The least and greatest corners of the ink, in axes turned by `angle`."""
    points = ink.points / turn(angle)
    xs, ys = points.real, points.imag
    return complex(xs.min() - 0.5, ys.min() - 0.5), complex(xs.max() + 0.5, ys.max() + 0.5)


def strip_of(ink: Ink, angle: float, squeeze: float = SQUEEZE) -> Strip:
    low, high = bounds(ink, angle)
    across = INK_HEIGHT_PX / max((high - low).imag, 4)
    along = across * squeeze
    width = max(LEAST_WIDTH_PX, 8 * math.ceil(((high - low).real * along + 2 * MARGIN_PX) / 8))
    origin = ((low + high) / 2 - complex(width / along, STRIP_HEIGHT_PX / across) / 2) * turn(angle)
    source = ink.strength if along > 0.7 else cv2.GaussianBlur(ink.strength, (0, 0), 0.4 / along)
    x, y = turn(angle) / along, 1j * turn(angle) / across
    first = origin + (x + y) / 2 - ink.window.origin - (0.5 + 0.5j)
    matrix = np.array([[x.real, y.real, first.real], [x.imag, y.imag, first.imag]])
    level = cv2.warpAffine(source, matrix, (width, STRIP_HEIGHT_PX), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    return Strip(np.clip(255 * level + 0.5, 0, 255).astype(np.uint8), angle, origin, complex(along, across))


def true_angle(ink: Ink, about: float) -> float:
    """The angle near `about` at which the ink's rows are sharpest, as they are along a baseline."""
    ys, xs = np.nonzero(ink.strength > 0.1)
    weights, points = ink.strength[ys, xs], xs + 1j * ys
    low, high = bounds(ink, about)
    doubt = min(12.0, math.degrees(0.5 * (high - low).imag / (high - low).real) + 1)

    def sharpness(angle: float) -> float:
        rows = 2 * (points / turn(angle)).imag
        profile = np.convolve(np.bincount((rows - rows.min()).astype(int), weights), [1, 3, 4, 3, 1])
        return float(np.square(np.diff(profile)).sum())

    best = max((about + np.linspace(-doubt, doubt, 17)).tolist(), key=sharpness)
    usual = 15 * round(best / 15)
    return float(usual if abs(best - usual) <= doubt / 3 else round(best, 1))
