"""Cutting letters from the lines of their own colour that they touch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.blobs import Blob, Blobs
from derender.vision.pixels import Window, components, grow
from derender.vision.text.marks import Mark, is_figure, is_stroke, same_ink

RULE_LENGTH = 1.8  # glyph heights; no letter has a straight stroke this long
MOST_SLANTED_PIXELS = 60_000  # in one picture; the search for slanted lines costs a microsecond for each


def cut_marks(blobs: Blobs, seeds: Sequence[Mark]) -> list[Mark]:
    """What is left of line drawings without their long lines, where that is as big as the glyphs in `seeds`."""
    height = float(median(mark.sides[1] if mark.sides[1] < 2.3 * mark.sides[0] else mark.sides[0] for mark in seeds))
    inks = list({mark.blobs[0].layer: mark for mark in seeds}.values())
    palette = blobs.layers.palette
    marks: list[Mark] = []
    budget = MOST_SLANTED_PIXELS
    for blob in blobs.all:
        if blob.size < 2.2 * height or blob.girth > 0.5 * height or min(blob.window.shape) < 0.6 * height:
            continue
        background = blobs.background(blob)
        whole = Mark([blob], background, palette[blob.layer] - palette[background])
        if not is_figure(blob) or not any(same_ink(whole, mark) for mark in inks):
            continue
        rules = _level_rules(blob.mask, height)
        left = int(np.count_nonzero(blob.mask & ~rules))
        if left < 1.5 * height:
            continue
        if left <= budget:
            budget -= left
            rules |= _slanted_rules(blob.mask & ~rules, height, blob.girth)
        for piece in _pieces(blob, rules, height):
            mark = Mark([piece], background, whole.ink, cut_from=blob)
            if mark.lettered and mark.penned and is_stroke(piece):
                marks.append(mark)
    return marks


def _level_rules(mask: Array, height: float) -> Array:
    length = int(RULE_LENGTH * height) | 1
    pixels, border = mask.view(np.uint8), {"borderType": cv2.BORDER_CONSTANT, "borderValue": (0,)}
    kernels = np.ones((1, length), np.uint8), np.ones((length, 1), np.uint8)
    across, down = (cv2.morphologyEx(pixels, cv2.MORPH_OPEN, kernel, **border) for kernel in kernels)  # type: ignore[call-overload]
    return np.asarray(across | down).view(bool)


def _slanted_rules(mask: Array, height: float, girth: float) -> Array:
    """Straight runs at any angle. A wide arc is made of them too."""
    length = RULE_LENGTH * height
    found = cv2.HoughLinesP(
        mask.astype(np.uint8), 1, np.pi / 120, int(0.5 * length), minLineLength=length, maxLineGap=1
    )
    rules = np.zeros(mask.shape, np.uint8)
    if found is not None:
        cv2.polylines(rules, list(found.reshape(-1, 2, 2)), False, (1,), 1 if girth < 1.3 else 2)
    return np.asarray(rules.view(bool) & mask)


def _pieces(blob: Blob, rules: Array, height: float) -> list[Blob]:
    labels, windows, areas = components(blob.mask & ~rules)
    x0, y0 = blob.window[:2]
    pieces = []
    for number, (window, area) in enumerate(zip(windows, areas.tolist(), strict=True), 1):
        if 0.55 * height <= window.shape[0] <= 1.7 * height and window.shape[1] <= 8 * height and area >= 1.3 * height:
            placed = Window(window.x0 + x0, window.y0 + y0, window.x1 + x0, window.y1 + y0)
            pieces.append(Blob(-1, blob.layer, placed, labels[window.slices] == number, area, blob.parent))
    return pieces


def with_cuts(blobs: Blobs, marks: Sequence[Mark]) -> Blobs:
    """New blobs in which each of `marks` is apart from the blob that it was cut from. Its piece gets its index.

    Every other blob keeps its index, and what is left of a cut blob keeps that blob's.
    """
    if not marks:
        return blobs
    index = blobs.index.copy()
    result = [replace(blob, neighbours=set(blob.neighbours)) for blob in blobs.all]
    for mark in marks:
        assert mark.cut_from is not None
        piece, rest = mark.blobs[0], result[mark.cut_from.index]
        piece.index = len(result)
        result.append(piece)
        index[piece.window.slices][piece.mask] = piece.index
        if rest.mask is mark.cut_from.mask:
            rest.mask = rest.mask.copy()
        rest.mask[piece.window.inside(rest.window)] &= ~piece.mask
        rest.area -= piece.area
    for number in sorted({mark.cut_from.index for mark in marks if mark.cut_from}):
        _tighten(result[number])
    for mark in marks:
        _link(mark.blobs[0], result, index, blobs.layers.frame)
    for blob in result:
        blob.parent = blob.parent and result[blob.parent.index]
    return Blobs(blobs.layers, result, index)


def _tighten(blob: Blob) -> None:
    x, y, width, height = cv2.boundingRect(blob.mask.view(np.uint8))
    x0, y0 = blob.window.x0 + x, blob.window.y0 + y
    blob.window, blob.mask = Window(x0, y0, x0 + width, y0 + height), blob.mask[y : y + height, x : x + width].copy()


def _link(piece: Blob, blobs: list[Blob], index: Array, frame: Window) -> None:
    around = index[piece.window.grown(1).within(frame).slices]
    for other in np.unique(around[grow(around == piece.index)]).tolist():
        if other >= 0 and other != piece.index:
            piece.neighbours.add(other)
            blobs[other].neighbours.add(piece.index)
