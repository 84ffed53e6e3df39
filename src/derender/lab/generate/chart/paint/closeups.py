"""Close-ups of the markers of painted figures, at the scale at which the marker network sees them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from statistics import median

import numpy as np

from derender.kinds.chart.detect.channels import as_contrast
from derender.kinds.chart.detect.closeup import MARKER_PX, MOST_ZOOM
from derender.kinds.chart.detect.maps import scaled
from derender.lab.degrade import degrade, scan
from derender.lab.generate.chart.paint.figure import paint_sheet
from derender.lab.generate.chart.paint.sheet import Symbol
from derender.lab.generate.chart.paint.styles import log_uniform, mix
from derender.scene.base import Array, Colour

SIDE = 96  # of a close-up
FIGURE_SIZE, MOST_CLOSEUPS = (400, 304), 4
SWATCH = 16  # the side of a patch of a marker's colour, which is degraded with the figure; one block of a JPEG
SCANNED = 0.25  # of figures with black markers
SORT_WEIGHTS = {"scatter": 50, "lines": 22, "means": 9, "bars": 8, "boxes": 6, "steps": 1, "forest": 1, "curves": 3}


@dataclass(frozen=True, eq=False)
class Closeup:
    contrast: Array  # (3, SIDE, SIDE)
    places: Array  # of its markers, some of which lie just outside
    symbols: list[Symbol]
    sizes: Array
    inks: Array  # (markers, 3), as contrast


def _ink(symbol: Symbol, panel: Colour) -> Colour:
    if symbol.pen and (symbol.hollow or not symbol.brush):
        return symbol.pen.colour
    return mix(panel, symbol.brush.colour, symbol.brush.alpha) if symbol.brush else panel


def _degraded(pixels: Array, colours: list[Colour], rng: Random, em: float) -> tuple[Array, Array]:
    """The picture, and what became of some colours in it: the ground's, and then the markers'."""
    height, width = pixels.shape[:2]
    swatches = np.resize(np.array(colours, np.uint8), (-(-len(colours) * SWATCH // width), width // SWATCH, 3))
    whole = np.vstack([pixels, swatches.repeat(SWATCH, 0).repeat(SWATCH, 1)])
    if min(colours[0]) > 235 and max(map(max, colours[1:]), default=255) < 90 and em > 11 and rng.random() < SCANNED:
        whole = scan(whole, rng)
    whole = degrade(whole, rng, em)
    return whole[:height], whole[height + SWATCH // 2 :: SWATCH, SWATCH // 2 :: SWATCH].reshape(-1, 3)[: len(colours)]


def paint_closeups(rng: Random) -> Iterator[Closeup]:
    """A few from one figure, most of them round its markers."""
    name = rng.choices(list(SORT_WEIGHTS), list(SORT_WEIGHTS.values()))[0]
    sheet, theme = paint_sheet(rng, FIGURE_SIZE, name, log_uniform(rng, 0.9, 1.7))
    width, height = FIGURE_SIZE
    placed = list(
        {at: one for at, one in reversed(sheet.placed) if 0 < at.real < width and 0 < at.imag < height}.items()
    )
    colours = list(dict.fromkeys([theme.panel, *(_ink(one, theme.panel) for _, one in placed)]))
    pixels, shown = _degraded(sheet.pixels, colours, rng, theme.em)
    usual = median(one.size for _, one in placed) if placed else 0.5 * theme.em
    places, sizes = np.array([at for at, _ in placed], complex), np.array([one.size for _, one in placed])
    inks = as_contrast(shown[None], shown[0])[:, 0].T[[colours.index(_ink(one, theme.panel)) for _, one in placed]]
    unseen = np.ones(len(placed), bool)
    for index in range(MOST_CLOSEUPS):
        zoom = min(MARKER_PX / usual * rng.lognormvariate(0, 0.22), MOST_ZOOM)
        side, middle = math.ceil(SIDE / zoom) + 1, complex(rng.uniform(0.1, 1) * width, rng.uniform(0, 0.9) * height)
        if unseen.any() and (index or rng.random() < 0.5):
            middle = rng.choice(places[unseen].tolist()) + 0.35 * side * complex(rng.uniform(-1, 1), rng.uniform(-1, 1))
        elif index:
            return
        x, y = (
            int(max(min(at - side / 2, most - side), 0)) for at, most in ((middle.real, width), (middle.imag, height))
        )
        part = scaled(pixels[y : y + side, x : x + side], zoom)[:SIDE, :SIDE]
        hues = rng.sample(range(3), 3)
        contrast = as_contrast(part, shown[0], SIDE)[hues]
        local = (places - complex(x, y)) * zoom
        own = np.flatnonzero(np.maximum(abs(local.real - SIDE / 2), abs(local.imag - SIDE / 2)) < SIDE / 2 + 2)
        unseen[own] = False
        yield Closeup(contrast, local[own], [placed[k][1] for k in own.tolist()], zoom * sizes[own], inks[own][:, hues])
