"""The rectangles of bars and boxes: the network's regions, cut along its edges and fitted to the pixels.

Arrays are turned so that blocks stand upright: columns run along the categories, and rows along the values.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from derender.kinds.chart.looks import Look, flat_look, look_of
from derender.kinds.chart.marks.edges import Rule, fit_rule, fit_step, ridge_tops
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.scene.boxes import span
from derender.vision.pixels import Window, components, grow, linked_to, runs, shrink
from derender.vision.plotted.tints import distance

EDGE_REACH, EDGE_SLACK = 3.5, 2.2  # of the network's pixels: where an edge's two sides show, and how far it may move
FILL_LEVELS = 14.0  # RGB distance within one fill
RIM = 1.7  # of the network's pixels, by which its edges stand out of a block
ENCLOSED_PROBABILITY = 0.06  # from which what edges enclose is a block
THINNEST = 4.0  # of the network's pixels; a region that is thinner may be only an axis
SEAM = 0.3  # by which the probability of an edge stands over its surroundings


@dataclass(frozen=True, eq=False)
class Block:
    left: float
    right: float
    top: float
    bottom: float
    look: Look
    outline: Rule | None = None
    rough: bool = False  # whether an end is only where the network put it

    @property
    def at(self) -> float:
        return (self.left + self.right) / 2

    @property
    def breadth(self) -> float:
        return self.right - self.left


@dataclass(frozen=True, eq=False)
class Upright:
    """A plot, transposed if its values run from left to right."""

    plot: Plot
    upright: bool

    def turned(self, image: Array) -> Array:
        return image if self.upright else image.swapaxes(0, 1)

    @property
    def pixels(self) -> Array:
        return self.turned(self.plot.pixels)

    @property
    def px(self) -> float:
        return max(self.plot.maps.px, 0.8)

    @cached_property
    def unhatched(self) -> Array:
        """The pixels, blurred so that hatching is a flat tint."""
        return self.turned(cv2.blur(self.plot.pixels, (round(max(9, 8 * self.px)),) * 2))

    @cached_property
    def body(self) -> Array:
        """Where there must be a bar: the network is sure of one, or has some word of one where the ink is solid."""
        maps, plot = self.plot.maps, self.plot
        probability = np.maximum(maps.image("bar"), maps.image("area"))
        inked = distance(plot.pixels, plot.background) > 2 * plot.page.faintest
        solid = cv2.morphologyEx(inked.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)).view(bool)
        sure = shrink(probability > 150, round(2 * self.px))
        return (
            self.turned((sure | (solid & (np.maximum(probability, maps.image("edge")) > 50))) & plot.inside)
            & ~self.covered
        )

    @cached_property
    def outlines(self) -> Array:
        """The ink that the network takes for the edges of bars."""
        return self.turned(self.plot.maps.mask("edge", 0.6) & self.plot.inked) & ~self.covered

    @cached_property
    def covered(self) -> Array:
        """Where words, dots, lines or error bars may hide a block."""
        maps = self.plot.maps
        over = maps.greatest("whisker", "marker", "median", "line") > 80
        return self.turned(grow(over | self.plot.page.lettering, round(1.5 * maps.px)))

    def down(self, left: float, right: float, top: float, bottom: float, hatched: bool = False) -> Array:
        """The colour of each row between two columns. Only the rows near `top` to `bottom` are filled in."""
        trim = min(0.3 * (right - left), 1.5 * self.px + 0.5)
        rows = slice(max(0, int(top - 2 * EDGE_REACH * self.px)), max(1, int(bottom + 2 * EDGE_REACH * self.px) + 1))
        first = min(max(0, round(left + trim)), self.pixels.shape[1] - 1)
        part = self.pixels[rows, first : max(first + 1, round(right - trim))]
        if part.shape[1] > 8 and not hatched:  # whiskers and their caps take up the middle
            part = np.concatenate([part[:, : part.shape[1] // 3], part[:, -(part.shape[1] // 3) :]], axis=1)
        profile = np.zeros((len(self.pixels), 3), np.float32)
        profile[rows] = part.mean(axis=1) if hatched else np.median(part[:, :: 1 + part.shape[1] // 40], axis=1)
        return profile

    def look(self, left: float, right: float, top: float, bottom: float, outline: float = 0) -> Look:
        dx, dy = (min(1.5 + 0.8 * outline + 0.4 * self.px, 0.4 * side) for side in (right - left, bottom - top))
        x, y = (
            min(max(0, round(left + dx)), self.pixels.shape[1] - 1),
            min(max(0, round(top + dy)), len(self.pixels) - 1),
        )
        window = Window(x, y, max(x + 1, round(right - dx)), max(y + 1, round(bottom - dy)))
        patch, seen = self.pixels[window.slices], ~self.covered[window.slices]
        if not self.upright:
            patch, seen = patch.swapaxes(0, 1), seen.T
        return look_of(patch, seen if seen.mean() > 0.15 else None) if patch.size else flat_look(self.plot.background)


def usual_breadth(blocks: Sequence[Block]) -> float:
    """The median by area, so that slivers and scraps do not count."""
    ordered = sorted(blocks, key=lambda block: block.breadth)
    areas = np.cumsum([block.breadth * min(block.bottom - block.top + 1, 3 * block.breadth) for block in ordered])
    return min(
        ordered[int(np.searchsorted(areas, areas[-1] / 2))].breadth,
        1.5 * float(np.quantile([one.breadth for one in ordered], 0.7)),
    )


def find_blocks(view: Upright) -> list[Block]:
    """Those of bars: from the left, and in each stack from the top."""
    edge, blocks = view.turned(view.plot.maps.image("edge")), []
    labels, windows, _ = components(_unbridged(np.ascontiguousarray(view.turned(_solid(view.plot))), view.px), 4)
    for index, window in enumerate(windows, 1):
        own = labels[window.slices] == index
        edges = edge[window.slices] / np.float32(255)
        for left, right in _lanes(own, edges, view.px):
            for top, bottom in _parts(own, edges, left, right, view.px):
                blocks.append(_fitted(view, window.x0 + left, window.x0 + right, window.y0 + top, window.y0 + bottom))
    return sorted(_alike_in_outline(view, _joined_halves(blocks)), key=lambda block: (block.at, block.top))


def find_boxes(view: Upright, region: str = "box") -> list[Block]:
    """Those of a box plot, from the left: outlines with a median in them, and regions that the network names."""
    maps, px = view.plot.maps, view.px
    edge, median, body = (view.turned(maps.image(name)) for name in ("edge", "median", region))
    drawn = (np.maximum(edge, median) > 80) | (body > 128)
    labels, windows, _ = components(np.ascontiguousarray(drawn & view.turned(view.plot.inside)))
    blocks = []
    for index, window in enumerate(windows, 1):
        own = labels[window.slices] == index
        if own.shape[1] < 4 * px or max(median[window.slices][own].max(), body[window.slices][own].max()) < 80:
            continue
        hull = np.maximum.accumulate(own, axis=0) & np.maximum.accumulate(own[::-1], axis=0)[::-1]
        seams = _seams((edge[window.slices] / np.float32(255) * hull).sum(axis=0) / hull.sum(axis=0).clip(1), px, SEAM)
        # Boxes that touch differ in their ends. A stem through the middle of one does not part it.
        outer = (np.flatnonzero(hull[:, column]) for column in (round(2.5 * px), -1 - round(2.5 * px)))
        seams = seams if np.abs(np.subtract(*(rows[[0, -1]] for rows in outer))).max() > 3 * px else []
        for left, right in pairwise([RIM * px, *seams, own.shape[1] - RIM * px]):
            flanks = [min(round(left + share * (right - left)), own.shape[1] - 1) for share in (0.1, 0.17, 0.83, 0.9)]
            rows = np.flatnonzero(hull[:, flanks].sum(axis=1) > 2)
            if len(rows) and right - left > 2 * px:
                rim = min(RIM * px, (rows[-1] - rows[0]) / 2)
                ridges = ridge_tops(np.pad(edge[window.slices][:, flanks].mean(axis=1), 1), 100)
                reach = 3 * px + 0.3 * len(rows) * (len(ridges) > 1)  # the region may spill over an edge
                top, bottom = (
                    window.y0 + next((at - 1 for at in ridges[::way] if abs(at - 1 - end) < reach), end)
                    for end, way in ((rows[0] + rim, 1), (rows[-1] + 1 - rim, -1))
                )
                blocks.append(_fitted(view, window.x0 + left, window.x0 + right, top, bottom))
    return sorted(_alike_in_outline(view, _joined_halves(blocks), grown=False), key=lambda block: (block.at, block.top))


def _joined_halves(blocks: Sequence[Block]) -> list[Block]:
    """The stem of a whisker may cut a block in two, which together are as broad as others are."""
    breadths = np.array([block.breadth for block in blocks])

    def are_halves(left: Block, right: Block) -> bool:
        whole = right.right - left.left
        if abs(right.left - left.right) > 0.15 * whole or abs(right.top - left.top) > 0.06 * whole:
            return False
        wholes, halves = (np.count_nonzero(np.abs(breadths - one) < 0.08 * whole) for one in (whole, whole / 2))
        return bool(wholes and wholes >= halves - 2 and wholes >= halves / 2)

    found: list[Block] = []
    for block in sorted(blocks, key=lambda one: one.left):
        if left := next((one for one in found[-4:] if are_halves(one, block)), None):
            found.remove(left)
            block = replace(block, left=left.left)
        found.append(block)
    return found


def _unbridged(solid: Array, px: float) -> Array:
    """Without the slivers that join bars along their axis. A bar that is itself so thin stands apart."""
    thick = cv2.morphologyEx(
        solid.view(np.uint8), cv2.MORPH_OPEN, np.ones((round(THINNEST * px) | 1, 1), np.uint8)
    ).view(bool)
    return np.asarray(solid & ~linked_to(solid & ~thick, grow(thick)))


def _solid(plot: Plot) -> Array:
    """The network's regions, with what its edges enclose: it is less sure of a blank inside than of an outline."""
    maps = plot.maps
    body, walls = maps.image("bar"), maps.image("edge") > 80
    walls |= maps.mask("whisker", 0.3) & grow(walls, round(2 * maps.px))  # an error bar breaks its bar's edge
    rooms, windows, count = components(~walls, 4)
    if not len(count):
        return np.zeros_like(walls)
    enclosed, outside = np.zeros_like(walls), int(count.argmax())
    for index, (window, size) in enumerate(zip(windows, count.tolist(), strict=True)):
        if index != outside:
            own = rooms[window.slices] == index + 1
            boxed = min(window.shape) > 5 * maps.px and size > 0.9 * own.size
            if cv2.mean(body[window.slices], own.view(np.uint8))[0] > ENCLOSED_PROBABILITY * 255 * (
                0.2 if boxed else 1
            ):
                enclosed[window.slices] |= own
    reach = max(1, round(1.4 * maps.px))
    walled = shrink(enclosed | (walls & grow(enclosed, 2 * reach + 1)), reach)
    return linked_to((walled | (body > 120)) & plot.inside, enclosed | (body > 170), 4)


