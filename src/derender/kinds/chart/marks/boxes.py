"""Box plots, and the short lines that stand for means."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.bars import solid_traces
from derender.kinds.chart.marks.blocks import EDGE_REACH, EDGE_SLACK, Block, Upright, usual_breadth
from derender.kinds.chart.marks.edges import fit_rule, ridge_tops
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.marks.whiskers import find_whisker
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.boxes import extent, span
from derender.vision.pixels import bridged_runs, runs
from derender.vision.plotted.tints import distance

MEAN_ODDS = 0.06  # along a line, that it is a mean or a part of its error bar
STROKE_SHARE = 0.35  # of an outline's strength, that the same pen shows between two rows of pixels
DASH_GAP = 0.7  # text heights, the widest in a whisker
SHORTEST_MEAN = 7  # of the network's pixels


def box_traces(view: Upright, blocks: Sequence[Block], feet: Sequence[float]) -> list[Trace]:
    usual = usual_breadth(blocks)
    boxes = [[_box(view, _between_sides(view, one))] for one in _whole(blocks) if one.breadth > 0.55 * usual]
    # A grid line between two boxes may pass for a median.
    boxes = [[box] for (box,) in boxes if box.whiskers or abs((box.top or 0) - (box.base or 0)) > 3 * view.px] or boxes
    if any(box.whiskers for (box,) in boxes):
        boxes = [[_with_both_ends(box)] for (box,) in boxes]
    return solid_traces("box", boxes, view, feet)


def float_between_whiskers(view: Upright, blocks: Sequence[Block]) -> bool:
    """Whether what the network took for bars are boxes. No whisker leaves the foot of a bar."""
    reach = view.px * np.arange(4, 9)

    def is_whiskered(block: Block) -> bool:
        stems = (block.top - reach, block.bottom + reach)
        places = np.array([[place_at(block.at, row, view.upright) for row in rows.tolist()] for rows in stems])
        return bool((view.plot.maps.at("whisker", places) + view.plot.maps.at("rule", places)).mean(axis=1).min() > 0.3)

    return float(np.mean([is_whiskered(block) for block in _whole(blocks)])) > 0.6


def _whole(blocks: Sequence[Block]) -> list[Block]:
    """A heavy median, or the dots on a box, may cut it in two. A narrower block in its column is a whisker's cap."""
    found: list[Block] = []
    for block in blocks:
        if found and block.left < found[-1].right - 0.3 * min(block.breadth, found[-1].breadth):
            last = found.pop()
            narrow, wide = sorted((last, block), key=lambda one: one.breadth)
            parts = (narrow, wide) if narrow.breadth > 0.75 * wide.breadth else (wide,)
            block = replace(wide, top=min(one.top for one in parts), bottom=max(one.bottom for one in parts))
        found.append(block)
    return found


def _with_both_ends(box: Mark) -> Mark:
    """Among boxes with whiskers, one that lacks a whisker has no value beyond that hinge."""
    assert box.top is not None and box.base is not None
    middle, ends = (box.top + box.base) / 2, list(box.whiskers)
    for hinge, other in ((box.top, box.base), (box.base, box.top)):
        if not any(abs(end - middle) and abs(end - hinge) < abs(end - other) for end in box.whiskers):
            ends.append(hinge)
    return replace(box, whiskers=tuple(ends))


def _strokes(view: Upright, block: Block, rows: Array, margin: float = 0) -> tuple[int, Array]:
    """The first of a block's columns, and where some rows of them have ink like that of its outline."""
    first = max(0, int(block.left - margin))
    strength = distance(view.pixels[rows, first : int(block.right + margin) + 1], view.plot.ground)
    full = math.dist(block.outline.colour, view.plot.ground) if block.outline else 0
    return first, strength > max(STROKE_SHARE * full, 3 * view.plot.page.faintest)


def _between_sides(view: Upright, block: Block) -> Block:
    """The network may lose a large, blank box. It goes on as far as both its sides do, if a line closes it there."""
    _, inked = _strokes(view, block, np.arange(len(view.pixels)), 2)
    sided, closed = inked[:, :5].max(axis=1) & inked[:, -5:].max(axis=1), inked[:, 3:-3].min(axis=1, initial=True)
    for start, end in runs(sided).tolist():
        lines = start + runs(closed[start:end])
        if start <= (block.top + block.bottom) / 2 <= end and len(lines):
            width = block.outline.width if block.outline else float(np.diff(lines).min())
            top, bottom = lines[0, 0] + width / 2, lines[-1, 1] - width / 2
            slack = EDGE_SLACK * view.px + width
            top = top if top < min(start + slack, block.top - slack) else block.top
            bottom = bottom if bottom > max(end - slack, block.bottom + slack) else block.bottom
            look = view.look(block.left, block.right, top, bottom, width)
            return (
                block
                if (top, bottom) == (block.top, block.bottom)
                else replace(block, top=top, bottom=bottom, look=look)
            )
    return block


