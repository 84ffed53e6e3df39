"""What shows of a vector file's outlines, by paint order and by the picture that was drawn from them.

Each outline is sampled along its edge. A sample is *covered* where a fill that is painted later lies over it and the
picture has no edge there, as it would under a fill that is translucent. It is *bare* where the picture has only
background, so it does not matter by what means it was hidden: a mask, a clip or a style sheet. Markers cover nothing,
since a point that is overplotted is still one of the data.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import cv2
import numpy as np

from derender.scene.base import Array, Box, Colour
from derender.scene.boxes import extent, grown
from derender.sources.background import WHITE
from derender.sources.vector import Outline, Step, Vector

MOST_SAMPLES, MOST_PER_SEGMENT = 2_000_000, 4096  # Past these, samples are more than a pixel apart.
FLAT_LEVELS = 2  # the range within 3 x 3 pixels of a flat colour or a gradient
LARGEST_MARKER_PX = 60.0  # nearly three ems, at the scale at which figures are drawn
FEWEST_BOXES = 4  # small ones that are alike, for them to be markers and no covers
THINNEST_COVER_PX = 18.0  # of a stroke that strikes something out. A heavy error bar is thinner
THINNEST_FILL_PX = 4.5  # of a fill that covers anything
CROSSING_PX = 8.0  # the stretch of an edge that a grid line across it disturbs
# The share of a solid edge that must be flat or bare for it to count as hidden. Other ink may cross the rest.
HIDDEN_SHARE = 0.4
_SHIFT = 4  # bits of OpenCV's sub-pixel coordinates
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def unoccluded(vector: Vector, pixels: Array, box: Box, paper: Colour = WHITE) -> Vector:
    """Without the outlines that do not show within the box, and with lines cut where their vertices do not."""
    outlines = [one for one in vector.outlines if np.isfinite(one.course).all()]
    if not outlines or not (patch := pixels[window(box, 0)]).size:
        return replace(vector, outlines=())
    canvas = _Canvas(outlines, patch, complex(*(max(0, math.floor(edge)) for edge in box[:2])), paper)
    samples = canvas.sampled()
    ends = np.searchsorted(samples.owner, np.arange(len(outlines) + 1)).tolist()
    touched = np.bincount(samples.owner, samples.bare | samples.under, len(outlines))
    shown: list[Outline] = []
    for k, outline in enumerate(outlines):
        if not outline.paint.is_image:
            shown += _shown_of(outline, samples.between(ends[k], ends[k + 1])) if touched[k] else [outline]
    return replace(vector, outlines=tuple(shown))


def window(box: Box, margin: float) -> tuple[slice, slice]:
    """The rows and columns that a box touches."""
    x0, y0 = (max(0, math.floor(edge - margin)) for edge in box[:2])
    x1, y1 = (max(0, math.ceil(edge + margin)) for edge in box[2:])
    return slice(y0, y1), slice(x0, x1)


def is_flat(pixels: Array, box: Box) -> bool:
    """Whether the picture has one colour all over the box."""
    patch = pixels[window(box, 1)].reshape(-1, 3)
    return not len(patch) or int(np.ptp(patch, axis=0).max()) <= FLAT_LEVELS


@dataclass(frozen=True, eq=False)
class _Samples:
    """Places along outlines, in order. Each field has one entry for each."""

    owner: Array  # the index of its outline
    at: Array
    is_vertex: Array  # whether it is a point of the outline's course
    inside: Array  # its clip, and the picture
    under: Array  # a later fill
    boxed: Array  # whether that fill is a rectangle
    flat: Array  # whether the picture has no edge there, or an opaque image
    bare: Array

    def between(self, start: int, stop: int) -> _Samples:
        return _Samples(*(values[start:stop] for values in vars(self).values()))


class _Canvas:
    """The picture, and for each of its pixels the last marker and the last other fill that is painted there."""

    def __init__(self, outlines: Sequence[Outline], pixels: Array, origin: complex, paper: Colour) -> None:
        self._outlines, self._origin, self._codes = outlines, origin, _code(pixels)
        ranges = cv2.morphologyEx(np.ascontiguousarray(pixels), cv2.MORPH_GRADIENT, _NEIGHBOURS)
        self._flat = np.maximum(np.maximum(ranges[..., 0], ranges[..., 1]), ranges[..., 2]) <= FLAT_LEVELS
        self._paper = int(_code(np.array(paper)))
        self._top, self._top_marker = np.full((2, *pixels.shape[:2]), -1, np.float32)
        markers, index = _markers(outlines), 0
        for _, group in groupby(outlines, key=lambda one: id(one.paint)):
            path = list(group)
            self._paint(self._top, [one for one in path if one not in markers], index)
            for k, one in enumerate(path, index):
                self._paint(self._top_marker, [one] if one in markers else [], k)
            index += len(path)

    def _paint(self, buffer: Array, path: Sequence[Outline], index: int) -> None:
        if not path or not ((paint := path[0].paint).fill or paint.width >= THINNEST_COVER_PX):
            return
        x, y = self._origin.real, self._origin.imag
        rows, columns = window((paint.clip[0] - x, paint.clip[1] - y, paint.clip[2] - x, paint.clip[3] - y), 0)
        if not (sheet := buffer[rows, columns]).size:
            return
        corner = self._origin + complex(columns.start + 0.5, rows.start + 0.5)
        places = [one.course - corner for one in path]
        lines = [np.rint(z.view(float).reshape(-1, 2).clip(-3e4, 3e4) * 2**_SHIFT).astype(np.int32) for z in places]
        if paint.fill and (buffer is self._top_marker or not _is_thin(places)):
            cv2.fillPoly(sheet, lines, (index,), shift=_SHIFT)
        if paint.stroke and paint.width >= THINNEST_COVER_PX:
            cv2.polylines(sheet, lines, path[0].closed, (index,), min(round(paint.width), 1000), shift=_SHIFT)

    def sampled(self) -> _Samples:
        outlines, paints = self._outlines, [one.paint for one in self._outlines]
        owner, at, heading, is_vertex = _resampled(outlines)
        # A stroke is looked at along its inner edge too: its middle is flat, and may have the colour of the background.
        edge = at + 1j * heading * np.array([_inset(one) for one in outlines])[owner]
        (middles, within), (edges, _) = self._cells(at), self._cells(edge)
        x0, y0, x1, y1 = np.array([grown(paint.clip, -1) for paint in paints], np.float32).T
        inside = within & (at.real > x0[owner]) & (at.imag > y0[owner]) & (at.real < x1[owner]) & (at.imag < y1[owner])
        # A cover is shrunk by a pixel, so that what only touches it, as a whisker does its box, is not under it.
        cover = cv2.erode(self._top, _NEIGHBOURS).ravel()[middles].astype(int)
        fills = np.array([*(_code_of(paint.fill) for paint in paints), self._paper])  # The last is for no cover.
        inks = np.array([self._ink_of(one) for one in outlines])
        seen, flat = self._codes.ravel()[edges], self._flat.ravel()[edges]
        backgrounds = (seen == self._paper) | (seen == fills[cover]) | (seen == self._panel(fills))
        bare = inside & flat & self._flat.ravel()[middles] & backgrounds & (seen != inks[owner])
        bare &= self._top_marker.ravel()[middles] <= owner  # A hollow marker is filled with the paper's colour.
        opaque = np.array([*(paint.is_opaque_image for paint in paints), False])[cover]
        boxed = np.array([*(not one.curved and len(one.steps) <= 5 for one in outlines), False])[cover]
        return _Samples(owner, at, is_vertex, inside, inside & (cover > owner), boxed, flat | opaque, bare)

    def _cells(self, places: Array) -> tuple[Array, Array]:
        """The flat index of the pixel at each place, and whether the picture has one there."""
        height, width = self._top.shape
        x, y = (places - self._origin).real, (places - self._origin).imag
        cells = y.clip(0, height - 1).astype(int) * width + x.clip(0, width - 1).astype(int)
        return cells, (x >= 0) & (x < width) & (y >= 0) & (y < height)

    def _panel(self, fills: Array) -> int:
        """The figure's commonest colour, if something is filled with it."""
        codes, counts = np.unique(self._codes[::8, ::8], return_counts=True)
        return int(commonest) if (commonest := codes[counts.argmax()]) in fills else self._paper

    def _ink_of(self, outline: Outline) -> int:
        """The colour by which it would show."""
        fill, stroke = _code_of(outline.paint.fill), _code_of(outline.paint.stroke)
        return stroke if stroke >= 0 and fill in (-1, self._paper) else fill


