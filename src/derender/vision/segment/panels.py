"""A picture's panels, each with its box, class and letter, and with what it shares."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, permutations
from pathlib import Path

import numpy as np

from derender.scene.base import Array, Box
from derender.scene.boxes import area, bounds, common, extent, gap_between, grown, overlap, scaled_box, span
from derender.scene.model import Text
from derender.sources.panels import Panel
from derender.vision.diagram.inputs import scaled
from derender.vision.pixels import frame_of
from derender.vision.segment.detect import Detection, Look, look_at
from derender.vision.segment.letters import Letter, find_letters, lettered
from derender.vision.segment.pieces import EDGE_LEVELS, SPANNING, Pieces, share_out, window_of
from derender.vision.segment.sharing import shared_rows, with_shared

LONGEST_PX = 1500  # of a picture, as its ink is shared out
LOOK_SIDES_PX = 330, 440  # the square roots of the areas at which the network sees a figure
POSSIBLE = 0.2  # the probability from which a class is kept in mind
MOST_SHARED, DIAGRAM_SHARED = 0.4, 0.05  # of the smaller of two panels; if both are diagrams
LEAST_SIDE_EMS = 2.5
# For a picture to be split:
SURE_SUPPORT = 0.45  # of two panels
BODY_SHARE = 0.1  # the least side of each one's largest piece of ink, over the picture's shorter side
LEAST_LABELS = 10  # smaller pieces of ink
LEAST_SHARE = 0.2  # of the largest panel's area, for another to count
LETTERED_SHARE = 0.08  # the same, if it has a letter


class Segmentation:
    """The network's panels fitted to the ink. Indices are those of `boxes`."""

    def __init__(
        self, pixels: Array, look: Look, pieces: Pieces, texts: Sequence[Text], em: float, ocr_model: Path | None
    ) -> None:
        self._pixels, self._look, self._pieces, self._texts = pixels, look, pieces, texts
        self.em, self._ocr_model = em, ocr_model
        self._found, self._owners, self.boxes = list[Detection](), np.zeros(0, int), list[Box]()
        if look.detections and len(pieces.boxes):
            self._fit(_with_groups_joined(look.detections, pieces, em))
            self._part_shared_rows()

    def _part_shared_rows(self) -> None:
        """The network often counts a legend that is set close under two plots as theirs."""
        bodies = [self.body(k) for k, one in enumerate(self._found) if one.name == "chart"]
        taken = [one.box for one in self._found if one.name != "chart"]
        rows = [row for row in shared_rows(self._pieces, bodies, self.em) if all(gap_between(row, b) for b in taken)]
        if rows:
            self._fit([*(Detection(row, {"legend": 1.0}, 1.0) for row in rows), *self._found])

    def _fit(self, found: Sequence[Detection]) -> None:
        """Panels that turn out to have next to no ink give it up to the others."""
        barred = np.zeros(len(self._pieces.boxes), bool)
        for one in (one for one in self._letters if one.alone and one.probability > 0.4):
            barred |= self._pieces.shares_in(grown(one.box, 2)) > 0.8
        charts = [one.name == "chart" for one in found]
        owners, boxes = share_out(self._pieces, [one.box for one in found], charts, self.em, barred)
        kept = [one for one, box in zip(found, boxes, strict=True) if box and _is_sizeable(one, box, self.em)]
        if len(kept) == len(found) and (fewer := _merged(found, [box for box in boxes if box], self._reach)):
            self._fit(fewer)
        elif len(kept) == len(found):
            frame = frame_of(self._pixels)
            self._found, self._owners = kept, owners
            self.boxes = [common(grown(box, 1), frame) for box in boxes if box]
        elif kept:
            self._fit(kept)

    @property
    def _reach(self) -> float:
        """The gap under which two diagrams are one. Panels that have letters may be set as close as that."""
        return 0 if any(one.probability > 0.5 for one in self._letters) else 0.5 * self.em

    @cached_property
    def _letters(self) -> list[Letter]:
        if all(one.name == "legend" for one in self._look.detections):
            return []
        texts = self._texts
        return find_letters(self._pixels, self._look, self._pieces, texts, self.em, self._ocr_model)

    def name(self, k: int) -> str:
        return self._found[k].name

    def support(self, k: int) -> float:
        return self._found[k].support

    def body(self, k: int) -> Box:
        """Its largest piece of ink."""
        own = np.flatnonzero(self._owners == k)
        x0, y0, x1, y1 = (
            self._pieces.boxes[own[self._pieces.sides[own].prod(axis=1).argmax()]] if len(own) else self.boxes[k]
        )
        return float(x0), float(y0), float(x1), float(y1)

    def panels(self, members: Sequence[int], legends: Sequence[int]) -> list[Panel]:
        """Those of one figure, in the order of their letters, and else as they are read."""
        members = [members[k] for k in reading_order([self.boxes[k] for k in members])]
        names, letters = lettered([self.boxes[k] for k in members], self._letters, self.em)
        erased = [grown(one.box, 2) for one in letters if one.alone]
        panels = [
            Panel(self.boxes[k], _classes(self._found[k]), name if len(members) > 1 else "", self._erased(k, erased))
            for k, name in zip(members, names, strict=True)
        ]
        panels = with_shared(panels, [self.body(k) for k in members], [self.boxes[k] for k in legends], self.em)
        return sorted(panels, key=lambda one: one.letter or "~")

    def _erased(self, k: int, letters: Sequence[Box]) -> tuple[Box, ...]:
        """Letters, and what reaches into its box of its neighbours."""
        box, pieces = self.boxes[k], self._pieces
        foreign = pieces.boxes[(self._owners >= 0) & (self._owners != k) & (pieces.shares_in(box) > 0)]
        parts = [common(tuple(one), box) for one in foreign[:200].tolist()]
        own = np.r_[False, (self._owners == k) | (self._owners == SPANNING)]
        parts = [one for one in parts if not own[pieces.labels[window_of(one, pieces.labels).slices]].any()]
        return (*parts, *(one for one in letters if area(common(one, box))))


