"""A chart has writing. A picture without any is spared the network, and the time that loading it takes."""

from __future__ import annotations

import cv2

from derender.scene.base import Array
from derender.vision.pixels import components

LONGEST_SIDE = 1000  # of the sample that is looked at
LARGEST_GLYPH = 0.1  # of the picture's longer side


def has_glyphs(pixels: Array) -> bool:
    """Whether at least two separate things are as small as letters are."""
    step = 1 + max(pixels.shape) // LONGEST_SIDE
    edges = cv2.Canny(cv2.cvtColor(pixels[::step, ::step], cv2.COLOR_RGB2GRAY), 30, 80)
    sizes = [max(window.shape) for window in components(edges > 0)[1]]
    return sum(size < LARGEST_GLYPH * max(edges.shape) for size in sizes) > 1
