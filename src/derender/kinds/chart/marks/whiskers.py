"""Error bars and the whiskers of boxes: where the column network puts their ends, fitted to the ink."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.detect.column import Column, Estimate, Part, Sort, look_along
from derender.kinds.chart.marks.edges import fit_rule, fit_step, ridge_tops
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.plot import Plot, colours_at
from derender.scene.base import Array
from derender.scene.boxes import extent
from derender.vision.pixels import lookup

STEM_PROBABILITY, END_PROBABILITY = 0.3, 0.2  # of the layout network
CROSSING_PROBABILITY = 0.15  # the mean probability of a stem, within a text height of a line
RIM_PX = 1.5  # beyond a marker's radius
GRID_LEVELS = 60  # RGB distance from the background; even a hairline of black is stronger
LEAST_SHARE = 0.3  # of a series' marks that have whiskers, if any really has
TRIED_MARKS = 12  # of a long series, that show whether it has any
LEAST_PROBABILITY, SURE_PROBABILITY = 0.3, 0.55  # that an end is near its estimate, and that a value is
SLACK_PX, SLACK_SHARE = 0.6, 0.003  # of the axis; within the larger of these, the ink is more exact than the network
CLEAR, POSSIBLE = 0.75, 0.05  # the probability of an end that is plainly seen, and of one that may be hidden
ENDS: tuple[Part, Part] = ("low", "high")

Estimates = dict[Part, Estimate]


def with_whiskers(plot: Plot, trace: Trace, ways: Sequence[complex], covered: bool = False) -> Trace:
    """`ways` are the directions to look in, each in both senses. The end of a `covered` mark may lie under dots."""
    if not covered and plot.maps.grid("whisker").max() < STEM_PROBABILITY:
        return trace
    sort: Sort = "bar" if trace.sort == "bar" else "marker" if trace.style.marker or trace.sort == "line" else "mean"
    marks = list(trace.marks)
    own_reach = 0.75 * trace.style.marker_size * (trace.style.marker == "plus")  # its arms are no error bars
    rim = ((trace.style.marker_size / 2 or 0.35 * plot.size) + RIM_PX) * (sort == "marker")
    for way in ways:
        columns = [column_of(plot, sort, mark, way, trace.style.marker_size) for mark in marks]
        step = len(columns) // TRIED_MARKS
        if step > 1 and not _have_ends(plot, look_along(plot.pixels, plot.background, columns[::step]), rim):
            continue
        found = estimate_parts(plot, columns)
        whiskered = _have_ends(plot, found, rim, covered)
        found = _mirrored(columns, found)
        for index, (mark, column, parts) in enumerate(zip(marks, columns, found, strict=True)):
            if sort != "marker" and (whiskered or covered) and not trace.stacked and is_astray(column, parts["value"]):
                mark = replace(mark, at=parts["value"].at, error=max(parts["value"].doubt, plot.maps.px))
            ends = [end for end in whiskered * whisker_ends(plot, column, parts) if abs(end - mark.at) > own_reach]
            marks[index] = replace(mark, whiskers=(*mark.whiskers, *ends))
    return replace(trace, marks=_without_odd_arms(marks) if sort == "bar" else tuple(marks))


def _without_odd_arms(bars: Sequence[Mark]) -> tuple[Mark, ...]:
    """A series' error bars reach into its bars or they do not. Where a few seem to, that is hatching or grain."""
    outer = [tuple(end for end in one.whiskers if ((end - one.at) / growth_of(one)).real > 0) for one in bars]
    inward = sum(len(own) < len(one.whiskers) for one, own in zip(bars, outer, strict=True))
    if inward > 0.3 * sum(map(bool, outer)):
        return tuple(bars)
    return tuple(replace(one, whiskers=own) for one, own in zip(bars, outer, strict=True))


def to_outer_edges(bars: Sequence[Mark], most: float, slack: float) -> tuple[Mark, ...]:
    """Some programs draw a bar's outline inside it. Its error bars are then all centred just beyond that line.

    They are at `most` so many pixels beyond it, and agree to within `slack`.
    """
    beyond = np.real([(sum(one.whiskers) / 2 - one.at) / growth_of(one) for one in bars if len(one.whiskers) == 2])
    shift = float(np.median(beyond)) if len(beyond) else 0.0
    if not 0.7 * slack < shift < most or np.mean(np.abs(beyond - shift) < slack) < 0.7:
        return tuple(bars)
    return tuple(replace(one, at=one.at + shift * growth_of(one)) for one in bars)


