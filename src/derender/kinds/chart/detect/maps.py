"""The layout network's maps of a picture, in the picture's own coordinates."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import reduce

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import (
    ATTRIBUTE_SLICES,
    ATTRIBUTES,
    COARSE,
    COARSE_STRIDE,
    FINE,
    FINE_STRIDE,
    SIDE_MULTIPLE,
    USUAL_PX,
    WEIGHTS,
    as_input,
)
from derender.scene.base import Array
from derender.vision.pixels import frame_of, interpolate, interpolate_layers
from derender.vision.runtime import quantised, run_network

FIRST_AREA, FIRST_SIDE = 150_000, 500  # pixels of the first pass, which is enough for most charts cut from papers
LEAST_SIDE = 160  # of the same; a strip would else be too thin to see
MOST_AREA = 1_100_000  # of any pass; it bounds the time and the memory
MOST_ZOOM = 2.2
SECOND_ZOOM, SECOND_AREA = 1.3, 700_000  # of the pass that is averaged in: larger, or beyond this area smaller
# The sizes at which the network sees best, in its own pixels.
LEAST_EM, BEST_EM, MOST_EM = 9.0, 11.5, 15.5
LEAST_MARKER, BEST_MARKER, MOST_MARKER = 4.2, 6.0, 17.0
MOST_EDGE = 0.68  # the share of bars that is their edges, from which they are too thin
LEAST_TEXT = 16  # cells; about two short labels
LEAST_PLOT = 0.01  # the share of a picture that a plot or a pie takes


@dataclass(frozen=True, eq=False)
class Maps:
    """Places are complex numbers, in pixels of the picture."""

    shape: tuple[int, int]  # the picture's height and width
    zoom: float  # pixels of the network's input to one of the picture
    _fine: Array  # logits
    _coarse: Array
    _attributes: Array
    _kept: dict[tuple[str, bool], Array] = field(default_factory=dict)

    @property
    def px(self) -> float:
        """One pixel of the network's input, in the picture's. The maps are good to about this."""
        return 1 / self.zoom

    def cell(self, name: str) -> float:
        """The side of a map's cell, in pixels of the picture."""
        return (FINE_STRIDE if name in FINE else COARSE_STRIDE) / self.zoom

    def grid(self, name: str) -> Array:
        """A map's probabilities, a number for each cell."""
        if (name, False) not in self._kept:
            logits = self._fine[FINE.index(name)] if name in FINE else self._coarse[COARSE.index(name)]
            self._kept[name, False] = 1 / (1 + np.exp(-np.maximum(logits, -30)))
        return self._kept[name, False]

    def image(self, name: str) -> Array:
        """A map at the picture's size, uint8, where 255 is certain."""
        if (name, True) not in self._kept:
            levels, cell = cv2.convertScaleAbs(self.grid(name), alpha=255), self.cell(name)
            whole = cv2.resize(levels, None, fx=cell, fy=cell, interpolation=cv2.INTER_LINEAR)
            short = [max(0, wanted - got) for wanted, got in zip(self.shape, whole.shape, strict=True)]
            whole = np.pad(whole, ((0, short[0]), (0, short[1]))) if any(short) else whole
            self._kept[name, True] = whole[: self.shape[0], : self.shape[1]]
        return self._kept[name, True]

    def greatest(self, *names: str) -> Array:
        """At each pixel, the greatest of some maps' images."""
        return reduce(np.maximum, map(self.image, names))

    def mask(self, name: str, least: float = 0.5) -> Array:
        return np.asarray(self.image(name) > round(255 * least))

    def at(self, name: str, places: Array) -> Array:
        return interpolate(self.grid(name), np.asarray(places) / self.cell(name))

    def share(self, name: str) -> float:
        return np.count_nonzero(self.grid(name) > 0.5) / self.grid(name).size

    def peaks(self, name: str, least: float) -> tuple[Array, Array]:
        """The places of a map's local maxima, each moved to the top of a parabola, and their heights."""
        grid = np.pad(self.grid(name), 1)
        tops = (grid >= least) & (grid >= cv2.dilate(grid, np.ones((3, 3), np.uint8)))
        ys, xs = np.divmod(np.flatnonzero(tops), grid.shape[1])
        heights = grid[ys, xs]

        def offset(before: Array, after: Array) -> Array:
            low, top, high = (np.log(one + 1e-3) for one in (before, heights, after))
            return np.asarray((low - high) / (2 * (low + high - 2 * top) - 1e-6))

        x, y = xs + offset(grid[ys, xs - 1], grid[ys, xs + 1]), ys + offset(grid[ys - 1, xs], grid[ys + 1, xs])
        return (x + 1j * y - (0.5 + 0.5j)) * self.cell(name), heights

    def attribute(self, name: str, places: Array) -> Array:
        """(places, classes) probabilities, or for a size its pixels at each place."""
        cells = np.asarray(places) * self.zoom / COARSE_STRIDE
        values = interpolate_layers(self._attributes[ATTRIBUTE_SLICES[name]], cells)
        if not ATTRIBUTES[name]:
            return np.asarray(USUAL_PX * np.exp(values[..., 0].clip(-2, 2)) / self.zoom)
        probability = np.exp(values - values.max(axis=-1, keepdims=True))
        return np.asarray(probability / probability.sum(axis=-1, keepdims=True))

    def places(self, name: str, least: float = 0.5) -> Array:
        """The middles of the cells that are above `least`."""
        ys, xs = np.divmod(np.flatnonzero(self.grid(name) > least), self.grid(name).shape[1])
        return np.asarray((xs + 1j * ys + (0.5 + 0.5j)) * self.cell(name))

    @property
    def shows_chart(self) -> bool:
        """Whether there is writing, and a pie or a plot area with the ticks of an axis, bars, error bars or cells."""
        if np.count_nonzero(self.grid("text") > 0.5) < LEAST_TEXT:
            return False
        ticks = sum(len(self.peaks(name, 0.3)[0]) for name in ("x_tick", "y_tick"))
        return self.share("pie") > LEAST_PLOT or (
            self.share("plot") > LEAST_PLOT
            and (ticks > 2 or max(map(self.share, ("bar", "whisker", "cells"))) > LEAST_PLOT / 2)
        )

    @property
    def shows_traces(self) -> bool:
        """Whether there is a plot area with lines in it, which may have scale bars in the place of axes."""
        written = np.count_nonzero(self.grid("text") > 0.5) >= LEAST_TEXT
        return bool(written and self.share("plot") > 10 * LEAST_PLOT and self.share("line") > 0.2 * LEAST_PLOT)


