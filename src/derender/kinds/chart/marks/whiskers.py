"""Error bars: thin stems that leave a marker or the end of a bar, with or without caps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from derender.kinds.chart.marks.model import Mark
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import runs
from derender.vision.plotted.tints import mixture

STEM_LEVELS = 22.0  # RGB distance of a stem from what lies on both sides of it
TIP_PX = 3.5  # how far the point of a triangle or a diamond may stand out
OFF_LINE_PX = 2.5  # how far a stem's end must be from the edge of its marker's line
LEAST_SHARE = 0.4  # of a series' marks that have whiskers, if any really has


def with_whiskers(
    plot: Plot,
    marks: Sequence[Mark],
    ways: Sequence[complex],
    clear: float,
    colour: Array | None = None,
    line_width: float = 0,
) -> tuple[Mark, ...]:
    """`ways` are the directions to look in, and `clear` how far a mark's own ink goes. `colour` is a marker's.

    With a `line_width` the marks are joined, and a line that leaves one steeply is no stem.
    """
    result = list(marks)
    for way in ways:
        reaches = [[stem_length(plot, mark.at, sign * way, clear, colour) for sign in (1, -1)] for mark in marks]
        for k, pair in enumerate(reaches if line_width else ()):
            steps = [other.at - marks[k].at for other in marks[max(0, k - 1) : k + 2] if other.at != marks[k].at]
            right_across = sum(pair) > 0.9 * (plot.frame[3] - plot.frame[1])  # what is left of a grid line
            for side, sign in enumerate((1, -1)):
                aside = [sign * way * pair[side] * abs(step) / step for step in steps]
                if (
                    right_across
                    or pair[side] < clear + TIP_PX
                    or any(z.real > 0 and abs(z.imag) < line_width / 2 + OFF_LINE_PX for z in aside)
                ):
                    pair[side] = 0.0
        if sum(any(pair) for pair in reaches) < max(1, LEAST_SHARE * len(marks)) or (
            len(marks) > 1 and sum(any(p) for p in reaches) < 2
        ):
            continue
        sides = [sum(bool(pair[k]) for pair in reaches) for k in (0, 1)]
        for index, (mark, pair) in enumerate(zip(marks, reaches, strict=True)):
            ends = [
                mark.at + sign * way * reach
                for sign, reach, count in zip((1, -1), pair, sides, strict=True)
                if reach and count > 0.25 * max(sides)
            ]
            result[index] = replace(result[index], whiskers=(*result[index].whiskers, *ends))
    return tuple(result)


def stem_length(
    plot: Plot, start: complex, way: complex, clear: float, colour: Array | None = None, gap: int = 0
) -> float:
    """To the middle of the cap, or to the end of the stem. 0 if there is none."""
    reach = max(3, round(0.25 * plot.size + plot.blur))
    strip = _strip(plot.pixels, start, way, reach + 2)
    if len(strip) < clear + 3:
        return 0.0
    shown, lean = _stem(strip, round(clear) + 1)
    if colour is not None:
        own = mixture(strip[:, reach + 2 + lean], plot.ground, colour)[1] < 35 + plot.noise
        grey = np.ptp(strip[:, reach + 2 + lean] - plot.ground, axis=1) < 30
        shown = shown * (own | grey)
    first = int(clear + 1)
    level = float(np.sort(shown[first : first + 5])[-2])
    if level < STEM_LEVELS + plot.noise:
        return 0.0
    inked = np.linalg.norm(strip[:, reach + 2 + lean] - plot.ground, axis=1) > STEM_LEVELS
    end = _stem_end(shown > 0.33 * level, inked, first, max(gap, 2), 1.2 * plot.size)
    if end < first + 2:
        return 0.0
    cap = _cap(strip, end, reach + 2 + lean, reach)
    return cap or end - 1 + float(np.minimum(shown[end - 1 : end + 1] / np.median(shown[first:end]).clip(1), 1).sum())


def _strip(pixels: Array, start: complex, way: complex, half: int) -> Array:
    """(length, 2 half + 1, 3): row k covers k to k + 1 from `start`, and the middle column runs through it."""
    height, width = pixels.shape[:2]
    room = {1: width - start.real, -1: start.real, 1j: height - start.imag, -1j: start.imag}[way]
    side = abs(way.imag) + 1j * abs(way.real)
    middle = complex(int(start.real) + 0.5, start.imag) if way.imag else complex(start.real, int(start.imag) + 0.5)
    first = middle + 0.5 * way - half * side - (0.5 + 0.5j)
    matrix = np.array([[side.real, way.real, first.real], [side.imag, way.imag, first.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = 2 * half + 1, max(1, int(room))
    return cv2.warpAffine(pixels, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)


def _stem(strip: Array, first: int) -> tuple[Array, int]:
    """How far the middle of each row stands out from both its sides, in the column where it does most."""
    half = strip.shape[1] // 2
    options = []
    for lean in (0, -1, 1):
        middle = strip[:, half + lean]
        left, right = middle - strip[:, 1 + lean], middle - strip[:, lean - 2]
        shown = np.minimum(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1)) * (
            (left * right).sum(axis=1) > 0
        )
        options.append((float(shown[first : first + 7].sum()), shown, lean))
    return max(options, key=lambda option: option[0])[1:]


def _stem_end(shown: Array, inked: Array, first: int, gap: int, crossing: float) -> int:
    """One past its last row. It may pass behind other ink, if it comes out again."""
    end = first
    for start, stop in runs(shown[first:]).tolist():
        start, stop = start + first, stop + first
        passed = start - end <= crossing and inked[end:start].all() and stop - start >= 2
        if not passed and (start - end > gap or (end > first and stop - start < 2)):
            break
        end = stop
    return end


def _cap(strip: Array, end: int, middle: int, reach: int) -> float:
    """The middle of a short line across the stem's end, or 0."""
    start, stop = max(0, end - 3), min(len(strip), end + reach + 3)
    wings = strip[start:stop, [max(0, middle - reach + 1), min(middle + reach - 1, strip.shape[1] - 1)]]
    if len(wings) < 5:
        return 0.0
    lined = np.minimum(np.linalg.norm(wings - wings[0], axis=2), np.linalg.norm(wings - wings[-1], axis=2)).min(axis=1)
    if lined.max() < 2 * STEM_LEVELS:
        return 0.0
    weights = np.where(lined > 0.2 * lined.max(), lined, 0)
    return start + 0.5 + float(weights @ np.arange(len(weights)) / weights.sum())


