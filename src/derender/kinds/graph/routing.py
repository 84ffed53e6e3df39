"""The course of an edge that a user adds: the shortest way from node to node along the picture's ink."""

from __future__ import annotations

import cv2
import numpy as np

from derender.kinds.graph.structure import Graph
from derender.scene.base import Array, Box, Point
from derender.scene.boxes import grown
from derender.vision.pixels import Window, contrast, frame_of, grow

INK_LEVELS = 30  # the range within 3 x 3 pixels
CELLS = 300  # along the picture's longer side, on which the way is looked for
GAP_CELLS = 2  # half of the longest gap that it crosses, as between dashes


def route(graph: Graph, pixels: Array, source: str, target: str) -> tuple[Point, ...]:
    """Ink that no edge has yet is tried first. Empty if no ink joins the two."""
    parts, step = graph.parts, max(1, -(-max(pixels.shape[:2]) // CELLS))
    if source == target or not {source, target} <= parts.keys():
        return ()
    inked = (contrast(pixels) > INK_LEVELS).astype(np.float32)
    ink = cv2.resize(inked, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA) > 0

    def cells(box: Box, margin: float) -> Array:
        x0, y0, x1, y1 = (edge / step for edge in grown(box, margin * step))
        mask = np.zeros(ink.shape, bool)
        mask[Window.around(np.array([complex(x0, y0), complex(x1, y1)]), 0).within(frame_of(ink)).slices] = True
        return mask

    holders = {part.parent for part in parts.values()}
    for node in (one for one in graph.nodes if one.id not in {source, target, *holders}):
        ink &= ~cells(node.box, 1)
    taken = np.zeros(ink.shape, np.uint8)
    paths = [np.rint(np.array(edge.path) / step).astype(np.int32) for edge in graph.edges if len(edge.path) > 1]
    cv2.polylines(taken, paths, False, (1,), 3)
    start, goal = (cells(parts[id].box, 0) for id in (source, target))
    for passable in (ink & (taken == 0), grow(ink & (taken == 0), GAP_CELLS), ink, grow(ink, GAP_CELLS)):
        if len(way := _shortest(passable, start, goal)) > 1:
            corners = cv2.approxPolyDP((np.array(way, np.float32) + 0.5) * step, 1.2 * step, False)[:, 0]
            return tuple((round(x, 1), round(y, 1)) for x, y in corners.tolist())
    return ()


def _shortest(passable: Array, start: Array, goal: Array) -> list[tuple[int, int]]:
    """By breadth-first search. Each cell is x and y."""
    rim = np.argwhere(start & grow(passable & ~start))[:, ::-1].tolist()
    queue = [(x, y) for x, y in rim]
    came: dict[tuple[int, int], tuple[int, int] | None] = dict.fromkeys(queue)
    open_cells = {(x, y) for y, x in np.argwhere((passable | goal) & ~start).tolist()}
    for x, y in queue:
        if goal[y, x]:
            way = [(x, y)]
            while before := came[way[-1]]:
                way.append(before)
            return way[::-1]
        for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if cell in open_cells and cell not in came:
                came[cell] = x, y
                queue.append(cell)
    return []
