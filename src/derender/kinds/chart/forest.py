"""Forest plots. A row's printed estimate and interval find its mark, check the axis, and may stand for it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit, FittedTick, aligned
from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.axes.scales import Line, fit_line
from derender.kinds.chart.detect.layout import Row
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.marks.markers import Spot, find_spots, marker_style
from derender.kinds.chart.marks.model import Mark, Marks, Trace
from derender.kinds.chart.marks.roles import reference_lines
from derender.kinds.chart.marks.whiskers import with_whiskers
from derender.kinds.chart.numbers import Interval, parse, parse_interval
from derender.kinds.chart.page import Page
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Chart
from derender.scene.base import Array
from derender.scene.boxes import bounds, gap_to, grown
from derender.scene.model import Text

LEAST_ROWS = 3
AGREED_SHARE = 0.6  # of the rows, whose marks must lie at their printed estimates
SLACK_PX = 2.5
_POOLED = re.compile(
    r"(?i)\W*(overall|(sub)?total|pooled|summary|combined|all studies|[RF]E model|(random|fixed|common).effects?)\b"
)
_NOTE = re.compile(r"(?i)heterogeneity|test for|total events|[=<]")


@dataclass(frozen=True, eq=False)
class Study:
    text: Text
    interval: Interval

    @property
    def level(self) -> float:
        return self.text.center[1]


def find_studies(page: Page) -> list[Study]:
    """The printed intervals of one column, from the top. There are none unless the picture is a forest plot."""
    found = [Study(text, interval) for text in page.texts if not text.angle and (interval := parse_interval(text.text))]
    columns = [
        [one for one in found if not gap_to(grown(one.text.box, 1), complex(seed.text.center[0], one.level))]
        for seed in found
    ]
    column = max(columns, key=len, default=[])
    return sorted(column, key=lambda one: one.level) if len(column) >= LEAST_ROWS else []


def fit_forest(plot: Plot, axes: Axes, studies: Sequence[Study]) -> tuple[Axes, Marks] | None:
    """A mark for each study. None if the markers do not lie where the printed estimates say."""
    size, spots = plot.size, find_spots(plot)
    rows = [[spot for spot in spots if abs(spot.at.imag - study.level) < 0.8 * size] for study in studies]
    axis_fit = axes.axis_fit(True)
    if not axis_fit or len(_agreeing(axis_fit.line, studies, rows)) < AGREED_SHARE * len(studies):
        axis_fit = axis_fit if axis_fit and axis_fit.origin == "user" else _implied(plot, studies, rows)
    if axis_fit is None or not spots:
        return None
    agreed = _agreeing(axis_fit.line, studies, rows)
    drop = float(np.median([spot.at.imag - study.level for study, spot in agreed.items()] or [0]))
    marks = []
    for study, row in zip(studies, rows, strict=True):
        at = complex(
            np.clip(axis_fit.line.pixel(study.interval.estimate), 0, plot.pixels.shape[1] - 1), study.level + drop
        )
        inked = plot.strength[max(0, int(at.imag - 0.7 * size)) : int(at.imag + 0.7 * size), int(at.real)].max(
            initial=0
        )
        if study in agreed or (row and inked < 2 * plot.page.faintest):
            marks.append(replace(agreed.get(study, row[0]).mark, hidden=False, error=1.5))
        else:  # a pooled diamond, or a marker that is too small to be seen as one
            marks.append(Mark(at, breadth=size, error=1.5, hidden=inked < 2 * plot.page.faintest))
    trace = with_whiskers(plot, Trace("scatter", marker_style(spots), tuple(marks)), [1])
    frame = bounds([axes.frame, *(grown((mark.at.real, mark.at.imag) * 2, 0.5 * size) for mark in marks)])
    names = _names(plot.page, studies, min(mark.at.real for mark in marks))
    axes = Axes(frame, {True: [axis_fit], False: []}, {False: Row(False, names)} if names else {})
    return axes, Marks((trace, *reference_lines(plot, False, False)), upright=False)


def with_columns(ledger: Ledger, chart: Chart) -> Chart:
    """With each row's weight and subgroup, and whether it is pooled."""
    series, size = chart.series[0], ledger.page.type_size
    pooled = [bool(_POOLED.match(str(point.x))) for point in series.points]
    levels = np.array([point.at[1] for point in series.points])
    weights = _weights(ledger.free, levels, pooled, size)
    left = min(
        (text.box[0] for text in ledger.numbered() if any(text.id in t.ink for t in chart.axes[0].ticks)), default=0
    )
    headings = [
        text
        for text in (ledger.free if sum(pooled) > 1 else ())
        if np.abs(levels - text.center[1]).min() > 0.6 * size
        and text.box[0] < left + 2 * size
        and not _NOTE.search(text.text)
    ]
    points, heading, after = [], None, levels[0] - 2.2 * float(np.median(np.diff(levels)))
    for k, point in enumerate(series.points):
        if not k or pooled[k - 1]:  # a subgroup starts
            heading = max(
                (t for t in headings if after < t.center[1] < levels[k]), key=lambda t: t.center[1], default=None
            )
        ink = ledger.take(filter(None, (weights.get(k), heading)))
        weight = parse(weights[k].text)[0].value if k in weights else None
        facts = {"pooled": pooled[k], "weight": weight, "subgroup": heading.text if heading else ""}
        points.append(point.model_copy(update=facts | {"ink": point.ink + ink}))
        after = levels[k]
    return chart.model_copy(update={"series": (series.model_copy(update={"points": tuple(points)}), *chart.series[1:])})


