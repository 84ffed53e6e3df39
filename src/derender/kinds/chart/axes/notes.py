"""The text round a plot that is neither a label nor in the legend: titles, and factors at the ends of axes."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.axes.axis_fits import AxisFit
from derender.kinds.chart.numbers import factor_in, parse_factor
from derender.kinds.chart.page import Page
from derender.scene.base import Box
from derender.scene.boxes import bounds, gap_between, gap_to, middle, span
from derender.scene.model import Text

FACTOR_REACH = 4.0  # text heights between the end of an axis and its factor


def axis_title(page: Page, texts: Sequence[Text], gutter: Box, frame: Box, horizontal: bool) -> list[Text]:
    """The lines of the title that runs with an axis, on the side of its labels."""
    after = middle(gutter, not horizontal) > middle(frame, not horizontal)
    low, high = span(frame, horizontal)

    def is_its(text: Text) -> bool:
        parallel = abs(text.angle) < 10 if horizontal else abs(text.angle) > 80 or len(text.text) < 3
        beyond = (middle(text.box, not horizontal) > middle(gutter, not horizontal)) == after
        return parallel and beyond and low < middle(text.box, horizontal) < high

    def is_alone(text: Text) -> bool:
        """Words in a row under the axis are notes or names, unless one is at its middle."""
        row = [one for one in texts if abs(one.center[1] - text.center[1]) < 0.4 * text.height and is_its(one)]
        apart = horizontal and any(gap_between(one.box, text.box) > 3 * text.height for one in row)
        return not apart or text.box[0] - text.height < (low + high) / 2 < text.box[2] + text.height

    titles = [text for text in page.having("axis_title", least=0.35, among=texts) if is_its(text) and is_alone(text)]
    return _paragraph(min(titles, key=lambda text: gap_between(text.box, gutter)), titles) if titles else []


def _paragraph(first: Text, texts: Sequence[Text]) -> list[Text]:
    """A line with those that adjoin it, in reading order."""
    lines = [first]
    for text in sorted(texts, key=lambda text: gap_between(text.box, first.box)):
        if text is not first and any(gap_between(text.box, line.box) < first.height for line in lines):
            lines.append(text)
    main = max(lines, key=lambda text: text.width)
    return sorted(lines, key=lambda text: _reading_place(text, main))


def _reading_place(text: Text, first: Text) -> tuple[int, float]:
    place = (complex(*text.center) - complex(*first.center)) * np.exp(-1j * np.radians(first.angle))
    return int(place.imag / first.height + math.copysign(0.3, place.imag)), float(place.real)  # an index is on its line


def chart_title(page: Page, texts: Sequence[Text], frame: Box) -> list[Text]:
    """The likeliest title over the plot, and the lines that it wraps on to."""
    above = [
        text
        for text in texts
        if text.center[1] < frame[1] + page.type_size and abs(text.angle) < 5 and len(text.text) > 2
    ]
    if not (titles := page.having("title", least=0.25, among=above)):
        return []
    first = min(titles, key=lambda text: text.box[1])
    alike = [
        t
        for t in above
        if t.bold == first.bold and math.dist(t.color, first.color) < 50 and t.height > 0.78 * first.height
    ]
    return _paragraph(first, [text for text in alike if page.probability(text, "title", "note") > 0.5])


def find_factor(axis_fit: AxisFit, frame: Box, texts: Sequence[Text]) -> tuple[Text, float, float] | None:
    """The note at an axis's far end, with its factor and offset."""
    size = axis_fit.size
    after = middle(axis_fit.gutter, not axis_fit.horizontal) > middle(frame, not axis_fit.horizontal)
    end = (
        complex(frame[2], axis_fit.gutter[3 if after else 1])
        if axis_fit.horizontal
        else complex(frame[2 if after else 0], frame[1])
    )
    # The frame's corner is only a guess where no spine shows it, but it lies beyond the last tick.
    last = complex(axis_fit.reach[1], end.imag) if axis_fit.horizontal else complex(end.real, axis_fit.reach[0])
    way = bounds([(at.real, at.imag, at.real, at.imag) for at in (end, last)])
    near = sorted(
        (t for t in texts if gap_between(t.box, way) <= FACTOR_REACH * size), key=lambda t: gap_to(t.box, end)
    )
    for text in near:
        for form in (text.text, *text.alternatives):
            if found := factor_in(form) if not axis_fit.line.log else parse_factor(form):
                return text, *found
    return None
