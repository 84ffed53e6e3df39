"""A category axis: a label for each place where marks stand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.chart.axes.axis_fits import anchors_of, flush_anchors
from derender.kinds.chart.axes.ticks import find_ticks
from derender.kinds.chart.detect.layout import Row, cut_at, foot_of
from derender.kinds.chart.detect.signs import is_sign
from derender.kinds.chart.page import Page, joined
from derender.kinds.chart.spelling import respelt
from derender.scene.base import Array
from derender.scene.boxes import bounds, gap_between, gap_to, midpoint
from derender.scene.model import Text
from derender.scene.outline import heading
from derender.vision.text.detected import LineBox, read_line

LINE_PITCH = 2.0  # text heights from one line of a label to the next, at most


@dataclass(frozen=True, eq=False)
class Category:
    at: float
    texts: tuple[Text, ...] = ()

    @property
    def label(self) -> str:
        return joined(self.texts)


def even_places(page: Page, row: Row) -> Array | None:
    """Where the labels of a row stand, with any that are missing, if they are evenly spaced."""
    best = None
    options = [*anchors_of(row.texts, row.horizontal), *flush_anchors(row.texts, row.horizontal)]
    for anchors in options if len(row.texts) > 1 else ():
        places = np.sort(anchors)
        gaps = np.diff(places)
        counts = np.r_[0, np.cumsum(np.maximum(1, np.rint(gaps / max(float(np.quantile(gaps, 0.4)), 1))))]
        line = np.polyfit(counts, places, 1)
        stray = float(np.abs(np.polyval(line, counts) - places).mean())
        if stray < 0.12 * line[0] + 0.5 and (best is None or stray < best[0] - 0.5):
            best = stray, np.polyval(line, np.arange(counts[-1] + 1))
    if best is None:
        return None
    ticks = find_ticks(page, best[1].tolist(), row.gutter, row.horizontal, row.size)
    if ticks is None or np.nanmean(np.abs(ticks - best[1])) > 0.25 * (best[1][1] - best[1][0]):
        return np.asarray(best[1])
    held = ~np.isnan(ticks)
    return np.asarray(np.polyval(np.polyfit(best[1][held], ticks[held], 1), best[1]))


def parted(row: Row, places: Sequence[float]) -> Row:
    """With labels that touch cut apart. Where a word lies between two places, the cuts beside it are made afresh."""
    if not row.horizontal:
        return row
    texts: list[Text] = []
    for text in row.texts:
        astray = (
            len(places) > 1
            and max(np.abs(np.array(places) - one.center[0]).min() for one in (text, *texts[-1:])) > 0.5 * row.size
        )
        if texts and astray and not (text.angle or texts[-1].angle) and text.box[0] - texts[-1].box[2] < 0.7 * row.size:
            text = _run_together(texts.pop(), text)
        texts.append(text)
    return Row(True, *(tuple(part for text in some for part in cut_at(text, places)) for some in (texts, row.more)))


def _run_together(first: Text, second: Text) -> Text:
    box = bounds([first.box, second.box])
    space = (first.box[2] + second.box[0]) / 2, first.center[1]
    place = {"box": box, "center": midpoint(box), "width": box[2] - box[0], "alternatives": ()}
    return first.model_copy(
        update=place
        | {"text": f"{first.text} {second.text}", "characters": (*first.characters, space, *second.characters)}
    )


def find_categories(row: Row | None, places: Sequence[float]) -> list[Category]:
    """One for each of `places`, and one for each label that has no mark."""
    if row is None:
        return [Category(at) for at in places]
    row = parted(row, places)
    anchors = _anchors(row, np.array(places))
    gaps = np.diff(places) if len(places) > 1 else np.diff(anchors)
    reach = 0.45 * float(np.quantile(gaps, 0.3)) if len(gaps) else np.inf
    spots, lines = list(places), list[list[Text]]([] for _ in places)
    # The nearest go first, so that a label with no mark does not take the place of one that has.
    distances = np.abs(anchors[:, None] - np.array([*places, np.inf])).min(axis=1)
    for index in np.argsort(distances, kind="stable").tolist():
        text, at = row.texts[index], float(anchors[index])
        nearest = int(np.abs(np.array([*spots, np.inf]) - at).argmin())
        if spots and abs(spots[nearest] - at) <= max(reach, 0.6 * row.size) and _goes_with(text, lines[nearest], row):
            lines[nearest].append(text)
        elif text.angle and (
            wrapped := [one for one in lines[: len(places)] if len(one) == 1 and _is_next_line(text, one[0], row)]
        ):
            wrapped[0].append(text)
        else:
            spots.append(at)
            lines.append([text])
    for text in row.more:
        labelled = [one for one in lines if one]
        min(labelled, key=lambda one: abs(one[0].center[0] - text.center[0])).append(text)
    found = sorted((Category(at, _in_order(own)) for at, own in zip(spots, lines, strict=True)), key=lambda one: one.at)
    return _respelt(found)


def sign_categories(texts: Sequence[Text], places: Sequence[float], row: Row | None) -> list[Category] | None:
    """From rows of signs, each with the heading beside it, after any label that a place has in the `row`.

    A dose may stand in the place of a sign.
    """
    if len(places) < 2:
        return None
    reach, lines = 0.3 * float(np.diff(places).min()), list[list[Text]]([] for _ in places)
    signs, rest = [text for text in texts if is_sign(text)], list(row.texts if row else ())
    while signs:
        first = min(signs, key=lambda text: text.center[1])
        level = [text for text in texts if abs(text.center[1] - first.center[1]) < 0.6 * first.height]
        signs = [text for text in signs if text not in level]
        cells = [next((text for text in level if abs(text.center[0] - at) < reach), None) for at in places]
        if sum(map(bool, cells)) >= 0.8 * len(places):
            beside = [t for t in level if not places[0] - reach < t.center[0] < places[-1] + reach and not is_sign(t)]
            heading = sorted(beside, key=lambda t: min(abs(t.center[0] - at) for at in places))[:1]
            for own, cell in zip(lines, cells, strict=True):
                own += [*heading, cell] if cell else []
            rest = [text for text in rest if text not in level]
    if not any(lines):
        return None
    named = find_categories(Row(True, tuple(rest)), places) if len(rest) > 0.7 * len(places) else []
    labels = {one.at: one.texts for one in named}
    return [Category(at, (*labels.get(at, ()), *own)) for at, own in zip(places, lines, strict=True)]


def with_missed_labels(page: Page, categories: Sequence[Category], horizontal: bool) -> list[Category]:
    """Where most categories have a label, each that lacks one is read at the place that its neighbour's suggests."""
    named = [one for one in categories if len(one.texts) == 1]
    if len(named) < max(3, 0.7 * len(categories)):
        return list(categories)
    found = []
    for category in categories:
        near = min(named, key=lambda one: abs(one.at - category.at))
        like, step = near.texts[0], (category.at - near.at) * (1 if horizontal else 1j)
        box = LineBox(complex(*like.center) + step, like.width, 1.35 * like.height, like.angle)
        free = not category.texts and not any(gap_to(text.box, box.centre) == 0 for text in page.texts)
        text = read_line(page.pixels, box, page.ocr_model) if free else None
        texts = [text] if text and text.text.replace("|", "l").isalnum() else []
        signs = (one for one in page.texts if is_sign(one) and abs(one.center[0] - category.at) < like.height)
        found.append(replace(category, texts=category.texts or tuple(texts or (signs if horizontal else ()))))
    return _respelt(found) if any(a.texts != b.texts for a, b in zip(found, categories, strict=True)) else found


