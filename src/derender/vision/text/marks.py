"""Marks: pieces of ink that could be glyphs. A small letter falls into blobs of many near colours, and is one mark."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.blobs import NO_BLOB, Blob, Blobs, mask_of, window_of
from derender.vision.pixels import Window, grow, lookup

RULE_DOT_PX, RULE_DOTS = 6, 12  # the largest area of a dotted rule's dot, and the fewest of them
PANEL_AREA_PX = 2000  # a body that such a rule may lie on
SPECK_AREA_PX = 16  # a blob this small has no shape of its own
# A glyph is this many of its strokes high, from the blackest type to a hairline.
LEAST_STROKES, MOST_STROKES = 3.0, 24.0
LEAST_GLYPH_PX = 5  # the height of a small letter in 8 px type
SMALL_PRINT_PX = 12  # glyphs up to this size have too few pixels to show their build
SAME_INK_COSINE = 0.93  # between two colours as seen from their background; red and black on white give 0.82
SURE_INK_COSINE = 0.97  # for strokes wide enough to show their true colour; green and black give 0.95
BACKGROUND_LEVELS = 24.0  # RGB distance within which a blob is only the background, showing through a letter


@dataclass(eq=False)
class Mark:
    blobs: list[Blob]
    background: int  # the layer that it lies on
    ink: Array  # (3,) its mean colour less the background's
    crossed: bool = False  # whether it touches ink of another colour, and so may be part of something covered
    cut_from: Blob | None = None
    window: Window = field(init=False)
    area: int = field(init=False)
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.window = self.blobs[0].window if len(self.blobs) == 1 else window_of(self.blobs)
        self.area = sum(blob.area for blob in self.blobs)
        self.size = max(self.window.shape)

    @cached_property
    def whole(self) -> Blob:
        """Its blobs as one."""
        if len(self.blobs) == 1:
            return self.blobs[0]
        return Blob(-1, self.blobs[0].layer, self.window, mask_of(self.blobs, self.window), self.area)

    @cached_property
    def hull(self) -> Array:
        """(N, 2) float32: the centres of the pixels at the corners of its convex hull."""
        x0, y0, x1, y1 = self.window
        if self.area == (x1 - x0) * (y1 - y0):
            return np.array([(x0, y0), (x1 - 1, y0), (x1 - 1, y1 - 1), (x0, y1 - 1)], np.float32) + 0.5
        return _hull(self.whole).astype(np.float32) + np.array([x0 + 0.5, y0 + 0.5], np.float32)

    @cached_property
    def sides(self) -> tuple[float, float]:
        """The breadth and length of the smallest turned rectangle round it."""
        breadth, length = sorted(cv2.minAreaRect(self.hull)[1])
        return breadth + 1, length + 1

    @cached_property
    def stroke(self) -> float:
        return max(1.0, self.whole.girth) if self.area > SPECK_AREA_PX else 1.0

    @cached_property
    def simple(self) -> bool:
        """Whether it is a mere dot, dash or patch, which says nothing about being a letter."""
        if self.size < LEAST_GLYPH_PX - 1 or self.sides[0] <= 1.3 * self.stroke + 1:
            return True
        return _fullness(self.whole) > 0.9 and not self.whole.borders[1].any()

    @cached_property
    def lettered(self) -> bool:
        """Whether it has the build of a glyph, or of several that touch."""
        if self.size < LEAST_GLYPH_PX or self.simple or self.sides[1] < LEAST_STROKES * self.stroke:
            return False
        return self.size < 10 or self.size > 7 * self.stroke or self.whole.thickness < 0.42 * self.size + 0.8

    @cached_property
    def penned(self) -> bool:
        """A large glyph is drawn with a pen of about one width, and a solid shape is fat in the middle."""
        if self.size <= SMALL_PRINT_PX:
            return True
        return self.sides[1] >= 3.8 * self.stroke and self.whole.thickness <= 1.9 * self.stroke + 2

    @cached_property
    def hue(self) -> tuple[float, float, float, float]:
        """The direction of its ink from its background, and the distance."""
        red, green, blue = self.ink.tolist()
        strength = max(math.hypot(red, green, blue), 1e-6)
        return red / strength, green / strength, blue / strength, strength


def same_ink(a: Mark, b: Mark) -> bool:
    """Hairline marks have the loosest colours: a stem one pixel wide may be all fringe."""
    p, q = a.hue, b.hue
    loose = min(a.stroke, b.stroke) < 1.5 and min(a.area, b.area) <= 2 * SPECK_AREA_PX
    alike = p[0] * q[0] + p[1] * q[1] + p[2] * q[2] >= (0.8 if loose else _least_cosine(min(a.stroke, b.stroke)))
    return alike and min(p[3], q[3]) >= (0.25 if loose else 0.45) * max(p[3], q[3])


def _least_cosine(stroke: float) -> float:
    return SURE_INK_COSINE if stroke >= 3.2 else SAME_INK_COSINE


def same_weight(a: Mark, b: Mark) -> bool:
    """A bar, swatch or icon beside a word is far heavier than its letters. Bold type is twice as heavy at most."""
    light, heavy = (a, b) if a.stroke < b.stroke else (b, a)
    # A speck or a dot has no stroke to measure.
    dot = light.size <= min(4.5, 0.6 * heavy.size) or (light.simple and light.size <= 1.6 * heavy.stroke)
    return heavy.stroke <= 2 * max(light.stroke, light.sides[0] * light.simple) + 0.9 or (heavy.lettered and dot)


def ruled_apart(blobs: Blobs, a: Mark, b: Mark, gap: float) -> bool:
    """Whether a line runs between two marks, as between the cells of a table. A faint one needs a wide gap."""
    size = max(min(a.size, 1.6 * a.sides[0] + 4), min(b.size, 1.6 * b.sides[0] + 4))
    if gap < max(2.5, 0.35 * size) or (a.crossed and b.crossed):
        return False
    p, q = (mark.hull.astype(np.float32).view(np.complex64)[:, 0] for mark in (a, b))
    first, second = divmod(int(np.abs(p[:, None] - q).argmin()), len(q))
    between = np.linspace(p[first], q[second], 2 * math.ceil(abs(p[first] - q[second])) + 2)
    palette = blobs.layers.palette
    for index in set(lookup(blobs.index, between, NO_BLOB).tolist()) - {NO_BLOB}:
        blob = blobs.all[index]
        if blob.size < 2 * size or not is_foreign(blobs, blob, a.background) or is_stroke(blob):
            continue
        if any(index in own.neighbours for mark in (a, b) if mark.crossed for own in mark.blobs):
            continue  # it lies over the text
        if gap > 0.75 * size or np.linalg.norm(palette[blob.layer] - palette[a.background]) > 0.4 * a.hue[3]:
            return True
    return False


def stroke_marks(blobs: Blobs) -> list[Mark]:
    """The marks that are made of strokes no longer or finer than a glyph's."""
    carriers = {blob.parent.index for blob in blobs.all if blob.parent and _is_inscription(blob, blob.parent)}
    passed = carriers | _dotted_rules(blobs)
    thin = {blob.index: blob for blob in blobs.all if blob.index not in passed and is_stroke(blob)}
    # In a large glyph with coloured fringes, each stripe of a stem is a rule when it is taken alone.
    stripes = [b for b in blobs.all if len(b.neighbours) > 2 and b.size <= 64 and b.girth < 2 and b.index not in thin]
    thin |= {
        blob.index: blob for blob in stripes if len(blob.neighbours - thin.keys()) <= 2 and min(blob.window.shape) < 24
    }
    marks = [mark for cluster in _connected(thin) for mark in _marks_of(blobs, cluster)]
    return [mark for mark in marks if len(mark.blobs) == 1 or mark.size <= 12 or not is_figure(mark.whole)]


