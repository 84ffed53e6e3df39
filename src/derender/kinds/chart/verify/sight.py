"""A plot area as the verifier sees it, and the probes that say whether the ink bears a mark out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from derender.kinds.chart.detect.maps import Maps
from derender.kinds.chart.page import Page, box_window
from derender.kinds.chart.structure import Series, Style
from derender.scene.base import Array, Box, Colour
from derender.scene.boxes import centre, grown
from derender.vision.pixels import colour_gaps, components, grow, interpolate, lookup
from derender.vision.plotted.tints import commonest, distance, mixture

EDGE_SLACK_PX = 1.5  # a renderer snaps an edge by half a pixel, and an outline may be on either side of it
SHADING_LEVELS = 125.0  # RGB distance from the plot's background, within which a broad region is only background
BACKGROUND_PX = 18  # of the network's: anything narrower is ink, and not a background
HUE_LEVELS = (
    40.0  # RGB distance from every mixture of a colour with the background, from which ink is of another colour
)
LANES = np.array([-0.38, -0.28, -0.18, 0.18, 0.28, 0.38])  # across a bar, in breadths; its whisker is in the middle
SURE_PLOT = 0.85
MOST_PLACES = 5  # problems of one code that are listed


def called(series: Series) -> str:
    return f'the series "{series.name}"' if series.name else "a series"


@dataclass(frozen=True, eq=False)
class Sight:
    """Places and directions are complex numbers."""

    page: Page
    maps: Maps  # at the size that suits the marks
    frame: Box
    blanks: tuple[Box, ...] = ()  # where no mark is drawn: the breaks of axes, scale bars, and the keys of sizes

    @property
    def size(self) -> float:
        return self.page.type_size

    @property
    def slack(self) -> float:
        """How far from its place the ink of an edge may lie, in pixels."""
        return EDGE_SLACK_PX + 0.04 * self.size + 0.5 * self.page.quality.blur

    @cached_property
    def inside(self) -> Array:
        """The frame, and as much above and below it as the network is sure belongs to the same plot."""
        maps = self.page.overview
        labels, windows, _ = components(maps.grid("plot") > SURE_PLOT)
        own = lookup(labels, np.array([centre(self.frame) / maps.cell("plot")]), 0)[0]
        _, y0, _, y1 = (edge * maps.cell("plot") for edge in (windows[own - 1] if own else (0, 0, 0, 0)))
        mask = np.zeros(self.page.window.shape, bool)
        seen = box_window((self.frame[0], y0, self.frame[2], y1)).within(self.page.window).slices
        mask[seen] = maps.mask("plot", SURE_PLOT)[seen]
        mask[box_window(grown(self.frame, 0.7 * self.size)).within(self.page.window).slices] = True
        return mask

    @cached_property
    def solid(self) -> Array:
        return np.asarray(self.maps.mask("bar") | self.maps.mask("area"))

    @cached_property
    def background(self) -> Array:
        step = np.s_[:: 1 + len(self.inside) // 100, :: 1 + len(self.inside[0]) // 100]
        seen = self.page.pixels[step][(self.inside[step] & ~self.solid[step])]
        plain = not len(seen) or np.mean(distance(seen, self.page.background) < 4 + self.page.quality.noise) > 0.3
        return self.page.background if plain else commonest(seen)

    @cached_property
    def strength(self) -> Array:
        """float32: how far each pixel is from the background, or from the shading that it lies on, in RGB levels."""
        pixels, zoom = self.page.pixels, min(1.0, self.maps.zoom / 2)
        small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
        small = cv2.medianBlur(small, BACKGROUND_PX // 2)
        solid = cv2.resize(self.solid.view(np.uint8), small.shape[1::-1]) > 0
        small[grow(solid | (distance(small, self.background) > SHADING_LEVELS))] = np.rint(self.background)
        return colour_gaps(pixels, cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST))

    def colours(self, places: Array) -> Array:
        """(..., 3) float32: of the pixel that holds each place, or of the nearest."""
        height, width = self.page.window.shape
        rows, columns = places.imag.clip(0, height - 1).astype(int), places.real.clip(0, width - 1).astype(int)
        return np.asarray(self.page.pixels[rows, columns], np.float32)

    def inked(self, places: Array) -> Array:
        return np.asarray(interpolate(self.strength, places) > self.page.faintest)

    def written(self, places: Array) -> Array:
        """Whether each is under writing, or in a blank."""
        return lookup(self.covered, places, 0).astype(bool)

    @cached_property
    def covered(self) -> Array:
        mask = self.page.lettering.copy()
        for box in self.blanks:
            mask[box_window(box, self.slack).within(self.page.window).slices] = True
        return mask

    def tinted(self, places: Array, colour: Colour) -> Array:
        """Whether the ink at each place is of a colour. A thin line shows its colour only in part."""
        full = self.background + 1.5 * (np.array(colour) - self.background)
        share, off = mixture(self.colours(places), self.background, full)
        return np.asarray((share > 0.2) & (off < HUE_LEVELS + self.page.quality.noise))

    def is_blank(self, style: Style) -> bool:
        """Whether a mark may have the background's colour inside."""
        return (
            style.hatched
            or style.hollow
            or float(distance(np.array(style.color), self.background)) < 2 * self.page.faintest
        )

    def edges(self, at: complex, way: complex, breadth: float, steps: Array) -> Array:
        """At each step along `way`, the change of colour across it that most of a mark's breadth shows."""
        places = at + way * (steps[:, None] + 1j * breadth * LANES)
        half = way * (1 + 0.5 * self.page.quality.blur)
        before, here, after = (self.colours(places + shift) for shift in (-half, 0, half))
        changes = np.maximum.reduce([np.linalg.norm(a - b, axis=2) for a, b in ((before, after), (before, here))])
        return np.asarray(np.sort(changes, axis=1)[:, 2])

    def has_edge(self, at: complex, way: complex, breadth: float, slack: float = 0) -> bool:
        reach = self.slack + slack - 1
        return bool(
            self.edges(at, way, breadth, np.linspace(-reach, reach, 2 * int(reach) + 3)).max() > self.page.faintest
        )

    def stems(self, places: Array, way: complex) -> Array:
        """Whether a thin line runs along `way` through each place."""
        apart = self.page.rule_reach + 1
        left, right = (self.colours(places + 1j * way * side) for side in (-apart, apart))
        middles = self.colours(places + 1j * way * np.linspace(-self.slack, self.slack, 5)[:, None])
        ridges = np.minimum(np.linalg.norm(middles - left, axis=2), np.linalg.norm(middles - right, axis=2))
        return np.asarray(ridges.max(axis=0) > self.page.faintest)
