"""Checking a Gantt chart: bars from its starts and ends must be the picture's, and all its words must be placed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from derender.kinds.chart.check import axis_faults
from derender.kinds.chart.gantt.spans import BAND_LEVELS
from derender.kinds.chart.naming import MOST_PLACES, text_faults
from derender.kinds.chart.page import Page, box_window
from derender.kinds.chart.structure import Chart
from derender.scene.base import Array, Problem
from derender.scene.model import Text
from derender.vision.check import Verdict
from derender.vision.pixels import components, grow, shrink
from derender.vision.plotted.tints import distance

SLACK_PX = 3  # an outline, and what rounding to a day moves an end


def check_gantt(chart: Chart, page: Page, texts: Sequence[Text]) -> Verdict:
    x0, y0, x1, y1 = chart.frame
    # Rows that were missed lie beyond the frame.
    pitch = (y1 - y0) / len({round(tick.at / 4) for tick in chart.axes[0].ticks})
    window = box_window((x0, y0 - pitch, x1, y1 + pitch), 2).within(page.window)
    drawn, faults = _redrawn(chart, page)
    solid = shrink(
        distance(page.pixels, page.ground) > BAND_LEVELS + page.faintest, max(2, round(0.2 * page.type_size))
    )
    for box in [text.box for text in texts] + [one.swatch for one in chart.series if one.swatch]:
        solid[box_window(box, 1).within(page.window).slices] = False
    missed = (solid & ~grow(drawn, SLACK_PX))[window.slices]
    message = "Some ink in the plot is not accounted for: a task may be missing or wrong."
    boxes = [(w.x0 + window.x0, w.y0 + window.y0, w.x1 + window.x0, w.y1 + window.y0) for w in components(missed)[1]]
    problems = [Problem(code="unexplained_ink", message=message, box=box) for box in boxes[:MOST_PLACES]]
    problems += [*faults, *axis_faults(chart.axes[1], chart, page.type_size), *_name_faults(chart, texts, pitch)]
    explained = 1 - np.count_nonzero(missed) / max(1, int(np.count_nonzero(solid[window.slices])))
    return Verdict(float(explained), (*problems, *text_faults(chart, texts)))


def _redrawn(chart: Chart, page: Page) -> tuple[Array, list[Problem]]:
    drawn, faults = np.zeros(page.window.shape, bool), []
    for series in chart.series:
        for point in series.points:
            assert point.box and point.start is not None and point.end is not None
            left, right = sorted(chart.axes[1].pixel_of(end) for end in (point.start, point.end))
            box = (left, point.box[1], right, point.box[3]) if point.y else point.box
            drawn[box_window(box).within(page.window).slices] = True
            inner = box_window((left + SLACK_PX, box[1], right - SLACK_PX, box[3])).within(page.window)
            own = distance(page.pixels[inner.slices], np.array(point.color or series.style.color)) < 45
            astray = not point.y and abs(left - point.at[0]) > abs(
                chart.axes[1].pixel_of(1) - chart.axes[1].pixel_of(0)
            )
            if np.count_nonzero(~own.any(axis=0)) > SLACK_PX + 1 or (astray and abs(left - point.at[0]) > SLACK_PX):
                faults.append(Problem(code="no_ink", message="A task is put where the picture has none.", box=box))
    return drawn, faults[:MOST_PLACES]


def _name_faults(chart: Chart, texts: Sequence[Text], pitch: float) -> Iterator[Problem]:
    rows = chart.axes[0].ticks
    for point in (point for series in chart.series for point in series.points):
        if not any(tick.label == point.x and abs(tick.at - point.at[1]) < pitch / 2 for tick in rows) or not point.x:
            yield Problem(code="missing_labels", message="A task has no name. A text hint can give one.", box=point.box)
    used = {ink for part in (*rows, *chart.series, *chart.axes, *chart.axes[1].ticks) for ink in part.ink}
    labelled = [text.center[1] for text in texts if any(text.id in tick.ink for tick in chart.axes[1].ticks)]
    for text in (text for text in texts if all(abs(text.center[1] - y) > text.height for y in labelled)):
        level = chart.frame[1] - 0.6 * pitch < text.center[1] < chart.frame[3] + 0.6 * pitch and abs(text.angle) < 10
        idle = text.id not in used and text.text not in chart.title
        if level and idle and text.center[0] < chart.frame[2] and len(text.text) > 2:
            message = f"The text \"{text.text}\" is no task's or section's name. Its bar may have been missed."
            yield Problem(code="unused_text", message=message, box=text.box)
