"""Closed upright rectangles, with sharp or round corners: containers, and nodes that are too wide for the network.

From near by, a long line could be anything. That four of them end at each other's ends is seen only from afar.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.labels import Label
from derender.vision.diagram.maps import Maps
from derender.vision.fit.geometry import resample
from derender.vision.pixels import Window, components, frame_of, lookup

INK_LEVELS = 18
SHORTEST_EM = 1.5  # of a side's straight part
DASH_GAP_EM, CORNER_EM = 0.8, 2.6  # the longest gap in a side, and the largest radius of a corner
THICKEST_PX = 12  # of a line that wavers, or has a shadow
SLACK_PX = 6  # by which a side may run past a corner
MOST_SIDES = 400  # in each direction, the longest
MOST_PIECES = 6  # of one side
FRAMED = 0.35  # the share of an outline that the network must take for a frame's, if it could be edges


@dataclass(frozen=True, eq=False)
class Sides:
    """Straight lines that run one way."""

    at: Array
    start: Array
    end: Array

    @classmethod
    def level_in(cls, drawn: Array, hidden: Array, gap_em: float, em: float) -> Sides:
        """Each piece, and each run of pieces that meet under what is `hidden`. Transposed masks give upright ones."""
        gap, least = (np.ones((1, round(length * em) | 1), np.uint8) for length in (gap_em, SHORTEST_EM))
        own = cv2.morphologyEx(cv2.morphologyEx(drawn, cv2.MORPH_CLOSE, gap), cv2.MORPH_OPEN, least)
        rows = []
        for window in sorted(components(own.view(bool))[1], key=lambda one: -one.shape[1])[:MOST_SIDES]:
            if window.shape[0] <= THICKEST_PX:
                weights = np.count_nonzero(own[window.slices], axis=1) ** 2
                rows.append(
                    [window.y0 + 0.5 + np.average(np.arange(len(weights)), weights=weights), window.x0, window.x1]
                )
        joined: list[tuple[float, ...]] = []
        for at, start, end in sorted(rows, key=lambda row: row[1]):
            before = [one for one in joined if abs(one[0] - at) < 2.5 and _goes_on(hidden, one, start)]
            joined += [(at, start, end), *((one[0], one[1], end) for one in before[-MOST_PIECES:])]
        return cls(*np.array(joined).reshape(-1, 3).T)

    def between(self, start: float, end: float, corner: float) -> Array:
        """Which run from one place to the other, and stop at both."""
        return np.asarray(_meets(self.start - start, corner) & _meets(end - self.end, corner))


def _goes_on(hidden: Array, side: Sequence[float], start: float) -> bool:
    between = hidden[int(side[0]), int(side[2]) : int(start)]
    return len(between) > 0 and int(np.count_nonzero(between == 0)) < 2 * THICKEST_PX and bool(between.any())


def _meets(short_by: Array, corner: float) -> Array:
    return np.asarray((short_by > -SLACK_PX) & (short_by < corner))


def find_rectangles(maps: Maps, labels: Sequence[Label], em: float) -> list[Area]:
    """Those in the network's lines, and those in the picture's own ink. One that a rule parts in two is left out."""
    written = np.zeros(maps.masks["line"].shape, np.uint8)
    for label in labels:
        written[Window.around(label.corners, 2).within(frame_of(written)).slices] = 1
    hidden = cv2.dilate(maps.masks["node"].view(np.uint8) | written, np.ones((5, 5), np.uint8))
    found: list[Area] = []
    inked = (maps.ranges > INK_LEVELS) > written
    # Closing the gaps between dashes also joins sides that stand close, so solid lines are tried without that.
    masks = (maps.masks["line"], DASH_GAP_EM), (inked > maps.masks["node"], DASH_GAP_EM), (inked, 0.0)
    sides = []
    for mask, gap in masks:
        rows, columns = mask.view(np.uint8), cv2.transpose(mask.view(np.uint8))
        sides.append((Sides.level_in(rows, hidden, gap, em), Sides.level_in(columns, hidden.T, gap, em)))
    for level, upright in sides:
        for area in _closed(level, upright, CORNER_EM * em):
            is_new = all(max(map(abs, np.subtract(area, other))) > THICKEST_PX for other in found)
            if is_new and not any(_is_parted(area, *pair) for pair in sides) and not _may_be_edges(area, maps):
                found.append(area)
    return found


def _closed(level: Sides, upright: Sides, corner: float) -> Iterator[Area]:
    for top, start, end in zip(level.at.tolist(), level.start.tolist(), level.end.tolist(), strict=True):
        hanging = _meets(upright.start - top, corner)
        for left in np.flatnonzero(hanging & _meets(start - upright.at, corner)).tolist():
            for right in np.flatnonzero(hanging & _meets(upright.at - end, corner)).tolist():
                x0, x1 = float(upright.at[left]), float(upright.at[right])
                closing = level.between(x0, x1, corner) & (level.at > top + THICKEST_PX)
                for side in (left, right):
                    closing &= _meets(level.at - upright.end[side], corner)
                # A corner is as round across as it is down, and so are all four.
                for bottom in np.flatnonzero(closing).tolist():
                    y1 = float(level.at[bottom])
                    radii = [start - x0, x1 - end, level.start[bottom] - x0, x1 - level.end[bottom]]
                    radii += [radius for k in (left, right) for radius in (upright.start[k] - top, y1 - upright.end[k])]
                    if np.ptp(radii) < 0.45 * corner:
                        yield Area(complex(x0, top), complex(x1, y1))
                        break


def _is_parted(area: Area, level: Sides, upright: Sides) -> bool:
    """As a pool is by its lanes, and a class by its compartments."""
    (x0, y0), (x1, y1) = ((corner.real, corner.imag) for corner in area)
    across = level.between(x0, x1, SLACK_PX) & (level.at > y0 + THICKEST_PX) & (level.at < y1 - THICKEST_PX)
    down = upright.between(y0, y1, SLACK_PX) & (upright.at > x0 + THICKEST_PX) & (upright.at < x1 - THICKEST_PX)
    return bool(across.any() or down.any())


def _may_be_edges(area: Area, maps: Maps) -> bool:
    """The two branches of a decision make a rectangle too, with nodes on its sides."""
    outline = resample(np.append(area.corners, area.low), 2)[0]
    on_node = lookup(maps.masks["node"], outline, 0).astype(bool)
    sorts = maps.sort(outline).sum(axis=1)
    return bool(np.count_nonzero(on_node & ~np.roll(on_node, 1)) > 1 and sorts[1:-1].sum() < FRAMED * sorts.sum())
