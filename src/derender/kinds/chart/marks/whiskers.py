"""Error bars: the network's stems and ends, fitted to the ink."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.marks.edges import fit_rule, fit_step, ridge_tops
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.plot import Plot, colours_at
from derender.scene.base import Array
from derender.vision.pixels import bridged_runs

STEM_ODDS, END_ODDS = 0.35, 0.2
CROSSING_ODDS = 0.15  # the mean probability of a stem, within a text height of a line
STEM_LEVELS = 22.0  # RGB distance of a stem from what lies on both sides of it
LEAST_SHARE = 0.3  # of a series' marks that have whiskers, if any really has
SHORTEST = 1.5  # of the network's pixels, beyond a mark's own ink


def with_whiskers(plot: Plot, trace: Trace, ways: Sequence[complex]) -> Trace:
    """`ways` are the directions to look in, each in both senses."""
    marks, clear = list(trace.marks), trace.style.marker_size / 2
    for way in ways:
        ends = [[find_whisker(plot, mark.at, sign * way, clear) for sign in (1, -1)] for mark in marks]
        if sum(pair != [None, None] for pair in ends) < max(min(2, len(marks) / 2), LEAST_SHARE * len(marks)):
            continue
        # Since the series has error bars, ink alone will do for those that the network passed over.
        for mark, pair in zip(marks, ends, strict=True):
            reach = 2 * max(
                (abs(end - other.at) for other, own in zip(marks, ends, strict=True) for end in own if end), default=0
            )
            for side, sign in enumerate((1, -1)):
                if pair[side] is None and (length := _inked_length(plot, mark.at, sign * way, clear, reach)):
                    pair[side] = mark.at + sign * way * _fitted(plot, mark.at, sign * way, length - 0.5)
        marks = [_with(mark, pair) for mark, pair in zip(marks, ends, strict=True)]
    return replace(trace, marks=tuple(marks))


def _inked_length(plot: Plot, start: complex, way: complex, clear: float, reach: float) -> float | None:
    """How far a thin line runs from a mark, by the pixels alone. None if it is too short, or longer than `reach`."""
    apart, skip = plot.page.rule_reach, clear + 1.5
    steps = skip + np.arange(max(4.0, reach - skip))
    places = start + way * (steps + 1j * np.array([[-apart], [-1], [0], [1], [apart]]))
    left, *middles, right = colours_at(plot.pixels, places)
    ridges = [np.minimum(np.linalg.norm(one - left, axis=1), np.linalg.norm(one - right, axis=1)) for one in middles]
    head = max(8, round(2 * plot.size))  # the mark's own line may run beside the start of the stem
    best = int(np.argmax([ridge[:head].sum() for ridge in ridges]))
    thin = ridges[best] > STEM_LEVELS + plot.noise
    if thin[:head].sum() < 3:
        return None
    colour = np.median(middles[best][thin][:4], axis=0)
    same = np.linalg.norm(middles[best] - colour, axis=1) < 0.6 * np.median(ridges[best][thin][:8])
    if not (stretches := bridged_runs(same, 2)) or stretches[0][0] > 8:
        return None
    last = stretches[0][1]
    if np.count_nonzero(same[last:] & thin[last:]) > 0.5 * (len(same) - last):  # a grid line, which something crosses
        return None
    # It may have run into a bar's own edge, or a dot.
    while last > 3 and not thin[last - 3 - round(0.2 * plot.size) : last].any():
        last -= 1
    return skip + last - 0.5 if 3 < last < len(steps) - 1 else None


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
    inked = _inked_length(plot, start, way, clear, max(3 * guess + plot.size, 7 * plot.size))
    if inked and inked > guess + 2 * px and not _is_capped(plot, start + way * guess, way):
        guess = inked - 0.5
    return start + way * _fitted(plot, start, way, guess)


def _is_capped(plot: Plot, at: complex, way: complex) -> bool:
    """Whether a short line crosses a stem near a place. A grid line or a bar's end goes much further."""
    px = plot.maps.px
    steps = np.arange(-2 * px, 2 * px + 0.1)[:, None]
    beside, further = (
        colours_at(plot.pixels, at + way * (steps + 1j * np.array([-aside, aside])))
        for aside in (plot.page.rule_reach + 0.5, 2.2 * plot.size)
    )
    return bool(
        (np.ptp(beside, axis=0).max(axis=1) > 2 * STEM_LEVELS + np.ptp(further, axis=0).max(axis=1).min()).all()
    )


def _fitted(plot: Plot, start: complex, way: complex, guess: float) -> float:
    """The middle of a cap, or else where the stem's ink ends."""
    px = max(plot.maps.px, 0.8)
    reach = 3 * px + 1
    first = int(guess - reach) - 1
    steps = first + 0.5 + np.arange(int(2 * reach) + 4)

    def profile(offsets: Array) -> Array:
        return np.asarray(colours_at(plot.pixels, start + way * (steps + 1j * offsets[:, None])).mean(axis=0))

    # Whole pixels are sampled, whose middles lie this far from the places that were asked for.
    slip = (
        (complex(int(start.real + way.real / 2), int(start.imag + way.imag / 2)) + 0.5 + 0.5j - start) / way
    ).real - 0.5
    cap = fit_rule(profile(np.array([-2.2, 2.2]) * px), guess - first - slip, reach, 1.3 * px)
    end = cap.at if cap else fit_step(profile(np.array([-0.5, 0, 0.5])), guess - first - slip, reach, 1.5 * px, True)
    return guess if end is None else first + end + slip


def stems_across(plot: Plot, path: Array) -> Array:
    """The x of each error bar that stands on a line. `path` is in order from the left."""
    xs = np.arange(path[0].real - plot.size, path[-1].real + plot.size)
    places = xs + 1j * (np.interp(xs, path.real, path.imag) + plot.size * np.linspace(-0.9, 0.9, 13)[:, None])
    odds = (plot.maps.at("whisker", places) - plot.maps.at("grid", places)).mean(axis=0)
    ended = plot.maps.at("whisker_end", places[6] + 1j * plot.maps.px * np.arange(-50, 51)[:, None]).max(axis=0)
    return np.array([xs[0] - 0.5 + at for at in ridge_tops(odds, CROSSING_ODDS) if ended[int(at)] > END_ODDS])


def is_stemmed(plot: Plot, line: Trace) -> bool:
    """Whether most vertices of a line with no markers have an error bar."""
    places = np.array([mark.at for mark in line.marks])
    stems = stems_across(plot, places) if line.role == "data" and not line.smooth else np.zeros(0)
    return len(stems) > 2 and bool(np.mean(np.abs(places.real[:, None] - stems).min(axis=1) < 3) > 0.5)
