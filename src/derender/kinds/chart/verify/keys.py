"""Series of one colour differ by marker, dash or hatching. Each must be more like its own key than like another's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import cv2
import numpy as np

from derender.kinds.chart.page import box_window
from derender.kinds.chart.verify.marks import Drawn, path_of
from derender.kinds.chart.verify.sight import Sight
from derender.kinds.chart.verify.symbols import PATCH
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import area, bounds, centre
from derender.vision.pixels import interpolate, runs
from derender.vision.plotted.tints import distance

SAME_COLOUR = 60.0  # RGB distance
BETTER = 0.6  # two keys belong the other way round if their misfit is then this share of what it is


def key_faults(drawn: Sequence[Drawn], sight: Sight) -> Iterator[Problem]:
    keyed = [
        (one, one.series.swatch) for one in drawn if one.series.swatch and one.series.role == "data" and one.points
    ]
    for (a, first), (b, second) in combinations(keyed, 2):
        alike = distance(np.array(a.trace.style.color), np.array(b.trace.style.color)) < SAME_COLOUR
        if a.trace.sort == b.trace.sort != "area" and (alike or a.trace.style.hatched or b.trace.style.hatched):
            (marks, key), (others, other_key) = _looks(a, first, (a, b), sight), _looks(b, second, (a, b), sight)
            own, crossed = (
                np.linalg.norm(marks - one) + np.linalg.norm(others - two)
                for one, two in ((key, other_key), (other_key, key))
            )
            if crossed < BETTER * own - 0.05:
                message = f'The marks of "{a.series.name}" and "{b.series.name}" look like each other\'s keys.'
                yield Problem(
                    code="wrong_name", message=message, box=bounds([first, second]), elements=(a.series.id, b.series.id)
                )


def _looks(drawn: Drawn, key: Box, pair: Sequence[Drawn], sight: Sight) -> tuple[Array, Array]:
    """The same measures, each from about 0 to 1, of a series' marks and of its key."""
    if drawn.trace.sort in ("bar", "box"):
        largest = max((mark.box(drawn.upright) for mark in drawn.trace.marks), key=area)
        return _texture(largest, sight), _texture(key, sight)
    if size := max(one.trace.style.marker_size for one in pair):
        covers = [
            np.minimum(interpolate(sight.strength, at[:, None] + size * PATCH) / 150, 1)
            for at in (drawn.places, np.array([centre(key)]))
        ]
        aside = np.abs(PATCH.imag) > 0.2  # a line runs through the middle
        return np.median(covers[0], axis=0)[aside] / 7, covers[1][0][aside] / 7
    level = np.arange(key[0] + 0.5, key[2]) + 1j * centre(key).imag
    places, ways, _ = path_of(drawn.trace)
    return _dashes(places, ways, key, sight), _dashes(level, np.ones(len(level)), key, sight)


def _dashes(places: Array, ways: Array, key: Box, sight: Sight) -> Array:
    """The share of a line that is ink, and the length of its usual dash in keys."""
    cover = interpolate(sight.strength, places[:, None] + 1j * ways[:, None] * np.array([-1, 0, 1])).max(
        axis=1, initial=0
    )
    inked = cover > 0.5 * np.quantile(cover, 0.9) if len(cover) else cover > 0
    dash = np.quantile(np.diff(runs(inked)), 0.75) if inked.any() else 0
    return np.array([inked.sum() / max(1, len(inked)), min(1, dash / max(1, key[2] - key[0])) ** 0.5])


def _texture(box: Box, sight: Sight) -> Array:
    """The mean colour of a box's inside, and the directions of its hatching to second order."""
    patch = sight.page.pixels[box_window(box, -2.5).within(sight.page.window).slices].astype(np.float32) / 255
    if min(patch.shape[:2]) < 3:
        return np.zeros(7)
    grey = cv2.GaussianBlur(patch.mean(axis=2), (0, 0), 0.7)
    slopes = (cv2.Sobel(grey, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(grey, cv2.CV_32F, 0, 1))[1:-1, 1:-1]
    power = np.abs(slopes) ** 2 + 0.01
    twice, fourfold = (slopes**2).sum() / power.sum(), (slopes**4 / power).sum() / power.sum()
    return np.array([*patch.mean(axis=(0, 1)), twice.real, twice.imag, fourfold.real / 2, fourfold.imag / 2])
