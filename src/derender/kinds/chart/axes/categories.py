"""A category axis: a label for each place where marks stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from derender.kinds.chart.axes.frame import Guide
from derender.kinds.chart.axes.gutter import Gutter
from derender.kinds.chart.axes.rows import Row, first_lines, foot_of, inner_edge, lines_under
from derender.kinds.chart.axes.rulers import anchors_of, flush_anchors
from derender.kinds.chart.axes.ticks import find_ticks
from derender.kinds.chart.page import HINTED, Page, cut_text, joined, letters_beside
from derender.kinds.chart.spelling import respelt
from derender.scene.base import Array, Box
from derender.scene.boxes import middle, span
from derender.scene.matching import pairs_under
from derender.scene.model import Text

SURE = 0.85  # the confidence under which a label is read again
MOST_REREADS = 80


@dataclass(frozen=True, eq=False)
class Category:
    at: float
    texts: tuple[Text, ...] = ()

    @property
    def label(self) -> str:
        return joined(self.texts)


def row_of(guide: Guide, texts: Sequence[Text], frame: Box) -> Row:
    """All the labels in line with a guide's. Those of a ruler may be only the ones that are numbers."""
    horizontal, size = guide.horizontal, guide.size
    low, high = span(frame, horizontal)
    near, far = span(guide.gutter, not horizontal)
    other_side = (middle(guide.gutter, not horizontal) < middle(frame, not horizontal)) == horizontal
    edge = median(inner_edge(text, horizontal, other_side) for text in guide.texts) if guide.texts else -1e4

    def is_in_line(text: Text) -> bool:
        if not low - size <= foot_of(text, horizontal) <= high + size or text.height > 2 * size:
            return False
        if horizontal:
            return abs(inner_edge(text, True, other_side) - edge) <= (1.2 if abs(text.angle) > 8 else 0.7) * size + 1
        return abs(text.angle) < 60 and (
            abs(inner_edge(text, False, other_side) - edge) <= size
            or (near - 1 <= text.box[0] and text.box[2] <= far + 1)
        )

    members = [text for text in texts if text in guide.texts or is_in_line(text)]
    members = [text for text in members if low - 2 * size <= foot_of(text, horizontal) <= high + 2 * size] or members
    members = first_lines(members) if horizontal and not other_side else members
    return Row(horizontal, tuple(sorted(members, key=lambda text: foot_of(text, horizontal))), guide.score, other_side)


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


def find_categories(
    page: Page, row: Row | None, texts: Sequence[Text], places: Sequence[float], frame: Box, horizontal: bool
) -> list[Category]:
    """One for each of `places`, and one for each label that has no mark."""
    if row is None:
        found = [Category(at) for at in places]
        size, edge = page.type_size, frame[3] + 0.5 * page.type_size if horizontal else frame[0] - 0.4 * page.type_size
    else:
        if horizontal:
            row = parted(row, places)
            below = [text for text in texts if text.box[1] > row.gutter[1] + 0.7 * row.size]
            close = [text for text in below if text.box[1] < row.gutter[3] + 0.8 * row.size]
            texts = [
                part
                for text in below
                for part in (_apart(text, places) if text in close and len(close) > 1 else [text])
            ]
        labels = lines_under(row, texts, middle(frame, True)) if horizontal else _stacked(row, places)
        found, size = _paired(labels, places, horizontal, row.size), row.size
        edge = (
            median(text.box[1] for text in row.texts)
            if horizontal
            else float(np.quantile([t.box[2] for t in row.texts], 0.6))
        )
    steps = np.diff([category.at for category in found])
    pitch = float(np.median(steps)) if len(steps) else float(np.ptp(span(frame, horizontal)))
    found = found if row and row.far else _mended(page, found, Gutter(horizontal, edge, size, pitch))
    firsts = iter(respelt([category.texts[0] for category in found if category.texts]))
    return [replace(one, texts=(next(firsts), *one.texts[1:])) if one.texts else one for one in found]


