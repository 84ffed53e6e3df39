"""Fitting markers to their ink. Those that stand alone show what a marker is, and merged ink is covered with copies."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import Window, components, frame_of, grow, lookup
from derender.vision.plotted.markers import patch_at, stamp_out
from derender.vision.plotted.tints import find_tints

MOST_FORMS = 4  # of marker in one ink
MOST_PIECES = 6000
MARKER_PRICE = 0.1  # of a marker's ink: what one more must explain
FAINT_ODDS = 0.02  # from which the network bears out a piece that has just the form of a marker


class Place(NamedTuple):
    at: complex
    size: float
    fitted: bool  # whether it stands alone, so that its ink gave its place
    colour: Array | None = None  # of its ink, where it lies in a pile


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
        return patch_at(np.pad(self.cover, 3), self.middle + 3 + 3j, math.ceil(self.form[:2].max() + 2) | 1)


def fit_places(plot: Plot, peaks: Array, sizes: Array, sure: Array) -> list[Place]:
    """The network's `peaks`, centred on their ink, with the markers that it passed over and those in piles.

    A peak that is not `sure` counts only where the ink has the form of a marker.
    """
    maps, discs = plot.maps, np.zeros(plot.inside.shape, np.uint8)
    for at, size in zip(peaks.tolist(), sizes.tolist(), strict=True):
        cv2.circle(discs, (int(at.real), int(at.imag)), round(0.6 * size + 1), (1,), -1)
    strokes = np.maximum(np.maximum(maps.image("line"), maps.image("whisker")), maps.image("median")) > 110
    solid = maps.mask("bar") | maps.mask("edge") | maps.mask("box")
    taken = grow(strokes | solid, round(maps.px)) | (plot.ignored & ~discs.view(bool) & ~maps.mask("marker", 0.1))
    window = Window.around(np.array([complex(*plot.frame[:2]), complex(*plot.frame[2:])]), plot.size).within(
        frame_of(discs)
    )
    inked, taken = plot.inked[window.slices], taken[window.slices]
    tints = find_tints(
        plot.pixels[window.slices],
        inked & ~taken,
        plot.ground,
        plot.noise,
        [one.symbol.colour for one in plot.legend if one.symbol],
        round(plot.size),
    )
    local, found, settled = peaks - window.origin, [], set[int]()
    owners = _owners(tints.label, tints.cover, local, sizes)
    inks = {
        tint: list(_pieces(tints.coverage(tint), inked, taken, local, sizes, owners == tint))
        for tint in np.unique(owners[owners >= 0]).tolist()
    }
    shared = _forms([piece for pieces in inks.values() for piece in pieces], sizes, sure)
    for tint, pieces in inks.items():
        forms = _forms(pieces, sizes, sure) or shared
        for piece in pieces if forms else ():
            own = [k for k in piece.peaks if sure[k]] or piece.peaks[:1]
            places = _fitted(plot, piece, forms, local[own] - piece.window.origin, sizes[own], window.origin)
            places = places if sure[own].any() or any(_alike(piece.form, form.form) for form in forms) else []
            found += [
                place._replace(
                    at=place.at + piece.window.origin + window.origin,
                    colour=None if place.fitted else tints.colours[tint],
                )
                for place in places
            ]
            settled.update(piece.peaks if places else ())
    left = [k for k in range(len(peaks)) if k not in settled and sure[k]]
    fitted = np.array([place.at for place in found] + [np.inf])
    return found + [
        Place(complex(peaks[k]), float(sizes[k]), False)
        for k in left
        if np.abs(fitted - peaks[k]).min() > 0.35 * sizes[k]
    ]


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


def _pieces(cover: Array, inked: Array, taken: Array, peaks: Array, sizes: Array, own: Array) -> Iterator[Piece]:
    labels, windows, _ = components(cover >= 0.25)
    ring = np.r_[0, np.outer([0.2, 0.35, 0.5], np.exp(1j * np.arange(8) * math.pi / 4)).ravel()]
    under = lookup(labels, peaks[:, None] + sizes[:, None] * ring, 0)
    hosts = np.array([np.bincount(row, row > 0).argmax() for row in under]) * own
    margin = round(0.5 * float(np.median(sizes))) + 2
    for index, window in enumerate(windows[:MOST_PIECES], 1):
        window = window.grown(margin).within(frame_of(cover))
        at = window.slices
        body = labels[at] == index
        near = grow(body)
        hidden = inked[at] & (cover[at] == 0) & ~body
        alone = not (near & hidden & taken[at]).any() and np.count_nonzero(near & hidden) <= 0.25 * np.count_nonzero(
            near & ~body
        )
        yield Piece(
            window,
            (cover[at] * (near & (body | (labels[at] == 0)))).astype(np.float32),
            hidden,
            bool(alone),
            np.flatnonzero(hosts == index).tolist(),
        )


def _alike(a: Array, b: Array) -> Array:
    return np.asarray((np.abs(a - b) <= np.array([0.9, 0.9, 0.4]) + 0.07 * b).all(axis=-1))


def _forms(pieces: Sequence[Piece], sizes: Array, sure: Array) -> list[Piece]:
    """A typical piece of each form that repeats, the commonest first, among those that the network sees as one."""
    left = [
        piece for piece in pieces if piece.alone and piece.peaks and sure[piece.peaks].sum() < 2 and _is_compact(piece)
    ][:400]
    left = [one for one in left if sure[one.peaks[0]] or 0.6 < one.form[:2].max() / np.median(sizes[sure]) < 1.7]
    left = [piece for piece in left if 0.6 < piece.form[:2].max() / sizes[piece.peaks[0]] < 1.9]
    forms: list[Piece] = []
    most = 0
    while left and len(forms) < MOST_FORMS:
        shapes = np.array([piece.form for piece in left])
        alike = _alike(shapes[:, None], shapes[None, :])
        best = int((alike.sum(axis=0) - 0.001 * shapes[:, 2]).argmax())
        count = int(alike[:, best].sum())
        if count < max(2, 0.12 * most):
            break
        if not any(_is_pile(left[best], form) for form in forms) or count > 0.6 * most:
            forms.append(left[best])
        most, left = max(most, count), [piece for piece, same in zip(left, alike[:, best], strict=True) if not same]
    return forms


def _is_pile(piece: Piece, form: Piece) -> bool:
    """Whether it is longer than a marker in only one direction, as two are that overlap."""
    ratios = piece.form / form.form
    return bool(
        ratios[:2].max() > 1.1 and (ratios[:2].max() / ratios[:2].min() > 1.12 or ratios[2] < 0.92 * ratios[:2].min())
    )


def _is_compact(piece: Piece) -> bool:
    return bool(piece.form[:2].max() <= 2.2 * piece.form[:2].min() + 1)


def _fitted(
    plot: Plot, piece: Piece, forms: Sequence[Piece], peaks: Array, sizes: Array, origin: complex
) -> list[Place]:
    """In the piece's window. Nothing, where the network's own places explain its ink as well."""
    size = float(piece.form[:2].max())
    odds = plot.maps.at("marker", np.array([origin + piece.window.origin + piece.middle]))[0]
    if any(_alike(piece.form, form.form) for form in forms) and (len(peaks) or odds > FAINT_ODDS or piece.alone):
        return [Place(piece.middle, size, True)]
    if len(peaks) == 1 and piece.alone and not any(_is_pile(piece, form) for form in forms) and _is_compact(piece):
        return [Place(piece.middle, size, True)] if abs(piece.middle - peaks[0]) < 0.3 * size + plot.maps.px else []
    smallest = min(form.form[2] for form in forms)
    if (
        not len(peaks)
        or piece.form[2] < 0.9 * smallest
        or np.median(sizes) > 1.5 * max(one.form[:2].max() for one in forms)
    ):
        return []
    stamps = [form.stamp for form in forms]
    stamped = stamp_out(piece.cover, piece.hidden, stamps, 0.14, 0.05 + 0.35 / smallest)
    seen = [_snapped(piece, stamps, at) for at in peaks.tolist()]
    if _misfit(piece, stamps, stamped) >= _misfit(piece, stamps, seen):
        return []
    return [Place(at, float(forms[index].form[:2].max()), False) for at, index in stamped]


def _snapped(piece: Piece, stamps: Sequence[Array], at: complex) -> tuple[complex, int]:
    """The stamp, and the place within a pixel, that put least ink on bare ground."""
    bare = np.where(piece.hidden, 0, 1 - piece.cover).astype(np.float32)
    options = []
    for index, stamp in enumerate(stamps):
        costs = cv2.matchTemplate(patch_at(bare, at, len(stamp) + 2), stamp, cv2.TM_CCORR) / stamp.sum()
        y, x = divmod(int((costs + 0.01 * (np.arange(9) != 4).reshape(3, 3)).argmin()), 3)
        options.append((float(costs[y, x]), index, at + complex(x - 1, y - 1)))
    _, index, at = min(options, key=lambda option: option[0])
    return at, index


def _misfit(piece: Piece, stamps: Sequence[Array], placed: Sequence[tuple[complex, int]]) -> float:
    """The ink that some markers leave out or add, and their price, in pixels."""
    pad = max(map(len, stamps))
    drawn = np.zeros(np.add(piece.cover.shape, 2 * pad), np.float32)
    for at, index in placed:
        x, y = (
            min(max(int(one), 0), limit - 1)
            for one, limit in zip((at.real, at.imag), piece.cover.shape[::-1], strict=True)
        )
        half, side = len(stamps[index]) // 2 + 1, len(stamps[index]) + 2
        stamp = patch_at(
            np.pad(stamps[index], 2), complex(half + 1.5, half + 1.5) - (at - complex(x + 0.5, y + 0.5)), side
        )
        part = drawn[pad + y - half : pad + y + half + 1, pad + x - half : pad + x + half + 1]
        part += stamp * (1 - part)
    wrong = np.maximum(np.abs(drawn[pad:-pad, pad:-pad] - piece.cover) - 0.2, 0)[~piece.hidden]
    return float(wrong.sum() + MARKER_PRICE * sum(stamps[index].sum() for _, index in placed))
