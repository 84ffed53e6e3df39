"""Bars that are known by their colours. Their own pixels part them exactly, however thin, short or large they are.

Arrays are turned as those of `blocks` are.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from derender.kinds.chart.looks import flat_look
from derender.kinds.chart.marks.blocks import Block, Upright
from derender.kinds.chart.marks.edges import fit_step
from derender.kinds.chart.marks.series import cluster, distances
from derender.scene.base import Array
from derender.scene.boxes import span
from derender.vision.pixels import contrast, runs
from derender.vision.plotted.tints import mixture

PURE_LEVELS = 7.0  # RGB distance of a pixel from its bar's colour, on a clean picture
ROUGH_LEVELS = 70.0  # the same at most, where JPEG has blurred the colours of thin bars
FOOT_ROWS = 5  # beside the baseline, in which bars are looked for
SEAM_PX = 4  # the widest line between two parts of a stack, or across a bar
REGULAR_SHARE = 0.75  # of the bars, that have the usual breadth

Piece = tuple[int, int, int]  # a run of rows or columns, and the index of its colour


BACKGROUND, OTHER = -1, -2  # the labels of pixels that have no colour of the palette


@dataclass(frozen=True, eq=False)
class Palette:
    colours: Array  # (N, 3)
    slack: float  # RGB distance of a pixel from its colour
    hatched: bool = False  # whether any other colour but the background's may lie over a bar

    def label(self, pixels: Array, background: Array) -> Array:
        """The index of each pixel's colour."""
        gaps = distances(
            pixels.reshape(-1, 3).astype(np.float32), np.r_[self.colours, background[None]].astype(np.float32)
        )
        nearest = np.where(gaps.argmin(axis=1) < len(self.colours), gaps.argmin(axis=1), BACKGROUND)
        labels = np.where(gaps.min(axis=1) < self.slack, nearest, OTHER if self.hatched else BACKGROUND)
        return labels.reshape(pixels.shape[:-1])


def flat_stacks(view: Upright, palette: Palette, baseline: float) -> list[list[Block]]:
    """Each from the baseline outward."""
    lanes = [(lane, way) for way in (-1, 1) if len(palette.colours) for lane in _lanes(view, palette, baseline, way)]
    if not lanes:
        return []
    body = view.turned(view.plot.maps.image("bar"))
    breadths = np.array([right - left for (left, right, _), _ in lanes])
    rows = [min(max(round(baseline + way * max(3, 2.5 * view.px)), 0), len(body) - 1) for _, way in lanes]
    seen = np.array([body[row, left:right].mean() > 90 for ((left, right, _), _), row in zip(lanes, rows, strict=True)])
    if not seen.any():
        return []
    alike = np.abs(breadths[:, None] - breadths) <= np.minimum(2 + 0.06 * breadths, 0.5 * breadths)
    usual = alike[:, ((seen * breadths) @ alike).argmax()]
    if breadths[usual & seen].sum() < REGULAR_SHARE * breadths[seen].sum():
        return []
    stacks = [
        _stack(view, palette, lane, baseline, way) for (lane, way), kept in zip(lanes, usual, strict=True) if kept
    ]
    return sorted(filter(None, stacks), key=lambda stack: stack[0].at)


def _slack(view: Upright) -> float:
    return PURE_LEVELS + 2.5 * view.plot.noise


def rough_palette(view: Upright, blocks: Sequence[Block]) -> Palette:
    """For bars that are hatched, or too thin to show a pure colour: the keys' fills, or else the large blocks'."""
    fills = [entry.look.fill for entry in view.plot.legend if not entry.line]
    if len(fills) < 2:
        sizes = [block.breadth * (block.bottom - block.top) for block in blocks]
        fills = [block.look.fill for block, size in zip(blocks, sizes, strict=True) if size > 0.1 * max(sizes)]
    colours = _modes(fills, 3 * PURE_LEVELS, view.plot.background)
    looks = [block.look for block in blocks] + [entry.look for entry in view.plot.legend]
    gaps = distances(colours, np.r_[colours, view.plot.background[None]])
    slack = min(0.5 * gaps[gaps > 1].min(initial=np.inf), ROUGH_LEVELS)
    return Palette(colours, slack, any(look.hatched for look in looks))


def _modes(fills: Sequence[Array], radius: float, background: Array) -> Array:
    """The distinct colours among some, but for the background's."""
    labels = cluster(np.array(fills), radius) if len(fills) else np.zeros(0)
    modes = [np.median(np.array(fills)[labels == label], axis=0) for label in np.unique(labels)]
    return np.array([one for one in modes if np.linalg.norm(one - background) > 2.5 * PURE_LEVELS]).reshape(-1, 3)


