"""Proposing closed shapes for the points round an outline: first from its pieces, then by search."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.fit import templates as t
from derender.vision.fit.geometry import as_xy, convex_hull, cross, fit_circle, from_xy, meet, signed_area, thinned
from derender.vision.fit.pieces import Piece
from derender.vision.fit.polygons import polygon_fit, polygon_through, regular_forms
from derender.vision.fit.solve import Targets, polish, search, start_turns
from derender.vision.fit.templates import Fit, Template
from derender.vision.pixels import median

BLUNT_PX = 4.5
# In order of price, so that a search can stop when no template left could be cheaper than a fit in hand.
SEARCHED: tuple[Template, ...] = (
    *(t.DISC, t.SQUARE, t.REGULAR[3], t.REGULAR[5], t.HALF_DISC, t.REGULAR[6], t.OBLONG, t.OVAL, t.ISOSCELES),
    *(t.CROSS, t.STAR, t.WEDGE, t.TRIANGLE, t.ROUNDED),
)


def disc_through(points: Array, targets: Targets) -> Fit | None:
    """The circle through `points`, if they lie on one."""
    if len(points) < 4:
        return None
    centre, radius = fit_circle(points)
    if radius > 3 * targets.size + 2 or np.abs(np.abs(points - centre) - radius).mean() > targets.slack:
        return None
    return polish(t.DISC, np.array([centre.real, centre.imag, radius]), targets, 2)


def from_pieces(pieces: Sequence[Piece], targets: Targets) -> Iterator[Fit]:
    """The shapes that the lines and arcs of a clockwise loop spell out."""
    pieces = sides_of(pieces, targets)
    sides = _straightened(pieces, targets) if 2 * sum(piece.straight for piece in pieces) >= len(pieces) else []
    # A very short side may be only a corner that blur, or another shape, has blunted.
    longer = [side for side in sides if side.length > BLUNT_PX + 10 * targets.error]
    choices = (longer, sides) if len(longer) < len(sides) else (sides,)
    polygons = [polygon for chosen in choices if (polygon := polygon_through(chosen, targets.slack))]
    for polygon in polygons:
        yield from regular_forms(polygon.contour[:-1], targets)
    yield from (polygon for polygon in polygons if polygon.template is t.TRIANGLE)
    yield from _curved(pieces, targets)
    yield from (polygon for polygon in polygons if polygon.template is not t.TRIANGLE)


def _curved(pieces: Sequence[Piece], targets: Targets) -> Iterator[Fit]:
    lines, arcs = [p for p in pieces if p.straight], [p for p in pieces if not p.straight]
    starts: list[tuple[Template, Array]] = []
    if arcs and len(lines) <= 2:
        starts += _sector_starts(max(arcs, key=lambda arc: arc.length), lines)
    if arcs:
        starts += [(t.OVAL, start) for start in oval_starts(np.concatenate([piece.points for piece in pieces]))]
    if len(lines) >= 2 and 4 <= len(pieces) <= 12:
        facing = np.array([max(lines, key=lambda line: line.length).facing])
        starts.append((t.ROUNDED, t.ROUNDED.around(targets.points, facing)[0]))
    few = thinned(targets.points, 48)
    for template, start in starts:
        near = median(np.abs(template.distance(start[None], few))[0]) < 2 * targets.slack
        if near and (fit := polish(template, start, targets)):
            yield fit


def sides_of(pieces: Sequence[Piece], targets: Targets) -> list[Piece]:
    """The pieces that are more than a blunted corner."""
    return [piece for piece in pieces if piece.length > 2 + 7 * targets.error]


def _straightened(pieces: Sequence[Piece], targets: Targets) -> list[Piece]:
    """Lines, and arcs so flat that noise may have bent them."""
    flat = 1.5 * targets.slack
    return [p for p in pieces if p.straight or np.abs(cross(p.line[1], p.inner - p.line[0])).max() < flat]


def _sector_starts(arc: Piece, lines: Sequence[Piece]) -> list[tuple[Template, Array]]:
    centre, radius = arc.circle
    starts: list[tuple[Template, Array]] = [
        (t.HALF_DISC, np.array([centre.real, centre.imag, line.facing, radius, 0])) for line in lines
    ]
    if len(lines) == 2 and (apex := meet(*lines[0].line, *lines[1].line)) is not None:
        inward, outward = sorted(lines, key=lambda line: ((line.line[0] - apex) * line.line[1].conjugate()).real)
        first = np.angle(outward.line[1])
        half = (np.angle(-inward.line[1]) - first) % (2 * math.pi) / 2
        reach = np.abs(arc.inner - apex).mean()
        starts.append((t.WEDGE, np.array([apex.real, apex.imag, first + half + math.pi, reach, half])))
    return starts


def oval_starts(points: Array) -> list[Array]:
    if len(points) < 8:
        return []
    mean = points.mean()
    (x, y), (w, h), angle = cv2.fitEllipseDirect(as_xy(thinned(points, 200) - mean))
    start = np.array([x + mean.real, y + mean.imag, math.radians(angle), w / 2, h / 2])
    return [start] if np.isfinite(start).all() and min(w, h) > 1 else []


def triangles_of(lines: Sequence[Piece], slack: float) -> Iterator[Fit]:
    """Triangles with three of the pieces along their sides, each with the inside to its right."""
    reach = 2 + 4 * slack
    for trio in combinations(sorted(lines, key=lambda line: line.facing), 3):
        pairs = [(trio[k - 1], trio[k]) for k in range(3)]
        if any(cross(a.line[1], b.line[1]) < 0.05 for a, b in pairs):
            continue
        corners = np.array([meet(*a.line, *b.line) for a, b in pairs])
        within = all(
            ((corner - a.points[-1]) * a.line[1].conjugate()).real > -reach
            and ((b.points[0] - corner) * b.line[1].conjugate()).real > -reach
            for corner, (a, b) in zip(corners, pairs, strict=True)
        )
        if within and (fit := polygon_fit(corners, slack)):
            yield fit


def searched(template: Template, seen: Array, pieces: Sequence[Piece], targets: Targets) -> Fit | None:
    """The best fit of a template to an outline, of which `seen` are points that the shape must hold."""
    by_length = sorted(sides_of(pieces, targets), key=lambda piece: -piece.length)
    lines, arcs = [p for p in by_length if p.straight], [p for p in by_length if not p.straight and p.bulges]
    few = thinned(seen, 120)
    if len(few) < 4 or abs(signed_area(convex_hull(few))) < 1:
        return None
    starts = list(template.around(few, start_turns(template, [line.facing for line in lines])))
    if template is t.DISC:
        starts += [np.array([arc.circle[0].real, arc.circle[0].imag, arc.circle[1]]) for arc in arcs[:3]]
    elif template is t.OVAL and arcs:
        starts += oval_starts(np.concatenate([piece.points for piece in by_length]))
    elif template in (t.HALF_DISC, t.WEDGE) and arcs:
        starts += [start for kind, start in _sector_starts(arcs[0], lines[:2]) if kind is template]
    elif template is t.TRIANGLE:
        starts = starts[:3] + [fit.params for fit in triangles_of(lines[:5], targets.slack)]
        # OpenCV's search fails on some hulls with nearly repeated points; the other starts then do.
        with contextlib.suppress(cv2.error):
            tightest = cv2.minEnclosingTriangle(as_xy(convex_hull(few) - few[0])[:, None])[1]
            if tightest is not None and (fit := polygon_fit(from_xy(tightest) + few[0], 0)):
                starts.append(fit.params)
    elif isinstance(template, t.Regular | t.Cross | t.Star):
        starts += _on_sides(template, lines[:3])
    return search(template, np.array(starts), targets)


@cache
def _typical(template: t.Regular | t.Cross | t.Star) -> Fit:
    """One of usual proportions, at the origin."""
    sizes: list[float] = {t.Cross: [30.0, 10.0], t.Star: [30.0, 12.5]}.get(type(template), [30])
    return Fit(template, np.array([0, 0, 0, *sizes], float))


def _on_sides(template: t.Regular | t.Cross | t.Star, lines: Sequence[Piece]) -> list[Array]:
    """Starts that take each line for one whole side of the template."""
    model = _typical(template)
    distinct = {t.Cross: 3, t.Star: 2}.get(type(template), 1)
    starts = []
    for line in lines:
        for a, b in zip(model.contour[:distinct], model.contour[1:], strict=False):
            scale = line.line[1] * (line.length + 1) / (b - a)
            centre = (line.points[0] + line.points[-1]) / 2 - scale * (a + b) / 2
            starts.append(np.array([centre.real, centre.imag, np.angle(scale), *(abs(scale) * model.params[3:])]))
    return starts