def _seams(levels: Array, px: float, least: float) -> list[float]:
    """Where a profile of the edge map has a hump, away from its two ends."""
    kernel = np.ones((1, round(13 * px) | 1), np.uint8)
    humps = cv2.morphologyEx(levels[None].astype(np.float32), cv2.MORPH_TOPHAT, kernel)[0]
    return [at for at in ridge_tops(humps, least) if 2.6 * px < at < len(levels) - 2.6 * px]


def _lanes(own: Array, edges: Array, px: float) -> Iterator[tuple[float, float]]:
    """The columns of each bar or stack, among those that touch."""
    seams = _seams((edges * own).sum(axis=0) / own.sum(axis=0).clip(1), px, SEAM)
    for left, right in pairwise([0.0, *seams, float(own.shape[1])]):
        if right - left > 1.5 * px:
            yield left, right


def _parts(own: Array, edges: Array, left: float, right: float, px: float) -> Iterator[tuple[float, float]]:
    trim = min(0.3 * (right - left), 2.5 * px)
    columns = slice(round(left + trim), max(round(left + trim) + 1, round(right - trim)))
    for top, bottom in runs(own[:, columns].mean(axis=1) > 0.5).tolist():
        seams = _seams(edges[top:bottom, columns].mean(axis=1), px, SEAM + 0.05)
        # The network's regions take in the edge's own pixel.
        yield from pairwise([top + 0.3 * px, *(top + seam for seam in seams), bottom - 0.3 * px])


