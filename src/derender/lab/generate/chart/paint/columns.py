"""Strips through the marks of painted figures, as the column network sees them, with the true place of each part."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

import numpy as np

from derender.kinds.chart.detect.column import CHANNELS, ROW_EDGES, Column
from derender.lab.degrade import degrade
from derender.lab.generate.chart.paint.figure import paint_sheet
from derender.lab.generate.chart.paint.sheet import Sheet, Summary
from derender.lab.generate.chart.paint.styles import log_uniform
from derender.scene.base import Array

FIGURE_SIZES = ((352, 288), (320, 352), (416, 256), (384, 448))
SORT_WEIGHTS = {"bars": 34, "means": 20, "boxes": 19, "lines": 17, "scatter": 7, "forest": 3}
MOST_COLUMNS = 10  # of one figure
BARE = 0.25  # the share that is kept of figures with no whiskers
ASTRAY = 0.2  # the share of bars, means and medians that the reader is taken to have misplaced
ABSENT = -1.0  # the row of a part that is not drawn


def _parts(sheet: Sheet, mark: Summary, way: complex) -> dict[str, complex]:
    def end(start: complex, sign: int) -> list[complex]:
        return [one for one in sheet.stems.get(start, ()) if sign * ((one - start) / way).real > 0.9 * abs(one - start)]

    q1, q3 = mark.hinges or (mark.at, mark.at)
    found = {"value": [mark.at], "low": end(q1, -1), "high": end(q3, 1)}
    found |= {"q1": [q1], "q3": [q3]} if mark.hinges else {}
    return {name: complex(sheet.labels.pixels(some)[0]) for name, some in found.items() if some}


def paint_columns(rng: Random) -> Iterator[tuple[Array, Array]]:
    """Strips of one figure. With each, the row of every channel: ABSENT, or NaN where it means nothing."""
    name, size = rng.choices(list(SORT_WEIGHTS), list(SORT_WEIGHTS.values()))[0], rng.choice(FIGURE_SIZES)
    sheet, theme = paint_sheet(rng, size, name, log_uniform(rng, 0.8, 1.3), papers=True)
    if not sheet.stems and rng.random() > BARE:
        return
    pixels = degrade(sheet.pixels, rng, theme.em)
    ground = np.median(pixels[::12, ::12].reshape(-1, 3), axis=0)
    ground = ground if np.abs(ground - theme.panel).max() < 35 else np.array(theme.panel, float)
    for mark in rng.sample(sheet.summaries, min(MOST_COLUMNS, len(sheet.summaries))):
        turn = rng.choice((1, 1, 1, 1, -1, 1j, -1j) if name == "scatter" else (1, 1, -1)) if mark.sort != "bar" else 1
        way = turn * mark.axis / abs(mark.axis)
        parts = _parts(sheet, mark._replace(hinges=mark.hinges[:: int(turn.real) or 1]), way)
        if not all(0 < at.real < size[0] and 0 < at.imag < size[1] for at in parts.values()):
            continue
        reach, slip = abs(mark.axis) * rng.uniform(0.9, 1.2), rng.gauss(0, 0.5)
        if mark.sort != "marker" and rng.random() < ASTRAY:
            slip = rng.choice(
                (
                    rng.gauss(0, (0.05 if mark.sort == "mean" else 0.025) * reach),
                    ((rng.choice([*parts.values()]) - parts["value"]) / way).real,
                )
            )
        at = parts["value"] + way * complex(slip, rng.gauss(0, 0.3 + 0.015 * mark.breadth))
        column = Column(
            mark.sort, at, way, mark.breadth * rng.lognormvariate(0, 0.15), reach, theme.em * rng.uniform(0.75, 1.25)
        )
        rows = {
            part: np.interp(((place - at) / way).real / reach, ROW_EDGES, np.arange(len(ROW_EDGES)))
            for part, place in parts.items()
        }
        others = {"value": ABSENT}  # so that the network also tells the sort
        targets = [rows.get(part, ABSENT) if sort == mark.sort else others.get(part, np.nan) for sort, part in CHANNELS]
        yield column.strip(pixels, ground)[rng.sample(range(3), 3)], np.array(targets, np.float32)
