"""One scale through the labels of an axis, by consensus, so that a misread label is outvoted."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from derender.kinds.chart.numbers import Number
from derender.scene.boxes import span
from derender.scene.model import Text

# A label's middle is this near its tick, in text heights. Glyphs are uneven, and signs pull it aside.
LABEL_SLACK = 0.45
LONG_RUN, ORDERED = 10, 0.62  # of more labels than this, at least this share of the steps go one way
# For a label at an end that was moved inward to fit, and for any other that is off its tick or was rounded.
FLUSH_VOTE, SHIFTED_VOTE = 0.8, 0.45
REVERSED_PRICE = 0.5  # in votes; minus signs are missed more often than an axis runs backward


@dataclass(frozen=True, eq=False)
class Label:
    text: Text
    at: float  # along the axis
    meanings: Sequence[Number]


@dataclass(frozen=True)
class Line:
    """pixel = start + slope * value, where a log scale's value is its logarithm."""

    log: bool
    start: float
    slope: float
    sign: int = 1  # -1 for a log scale of negative numbers

    def pixel(self, value: float) -> float:
        if self.log and self.sign * value <= 0:
            return math.inf
        return self.start + self.slope * (math.log10(abs(value)) if self.log else value)

    def value(self, pixel: float) -> float:
        level = (pixel - self.start) / self.slope
        return self.sign * 10 ** min(level, 300) if self.log else level


@dataclass(frozen=True, eq=False)
class Vote:
    label: Label
    number: Number
    value: float  # the number's, unless that was rounded
    weight: float = 1.0

    @property
    def centred(self) -> bool:
        """Whether the label's middle is its tick, so that it may be measured from."""
        return self.weight == 1


