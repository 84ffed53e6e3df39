"""A table before its text is read: its cuts, its merged cells, and the boxes of writing in each cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from derender.kinds.table.read.cuts import Cut, column_cuts, reach, row_cuts
from derender.kinds.table.read.regions import Region, centres, hull, text_lines
from derender.kinds.table.structure import Span
from derender.scene.base import Array
from derender.scene.lattice import Cell
from derender.vision.lattice.layout import Layout, is_upright_line
from derender.vision.pixels import runs

MOST_CELLS = 5000
DRAWN = 0.5  # of a cell's side
LINE_GAP = 1.1  # text heights: lines that are nearer than this may be one cell's
TICK = 0.45  # text heights: the length of a tick, which touches the frame
TICK_REACH = 2.5  # text heights from a frame, within which its labels start


@dataclass(frozen=True, eq=False)
class Plan:
    region: Region
    columns: list[Cut]
    rows: list[Cut]
    covers: tuple[Array, Array]  # how much of each cell's side is ruled: (rows, columns + 1), (rows + 1, columns)
    spans: list[Span]
    lines: dict[Cell, list[Array]]  # the box of each line of writing in a cell
    crossed: Array  # the boxes of writing that a rule runs through

    @property
    def shape(self) -> Cell:
        return len(self.rows) - 1, len(self.columns) - 1


def plan_of(region: Region, height: float) -> Plan | None:
    region = _without_crumbs(region, height)
    if len(region.phrases) > 2 * MOST_CELLS or not 2 < len(columns := column_cuts(region, height)) < MOST_CELLS // 25:
        return None
    rows = row_cuts(region, columns, height)
    if len(rows) < 3 or (len(rows) - 1) * (len(columns) - 1) > MOST_CELLS:
        return None
    upright, level = (
        np.array([cut.covers(other) for cut in own]).T for own, other in ((columns, rows), (rows, columns))
    )
    places = np.c_[reach(region.phrases, rows, 1, height), reach(region.phrases, columns, 0, height)]
    covers = upright, level.T
    crossed = [
        (covers[0][a : b + 1, c + 1 : d + 1] > 0.9).any() or (covers[1][a + 1 : b + 1, c : d + 1] > 0.9).any()
        for a, b, c, d in places.tolist()
    ]
    spans = list(_merged(covers, (columns, rows), places, region.phrases, height))
    owners, held = {cell: span.cells[0] for span in spans for cell in span.cells}, defaultdict(list)
    for box, (row, _, column, _) in zip(region.phrases, places.tolist(), strict=True):
        held[owners.get((row, column), (row, column))].append(box)
    lines = {cell: _lines_of(held[cell], height) for cell in sorted(held)}
    return Plan(region, columns, rows, covers, spans, lines, region.phrases[np.array(crossed, bool)])


def _lines_of(phrases: list[Array], height: float) -> list[Array]:
    """From the top; or from the left, if they are written upwards."""
    if any(is_upright_line(box, height) for box in phrases):
        return [hull(one)[[1, 0, 3, 2]] for one in text_lines(np.array(phrases)[:, [1, 0, 3, 2]])]
    return [hull(one) for one in text_lines(np.array(phrases))]


def _without_crumbs(region: Region, height: float) -> Region:
    """A blurred rule leaves slivers along itself, which would read as dashes and bars."""
    phrases = region.phrases
    for axis, rules in enumerate(region.rules):
        thin = phrases[:, axis + 2] - phrases[:, axis] < 0.35 * height
        near = np.abs(centres(phrases[thin])[:, axis, None] - centres(rules)[:, axis]) < 0.3 * height + 1.5
        near &= (phrases[thin][:, 1 - axis, None] < rules[:, 3 - axis] + height) & (
            phrases[thin][:, 3 - axis, None] > rules[:, 1 - axis] - height
        )
        phrases = np.delete(phrases, np.flatnonzero(thin)[near.any(axis=1)], axis=0)
    return replace(region, phrases=phrases)


def _merged(
    covers: tuple[Array, Array], cuts: tuple[list[Cut], list[Cut]], places: Array, phrases: Array, height: float
) -> Iterator[Span]:
    """Cells that a rule stops short of parting, if they hold one text; and else cells that one phrase is in."""
    rows, columns = covers[1].shape[0] - 1, covers[0].shape[1] - 1
    written = np.zeros((2 * rows - 1, 2 * columns - 1), np.uint8)  # cells at even places, and their joins between
    written[::2, ::2] = 1
    for a, b, c, d in (2 * places).tolist():
        written[a : b + 1, c : d + 1] = 1
    unparted, taken = written.copy(), np.zeros((rows, columns), bool)
    ruled = [np.array([cut.drawn is not None for cut in own[1:-1]], bool) for own in cuts]
    unparted[::2, 1::2] |= (covers[0][:, 1:-1] < DRAWN) & ruled[0]
    unparted[1::2, ::2] |= (covers[1][1:-1] < DRAWN) & ruled[1][:, None]
    for joins in (unparted, written):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(joins, connectivity=4)
        for k in np.flatnonzero(stats[1:, 4] > 1) + 1:
            x, y, width, tall = stats[k, :4].tolist()
            span = Span(row=y // 2, column=x // 2, rows=tall // 2 + 1, columns=width // 2 + 1)
            own = labels[::2, ::2] == k
            texts = phrases[own[places[:, 0], places[:, 2]]]
            if (
                own.sum() == len(span.cells)
                and not taken[own].any()
                and (joins is written or _is_one_text(texts, height))
            ):
                taken |= own
                yield span


def _is_one_text(phrases: Array, height: float) -> bool:
    ordered = phrases[np.argsort(phrases[:, 1])]
    return len(text_lines(phrases)) == len(phrases) and bool(
        (ordered[1:, 1] - ordered[:-1, 3] < LINE_GAP * height).all()
    )


def outer_labels(layout: Layout, plan: Plan, axis: int, side: int) -> list[Array] | None:
    """A box for each row (axis 0) or column (1), where a heat map has its labels outside the frame on that side."""
    ink, height = layout.ink if axis else layout.ink.T, layout.height
    along, across = (plan.columns, plan.rows) if axis else (plan.rows, plan.columns)
    edge, ends = round(across[-side].at), np.clip([round(cut.at) for cut in along], 0, ink.shape[1])
    outward = np.arange(edge + 2, len(ink)) if side else np.arange(edge - 2, -1, -1)
    inked = np.asarray(ink[outward, ends[0] : ends[-1]].any(axis=1))
    inked[: round(TICK * height)] = False
    bands = [(a, b) for a, b in runs(inked).tolist() if b - a > 1 and b > 2 * TICK * height]
    if not bands or bands[0][0] > TICK_REACH * height:
        return None
    first, last = bands[0]
    for a, b in bands[1:]:
        last = b if a - last < (0.3 if axis else 0.65) * height else last
    low, high = sorted(outward[[first, last - 1]].tolist())
    boxes = []
    for a, b in pairwise(ends.tolist()):
        x, y, width, tall = cv2.boundingRect(np.ascontiguousarray(ink[low : high + 1, a:b]).view(np.uint8))
        if max(width, tall) < 0.5 * height or x == 0 or x + width == b - a:
            return None
        box = np.array([a + x, low + y, a + x + width - 1, low + y + tall - 1], float)
        boxes.append(box if axis else box[[1, 0, 3, 2]])
    return boxes
