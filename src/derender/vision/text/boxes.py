"""Recognising a box that a caller has chosen, such as the label under a tick or the inside of a cell."""

from __future__ import annotations

import math
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array, Point
from derender.vision.pixels import Window, frame_of, quantile
from derender.vision.text.glyphs import locate
from derender.vision.text.marks import BACKGROUND_LEVELS
from derender.vision.text.recogniser import load_recogniser
from derender.vision.text.spelling import alternatives, settle, sureness
from derender.vision.text.strips import SQUEEZE, Ink, strip_of, turn


class Candidate(NamedTuple):
    text: str
    probability: float


def recognise_box(
    pixels: Array, center: Point, width: float, height: float, angle: float = 0, ocr_model: Path | None = None
) -> tuple[Candidate, ...]:
    """The readings of one line in a box of an RGB picture, the likeliest first. There are none for a blank box.

    The box is given as a `Text`'s is, and may be loose. Its background is the commonest colour in it and just round it.
    """
    if not all(map(math.isfinite, (*center, width, height, angle))) or min(width, height) <= 0:
        raise ValueError("A box to recognise needs a finite place and angle, and a width and height above 0.")
    ink = _ink_in(pixels, complex(*center), complex(width, height) / 2, angle)
    if ink is None:
        return ()
    strip = strip_of(ink, angle)
    glyphs = settle(locate(strip.pixels, load_recogniser(ocr_model).read(strip.pixels)), SQUEEZE, None)
    if not glyphs:
        return ()
    probability = [sureness(glyph) for glyph in glyphs if glyph.text != " "]
    readings = [("".join(glyph.text for glyph in glyphs), 1.0), *alternatives(glyphs)]
    share = (fmean(probability) + min(probability)) / 2 / sum(min(weight, 1) for _, weight in readings)
    return tuple(Candidate(text, round(min(weight, 1) * share, 4)) for text, weight in readings)


def _ink_in(pixels: Array, centre: complex, half: complex, angle: float) -> Ink | None:
    corners = centre + np.array([half, -half, half.conjugate(), -half.conjugate()]) * turn(angle)
    window = Window.around(corners, 2).within(frame_of(pixels))
    if not min(window.shape):
        return None
    ys, xs = np.ogrid[window.slices]
    places = (xs + 1j * ys + (0.5 + 0.5j) - centre) / turn(angle)
    beyond = np.maximum(np.abs(places.real) - half.real, np.abs(places.imag) - half.imag)
    inside, patch = beyond <= 0.5, pixels[window.slices].astype(np.float32)
    if not inside.any():
        return None
    background = np.median(patch[beyond <= 2], axis=0)
    offsets = (patch - background) * inside[..., None]
    distances = np.linalg.norm(offsets, axis=2)
    if distances.max() < BACKGROUND_LEVELS:
        return None
    strong = distances > distances.max() / 2
    hue = cv2.normalize(offsets[strong].mean(axis=0), np.empty(3, np.float32)).ravel()
    strength = offsets @ hue
    full = max(quantile(strength[strong], 0.9), 1.0)
    return Ink(np.clip(strength / full, 0, 1), window, background + full * hue)
