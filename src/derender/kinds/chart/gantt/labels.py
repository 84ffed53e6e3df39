"""The names of tasks and of their sections.

Either each row has its name in a column at the left, or each bar has its own on or beside it. Only then are the words
at the left the names of sections.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.gantt.spans import Span, rows_of
from derender.kinds.chart.page import Page
from derender.scene.base import Array
from derender.scene.boxes import bounds, gap_between, gap_to, middle, overlap, span
from derender.scene.matching import pairs_under
from derender.scene.model import Text

NAME_REACH = 1.6  # text heights from a bar to a name beside it
OWN_SHARE = 0.6  # of the bars that have a name of their own, if that is where names are
SURE = 0.99  # the confidence under which a name that a grid line crosses is doubted
DOUBTFUL = 0.6
RULE_LEVELS = 60  # by which a grid line stands out, if it is dark enough to spoil a word

Lines = tuple[Text, ...]


def task_labels(page: Page, spans: Sequence[Span], texts: Sequence[Text], left: float) -> list[tuple[Lines, Lines]]:
    """Each task's name and its section's. `left` is where the plot starts."""
    top, bottom = span(bounds(one.box for one in spans), False)
    texts = [t for t in texts if abs(t.angle) < 10 and top - page.type_size < t.center[1] < bottom + page.type_size]
    column = [text for text in texts if text.center[0] < left and text.box[0] < left - page.type_size]
    own = _own_names(page, spans, [text for text in texts if text not in column])
    rows = rows_of(spans)
    if sum(any(c.isalpha() for text in lines for c in text.text) for lines in own) < OWN_SHARE * len(spans):
        named = _row_names(rows, column)
        return [(named[k], ()) for k, row in enumerate(rows) for _ in row]
    rules = np.flatnonzero((page.ridges(True)[:, int(top) : int(bottom)] > RULE_LEVELS).mean(axis=1) > 0.4)
    own = [_doubted(one, lines, rules) for one, lines in zip(spans, own, strict=True)]
    sections = _sections(rows, _paragraphs(column))
    return list(zip(own, (sections[k] for k, row in enumerate(rows) for _ in row), strict=True))


def _own_names(page: Page, spans: Sequence[Span], texts: Sequence[Text]) -> list[Lines]:
    def cost(one: Span, text: Text) -> float:
        if not one.box[1] <= text.center[1] <= one.box[3]:
            return np.inf
        beside = 0.1 * (gap_to(one.box, complex(*text.center)) > 0)
        return gap_between(one.box, text.box) / page.type_size + beside

    pairs = pairs_under(np.array([[cost(one, text) for text in texts] for one in spans]), NAME_REACH)
    rest = [text for k, text in enumerate(texts) if k not in pairs.values()]
    return [_whole(texts[pairs[k]], rest) if k in pairs else () for k in range(len(spans))]


def _whole(first: Text, rest: Sequence[Text]) -> Lines:
    """With the words of its line that grid lines have parted from it."""
    line = [first]
    for text in sorted(rest, key=lambda text: gap_between(text.box, first.box)):
        level = abs(text.center[1] - first.center[1]) < 0.5 * first.height
        line += [text] * (level and min(gap_between(text.box, one.box) for one in line) < 2 * first.height)
    return tuple(sorted(line, key=lambda text: text.box[0]))


def _doubted(one: Span, lines: Lines, rules: Array) -> Lines:
    """A dark grid line through a word may pass for a letter, or hide one. `rules` are the columns of such lines."""
    clear = rules[(rules < one.box[0] - 2) | (rules > one.box[2] + 2)]
    crossed = [bool(((clear > text.box[0] - 3) & (clear < text.box[2] + 3)).any()) for text in lines]
    return tuple(
        text.model_copy(update={"confidence": DOUBTFUL}) if hit and text.confidence < SURE else text
        for text, hit in zip(lines, crossed, strict=True)
    )


def _row_names(rows: Sequence[Sequence[Span]], column: Sequence[Text]) -> list[Lines]:
    levels = np.array([row[0].level for row in rows])
    reach, edge = 0.5 * float(np.diff(levels).min()), max((text.box[2] for text in column), default=0)
    column = [text for text in column if edge - text.box[2] < 2 * text.height or _is_flush(text, column)]
    column.sort(key=lambda text: (round(text.center[1] / text.height), text.box[0]))
    return [tuple(text for text in column if abs(text.center[1] - level) < reach) for level in levels.tolist()]


def _is_flush(text: Text, column: Sequence[Text]) -> bool:
    return sum(abs(other.box[0] - text.box[0]) < 0.4 * text.height for other in column) > len(column) / 2


def _paragraphs(texts: Sequence[Text]) -> list[Lines]:
    found: list[Lines] = []
    for text in sorted(texts, key=lambda text: (round(text.center[1] / 4), text.box[0])):
        if found and overlap(span(found[-1][-1].box, False), span(text.box, False)) > -0.5 * text.height:
            found[-1] += (text,)
        else:
            found.append((text,))
    return found


def _sections(rows: Sequence[Sequence[Span]], names: Sequence[Lines]) -> list[Lines]:
    """For each row. A section's name is level with the middle of its rows, or else with the first of them."""
    levels = np.array([row[0].level for row in rows])
    places = [middle(bounds(text.box for text in lines), False) for lines in names]
    starts, end, stray = list[int](), len(rows), 0.0
    for place in places[::-1]:  # from the bottom, since the first rows may be in no section
        gaps = np.abs((levels[:end] + levels[end - 1]) / 2 - place) if end else np.array([np.inf])
        end, stray = int(gaps.argmin()), max(stray, float(gaps.min()))
        starts.insert(0, end)
    if stray > 0.24 * np.diff(levels).min() or (starts and starts[0] > 0 and abs(places[0] - levels[0]) < 3):
        starts = [int(np.abs(levels - place).argmin()) for place in places]
    return [names[k - 1] if k else () for k in np.searchsorted(starts, np.arange(len(rows)), "right").tolist()]