def _respelt(categories: Sequence[Category]) -> list[Category]:
    firsts = iter(respelt([category.texts[0] for category in categories if category.texts]))
    return [replace(one, texts=(next(firsts), *one.texts[1:])) if one.texts else one for one in categories]


def _anchors(row: Row, places: Array) -> Array:
    """Where the labels point: by their middles or by either end, whichever is nearest to the marks."""
    options = [np.array(anchors) for anchors in anchors_of(row.texts, row.horizontal)]
    if not len(places):
        return options[0]

    def misfit(anchors: Array) -> float:
        return float(np.abs(anchors[:, None] - places).min(axis=1).mean())

    # Labels that slant nearly always end at their ticks.
    return min(options, key=lambda anchors: misfit(anchors) - 0.6 * row.size * (anchors is options[0]))


def _goes_with(text: Text, lines: Sequence[Text], row: Row) -> bool:
    """Whether it is the first line at its place, or adjoins those that are there."""
    if not lines:
        return True
    steps = [(complex(*text.center) - complex(*line.center)) / heading(text.angle) for line in lines]
    stacked = any(0.6 * row.size < abs(step.imag) < LINE_PITCH * row.size for step in steps)
    return stacked or any(gap_between(text.box, line.box) < 1.2 * row.size for line in lines)


