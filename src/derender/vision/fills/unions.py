"""Taking apart overlapping shapes of one colour: propose shapes along the boundary, and cover it with the fewest."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from derender.scene.base import Array
from derender.vision.fills.boundary import Loop
from derender.vision.fills.options import HIDING_PRICE, Option, Patch
from derender.vision.fit import templates as t
from derender.vision.fit.geometry import cross, following, meet, tangents, thinned
from derender.vision.fit.pieces import Piece, cut
from derender.vision.fit.polygons import merged, polygon_fit, regular_forms
from derender.vision.fit.proposals import searched, sides_of, triangles_of
from derender.vision.fit.solve import Targets, polish
from derender.vision.fit.templates import Fit

MOST_PIECES, MOST_LINES, MOST_PARTS = 120, 18, 24
NOTCH_RADIANS = 0.3
BEAM = 6
FEW_RIMS, MOST_RIMS = 4, 600
RUN_TEMPLATES = (t.DISC, t.SQUARE, t.REGULAR[3], t.REGULAR[5], t.HALF_DISC, t.REGULAR[6], t.OBLONG, t.OVAL, t.ISOSCELES)


@dataclass(frozen=True, eq=False)
class _Part:
    fit: Fit
    cost: float
    residual: float
    distances: Array
    on: Array


def union_option(patch: Patch, beat: float) -> Option | None:
    """The cheapest reading as several overlapping shapes, if there is an exact one that costs under `beat`."""
    loops = [*patch.rims, *patch.open_holes]
    if beat < 7 or not patch.concave:
        return None
    if len(patch.rims) > FEW_RIMS and (apart := _rim_by_rim(patch)):
        return apart if apart.cost < beat else None
    if sum(len(loop.pieces) for loop in loops) > MOST_PIECES:
        return None
    search = _Search(patch, loops)
    pieces = sides_of([piece for loop in loops for piece in loop.firm_pieces], patch.targets)
    search.offer_pieces(pieces)
    for rim in patch.rims[:MOST_PARTS] if len(patch.rims) > 1 else ():  # shapes that touch only at a point
        search.offer(option.fits[0] for option in Patch(patch.blobs, patch.members, [rim]).options[:2])
    for run in _convex_runs(loops):
        search.offer_run(run)
    best = search.cover()
    return best if best and best.cost < beat else None


def _rim_by_rim(patch: Patch) -> Option | None:
    """Many plain shapes that touch only at points need no search."""
    if patch.open_holes or len(patch.rims) > MOST_RIMS:
        return None
    found = []
    for rim in patch.rims:
        own = Patch(patch.blobs, patch.members, [replace(rim, soft=np.zeros_like(rim.soft))]).options
        if not (own and own[0].exact and own[0].fits[0].price < 7):
            return None
        found.append(own[0])
    return Option(tuple(one.fits[0] for one in found), sum(one.cost for one in found), True, explains_holes=True)


class _Search:
    def __init__(self, patch: Patch, loops: Sequence[Loop]) -> None:
        self.patch, self.has_holes = patch, len(loops) > len(patch.rims)
        points, soft = (np.concatenate(v) for v in zip(*((loop.points, loop.soft) for loop in loops), strict=True))
        self.targets = Targets(points, soft, np.ones(len(points), bool), patch.targets.error)
        self.parts: list[_Part] = []

    def offer(self, fits: Iterable[Fit | None]) -> bool:
        """Keep those that lie within the ink, and their regular forms. False if there are none."""
        before = len(self.parts)
        for fit in fits:
            if fit and (part := self._part(fit)):
                self.parts.append(part)
                if isinstance(fit.template, t.Vertices | t.Oblong):
                    forms = regular_forms(fit.contour[:-1], self.targets[part.on])
                    self.parts += filter(None, map(self._part, forms))
        return len(self.parts) > before

    def offer_pieces(self, pieces: Sequence[Piece]) -> None:
        """The shapes that the arcs and lines spell out. None that lies within a rectangle's sides could do better."""
        slack = self.targets.slack
        self.offer(_discs(pieces, self.targets))
        lines = _whole_lines([piece for piece in pieces if piece.straight], slack)
        self.offer(triangles_of(lines, slack))
        boxed: list[set[Piece]] = []
        for sides in _square_sets(lines):
            if any(own.issuperset(sides) for own in boxed):
                continue
            if (fit := _rectangle(sides, self.targets.error, slack)) and self.offer([fit]):
                boxed.append({line for line in lines if np.abs(fit.distance(line.inner)).max() < slack})
        pairs = (pair for pair in combinations(lines, 2) if not any(own.issuperset(pair) for own in boxed))
        self.offer(_tip(a, b, slack) for a, b in pairs)

    def offer_run(self, run: Array) -> None:
        """Search for templates that pass through one bulge of the boundary, unless a cheap part already does."""
        dearest = 4 if self.patch.small else 6
        if len(run) < 8 or any(p.fit.price <= dearest and p.on[run].mean() > 0.9 for p in self.parts):
            return
        all_points = self.targets.points
        points = all_points[run]
        near = np.abs(all_points - points.mean()) < 2.5 * np.abs(points - points.mean()).max()
        near[run] = False
        rows = np.concatenate([run, thinned(np.flatnonzero(near), len(run))])
        may_miss = np.arange(len(rows)) >= len(run)
        targets = Targets(all_points[rows], self.targets.may_hide[rows], may_miss, self.targets.error)
        pieces = cut(points, False, targets.error)
        curved = any(not piece.straight for piece in sides_of(pieces, targets))
        for template in RUN_TEMPLATES:
            if self.patch.small or curved == (template in (t.DISC, t.OVAL, t.HALF_DISC)):
                self.offer([searched(template, points, pieces, targets)])

    def _part(self, fit: Fit) -> _Part | None:
        targets = self.targets
        distances = fit.distance(targets.points)
        on = np.abs(distances) < targets.slack
        residual = float(targets.residual_ink(distances))
        if residual > 3 or np.count_nonzero(on) < 6:
            return None
        spilt, length = self.patch.spill(fit)
        if spilt > 2 or np.count_nonzero(on) < 0.15 * length:
            return None
        rough = float(targets[on].roughness(distances[on])) * np.count_nonzero(on) / len(on)
        unseen = max(0.0, 1 - 0.85 * np.count_nonzero(on) / length)
        return _Part(fit, fit.price + residual + spilt + rough + unseen, residual, distances, on)

    def cover(self) -> Option | None:
        """Beam search: each step adds a part that passes through the stretch of boundary that is still bare."""
        if not self.parts:
            return None
        slack, soft = self.targets.slack, self.targets.may_hide
        misses = np.array([np.clip(part.distances - slack, 0, 1) for part in self.parts])
        costs = np.array([part.cost for part in self.parts])
        beam: list[tuple[frozenset[int], float, Array]] = [(frozenset(), 0.0, np.ones(len(soft)))]
        best: tuple[float, frozenset[int], float] | None = None
        for _ in range(MOST_PARTS):
            grown = {}
            for chosen, spent, missed in beam:
                left = np.minimum(misses, missed)
                totals = spent + costs + left.sum(axis=1)
                for k in np.argsort(totals, kind="stable")[:BEAM].tolist():
                    if totals[k] < spent + missed.sum():
                        grown[chosen | {k}] = (float(totals[k]), spent + costs[k], left[k])
            ranked = sorted(grown.items(), key=lambda item: item[1][0])[:BEAM]
            if not ranked:
                break
            beam = [(chosen, spent, left) for chosen, (_, spent, left) in ranked]
            if best is None or ranked[0][1][0] < best[0]:
                best = ranked[0][1][0], ranked[0][0], float(ranked[0][1][2].sum())
        if best is None or len(best[1]) < 2:
            return None
        parts = [self.parts[k] for k in sorted(best[1])]
        if not self._fills(parts):
            return None
        hidden = np.flatnonzero(soft & ~np.any([part.on for part in parts], axis=0))
        hidden = hidden[hidden < len(self.patch.across)]
        cost = best[0] + HIDING_PRICE * (len(hidden) > 2)
        residual, allowed = best[2] + sum(part.residual for part in parts), 2 + 0.004 * len(soft)
        fits = tuple(part.fit for part in parts)
        return Option(
            fits, cost + 2 * residual, residual < allowed, hidden, self.has_holes, rough=residual > 2 * allowed
        )

    def _fills(self, parts: Sequence[_Part]) -> bool:
        """Shapes can follow all of a boundary and still leave its middle empty."""
        if self.patch.cutting:
            return True
        inside = thinned(self.patch.members[0].points, 1500)
        return bool((np.min([part.fit.distance(inside) for part in parts], axis=0) > 1.2).mean() < 0.01)


