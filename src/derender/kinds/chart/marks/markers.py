"""Markers: the network's peaks, each centred on its ink and assigned to a series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import Symbol, symbols_at
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.series import by_keys, cluster, distances
from derender.kinds.chart.page import box_window
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Marker, Style
from derender.scene.base import Array
from derender.scene.colours import as_colour

LEAST_ODDS, SURE_ODDS = 0.25, 0.5
MOST_MARKERS = 6000
SAME_SYMBOL = 1.5  # the distance between looks within which markers with no legend are one series
CROWDED = 0.55  # of a marker's size; nearer to another than this, its place and even its being there are guesses


@dataclass(frozen=True, eq=False)
class Spot:
    at: complex
    odds: float
    symbol: Symbol
    individual: float  # the probability that it is one observation, drawn over a summary
    censor: float  # and that it marks a censored time on a survival curve
    fitted: bool  # whether it stands alone, so that its ink gave its place
    crowded: bool

    @property
    def mark(self) -> Mark:
        return Mark(self.at, breadth=self.symbol.size, error=0.4 if self.fitted else 1.0, hidden=self.crowded)


def find_spots(plot: Plot) -> list[Spot]:
    places, odds = plot.maps.peaks("marker", LEAST_ODDS)
    order = [k for k in np.argsort(-odds)[:MOST_MARKERS].tolist() if plot.holds(places[k : k + 1])[0]]
    if not order or odds[order[0]] < SURE_ODDS - 0.1:
        return []
    places, odds = places[order], odds[order]
    sizes = plot.maps.attribute("size", places)
    kept = _distinct(places, sizes, odds >= min(SURE_ODDS - 0.1, 0.55 * float(np.quantile(odds, 0.75))))
    places, odds, sizes = places[kept], odds[kept], sizes[kept]
    gaps = _gaps(places)
    centres = [
        _centre(plot, at, size) if gap > size else None
        for at, size, gap in zip(places.tolist(), sizes.tolist(), gaps, strict=True)
    ]
    places = np.array([at if centre is None else centre for at, centre in zip(places.tolist(), centres, strict=True)])
    xs, ys = (
        places.real.astype(int).clip(0, plot.pixels.shape[1] - 1),
        places.imag.astype(int).clip(0, len(plot.pixels) - 1),
    )
    symbols = symbols_at(plot.pixels, plot.maps, places, sizes, plot.background[ys, xs].astype(np.float32))
    roles = plot.maps.attribute("marker_role", places)
    spots = [
        Spot(
            at,
            float(odds[k]),
            symbols[k],
            float(roles[k, 1]),
            float(roles[k, 2]),
            centres[k] is not None,
            bool(gaps[k] < CROWDED * sizes[k]),
        )
        for k, at in enumerate(places.tolist())
    ]
    return sorted(spots, key=lambda spot: (spot.at.real, spot.at.imag))


def _distinct(places: Array, sizes: Array, wanted: Array) -> list[int]:
    """A large marker may have two peaks. `places` are the likeliest first."""
    kept: list[int] = []
    for index in np.flatnonzero(wanted).tolist():
        if not kept or np.abs(places[kept] - places[index]).min() > 0.3 * sizes[index]:
            kept.append(index)
    return kept


def _gaps(places: Array) -> list[float]:
    """From each place to the nearest other."""
    return [float(np.partition(np.abs(np.r_[places, np.inf] - at), 1)[1]) for at in places.tolist()]


def _centre(plot: Plot, at: complex, size: float) -> complex | None:
    """The middle of a marker's box, if its ink is clear of all other. Programs set a marker by that."""
    window = box_window((at.real, at.imag, at.real, at.imag), 0.75 * size + 2).within(plot.page.window)
    strength = plot.strength[window.slices]
    if min(window.shape) < 4 or strength.max() <= plot.page.faintest:
        return None
    cover = np.minimum(strength / np.quantile(strength[strength > 0.4 * strength.max()], 0.8), 1)
    x, y, width, height = cv2.boundingRect((cover > 0.45).view(np.uint8))
    if (
        min(x, y, window.shape[1] - x - width, window.shape[0] - y - height) < 1
        or max(width, height) > 1.6 * min(width, height) + 1
    ):
        return None
    cover = np.where(cover > 0.2, cover, 0)[y - 1 : y + height + 1, x - 1 : x + width + 1]
    ends = [(2 - one[:2].sum() + len(one) - 2 + one[-2:].sum()) / 2 for one in (cover.max(axis=0), cover.max(axis=1))]
    moments = cv2.moments(cover)
    box, centroid = complex(*ends), complex(moments["m10"], moments["m01"]) / moments["m00"] + (0.5 + 0.5j)
    centre = window.origin + complex(x - 1, y - 1) + (centroid if abs(centroid - box) < 0.6 else box)
    return centre if abs(centre - at) < 0.25 * size + plot.maps.px else None


def group_spots(spots: Sequence[Spot], legend: Sequence[Entry]) -> list[tuple[list[Spot], Entry | None]]:
    """Series, by the legend's keys if several show markers, and else by the markers' own looks."""
    if not spots:
        return []
    keys = [(entry, entry.symbol.features) for entry in legend if entry.symbol]
    features = np.array([spot.symbol.features for spot in spots])
    if len(keys) > 1:
        labels = by_keys(features, np.array([key for _, key in keys]))
        return [([spots[k] for k in np.flatnonzero(labels == label)], keys[label][0]) for label in np.unique(labels)]
    clear = np.array([not spot.crowded and spot.odds > SURE_ODDS for spot in spots])
    clear = clear if clear.sum() > 3 else np.ones(len(spots), bool)
    labels = cluster(features[clear], SAME_SYMBOL, max(2, math.ceil(0.07 * clear.sum())))
    centres = np.array([np.median(features[clear][labels == label], axis=0) for label in np.unique(labels)])
    labels = distances(features, centres).argmin(axis=1)
    named = int(distances(centres, keys[0][1][None]).argmin()) if keys else -1
    return [
        ([spots[k] for k in np.flatnonzero(labels == label)], keys[0][0] if label == named else None)
        for label in np.unique(labels)
    ]


def marker_style(spots: Sequence[Spot]) -> Style:
    symbols = [spot.symbol for spot in spots]
    shape = cast(Marker, ATTRIBUTES["shape"][int(np.sum([symbol.shapes for symbol in symbols], axis=0).argmax())])
    return Style(
        color=as_colour(np.median([symbol.colour for symbol in symbols], axis=0)),
        marker=shape,
        marker_size=round(float(np.median([symbol.size for symbol in symbols])), 1),
        hollow=bool(np.mean([symbol.hollow for symbol in symbols]) > 0.5),
    )


def scatter_trace(spots: Sequence[Spot], entry: Entry | None) -> Trace:
    return Trace("scatter", marker_style(spots), tuple(spot.mark for spot in spots), entry)
