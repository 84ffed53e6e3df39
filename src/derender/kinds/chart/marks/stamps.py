"""Fitting markers to their ink. The network's surest show what a marker is, and the ink is covered with copies."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from derender.kinds.chart.page import box_window
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.scene.matching import pairs_under
from derender.vision.pixels import Window, components, frame_of, grow, lookup
from derender.vision.plotted.markers import Stamping, patch_at
from derender.vision.plotted.tints import find_tints

MOST_FORMS = 4  # of marker in one ink
MOST_PIECES, MOST_EXAMPLES = 6000, 80
FAINT_ODDS = 0.02  # from which the network bears out a marker that the ink suggests
# The share of a marker that must be ink which no other explains: with the network's faint word for it, and without.
FRESH_IF_SEEN, FRESH_IF_UNSEEN = 0.14, 0.6
FAINT_LINE = 0.15  # the probability from which ink may be a line's
LARGER = 1.35  # times the width of a form, from which the network's marker is of another
PLAIN_SHARE = 0.3  # of a marker's ink and of its outline, that show where it is with no help
SAME_FORM = 0.2  # the share of their ink in which two examples of one form differ
STROKE_SHARE = 0.08  # of the strokes' pixels that have an ink, from which it is theirs too


class Place(NamedTuple):
    at: complex
    size: float
    fitted: bool  # whether it stands alone, so that its ink gave its place
    colour: Array | None = None  # of its ink, where it lies in a pile
    model: complex | None = None  # there, where a clearer marker of its form is


@dataclass(frozen=True, eq=False)
class Piece:
    """Connected ink of one tint. Its window has a margin."""

    window: Window
    cover: Array
    hidden: Array  # where other ink may cover more of it
    alone: bool
    peaks: list[int]  # the network's markers that are on it

    @cached_property
    def edges(self) -> tuple[float, float, float, float]:
        """Its box within the window, to a fraction of a pixel."""
        found = []
        for profile in (self.cover.max(axis=0), self.cover.max(axis=1)):
            inked = np.flatnonzero(profile >= min(0.5, profile.max()))
            first, last = inked[0], inked[-1]
            low, high = first + 1 - profile[max(first - 1, 0) : first + 1].sum(), last + profile[last : last + 2].sum()
            found.append((min(low, first + 0.25), max(high, last + 0.75)))
        return found[0][0], found[1][0], found[0][1], found[1][1]

    @cached_property
    def form(self) -> Array:
        """Its width, its height, and the side of a square of its ink."""
        x0, y0, x1, y1 = self.edges
        return np.array([x1 - x0, y1 - y0, math.sqrt(self.cover.sum())])

    @property
    def size(self) -> float:
        return float(self.form[:2].max())

    @cached_property
    def middle(self) -> complex:
        """Programs set a marker by the middle of its box. Its centroid is more exact, where the two are the same."""
        x0, y0, x1, y1 = self.edges
        moments = cv2.moments(self.cover)
        centroid = complex(moments["m10"], moments["m01"]) / moments["m00"] + (0.5 + 0.5j)
        box = complex(x0 + x1, y0 + y1) / 2
        return centroid if abs(centroid - box) < 0.6 else box

    @cached_property
    def stamp(self) -> Array:
        return patch_at(np.pad(self.cover, 3), self.middle + 3 + 3j, math.ceil(self.size + 2) | 1)


@dataclass(frozen=True, eq=False)
class Form:
    """What the markers of one series look like."""

    piece: Piece
    example: complex | None = None  # where one stands alone


@dataclass(frozen=True, eq=False)
class Layer:
    """One ink of a plot, and the network's markers that have it. Places are within `window`."""

    window: Window
    colour: Array
    cover: Array
    doubtful: Array  # where the ink may be a line's, an axis's or a letter's, or the frame may cut a marker off
    pieces: list[Piece]
    peaks: Array
    sizes: Array
    sure: Array


