"""Whether a plan is clearly a table, and not a chart's axes and bars, a flowchart's boxes or a legend."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from derender.kinds.table.read.cuts import CRUMB, SAME_RULE
from derender.kinds.table.read.plan import DRAWN, Plan
from derender.kinds.table.read.regions import Region, centres, within
from derender.scene.base import Array
from derender.vision.lattice.layout import Layout
from derender.vision.pixels import runs

LEAST_AREA = 0.05  # of the view
LEAST_RULED = 0.7  # of the length of the cuts that are ruled at all
LEAST_THROUGH_FRAMED = 0.55  # the same in a frame, where a heat map has edges only between unlike cells
PROBES, MOST_RULES = np.linspace(0.02, 0.98, 25), 1500
HEADINGS = 3  # text heights from the top, where a rule under a heading spans only its columns
MOST_PARTLY_RULED = 0.1  # of cells' sides: a rule ends where cells do, and a bar anywhere
LEAST_FILLED_BARE, LEAST_FILLED, LEAST_FILLED_RULED = 0.8, 0.55, 0.15  # of the cells
LEAST_ALIGNED = 0.7  # of a column's cells, which all reach over some one x
FILL_LEVELS = 20  # between two fills that are meant to differ
MOST_BLANK_FILLS = 2  # of a table with no text: a header's and a body's. With more, the colours are what it says
SAME_EDGE_PX = 1.5
MOST_OUTSIDE = 0.7  # the length of the rules outside a table, over its perimeter


def could_be_table(region: Region, layout: Layout) -> bool:
    """From its size and its rules alone, which is quick. Most of a table's rules run nearly all through it."""
    box = region.box
    if np.prod(box[2:] - box[:2]) < LEAST_AREA * layout.ink.size or not _stands_alone(region, layout):
        return False
    for axis, rules in enumerate(region.rules):
        places = centres(rules)[:, axis]
        inner = (places > box[axis] + layout.height) & (places < box[axis + 2] - layout.height)
        inner &= (axis == 0) | (places > box[1] + HEADINGS * layout.height)
        inner &= (not region.closed) | (rules[:, 3 - axis] - rules[:, 1 - axis] > CRUMB * layout.height)
        along = (rules[inner][:, [1 - axis, 3 - axis]] - box[1 - axis]) / (box[3 - axis] - box[1 - axis])
        drawn = (along[:, :1] <= PROBES) & (along[:, 1:] >= PROBES)
        same = np.abs(places[inner, None] - places[inner]) < SAME_RULE * layout.height
        if 0 < len(same) < MOST_RULES and np.median((same.astype(np.float32) @ drawn > 0).mean(axis=1)) < (
            LEAST_THROUGH_FRAMED if region.closed else LEAST_RULED
        ):
            return False
    return True


def is_table(plan: Plan, layout: Layout) -> bool:
    rows, columns = plan.shape
    if len(plan.crossed) > 0.03 * len(plan.region.phrases):
        return False
    filled = np.zeros(plan.shape, bool)
    for row, column in plan.lines:
        filled[row, column] = True
    for span in plan.spans:
        filled[tuple(zip(*span.cells, strict=True))] = filled[span.row, span.column]
    # Neighbours in a heat map may have one colour, and so no edge between them.
    even = all(
        np.ptp(steps := np.diff([cut.at for cut in own])) < 0.25 * steps.mean() for own in (plan.rows, plan.columns)
    )
    if even and plan.region.closed and len(plan.lines) >= max(6, 0.95 * rows * columns):
        return True
    if not _ruled_well(plan) or _has_stacked_bars(plan, layout):
        return False
    gridded = all(cut.drawn is not None for cut in (*plan.rows[1:-1], *plan.columns[1:-1]))
    if not plan.lines:
        return (
            gridded
            and plan.region.closed
            and rows * columns >= 6
            and not len(layout.phrases)
            and not len(layout.clutter)
            and _count_fills(plan, layout) <= MOST_BLANK_FILLS
        )
    if gridded and plan.region.closed:
        spread = min(filled.any(axis=0).mean(), filled.any(axis=1).mean()) > 0.6 or filled[0].mean() > 0.6
        return bool(filled.mean() >= LEAST_FILLED_RULED and spread and filled.sum() >= 3)
    enough = rows >= 3 and rows * columns >= 6 and filled.any(axis=0).all() and filled.any(axis=1).mean() > 0.8
    # With no rule and few rows, labels that happen to line up are as likely, as the atoms of a molecule do.
    bare = not any(map(len, plan.region.rules)) and rows < 5
    return bool(enough and filled.mean() >= (LEAST_FILLED_BARE if bare else LEAST_FILLED) and _aligned(plan))


