"""Closed outlines: laying a proposed shape on the ink, and keeping it if the ink is there all round."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.fit import templates as t
from derender.vision.fit.geometry import following, from_xy, resample, signed_area
from derender.vision.fit.pieces import cut
from derender.vision.fit.proposals import SEARCHED, disc_through, from_pieces, oval_starts, searched
from derender.vision.fit.solve import Targets, polish
from derender.vision.fit.templates import Fit
from derender.vision.pixels import runs, share_of
from derender.vision.strokes.ink import Ink, Pen
from derender.vision.strokes.seeds import Seed
from derender.vision.strokes.strands import width_misfit

LEAST_INKED, LEAST_CLEAN = 0.4, 0.15  # shares of an outline that must be in sight, and seen alone
MOST_BARE = 0.01


@dataclass(frozen=True, eq=False)
class Outline:
    fit: Fit
    pen: Pen
    seen: Array  # its clean centre points
    misfit: float


def lay(ink: Ink, fit: Fit, pen: Pen, rounds: int = 3) -> Outline | None:
    """Refit a shape to the middle of the ink along it, until it is still."""
    for round_ in range(rounds + 1):
        if fit.length > 8 * sum(ink.window.shape):
            return None
        points, directions = resample(fit.contour)
        sections = ink.sections(points, directions, pen)
        there = sections.inked | sections.covered
        if np.count_nonzero(sections.clean) < 8 or share_of(there) < (0.3, 0.6, 0.8)[min(round_, 2)]:
            return None
        targets = Targets.firm(sections.centres[sections.clean], ink.error)
        offsets = sections.offsets[sections.clean]
        if round_ == rounds or (there.all() and np.abs(offsets).mean() < 0.5 * ink.error):
            break
        better = polish(fit.template, fit.params, targets) if fit.price < 8 else None
        if better is None:
            break
        still = np.abs(better.distance(points[::8])).max() < 0.25
        fit = better
        if still:
            offsets = fit.distance(targets.points)
            break
    on = np.abs(offsets) < targets.slack
    bare = np.count_nonzero(~there & ~following(there, -1))
    if bare > MOST_BARE * len(there) or share_of(sections.inked) < LEAST_INKED:
        return None
    if sections.covered.any():
        unlikely = runs(sections.covered & ink.shadowed(points, directions, pen))
        if len(unlikely) and np.diff(unlikely).max() > 6 + pen.width + (fit.template is t.DISC) * 0.1 * len(points):
            return None
    if share_of(on) < 0.88 or np.count_nonzero(on) < LEAST_CLEAN * len(points):
        return None
    pen = ink.pen_of(targets.points[on], directions[sections.clean][on], sections.masses[sections.clean][on])
    misfit = width_misfit(ink, sections.masses[sections.apart & sections.inked], pen)
    return Outline(fit, pen, targets.points[on], misfit)


def round_outline(ink: Ink, seed: Seed) -> Outline | None:
    """The whole circle or ellipse that a bend is part of, if there is one."""
    arcs = [piece for piece in seed.pieces if not piece.straight]
    if not arcs:
        return None
    centre, radius = max(arcs, key=lambda arc: arc.length).circle
    fits = [Fit(t.DISC, np.array([centre.real, centre.imag, radius]))]
    if seed.length > 30:
        fits += [Fit(t.OVAL, start) for start in oval_starts(seed.points)]
    for fit in fits:
        if fit.template.sound(fit.params) and (found := lay(ink, fit, seed.pen, 5)):
            return found
    return None


def rounded_boxes(ink: Ink, pen: Pen) -> Iterator[Outline]:
    """Boxes with round corners, proposed from the faces that they enclose, since their lines stop short of meeting."""
    for blob in ink.members:
        contours, holes = blob.borders
        for contour in (contours[k] for k in np.flatnonzero(holes).tolist() if len(contours[k]) >= 12):
            _, (w, h), angle = cv2.minAreaRect(contour)
            if min(w, h) < 8 or cv2.contourArea(contour) < 0.8 * w * h:
                continue
            rim = from_xy(contour) + blob.window.origin + (0.5 + 0.5j)
            start = t.ROUNDED.around(rim, np.radians([angle]))[0]
            if start[5] > t.ROUNDED.LEAST_RADIUS_PX + 0.5:
                start[3:] += pen.width / 2 - 0.5
                found = lay(ink, Fit(t.ROUNDED, start), pen, 4)
                if found and _bends_at_corners(found):
                    yield found


def _bends_at_corners(outline: Outline) -> bool:
    sharp = Fit(t.OBLONG, outline.fit.params[:5])
    return bool(np.count_nonzero(sharp.distance(outline.seen) < -0.6) >= 4)


def closed_fit(points: Array, error: float) -> Fit | None:
    """The cheapest shape that passes through a loop of centre points."""
    points = points[::-1] if signed_area(points) < 0 else points
    targets = Targets.firm(points, error)
    best, least = None, np.inf
    for fit in filter(None, _loop_proposals(points, targets)):
        distances = fit.distance(points)
        # The skeleton cuts corners, so the few points there are let off.
        nearest = np.argsort(np.abs(distances))[: -1 - len(points) // 12]
        residual, rough = float(targets.residual_ink(distances)), float(targets[nearest].roughness(distances[nearest]))
        if residual < 1.5 + 0.015 * len(points) and fit.price + rough + residual / 2 < least:
            best, least = fit, fit.price + rough + residual / 2
            if rough < 1.5 and fit.price < 7:
                break
    return best


def _loop_proposals(points: Array, targets: Targets) -> Iterator[Fit | None]:
    yield disc_through(points, targets)
    pieces = cut(points, True, targets.error)
    yield from from_pieces(pieces, targets)
    if targets.size < 40:
        for template in SEARCHED:
            yield searched(template, points, pieces, targets)