def fit_places(plot: Plot, peaks: Array, sizes: Array, sure: Array) -> list[Place]:
    """The network's `peaks`, centred on their ink, with the markers that it passed over and those in piles.

    A peak that is not `sure` counts only where the ink has the form of a marker.
    """
    layers, found = list(_layers(plot, peaks, sizes, sure)), list[Place]()
    others = _lone_forms(layers)
    forms = [_lone_forms([layer]) or others or _shared_forms(layer) for layer in layers]
    for layer, own in zip(layers, forms, strict=True):
        known = np.array([place.at for place in found] + [np.inf])  # a marker may be partly in each of two inks
        for piece in layer.pieces:
            origin = layer.window.origin + piece.window.origin
            places = [place._replace(at=place.at + origin) for place in _fitted(plot, layer, piece, own)]
            found += [place for place in places if np.abs(known - place.at).min() > 0.2 * place.size]
    fitted = np.array([place.at for place in found] + [np.inf])
    reaches = np.array([0.55 * place.size if place.fitted else 0 for place in found] + [0])
    return found + [
        Place(at, size, False)
        for at, size in zip(peaks[sure].tolist(), sizes[sure].tolist(), strict=True)
        if (np.abs(fitted - at) > np.maximum(reaches, _reach(plot, size) + 0.5)).all()
    ]


def _reach(plot: Plot, size: float) -> float:
    """How far from the network's peak a marker may be."""
    return 0.25 * size + plot.maps.px


def _layers(plot: Plot, peaks: Array, sizes: Array, sure: Array) -> Iterator[Layer]:
    maps, discs = plot.maps, np.zeros(plot.inside.shape, np.uint8)
    for at, size in zip(peaks.tolist(), sizes.tolist(), strict=True):
        cv2.circle(discs, (int(at.real), int(at.imag)), round(0.6 * size + 1), (1,), -1)
    window = box_window(plot.frame, plot.size).within(frame_of(discs))
    strokes = np.maximum(np.maximum(maps.image("line"), maps.image("whisker")), maps.image("median")) > 110
    solid = maps.mask("bar") | maps.mask("box")
    taken = grow(strokes | solid | maps.mask("edge"), round(maps.px))
    taken |= plot.ignored & ~discs.view(bool) & ~maps.mask("marker", 0.1)
    inked, taken, apart = plot.inked[window.slices], taken[window.slices], discs[window.slices] == 0
    keys = [one.symbol.colour for one in plot.legend if one.symbol]
    seen = inked & ~(plot.ignored[window.slices] & taken)
    tints = find_tints(plot.pixels[window.slices], seen, plot.ground, plot.noise, keys, round(plot.size))
    local = peaks - window.origin
    owners = _owners(tints.label, tints.cover * np.where(taken, 0.3, 1), local, sizes)
    stroked, beyond = tints.label[seen & taken & apart], np.ones_like(inked)
    beyond[box_window(plot.frame).within(window).inside(window)] = False
    ruled = (inked & (plot.ignored | maps.mask("line", FAINT_LINE))[window.slices]) | (beyond & ~inked)
    for tint in np.unique(owners[owners >= 0]).tolist():
        own, cover = owners == tint, tints.coverage(tint)
        if np.count_nonzero((cover > 0.5) & solid[window.slices] & apart) > 0.5 * np.count_nonzero(cover > 0.5):
            continue  # it is the fill of a bar
        shared = np.count_nonzero(stroked == tint) >= STROKE_SHARE * len(stroked) or np.ptp(tints.colours[tint]) < 25
        pieces = _pieces(cover * ~taken if shared else cover, inked, taken, local[own], sizes[own])
        yield Layer(
            window,
            tints.colours[tint],
            cover,
            ruled & (shared | (cover == 0)),
            list(pieces),
            local[own],
            sizes[own],
            sure[own],
        )


def _owners(label: Array, cover: Array, peaks: Array, sizes: Array) -> Array:
    """The tint that each marker has most of, or -1."""
    steps = np.linspace(-0.45, 0.45, 7)
    places = peaks[:, None] + sizes[:, None] * (steps + 1j * steps[:, None]).ravel()
    labels, weights = lookup(label, places, -1), lookup(cover, places, 0)
    return np.array(
        [
            np.bincount(row + 1, own * (row >= 0) + 1e-6 * (row < 0)).argmax() - 1
            for row, own in zip(labels, weights, strict=True)
        ]
    )


