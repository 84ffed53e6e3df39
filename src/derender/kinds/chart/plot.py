"""A plot area as its marks are fitted to it: its ink, what lies behind that, and the network's maps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.detect.maps import Maps, for_marks
from derender.kinds.chart.page import Page, box_window
from derender.scene.base import Array, Box
from derender.scene.boxes import grown, span
from derender.vision.pixels import colour_gaps, grow
from derender.vision.plotted.tints import commonest, distance

MARGIN = 0.7  # text heights by which a mark may stand out of the frame
SHADING_LEVELS = 125.0  # RGB distance from the plot's background, within which a broad region is only background
BACKGROUND_CELLS = 9  # the side of the median that gives the background, in cells of 2 of the network's pixels


@dataclass(frozen=True, eq=False)
class Plot:
    """Its arrays are as large as the picture."""

    page: Page
    maps: Maps
    frame: Box
    legend: Sequence[Entry]
    inside: Array  # where marks may be: in the frame, and not in the legend

    @property
    def pixels(self) -> Array:
        return self.page.pixels

    @property
    def size(self) -> float:
        return self.page.type_size

    @property
    def noise(self) -> float:
        return self.page.quality.noise

    @cached_property
    def background(self) -> Array:
        """The colour of the empty plot."""
        window = box_window(self.frame).within(self.page.window)
        step = max(1, min(window.shape) // 80)
        rows, columns = (slice(part.start, part.stop, step) for part in window.slices)
        empty = np.maximum(self.maps.image("bar")[rows, columns], self.maps.image("area")[rows, columns]) < 64
        seen = self.pixels[rows, columns][empty]
        if empty.mean() < 0.06 or np.mean(distance(seen, self.page.background) < 4 + self.noise) > 0.3:
            return self.page.background
        return commonest(seen)

    @cached_property
    def local_background(self) -> Array:
        """What lies behind lines and markers: the background, a band or a shaded span."""
        shrink = min(1.0, self.maps.zoom / 2)
        small = cv2.medianBlur(
            cv2.resize(self.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_NEAREST), BACKGROUND_CELLS
        )
        solid = cv2.resize(np.maximum(self.maps.image("bar"), self.maps.image("area")), small.shape[1::-1]) > 128
        places = self.maps.peaks("marker", 0.4)[0]
        places = places[self.maps.attribute("hollow", places)[:, 1] < 0.2]
        inks, behind = colours_at(self.pixels, places), colours_at(small, places * shrink)
        piled = inks[
            (distance(inks - behind, np.zeros(3)) < 8) & (distance(inks, self.background) > 3 * self.page.faintest)
        ]
        if len(piled):  # pale markers that are large or merged are as broad as shading
            solid |= distance(small, commonest(piled)) < self.page.faintest
        small[grow(solid | (distance(small, self.background) > SHADING_LEVELS))] = np.rint(self.background)
        return cv2.resize(small, self.pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST)

    @cached_property
    def strength(self) -> Array:
        """How far each pixel is from its background, in RGB levels."""
        return colour_gaps(self.pixels, self.local_background)

    @cached_property
    def inked(self) -> Array:
        return np.asarray((self.strength > self.page.faintest) & self.inside)

    @cached_property
    def ignored(self) -> Array:
        """Where the ink is no mark's: text, grid lines and spines, brackets and arrows."""
        drawn = self.maps.mask("grid", 0.3) | self.maps.mask("annotation", 0.4) | self.maps.mask("rule", 0.4)
        return np.asarray(grow(drawn | self.spines | self.page.lettering, 1 + round(self.maps.px)) | ~self.inside)

    @cached_property
    def spines(self) -> Array:
        """The rules that run along the whole of a side of the frame."""
        found = np.zeros_like(self.inside)
        for horizontal, inked, marked in ((True, self.inked, found), (False, self.inked.T, found.T)):
            start, end = (max(0, round(edge)) for edge in span(self.frame, horizontal))
            gaps = np.abs(np.arange(len(inked))[:, None] - span(self.frame, not horizontal)).min(axis=1)
            rows = np.flatnonzero(gaps < MARGIN * self.size + 2)
            marked[rows[inked[rows, start:end].sum(axis=1) > 0.8 * (end - start)]] = True
        return found

    @cached_property
    def bare(self) -> Array:
        """Where the picture shows that there is no mark."""
        plain = (
            cv2.inRange(
                self.local_background, *(np.float64(way * self.page.faintest) + self.background for way in (-1, 1))
            )
            > 0
        )
        return np.asarray(~grow(self.inked) & plain & ~self.page.lettering & self.inside)

    def behind(self, places: Array) -> Array:
        return colours_at(self.local_background, places)


def colours_at(pixels: Array, places: Array) -> Array:
    """float32: the pixel that holds each place, or the nearest."""
    height, width = pixels.shape[:2]
    rows, columns = places.imag.astype(int).clip(0, height - 1), places.real.astype(int).clip(0, width - 1)
    return np.asarray(pixels[rows, columns], np.float32)


def make_plot(page: Page, frame: Box, legend: Sequence[Entry], blanks: Sequence[Box] = ()) -> Plot:
    """`blanks` hold ink that is no mark's."""
    inside = np.zeros(page.window.shape, bool)
    inside[box_window(grown(frame, MARGIN * page.type_size)).within(page.window).slices] = True
    for box in (*(entry.box for entry in legend), *blanks):
        inside[box_window(box, 2).within(page.window).slices] = False
    return Plot(page, for_marks(page.pixels, page.maps), frame, legend, inside)
