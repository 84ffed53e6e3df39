"""Polygons from straight pieces, and the more regular shapes that a polygon may really be."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from derender.scene.base import Array
from derender.vision.fit import templates as t
from derender.vision.fit.geometry import cross, fit_line, following, meet, signed_area, turns
from derender.vision.fit.pieces import Piece
from derender.vision.fit.solve import Targets, polish
from derender.vision.fit.templates import Fit, Template

MOST_VERTICES = 64


def join_collinear(sides: Sequence[Piece], slack: float) -> list[Piece]:
    """Neighbouring pieces that lie on one line, made one."""
    joined: list[Piece] = []
    for side in sides:
        both = merged(joined[-1], side, slack) if joined else None
        if both:
            joined[-1] = both
        else:
            joined.append(side)
    if len(joined) > 2 and (both := merged(joined[-1], joined[0], slack)):
        joined = [both, *joined[1:-1]]
    return joined


def merged(first: Piece, second: Piece, slack: float) -> Piece | None:
    """The two straight pieces as one, if they run the same way along one line."""
    if (first.line[1] * second.line[1].conjugate()).real < 0.95:
        return None
    points = np.concatenate([first.inner, second.inner])
    centre, direction = fit_line(points)
    if np.abs(cross(direction, points - centre)).max() > slack:
        return None
    points, rows = np.concatenate([first.points, second.points]), np.concatenate([first.rows, second.rows])
    order = np.argsort((points * first.line[1].conjugate()).real, kind="stable")
    return Piece(points[order], rows[order], True)


def polygon_through(sides: Sequence[Piece], slack: float) -> Fit | None:
    """The polygon whose corners are where each side's line meets the next. Sides run clockwise on screen."""
    sides = join_collinear(sides, slack)
    if not 2 <= len(sides) <= MOST_VERTICES:
        return None
    corners: list[complex] = []
    for before, after in zip([sides[-1], *sides[:-1]], sides, strict=True):
        corner = meet(*before.line, *after.line)
        end, start = complex(before.points[-1]), complex(after.points[0])
        ahead = corner is not None and (
            ((corner - end) * before.line[1].conjugate()).real > -min(3 + 4 * slack, before.length)
            and ((start - corner) * after.line[1].conjugate()).real > -min(3 + 4 * slack, after.length)
        )
        near = corner is not None and abs(corner - end) < 6 * abs(start - end) + 6 + 8 * slack
        corners += [corner] if corner is not None and ahead and near else [end, start]
    return polygon_fit(np.array(corners), slack)


def polygon_fit(corners: Array, slack: float) -> Fit | None:
    """A polygon priced by its regularity: a symmetric or square-cornered one takes half as many numbers to tell."""
    if not 3 <= len(corners) <= MOST_VERTICES:
        return None
    if signed_area(corners) < 0:
        corners = corners[::-1]
    template, params = t.Vertices(len(corners)), np.ascontiguousarray(corners, complex).view(np.float64)
    if not template.sound(params):
        return None
    if len(corners) == 3:
        return Fit(t.TRIANGLE, params)
    angles = turns(corners)
    square = np.abs(np.abs(angles) - math.pi / 2).max() < 0.04
    if square or _symmetric(corners, slack):
        return Fit(template, params, len(corners) - 3)
    return Fit(template, params, -float(np.count_nonzero(angles < 0)))


def _symmetric(corners: Array, slack: float) -> bool:
    """Whether it has a mirror line, or is the same after half a turn."""
    centred = corners - corners.mean()
    index = np.arange(len(corners))
    partners = centred[(index[:, None] - index) % len(corners)]
    axes = np.exp(1j * np.angle((partners * centred).sum(axis=1, keepdims=True)))
    mirrored = np.abs(partners - axes * centred.conj()).max(axis=1).min()
    turned = np.abs(following(centred, len(corners) // 2) + centred).max()
    return bool(min(mirrored, turned) < 2 * slack)


def regular_forms(corners: Array, targets: Targets) -> Iterator[Fit]:
    """Fits of the templates that have this many corners and lie near them, the cheapest first."""
    reach = 2 + 3 * targets.slack + 0.02 * targets.size
    for template, start in _regular_starts(corners):
        near = template.sound(start) and np.abs(template.distance(start[None], corners)).max() < reach
        if near and (fit := polish(template, start, targets)):
            yield fit


def _regular_starts(corners: Array) -> Iterator[tuple[Template, Array]]:
    count, centre = len(corners), corners.mean()
    sides = following(corners) - corners
    radii = np.abs(corners - centre)

    def facing(symmetry: int) -> Array:
        return np.array([np.angle(((-1j * sides) ** symmetry / np.abs(sides) ** (symmetry - 1)).sum()) / symmetry])

    if count in t.REGULAR:
        yield t.REGULAR[count], t.REGULAR[count].around(corners, facing(count))[0]
    if count == 3:
        base = int(np.abs(np.abs(following(sides)) - np.abs(following(sides, 2))).argmin())
        yield t.ISOSCELES, t.ISOSCELES.around(corners, np.angle(-1j * sides[base : base + 1]))[0]
    if count == 4:
        yield t.OBLONG, t.OBLONG.around(corners, facing(4))[0]
    if count == 12:
        start = t.CROSS.around(corners, facing(4))[0]
        yield t.CROSS, np.append(start[:4], radii.min() / math.sqrt(2))
    if count >= 8 and count % 2 == 0 and (turns(corners) < 0).sum() == count // 2:
        tip = int(radii.argmax())
        outer, inner = radii[tip % 2 :: 2].mean(), radii[1 - tip % 2 :: 2].mean()
        yield t.Star(count // 2), np.array([centre.real, centre.imag, np.angle(corners[tip] - centre), outer, inner])
