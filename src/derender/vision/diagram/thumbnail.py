"""The thumbnail classifier, which costs a few milliseconds: is this a diagram, and how large is its text?"""

from __future__ import annotations

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.classes import THUMBNAIL_SIDE_PX
from derender.vision.diagram.inputs import as_input, rim_colour, scaled

WEIGHTS = Path(__file__).with_name("thumbnail.onnx")
LARGE_PX = 1600  # the side of a square of its area, from which ordinary text is under three pixels in a thumbnail
PART = 0.25  # of each side
SURE = 0.99  # the probability from which no part is looked at
SMALLEST_PX = 16  # a picture with a shorter side holds no node


class ThumbnailEstimate(NamedTuple):
    probability: float  # that it is a diagram
    em: float  # the size of its type, in pixels


@cache
def _network() -> Any:
    # OpenCV runs it, since importing onnxruntime costs more than reading a picture that has no text.
    return cv2.dnn.readNetFromONNX(np.frombuffer(WEIGHTS.read_bytes(), np.uint8))


def classify_thumbnail(pixels: Array) -> ThumbnailEstimate:
    """A thumbnail of a very large diagram shows only a texture, so parts of a large picture are classified too."""
    whole, (height, width) = _classify(pixels), pixels.shape[:2]
    if math.sqrt(height * width) < LARGE_PX or whole.probability > SURE:
        return whole
    parts = []
    for top, left in ((0.375, 0.375), (0.1, 0.6), (0.6, 0.1)):
        rows, columns = (
            slice(int(start * side), int((start + PART) * side)) for start, side in ((top, height), (left, width))
        )
        parts.append(_classify(pixels[rows, columns]))
        if parts[-1].probability <= whole.probability:
            return whole
    return sorted(parts)[1]


def _classify(pixels: Array) -> ThumbnailEstimate:
    height, width = pixels.shape[:2]
    if min(height, width) < SMALLEST_PX:
        return ThumbnailEstimate(0, 0)
    scale = min(1.0, THUMBNAIL_SIDE_PX / math.sqrt(height * width))
    small = scaled(pixels, scale)
    down, across = (max(0, THUMBNAIL_SIDE_PX // 2 - side) // 2 + 8 for side in small.shape[:2])
    network = _network()
    network.setInput(
        as_input(cv2.copyMakeBorder(small, down, down, across, across, cv2.BORDER_CONSTANT, value=rim_colour(small)))
    )
    weight, logit, size = network.forward().reshape(3, -1).astype(float)
    weight = np.exp(weight - weight.max())
    weight /= weight.sum()
    return ThumbnailEstimate(0.5 + 0.5 * math.tanh(weight @ logit / 2), math.exp(np.clip(weight @ size, -2, 5)) / scale)
