"""From rough boxes to exact ones: each connected piece of ink goes whole to one panel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import extent, grown, moved
from derender.vision.pixels import Window, components, contrast, frame_of

EDGE_LEVELS = 18  # the contrast of a pale panel behind a plot is more, and JPEG's ringing mostly less
HELD_SHARE = 0.55  # of a piece's box that lies in a rough box, for it to be that panel's
SLACK_EMS, REACH_EMS = 0.6, 1.3  # by which a rough box errs; from a panel to a label or a title of its own
LEGEND_REACH_EMS = 3  # from a chart to a legend at its side that the network missed
ROUNDS = 4  # tick labels, then an axis title, and then a legend's keys and names
FRAME_PX = 12  # the most that a frame and its rounded corners reach inward
FREE, SPANNING = -1, -2


@dataclass(frozen=True, eq=False)
class Pieces:
    """The connected edges of a picture. A word is one piece, and a flat tint behind it is none."""

    labels: Array  # of each pixel: its piece's index plus one
    boxes: Array  # (pieces, 4)

    @staticmethod
    def of(pixels: Array, blanked: Sequence[Box] = ()) -> Pieces:
        ink = contrast(pixels) > EDGE_LEVELS
        for box in blanked:
            ink[window_of(box, pixels).slices] = False
        labels, windows, _ = components(ink)
        return Pieces(labels, np.array(windows, float).reshape(-1, 4))

    def without_frames(self, captions: Sequence[Box]) -> Pieces:
        """Without the bare rectangles round any of some lines of text."""
        framing = np.zeros(len(self.boxes), bool)
        for box in captions:
            framing |= ((self.boxes[:, :2] <= box[:2]) & (self.boxes[:, 2:] >= box[2:])).all(axis=1)
        for k in np.flatnonzero(framing).tolist():
            inner = window_of(grown(tuple(self.boxes[k]), -FRAME_PX), self.labels)
            framing[k] = np.count_nonzero(self.labels[inner.slices] == k + 1) < 4 * FRAME_PX**2
        if not framing.any():
            return self
        numbers = np.r_[0, np.cumsum(~framing) * ~framing].astype(np.int32)
        return Pieces(numbers[self.labels], self.boxes[~framing])

    @property
    def sides(self) -> Array:
        return np.asarray(self.boxes[:, 2:] - self.boxes[:, :2])

    @property
    def em(self) -> float:
        """The size of the usual type, were the small pieces all writing."""
        short = self.sides.min(axis=1)
        short = short[(short > 4) & (short < 0.08 * max(self.labels.shape))]
        return 1.2 * float(np.median(short)) if len(short) else 0.02 * max(self.labels.shape)

    def shares_in(self, box: Box) -> Array:
        shared = (np.minimum(self.boxes[:, 2:], box[2:]) - np.maximum(self.boxes[:, :2], box[:2])).clip(0)
        return np.asarray(shared.prod(axis=1) / self.sides.prod(axis=1))

    def gaps_to(self, box: Box) -> Array:
        gaps = np.maximum(self.boxes[:, :2] - box[2:], box[:2] - self.boxes[:, 2:]).clip(0)
        return np.asarray(np.hypot(*gaps.T))


def window_of(box: Box, pixels: Array) -> Window:
    return Window(*map(round, box)).within(frame_of(pixels))


def hull(boxes: Array) -> Box:
    x0, y0, x1, y1 = np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)].tolist()
    return x0, y0, x1, y1


def share_out(
    pieces: Pieces, rough: Sequence[Box], charts: Sequence[bool], em: float, barred: Array
) -> tuple[Array, list[Box | None]]:
    """The owner of each piece, and the box of each panel that has any ink. The `barred` pieces are nobody's."""
    exact, loose = (np.array([pieces.shares_in(grown(box, by)) for box in rough]) for by in (0, SLACK_EMS * em))
    gaps = np.array([pieces.gaps_to(box) for box in rough])
    owners = np.where(loose.max(axis=0) > HELD_SHARE, (exact + loose - gaps / em).argmax(axis=0), FREE)
    # Plots that share a spine are one piece, and so are a frame and what touches it.
    covered = exact * pieces.sides.prod(axis=1) / np.array([[extent(b, True) * extent(b, False)] for b in rough])
    owners[((covered > 0.35).sum(axis=0) > 1) | ((owners == FREE) & (covered.max(axis=0) > 0.1))] = SPANNING
    owners[barred] = SPANNING
    parts = [_spanning_part(pieces, (owners == SPANNING) & ~barred, box) for box in rough]

    def boxes() -> list[Box | None]:
        own = (np.r_[pieces.boxes[owners == k], part] for k, part in enumerate(parts))
        return [hull(some) if len(some) else None for some in own]

    for _ in range(ROUNDS):
        now = boxes()
        gaps = np.array([pieces.gaps_to(box) if box else np.full(len(owners), np.inf) for box in now])
        longest = np.array([1.15 * np.subtract(box[2:], box[:2]) if box else np.zeros(2) for box in now])
        nearest = gaps.argmin(axis=0)
        taken = (owners == FREE) & (gaps.min(axis=0) < REACH_EMS * em) & (pieces.sides <= longest[nearest]).all(axis=1)
        owners[taken] = nearest[taken]
    for k, box in enumerate(boxes()):
        if box and charts[k]:
            legend = _side_legend(pieces, owners == FREE, box, em)
            others = (one for other, one in enumerate(rough) if other != k)
            if not any((pieces.gaps_to(one)[legend] < LEGEND_REACH_EMS * em).any() for one in others):
                owners[legend] = k
    return owners, boxes()


def _side_legend(pieces: Pieces, free: Array, box: Box, em: float) -> Array:
    """The free pieces beside a chart, if they are a small block that stands alone, as a legend does."""
    level = free & (pieces.boxes[:, 1] > box[1] - em) & (pieces.boxes[:, 3] < box[3] + em)
    block = level & (pieces.gaps_to(box) < LEGEND_REACH_EMS * em)
    while block.any() and (more := free & ~block & (pieces.gaps_to(hull(pieces.boxes[block])) < REACH_EMS * em)).any():
        block |= more
    small = block.any() and extent(hull(pieces.boxes[block]), True) < 0.4 * extent(box, True)
    return np.asarray(block & small & ~(block & ~level).any())


def _spanning_part(pieces: Pieces, spanning: Array, box: Box) -> Array:
    """The box of what the spanning pieces have within a rough box, if they do not only frame it. (0 or 1, 4)."""
    window = window_of(box, pieces.labels)
    if not spanning.any() or min(window.shape) < 8:
        return np.zeros((0, 4))
    own = np.r_[False, spanning][pieces.labels[window.slices]]
    down, across = (side // 8 for side in own.shape)
    if not own[down:-down, across:-across].any():
        return np.zeros((0, 4))
    x, y, width, height = cv2.boundingRect(own.view(np.uint8))
    return np.array([moved((x, y, x + width, y + height), window.origin)], float)