def _is_next_line(text: Text, other: Text, row: Row) -> bool:
    """Whether two slanted lines are closer than the labels of their row are."""
    pitch = np.quantile(np.diff(row.feet), 0.8) * abs(heading(other.angle).imag)
    apart = abs(((complex(*text.center) - complex(*other.center)) / heading(other.angle)).imag)
    return bool(apart < min(LINE_PITCH * row.size, 0.7 * pitch))


def _in_order(lines: Sequence[Text]) -> tuple[Text, ...]:
    def place(text: Text) -> tuple[int, float]:
        step = (complex(*text.center) - complex(*lines[0].center)) / heading(lines[0].angle)
        return round(step.imag / max(text.height, lines[0].height)), step.real

    return tuple(sorted(lines, key=place))


def outer_level(page: Page, texts: Sequence[Text], row: Row, categories: Sequence[Category]) -> list[Text] | None:
    """For each category the label of its group, if a second row of labels groups categories whose names repeat.

    That row is usually under the first, and at times over it.
    """
    labels = [category.label for category in categories]
    if not row.horizontal or len(set(labels)) > 0.67 * len(labels):
        return None
    _, top, _, bottom = bounds(text.box for category in categories for text in category.texts)
    others = page.having("group", "x_label", "axis_title", least=0.3, among=texts)
    others = [text for text in others if categories[0].at < text.center[0] < categories[-1].at]
    for edge, way, reach in ((bottom, 1, 4), (top, -1, 2)):
        drops = [way * (text.center[1] - edge) / row.size for text in others]
        first = min((drop for drop in drops if 0 < drop < reach), default=-1)
        groups = [text for text, drop in zip(others, drops, strict=True) if 0 < drop < first + 0.7]
        if 2 <= len(groups) < 0.65 * len(categories):
            owners = [min(groups, key=lambda text: abs(text.center[0] - category.at)) for category in categories]
            if len({(id(owner), label) for owner, label in zip(owners, labels, strict=True)}) == len(labels):
                return owners
    return None


def row_beside(page: Page, texts: Sequence[Text], places: Sequence[float], edge: float, horizontal: bool) -> Row | None:
    """The texts that stand just outside the `edge` from which marks start, each in line with one of `places`.

    This finds labels that the network took for notes or for a title.
    """
    size, side = page.type_size, 1 if horizontal else 2
    reach = 0.4 * float(np.diff(places).min()) if len(places) > 1 else 2 * size
    outside = [t for t in texts if (t.box[1] > edge - 1 if horizontal else t.box[2] < edge + 1)]
    outside = [
        part
        for t in outside
        for part in (cut_at(t, places) if horizontal and len(t.text.split()) == len(places) else [t])
    ]
    level = [
        t
        for t in outside
        if np.abs(np.array(places) - foot_of(t, horizontal)).min() < reach and (horizontal or not t.angle)
    ]
    nearest = min(level, key=lambda text: abs(text.box[side] - edge), default=None)
    if nearest is None or abs(nearest.box[side] - edge) > 2.5 * size:
        return None
    members = [text for text in level if abs(text.box[side] - nearest.box[side]) < 0.8 * size]
    if len(members) < 2 and page.probability(nearest, "axis_title") > 0.8:
        return None
    return Row(horizontal, tuple(sorted(members, key=lambda text: foot_of(text, horizontal))))