def _whisker(view: Upright, block: Block, way: int) -> complex | None:
    """The widest cap on the stem, which may be dashed or lie under dots. With no cap, where the network ends it."""
    hinge, width = block.top if way < 0 else block.bottom, block.outline.width if block.outline else 1.5
    limit = span(view.plot.frame, not view.upright)[way > 0] + way * 0.5 * view.plot.size
    rows = np.arange(int(hinge + way * (width / 2 + 1)), round(min(max(limit, 0), len(view.pixels) - 1)), way)
    first, inked = _strokes(view, block, rows[(rows >= 0) & (rows < len(view.pixels))], 0.25 * block.breadth)
    middle, apart = min(int(block.at) - first, inked.shape[1] - 1), round(width) + 2
    stem = inked[:, max(0, middle - 1) : middle + 2].max(axis=1, initial=False)
    stems = bridged_runs(stem, round(DASH_GAP * view.plot.size))
    if stems and stems[0][0] <= DASH_GAP * view.plot.size:
        arms = [np.minimum.accumulate(side, axis=1).sum(axis=1) for side in (inked[:, middle::-1], inked[:, middle:])]
        halves = np.pad(np.minimum(*arms), apart)
        beside = np.maximum(halves[: -2 * apart], halves[2 * apart :])
        halves = halves[apart:-apart][: stems[0][1]]
        caps = (halves > beside[: len(halves)] + 2 + 0.06 * block.breadth) & (halves < 0.65 * block.breadth)
        caps &= np.minimum.accumulate(halves) < 0.5 * halves  # with no stem before it, it is the box's own heavy edge
        if len(found := runs(caps & (halves > 0.85 * halves[caps].max(initial=0)))):
            return place_at(block.at, float(rows[found[0, 0] : found[0, 1]].mean()) + 0.5, view.upright)
    return find_whisker(view.plot, place_at(block.at, hinge, view.upright), place_at(0, way, view.upright), 0)


def _box(view: Upright, block: Block) -> Mark:
    start = max(0, int(block.top - view.px))
    trim = 0.15 * block.breadth
    columns = slice(max(0, round(block.left + trim)), round(block.right - trim) + 1)
    rows = slice(start, int(block.bottom + view.px) + 1)
    levels, edges = (view.turned(view.plot.maps.image(name))[rows, columns].mean(axis=1) for name in ("median", "edge"))
    inner = slice(round(4 * view.px), -round(4 * view.px))
    levels[inner] = np.maximum(levels, 0.6 * edges)[inner]  # a median may pass for the seam of a stack
    guess = start + ridge_tops(levels + 1e-3, 0.99 * levels.max())[0]
    profile = view.down(block.left, block.right, block.top, block.bottom)
    rule = fit_rule(profile, guess, EDGE_REACH * view.px + 1, EDGE_SLACK * view.px)
    at, top, base = (
        place_at(block.at, row, view.upright) for row in (rule.at if rule else guess, block.top, block.bottom)
    )
    ends = [_whisker(view, block, -1), _whisker(view, block, 1)]
    look = flat_look(block.outline.colour) if block.outline and np.ptp(block.outline.colour) > 40 else block.look
    whiskers = tuple(end for end in ends if end is not None)
    return Mark(
        at, base, top, block.breadth, whiskers, look=look, error=0.5 if rule else view.px, hidden=levels.max() < 50
    )


def mean_lines(view: Upright, feet: Sequence[float], dot: float) -> list[Trace]:
    """The longest line across each column of dots. `dot` is a dot's size. An error bar's caps are shorter."""
    maps, px = view.plot.maps, view.px
    odds = view.turned(np.maximum(maps.image("median"), maps.image("whisker") // 2) * ~maps.mask("rule", 0.3))
    medians = view.turned(maps.image("median"))
    inked = view.turned(
        (view.plot.strength > 3 * view.plot.page.faintest) & view.plot.inside & ~view.plot.page.lettering
    )
    least = round(max(SHORTEST_MEAN * px, 1.7 * dot)) | 1
    long = cv2.morphologyEx(np.ascontiguousarray(inked).view(np.uint8), cv2.MORPH_OPEN, np.ones((1, least), np.uint8))
    widest = 1.1 * float(np.diff(feet).min()) if len(feet) > 1 else 0.6 * extent(view.plot.frame, view.upright)
    options = []
    for row in np.flatnonzero(long.any(axis=1)).tolist():
        for start, end in runs(long[row] > 0).tolist():
            seen = float(odds[row, start:end].mean()) / 255
            # Dots that touch make a row too, but one that is nowhere thin.
            beside = inked[np.clip(row + round(0.4 * dot + 1) * np.array([-1, 1]), 0, len(inked) - 1), start:end]
            thin = np.mean(~beside.any(axis=0)) > 0.1 or medians[row, start:end].mean() > 100
            if end - start < widest and seen > MEAN_ODDS and thin:
                options.append(((end - start) * (0.4 + seen), row, start, end))
    kept: list[Mark] = []
    for _, row, start, end in sorted(options, reverse=True):
        middle = (start + end) / 2
        centred = not feet or np.abs(np.array(feet) - middle).min() < max(0.5 * widest, view.plot.size)
        if centred and all(abs(along(one.at, view.upright) - middle) > 0.55 * one.breadth for one in kept):
            profile = view.down(start, end, row, row + 1)
            rule = fit_rule(profile, row + 0.5, EDGE_REACH * px, EDGE_SLACK * px)
            at, look = (
                place_at(middle, rule.at if rule else row + 0.5, view.upright),
                flat_look(rule.colour if rule else profile[row]),
            )
            kept.append(Mark(at, breadth=end - start, look=look, error=0.5 if rule else px))
    way = place_at(1, 0, view.upright) * np.linspace(-0.4, 0.4, 9)
    if not kept or max(maps.at("median", mark.at + mark.breadth * way).max() for mark in kept) < 0.3:
        return []
    kept = [mark for mark in kept if mark.breadth > 0.6 * np.median([one.breadth for one in kept])]
    kept.sort(key=lambda mark: along(mark.at, view.upright))
    traces = solid_traces("scatter", [[mark] for mark in kept], view, feet)
    return [replace(one, style=Style(color=one.style.color, line_width=1.5)) for one in traces]