def _dotted_rules(blobs: Blobs) -> set[int]:
    """The specks of long level or upright rows. A chart's dotted grid has thousands, and none is writing."""
    tiny = {blob.index for blob in blobs.all if blob.area <= RULE_DOT_PX and blob.size <= 3}
    bare = tiny | {blob.index for blob in blobs.all if blob.area > PANEL_AREA_PX and blob.girth > 8}
    specks = np.array([(k, *blobs.all[k].window) for k in tiny if blobs.all[k].neighbours <= bare]).reshape(-1, 5)
    found: set[int] = set()
    for start, across in ((1, [2, 4]), (2, [1, 3])) if len(specks) >= RULE_DOTS else ():
        row = specks[np.lexsort((specks[:, start], *specks[:, across].T))]
        beside = (np.diff(row[:, across], axis=0) != 0).any(axis=1)
        lines = np.r_[0, np.cumsum(beside)]
        runs = np.r_[0, np.cumsum(beside | (row[1:, start] - row[:-1, start + 2] > 3))]
        counts = np.bincount(runs)[runs]
        # Between bars a rule shows in short stretches, each still longer than an ellipsis.
        stretches = (counts > 3) & (np.bincount(lines, counts > 3)[lines] >= 2 * RULE_DOTS)
        found.update(row[(counts >= RULE_DOTS) | stretches, 0].tolist())
    return found