@dataclass(frozen=True, eq=False)
class Fit:
    line: Line
    votes: list[Vote]
    reversed: bool  # whether its values fall to the right or upward

    @cached_property
    def score(self) -> float:
        """The labels that agree, less for each liberty taken with one, and less again if the steps are not regular."""
        votes = sum(vote.weight - vote.number.doubt for vote in self.votes)
        powers = all(vote.number.step == 0 for vote in self.votes)
        return (
            votes * (0.4 + 0.6 * self.regularity)
            + self.line.log * (0.2 if powers else -0.2)
            - REVERSED_PRICE * (self.reversed and len(self.votes) > 2)
        )

    @property
    def stray(self) -> float:
        """The mean distance of its labels from their places, in pixels."""
        return float(np.mean([abs(self.line.pixel(vote.value) - vote.label.at) for vote in self.votes]))

    @cached_property
    def regularity(self) -> float:
        """Ticks are a whole number of steps apart, or on a log axis at round numbers. Printed values are not."""
        values = np.array([vote.value for vote in self.votes])
        if self.line.log:
            values = np.abs(values)
            leads = values / 10 ** np.floor(np.log10(values) + 1e-9)
            ratios = np.abs(np.diff(np.log(values)))
            even = np.ptp(ratios) < 0.01 and not any(vote.number.doubt for vote in self.votes)
            return max(float(np.mean(np.abs(2 * leads - np.rint(2 * leads)) < 1e-6)), float(even))
        steps = np.abs(np.diff(values))
        counts = steps / np.sort(steps)[(len(steps) - 1) // 2]
        return float(np.mean((np.abs(counts - np.rint(counts)) < 0.04) & (counts > 0.9) & (counts < 4.1)))


def fit_line(values: Sequence[float], pixels: Sequence[float], log: bool) -> Line | None:
    levels = np.log10(np.abs(values)) if log else np.array(values, float)
    spread = levels - levels.mean()
    power = float(spread @ spread)
    slope = float(spread @ np.array(pixels)) / power if 0 < power < math.inf else 0.0
    return (
        Line(log, float(np.mean(pixels)) - slope * float(levels.mean()), slope, -1 if log and values[0] < 0 else 1)
        if slope
        else None
    )


def consensus(labels: Sequence[Label], horizontal: bool, scales: Sequence[bool] = (False, True)) -> Fit | None:
    """The scale that most labels agree on. `labels` are in order along the axis, and `scales` says which are log."""
    count, rises = len(labels), np.diff([one.meanings[0].value for one in labels if one.meanings])
    if len(rises) > LONG_RUN and max(np.mean(rises > 0), np.mean(rises < 0)) < ORDERED:  # a column of a table
        return None
    starts = range(0, count, 1 + count // 10)
    pairs = {(i, j) for i in starts for j in (i + 1, i + 2, (i + count) // 2, count - 2, count - 1) if i < j < count}
    best: Fit | None = None
    for (i, j), log in product(sorted(pairs, key=lambda pair: pair[0] - pair[1]), scales):
        for a, b in product(labels[i].meanings[:3], labels[j].meanings[:3]):
            usable = a.value != b.value and labels[j].at - labels[i].at > 4 and not (log and a.value * b.value <= 0)
            line = fit_line([a.value, b.value], [labels[i].at, labels[j].at], log) if usable else None
            fit = line and polled(line, labels, horizontal)
            if fit and (best is None or fit.score > best.score + 1e-9):
                best = fit
        if (
            best
            and best.score >= count - 0.01 - REVERSED_PRICE * best.reversed
            and best.stray < 1
            and log == scales[-1]
        ):
            break
    return best and refitted(best, labels, horizontal)


def refitted(fit: Fit, labels: Sequence[Label], horizontal: bool) -> Fit:
    votes = measurable(fit, horizontal)
    line = fit_line([vote.value for vote in votes], [vote.label.at for vote in votes], fit.line.log)
    again = line and polled(line, labels, horizontal)
    return again if again and len(again.votes) >= len(fit.votes) else fit


def measurable(fit: Fit, horizontal: bool) -> list[Vote]:
    """The votes whose labels are centred on their ticks. Some programs shift the end labels inward."""
    centred, inner = [vote for vote in fit.votes if vote.centred], fit.votes[1:-1]
    line = (
        fit_line([vote.value for vote in inner], [vote.label.at for vote in inner], fit.line.log)
        if len(inner) > 1
        else None
    )
    if line is None or not horizontal or not all(vote.centred for vote in inner):
        return centred
    first, last = fit.votes[0], fit.votes[-1]
    shifts = first.label.at - line.pixel(first.value), line.pixel(last.value) - last.label.at
    return [vote for vote in centred if not ((vote is first and shifts[0] > 1.5) or (vote is last and shifts[1] > 1.5))]


def polled(line: Line, labels: Sequence[Label], horizontal: bool) -> Fit | None:
    """The labels that agree with a scale, one for each value."""
    votes: dict[float, Vote] = {}
    step = abs(line.value(labels[-1].at) - line.value(labels[0].at)) / (len(labels) - 1)
    for index, label in enumerate(labels):
        at_end = index in (0, len(labels) - 1)
        vote = next(filter(None, (_vote(line, label, one, horizontal, at_end, step) for one in label.meanings)), None)
        if vote and (vote.number.value not in votes or vote.number.doubt < votes[vote.number.value].number.doubt):
            votes[vote.number.value] = vote
    if sum(vote.centred for vote in votes.values()) < 2:
        return None
    return Fit(line, sorted(votes.values(), key=lambda vote: vote.label.at), (line.slope * line.sign < 0) == horizontal)


def _vote(line: Line, label: Label, number: Number, horizontal: bool, at_end: bool, step: float) -> Vote | None:
    pixel, size = line.pixel(number.value), label.text.height
    if abs(pixel - label.at) <= max(2.0, LABEL_SLACK * size):
        return Vote(label, number, number.value)
    low, high = span(label.text.box, horizontal)
    if low - 0.3 * size <= pixel <= high + 0.3 * size and (at_end or abs(pixel - label.at) <= 0.75 * size):
        return Vote(label, number, number.value, FLUSH_VOTE if at_end and horizontal else SHIFTED_VOTE)
    meant = line.value(label.at)
    if not line.log and 0 < number.step < 0.5 * step and abs(meant - number.value) <= 0.65 * number.step:
        half = number.value + math.copysign(number.step / 2, meant - number.value)
        if abs(line.pixel(half) - label.at) <= LABEL_SLACK * size and not number.doubt:
            return Vote(label, number, half, SHIFTED_VOTE)  # 1.25 printed as 1.3
    return None
