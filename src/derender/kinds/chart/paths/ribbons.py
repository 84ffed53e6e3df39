"""Strokes that a program has turned into fills, given back as their centre lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from shapely import LineString

from derender.scene.base import Array
from derender.sources.vector import Outline
from derender.vision.fit.geometry import as_xy

WIDEST_PX = 9.0
MOST_SIDES = 600
LEAST_DASHES, MOST_DASHES = 6, 2000
DASH_SLACK = 0.3  # of a width and a pixel, by which the ends of dashes stray from their line
PARALLEL = 0.02  # the sine of the angle between the two sides of one step
SAME_WIDTH = 0.06  # of the width
JOIN_WIDTHS = 4.0  # from a side's end to the vertex; it is PDF's and SVG's usual mitre limit, or within it


def centre_line(fill: Outline) -> Outline | None:
    """The line of straight steps that a fill outlines, whatever its joins. None, if it is any other shape."""
    if fill.paint.stroke or not fill.paint.fill or not 3 <= len(fill.steps) <= MOST_SIDES:
        return None
    ends = np.array([fill.start, *(step[-1] for step in fill.steps), fill.start])
    straight = np.array([*(len(step) == 1 for step in fill.steps), True]) & (np.abs(np.diff(ends)) > 1e-3)
    starts, ticks = ends[:-1][straight], ends[1:][straight]
    if len(starts) < 2 or not (found := _steps(starts, ticks)):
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


def dashed_line(path: Sequence[Outline]) -> Outline | None:
    """The line whose dashes are the fills of one path. None, unless they are alike and follow each other closely."""
    if not path[0].paint.fill or not LEAST_DASHES <= len(path) <= MOST_DASHES or any(len(o.steps) > 16 for o in path):
        return None
    dashes, widths = [], []
    for one in path:
        course = one.course
        spokes = course - complex(course.mean())
        way = np.exp(0.5j * np.angle((spokes**2).sum()))
        turned = spokes / way
        middle = 0.5j * (turned.imag.min() + turned.imag.max())
        dashes.append(course.mean() + way * (np.array([turned.real.min(), turned.real.max()]) + middle))
        widths.append(abs(np.vdot(course, np.roll(course, -1)).imag) / 2 / max(np.ptp(turned.real), 1e-6))
    ends, width = np.array(dashes), float(np.median(widths))
    lengths, steps = np.abs(ends[:, 1] - ends[:, 0]), np.diff(ends.mean(axis=1))
    length, pitch = float(np.median(lengths)), float(np.median(np.abs(steps)))
    onward = (ends[:, 1] - ends[:, 0]) * np.conj(np.r_[steps, steps[-1]])
    in_line = np.mean(np.abs(onward.imag) < 0.3 * np.abs(onward.real)) > 0.8
    if not (in_line and 1.5 * width < length < pitch and width < WIDEST_PX and np.abs(steps).max() < 2.2 * pitch):
        return None
    places = np.where((onward.real > 0)[:, None], ends, ends[:, ::-1]).ravel()
    vertices = (np.array(LineString(as_xy(places)).simplify(DASH_SLACK * (1 + width)).coords) @ [1, 1j]).tolist()
    vertices = vertices if vertices[0].real <= vertices[-1].real else vertices[::-1]
    paint = replace(path[0].paint, fill=None, stroke=path[0].paint.fill, width=width, dash=(length, pitch - length))
    return Outline(vertices[0], tuple((at,) for at in vertices[1:]), False, paint)


def _steps(starts: Array, ticks: Array) -> tuple[float, list[tuple[complex, complex]]] | None:
    """The width, and the middle between each pair of sides that face each other, from the leftmost end on."""
    lengths = np.abs(ticks - starts)
    ways = (ticks - starts) / lengths
    near, far = ((ends - starts[:, None]) / ways[:, None] for ends in (ticks, starts))  # in each side's own frame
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
