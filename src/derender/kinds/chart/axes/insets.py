"""A small plot inside another, which is told by two scales of its own that meet at a corner."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit
from derender.kinds.chart.page import Page
from derender.scene.base import Box
from derender.scene.boxes import area, bounds, centre, common, gap_between, gap_to, grown, span
from derender.vision.pixels import runs
from derender.vision.plotted.tints import distance

MOST_SHARE = 0.45  # of the plot's area
CORNER = 4.0  # text heights, within which the labels of its two axes meet


def find_inset(page: Page, frame: Box, axis_fits: Sequence[AxisFit]) -> Box | None:
    """With its labels and titles. `axis_fits` are all that were found, the plot's own too."""
    inner = [one for one in axis_fits if one.ticked and not gap_to(grown(frame, -page.type_size), centre(one.gutter))]
    outer = {one.horizontal for one in axis_fits if one not in inner}
    for across, up in product(inner, inner) if False in outer else ():
        cornered = up.gutter[2] < across.reach[0] + up.size and across.gutter[1] > up.reach[1] - up.size
        if (
            across.horizontal
            and not up.horizontal
            and cornered
            and gap_between(across.gutter, up.gutter) < CORNER * up.size
        ):
            box = bounds([across.gutter, up.gutter, (_end(page, across, 1), _end(page, up, -1)) * 2])
            titles = [
                t.box for t in page.texts if 0 < gap_between(t.box, box) < up.size and not gap_to(frame, centre(t.box))
            ]
            box = grown(bounds([box, *titles]), 3)
            if area(common(box, frame)) < MOST_SHARE * area(frame):
                return box
    return None


def _end(page: Page, axis_fit: AxisFit, way: int) -> float:
    """Where the line along its labels ends, to the right or at the top."""
    pixels = page.pixels.swapaxes(0, 1) if axis_fit.horizontal else page.pixels
    low, high = span(axis_fit.gutter, not axis_fit.horizontal)
    band = pixels[:, max(0, round(low - 2 * axis_fit.size)) : round(high + 2 * axis_fit.size)]
    inked, (first, last) = distance(band, page.background) > 2 * page.faintest, map(round, axis_fit.reach)
    spine = runs(inked[:, inked[max(0, first) : last].mean(axis=0).argmax()])
    own = spine[(spine[:, 0] < last) & (spine[:, 1] > first)]
    return float(np.r_[own.ravel(), first, last].max() if way > 0 else np.r_[own.ravel(), first, last].min())
