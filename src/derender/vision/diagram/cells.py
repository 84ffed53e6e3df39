"""Ruled tables, from the pixels. With tall, bare cells the map of nodes holds only shreds of them."""

from __future__ import annotations

import cv2
import numpy as np

from derender.vision.diagram.maps import Maps
from derender.vision.pixels import Window, components, grow

FLAT_LEVELS = 6
CELL_HEIGHTS_EM = (1.2, 4.0)
LEAST_CELLS = 4
RULE_PX = 3  # half the most that parts two cells
SHREDS = (0.1, 0.93)  # the share of a table that the map holds, if it has seen it but not whole


def shredded_tables(maps: Maps, em: float) -> list[Window]:
    flat = (maps.ranges <= FLAT_LEVELS).view(np.uint8)
    contours, tree = cv2.findContours(flat, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    cells = []
    for contour, links in zip(contours, tree[0] if contours else [], strict=True):
        x, y, width, height = cv2.boundingRect(contour)
        sized = CELL_HEIGHTS_EM[0] * em < height < CELL_HEIGHTS_EM[1] * em and width > em
        if sized and links[3] < 0 and cv2.contourArea(contour) > 0.9 * (width - 1) * (height - 1):
            cells.append(Window(x, y, x + width, y + height))
    if len(cells) < LEAST_CELLS:
        return []
    sheet = np.zeros(flat.shape, bool)
    for cell in cells:
        sheet[cell.slices] = True
    _, windows, areas = components(grow(sheet, RULE_PX))
    tables = []
    for window, area in zip(windows, areas, strict=True):
        own = [cell for cell in cells if cell.within(window) == cell]
        written = sum(bool(maps.masks["text"][cell.slices].any()) for cell in own)
        whole = area > 0.95 * window.shape[0] * window.shape[1] and len({cell.y0 for cell in own}) > 2
        inner = window.grown(-RULE_PX)
        if whole and written >= LEAST_CELLS and SHREDS[0] < maps.masks["node"][inner.slices].mean() < SHREDS[1]:
            tables.append(inner)
    return tables