def _is_thin(courses: Sequence[Array]) -> bool:
    """Whether a fill is a line or a rim that a program has outlined. Like a stroke, it covers nothing."""
    area = abs(sum(float(np.vdot(one, np.roll(one, -1)).imag) for one in courses)) / 2
    return bool(2 * area < THINNEST_FILL_PX * sum(np.abs(one - np.roll(one, -1)).sum() for one in courses))


def _code(colours: Array) -> Array:
    """One number for each colour."""
    levels = colours.astype(np.int32)
    return np.asarray(levels[..., 0] << 16 | levels[..., 1] << 8 | levels[..., 2])


def _code_of(colour: Colour | None) -> int:
    return colour[0] << 16 | colour[1] << 8 | colour[2] if colour else -1


def _markers(outlines: Sequence[Outline]) -> set[Outline]:
    """The small, compact fills that are drawn more than once.

    A rectangle must be a square, as a box that was drawn by hand is not, or else be one of a longer series.
    """

    def is_marker(one: Outline, count: int) -> bool:
        least, most = sorted((extent(one.box, True), extent(one.box, False)))
        is_box = not one.curved and len(one.steps) <= 5 and least < 0.98 * most and _is_upright(one)
        return most <= min(2 * least, LARGEST_MARKER_PX) and count >= (FEWEST_BOXES if is_box else 2)

    filled = (one for one in outlines if one.paint.fill)
    looks = {one: (one.paint.fill, round(extent(one.box, True)), round(extent(one.box, False))) for one in filled}
    counts = Counter(looks.values())
    return {one for one, look in looks.items() if is_marker(one, counts[look])}


