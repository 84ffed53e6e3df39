"""Bars with outlines. The outlines give them exactly, whether they are blank, hatched or dotted inside.

Arrays are turned as those of `blocks` are.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from derender.kinds.chart.marks.blocks import Block, Upright, usual_breadth
from derender.kinds.chart.marks.edges import Rule, fit_rule
from derender.kinds.chart.page import box_window
from derender.scene.base import Array
from derender.scene.boxes import span
from derender.vision.pixels import frame_of, runs
from derender.vision.plotted.tints import commonest, distance, mixture

SPANNED = 0.92  # of a bar's breadth, that the line along its end covers
BAR_PROBABILITY = 0.12  # the network's mean probability of a bar or its edge, from which a rectangle is one


def outlined_blocks(view: Upright, blocks: Sequence[Block], baseline: float) -> list[Block]:
    """The network's `blocks`, with rectangles of their outlines' colour in the place of those that they overlap."""
    rules = sorted((block.outline for block in blocks if block.outline), key=lambda rule: rule.width)
    if not rules:
        return list(blocks)
    colour = max(
        (rule.colour for rule in rules[len(rules) // 4 :]), key=lambda one: math.dist(one, view.plot.background)
    )
    found = _drawn_with(view, Rule(0, rules[len(rules) // 2].width, colour), baseline)
    # Upright hatching cuts a bar into narrow ones, and the gap between two bars may be closed by a grid line.
    breadths = np.array([block.breadth for block in blocks])
    regular = len(blocks) > 2 and np.mean(np.abs(breadths / usual_breadth(blocks) - 1) < 0.15) > 0.75
    usual = usual_breadth(blocks if regular else [*blocks, *found])
    found = [block for block in found if 0.7 * usual < block.breadth < 1.35 * usual]
    left = [
        one
        for one in blocks
        if not any(
            min(one.right, new.right) - max(one.left, new.left) > 0.4 * min(one.breadth, new.breadth) for new in found
        )
    ]
    return sorted([*found, *left], key=lambda block: (round(block.at), block.top))


def blank_blocks(view: Upright, known: Sequence[Block], baseline: float) -> list[Block]:
    """The rectangles in the colour of some outlines that no bar has: a blank bar may have a colour of its own."""
    unclaimed = view.outlines.copy()
    for block in known:
        window = box_window((block.left, block.top, block.right, block.bottom), 3 * view.px)
        unclaimed[window.within(frame_of(unclaimed)).slices] = False
    unclaimed[max(0, round(baseline - 4 * view.px)) : max(0, round(baseline + 4 * view.px))] = False
    if np.count_nonzero(unclaimed) < 4 * view.plot.size:
        return []
    widths = [np.diff(runs(row)).ravel() for row in unclaimed[unclaimed.any(axis=1)][::3]]
    inks = view.pixels[unclaimed]
    strengths = distance(inks, view.plot.background)
    colour = commonest(inks[strengths >= np.median(strengths)])
    return _drawn_with(view, Rule(0, float(np.median(np.concatenate(widths))), colour), baseline)


def _drawn_with(view: Upright, outline: Rule, baseline: float) -> list[Block]:
    low, high = (max(0, round(edge)) for edge in span(view.plot.frame, view.upright))
    columns = slice(max(0, low - 3), high + 4)
    share, off = mixture(view.pixels[:, columns], view.plot.background, outline.colour)
    ruled = (share > 0.35) & (off < 60)
    return [block for way in (-1, 1) for block in _rectangles(view, ruled, columns.start, baseline, way, outline)]


def _rectangles(view: Upright, ruled: Array, first: int, baseline: float, way: int, outline: Rule) -> Iterator[Block]:
    """Those on one side of the baseline. `ruled` starts at the column `first`."""
    clear = round(outline.width / 2 + 1.5)
    start = round(baseline) + way * clear
    top, bottom = span(view.plot.frame, not view.upright)
    rows = np.arange(start, round(top) - 3 if way < 0 else round(bottom) + 3, way)
    rows = rows[(rows >= 0) & (rows < len(ruled))]
    if len(rows) < 4:
        return
    part = ruled[rows]
    wide = part | np.roll(part, 1, axis=1) | np.roll(part, -1, axis=1)
    heights = np.where(wide.all(axis=0), len(rows), wide.argmin(axis=0)) * part[:4].any(axis=0)
    tall = np.where(part[: max(4, round(0.8 * view.plot.size))].mean(axis=0) > 0.85, heights, 0)
    posts = [(a, b, int(tall[a:b].max())) for a, b in runs(tall > 0).tolist()]
    probability = np.maximum(
        *(view.turned(view.plot.maps.image(name))[rows, first : first + ruled.shape[1]] for name in ("bar", "edge"))
    )
    lettering = view.turned(view.plot.maps.mask("text", 0.3))[rows, first : first + ruled.shape[1]]
    for (a0, a1, left), (b0, b1, right) in pairwise(posts):
        if b0 - a1 < 3:
            continue
        lines = runs(((part & ~lettering)[: min(left, right) + 2, a1:b0]).mean(axis=1) >= SPANNED)
        edged = lines[
            [
                view.turned(view.plot.maps.image("edge"))[rows[a:b], first + a1 : first + b0].mean() > 70
                for a, b in lines
            ]
        ]
        cornered = len(lines) and max(left, right) < min(lines[-1, 1] + 2, len(rows) - 8)  # both sides end at the last
        if len(edged) and edged[-1, 0] > 3 and not cornered:
            lines = lines[lines[:, 0] <= edged[-1, 0]]
        if not len(lines) or lines[-1, 0] < 2 or probability[: lines[-1, 0], a1:b0].mean() < 255 * BAR_PROBABILITY:
            continue
        sides = first + a1 - min(a1 - a0, outline.width) / 2, first + b0 + min(b1 - b0, outline.width) / 2
        ends = [float(rows[a] + rows[b - 1] + 1) / 2 for a, b in lines.tolist() if a > 1]
        yield from _parts(view, sides, [baseline, *ends], outline)


def _parts(view: Upright, sides: tuple[float, float], ends: Sequence[float], outline: Rule) -> Iterator[Block]:
    """A block between each two lines, unless there are so many that they are hatching."""
    profile = view.down(*sides, min(ends), max(ends), hatched=True)
    rules = [fit_rule(profile, end, outline.width / 2 + 2.5, 1.5) for end in ends[1:]]
    ends = [ends[0], *(rule.at if rule else end for rule, end in zip(rules, ends[1:], strict=True))]
    gaps = np.abs(np.diff(ends))
    if len(gaps) > 3:
        even = np.abs(np.diff(gaps)) < 1.5
        ends = [end for k, end in enumerate(ends) if k in (0, len(gaps)) or not even[max(0, k - 2) : k + 1].any()]
    for a, b in pairwise(ends):
        top, bottom = min(a, b), max(a, b)
        yield Block(*sides, top, bottom, view.look(*sides, top, bottom, outline.width), outline)