def _count_fills(plan: Plan, layout: Layout) -> int:
    ys, xs = ([int(a.at + b.at) // 2 for a, b in pairwise(cuts)] for cuts in (plan.rows, plan.columns))
    return len(np.unique(layout.view.pixels[np.ix_(ys, xs)].reshape(-1, 3) // (2 * FILL_LEVELS), axis=0))


def _ruled_well(plan: Plan) -> bool:
    upright = plan.covers[0][:, [k for k, cut in enumerate(plan.columns[1:-1], 1) if cut.drawn is not None]]
    level = plan.covers[1][[k for k, cut in enumerate(plan.rows[2:-1], 2) if cut.drawn is not None]]
    if (upright.size and upright.mean() < LEAST_RULED) or (level.size and level.mean() < LEAST_RULED):
        return False
    sides = np.r_[upright.ravel(), level.ravel()]
    return not sides.size or bool(np.mean(np.abs(sides - DRAWN) < 0.25) <= MOST_PARTLY_RULED)


def _has_stacked_bars(plan: Plan, layout: Layout) -> bool:
    """Fills meet where a table's cells do, in a few places for all rows, and a bar's parts meet anywhere."""
    pixels, reach = layout.view.pixels, max(2, round(layout.height / 4))
    background = np.median(pixels[[0, -1]], axis=(0, 1))
    bands = {row: lines[0][[1, 3]] for (row, _), lines in plan.lines.items()}
    meets = list[float]()
    for top, bottom in bands.values():
        # Just above and below the writing, a fill is bare.
        band = pixels[max(0, int(top) - 2) : int(bottom) + 3]
        colours = np.median(band[[0, 1, -2, -1]], axis=0)
        filled = (np.abs(colours - background).max(axis=1) > FILL_LEVELS) & (
            np.ptp(band[[0, -1]], axis=0).max(axis=1) < FILL_LEVELS
        )
        steps = np.abs(colours[2 * reach :] - colours[: -2 * reach]).max(axis=1) > FILL_LEVELS
        found = runs(steps & filled[2 * reach :] & filled[: -2 * reach])
        meets += found[found[:, 1] - found[:, 0] >= 2 * reach - 1].mean(axis=1).tolist()
    return bool((np.diff(np.sort(meets)) > SAME_EDGE_PX).sum() >= plan.shape[1])


def _aligned(plan: Plan) -> bool:
    merged = {span.cells[0] for span in plan.spans if span.columns > 1}
    for column in range(plan.shape[1]):
        ends = np.array(
            [lines[0][[0, 2]] for cell, lines in plan.lines.items() if cell[1] == column and cell not in merged]
        )
        if len(ends) < 2:
            if plan.columns[column].drawn is None or plan.columns[column + 1].drawn is None:
                return False
        elif ((ends[:, :1] >= ends[:, 0]) & (ends[:, :1] <= ends[:, 1])).sum(axis=1).max() < LEAST_ALIGNED * (
            len(ends) - 1
        ):
            return False
    return True


def _stands_alone(region: Region, layout: Layout) -> bool:
    """Little else is drawn, apart from a window's bars and panes, which reach the picture's edge."""
    box, size = region.box, np.array(layout.ink.shape[::-1])

    def outside(boxes: Array) -> Array:
        return np.asarray(
            boxes[
                ~within(boxes, box, 3 * layout.height)
                & (boxes[:, :2] > 3).all(axis=1)
                & (boxes[:, 2:] < size - 3).all(axis=1)
            ]
        )

    rules, clutter = outside(np.concatenate(layout.rules)), layout.clutter[:, 2:] - layout.clutter[:, :2]
    if np.prod(clutter, axis=1).sum() > 0.1 * np.prod(box[2:] - box[:2]):
        return False
    fair = region.closed or len(outside(layout.phrases)) <= max(6, len(region.phrases))
    return bool(
        fair and (rules[:, 2:] - rules[:, :2]).max(axis=1).sum() <= MOST_OUTSIDE * 2 * (box[2:] - box[:2]).sum()
    )
