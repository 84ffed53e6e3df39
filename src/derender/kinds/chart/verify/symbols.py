"""Markers: each looks more like its own series' than like another's, and has ink that no other accounts for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from derender.kinds.chart.numbers import guesses
from derender.kinds.chart.sizes import WIDTH_ERROR_PX, magnitude_of
from derender.kinds.chart.structure import Chart, Datum, SizeKey
from derender.kinds.chart.verify.marks import Drawn
from derender.kinds.chart.verify.sight import Sight
from derender.kinds.chart.verify.words import Words
from derender.scene.base import Array, Problem
from derender.vision.pixels import grow, interpolate, nearest_gaps
from derender.vision.plotted.markers import stamp_of
from derender.vision.plotted.tints import distance

LIKER = 0.55  # a marker is another series' if its misfit to that one's usual look is this share of its own
LEAST_MISFIT = 25.0  # RGB levels, RMS; anti-aliasing makes like markers differ by as much
SWOLLEN = 0.16  # of a marker's area: what a second one adds, if it is an eighth of their width aside
ELONGATED = 0.07  # by which its second moments then differ, as a share of their sum
_STEPS = np.linspace(-0.6, 0.6, 9)
PATCH = (_STEPS + 1j * _STEPS[:, None]).ravel()  # places about a marker's middle, in its widths
FINE_STEP = 0.06
FINE = FINE_STEP * (np.arange(-12, 13) + 1j * np.arange(-12, 13)[:, None])  # as PATCH, on a finer grid
_WAYS = np.exp(2j * np.pi * np.arange(24) / 24)
LEAST_OWN, MOST_SPARE = 0.13, 0.08  # of a marker's area: what no other covers, and the ink beside it that none does
ROUGH_MAGNITUDE = 0.06  # of the largest key or bubble
MOST_CROWDED = 300  # in a series with more, some are surely hidden


def symbol_faults(drawn: Sequence[Drawn], sight: Sight) -> Iterator[Problem]:
    marked = [one for one in drawn if one.trace.style.marker and one.series.role == "data" and one.points]
    if all(one.proof.painted.all() for one in marked) and len({one.trace.style.color for one in marked}) == len(marked):
        return
    size = max(one.trace.style.marker_size for one in marked)
    every = np.concatenate([one.places for one in marked])
    patches = [sight.colours(one.places[:, None] + size * PATCH) for one in marked]
    alone = [nearest_gaps(one.places, every) > 1.1 * size for one in marked]
    usual = [np.median(own[lone], axis=0) if lone.sum() > 1 else None for own, lone in zip(patches, alone, strict=True)]
    for k, one in enumerate(marked):
        plain = np.array([not (point.color or point.size or point.printed) for point in one.points])
        yield from one.problem(
            "hidden_marks", "{} are too large to be one each.", _swollen(one, alone[k] & plain, sight)
        )
        message = "{} lie among others, and the ink does not show how many there are."
        yield from one.problem("hidden_marks", message, _unproved(one, alone[k], marked, sight))
        if not any(other.series.name for other in marked):  # with no names, none can be mistaken
            continue
        others = [look for j, look in enumerate(usual) if j != k and look is not None]
        if others and (own := usual[k]) is not None:
            misfit, *rivals = (np.sqrt(((patches[k] - look) ** 2).mean(axis=(1, 2))) for look in (own, *others))
            wrong = alone[k] & plain & (misfit > LEAST_MISFIT) & (np.min(rivals, axis=0) < LIKER * misfit)
            message = "{} look like those of another series. Look at them before you rely on their names."
            yield from one.problem("wrong_series", message, np.flatnonzero(wrong))
        if not one.trace.style.hollow and not sight.is_blank(one.trace.style):
            tinted = sight.tinted(one.places[:, None] + one.trace.style.marker_size * PATCH, one.trace.style.color)
            wrong = alone[k] & ~tinted.any(axis=1) & ~sight.written(one.places) & plain & ~one.proof.painted
            yield from one.problem("wrong_series", "{} are not in its colour.", np.flatnonzero(wrong))


def size_faults(chart: Chart, drawn: Sequence[Drawn], sight: Sight, words: Words) -> Iterator[Problem]:
    """A bubble or a key has an edge at its stated size, and a bubble's magnitude is what the keys make of that."""

    def is_rimmed(at: complex, size: float) -> bool:
        inner, outer = (sight.colours(at + (size / 2 + way * 1.2 * sight.slack) * _WAYS) for way in (-1, 1))
        rim = sight.colours(at + size / 2 * _WAYS)
        return bool(
            np.mean(np.maximum(*(np.linalg.norm(one - outer, axis=1) for one in (inner, rim))) > sight.page.faintest)
            > 0.4
        )

    keys = chart.size_keys
    for key in keys:
        said = any(n.value == key.value for text in words.of(key) if words.is_written(text) for n in guesses(text))
        if not (said and is_rimmed(complex(*key.at), key.size)):
            message = f"The legend does not give the size that was read for {key.value:g}."
            yield Problem(code="doubtful_axis", message=message, elements=(key.id,))
    for one in drawn if len(keys) > 1 else ():
        wrong = [
            k
            for k, (point, at) in enumerate(zip(one.points, one.places.tolist(), strict=True))
            if not (one.proof.placed[k] or is_rimmed(at, point.size)) or not _is_in_scale(point, keys)
        ]
        yield from one.problem("no_ink", "The sizes of {} are not as their magnitudes say.", wrong)
        largest = max(*(key.value for key in keys), *(point.magnitude or 0 for point in one.points))
        rough = [k for k, point in enumerate(one.points) if point.magnitude_error > ROUGH_MAGNITUDE * largest]
        yield from one.problem("rough_values", "The legend says only roughly what the sizes of {} stand for.", rough)


