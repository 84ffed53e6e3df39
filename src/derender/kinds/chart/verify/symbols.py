"""Markers: each looks more like its own series' than like another's, and has ink that no other accounts for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from derender.kinds.chart.verify.marks import Drawn
from derender.kinds.chart.verify.sight import Sight
from derender.scene.base import Array, Problem
from derender.vision.pixels import interpolate
from derender.vision.plotted.tints import distance

LIKER = 0.55  # a marker is another series' if its misfit to that one's usual look is this share of its own
LEAST_MISFIT = 25.0  # RGB levels, RMS; anti-aliasing makes like markers differ by as much
SWOLLEN = 0.16  # of a marker's area: what a second one adds, if it is an eighth of their width aside
_STEPS = np.linspace(-0.6, 0.6, 9)
PATCH = (_STEPS + 1j * _STEPS[:, None]).ravel()  # places about a marker's middle, in its widths


def symbol_faults(drawn: Sequence[Drawn], sight: Sight) -> Iterator[Problem]:
    marked = [one for one in drawn if one.trace.style.marker and one.series.role == "data" and one.points]
    if not marked:
        return
    size = max(one.trace.style.marker_size for one in marked)
    every = np.concatenate([one.places for one in marked])
    patches = [sight.colours(one.places[:, None] + size * PATCH) for one in marked]
    alone = [_gaps(one.places, every) > 1.1 * size for one in marked]
    usual = [np.median(own[lone], axis=0) if lone.sum() > 1 else None for own, lone in zip(patches, alone, strict=True)]
    for k, one in enumerate(marked):
        plain = np.array([not (point.color or point.size or point.printed) for point in one.points])
        yield from one.problem(
            "hidden_marks", "{} are too large to be one each.", _swollen(one, alone[k] & plain, sight)
        )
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
            wrong = alone[k] & ~tinted.any(axis=1) & ~sight.written(one.places) & plain
            yield from one.problem("wrong_series", "{} are not in its colour.", np.flatnonzero(wrong))


def _swollen(drawn: Drawn, lone: Array, sight: Sight) -> Array:
    """The indices of the lone, filled markers that have more ink than their fellows, not counting thin lines."""
    style = drawn.trace.style
    if lone.sum() < 5 or style.marker_size < 7 or sight.is_blank(style) or drawn.trace.sort != "scatter":
        return np.zeros(0, int)
    steps = style.marker_size * np.linspace(-0.9, 0.9, 25)
    places = drawn.places[lone][:, None, None] + steps + 1j * steps[:, None]
    inked = interpolate(sight.strength, places) > 0.5 * distance(np.array(style.color), sight.ground)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    areas = np.array(
        [cv2.morphologyEx(one.view(np.uint8), cv2.MORPH_OPEN, disc, borderValue=0).sum() for one in inked], float
    )
    usual = np.median(areas)
    spread = np.quantile(np.abs(areas - usual), 0.75)
    whole = max(usual, np.pi * (style.marker_size / 2 / (steps[1] - steps[0])) ** 2)  # little is left of a triangle
    return np.extract((areas > usual + max(SWOLLEN * whole, 4 * spread)) & (usual > 0), np.flatnonzero(lone))


def _gaps(places: Array, every: Array) -> Array:
    """From each place to the nearest other of `every`, which holds it."""
    return np.array([np.partition(np.abs(np.r_[every, np.inf] - at), 1)[1] for at in places.tolist()])
