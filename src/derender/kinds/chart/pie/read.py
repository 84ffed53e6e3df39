"""A pie and its labels as a chart. Slices are measured in per cent, and printed values give the exact figures."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from derender.kinds.chart.assemble import Draft
from derender.kinds.chart.axes.calibrated_axes import rounded
from derender.kinds.chart.axes.notes import chart_title
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.numbers import Number, parse
from derender.kinds.chart.page import joined
from derender.kinds.chart.pie.labels import Caption, find_captions, pair_captions, pair_entries
from derender.kinds.chart.pie.slices import Pie, Slice
from derender.kinds.chart.printed import AGREEMENT, agreeing
from derender.kinds.chart.structure import Chart, Datum, Disc, Series, Style
from derender.scene.base import Problem
from derender.scene.colours import as_colour

EDGE_PX = 0.7  # how far out each radius of a slice may be, at the rim
EXACT_SHARE = 0.004  # the error in per cent of a slice whose corners a vector file gives


@dataclass(frozen=True, eq=False)
class Wedge:
    """A slice and what is written for it."""

    slice: Slice
    captions: list[Caption]
    entry: Entry | None

    @property
    def share(self) -> float:
        return self.slice.sweep / 3.6

    def numbers(self) -> list[Number]:
        return [number for caption in self.captions for _, value in caption.parts() for number in parse(value)[:1]]


def read_pie(ledger: Ledger, pie: Pie, legend: Sequence[Entry]) -> Draft:
    page = ledger.page
    entries = pair_entries(pie, legend, page.quality.noise)
    # The stubs of leader lines can pass for a legend.
    entries = entries if len(entries) >= 0.7 * len(pie.slices) and not any(e.line for e in entries.values()) else {}
    ledger.take(text for entry in entries.values() for text in entry.texts)
    captions = pair_captions(
        page, pie, find_captions(pie, [text for text in ledger.free if page.probability(text, "title") < 0.7])
    )
    wedges = [
        Wedge(one, captions[k] + ([Caption(entries[k].texts)] if k in entries else []), entries.get(k))
        for k, one in enumerate(pie.slices)
    ]
    error = (
        100 * 2 * (EDGE_PX + 0.012 * page.quality.noise + 0.25 * page.quality.blur) / (math.tau * min(pie.radii) * 0.7)
    )
    error = EXACT_SHARE if pie.exact else error
    factor, unit = _scale(wedges, error)
    points, problems = [], []
    for number, wedge in enumerate(wedges, 1):
        point, problem = _point(ledger, pie, wedge, factor, error)
        points.append(point.model_copy(update={"id": f"series1.{number}"}))
        problems += [problem] if problem else []
    (x, y), (across, up) = (pie.centre.real, pie.centre.imag), pie.radii
    frame = round(x - across, 2), round(y - up, 2), round(x + across, 2), round(y + up, 2)
    title = chart_title(page, ledger.free, frame)
    ledger.take(title)
    series = Series(id="series1", mark="pie", points=tuple(points), style=Style(color=points[0].color or (0, 0, 0)))
    disc = Disc(center=(round(x, 2), round(y, 2)), radii=(round(across, 2), round(up, 2)), hole=pie.hole)
    return Draft(
        Chart(type="pie", title=joined(title), series=(series,), frame=frame, disc=disc, unit=unit), tuple(problems)
    )


def _scale(wedges: Sequence[Wedge], error: float) -> tuple[float, str]:
    """What one per cent of the pie is worth, and in which unit, as most of its printed values have it."""
    printed = [(wedge.share, number) for wedge in wedges for number in wedge.numbers() if number.value > 0]

    def votes(factor: float) -> list[tuple[float, Number]]:
        return [
            (share, n)
            for share, n in printed
            if abs(n.value - factor * share) <= AGREEMENT * error * factor + 0.5 * n.step
        ]

    factors = [number.value / share for share, number in sorted(printed, key=lambda pair: -pair[0])[:6]]
    best = max([1.0, *factors], key=lambda factor: len(votes(factor)))
    agreed = votes(best)
    if best == 1 or len(agreed) < max(2, 0.6 * len(wedges)):
        return 1.0, "%"
    return sum(number.value for _, number in agreed) / sum(share for share, _ in agreed), agreed[0][1].unit


def _point(ledger: Ledger, pie: Pie, wedge: Wedge, factor: float, error: float) -> tuple[Datum, Problem | None]:
    one = wedge.slice
    value, error = rounded(wedge.share * factor, error * factor)
    at = complex(pie.place(one.middle, (1 + pie.hole) / 2 + one.offset / pie.radii[0]))
    point = Datum(
        x="",
        y=value,
        error=error,
        at=(round(at.real, 2), round(at.imag, 2)),
        arc=(round(one.start, 2), round(one.sweep, 2)),
        offset=round(one.offset, 2),
        color=as_colour(one.look.fill),
    )
    names, given, problem = [], {}, None
    for caption in wedge.captions:
        name, last = joined(caption.texts), caption.texts[-1]
        for rest, printed in caption.parts():
            if number := agreeing(last.model_copy(update={"text": printed, "alternatives": ()}), point):
                name, given = rest, {"y": number.value, "error": 0.0, "basis": "both", "printed": printed}
                break
        else:
            if shares := [
                (rest, printed) for rest, printed in caption.parts() if printed.endswith("%") and factor == 1
            ]:
                name = shares[0][0]
                message = (
                    f'The share printed as "{shares[0][1]}" is not what its slice measures, {value:g} ± {error:g}.'
                )
                problem = Problem(code="printed_disagrees", message=message, box=caption.box)
        names += [name.strip("-–—~ ")] * bool(name)
    ink = ledger.take(text for caption in wedge.captions for text in caption.texts)
    return point.model_copy(update=given | {"x": names[-1] if names else "", "ink": ink}), problem
