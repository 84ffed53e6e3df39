"""A colour bar: a narrow strip beside a scale, whose colour changes along it and not across it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit, find_axis_fits
from derender.kinds.chart.marks.model import place_at
from derender.kinds.chart.page import Page
from derender.scene.base import Array, Box
from derender.scene.boxes import around, span
from derender.vision.pixels import runs
from derender.vision.plotted.tints import distance

REACH, WIDEST = 2.5, 6.0  # text heights from its labels, and across it
LEAST_RANGE = 60.0  # RGB distance between its colours
EDGE_LEVELS = 22.0  # RGB distance from one pixel to the next, at its end
LEVELS = 256  # of a colour map
RIM_PX = 2  # at each end, where its outline or the background is mixed in


@dataclass(frozen=True, eq=False)
class Ramp:
    axis_fit: AxisFit
    box: Box
    colours: Array  # (N, 3), for each pixel along it

    def locate(self, colours: Array, noise: float) -> tuple[Array, Array, Array]:
        """For each colour its pixel along the bar, how far that may be out, and its RGB distance from the bar."""
        gaps = np.linalg.norm(colours[:, None] - self.colours, axis=2)
        least = gaps.min(axis=1)
        near = gaps <= np.hypot(least, 1.5 + 0.5 * noise)[:, None]
        first, last = near.argmax(axis=1), len(self.colours) - near[:, ::-1].argmax(axis=1)
        return (
            span(self.box, self.axis_fit.horizontal)[0] + (first + last) / 2,
            (last - first) / 2 + len(self.colours) / LEVELS,
            least,
        )


def find_colour_bar(page: Page) -> Ramp | None:
    texts = [text for text in page.texts if page.probability(text, "value") < 0.8]
    axis_fits = (axis_fit for way in (False, True) for axis_fit in find_axis_fits(page, texts, way, (False, True)))
    ramp = max(
        (one for axis_fit in axis_fits for one in _beside(page, axis_fit)),
        key=lambda one: one.axis_fit.score,
        default=None,
    )
    if ramp and page.drawn:
        from derender.kinds.chart.paths.scales import on_paths

        return replace(ramp, axis_fit=on_paths(ramp.axis_fit, page.drawn, ramp.box))
    return ramp


def _beside(page: Page, axis_fit: AxisFit) -> Iterator[Ramp]:
    pixels = page.pixels.swapaxes(0, 1) if axis_fit.horizontal else page.pixels
    low, high = span(axis_fit.gutter, not axis_fit.horizontal)
    start, end = max(0, round(axis_fit.reach[0]) + RIM_PX), min(round(axis_fit.reach[1]) - RIM_PX, len(pixels))
    left = max(0, round(low - (REACH + WIDEST) * axis_fit.size))
    band = pixels[start:end, left : round(high + (REACH + WIDEST) * axis_fit.size)].astype(np.float32)
    if min(band.shape[:2]) < 6:
        return
    alike = np.quantile(np.linalg.norm(np.diff(band, axis=1), axis=2), 0.8, axis=0) < 4 + page.quality.noise
    varied = np.linalg.norm(np.ptp(np.quantile(band, (0.1, 0.9), axis=0), axis=0), axis=1) > LEAST_RANGE
    blank = np.median(distance(band, page.background), axis=0) < page.faintest
    for first, last in runs(alike & varied[1:]).tolist():
        near = -2 < max(low - left - last, left + first - high) < REACH * axis_fit.size
        apart = blank[max(0, first - 8) : first].any() and blank[last + 1 : last + 9].any()  # unlike a column of cells
        if near and apart and not blank[first] and 2 < last - first < WIDEST * axis_fit.size:
            profile = np.median(pixels[:, left + first : left + last + 1], axis=1)
            top, bottom = (_end(page, profile, seed, way) for seed, way in ((start + 1, -1), (end - 2, 1)))
            corners = [
                place_at(top, left + first, axis_fit.horizontal),
                place_at(bottom + 1, left + last + 1, axis_fit.horizontal),
            ]
            yield Ramp(axis_fit, around(np.array(corners)), _cleaned(profile[top : bottom + 1]))


def _end(page: Page, profile: Array, seed: int, way: int) -> int:
    """The last pixel before an edge, or before the strip has faded into the background."""
    onward = profile[seed::way]
    edged = np.linalg.norm(np.diff(onward, axis=0), axis=1) > EDGE_LEVELS + page.quality.noise
    faded = distance(onward[1:], page.background) < 1.5 + page.quality.noise / 3
    faded[:-3] &= faded[3:]  # a diverging scale only passes through white
    return seed + way * int(np.r_[edged | faded, True].argmax())


def _cleaned(colours: Array) -> Array:
    """Without the ticks that cross it. The median of a steady change is that change."""
    padded = np.pad(colours, ((2, 2), (0, 0)), "edge")
    return np.asarray(np.median(np.lib.stride_tricks.sliding_window_view(padded, 5, axis=0), axis=2))
