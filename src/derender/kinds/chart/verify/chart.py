"""The whole verdict on a chart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derender.kinds.base import Figure
from derender.kinds.chart.detect.maps import Maps, for_marks
from derender.kinds.chart.page import Page
from derender.kinds.chart.placing import censored_places
from derender.kinds.chart.structure import Chart
from derender.kinds.chart.verify.cells import cell_faults
from derender.kinds.chart.verify.ink import ink_faults
from derender.kinds.chart.verify.keys import key_faults
from derender.kinds.chart.verify.marks import Drawn, draw, mark_faults
from derender.kinds.chart.verify.pies import pie_faults
from derender.kinds.chart.verify.scales import scale_faults, unread_scales
from derender.kinds.chart.verify.sense import break_faults, odd_marks
from derender.kinds.chart.verify.sight import Sight
from derender.kinds.chart.verify.symbols import size_faults, symbol_faults
from derender.kinds.chart.verify.words import Words, label_faults, name_faults, printed_faults, row_pitch, task_faults
from derender.scene.base import Box, Problem
from derender.scene.boxes import grown
from derender.vision.check import Verdict


def verify_chart(figure: Figure[Chart], page: Page, maps: Maps | None = None) -> Verdict:
    """`maps` are the network's at the size that suits the marks, if they are at hand. Of the scene, only the places
    of the texts are used, and what they say is read again.
    """
    chart = figure.structure
    if not any(point.y is not None for series in chart.data.series for point in series.points):
        return Verdict(0.0, (Problem(code="unexplained_ink", message="The chart has no values."),))
    words = Words(chart, figure.scene.texts, page)
    if chart.disc:
        explained, problems = pie_faults(chart, chart.disc, Sight(page, page.maps, chart.frame), words)
        return Verdict(explained, (*problems, *printed_faults(chart, words)))
    if chart.color_bar:
        explained, problems = cell_faults(chart, chart.color_bar, Sight(page, page.maps, chart.frame), words)
        return Verdict(explained, (*problems, *_worded(chart, words)))
    x0, y0, x1, y1 = chart.frame
    beyond = row_pitch(chart.axes[0].ticks, chart.frame) if chart.type == "gantt" else 0  # where missed rows would be
    sight = Sight(
        page,
        maps or for_marks(page.pixels, page.maps),
        (x0, y0 - beyond, x1, y1 + beyond),
        tuple(_blanks(chart, page.type_size)),
    )
    drawn = draw(chart, sight)
    witness = None
    if page.drawn:
        from derender.kinds.chart.verify.paths import Witness

        witness = Witness(page.drawn, sight)
        drawn = witness.proved(drawn)
    explained, left = ink_faults(chart, drawn, sight, words, witness)
    faults = [fault for one in drawn for fault in mark_faults(one, [d for d in drawn if d is not one], sight)]
    problems = [
        *faults,
        *symbol_faults(drawn, sight),
        *key_faults(drawn, sight),
        *size_faults(chart, drawn, sight, words),
        *(fault for one in drawn for fault in break_faults(chart, one)),
        *left,
        *odd_marks(chart, drawn, sight, words),
        *_worded(chart, words),
    ]
    return Verdict(explained * _held_share(drawn, faults), tuple(problems))


def _blanks(chart: Chart, size: float) -> Iterator[Box]:
    x0, y0, x1, y1 = chart.frame
    for axis in chart.axes:
        yield from filter(None, [axis.scale_bar])
        yield from ((start, y0, end, y1) if axis.horizontal else (x0, start, x1, end) for start, end in axis.breaks)
    yield from (grown((*key.at, *key.at), key.size / 2) for key in chart.size_keys)
    for series in chart.series:
        yield from (grown((at.real, at.imag) * 2, 0.6 * size) for at in censored_places(chart, series))


def _held_share(drawn: Sequence[Drawn], faults: Sequence[Problem]) -> float:
    """Of the data's marks. One that is drawn where there is no ink costs half of its share."""
    bare = {id for fault in faults if fault.code == "no_ink" for id in fault.elements}
    data = [point.id for one in drawn if one.series.role == "data" for point in one.points]
    return 1 - 0.5 * sum(id in bare for id in data) / len(data)


def _worded(chart: Chart, words: Words) -> Iterator[Problem]:
    for axis in (one for one in chart.axes if one.ticks or one.id != "columns"):
        yield from (label_faults if axis.scale == "category" else scale_faults)(axis, chart, words)
    yield from name_faults(chart, words)
    yield from task_faults(chart, words) if chart.type == "gantt" else unread_scales(chart, words)
    yield from printed_faults(chart, words)
