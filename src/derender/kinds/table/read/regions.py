"""Where in a layout a table may be, apart from its title, its notes and the page round it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from derender.scene.base import Array
from derender.vision.lattice.layout import Layout
from derender.vision.pixels import runs

MOST_LENGTHS = 6  # of rules, from the longest
MOST_REGIONS = 2  # that rules mark out
SAME_END = 0.9  # text heights, within which two rules end together
ROW_REACH = 3.5  # text heights: a row beyond the last rule is no further from the table than this
WIDEST_SPACE = 1.65  # text heights: that of a typewriter, after a full stop
NARROWEST_GUTTER = 0.75  # text heights: a space is about half as wide, but for a typewriter's
IN_LINE = 0.3  # text heights, within which the cells of a column share an end or their middle
MOST_PARTED = 200  # phrases, from the top, that are searched for gutters
EDGE_PX = 3
SAME_LEVELS = 3
MOST_SEAMS, SEAM_SHARE = 500, 0.8  # rules, and of the table's height


@dataclass(frozen=True, eq=False)
class Region:
    box: Array
    phrases: Array
    rules: tuple[Array, Array]
    closed: bool  # whether it has a rule down each side


def centres(boxes: Array) -> Array:
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def hull(boxes: Array) -> Array:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def within(boxes: Array, box: Array, slack: float = 0) -> Array:
    return np.asarray(((centres(boxes) >= box[:2] - slack) & (centres(boxes) <= box[2:] + slack)).all(axis=1))


def text_lines(phrases: Array) -> list[Array]:
    """The phrases that are level with each other, from the top."""
    if len(phrases) < 2:
        return [phrases] * len(phrases)
    ordered = phrases[np.argsort(phrases[:, 1] + phrases[:, 3], kind="stable")]
    heights, starts, reach = (ordered[:, 3] - ordered[:, 1]).tolist(), [], -np.inf
    for k, middle in enumerate(centres(ordered)[:, 1].tolist()):
        if middle > reach:
            starts.append(k)
            reach = middle + 0.45 * max(heights[k], median(heights[k : k + 5]))
    return [ordered[a:b] for a, b in pairwise([*starts, len(ordered)])]


def is_row(line: Array, height: float) -> bool:
    """Whether a line has phrases that are further apart than words can be."""
    ordered = line[np.argsort(line[:, 0])]
    return len(line) > 3 or bool((ordered[1:, 0] - ordered[:-1, 2] > WIDEST_SPACE * height).any())


def find_regions(layout: Layout) -> Iterator[Region]:
    """Between level rules of one length, and then round all the writing that stands in rows."""
    level, slack = layout.rules[1], SAME_END * layout.height
    left, groups = level[np.argsort(level[:, 0] - level[:, 2], kind="stable")[:400]], list[Array]()
    while len(left) and len(groups) < MOST_LENGTHS:
        same = (np.abs(left[:, [0, 2]] - left[0, [0, 2]]) < slack).all(axis=1)
        groups.append(left[same])
        left = left[~same]
    boxes = list(map(hull, groups))
    areas = [np.prod(box[2:] - box[:2] + 1) * np.sqrt(len(group)) for box, group in zip(boxes, groups, strict=True)]
    for k in np.argsort(areas, kind="stable")[::-1][:MOST_REGIONS].tolist():
        if boxes[k][2] - boxes[k][0] > 4 * layout.height and (region := _ruled(layout, boxes[k])):
            yield region
    if region := _written(layout):
        yield region


def _ruled(layout: Layout, box: Array) -> Region | None:
    upright, slack = layout.rules[0], SAME_END * layout.height
    meeting = upright[
        (upright[:, 0] > box[0] - slack)
        & (upright[:, 2] < box[2] + slack)
        & (upright[:, 1] < box[3] + slack)
        & (upright[:, 3] > box[1] - slack)
    ]
    if _is_window(box, meeting, layout):
        return None
    if len(meeting):  # the picture's edge may stand for the outer rules
        box = np.array([box[0], min(box[1], np.median(meeting[:, 1])), box[2], max(box[3], np.median(meeting[:, 3]))])
    tall = box[3] - box[1]
    sides = [meeting[np.abs(meeting[:, k] - box[k]) < slack] for k in (0, 2)]
    cropped = (
        box[0] < EDGE_PX
        and box[2] > layout.ink.shape[1] - EDGE_PX
        and len(meeting) > 1
        and np.ptp(meeting[:, 0]) > 0.25 * box[2]
    )
    closed = tall > 2 * layout.height and (cropped or all((one[:, 3] - one[:, 1]).sum() > 0.75 * tall for one in sides))
    if not closed:
        box = _grown(layout, box)
        beside = within(layout.phrases, box + np.array([-8, 0, 8, 0]) * layout.height) & ~within(layout.phrases, box)
        if beside.sum() > 0.5 * len(text_lines(layout.phrases[within(layout.phrases, box)])):
            return None
    return _region(layout, box, closed) if box[3] - box[1] > 2 * layout.height else None


def _is_window(box: Array, meeting: Array, layout: Layout) -> bool:
    """Whether a lone rule is the foot of a title bar, from which a pane's side runs off the picture."""
    height, width = layout.ink.shape
    hanging = (np.abs(meeting[:, 1] - box[1]) < layout.height) & (meeting[:, 3] > height - EDGE_PX)
    return bool(box[3] - box[1] < layout.height and box[0] < EDGE_PX and box[2] > width - EDGE_PX and hanging.any())


