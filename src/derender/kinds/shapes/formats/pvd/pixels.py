"""PVD holds what Pillow is given, the indices of the outermost painted pixels; a scene holds edges and centre lines."""

from __future__ import annotations

import numpy as np

from derender.scene.base import Array

FILLED, OUTLINED, BOTH = "filled shape", "outlined shape", "filled shape with an outline"
# From a pixel's index to its centre.
CENTRE = 0.5 + 0.5j
# In multiples of how far its sides move, the most that a corner moves: for half a pixel, as a right angle's does, so
# that a sharp tip stays where it is seen; for a stroke, as far as a mitre goes.
PIXEL_MITRE = 2**0.5
STROKE_MITRE = 10


def clockwise(corners: Array) -> Array:
    """The same ring from the same first corner, clockwise on screen, with no corner repeated at once."""
    corners = corners[corners != np.roll(corners, -1)]
    ring: Array = corners if np.vdot(corners, np.roll(corners, -1)).imag >= 0 else np.roll(corners[::-1], 1)
    return ring


def grown(corners: Array, by: float, mitre: float) -> Array | None:
    """A clockwise ring with each side moved outwards; None if shrinking turns it inside out."""
    after = np.exp(1j * np.angle(np.roll(corners, -1) - corners))
    bisector = -1j * (after + np.roll(after, 1))
    moved: Array = corners + by * np.exp(1j * np.angle(bisector)) / np.maximum(np.abs(bisector) / 2, 1 / mitre)
    return moved if by >= 0 or (((np.roll(moved, -1) - moved) * after.conj()).real >= 0).mean() > 0.5 else None
