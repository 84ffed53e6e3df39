"""The stock of parts that pages are pasted up from. Each is painted once in a process, from its name alone."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from random import Random

import cv2
import numpy as np

from derender.lab.generate.chart.paint import figure, words
from derender.lab.generate.chart.paint.sheet import Pen, corners
from derender.lab.generate.chart.paint.styles import mix
from derender.lab.generate.graph.paint import strangers
from derender.lab.generate.graph.paint.any import NOTATIONS, paint
from derender.lab.generate.graph.paint.canvas import Canvas, Rect
from derender.lab.generate.graph.paint.look import Look
from derender.lab.generate.pages.pictures import paint_picture
from derender.lab.generate.pages.sheets import BLACK, EM, WHITE, Tile, ink_box, light_theme, trimmed
from derender.lab.generate.pages.sketches import paint_bare_bars, paint_collage, paint_traces, paint_tree
from derender.lab.generate.pages.typeset import paint_legend, paint_listing, paint_prose, paint_table
from derender.scene.base import Array

STEP = 1.3  # between the sizes that are kept; a part is stretched by less to fit its place
GRAPHS, GRAPH_SIDE_PX = 450, 420


@dataclass(frozen=True, eq=False)
class Part:
    pixels: Array
    plot: tuple[int, int, int, int] | None = None  # a chart's plot area


def _chart(rng: Random, ems: complex) -> Part:
    if rng.random() < 0.1:
        return Part(rng.choice((paint_traces, paint_bare_bars))(rng, ems))
    more = {"heat map": 7, "histogram": 2.5, "forest": 4 * (min(ems.real, ems.imag) > 26), "curves": 1.5}
    weights = [one.weight * more.get(name, 1) for name, one in figure.SORTS.items()]
    sort = rng.choices(list(figure.SORTS.values()), weights)[0]
    tile, theme = Tile(ems), light_theme(rng, rng.random() < sort.web / 2)
    titled = ems.imag > 14 and rng.random() < 0.3
    figure.paint_chart(tile, rng, theme, sort, (0, 1.8 * EM * titled, tile.extent.real, tile.extent.imag))
    x, y, width, height = (4 * edge for edge in cv2.boundingRect(tile.labels.coarse[0]))
    if titled:
        tile.write(words.phrase(rng, 1, 4), complex(x + width / 2, EM), theme.font, "title")
    if width and rng.random() < 0.2:  # the full frame of matplotlib, R and ROOT
        tile.stroke(corners((x, y, x + width, y + height)), Pen(BLACK, rng.uniform(0.6, 1.1)), closed=True)
    if width and not sort.filled and rng.random() < 0.12:
        _rule_densely(tile, rng, (x, y, x + width, y + height))
    x0, y0, x1, y1 = ink_box(pixels := tile.pixels)
    plot = max(x - x0, 0), max(y - y0, 0), min(x + width, x1) - x0, min(y + height, y1) - y0
    return Part(pixels[y0:y1, x0:x1].copy(), plot if min(width, height) > 4 * EM else None)


def _rule_densely(tile: Tile, rng: Random, box: tuple[int, int, int, int]) -> None:
    """The dark linear or logarithmic grid of a datasheet."""
    pen = Pen(mix(BLACK, WHITE, rng.choice((0, 0, 0.5))), rng.uniform(0.4, 1))
    tile.stroke(corners(box), Pen(BLACK, 1.3), closed=True)
    for low, high, start, end, way in ((box[0], box[2], box[1], box[3], 1), (box[1], box[3], box[0], box[2], 1j)):
        decades = rng.choice((0, 0, 2, 3, 4))
        logarithmic = (np.arange(decades)[:, None] + np.log10(np.arange(1, 10))).ravel() / max(decades, 1)
        for share in (logarithmic if decades else np.linspace(0, 1, rng.randint(6, 16))).tolist():
            tile.stroke([way * (low + share * (high - low)) + 1j / way * along for along in (start, end)], pen)


def _light_look(rng: Random) -> Look:
    while min((look := Look(Random(rng.random()), True)).ground) < 250:
        pass
    return look


def _by_stranger(rng: Random, ems: complex, painters: tuple[Callable[[Canvas, Look, Rect], None], ...]) -> Part:
    look = _light_look(rng)
    room, margin = ems * look.em * min(1, 30 / abs(ems)), 3 * look.em * (1 + 1j)
    canvas = Canvas(room + 2 * margin, WHITE)
    rng.choice(painters)(canvas, look, Rect.between(margin, margin + room))
    return Part(trimmed(canvas.picture()))


def _other(rng: Random, ems: complex) -> Part:
    return _by_stranger(rng, ems, strangers.SCHEMATICS) if rng.random() < 0.1 else Part(paint_picture(rng, ems))


# For each class: its painter, how many are kept of each size, and the least and the most ems of a side.
_STOCK: dict[str, tuple[Callable[[Random, complex], Part], int, complex, complex]] = {
    "chart": (_chart, 90, 17 + 15j, 62 + 48j),
    "table": (lambda rng, ems: Part(paint_table(rng, ems)), 16, 14 + 5j, 80 + 62j),
    "listing": (lambda rng, ems: Part(paint_listing(rng, ems)), 8, 18 + 8j, 62 + 37j),
    "tree": (lambda rng, ems: Part(paint_tree(rng, ems)), 8, 14 + 12j, 62 + 62j),
    "collage": (lambda rng, ems: Part(paint_collage(rng, ems)), 16, 17 + 8j, 80 + 48j),
    "other": (_other, 44, 8 + 6j, 62 + 48j),
    "drawing": (lambda rng, ems: _by_stranger(rng, ems, strangers.DRAWINGS), 25, 14 + 14j, 28 + 28j),
    "legend": (lambda rng, ems: Part(paint_legend(rng, ems)), 20, 6 + 2.2j, 48 + 14j),
    "prose": (lambda rng, ems: Part(paint_prose(rng, ems)), 16, 14 + 62j, 80 + 62j),
}


@cache
def _stocked(name: str, across: int, down: int, index: int) -> Part:
    return _STOCK[name][0](Random(f"{name} {across} {down} {index}"), complex(STEP**across, STEP**down))


@cache
def _graph(index: int) -> Part:
    pixels = trimmed(paint(NOTATIONS[index % len(NOTATIONS)], index, wild=index % 3 > 0).canvas.picture())
    scale = min(1, GRAPH_SIDE_PX / max(pixels.shape))
    return Part(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def pick_part(rng: Random, name: str, ems: complex) -> Part:
    """One of about that size. Diagrams take their own shapes, so the likest of a few is given."""
    name = rng.choices(("graph", "collage", "tree"), (5, 4, 1.3))[0] if name == "graph" else name
    if name == "graph":
        parts = [_graph(rng.randrange(GRAPHS)) for _ in range(5)]
        return min(parts, key=lambda one: abs(math.log(one.pixels.shape[1] / len(one.pixels) * ems.imag / ems.real)))
    _, count, least, most = _STOCK[name]
    sides = np.clip([ems.real, ems.imag], [least.real, least.imag], [most.real, most.imag])
    across, down = (round(math.log(side, STEP)) for side in sides)
    return _stocked(name, across, down, rng.randrange(count))
