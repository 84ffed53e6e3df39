"""The lines of text that the network marks, each read once."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from derender.kinds.chart.detect.channels import TEXT_INSET, TURNS
from derender.kinds.chart.detect.maps import Maps
from derender.scene.base import Array
from derender.scene.model import Text
from derender.vision.pixels import components
from derender.vision.text.detected import LineBox, read_line

INKED, SURE = 0.42, 0.6  # the probability of each cell of a line, and of its likeliest
MOST_LINES = 600
LONG = 2.5  # ems; a slanted line of this length shows its own angle
TALLEST_BAND = 1.05  # ems; a band that is taller is several lines that have run together


def read_words(pixels: Array, maps: Maps, ocr_model: Path | None) -> list[Text]:
    """From the top down."""
    texts = (read_line(pixels, box, ocr_model) for box in find_lines(maps)[:MOST_LINES])
    return sorted(filter(None, texts), key=lambda text: (round(text.center[1] / 4), text.center[0]))


def find_lines(maps: Maps) -> list[LineBox]:
    bands = list(_bands(maps, maps.grid("text") > INKED, INKED))
    slants = [box.angle for box, _ in bands if box.angle % 90 and box.length > LONG * box.em]
    boxes = []
    for box, places in bands:
        alike = [angle for angle in slants if angle * box.angle > 0]
        if box.angle % 90 and alike and (box.length <= LONG * box.em or abs(box.angle - median(alike)) < 8):
            box = _box(places, box.em, median(alike), maps.cell("text"))
        boxes.append(box)
    return boxes


def _bands(maps: Maps, mask: Array, level: float) -> Iterator[tuple[LineBox, Array]]:
    """Each with the middles of its cells. Lines that touch are parted at a higher level."""
    grid, cell = maps.grid("text"), maps.cell("text")
    labels, windows, _ = components(mask, 4)
    for index, window in enumerate(windows, 1):
        ys, xs = np.nonzero(labels[window.slices] == index)
        weights = grid[window.slices][ys, xs]
        if weights.max() < SURE:
            continue
        places = (xs + 1j * ys + window.origin + (0.5 + 0.5j)) * cell
        some = places[:: 1 + len(places) // 40]
        em, angle = float(np.median(maps.attribute("em", some))), _angle(maps, places, some)
        across = (places / cmath.rect(1, math.radians(angle))).imag
        if np.ptp(across) > TALLEST_BAND * em and level < 0.85:
            yield from _bands(maps, (labels == index) & (grid > level + 0.16), level + 0.16)
        else:
            box = _box(places, em, angle, cell)
            rise = float(weights @ across / weights.sum() - (across.min() + across.max()) / 2)
            yield replace(box, centre=box.centre + 1j * rise * cmath.rect(1, math.radians(angle))), places


def _angle(maps: Maps, places: Array, some: Array) -> float:
    """The network says which way a line reads, and a long line's own axis says exactly how it lies."""
    odds = maps.attribute("turn", some).mean(axis=0)
    spread = ((places - places.mean()) ** 2).sum()
    long = abs(spread) > 0.8 * (np.abs(places - places.mean()) ** 2).sum() and len(places) > 12
    if not long:
        return float(TURNS[int(odds.argmax())])
    axis = math.degrees(cmath.phase(spread)) / 2
    if abs(axis) > 80:
        return 90.0 if odds[TURNS.index(90)] > 2 * odds[TURNS.index(-90)] else -90.0
    if abs(axis) < 8:
        return 0.0
    return float(15 * round(axis / 15)) if abs((axis + 7.5) % 15 - 7.5) < 2.5 else round(axis, 1)


def _box(places: Array, em: float, angle: float, cell: float) -> LineBox:
    way = cmath.rect(1, math.radians(angle))
    level = places / way
    centre = complex(level.real.min() + level.real.max(), level.imag.min() + level.imag.max()) / 2
    return LineBox(centre * way, float(np.ptp(level.real)) + cell + 2 * TEXT_INSET * em, em, angle)
