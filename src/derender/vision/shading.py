"""Finding gradients and heavy blur. Bands of flat colour redraw them well, though nobody drew the bands."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from derender.scene.base import Array, Box
from derender.vision.colour.layers import Layers
from derender.vision.pixels import contrast, in_bands

LEAST_STEP, MOST_STEP = 4, 32  # levels between one band of a gradient and the next
LEAST_EDGE_PX = 120  # of invented edge, which is two pixels wide
HEAVY_BLUR_PX = 1.6  # from here on the middle of an edge is flat enough to pass for a colour
BLEND_LEVELS = 12  # how far a blend may lie from the line between its two colours


def shaded(layers: Layers, redrawn: Array) -> list[Box]:
    """The box of the shading, if there is any."""
    mask = _blends(layers) if layers.quality.blur >= HEAVY_BLUR_PX else _invented_edges(layers, redrawn)
    if mask is None or np.count_nonzero(mask) < LEAST_EDGE_PX:
        return []
    xs, ys = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return [(float(xs[0]), float(ys[0]), float(xs[-1] + 1), float(ys[-1] + 1))]


def _invented_edges(layers: Layers, redrawn: Array) -> Array | None:
    """Where the redraw takes a small step and the picture only slopes. A gradient gives a chain of near colours."""
    apart = np.abs(layers.palette[:, None] - layers.palette).max(axis=2)
    if (apart <= MOST_STEP).sum(axis=1).max() < 3:
        return None
    return in_bands(_sharper_steps, layers.pixels, redrawn, reach=2)


def _sharper_steps(picture: Array, redrawn: Array) -> Array:
    steps = contrast(redrawn)
    mask: Array = (steps >= LEAST_STEP) & (steps <= MOST_STEP)
    if mask.any():
        mask[mask] = contrast(picture, 2)[mask] <= 0.6 * steps[mask]
    return mask


def _blends(layers: Layers) -> Array:
    """The pixels of colours that lie between two others."""
    palette, blended = layers.palette, np.zeros(len(layers.palette), bool)
    for a, b in combinations(palette, 2):
        share = (palette - a) @ (b - a) / max(float((b - a) @ (b - a)), 1)
        off = np.abs(a + share[:, None] * (b - a) - palette).max(axis=1)
        blended |= (share > 0.05) & (share < 0.95) & (off < BLEND_LEVELS)
    blended[layers.background] = False
    mask: Array = blended[layers.label]
    return mask
