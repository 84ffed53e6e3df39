"""What a page's graphics and lines of text say of its layout: drawings, captions and prose. Lengths are points."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_between, gap_to, grown, overlap, span
from derender.scene.model import Text
from derender.sources.captions import CAPTION
from derender.sources.panels import Region

NEAR_PT = 14  # graphics that are nearer are parts of one drawing
SMALLEST_PT = 14  # a drawing that is thinner is a rule, a bullet or a formula's bar
RULE_PT = 3  # a graphic that is thinner is a line
LOGO_PT = 64  # one with no caption that is smaller both ways is a logo or an icon
MARGIN = 0.12  # of the page's height, at the top and the bottom: running heads lie within it
CAPTION_REACH_PT = 90
OTHER_SORT_PT = 100  # what it costs a table to take a figure's caption, or a chart a table's
OTHER_SIDE_PT = 40  # and what a caption costs on the side where the page does not set them
GUTTER_EM = 4  # the most that lies between two columns of text
VIEW_SCALE = 2.0  # pixels to a point, at which a page is segmented
MOST_DRAWINGS = 200
CELLS_ACROSS = 300  # of the mask on which graphics are grouped


class Line(NamedTuple):
    box: Box
    em: float
    text: str
    level: bool = True

    @property
    def is_long(self) -> bool:
        return self.level and extent(self.box, True) > 17 * self.em


@dataclass(frozen=True, eq=False)
class PageView:
    """A page as it is segmented."""

    pixels: Array
    scale: float  # pixels to a point
    graphics: Sequence[Box]
    drawings: Sequence[Box]
    lines_near: Callable[[Sequence[Box]], Sequence[Line]]  # all its lines, with the text of those near some boxes
    texts: Sequence[Text] = ()  # its labels, in pixels

    @property
    def box(self) -> Box:
        return 0, 0, self.pixels.shape[1] / self.scale, len(self.pixels) / self.scale


FigureFinder = Callable[[PageView], Sequence[Region]]


@dataclass(frozen=True, eq=False)
class Caption:
    lines: list[Line]
    rest: list[Line]  # in a second column

    @property
    def box(self) -> Box:
        return bounds(line.box for line in self.lines)

    @property
    def is_table(self) -> bool:
        return bool(re.match(r"(?i)\s*(?:(?:supplementary|extended data|appendix)\s+)?(?:tab|表)", self.lines[0].text))

    @property
    def text(self) -> str:
        text = "\n".join(line.text for line in (*self.lines, *self.rest))
        return re.sub(r"(?<=[a-z])[-\x02\ufffe]\n(?=[a-z])", "", text).replace("\n", " ")


def drawings(graphics: Sequence[Box], page: Box, plain: Sequence[bool] = ()) -> list[Box]:
    """The groups of graphics that lie together, if they are more than rules and specks. The largest come first.

    `plain` says of each graphic whether it is only a rectangle or a line.
    """
    if not any(min(extent(box, True), extent(box, False)) > 2 for box in graphics) and len(graphics) < 3:
        return []
    cell = max(extent(page, True), extent(page, False)) / CELLS_ACROSS
    mask = np.zeros((CELLS_ACROSS + 1, CELLS_ACROSS + 1), np.uint8)
    edges = np.array(graphics)
    cells = ((edges + np.array([-1, -1, 1, 1]) * NEAR_PT / 2) / cell).clip(0, CELLS_ACROSS).astype(int)
    for x0, y0, x1, y1 in np.unique(cells, axis=0).tolist():
        mask[y0 : y1 + 1, x0 : x1 + 1] = 1
    labels = cv2.connectedComponents(mask)[1][cells[:, 1], cells[:, 0]]
    simple = np.array(plain or [False] * len(edges))
    members = (labels == label for label in np.unique(labels))
    groups = (edges[own] for own in members if not (simple[own].all() and _are_bands(edges[own])))
    # Level rules alone are those of a table or a formula, or underlines.
    found = [bounds(map(tuple, group.tolist())) for group in groups if (group[:, 3] - group[:, 1]).max() > 3]
    found = [box for box in found if min(extent(box, True), extent(box, False)) > SMALLEST_PT]
    return sorted(found, key=area, reverse=True)[:MOST_DRAWINGS]


def _are_bands(rectangles: Array) -> bool:
    """Whether they only shade or frame lines of text: all as wide as the widest, but for sides and a margin's tag."""
    if _is_ruled_table(rectangles):
        return False
    widths, heights = (rectangles[:, 2:] - rectangles[:, :2]).T
    wide = widths >= 0.97 * widths.max()
    left, right = rectangles[wide, 0].min() + 3, rectangles[wide, 2].max() - 3
    aside = (rectangles[:, 2] < left) | (rectangles[:, 0] > right)
    framed = (heights[wide] > 3).any() or aside.sum() > 1
    return bool((wide | aside).all() and framed and widths.max() > 3 * LOGO_PT)


def _is_ruled_table(graphics: Array) -> bool:
    """Whether level and upright rules part at least two rows and two columns."""
    widths, heights = (graphics[:, 2:] - graphics[:, :2]).T
    upright, level = (widths < RULE_PT) & (heights > 2 * RULE_PT), (heights < RULE_PT) & (widths > 2 * RULE_PT)
    places = graphics[upright, 0], graphics[level, 1]
    return all(np.count_nonzero(np.diff(np.sort(own)) > 2 * RULE_PT) >= 2 for own in places)


def in_margin(box: Box, page: Box) -> bool:
    margin = MARGIN * extent(page, False)
    return box[3] < page[1] + margin or box[1] > page[3] - margin


