"""Fitting a template to points, from many starts at once, and pricing what is left."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from derender.scene.base import Array
from derender.vision.fit.templates import Fit, Template

NUDGE = 1e-5  # for differences; small against both a pixel and a radian
SEARCH_POINTS = 72
# Square pixels of residual ink a point. A fit with more is not the shape, and one half done will not lose much.
MOST_RESIDUAL, MOST_EARLY_RESIDUAL = 0.15, 0.2
STILL_PX = 0.02  # a fit has converged when a step moves its outline less
DAMPING, RIDGE = 0.002, 0.05  # Marquardt's and Levenberg's terms; they hold still what the points do not fix
# Neighbouring edge points err together, so an outline counts as no more than this many measurements.
INDEPENDENT_POINTS = 60
NATS_PER_PARAMETER = 3.0
# Renderers draw curves as chords and snap edges to pixels, which bends a shape by this share of its size.
FORM_ERROR = 0.0012


@dataclass(frozen=True, eq=False)
class Targets:
    """Points for an outline to pass through.

    Those that `may_hide` may instead lie inside it: they are edges of something that covers it.
    Those that `may_miss` may instead lie outside: they are edges of another shape of its colour.
    """

    points: Array
    may_hide: Array
    may_miss: Array
    error: float  # px, of one point

    @classmethod
    def firm(cls, points: Array, error: float) -> Targets:
        never = np.zeros(len(points), bool)
        return cls(points, never, never, error)

    def __getitem__(self, rows: Array | slice) -> Targets:
        return Targets(self.points[rows], self.may_hide[rows], self.may_miss[rows], self.error)

    @cached_property
    def size(self) -> float:
        xs, ys = self.points.real, self.points.imag
        return float(max(xs.max() - xs.min(), ys.max() - ys.min()))

    @cached_property
    def all_firm(self) -> bool:
        return not (np.count_nonzero(self.may_hide) or np.count_nonzero(self.may_miss))

    @cached_property
    def spread(self) -> float:
        """How far from a true outline its points lie, as a standard deviation."""
        return self.error + FORM_ERROR * self.size

    @cached_property
    def slack(self) -> float:
        """The distance beyond which a point is not on an outline. Anti-aliasing cuts corners by 0.3 px."""
        return 0.3 + 1.6 * self.error + min(0.4, FORM_ERROR * self.size)

    def thinned(self, most: int) -> Targets:
        return self if len(self.points) <= most else self[:: -(-len(self.points) // most)]

    def excused(self, distances: Array) -> Array:
        """Which points, at these signed distances, need not be on the outline."""
        inside = distances < 0
        flags: Array = (inside & self.may_hide) | (~inside & self.may_miss)
        return flags

    def residual_ink(self, distances: Array) -> Array:
        """The ink, in about square pixels, by which outlines miss points that they must pass through."""
        beyond = np.minimum(np.maximum(np.abs(distances) - self.slack, 0), 1.5)
        total: Array = (beyond if self.all_firm else beyond * ~self.excused(distances)).sum(axis=-1)
        return total

    def roughness(self, distances: Array) -> Array:
        """The price, in parameters, of the scatter of the points that are on the outline or should be."""
        counted = (np.abs(distances) < self.slack) | ~self.excused(distances)
        count = np.maximum(counted.sum(axis=-1), 1)
        scatter = (np.minimum(distances**2, 2 * self.slack**2) * counted).sum(axis=-1) / count
        weight = min(len(self.points), INDEPENDENT_POINTS) / 2 / NATS_PER_PARAMETER
        price: Array = weight * np.log1p(scatter / self.spread**2 / 2)
        return price


@cache
def _constants(count: int) -> tuple[Array, Array, Array]:
    """For so many parameters: no nudge and then a nudge of each, and the factor and term that damp a normal matrix."""
    identity = np.eye(count)
    return NUDGE * np.eye(count + 1, count, -1), 1 + DAMPING * identity, RIDGE * identity


def levenberg_marquardt(template: Template, params: Array, targets: Targets, rounds: int, scale: float) -> Array:
    """Iteratively reweighted least squares, from each of (B, P) parameters.

    Outliers count less as `scale` (px) narrows to the slack.
    """
    starts, count = params.shape
    nudges, damping, ridge = _constants(count)
    floor, longest = 0.6 * targets.slack, 0.3 * targets.size + 1
    for _ in range(rounds):
        scale = max(scale, floor)
        trial = (params[:, None] + nudges).reshape(-1, count)
        rows = template.distance(trial, targets.points).reshape(starts, count + 1, -1)
        residuals, jacobian = rows[:, :1], rows[:, 1:]
        jacobian -= residuals
        jacobian *= 1 / NUDGE
        products = (jacobian * _weights(residuals, targets, scale)) @ rows.transpose(0, 2, 1)
        step = np.linalg.solve(products[..., 1:] * damping + ridge, products[..., :1]).transpose(0, 2, 1)
        step[np.isnan(step)] = 0
        moves = np.abs(step @ jacobian).max(axis=-1)
        params = params - step[:, 0] * (longest / np.maximum(moves, longest))
        furthest = moves.max()
        if furthest < STILL_PX and scale <= targets.slack:
            break
        scale *= 0.6 if furthest > 0.1 else 0
    return params


def _weights(residuals: Array, targets: Targets, scale: float) -> Array:
    """Those of the soft L1 loss. A point that need not be on the outline soon ceases to pull at all."""
    nearness = scale**2 / (scale**2 + residuals * residuals)
    weights: Array = np.sqrt(nearness)
    if targets.all_firm:
        return weights
    return np.where(targets.excused(residuals), 0.5 * nearness * nearness * nearness, weights)


def polish(template: Template, params: Array, targets: Targets, rounds: int = 4) -> Fit | None:
    """One good start, taken to the nearest best fit."""
    with np.errstate(all="ignore"):
        params = levenberg_marquardt(template, params[None], targets.thinned(300), rounds, targets.slack)[0]
    return Fit(template, params) if np.isfinite(params).all() and template.sound(params) else None


def search(template: Template, starts: Array, targets: Targets) -> Fit | None:
    """The best fit from any of (B, P) starts. None if none comes near."""
    few = targets.thinned(SEARCH_POINTS)

    def misfit(params: Array) -> tuple[Array, Array]:
        distances = np.fmin(template.distance(params, few.points), 1e3)  # which NaN becomes
        off = np.minimum(np.abs(distances), np.where(few.excused(distances), 0.3 * few.slack, 4.0))
        return off.sum(axis=1) + np.where([template.sound(p) for p in params], 0, 1e6), few.residual_ink(distances)

    with np.errstate(all="ignore"):
        params = levenberg_marquardt(template, starts, few, 4, 0.08 * targets.size)
        costs, residuals = misfit(params)
        if residuals.min() > MOST_EARLY_RESIDUAL * len(few.points):
            return None
        params = levenberg_marquardt(
            template, params[np.argsort(costs, kind="stable")[:2]], few, 5, 0.02 * targets.size
        )
        costs, residuals = misfit(params)
    best = int(costs.argmin())
    if costs[best] >= 1e6 or residuals[best] > MOST_RESIDUAL * len(few.points):
        return None
    return polish(template, params[best], targets)


def start_turns(template: Template, facing: list[float]) -> Array:
    """Turns to start from: those that sides were seen to face, and an even spread over the template's period."""
    if not template.period:
        return np.zeros(1)
    count = max(3, round(template.period / (math.pi / 4)))
    return np.array([*facing[:3], *(template.period * np.arange(count) / count + (facing[0] if facing else 0) + 0.2)])
