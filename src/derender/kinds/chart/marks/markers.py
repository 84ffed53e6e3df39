"""Markers: the network's peaks, each centred on its ink and assigned to a series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import Symbol, symbols_at
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.series import by_keys, cluster, distances
from derender.kinds.chart.marks.stamps import fit_places
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Marker, Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.vision.pixels import lookup

LEAST_ODDS, SURE_ODDS = 0.05, 0.4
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
    """From the left."""
    peaks, sizes, sure = _peaks(plot)
    if not sure.any() or not (found := fit_places(plot, peaks, sizes, sure)):
        return []
    places, sizes = np.array([place.at for place in found]), np.array([place.size for place in found])
    gaps = _gaps(places)
    shown = np.array([place.model or place.at for place in found])
    symbols = symbols_at(
        plot.pixels,
        plot.maps,
        shown,
        sizes,
        plot.behind(shown),
        inks=[None if not one.model and gap > one.size else one.colour for one, gap in zip(found, gaps, strict=True)],
    )
    roles = plot.maps.attribute("marker_role", places).tolist()
    odds = plot.maps.at("marker", places).tolist()
    spots = [
        Spot(place.at, odds[k], symbols[k], roles[k][1], roles[k][2], place.fitted, gaps[k] < CROWDED * place.size)
        for k, place in enumerate(found)
    ]
    return sorted(_without_dashes(plot, spots), key=lambda spot: (spot.at.real, spot.at.imag))


def _without_dashes(plot: Plot, spots: list[Spot]) -> list[Spot]:
    """Marks of one colour that the network is less sure of are dots of a grid or a line, if they nearly all lie so."""
    places, odds = np.array([spot.at for spot in spots]), np.array([spot.odds for spot in spots])
    ruled = np.maximum(plot.maps.at("grid", places), plot.maps.at("rule", places)) > 0.15
    labels, dashes = cluster(np.array([spot.symbol.features[:3] for spot in spots]), 1.0), np.zeros(len(spots), bool)
    for own in (labels == label for label in np.unique(labels)):
        if own.sum() > 5 and np.median(odds[own]) < min(0.65, np.quantile(odds[~own], 0.75) if (~own).any() else 0.3):
            size = np.median([spot.symbol.size for spot, one in zip(spots, own, strict=True) if one])
            low, high = np.quantile(_gaps(places[own]), (0.2, 0.7))
            dashes |= own & (
                ruled[own].mean() > 0.7 or (size < high < min(1.3 * low, 3 * size) and size < 0.5 * plot.size)
            )
    return [spot for spot, dash in zip(spots, dashes, strict=True) if not dash]


def _peaks(plot: Plot) -> tuple[Array, Array, Array]:
    """The network's markers but for letters, ticks and caps, the likeliest first; their sizes; and which are sure."""
    places, odds = plot.maps.peaks("marker", LEAST_ODDS)
    order = np.argsort(-odds)[:MOST_MARKERS]
    places, odds = places[order], odds[order]
    wanted = lookup(plot.inside, places, 0).astype(bool)
    wanted &= ~lookup(plot.page.lettering, places, 0).astype(bool) | (odds > plot.maps.at("text", places) + SURE_ODDS)
    wanted &= np.max([plot.maps.at(one, places) for one in ("x_tick", "y_tick", "whisker_end")], 0) < 0.2 + 1.5 * odds
    sizes = plot.maps.attribute("size", places)
    kept = _distinct(places, sizes, wanted)
    places, odds, sizes = places[kept], odds[kept], sizes[kept]
    likely = odds[odds > SURE_ODDS]
    return places, sizes, odds >= (min(SURE_ODDS, 0.5 * float(np.median(likely))) if len(likely) else SURE_ODDS)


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


def group_spots(spots: Sequence[Spot], legend: Sequence[Entry]) -> list[tuple[list[Spot], Entry | None]]:
    """Series, by the legend's keys if several show markers, and else by the markers' own looks."""
    if not spots:
        return []
    keys = [(entry, entry.symbol.features) for entry in legend if entry.symbol and not _shows_sizes(legend)]
    features = np.array([spot.symbol.features for spot in spots])
    if len(keys) > 1:
        labels = by_keys(features, np.array([key for _, key in keys]))
        hues = distances(
            np.array([np.median(features[labels == k, :3], axis=0) for k in np.unique(labels)]),
            np.array([key[:3] for _, key in keys]),
        )
        return [
            (
                [spots[k] for k in np.flatnonzero(labels == label).tolist()],
                keys[label][0] if gaps[label] < gaps.min() + SAME_SYMBOL else None,
            )
            for label, gaps in zip(np.unique(labels), hues, strict=True)
        ]
    clear = np.array([not spot.crowded and spot.odds > SURE_ODDS for spot in spots])
    clear = clear if clear.sum() > 3 else np.ones(len(spots), bool)
    labels = cluster(features[clear], SAME_SYMBOL, max(2, math.ceil(0.07 * clear.sum())))
    centres = np.array([np.median(features[clear][labels == label], axis=0) for label in np.unique(labels)])
    labels = distances(features, centres).argmin(axis=1)
    named = int(distances(centres, keys[0][1][None]).argmin()) if keys else -1
    return [
        ([spots[k] for k in np.flatnonzero(labels == label).tolist()], keys[0][0] if label == named else None)
        for label in np.unique(labels)
    ]


def _shows_sizes(legend: Sequence[Entry]) -> bool:
    """Whether it is the scale of a bubble chart: numbers beside ever larger markers."""
    sizes = [entry.symbol.size for entry in legend if entry.symbol and parse(entry.name)]
    return len(sizes) > 2 and sizes == sorted(sizes) and sizes[-1] > 1.5 * sizes[0]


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
