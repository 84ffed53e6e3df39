"""Random data for each type of chart, kept inside its axes and clear of what would hide it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from derender.kinds.chart.structure import ChartType, Mark
from derender.kinds.chart.truth import TruePoint
from derender.lab.generate.chart import looks, scales
from derender.lab.generate.chart.looks import Look
from derender.lab.generate.chart.plan import DASHES, MARKERS, Plan, Trace
from derender.lab.generate.chart.scales import BREAK, Axis

CURVE_SAMPLES = 160
# All of these are shares of an axis's length.
FLOOR, CEILING, CEILING_UNDER_LEGEND = 0.1, 0.86, 0.6
SHORTEST_BAR = 0.04
LINES_APART = 0.07  # at a vertex, so that no marker or name hides another
MARKERS_APART = {False: 0.05, True: 0.012}  # in a sparse scatter plot, and in a dense one
TRIES = 60


@dataclass
class Dealer:
    rng: Random
    features: frozenset[str]
    look: Look

    def has(self, *features: str) -> bool:
        return not self.features.isdisjoint(features)

    @property
    def ceiling(self) -> float:
        return CEILING_UNDER_LEGEND if self.has("legend_inside") else CEILING

    def names(self, most: int) -> list[str]:
        if not self.has("multiple", "stacked", "diverging"):
            return [""]
        most = 2 if self.has("diverging", "twin") else min(most, 3) if self.has("grey", "legend_inside") else most
        return looks.pick(self.rng, looks.SERIES, self.rng.randint(2, most))

    def categories(self, most: int) -> Axis:
        long = self.has("wrapped") or (self.has("rotated", "horizontal") and self.rng.random() < 0.4)
        names = looks.pick(self.rng, looks.LONG_LABELS if long else looks.LABELS, self.rng.randint(3, most))
        return scales.categories([name.replace(" ", "\n") for name in names[:5]] if self.has("wrapped") else names)

    def values(self, from_zero: bool) -> Axis:
        return scales.logarithmic(self.rng) if self.has("log") else scales.linear(self.rng, self.features, from_zero)

    def point(self, x: float, share: float, y: Axis) -> TruePoint:
        if not self.has("errors", "one_sided"):
            return TruePoint(x=x, y=y.at(share))
        reach = self.rng.uniform(0.04, 0.08)
        low = None if self.has("one_sided") else y.at(share - reach)
        return TruePoint(x=x, y=y.at(share), low=low, high=y.at(share + reach))

    def trace(self, index: int, name: str, mark: Mark, points: list[TruePoint], y: Axis) -> Trace:
        base = y.ends[0] if y.scale == "log" else 0.0
        # Without colour, dashes and markers are all that tell series apart.
        dashed = mark == "line" and (self.has("dashed") or (self.has("grey") and not self.has("markers")))
        marked = mark == "scatter" or (mark == "line" and self.has("markers"))
        marker = MARKERS[index if self.has("markers", "grey") else 0] if marked else None
        colour = self.look.ink if self.has("grey") and mark in ("line", "scatter") else self.look.colours[index]
        dash = DASHES[index if name else int(self.has("dashed"))] if dashed else ()
        return Trace(name, mark, colour, tuple(points), y, (base,) * len(points), marker, dash)

    def walk(self, count: int, others: list[list[float]]) -> list[float]:
        shares: list[float] = []
        for k in range(count):
            for attempt in range(TRIES):
                share = self.rng.gauss(shares[-1], 0.1 + attempt / 200) if shares else self.rng.random()
                share = min(max(share, FLOOR + self.rng.random() / 20), self.ceiling - self.rng.random() / 20)
                if all(abs(share - other[k]) >= LINES_APART for other in others):
                    break
            shares.append(share)
        return shares

    def along(self) -> tuple[Axis, list[float]]:
        """The x axis of lines or areas, and where their vertices are."""
        if self.has("dates"):
            return scales.dated(self.rng)
        if not self.has("numeric", "smooth", "loop"):
            x = self.categories(6 if self.has("printed") else 12)
            return x, list(x.ticks)
        x = scales.linear(self.rng, from_zero=False)
        count = CURVE_SAMPLES if self.has("smooth", "loop") else (len(x.ticks) - 1) * (1 if self.has("printed") else 2)
        return x, [float(f"{x.ends[0] + k * (x.ends[1] - x.ends[0]) / count:.8g}") for k in range(count + 1)]

    def piles(self, names: list[str], mark: Mark, xs: list[float], y: Axis) -> list[Trace]:
        traces: list[Trace] = []
        tops, room = [0.0] * len(xs), self.ceiling / len(names)
        for index, name in enumerate(names):
            points = [TruePoint(x=x, y=y.at(self.rng.uniform(0.4, 1) * room)) for x in xs]
            traces.append(replace(self.trace(index, name, mark, points, y), bases=tuple(tops)))
            tops = [top + point.y for top, point in zip(tops, points, strict=True)]
        return traces


Dealt = tuple[Axis, list[Trace]]


def _bars(deal: Dealer) -> Dealt:
    names, y = deal.names(2 if deal.has("printed") and not deal.has("stacked") else 4), deal.values(from_zero=True)
    crowded = len(names) > 1 and not deal.has("stacked", "diverging")
    x = deal.categories((4 if crowded else 7) if deal.has("printed") else 6 if crowded else 10)
    if deal.has("stacked"):
        return x, deal.piles(names, "bar", list(x.ticks), y)
    zero = -y.ends[0] / (y.ends[1] - y.ends[0])

    def share(index: int) -> float:
        if deal.has("diverging"):
            return deal.rng.uniform(0.58, CEILING) if index else deal.rng.uniform(FLOOR, 0.42)
        while True:
            share = deal.rng.uniform(FLOOR + 0.03, deal.ceiling)
            if abs(share - zero) > SHORTEST_BAR and not (y.gap and BREAK[0] - 0.04 < share < BREAK[1] + 0.04):
                return share

    rows = [[deal.point(at, share(index), y) for at in x.ticks] for index in range(len(names))]
    return x, [deal.trace(index, name, "bar", rows[index], y) for index, name in enumerate(names)]


def _histogram(deal: Dealer) -> Dealt:
    x, y = scales.linear(deal.rng, from_zero=False), deal.values(from_zero=True)
    count, peak, spread = (
        (len(x.ticks) - 1) * deal.rng.choice((2, 4)),
        deal.rng.uniform(0.3, 0.7),
        deal.rng.uniform(0.15, 0.3),
    )
    edges = [float(f"{x.ends[0] + k * (x.ends[1] - x.ends[0]) / count:.8g}") for k in range(count + 1)]
    points = []
    for k, (low, high) in enumerate(pairwise(edges)):
        share = SHORTEST_BAR + deal.rng.uniform(0.6, 0.85) * math.exp(-(((k / count - peak) / spread) ** 2) / 2)
        points.append(TruePoint(x=(low + high) / 2, y=y.at(share), x_low=low, x_high=high))
    return x, [deal.trace(0, "", "bar", points, y)]


def _lines(deal: Dealer) -> Dealt:
    names, y = deal.names(2 if deal.has("printed", "errors", "loop") else 4), deal.values(from_zero=False)
    x, xs = deal.along()
    traces, taken = [], list[list[float]]()
    for index, name in enumerate(names):
        if deal.has("twin") and index:
            y = scales.linear(deal.rng, from_zero=False)
        if deal.has("loop"):
            points = _loop(deal, x, y, (index + 0.5) / len(names), 0.4 / len(names))
        elif deal.has("smooth"):
            points = _curve(deal, xs, y, (index + 0.5) / len(names))
        else:
            taken.append(deal.walk(len(xs), taken))
            points = [deal.point(at, share, y) for at, share in zip(xs, taken[-1], strict=True)]
        traces.append(deal.trace(index, name, "line", points, y))
    return _padded(x), traces


def _padded(x: Axis) -> Axis:
    """With room for a marker at each end."""
    pad = 0 if x.scale == "category" else 0.04 * (x.ends[1] - x.ends[0])
    return replace(x, ends=(x.ends[0] - pad, x.ends[1] + pad))


def _curve(deal: Dealer, xs: list[float], y: Axis, end: float) -> list[TruePoint]:
    """A dying wave, which ends at its own height."""
    start, waves, phase = deal.rng.uniform(0.25, 0.75), deal.rng.uniform(3, 11), deal.rng.uniform(0, 6)
    fine, points = replace(y, places=y.places + 3), []
    for k, x in enumerate(xs):
        t = k / (len(xs) - 1)
        share = FLOOR + (deal.ceiling - FLOOR) * (end * t + (1 - t) * (start + 0.25 * math.sin(waves * t + phase)))
        points.append(
            TruePoint(x=x, y=y.ends[0] * (y.ends[1] / y.ends[0]) ** share if y.scale == "log" else fine.at(share))
        )
    return points


def _loop(deal: Dealer, x: Axis, y: Axis, middle: float, reach: float) -> list[TruePoint]:
    x, y, lag = replace(x, places=x.places + 3), replace(y, places=y.places + 3), deal.rng.uniform(0.6, 1.3)
    turns = [math.tau * k / CURVE_SAMPLES for k in range(CURVE_SAMPLES + 1)]
    height = (deal.ceiling - FLOOR) / 2
    return [
        TruePoint(x=x.at(middle + reach * math.cos(t)), y=y.at(FLOOR + height * (1 + math.cos(t - lag)))) for t in turns
    ]


def _areas(deal: Dealer) -> Dealt:
    names, y = deal.names(4 if deal.has("stacked") else 2), deal.values(from_zero=True)
    x, xs = deal.along()
    if deal.has("stacked"):
        return x, deal.piles(names, "area", xs, y)
    traces, taken = [], [deal.walk(len(xs), [])]
    if len(names) > 1:
        first, second = taken = [taken[0], deal.walk(len(xs), taken)]
        # They must cross, since an area that stays under another looks like a part of a stack.
        if (first[0] < second[0]) == (first[-1] < second[-1]):
            first[-1], second[-1] = second[-1], first[-1]
    for index, name in enumerate(names):
        points = [deal.point(at, share, y) for at, share in zip(xs, taken[index], strict=True)]
        traces.append(deal.trace(index, name, "area", points, y))
    return x, traces


def _scatter(deal: Dealer) -> Dealt:
    rng, names, y = deal.rng, deal.names(3), deal.values(from_zero=False)
    x = scales.logarithmic(rng) if deal.has("log_x") else scales.linear(rng, from_zero=False)
    whiskered = deal.has("errors", "x_errors")
    apart = 0.17 if whiskered else MARKERS_APART[deal.has("dense")]
    count = (rng.randint(90, 180) if deal.has("dense") else 9 if whiskered else rng.randint(12, 36)) // len(names)
    traces, taken = [], list[complex]()
    for index, name in enumerate(names):
        points, slope = list[TruePoint](), rng.uniform(-0.6, 0.6)
        for _ in range(count * TRIES):
            u = rng.uniform(0.08, 0.92)
            v = FLOOR + (deal.ceiling - FLOOR) * rng.gauss(0.5 + slope * (u - 0.5), 0.2)
            if len(points) < count and FLOOR < v < deal.ceiling and all(abs(complex(u, v) - z) > apart for z in taken):
                taken.append(complex(u, v))
                reach = rng.uniform(0.03, 0.06)
                ends = {"x_low": x.at(u - reach), "x_high": x.at(u + reach)} if deal.has("x_errors") else {}
                points.append(deal.point(x.at(u), v, y).model_copy(update=ends))
        traces.append(deal.trace(index, name, "scatter", sorted(points, key=lambda point: float(point.x)), y))
    return x, traces


def _pie(deal: Dealer) -> Dealt:
    """Its values are shares in per cent, which is all that a pie without printed values shows."""
    x, y = deal.categories(6), Axis("linear", (0, 100), (0, 100), numbers="percent")
    weights, places = [deal.rng.uniform(1, 3.2) for _ in x.ticks], deal.rng.choice((0, 1))
    shares = [round(100 * weight / sum(weights), places) for weight in weights[:-1]]
    points = [TruePoint(x=k, y=share) for k, share in enumerate([*shares, round(100 - sum(shares), places)])]
    return x, [deal.trace(0, "", "pie", points, y)]


def _boxes(deal: Dealer) -> Dealt:
    x, y, points = deal.categories(6), deal.values(from_zero=False), []
    for at in x.ticks:
        median = deal.rng.uniform(0.35, 0.65)
        q1, q3 = median - deal.rng.uniform(0.04, 0.14), median + deal.rng.uniform(0.04, 0.14)
        low, high = q1 - deal.rng.uniform(0.05, 0.17), q3 + deal.rng.uniform(0.05, 0.17)
        points.append(TruePoint(x=at, y=y.at(median), low=y.at(low), high=y.at(high), q1=y.at(q1), q3=y.at(q3)))
    return x, [deal.trace(0, "", "box", points, y)]


def _combination(deal: Dealer) -> Dealt:
    x, (bars, *_) = _bars(deal)
    names, y = looks.pick(deal.rng, looks.SERIES, 2), scales.linear(deal.rng) if deal.has("twin") else bars.y
    points = [deal.point(at, share, y) for at, share in zip(x.ticks, deal.walk(len(x.ticks), []), strict=True)]
    return x, [replace(bars, name=names[0]), deal.trace(1, names[1], "line", points, y)]


DEALS: dict[ChartType, Callable[[Dealer], Dealt]] = {
    "bar": _bars, "histogram": _histogram, "line": _lines, "area": _areas, "scatter": _scatter, "pie": _pie,
    "box": _boxes, "combination": _combination,
}  # fmt: skip


def make_plan(rng: Random, type: ChartType, features: frozenset[str]) -> Plan:
    look = looks.choose_look(rng, features)
    x, traces = DEALS[type](Dealer(rng, features, look))
    title = rng.choice(looks.TITLES) if rng.random() < 0.6 else ""
    x_title = rng.choice(looks.X_TITLES) if x.scale in ("linear", "log") and rng.random() < 0.8 else ""
    first, second = rng.sample(looks.Y_TITLES, 2)
    # With two value axes, their titles are all that says which series belongs to which.
    y_titles = (traces[0].name, traces[1].name) if "twin" in features else (first if rng.random() < 0.7 else "", second)
    room = (look.size[0] - 20 * look.font_px) / len(x.ticks)
    crowded = "horizontal" not in features and max(looks.text_width(text, look) for text in x.labels) > 0.9 * room
    angle = rng.choice((30, 45, 45, 90)) if "rotated" in features or (crowded and "wrapped" not in features) else 0
    return Plan(type, features, look, x, tuple(traces), title, x_title, y_titles, angle)