def _with_groups_joined(found: Sequence[Detection], pieces: Pieces, em: float) -> Sequence[Detection]:
    """Groups of bars with no axis under them may pass for panels. They stand on one baseline, at one pitch."""
    large = pieces.sides.min(axis=1) > LEAST_SIDE_EMS * em
    for left, right in permutations([one for one in found if one.name == "chart"], 2):
        own, others = (pieces.boxes[large & (pieces.shares_in(one.box) > 0.7)] for one in (left, right))
        groups = np.r_[own, others]
        if len(own) > 1 and len(others) and np.ptp(groups[:, 3]) < 3 and np.ptp(groups[:, 2] - groups[:, 0]) < 3:
            steps = np.diff(np.sort(groups[:, 0]))
            if np.ptp(steps) < 3 and steps[0] < 2 * (own[0, 2] - own[0, 0]):
                both = Detection(bounds([left.box, right.box]), left.probability, max(left.support, right.support))
                rest = [one for one in found if one is not left and one is not right]
                return _with_groups_joined([both, *rest], pieces, em)
    return found


def _merged(found: Sequence[Detection], boxes: Sequence[Box], reach: float) -> list[Detection]:
    """With the first two as one whose ink lies so far into each other's that they are parts of one panel, or none."""
    for a, b in combinations(range(len(found)), 2):
        names = {found[a].name, found[b].name}
        shared = area(common(boxes[a], boxes[b])) / min(area(boxes[a]), area(boxes[b]))
        joined = names == {"graph"} and (shared > DIAGRAM_SHARED or gap_between(boxes[a], boxes[b]) < reach)
        if joined or ("legend" not in names and shared > MOST_SHARED):
            share = area(boxes[a]) / (area(boxes[a]) + area(boxes[b]))
            probability = {
                name: share * own + (1 - share) * found[b].probability[name]
                for name, own in found[a].probability.items()
            }
            both = Detection(bounds([found[a].box, found[b].box]), probability, max(found[a].support, found[b].support))
            return [both, *(one for k, one in enumerate(found) if k not in (a, b))]
    return []


