"""What goes into a generated document: charts with their data, and prose."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random
from typing import Literal, NamedTuple

from derender.kinds.chart.structure import Chart
from derender.pipeline.reading import Reading

Sort = Literal["bar", "line", "scatter"]
SORTS: tuple[Sort, ...] = ("bar", "line", "scatter")
TOP = 100  # every value axis runs from 0 to this, and a scatter plot's x axis too
_WORDS = "the yield of each plot was weighed after drying and then compared with that of earlier seasons in a table"


class Plot(NamedTuple):
    sort: Sort
    caption: str  # without its number
    xs: Sequence[str | float]
    series: dict[str, list[float]]


def make_plots(seed: int, count: int) -> list[Plot]:
    rng = Random(seed)
    return [_plot(SORTS[(seed + k) % len(SORTS)], rng) for k in range(count)]


def _plot(sort: Sort, rng: Random) -> Plot:
    def values(count: int, low: float = 8, high: float = 92) -> list[float]:
        return [round(rng.uniform(low, high), 3) for _ in range(count)]

    caption = f"{prose(rng, rng.choice((4, 9, 24))).capitalize()}."
    if sort == "bar":
        return Plot(sort, caption, ["Oats", "Rye", "Maize", "Beans"], {"North": values(4), "South": values(4)})
    if sort == "line":
        return Plot(sort, caption, [float(x) for x in range(0, 11)], {"Wet": values(11, 45), "Dry": values(11, 8, 60)})
    xs, ys = values(24), values(24)
    # Two lie under the first, where no picture shows them. LibreOffice may drop a point just beside the one before it.
    xs, ys = [*xs[:-1], xs[0], xs[-1], xs[0] + 0.05], [*ys[:-1], ys[0] + 0.04, ys[-1], ys[0]]
    return Plot(sort, caption, xs, {"": ys})


def prose(rng: Random, words: int) -> str:
    return " ".join(rng.choices(_WORDS.split(), k=words))


def worst_error(plot: Plot, reading: Reading) -> float:
    """The largest error of any value, as a share of its axis. It is infinite if a point is missing or extra."""
    chart = reading.structure
    if not isinstance(chart, Chart) or len(chart.series) != len(plot.series):
        return math.inf
    errors = []
    for name, ys in plot.series.items():
        points = next((one.points for one in chart.series if one.name == name or not name), ())
        if len(points) != len(ys):
            return math.inf
        for x, y in zip(plot.xs, ys, strict=True):
            errors.append(min(max(_apart(x, p.x), abs(y - (p.y or 0))) for p in points) / TOP)
    return max(errors)


def _apart(true: str | float, read: str | float) -> float:
    if isinstance(true, str) or isinstance(read, str):
        return 0 if read in (true, f"{true:g}" if isinstance(true, float) else true) else math.inf
    return abs(true - read)
