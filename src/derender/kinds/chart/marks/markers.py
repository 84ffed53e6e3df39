"""Markers: those that both networks see, each centred on its ink and assigned to a series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES
from derender.kinds.chart.detect.closeup import Sighting, look_closely, zoom_for
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import INK_LEVELS, Symbol, symbol_of
from derender.kinds.chart.marks.centring import centre_on_ink
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.repeats import settled_by_repeats
from derender.kinds.chart.marks.series import SAMPLE, by_keys, cluster, distances
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Marker, Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.vision.pixels import Window, interpolate, lookup, nearest_gaps

FAINT_PROBABILITY, SURE_PROBABILITY = 0.03, 0.4  # of the layout network
SURE_MASS = 0.7
LEAST_SHARE = 0.001  # of a picture, from which the network has seen a sort of mark
# At the layout network's probabilities, the mass that a close look must give a marker: like the sure ones, or not.
VOTING_PROBABILITY, LEAST_MASSES, LEAST_ODD_MASSES = (
    (0.003, 0.03, 0.1, 0.5),
    (0.9, 0.55, 0.45, 0.35),
    (3, 1.5, 0.7, 0.35),
)
REZOOM = 1.35  # how far from their best size markers may be, with no second look
SAME_SYMBOL = 1.5  # the distance between looks within which markers with no legend are one series
TWIN_PX, TWIN = 1.0, 0.15  # the second of a marker's size
SPECK = 0.25  # of the ink of the fainter markers
CROWDED = 0.55  # of a marker's size; nearer to another than this, it does not show its own look


@dataclass(frozen=True, eq=False)
class Spot:
    at: complex
    probability: float
    symbol: Symbol
    individual: float  # the probability that it is one observation, drawn over a summary
    censor: float  # and that it marks a censored time on a survival curve
    fitted: bool  # whether it stands alone, so that its ink gave its place
    crowded: bool

    @property
    def mark(self) -> Mark:
        return Mark(self.at, breadth=self.symbol.size, error=0.4 if self.fitted else 1.0)


def find_spots(plot: Plot, scaled: bool = False) -> list[Spot]:
    """From the left. `scaled` says that both axes are numbers."""
    found = _sighted(plot)
    if max(plot.maps.share(name) for name in ("bar", "box", "area")) < LEAST_SHARE:  # hatching repeats too
        found = settled_by_repeats(plot, found, scaled and plot.maps.share("line") < LEAST_SHARE)
    if not (found := _without_twins(found)):
        return []
    places = np.array([one.at for one in found])
    roles, probability = plot.maps.attribute("marker_role", places).tolist(), plot.maps.at("marker", places).tolist()
    spots = []
    for one, gap, role, seen in zip(found, nearest_gaps(places, places).tolist(), roles, probability, strict=True):
        centred = centre_on_ink(plot, one) if gap > one.size else None
        symbol = symbol_of(centred or one, plot.background)
        both = max(seen, (seen + min(one.mass, 1)) / 2)
        spots.append(Spot((centred or one).at, both, symbol, role[1], role[2], bool(centred), gap < CROWDED * one.size))
    return sorted(_without_dashes(plot, _without_specks(plot, spots)), key=lambda spot: (spot.at.real, spot.at.imag))


def _without_twins(found: Sequence[Sighting]) -> list[Sighting]:
    """Two markers of one colour that all but coincide draw the same as one between them, which is what is given."""
    places, kept = np.array([one.at for one in found], complex), dict(enumerate(found))
    for index, one in enumerate(found):
        near = np.flatnonzero(np.abs(places[:index] - one.at) < max(TWIN_PX, TWIN * one.size)).tolist()
        twin = next((k for k in near if k in kept and math.dist(kept[k].colour, one.colour) < INK_LEVELS), None)
        if twin is not None:
            kept[twin] = replace(kept[twin], at=(kept[twin].at + kept.pop(index).at) / 2)
    return list(kept.values())


def _without_specks(plot: Plot, spots: list[Spot]) -> list[Spot]:
    """A small, doubtful mark with next to no ink beside the others is dirt on a scan."""
    if len(spots) < 10:
        return spots
    places, sizes = np.array([spot.at for spot in spots]), np.array([spot.symbol.size for spot in spots])
    steps = np.linspace(-0.5, 0.5, 7) * np.median(sizes)
    inks = interpolate(plot.strength, places[:, None] + (steps + 1j * steps[:, None]).ravel()).mean(axis=1)
    doubted = np.array([spot.probability < 0.6 for spot in spots]) & (sizes < 0.75 * np.median(sizes))
    specks = doubted & (inks < SPECK * np.quantile(inks, 0.15))
    return [spot for spot, speck in zip(spots, specks, strict=True) if not speck]


def _without_dashes(plot: Plot, spots: list[Spot]) -> list[Spot]:
    """Marks of one colour that the network is less sure of are dots of a grid or a line, if they nearly all lie so."""
    places, probability = np.array([spot.at for spot in spots]), np.array([spot.probability for spot in spots])
    ruled = np.maximum(plot.maps.at("grid", places), plot.maps.at("rule", places)) > 0.15
    labels, dashes = cluster(np.array([spot.symbol.features[:3] for spot in spots]), 1.0), np.zeros(len(spots), bool)
    for own in (labels == label for label in np.unique(labels)):
        if own.sum() > 5 and np.median(probability[own]) < min(
            0.65, np.quantile(probability[~own], 0.75) if (~own).any() else 0.3
        ):
            size = np.median([spot.symbol.size for spot, one in zip(spots, own, strict=True) if one])
            low, high = np.quantile(nearest_gaps(places[own], places[own]), (0.2, 0.7))
            dashes |= own & (
                ruled[own].mean() > 0.7 or (size < high < min(1.3 * low, 3 * size) and size < 0.5 * plot.size)
            )
    return [spot for spot, dash in zip(spots, dashes, strict=True) if not dash]


def _sighted(plot: Plot) -> list[Sighting]:
    """The layout network says whether there are markers, where and about how large. A close look then finds each."""
    places, probability = plot.maps.peaks("marker", FAINT_PROBABILITY)
    wanted = lookup(plot.inside, places, 0).astype(bool) & ~_is_other_ink(plot, places, probability)
    places, probability = places[wanted], probability[wanted]
    if probability.max(initial=0) < (SURE_PROBABILITY if _has_other_marks(plot) else FAINT_PROBABILITY):
        return []
    likely = probability > 0.5 * probability.max()
    sizes = plot.maps.attribute("size", places)
    size, found = float(np.median(sizes[likely])), list[Sighting]()
    window = Window.around(places, 3 * float(sizes.max())).within(plot.page.window)
    for _ in range(2):  # the second time at the size that the first one found
        zoom = zoom_for(size, window)
        found = look_closely(plot.pixels, window, zoom, plot.background)
        size = float(np.median([one.size for one in found if one.mass > SURE_MASS] or [size]))
        if 1 / REZOOM < zoom_for(size, window) / zoom < REZOOM:
            break
    return _borne_out(plot, found)


def _has_other_marks(plot: Plot) -> bool:
    return max(plot.maps.share(name) for name in ("bar", "line", "box", "area", "median")) > LEAST_SHARE


def _is_other_ink(plot: Plot, places: Array, probability: Array) -> Array:
    """Whether each is likelier a letter, a tick or the cap of an error bar."""
    lettered = lookup(plot.page.lettering, places, 0).astype(bool) & (
        probability < plot.maps.at("text", places) + SURE_PROBABILITY
    )
    ticked = (
        np.max([plot.maps.at(one, places) for one in ("x_tick", "y_tick", "whisker_end")], 0) > 0.2 + 1.5 * probability
    )
    return np.asarray(lettered | ticked)


def _borne_out(plot: Plot, found: Sequence[Sighting]) -> list[Sighting]:
    """The two networks vote. The one that sees more of the picture is the better judge of what is no marker."""
    places, sizes, masses = (np.array([getattr(one, name) for one in found]) for name in ("at", "size", "mass"))
    if not found:
        return []
    probability = plot.maps.at("marker", places[:, None] + 0.2 * sizes[:, None] * np.array([0, 1, -1, 1j, -1j])).max(
        axis=1
    )
    features = np.array([symbol_of(one, plot.background).features for one in found])
    sure = features[(probability > 0.6 * min(probability.max(), 0.6)) & (masses > SURE_MASS)][:SAMPLE]
    usual = (distances(features, sure) < 1).sum(axis=1) >= min(2, len(sure))
    least = np.where(
        usual, *(np.interp(probability, VOTING_PROBABILITY, some) for some in (LEAST_MASSES, LEAST_ODD_MASSES))
    )
    both = np.maximum(probability, masses.clip(0, 1) - 0.4 * ~(usual & (masses > 0.9)))
    kept = (masses > least) & lookup(plot.inside, places, 0).astype(bool) & ~_is_other_ink(plot, places, both)
    # The two sides of a sharp bend run together beside its marker, and look like a second one.
    lined = plot.maps.at("line", places) > 0.2
    for k in np.flatnonzero(kept & lined).tolist():
        alike = distances(features[:, :3], features[k : k + 1, :3])[:, 0] < 0.5
        kept[k] = not (
            kept & (probability > 2 * probability[k]) & (np.abs(places - places[k]) < 1.6 * sizes[k]) & alike
        ).any()
    return [one for one, own in zip(found, kept, strict=True) if own]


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
    clear = np.array([not spot.crowded and spot.probability > SURE_PROBABILITY for spot in spots])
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
