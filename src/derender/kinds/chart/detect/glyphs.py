"""A chart has writing. A picture without any is spared the network, and the time that loading it takes."""

from __future__ import annotations

import cv2

from derender.scene.base import Array
from derender.vision.pixels import canny, components

LONGEST_SIDE = 1000  # of the sample that is looked at
LARGEST_GLYPH = 0.1  # of the picture's longer side


def has_glyphs(pixels: Array) -> bool:
    """Whether at least two separate things are as small as letters are."""
    step = 1 + max(pixels.shape) // LONGEST_SIDE
    edges = canny(cv2.cvtColor(pixels[::step, ::step], cv2.COLOR_RGB2GRAY), 30, 80)
    return sum(max(window.shape) < LARGEST_GLYPH * max(edges.shape) for window in components(edges)[1]) > 1