def pure_palette(view: Upright, blocks: Sequence[Block], baseline: float) -> Palette:
    """The colours of the blocks and of the keys, and those that are level for some columns beside the baseline."""
    fills = [one.look.fill for one in blocks if min(one.bottom - one.top, one.breadth - 1) > 4 and not one.look.hatched]
    for row in np.clip(
        round(baseline) + np.array([-1, 1]) * round(max(4, 0.35 * view.plot.size)), 0, len(view.pixels) - 1
    ):
        colours = view.pixels[row].astype(np.float32)
        level = np.linalg.norm(np.diff(colours, axis=0), axis=1) < 0.5 * _slack(view)
        level &= view.turned(view.plot.maps.image("bar"))[row, 1:] > 128
        fills += [np.median(colours[start : end + 1], axis=0) for start, end in runs(level).tolist() if end - start > 1]
    step = max(1, round(2 * view.px))
    inner = (view.body & ~view.outlines)[::step, ::step] & (
        view.turned(contrast(view.plot.pixels))[::step, ::step] < PURE_LEVELS
    )
    codes = np.ravel_multi_index(view.pixels[::step, ::step][inner].T // 2, (128,) * 3)
    codes, counts = np.unique(codes, return_counts=True)
    tints = np.unravel_index(codes[counts > max(12, 0.02 * counts.sum())], (128,) * 3)
    fills += list(2 * np.stack(tints, axis=1).astype(np.float32))
    keys = [entry.look.fill for entry in view.plot.legend if not entry.line and not entry.look.hatched]
    radius, background = 0.8 * _slack(view), view.plot.background
    seen = _modes(fills, radius, background)
    unseen = [key for key in keys if len(seen) and distances(key[None], seen).min() > 1.5 * radius]
    return Palette(np.r_[seen, _modes(unseen, 0.1, background)], _slack(view))


def _pieces(labels: Array) -> list[Piece]:
    edges = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
    return [(start, end, int(labels[start])) for start, end in pairwise(edges) if end > start and labels[start] >= 0]


def _foot(view: Upright, palette: Palette) -> int:
    """The rows beside the baseline in which bars are looked for. The axis is thicker where the print is larger."""
    return round(max(FOOT_ROWS, 0.4 * view.plot.size)) * (1 + palette.hatched)


def _lanes(view: Upright, palette: Palette, baseline: float, way: int) -> list[Piece]:
    """The columns of each bar on one side of the baseline."""
    low, high = (round(edge) for edge in span(view.plot.frame, view.upright))
    low = max(0, low - round(view.plot.size))
    columns = slice(low, high + round(view.plot.size))
    rows = np.clip(round(baseline) - (way < 0) + way * np.arange(_foot(view, palette)), 0, len(view.pixels) - 1)
    labels = palette.label(view.pixels[rows, columns], view.plot.background)
    labels[~view.turned(view.plot.inside)[rows, columns]] = -1
    # The axis itself may have a bar's colour. So may the first row on its other side.
    ruled = [
        max((end - start for start, end, _ in _pieces(row)), default=0) > 0.9 * (high - low - view.plot.size)
        for row in labels
    ]
    labels[ruled] = -1
    beyond = palette.label(
        view.pixels[np.clip(rows[0] - way * 2, 0, len(view.pixels) - 1), columns], view.plot.background
    )
    labels[0, (beyond >= 0) & (labels[1] < 0)] = -1
    foot = labels[-1]
    for row in labels[-2::-1]:
        foot = np.where((foot < 0) & (row != OTHER), row, foot)
    stems = view.turned(view.plot.maps.mask("whisker", 0.2) | view.plot.page.lettering)
    lettered = stems[rows, columns].max(axis=0, initial=False)
    lettered |= foot == OTHER
    lanes: list[Piece] = []
    for start, end, colour in _pieces(foot):
        if lanes and lanes[-1][2] == colour and lettered[lanes[-1][1] : start].all():
            start = lanes.pop()[0]
        lanes.append((start, end, colour))
    return [(low + start, low + end, colour) for start, end, colour in lanes]


def _stack(view: Upright, palette: Palette, lane: Piece, baseline: float, way: int) -> list[Block]:
    left, right, _ = lane
    first = min(max(round(baseline) - (way < 0), 0), len(view.pixels) - 1)
    top, bottom = span(view.plot.frame, not view.upright)
    rows = np.arange(
        first,
        max(-1, round(top - view.plot.size)) if way < 0 else min(len(view.pixels), round(bottom + view.plot.size)),
        way,
    )
    columns = np.unique(np.linspace(left, right - 1, 23 if palette.hatched else 9).round().astype(int))
    if len(rows) < 2:
        return []
    pixels = view.pixels[rows[:, None], columns]
    labels, lettered = palette.label(pixels, view.plot.background), view.covered[rows[:, None], columns]
    lettered |= labels == OTHER
    counts = (labels[..., None] == np.arange(len(palette.colours))).sum(axis=1)
    clear = np.maximum((~lettered).sum(axis=1), 0.3 * len(columns))
    profile = np.where(counts.max(axis=1) > 0.45 * clear, counts.argmax(axis=1), -1)
    lettered[: _foot(view, palette) - FOOT_ROWS] = True
    body = view.turned(view.plot.maps.image("bar"))[rows[:, None], columns].mean(axis=1) > 70
    keys = np.array([entry.look.fill for entry in view.plot.legend if not entry.line]).reshape(-1, 3)
    keyed = np.r_[distances(palette.colours, keys).min(axis=1, initial=np.inf) < palette.slack, False][profile]
    keyed &= (counts.max(axis=1) == len(columns)) & ~lettered.any(axis=1) & (right - left > 2 * view.plot.size)
    # A word beyond a bar's end may have its colour, but not from side to side.
    sides = labels[:, [1, -2] if len(columns) > 3 else [0]]
    pieces = [
        (start, end, colour)
        for k, (start, end, colour) in enumerate(_pieces(profile))
        if not k
        or not lettered[start:end].any(axis=1).all()
        or np.isin(sides[start:end], (colour, OTHER)).mean() >= 0.7
    ]
    parts = _contiguous(pieces, body | keyed, lettered.mean(axis=1) > 0.3)
    parts = [part for k, part in enumerate(parts) if not _is_blend(parts[k - 1 : k + 2], palette)]
    if not parts:
        return []
    colours = np.median(pixels, axis=1)
    cuts = [_cut(colours, a[1], b[0], palette.colours[a[2]], palette.colours[b[2]]) for a, b in pairwise(parts)]
    end = parts[-1][1]
    cuts.append(
        fit_step(np.r_[palette.colours[parts[-1][2]][None].repeat(3, 0), colours[end : end + 3]], 3, 2.5, 2, True)
        or 3.0
    )
    cuts[-1] += end - 3
    if palette.hatched:  # it may end in a line of its hatching, or in its outline
        cuts[-1] = end + np.argmin(np.r_[(labels[end : end + round(4 * view.px)] == OTHER).mean(axis=1) > 0.8, 0]) / 2
    edges = [baseline, *(first + (way < 0) + way * cut for cut in cuts)]
    return [
        Block(left - 0.3, right + 0.3, min(start, end), max(start, end), flat_look(palette.colours[colour]))
        for (start, end), (_, _, colour) in zip(pairwise(edges), parts, strict=True)
    ]


def _contiguous(pieces: Sequence[Piece], body: Array, lettered: Array) -> list[Piece]:
    """Those that lead on from the baseline. A change of colour counts only where the network sees a bar."""
    parts: list[Piece] = []
    for start, end, colour in pieces:
        reached = parts[-1][1] if parts else 0
        gap = int((~lettered[reached:start]).sum())
        if gap > SEAM_PX:
            break
        if parts and parts[-1][2] == colour:
            if end - start > gap + 1 or body[start:end].all():
                parts[-1] = parts[-1][0], end, colour
        elif not parts or (end - start > 1 and body[start:end].mean() > 0.5):
            parts.append((start, end, colour))
    # A row where two colours mix may pass for a third, and a line across a bar for a part of it.
    kept: list[Piece] = []
    for start, end, colour in parts:
        if len(kept) > 1 and kept[-2][2] == colour and (~lettered[slice(*kept[-1][:2])]).sum() <= SEAM_PX:
            del kept[-1]
            start = kept.pop()[0]
        elif kept and kept[-1][1] - kept[-1][0] == 1:
            start = kept.pop()[0]
        kept.append((start, end, colour))
    return kept


def _is_blend(parts: Sequence[Piece], palette: Palette) -> bool:
    """Whether the middle one of three parts is only where the colours of the other two are blurred together."""
    if len(parts) < 3 or parts[1][1] - parts[1][0] >= SEAM_PX:
        return False
    before, own, after = (palette.colours[colour] for _, _, colour in parts)
    return bool(mixture(own, before, after)[1] < 3 * PURE_LEVELS)


def _cut(colours: Array, end: int, start: int, before: Array, after: Array) -> float:
    """Between the last pure row of one part and the first of the next: where they mix, or the middle of their seam."""
    share, off = mixture(colours[end:start], before, after)
    return end + float((1 - share).sum()) if start > end and off.max() < 3 * PURE_LEVELS else (end + start) / 2