def _weights(texts: Sequence[Text], levels: Array, pooled: Sequence[bool], size: float) -> dict[int, Text]:
    """By row: the column of numbers whose studies add up to 100, in all or in each subgroup."""
    numbers = [text for text in texts if parse(text.text) and np.abs(levels - text.center[1]).min() < 0.6 * size]
    for column in aligned(numbers, False):
        rows = {int(np.abs(levels - text.center[1]).argmin()): text for text in column}
        values = [parse(text.text)[0] for k, text in rows.items() if not pooled[k]]
        total, slack = sum(one.value for one in values), 0.01 + sum(one.step for one in values) / 2
        shares = any(one.unit == "%" or one.step < 1 for one in values)  # and not counts
        if (
            shares
            and len(values) == pooled.count(False)
            and min(abs(total - 100 * k) for k in (1, max(1, sum(pooled)))) < slack
        ):
            return rows
    return {}


def _agreeing(line: Line, studies: Sequence[Study], rows: Sequence[Sequence[Spot]]) -> dict[Study, Spot]:
    found = {}
    for study, row in zip(studies, rows, strict=True):
        at = line.pixel(study.interval.estimate)
        rounding = abs(line.pixel(study.interval.estimate + study.interval.step / 2) - at)
        nearest = min(row, key=lambda spot: abs(spot.at.real - at), default=None)
        if nearest and abs(nearest.at.real - at) <= SLACK_PX + rounding + 0.1 * nearest.symbol.size:
            found[study] = nearest
    return found


def _implied(plot: Plot, studies: Sequence[Study], rows: Sequence[Sequence[Spot]]) -> AxisFit | None:
    """The linear or log scale on which most markers lie at their estimates."""
    pairs = [
        (study.interval.estimate, spot.at.real) for study, row in zip(studies, rows, strict=True) for spot in row[:2]
    ]
    seeds = [
        fit_line([a[0], b[0]], [a[1], b[1]], log)
        for (a, b), log in product(combinations(pairs[:: 1 + len(pairs) // 12], 2), (False, True))
        if abs(a[1] - b[1]) > 3 * SLACK_PX and (not log or min(a[0], b[0]) > 0)
    ]
    options = [(_agreeing(seed, studies, rows), seed.log) for seed in seeds if seed and seed.slope > 0]
    agreed, log = max(options, key=lambda option: len(option[0]), default=({}, False))
    if len(agreed) < max(LEAST_ROWS, AGREED_SHARE * len(studies)):
        return None
    line = fit_line([study.interval.estimate for study in agreed], [spot.at.real for spot in agreed.values()], log)
    x0, _, x1, y1 = plot.frame
    if line is None:
        return None
    return AxisFit(
        True,
        line,
        tuple(FittedTick(at, line.value(at), None) for at in (x0, x1)),
        (x0, y1 + 1, x1, y1 + 2),
        plot.size,
        len(agreed),
        drawn=False,
    )


def _names(page: Page, studies: Sequence[Study], right: float) -> tuple[Text, ...]:
    """The first words of each row, and those that follow on from them."""
    found: list[Text] = []
    for study in studies:
        level = [
            t
            for t in page.texts
            if abs(t.center[1] - study.level) < 0.6 * page.type_size and t.box[0] < right and t is not study.text
        ]
        own: list[Text] = []
        for text in sorted(level, key=lambda text: text.box[0]):
            if (own and text.box[0] - own[-1].box[2] < 1.2 * page.type_size) or (
                not own and re.search(r"[^\W\d]", text.text)
            ):
                own.append(text)
        found += own
    return tuple(found)
