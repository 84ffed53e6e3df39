"""A disc of flat colours, cut into slices by its radii."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.chart.looks import Look, flat_look, look_of
from derender.kinds.chart.page import Page
from derender.scene.base import Array
from derender.vision.pixels import components, runs
from derender.vision.plotted.tints import distance, mixture

LEAST_RADIUS = 3.0  # text heights
SOLID = 0.62  # of each ring of a pie that is ink
STEPS = 1440  # round the circle
ROUND_PX = 1.2  # how far a pie's rim strays from an ellipse
SAME_LEVELS = 14.0  # RGB distance within one slice, on a clean picture


@dataclass(frozen=True, eq=False)
class Slice:
    start: float  # degrees, clockwise from the x axis
    sweep: float
    look: Look
    offset: float = 0.0  # pixels by which it is drawn out

    @property
    def middle(self) -> float:
        return self.start + self.sweep / 2


@dataclass(frozen=True, eq=False)
class Pie:
    centre: complex
    radii: tuple[float, float]
    hole: float
    slices: tuple[Slice, ...] = ()
    exact: bool = False  # whether a vector file gives its corners

    def place(self, degrees: float | Array, share: float | Array) -> Array:
        """The point at an angle, and a share of the way out."""
        turn = np.radians(degrees)
        return np.asarray(self.centre + share * (self.radii[0] * np.cos(turn) + 1j * self.radii[1] * np.sin(turn)))

    def polar(self, at: complex) -> tuple[float, float]:
        offset = complex((at - self.centre).real / self.radii[0], (at - self.centre).imag / self.radii[1])
        return math.degrees(math.atan2(offset.imag, offset.real)) % 360, abs(offset)

    def unrolled(self, pixels: Array, shares: Array) -> Array:
        """(shares, STEPS, 3) float32."""
        places = self.place((np.arange(STEPS) + 0.5) * 360 / STEPS, shares[:, None]) - (0.5 + 0.5j)
        maps = places.real.astype(np.float32), places.imag.astype(np.float32)
        return cv2.remap(pixels, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)


def find_pies(page: Page) -> list[Pie]:
    """The largest first."""
    inked = distance(page.pixels, page.background) > page.faintest
    return _pies_in(page, inked, SOLID) or [pie for pie in _pies_in(page, _discs(inked), 0) if _is_motley(pie)]


def _discs(inked: Array) -> Array:
    """The inside of each round outline that is partly filled, since one slice may have the background's colour."""
    discs = np.zeros(inked.shape, np.uint8)
    for rim in cv2.findContours(inked.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(rim)
        is_round = min(width, height) > 60 and 0.65 < cv2.contourArea(rim) / (width * height) < 0.8
        if is_round and inked[y : y + height, x : x + width].mean() > 0.1:
            cv2.fillPoly(discs, [rim], (1,))
    return discs.view(bool)


def _is_motley(pie: Pie) -> bool:
    """Whether it has three fills or more. The sectors of a geometry diagram are shaded or not."""
    fills = [one.look.fill for one in pie.slices]
    return sum(all(math.dist(fill, other) > SAME_LEVELS / 2 for other in fills[:k]) for k, fill in enumerate(fills)) > 2


def _pies_in(page: Page, inked: Array, solid: float) -> list[Pie]:
    if not inked.any():
        return []
    reach = round(0.45 * page.type_size) | 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach))
    body = cv2.morphologyEx(
        cv2.morphologyEx(inked.view(np.uint8), cv2.MORPH_CLOSE, disc),
        cv2.MORPH_OPEN,
        np.ones((reach + 2,) * 2, np.uint8),
    )
    labels, windows, _ = components(body.view(bool))
    large = [
        (k, w)
        for k, w in enumerate(windows, 1)
        if min(w.shape) > 2 * LEAST_RADIUS * page.type_size and max(w.shape) < 1.7 * min(w.shape)
    ]
    pies = []
    for index, window in sorted(large, key=lambda pair: -min(pair[1].shape))[:6]:
        rim = max(
            cv2.findContours((labels[window.slices] == index).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[
                0
            ],
            key=len,
        )
        pie = _ellipse(rim[:, 0, 0] + 1j * rim[:, 0, 1] + window.origin + (0.5 + 0.5j))
        if pie and (pie := _cut(page, pie, solid)):
            pies.append(pie)
    return pies


def _ellipse(rim: Array) -> Pie | None:
    """An upright ellipse through most of a rim. Labels that touch it, and gaps between slices, are left out."""
    middle, scale = rim.mean(), float(np.abs(rim - rim.mean()).mean())
    x, y = (rim - middle).real / scale, (rim - middle).imag / scale
    held = np.ones(len(rim), bool)
    for slack in (8.0, 4.0, 2.0, ROUND_PX, ROUND_PX):
        a, b, c, d = np.linalg.lstsq(np.c_[x * x, y * y, x, y][held], np.ones(held.sum()), rcond=None)[0]
        if min(a, b) <= 0:
            return None
        centre, level = complex(-c / (2 * a), -d / (2 * b)), 1 + c * c / (4 * a) + d * d / (4 * b)
        radii = math.sqrt(level / a), math.sqrt(level / b)
        held = np.abs(np.hypot((x - centre.real) / radii[0], (y - centre.imag) / radii[1]) - 1) * scale <= slack
        if held.mean() < 0.55:
            return None
    return Pie(complex(middle + scale * centre), (scale * radii[0] + 0.5, scale * radii[1] + 0.5), 0.0)


def _cut(page: Page, pie: Pie, least: float) -> Pie | None:
    shares = np.linspace(0.02, 0.98, 49)
    rings = pie.unrolled(page.pixels, shares)
    solid = (distance(rings, page.background) > page.faintest).mean(axis=1) > least
    outer = runs(solid)[-1] if solid.any() else (0, 0)
    if outer[1] < len(shares) - 1 or outer[1] - outer[0] < 5:
        return None
    hole = float(shares[outer[0]] - 0.01) if shares[outer[0]] > 0.18 else 0.0
    inner = max(hole + 0.04, 0.35)
    rings = pie.unrolled(page.pixels, np.linspace(inner, 0.96, 25))
    profile = np.median(rings, axis=0)
    pitch = math.tau * min(pie.radii) * (inner + 0.96) / 2 / STEPS  # px
    slices = _slices(page, rings, profile, pitch)
    return Pie(pie.centre, pie.radii, round(hole, 2), tuple(slices)) if len(slices) > 1 else None


def _slices(page: Page, rings: Array, profile: Array, pitch: float) -> list[Slice]:
    slack, reach = SAME_LEVELS + 0.7 * page.quality.noise, max(1, round(0.7 / pitch))
    flat = np.linalg.norm(np.roll(profile, reach, 0) - np.roll(profile, -reach, 0), axis=1) < slack
    if flat.all() or not flat.any():
        return []
    turn = int(np.flatnonzero(~flat)[0])
    rings, profile = np.roll(rings, -turn, 1), np.roll(profile, -turn, 0)
    bodies = [(a, b, np.median(profile[a:b], axis=0)) for a, b in runs(np.roll(flat, -turn)).tolist()]
    seam = (2.5 + 0.25 * page.type_size) / pitch
    bodies = [(a, b, colour) for a, b, colour in bodies if b - a > seam or not _is_seam(colour, page)]
    bodies = [
        body
        for k, body in enumerate(bodies)
        if (body[1] - body[0]) * pitch > 2.5
        or _is_own(body[2], bodies[k - 1][2], bodies[(k + 1) % len(bodies)][2], page)
    ]
    edges: list[float] = []
    for (_, end, before), (start, _, after) in zip(bodies, bodies[1:] + bodies[:1], strict=True):
        steps = np.arange(end - 1, start + 1 + STEPS * (start < end))
        share, off = mixture(profile[steps % STEPS], before, after)
        if off.max() > 2.5 * slack:
            edges.append(float(off**2 @ steps / (off @ off)) + 0.5)
        else:
            edges.append(steps[0] + float((1 - share).sum()) if math.dist(before, after) > slack else math.nan)
    kept = [k for k, edge in enumerate(edges) if not math.isnan(edge)]
    found = []
    for previous, k in zip(kept[-1:] + kept[:-1], kept, strict=True):
        first, last, colour = bodies[k]
        look = look_of(rings[:, first:last]) if last - first > 60 else None
        sweep = (edges[k] - edges[previous]) % STEPS * 360 / STEPS
        found.append(
            Slice(
                (edges[previous] + turn) * 360 / STEPS % 360,
                sweep,
                flat_look(colour) if look is None or not look.hatched else look,
            )
        )
    return sorted(found, key=lambda one: (one.start + 90.5) % 360)


def _is_seam(colour: Array, page: Page) -> bool:
    return math.dist(colour, page.background) < 3 * page.faintest or colour.max() < 50 or colour.min() > 225


def _is_own(colour: Array, before: Array, after: Array, page: Page) -> bool:
    """Whether a sliver has a colour that its neighbours and the background cannot mix."""
    pairs = (
        (before, after),
        (before, page.background),
        (after, page.background),
        ((before + after) / 2, page.background),
    )
    return all(mixture(colour, a, b)[1] > 25 + page.quality.noise for a, b in pairs)
