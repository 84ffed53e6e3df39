"""Strokes that a program has turned into fills, given back as their centre lines."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from derender.scene.base import Array
from derender.sources.vector import Outline

WIDEST_PX = 9.0
MOST_SIDES = 600
PARALLEL = 0.02  # the sine of the angle between the two sides of one step
SAME_WIDTH = 0.06  # of the width
JOIN_WIDTHS = 4.0  # from a side's end to the vertex; it is PDF's and SVG's usual mitre limit, or within it


def centre_line(fill: Outline) -> Outline | None:
    """The line of straight steps that a fill outlines, whatever its joins. None, if it is any other shape."""
    if fill.paint.stroke or not fill.paint.fill or not 3 <= len(fill.steps) <= MOST_SIDES:
        return None
    ends = np.array([fill.start, *(step[-1] for step in fill.steps), fill.start])
    straight = np.array([*(len(step) == 1 for step in fill.steps), True]) & (np.abs(np.diff(ends)) > 1e-3)
    starts, stops = ends[:-1][straight], ends[1:][straight]
    if len(starts) < 2 or not (found := _steps(starts, stops)):
        return None
    width, steps = found
    length = sum(abs(b - a) for a, b in steps)
    if length < max(4 * width, 0.4 * np.abs(np.diff(fill.course)).sum()):
        return None
    vertices = [steps[0][0], *(_meeting(*pair, width) for pair in pairwise(steps)), steps[-1][1]]
    if not np.isfinite(vertices).all():
        return None
    paint = replace(fill.paint, fill=None, stroke=fill.paint.fill, width=width)
    return Outline(vertices[0], tuple((at,) for at in vertices[1:]), False, paint)


def _steps(starts: Array, stops: Array) -> tuple[float, list[tuple[complex, complex]]] | None:
    """The width, and the middle between each pair of sides that face each other, from the leftmost end on."""
    lengths = np.abs(stops - starts)
    ways = (stops - starts) / lengths
    near, far = ((ends - starts[:, None]) / ways[:, None] for ends in (stops, starts))  # in each side's own frame
    apart = np.abs(near.imag + far.imag) / 2
    shared = np.minimum(far.real, lengths[:, None]) - np.maximum(near.real, 0)
    turns = ways / ways[:, None]
    facing = (turns.real < 0) & (np.abs(turns.imag) < PARALLEL) & (shared > 0) & (apart > 0.2) & (apart < WIDEST_PX)
    if not facing.any():
        return None
    width = float(apart.flat[np.where(facing, shared, 0).argmax()])
    facing &= np.abs(apart - width) < SAME_WIDTH * width + 0.02
    steps = []
    for k, other in zip(*np.nonzero(np.triu(facing)), strict=True):
        across = 0.25j * (near[k, other].imag + far[k, other].imag)
        low, high = max(near[k, other].real, 0), min(far[k, other].real, lengths[k])
        a, b = (complex(starts[k] + ways[k] * (along + across)) for along in (low, high))
        steps.append((a, b))
    return (width, _in_order(steps)) if steps else None


def _in_order(steps: list[tuple[complex, complex]]) -> list[tuple[complex, complex]]:
    """An outline may start anywhere on its way round, so each step goes on from the nearest end that is left."""
    ends = np.array(steps)
    left = np.ones(len(ends), bool)
    gaps = np.abs(ends.ravel()[:, None] - ends.ravel())
    gaps[np.kron(np.eye(len(ends)), np.ones((2, 2))) > 0] = np.inf
    loose = np.argsort(-gaps.min(axis=1), kind="stable")[:2]
    at, found = min(ends.ravel()[loose].tolist(), key=lambda end: end.real), []
    while left.any():
        k, end = divmod(int(np.where(left[:, None], np.abs(ends - at), np.inf).argmin()), 2)
        found.append((complex(ends[k, end]), complex(ends[k, 1 - end])))
        left[k], at = False, found[-1][1]
    return found


def _meeting(first: tuple[complex, complex], second: tuple[complex, complex], width: float) -> complex:
    """Where two steps meet when they are drawn on. It is not a number if they do not follow each other."""
    way, onward = first[1] - first[0], second[1] - second[0]
    sine = (onward / way).imag * abs(way) / abs(onward)
    at = (first[1] + second[0]) / 2
    if abs(sine) > PARALLEL:
        at = first[1] + way * ((second[0] - first[1]) / onward).imag / (way / onward).imag
    reach = width * max(JOIN_WIDTHS, 1.5 / max(abs(sine), PARALLEL) if (onward / way).real < 0 else 0)
    return at if max(abs(at - first[1]), abs(at - second[0])) < reach else complex(np.nan)
