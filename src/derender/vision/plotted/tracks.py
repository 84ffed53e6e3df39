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

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import components, row_runs

INKED = 0.3  # coverage; a hairline between two rows has half in each
MOST_STRANDS = 2500
MOST_LINKS = 7  # onward from one strand
TURN_PRICE_PX = 14.0  # of width covered, for a turn of one radian
SWERVE_PRICE = 6.0  # for each pixel by which a curve steps aside across a gap
LONG_STRAND = 24  # columns
GAP_PRICE = 0.35  # for each pixel of bare background that is crossed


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
    if not inked.any():
        return []
    starts, lengths = row_runs(cv2.transpose(inked.view(np.uint8)), 0)
    xs, tops = np.divmod(starts, len(cover))
    bottoms = tops + lengths
    # Each run is weighed with the pixel before and after it, which hold the rest of a soft edge.
    low, high = np.maximum(tops - 1, 0), np.minimum(bottoms + 1, len(cover))
    run = np.repeat(np.arange(len(xs)), high - low)
    rows = np.arange(len(run)) + (high - np.cumsum(high - low))[run]
    weights = cover[rows, xs[run]]
    mass = np.bincount(run, weights)
    middles = np.bincount(run, weights * (rows + 0.5)) / mass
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
        heads, tails = np.array([strand.ends for strand in self.strands], complex).reshape(-1, 2).T
        long = np.array([len(strand.x) > 12 for strand in self.strands], bool)
        pairs = []
        for index, first in enumerate(np.searchsorted(heads.real, tails.real, "right").tolist()):
            steps = heads[first:] - tails[index]
            onward = first + np.argsort(steps.real**2 + (0.6 * steps.imag) ** 2, kind="stable")
            nearest = onward[: 2 * MOST_LINKS].tolist() + onward[long[onward]][:3].tolist()
            pairs += [(index, k) for k in dict.fromkeys(nearest)]
        befores, afters = np.array(pairs, int).reshape(-1, 2).T
        links: list[list[tuple[int, float, float]]] = [[] for _ in self.strands]
        for (index, k), gap in zip(pairs, _bare_lengths(bare, tails[befores], heads[afters]).tolist(), strict=True):
            if gap <= widest_gap:
                before, after = self.strands[index], self.strands[k]
                step = after.anchors[0] - before.anchors[1]
                price = GAP_PRICE * gap + 0.03 * abs(step) + SWERVE_PRICE * _swerve(before, after)
                links[index].append((k, cmath.phase(step), price))
        return [
            [(k, heading, price + self._entering(k, heading)) for k, heading, price in kept[: MOST_LINKS + 2]]
            for kept in (sorted(found, key=lambda link: link[2]) for found in links)
        ]

    def _entering(self, index: int, heading: float) -> float:
        headings = self.strands[index].headings
        return _turning(headings[0] if headings else None, heading)

    def best(self, worth: Callable[[Strand], float]) -> tuple[list[Strand], float]:
        """The chain with the greatest gain, and that gain. `worth` is what a pixel of a strand's length gains."""
        gains = [worth(strand) * _reach(strand) for strand in self.strands]
        # A state is a way into a strand: its gain, the direction of arrival, and the state before it.
        states: list[list[tuple[float, float | None, tuple[int, int] | None]]] = [[(g, None, None)] for g in gains]
        for index, strand in enumerate(self.strands):
            ways = sorted([(gain, way, came) for way, (gain, came, _) in enumerate(states[index])], reverse=True)
            if strand.headings:  # it is then left in one direction, however it was entered
                ways = [(*ways[0][:2], strand.headings[1])]
            for target, heading, price in self._links[index]:
                most, chosen = -math.inf, 0
                for gain, way, came in ways:
                    if gain <= most:
                        break
                    if (gain := gain - _turning(came, heading)) > most:
                        most, chosen = gain, way
                states[target].append((most + gains[target] - price, heading, (index, chosen)))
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
    return TURN_PRICE_PX * (2 * turn * turn if turn < 0.5 else turn if turn < 0.9 else 0.9)


def _bare_lengths(bare: Array, starts: Array, ends: Array) -> Array:
    places = starts[:, None] + (ends - starts)[:, None] * np.linspace(0.04, 0.96, 16)
    ys, xs = np.minimum(places.imag.astype(int), len(bare) - 1), np.minimum(places.real.astype(int), bare.shape[1] - 1)
    return np.asarray(bare[ys, xs].mean(axis=1) * np.abs(ends - starts))
