"""A picture as layers of flat colour, each with its share of every pixel."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from derender.scene.base import Array, Colour
from derender.scene.colours import as_colour
from derender.vision.colour.edges import EdgePixels
from derender.vision.colour.flats import UNKNOWN, flat_colours
from derender.vision.colour.mixing import norm
from derender.vision.colour.quality import FAINTEST_LEVELS, Quality, restore
from derender.vision.pixels import Window, frame_of

# Edges with no anti-aliasing are right to half a pixel, and with it to a twentieth.
SMOOTH_ERROR_PX, ALIASED_ERROR_PX = 0.06, 0.3


@dataclass(frozen=True, eq=False)
class Layers:
    """Each pixel belongs to one layer, and shares its area with at most one other.

    A pixel belongs to the layer with most of it, but for the ridge of a thin line, which belongs to the line.
    """

    pixels: Array  # (H, W, 3) uint8, restored
    palette: Array  # (K, 3) float32
    label: Array  # (H, W) uint16
    share: Array  # (H, W) uint8, 255 for all
    other: Array  # (H, W) uint16
    other_share: Array  # (H, W) uint8
    background: int
    quality: Quality

    @property
    def frame(self) -> Window:
        return frame_of(self.label)

    @property
    def slack(self) -> float:
        """The RGB distance by which a pixel may differ from its explanation."""
        return self.quality.slack

    def colour(self, layer: int) -> Colour:
        return as_colour(self.palette[layer])

    def coverage(self, layer: int, window: Window) -> Array:
        """The layer's share of each pixel of a window, float32 from 0 to 1. It is 0 beyond the picture."""
        held = window.within(self.frame)
        at = held.slices
        result = np.zeros(window.shape, np.float32)
        shares = np.where(self.label[at] == layer, self.share[at], self.other_share[at] * (self.other[at] == layer))
        np.multiply(shares, np.float32(1 / 255), out=result[held.inside(window)])
        return result

    @cached_property
    def aliased(self) -> bool:
        """Whether edges were drawn with no anti-aliasing."""
        steps = sum(np.count_nonzero(np.diff(self.label, axis=axis)) for axis in (0, 1))
        return bool(np.count_nonzero(self.share < 240) < 0.02 * steps)

    @cached_property
    def error(self) -> float:
        """The standard error of a point on an edge, in pixels."""
        noise = 0.007 * self.quality.noise + 0.04 * self.quality.blur
        return (ALIASED_ERROR_PX if self.aliased else SMOOTH_ERROR_PX) + noise


def split_layers(pixels: Array, known: Colour | None = None) -> Layers:
    """`known` is the background's colour, where the file tells it."""
    pixels, quality = restore(pixels)
    palette, seeds = flat_colours(pixels, quality)
    palette, background = _background(pixels, palette, seeds, known)
    at = np.flatnonzero(seeds == UNKNOWN)
    edge = EdgePixels(pixels, at, seeds, palette, background, quality)
    # The second pass finds small marks that were passed over in the first as possible blends of two thin inks.
    for least in (48, 24) if quality.noise else (12, 4):
        if not edge.find_thin_ink(least):
            break
    blend = edge.blend
    share, other_share = np.full(seeds.shape, 255, np.uint8), np.zeros(seeds.shape, np.uint8)
    other = seeds.copy()
    ridge = seeds.ravel()[at] == blend.minor
    seeds.ravel()[at] = np.where(ridge, blend.minor, blend.major)
    other.ravel()[at] = np.where(ridge, blend.major, blend.minor)
    ridge &= blend.major != blend.minor
    share.ravel()[at] = 255 * np.where(ridge, blend.minor_share, blend.share) + 0.5
    other_share.ravel()[at] = 255 * np.where(ridge, blend.share, blend.minor_share) + 0.5
    return Layers(pixels, edge.palette, seeds, share, other, other_share, background, quality)


def _background(pixels: Array, palette: Array, seeds: Array, known: Colour | None) -> tuple[Array, int]:
    """The layer that holds most of the picture's rim, just inside any frame line."""
    if known is None:
        inset = min(seeds.shape) // 100
        inner = seeds[inset : seeds.shape[0] - inset, inset : seeds.shape[1] - inset]
        rim, whole = np.r_[inner[0], inner[-1], inner[:, 0], inner[:, -1]], seeds[::3, ::3].ravel()
        votes = sum(np.bincount(v[v != UNKNOWN], minlength=len(palette)) / len(v) for v in (rim, rim, whole))
        if np.any(votes):
            return palette, int(np.argmax(votes))
    wanted = np.median(pixels.reshape(-1, 3), axis=0) if known is None else np.array(known)
    distances = norm(palette - wanted)
    if len(palette) and distances.min() < FAINTEST_LEVELS / 2:
        return palette, int(distances.argmin())
    return np.vstack([palette, wanted]).astype(np.float32), len(palette)
