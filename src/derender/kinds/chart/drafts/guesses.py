"""A draft's values as guesses at places in the plot, and the marks that they are guesses at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from derender.kinds.chart.claims.layouts import data_rows, layouts
from derender.kinds.chart.claims.names import TOTALS, likeness, name_likeness, to_day
from derender.kinds.chart.structure import Axis, Chart, Series
from derender.scene.base import Array
from derender.scene.boxes import extent, middle
from derender.scene.matching import best_pairs
from derender.scene.model import Text
from derender.sources.sheets import decimal_marks, read_rows, to_number

ROUGH_Y, ROUGH_X = 0.05, 0.02  # of each axis: how far out a value that was read by eye may be
MOST_LAYOUTS = 24  # enough to reach the table under a second row of headings
FAR = 1.3  # in those reaches, from which a mark is another


class Guess(NamedTuple):
    series: str
    x: str
    y: float
    line: int | None


@dataclass(frozen=True, eq=False)
class Guesses:
    """A draft, on the axes of a chart."""

    all: Sequence[Guess]
    positions: Array  # the pixel of each along the x axis, or NaN
    chart: Chart

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(guess.series for guess in self.all))

    @cached_property
    def owners(self) -> Array:
        """The index of each one's series."""
        indices = {name: k for k, name in enumerate(self.names)}
        return np.array([indices[guess.series] for guess in self.all])

    @property
    def reach(self) -> tuple[float, float]:
        """Along x and along the values, in pixels. A category reaches halfway to the next."""
        x, y = self.chart.axes[:2]
        steps = np.diff(sorted(tick.at for tick in x.ticks)) if x.scale == "category" else None
        whole = extent(self.chart.frame, x.horizontal)
        across = ROUGH_X * whole + 1 if steps is None else float(np.median(steps)) / 2 if len(steps) else whole
        return max(across, 1), ROUGH_Y * extent(self.chart.frame, y.horizontal) + 1

    def heights(self, axis: Axis) -> Array:
        return np.array([pixel_on(axis, guess.y) for guess in self.all])

    def gaps(self, positions: Array, rises: Array) -> Array:
        """(guesses, marks), in reaches. `rises` are the pixels between their values."""
        aside = np.abs(self.positions[:, None] - positions) / self.reach[0]
        if self.chart.axes[0].scale == "category":  # a series has its own place in each
            aside = np.where(aside > 1.05, np.inf, 0.1 * aside)
        return np.asarray(np.nan_to_num(np.hypot(aside, rises / self.reach[1]), nan=np.inf, posinf=np.inf))

    def paired(self, gaps: Array, looks: Array) -> dict[int, int]:
        """A mark for each guess that has one. Those of a series are near their guesses, and alike in `looks`."""
        fits = np.where(gaps < FAR, 3 - np.minimum(gaps, FAR) ** 2 / 2, 0)
        pairs, owners = dict(best_pairs(fits)), self.owners
        for _ in range(2):
            tolls = np.zeros(fits.shape)
            for series in {owners[k] for k in pairs}:
                usual = np.median(looks[[mark for k, mark in pairs.items() if owners[k] == series]], axis=0)
                tolls[owners == series] = np.minimum(np.linalg.norm(looks - usual, axis=1), 3) / 2
            pairs = dict(best_pairs(np.where(fits > 0, fits - tolls, 0)))
        return pairs


def pixel_on(axis: Axis, value: float | None) -> float:
    return axis.pixel_of(value) if value is not None and axis.holds(value) else np.nan


class Pairing(NamedTuple):
    guesses: Guesses
    points: dict[int, tuple[int, int]]  # for each guess that a mark bears out, the indices of its series and point

    def hosts(self) -> dict[str, int]:
        """For each of the draft's series, the index of the chart's that most of it lies on."""
        votes = Counter((self.guesses.all[k].series, series) for k, (series, _) in self.points.items())
        found: dict[str, int] = {}
        for (name, series), _ in votes.most_common():
            if name not in found and series not in found.values():
                found[name] = series
        return found


def pair_draft(draft: str, chart: Chart, texts: Sequence[Text]) -> Pairing:
    """In the layout of the table that fits the chart best. A row of totals that the picture lacks is left out."""
    rows = data_rows(read_rows(draft))
    point = decimal_marks(cell for row in rows for cell in row.cells)[0]
    best, most = Pairing(Guesses([], np.zeros(0), chart), {}), (-1, -1, 0)
    added = [label for label in TOTALS if not any(label in text.text.casefold() for text in texts)]
    for layout in islice(layouts(rows), MOST_LAYOUTS):
        listed = [
            Guess(name.strip(), entry.x, number.value * number.factor, entry.line)
            for name, entries in layout.series.items()
            for entry in entries
            if entry.x.casefold() not in added and (number := to_number(entry.fields.get("y", ""), point))
        ]
        if not listed:
            continue
        guesses = Guesses(listed, _positions(listed, chart, texts, point), chart)
        found = Pairing(guesses, _on_slices(listed, chart) if chart.disc else _on_points(guesses))
        named = sum(
            any(likeness(x, tick.label) for axis in chart.axes[:1] for tick in axis.ticks)
            for x in {g.x for g in listed}
        )
        # Of two layouts that fit as well, the one with more values has taken a header of years for data.
        if (merit := (len(found.points), int(np.isfinite(guesses.positions).sum()) + named, -len(listed))) > most:
            best, most = found, merit
        if len(found.points) == len(listed) and named:
            break
    return best