def _is_sizeable(found: Detection, box: Box, em: float) -> bool:
    least = 0.5 * em if found.name == "legend" else LEAST_SIDE_EMS * em
    return min(extent(box, True), extent(box, False)) > least and area(box) > 0.25 * area(found.box)


def _classes(found: Detection) -> tuple[str, ...]:
    likely = [name for name, probability in found.probability.items() if probability > POSSIBLE or name == found.name]
    return tuple(sorted((name for name in likely if name != "legend"), key=lambda name: -found.probability[name]))


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """From the top, and from the left among those that are level."""

    def top(box: Box) -> float:
        level = (one for one in boxes if overlap(span(one, False), span(box, False)) > extent(one, False) / 2)
        return min([box[1], *(one[1] for one in level)])

    return sorted(range(len(boxes)), key=lambda k: (top(boxes[k]), boxes[k][0]))


def split_figure(pixels: Array, texts: Sequence[Text], ocr_model: Path | None) -> list[Panel]:
    """The panels of a picture that is one figure. None, unless there plainly are several, and a chart or letters."""
    scale = min(1.0, LONGEST_PX / max(pixels.shape[:2]))
    small = scaled(pixels, scale) if scale < 1 else pixels
    pieces, least = Pieces.of(small), BODY_SHARE * min(small.shape[:2])
    large = np.count_nonzero(pieces.sides.min(axis=1) > least)
    if large < 2 or len(pieces.boxes) - large < LEAST_LABELS:
        return []
    side = math.sqrt(small.shape[0] * small.shape[1])
    look = look_at(small, [min(one / side, 2.0) for one in LOOK_SIDES_PX])
    if sum(one.name != "legend" and one.support > SURE_SUPPORT for one in look.detections) < 2:
        return []
    texts = [_scaled_text(text, scale) for text in texts]
    found = Segmentation(small, look, pieces, texts, pieces.em, ocr_model)
    members = [k for k in range(len(found.boxes)) if found.name(k) != "legend"]
    bodied = [k for k in members if found.name(k) == "table" or _is_body(small, found.body(k), least)]
    panels = found.panels(members, [k for k in range(len(found.boxes)) if k not in members]) if len(bodied) > 1 else []
    return [one.mapped(lambda box: scaled_box(box, 1 / scale)) for one in panels] if _are_several(panels) else []


def _is_body(pixels: Array, box: Box, least: float) -> bool:
    """Whether a piece is large, and is more than one plain bar of a chart that has no axis line."""
    if min(extent(box, True), extent(box, False)) <= least:
        return False
    inner = pixels[window_of(grown(box, -4), pixels).slices]
    return bool(inner.size and (np.ptp(inner, axis=1) > EDGE_LEVELS).any())


def _scaled_text(text: Text, scale: float) -> Text:
    places = tuple((x * scale, y * scale) for x, y in text.characters)
    return text.model_copy(update={"box": scaled_box(text.box, scale), "characters": places})


def _are_several(panels: Sequence[Panel]) -> bool:
    """Parts of one diagram, a table beside its chart or a row of boards may each pass for a panel."""
    largest = max((area(one.box) for one in panels), default=0)
    if len({one.letter for one in panels if one.letter and area(one.box) > LETTERED_SHARE * largest}) > 1:
        return any(one.classes[0] != "drawing" for one in panels)
    large = [one.classes for one in panels if area(one.box) > LEAST_SHARE * largest]
    return large.count(("chart",)) > 1 or (("chart",) in large and ("other",) in large)