def _is_upright(outline: Outline) -> bool:
    steps = np.diff(outline.course)
    return bool((np.abs(steps.real * steps.imag) < 1e-3).all())


def _inset(outline: Outline) -> float:
    """How far to the right of its course the inner edge of its stroke lies."""
    half = outline.paint.width / 2 if outline.paint.stroke else 0.0
    if not (half and outline.is_loop):
        return half
    arms = outline.course - outline.start
    return math.copysign(half, float(np.vdot(arms[:-1], arms[1:]).imag))


def _resampled(outlines: Sequence[Outline]) -> tuple[Array, Array, Array, Array]:
    """Places about a pixel apart: the outline of each, where it is, its heading, and whether it is a vertex."""
    courses = [np.append(one.course, one.start if one.is_loop else one.course[-1]) for one in outlines]
    # The course of a small curve has several points to a pixel.
    courses = [
        np.append(course[:-1:4], course[-1]) if one.curved and extent(one.box, True) < LARGEST_MARKER_PX else course
        for one, course in zip(outlines, courses, strict=True)
    ]
    starts, ends = (np.concatenate([course[part] for course in courses]) for part in (np.s_[:-1], np.s_[1:]))
    owners = np.repeat(np.arange(len(courses)), [len(course) - 1 for course in courses])
    lengths = np.abs(ends - starts)
    counts = lengths.clip(0, MOST_PER_SEGMENT)
    counts = np.ceil(counts / max(1, counts.sum() / MOST_SAMPLES)).clip(1).astype(int)
    segment = np.repeat(np.arange(len(counts)), counts)
    number = np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]
    at = starts[segment] + ((ends - starts) / counts)[segment] * number
    return owners[segment], at, ((ends - starts) / lengths.clip(1e-9))[segment], number == 0


def _runs(mask: Array) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _hidden_in(outline: Outline, samples: _Samples) -> Array:
    """Which samples do not show."""
    paint, hidden = outline.paint, np.zeros(len(samples.at), bool)
    dash = paint.dash if not paint.fill and sum(paint.dash) > 0 else ()
    along = np.r_[0, np.cumsum(np.abs(np.diff(samples.at)))]
    least_gap = max(dash, default=0) + 2  # Between its dashes, a line that shows is bare.
    for start, stop in _runs(samples.bare):
        hidden[start:stop] = not dash or along[stop - 1] - along[start] > least_gap
    needed = 1 - (1 - HIDDEN_SHARE) * (sum(dash[::2]) / sum(dash) if dash else 1)
    for start, stop in _runs(samples.under):
        hidden[start:stop] |= samples.flat[start:stop].mean() >= needed
    if hidden[samples.inside].mean() >= HIDDEN_SHARE:
        for start, stop in _runs(samples.inside & ~hidden):
            hidden[start:stop] = along[stop - 1] - along[start] < CROSSING_PX + paint.width
    return hidden


def _shown_of(outline: Outline, samples: _Samples) -> list[Outline]:
    """A straight stretch that passes under something holds nothing that does not show, so it is left whole."""
    hidden = _hidden_in(outline, samples)
    if hidden[samples.inside].all():
        return []
    is_area = outline.paint.fill is not None
    if outline.is_loop and (outline.curved or len(outline.corners) <= 4 or not is_area):
        return [outline]  # A marker, a slice or a bar is told by the part that shows.
    if is_area:
        hidden &= samples.under & samples.boxed  # Areas that lie in front of each other keep their whole height.
    gaps = [(a, b) for a, b in _runs(hidden) if b - a > CROSSING_PX and samples.is_vertex[a:b].any()]
    if not gaps:
        return [outline]
    stretches = list(_stretches(samples, gaps))
    stretches = [[at for stretch in stretches for at in stretch]] if is_area else stretches
    return [_through(places, outline, closed=is_area) for places in stretches if len(places) > 1]


def _stretches(samples: _Samples, gaps: Sequence[tuple[int, int]]) -> Iterator[list[complex]]:
    """The ends and vertices of each part between the gaps."""
    for (_, start), (stop, _) in pairwise([(0, 0), *gaps, (len(samples.at), 0)]):
        if stop > start:
            kept = samples.is_vertex[start:stop].copy()
            kept[[0, -1]] = True
            yield samples.at[start:stop][kept].tolist()


def _through(places: Sequence[complex], outline: Outline, closed: bool) -> Outline:
    """A part of a curve stays one, so that its points are not taken for data."""
    steps: list[Step] = [(a, b, b) if outline.curved else (b,) for a, b in pairwise(places)]
    return Outline(places[0], tuple(steps), closed, outline.paint)
