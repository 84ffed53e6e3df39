"""A pie: slices of the sweeps that its values give must have the picture's colours, and each name be its own."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator

import numpy as np

from derender.kinds.chart.structure import Chart, Datum, Disc
from derender.kinds.chart.verify.sight import Sight
from derender.kinds.chart.verify.words import KEY_REACH, Words, key_gap
from derender.scene.base import Problem
from derender.scene.boxes import bounds, centre
from derender.vision.pixels import runs

STEPS = 720  # round the circle
WRONG_LEVELS = 40.0  # RGB distance from a slice's colour
MOST_WRONG = 1.0  # per cent of the circle at one place, beside its seams; printed values are rounded by half of this
NAME_SLACK = 40  # degrees: the name of a thin slice is pushed aside by its neighbours' names


def pie_faults(chart: Chart, disc: Disc, sight: Sight, words: Words) -> tuple[float, list[Problem]]:
    """The share of the disc that is explained, and the faults."""
    series, page = chart.series[0], sight.page
    total = sum(point.y or 0 for point in series.points) or 1
    drawn, astray, tips = np.tile(page.background, (STEPS, 1)), [], np.full(STEPS, complex(*disc.center))
    for point in series.points:
        start, sweep = point.arc or (0, 0)
        middle, half = (start + sweep / 2) / 360 * STEPS, (point.y or 0) / total / 2 * STEPS
        own = np.arange(round(middle - half), round(middle + half)) % STEPS
        drawn[own], tips[own] = point.color or series.style.color, complex(*point.tip(disc).center)
        astray += [point.id] if abs(100 * (point.y or 0) / total - sweep / 3.6) > MOST_WRONG else []
    turns = np.linspace(max(disc.hole, 0.1) + 0.06, 0.95, 24)[:, None] * np.exp(
        2j * np.pi * (np.arange(STEPS) + 0.5) / STEPS
    )
    rings = sight.colours(tips + disc.radii[0] * turns.real + 1j * disc.radii[1] * turns.imag)
    wrong = np.linalg.norm(rings - drawn, axis=2) > WRONG_LEVELS + page.quality.noise
    seam = 0.4 * page.type_size / (np.pi * max(1, min(disc.radii))) * STEPS
    problems = []
    if astray or np.diff(runs(wrong.mean(axis=0) > 0.7)).max(initial=0) > MOST_WRONG / 100 * STEPS + seam:
        problems.append(
            Problem(code="no_ink", message="The values do not redraw the pie's slices.", elements=tuple(astray))
        )
    measured = all(point.basis == "measured" for point in series.points)
    if (chart.unit == "%" or measured) and abs(total - 100) > MOST_WRONG * max(2, len(series.points) / 2):
        problems.append(Problem(code="printed_disagrees", message=f"The slices' shares add up to {total:g}, not 100."))
    return float(1 - wrong.mean()), [*problems, *_name_faults(chart, disc, words)]


def _name_faults(chart: Chart, disc: Disc, words: Words) -> Iterator[Problem]:
    points = chart.series[0].points
    names = [point.x for point in points]
    if lacking := [point.id for point in points if point.x == "" or names.count(point.x) > 1]:
        message = "Not every slice has a name of its own. A text hint beside a slice can give one."
        yield Problem(code="missing_labels", message=message, elements=tuple(lacking))
    for point in (one for one in points if one.x != "" and one.origin == "picture"):
        if not (words.quotes(point, str(point.x), whole=False) and _is_its(point, disc, words)):
            message = f'The picture does not give this slice the name "{point.x}".'
            yield Problem(code="wrong_label", message=message, elements=(point.id,))


def _is_its(point: Datum, disc: Disc, words: Words) -> bool:
    """Whether its name lies out from it, or beside a key of its colour."""
    texts = [text for text in words.of(point) if text.text != point.printed] or words.of(point)
    start, sweep = point.arc or (0, 0)
    x0, y0, x1, y1 = box = bounds(text.box for text in texts[-1:])
    offsets = [at - complex(*disc.center) for at in (centre(box), complex(x0, y0), complex(x1, y1))]
    if any((math.degrees(cmath.phase(at)) - start + NAME_SLACK) % 360 <= sweep + 2 * NAME_SLACK for at in offsets):
        return True
    return any(
        key_gap((x, text.box[1], x + text.height / 2, text.box[3]), point.color or (0, 0, 0), words.page) < WRONG_LEVELS
        for text in texts
        for step in np.arange(0, KEY_REACH, 0.4) * text.height
        for x in (text.box[0] - text.height / 2 - step, text.box[2] + step)
    )
