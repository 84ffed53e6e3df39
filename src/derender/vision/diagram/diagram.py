"""The pieces of a node-and-link diagram. Each stage is computed on first use and kept."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from derender.scene.base import Array
from derender.scene.model import Text
from derender.vision.diagram.areas import Area
from derender.vision.diagram.bodies import Body, find_bodies, is_outline, off_labels, with_rectangles
from derender.vision.diagram.frames import Frame, find_frames, off_frames
from derender.vision.diagram.labels import Label, find_labels, own_label, read_label, usual_em
from derender.vision.diagram.links import Link, find_links
from derender.vision.diagram.maps import WEIGHTS, find_maps, scale_for
from derender.vision.diagram.rectangles import find_rectangles
from derender.vision.diagram.solids import wide_branches
from derender.vision.diagram.wires import Nearness, Wire, find_wires
from derender.vision.documents.lettering import Lettering

USUAL_EM_PX = 14  # taken for a diagram with no text
WORTH_ANOTHER_LOOK = 1.3  # the factor by which the glance may misjudge the scale
MOST_LABELS = 3000  # that are read


class Diagram:
    """Its pieces lie in the coordinates of `maps`, and its `texts` in the picture's."""

    def __init__(
        self,
        pixels: Array,
        em: float,
        ocr_model: Path | None,
        lettering: Lettering | None = None,
        weights: Path = WEIGHTS,
    ) -> None:
        self._pixels, self._ocr_model, self._lettering = pixels, ocr_model, lettering
        self.maps = find_maps(pixels, scale_for(pixels, em or USUAL_EM_PX), weights)
        self.labels = find_labels(self.maps)
        better = scale_for(pixels, usual_em(self.labels) / self.maps.scale) if self.labels else self.maps.scale
        if max(better / self.maps.scale, self.maps.scale / better / 1.15) > WORTH_ANOTHER_LOOK:
            self.maps = find_maps(pixels, better, weights)
            self.labels = find_labels(self.maps)
        self.em = usual_em(self.labels) if self.labels else USUAL_EM_PX

    @cached_property
    def bodies(self) -> list[Body]:
        patches = off_labels(find_bodies(self.maps, self.em), self.labels, self.em)
        return with_rectangles(patches, self._rectangles, self.labels, self.em)

    @cached_property
    def _rectangles(self) -> list[Area]:
        return find_rectangles(self.maps, self.labels, self.em)

    @cached_property
    def near(self) -> Nearness:
        return Nearness(self.bodies, self.maps.pixels.shape[:2])

    @cached_property
    def branches(self) -> Array:
        return wide_branches(self.maps, self.near.covered, self.em)

    @cached_property
    def wires(self) -> list[Wire]:
        return find_wires(self.maps, self.near, self.labels, self.branches, self.em)

    @cached_property
    def links(self) -> list[Link]:
        return find_links(off_frames(self.wires, self.frames, self.maps), self.maps, self.near, self.em)

    @cached_property
    def frames(self) -> list[Frame]:
        closed = [one for one in self._rectangles if not any(is_outline(one, body, self.em) for body in self.bodies)]
        return find_frames(self.wires, closed, self.maps, self.near.covered, self.em)

    @cached_property
    def texts(self) -> dict[Label, Text]:
        return {label: self.read(label) for label in self.labels[:MOST_LABELS]}

    def read(self, label: Label) -> Text:
        if self._lettering and self._lettering.texts and (own := own_label(self._lettering, self.maps, label)):
            return own
        return read_label(self._pixels, self.maps, label, self._ocr_model)
