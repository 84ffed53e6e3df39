"""From labels to the ticks or grid lines that they stand at, which are ten times as exact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import cv2
import numpy as np

from derender.kinds.chart.page import Page, box_window
from derender.scene.base import Array, Box
from derender.scene.boxes import span
from derender.vision.plotted.rules import peaks
from derender.vision.plotted.tints import distance

TICK_REACH = 3.0  # text heights from the labels, within which their ticks lie
OFFSET_REACH = 1.3  # text heights; some programs set a label above its grid line
MINOR_COUNT, MINOR_REACH = 2.5, 0.3  # ticks to a label from which they are minor ones, and their reach in text heights
SEEN_BONUS = 0.2  # the most that marks gain by lying at the network's ticks, where the labels do not
LEAST_FOUND = 0.55  # of the ticks; bars and lines hide the rest
CRISP_PX = 0.42
MOST_STRAY_PX = 1.1  # from a straight fit; programs round a tick to a whole pixel


def find_ticks(
    page: Page, places: Sequence[float], gutter: Box, horizontal: bool, size: float, minors: bool = True
) -> Array | None:
    """The pixel of the tick at each of `places`, NaN where it does not show. None if there are no ticks.

    `places` come from a scale through the labels, so the ticks are on a straight line against them.
    Without `minors`, only major ticks and grid lines count.
    """
    wanted = np.array(places)
    pitch = float(np.abs(np.diff(wanted)).min()) if len(wanted) > 1 else 4 * size
    best, most, seen = None, 0.0, _tick_probability(page, gutter, horizontal, size)
    places_seen = np.arange(len(seen)) + 0.5
    labelled = float(np.interp(wanted, places_seen, seen).mean())
    for found, short in _candidates(page, wanted, gutter, horizontal, size):
        gaps = found[None, :] - wanted[:, None]
        # Among minor ticks there is one near any place, so they can only refine the labels' own.
        minor = np.count_nonzero((found > wanted.min()) & (found < wanted.max())) > MINOR_COUNT * (len(wanted) - 1)
        if (minor and not minors) or (short and best is not None):
            continue
        offsets = gaps[np.abs(gaps) <= min((MINOR_REACH if minor or short else OFFSET_REACH) * size, 0.48 * pitch)]
        for offset in np.unique(np.rint(offsets)).tolist():
            matched = _matched(wanted, found, offset, min(1.5 + 0.2 * size, 0.3 * pitch), size)
            held = ~np.isnan(matched)
            if held.sum() < max(2 + short, (0.8 if short else LEAST_FOUND) * len(wanted)):
                continue
            stray = float(np.std(_off_line(wanted, matched, held)[held]))
            drift = float(np.mean(np.abs(matched[held] - wanted[held])))
            score = held.mean() - 0.35 * drift / size - 0.1 * stray - 0.1 * (1 - held.sum() / len(found))
            score += min(SEEN_BONUS, float(np.interp(matched[held], places_seen, seen).mean()) - labelled)
            if score > max(most, 0.75 if held.sum() < 3 else 0.35):
                best, most = matched, score
                if held.all() and stray < 0.5 and drift < 0.12 * size + 0.3:
                    return best
    return best


def _tick_probability(page: Page, gutter: Box, horizontal: bool, size: float) -> Array:
    """For each pixel along an axis, the network's probability of a tick there, near the labels."""
    probability = page.maps.image("x_tick").T if horizontal else page.maps.image("y_tick")
    low, high = span(gutter, not horizontal)
    near = probability[:, max(0, int(low - TICK_REACH * size)) : int(high + TICK_REACH * size) + 1]
    return np.asarray(near.max(axis=1, initial=0) / 255)


def _off_line(xs: Array, ys: Array, held: Array) -> Array:
    """Each y's residual from the least-squares line through the pairs that are held."""
    dx, dy = xs - xs[held].mean(), ys - ys[held].mean()
    return np.asarray(dy - dx * (dx[held] @ dy[held]) / max(float(dx[held] @ dx[held]), 1e-9))


def _matched(wanted: Array, found: Array, offset: float, slack: float, size: float) -> Array:
    nearest = found[np.abs(found[None, :] - wanted[:, None] - offset).argmin(axis=1)]
    held = np.abs(nearest - wanted - offset) <= slack
    while held.sum() > 2:
        strays = np.abs(_off_line(wanted, nearest, held)) * held
        if strays.max() <= max(MOST_STRAY_PX, 0.09 * size):
            break
        held[strays.argmax()] = False
    return np.where(held, nearest, np.nan)


