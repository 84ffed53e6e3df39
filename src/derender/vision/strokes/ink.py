"""Measuring ink across a supposed stroke: where its middle is, how much there is, and whether it is covered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from derender.scene.base import Array, Colour
from derender.scene.colours import as_colour
from derender.vision.blobs import Blob, Blobs, mask_of
from derender.vision.fit.geometry import thinned
from derender.vision.pixels import interpolate, lookup, median, median_colour, one_of, quantile

STEP_PX = 0.5  # between samples across a stroke


@dataclass(frozen=True)
class Pen:
    mass: float  # px: coverage summed across the stroke
    peak: float = 1.0  # the most that it covers any pixel; under 1 for a hairline, or a paler shade
    backgrounds: frozenset[int] = frozenset()  # the layers that it is seen to lie on, and so does not pass under

    @property
    def width(self) -> float:
        return self.mass / self.peak


@dataclass(frozen=True)
class Sections:
    """Measurements across a stroke at N points."""

    centres: Array  # the middle of the ink
    offsets: Array  # of that from the point, to the right of travel
    masses: Array
    apart: Array  # the ink ends on both sides
    inked: Array  # the pen's whole width is inked
    clean: Array  # apart, and as heavy as the pen: this stroke alone
    covered: Array  # not inked, but another colour or the picture's edge could be hiding it


def _running(operation: np.ufunc, rows: Array) -> Array:
    """As `operation.accumulate`, which is slow down the columns of a few long rows."""
    result = rows.copy()
    for before, row in pairwise(result):
        operation(before, row, out=row)
    return result


class Ink:
    """The coverage of blobs of one colour."""

    def __init__(self, blobs: Blobs, members: Sequence[Blob]) -> None:
        self.blobs, self.members, self.layers, self.layer = blobs, members, blobs.layers, members[0].layer
        self.coverage, self.window = blobs.coverage(members)
        self.mask = mask_of(members, self.window)
        self.error = self.layers.error
        self.slack = 0.3 + 1.3 * self.error  # px between a centre line and the middle of its ink
        self.fringe = 1.5 + 2 * self.layers.quality.blur  # px beyond a stroke's edge that its ink may reach
        self.backgrounds = frozenset({self.layers.background, blobs.background(members[0])}) - {self.layer}

    @cached_property
    def has_covers(self) -> bool:
        frame = self.layers.frame
        return any(b.neighbours for b in self.members) or self.window.within(frame) != self.window

    def at(self, points: Array) -> Array:
        return interpolate(self.coverage, points - self.window.origin)

    def mass_slack(self, pen: Pen) -> float:
        return pen.peak * (0.12 + 2.6 * self.error) + 0.1 * pen.mass

    def alike(self, a: Pen, b: Pen) -> bool:
        return abs(a.mass - b.mass) < 0.6 * (self.mass_slack(a) + self.mass_slack(b)) + 0.1 * min(a.mass, b.mass)

    def sections(self, points: Array, directions: Array, pen: Pen) -> Sections:
        reach = int((pen.width / 2 + self.fringe) / STEP_PX) + 2
        across = np.arange(-reach, reach + 1, dtype=np.float32) * STEP_PX
        normals = 1j * directions
        profile = self.at(points + normals * across[:, None])  # (across, N)
        own, apart = self._own_ink(profile, reach, pen)
        masses = own.sum(axis=0) * STEP_PX
        offsets = (across @ own) * STEP_PX / np.maximum(masses, 1e-6)
        level = min(pen.peak, pen.mass / (1.5 + 2.5 * self.layers.quality.blur))
        band = int((pen.width / 2 + self.fringe - 0.7) / STEP_PX)
        inked = profile[reach - band : reach + band + 1].sum(axis=0) * STEP_PX > min(
            0.7 * pen.mass, pen.mass - 3 * self.error * pen.peak
        )
        inked &= profile[reach - 1 : reach + 2].max(axis=0) > 0.6 * level
        clean = apart & inked & (np.abs(masses - pen.mass) < self.mass_slack(pen))
        covered = self._covered(points, normals, pen) & ~inked if not inked.all() else ~inked
        return Sections(points + normals * offsets, offsets, masses, apart, inked, clean, covered)

    def _own_ink(self, profile: Array, reach: int, pen: Pen) -> tuple[Array, Array]:
        """The profile without any neighbour's ink beyond a valley, and whether it falls to nothing on both sides."""
        low = (0.2 + self.error) * min(pen.peak, pen.mass)
        if (profile[0] + profile[-1]).max() < low:
            return profile, np.ones(profile.shape[1], bool)
        outward = reach + np.arange(2, reach + 1)[:, None] * np.array([1, -1])
        sides = profile[outward]  # (outward, 2, N)
        floor = _running(np.minimum, sides)
        beyond = _running(np.logical_or, (sides > floor + 0.05) & (floor < 1.6 * low))
        profile[outward] = sides * ~beyond
        return profile, np.logical_and(*(floor[-1] < 1.6 * low))

    def _covered(self, points: Array, normals: Array, pen: Pen) -> Array:
        if not self.has_covers:
            return np.zeros(len(points), bool)
        side = min(1.0, pen.width / 2)
        places = points + normals * np.array([[0], [side], [-side], [1.2j], [-1.2j], [2.4j], [-2.4j]])
        found = lookup(self.layers.label, places, 0xFFFF)
        # Ink of its own colour that is not in these blobs is text or a body, and hides it as well as any other.
        hides = (found != self.layer) | (lookup(self.mask, places - self.window.origin, False) == 0)
        for background in self.backgrounds | pen.backgrounds:
            hides &= found != background
        covered: Array = hides.any(axis=0)
        return covered

    def shadowed(self, points: Array, directions: Array, pen: Pen) -> Array:
        """Where only a stroke that runs exactly along this one could hide it: there is bare background each side."""
        beside = lookup(
            self.layers.label, points + 1j * directions * (pen.width / 2 + 2.5) * np.array([[1], [-1]]), 0xFFFF
        )
        return np.asarray(one_of(beside, self.backgrounds | pen.backgrounds).all(axis=0))

    def pen_of(self, points: Array, directions: Array, masses: Array) -> Pen:
        """The pen of a stroke, from clean points on its centre line."""
        points, directions = thinned(points, 60), thinned(directions, 60)
        ridge = lookup(self.coverage, points - self.window.origin + 0.45j * directions * np.array([[-1], [0], [1]]), 0)
        ordered = np.sort(masses)
        mass = float(ordered[len(masses) // 8 : len(masses) - len(masses) // 8].mean())
        peak = quantile(ridge.max(axis=0), 0.9)
        pen = Pen(mass, 1.0 if peak > 0.8 and mass > 0.95 else min(1.0, max(peak, 0.05)))
        if not self.has_covers:
            return pen
        beside = lookup(self.layers.label, points + 1j * directions * (pen.width / 2 + 1.5) * np.array([[1], [-1]]), -1)
        backgrounds = {int(k) for side in beside if np.count_nonzero(side == (k := median(side))) > 0.6 * len(side)}
        return replace(pen, backgrounds=frozenset(backgrounds - {self.layer, 0xFFFF}))

    def colour(self, points: Array) -> Colour:
        """The colour of the most fully covered pixels along a centre line."""
        points = thinned(points, 200)
        cover = lookup(self.coverage, points - self.window.origin, 0)
        points = points[cover >= min(0.98, quantile(cover, 0.7 if self.layers.quality.noise else 0.9))]
        height, width = self.layers.label.shape
        rows, columns = np.clip(points.imag, 0, height - 1).astype(int), np.clip(points.real, 0, width - 1).astype(int)
        return as_colour(median_colour(self.layers.pixels[rows, columns]))