def _positions(guesses: Sequence[Guess], chart: Chart, texts: Sequence[Text], point: str) -> Array:
    blanks = {name: count(1) for name in {guess.series for guess in guesses}}
    labels = [guess.x or " " * next(blanks[guess.series]) for guess in guesses]  # blank ones differ by their order
    if chart.disc:
        return np.full(len(labels), np.nan)
    axis = chart.axes[0]
    if axis.scale == "category":
        places = _categories(list(dict.fromkeys(labels)), axis, texts)
        return np.array([places.get(label, np.nan) for label in labels])
    numbers = (to_number(label, point) for label in labels)
    values = (
        [to_day(label, False) for label in labels]
        if axis.scale == "date"
        else [n and n.value * n.factor for n in numbers]
    )
    return np.array([pixel_on(axis, value) for value in values])


def _categories(labels: Sequence[str], axis: Axis, texts: Sequence[Text]) -> dict[str, float]:
    """By their words, and the rest by their order, or else by where the picture has those words."""
    ticks = sorted(axis.ticks, key=lambda tick: tick.at)
    likes = np.array([[likeness(label, tick.label) * bool(tick.label) for tick in ticks] for label in labels])
    pairs = dict(best_pairs(likes))
    if len(labels) == len(ticks):
        backwards = sum(i + j == len(ticks) - 1 for i, j in pairs.items()) > sum(i == j for i, j in pairs.items())
        rest = [j for j in range(len(ticks)) if j not in pairs.values()]
        pairs |= dict(
            zip((i for i in range(len(labels)) if i not in pairs), rest[:: -1 if backwards else 1], strict=True)
        )
    places = {labels[i]: ticks[j].at for i, j in pairs.items()}
    used = {ink for tick in ticks for ink in tick.ink}
    for label in (one for one in labels[: len(ticks) + 50] if one not in places):
        if len(written := [text for text in texts if text.id not in used and likeness(label, text.text) == 1]) == 1:
            places[label] = middle(written[0].box, axis.horizontal)
    return places


def _on_slices(guesses: Sequence[Guess], chart: Chart) -> dict[int, tuple[int, int]]:
    points = chart.series[0].points
    ours, theirs = np.array([point.y or 0 for point in points]), np.array([guess.y for guess in guesses])
    gaps = np.abs(theirs[:, None] / (theirs.sum() or 1) - ours / (ours.sum() or 1)) / ROUGH_Y
    likes = np.array([[likeness(guess.x, str(point.x)) for point in points] for guess in guesses])
    return {k: (0, j) for k, j in best_pairs(2 * likes + np.maximum(FAR - gaps, 0))}


def _on_points(guesses: Guesses) -> dict[int, tuple[int, int]]:
    chart, upright = guesses.chart, guesses.chart.axes[0].horizontal
    data = [
        (k, one, axis) for k, one in enumerate(chart.series) if one.role == "data" and (axis := chart.axis(one.y_axis))
    ]
    places = [(k, j) for k, one, _ in data for j in range(len(one.points))]
    if not places:
        return {}
    blocks = []
    for _, series, axis in data:
        heights = np.array([pixel_on(axis, point.y) for point in series.points])
        positions = np.array([point.at[not upright] for point in series.points])
        gaps = guesses.gaps(positions, guesses.heights(axis)[:, None] - heights)
        blocks.append(gaps + 0.6 * _misnamed(guesses, series)[:, None])
    looks = 2 * np.eye(len(chart.series))[[k for k, _ in places]]
    pairs = {k: places[j] for k, j in guesses.paired(np.hstack(blocks), looks).items()}
    for k, series, axis in (one for one in data if one[1].mark in ("line", "area") and not one[1].style.marker):
        # A plain line has no points of its own, so a guess may lie anywhere along it.
        xs, ys = np.array(sorted((point.at[not upright], pixel_on(axis, point.y)) for point in series.points)).T
        beside = np.abs(np.interp(guesses.positions, xs, ys, np.nan, np.nan) - guesses.heights(axis)) < guesses.reach[1]
        own = {guesses.all[i].series for i, (host, _) in pairs.items() if host == k}
        for i in (i for i in np.flatnonzero(beside).tolist() if i not in pairs and guesses.all[i].series in own):
            pairs[i] = k, int(np.abs(xs - guesses.positions[i]).argmin())
    return pairs


def _misnamed(guesses: Guesses, series: Series) -> Array:
    """For each guess, whether the series has the name of another of the draft's."""
    likes = np.array([name_likeness(name, series.name) * bool(series.name) for name in guesses.names])
    return np.asarray((likes < likes.max())[guesses.owners])
