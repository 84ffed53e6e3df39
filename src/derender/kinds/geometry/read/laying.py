"""Finding the long strokes of a figure. The scene proposes them, and each is laid on the ink and grown along it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, pieces_of, sample
from derender.kinds.geometry.read.strokes import Bow, Straight, Stroke, course, cover, distance, ends_of
from derender.scene.base import Array
from derender.scene.model import Scene
from derender.scene.outline import outline
from derender.scene.shapes import Circle, Shape
from derender.vision.fit.geometry import as_xy, fit_circle, fit_line, from_xy, resample
from derender.vision.pixels import bridged_runs

SHORTEST_PX = 0.8 * LETTER
LONGER_THAN_MARKS_PX = 1.9 * LETTER  # ticks and the sides of right-angle boxes are shorter
SHORTEST_ARC_PX = 3.2 * LETTER
DASH_GAP_PX = 0.7 * LETTER
ACROSS = np.arange(-6, 6.5, 0.5)  # px either side of a stroke, where its profile is taken
MOST_PROPOSALS, MOST_STROKES = 400, 80


def find_strokes(canvas: Canvas, scene: Scene, written: Array) -> list[Stroke]:
    """`written` is where text lies. Ink there may carry a stroke on, but is no reason for one."""
    layer = _Layer(canvas, written)
    courses = [(shape, line * canvas.scale) for shape in scene.shapes for line in outline(shape)]
    bows, straights = _proposals(courses)
    for bow in sorted(bows, key=lambda bow: -bow.length)[:MOST_PROPOSALS]:
        if bow.whole:
            layer.offer(bow)
    rest: list[Stroke] = [*straights, *(bow for bow in bows if not bow.whole)]
    rest.sort(key=lambda stroke: -stroke.length)
    for stroke in rest[:MOST_PROPOSALS]:
        if stroke.length > LONGER_THAN_MARKS_PX:
            layer.offer(stroke)
    for stroke in [*layer.missed(), *layer.rows_of_dashes()]:
        layer.offer(stroke)
    for stroke in [stroke for stroke in rest if stroke.length <= LONGER_THAN_MARKS_PX][:MOST_PROPOSALS]:
        layer.offer(stroke)
    for shape, line in courses:
        layer.edges_of_fill(shape, line)
    strokes = _joined([layer.dashed_on(s) if isinstance(s, Straight) else s for s in layer.strokes])
    return [stroke for stroke in strokes if not _is_glyph(stroke, strokes)]


def _is_glyph(stroke: Stroke, strokes: Sequence[Stroke]) -> bool:
    """Whether a short stroke stands apart from the long ones, as a root's bar does, or hugs one, as an arrow's edge."""
    gaps = [distance(other, course(stroke)) for other in strokes if other.length > 2.5 * LETTER and other is not stroke]
    if stroke.length > 2.5 * LETTER or not gaps:
        return False
    hugs = any(gap.max() < 0.45 * LETTER and gap.min() < 2 for gap in gaps)
    return hugs or (all(gap.min() > 5 for gap in gaps) and stroke.length < 1.9 * LETTER)


def _proposals(courses: Sequence[tuple[Shape, Array]]) -> tuple[list[Bow], list[Straight]]:
    bows, straights = [], []
    for shape, line in courses[: 4 * MOST_PROPOSALS]:
        if isinstance(shape, Circle):
            centre = complex(line[:-1].mean())
            bows += [Bow(centre, abs(line[0] - centre), ink=(shape.id,))] * bool(abs(line[0] - centre) > 0.75 * LETTER)
            continue
        if len(line) > 6:
            bows += [replace(bow, ink=(shape.id,)) for bow in _bows_along(line)]
        for a, b in pairwise(line.tolist() if len(line) < 3 or not hasattr(shape, "spline") else _corners(line)):
            if abs(b - a) >= SHORTEST_PX:
                straights.append(Straight(a, b, ink=(shape.id,), dashes=((a, b),) if shape.dash else ()))
    return bows, straights


def _corners(line: Array) -> list[complex]:
    corners: list[complex] = from_xy(cv2.approxPolyDP(as_xy(line), 0.5, False)).tolist()
    return corners


def _bows_along(line: Array) -> Iterator[Bow]:
    """The round stretches of a polyline, between its corners, its long straight steps and its changes of hand."""
    steps = np.diff(line)
    sharp = np.abs(np.angle(steps[1:] * steps[:-1].conj())) > 0.45
    long = np.abs(steps) > LETTER
    bend = np.sign(np.convolve(np.angle(steps[1:] * steps[:-1].conj()), np.ones(3), "same"))
    reverses = np.r_[False, bend[1:] * bend[:-1] < 0]
    cuts = [0, *(np.flatnonzero(sharp | reverses | long[1:] | long[:-1]) + 1).tolist(), len(line) - 1]
    for first, last in pairwise(cuts):
        if last - first >= 4 and np.abs(steps[first:last]).sum() > SHORTEST_ARC_PX:
            places = resample(line[first : last + 1], 2)[0]
            centre, radius = fit_circle(places)
            bearings = np.unwrap(np.angle(places - centre))
            sweep = float(np.ptp(bearings))
            if np.abs(np.abs(places - centre) - radius).max() < 1.5 + 0.03 * radius and sweep > 0.5:
                yield Bow(centre, radius, float(bearings.min()), math.tau if sweep > 6.1 else sweep)


class _Layer:
    """Lays strokes one by one, keeping each that accounts for ink that no earlier one does."""

    def __init__(self, canvas: Canvas, written: Array) -> None:
        self.canvas, self.written = canvas, written
        self.strokes: list[Stroke] = []
        self.covered = np.zeros_like(written)

    def offer(self, proposal: Stroke) -> None:
        if len(self.strokes) >= MOST_STROKES or sample(self.covered | self.written, course(proposal)).mean() > 0.9:
            return
        stroke = self._laid(proposal)
        if stroke is None or stroke.length < SHORTEST_PX:
            return
        places = course(stroke)
        own = np.count_nonzero(self.canvas.inked(places) & ~sample(self.covered | self.written, places))
        if own >= max(9, 0.15 * stroke.length) and (stroke.length > LONGER_THAN_MARKS_PX or self._is_link(stroke)):
            self._keep(stroke)

    def _keep(self, stroke: Stroke) -> None:
        self.strokes.append(stroke)
        self.covered = self.covered | cover(self.canvas, [stroke])

    def _is_link(self, stroke: Stroke) -> bool:
        """A short stroke is part of the figure only if it leaves the end of another, or joins two that are apart."""
        ends = ends_of(stroke)
        tips = [tip for other in self.strokes for tip in ends_of(other)]
        met = [[other for other in self.strokes if distance(other, end) < 4] for end in ends]
        if len(ends) < 2 or self.canvas.inked(stroke.place(np.arange(4, stroke.length - 4) + 4j)).mean() > 0.4:
            return False
        at_tip = [any(abs(end - tip) < 5 for tip in tips) for end in ends]
        if all(met):
            apart = abs((_heading(met[0][0], ends[0]) / _heading(met[1][0], ends[1])).imag) < 0.05
            return met[0] != met[1] and (any(at_tip) or apart or min(map(len, met)) > 1)
        return any(at_tip) and stroke.length > 1.4 * LETTER

    def _laid(self, proposal: Stroke) -> Stroke | None:
        stroke: Stroke | None = proposal
        for _ in range(2):
            stroke = stroke and self._centred(stroke)
            stroke = stroke and (self._grown(stroke) if isinstance(stroke, Straight) else self._swept(stroke))
        return stroke

    def _centred(self, stroke: Stroke) -> Stroke | None:
        """Fitted to the middle of the ink, where that is seen alone."""
        along = np.arange(0, stroke.length, max(1, stroke.length / 150))
        places = stroke.place(along[:, None] + 1j * ACROSS)
        inked = self.canvas.inked(places)
        widths = inked.sum(axis=1)
        alone = (np.abs(np.diff(inked.view(np.int8), axis=1)).sum(axis=1) == 2) & ~inked[:, 0] & ~inked[:, -1]
        if np.count_nonzero(alone) < 5:
            return stroke if inked[:, len(ACROSS) // 2].mean() > 0.9 and widths.mean() < 22 else None
        usual = float(np.median(widths[alone]))
        alone &= widths <= 1.25 * usual + 1
        weights = sample(self.canvas.strength, places[alone]) * inked[alone]
        middles = (places[alone] * weights).sum(axis=1) / weights.sum(axis=1)
        stroke = replace(stroke, width=usual / 2)
        if np.ptp(along[alone]) < 0.35 * stroke.length:
            return stroke
        for slack in (2.0, 1.0, 0.0):
            if isinstance(stroke, Bow):
                centre, radius = fit_circle(middles)
                if abs(centre - stroke.centre) < 0.2 * stroke.radius + 3:
                    stroke = replace(stroke, centre=centre, radius=radius)
            else:
                middle, direction = fit_line(middles)
                start, end = (middle + direction * ((z - middle) / direction).real for z in ends_of(stroke))
                stroke = replace(stroke, start=start, end=end)
            near = np.abs(stroke.local(middles).imag) < slack
            middles = middles[near] if near.mean() > 0.5 else middles
        return stroke

    def _on(self, stroke: Stroke, along: Array, slack: float) -> Array:
        return np.asarray(self.canvas.inked(stroke.place(along[:, None] + np.array([-1j, 0, 1j]) * slack)).any(axis=1))

    def _grown(self, stroke: Straight) -> Straight | None:
        reach = math.hypot(*self.covered.shape)
        along = np.arange(-reach, stroke.length + reach)
        within = (along >= 0) & (along <= stroke.length)
        on = self._on(stroke, along, 0.6)
        if stroke.dashes:
            gaps = bridged_runs(within & ~on & ~sample(self.written, stroke.place(along)))
            if max((stop - first for first, stop in gaps), default=0) > 1.3 * DASH_GAP_PX:
                return None
            on |= within
        stretches = bridged_runs(on, 2)
        if not stretches:
            return None
        first, stop = max(stretches, key=lambda run: np.count_nonzero(within[run[0] : run[1]]))
        if np.count_nonzero(within[first:stop]) < max(3, 0.4 * stroke.length):
            return None
        return replace(stroke, start=complex(stroke.place(along[first])), end=complex(stroke.place(along[stop - 1])))

    def _swept(self, bow: Bow) -> Bow | None:
        along = np.arange(0, math.tau * bow.radius) + bow.length / 2 - math.pi * bow.radius
        on = self._on(bow, along, 1.0 + 0.012 * bow.radius)
        if on.mean() > 0.93 or (bow.whole and on.mean() > 0.45):
            return replace(bow, first=0.0, sweep=math.tau)
        within = (along >= 0) & (along <= bow.length)
        if bow.whole or on[within].mean() < 0.45:
            return None
        first, stop = max(bridged_runs(on | within, 2), key=lambda run: np.count_nonzero(within[run[0] : run[1]]))
        return replace(bow, first=bow.first + along[first] / bow.radius, sweep=(stop - first) / bow.radius)

    def dashed_on(self, line: Straight) -> Straight:
        """Carried on along any dashes beyond its ends."""
        for _ in range(2):
            along = line.length + np.arange(2.0, math.hypot(*self.covered.shape))
            places = line.place(along)
            on = self._on(line, along, 1.0) & ~sample(self.covered | self.written, places)
            beside = [self.canvas.inked(places + side * line.direction * (line.width / 2 + 3)) for side in (1j, -1j)]
            reached, count = 0, 0
            for first, stop in bridged_runs(on):
                if np.count_nonzero(~sample(self.covered, places[reached:first])) > DASH_GAP_PX:
                    break
                if stop - first >= 3 and (beside[0] | beside[1])[first:stop].mean() < (0.7 if line.dashes else 0.2):
                    reached, count = stop, count + 1
            if count > (0 if line.dashes else 1):
                end = complex(places[reached - 1])
                line = replace(line, end=end, dashes=(*line.dashes, (line.end, end)))
            line = self._landed(line) if line.dashes else line
            line = replace(line, start=line.end, end=line.start)
        return line

    def _landed(self, line: Straight) -> Straight:
        """A last dash may be lost in the ink of the corner that it runs into."""
        places = line.place(line.length + np.arange(-3, 2 * DASH_GAP_PX))
        across = [stroke for stroke in self.strokes if np.abs(line.local(course(stroke)).imag).max() > 5]
        met = np.flatnonzero(np.any([distance(stroke, places) < 1 for stroke in across] or [places == -1], axis=0))
        if not len(met) or met[0] < 6 or np.count_nonzero(~self.canvas.inked(places[: met[0]])) > DASH_GAP_PX:
            return line
        end = complex(places[met[0]])
        return replace(line, end=end, dashes=(*line.dashes, (line.end, end)))

    def _left(self) -> Array:
        return np.asarray(self.canvas.ink & ~self.covered & ~self.written)

    def missed(self) -> list[Stroke]:
        """Straight runs and arcs of ink that the scene cut up, or took for something else."""
        left, least = self._left(), int(LONGER_THAN_MARKS_PX)
        found: list[Stroke] = []
        for piece in pieces_of(left, 3 * least)[:MOST_STROKES]:
            centre, radius = fit_circle(piece)
            bearings = np.angle((piece - centre) / (piece.mean() - centre + 1e-9))
            sweep = float(np.ptp(bearings))
            if np.abs(piece - centre).std() < 1.2 and sweep > 0.6 and sweep * radius > SHORTEST_ARC_PX:
                found.append(Bow(centre, radius, float(np.angle(piece.mean() - centre) + bearings.min()), sweep))
        lines = cv2.HoughLinesP(left.view(np.uint8), 1, np.pi / 180, 30, minLineLength=least, maxLineGap=2)
        for x0, y0, x1, y1 in [] if lines is None else lines.reshape(-1, 4)[:MOST_PROPOSALS].tolist():
            found.append(Straight(complex(x0 + 0.5, y0 + 0.5), complex(x1 + 0.5, y1 + 0.5)))
        return sorted(found, key=lambda stroke: -stroke.length)

    def rows_of_dashes(self) -> Iterator[Straight]:
        """Three or more slim pieces in a row, each pointing along it."""
        dashes = []
        for piece in pieces_of(self._left(), 6)[:MOST_PROPOSALS]:
            middle, direction = fit_line(piece)
            local = (piece - middle) / direction
            if np.ptp(local.imag) < max(5, min(8, 0.7 * np.ptp(local.real))) and 4 < np.ptp(local.real) < 1.5 * LETTER:
                dashes.append((middle, direction, float(np.ptp(local.real))))
        middles, directions, sizes = (np.array([dash[k] for dash in dashes]) for k in range(3))
        rows = []
        for seed in middles:
            nearest = middles[np.argsort(np.abs(middles - seed))[1:3]]
            for heading in (nearest - seed) / np.abs(nearest - seed):
                local = (middles - seed) / heading
                lined = (np.abs(local.imag) < 1.5 + 0.04 * np.abs(local.real)) & (
                    np.abs((directions / heading).imag) < 0.3
                )
                along = np.sort(local.real[lined])
                for row in np.split(along, np.flatnonzero(np.diff(along) > 4 * sizes[lined].max(initial=0)) + 1):
                    if len(row) >= 3 and np.diff(row).min() < 2.6 * sizes[lined].max():
                        half = sizes[lined].max() / 2
                        a, b = complex(seed + (row[0] - half) * heading), complex(seed + (row[-1] + half) * heading)
                        rows.append(Straight(a, b, dashes=((a, b),)))
        yield from sorted(rows, key=lambda row: -row.length)[:MOST_STROKES]

    def edges_of_fill(self, shape: Shape, line: Array) -> None:
        """A region with no outline, or one of its own colour, still has sides."""
        if shape.fill is None or cv2.contourArea(as_xy(line)) < 2 * LETTER**2:
            return
        bows, straights = _proposals([(shape, line)])
        edges: list[Stroke] = [*bows, *straights]
        if self.strokes and all(distance(stroke, resample(line, 4)[0]).min() > 5 for stroke in self.strokes):
            return  # a panel behind the figure
        for edge in edges:
            along = np.linspace(0, edge.length, 30)
            near = np.min([distance(other, edge.place(along)) for other in self.strokes] or [along + 99], axis=0) < 5
            sides = [
                sample(self.canvas.background.min(axis=2), edge.place(along + off)).astype(int) for off in (3j, -3j)
            ]
            differs = np.abs(sides[0] - sides[1]) > 20
            if np.mean(differs & ~near) > 0.3 and edge.length > 1.2 * LETTER and len(self.strokes) < MOST_STROKES:
                self._keep(edge)


def _heading(stroke: Stroke, place: complex) -> complex:
    return stroke.direction if isinstance(stroke, Straight) else 1j * (place - stroke.centre) / stroke.radius


def _joined(strokes: list[Stroke]) -> list[Stroke]:
    """Pieces of one line are made one, and dashed lines are carried over their last gap."""
    kept: list[Stroke] = []
    for stroke in sorted(strokes, key=lambda stroke: -stroke.length):
        for k, other in enumerate(kept):
            if isinstance(stroke, Straight) and isinstance(other, Straight) and (both := _one_line(other, stroke)):
                kept[k] = both
                break
        else:
            kept.append(stroke)
    return kept if len(kept) == len(strokes) else _joined(kept)


def _one_line(long: Straight, short: Straight) -> Straight | None:
    ends = np.array([*ends_of(long), *ends_of(short)])
    along = long.local(ends).real
    both = replace(long, start=complex(ends[along.argmin()]), end=complex(ends[along.argmax()]))
    gap = DASH_GAP_PX if long.dashes or short.dashes else 4
    if both.length > long.length + short.length + gap or np.abs(both.local(ends).imag).max() > 2.6:
        return None
    return replace(both, ink=tuple(dict.fromkeys(long.ink + short.ink)), dashes=long.dashes + short.dashes)
