"""The names of series, and which of two value axes each belongs to."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.axes.calibrated_axes import CalibratedAxis
from derender.kinds.chart.hints import SeriesHint
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.model import Trace
from derender.kinds.chart.numbers import is_bare_number
from derender.kinds.chart.page import Page
from derender.scene.base import Box
from derender.scene.boxes import bounds, gap_between, gap_to, middle
from derender.scene.matching import pairs_under
from derender.scene.model import Text

END_REACH = 5.0  # text heights from a line's end to its name
SAME_COLOUR = 42.0  # the gap between the colours of a name and its series


def direct_names(page: Page, traces: Sequence[Trace], texts: Sequence[Text], frame: Box) -> dict[int, list[Text]]:
    """For series with no entry in a legend, by index: words in their colour, or at the end of their line."""
    wanted = [k for k, trace in enumerate(traces) if not trace.entry and not trace.label and trace.role == "data"]
    words = [text for text in texts if abs(text.angle) < 60 and text.confidence > 0.5 and re.search(r"\w", text.text)]
    headings = [text for text in words if not is_bare_number(text.text) or page.probability(text, "name") > 0.3]
    words = [
        text
        for text in words
        if page.probability(text, "title", "axis_title", "sign") < 0.7
        and (
            not is_bare_number(text.text)
            or page.probability(text, "name") > 0.3
            or (len(wanted) > 1 and page.probability(text, "value") < 0.4)
        )
        and gap_between(text.box, frame) < 8 * page.type_size
    ]
    words = [text for text in words if len(text.text) > 1 or page.probability(text, "name") > 0.6]
    # Where there are many more than series, they label single points.
    for crowd in (
        [one for one in words if is_bare_number(one.text)],
        [one for one in words if np.ptp(one.color) <= 30],
    ):
        if len(crowd) > 2 * len(wanted) + 2:
            words = [text for text in words if text not in crowd or page.probability(text, "name") > 0.7]
    labels = _paragraphs(words)
    costs = np.array([[_naming_cost(page, traces[k], lines, len(wanted)) for lines in labels] for k in wanted])
    found = {wanted[row]: labels[column] for row, column in pairs_under(costs, 1.0).items()}
    return found if found or any(one.entry for one in traces) else _headings(page, traces[: len(wanted)], headings)


def _headings(page: Page, traces: Sequence[Trace], words: Sequence[Text]) -> dict[int, list[Text]]:
    """A word over each of the columns that level bars make, if there is just one for each."""
    firsts = [min(trace.marks, key=lambda mark: mark.at.imag) for trace in traces]
    if len(traces) < 2 or any(
        trace.sort != "bar" or mark.base is None or abs(mark.base.imag - firsts[0].at.imag) > 2
        for trace, mark in zip(traces, firsts, strict=True)
    ):
        return {}
    boxes, size = [mark.box(False) for mark in firsts], page.type_size
    left, top, right, _ = bounds(boxes)
    over = [t for t in words if 0 <= top - t.box[3] < 2 * size and t.box[2] > left - size and t.box[0] < right + size]
    if len(over) != len(traces):
        return {}
    order = sorted(range(len(traces)), key=lambda k: middle(boxes[k], True))
    return {k: [text] for k, text in zip(order, sorted(over, key=lambda text: text.center[0]), strict=True)}


def _paragraphs(texts: Sequence[Text]) -> list[list[Text]]:
    """Coloured lines that follow each other closely in one colour are one name."""
    found: list[list[Text]] = []
    for text in sorted(texts, key=lambda text: text.box[1]):
        above = [
            lines
            for lines in found
            if gap_between(lines[-1].box, text.box) < 0.7 * text.height and lines[-1].box[3] <= text.center[1]
        ]
        above = [lines for lines in above if math.dist(lines[-1].color, text.color) < 35 and np.ptp(text.color) > 30]
        if above:
            above[0].append(text)
        else:
            found.append([text])
    return found


def _naming_cost(page: Page, trace: Trace, lines: Sequence[Text], count: int) -> float:
    text, size = lines[0], page.type_size
    hue = colour_gap(np.array(text.color, float), np.array(trace.style.color, float), page.background) / SAME_COLOUR
    coloured = np.ptp(text.color) > 30
    places = [mark.at for mark in trace.marks] + ([] if trace.path is None else trace.path[::4].tolist())
    if trace.sort == "line" and len(places) < 200:  # its vertices may be far apart
        places += np.linspace(places[: len(trace.marks) - 1], places[1 : len(trace.marks)], 12).ravel().tolist()
    nearest = min(gap_to(text.box, at) for at in places) / size
    if trace.sort == "line" and places[0].real < text.center[0] < trace.marks[-1].at.real:
        drawn = np.array([mark.at for mark in trace.marks])
        if (
            aside := abs(np.interp(text.center[0], drawn.real, drawn.imag) - text.center[1]) / size
        ) < 0.5 and count > 1:
            return 0.1 * float(aside) + 0.5 * hue  # it stands in a break of the line
    if trace.sort in ("line", "area"):
        for way in (1, -1)[: 1 + (count > 1)]:
            last = max(trace.marks, key=lambda mark: way * mark.at.real)
            end = last.at if last.base is None else (last.at + last.base) / 2
            if 0 < way * (text.center[0] - end.real) < END_REACH * size + text.width / 2:
                slip = abs((lines[0].box[1] + lines[-1].box[3]) / 2 - end.imag) / size
                return 0.05 * min(slip, 8) + 0.5 * hue if coloured else slip / 2.5
    if count > 1 and not coloured and trace.sort == "line" and nearest < 2 and len(text.text) > 2:
        return 0.3 * nearest + 0.1 * min(hue, 1) + 0.45 * (1 - page.probability(text, "name"))
    if (
        count > 1
        and (coloured or nearest < 1.5)
        and (nearest < 8 or text.center[1] < min(mark.at.imag for mark in trace.marks))
    ):
        return 0.7 * hue + 0.01 * min(nearest, 25) + 0.2 * (1 - page.probability(text, "name"))
    return math.inf


def hinted_names(traces: Sequence[Trace], hints: Sequence[SeriesHint]) -> dict[int, str]:
    def gap(trace: Trace, hint: SeriesHint) -> float:
        if hint.at is None:
            return math.dist(trace.style.color, hint.color or ())
        at = complex(*hint.at)
        places = [mark.at for mark in trace.marks] + ([] if trace.path is None else trace.path.tolist())
        boxes = [mark.box(abs((mark.at - mark.base).real) < 1e-6) for mark in trace.marks if mark.base is not None]
        boxes += [trace.entry.extent] if trace.entry else []
        return min([abs(place - at) for place in places] + [gap_to(box, at) for box in boxes])

    return {min(range(len(traces)), key=lambda k: gap(traces[k], hint)): hint.name for hint in hints}


def axes_of(
    page: Page, traces: Sequence[Trace], names: Sequence[str], calibrated_axes: Sequence[CalibratedAxis]
) -> tuple[list[CalibratedAxis], bool]:
    """A value axis for each series, and whether the picture says which. `gauges` has the left one first."""
    if len(calibrated_axes) == 1:
        return [calibrated_axes[0]] * len(traces), True
    leanings = [_leaning(page, trace, name, calibrated_axes) for trace, name in zip(traces, names, strict=True)]
    sides = {leaning > 0 for leaning in leanings if leaning}
    if len(sides) == 1 and leanings.count(0) == 1:  # the other axis must have a series too
        leanings[leanings.index(0)] = -1 if True in sides else 1
    sure = all(leaning or trace.role != "data" for leaning, trace in zip(leanings, traces, strict=True))
    # With no word from the picture, lines over bars and later series are usually on the second axis.
    mixed = len({trace.sort for trace in traces}) > 1
    usual = [trace.sort == "line" if mixed else k > 0 and 2 * k >= len(traces) for k, trace in enumerate(traces)]
    return [
        calibrated_axes[leaning > 0 if leaning else guess] for leaning, guess in zip(leanings, usual, strict=True)
    ], sure


def _leaning(page: Page, trace: Trace, name: str, calibrated_axes: Sequence[CalibratedAxis]) -> int:
    """-1 for the first axis, 1 for the second, or 0."""
    words = set(re.findall(r"\w+|%", name.lower()))
    shared = [
        len(words & set(re.findall(r"\w+|%", f"{g.axis.title} {g.axis.unit} {g.axis.side} {g.axis.side[0]}hs".lower())))
        for g in calibrated_axes
    ]
    colour = np.array(trace.style.color, float)
    gaps = [
        min((colour_gap(np.array(one, float), colour, page.background) for one in g.colours), default=999)
        for g in calibrated_axes
    ]
    if min(gaps) < SAME_COLOUR and abs(gaps[0] - gaps[1]) > 25:
        return 1 if gaps[1] < gaps[0] else -1
    return int(np.sign(shared[1] - shared[0]))
