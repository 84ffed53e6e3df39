"""The pieces of a node-and-link diagram. Each stage is computed on first use and kept."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from derender.scene.base import Array
from derender.scene.model import Text
from derender.vision.diagram.areas import Area
from derender.vision.diagram.badges import Badge, circles_of, find_badge
from derender.vision.diagram.bodies import Body, find_bodies, is_outline, off_labels, with_rectangles
from derender.vision.diagram.events import with_boundary_events
from derender.vision.diagram.frames import Frame, find_frames, off_frames
from derender.vision.diagram.labels import Label, aligned, find_labels, overlooked, usual_em
from derender.vision.diagram.links import Link, find_links
from derender.vision.diagram.maps import DRAWN_WEIGHTS, Maps, find_maps, scale_for
from derender.vision.diagram.rectangles import find_rectangles
from derender.vision.diagram.solids import wide_branches
from derender.vision.diagram.transcribe import ACCENTED, own_label, read_label
from derender.vision.diagram.wires import Nearness, Wire, find_wires
from derender.vision.documents.lettering import Lettering

USUAL_EM_PX = 14  # taken for a diagram with no text
SCALE_SLACK = 1.3  # the factor by which the thumbnail classifier may misjudge the scale
SURE_NUMBER = 0.9  # the confidence from which a number is read where the network saw none
MOST_LABELS = 3000  # that are read


class Source(NamedTuple):
    """What a diagram's text is read from, and with."""

    pixels: Array
    ocr_model: Path | None
    lettering: Lettering | None


class Diagram:
    """Its pieces lie in the coordinates of `maps`, and its `texts` in the picture's."""

    def __init__(self, source: Source, maps: Maps, labels: list[Label]) -> None:
        self._source, self.maps, self.labels = source, maps, labels
        self.em = usual_em(labels) if labels else USUAL_EM_PX
        self._circled = {one: badge for one in labels[:MOST_LABELS] if (badge := find_badge(maps, one, self.em))}
        self.labels = [*labels, *self._missed_numbers()]

    @classmethod
    def of(cls, pixels: Array, em: float, ocr_model: Path | None, lettering: Lettering | None = None) -> Diagram:
        """`em` is a guess at the size of its text. If that proves far off, the network is run again."""
        maps = find_maps(pixels, scale_for(pixels, em or USUAL_EM_PX))
        labels = find_labels(maps)
        better = scale_for(pixels, usual_em(labels) / maps.scale) if labels else maps.scale
        if max(better / maps.scale, maps.scale / better / 1.15) > SCALE_SLACK:
            maps = find_maps(pixels, better)
            labels = find_labels(maps)
        return cls(Source(pixels, ocr_model, lettering), maps, labels)

    @cached_property
    def as_drawn(self) -> Diagram:
        """The same picture by the network for what people draw."""
        maps = find_maps(self._source.pixels, self.maps.scale, DRAWN_WEIGHTS)
        return Diagram(self._source, maps, aligned(find_labels(maps), self.labels) + overlooked(self.labels, maps))

    @cached_property
    def bodies(self) -> list[Body]:
        patches = off_labels(find_bodies(self.maps, self.em), self.labels, self.em)
        patches = with_boundary_events(patches, self.maps, self.em)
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
        steps = [badge for badge in self.badges.values() if not self.near.nearest(badge.centre, 0)]
        return find_wires(self.maps, self.near, self.labels, self.branches, steps, self.em)

    @cached_property
    def links(self) -> list[Link]:
        return find_links(off_frames(self.wires, self.frames, self.maps), self.maps, self.near, self.em)

    @cached_property
    def frames(self) -> list[Frame]:
        closed = [one for one in self._rectangles if not any(is_outline(one, body, self.em) for body in self.bodies)]
        titles = [label.area for label in self.labels if label.role == "group"]
        return find_frames(self.wires, closed, titles, self.maps, self.near.covered, self.em)

    @cached_property
    def texts(self) -> dict[Label, Text]:
        texts = {label: self.read(label, accented=False) for label in self.labels[:MOST_LABELS]}
        if any(ACCENTED.search(text.text) for text in texts.values()):
            return {label: self.read(label) for label in texts}
        return texts

    def _missed_numbers(self) -> Iterator[Label]:
        """The network may take a number in a circle for a sign. If it saw one, the others are in circles like that."""
        seen = next((label for label in self._circled if self.read(label).text.isdigit()), None)
        if seen is None:
            return
        radius = self._circled[seen].radius
        for centre in circles_of(radius, self.maps):
            if any(label.area.beyond(centre) < radius / 2 for label in self.labels):
                continue
            label = replace(seen, centre=centre, length=1.4 * radius, em=self.em)
            self._circled[label] = Badge(centre, radius)
            if (text := self.read(label)).text.isdigit() and text.confidence > SURE_NUMBER:
                yield label
            else:
                del self._circled[label]

    @cached_property
    def badges(self) -> dict[Label, Badge]:
        """The circles that hold a number. They are the steps of a process, or nodes."""
        return {label: badge for label, badge in self._circled.items() if self.read(label).text.isdigit()}

    def read(self, label: Label, accented: bool = True) -> Text:
        pixels, ocr_model, lettering = self._source
        if lettering and lettering.texts and (own := own_label(lettering, self.maps, label)):
            return own
        badge = self._circled.get(label)
        if badge and (number := read_label(pixels, self.maps, label, ocr_model, badge)).text.isdigit():
            return number
        return read_label(pixels, self.maps, label, ocr_model, accented=accented)
