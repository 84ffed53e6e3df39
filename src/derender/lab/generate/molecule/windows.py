"""The molecule network's examples: square windows on drawings, after printing and scanning have degraded them."""

from __future__ import annotations

import cmath
from functools import lru_cache
from random import Random

import cv2
import numpy as np

from derender.kinds.molecule.network.channels import BOND_PX
from derender.lab.degrade import add_noise, compress
from derender.lab.generate.chart.paint.figure import paint as paint_chart
from derender.lab.generate.molecule.marks import Marks
from derender.lab.generate.molecule.painter import Painter
from derender.lab.generate.molecule.renderers import RENDERERS, marks_of
from derender.lab.generate.molecule.sketches import Skeleton, prepared, skeleton_of
from derender.scene.base import Array

SIDE = 160
# Making a molecule costs more than painting it, so a run draws on a stock, in a new style each time.
SKELETONS, RENDERINGS = 8000, 1500


@lru_cache(2 * SKELETONS)
def _skeleton(seed: str) -> Skeleton:
    rng = Random(seed)
    return skeleton_of(prepared(rng, perspective=rng.random() < 0.07))


@lru_cache(2 * RENDERINGS)
def _rendered(seed: str) -> tuple[Array, Marks, float]:
    """A picture by RDKit or Indigo, its marks, and its bond length."""
    rng = Random(seed)
    render = rng.choice(list(RENDERERS.values()))
    while True:
        molecule = prepared(rng)
        rendering = render(molecule, rng)
        if marks := marks_of(molecule, rendering):
            at = rendering.places
            lengths = [abs(at[bond.GetBeginAtomIdx()] - at[bond.GetEndAtomIdx()]) for bond in molecule.GetBonds()]
            return rendering.grey, marks, float(np.median(lengths))


def _window_on_rendering(seed: str, rng: Random, bond: float) -> tuple[Array, Marks]:
    grey, marks, drawn = _rendered(seed)
    factor, zoom = cmath.rect(bond / drawn, rng.gauss(0, 0.015)), 2
    shift = complex(rng.uniform(0.3, 0.7), rng.uniform(0.3, 0.7)) * SIDE - rng.choice(marks.spans).start * factor
    # OpenCV puts a pixel's centre on whole numbers.
    turn, move = factor * zoom, (shift + factor * (0.5 + 0.5j)) * zoom - (0.5 + 0.5j)
    matrix = np.array([[turn.real, -turn.imag, move.real], [turn.imag, turn.real, move.imag]])
    return cv2.warpAffine(grey, matrix, (SIDE * zoom,) * 2, borderValue=(255,)), marks.mapped(factor, shift)


def print_and_scan(grey: Array, rng: Random, zoom: float, line_px: float) -> Array:
    """Ink spreads or wears thin, and a scanner leaves only black and white. The rest is as a screen shows it."""
    if rng.random() < 0.6 and line_px * zoom > 0.9:
        grey = cv2.GaussianBlur(grey, (0, 0), max(0.3, zoom * rng.triangular(0.1, 0.75, 0.2)))
        darkest = max(float(grey.min()), 255 * (1 - min(1, line_px / 1.2)))
        if rng.random() < 0.5:
            grey = add_noise(grey, rng.uniform(3, 14), rng)
        level = darkest + (225 - darkest) * rng.uniform(0.45, 0.85)
        grey = cv2.threshold(grey, level, 255, cv2.THRESH_BINARY)[1]
        for colour, counts in ((0, (0, 0, 0, 3, 15)), (255, (0, 0, 0, 0, 120))):
            for _ in range(rng.choice(counts)):
                at = rng.randrange(len(grey)), rng.randrange(len(grey))
                cv2.circle(grey, at, round(rng.uniform(0, 0.8) * zoom), (colour,), -1)
    elif rng.random() < 0.3:
        grey = compress(grey, rng.randint(30, 90))[..., 0]
    return grey


def window(stock: str, rng: Random) -> tuple[Array, Marks]:
    """The ink, (SIDE, SIDE) from 0 to 1, and its truth. Windows of one `stock` share their molecules."""
    bond, choice, line_px = BOND_PX * rng.triangular(0.66, 1.45, 1), rng.random(), 1.2
    if choice < 0.015:
        grey, marks = cv2.cvtColor(paint_chart(rng, (2 * SIDE,) * 2)[0], cv2.COLOR_RGB2GRAY), Marks(glyphs_known=False)
    elif choice < 0.18:
        grey, marks = _window_on_rendering(f"{stock} {rng.randrange(RENDERINGS)}", rng, bond)
    else:
        painter = Painter(rng, SIDE, rng.choice((rng.uniform(0.62, 1.2), 1.5, 2, 2)), bond)
        if choice < 0.2:
            painter.stranger()
        elif choice < 0.22:
            painter.prose()
        else:
            painter.molecule(_skeleton(f"{stock} {rng.randrange(SKELETONS)}"))
        grey, marks, line_px = painter.grey, painter.marks, painter.pen.width
    if len(grey) >= SIDE or rng.random() < 0.45:
        grey = print_and_scan(grey, rng, len(grey) / SIDE, line_px)
    enlarging = rng.choice((cv2.INTER_CUBIC, cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_NEAREST_EXACT))
    grey = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA if len(grey) > SIDE else enlarging)
    return (255 - grey).astype(np.float32) * (rng.choice((1, 1, 1, rng.uniform(0.45, 1))) / 255), marks