def growth_of(bar: Mark) -> complex:
    """The direction in which it grows."""
    length = bar.at - (bar.base or 0)
    return length / abs(length) if length else -1j


def column_of(plot: Plot, sort: Sort, mark: Mark, way: complex, breadth: float = 0) -> Column:
    if sort == "bar" and mark.base is not None and abs(mark.at - mark.base) > 1:
        way *= 1 if ((mark.at - mark.base) / way).real > 0 else -1
    elif way.imag > 0:  # upward, as the picture is read
        way = -way
    return Column(sort, mark.at, way, mark.breadth or breadth, extent(plot.frame, bool(way.real)), plot.size)


def estimate_parts(plot: Plot, columns: Sequence[Column]) -> list[Estimates]:
    """A mark that was misplaced is looked at again from where it is."""
    found = look_along(plot.pixels, plot.background, columns)
    moved = [k for k, one in enumerate(columns) if one.sort != "marker" and is_astray(one, found[k]["value"], 3)]
    again = look_along(plot.pixels, plot.background, [replace(columns[k], at=found[k]["value"].at) for k in moved])
    better = dict(zip(moved, again, strict=True))
    return [better.get(index, parts) for index, parts in enumerate(found)]


def slack_of(column: Column, estimate: Estimate) -> float:
    return max(SLACK_PX, SLACK_SHARE * column.reach, 1.3 * estimate.doubt)


def is_astray(column: Column, value: Estimate, slacks: float = 1) -> bool:
    return value.probability > SURE_PROBABILITY and abs(value.at - column.at) > slacks * slack_of(column, value)


def _have_ends(plot: Plot, found: Sequence[Estimates], rim: float, covered: bool = False) -> bool:
    """Whether a series has whiskers. Unless dots may cover them, the layout network must see some of the stems too.

    Only what lies `rim` pixels from a mark's middle counts: a marker's own edge may pass for a cap.
    """
    if rim and np.mean([_has_caps(plot, parts, rim) for parts in found]) > 0.5:
        return True
    stems = [
        np.linspace(parts["value"].at + step * rim / abs(step), end.at, 12)
        for parts in found
        for end in [max(parts["low"], parts["high"], key=lambda one: one.present)]
        if end.present > 0.6 and abs(step := end.at - parts["value"].at) > rim
    ]
    if not stems:
        return False
    probability, ruled = (plot.maps.at(name, np.array(stems)).max(axis=1) for name in ("whisker", "grid"))
    probability *= (probability > 0.5) | (ruled < 0.5)
    if len(stems) < max(min(2, len(found) / 2), LEAST_SHARE * len(found)):  # short ones hide in their markers
        return bool(len(plot.maps.peaks("whisker_end", 0.4)[0]) > 3 and np.median(probability) > STEM_PROBABILITY)
    return covered or bool(np.mean(probability > STEM_PROBABILITY / 2) > 0.3)


def _has_caps(plot: Plot, parts: Estimates, rim: float) -> bool:
    """Whether a marker has two clear ends whose caps stand out at both of its sides, and nothing does between them."""
    low, high = parts["low"].at, parts["high"].at
    if min(parts[end].present for end in ENDS) < CLEAR or abs(high - low) < 4:
        return False
    way = (high - low) / abs(high - low)
    places = np.array([low, high, (low + high) / 2])[:, None, None] + way * (
        np.arange(-1, 2) + 1j * rim * np.array([[-1], [1]])
    )
    inked = lookup(plot.strength, places, 0).max(axis=2) > GRID_LEVELS
    return bool(inked[:2].all() and not inked[2].all())


