"""Blobs: the connected pieces of each colour layer, and how they lie on and beside each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array
from derender.scene.indices import distinct
from derender.vision.colour.layers import Layers
from derender.vision.pixels import Window, components, frame_of, grow, row_runs, run_windows

NO_BLOB = -1
# A blob is a stroke, not a body, if it holds this many squares of its own thickness.
SLENDER = 5.0


@dataclass(eq=False)
class Blob:
    index: int
    layer: int
    window: Window
    mask: Array  # of the window
    area: int
    parent: Blob | None = None  # the body that surrounds it, on which it is taken to lie
    neighbours: set[int] = field(default_factory=set)

    @cached_property
    def depth(self) -> Array:
        """Each pixel's distance from the nearest one outside the blob."""
        padded = cv2.copyMakeBorder(self.mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        return cv2.distanceTransform(padded, cv2.DIST_L2, 3)[1:-1, 1:-1]

    @cached_property
    def thickness(self) -> float:
        """About the diameter of the largest disc inside it, in pixels."""
        return max(1.0, 2 * float(self.depth.max()) - 0.5)

    @cached_property
    def borders(self) -> tuple[Sequence[Array], Array]:
        """Its outer border and those of its holes, as OpenCV contours in the window, and which of them are holes."""
        contours, tree = cv2.findContours(self.mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        return contours, tree[0, :, 3] >= 0

    @cached_property
    def girth(self) -> float:
        """Its mean width, were it a stroke: twice its area over its perimeter."""
        return 2 * self.area / (sum(cv2.arcLength(contour, True) for contour in self.borders[0]) + 4)

    @property
    def slenderness(self) -> float:
        return self.area / self.thickness**2

    @property
    def size(self) -> int:
        return max(self.window.shape)

    @property
    def points(self) -> Array:
        """The centres of its pixels."""
        ys, xs = np.nonzero(self.mask)
        centres: Array = xs + 1j * ys + self.window.origin + (0.5 + 0.5j)
        return centres

    @cached_property
    def solid(self) -> Array:
        """Its mask with the holes filled."""
        contours, holes = self.borders
        if not holes.any():
            return self.mask
        outer = [contours[k] for k in np.flatnonzero(~holes).tolist()]
        return cv2.drawContours(np.zeros(self.mask.shape, np.uint8), outer, -1, (1,), cv2.FILLED).view(bool)


@dataclass(frozen=True, eq=False)
class Blobs:
    layers: Layers
    all: list[Blob]
    index: Array  # (H, W) int32: the blob that holds each pixel, or NO_BLOB for open background

    def background(self, blob: Blob) -> int:
        """The layer that the blob lies on."""
        return blob.parent.layer if blob.parent else self.layers.background

    def coverage(self, members: Sequence[Blob], margin: int = 3) -> tuple[Array, Window]:
        """The share of each pixel that blobs of one layer cover, soft edges included, and the window that it fills."""
        window = window_of(members).grown(margin)
        own = mask_of(members, window)
        coverage = self.layers.coverage(members[0].layer, window)
        held = window.within(self.layers.frame)
        foreign = np.zeros(window.shape, bool)
        foreign[held.inside(window)] = self.layers.label[held.slices] == members[0].layer
        reach = 1 + int(2 * self.layers.quality.blur)
        coverage *= own | (grow(own, reach) & ~foreign)
        return coverage, window


def window_of(members: Iterable[Blob]) -> Window:
    x0, y0, x1, y1 = zip(*(blob.window for blob in members), strict=True)
    return Window(min(x0), min(y0), max(x1), max(y1))


def mask_of(members: Iterable[Blob], window: Window) -> Array:
    mask = np.zeros(window.shape, bool)
    for blob in members:
        mask[blob.window.inside(window)] |= blob.mask
    return mask


def find_blobs(layers: Layers) -> Blobs:
    """Every piece of ink, and each patch of the background's colour that lies inside a body."""
    blobs = Blobs(layers, [], np.full(layers.label.shape, NO_BLOB, np.int32))
    _add_ink(blobs)
    bodies = [blob for blob in blobs.all if blob.area >= 24 and blob.girth >= 2.5 and _is_body(blob)]
    _add_openings(blobs, bodies)
    _link(blobs)
    _nest(blobs, bodies)
    return blobs


def _is_body(blob: Blob) -> bool:
    """Whether holes in it are things that lie on it, and not the inside of an outline."""
    holed = int(np.count_nonzero(blob.solid))
    return holed > blob.area and (blob.area > 0.5 * holed or blob.thickness > max(12, 2.2 * blob.girth))


def _add_ink(blobs: Blobs) -> None:
    """Each cluster of touching ink, layer by layer. All their bounds come at once from the runs along the rows."""
    inked, background, layers = blobs.layers.inked, blobs.layers.background, len(blobs.layers.palette)
    label = np.ascontiguousarray(blobs.layers.label[inked.slices])
    clusters = cv2.connectedComponents((label != background).view(np.uint8))[1]
    starts, lengths = row_runs(label, background)
    keys, parts = np.unique(clusters.take(starts).astype(np.int64) * layers + label.take(starts), return_inverse=True)
    numbers, part_layers = np.divmod(keys, layers)
    whole = (np.bincount(numbers)[numbers] == 1) | (np.bincount(parts) == 1)  # its cluster's only layer, or one run
    windows = run_windows(starts, lengths, parts, label.shape[1])
    for number, layer, window, one in zip(numbers.tolist(), part_layers.tolist(), windows, whole.tolist(), strict=True):
        at = window.slices
        mask = (clusters[at] == number) & (label[at] == layer)
        if one:
            _add(blobs, layer, window.placed(inked), mask)
        else:
            _add_pieces(blobs, layer, window.placed(inked), mask, 8)


def _add_pieces(blobs: Blobs, layer: int, window: Window, mask: Array, connectivity: int) -> None:
    labels, parts, _ = components(mask, connectivity)
    for number, part in enumerate(parts, 1):
        _add(blobs, layer, part.placed(window), labels[part.slices] == number)


def _add(blobs: Blobs, layer: int, window: Window, mask: Array) -> None:
    blob = Blob(len(blobs.all), layer, window, mask, int(np.count_nonzero(mask)))
    blobs.index[window.slices][mask] = blob.index
    blobs.all.append(blob)


def _add_openings(blobs: Blobs, bodies: list[Blob]) -> None:
    for body in bodies:
        opening = body.solid & (blobs.index[body.window.slices] == NO_BLOB)
        if opening.any():
            _add_pieces(blobs, blobs.layers.background, body.window, opening, 8)


def _link(blobs: Blobs) -> None:
    """Blobs are neighbours if they touch, or if only a partly inked pixel parts them."""
    if len(blobs.all) < 2:
        return
    at = window_of(blobs.all).within(frame_of(blobs.index)).slices
    index, count = blobs.index[at], len(blobs.all)
    pairs = []
    for a, b in ((index[:, 1:], index[:, :-1]), (index[1:], index[:-1])):
        differ = a != b
        pairs.append((a[differ], b[differ]))
    width = blobs.index.shape[1]
    steps = (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).reshape(-1, 1)
    around = np.take(blobs.index, np.flatnonzero(blobs.layers.other_share > 64) + steps, mode="clip")
    pairs.append((around.max(axis=0, initial=NO_BLOB), np.where(around < 0, count, around).min(axis=0, initial=count)))
    for a, b in pairs:
        for pair in distinct((a.astype(np.int64) * count + b)[(a >= 0) & (b >= 0) & (a != b)]).tolist():
            first, second = divmod(pair, count)
            blobs.all[first].neighbours.add(second)
            blobs.all[second].neighbours.add(first)


def _nest(blobs: Blobs, bodies: list[Blob]) -> None:
    """Outer bodies go first, so that the innermost is the parent."""
    for body in sorted(bodies, key=lambda blob: -np.count_nonzero(blob.solid)):
        for inner in distinct(blobs.index[body.window.slices][body.solid & ~body.mask]).tolist():
            if inner != NO_BLOB:
                blobs.all[inner].parent = body


def root(leader: list[int], index: int) -> int:
    """The head of its set, where `leader` holds disjoint sets as trees."""
    while leader[index] != index:
        leader[index] = leader[leader[index]]
        index = leader[index]
    return index


def families(blobs: Blobs, members: Sequence[Blob]) -> list[list[Blob]]:
    """Those of one colour that other ink joins up, so that they may be parts of one shape that passes under it."""
    leader = list(range(len(blobs.all)))

    for blob in blobs.all:
        for other in blob.neighbours:
            if blobs.all[other].parent is blob.parent:
                leader[root(leader, other)] = root(leader, blob.index)
    groups = defaultdict(list)
    for blob in members:
        groups[root(leader, blob.index), blob.layer].append(blob)
    return list(groups.values())
