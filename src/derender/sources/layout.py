"""Finding the figures on a page, from the boxes of its graphics and its lines of text. Lengths are points."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import cv2
import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, centre, common, extent, gap_between, gap_to, grown, overlap, span
from derender.sources.captions import CAPTION

NEAR_PT = 14  # graphics that are nearer are parts of one drawing
SMALLEST_PT = 14  # a drawing that is thinner is a rule, a bullet or a formula's bar
RULE_PT = 3  # a graphic that is thinner is a line
LOGO_PT = 64  # one with no caption that is smaller both ways is a logo or an icon
MARGIN = 0.12  # of the page's height, at the top and the bottom: running heads lie within it
CAPTION_REACH_PT, LABEL_REACH = 90, 1.7  # the latter in ems
TICK_PT = 5  # panels in line differ by no more than their tick marks, and a label reaches further
GUTTER_EM = 4  # the most that lies between two columns of text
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


@dataclass(frozen=True)
class Region:
    box: Box
    caption: str = ""
    is_logo: bool = False


class _Caption(NamedTuple):
    lines: list[Line]
    rest: list[Line]  # in a second column

    @property
    def box(self) -> Box:
        return bounds(line.box for line in self.lines)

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
    wide = widths > 0.97 * widths.max()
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


def find_regions(found: Sequence[Box], graphics: Sequence[Box], lines: Sequence[Line], page: Box) -> list[Region]:
    """Each of the `found` drawings takes the labels round it, and those that share a caption are one figure."""
    captions = [c for c in _captions(lines, found) if c.lines]
    prose = {line for caption in captions for line in caption.lines} | set(_prose(lines, found))
    labels = [line for line in lines if line not in prose]
    scraps = [box for box in graphics if max(extent(box, True), extent(box, False)) < 3 * SMALLEST_PT]
    bodies = [box for box in found if not (in_margin(box, page) or _frames_prose(box, graphics, lines))]
    labelled = [_with_labels(box, labels, scraps, prose) for box in bodies]
    grown_boxes = _merged(labelled)
    owners = [_caption_of(box, captions, grown_boxes, prose) for box in grown_boxes]
    loose = [box for box, owner in zip(grown_boxes, owners, strict=True) if owner is None]
    captioned = [box for box in grown_boxes if box not in loose]
    rows = _sharing_axes(bodies, labelled, [*captioned, *(line.box for line in prose)])
    regions = [Region(box) for box in _merged([*loose, *rows], labels)]
    for k, caption in enumerate(captions):
        if own := [box for box, owner in zip(grown_boxes, owners, strict=True) if owner == k]:
            regions.append(Region(_with_labels(bounds(own), labels, scraps, prose), caption.text))
    regions = [
        replace(r, box=_padded(r.box, prose, page), is_logo=not r.caption and is_small(r.box, page)) for r in regions
    ]
    return _in_reading_order(regions + [Region(box, is_logo=True) for box in found if in_margin(box, page)])


def _sharing_axes(bodies: Sequence[Box], labelled: Sequence[Box], barred: Sequence[Box]) -> Iterator[Box]:
    """A drawing with no tick labels on its left or below, together with the one in line with it that has them."""
    for (body, box), (other, whole) in permutations(zip(bodies, labelled, strict=True), 2):
        for edge, way, across in ((0, -1, False), (3, 1, True)):
            in_line = math.dist(span(body, across), span(other, across)) < TICK_PT
            bare, ticked = abs(box[edge] - body[edge]) < TICK_PT, abs(whole[edge] - other[edge]) > TICK_PT
            if in_line and bare and ticked and way * (other[edge] - body[edge]) > 0:
                both = bounds([box, whole])
                yield from [both] * (not any(area(common(both, bar)) for bar in barred))


def _captions(lines: Sequence[Line], found: Sequence[Box]) -> Iterator[_Caption]:
    """A paragraph that opens with "Figure 3", unless that begins a sentence or goes on from the line above."""
    for line in lines:
        opening = CAPTION.match(line.text)
        if not opening or re.match(r"\s*(?:[a-z]|[,;)])", opening["rest"]):
            continue
        above = _next_line(line, lines, -1)
        if above and above.is_long and not any(gap_between(above.box, box) < above.em for box in found):
            continue
        paragraph = _paragraph(line, lines, found)
        yield _Caption(paragraph, _second_column(paragraph, lines, found))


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


def _prose(lines: Sequence[Line], found: Sequence[Box]) -> Iterator[Line]:
    """Long lines that follow each other outside all drawings, with the short ones that end their paragraphs."""
    long = [line for line in lines if line.is_long and all(gap_to(box, centre(line.box)) for box in found)]
    for line in long:
        below = _next_line(line, lines, 1)
        below = below if below and abs(below.box[0] - line.box[0]) < 2.5 * line.em else None
        if below or _next_line(line, long, -1) or extent(line.box, True) > 40 * line.em:
            yield from filter(None, (line, below))


def _frames_prose(box: Box, graphics: Sequence[Box], lines: Sequence[Line]) -> bool:
    """Whether a drawing is only the border or the ground of a block of text."""
    inside = [line for line in lines if line.is_long and not gap_to(box, centre(line.box))]
    if sum(extent(line.box, True) * 1.3 * line.em for line in inside) <= 0.4 * area(box):
        return False
    return not _is_ruled_table(np.array([one for one in graphics if not gap_to(box, centre(one))]))


def _with_labels(box: Box, labels: Sequence[Line], scraps: Sequence[Box], prose: set[Line]) -> Box:
    """Tick labels, then the titles beyond them, and a legend's samples, for as long as no prose is taken in."""
    near = [(x.box, LABEL_REACH * x.em) for x in labels] + [(scrap, NEAR_PT) for scrap in scraps]
    near = [(other, reach) for other, reach in near if 0 < gap_between(other, box) < 200 or common(other, box) != other]
    for _ in range(5):
        before = box
        for other, reach in near:
            wider = bounds([box, other])
            taken = (x for x in prose if area(common(x.box, wider)) > area(common(x.box, box)))
            if wider != box and gap_between(other, before) < reach and not any(taken):
                box = wider
        if box == before:
            break
    return box


