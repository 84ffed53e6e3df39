"""Bars: blocks that stand on a baseline or on each other, and the series that each belongs to."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.blocks import Block, Upright, usual_breadth
from derender.kinds.chart.marks.flats import flat_stacks, pure_palette, rough_palette
from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.marks.outlines import outlined_blocks
from derender.kinds.chart.marks.series import cluster, distances, match_keys
from derender.kinds.chart.page import box_window
from derender.kinds.chart.structure import Mark as Sort
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.boxes import area, span
from derender.scene.colours import as_colour
from derender.vision.pixels import Window, frame_of
from derender.vision.plotted.tints import distance

SAME_LOOK, FARTHEST_KEY = 0.9, 5.0
JOINED = 3.5  # of the network's pixels, from a block to the baseline or to the block that it stands on
WRONG_LEVELS = 16.0  # RGB distance of a pixel from its block's fill
BLOCK_PRICE, NEAR_TIE = 1.0, 1.25  # the rows that one more block must explain; how much better a second choice must be
OUTLINE_WEIGHT = 4.0  # of a pixel of an outline, which may be all that shows of a blank bar
SLIVER_SHARE = 0.02  # of all bars' length; a look that has less is a blur or a word on another
HATCHED_SLACK = 3.0  # times as far, for coarse hatching is not blurred away
ROOTED_SHARE = 0.6  # of the stacks, that must stand on the baseline

Stack = list[Block]  # from the baseline outward


def shared_end(blocks: Sequence[Block], px: float, prefer_bottom: bool) -> tuple[float, int]:
    """The row at which most blocks end, and how many lanes do."""
    ends = np.array([end for block in blocks for end in (block.top, block.bottom)])
    lanes = np.repeat(_lane_indices(blocks), 2)
    near = np.abs(ends[:, None] - ends) < 1.2 * px + 0.5
    counts = np.array([len(set(lanes[row].tolist())) for row in near])
    best = int((counts + 0.5 * (1 if prefer_bottom else -1) * (ends - ends.min()) / (np.ptp(ends) + 1)).argmax())
    return float(np.median(ends[near[best]])), int(counts[best])


def shared_seam(view: Upright, blocks: Sequence[Block]) -> float | None:
    """The row at which nearly all blocks change their colour, as bars that diverge from it do."""
    steps = np.zeros(len(view.pixels) - 2)
    for lane in (lanes := _lanes(blocks)):
        top, bottom = min(block.top for block in lane), max(block.bottom for block in lane)
        profile = view.down(lane[0].left, lane[0].right, top, bottom)
        inner = slice(max(0, round(top) + 3), max(0, round(bottom) - 5))
        steps[inner] += np.linalg.norm(profile[2:] - profile[:-2], axis=1)[inner] > 2 * WRONG_LEVELS
    rows = np.flatnonzero(steps == steps.max())
    return float(rows[rows < rows[0] + 4].mean() + 1.5) if steps.max() > max(1, 0.7 * len(lanes)) else None


def _lanes(blocks: Sequence[Block]) -> list[list[Block]]:
    lanes: dict[int, list[Block]] = {}
    for index, block in zip(_lane_indices(blocks), blocks, strict=True):
        lanes.setdefault(index, []).append(block)
    return list(lanes.values())


def _without_words(view: Upright, blocks: Sequence[Block]) -> Sequence[Block]:
    """A printed value beside a thin bar may pass for a part of it, in a colour that no clear block has."""
    lettering = view.turned(view.plot.page.lettering)
    windows = [box_window((one.left, one.top, one.right, one.bottom)).within(frame_of(lettering)) for one in blocks]
    lettered = [
        lettering[window.slices].sum() > 0.4 * area(window) and window.shape[0] < 6 * view.plot.size
        for window in windows
    ]
    fills = [one.look.fill for one, hidden in zip(blocks, lettered, strict=True) if not hidden]
    fills += [entry.look.fill for entry in view.plot.legend]
    return [one for one in blocks if any(math.dist(one.look.fill, fill) < WRONG_LEVELS for fill in fills)] or blocks


def _lane_indices(blocks: Sequence[Block]) -> list[int]:
    """`blocks` are in order along the categories."""
    apart = [b.at - a.at > 0.4 * min(a.breadth, b.breadth) for a, b in pairwise(blocks)]
    return [0, *np.cumsum(apart, dtype=int).tolist()]


def find_stacks(view: Upright, blocks: Sequence[Block], baseline: float) -> list[Stack]:
    """The blocks fitted to their outlines, to their flat colours, or to those under any hatching: whichever is best.

    There are none if the blocks float, as those of a Gantt chart or a waterfall do.
    """
    blocks = outlined_blocks(view, _without_words(view, blocks), baseline)
    rooted = _rooted(view, blocks, baseline)
    options = [rooted, flat_stacks(view, pure_palette(view, blocks, baseline), baseline)]
    if (rough := rough_palette(view, blocks)).hatched or view.plot.noise:
        stacks = flat_stacks(view, rough, baseline)
        options.append([[_with_look(view, one) for one in stack] for stack in stacks] if rough.hatched else stacks)
    options = [[stack for stack in option if _is_within(view, stack)] for option in options]
    # Flat colours give the more exact ends, unless there are outlines.
    plain = sum(block.outline is not None for block in blocks) <= 0.3 * len(blocks)
    costs = [_misfit(view, option) * (1 if index == plain else NEAR_TIE) for index, option in enumerate(options)]
    best = options.pop(int(np.argmin(costs)))
    if not best or not (rooted or min(costs) < 0.4 * _misfit(view, [])):
        return []
    return _completed(view, best, [stack for option in options for stack in option])


def _completed(view: Upright, stacks: list[Stack], others: Sequence[Stack]) -> list[Stack]:
    """With each of some others that is as broad, stands in a free place, and explains more than it costs."""
    usual = float(np.median([stack[0].breadth for stack in stacks]))
    for other in others:
        free = all(abs(other[0].at - stack[0].at) > 0.75 * usual for stack in stacks)
        if (
            free
            and abs(other[0].breadth - usual) < 0.2 * usual + 2
            and _misfit(view, [*stacks, other]) < _misfit(view, stacks)
        ):
            stacks = [*stacks, other]
    return sorted(stacks, key=lambda stack: stack[0].at)


def _rooted(view: Upright, blocks: Sequence[Block], baseline: float) -> list[Stack]:
    usual = usual_breadth(blocks)
    stacks, floating = [], 0
    for lane in _lanes(blocks):
        above = sorted((one for one in lane if one.top + one.bottom < 2 * baseline), key=lambda one: -one.bottom)
        below = sorted((one for one in lane if one.top + one.bottom >= 2 * baseline), key=lambda one: one.top)
        rooted = [stack for side, way in ((above, -1), (below, 1)) if (stack := _standing(view, side, baseline, way))]
        floating += not rooted and lane[0].breadth > 0.6 * usual
        stacks += [stack for stack in rooted if 0.6 * usual < stack[0].breadth]
    # A stretch of the axis may pass for a bar of no length.
    fills = [one.look.fill for stack in stacks for one in stack if one.bottom - one.top > 1.5 * view.px]
    stacks = [
        stack for stack in stacks if any(math.dist(stack[-1].look.fill, fill) < 3 * WRONG_LEVELS for fill in fills)
    ]
    return stacks if len(stacks) >= ROOTED_SHARE * (len(stacks) + floating) else []


def _with_look(view: Upright, block: Block) -> Block:
    """With its hatching. Its fill is known."""
    return replace(
        block, look=replace(view.look(block.left, block.right, block.top, block.bottom), fill=block.look.fill)
    )


def _misfit(view: Upright, stacks: Sequence[Stack]) -> float:
    """In pixels: what the bars leave out or have in the wrong colour, and a price for each block."""
    left, outlines, cost = view.body.copy(), view.outlines.copy(), 0.0
    for block in (block for stack in stacks for block in stack):
        window = Window(*(round(edge) for edge in (block.left, block.top, block.right, block.bottom))).within(
            frame_of(left)
        )
        step = 1 + min(window.shape) // 12
        slack = WRONG_LEVELS + 2 * view.plot.noise
        wrong = distance(view.pixels[window.slices][::step, ::step], block.look.fill) > slack
        if block.look.hatched and wrong.size:
            tints = view.unhatched[window.slices][::step, ::step]
            wrong &= distance(tints, np.median(tints, axis=(0, 1))) > HATCHED_SLACK * slack
        cost += step**2 * np.count_nonzero(wrong & ~view.covered[window.slices][::step, ::step]) + BLOCK_PRICE * max(
            block.breadth, 2 * view.plot.size
        )
        left[window.grown(1).within(frame_of(left)).slices] = False
        outlines[window.grown(round(3 * view.px)).within(frame_of(left)).slices] = False
    return cost + 1.3 * np.count_nonzero(left) + OUTLINE_WEIGHT * np.count_nonzero(outlines)


def _is_within(view: Upright, stack: Stack) -> bool:
    """Ticks and labels outside the plot may touch the baseline too."""
    low, high = span(view.plot.frame, not view.upright)
    return max(block.bottom for block in stack) > low + 0.5 and min(block.top for block in stack) < high - 0.5


def _standing(view: Upright, blocks: Sequence[Block], baseline: float, way: int) -> Stack:
    """Those that lead on from the baseline, with no seam between two of one look, such as a grid line makes."""
    stack: Stack = []
    reached = baseline
    for block in blocks:
        start, end = (block.bottom, block.top) if way < 0 else (block.top, block.bottom)
        if way * (start - reached) > (JOINED * view.px + 0.5 * view.plot.size) * (2.5 if stack else 1):
            break
        if stack and not block.outline and math.dist(block.look.fill, view.plot.ground) < WRONG_LEVELS:
            break  # it is the room under an error bar's cap
        if stack and math.dist(stack[-1].look.features, block.look.features) < 0.45 + 0.5 * block.look.hatched:
            reached = _foot(stack.pop(), way)
        elif stack:  # a seam between two parts is shared
            reached = (reached + start) / 2
            stack[-1] = _between(stack[-1], _foot(stack[-1], way), reached)
        stack.append(_between(block, reached, end if way * (end - reached) > 0 else reached))
        reached = end
    return stack


def _foot(block: Block, way: int) -> float:
    return block.bottom if way < 0 else block.top


def _between(block: Block, start: float, end: float) -> Block:
    return replace(block, top=min(start, end), bottom=max(start, end))


def bar_traces(view: Upright, stacks: Sequence[Stack], baseline: float, feet: Sequence[float]) -> list[Trace]:
    """`feet` are where the labels of the categories stand."""
    marks = [[_mark(view, block, baseline) for block in stack] for stack in stacks]
    upper = [
        mark for own in marks for mark in own[1:] if _length(mark) > 2 * (view.px if len(view.plot.legend) < 2 else 1)
    ]
    if len(view.plot.legend) < 2 and upper:  # the parts of stacks then show themselves by repeating
        features = np.array([mark.look.features for mark in upper if mark.look])
        if np.bincount(cluster(features, SAME_LOOK)).max() < min(max(2, 0.4 * len(stacks)), len(stacks)):
            upper = []
    stacked = len(upper) > 0.1 * len(stacks)
    if not stacked:  # the odd seam in a plain bar is a word or a line on it
        marks = [[replace(max(own, key=_length), at=own[-1].at, base=own[0].base)] for own in marks]
    traces = [replace(trace, marks=_whole_bars(trace.marks)) for trace in solid_traces("bar", marks, view, feet)]
    parts = sum(len(trace.marks) for trace in traces)
    return traces if parts > len(stacks) or not stacked else [replace(trace, stacked=False) for trace in traces]


def _whole_bars(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """Parts of one series that stand on each other are one bar, which level hatching has cut."""
    found: list[Mark] = []
    for mark in marks:
        last = found[-1] if found else None
        alike = last and last.look and mark.look and math.dist(last.look.fill, mark.look.fill) < 3 * WRONG_LEVELS
        if last and alike and abs((mark.base or 0) - last.at) < 0.3 * min(mark.breadth, _length(last) + 3):
            found.pop()
            mark = replace(max(last, mark, key=_length), at=mark.at, base=last.base)
        found.append(mark)
    return tuple(found)


def _length(mark: Mark) -> float:
    return abs(mark.at - (mark.base or 0))


def _mark(view: Upright, block: Block, baseline: float) -> Mark:
    base, end = sorted((block.top, block.bottom), key=lambda edge: abs(edge - baseline))
    at, foot = (place_at(block.at, edge, view.upright) for edge in (end, base))
    return Mark(at, foot, breadth=block.breadth, look=block.look, error=view.px if block.rough else 0.4)


def solid_traces(sort: Sort, stacks: Sequence[Sequence[Mark]], view: Upright, feet: Sequence[float]) -> list[Trace]:
    """Bars or boxes, each with its look, as series. They are listed upward in a stack, and else as the legend does."""
    marks = [mark for stack in stacks for mark in stack]
    looks = [mark.look or flat_look(view.plot.ground) for mark in marks]
    features = np.array([look.features for look in looks])
    places = np.array([along(mark.at, view.upright) for mark in marks])
    legend = [entry for entry in view.plot.legend if not entry.line or sort == "box"]
    stacked = len(marks) > len(stacks) or len(set(np.rint(places / 3).tolist())) < 0.75 * len(marks)
    labels = None if stacked else _by_rank(places, feet, len(legend), features)
    if labels is None:
        labels = _by_look(features, legend, marks, view.plot.noise)
    if not stacked and len(legend) < 2 and _is_one_series(places, labels, feet, marks):
        labels = np.zeros(len(marks), int)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    heights = np.array([rank for stack in stacks for rank in range(len(stack))])
    groups.sort(key=lambda own: (heights[own].mean(), places[own].min()) if stacked else (0, places[own].min()))
    centres = np.array([np.median(features[own], axis=0) for own in groups])
    picks = match_keys(
        centres, np.array([entry.look.features for entry in legend]), FARTHEST_KEY + 4 * (len(groups) == len(legend))
    )
    traces = []
    for index, own in enumerate(groups):
        typical = looks[own[distances(features[own], features[own]).sum(axis=0).argmin()]]
        style = Style(color=as_colour(typical.fill), hatched=typical.hatched)
        entry = legend[picks[index]] if index in picks else None
        traces.append(Trace(sort, style, tuple(marks[k] for k in own), entry, stacked and len(groups) > 1))
    return traces


def _by_rank(places: Array, feet: Sequence[float], keys: int, features: Array) -> Array | None:
    """Each bar's place in its group, if every label has the same number, and those at one place look alike."""
    if not feet or len(places) % len(feet) or (count := len(places) // len(feet)) < 2 or keys not in (0, count):
        return None
    owners = np.abs(places[:, None] - np.array(feet)).argmin(axis=1)
    if (np.bincount(owners, minlength=len(feet)) != count).any():
        return None
    ranks = np.argsort(np.argsort(places)) % count
    centres = np.array([np.median(features[ranks == rank], axis=0) for rank in range(count)])
    gaps = distances(features, centres)
    return ranks if np.mean(gaps[np.arange(len(ranks)), ranks] > gaps.min(axis=1) + SAME_LOOK) < 0.2 else None


def _by_look(features: Array, legend: Sequence[Entry], marks: Sequence[Mark], noise: float) -> Array:
    """Keys are too small to show a look well. So if the marks have as many looks as there are keys, those count."""
    radius = SAME_LOOK * (1 + noise / 20) * (1.8 if any(mark.look and mark.look.hatched for mark in marks) else 1)
    if len(legend) < 2:
        return cluster(features, radius)
    gaps = distances(features, np.array([entry.look.features for entry in legend]))
    labels, strange = gaps.argmin(axis=1), gaps.min(axis=1) > 3 * radius
    lengths = np.array([_length(mark) + 1 for mark in marks])
    for share in (1, 0.5) if len(set(labels.tolist())) < len(legend) or strange.mean() > 0.12 else ():
        own = cluster(features, share * radius)
        large = np.flatnonzero(np.bincount(own, lengths) > SLIVER_SHARE * lengths.sum())
        if len(large) == len(legend):
            return distances(features, np.array([np.median(features[own == k], axis=0) for k in large])).argmin(axis=1)
    if strange.mean() > 0.12 and len(set(labels[~strange].tolist())) == len(legend):
        labels[strange] = len(legend) + cluster(features[strange], radius)
    return np.asarray(labels)


def _is_one_series(places: Array, labels: Array, feet: Sequence[float], marks: Sequence[Mark]) -> bool:
    """Whether colours only tell categories apart, or highlight some: each bar then has a label or a step of its own."""
    gaps = np.diff(np.sort(places))
    if not len(gaps):
        return True
    if (
        len(feet) > 0.75 * len(places)
        or len(set(labels.tolist())) == len(places)
        or (not feet and np.ptp(gaps) < 0.15 * np.median(gaps) + 2)
    ):
        return True
    even = np.ptp(gaps) < 0.15 * np.median(gaps) + 2 or np.median(gaps) > 1.3 * marks[0].breadth + 2
    return bool(even and np.bincount(labels).max() > 0.6 * len(labels))