def _grown(layout: Layout, box: Array) -> Array:
    """With the rows of two or more phrases that stand above its first rule, or below its last."""
    strip, box = np.array([box[0], -np.inf, box[2], np.inf]), box.copy()
    lines = text_lines(layout.phrases[within(layout.phrases, strip)])
    for side, sign, ordered in ((1, -1, lines[::-1]), (3, 1, lines)):
        edge, lone = box[side], 0
        for line in (line for line in ordered if sign * (centres(line)[0, 1] - box[side]) > 0):
            lone = 0 if is_row(line, layout.height) else lone + 1
            if sign * (centres(line)[0, 1] - edge) > (ROW_REACH + 0.5) * layout.height or lone > 2:
                break
            wrapped = sign > 0 and _continues(line, edge, box, layout.height)
            edge = sign * (sign * line[:, side]).max()
            if not lone or wrapped:
                box[side] = edge + sign * 0.4 * layout.height
    return box


def _continues(line: Array, above: float, box: Array, height: float) -> bool:
    """Whether a lone phrase is the rest of the cell above it, and no note."""
    close = line[:, 1].min() - above < 1.1 * height and abs(box[3] - above - 0.4 * height) < 0.01
    return bool(close and np.ptp(line[:, [0, 2]]) < 0.6 * (box[2] - box[0]))


def _written(layout: Layout) -> Region | None:
    """In the largest pane that rules from the picture's edge leave."""
    size = np.array(layout.ink.shape[::-1], float)
    pane = np.r_[0, 0, size]
    for axis, rules in enumerate(layout.rules):
        long = rules[
            (rules[:, 3 - axis] - rules[:, 1 - axis] > 0.6 * size[1 - axis])
            & ((rules[:, 1 - axis] < EDGE_PX) | (rules[:, 3 - axis] > size[1 - axis] - EDGE_PX))
        ]
        cuts = np.sort(np.r_[0, centres(long)[:, axis], size[axis]])
        if len(long) <= 2:
            pane[[axis, axis + 2]] = cuts[np.diff(cuts).argmax() :][:2]
    rows = [line for line in text_lines(layout.phrases[within(layout.phrases, pane)]) if is_row(line, layout.height)]
    if len(rows) < 2:
        return None
    phrases = np.concatenate(rows)
    box = np.r_[phrases[:, :2].min(axis=0), phrases[:, 2:].max(axis=0)] + 0.4 * layout.height * np.array([-1, -1, 1, 1])
    # The lines of a wrapped cell may be level with no others, and wider than any that are.
    meeting = ((layout.phrases[:, :2] < box[2:]) & (layout.phrases[:, 2:] > box[:2])).all(axis=1)
    box = hull(layout.phrases[meeting]) + 0.4 * layout.height * np.array([-1, -1, 1, 1])
    for line in text_lines(layout.phrases[within(layout.phrases, np.array([box[0], box[3], box[2], pane[3]]))]):
        if _continues(line, box[3] - 0.4 * layout.height, box, layout.height):
            box[3] = line[:, 3].max() + 0.4 * layout.height
    return _region(layout, box, False)


def _region(layout: Layout, box: Array, closed: bool) -> Region:
    upright, level = (
        rules[((rules[:, :2] <= box[2:] + 1) & (rules[:, 2:] >= box[:2] - 1)).all(axis=1)] for rules in layout.rules
    )
    if not closed and len(upright) < MOST_SEAMS:
        upright = upright[~_are_seams(upright, box, layout)]
    return Region(box, layout.phrases[within(layout.phrases, box)], (upright, level), closed)


def _are_seams(upright: Array, box: Array, layout: Layout) -> Array:
    """Which rules show only on the rows that are filled, as the hairlines between a browser's cells do."""
    pixels, (xs, ys) = layout.view.pixels, centres(upright).T
    columns = np.clip(upright[:, [0, 2]] + [-2, 1], 0, pixels.shape[1] - 1).astype(int)
    sides = pixels[ys.astype(int)[:, None], columns].astype(int)
    background = np.median(pixels[[0, -1], ::8], axis=(0, 1))
    on_fill = (np.ptp(sides, axis=1).max(axis=1) <= SAME_LEVELS) & (
        np.abs(sides[:, 0] - background).max(axis=1) > SAME_LEVELS
    )
    same = np.abs(xs[:, None] - xs) < 0.5 * layout.height
    return np.asarray(~(same @ ~on_fill) & (same @ (upright[:, 3] - upright[:, 1]) < SEAM_SHARE * (box[3] - box[1])))


