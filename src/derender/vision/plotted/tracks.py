"""Following curves from left to right through crossings, dashes and other ink.

The ink is cut into strands wherever curves meet or part. A curve is the chain of strands that covers most width for
least turning, found by dynamic programming over pairs of strands.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import components

INKED = 0.3  # coverage; a hairline between two rows has half in each
MOST_STRANDS = 2500
MOST_LINKS = 7  # onward from one strand
TURN_PRICE_PX = 14.0  # of width covered, for a turn of one radian
SWERVE_PRICE = 6.0  # for each pixel by which a curve steps aside across a gap
LONG_STRAND = 24  # columns
GAP_PRICE = 0.35  # for each pixel of bare ground that is crossed


@dataclass(eq=False)
class Strand:
    """Ink in neighbouring columns that neither meets nor parts. Each array has a number for each column."""

    x: Array
    y: Array
    mass: Array  # the ink in the column, in pixels
    dash: float  # the length of the piece of ink that it is, or 0 if it is only part of one
    used: bool = False

    def moved(self, by: complex) -> Strand:
        return replace(self, x=self.x + by.real, y=self.y + by.imag)

    @cached_property
    def ends(self) -> tuple[complex, complex]:
        return complex(self.x[0], self.y[0]), complex(self.x[-1], self.y[-1])

    @cached_property
    def length(self) -> float:
        return math.hypot(len(self.x), max(float(np.ptp(self.y)), float(self.mass.max()) - 2))

    @cached_property
    def headings(self) -> tuple[float, float] | None:
        """Its directions at both ends in radians, if it is long enough to have any."""
        if len(self.x) < 7:
            return None
        step = min(len(self.x) - 2, 9)
        return math.atan2(self.y[step] - self.y[1], step - 1), math.atan2(self.y[-2] - self.y[-1 - step], step - 1)

    @cached_property
    def anchors(self) -> tuple[complex, complex]:
        """Points just inside its ends, where the square end of a dash does not pull it aside."""
        if len(self.x) >= 7:
            return complex(self.x[1], self.y[1]), complex(self.x[-2], self.y[-2])
        middle = complex(self.x @ self.mass, self.y @ self.mass) / self.mass.sum()
        return middle, middle


def find_strands(cover: Array) -> list[Strand]:
    inked = cover >= INKED
    edges = np.diff(np.pad(inked.T, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    xs, tops = np.nonzero(edges == 1)
    bottoms = np.nonzero(edges == -1)[1]
    if not len(xs):
        return []
    sums = np.pad(np.cumsum(cover, axis=0), ((1, 0), (0, 0)))
    moments = np.pad(np.cumsum(cover * (np.arange(len(cover))[:, None] + 0.5), axis=0), ((1, 0), (0, 0)))
    low, high = np.maximum(tops - 1, 0), np.minimum(bottoms + 1, len(cover))
    mass = sums[high, xs] - sums[low, xs]
    middles = (moments[high, xs] - moments[low, xs]) / mass
    chains = _chains(xs, tops, bottoms, len(cover) + 2)
    labels, windows, _ = components(inked)
    pieces = labels[tops, xs]
    counts = np.bincount(pieces)
    strands = []
    for chain in sorted(chains, key=len, reverse=True)[:MOST_STRANDS]:
        piece = pieces[chain[0]]
        dash = math.hypot(*windows[piece - 1].shape) if len(chain) >= 0.8 * counts[piece] else 0.0
        strands.append(Strand(xs[chain] + 0.5, middles[chain], mass[chain], dash))
    return sorted(strands, key=lambda strand: (strand.x[0], strand.y[0]))


def _chains(xs: Array, tops: Array, bottoms: Array, stride: int) -> list[list[int]]:
    """Upright runs of ink, sorted by column and row, chained where one touches only one in the next column."""
    starts, ends = xs * stride + tops, xs * stride + bottoms
    first = np.searchsorted(ends, starts + stride, "left")
    onward = np.searchsorted(starts, ends + stride, "right") - first
    back = np.searchsorted(starts, ends - stride, "right") - np.searchsorted(ends, starts - stride, "left")
    following = np.where((onward == 1) & (back[np.minimum(first, len(xs) - 1)] == 1), first, -1).tolist()
    chains = []
    for run in sorted(set(range(len(xs))) - set(following)):
        chains.append([run])
        while (run := following[run]) >= 0:
            chains[-1].append(run)
    return chains


class Tracker:
    """Takes curves out of one ink, the best first. `bare` is true where the picture shows that there is none."""

    def __init__(self, cover: Array, bare: Array, widest_gap: float) -> None:
        self.strands = find_strands(cover)
        self._links = self._linked(bare, widest_gap)

    def _linked(self, bare: Array, widest_gap: float) -> list[list[tuple[int, float, float]]]:
        """For each strand those that may follow it, each with the direction of the step and its price."""
        heads = np.array([strand.ends[0] for strand in self.strands])
        links = []
        for strand in self.strands:
            steps = heads - strand.ends[1]
            onward = np.flatnonzero(steps.real > 0)
            spans = np.hypot(steps.real, 0.6 * steps.imag)[onward]
            nearest = onward[np.argsort(spans, kind="stable")[: 2 * MOST_LINKS]].tolist()
            longer = [k for k in onward[np.argsort(spans, kind="stable")].tolist() if len(self.strands[k].x) > 12][:3]
            ends = np.array([self.strands[k].ends[0] for k in dict.fromkeys(nearest + longer)])
            gaps = _bare_lengths(bare, strand.ends[1], ends) if len(ends) else ends
            found = []
            for k, gap in zip(dict.fromkeys(nearest + longer), gaps.tolist(), strict=True):
                step = self.strands[k].anchors[0] - strand.anchors[1]
                if gap <= widest_gap:
                    price = GAP_PRICE * gap + 0.03 * abs(step) + SWERVE_PRICE * _swerve(strand, self.strands[k])
                    found.append((k, math.atan2(step.imag, step.real), price))
            links.append(sorted(found, key=lambda link: link[2])[: MOST_LINKS + 2])
        return links

    def best(self, worth: Callable[[Strand], float]) -> tuple[list[Strand], float]:
        """The chain with the greatest gain, and that gain. `worth` is what a pixel of a strand's length gains."""
        gains = [worth(strand) * _reach(strand) for strand in self.strands]
        # A state is a way into a strand: its gain, the direction of arrival, and the state before it.
        states: list[list[tuple[float, float | None, tuple[int, int] | None]]] = [[(g, None, None)] for g in gains]
        for index, strand in enumerate(self.strands):
            ways = [(gain, came, way) for way, (gain, came, _) in enumerate(states[index])]
            if strand.headings:  # it is then left in one direction, however it was entered
                gain, way = max((gain, way) for gain, _, way in ways)
                ways = [(gain, strand.headings[1], way)]
            for target, heading, price in self._links[index]:
                after = self.strands[target].headings
                gain, way = max((gain - _turning(came, heading), way) for gain, came, way in ways)
                gain += gains[target] - price - _turning(after[0] if after else None, heading)
                states[target].append((gain, heading, (index, way)))
        ends = ((state[0], index, way) for index, ways in enumerate(states) for way, state in enumerate(ways))
        total, *last = max(ends, default=(0.0, -1, 0))
        chain, place = [], (last[0], last[1]) if last[0] >= 0 else None
        while place:
            chain.append(self.strands[place[0]])
            place = states[place[0]][place[1]][2]
        return chain[::-1], total


