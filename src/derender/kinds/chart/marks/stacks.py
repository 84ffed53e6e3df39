"""Bars as stacks of blocks on a baseline. Each is fitted in several ways, and the fit that explains most is kept."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.blocks import Block, Upright, usual_breadth
from derender.kinds.chart.marks.flats import flat_stacks, pure_palette, rough_palette
from derender.kinds.chart.marks.outlines import blank_blocks, outlined_blocks
from derender.kinds.chart.page import box_window
from derender.scene.base import Box
from derender.scene.boxes import area, bounds, common, span
from derender.vision.pixels import Window, frame_of
from derender.vision.plotted.tints import distance

JOINED = 3.5  # of the network's pixels, from a block to the baseline or to the block that it stands on
WRONG_LEVELS = 16.0  # RGB distance of a pixel from its block's fill
HATCHED_SLACK = 3.0  # times as far, for coarse hatching is not blurred away
OUTLINE_WEIGHT = 4.0  # of a pixel of an outline, which may be all that shows of a blank bar
NEAR_TIE = 1.25  # how much better a second choice of fit must be for all bars
OWN_MARGIN = 0.75  # the share of one bar's misfit that another fit of it may have, to take its place
ROOTED_SHARE = 0.6  # of the stacks, that must stand on the baseline

Stack = list[Block]  # from the baseline outward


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
    whole = frame_of(view.body)
    costs = [_misfit(view, option, whole) * (1 if k == plain else NEAR_TIE) for k, option in enumerate(options)]
    best = options.pop(int(np.argmin(costs)))
    if not best or not (rooted or min(costs) < 0.4 * _misfit(view, [], whole)):
        return []
    best = _improved(view, best, [stack for option in options for stack in option])
    if blanks := blank_blocks(view, [block for stack in best for block in stack], baseline):
        best = _improved(view, best, _rooted(view, blanks, baseline))
    return _unsplit(view, sorted((one for one in best if not _is_axis(view, one, best)), key=lambda one: one[0].at))


def across_break(
    stack: Stack, blocks: Sequence[Block], baseline: float, gap: tuple[float, float], slack: float
) -> Stack:
    """With its last block carried on to the end of the one that goes on beyond a break in the axis."""
    last, (near, far) = stack[-1], sorted(gap, key=lambda at: abs(at - baseline))
    way = 1 if far > near else -1
    beyond = [
        one for one in blocks if abs(one.at - last.at) < 0.3 * last.breadth and abs(_foot(one, way) - far) < slack
    ]
    if not beyond or abs(_foot(last, -way) - near) > slack:
        return stack
    return [*stack[:-1], _between(last, _foot(last, way), _foot(beyond[0], -way))]


def _unsplit(view: Upright, stacks: list[Stack]) -> list[Stack]:
    """A grid line that is drawn over the middle of every bar cuts each into two that are alike."""

    def are_halves(left: Stack, right: Stack) -> bool:
        return len(left) == len(right) and all(
            b.left - a.right < JOINED * view.px
            and max(abs(a.top - b.top), math.dist(a.look.fill, b.look.fill) / WRONG_LEVELS) < 1
            for a, b in zip(left, right, strict=True)
        )

    pairs = list(zip(stacks[::2], stacks[1::2], strict=False))
    if len(stacks) % 2 or len(pairs) < 2 or not all(are_halves(*pair) for pair in pairs):
        return stacks
    return [[replace(a, right=b.right) for a, b in zip(*pair, strict=True)] for pair in pairs]


def _is_axis(view: Upright, stack: Stack, stacks: Sequence[Stack]) -> bool:
    """Whether a bar of next to no length is only a stretch of the axis, which is the same where no bar stands."""
    left, top, right, bottom = _box(stack)
    if bottom - top > 2.5 * view.px + 1:
        return False
    if any(
        one is not stack and abs(one[0].at - stack[0].at) < 2 and area(_box(one)) > area(_box(stack)) for one in stacks
    ):
        return True  # it is the foot of a bar on the other side
    if bottom - top > 1.5 * view.px + 1:
        return False
    columns = np.arange(*np.clip(span(view.plot.frame, view.upright), 0, view.pixels.shape[1])).astype(int)
    free = columns[~np.any([(one[0].left - 2 < columns) & (columns < one[0].right + 2) for one in stacks], axis=0)]
    rows = view.pixels[max(0, int(top) - 1) : int(bottom) + 2]
    own = rows[:, max(0, round(left)) : round(right) + 1]
    if not len(free) or not own.size:
        return False
    return bool(np.linalg.norm(np.median(own, axis=1) - np.median(rows[:, free], axis=1), axis=1).max() < WRONG_LEVELS)


def _improved(view: Upright, chosen: list[Stack], rivals: Sequence[Stack]) -> list[Stack]:
    """With each rival that is as broad, and fits far better than any that end elsewhere in its place."""
    usual = float(np.median([stack[0].breadth for stack in chosen]))
    for rival in (stack for stack in rivals if abs(stack[0].breadth - usual) < 0.2 * usual + 2):
        box = _box(rival)
        held = [one for one in chosen if area(common(_box(one), box)) > 0.2 * min(area(_box(one)), area(box))]
        if len(held) == 1 and math.dist(_box(held[0])[1::2], box[1::2]) < JOINED * view.px:
            continue
        window = box_window(bounds(map(_box, [rival, *held]))).within(frame_of(view.body))
        if _misfit(view, [rival], window) + usual < OWN_MARGIN * _misfit(view, held, window):
            chosen = [*(one for one in chosen if all(one is not other for other in held)), rival]
    return chosen


def _box(stack: Stack) -> Box:
    return bounds((block.left, block.top, block.right, block.bottom) for block in stack)


def _misfit(view: Upright, stacks: Sequence[Stack], part: Window) -> float:
    """In pixels of a part of the plot: what bars leave out or have in the wrong colour, and a price for each block."""
    body, outlines = view.body[part.slices].copy(), view.outlines[part.slices].copy()
    cost, slack = 0.0, WRONG_LEVELS + 2 * view.plot.noise
    for block in (block for stack in stacks for block in stack):
        window = Window(*map(round, _box([block]))).within(part)
        step = 1 + min(window.shape) // 12
        inner = window.grown(-round(block.outline.width / 2 + 1) if block.outline else 0).within(window)
        wrong = distance(view.pixels[inner.slices][::step, ::step], block.look.fill) > slack
        if block.look.hatched and wrong.size and block.breadth > 6 * view.px:
            tints = view.unhatched[inner.slices][::step, ::step]
            wrong &= distance(tints, np.median(tints, axis=(0, 1))) > HATCHED_SLACK * slack
        cost += step**2 * np.count_nonzero(wrong & ~view.covered[inner.slices][::step, ::step])
        cost += max(block.breadth, view.plot.size)
        body[window.grown(1).within(part).inside(part)] = False
        outlines[window.grown(round(3 * view.px)).within(part).inside(part)] = False
    return cost + 1.3 * np.count_nonzero(body) + OUTLINE_WEIGHT * np.count_nonzero(outlines)


def shared_end(blocks: Sequence[Block], px: float, prefer_bottom: bool) -> tuple[float, int]:
    """The row at which most blocks end, and how many lanes do."""
    ends = np.array([end for block in blocks for end in (block.top, block.bottom)])
    lanes = np.repeat(lane_indices(blocks), 2)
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
    for index, block in zip(lane_indices(blocks), blocks, strict=True):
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


def lane_indices(blocks: Sequence[Block]) -> list[int]:
    """`blocks` are in order along the categories."""
    apart = [b.at - a.at > 0.4 * min(a.breadth, b.breadth) for a, b in pairwise(blocks)]
    return [0, *np.cumsum(apart, dtype=int).tolist()] if blocks else []


def _rooted(view: Upright, blocks: Sequence[Block], baseline: float) -> list[Stack]:
    usual = usual_breadth(blocks)
    stacks, floating = [], 0
    for lane in _lanes(blocks):
        above = sorted((one for one in lane if one.top + one.bottom < 2 * baseline), key=lambda one: -one.bottom)
        below = sorted((one for one in lane if one.top + one.bottom >= 2 * baseline), key=lambda one: one.top)
        rooted = [stack for side, way in ((above, -1), (below, 1)) if (stack := _standing(view, side, baseline, way))]
        floating += not rooted and lane[0].breadth > 0.6 * usual
        stacks += [stack for stack in rooted if 0.6 * usual < stack[0].breadth]
    return stacks if len(stacks) >= ROOTED_SHARE * (len(stacks) + floating) else []


def _with_look(view: Upright, block: Block) -> Block:
    """With its hatching. Its fill is known."""
    return replace(
        block, look=replace(view.look(block.left, block.right, block.top, block.bottom), fill=block.look.fill)
    )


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
        if stack and stack[-1].outline and way * (start - reached) > 2 * JOINED * view.px:  # a blank part lies between
            blank = _between(replace(stack[-1], look=flat_look(view.plot.background)), reached, start)
            if (
                view.outlines[round(blank.top) : round(blank.bottom), max(0, int(blank.left) - 2) : int(blank.left) + 3]
                .any(axis=1)
                .mean()
                > 0.7
            ):
                stack, reached = [*stack, blank], start
        if way * (start - reached) > (JOINED * view.px + 0.5 * view.plot.size) * (2.5 if stack else 1):
            break
        if (
            stack
            and block is blocks[-1]
            and not block.outline
            and math.dist(block.look.fill, view.plot.background) < WRONG_LEVELS
        ):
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