def _is_in_scale(point: Datum, keys: Sequence[SizeKey]) -> bool:
    """A typed magnitude has no error of its own, so it is held to that of a measurement."""
    value, error = magnitude_of(point.size, keys, WIDTH_ERROR_PX)
    return abs((point.magnitude or 0) - value) <= (point.magnitude_error or error)


def _swollen(drawn: Drawn, lone: Array, sight: Sight) -> Array:
    """The indices of the lone, filled markers that are larger and longer than their fellows, and on no line."""
    style = drawn.trace.style
    if lone.sum() < 5 or style.marker_size < 7 or sight.is_blank(style) or drawn.trace.sort != "scatter":
        return np.zeros(0, int)
    steps = style.marker_size * np.linspace(-0.9, 0.9, 25)
    places = drawn.places[lone][:, None, None] + steps + 1j * steps[:, None]
    inked = interpolate(sight.strength, places) > 0.5 * distance(np.array(style.color), sight.background)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    bodies = np.array([cv2.morphologyEx(one.view(np.uint8), cv2.MORPH_OPEN, disc, borderValue=0) for one in inked])
    areas, offsets = bodies.sum(axis=(1, 2), dtype=float), steps + 1j * steps[:, None]
    moments = (bodies * offsets**2).sum(axis=(1, 2)) / (bodies * np.abs(offsets) ** 2).sum(axis=(1, 2)).clip(1)
    long = np.abs(moments - complex(np.median(moments.real), np.median(moments.imag))) > ELONGATED
    lined = np.maximum(sight.maps.at("line", places), sight.maps.at("rule", places)).max(axis=(1, 2)) > 0.4
    usual = np.median(areas)
    spread = np.quantile(np.abs(areas - usual), 0.75)
    whole = max(usual, np.pi * (style.marker_size / 2 / (steps[1] - steps[0])) ** 2)  # little is left of a triangle
    return np.extract(
        (areas > usual + max(SWOLLEN * whole, 4 * spread)) & (usual > 0) & long & ~lined, np.flatnonzero(lone)
    )


def _unproved(drawn: Drawn, lone: Array, marked: Sequence[Drawn], sight: Sight) -> Array:
    """The indices of the overlapping markers that have too little ink of their own, or that leave ink for one more.

    Each series' silhouette is that of its lone markers, and is stamped at all of its places.
    """
    size = drawn.trace.style.marker_size
    sized = all(point.size for point in drawn.points)  # bubbles, each of which shows its own rim
    crowded = (
        np.flatnonzero(~lone & ~drawn.proof.placed & (not sized)) if drawn.trace.sort == "scatter" else np.zeros(0, int)
    )
    if not len(crowded) or len(crowded) > MOST_CROWDED:
        return crowded
    silhouettes, wrong = {one: _silhouette(one, marked, sight) for one in marked}, []
    full = 0.4 * min(distance(np.array(one.trace.style.color), sight.background) for one in marked)
    slack = max(1, round(0.7 / size / FINE_STEP))  # in cells
    for index in crowded.tolist():
        places = drawn.places[index] + size * FINE
        own, others = silhouettes[drawn] > 0.6, np.zeros(FINE.shape, np.float32)
        for one, silhouette in silhouettes.items():
            width = one.trace.style.marker_size
            for k in np.flatnonzero(np.abs(one.places - drawn.places[index]) < size + width).tolist():
                if one is not drawn or k != index:
                    others = np.maximum(others, _stamped(silhouette, (places - one.places[k]) / width))
        inked = interpolate(sight.strength, places) > max(full, sight.page.faintest)
        alone = own & (others < 0.4)
        spare = inked & ~grow(np.maximum(others, silhouettes[drawn]) > 0.2, slack)
        spare &= sight.maps.at("line", places) + sight.maps.at("grid", places) + sight.maps.at("whisker", places) < 0.2
        shown = alone.sum() > LEAST_OWN * own.sum() and grow(inked, slack)[alone].mean() > 0.8
        wrong += [index] if not shown or spare.sum() > MOST_SPARE * own.sum() else []
    return np.array(wrong, int)


def _silhouette(drawn: Drawn, marked: Sequence[Drawn], sight: Sight) -> Array:
    """The share of a series' lone markers that are inked at each place of FINE. With none, that of its style."""
    style, every = drawn.trace.style, np.concatenate([one.places for one in marked])
    lone = drawn.places[:: 1 + len(drawn.places) // MOST_CROWDED]
    lone = lone[nearest_gaps(lone, every) > 1.3 * style.marker_size]
    if len(lone) < 2:
        width = 1 / FINE_STEP
        return stamp_of(style.marker or "circle", width, len(FINE), 0.15 * width * style.hollow)
    inks = interpolate(sight.strength, lone[:, None, None] + style.marker_size * FINE)
    usual = np.median(inks, axis=0)
    return np.asarray(np.clip(usual / max(0.8 * usual.max(), 1), 0, 1), np.float32)


def _stamped(silhouette: Array, offsets: Array) -> Array:
    return interpolate(silhouette, offsets / FINE_STEP + len(FINE) / 2 * (1 + 1j))
