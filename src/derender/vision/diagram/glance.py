"""A look at a thumbnail, which costs a few milliseconds: is this a diagram, and how large is its text?"""

from __future__ import annotations

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.classes import GLANCE_SIDE_PX

WEIGHTS = Path(__file__).with_name("glance.onnx")
RIM_PX = 5  # no frame's line is wider
SMALLEST_PX = 16  # a picture with a shorter side holds no node


class Glance(NamedTuple):
    odds: float
    em: float  # the size of its type, in pixels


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
    return np.asarray(cv2.dnn.blobFromImage(pixels, 1 / 127.5, mean=(127.5,) * 3))


@cache
def _network() -> Any:
    # OpenCV runs it, since importing onnxruntime costs more than reading a picture that has no text.
    return cv2.dnn.readNetFromONNX(np.frombuffer(WEIGHTS.read_bytes(), np.uint8))


def glance(pixels: Array) -> Glance:
    height, width = pixels.shape[:2]
    if min(height, width) < SMALLEST_PX:
        return Glance(0, 0)
    scale = min(1.0, GLANCE_SIDE_PX / math.sqrt(height * width))
    small = scaled(pixels, scale)
    down, across = (max(0, GLANCE_SIDE_PX // 2 - side) // 2 + 8 for side in small.shape[:2])
    network = _network()
    network.setInput(
        as_input(cv2.copyMakeBorder(small, down, down, across, across, cv2.BORDER_CONSTANT, value=rim_colour(small)))
    )
    weight, logit, size = network.forward().reshape(3, -1).astype(float)
    weight = np.exp(weight - weight.max())
    weight /= weight.sum()
    return Glance(0.5 + 0.5 * math.tanh(weight @ logit / 2), math.exp(np.clip(weight @ size, -2, 5)) / scale)
