"""The ways to read a patch of ink as filled shapes, each with its cost in parameters."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from derender.scene.base import Array
from derender.vision.blobs import Blob, Blobs
from derender.vision.fills.boundary import BEYOND, Loop
from derender.vision.fit import templates as t
from derender.vision.fit.geometry import convex_hull, polyline_distance, resample, signed_area, thinned, unit
from derender.vision.fit.pieces import Piece
from derender.vision.fit.proposals import SEARCHED, disc_through, from_pieces, searched
from derender.vision.fit.solve import Targets, polish
from derender.vision.fit.templates import Fit
from derender.vision.pixels import Window, lookup, median, share_of

# Supposing that part of a shape is hidden costs this, and more with the share of the ink's edge that it disowns.
HIDING_PRICE, HIDDEN_SHARE_PRICE = 1.2, 3.0
BORROWED_SIDE_PRICE = 2.5  # of an irregular polygon with a side that may be only the edge of what covers it
LEAST_HOLE_PIXELS = 2.5
LEAST_SEEN = 0.22  # of a shape's outline; from less than this the rest would be invention
FREE_PRICE, FREE_PIECE_PRICE = 7.0, 2.2
# Below this size corners are too blunt to read off the boundary, and every template is tried.
SMALL_PX, SMALL_ERRORS = 14.0, 70.0
ASKEW_PX = 1.5  # a side whose ends lie this far from its ink, beyond the slack, is not even a rough fit


@dataclass(frozen=True, eq=False)
class Option:
    """One reading of a patch: shapes that together fill it, or with no `fits` a free outline."""

    fits: tuple[Fit, ...]
    cost: float
    exact: bool = False
    hidden: Array = field(default_factory=lambda: np.zeros(0, int))  # edge points put down to what covers it
    explains_holes: bool = False
    rough: bool = False  # it misses the edge by a pixel or so for some way
    line_width: float = 0.0  # where the one shape is an outline, and no fill


class Patch:
    """The visible ink of one would-be shape: one blob, or several that something cuts apart."""

    def __init__(self, blobs: Blobs, members: Sequence[Blob], loops: Sequence[Loop]) -> None:
        self.blobs, self.members, self.loops = blobs, members, loops
        self.cutting: tuple[Array, Window] | None = None  # its coverage, where it is only part of a blob
        self.rims = [loop for loop in loops if loop.area > 0]
        self.holes = [loop for loop in loops if loop.area < -LEAST_HOLE_PIXELS * (1 + bool(blobs.layers.quality.noise))]
        self.across = np.concatenate([loop.across for loop in self.rims])
        soft = np.concatenate([loop.soft for loop in self.rims])
        points = np.concatenate([loop.points for loop in self.rims])
        self.targets = Targets(points, soft, np.zeros(len(soft), bool), max(loop.error for loop in self.rims))

    @property
    def layer(self) -> int:
        return self.members[0].layer

    @cached_property
    def small(self) -> bool:
        return self.targets.size < SMALL_PX + SMALL_ERRORS * self.targets.error

    @cached_property
    def boxed(self) -> bool:
        """Whether it is a few whole pixels with all four corners, which a disc would follow within the error."""
        blob = self.members[0]
        height, width = blob.window.shape
        if blob.area != height * width or not (3 <= height <= 8 and 3 <= width <= 8):
            return False
        if len(self.members) > 1 or self.cutting or self.targets.may_hide.any():
            return False
        coverage, window = self.blobs.coverage([blob])
        return bool(coverage[blob.window.inside(window)].min() > 0.95)

    @cached_property
    def concave(self) -> bool:
        hull = abs(signed_area(convex_hull(self.targets.points)))
        return sum(loop.area for loop in self.rims) < hull - 0.45 * self.targets.error * len(self.across) - 0.5

    @cached_property
    def firm_pieces(self) -> list[Piece]:
        """The pieces that are surely its own edge, or all if too few are."""
        return [piece for loop in self.rims for piece in (loop.firm_pieces if self._has_own_edge else loop.pieces)]

    @property
    def _has_own_edge(self) -> bool:
        return share_of(self.targets.may_hide) < 0.85

    @cached_property
    def free(self) -> Option:
        pieces = sum(len(loop.pieces) for loop in (*self.rims, *self.open_holes))
        return Option((), FREE_PRICE + FREE_PIECE_PRICE * pieces, explains_holes=True)

    @cached_property
    def open_holes(self) -> list[Loop]:
        """The holes through which the background shows."""
        return [hole for hole in self.holes if not hole.soft.all()]

    def as_outline(self, option: Option) -> Option | None:
        """The same shape as a stroke, if the patch's one hole follows its rim at an even distance."""
        if len(self.holes) != 1 or not option.exact:
            return None
        fit, hole = option.fits[0], self.holes[0]
        depths = -fit.distance(hole.points)
        width = median(depths)
        if np.mean(np.abs(depths - width) > self.targets.slack) > 0.12 or width > 0.3 * self.targets.size:
            return None
        if (
            polyline_distance(np.append(hole.points, hole.points[0]), thinned(self.targets.points, 60)).max()
            > 4 * width + 2
        ):
            return None  # something sticks out that is no mitre
        rim = self.targets.points[~self.targets.may_hide]
        edge = np.concatenate([rim, hole.points])
        slopes = unit(fit.distance(edge + 0.01) + 1j * fit.distance(edge + 0.01j) - (1 + 1j) * fit.distance(edge))
        middle = edge + slopes * np.repeat([-width / 2, width / 2], [len(rim), len(hole.points)])
        centred = polish(fit.template, fit.params, Targets.firm(middle, self.targets.error), 8)
        return (
            replace(option, fits=(centred,), cost=option.cost + 1, explains_holes=True, line_width=width)
            if centred
            else None
        )

    def spill(self, fit: Fit) -> tuple[float, float]:
        """The length of the outline that would cover bare background, and its whole length."""
        inset = self.targets.slack + 0.75
        step = max(1.0, fit.length / 400)
        points, directions = resample(fit.contour, step)
        probes = points + 1j * inset * directions
        probes = probes[fit.distance(probes) < -0.8 * inset]
        found = lookup(self.blobs.layers.label, probes, -1)
        bare = (found == self.blobs.layers.background) | (found == self.blobs.background(self.members[0]))
        return step * float(np.count_nonzero(bare & (found != self.layer))), step * len(points)

    def may_be_one(self) -> bool:
        """A quick test of fragments: a shape that held them all would not leave much of their hull bare."""
        hull = convex_hull(self.targets.points)
        points, _ = resample(np.append(hull, hull[0]), 1 + self.targets.size / 30)
        inside = (points[:, None] - hull.mean()) * np.array([0.2, 0.45, 0.7]) + hull.mean()
        found = lookup(self.blobs.layers.label, inside, -1)
        return bool((found == self.blobs.background(self.members[0])).mean() < 0.25)

    def weigh(self, fit: Fit) -> Option | None:
        """The option of one shape; None if it plainly is not the patch."""
        targets = self.targets
        distances = fit.distance(targets.points)
        residual = float(targets.residual_ink(distances))
        if residual > 6 + 0.05 * len(distances):
            return None
        cost = fit.price + float(targets.roughness(distances))
        hidden = np.flatnonzero(targets.may_hide & (distances < -targets.slack))
        if len(hidden) > 2:
            spilt, length = self.spill(fit)
            seen = (np.abs(distances) < targets.slack) & (self.across != BEYOND)
            if 0.85 * np.count_nonzero(seen) < LEAST_SEEN * length:
                return None
            residual += spilt
            cost += HIDING_PRICE + HIDDEN_SHARE_PRICE * len(hidden) / len(distances) + length / len(distances)
        else:
            hidden = hidden[:0]
        if fit.template.price >= 8 and np.count_nonzero(targets.may_hide) > len(hidden) + 4:
            cost += BORROWED_SIDE_PRICE
        allowed = 1 + 0.004 * len(distances)
        return Option((fit,), cost + residual, residual < allowed, hidden, rough=residual > 3 * allowed)

    @cached_property
    def options(self) -> list[Option]:
        """Readings as one shape, the cheapest first."""
        if self.boxed:
            x0, y0, x1, y1 = self.members[0].window
            box = Fit(t.OBLONG, np.array([x0 + x1, y0 + y1, 0, x1 - x0, y1 - y0]) / 2, 1.0 * (x1 - x0 == y1 - y0))
            return [Option((box,), box.price, exact=True)]
        found = self._weighed([disc_through(self.targets.points[~self.targets.may_hide], self.targets)])
        if self._settled(found):
            return found
        if len(self.rims) == 1:
            found += self._weighed(from_pieces(self.rims[0].pieces, self.targets))
        if self._settled(found):
            return sorted(found, key=lambda option: option.cost)
        if len(self.rims) == 1 and self.targets.may_hide.any():
            found += self._weighed(from_pieces(self.firm_pieces, self.targets))
        # Where an exact reading hides something, a better one would have to hide about as much.
        for template in self._candidate_templates():
            if any(
                template.price + 0.3 >= (o.fits[0].price + 1 if o.exact and not self.small else o.cost) for o in found
            ):
                break
            if not self.small and any(o.exact and o.fits[0].template is template for o in found):
                continue
            found += self._weighed([searched(template, self.targets.points, self.firm_pieces, self.targets)])
        return sorted(found, key=lambda option: option.cost)

    def _weighed(self, fits: Iterable[Fit | None]) -> list[Option]:
        found = []
        for fit in fits:
            if fit and (option := self.weigh(fit)):
                found.append(option)
                if self._settled([option]):
                    break
        return found

    def _settled(self, found: Sequence[Option]) -> bool:
        """Whether a reading is so plain that no other need be tried."""
        for option in found:
            misfit = option.cost - option.fits[0].price
            if option.exact and not len(option.hidden):
                if misfit < 1:
                    return option.fits[0].price < 7 or not self.targets.may_hide.any()
                if misfit < 6 and not self.small and option.fits[0].price < 6:
                    return True
        return False

    def _candidate_templates(self) -> list[t.Template]:
        """The templates that could have the lines, arcs and notches that were seen."""
        if len(self.firm_pieces) > 20:
            return []
        covered = bool(self.targets.may_hide.any())
        notched = self.concave or (covered and self.small)
        templates = [k for k in SEARCHED if k.convex or k is t.WEDGE or notched]
        if self.concave and not covered:
            templates = [k for k in templates if not k.convex or self.small]
        if self.small:
            return templates
        long = [piece for piece in self.firm_pieces if piece.length > 0.2 * self.targets.size + 20 * self.targets.error]
        curved = any(not piece.straight and piece.length > 0.3 * piece.circle[1] for piece in long)
        straight = all(piece.straight for piece in self.firm_pieces)
        rounded = (t.DISC, t.OVAL, t.HALF_DISC, t.WEDGE, t.ROUNDED)
        templates = [k for k in templates if not ((straight and long) if k in rounded else curved)]
        lines = [piece for piece in long if piece.straight] if self._has_own_edge else []
        return [k for k in templates if _may_have_sides(k, lines, self.targets.slack)]


def _may_have_sides(template: t.Template, lines: Sequence[Piece], slack: float) -> bool:
    """Whether the angles between the lines are among those between the template's sides."""
    if not template.corner_turn:
        return True
    return all(
        abs(math.remainder(a.facing - b.facing, template.corner_turn)) * min(a.length, b.length) / 2 < ASKEW_PX + slack
        for a, b in combinations(lines, 2)
    )