def with_gutters(region: Region, layout: Layout) -> Region:
    """With the phrases parted that run over a narrow gutter, as headings wider than their columns' values do."""
    order = np.argsort(region.phrases[:, 1], kind="stable")[:MOST_PARTED].tolist()
    parted = {k: _at_gutters(region.phrases[k], region.phrases, layout) for k in order}
    parts = [part for k, box in enumerate(region.phrases) for part in parted.get(k, [box])]
    return replace(region, phrases=np.array(parts).reshape(-1, 4))


def _at_gutters(box: Array, phrases: Array, layout: Layout) -> list[Array]:
    """A wide gap is a gutter if the words on each side head a column of their own, and nothing below crosses it."""
    x0, y0, x1, y1 = box.astype(int).tolist()
    ink = layout.ink[y0 : y1 + 1, x0 : x1 + 1]
    blanks = runs(np.asarray(~ink.any(axis=0))).tolist()
    gaps = [(a, b) for a, b in blanks if b - a > NARROWEST_GUTTER * layout.height and a > 0 and b < ink.shape[1]]
    if not gaps:
        return [box]
    ends = x0 + np.array([0, *(end for gap in gaps for end in gap), x1 + 1 - x0]).reshape(-1, 2) - [0, 1]
    below, cuts = phrases[phrases[:, 1] > box[3]][:, [0, 2]], []
    for k, (left, right) in enumerate(pairwise(ends), 1):
        crossed = ((below[:, 0] < left[1]) & (below[:, 1] > right[0])).any()
        if not crossed and _heads_column(left, below, layout.height) and _heads_column(right, below, layout.height):
            cuts.append(k)
    if not cuts:
        return [box]
    parts = []
    for words in np.split(ends, cuts):
        start, end = words[0, 0], words[-1, 1]
        rows = y0 + np.flatnonzero(ink[:, start - x0 : end + 1 - x0].any(axis=1))
        parts.append(np.array([start, rows[0], end, rows[-1]], float))
    return parts


def _heads_column(ends: Array, below: Array, height: float) -> bool:
    """Whether several of the stretches below are flush with it, or centred on it."""
    misses = np.c_[below - ends, (below - ends).mean(axis=1)]
    return bool((np.count_nonzero(np.abs(misses) < IN_LINE * height, axis=0) > 1).any())


def with_spaces(region: Region, height: float) -> Region:
    """With the phrases joined that a wide space parts. A gap is between columns if it is in other lines too."""
    phrases, upright = region.phrases, region.rules[0]
    lines, joined = text_lines(phrases), []
    # Cells that wrap add lines, in which the other columns have nothing.
    rows = max(len(lines) // 3, int(np.count_nonzero(phrases[:, 0] < phrases[:, 2].min(initial=np.inf))))
    for line in lines:
        kept: list[Array] = []
        for box in line[np.argsort(line[:, 0])]:
            if (
                kept
                and 0 <= box[0] - kept[-1][2] < WIDEST_SPACE * height
                and not _is_gutter(kept[-1], box, phrases, upright, rows, height)
            ):
                box = np.r_[np.minimum(kept[-1][:2], box[:2]), np.maximum(kept.pop()[2:], box[2:])]
            kept.append(box)
        joined += kept
    return replace(region, phrases=np.array(joined).reshape(-1, 4))


def _is_gutter(left: Array, right: Array, phrases: Array, upright: Array, rows: int, height: float) -> bool:
    low, high, y = left[2], right[0], (left[1] + left[3]) / 2
    if (
        (upright[:, 2] >= low - 1)
        & (upright[:, 0] <= high + 1)
        & (upright[:, 1] < y + height)
        & (upright[:, 3] > y - height)
    ).any():
        return True
    across = (phrases[:, 0] < low + 0.25 * height) & (phrases[:, 2] > high - 0.25 * height)
    sides = [np.count_nonzero((phrases[:, 0] < box[2]) & (phrases[:, 2] > box[0]) & ~across) for box in (left, right)]
    beside = ((phrases[:, 0] < right[2]) & (phrases[:, 2] > left[0])) & ~across
    # What crosses it above all else is a heading of both sides.
    under = phrases[:, 3] > phrases[beside, 1].min(initial=np.inf)
    return bool((across & under).sum() <= (rows > 5) and min(sides) > max(1, 0.4 * rows))