def scaled(pixels: Array, zoom: float) -> Array:
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def run_at(pixels: Array, zoom: float) -> Maps:
    height, width = pixels.shape[:2]
    zoom = max(zoom, 2 / min(height, width))
    small = scaled(pixels, zoom)
    rows, columns = small.shape[:2]
    batch = as_input(small, SIDE_MULTIPLE)[None]
    fine, coarse, attributes = (
        output[0, :, : -(-rows // stride), : -(-columns // stride)]
        for output, stride in zip(
            run_network(quantised(WEIGHTS), batch), (FINE_STRIDE, COARSE_STRIDE, COARSE_STRIDE), strict=True
        )
    )
    return Maps((height, width), zoom, fine, coarse, attributes)


def first_look(pixels: Array) -> Maps:
    short, long = sorted(pixels.shape[:2])
    zoom = min(math.sqrt(FIRST_AREA / (short * long)), max(FIRST_SIDE / long, LEAST_SIDE / short))
    return run_at(pixels, 1.0 if 0.88 < zoom < 1.4 else min(zoom, MOST_ZOOM))


def rezoomed(pixels: Array, maps: Maps, zoom: float) -> Maps:
    """At `zoom` or as near to it as is allowed. The same maps, if that is little different."""
    zoom = min(zoom, MOST_ZOOM, math.sqrt(MOST_AREA / (pixels.shape[0] * pixels.shape[1])))
    zoom = 1.0 if 0.88 < zoom < 1.15 else zoom  # resampling by little only blurs
    return maps if 0.85 < zoom / maps.zoom < 1.15 else run_at(pixels, zoom)


def for_text(pixels: Array, first: Maps) -> Maps:
    """Maps in which the axes' labels and the names have a size that the network reads well."""
    places = first.places("text")
    if len(places) < 8:
        return rezoomed(pixels, first, 2 * first.zoom) if first.zoom < 0.8 else first
    roles = ATTRIBUTES["text_role"]
    wanted = first.attribute("text_role", places)[:, [roles.index(one) for one in ("x_label", "y_label", "name")]]
    labels = places[wanted.sum(axis=1) > 0.5]
    em = float(np.quantile(first.attribute("em", labels if len(labels) > 8 else places), 0.3))
    if LEAST_EM <= em * first.zoom <= MOST_EM:
        return first
    # Print that is smaller than any that it was trained on seems larger to it than it is.
    return rezoomed(pixels, first, BEST_EM / em * (1.2 if em * first.zoom < 7.3 else 1))


def for_marks(pixels: Array, maps: Maps) -> Maps:
    """Maps in which the bars or the markers have a size at which the network can part them."""
    bars = maps.grid("bar") > 0.5
    if bars.mean() > LEAST_PLOT and (maps.grid("edge")[bars] > 0.5).mean() > MOST_EDGE:
        return rezoomed(pixels, maps, 1.7 * maps.zoom)
    places, _ = maps.peaks("marker", 0.4)
    if len(places) < 3:  # in a large picture, small markers may be all that is not seen
        empty = max(maps.share(name) for name in ("bar", "line", "box", "area", "median")) < 0.001
        return rezoomed(pixels, maps, min(2 * maps.zoom, 1.0)) if empty and maps.zoom < 0.8 else maps
    size = float(np.median(maps.attribute("size", places)))
    if size * maps.zoom > MOST_MARKER:
        return rezoomed(pixels, maps, 0.75 * MOST_MARKER / size)
    small = size * maps.zoom < LEAST_MARKER and maps.zoom < 1
    return rezoomed(pixels, maps, min(BEST_MARKER / size, 1.0)) if small else maps


def steadied(pixels: Array, maps: Maps) -> Maps:
    """The mean of the maps and of those at another zoom. The two err in different places."""
    roomy = pixels.shape[0] * pixels.shape[1] * (SECOND_ZOOM * maps.zoom) ** 2 < SECOND_AREA
    other = run_at(pixels, maps.zoom * (SECOND_ZOOM if roomy else 1 / SECOND_ZOOM))
    scale = other.zoom / maps.zoom

    def mean(own: Array, others: Array) -> Array:
        means = own.copy()
        for layer, second in zip(means, others, strict=True):
            second = cv2.resize(second, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_CUBIC)
            shared = frame_of(layer).within(frame_of(second)).slices  # rounding may leave either a cell short
            cv2.addWeighted(layer[shared], 0.5, second[shared], 0.5, 0, layer[shared])
        return means

    attributes = mean(maps._attributes, other._attributes)
    for name in ("em", "size"):
        attributes[ATTRIBUTE_SLICES[name]] -= math.log(scale) / 2
    return Maps(maps.shape, maps.zoom, mean(maps._fine, other._fine), mean(maps._coarse, other._coarse), attributes)
