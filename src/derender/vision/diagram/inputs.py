"""Preparing a picture for a network: its scale, the colour to pad it with, and its levels."""

from __future__ import annotations

import cv2
import numpy as np

from derender.scene.base import Array

RIM_PX = 5  # no frame's line is wider


def scaled(pixels: Array, scale: float) -> Array:
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    while pixels.shape[1] >= 4 * size[0] and pixels.shape[0] >= 4 * size[1]:  # halving is several times quicker
        pixels = cv2.resize(
            pixels[: len(pixels) & ~1, : pixels.shape[1] & ~1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
        )
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def rim_colour(pixels: Array) -> list[float]:
    """The colour that most of the picture's edge has, just inside any frame to which it was cropped."""
    inset = min(RIM_PX, min(pixels.shape[:2]) // 8)
    pixels = pixels[inset : len(pixels) - inset, inset : pixels.shape[1] - inset]
    colour: list[float] = np.median(
        np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0
    ).tolist()
    return colour


def as_input(pixels: Array) -> Array:
    """(1, 3, H, W), from -1 to 1."""
    return np.asarray(np.stack(cv2.split(pixels))[None] * np.float32(1 / 127.5) - 1)
