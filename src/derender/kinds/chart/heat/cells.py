"""The rows and columns of a heat map, from the straight edges between its cells."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.chart.heat.bar import Ramp
from derender.kinds.chart.page import Page, box_window
from derender.scene.base import Array, Box
from derender.scene.boxes import grown
from derender.vision.pixels import Window, components, grow, runs
from derender.vision.plotted.tints import distance

LEAST_CELL_PX, MOST_CELLS = 4, 10_000
TALLEST_VALUE, WIDEST_VALUE = 1.4, 4.0  # text heights; an edge between cells is longer than a printed value
OFF_BAR_LEVELS = 14.0  # RGB distance from every colour of the bar


@dataclass(frozen=True, eq=False)
class Cells:
    columns: Array  # (C, 2): where each starts and ends
    rows: Array
    colours: Array  # (R, C, 3)
    valued: Array  # (R, C): whether it has a colour of the bar, and is not left out

    @property
    def frame(self) -> Box:
        return float(self.columns[0, 0]), float(self.rows[0, 0]), float(self.columns[-1, 1]), float(self.rows[-1, 1])


def find_cells(page: Page, ramp: Ramp) -> Cells | None:
    """None if the colours change smoothly, or the cells are too small or too many."""
    seen = page.overview.mask("cells", 0.3) | page.maps.mask("cells", 0.3) | page.maps.mask("plot")
    seen[box_window(ramp.box, page.type_size).within(page.window).slices] = False
    _, windows, areas = components(grow(seen, round(page.type_size)))
    if not windows:
        return None
    window = windows[int(areas.argmax())].grown(round(page.type_size)).within(page.window)
    pixels = page.pixels[window.slices].copy()
    pixels[box_window(ramp.box, 4).within(window).inside(window)] = page.background
    x0, y0, x1, y1 = Window.around(np.argwhere(seen[window.slices]) @ [1j, 1], -3)  # clear of ticks and labels
    plain = ~grow(page.lettering[window.slices], 2)
    columns = _lanes(page, pixels[y0:y1], plain[y0:y1], TALLEST_VALUE) + window.x0
    rows = _lanes(page, pixels[:, x0:x1].swapaxes(0, 1), plain[:, x0:x1].T, WIDEST_VALUE) + window.y0
    if not 3 < len(columns) * len(rows) <= MOST_CELLS:
        return None
    colours = np.array([[cell_colour(page, (x0, y0, x1, y1)) for x0, x1 in columns] for y0, y1 in rows])
    misses = ramp.locate(colours.reshape(-1, 3), 0)[2].reshape(colours.shape[:2])
    blank = distance(colours, page.background) < 2 + page.quality.noise / 4
    on_bar = misses < np.where(blank, 4, OFF_BAR_LEVELS) + page.quality.noise
    # Strips of annotations and dendrograms line up with the cells too.
    down, across = (_inner((on_bar & ~blank).any(axis=k) & (on_bar.mean(axis=k) > 0.3 * on_bar.mean())) for k in (1, 0))
    valued = (on_bar & ~_left_out(blank))[down, across]
    return Cells(columns[across], rows[down], colours[down, across], valued) if valued.sum() > 3 else None


def cell_colour(page: Page, box: Box) -> Array:
    patch = page.pixels[Window(*map(round, grown(box, -1))).within(page.window).slices]
    return np.asarray(np.median(patch[:: 1 + len(patch) // 12, :: 1 + patch.shape[1] // 12], axis=(0, 1)))


def _inner(flags: Array) -> slice:
    return slice(int(flags.argmax()), len(flags) - int(flags[::-1].argmax()) if flags.any() else 0)


def _left_out(blank: Array) -> Array:
    """The half of a symmetric matrix that is not drawn. Any other white cell has the value of white."""
    for order in (np.s_[:], np.s_[::-1]):
        for half in (np.triu(np.ones_like(blank), 1)[order], np.tril(np.ones_like(blank), -1)[order]):
            if half.sum() > 2 and blank[half].all() and blank[~half].mean() < 0.6:
                return blank
    return np.zeros_like(blank)


def _lanes(page: Page, pixels: Array, plain: Array, least: float) -> Array:
    """(N, 2): the columns. Neighbours that are alike all the way down are parted evenly.

    `plain` is where there is no writing, and `least` the length of an edge in text heights.
    """
    steps = cv2.absdiff(pixels[:, 1:], pixels[:, :-1]).max(axis=2) > 3 + 1.2 * page.quality.noise
    bridged = cv2.morphologyEx((steps & plain[:, 1:]).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    length = np.ones((max(6, round(min(least * page.type_size, len(pixels) / 3))), 1), np.uint8)
    edges = runs(cv2.erode(bridged, length, borderValue=0).max(axis=0) > 0)
    lanes = np.c_[edges[:-1, 1], edges[1:, 0] + 1]
    lanes = lanes[np.diff(lanes)[:, 0] >= LEAST_CELL_PX - 1]
    if not len(lanes):
        return np.zeros((0, 2))
    widths = np.diff(lanes)[:, 0]
    usual = float(np.quantile(np.repeat(widths, widths), 0.35))
    lanes = lanes[widths > 0.7 * usual - 1]
    seam = float(np.median(lanes[1:, 0] - lanes[:-1, 1])) if len(lanes) > 1 else 0.0
    found = []
    for start, end in lanes.tolist():
        count = (end - start + seam) / (usual + seam)
        if abs(count - round(count)) < 0.3:
            bounds = np.linspace(start, end + seam, round(count) + 1)
            found += np.c_[bounds[:-1], bounds[1:] - seam].tolist()
    return np.array(found).reshape(-1, 2)
