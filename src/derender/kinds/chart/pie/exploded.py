"""A pie with slices that are drawn out. All have one radius, so each one's area gives its sweep."""

from __future__ import annotations

import math

import cv2
import numpy as np

from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.page import Page
from derender.kinds.chart.pie.slices import LEAST_RADIUS, SAME_LEVELS, Pie, Slice
from derender.scene.base import Array
from derender.vision.pixels import components, grow, shrink
from derender.vision.plotted.tints import distance

LEAST_SHARE = 0.002  # of the pie, for a patch of one colour to be a slice
LEAST_OFFSET_PX = 1.5


def find_exploded_pie(page: Page) -> Pie | None:
    wedges = _wedges(page)
    if len(wedges) < 2:
        return None
    areas, middles = np.array([area for area, _, _ in wedges]), np.array([middle for _, middle, _ in wedges])
    radius, centre = math.sqrt(areas.sum() / math.pi), complex(areas @ middles / areas.sum())
    order = np.argsort(np.angle((middles - centre) * 1j) % math.tau)
    sweeps, middles = math.tau * areas[order] / areas.sum(), middles[order]
    bisectors = np.exp(1j * (np.cumsum(sweeps) - sweeps / 2))
    reaches = 2 / 3 * radius * np.sinc(sweeps / math.tau)  # from a sector's tip to its centroid
    offsets = np.zeros(len(sweeps))
    for _ in range(30):  # the turn, the centre and the offsets, each in turn
        ways = bisectors * np.exp(1j * np.angle(np.vdot(bisectors * (reaches + offsets), middles - centre)))
        tips = middles - reaches * ways
        offsets = ((tips - centre) / ways).real
        offsets -= min(offsets.min(), 0)
        centre = complex((tips - offsets * ways).mean())
    if radius < LEAST_RADIUS * page.type_size or offsets.max() < LEAST_OFFSET_PX:
        return None
    starts = np.degrees(np.angle(ways) - sweeps / 2) % 360
    slices = [
        Slice(start, math.degrees(sweep), flat_look(wedges[k][2]), offset * (offset > LEAST_OFFSET_PX))
        for k, start, sweep, offset in zip(
            order.tolist(), starts.tolist(), sweeps.tolist(), offsets.tolist(), strict=True
        )
    ]
    return Pie(centre, (radius, radius), 0.0, tuple(sorted(slices, key=lambda one: (one.start + 90.5) % 360)))


def _wedges(page: Page) -> list[tuple[float, complex, Array]]:
    """The area, the centroid and the colour of each patch of the pie, with any writing on it."""
    seen = grow(page.maps.mask("pie", 0.3), round(page.type_size))
    steps = cv2.morphologyEx(page.pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2)
    inked = distance(page.pixels, page.background) > page.faintest
    labels, windows, areas = components((steps < SAME_LEVELS / 2 + page.quality.noise) & inked, 4)
    found = []
    for index in np.flatnonzero(areas > LEAST_SHARE * np.count_nonzero(seen & inked)).tolist():
        window = windows[index].grown(3).within(page.window)
        own = labels[window.slices] == index + 1
        if seen[window.slices][own].mean() > 0.5 and shrink(own).any():
            colour = np.median(page.pixels[window.slices][own], axis=0)
            whole = grow(own, 2) & (
                distance(page.pixels[window.slices], colour) < 0.5 * distance(colour, page.background)
            )
            whole &= grow(own) | (distance(page.pixels[window.slices], colour) < 2 * SAME_LEVELS)
            rim = max(cv2.findContours(whole.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
            filled = cv2.fillPoly(np.zeros(whole.shape, np.uint8), [rim], (1,))
            ys, xs = np.nonzero(filled)
            found.append((float(len(xs)), window.origin + complex(xs.mean() + 0.5, ys.mean() + 0.5), colour))
    return found
