"""Where an edge runs: straight, curved or at right angles, round the nodes and not along other edges."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from derender.lab.generate.graph.paint.canvas import Array, Rect, resampled
from derender.lab.generate.graph.paint.edges import Link
from derender.lab.generate.graph.paint.nodes import Body

TRIES = 10
NEAR_PX = 5  # two lines this near run together
LONGEST_CROSSING_PX = 16


def smoothed(points: Array, rounds: int = 4) -> Array:
    """Chaikin's corner cutting, which tends to a quadratic B-spline."""
    for _ in range(rounds):
        cuts = np.column_stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]])
        points = np.concatenate([points[:1], cuts.ravel(), points[-1:]])
    return points


def clipped(points: Array, source: Body, target: Body) -> Array:
    """The part between the two outlines, a point to a pixel."""
    path = resampled(points, 1)
    for body in (source, target):
        outline = np.column_stack([body.outline.real, body.outline.imag]).astype(np.float32)
        outside = (k for k, p in enumerate(path) if cv2.pointPolygonTest(outline, (p.real, p.imag), False) < 0)
        path = path[next(outside, len(path)) :][::-1]
    return path


class Router:
    def __init__(self, rng: Random, style: str, em: float, page: Rect, bodies: Sequence[Body], wild: bool) -> None:
        self.rng, self.style, self.em, self.page, self.bodies, self.wild = rng, style, em, page, bodies, wild
        self.links: list[Link] = []
        self.down: complex = 1j  # the way in which ranks follow each other
        self.trunks = rng.random() < 0.6 and (wild or style == "square")
        self.corner = rng.choice([0, 0, 0.4, 0.9]) * em

    def connect(self, source: Body, target: Body) -> Link | None:
        for attempt in range(TRIES):
            points = self._loop(source.rect) if source is target else self._propose(source.rect, target.rect, attempt)
            path = clipped(points, source, target)
            if len(path) > (0.7 if self.wild else 2) * self.em + 6 and self._is_clear(path, source, target):
                self.links.append(Link(source, target, path))
                return self.links[-1]
        return None

    def _is_clear(self, path: Array, source: Body, target: Body) -> bool:
        sparse = path[::3]
        if not self.page.grown(-2).holds(sparse).all():
            return False
        for body in self.bodies:
            own = body in (source, target)
            room = body.rect.grown(-0.22 * min(body.rect.size.real, body.rect.size.imag) if own else 4)
            if room.holds(sparse[5:-5] if own else sparse).any() and not (own and body.shape == "diamond"):
                return False
        for link in self.links:
            near = np.abs(sparse[:, None] - link.path[::3]).min(axis=1) < NEAR_PX
            if self.trunks and (link.source is source) != (link.target is target):
                apart = near[::-1] if link.target is target else near
                if self.wild or (apart[0] and np.count_nonzero(np.diff(apart)) == 1 and not apart[-12:].any()):
                    continue
            if self.wild and {link.source, link.target} & {source, target}:
                near[:6] = near[-6:] = False
            at_end = (
                np.abs(path[[0, -1], None] - link.path).min() < self.em
                or np.abs(link.path[[0, -1], None] - path).min() < self.em
            )
            if 3 * near.sum() > LONGEST_CROSSING_PX * (1 + self.wild) or (at_end and not self.wild):
                return False
        return True

    def _loop(self, rect: Rect) -> Array:
        side = self.rng.choice([1, -1, 1j, -1j])
        edge, reach = rect.at(side), self.em * self.rng.uniform(1.8, 5)
        spread = 1j * side * min(0.35 * min(rect.size.real, rect.size.imag), 1.2 * self.em)
        inner = edge - side * 0.4 * min(rect.size.real, rect.size.imag)
        if self.style == "square":
            return np.array(
                [inner - spread, edge + side * reach - spread, edge + side * reach + spread, inner + spread]
            )
        return smoothed(np.array([inner, edge + side * reach - 2 * spread, edge + side * reach + 2 * spread, inner]))

    def _propose(self, a: Rect, b: Rect, attempt: int) -> Array:
        rng = self.rng
        if self.style == "square":
            return self._square(a, b, attempt)
        if self.style == "curved":
            return self._ranked(a, b, attempt)
        if self.style == "straight" and attempt < TRIES / 2:
            ends = [rect.at(0.5 * (attempt > 0) * complex(rng.uniform(-1, 1), rng.uniform(-1, 1))) for rect in (a, b)]
            return np.array(ends)
        bulge = (b.centre - a.centre) * 1j * rng.uniform(-1, 1) * (0.15 + 0.06 * attempt)
        return smoothed(np.array([a.centre, (a.centre + b.centre) / 2 + bulge, b.centre]))

    def _ranked(self, a: Rect, b: Rect, attempt: int) -> Array:
        """Out of one rank, along a lane, and into the other, as layered layouts draw it."""
        rng, down = self.rng, self.down
        start, end = a.centre / down, b.centre / down
        sense = 1 if end.real > start.real else -1
        first, last = (
            at.real + way * (abs((rect.size / down).real) / 2 + self.em * rng.uniform(1, 2.2))
            for at, rect, way in ((start, a, sense), (end, b, -sense))
        )
        lane = rng.choice([start.imag, end.imag]) + self.em * rng.uniform(-1.5, 1.5) * attempt
        stops = [first, last] if sense * (last - first) > self.em else [(first + last) / 2]
        points = np.array([start, *(complex(stop, lane) for stop in stops), end]) * down
        if rng.random() < 0.7:
            inner = clipped(points, Body("rectangle", rect=a.grown(-2)), Body("rectangle", rect=b.grown(-2)))
            if len(inner):
                return np.concatenate(
                    [points[:1], smoothed(np.array([inner[0], *points[1:-1], inner[-1]])), points[-1:]]
                )
        return smoothed(points)

    def _square(self, a: Rect, b: Rect, attempt: int) -> Array:
        rng, turn = self.rng, self.rng.choice([1, 1j])
        start, end = (
            rect.at(
                0.6 * (attempt > 3) * complex(rng.uniform(-1, 1), rng.uniform(-1, 1)) * (abs(rect.size) > 6 * self.em)
            )
            / turn
            for rect in (a, b)
        )
        reach = max(abs((rect.size / turn).real) for rect in (a, b)) / 2 + self.em * rng.uniform(1.5, 3)
        if min(abs((end - start).real), abs((end - start).imag)) < 1 and attempt < 2:
            return np.array([start * turn, end * turn])
        around = rng.choice([min(start.real, end.real) - reach, max(start.real, end.real) + reach])
        middle = rng.choice([end.real, end.real, (start.real + end.real) / 2, (start.real + end.real) / 2, around])
        points = np.array([start, complex(middle, start.imag), complex(middle, end.imag), end]) * turn
        if abs(start.imag - end.imag) < self.em:
            points = np.array([start, complex(end.real, start.imag)]) * turn
        return smoothed(resampled(points, self.corner), 2) if self.corner > 8 else points