def _mirrored(columns: Sequence[Column], found: Sequence[Estimates]) -> list[Estimates]:
    """Where the clear error bars of a series are symmetric, an end that is hard to see mirrors its fellow."""

    def surety(end: Estimate) -> float:
        return end.present * end.probability

    strays = [
        abs(parts["low"].at + parts["high"].at - 2 * parts["value"].at) / slack_of(column, parts["low"])
        for column, parts in zip(columns, found, strict=True)
        if min(surety(parts["low"]), surety(parts["high"])) > CLEAR
    ]
    one_sided = sum(
        max(surety(parts[end]) for end in ENDS) > CLEAR and min(parts[end].present for end in ENDS) < POSSIBLE
        for parts in found
    )
    if len(strays) <= one_sided / 2 or np.quantile(strays, 0.7) > 2.5:
        return list(found)
    completed = []
    for parts in found:
        faint, clear = sorted(ENDS, key=lambda part: surety(parts[part]))
        if surety(parts[clear]) > SURE_PROBABILITY and surety(parts[faint]) < CLEAR and parts[faint].present > POSSIBLE:
            parts = parts | {faint: parts[clear]._replace(at=2 * parts["value"].at - parts[clear].at)}
        completed.append(parts)
    return completed


def whisker_ends(plot: Plot, column: Column, parts: Estimates) -> tuple[complex, ...]:
    ends, start = [], parts["value"].at
    for end, way in ((parts["low"], -column.way), (parts["high"], column.way)):
        guess = ((end.at - start) / way).real
        if (
            end.present > 0.5
            and end.probability > LEAST_PROBABILITY
            and guess > 0
            and not _is_grid(plot, column.sort, start, end.at)
        ):
            shift = _fitted(plot, start, way, guess) - guess
            ends += _on_ink(plot, column, start, end.at + way * shift * (abs(shift) < slack_of(column, end)))
        elif column.sort == "bar" and (length := _plain_stem(plot, start, way, column.reach)):
            ends.append(start + way * _fitted(plot, start, way, length))
    return tuple(ends)


def _on_ink(plot: Plot, column: Column, start: complex, end: complex) -> list[complex]:
    """An end that lies on bare background is taken back to where the ink ends. A bar's own fill is no background."""
    way = (end - start) / (abs(end - start) or 1)
    places = start + way * np.arange(abs(end - start) + 1)
    inked = lookup(plot.strength, places + 1j * way * np.arange(-2, 3)[:, None], 0).max(axis=0) > plot.page.faintest
    last = len(inked) - 1 - int(inked[::-1].argmax())
    if len(inked) - last < 4 + 2 * plot.maps.px or (column.sort == "bar" and (way / column.way).real < 0):
        return [end]
    return (
        [start + way * _fitted(plot, start, way, last)]
        if last > 0.5 * column.breadth * (column.sort == "marker") + 1
        else []
    )


def _plain_stem(plot: Plot, start: complex, way: complex, reach: float) -> float:
    """The length of a stem that the layout network is sure of, and that has strong ink all along. Else 0."""
    places = start + way * np.arange(2, reach)
    inks = lookup(plot.strength, places + 1j * way * np.arange(-2, 3)[:, None], 0).max(axis=0)
    probability = plot.maps.at("whisker", places)
    length = int(np.argmin((probability > STEM_PROBABILITY) & (inks > GRID_LEVELS)))
    return length + 2.0 if length > 0.6 * plot.size and np.median(probability[:length]) > 0.5 else 0.0


def _is_grid(plot: Plot, sort: Sort, start: complex, end: complex) -> bool:
    """Whether a stem is only a grid line that runs on from its bar. The column network sees too little to tell."""
    if sort != "bar":  # the stem of a marker may be pale, and too short for the layout network
        return False
    stem, aside = np.linspace(start, end, 12), 1j * (end - start) / abs(end - start) * np.arange(-2, 3)[:, None]
    beyond = end + (end - start) / abs(end - start) * np.linspace(0.3, 1.2, 12) * plot.size
    own, further = (np.median(lookup(plot.strength, one + aside, 0).max(axis=0)) for one in (stem, beyond))
    ruled = plot.maps.at("grid", stem).max() > 0.5 and further > 0.4 * own
    return bool(plot.maps.at("whisker", stem).max() < 0.5 and (own < GRID_LEVELS or ruled))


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
    probability = (plot.maps.at("whisker", places) - plot.maps.at("grid", places)).mean(axis=0)
    ended = plot.maps.at("whisker_end", places[6] + 1j * plot.maps.px * np.arange(-50, 51)[:, None]).max(axis=0)
    return np.array(
        [xs[0] - 0.5 + at for at in ridge_tops(probability, CROSSING_PROBABILITY) if ended[int(at)] > END_PROBABILITY]
    )
