"""Error bars: the network's stems and ends, fitted to the ink."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.marks.edges import fit_rule, fit_step, ridge_tops
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import bridged_runs

STEM_ODDS, END_ODDS = 0.35, 0.2
LEAST_SHARE = 0.3  # of a series' marks that have whiskers, if any really has
SHORTEST = 1.5  # of the network's pixels, beyond a mark's own ink


def with_whiskers(plot: Plot, trace: Trace, ways: Sequence[complex]) -> Trace:
    """`ways` are the directions to look in, each in both senses."""
    marks, clear = list(trace.marks), trace.style.marker_size / 2
    for way in ways:
        ends = [[find_whisker(plot, mark.at, sign * way, clear) for sign in (1, -1)] for mark in marks]
        if sum(pair != [None, None] for pair in ends) >= max(min(2, len(marks)), LEAST_SHARE * len(marks)):
            marks = [_with(mark, pair) for mark, pair in zip(marks, ends, strict=True)]
    return replace(trace, marks=tuple(marks))


def _with(mark: Mark, ends: Sequence[complex | None]) -> Mark:
    return replace(mark, whiskers=(*mark.whiskers, *(end for end in ends if end is not None)))


def find_whisker(plot: Plot, start: complex, way: complex, clear: float) -> complex | None:
    """The far end of the stem that leaves `start`. `clear` is how far the mark's own ink goes."""
    px, (x0, y0, x1, y1) = plot.maps.px, plot.frame
    room = max(((corner - start) / way).real for corner in (complex(x0, y0), complex(x1, y1))) + plot.size
    steps = np.arange(0.5, max(room, 2.0))
    places = start + way * (steps + 1j * px * np.array([[-1], [0], [1]]))
    stems, tips = (plot.maps.at(name, places).max(axis=0) for name in ("whisker", "whisker_end"))
    stretches = bridged_runs(stems > STEM_ODDS, round(4 * px))
    stretches = [(first, last) for first, last in stretches if last > clear and first < clear + 4 * px]
    if not stretches:
        return None
    last = stretches[-1][1]
    ends = [at for at in ridge_tops(tips[: last + round(3 * px)], END_ODDS) if at > 0.7 * clear + SHORTEST * px]
    # A stem that runs on past a sure end is another mark's.
    sure = [at for at in ends if tips[int(at)] > 0.5]
    if not ends and last < clear + 4 * px:
        return None
    guess = sure[0] if sure else ends[-1] if ends and ends[-1] > last - 4 * px else last - px
    return start + way * _fitted(plot, start, way, guess)


def _fitted(plot: Plot, start: complex, way: complex, guess: float) -> float:
    """The middle of a cap, or else where the stem's ink ends."""
    px = max(plot.maps.px, 0.8)
    reach = 3 * px + 1
    first = int(guess - reach) - 1
    steps = first + 0.5 + np.arange(int(2 * reach) + 4)

    def profile(offsets: Array) -> Array:
        places = start + way * (steps + 1j * offsets[:, None])
        xs, ys = (
            places.real.astype(int).clip(0, plot.pixels.shape[1] - 1),
            places.imag.astype(int).clip(0, len(plot.pixels) - 1),
        )
        return np.asarray(plot.pixels[ys, xs].mean(axis=0))

    # Whole pixels are sampled, whose middles lie this far from the places that were asked for.
    slip = (
        (complex(int(start.real + way.real / 2), int(start.imag + way.imag / 2)) + 0.5 + 0.5j - start) / way
    ).real - 0.5
    cap = fit_rule(profile(np.array([-2.2, 2.2]) * px), guess - first - slip, reach, 1.3 * px)
    end = cap.at if cap else fit_step(profile(np.array([-0.5, 0, 0.5])), guess - first - slip, reach, 1.5 * px, True)
    return guess if end is None else first + end + slip
