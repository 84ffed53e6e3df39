"""Bars that stand on no baseline: the steps of a waterfall, and ranges."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.marks.bars import solid_traces
from derender.kinds.chart.marks.blocks import Block, Upright, usual_breadth
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.marks.stacks import JOINED, WRONG_LEVELS, lane_indices
from derender.vision.pixels import grow

LEAST_FLOATING = 0.3  # of the bars
MOST_INK = 0.15  # of the room between a floating bar and the baseline: grid lines, and a printed value


def floating_traces(view: Upright, blocks: Sequence[Block], baseline: float, feet: Sequence[float]) -> list[Trace]:
    """None unless each lane has one bar, and many have bare background under them. Level ones must make a waterfall."""
    filled = [
        one for one in blocks if math.dist(one.look.fill, view.plot.background) > WRONG_LEVELS or one.look.hatched
    ]
    bars = [one for one in filled if one.breadth > 0.6 * usual_breadth(filled)]
    if len(bars) < 3 or len(set(lane_indices(bars))) < len(bars):
        return []
    slack = JOINED * view.px
    afloat = [one for one in bars if _is_afloat(view, one, baseline, slack)]
    feet_apart = np.ptp([max(one.top, one.bottom, key=lambda end: -abs(end - baseline)) for one in afloat] or [0])
    if len(afloat) < max(2, LEAST_FLOATING * len(bars)) or feet_apart < slack:
        return []
    marks = _chained(view, bars, afloat, baseline, slack)
    if not marks and view.upright:
        marks = [_mark(view, one, one.bottom, one.top) for one in bars]
    traces = solid_traces("bar", [[mark] for mark in marks], view, feet) if marks else []
    return [replace(trace, floating=True) for trace in traces]


def _is_afloat(view: Upright, block: Block, baseline: float, slack: float) -> bool:
    """Or lies across the baseline."""
    if min(abs(block.top - baseline), abs(block.bottom - baseline)) < 2 * slack:
        return False
    start, end = sorted((baseline, min(block.top, block.bottom, key=lambda edge: abs(edge - baseline))))
    rows, columns = (
        slice(max(0, round(start + slack)), round(end - slack)),
        slice(max(0, int(block.left) - 2), int(block.right) + 3),
    )
    plot = view.plot
    room = view.turned(plot.inked & ~plot.page.lettering & ~grow(plot.maps.mask("grid", 0.3)))[rows, columns]
    sided = room.size and min(room[:, side].any(axis=1).mean() for side in (np.s_[:5], np.s_[-5:])) > 4 * MOST_INK
    return block.top < baseline < block.bottom or bool(room.size and not sided and room.mean() < MOST_INK)


def _chained(
    view: Upright, bars: Sequence[Block], afloat: Sequence[Block], baseline: float, slack: float
) -> list[Mark]:
    """Each step starts where the bar before it ends, and a total at the baseline. None if they do not.

    A step that comes back to the baseline looks like a total, but for its colour.
    """
    marks, level = [], baseline
    for bar in bars:
        like_first, *like_steps = (bar.look.gap(one.look) < WRONG_LEVELS for one in (bars[0], *afloat))
        returning = any(like_steps) and not like_first and abs(level - baseline) > 2 * slack
        origin = level if bar in afloat or returning else baseline
        start, end = sorted((bar.top, bar.bottom), key=lambda edge: abs(edge - origin))
        if abs(start - origin) > 2 * slack:
            return []
        mark = _mark(view, bar, start, end)
        marks.append(mark if origin != baseline else replace(_mark(view, bar, baseline, end), rooted=True))
        level = along(mark.at, not view.upright)
    return marks


def _mark(view: Upright, block: Block, start: float, end: float) -> Mark:
    base, at = (place_at(block.at, edge, view.upright) for edge in (start, end))
    return Mark(at, base, breadth=block.breadth, look=block.look, error=view.px if block.rough else 0.5)
