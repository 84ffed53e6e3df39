"""Following a solid line through the pixels themselves."""

from __future__ import annotations

import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import lookup

STEP_PX, SIDE_PX = 5, 4  # a line is told from the background this far to each side
BENDS = np.exp(1j * np.radians([0, -8, 8, -18, 18]))
FAINTEST = 40  # levels
MOST_STEPS = 1000


def follow_ink(pixels: Array, start: complex, heading: complex, drawn: Array, blocked: Array) -> Array:
    """The points from `start` to where the line fades, meets `drawn`, or is `blocked`."""
    trail = [start]
    for _ in range(MOST_STEPS):
        ways = heading * BENDS
        ahead = trail[-1] + ways[:, None] * np.array([STEP_PX, STEP_PX + 3])
        middle, left, right = (
            _colours(pixels, ahead + side * ways[:, None]) for side in (0, 1j * SIDE_PX, -1j * SIDE_PX)
        )
        ridges = np.minimum(np.abs(middle - left), np.abs(middle - right)).max(axis=2).min(axis=1)
        best = int(np.argmax(ridges >= 0.9 * ridges.max()))
        if ridges[best] < FAINTEST or lookup(blocked, ahead[best, :1], 1)[0]:
            break
        trail.append(complex(ahead[best, 0]))
        heading = complex(heading + ways[best]) / abs(heading + ways[best])
        if lookup(drawn, ahead[best, :1], 1)[0]:
            break
    return np.array(trail)


def _colours(pixels: Array, points: Array) -> Array:
    ys, xs = points.imag.astype(int).clip(0, len(pixels) - 1), points.real.astype(int).clip(0, pixels.shape[1] - 1)
    return np.asarray(pixels[ys, xs], np.int16)
