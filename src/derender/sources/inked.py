"""Which of a file's outlines left ink. The picture decides, so it does not matter by what means one was hidden."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.scene.base import Array, Box, Colour
from derender.scene.boxes import common
from derender.sources.background import WHITE
from derender.sources.vector import Outline, Vector

MOST_PIECES = 2_000  # of a line, that are looked at one by one


def inked(vector: Vector, pixels: Array, box: Box, paper: Colour = WHITE) -> Vector:
    """Without the outlines under which the picture is bare. One that lies under another mark has that mark's ink.

    Bare is the paper's colour, or the figure's commonest if that is painted behind the outline, as a panel's is.
    """
    if not vector.outlines:
        return vector
    grounds, panel = {paper}, _commonest(pixels[window(box, 0)])
    ink = _differs(pixels, paper)
    kept = []
    for outline in vector.outlines:
        if panel not in grounds and outline.paint.fill == panel:
            grounds.add(panel)
            ink &= _differs(pixels, panel)
        if {outline.paint.fill, outline.paint.stroke} <= {None, *grounds} or _has_ink(outline, ink):
            kept.append(outline)
    return replace(vector, outlines=tuple(kept))


def window(box: Box, margin: float) -> tuple[slice, slice]:
    """The rows and columns that a box touches."""
    x0, y0 = (max(0, math.floor(edge - margin)) for edge in box[:2])
    x1, y1 = (max(0, math.ceil(edge + margin)) for edge in box[2:])
    return slice(y0, y1), slice(x0, x1)


def _differs(pixels: Array, colour: Colour) -> Array:
    return np.asarray((pixels[..., 0] != colour[0]) | (pixels[..., 1] != colour[1]) | (pixels[..., 2] != colour[2]))


def _commonest(pixels: Array) -> Colour:
    codes, counts = np.unique(pixels[::8, ::8] @ np.array([1 << 16, 1 << 8, 1]), return_counts=True)
    code = int(codes[counts.argmax()]) if len(codes) else 0xFFFFFF
    return code >> 16, code >> 8 & 255, code & 255


def _has_ink(outline: Outline, ink: Array) -> bool:
    """In its box if it is filled, and otherwise along its course."""
    paint = outline.paint
    margin = 1 + (min(paint.width, max(ink.shape)) / 2 if paint.stroke and paint.width > 0 else 0)

    def within(box: Box) -> bool:
        return bool(ink[window(common(box, paint.clip), margin)].any())

    if not np.isfinite(outline.course).all() or not within(outline.box):
        return False
    if paint.fill:
        return True
    course = np.append(outline.course, [outline.start] * outline.closed)
    cuts = max(1, min(64, MOST_PIECES // len(course)))
    places = np.interp(np.arange((len(course) - 1) * cuts + 1) / cuts, np.arange(len(course)), course).tolist()
    return any(
        within((min(a.real, b.real), min(a.imag, b.imag), max(a.real, b.real), max(a.imag, b.imag)))
        for a, b in pairwise(places)
    )
