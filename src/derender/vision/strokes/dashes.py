"""Dashed and dotted strokes: rows of small, like blobs at an even pace."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.scene.outline import outline
from derender.scene.shapes import Shape
from derender.vision.blobs import Blob, Blobs
from derender.vision.fit.geometry import arc_lengths, polyline_distance, resample, thinned, unit
from derender.vision.parts import Part
from derender.vision.pixels import lookup, median
from derender.vision.strokes.finish import trail_shape

WIDEST_PX, LONGEST_PX, WIDEST_DOT_PX = 8.5, 60, 6.0
LEAST_DASHES, LEAST_DOTS = 4, 6
ALIGNED = 0.85  # the cosine between a dash and the gap after it, on a gentle curve
BRIDGED_PERIODS = 3.2  # dashes go missing where they touch other ink

Tip = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Dash:
    blob: Blob
    points: Array  # along its middle
    tips: tuple[complex, complex]
    length: float
    width: float
    colour: Array

    @property
    def is_dot(self) -> bool:
        return self.length < 1.4 * self.width + 0.4

    @cached_property
    def centre(self) -> complex:
        return complex(self.points.mean())

    @property
    def reach(self) -> float:
        """The widest gap that could follow it."""
        return max(1.6 * self.length, 4 * self.width + 2)


def find_dashed(blobs: Blobs, members: Sequence[Blob]) -> tuple[list[Part], set[Blob]]:
    """The dashed strokes, and the blobs that are their dashes."""
    by_layer = defaultdict(list)
    for blob in members:
        if (
            blob.size <= LONGEST_PX
            and blob.area <= WIDEST_PX * 1.5 * blob.size
            and blob.layer != blobs.layers.background
        ):
            by_layer[blob.layer].append(blob)
    parts, used = [], set[Blob]()
    for small in by_layer.values():
        if len(small) < LEAST_DASHES:
            continue
        dashes = [dash for blob in small if blob.thickness < WIDEST_PX + 1 and (dash := _measured(blobs, blob))]
        for row, closed in _Rows(dashes).rows():
            if part := _stroke(blobs, row, closed):
                parts.append(part)
                used.update(dash.blob for dash, _ in row)
    return parts, used


def without_stubs(parts: list[Part]) -> list[Part]:
    """Dashes that touched other ink, or were cut short, were read as little shapes. Those are dropped."""
    dashed = [part for part in parts if part.shape.dash]
    return [
        part
        for part in parts
        if part.shape.dash
        or not any(
            (part.layers == other.layers or max(part.window.shape) < 9) and is_dash(part.lines[0], other.shape)
            for other in dashed
            if part.window.within(other.window.grown(LONGEST_PX)) == part.window
        )
    ]


def is_dash(points: Array, shape: Shape) -> bool:
    """Whether some ink is no more than a dash of this stroke, or of the next period beyond its ends."""
    if not shape.dash or max(np.ptp(points.real), np.ptp(points.imag)) > 2 * sum(shape.dash) + 2:
        return False
    line = outline(shape)[0]
    first, last = line[[0, -1]] + unit(line[[0, -1]] - line[[1, -2]]) * (shape.dash[1] + 2)
    return bool(polyline_distance(np.r_[first, line, last], thinned(points, 24)).max() < shape.line_width / 2 + 1.5)


def _measured(blobs: Blobs, blob: Blob) -> Dash | None:
    if blob.borders[1].any():
        return None
    coverage, window = blobs.coverage([blob], 1)
    ys, xs = np.nonzero(coverage)
    if not len(xs):
        return None
    weights, places = coverage[ys, xs].astype(float), xs + 1j * ys + window.origin + (0.5 + 0.5j)
    peak = weights.max()
    centre = places @ weights / weights.sum()
    axis = np.exp(0.5j * np.angle((places - centre) ** 2 @ weights))
    along = ((places - centre) / axis).real
    # A bar of length L has a variance of L² / 12, and its pixels add a twelfth.
    length = math.sqrt(max(1.0, 12 * float(along**2 @ weights / weights.sum()) - 1))
    width = weights.sum() / (1 if peak > 0.8 else peak) / length
    bins = np.clip((along / length + 0.5) * (count := max(1, int(length / 3))), 0, count - 1).astype(int)
    totals = [np.bincount(bins, weights * v, count) for v in (places.real, places.imag, 1)]
    if width > WIDEST_PX or not totals[2].all():
        return None
    points = (totals[0] + 1j * totals[1]) / totals[2]
    first, last = (unit(points[k] - points[j]) if count > 3 else s * axis for k, j, s in ((0, 1, -1), (-1, -2, 1)))
    tips = complex(points[0] + first * length / count / 2), complex(points[-1] + last * length / count / 2)
    deepest = weights.argmax()
    colour = blobs.layers.pixels[window.y0 + ys[deepest], window.x0 + xs[deepest]]
    return Dash(blob, points, tips, length, float(width), colour)


class _Rows:
    """Links dashes tip to tip: first those in line, then the ends of rows round corners and over missing dashes."""

    def __init__(self, dashes: Sequence[Dash]) -> None:
        self.dashes = dashes
        self.links: dict[Tip, Tip] = {}
        pairs = sorted(self._near_pairs(), key=lambda pair: abs(dashes[pair[0]].centre - dashes[pair[1]].centre))
        for a, b in pairs:
            self._link_in_line(a, b)
        for _, first, second in sorted(join for a, b in pairs if (join := self._join(a, b))):
            if first not in self.links and second not in self.links:
                self.links.update({first: second, second: first})

    def _near_pairs(self) -> Iterator[tuple[int, int]]:
        if not self.dashes:
            return
        centres = np.array([dash.centre for dash in self.dashes])
        widths = np.array([dash.width for dash in self.dashes])
        cell = BRIDGED_PERIODS * median(np.array([dash.length + dash.reach / 2 for dash in self.dashes]))
        cells = defaultdict(list)
        for k, centre in enumerate(centres.tolist()):
            cells[centre.real // cell, centre.imag // cell].append(k)
        for (x, y), own in cells.items():
            around = np.array([k for dx, dy in product((-1, 0, 1), repeat=2) for k in cells.get((x + dx, y + dy), ())])
            for k in own:
                alike = around[(np.abs(widths[around] - widths[k]) < 0.7 + 0.3 * widths[k]) & (around != k)]
                nearest = alike[np.argsort(np.abs(centres[alike] - centres[k]), kind="stable")[:8]]
                # A dot with four others about as near is in a field of dots, not in a row.
                distances = np.abs(centres[nearest] - centres[k])
                if self.dashes[k].is_dot and len(nearest) > 3 and distances[3] < 1.5 * distances[0]:
                    continue
                yield from ((k, other) for other in nearest.tolist() if other > k)

    def _facing(self, index: int, towards: complex) -> tuple[Tip, float]:
        """The dash's tip on the side of a point, and the cosine between its heading there and the point."""
        dash = self.dashes[index]
        linked = [side for side in (0, 1) if (index, side) in self.links]
        if dash.is_dot and not linked:
            return (index, 0), 1.0
        if dash.is_dot:
            side, heading = 1 - linked[0], dash.centre - self.dashes[self.links[index, linked[0]][0]].centre
            gap = towards - dash.centre
        else:
            side = int(abs(towards - dash.tips[1]) < abs(towards - dash.tips[0]))
            heading = (
                dash.tips[side] - dash.points[max(-2, -len(dash.points)) if side else min(1, len(dash.points) - 1)]
            )
            gap = towards - dash.tips[side]
        return (index, side), math.cos(np.angle(gap * heading.conjugate()))

    def _gap(self, a: int, b: int) -> tuple[Tip, Tip, float, float]:
        first, second = self.dashes[a], self.dashes[b]
        (tip_a, cos_a), (tip_b, cos_b) = self._facing(a, second.centre), self._facing(b, first.centre)
        return tip_a, tip_b, abs(first.centre - second.centre) - (first.length + second.length) / 2, min(cos_a, cos_b)

    def _link_in_line(self, a: int, b: int) -> None:
        first, second, gap, cosine = self._gap(a, b)
        near = gap < max(self.dashes[a].reach, self.dashes[b].reach)
        if near and cosine > ALIGNED and first not in self.links and second not in self.links:
            self.links.update({first: second, second: first})

    def _join(self, a: int, b: int) -> tuple[float, Tip, Tip] | None:
        paces = [
            abs(self.dashes[k].centre - self.dashes[self.links[k, side][0]].centre)
            for k in (a, b)
            for side in (0, 1)
            if (k, side) in self.links
        ]
        if not 1 <= len(paces) <= 2:
            return None
        first, second, _, cosine = self._gap(a, b)
        periods = abs(self.dashes[a].centre - self.dashes[b].centre) / max(paces)
        if (cosine > 0.93 and periods < BRIDGED_PERIODS) or periods < 1.15 or (cosine > 0.2 and periods < 2):
            return periods + 4 * (1 - cosine), first, second
        return None

    def rows(self) -> Iterator[tuple[list[tuple[Dash, int]], bool]]:
        """Each row as its dashes with the side that it enters by, and whether it closes."""
        done: set[int] = set()
        for start in sorted(product(range(len(self.dashes)), (0, 1)), key=lambda tip: tip in self.links):
            row = []
            tip: Tip | None = start
            while tip is not None and tip[0] not in done:
                done.add(tip[0])
                row.append((self.dashes[tip[0]], tip[1]))
                tip = self.links.get((tip[0], 1 - tip[1]))
            if len(row) >= LEAST_DASHES:
                yield row, tip is not None