def _stacked(row: Row, places: Sequence[float]) -> list[list[Text]]:
    """The lines of a column, joined where they are close together about one place."""
    pitch = float(np.median(np.diff(places))) if len(places) > 1 else np.inf
    labels: list[list[Text]] = []
    owners: list[int] = []
    for text in row.texts:
        gaps = np.abs(np.array(places) - text.center[1])
        owner = int(gaps.argmin()) if len(places) and gaps.min() < 0.55 * pitch else -1
        close = bool(labels) and text.box[1] - labels[-1][-1].box[3] <= 0.95 * row.size
        if close and owner == owners[-1] and (owner >= 0 or pitch > 3.2 * row.size):
            labels[-1].append(text)
        else:
            labels.append([text])
            owners.append(owner)
    return [sorted(lines, key=lambda text: (round(text.center[1] / row.size), text.box[0])) for lines in labels]


def _paired(labels: list[list[Text]], places: Sequence[float], horizontal: bool, size: float) -> list[Category]:
    if horizontal:
        options = [np.array(anchors) for anchors in anchors_of([lines[0] for lines in labels], True)]
    else:
        options = [np.array([(lines[0].box[1] + lines[-1].box[3]) / 2 for lines in labels])]
    wanted = np.array(places)
    gaps = np.diff(np.sort(options[0]))
    reach = 0.5 * float(np.median(gaps)) if len(gaps) else np.inf
    reach = min(max(reach, size), 1e4)

    def pairing(anchors: Array) -> tuple[float, dict[int, int], Array]:
        distances = np.abs(anchors[:, None] - wanted)
        pairs = pairs_under(distances, reach)
        return sum(distances[pair] for pair in pairs.items()) + reach * (len(labels) - len(pairs)), pairs, anchors

    _, pairs, anchors = min(map(pairing, options), key=lambda option: option[0])
    owners = {place: label for label, place in pairs.items()}
    found = [Category(at, tuple(labels[owners[k]]) if k in owners else ()) for k, at in enumerate(places)]
    pitch = float(np.median(np.diff(wanted))) if len(wanted) > 1 else 0.0
    for k, lines in enumerate(labels):
        if k in pairs:
            continue
        nearest = int(np.abs(wanted - anchors[k]).argmin()) if len(wanted) else 0
        if not len(wanted) or abs(wanted[nearest] - anchors[k]) > min(0.5 * pitch, 2.5 * size):
            found.append(Category(float(anchors[k]), tuple(lines)))
        elif abs(lines[0].angle) > 8 and len(lines[0].text) > 1:  # another line of a turned label
            whole = [*found[nearest].texts, *lines]
            whole.sort(key=lambda text: (complex(*text.center) * np.exp(-1j * np.radians(lines[0].angle))).imag)
            found[nearest] = replace(found[nearest], texts=tuple(whole))
    return sorted(found, key=lambda category: category.at)


def _mended(page: Page, categories: list[Category], gutter: Gutter) -> list[Category]:
    """With each label that is missing, doubtful, or turned unlike the rest read again."""
    texts = [category.texts[0] for category in categories if category.texts]
    angles: Counter[float] = Counter()
    for text in texts:
        angles[round(text.angle)] += len(text.text) - 1 if text.confidence >= SURE else 0
    sure = sum(angles.values()) >= 4 or not gutter.horizontal
    choices = [angles.most_common(1)[0][0] if angles else 0] if sure else [0, -90, 90, *([] if texts else [-45])]
    shift = _shift(categories, gutter)
    others = [text.box for text in page.texts if abs(text.angle) > 5]
    others += [text.box for category in categories for text in category.texts] if gutter.horizontal else []
    usual = median(len(text.text) for text in texts) if texts else 0
    ways = (-1, 1) if gutter.horizontal else (-1,)
    suspects = [text for text in texts if not gutter.horizontal or len(text.text) < usual][:MOST_REREADS]
    cut = [text for text in suspects if any(letters_beside(page, text, way, others) for way in ways)]

    def is_sound(category: Category, angle: float) -> bool:
        first = category.texts[0] if category.texts else None
        if first is None or first.id == HINTED or len(category.texts) > 1:
            return first is not None
        tidy = first.text.strip("-–—_.,·| ") == first.text or len(first.text) > 6
        tidy &= not gutter.horizontal or first.box[1] < gutter.edge + 0.9 * gutter.size  # or its end is missing
        tidy &= first not in cut
        return bool(first.text) and tidy and first.confidence >= SURE and abs(first.angle - angle) < 8 and sure

    def attempt(angle: float) -> list[Category]:
        doubtful = [k for k, category in enumerate(categories) if not is_sound(category, angle)][:MOST_REREADS]
        result = list(categories)
        for k in doubtful:
            again = gutter.read(page, categories[k].at + shift * (8 < abs(angle) < 82), angle)
            if again and _is_better(again, categories, k, angle):
                result[k] = replace(categories[k], texts=(again,))
        return result

    def merit(option: tuple[float, list[Category]]) -> float:
        angle, found = option
        fitting = [text for category in found for text in category.texts[:1] if abs(text.angle - angle) < 8]
        return sum(text.confidence * (1 if text.text.isascii() else 0.3) for text in fitting) * (
            1.03 if angle == 0 else 1
        )

    return max(((angle, attempt(angle)) for angle in choices), key=merit)[1]


