"""Box plots, and the short lines that stand for means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from derender.kinds.chart.detect.column import Column, Estimate
from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.bars import solid_traces
from derender.kinds.chart.marks.blocks import EDGE_REACH, EDGE_SLACK, Block, Upright, usual_breadth
from derender.kinds.chart.marks.edges import fit_rule, ridge_tops
from derender.kinds.chart.marks.markers import Spot, group_spots, marker_style
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.marks.whiskers import (
    SURE_PROBABILITY,
    Estimates,
    column_of,
    estimate_parts,
    slack_of,
    whisker_ends,
)
from derender.kinds.chart.structure import Style
from derender.scene.boxes import extent
from derender.vision.pixels import lookup, runs

MEAN_PROBABILITY = 0.06  # along a line, that it is a mean or a part of its error bar
LEAST_BOX = 0.1  # the column network's probability that a block is one
SHORTEST_MEAN = 7  # of the network's pixels


def box_traces(view: Upright, blocks: Sequence[Block], feet: Sequence[float]) -> list[Trace]:
    usual = usual_breadth(blocks)
    blocks = [one for one in _whole(blocks) if one.breadth > 0.55 * usual]
    up = place_at(0, 1, view.upright)
    columns = [column_of(view.plot, "box", Mark(_median(view, one)), up, one.breadth) for one in blocks]
    found = list(zip(blocks, columns, estimate_parts(view.plot, columns), strict=True))
    boxes = [[_box(view, *one)] for one in found if one[2]["value"].present > LEAST_BOX]
    # A grid line between two boxes may pass for a median.
    boxes = [[box] for (box,) in boxes if box.whiskers or abs((box.top or 0) - (box.base or 0)) > 3 * view.px] or boxes
    if any(box.whiskers for (box,) in boxes):
        boxes = [[_with_both_ends(box)] for (box,) in boxes]
    return solid_traces("box", boxes, view, feet) if boxes else []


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


def _median(view: Upright, block: Block) -> complex:
    """Where the layout network puts it."""
    start = max(0, int(block.top - view.px))
    trim = 0.15 * block.breadth
    columns = slice(max(0, round(block.left + trim)), round(block.right - trim) + 1)
    rows = slice(start, int(block.bottom + view.px) + 1)
    levels, edges = (view.turned(view.plot.maps.image(name))[rows, columns].mean(axis=1) for name in ("median", "edge"))
    inner = slice(round(4 * view.px), -round(4 * view.px))
    levels[inner] = np.maximum(levels, 0.6 * edges)[inner]  # a median may pass for the seam of a stack
    return place_at(block.at, start + ridge_tops(levels + 1e-3, 0.99 * levels.max())[0], view.upright)


def _box(view: Upright, block: Block, column: Column, parts: Estimates) -> Mark:
    def fitted(estimate: Estimate, *known: float) -> tuple[float, bool]:
        """The row of an edge that is `known` or of a line, if one is near the estimate, and whether one is."""
        row, slack = along(estimate.at, not view.upright), slack_of(column, estimate)
        rule = fit_rule(view.down(block.left, block.right, row, row), row, EDGE_REACH * view.px + 1, slack)
        near = [one for one in (*known, *([rule.at] if rule else ())) if abs(one - row) <= slack]
        return (near[0], True) if near else (row, False)

    median, exact = fitted(parts["value"])
    top, bottom = sorted(fitted(hinge, block.top, block.bottom)[0] for hinge in (parts["q1"], parts["q3"]))
    at, base, end = (place_at(block.at, row, view.upright) for row in (min(max(median, top), bottom), bottom, top))
    half = max((top, median), (median, bottom), key=lambda rows: rows[1] - rows[0])  # clear of a heavy median
    look = view.look(block.left, block.right, *half, 2 * block.outline.width if block.outline else 0)
    look = flat_look(block.outline.colour) if block.outline and np.ptp(block.outline.colour) > 40 else look
    whiskers, error = whisker_ends(view.plot, column, parts), 0.5 if exact else max(view.px, parts["value"].doubt)
    whiskers = tuple(one for one in whiskers if _has_stem(view, min(base, end, key=lambda z: abs(z - one)), one))
    return Mark(
        at,
        base,
        end,
        block.breadth,
        whiskers,
        look=look,
        error=error,
        hidden=parts["value"].probability < SURE_PROBABILITY,
    )


def _has_stem(view: Upright, hinge: complex, end: complex) -> bool:
    """Whether ink leaves a box toward a whisker's end. A star of significance over a box has none under it."""
    rim, length = 2 * view.px + 1, abs(end - hinge)
    if length < 3 * rim:
        return True
    way = (end - hinge) / length
    stem = hinge + way * (np.linspace(rim, rim + 0.5 * (length - rim), 12) + 1j * np.arange(-3, 4)[:, None])
    return bool(lookup(view.plot.inked, stem, 0).any(axis=0).mean() > 0.3)


