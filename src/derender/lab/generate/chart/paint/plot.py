"""The plot area that marks are painted in, and the parts that several sorts of chart share."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from random import Random

import numpy as np

from derender.lab.generate.chart.paint import words
from derender.lab.generate.chart.paint.sheet import Brush, Font, Pen, Sheet, Summary, Symbol
from derender.lab.generate.chart.paint.styles import Look, Theme, mix, pick_looks
from derender.scene.base import Array, Box


def _swarm(levels: Array, room: float) -> Array:
    """Offsets that set dots at about one level side by side. All is in widths of a dot."""
    offsets, rows = np.zeros(len(levels)), np.floor(levels - levels.min())
    for row in np.unique(rows):
        count = np.count_nonzero(rows == row)
        offsets[rows == row] = np.linspace(-0.5, 0.5, count) * min(1.1 * (count - 1), room)
    return offsets


@dataclass
class Plot:
    """`u` runs from 0 to 1 along the independent axis, and `v` along the values. On a `level` plot, `v` runs right."""

    sheet: Sheet
    rng: Random
    theme: Theme
    box: Box
    level: bool
    slots: list[float]  # the u of each category, if there are any
    looks: list[Look]
    gutter: float = 0.0  # free room between the plot and the labels of its rows
    key: str = "patch"  # how a legend shows a series: patch, marker, line or both
    ends: list[complex] = field(default_factory=list)  # where each line ends, for a name to stand

    def __post_init__(self) -> None:
        self.random = np.random.default_rng(self.rng.getrandbits(32))
        self.habit = self.random.uniform(size=2)  # choices that hold for all the marks of a plot
        x0, y0, x1, y1 = self.box
        self.origin = complex(x0, y0 if self.level else y1)
        self.along, self.up = (1j * (y1 - y0), complex(x1 - x0)) if self.level else (complex(x1 - x0), 1j * (y0 - y1))

    def at(self, u: float, v: float) -> complex:
        return self.origin + u * self.along + v * self.up

    def path(self, us: Array, vs: Array) -> Array:
        return self.origin + us * self.along + vs * self.up

    def rectangle(self, u0: float, u1: float, v0: float, v1: float) -> list[complex]:
        return [self.at(u0, v0), self.at(u1, v0), self.at(u1, v1), self.at(u0, v1)]

    @property
    def pitch(self) -> float:
        """From one category to the next."""
        return self.slots[1] - self.slots[0] if len(self.slots) > 1 else 0.6

    def lanes(self, count: int, share: float, gap: float = 0.0) -> tuple[list[float], float]:
        """The offsets of `count` marks side by side in a `share` of a category, and the width of each."""
        step = self.pitch * share / count
        return [(k - (count - 1) / 2) * step for k in range(count)], step * (1 - gap)

    def whisker(self, centre: complex, ends: list[complex], pen: Pen, cap: float) -> None:
        """An error bar from `centre` to each end. `cap` is half the width of its caps."""
        for end in ends:
            if abs(end - centre) < 1:
                continue
            self.sheet.stroke([centre, end], pen, "whisker")
            self.sheet.labels.peak("whisker_end", end)
            self.sheet.take([centre, end])
            self.sheet.stems.setdefault(centre, []).append(end)
            if cap:
                across = 1j * cap * (end - centre) / abs(end - centre)
                self.sheet.stroke([end - across, end + across], replace(pen, dash=()), "whisker")

    def points(self, centres: Array, symbol: Symbol) -> None:
        """Markers of data."""
        self.sheet.markers(centres, symbol)
        self.sheet.summaries += [Summary("marker", at, self.up, symbol.size) for at in centres.tolist()]

    def sample(self, mean: float, error: float, count: int) -> Array:
        """Observations with that mean, of which `error` is the standard deviation or the standard error."""
        draws = self.random.normal(size=count)
        draws = np.exp(0.7 * draws) if self.rng.random() < 0.3 else draws
        spread = error * (count**0.5 if self.habit[0] < 0.5 and error * count**0.5 < 0.3 else 1)
        return np.asarray(mean + spread * (draws - draws.mean()) / draws.std(ddof=1))

    def dots(self, symbol: Symbol, u: float, width: float, vs: Array) -> float:
        """The observations behind a summary: jittered, side by side, in a column or in a swarm. Gives the highest."""
        vs, size, layout = np.clip(vs, 0.002, 0.99), symbol.size / abs(self.along), self.habit[1]
        if layout < 0.27:
            offsets = width * self.random.uniform(-0.4, 0.4, len(vs))
        elif layout < 0.42:
            offsets = width * np.linspace(-0.35, 0.35, len(vs))
        else:
            offsets = _swarm(vs * abs(self.up) / symbol.size, width / size * (layout > 0.52)) * size
        self.sheet.markers(self.path(u + offsets * (len(vs) > 1), vs), symbol, "individual")
        return float(vs.max())

    def dot_symbol(self, look: Look, black: bool, width: float) -> Symbol:
        size = max(2.5, min(look.symbol.size, 0.45 * width * abs(self.along), 0.9 * self.theme.em))
        if black:
            return Symbol("circle", size, Brush(self.theme.ink), None)
        edge = Pen(mix(look.colour, self.theme.ink, 0.5), 0.6) if size % 1 < 0.5 else None
        return replace(look.symbol, size=size, pen=look.symbol.pen or edge)

    def places(self, offsets: list[float]) -> Iterator[tuple[int, int, float, Look]]:
        """The category, series, `u` and look of each mark. A lone series may have a look for each category."""
        varied = len(self.looks) == 1 and len(self.slots) < 12 and self.rng.random() < (0.2 if self.theme.web else 0.5)
        own = pick_looks(self.rng, self.theme, len(self.slots), filled=True) if varied else []
        for index, slot in enumerate(self.slots):
            for series, offset in enumerate(offsets):
                yield index, series, slot + offset, own[index] if varied else self.looks[series]

    def curve(self, path: Array, pen: Pen, fitted: bool = False) -> None:
        self.sheet.stroke(path, pen, "line")
        self.sheet.labels.describe(path, fitted=fitted)
        for pair in pairwise(path[:: max(1, len(path) // 16)].tolist()):
            self.sheet.take(pair)

    def value_font(self) -> Font:
        font = self.theme.font
        colour = self.rng.choice((font.colour, (20, 20, 20))) if sum(self.theme.page) > 380 else font.colour
        return replace(
            font, em=max(6.5, font.em * self.rng.uniform(0.85, 1.1)), colour=colour, bold=self.rng.random() < 0.5
        )

    def beyond(self, text: str, at: complex, font: Font, value: bool, way: int = 1) -> None:
        """A printed value or a sign of significance, just past the end of a mark."""
        step = way * self.up / abs(self.up) * font.em * (0.35 if self.level else 0.75)
        self.sheet.write(text, at + step, font, "value" if value else "sign", (1 - way) / 2 if self.level else 0.5)

    def significance(self, tops: list[tuple[float, float]]) -> None:
        """Letters or stars over marks whose tops are at (u, v), or brackets that join them."""
        rng, font = self.rng, replace(self.theme.font, em=max(7, self.theme.em * self.rng.uniform(0.8, 1.4)))
        signs, sort = rng.choice(words.SIGNS).split(), rng.random()
        signs = ["P=0.009", "p<0.05", "P<0.001"] if self.level and rng.random() < 0.4 else signs
        if rng.random() < 0.3 and signs[0] == "*":  # large stars
            font, signs = replace(font, em=min(1.6 * font.em, 26)), ["*", "*", "**"]
        if sort < 0.1 and signs[0] == "*" and not self.level:  # turned, as they are over narrow bars
            for u, v in rng.sample(tops, max(1, len(tops) // 2)):
                self.sheet.write(rng.choice(signs), self.at(u, v) + font.em * (0.2 - 0.3j), font, "sign", 0, -90)
        elif sort < 0.38:
            for u, v in rng.sample(tops, max(1, round(len(tops) * rng.choice((1, 1, 0.5))))):
                self.beyond(rng.choice(signs), self.at(u, v + rng.uniform(0, 0.03)), font, value=False)
        elif sort < 0.72 and len(tops) > 1 and not self.level:
            height, step = max(v for _, v in tops), 1.3 * self.theme.em / abs(self.up)
            pen, drop = (
                Pen(self.theme.ink, self.theme.rule * rng.uniform(0.6, 1.2)),
                rng.choice((0, 0.25, 0.4, 9, 9, 30)),
            )
            clear = step * rng.uniform(0.05, 0.5)
            for _ in range(rng.randint(1, 5)):
                (u0, v0), (u1, v1) = rng.sample(tops, 2)
                height += step
                if height > 1.15:
                    break
                feet = (max(height - drop * step, v + clear) for v in (v0, v1))
                path = [self.at(u0, next(feet)), self.at(u0, height), self.at(u1, height), self.at(u1, next(feet))]
                self.sheet.stroke(path, pen)
                self.sheet.labels.line("annotation", path, width=4)
                sign = rng.choice(signs if signs[0] == "*" else words.SIGNS[0].split())
                self.beyond(sign, self.at((u0 + u1) / 2, height - step / 5), font, value=False)
