"""Scatter plots. Markers that stand alone show what a marker is, and merged ink is covered with copies of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from derender.kinds.chart.legend import Entry
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.samples import entries_of, likeness_of
from derender.kinds.chart.marks.whiskers import with_whiskers
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.vision.pixels import Window, components, frame_of, grow
from derender.vision.plotted.markers import filled, name_marker, patch_at, stamp_out

LARGEST = 5.0  # text heights across a marker
MOST_FORMS = 4  # of marker in one ink
MOST_PIECES = 6000
SAME_PLACE_PX = 1.5


@dataclass(frozen=True, eq=False)
class Piece:
    """Connected ink of one tint. Its window has a margin."""

    tint: int
    window: Window
    cover: Array
    hidden: Array  # where other ink, or furniture, may cover more of it
    alone: bool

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


def find_pieces(plot: Plot, tint: int, taken: Array) -> list[Piece]:
    """`taken` is ink that something else explains."""
    cover = np.where(taken, 0, plot.tints.coverage(tint))
    labels, windows, _ = components(cover >= 0.25)
    pieces = []
    for index, window in enumerate(windows[:MOST_PIECES], 1):
        window = window.grown(round(plot.size) // 3 + 2).within(frame_of(cover))
        at = window.slices
        own = grow(labels[at] == index) & ((labels[at] == index) | (labels[at] == 0))
        others = plot.inked[at] & (plot.tints.label[at] != tint)
        hidden = (others | plot.blind[at] | taken[at]) & (labels[at] != index)
        alone = not (grow(labels[at] == index) & others & (plot.tints.cover[at] > 0.5)).any()
        pieces.append(Piece(tint, window, (cover[at] * own).astype(np.float32), hidden, alone))
    return pieces


def _alike(a: Array, b: Array) -> Array:
    return np.asarray((np.abs(a - b) <= np.array([0.9, 0.9, 0.4]) + 0.07 * b).all(axis=-1))


def find_forms(pieces: Sequence[Piece], size: float) -> list[Piece]:
    """A typical piece of each form that repeats, the commonest first."""
    left = [piece for piece in pieces if piece.alone and piece.form[:2].max() <= LARGEST * size][:400]
    left = [piece for piece in left if _is_compact(piece)] or left
    forms: list[Piece] = []
    most = 0
    while left and len(forms) < MOST_FORMS:
        shapes = np.array([piece.form for piece in left])
        alike = _alike(shapes[:, None], shapes[None, :])
        # Crumbs are many, and must not pass for the marker.
        best = int((alike.sum(axis=0) * np.minimum(shapes[:, 2], 3) - 0.001 * shapes[:, 2]).argmax())
        count = int(alike[:, best].sum())
        if forms and count < max(2, 0.12 * most):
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


def _is_single(piece: Piece, forms: Sequence[Piece]) -> bool:
    """Whether it is one of the forms, perhaps at another size."""
    for form in forms:
        scale = piece.form[2] / form.form[2]
        if _alike(piece.form, form.form) or (
            piece.alone and abs(scale - 1) > 0.15 and _alike(piece.form, scale * form.form) and _is_scaled(piece, form)
        ):
            return True
    return False


def _is_scaled(piece: Piece, form: Piece) -> bool:
    side = len(piece.stamp)
    scale = piece.form[2] / form.form[2]
    matrix: Array = cv2.getRotationMatrix2D(((len(form.stamp) - 1) / 2,) * 2, 0, scale)
    matrix[:, 2] += (side - len(form.stamp)) / 2
    return bool(
        np.abs(cv2.warpAffine(form.stamp, matrix, (side, side)) - piece.stamp).sum()
        < (0.12 + 1.2 / side) * piece.stamp.sum()
    )


def _markers(piece: Piece, forms: Sequence[Piece], size: float) -> Iterator[tuple[Mark, Piece]]:
    """Each with the piece that shows its form."""
    origin, smallest = piece.window.origin, min(form.form[2] for form in forms)
    if _is_single(piece, forms):
        yield Mark(origin + piece.middle, breadth=float(piece.form[:2].max())), piece
        return
    if piece.form[2] < (0.4 if piece.alone else 0.33) * smallest or piece.form[:2].max() < 0.4 * min(
        f.form[:2].max() for f in forms
    ):
        return
    slack = 0.05 + 0.35 / smallest
    placed = stamp_out(piece.cover, piece.hidden, [form.stamp for form in forms], 0.14, slack)
    if len(placed) == 1 and piece.alone and not piece.hidden[piece.cover > 0].any():
        placed = []
    for at, index in placed:
        yield (
            Mark(origin + at, breadth=float(forms[index].form[:2].max()), error=1.0, hidden=len(placed) > 2),
            forms[index],
        )
    compact = _is_compact(piece) and piece.form[:2].max() <= LARGEST * size
    if not placed and compact and (piece.alone or piece.form[2] > 0.7 * smallest):
        yield Mark(origin + piece.middle, breadth=float(piece.form[:2].max()), error=1.0), piece


def propose_points(
    plot: Plot, tint: int, pieces: Sequence[Piece], shared: Sequence[Piece], legend: Sequence[Entry]
) -> list[Trace]:
    """`shared` are the forms of all inks, for one that has too few markers to show its own."""
    own = find_forms(pieces, plot.size)
    repeats = own and sum(bool(_alike(piece.form, own[0].form)) for piece in pieces) > 1
    entries = entries_of(plot, tint, legend)
    trusted = (
        repeats
        and (entries or not shared or own[0].form[2] > 0.6 * shared[0].form[2])
        and not (shared and not entries and _is_pile(own[0], shared[0]) and len(pieces) < 8)
    )
    forms = own if trusted or not shared else list(shared)
    if not forms:
        return []
    found = _once([pair for piece in pieces for pair in _markers(piece, forms, plot.size)])
    groups: dict[int, list[tuple[Mark, Piece]]] = {}
    for mark, form in found:
        pick = int(np.argmax([likeness_of(form.stamp, entry) for entry in entries])) if len(entries) > 1 else 0
        groups.setdefault(pick, []).append((mark, form))
    return [_trace(plot, tint, group, entries[pick] if entries else None) for pick, group in sorted(groups.items())]


def _once(found: list[tuple[Mark, Piece]]) -> list[tuple[Mark, Piece]]:
    """A marker that a rule cuts in two is found from each half."""
    guessed = [k for k, (mark, _) in enumerate(found) if mark.error >= 1 and not mark.hidden]
    places = np.array([found[k][0].at for k in guessed])
    twice = {k for n, k in enumerate(guessed) if (np.abs(places[:n] - places[n]) < SAME_PLACE_PX).any()}
    return [pair for k, pair in enumerate(found) if k not in twice]


def _trace(plot: Plot, tint: int, found: Sequence[tuple[Mark, Piece]], entry: Entry | None) -> Trace:
    form = sorted((form for _, form in found), key=lambda form: form.form[2])[len(found) // 2]
    body = filled(form.stamp > 0.4)
    hollow = body.sum() > 1.25 * (form.stamp > 0.4).sum()
    size = float(form.form[:2].max())
    stamp, _ = name_marker(np.pad(np.maximum(form.stamp, body * np.float32(hollow)), 3), size, near=True)
    style = Style.model_validate(
        {
            "color": as_colour(plot.tints.colours[tint]),
            "marker": stamp.shape,
            "marker_size": round(size, 1),
            "hollow": bool(hollow),
        }
    )
    marks = sorted((mark for mark, _ in found), key=lambda mark: (mark.at.real, mark.at.imag))
    return replace(Trace("scatter", style, tuple(marks)), entry=entry)


def _is_compact(piece: Piece) -> bool:
    return bool(piece.form[:2].max() <= 2.2 * piece.form[:2].min() + 1)


def propose_whiskered(plot: Plot, tint: int, pieces: Sequence[Piece], legend: Sequence[Entry]) -> list[Trace]:
    """Markers with error bars: what is left of long pieces once their thin parts are taken off."""
    long = [piece for piece in pieces if piece.form[:2].max() > max(1.5 * piece.form[2], 1.2 * plot.size)]
    if len(long) < 0.5 * len(pieces):
        return []
    inked = filled(plot.tints.coverage(tint) >= 0.45, 1.2 * plot.size)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(4, round(0.35 * plot.size)),) * 2)
    bodies = cv2.dilate(
        cv2.erode(inked.view(np.uint8), disc), disc[::-1, ::-1].copy(), anchor=((len(disc) - 1) // 2,) * 2
    )
    cores = find_pieces(plot, tint, ~grow(bodies.view(bool)))
    if not 0 < len(cores) <= 2 * len(pieces) + 4:
        return []
    traces = propose_points(plot, tint, cores, [], legend)
    colour = plot.tints.colours[tint]
    return [
        replace(one, marks=with_whiskers(plot, one.marks, [1j, 1], one.style.marker_size / 2, colour)) for one in traces
    ]
