"""Cells' colours to numbers: ARC's where they are near enough to its ten, and else by how common they are."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from derender.kinds.grid.structure import ARC_COLOURS
from derender.scene.base import Array

# ARC has been published in two sets of shades.
LATER_COLOURS = (
    (0, 0, 0), (30, 147, 255), (249, 60, 49), (79, 204, 48), (255, 220, 0),
    (153, 153, 153), (229, 58, 163), (255, 133, 27), (135, 216, 241), (146, 18, 49),
)  # fmt: skip
SHADES = np.array([ARC_COLOURS, LATER_COLOURS], np.float32)
ARC_LEVELS = 42.0  # RGB distance; the nearest two of ARC's colours are 73 apart
SAME_LEVELS, ROUGH_LEVELS = 5.0, 34.0  # within which two cells have one colour: in a clean picture, and a rough one
DOUBTFUL = 0.62  # the distance to a cell's colour, over that to the runner-up
MOST_COLOURS = 256
EXPOSURES = tuple(product((0, 15, 30, 45), (1.0, 0.9, 0.8, 0.7, 0.6)))  # a camera's black level and gain


class Numbering(NamedTuple):
    numbers: Array  # (N,)
    palette: Array  # (colours, 3)
    doubtful: Array  # (N,) bool
    arc: bool


def arc_misfit(colours: Array) -> Array:
    """How far each colour is from the nearest of ARC's."""
    return np.asarray(_distances(colours, SHADES.reshape(-1, 3)).min(axis=-1))


def number_colours(colours: Array, rough: bool, photographed: bool) -> Numbering:
    """`colours` is (N, 3). In a `rough` picture, cells of one colour differ a little."""
    same = ROUGH_LEVELS if rough else SAME_LEVELS
    return _as_arc(colours, same, photographed) or _by_frequency(colours, same)


def _as_arc(colours: Array, same: float, photographed: bool) -> Numbering | None:
    sample = colours[:: 1 + len(colours) // 400]
    palettes = [black + gain * shades for black, gain in EXPOSURES[: None if photographed else 1] for shades in SHADES]
    palette = min(palettes, key=lambda one: float(_distances(sample, one).min(axis=1).mean())).copy()
    numbers = _distances(colours, palette).argmin(axis=1)
    for number in np.unique(numbers):
        usual = np.median(colours[numbers == number], axis=0)
        if np.linalg.norm(usual - palette[number]) > ARC_LEVELS + same / 2:
            return None
        palette[number] = usual
    found = _assigned(colours, palette, arc=True)
    # Two shades of blue are two colours, which ARC cannot tell apart.
    spread = np.linalg.norm(colours - palette[found.numbers], axis=1)
    return found if photographed or (spread.max() <= 2.5 * same + 8 and np.mean(spread > same + 8) < 0.15) else None


def _by_frequency(colours: Array, same: float) -> Numbering:
    packed = colours.astype(int) @ np.array([65536, 256, 1])
    _, first, counts = np.unique(packed, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    distinct, counts = colours[first[order]], counts[order]
    while len(groups := _grouped(distinct, counts, same)) > MOST_COLOURS:
        same *= 2
    palette = np.array([colour for _, colour in sorted(groups, key=lambda group: -group[0])])
    return _assigned(colours, palette, arc=False)


def _grouped(distinct: Array, counts: Array, same: float) -> list[tuple[int, Array]]:
    """The count and the mean of each group. It stops once there are too many."""
    groups: list[tuple[int, Array]] = []
    while len(distinct) and len(groups) <= MOST_COLOURS:
        centre = distinct[0]
        for _ in range(2):
            near = np.linalg.norm(distinct - centre, axis=1) <= same
            centre = np.average(distinct[near], axis=0, weights=counts[near])
        groups.append((int(counts[near].sum()), centre))
        distinct, counts = distinct[~near], counts[~near]
    return groups


def _assigned(colours: Array, palette: Array, arc: bool) -> Numbering:
    distances = _distances(colours, palette)
    nearest = np.partition(np.c_[distances, np.full(len(colours), np.inf)], 1, axis=1)
    return Numbering(distances.argmin(axis=1), palette, nearest[:, 0] > DOUBTFUL * nearest[:, 1] + 1, arc)


def _distances(colours: Array, palette: Array) -> Array:
    squares = (colours**2).sum(axis=-1)[..., None] - 2 * colours @ palette.T + (palette**2).sum(axis=1)
    return np.asarray(np.sqrt(squares.clip(0)))
