"""The text round a plot that is neither a label nor in the legend: titles, and factors at the ends of axes."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.axes.rulers import Ruler
from derender.kinds.chart.numbers import parse_factor
from derender.kinds.chart.page import Page, box_window, could_be_marks
from derender.scene.base import Box
from derender.scene.boxes import bounds, gap_between, gap_to, middle, overlap, span
from derender.scene.model import Text
from derender.vision.pixels import components
from derender.vision.plotted.tints import distance

TITLE_REACH = 3.5  # text heights between an axis's labels and its title
FACTOR_REACH = 4.0  # text heights between the end of an axis and its factor


def axis_title(texts: Sequence[Text], gutter: Box, frame: Box, horizontal: bool, size: float) -> list[Text]:
    """The nearest line beyond the labels that runs with the axis and is about its middle, and the rest of that line."""
    low, high = span(frame, horizontal)
    outward = 1 if middle(gutter, not horizontal) > middle(frame, not horizontal) else -1

    def is_title(text: Text) -> bool:
        parallel = abs(text.angle) < 10 if horizontal else abs(abs(text.angle) - 90) < 10 or len(text.text) == 1
        beyond = outward * (middle(text.box, not horizontal) - middle(gutter, not horizontal)) > 0
        near = -overlap(span(text.box, not horizontal), span(gutter, not horizontal)) <= TITLE_REACH * max(
            size, text.height
        )
        return parallel and beyond and near and bool(text.text)

    fitting = [text for text in texts if is_title(text)]
    centred = [t for t in fitting if abs(middle(t.box, horizontal) - (low + high) / 2) < 0.1 * (high - low)]
    centred = centred or [t for t in fitting if not horizontal and low < middle(t.box, False) < high]
    if not centred:
        return []
    first = min(centred, key=lambda text: outward * middle(text.box, not horizontal))
    line = [
        text
        for text in fitting
        if gap_between(text.box, first.box)
        <= (1.6 if overlap(span(text.box, not horizontal), span(first.box, not horizontal)) > 0 else 0.7) * first.height
    ]
    return sorted(line, key=lambda text: _reading_place(text, first))


def _reading_place(text: Text, first: Text) -> tuple[int, float]:
    place = (complex(*text.center) - complex(*first.center)) * np.exp(-1j * np.radians(first.angle))
    return round(place.imag / first.height), float(place.real)


def chart_title(texts: Sequence[Text], frame: Box) -> list[Text]:
    """The largest line over the plot, and those that it wraps on to."""
    above = [text for text in texts if text.center[1] < frame[1] and abs(text.angle) < 5 and len(text.text) > 2]
    above = [
        text for text in above if overlap(span(text.box, True), span(frame, True)) > 0 and not could_be_marks(text)
    ]
    if not above:
        return []
    tallest = max(text.height for text in above)
    lines = [
        min(
            (text for text in above if text.height > 0.78 * tallest),
            key=lambda text: (round(text.box[1] / tallest), text.box[0]),
        )
    ]
    for text in sorted(above, key=lambda text: text.box[1]):
        alike = text.bold == lines[0].bold and np.linalg.norm(np.subtract(text.color, lines[0].color)) < 50
        if (
            text not in lines
            and alike
            and text.height > 0.72 * tallest
            and gap_between(text.box, lines[-1].box) < 0.9 * tallest
        ):
            lines.append(text)
    return lines


def factor_in(text: str) -> tuple[float, float] | None:
    """The dot before a power of ten is the first thing that recognition loses."""
    bare = re.fullmatch(r"[-.·•]? ?(10[⁻⁰¹²³⁴-⁹]+)", text)
    return parse_factor(f"×{bare[1]}" if bare else text)


def find_factor(page: Page, ruler: Ruler, frame: Box, texts: Sequence[Text]) -> tuple[Text, float, float] | None:
    """The note at an axis's far end, with its factor and offset."""
    size = ruler.size
    after = middle(ruler.gutter, not ruler.horizontal) > middle(frame, not ruler.horizontal)
    end = (
        complex(frame[2], ruler.gutter[3 if after else 1])
        if ruler.horizontal
        else complex(frame[2 if after else 0], frame[1])
    )
    # The frame's corner is only a guess where no spine shows it, but it lies beyond the last tick.
    last = complex(ruler.reach[1], end.imag) if ruler.horizontal else complex(end.real, ruler.reach[0])
    way = bounds([(at.real, at.imag, at.real, at.imag) for at in (end, last)])
    near = sorted(
        (t for t in texts if gap_between(t.box, way) <= FACTOR_REACH * size), key=lambda t: gap_to(t.box, end)
    )
    for text in near:
        for form in (text.text, *text.alternatives):
            if found := factor_in(form) if not ruler.line.log else parse_factor(form):
                return text, *found
    if ruler.horizontal:
        return None
    x0 = end.real - (3.5 * size if after else 0.3 * size)
    again = _unread(page, (x0, end.imag - 1.9 * size, x0 + 3.8 * size, end.imag - 1.5), size)
    found = next(filter(None, map(parse_factor, (again.text, *again.alternatives))), None) if again else None
    return (again, *found) if again and found else None


def _unread(page: Page, box: Box, size: float) -> Text | None:
    """What stands wholly inside a box, read again."""
    window = box_window(box).within(page.window)
    if min(window.shape) < 4:
        return None
    _, pieces, _ = components(distance(page.pixels[window.slices], page.ground) > 3 * page.faintest)
    pieces = [p for p in pieces if p.x0 > 0 and p.y0 > 0 and p.x1 < window.shape[1] and p.shape[0] > 0.3 * size]
    if not pieces:
        return None
    low = complex(min(p.x0 for p in pieces), min(p.y0 for p in pieces))
    high = complex(max(p.x1 for p in pieces), max(p.y1 for p in pieces))
    return page.reread(window.origin + (low + high) / 2, (high - low).real + 1, (high - low).imag + 1)