def captions_in(lines: Sequence[Line], found: Sequence[Box]) -> Iterator[Caption]:
    """A paragraph that opens with "Figure 3", unless that begins a sentence or goes on from the line above."""
    for line in lines:
        opening = CAPTION.match(line.text)
        if not opening or re.match(r"\s*(?:[a-z]|[,;)])", opening["rest"]):
            continue
        above = _next_line(line, lines, -1)
        if above and above.is_long and not any(gap_between(above.box, box) < above.em for box in found):
            continue
        paragraph = _paragraph(line, lines, found)
        yield Caption(paragraph, _second_column(paragraph, lines, found))


def _paragraph(line: Line, lines: Sequence[Line], found: Sequence[Box]) -> list[Line]:
    paragraph = [line]
    while (below := _next_line(paragraph[-1], lines, 1)) and not CAPTION.match(below.text):
        if any(not gap_to(box, centre(below.box)) for box in found) or not 0.8 < below.em / line.em < 1.1:
            break
        paragraph.append(below)
    return paragraph


def _second_column(first: Sequence[Line], lines: Sequence[Line], found: Sequence[Box]) -> list[Line]:
    """The rest of a caption that breaks off in a sentence: a paragraph beside it, as high and in the same type."""
    top, box = first[0], bounds(line.box for line in first)
    if len(first) < 2 or first[-1].text.rstrip().endswith(".") or box[2] - first[-1].box[2] > top.em:
        return []
    for line in lines:
        level = abs((centre(line.box) - centre(top.box)).imag) < 0.5 * top.em and abs(line.em / top.em - 1) < 0.03
        beside = 0 < line.box[0] - box[2] < GUTTER_EM * top.em and line.is_long and not CAPTION.match(line.text)
        if level and beside and not _next_line(line, lines, -1):
            rest = _paragraph(line, lines, found)
            return rest if len(rest) <= len(first) + 1 else []
    return []


def _next_line(line: Line, lines: Sequence[Line], way: int) -> Line | None:
    """The line of the same paragraph below it, or above if `way` is -1."""
    for other in lines:
        step = way * (centre(other.box) - centre(line.box)).imag / line.em
        if 0.7 < step < 1.6 and other.level and overlap(span(other.box, True), span(line.box, True)) > line.em:
            return other
    return None


def prose_in(lines: Sequence[Line], found: Sequence[Box]) -> Iterator[Line]:
    """Long lines that follow each other outside all drawings, with the short ones that end their paragraphs."""
    long = [line for line in lines if line.is_long and all(gap_to(box, centre(line.box)) for box in found)]
    for line in long:
        below = _next_line(line, lines, 1)
        below = below if below and abs(below.box[0] - line.box[0]) < 2.5 * line.em else None
        if below or _next_line(line, long, -1) or extent(line.box, True) > 40 * line.em:
            yield from filter(None, (line, below))


def captions_of(
    panels: Sequence[tuple[Box, bool]], captions: Sequence[Caption], others: Sequence[Box], prose: set[Line]
) -> list[Caption | None]:
    """The caption of each panel, which is given as its box and whether it is a table.

    A figure's is usually below it, and a table's above. The page sets them the other way if a caption is then
    claimed from both sides, while another is left over.
    """
    owners = [caption_of(box, is_table, captions, others, prose) for box, is_table in panels]
    for sort in (True, False):
        own = [k for k, owner in enumerate(owners) if owner and owner.is_table == sort]
        sides = {(owner, owner.box[1] > centre(panels[k][0]).imag) for k in own if (owner := owners[k])}
        if len(sides) > len({owner for owner, _ in sides}):
            turned = {k: caption_of(*panels[k], captions, others, prose, as_usual=False) for k in own}
            trial = [turned.get(k, owner) for k, owner in enumerate(owners)]
            owners = trial if set(trial) > set(owners) else owners
    return owners


def caption_of(
    box: Box,
    is_table: bool,
    captions: Sequence[Caption],
    others: Sequence[Box],
    prose: set[Line],
    as_usual: bool = True,
) -> Caption | None:
    """The nearest in its column with no prose between; else that of a panel beside it, or one that is set aside."""
    beside = [other for other in others if overlap(span(other, False), span(box, False)) > 0.5 * extent(box, False)]
    row = bounds([box, *beside])
    for reach in (box, row, grown(row, 2 * CAPTION_REACH_PT)):
        costs = [
            _caption_cost(box, reach, one, others, prose, as_usual) + OTHER_SORT_PT * (one.is_table != is_table)
            for one in captions
        ]
        if costs and min(costs) < np.inf:
            return captions[int(np.argmin(costs))]
    return None


def _caption_cost(
    box: Box, reach: Box, caption: Caption, others: Sequence[Box], prose: set[Line], as_usual: bool
) -> float:
    place, below = caption.box, caption.box[1] > centre(box).imag
    way = (box[3], place[1]) if below else (place[3], box[1])
    column = bounds([box, place]) if reach != box else box
    between = column[0], way[0] + 1, column[2], way[1] - 1
    if overlap(span(place, True), span(reach, True)) <= 0 or any(area(common(x.box, between)) for x in prose):
        return np.inf
    spans = [span(other, False) for other in others if overlap(span(other, True), span(bounds([box, place]), True)) > 0]
    filled = sum(any(low <= y < high for low, high in spans) for y in range(round(way[0]), round(way[1])))
    gap = way[1] - way[0] - filled
    usual = below != caption.is_table
    return np.inf if gap > CAPTION_REACH_PT else gap + 0.1 * filled + OTHER_SIDE_PT * (usual != as_usual)


def is_small(box: Box, page: Box) -> bool:
    return max(extent(box, True), extent(box, False)) < LOGO_PT and area(box) < 0.2 * area(page)