def _candidates(page: Page, wanted: Array, gutter: Box, horizontal: bool, size: float) -> Iterator[tuple[Array, bool]]:
    """Sets of places along the axis: of grid lines on either side of the labels, and of ticks at each distance.

    With each, whether its ticks are one pixel long. Those come last, since the edges of letters look the same.
    """
    ridges = page.ridges(horizontal)
    start, end = max(0, int(wanted.min() - 2 * size)), int(wanted.max() + 2 * size) + 1
    band = ridges[start:end].copy()
    for text in page.texts:
        x0, y0, x1, y1 = box_window(text.box).within(page.window)
        along, across = ((x0, x1), (y0, y1)) if horizontal else ((y0, y1), (x0, x1))
        if text.height > 0.6 * size and text.text:
            band[max(0, along[0] - start) : max(0, along[1] - start), slice(*across)] = 0
    low, high = (int(np.clip(edge, 0, band.shape[1])) for edge in span(gutter, not horizontal))
    least = 3 + 0.5 * page.quality.noise
    seen = set()
    for side in (band[:, :low], band[:, high:]):
        if side.shape[1] > 4 * size:
            shown, levels = (_row_means(one) for one in ((side >= least).view(np.uint8), np.minimum(side, 60)))
            profile = np.where(shown > 0.12, levels, 0)
            if len(found := peaks(profile, 0.3) + start) > 1:
                yield found, False
    reach = int(TICK_REACH * size)
    columns = (
        *range(max(0, low - reach), min(low + 3, band.shape[1])),
        *range(max(0, high - 4), min(high + reach, band.shape[1] - 1)),
    )
    for length, column in (*product([2], columns), *((1, one) for one in columns if not low - 3 <= one < high + 3)):
        profile = np.minimum(band[:, column], band[:, min(column + length, band.shape[1]) - 1])
        if (key := (profile > 3 * least).tobytes()) in seen:
            continue
        if 1 < len(found := peaks(profile, 3 * least) + start) <= 12 * len(wanted):
            seen.add(key)
            yield found, length == 1


def _row_means(levels: Array) -> Array:
    return (
        cv2.reduce(levels, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0] / levels.shape[1] if len(levels) else np.zeros(0)
    )


def crispness(places: Sequence[float]) -> float:
    """How far ticks or markers were moved, on average, to be crisp.

    Programs round a thin line or a marker to a whole pixel and draw it through the middle of the next one.
    """
    return CRISP_PX if len(places) > 1 and np.mean(np.abs(np.array(places) % 1 - 0.5) < 0.17) > 0.8 else 0.0


def find_root(page: Page, zero: float, gutter: Box, horizontal: bool, size: float) -> float:
    """The edge near an axis's zero at which bars start, or `zero` if there is none."""
    pixels = page.pixels.swapaxes(0, 1) if horizontal else page.pixels
    start = max(0, round(zero - 0.8 * size))
    inked = distance(pixels[start : max(0, round(zero + 0.8 * size)) + 1], page.background) > 3 * page.faintest
    inked[:, slice(*(max(0, int(edge)) for edge in span(gutter, not horizontal)))] = False
    steps = np.abs(np.diff(inked.sum(axis=1)))
    solid = len(steps) > 2 and abs(int(inked[0].sum()) - int(inked[-1].sum())) > 5 * size and steps.max() > 5 * size
    edge = start + 1.0 + int(steps.argmax()) if solid else zero
    return edge if abs(edge - zero) > 1.2 else zero


def is_lined(page: Page, places: Sequence[float], gutter: Box, horizontal: bool, size: float) -> bool:
    """Whether a line or a panel's edge runs along the labels. Bare grids are rounded in no one way."""
    pixels = page.pixels.swapaxes(0, 1) if horizontal else page.pixels
    low, high = span(gutter, not horizontal)
    rows = np.linspace(min(places), max(places), 23).astype(int).clip(0, len(pixels) - 1)
    band = pixels[rows, max(0, int(low - 2 * size)) : int(high + 2 * size)].astype(int)
    edged = np.abs(np.diff(band, axis=1)).max(axis=2, initial=0) > 8 + 0.5 * page.quality.noise
    return bool((edged.mean(axis=0) > 0.7).any())