def _stroke(blobs: Blobs, row: list[tuple[Dash, int]], closed: bool) -> Part | None:
    dashes = [dash for dash, _ in row]
    lengths = np.array([dash.length for dash in dashes])
    gaps = np.abs(np.diff([dash.centre for dash in dashes])) - (lengths[:-1] + lengths[1:]) / 2
    width, gap = median(np.array([dash.width for dash in dashes])), median(gaps)
    dotted = np.mean([dash.is_dot for dash in dashes]) > 0.7
    even = np.mean(np.abs(gaps - gap) < 0.8 + 0.25 * gap + 2 * blobs.layers.error) > 0.65
    if not even or gap < 0.5 or (dotted and (len(row) < LEAST_DOTS or width > WIDEST_DOT_PX)):
        return None
    # Pieces of a solid line that other ink cuts apart are no dashes.
    between = [(a.tips[1 - i] + b.tips[j]) / 2 for (a, i), (b, j) in pairwise(row)]
    found = lookup(blobs.layers.label, np.array(between), 0)
    if (
        np.mean([layer in (blobs.background(dashes[0].blob), blobs.layers.background) for layer in found.tolist()])
        < 0.4
        and len(row) < 12
    ):
        return None
    points = np.concatenate([dash.points[::-1] if side else dash.points for dash, side in row])
    if not closed and not dotted:
        points = np.r_[dashes[0].tips[row[0][1]], points, dashes[-1].tips[1 - row[-1][1]]]
    error = max(0.15, blobs.layers.error)
    shape, price = trail_shape(points, closed, error)
    if shape.type == "curve" and price > 8 + 2 * len(row):
        return None
    length, period, offset = _pattern(outline(shape)[0], dashes, gap)
    round_ends = bool(dotted and width > 3.2)
    paint = {
        "stroke": as_colour(np.median([dash.colour for dash in dashes], axis=0)),
        "line_width": round(2 * math.sqrt(width * length / math.pi) if round_ends else width, 2),
        "dash": (0.01, round(period, 2)) if round_ends else (round(length, 2), round(period - length, 2)),
        "dash_offset": round((offset - length / 2 * round_ends) % period, 2),
        "cap": "round" if round_ends else "butt",
        "error": error,
    }
    return Part(shape.model_copy(update=paint), (dashes[0].blob.layer,), price + 3)


def _pattern(line: Array, dashes: Sequence[Dash], gap: float) -> tuple[float, float, float]:
    """The dash length, the period, and the offset that puts the pattern's dashes on those that were seen."""
    length = median(np.array([dash.length for dash in dashes]))
    total = arc_lengths(line)[-1]
    samples = resample(line, max(0.25, total / 8000))[0]
    whole = [dash for dash in dashes if abs(dash.length - length) < 1 + 0.15 * length]
    places = np.sort([(np.abs(samples - dash.centre).argmin() + 0.5) * total / len(samples) for dash in whole])
    counts = np.cumsum([0, *(round((b - a) / (length + gap)) for a, b in pairwise(places))])
    period, first = np.polyfit(counts, places, 1) if counts[-1] else (length + gap, places[0])
    period = max(float(period), length + 0.1)
    return length, period, float(length / 2 - first)
