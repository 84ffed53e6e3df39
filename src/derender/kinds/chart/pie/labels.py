"""Which text goes with which slice: by the legend, by a leader line, or by where it stands."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.numbers import parse
from derender.kinds.chart.page import Page, box_window, joined
from derender.kinds.chart.pie.slices import Pie
from derender.scene.base import Array, Box
from derender.scene.boxes import bounds, gap_between, gap_to, overlap, span
from derender.scene.matching import pairs_under
from derender.scene.model import Text
from derender.vision.pixels import components
from derender.vision.plotted.tints import distance

LABEL_REACH = 1.0  # radii beyond the rim
_VALUE = r"[$€£]?\d[\d.,]*(?: \d{3})*(?:[.,]\d+)? ?(?:%|[kKMB]\b)?"
_FIRST = re.compile(rf"({_VALUE})\s+(\D.*)")


@dataclass(frozen=True, eq=False)
class Caption:
    """Lines that stand together: a name, a value, or both."""

    texts: tuple[Text, ...]

    @property
    def box(self) -> Box:
        return bounds(text.box for text in self.texts)

    def parts(self) -> list[tuple[str, str]]:
        """The ways to cut it into a name and a value."""
        whole = joined(self.texts)
        found = [(whole[: m.start()].strip(" :,;("), m[0].strip("() ")) for m in _tails(whole)]
        found += [(name, value.replace(" ", "")) for name, value in re.findall(r"^(.*\D) (\d \d[\d.,]*%)$", whole)]
        if first := _FIRST.fullmatch(whole):
            found.append((first[2], first[1]))
        return found


def _tails(text: str) -> list[re.Match[str]]:
    pattern = re.compile(rf"\(?{_VALUE}\)?$")
    starts = [k for k in range(len(text)) if k == 0 or not (text[k - 1].isdigit() or text[k - 1] in ".,$€£(")]
    starts = [k for k in starts if not re.search(r"\d[-–/]$", text[:k])]  # the end of a range
    return [match for k in starts if (match := pattern.match(text, k))]


def find_captions(pie: Pie, texts: Sequence[Text]) -> list[Caption]:
    near = [text for text in texts if pie.polar(_nearest(text.box, pie.centre))[1] < 1 + LABEL_REACH]
    groups: list[list[Text]] = []
    for text in sorted(near, key=lambda text: (round(text.center[1] / text.height), text.box[0])):
        group = next((lines for lines in groups if _goes_on(lines[-1], text, pie)), None)
        groups += [[text]] * (group is None)
        if group:
            group.append(text)
    return [Caption(tuple(lines)) for lines in groups]


def _goes_on(last: Text, text: Text, pie: Pie) -> bool:
    """A value ends a label, so that the next line is another's however close it is."""
    size = max(last.height, text.height)
    if (pie.polar(complex(*last.center))[1] < 1) != (pie.polar(complex(*text.center))[1] < 1):
        return False
    if overlap(span(last.box, False), span(text.box, False)) > 0.5 * min(last.height, text.height):
        return 0 <= text.box[0] - last.box[2] < 1.2 * size
    ended = re.search(r"\S\s+\S*\d ?%\)?$|\.\.\.?$|…$", last.text)
    return (
        not ended
        and gap_between(last.box, text.box) < 0.75 * size
        and overlap(span(last.box, True), span(text.box, True)) > 0
    )


def _nearest(box: Box, to: complex) -> complex:
    return complex(np.clip(to.real, box[0], box[2]), np.clip(to.imag, box[1], box[3]))


def pair_captions(page: Page, pie: Pie, captions: Sequence[Caption]) -> list[list[Caption]]:
    """For each slice, the caption outside the pie and the one on it, where it has them."""
    result: list[list[Caption]] = [[] for _ in pie.slices]
    leaders = _leaders(page, pie)
    inside = [pie.polar(complex(one.box[0] + one.box[2], one.box[1] + one.box[3]) / 2)[1] < 1 for one in captions]
    outer = [one for one, within in zip(captions, inside, strict=True) if not within]
    numbers = [one for one in outer if parse(joined(one.texts))]
    inner = [
        one
        for one, within in zip(captions, inside, strict=True)
        if within and pie.polar(complex(*one.texts[0].center))[1] > pie.hole
    ]
    names = [one for one in outer if one not in numbers and not _is_title(one, captions, pie)]
    if sum(not parse(joined(one.texts)) for one in inner) > len(pie.slices) / 2:  # the rest is a title and notes
        names = [one for one in names if one.parts() and len(joined(one.texts)) < 25]
    for group in (inner + numbers, names):
        costs = np.array([_costs(page, pie, caption, leaders) for caption in group])
        for row, column in pairs_under(costs, 1.0).items():
            result[column].append(group[row])
    return result