def _convex_runs(loops: Sequence[Loop]) -> Iterator[Array]:
    """The rows of each stretch of boundary between two notches."""
    first = 0
    for loop in loops:
        count = len(loop.points)
        reach = 1 + round(5 * loop.error)
        heading = tangents(loop.points, reach, True)
        turn = np.angle(following(heading, reach) * following(heading, -reach).conj())
        deepest = np.min([following(turn, k) for k in (-3, -2, -1, 1, 2, 3)], axis=0) if count > 8 else turn
        notches = np.flatnonzero((turn < -NOTCH_RADIANS - loop.error) & (turn <= deepest) & ~loop.soft).tolist()
        for start, stop in pairwise([*notches, *(k + count for k in notches[:1])][:MOST_PARTS]):
            yield first + np.arange(start + 2, stop - 1) % count
        first += count


def _discs(pieces: Sequence[Piece], targets: Targets) -> Iterator[Fit | None]:
    for arc in pieces:
        if not arc.straight and arc.bulges and arc.circle[1] < 2 * targets.size:
            centre, radius = arc.circle
            start = np.array([centre.real, centre.imag, radius])
            near = np.abs(np.abs(targets.points - centre) - radius) < 2 * targets.slack
            yield polish(t.DISC, start, targets[near]) if np.count_nonzero(near) > 5 else None


