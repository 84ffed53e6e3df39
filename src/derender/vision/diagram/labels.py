"""A diagram's lines of text: found as bands in its map."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.classes import BAND_EM, ROLES, TURNS
from derender.vision.diagram.maps import Maps, likeliest, points_of
from derender.vision.fit.geometry import fit_line
from derender.vision.pixels import Window, components, frame_of, grow

LEAST_BAND_PX = 12  # in area
WORD_GAP_EM = 0.7
SAME_LINE_EM = 0.12, 0.3  # how far two networks may differ on one line's place: across it, and at each end


@dataclass(frozen=True, eq=False)
class Label:
    centre: complex
    length: float
    em: float
    heading: complex  # the way in which it reads
    roles: dict[str, float]  # the probability of each

    @property
    def role(self) -> str:
        return likeliest(self.roles)

    @cached_property
    def corners(self) -> Array:
        box = Area(complex(-self.length / 2, -0.55 * self.em), complex(self.length / 2, 0.45 * self.em))
        return self.centre + box.corners * self.heading

    @cached_property
    def area(self) -> Area:
        return Area.around(self.corners)


def find_labels(maps: Maps) -> list[Label]:
    labels, windows, areas = components(maps.masks["text"], connectivity=4)
    found = []
    for index in np.flatnonzero(areas >= LEAST_BAND_PX).tolist():
        points = points_of(labels[windows[index].slices] == index + 1, windows[index], most=10**6)
        found += _labels(maps, points)
    if not found:
        return []
    usual = usual_em(found)
    found = [replace(one, em=usual) if 0.75 < one.em / usual < 1.2 else one for one in found if one.em > 0.5 * usual]
    return _joined(found, maps)


def usual_em(labels: list[Label]) -> float:
    return float(
        np.quantile([one.em for one in labels], 0.5, weights=[one.length for one in labels], method="inverted_cdf")
    )


def _labels(maps: Maps, points: Array) -> list[Label]:
    """One for each band. The bands of close lines may touch, and a waist between them parts them."""
    sample = points[:: 1 + len(points) // 300]
    turn, area = likeliest(maps.probabilities(TURNS, sample)), Area.around(points)
    heading = {"up": -1j, "down": 1j}.get(turn, 1 + 0j)
    if area.width > 2.5 * area.height or turn == "slanted" or area.height > 2.5 * area.width:
        along = fit_line(points)[1]
        along *= 1 if along.real >= 0 else -1
        slope = abs(math.degrees(cmath.phase(along)))
        heading = (
            1 if slope < (2 if turn == "slanted" else 9) else (1j if turn == "down" else -1j) if slope > 86 else along
        )
    level = points / heading
    rows = np.floor(level.imag - level.imag.min() + 0.01).astype(int)
    counts = np.bincount(rows)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    waists = (counts < 0.4 * peaks) & (heading in (1, 1j, -1j))
    bands = np.cumsum(waists)[rows]
    parts = [level[(bands == band) & ~waists[rows]] for band in np.unique(bands)]
    return [_label(maps, part, heading) for part in parts if len(part) >= LEAST_BAND_PX]


def _label(maps: Maps, level: Array, heading: complex) -> Label:
    start, end = level.real.min() - 0.5, level.real.max() + 0.5
    thickness = np.bincount((level.real - start).astype(int))
    em = (float(np.mean(np.sort(thickness)[len(thickness) // 4 :])) - 0.3) / BAND_EM
    centre = complex((start + end) / 2, level.imag.mean()) * heading
    return Label(
        centre, float(end - start), em, heading, maps.probabilities(ROLES, level[:: 1 + len(level) // 300] * heading)
    )


def _joined(labels: list[Label], maps: Maps) -> list[Label]:
    """Pieces of one line that a word space or a crossing stroke parts."""
    done: list[Label] = []
    for label in sorted(labels, key=lambda one: (one.centre / one.heading).real):
        for index in range(len(done) - 1, max(-1, len(done) - 200), -1):
            first = done[index]
            step = (label.centre - first.centre) / first.heading
            gap = step.real - (first.length + label.length) / 2
            if (
                abs(step.imag) > 0.3 * first.em
                or gap > WORD_GAP_EM * first.em
                or abs(first.heading - label.heading) > 0.1
            ):
                continue
            seam = first.centre + first.heading * (first.length / 2 + np.linspace(-1, gap + 1, 12))
            inside = maps.masks["node"][seam.imag.astype(int), seam.real.astype(int)]
            if inside.all() or (not inside.any() and (first.role == label.role or gap < 0.3 * first.em)):
                length = max(first.length, first.length + gap + label.length)
                longer = max(first, label, key=lambda one: one.length)
                middle = complex((length - first.length) / 2, step.imag * (longer is label))
                done[index] = replace(longer, centre=first.centre + middle * first.heading, length=length)
                break
        else:
            done.append(label)
    return done


def overlooked(earlier: list[Label], maps: Maps) -> list[Label]:
    """The earlier words that stand clear of all that these maps have. What lies on an icon is no word."""
    taken = grow(maps.masks["node"] | maps.masks["text"], 2)
    words = (label for label in earlier if label.length > 1.2 * label.em)
    return [label for label in words if not taken[Window.around(label.corners, 0).within(frame_of(taken)).slices].any()]


def aligned(labels: list[Label], earlier: list[Label]) -> list[Label]:
    """Each label takes the place of an earlier one that is the same line, so that its text is recognised once."""
    centres, lengths = np.array([one.centre for one in earlier], complex), np.array([one.length for one in earlier])
    found = []
    for label in labels:
        steps = (centres - label.centre) / label.heading
        across, along = np.abs(steps.imag), np.abs(steps.real) + np.abs(lengths - label.length) / 2
        near = np.flatnonzero((across < SAME_LINE_EM[0] * label.em) & (along < SAME_LINE_EM[1] * label.em))
        same = (earlier[k] for k in near if abs(earlier[k].heading - label.heading) < 0.05)
        found.append(replace(next(same, label), roles=label.roles))
    return found