def _shift(categories: Sequence[Category], gutter: Gutter) -> float:
    """How far from its category a slanted label's middle line meets the gutter's edge."""
    slanted = [(one.at, one.texts[0]) for one in categories if one.texts and 8 < abs(one.texts[0].angle) < 82]
    meetings = [
        text.center[0] + (gutter.edge - text.center[1]) / np.tan(np.radians(text.angle)) - at for at, text in slanted
    ]
    return float(np.median(meetings)) if meetings and gutter.horizontal else 0.0


def _is_better(again: Text, categories: Sequence[Category], index: int, angle: float) -> bool:
    old = categories[index].texts
    if old and len(again.text) > len(old[0].text) + 1 and old[0].text in again.text:
        return again.confidence > SURE
    if old:
        return again.confidence > old[0].confidence - (
            0.3 if abs(old[0].angle - angle) >= 8 or not old[0].text[-1:].isalnum() else 0.02
        )
    # Where only every other category is labelled, what shows at the rest is their neighbours'.
    taken = [text for category in categories[max(0, index - 2) : index + 3] for text in category.texts]
    return again.confidence > 0.55 and not any(_holds(text, complex(*again.center)) for text in taken)


def _holds(text: Text, at: complex) -> bool:
    offset = (at - complex(*text.center)) * np.exp(-1j * np.radians(text.angle))
    return bool(abs(offset.real) <= text.width / 2 + 2 and abs(offset.imag) <= text.height / 2 + 1)


def _apart(text: Text, places: Sequence[float]) -> list[Text]:
    """Labels that touch are cut where each part is best centred on its place."""
    held = [at for at in places if text.box[0] + 0.3 * text.height < at < text.box[2] - 0.3 * text.height]
    centred = len(held) % 2 and abs(text.center[0] - held[len(held) // 2]) < 0.3 * text.height
    xs = np.array([at[0] for at in text.characters])
    if len(held) < 2 or abs(text.angle) > 5 or len(xs) != len(text.text) or (centred and len(xs) < 3.5 * len(held)):
        return [text]
    cuts, left = [], text.box[0]
    for at in held[:-1]:
        spaces = np.array([" " in pair for pair in pairwise(text.text)])
        cuts.append(1 + int((np.abs((xs[:-1] + xs[1:]) / 2 - (2 * at - left)) - 0.6 * text.height * spaces).argmin()))
        left = float(xs[cuts[-1] + (text.text[cuts[-1]] == " " and cuts[-1] + 1 < len(xs))]) - 0.35 * text.height
    if text.text[0].isupper() and any(text.text[cut - 1].isalpha() and text.text[cut].islower() for cut in cuts):
        text = text.model_copy(update={"confidence": min(text.confidence, 0.5)})  # it may be one word after all
    return cut_text(text, cuts) if len(set(cuts)) == len(cuts) and cuts == sorted(cuts) else [text]


def parted(row: Row, places: Sequence[float]) -> Row:
    return replace(row, texts=tuple(part for text in row.texts for part in _apart(text, places)))
