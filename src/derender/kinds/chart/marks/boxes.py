"""Box plots, and the short lines that stand for means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.bars import solid_traces
from derender.kinds.chart.marks.blocks import EDGE_REACH, EDGE_SLACK, Block, Upright
from derender.kinds.chart.marks.edges import fit_rule, ridge_tops
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.marks.whiskers import find_whisker
from derender.kinds.chart.structure import Style
from derender.vision.pixels import components

SHORTEST_MEAN = 7  # of the network's pixels


def box_traces(view: Upright, blocks: Sequence[Block], feet: Sequence[float]) -> list[Trace]:
    usual = float(np.median([block.breadth for block in blocks]))
    boxes = [[_box(view, block)] for block in _whole(blocks) if block.breadth > 0.4 * usual]
    return solid_traces("box", boxes, view, feet)


def _whole(blocks: Sequence[Block]) -> list[Block]:
    """A heavy median, or the dots on a box, may cut it in two."""
    found: list[Block] = []
    for block in blocks:
        if found and block.left < found[-1].right - 0.3 * min(block.breadth, found[-1].breadth):
            last = found.pop()
            block = replace(
                max(last, block, key=lambda one: one.breadth),
                top=min(last.top, block.top),
                bottom=max(last.bottom, block.bottom),
            )
        found.append(block)
    return found


def _box(view: Upright, block: Block) -> Mark:
    start = max(0, int(block.top - view.px))
    trim = 0.15 * block.breadth
    columns = slice(max(0, round(block.left + trim)), round(block.right - trim) + 1)
    levels = view.turned(view.plot.maps.image("median"))[start : int(block.bottom + view.px) + 1, columns].mean(axis=1)
    guess = start + ridge_tops(levels + 1e-3, 0.75 * levels.max())[0]
    profile = view.down(block.left, block.right, block.top, block.bottom)
    rule = fit_rule(profile, guess, EDGE_REACH * view.px + 1, EDGE_SLACK * view.px)
    at, top, base = (
        place_at(block.at, row, view.upright) for row in (rule.at if rule else guess, block.top, block.bottom)
    )
    way = place_at(0, 1, view.upright)
    ends = [find_whisker(view.plot, top, -way, 0), find_whisker(view.plot, base, way, 0)]
    look = flat_look(block.outline.colour) if block.outline and np.ptp(block.outline.colour) > 40 else block.look
    whiskers = tuple(end for end in ends if end is not None)
    return Mark(
        at, base, top, block.breadth, whiskers, look=look, error=0.5 if rule else view.px, hidden=levels.max() < 50
    )


def mean_lines(view: Upright, boxes: Sequence[Mark], feet: Sequence[float]) -> list[Trace]:
    """Lines across a column of dots that are in no box. Among boxes, they are boxes of no height."""
    levels = view.turned(view.plot.maps.image("median"))
    marks: list[tuple[float, Mark]] = []
    for window in components(np.ascontiguousarray((levels > 90) & view.turned(view.plot.inside)))[1]:
        height, width = window.shape
        middle = (window.x0 + window.x1) / 2
        boxed = any(abs(along(box.at, view.upright) - middle) < box.breadth / 2 for box in boxes)
        if boxed or width < max(SHORTEST_MEAN * view.px, 1.8 * height) or levels[window.slices].max() < 140:
            continue
        rows = levels[window.slices].mean(axis=1)
        guess = window.y0 + ridge_tops(rows, 0.6 * rows.max())[0]
        profile = view.down(window.x0, window.x1, window.y0, window.y1)
        rule = fit_rule(profile, guess, EDGE_REACH * view.px, 1.2 * view.px)
        at = place_at(middle, rule.at if rule else guess, view.upright)
        look = flat_look(rule.colour if rule else profile[int(guess)])
        marks.append((float(rows.sum() * width), Mark(at, breadth=width, look=look, error=0.5 if rule else view.px)))
    # The caps of an error bar are lesser lines in the same column.
    kept: list[Mark] = []
    for _, mark in sorted(marks, key=lambda pair: -pair[0]):
        if all(abs(along(mark.at - other.at, view.upright)) > 0.55 * other.breadth for other in kept):
            kept.append(mark)
    kept.sort(key=lambda mark: along(mark.at, view.upright))
    traces = solid_traces("scatter", [[mark] for mark in kept], view, feet) if kept else []
    return [replace(one, style=Style(color=one.style.color, line_width=1.5)) for one in traces]