def _fitted(view: Upright, left: float, right: float, top: float, bottom: float) -> Block:
    """Its sides. They say whether it has an outline, which its ends are then fitted to."""
    trim, px = min(0.35 * (bottom - top), 3 * view.px), view.px
    rows = slice(max(0, round(top + trim)), max(round(top + trim) + 1, round(bottom - trim)))
    reach = min(EDGE_REACH * px, max(2.0, 0.5 * (right - left)))
    wide = min(2 * reach, max(reach, 0.2 * (right - left)))  # for a heavy outline
    start = max(0, int(left - wide) - 2)
    part = view.pixels[rows, start : int(right + wide) + 3]
    if not part.size:
        return Block(left, right, top, bottom, flat_look(view.plot.background))
    across = part[:: 1 + len(part) // 60].mean(axis=0)
    rules = [
        fit_rule(across, side - start, reach, EDGE_SLACK * px)
        or ((heavy := fit_rule(across, side - start, wide, reach)) and (heavy if heavy.colour.max() < 70 else None))
        for side in (left, right)
    ]
    steps = [fit_step(across, side - start, reach, EDGE_SLACK * px, side == right) for side in (left, right)]
    left, right = (
        start + rule.at if rule else side if step is None else start + step
        for side, rule, step in zip((left, right), rules, steps, strict=True)
    )
    right = max(right, left + 1)
    drawn = [rule for rule in rules if rule and math.dist(rule.colour, view.plot.background) > 45]
    outline = min(drawn, key=lambda rule: rule.width) if len(drawn) == 2 else None
    return Block(
        left, right, top, bottom, view.look(left, right, top, bottom, outline.width if outline else 0), outline
    )


def _alike_in_outline(view: Upright, blocks: list[Block], grown: bool = True) -> Iterator[Block]:
    """With their ends fitted. An outline in a block's own colour does not show, but its neighbours' gives its width."""
    outlines = [block.outline for block in blocks if block.outline]
    usual = (
        sorted(outlines, key=lambda rule: rule.width)[len(outlines) // 2]
        if len(outlines) > 0.25 * len(blocks)
        else None
    )
    for found in blocks:
        block = _grown(view, found, blocks) if grown else found
        unseen = usual.width / 2 if usual and math.dist(usual.colour, block.look.fill) < 60 else 0.0
        profile = view.down(block.left, block.right, block.top, block.bottom, block.look.hatched)
        reach = EDGE_REACH * view.px + (block.outline.width / 2 if block.outline else 0)
        reach = min(reach, max(2.0, 0.6 * (block.bottom - block.top)))
        ends = []
        for guess, way in ((block.top, -1), (block.bottom, 1)):
            rule = fit_rule(profile, guess, reach, EDGE_SLACK * view.px) if block.outline else None
            step = fit_step(profile, guess, reach, EDGE_SLACK * view.px + unseen, way > 0)
            ends.append(rule.at if rule else None if step is None else step - way * unseen)
        top, bottom = (
            guess if end is None else end for guess, end in zip((block.top, block.bottom), ends, strict=True)
        )
        yield replace(block, top=min(top, bottom), bottom=max(top, bottom), rough=ends == [None, None])


def _grown(view: Upright, block: Block, blocks: list[Block]) -> Block:
    """The network may lose a large block before its end. It goes on while its fill does, between its outlines."""
    low, high = span(view.plot.frame, not view.upright)
    lane = [other for other in blocks if other is not block and abs(other.at - block.at) < 0.4 * block.breadth]
    low = max([low, *(other.bottom for other in lane if other.top < block.top)])
    high = min([high, *(other.top for other in lane if other.top > block.top)])
    blank = math.dist(block.look.fill, view.plot.background) < FILL_LEVELS
    if (blank or block.look.hatched) and not block.outline:
        return block
    if block.look.hatched:
        same = np.ones(len(view.pixels), bool)
    else:
        same = distance(view.down(block.left, block.right, low, high), block.look.fill) < FILL_LEVELS + view.plot.noise
    if block.outline and (blank or block.look.hatched):
        for side in (block.left, block.right):
            columns = view.pixels[:, max(0, int(side) - 1) : int(side) + 2]
            same &= distance(columns, view.plot.background).max(axis=1, initial=0) > 0.4 * math.dist(
                block.outline.colour, view.plot.background
            )
    if block.look.hatched:  # the sides may go on as those of its neighbours
        same &= (
            view.turned(view.plot.maps.image("bar"))[:, max(0, round(block.left)) : round(block.right) + 1].mean(axis=1)
            > 25
        )
    top, bottom = block.top, block.bottom
    for start, end in runs(same).tolist():
        if start < block.top - EDGE_SLACK * view.px and end > block.top + view.px:
            top = max(start, min(low, top))
        if end > block.bottom + EDGE_SLACK * view.px and start < block.bottom - view.px:
            bottom = min(end, max(high, bottom))
    return replace(block, top=top, bottom=bottom)
