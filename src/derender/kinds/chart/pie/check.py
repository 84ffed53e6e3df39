"""Checking a pie: slices of the sweeps that its values give must have the picture's colours."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.naming import cut_labels, missed_entries, text_faults
from derender.kinds.chart.page import Page
from derender.kinds.chart.pie.slices import STEPS, Pie
from derender.kinds.chart.structure import Chart
from derender.scene.base import Problem
from derender.scene.model import Text
from derender.vision.check import Verdict
from derender.vision.pixels import runs

WRONG_LEVELS = 40.0  # RGB distance from a slice's colour
MOST_WRONG = 1.0  # per cent of the circle at one place, beside its seams; printed values are rounded by half of this


def check_pie(chart: Chart, page: Page, texts: Sequence[Text], legend: Sequence[Entry] = ()) -> Verdict:
    assert chart.disc
    pie = Pie(complex(*chart.disc.center), chart.disc.radii, chart.disc.hole)
    points = chart.series[0].points
    total = sum(point.y or 0 for point in points) or 1
    drawn = np.tile(page.ground, (STEPS, 1))
    for point in points:
        if point.arc:
            middle, half = (point.arc[0] + point.arc[1] / 2) / 360 * STEPS, (point.y or 0) / total / 2 * STEPS
            drawn[np.arange(round(middle - half), round(middle + half)) % STEPS] = (
                point.color or chart.series[0].style.color
            )
    rings = pie.unrolled(page.pixels, np.linspace(max(pie.hole, 0.1) + 0.06, 0.95, 24))
    wrong = np.linalg.norm(rings - drawn, axis=2) > WRONG_LEVELS + page.quality.noise
    seam = 0.4 * page.type_size / (np.pi * min(pie.radii)) * STEPS
    used = {ink for point in points for ink in point.ink}
    keyed = [entry for entry in legend if any(text.id in used and text.box == entry.texts[0].box for text in texts)]
    problems = [*text_faults(chart, texts), *cut_labels(chart, keyed, texts)]
    problems += missed_entries(page, keyed, [text for text in texts if text.id not in used])
    astray = any(point.arc and abs(100 * (point.y or 0) / total - point.arc[1] / 3.6) > MOST_WRONG for point in points)
    if astray or any(
        end - start > MOST_WRONG / 100 * STEPS + seam for start, end in runs(wrong.mean(axis=0) > 0.7).tolist()
    ):
        problems.append(
            Problem(code="unexplained_ink", message="The values do not redraw the pie's slices.", box=chart.frame)
        )
    names = [point.x for point in points]
    if "" in names or len(set(names)) < len(names):
        message = "Not every slice has a name of its own. A text hint beside a slice can give one."
        problems.append(Problem(code="missing_labels", message=message, box=chart.frame))
    return Verdict(float(1 - wrong.mean()), tuple(problems))