def _merged(found: list[Box], labels: Sequence[Line] = ()) -> list[Box]:
    """Those that overlap much are one, and so are those that have both taken one of the `labels`, as panels do."""

    def meet(box: Box, other: Box) -> bool:
        shared = common(box, other)
        if area(shared) > 0.15 * min(area(box), area(other)):
            return True
        return area(shared) > 0 and any(not gap_to(shared, centre(line.box)) for line in labels)

    merged: list[Box] = []
    for box in found:
        while met := [other for other in merged if meet(box, other)]:
            merged = [other for other in merged if other not in met]
            box = bounds([box, *met])
        merged.append(box)
    return merged


def _caption_of(box: Box, captions: Sequence[_Caption], others: Sequence[Box], prose: set[Line]) -> int | None:
    """The nearest in its column with no prose between; else that of a drawing beside it, or one set flush left."""
    beside = [other for other in others if overlap(span(other, False), span(box, False)) > 0.5 * extent(box, False)]
    row = bounds([box, *beside])
    for reach in (box, row, (row[0] - 2 * CAPTION_REACH_PT, *row[1:])):
        costs = [(_caption_cost(box, reach, caption, others, prose), k) for k, caption in enumerate(captions)]
        if costs and min(costs)[0] < np.inf:
            return min(costs)[1]
    return None


def _caption_cost(box: Box, reach: Box, caption: _Caption, others: Sequence[Box], prose: set[Line]) -> float:
    place, below = caption.box, caption.box[1] > centre(box).imag
    way = (box[3], place[1]) if below else (place[3], box[1])
    column = bounds([box, place]) if reach != box else box
    between = column[0], way[0] + 1, column[2], way[1] - 1
    if overlap(span(place, True), span(reach, True)) <= 0 or any(area(common(x.box, between)) for x in prose):
        return np.inf
    filled = sum(max(0, overlap(way, span(other, False))) for other in others if area(common(other, between)))
    gap = way[1] - way[0] - filled
    # A figure's caption is usually below it, and a table's above.
    usual = below != bool(re.match(r"(?i)\s*(tab|表)", caption.text))
    return np.inf if gap > CAPTION_REACH_PT else gap + 0.1 * filled + 40 * (not usual)


def _padded(box: Box, prose: set[Line], page: Box) -> Box:
    clear = min((gap_between(line.box, box) for line in prose), default=np.inf)
    return common(grown(box, max(0.0, min(6.0, clear - 1))), page)


def is_small(box: Box, page: Box) -> bool:
    return max(extent(box, True), extent(box, False)) < LOGO_PT and area(box) < 0.2 * area(page)


def _in_reading_order(regions: Sequence[Region]) -> list[Region]:
    """From the top, and from the left among those that are level. Numbered figures take their places in turn."""

    def top(region: Region) -> float:
        level = (r for r in regions if overlap(span(r.box, False), span(region.box, False)) > extent(r.box, False) / 2)
        return min([region.box[1], *(r.box[1] for r in level)])

    placed = sorted(regions, key=lambda region: (top(region), region.box[0]))
    series: dict[str, dict[int, list[int]]] = {}
    for k, region in enumerate(placed):
        if (opening := CAPTION.match(region.caption)) and (number := re.findall(r"\d{1,9}", opening["number"])):
            series.setdefault(opening["word"][:3].lower(), {})[k] = list(map(int, number))
    turns = {k: turn for own in series.values() for k, turn in zip(own, sorted(own, key=own.__getitem__), strict=True)}
    return [placed[turns.get(k, k)] for k in range(len(placed))]