def on_bars(plot: Plot, bars: Sequence[Mark]) -> list[Mark]:
    """A whisker stands out from a bar's end, and may go into the bar as well, where hatching can pass for one."""
    clear = 1 + 0.05 * plot.size
    steps = [bar.at - (bar.base or 0) for bar in bars]
    ways = [complex(round(way.real), round(way.imag)) for way in (step / abs(step) if step else 1 for step in steps)]
    outs = [
        stem_length(plot, bar.at, way, clear) if bar.breadth >= 6 else 0.0 for bar, way in zip(bars, ways, strict=True)
    ]
    if sum(map(bool, outs)) < max(min(2, len(bars)), LEAST_SHARE * len(bars)):
        return _inside(plot, bars, ways, clear)
    result = []
    for bar, way, out in zip(bars, ways, outs, strict=True):
        into = stem_length(plot, bar.at, -way, clear) if out else 0.0
        if bar.look and bar.look.hatched and abs(into - out) > 0.15 * out + 1.5:
            into = 0.0
        result.append(replace(bar, whiskers=tuple(bar.at + way * reach for reach in (out, -into) if reach)))
    return result


def _inside(plot: Plot, bars: Sequence[Mark], ways: Sequence[complex], clear: float) -> list[Mark]:
    """Whiskers that only go into their bars. Nearly all must have one, and not as far as a grid line would."""
    if any(bar.breadth < 12 or (bar.look and bar.look.hatched) for bar in bars):
        return list(bars)
    reaches = [stem_length(plot, bar.at, -way, clear) for bar, way in zip(bars, ways, strict=True)]
    reaches = [
        reach * (0.6 * plot.size < reach < abs(bar.at - (bar.base or 0)) - 3)
        for bar, reach in zip(bars, reaches, strict=True)
    ]
    if sum(map(bool, reaches)) < max(2, 0.7 * len(bars)):
        return list(bars)
    return [
        replace(bar, whiskers=(bar.at - way * reach,) * bool(reach))
        for bar, way, reach in zip(bars, ways, reaches, strict=True)
    ]