def dot_marks(blobs: Blobs, marks: Sequence[Mark]) -> list[Mark]:
    """Solid blobs small enough to be the dots of the boldest of `marks`, or its clogged letters."""
    most = max(4 * mark.stroke for mark in marks if mark.lettered) + 4
    taken = {blob.index for mark in marks for blob in mark.blobs}
    dots = [b for b in blobs.all if b.size <= most and b.index not in taken and b.area > SPECK_AREA_PX]
    dots = [blob for blob in dots if not (blob.parent and blob.parent.index in taken)]  # counters
    return [mark for blob in dots if not is_stroke(blob) for mark in _marks_of(blobs, [blob])]


def is_stroke(blob: Blob) -> bool:
    if blob.area <= SPECK_AREA_PX:
        return True
    return blob.size >= LEAST_STROKES * blob.girth and not is_figure(blob)


def is_figure(blob: Blob) -> bool:
    """Whether it is a rule, or a drawing in lines too fine for its size to be a glyph or a word."""
    stroke = max(1.0, blob.girth)
    if blob.size <= 16 * stroke:
        return False
    breadth, length = sorted(side + 1 for side in cv2.minAreaRect(_hull(blob))[1])
    if breadth <= 2 * stroke + 1:
        return length > max(18 * stroke, 32)
    # A word has strokes all along it, and a box or a bent line has not.
    sparse = length > 2.5 * breadth and length > MOST_STROKES * stroke and blob.area < 2.3 * length * stroke
    return breadth > MOST_STROKES * stroke or sparse


def _hull(blob: Blob) -> Array:
    contours = blob.borders[0]
    return cv2.convexHull(contours[0] if len(contours) == 1 else np.concatenate(contours))[:, 0]


def _fullness(blob: Blob) -> float:
    """The share of its convex hull that it fills."""
    hull = _hull(blob)
    return blob.area / (cv2.contourArea(hull) + cv2.arcLength(hull, True) / 2 + 1)


def _is_inscription(blob: Blob, body: Blob) -> bool:
    """Whether a blob is written on a body, as on a badge, and is not the hole in a bold letter."""
    if blob.area <= SPECK_AREA_PX or blob.size < 3.5 * blob.girth:
        return False
    if _fullness(blob) < 0.7:
        return True
    convex = np.count_nonzero(body.solid) > 0.9 * cv2.contourArea(_hull(body))
    return bool(convex and body.girth > 1.8 * blob.girth + 2)