def _pieces(cover: Array, inked: Array, taken: Array, peaks: Array, sizes: Array) -> Iterator[Piece]:
    """The two halves of a marker that a line runs through are one piece."""
    margin, bodies = round(0.5 * float(np.median(sizes))) + 2, cover >= 0.25
    labels, windows, _ = components(bodies | (inked & taken & grow(bodies, max(1, margin // 2))))
    ring = np.r_[0, np.outer([0.2, 0.35, 0.5], np.exp(1j * np.arange(8) * math.pi / 4)).ravel()]
    under = lookup(labels, peaks[:, None] + sizes[:, None] * ring, 0)
    hosts = np.array([np.bincount(row, row > 0).argmax() for row in under])
    for index, window in enumerate(windows[:MOST_PIECES], 1):
        window = window.grown(margin).within(frame_of(cover))
        at = window.slices
        body = (labels[at] == index) & bodies[at]
        if not body.any():
            continue
        near = grow(body)
        hidden = inked[at] & (cover[at] == 0) & ~body
        rim = near & hidden
        alone = not (rim & taken[at]).any() and np.count_nonzero(rim) <= 0.25 * np.count_nonzero(near & ~body)
        own = (cover[at] * (near & (body | ~bodies[at]))).astype(np.float32)
        yield Piece(window, own, hidden, bool(alone), np.flatnonzero(hosts == index).tolist())


def _alike(a: Array, b: Array) -> Array:
    return np.asarray((np.abs(a - b) <= np.array([0.9, 0.9, 0.4]) + 0.07 * b).all(axis=-1))


def _lone_forms(layers: Sequence[Layer]) -> list[Form]:
    """A typical piece of each form that repeats, the commonest first, among those that stand alone."""
    usual = np.median([size for layer in layers for size in layer.sizes[layer.sure]] or [np.inf])

    def is_single(layer: Layer, piece: Piece) -> bool:
        if not (piece.alone and piece.peaks and layer.sure[piece.peaks].sum() < 2 and _is_compact(piece)):
            return False
        sized = layer.sure[piece.peaks[0]] or 0.6 < piece.size / usual < 1.7
        return bool(sized and 0.6 < piece.size / layer.sizes[piece.peaks[0]] < 1.9)

    left = [
        Form(piece, layer.window.origin + piece.window.origin + piece.middle)
        for layer in layers
        for piece in layer.pieces
        if is_single(layer, piece)
    ][:400]
    forms: list[Form] = []
    most = 0
    while left and len(forms) < MOST_FORMS:
        shapes = np.array([one.piece.form for one in left])
        alike = _alike(shapes[:, None], shapes[None, :])
        best = int((alike.sum(axis=0) - 0.001 * shapes[:, 2]).argmax())
        count = int(alike[:, best].sum())
        if count < max(2, 0.12 * most):
            break
        if not any(_is_pile(left[best].piece, form.piece) for form in forms) or count > 0.6 * most:
            forms.append(left[best])
        most, left = max(most, count), [one for one, same in zip(left, alike[:, best], strict=True) if not same]
    return forms


def _shared_forms(layer: Layer) -> list[Form]:
    """Where none stands alone: the median of the patches round the peaks, since all else differs among them."""
    chosen = np.flatnonzero(layer.sure | (np.arange(len(layer.peaks)) < 7))[:MOST_EXAMPLES]
    if len(chosen) < 4 or not layer.sure.any():
        return []
    size, places = float(np.median(layer.sizes[chosen])), layer.peaks[chosen].tolist()
    side, play = round(1.5 * size + 2) | 1, max(1, round(0.15 * size))
    common = np.median([patch_at(layer.cover, at, side) for at in places], axis=0)
    for k, at in enumerate(places):
        costs = cv2.matchTemplate(patch_at(layer.cover, at, side + 2 * play), common, cv2.TM_SQDIFF)
        places[k] += complex(*cv2.minMaxLoc(costs)[2]) - play * (1 + 1j)
    patches = np.array([patch_at(layer.cover, at, side) for at in places])
    common = np.median(patches, axis=0)
    labels = components(common >= 0.25)[0]
    middle = labels[side // 4 : -(side // 4), side // 4 : -(side // 4)]
    cover = common * grow(np.isin(labels, middle[middle > 0]))
    if cover.max() < 0.6 or np.median(np.abs(cover - patches)[:, cover > 0].sum(axis=1)) > SAME_FORM * cover.sum():
        return []
    piece = Piece(frame_of(cover), cover, cover < 0, True, [])
    return [Form(piece)] if _is_compact(piece) and 0.7 * size < piece.size < side - 1.5 else []


def _is_pile(piece: Piece, form: Piece) -> bool:
    """Whether it is longer than a marker in only one direction, as two are that overlap."""
    ratios = piece.form / form.form
    return bool(
        ratios[:2].max() > 1.1 and (ratios[:2].max() / ratios[:2].min() > 1.12 or ratios[2] < 0.92 * ratios[:2].min())
    )


def _is_compact(piece: Piece) -> bool:
    return bool(piece.size <= 2.2 * piece.form[:2].min() + 1)


def _fitted(plot: Plot, layer: Layer, piece: Piece, forms: Sequence[Form]) -> list[Place]:
    """In the piece's window."""
    origin, sure = layer.window.origin + piece.window.origin, [k for k in piece.peaks if layer.sure[k]]
    if any(_alike(piece.form, form.piece.form) for form in forms):
        seen = piece.peaks or piece.alone or plot.maps.at("marker", np.array([origin + piece.middle]))[0] > FAINT_ODDS
        return [Place(piece.middle, piece.size, True)] if seen else []
    if len(sure) == 1 and piece.alone and _is_compact(piece) and not any(_is_pile(piece, one.piece) for one in forms):
        near = abs(piece.window.origin + piece.middle - layer.peaks[sure[0]]) < _reach(plot, piece.size)
        return [Place(piece.middle, piece.size, True)] if near else []
    if (
        not forms
        or not layer.sure.any()
        or piece.form[2] < 0.6 * (smallest := min(form.piece.form[2] for form in forms))
    ):
        return []
    largest = max(form.piece.size for form in forms)
    hidden = (piece.hidden | layer.doubtful[piece.window.slices]).view(np.uint8)
    peaks, larger = layer.peaks - piece.window.origin, [k for k in sure if layer.sizes[k] > LARGER * largest + 1]
    for k in larger:
        cv2.circle(hidden, (int(peaks[k].real), int(peaks[k].imag)), round(0.8 * layer.sizes[k]), (1,), -1)
    stamps, reach = [form.piece.stamp for form in forms], _reach(plot, largest)
    stamping = Stamping(piece.cover * (hidden == 0), hidden > 0, stamps, 0.05 + 0.35 / smallest)
    odds = plot.maps.image("marker")[layer.window.slices][piece.window.slices]
    fresh = FRESH_IF_SEEN + 0.6 / smallest + (0 if forms[0].example else SAME_FORM)  # a median is less exact
    least = np.where(grow(odds > 255 * FAINT_ODDS, round(0.2 * largest)), fresh, FRESH_IF_UNSEEN)
    # First those that the outline of the ink shows, then the network's other peaks, and last what is still left.
    found = list(stamping.complete(np.maximum(least, PLAIN_SHARE), PLAIN_SHARE))
    guesses = [k for k in piece.peaks if k not in larger]
    gaps = np.abs(peaks[guesses][:, None] - np.array([at for at, _ in found]))
    taken = pairs_under(gaps, reach) if gaps.size else {}
    for k in (k for row, k in enumerate(guesses) if row not in taken):
        found += filter(None, [stamping.settle(peaks[k], reach, 0.03 if layer.sure[k] else fresh)])
    if len(found) >= 0.5 * len(sure):  # else the stamps are not of these markers
        found += stamping.complete(least)
    return [
        Place(at, forms[k].piece.size, False, layer.colour, forms[k].example if len(found) > 1 else None)
        for at, k in found
    ]
