"""From the network's bands of text to the box of each line."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median, median_low

import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES, TEXT_INSET, TURNS
from derender.kinds.chart.detect.maps import Maps
from derender.scene.base import Array
from derender.scene.outline import heading
from derender.vision.pixels import Window, components
from derender.vision.text.detected import LineBox

INKED, SURE = 0.42, 0.6  # the probability of each cell of a line, and of its likeliest
FAINT, CLEAR = 0.07, 0.8  # a band that is only this likely counts if it is read with this confidence
TRAILING = 0.12  # the probability down to which a line goes on at its ends
SPECK_CELLS = 20  # a band that is smaller may be a marker, which looks like a letter
MOST_LINES, MOST_FAINT = 600, 16
SPACE, SLANTED_SPACE = 0.5, 1.3  # ems between two words
LONG = 2.5  # ems; a slanted line of this length shows its own angle
TALLEST_BAND = 1.05  # ems; a band that is taller is several lines that have run together


def find_lines(maps: Maps, keys: Sequence[Window]) -> list[LineBox]:
    inked = maps.grid("text") > INKED
    for key in keys:
        inked[Window(*(round(edge / maps.cell("text")) for edge in key)).slices] = False
    bands = list(_bands(maps, inked, INKED))
    slants = [box.angle for box, _ in bands if box.angle % 90 and box.length > LONG * box.em]
    for index, (box, places) in enumerate(bands):
        alike = [angle for angle in slants if angle * box.angle > 0]
        if box.angle % 90 and alike and (box.length <= LONG * box.em or abs(box.angle - median(alike)) < 12):
            bands[index] = _box(places, box.em, median(alike), maps.cell("text")), places
    rows = [box.centre.imag for box, _ in bands if not box.angle and box.length > 1.5 * box.em]
    for index, (box, places) in enumerate(bands):  # a lone digit lies as its neighbours do
        if box.angle and box.length < 1.3 * box.em and sum(abs(y - box.centre.imag) < 0.3 * box.em for y in rows) > 1:
            bands[index] = _box(places, box.em, 0, maps.cell("text")), places
    turned = [box for box, _ in bands if abs(box.angle) == 90 and box.length > box.em]
    for index, (box, places) in enumerate(bands):  # and so in a column of turned labels
        column = [one.angle for one in turned if abs((one.centre - box.centre).real) < 0.3 * box.em]
        if box.length < 1.3 * box.em and len(column) > 1:
            bands[index] = _box(places, box.em, median_low(column), maps.cell("text")), places
    boxes = [box for box, _ in _joined(maps, bands)]
    return [_whole(maps, box, boxes) for box in boxes]


def _joined(maps: Maps, bands: list[tuple[LineBox, Array]]) -> list[tuple[LineBox, Array]]:
    """With the words of a line as one. The longest take in the rest, which may be too short to show their angle."""
    left, found = sorted(bands, key=lambda band: -band[0].length), []
    while left:
        box, places = left.pop(0)
        while (
            index := next((k for k, band in enumerate(left) if _goes_on(maps, box, places, *band)), None)
        ) is not None:
            places = np.r_[places, left.pop(index)[1]]
            box = _box(places, box.em, box.angle, maps.cell("text"))
        found.append((box, places))
    return found


def _goes_on(maps: Maps, line: LineBox, places: Array, other: LineBox, more: Array) -> bool:
    """Level labels and printed values may be as close as words are, and stay apart. Slanted ones never lie in line."""
    step = (other.centre - line.centre) / heading(line.angle)
    gap = (abs(step.real) - (line.length + other.length) / 2) / line.em
    if abs(step.imag) > 0.4 * line.em or gap > (SLANTED_SPACE if line.angle % 90 else SPACE):
        return False
    if abs(line.angle - other.angle) > 20 and (other.length > LONG * line.em or not line.angle % 90):
        return False
    roles = [ATTRIBUTES["text_role"].index(one) for one in (("x_label", "value") if not line.angle else ("y_label",))]
    probability = maps.attribute("text_role", np.r_[places, more][::3])[:, roles].mean(axis=0)
    digit = abs(line.angle) == 90 and other.length < 1.1 * line.em  # a decimal point parts it from the rest
    if gap > (0.1 if probability.argmax() else -0.15) and probability.sum() > 0.4 and not digit:
        return False
    return bool(
        maps.at("key", np.array([line.centre + np.sign(step.real) * (line.length / 2 + 0.2 * line.em)]))[0] < 0.1
    )


def _whole(maps: Maps, box: LineBox, others: Sequence[LineBox]) -> LineBox:
    """With the letters at its ends that the network is less sure of, as on a bar or beside a line."""
    way, steps = heading(box.angle), box.em * np.arange(0, 3, 0.15)
    gains = []
    for sign in (-1, 1):
        places = box.centre + sign * way * (box.length / 2 + steps)
        probability = maps.at("text", places)
        gain = float(steps[np.argmin((probability > TRAILING) & (probability > maps.at("key", places)))])
        end = box.centre + sign * way * (box.length / 2 + gain)
        free = gain > 0.4 * box.em and not any(one is not box and _holds(one, end) for one in others)
        gains.append(gain * free)
    return replace(box, centre=box.centre + way * (gains[1] - gains[0]) / 2, length=box.length + sum(gains))


def faint_lines(maps: Maps, known: Sequence[LineBox]) -> list[LineBox]:
    """Labels that the network barely sees, such as lone pale digits. Each is in line with one that it is sure of."""
    grid, cell = maps.grid("text"), maps.cell("text")
    labels, windows, _ = components(grid > FAINT)
    found = []
    for index, window in enumerate(windows, 1):
        weights = np.where(labels[window.slices] == index, grid[window.slices], 0)
        ys, xs = np.nonzero(weights > 0.4 * weights.max())
        if len(xs) > 3 * SPECK_CELLS:
            continue
        places = (xs + 1j * ys + window.origin + (0.5 + 0.5j)) * cell
        if any(_holds(one, complex(places.mean())) for one in known):
            continue
        box = _box(places, float(np.median(maps.attribute("em", places))), 0, cell)
        beside = [
            one
            for one in known
            if not one.angle
            and min(
                abs((one.centre - box.centre).imag), abs((one.centre - box.centre).real + (one.length - box.length) / 2)
            )
            < 0.4 * one.em
        ]
        if beside or weights.max() > 2 * FAINT:
            em = min(beside, key=lambda one: abs(one.centre - box.centre)).em if beside else box.em
            found.append((float(weights.max()), replace(box, em=em, length=max(box.length, 0.6 * em))))
    return [box for _, box in sorted(found, key=lambda pair: -pair[0])[:MOST_FAINT]]


def _holds(box: LineBox, at: complex) -> bool:
    step = (at - box.centre) / heading(box.angle)
    return abs(step.real) < (box.length + box.em) / 2 and abs(step.imag) < 0.8 * box.em


def _bands(maps: Maps, mask: Array, level: float) -> Iterator[tuple[LineBox, Array]]:
    """Each with the middles of its cells. Lines that touch are parted at a higher level."""
    grid, cell = maps.grid("text"), maps.cell("text")
    labels, windows, _ = components(mask, 4)
    for index, window in enumerate(windows, 1):
        ys, xs = np.nonzero(labels[window.slices] == index)
        weights = grid[window.slices][ys, xs]
        places = (xs + 1j * ys + window.origin + (0.5 + 0.5j)) * cell
        if weights.max() < SURE or (
            len(places) < SPECK_CELLS and maps.at("marker", places).max() > 0.6 * weights.max()
        ):
            continue
        some = places[:: 1 + len(places) // 40]
        em, angle = float(np.median(maps.attribute("em", some))), _angle(maps, places, some)
        across = (places / heading(angle)).imag
        if np.ptp(across) > TALLEST_BAND * em and level < 0.85:
            yield from _bands(maps, (labels == index) & (grid > level + 0.16), level + 0.16)
        else:
            box = _box(places, em, angle, cell)
            rise = float(weights @ across / weights.sum() - (across.min() + across.max()) / 2)
            yield replace(box, centre=box.centre + 1j * rise * heading(angle)), places


def _angle(maps: Maps, places: Array, some: Array) -> float:
    """The network says which way a line reads, and a long line's own axis says exactly how it lies."""
    probability = maps.attribute("turn", some).mean(axis=0)
    spread = ((places - places.mean()) ** 2).sum()
    long = abs(spread) > 0.8 * (np.abs(places - places.mean()) ** 2).sum() and len(places) > 12
    if not long:
        return float(TURNS[int(probability.argmax())])
    axis = math.degrees(cmath.phase(spread)) / 2
    if abs(axis) > 80:
        return 90.0 if probability[TURNS.index(90)] > 2 * probability[TURNS.index(-90)] else -90.0
    if abs(axis) < (16 if len(places) < 3 * SPECK_CELLS and probability[TURNS.index(0)] > 0.8 else 8):
        return 0.0
    return float(15 * round(axis / 15)) if abs((axis + 7.5) % 15 - 7.5) < 2.5 else round(axis, 1)


def _box(places: Array, em: float, angle: float, cell: float) -> LineBox:
    way = heading(angle)
    level = places / way
    centre = complex(level.real.min() + level.real.max(), level.imag.min() + level.imag.max()) / 2
    return LineBox(centre * way, float(np.ptp(level.real)) + cell + 2 * TEXT_INSET * em, em, angle)
