"""The pixels that are not flat: each is a blend of the colours near it, or the ridge of some thin ink."""

from __future__ import annotations

import math

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.colour.flats import UNKNOWN
from derender.vision.colour.inks import ThinInk, name_inks
from derender.vision.colour.mixing import NEARBY, along, among, nearby_colours, norm, unmix
from derender.vision.colour.quality import Quality
from derender.vision.pixels import Window, components, frame_of, grow, square

RIDGE_SHARE = 0.46  # of the strongest pixel beside it; a line's ridge stays connected down to a half
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
SMEAR_PIXELS = 100  # about one of JPEG's blocks
FLECK_PIXELS = 50
GAP_PIXELS = 100  # a pale streak any longer is taken for a line


class EdgePixels:
    """The pixels that are not flat, and their best explanation so far. Thin ink is written into `seeds`."""

    def __init__(self, pixels: Array, at: Array, seeds: Array, palette: Array, background: int, quality: Quality):
        self.at, self.seeds, self.palette, self.quality = at, seeds, palette, quality
        self.picture = pixels.reshape(-1, 3)
        self.pixels = self.picture.take(at, 0).astype(np.float32)
        self.slack, self.background = quality.slack, background
        self.radius = 2 + math.ceil(3.5 * quality.blur) + 2 * bool(quality.noise)
        labels, distances = nearby_colours(seeds, at, self.radius)
        lost = labels[:, 0] == UNKNOWN
        labels[lost, 0] = self._far_backgrounds(at[lost], background)
        self.local_backgrounds = np.where(labels[:, :2] == UNKNOWN, labels[:, :1], labels[:, :2])
        self.nearby, self.refused = labels, np.zeros(len(at), bool)
        self.blend = unmix(self.pixels, palette, labels, distances, self.slack)
        self.stale = lost  # the pixels whose candidate colours may have changed since they were unmixed
        if self._widen_soft_edges():
            self._unmix_again()

    def _widen_soft_edges(self) -> bool:
        """Find the second colour of pixels on an edge so soft that it was out of reach. False if there are none."""
        rows = np.flatnonzero(
            (self.local_backgrounds[:, 0] == self.local_backgrounds[:, 1]) & (self.blend.misfit > self.slack)
        )
        if not len(rows):
            return False
        further = nearby_colours(self.seeds, self.at[rows], self.radius + 3)[0][:, 1]
        rows, further = rows[further != UNKNOWN], further[further != UNKNOWN]
        width, ends = self.seeds.shape[1], (self.palette[self.local_backgrounds[rows, 0]], self.palette[further])
        places = self.at[rows] + np.array([[0], [-1], [1], [-width], [width]])
        shares, off = along(np.take(self.picture, places, axis=0, mode="clip").astype(np.float32), *ends)
        # On an edge the next pixel is further towards the other colour. On a line's ridge it is not.
        sloping = (off[0] < self.slack + 0.4 * self.blend.misfit[rows]) & (
            shares[1:].max(axis=0, initial=0) > shares[0] + 0.08
        )
        self.local_backgrounds[rows[sloping], 1] = further[sloping]
        self.stale[rows[sloping]] = True
        return bool(np.count_nonzero(sloping) > 8)

    def _far_backgrounds(self, at: Array, background: int) -> Array:
        found = nearby_colours(self.seeds, at, self.radius + 8)[0][:, 0]
        return np.where(found == UNKNOWN, background, found)

    def find_thin_ink(self, least: int) -> bool:
        """Seed the ridges of unexplained ink with their colours and unmix again. False if there was none."""
        ridge, stretch = self._ridges()
        if not len(ridge):
            return False
        labels = self._continued(ridge, stretch)
        new = (labels == UNKNOWN) & ~self.refused[ridge]
        ink = ThinInk(self.pixels[ridge[new]], self.local_backgrounds[ridge[new]], stretch[new])
        self.palette, labels[new] = name_inks(ink, self.palette, self.slack, bool(self.quality.noise), least)
        self.seeds.ravel()[self.at[ridge]] = labels
        if self.quality.noise:
            self._drop_flecks(ridge, labels)
        seeded = np.zeros(self.seeds.shape, bool)
        seeded.ravel()[self.at[ridge]] = True
        self.stale |= grow(seeded, self.radius).ravel()[self.at]
        self._unmix_again()
        return True

    def _drop_flecks(self, ridge: Array, labels: Array) -> None:
        """In a noisy picture, a small patch of its own hue on the side of a larger piece of ink is part of that ink."""
        at, width = self.at[ridge], self.seeds.shape[1]
        sizes = np.zeros(len(at), np.int32)
        for layer in np.unique(labels[labels != UNKNOWN]).tolist():
            rows = np.flatnonzero(labels == layer)
            ys, xs = np.divmod(at[rows], width)
            window = Window.around(xs + 1j * ys, 8).within(frame_of(self.seeds))
            pieces, _, areas = components(self.seeds[window.slices] == layer)
            sizes[rows] = areas[pieces[ys - window.y0, xs - window.x0] - 1]
        size_at = ((self.seeds != UNKNOWN) & (self.seeds != self.background)) * np.uint8(255)
        size_at.ravel()[at] = np.minimum(sizes, 255)
        # A mark that lies wholly on a flat colour is beside it, too, but beside nothing else.
        beside = cv2.dilate(size_at, square(3)).ravel()[at]
        in_the_open = (self.local_backgrounds[ridge] == self.background).any(axis=1) | (
            self.nearby[ridge, 1] != UNKNOWN
        )
        fleck = (sizes < FLECK_PIXELS) & (beside > 3 * sizes) & in_the_open & (labels != self.background)
        self.seeds.ravel()[at[fleck]] = UNKNOWN
        self.refused[ridge[fleck]] = True

    def _ridges(self) -> tuple[Array, Array]:
        """The rows of the pixels on ridges of unexplained ink, and the connected stretch of each."""
        blend = self.blend
        step = norm(self.palette.take(blend.major, 0) - self.palette.take(blend.minor, 0))
        rows = np.flatnonzero(
            (blend.misfit > self.slack + 0.02 * step) & (self.seeds.ravel()[self.at] == UNKNOWN) & ~self.refused
        )
        if not len(rows):
            return rows, rows
        strength = along(self.pixels, *self.palette.take(self.local_backgrounds.T, 0))[1] / 2
        image = np.zeros(self.seeds.shape, np.uint8)
        image.ravel()[self.at] = strength
        reach = 1 + math.ceil(self.quality.blur) + bool(self.quality.noise)
        rows = rows[strength[rows] >= RIDGE_SHARE * cv2.dilate(image, square(reach)).ravel()[self.at[rows]]]
        if not len(rows):
            return rows, rows
        stretch = _stretches(self.at[rows], self.seeds.shape[1])
        # A lone pixel counts only if it is strong: a full stop in small print is, and a fleck of ringing is not.
        mass = np.bincount(stretch, blend.misfit[rows])
        seen = mass[stretch] > (8 if self.quality.noise else 4) * self.slack
        # Resampling tints the edge between two colours a little, so ink there must be plain somewhere along it.
        seen &= np.bincount(stretch, blend.misfit[rows] > self.slack + 0.05 * step[rows])[stretch] > 0
        if self.quality.noise:
            seen &= ~self._smeared(rows, stretch)
        return rows[seen], stretch[seen]

    def _smeared(self, rows: Array, stretch: Array) -> Array:
        """JPEG makes up a hue where colours meet, but keeps brightness. A patch there is ink only if that is new."""
        nearby = self.nearby[rows]
        levels = (self.palette @ LUMA)[np.where(nearby == UNKNOWN, nearby[:, :1], nearby)]
        level, noise = self.pixels[rows] @ LUMA, self.quality.noise
        between = (level > levels.min(axis=1) - noise) & (level < levels.max(axis=1) + noise)
        between &= nearby[:, 1] != UNKNOWN
        sizes = np.bincount(stretch)
        smeared: Array = ((np.bincount(stretch, between) > 0.7 * sizes) & (sizes < SMEAR_PIXELS))[stretch]
        return smeared

    def _continued(self, ridge: Array, stretch: Array) -> Array:
        """Labels for small stretches that only continue a colour close by: a sharp tip, or a narrowing gap."""
        labels = np.full(len(ridge), UNKNOWN, np.uint16)
        sizes = np.bincount(stretch)
        # A narrow gap between two shapes shows a little of the background, and opens onto it.
        sides = self.palette[self.local_backgrounds[ridge].T]
        shares, off = among(self.pixels[ridge], sides[0], sides[1], self.palette[self.background])
        gap = (off <= self.slack) & (self.local_backgrounds[ridge] != self.background).all(axis=1)
        around = nearby_colours(self.seeds, self.at[ridge[gap]], self.radius + 3)[0]
        opens = np.bincount(stretch[gap], (around == self.background).any(axis=1), len(sizes))
        is_gap = (np.bincount(stretch, gap) > 0.6 * sizes) & (opens > 0) & (sizes <= GAP_PIXELS)
        labels[is_gap[stretch] & gap & (shares[:, 2] > 0.25)] = self.background
        self.refused[ridge[is_gap[stretch]]] = True
        small = np.flatnonzero((sizes[stretch] <= 12) & ~is_gap[stretch])
        if not len(small):
            return labels
        rows = ridge[small]
        nearby, _ = nearby_colours(self.seeds, self.at[rows], self.radius + 6)
        nearby = np.where(nearby == UNKNOWN, self.background, nearby)
        _, off = along(self.pixels[rows, None], self.palette[self.local_backgrounds[rows, :1]], self.palette[nearby])
        fits = off.min(axis=1) <= self.slack
        fits &= (np.bincount(stretch[small], fits, len(sizes)) >= 0.7 * sizes)[stretch[small]]
        labels[small[fits]] = nearby[np.arange(len(rows)), off.argmin(axis=1)][fits]
        return labels

    def _unmix_again(self) -> None:
        rows = np.flatnonzero(self.stale)
        labels, distances = nearby_colours(self.seeds, self.at[rows], self.radius)
        # Inside dense ink no flat pixel is near, so the backgrounds that were found first stay candidates.
        for local in self.local_backgrounds[rows].T:
            lacking = np.flatnonzero(np.logical_and.reduce([column != local for column in labels.T]))
            place = np.minimum((labels[lacking] != UNKNOWN).sum(axis=1), NEARBY - 1)
            labels[lacking, place], distances[lacking, place] = local[lacking], self.radius + 1
        self.nearby[rows], self.stale[rows] = labels, False
        self.blend[rows] = unmix(self.pixels.take(rows, 0), self.palette, labels, distances, self.slack)


def _stretches(at: Array, width: int) -> Array:
    """The connected component of each of some pixels, given as flat indices, counted from 1."""
    # Closing up the empty rows and columns between them parts and joins none, and leaves little to scan.
    places = []
    for values in np.divmod(at, width):
        used = np.zeros(values.max() + 2, bool)
        used[values] = used[values + 1] = True
        places.append(used.cumsum()[values])
    ys, xs = places
    image = np.zeros((ys.max() + 1, xs.max() + 1), np.uint8)
    image[ys, xs] = 1
    stretch: Array = cv2.connectedComponents(image)[1][ys, xs]
    return stretch