def _whole_lines(lines: Sequence[Piece], slack: float) -> list[Piece]:
    """The longest lines, and before them those that one side makes on either side of another shape."""
    lines = sorted(lines, key=lambda line: -line.length)[:MOST_LINES]
    joined = [both for a, b in combinations(lines, 2) if (both := merged(a, b, slack))]
    return [*joined[:4], *lines]


def _tip(a: Piece, b: Piece, slack: float) -> Fit | None:
    """The least triangle with two lines as sides, where its third is buried."""
    if cross(a.line[1], b.line[1]) < 0:
        a, b = b, a
    corner = meet(*a.line, *b.line)
    if corner is None or max(abs(corner - a.points[-1]), abs(corner - b.points[0])) > 4 + 6 * slack:
        return None
    ends = corner - a.line[1] * abs(a.points[0] - corner), corner + b.line[1] * abs(b.points[-1] - corner)
    fit = polygon_fit(np.array([ends[0], corner, ends[1]]), slack)
    return Fit(fit.template, fit.params, -1.0) if fit else None


def _square_sets(lines: Sequence[Piece]) -> list[tuple[Piece, ...]]:
    """Each two to four lines that could be different sides of one rectangle, the largest sets first."""
    found: dict[tuple[Piece, ...], None] = {}
    for first in lines:
        quarters = {
            line: round((line.facing - first.facing) / (math.pi / 2)) % 4
            for line in lines
            if abs(math.sin(2 * (line.facing - first.facing))) < 0.06 + 2 / line.length
        }
        for count in (2, 3, 4):
            for chosen in combinations(list(quarters)[:8], count):
                if len({quarters[line] for line in chosen}) == count:
                    found[chosen] = None
    return sorted(found, key=len, reverse=True)


def _rectangle(sides: Sequence[Piece], error: float, slack: float) -> Fit | None:
    """The least that has these lines on its sides."""
    points = np.concatenate([side.points for side in sides])
    start = t.OBLONG.around(points, np.array([sides[0].facing]))
    if t.OBLONG.sound(start[0]) and np.abs(t.OBLONG.distance(start, points)).max() < 1 + 2 * slack:
        return polish(t.OBLONG, start[0], Targets.firm(points, error), 3)
    return None
