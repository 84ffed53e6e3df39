"""Painting order, and the free outlines that depend on it."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from derender.scene.base import Array
from derender.vision.blobs import Blobs, mask_of
from derender.vision.fills.boundary import normalised
from derender.vision.fills.options import Patch
from derender.vision.fills.paint import fill_colour, free_region
from derender.vision.parts import Part
from derender.vision.pixels import Window, components, grow, shrink

Item = Part | Patch  # a patch stands for the free outline that it will become
NOBODY = -1
TUCK_PX = 2  # how far a free outline runs on under what is painted after it, so that no background shows between


def paint_in_order(blobs: Blobs, items: Sequence[Item]) -> list[Part]:
    """The items back to front, with each patch traced."""
    if not any(blob.neighbours for blob in blobs.all) and all(isinstance(item, Part) for item in items):
        return sorted((item for item in items if isinstance(item, Part)), key=_depth_guess)
    footprints = [_footprint(blobs, item) for item in items]
    owner = _owners(blobs, items, footprints)
    order = _sorted(items, _votes(items, footprints, owner))
    rank = np.full(len(items) + 1, NOBODY)
    rank[order] = np.arange(len(order))
    painted = [
        _traced(blobs, item, owner, rank > rank[k]) if isinstance(item := items[k], Patch) else item for k in order
    ]
    return [part for part in painted if part]


def _depth_guess(item: Item) -> tuple[bool, float]:
    """With nothing else to go by, fills lie under strokes, and large things under small."""
    if isinstance(item, Patch):
        return False, -sum(loop.area for loop in item.rims)
    height, width = item.window.shape
    return item.shape.fill is None, -0.7 * height * width


def _footprint(blobs: Blobs, item: Item) -> tuple[Array, Window]:
    """The pixels that an item would paint, were nothing over it."""
    if isinstance(item, Part):
        window = item.window.within(blobs.layers.frame)
        mask = np.zeros(window.shape, np.uint8)
        if mask.size:
            item.stamp(mask, window)
        return mask.view(bool), window
    if item.cutting:
        coverage, window = item.cutting
        held = window.within(blobs.layers.frame)
        return coverage[held.inside(window)] > 0.5, held
    blob = item.members[0]
    return (blob.solid if any(blobs.all[k].parent is blob for k in blob.neighbours) else blob.mask), blob.window


def _owners(blobs: Blobs, items: Sequence[Item], footprints: Sequence[tuple[Array, Window]]) -> Array:
    """Which item shows at each pixel: of those with its colour that reach it, the smallest."""
    owner = np.full(blobs.index.shape, NOBODY, np.int32)
    for k in sorted(range(len(items)), key=lambda k: _depth_guess(items[k])):
        item, (mask, window) = items[k], footprints[k]
        if mask.size:
            label = blobs.layers.label[window.slices]
            for layer in item.layers if isinstance(item, Part) else (item.layer,):
                owner[window.slices][grow(mask) & (label == layer)] = k
    return owner


def _votes(items: Sequence[Item], footprints: Sequence[tuple[Array, Window]], owner: Array) -> Counter[tuple[int, int]]:
    """For each (under, over), the pixels where `over` shows in place of `under`."""
    votes: Counter[tuple[int, int]] = Counter()
    for k, (item, (mask, window)) in enumerate(zip(items, footprints, strict=True)):
        if not mask.size:
            continue
        shown = owner[window.slices]
        foreign = (shown != k) & (shown != NOBODY)
        core = _core(item, mask, window)
        for weight, where in ((1.0, core & foreign), (0.02, mask & foreign)):
            for other, count in zip(*np.unique(shown[where], return_counts=True), strict=True):
                votes[k, int(other)] += round(50 * weight * count)
    return votes


def _core(item: Item, mask: Array, window: Window) -> Array:
    """The pixels that are surely the item's. A thin stroke's footprint spills onto the fills beside it."""
    if not isinstance(item, Part) or item.shape.fill is not None or item.shape.line_width > 3.5:
        return shrink(mask)
    middle = np.zeros(window.shape, np.uint8)
    item.stamp(middle, window, grown=-item.shape.line_width)
    return middle.view(bool)


def _sorted(items: Sequence[Item], votes: Counter[tuple[int, int]]) -> list[int]:
    """Each time, take the item with the least evidence of lying over one that is still to be painted."""
    over: dict[int, dict[int, int]] = defaultdict(dict)
    pending = [0] * len(items)
    for (under, top), count in votes.items():
        if (margin := count - votes.get((top, under), 0)) > 0:
            over[under][top] = margin
            pending[top] += margin
    guesses = [_depth_guess(item) for item in items]
    heap = [(pending[k], guesses[k], k) for k in range(len(items))]
    heapq.heapify(heap)
    order: dict[int, None] = {}
    while heap:
        weight, _, k = heapq.heappop(heap)
        if k not in order and weight == pending[k]:
            order[k] = None
            for top, margin in over[k].items():
                pending[top] -= margin
                heapq.heappush(heap, (pending[top], guesses[top], top))
    return list(order)


def _traced(blobs: Blobs, patch: Patch, owner: Array, later: Array) -> Part | None:
    """A patch's free outline. `later` tells of each item whether it is painted after this one."""
    blob, layers = patch.members[0], blobs.layers
    if patch.cutting:
        coverage, window = patch.cutting
    else:
        coverage, window = blobs.coverage([blob], TUCK_PX + 3)
        mask = mask_of([blob], window)
        held = window.within(layers.frame)
        at = held.inside(window)
        over = np.zeros(window.shape, bool)
        over[at] = later[owner[held.slices]] | _crumbs(blobs, held, owner)
        tucked = (over & grow(mask, TUCK_PX)) | _enclosed(over, mask)
        # Where it runs under a neighbour its edge is the neighbour's: all of the pixel but the background's share.
        covered = layers.share[held.slices] + layers.other_share[held.slices] * (
            layers.other[held.slices] == blob.layer
        ).astype(np.uint16)
        beside = np.isin(layers.other[held.slices], layers.label[held.slices][tucked[at]])
        covered = np.where(beside | (layers.other[held.slices] == blob.layer), 255, covered)
        coverage[at] = np.where(tucked[at] | (mask[at] & beside), covered / np.float32(255), coverage[at])
        coverage = normalised(coverage, (mask & ((coverage > 0.4) | (blob.girth < 2))) | (tucked & (coverage > 0.5)))
    region = free_region(coverage, window, fill_colour(blobs, blob), patch.targets.error)
    return Part(region, (blob.layer,), patch.free.cost) if region else None


def _crumbs(blobs: Blobs, window: Window, owner: Array) -> Array:
    """Ink that no item paints: text, and blends where colours meet. A fill may as well run under it."""
    unowned: Array = (owner[window.slices] == NOBODY) & (blobs.layers.label[window.slices] != blobs.layers.background)
    return unowned


def _enclosed(over: Array, mask: Array) -> Array:
    """The holes of `mask` that are wholly painted over."""
    labels, _, areas = components(~mask, 4)
    whole = np.bincount(labels[over & ~mask], minlength=len(areas) + 1)[1:] == areas
    return np.take(np.r_[False, whole], labels)