def _swerve(before: Strand, after: Strand) -> float:
    """How far the second of two long strands lies beside the first, where no single bend would lead to it."""
    if min(len(before.x), len(after.x)) < LONG_STRAND:
        return 0.0
    a, b = (complex(before.x[k], before.y[k]) for k in (-LONG_STRAND, -5))
    c, d = (complex(after.x[k], after.y[k]) for k in (4, LONG_STRAND - 1))
    turns = cmath.phase((c - b) / (b - a)), cmath.phase((d - c) / (c - b))
    return max(0.0, abs(c - b) * (min(map(abs, turns)) - 0.05) - 1) if turns[0] * turns[1] < 0 else 0.0


def _reach(strand: Strand) -> float:
    """Length counts as well as width, so that a steep stretch is worth its joints, but not a tall stem."""
    return min(strand.length, 3.0 * len(strand.x))


def _turning(before: float | None, after: float) -> float:
    """Slight turns are nearly free, and the sharp corners of a polyline must stay affordable."""
    turn = 0.0 if before is None else abs(after - before)
    return TURN_PRICE_PX * min(turn * min(turn / 0.5, 1), 0.9)


def _bare_lengths(bare: Array, start: complex, ends: Array) -> Array:
    places = start + (ends - start)[:, None] * np.linspace(0.04, 0.96, 16)
    ys, xs = np.minimum(places.imag.astype(int), len(bare) - 1), np.minimum(places.real.astype(int), bare.shape[1] - 1)
    return np.asarray(bare[ys, xs].mean(axis=1) * np.abs(ends - start))
