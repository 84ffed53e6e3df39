"""The panel network's look at a thumbnail: each cell votes for a box, and votes that agree are a detection."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import area, common
from derender.vision.diagram.inputs import rim_colour, scaled
from derender.vision.runtime import run_network
from derender.vision.segment.channels import (
    CLASSES,
    SIDE_MULTIPLE,
    STRIDE,
    USUAL_REACH_PX,
    WEIGHTS,
    PanelClass,
    as_input,
)

AGREEING = 0.55  # the IoU from which two votes are for one panel
LEAST_SUPPORT = 0.22  # the share of a box's cells that must vote for it
MOST_SHARED = 0.35  # of the smaller of two panels
MOST_CLUSTERS = 200
MARGIN_PX = 8  # of paper round the thumbnail


@dataclass(frozen=True, eq=False)
class Detection:
    box: Box
    probability: dict[PanelClass, float]  # they add up to 1
    support: float

    @property
    def name(self) -> PanelClass:
        return max(self.probability, key=self.probability.__getitem__)


@dataclass(frozen=True, eq=False)
class Look:
    """In the picture's pixels."""

    detections: list[Detection]
    letters: Array  # the probability that each cell holds a panel's letter
    cell: float  # the side of those cells
    origin: float  # where the first starts, both ways

    def letter_probability(self, at: complex) -> float:
        row, column = (int((one - self.origin) / self.cell) for one in (at.imag, at.real))
        return float(self.letters[min(row, len(self.letters) - 1), min(column, self.letters.shape[1] - 1)])


def look_at(pixels: Array, zooms: Sequence[float]) -> Look:
    """The votes at each zoom count alike. The letters are those of the last."""
    votes, paper = [], rim_colour(pixels)
    for zoom in zooms:
        small = scaled(pixels, zoom)
        down, across = (MARGIN_PX + -(side + 2 * MARGIN_PX) % SIDE_MULTIPLE for side in small.shape[:2])
        small = cv2.copyMakeBorder(small, MARGIN_PX, down, MARGIN_PX, across, cv2.BORDER_CONSTANT, value=paper)
        classes, reaches, letters = (one[0] for one in run_network(WEIGHTS, as_input(small)[None]))
        votes.append(_votes(classes, reaches, zoom))
    boxes, probability, areas, weights = (np.concatenate(column) for column in zip(*votes, strict=True))
    kept: list[Detection] = []
    for one in sorted(_clusters(boxes, probability, areas / len(zooms), weights), key=lambda found: -found.support):
        shared = (area(common(one.box, other.box)) / min(area(one.box), area(other.box)) for other in kept)
        if one.support > LEAST_SUPPORT and max(shared, default=0) < MOST_SHARED:
            kept.append(one)
    return Look(kept, 1 / (1 + np.exp(-letters[0].clip(-20, 20))), STRIDE / zooms[-1], -MARGIN_PX / zooms[-1])


def _votes(classes: Array, reaches: Array, zoom: float) -> tuple[Array, Array, Array, Array]:
    """Of each cell in a panel: its box, its classes' probabilities, its area, and its weight, which is FCOS's."""
    probability = np.exp(classes - classes.max(axis=0))
    probability /= probability.sum(axis=0)
    ys, xs = np.nonzero(probability[0] < 0.6)
    sides, inked = USUAL_REACH_PX * np.exp(reaches[:, ys, xs].T.clip(-4, 4)), 1 - probability[0, ys, xs]
    places = (np.c_[xs, ys] + 0.5) * STRIDE - MARGIN_PX
    centredness = np.sqrt(
        (np.minimum(sides[:, :2], sides[:, 2:]) / np.maximum(sides[:, :2], sides[:, 2:])).prod(axis=1)
    )
    boxes = np.c_[places - sides[:, :2], places + sides[:, 2:]] / zoom
    return boxes, probability[1:, ys, xs].T, inked * (STRIDE / zoom) ** 2, inked * centredness


def _clusters(boxes: Array, probability: Array, areas: Array, weights: Array) -> Iterator[Detection]:
    """By mean shift from the weightiest vote that is left."""
    left = np.ones(len(boxes), bool)
    for _ in range(MOST_CLUSTERS):
        if not left.any():
            return
        box = boxes[seed := int((weights * left).argmax())]
        for _ in range(3):
            members = left & (_overlaps(boxes, box) > AGREEING)
            members[seed] = True
            box = np.average(boxes[members], axis=0, weights=weights[members] + 0.05)
        left &= ~members
        left[seed] = False
        own, (x0, y0, x1, y1) = weights[members] @ probability[members] + 1e-9, box.tolist()
        named = dict(zip(CLASSES[1:], (own / own.sum()).tolist(), strict=True))
        yield Detection((x0, y0, x1, y1), named, float(areas[members].sum()) / area((x0, y0, x1, y1)))


def _overlaps(boxes: Array, box: Array) -> Array:
    (x0, y0, x1, y1), (left, top, right, bottom) = boxes.T, box.tolist()
    shared = (x1.clip(left, right) - x0.clip(left, right)) * (y1.clip(top, bottom) - y0.clip(top, bottom))
    return np.asarray(shared / ((x1 - x0) * (y1 - y0) + (right - left) * (bottom - top) - shared))