def mean_lines(view: Upright, feet: Sequence[float], dots: Sequence[Spot]) -> list[Trace]:
    """The longest line across each column of dots. An error bar's caps are shorter."""
    maps, px, dot = view.plot.maps, view.px, float(np.median([one.symbol.size for one in dots] or [0]))
    probability = view.turned(np.maximum(maps.image("median"), maps.image("whisker") // 2) * ~maps.mask("rule", 0.3))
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
            seen = float(probability[row, start:end].mean()) / 255
            # Dots that touch make a row too, but one that is nowhere thin.
            beside = inked[np.clip(row + round(0.4 * dot + 1) * np.array([-1, 1]), 0, len(inked) - 1), start:end]
            thin = np.mean(~beside.any(axis=0)) > 0.1 or medians[row, start:end].mean() > 100
            if end - start < widest and seen > MEAN_PROBABILITY and thin:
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
    kept = sorted([*kept, *_covered_means(view, kept, dots)], key=lambda mark: along(mark.at, view.upright))
    traces = _by_dots(view, kept, dots) or solid_traces("scatter", [[mark] for mark in kept], view, feet)
    return [replace(one, style=Style(color=one.style.color, line_width=1.5)) for one in traces]


def _covered_means(view: Upright, means: Sequence[Mark], dots: Sequence[Spot]) -> list[Mark]:
    """In each column of dots that shows no line, the mean that the column network finds under them."""
    breadth, up = float(np.median([one.breadth for one in means])), place_at(0, 1, view.upright)
    taken = np.array([along(one.at, view.upright) for one in means])
    free = [one.at for one in dots if np.abs(taken - along(one.at, view.upright)).min() > 0.7 * breadth]
    free.sort(key=lambda at: along(at, view.upright))
    gaps = np.diff([along(at, view.upright) for at in free])
    groups = [own for own in np.split(np.array(free), np.flatnonzero(gaps > 0.5 * breadth) + 1) if len(own) > 1]
    marks = [Mark(complex(own.mean()), breadth=breadth, look=means[0].look, error=view.px) for own in groups]
    found = estimate_parts(view.plot, [column_of(view.plot, "mean", mark, up) for mark in marks])
    return [
        replace(mark, at=parts["value"].at, hidden=parts["value"].probability < SURE_PROBABILITY)
        for mark, parts in zip(marks, found, strict=True)
        if parts["value"].present > 0.5
    ]


def _by_dots(view: Upright, means: Sequence[Mark], dots: Sequence[Spot]) -> list[Trace]:
    """Where the legend's keys are markers, a mean belongs to the series that most of its dots do."""
    if sum(bool(entry.symbol) and not entry.line for entry in view.plot.legend) < 2 or not dots:
        return []
    places = np.array([along(one.at, view.upright) for one in means])
    groups = group_spots(dots, view.plot.legend)
    votes = np.zeros((len(groups), len(means)))
    for index, (own, _) in enumerate(groups):
        np.add.at(votes[index], [np.abs(places - along(one.at, view.upright)).argmin() for one in own], 1)
    owners = votes.argmax(axis=0)
    return [
        Trace("scatter", marker_style(own), tuple(means[k] for k in np.flatnonzero(owners == index).tolist()), entry)
        for index, (own, entry) in enumerate(groups)
        if index in owners
    ]