def _is_title(caption: Caption, captions: Sequence[Caption], pie: Pie) -> bool:
    """Whether it is centred over the pie, in larger type than the rest."""
    x0, _, x1, y1 = caption.box
    others = [text.height for one in captions if one is not caption for text in one.texts]
    centred = y1 < pie.centre.imag - pie.radii[1] and abs(x0 + x1 - 2 * pie.centre.real) < 0.3 * pie.radii[0]
    return centred and len(others) > 1 and caption.texts[0].height > 1.1 * max(others)


def _costs(page: Page, pie: Pie, caption: Caption, leaders: Sequence[tuple[Array, float]]) -> list[float]:
    """For each slice; from 1 up it is not that one's."""
    box = caption.box
    centre = complex(box[0] + box[2], box[1] + box[3]) / 2
    led = [(min(gap_to(box, at) for at in tips.tolist()), angle) for tips, angle in leaders]
    angle, out = pie.polar(centre if pie.polar(centre)[1] < 1 else _nearest(box, pie.centre))
    if led and min(led)[0] < 1.2 * page.type_size:
        angle, out = min(led)[1], 1.0
    total = sum(one.sweep for one in pie.slices)
    shares = [number for _, value in caption.parts() for number in parse(value) if number.unit == "%"]
    costs = []
    for one in pie.slices:
        turn = abs((angle - one.middle + 180) % 360 - 180)
        agrees = any(abs(share.value - 100 * one.sweep / total) < 0.35 + share.step / 2 for share in shares)
        costs.append(
            turn / 400
            + max(0, turn - one.sweep / 2) / 70
            + 0.9 * max(0, out - 1.25)
            + (0.3 * (not agrees) if shares else 0.1)
        )
    return costs


def _leaders(page: Page, pie: Pie) -> list[tuple[Array, float]]:
    """Thin lines that leave the rim: the far end of each, and the angle at which it leaves."""
    reach = (1 + LABEL_REACH) * max(pie.radii)
    window = box_window(
        (pie.centre.real - reach, pie.centre.imag - reach, pie.centre.real + reach, pie.centre.imag + reach)
    ).within(page.window)
    ys, xs = np.ogrid[window.slices]
    out = (
        np.hypot((xs + 0.5 - pie.centre.real) / pie.radii[0], (ys + 0.5 - pie.centre.imag) / pie.radii[1]) - 1
    ) * min(pie.radii)
    inked = (distance(page.pixels[window.slices], page.background) > 1.5 * page.faintest) & (out > 2.5)
    inked &= ~page.lettering[window.slices]
    labels, pieces, _ = components(inked)
    found = []
    for index, piece in enumerate(pieces, 1):
        rows, columns = np.nonzero(labels[piece.slices] == index)
        beyond = out[piece.slices][rows, columns]
        if beyond.min() < 0.6 * page.type_size and beyond.max() - beyond.min() > 0.5 * page.type_size:
            places = columns + 1j * rows + piece.origin + window.origin + (0.5 + 0.5j)
            root = places[beyond.argmin()]
            found.append((places[np.argsort(-np.abs(places - root))[:2]], pie.polar(complex(root))[0]))
    return found


def pair_entries(pie: Pie, legend: Sequence[Entry], noise: float) -> dict[int, Entry]:
    costs = np.array(
        [
            [one.look.gap(entry.look) + 0.5 * abs(k - n) for n, entry in enumerate(legend)]
            for k, one in enumerate(pie.slices)
        ]
    )
    return {row: legend[column] for row, column in pairs_under(costs, 60 + noise).items()}
