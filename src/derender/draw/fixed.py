"""Sub-pixel places as OpenCV's drawing takes them: in fixed point, and counted from the centres of pixels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.scene.base import Array

SHIFT = 4  # bits of a pixel, which OpenCV is given as `shift`
FARTHEST_PX = 1e6  # so that no place overflows


def fixed(places: Array | Sequence[complex], shift: int = SHIFT) -> Array:
    """(...) complex places to (..., 2) int32."""
    centred = np.asarray(places, complex)[..., None] - (0.5 + 0.5j)
    scaled: Array = np.rint(centred.view(float).clip(-FARTHEST_PX, FARTHEST_PX) * 2**shift).astype(np.int32)
    return scaled
