"""A broken axis: its line has a gap, and each side of that has a scale of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit, FittedTick, find_axis_fits
from derender.kinds.chart.detect.layout import Row
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.page import Page
from derender.scene.boxes import bounds, middle, span
from derender.scene.model import Text
from derender.vision.pixels import runs
from derender.vision.plotted.tints import distance

SPINE_REACH = 2.5  # text heights from its labels
LEAST_INKED = 0.75  # of a spine's length
WIDEST_GAP = 4.0  # text heights


def broken_axis_fit(
    page: Page, row: Row, whole: AxisFit | None, refined: Callable[[AxisFit], AxisFit]
) -> AxisFit | None:
    """None unless there is a gap, across which the labels jump. `whole` is the one scale that most of them are on."""
    horizontal, texts = row.horizontal, [text for text in row.texts if len(text.text) < 3 or parse(text.text)]
    agreed = [tick.text for tick in whole.ticks if tick.value is not None] if whole and not whole.uneven else []
    if len(texts) < 3 or all(text in agreed for text in texts) or not (gaps := _gaps(page, row)):
        return None
    owners = np.searchsorted([start for start, _ in gaps], [middle(text.box, horizontal) for text in texts])
    groups = [[text for text, owner in zip(texts, owners, strict=True) if owner == k] for k in range(len(gaps) + 1)]
    parts = [_part(page, group, horizontal, refined) for group in groups]
    scaled = [part for part in parts if part]
    if not all(groups) or not scaled or len({part.line.log for part in scaled}) > 1:
        return None
    ticks: list[FittedTick] = []
    knots: list[tuple[float, float]] = []
    blanks = [list(gap) for gap in gaps]
    for k, (group, part) in enumerate(zip(groups, parts, strict=True)):
        if part:
            ends = gaps[k - 1][1] if k else part.reach[0], gaps[k][0] if k < len(gaps) else part.reach[1]
            ticks += part.ticks
            knots += [(at, part.line.value(at)) for at in (min(ends[0], part.reach[0]), max(ends[1], part.reach[1]))]
        elif len(group) == 1 and k in (0, len(gaps)):  # such as the 0 under a truncated axis, or of a log axis
            at, numbers = middle(group[0].box, horizontal), parse(group[0].text)
            value = numbers[0].value if numbers and (not scaled[0].line.log or numbers[0].value > 0) else None
            ticks.append(FittedTick(at, value, group[0]))
            knots += [] if value is None else [(at, value)]
            blanks[-1 if k else 0][k > 0] = at + (1 if k else -1) * row.size * (1 if value is None else -0.3)
        else:
            return None
    steps = np.diff([float(f"{value:.9g}") for _, value in knots])  # a label that is repeated differs by rounding
    if not ((steps > 0).all() or (steps < 0).all()) or (np.diff([at for at, _ in knots]) <= 0).any():
        return None
    rooted = min(scaled, key=lambda part: min(abs(tick.value or 0) for tick in part.ticks))  # where bars start
    return replace(
        rooted,
        ticks=tuple(ticks),
        gutter=bounds(text.box for text in texts),
        score=sum(part.score for part in scaled),
        residual=max(part.residual for part in scaled),
        knots=tuple(knots),
        breaks=tuple((start, end) for start, end in blanks),
    )


def _part(page: Page, texts: Sequence[Text], horizontal: bool, refined: Callable[[AxisFit], AxisFit]) -> AxisFit | None:
    """The scale that all the labels are on. Two are on a linear one."""
    found = find_axis_fits(page, texts, horizontal, (False, True))
    whole = found and not found[0].strained and sum(s.value is not None for s in found[0].ticks) == len(texts)
    return refined(found[0]) if whole and not found[0].uneven else None


def _gaps(page: Page, row: Row) -> list[tuple[float, float]]:
    """Those in the line that runs along the labels."""
    pixels = page.pixels.swapaxes(0, 1) if row.horizontal else page.pixels
    (low, high), first, last = span(row.gutter, not row.horizontal), round(min(row.feet)), round(max(row.feet))
    reach = SPINE_REACH * row.size
    band = pixels[max(0, first) : last, max(0, round(low - reach)) : round(high + reach)]
    inked = distance(band, page.background) > 4 * page.faintest
    if not inked.size or inked.mean(axis=0).max() < LEAST_INKED:
        return []
    blanks = runs(~inked[:, inked.mean(axis=0).argmax()]).tolist()
    inner = [(start, end) for start, end in blanks if start > 0 and end < len(inked) and end - start > 1]
    found = [(max(0, first) + start, max(0, first) + end) for start, end in inner]
    return found if len(found) < 3 and all(end - start < WIDEST_GAP * row.size for start, end in found) else []
