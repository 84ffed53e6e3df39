"""The figure in a screenshot of a browser, without the window's bars and the page's own lines of text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import Window, bridged_runs, components, contrast, frame_of, runs, strongest_channel
from derender.vision.text.boxes import recognise_box

LEAST_SIZE = 300, 200
BARS_PX = 300  # how far down the address may be, on a screen of double density
FIELD_PX, FIELD_SHARE = (16, 90), (0.25, 0.96)  # its field's height, and its share of the width
INK_LEVELS = 12
_ADDRESS = re.compile(r"(^|\s)(\w+:/+\S|localhost|[\w-]{2,}\.[a-z]{2,6}(/|$|\s)|\d+\.\d+\.\d+\.\d+[:/])")


def figure_in_window(pixels: Array, ocr_model: Path | None) -> Window | None:
    """None unless there is an address in a field of its own, on a bar that spans the picture."""
    height, width = pixels.shape[:2]
    if width < LEAST_SIZE[0] or height < LEAST_SIZE[1]:
        return None
    top = pixels[: min(BARS_PX, height // 2)]
    seams = _seams(top)
    if not len(seams):
        return None
    for field in _fields(top[: seams[-1] + 1]):
        under = seams[(seams >= field.y1) & (seams <= field.y1 + 2 * field.shape[0])]  # a bar of bookmarks may follow
        if len(under) and _holds_address(pixels, field, ocr_model):
            page = _without_sides(pixels, Window(0, int(under[-1]) + 2, width, height))
            return _figure(pixels, page, field.shape[0] / 2)
    return None


def _seams(pixels: Array) -> Array:
    """The rows at which the colour changes right across."""
    sample = np.ascontiguousarray(pixels[:, :: 1 + pixels.shape[1] // 100])
    return np.flatnonzero((strongest_channel(cv2.absdiff(sample[1:], sample[:-1])) > 3).mean(axis=1) > 0.93) + 1


def _fields(top: Array) -> Iterator[Window]:
    _, patches, areas = components(contrast(top) <= 3, 4)
    for patch, area in zip(patches, areas, strict=True):
        height, width = patch.shape
        sized = FIELD_PX[0] <= height <= FIELD_PX[1] and FIELD_SHARE[0] < width / top.shape[1] < FIELD_SHARE[1]
        if sized and area > 0.5 * height * width and min(patch.x0, patch.y0, top.shape[1] - patch.x1) > 2:
            yield patch


def _holds_address(pixels: Array, field: Window, ocr_model: Path | None) -> bool:
    height = field.shape[0]
    inside = field._replace(x0=field.x0 + height // 3, x1=field.x1 - height // 3).grown(-2)
    start, end = max(bridged_runs(_ink(pixels[inside.slices]).max(axis=0), height // 2), key=np.ptp, default=(0, 0))
    if end - start < 2 * height:
        return False
    middle = inside.x0 + (start + end) / 2, (field.y0 + field.y1) / 2
    readings = recognise_box(pixels, middle, end - start + 2, inside.shape[0], 0, ocr_model)
    return bool(readings and _ADDRESS.search(readings[0].text))


def _ink(pixels: Array) -> Array:
    """What differs from the colour at its rim."""
    background = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    return np.asarray(strongest_channel(cv2.absdiff(pixels, np.full_like(pixels, background))) > INK_LEVELS)


def _without_sides(pixels: Array, page: Window) -> Window:
    """Scroll bars, side panels and a status bar."""
    height, width = page.shape
    columns, rows = _seams(pixels[page.slices].swapaxes(0, 1)), _seams(pixels[page.slices])
    left, right = max([0, *(columns[columns < 0.25 * width] + 1)]), min([width, *(columns[columns > 0.75 * width] - 1)])
    return Window(int(left), page.y0, int(right), page.y0 + int(min([height, *(rows[rows > 0.85 * height] - 1)])))


def _figure(pixels: Array, page: Window, size: float) -> Window | None:
    """`size` is about that of the page's type."""
    ink = _ink(pixels[page.slices])
    if not ink.any():
        return None
    margin, strips = int(ink.max(axis=0).argmax()), runs(ink.max(axis=1)).tolist()

    def is_prose(top: int, bottom: int) -> bool:
        """One line of letters from the page's margin. A table's row has gaps, a title is centred, a bar is solid."""
        strip = ink[top:bottom]
        words = bridged_runs(strip.max(axis=0), bottom - top)
        if bottom - top >= 3 * size or len(words) != 1 or words[0][0] > margin + 0.25 * size:
            return False
        patch = np.ones((max(4, round(0.6 * len(strip))), max(5, round(0.35 * len(strip)))), np.uint8)
        flat = strip & (contrast(pixels[page.slices][top:bottom]) < 2 * INK_LEVELS)
        return not cv2.erode(flat.view(np.uint8), patch, borderValue=(0,)).any()

    drawn = [strip for strip in strips if not is_prose(*strip)] or strips
    top, bottom = drawn[0][0], drawn[-1][1]
    columns = np.flatnonzero(ink[top:bottom].max(axis=0))
    found = Window(int(columns[0]), top, int(columns[-1]) + 1, bottom)
    above, below = (
        max([0, *(b for _, b in strips if b <= top)]),
        min([len(ink), *(a for a, _ in strips if a >= bottom)]),
    )
    if not _has_own_background(pixels[page.slices][found.slices]):
        found = found.grown(round(2 * size)).within(frame_of(ink)._replace(y0=above + bool(above), y1=below - 1))
    return Window(found.x0 + page.x0, found.y0 + page.y0, found.x1 + page.x0, found.y1 + page.y0)


def _has_own_background(pixels: Array, depth: int = 4) -> bool:
    """Whether it is a picture with a margin of another colour than the page's."""
    ink = _ink(pixels)
    return bool(min(ink.shape) > 4 * depth and ink.sum() == ink[depth:-depth, depth:-depth].sum() < 0.5 * ink.size)