def _connected(members: dict[int, Blob]) -> Iterator[list[Blob]]:
    seen: set[int] = set()
    for index, first in members.items():
        if index in seen:
            continue
        seen.add(index)
        group = [first]
        for blob in group:
            fresh = sorted(k for k in blob.neighbours if k in members and k not in seen)
            seen.update(fresh)
            group.extend(members[k] for k in fresh)
        yield group


def _marks_of(blobs: Blobs, cluster: list[Blob]) -> Iterator[Mark]:
    """A cluster of touching strokes, less the background that shows through it, and parted where inks differ."""
    palette = blobs.layers.palette
    background = _background(blobs, cluster)
    inks = {layer: palette[layer] - palette[background] for layer in {blob.layer for blob in cluster}}
    inks = {layer: ink for layer, ink in inks.items() if ink @ ink > BACKGROUND_LEVELS**2}
    inked = [blob for blob in cluster if blob.layer in inks]
    for family in _by_ink(inked, inks):
        for members in _connected({blob.index: blob for blob in family}):
            areas: dict[int, int] = defaultdict(int)
            for blob in members:
                areas[blob.layer] += blob.area
            ink = sum(inks[layer] * area for layer, area in areas.items()) / sum(areas.values())
            around = set().union(*(blob.neighbours for blob in members)) - {blob.index for blob in members}
            crossed = any(is_foreign(blobs, blobs.all[k], background) for k in around)
            yield Mark(members, background, np.asarray(ink), crossed)


def is_foreign(blobs: Blobs, blob: Blob, background: int) -> bool:
    palette = blobs.layers.palette
    return (
        blob.layer != background
        and math.dist(palette[blob.layer].tolist(), palette[background].tolist()) > BACKGROUND_LEVELS
    )


def _background(blobs: Blobs, cluster: list[Blob]) -> int:
    """The commonest layer just outside a cluster."""
    own = {blob.index for blob in cluster}
    if all(blob.neighbours <= own for blob in cluster):
        return blobs.layers.background
    window = window_of(cluster).grown(2).within(blobs.layers.frame)
    mask = mask_of(cluster, window)
    around = blobs.layers.label[window.slices][grow(mask, 2) & ~mask]
    layer = int(np.bincount(around).argmax()) if len(around) else blobs.layers.background
    # Inside a thick ring drawn round a letter, the background is what the ring itself lies on.
    for ring in {blob.parent for blob in cluster if blob.parent and blob.parent.layer == layer}:
        inner = blobs.background(ring)
        shown = sum(blob.area for blob in cluster if blob.layer == inner and ring.index in blob.neighbours)
        inked = sum(blob.area for blob in cluster if blob.layer not in (inner, layer) and not _is_fringe(blob))
        if inked and shown > 0.08 * ring.area and shown + inked > 0.25 * ring.area:
            return inner
    return layer


def _by_ink(cluster: list[Blob], inks: dict[int, Array]) -> Iterable[list[Blob]]:
    """Blobs with a body of their own are sorted by hue. Fringes go with what they lie along."""
    if len(inks) < 2:
        return [cluster] if cluster else []
    bodies = sorted((blob for blob in cluster if not _is_fringe(blob)), key=lambda blob: -blob.area)
    hues: list[Array] = []
    family: dict[int, int] = {}
    for blob in bodies:
        hue = inks[blob.layer] / np.linalg.norm(inks[blob.layer])
        least = _least_cosine(blob.girth)
        family[blob.index] = next((k for k, known in enumerate(hues) if known @ hue >= least), len(hues))
        if family[blob.index] == len(hues):
            hues.append(hue)
    if len(hues) < 2:
        return [cluster] if cluster else []
    families = defaultdict(list)
    for blob in cluster:
        if blob.index not in family:
            likeness = np.array(hues) @ inks[blob.layer] / np.linalg.norm(inks[blob.layer])
            family[blob.index] = int(likeness.argmax())
        families[family[blob.index]].append(blob)
    return families.values()


def _is_fringe(blob: Blob) -> bool:
    return blob.area <= SPECK_AREA_PX or (blob.girth < 1.4 and blob.area < 2.2 * blob.size)
