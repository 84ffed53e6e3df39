"""What the charts of a figure share: a legend that stands apart, and the tick labels of an axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, extent, gap_between, grown, middle, moved, overlap, span
from derender.sources.panels import Panel
from derender.sources.picture import Picture
from derender.sources.vector import Vector
from derender.vision.pixels import Window, frame_of
from derender.vision.plotted.tints import commonest
from derender.vision.segment.pieces import Pieces, hull, window_of

BARE_EMS = 0.7  # a panel that reaches no further beyond its plot has no labels on that side
IN_LINE_EMS = 0.8
LEGEND_EMS = 12  # the farthest that one stands from a chart
MOST_GROWTH = 3.5  # of a chart's area by a legend; one that is further away has its series named by its neighbours
CLEAR_EMS = 1.2  # from a plot to what is neither its tick labels nor its own title
ROW_GAP_EMS, ROW_EMS = 3, 5  # between the entries of a level legend; the greatest height of its frame
CENTRED_EMS = 3


def shared_rows(pieces: Pieces, bodies: Sequence[Box], em: float) -> list[Box]:
    """The legends and titles that are centred above or below a row of plots, and so belong to no one of them.

    The plots' own labels may also run together across a gutter, but they are then about as long as the row.
    """
    found: list[Box] = []
    rows = {tuple(one for one in bodies if _in_line(one, body, False, em)) for body in bodies}
    for row in sorted(one for one in rows if len(one) > 1):
        whole = bounds(row)
        free = (pieces.sides[:, 1] < ROW_EMS * em) & (pieces.gaps_to(whole) < LEGEND_EMS * em)
        for body in bodies:
            free &= pieces.gaps_to(body) > CLEAR_EMS * em
        for line in _lines(pieces.boxes[free], ROW_GAP_EMS * em):
            straddled = sum(overlap(span(line, True), span(body, True)) > 0 for body in row)
            centred = abs(middle(line, True) - middle(whole, True)) < CENTRED_EMS * em
            if centred and straddled > 1 and extent(line, True) < 0.6 * extent(whole, True):
                found.append(line)
    return list(dict.fromkeys(found))


def _lines(boxes: Array, gap: float) -> Iterator[Box]:
    """The boxes of those that follow each other on one level."""
    for level in _runs(boxes, 1, 0):
        yield from map(hull, _runs(level, 0, gap))


def _runs(boxes: Array, axis: int, gap: float) -> list[Array]:
    boxes = boxes[boxes[:, axis].argsort()]
    breaks = boxes[1:, axis] - np.maximum.accumulate(boxes[:-1, axis + 2]) > gap
    return np.split(boxes, np.flatnonzero(breaks) + 1) if len(boxes) else []


def _in_line(one: Box, other: Box, horizontal: bool, em: float) -> bool:
    return bool(np.abs(np.subtract(span(one, horizontal), span(other, horizontal))).max() < IN_LINE_EMS * em)


def with_shared(panels: Sequence[Panel], bodies: Sequence[Box], legends: Sequence[Box], em: float) -> list[Panel]:
    """`bodies` are the panels' largest pieces of ink, which are their axes."""
    charts = [(one, body) for one, body in zip(panels, bodies, strict=True) if "chart" in one.classes]
    found = {one: list(_axes_lent(one, body, charts, em)) for one, body in charts}
    for legend in legends if charts else ():
        nearest = min(found, key=lambda one: gap_between(one.box, legend))
        for one in found if gap_between(nearest.box, legend) < LEGEND_EMS * em else ():
            beside = gap_between(one.box, legend) < gap_between(nearest.box, legend) + 3 * em
            close = area(bounds([one.box, legend])) < MOST_GROWTH * area(one.box)
            if one is nearest or (close and (beside or (len(legends) == 1 and one.letter == nearest.letter))):
                found[one].append((legend, legend))
    return [replace(one, borrowed=tuple(found.get(one, ()))) for one in panels]


def _axes_lent(panel: Panel, body: Box, charts: Sequence[tuple[Panel, Box]], em: float) -> Iterator[tuple[Box, Box]]:
    """The labels of the nearest chart in line with it on its left, or below it, if it has none on that side."""
    for horizontal, edge, way in ((False, 0, -1), (True, 3, 1)):
        lenders = [
            (other.box, own)
            for other, own in charts
            if _in_line(own, body, horizontal, em)
            and way * (own[edge] - body[edge]) > 0
            and way * (other.box[edge] - own[edge]) > BARE_EMS * em
        ]
        if lenders and way * (panel.box[edge] - body[edge]) < BARE_EMS * em:
            box, own = min(lenders, key=lambda pair: gap_between(pair[1], body))
            strip = (box[0], own[3], box[2], box[3]) if horizontal else (box[0], box[1], own[0], own[3] + 0.5 * em)
            yield strip, moved(strip, (body[edge] - own[edge]) * (1j if horizontal else 1))


def picture_of(panel: Panel, picture: Picture) -> Picture:
    """As large as the figure's picture, with only the panel and what it borrows."""
    own = picture.pixels[window_of(panel.box, picture.pixels).slices]
    background = commonest(np.concatenate([own[0], own[-1], own[:, 0], own[:, -1]])).astype(np.uint8)
    pixels, frame = np.empty_like(picture.pixels), frame_of(picture.pixels)
    pixels.reshape(len(pixels), -1)[:] = np.tile(background, pixels.shape[1])
    moves = [(box, complex(round(by.real), round(by.imag))) for box, by in panel.moves]
    for box, by in reversed(moves):
        target = window_of(moved(window_of(box, pixels), by), pixels)
        pixels[target.slices] = picture.pixels[window_of(moved(target, -by), pixels).slices]
    for box in panel.erased:
        pixels[window_of(box, pixels).slices] = background
    vector = picture.vector and reduce(Vector.__add__, (picture.vector.part(box, by) for box, by in moves))
    vector = vector and replace(vector, texts=tuple(dict.fromkeys(vector.texts))).without(panel.erased)
    used = Window(*map(round, grown(bounds(moved(box, by) for box, by in moves), 4))).within(frame)
    return replace(
        picture, pixels=pixels, vector=vector, box=used, panels=(replace(panel, box=used, borrowed=(), erased=()),)
    )
