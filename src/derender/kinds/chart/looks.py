"""How marks look. Each look is a vector, and the distance between two is the one cost by which series are assigned.

A distance of 1 is about the least between two series of one chart.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.chart.detect.closeup import STROKED, Sighting
from derender.scene.base import Array
from derender.vision.plotted.tints import commonest, distance

HATCH_LEVELS = 45.0  # RGB distance of hatching from its fill, beyond any noise
LEAST_HATCH = 0.035  # of a patch's area
DENSE_HATCH = 0.7  # likewise, from which it is only a tint
TEXTURE_LEVELS = 90.0  # the RGB distance that wholly different hatching counts as
FILL_LEVELS, INK_LEVELS = 22.0, 60.0  # the RGB distance that counts as 1, between fills and between strokes or markers
FULL_LEVELS = 300.0  # the strength toward which thin ink is scaled, since it shows its colour only in part
SHAPE_WEIGHT, HOLLOW_WEIGHT, SIZE_WEIGHT = 1.25, 1.7, 0.9


@dataclass(frozen=True, eq=False)
class Look:
    fill: Array
    hatch: float  # the share of it that is hatching
    grain: Array  # (5,) the directions of the hatching, to second order, and how much of it is dots
    rim: Array | None = None  # the colour of its outline

    @property
    def hatched(self) -> bool:
        return self.hatch >= LEAST_HATCH

    @property
    def features(self) -> Array:
        return np.concatenate([self.fill / FILL_LEVELS, [2 * self.hatched, 2 * self.hatch], 2 * self.grain])

    def texture_gap(self, other: Look) -> float:
        """From 0 for the same hatching to about 1 for another."""
        if not (self.hatched and other.hatched):
            return min(1.0, abs(self.hatch - other.hatch) / (3 * LEAST_HATCH))
        return float(np.linalg.norm(self.grain - other.grain)) / 1.5 + abs(self.hatch - other.hatch)

    def gap(self, other: Look) -> float:
        return float(np.linalg.norm(self.fill - other.fill)) + TEXTURE_LEVELS * min(self.texture_gap(other), 1.2)


def look_of(patch: Array, seen: Array | None = None) -> Look:
    """`patch` is the inside of a shape, without its outline. `seen` is false where text or the like lies on it."""
    seen = np.ones(patch.shape[:2], bool) if seen is None or not seen.any() else seen
    fill = commonest(patch[seen])
    # Black hatching may take up most of a small key.
    if fill.max() < 40 and (coloured := seen & (np.ptp(patch, axis=2) > 60)).mean() > 0.3:
        fill = commonest(patch[coloured & (patch.max(axis=2) >= np.quantile(patch[coloured].max(axis=1), 0.7))])
    strength = distance(patch, fill) * seen
    marked = strength > HATCH_LEVELS
    share = np.count_nonzero(marked) / np.count_nonzero(seen)
    if share < LEAST_HATCH or min(patch.shape[:2]) < 4 or not _is_spread(marked):
        return flat_look(fill)
    if share > DENSE_HATCH and np.ptp(fill) < 60:  # neither of its colours is then the fill more than the other
        return flat_look(patch[seen].mean(axis=0))
    soft = cv2.GaussianBlur(strength, (0, 0), 0.7)
    slopes = (cv2.Sobel(soft, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(soft, cv2.CV_32F, 0, 1))[1:-1, 1:-1]
    power = np.abs(slopes) ** 2 + 1e-6
    twice, fourfold = (slopes**2).sum() / power.sum(), (slopes**4 / power).sum() / power.sum()
    stats = cv2.connectedComponentsWithStats(marked.view(np.uint8))[2][1:]
    dots = stats[np.maximum(stats[:, 2], stats[:, 3]) <= 5, 4].sum() / stats[:, 4].sum()
    return Look(fill, share, np.array([twice.real, twice.imag, 0.7 * fourfold.real, 0.7 * fourfold.imag, 0.6 * dots]))


def _is_spread(marked: Array) -> bool:
    """Hatching is all over a patch. A whisker or a word is in one part of it."""
    if max(marked.shape) < 24:
        return True
    cells = cv2.resize(
        marked.astype(np.float32),
        [max(1, min(4, side // 16)) for side in marked.shape[::-1]],
        interpolation=cv2.INTER_AREA,
    )
    return bool((cells > 0.25 * cells.mean()).mean() > 0.8)


def flat_look(colour: Array) -> Look:
    return Look(np.asarray(colour, np.float32), 0.0, np.zeros(5))


@dataclass(frozen=True, eq=False)
class Symbol:
    """A marker."""

    colour: Array
    shapes: Array  # the probability of each
    hollow: float  # likewise
    size: float
    features: Array


def ink_features(colour: Array, background: Array, width: float) -> Array:
    """`width` is that of the stroke or the marker, in pixels. The thinner it is, the less its paleness counts."""
    offset = np.asarray(colour, np.float32) - background
    thinness = float(np.interp(width, [1.5, 6], [0.65, 0.1]))
    return np.asarray(offset * (FULL_LEVELS / max(float(np.linalg.norm(offset)), 20)) ** thinness / INK_LEVELS)


def colour_gap(a: Array, b: Array, background: Array) -> float:
    """In RGB levels, between two inks of which either may be a thin line that shows its colour only in part."""
    weak, strong = sorted(
        (np.asarray(a) - background, np.asarray(b) - background), key=lambda offset: float(offset @ offset)
    )
    share = float(weak @ strong) / max(float(strong @ strong), 1e-6)
    return float(np.hypot(np.linalg.norm(weak - share * strong), 0.35 * (1 - share) * np.linalg.norm(strong)))


def symbol_of(marker: Sighting, background: Array) -> Symbol:
    stroked = marker.hollow > 0.5 or marker.shapes[STROKED].sum() > 0.5
    legible = min(1.0, marker.size / 8)  # small markers show little of their form
    features = np.r_[
        ink_features(marker.colour, background, marker.size * (0.2 if stroked else 0.7)),
        SHAPE_WEIGHT * legible * marker.shapes,
        HOLLOW_WEIGHT * legible * marker.hollow,
        SIZE_WEIGHT * math.log(marker.size),
    ]
    return Symbol(marker.colour, marker.shapes, marker.hollow, marker.size, features)
