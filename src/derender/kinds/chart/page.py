"""The picture as the chart reader sees it: pixels, the network's maps, and the text with its roles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import cv2
import numpy as np

from derender.kinds.chart.detect.channels import ATTRIBUTES, TextRole
from derender.kinds.chart.detect.maps import Maps, for_text, rezoomed, steadied
from derender.kinds.chart.detect.signs import with_signs
from derender.kinds.chart.detect.words import read_words
from derender.kinds.chart.hints import TextHint
from derender.scene.base import Array, Box
from derender.scene.boxes import bounds, gap_to, midpoint
from derender.scene.model import Text
from derender.scene.outline import heading
from derender.sources.picture import Picture
from derender.vision.colour.quality import Quality, restore
from derender.vision.pixels import Window, frame_of
from derender.vision.plotted.rules import ridges
from derender.vision.plotted.tints import commonest

if TYPE_CHECKING:
    from derender.kinds.chart.paths.drawn import Paths

FAINTEST_LEVELS = 15.0  # RGB distance from the background; stripes and shadows stay under it
USUAL_TYPE_PX = 9.0
CLOSER = 1.5  # the zoom of a second look, over the first's
OVERVIEW_SHARE = 0.5  # of the vote on a text's role, if it sees the text
HINTED = "hint"  # the id, until the scene is numbered, of a text that a user gave
_ROLES = ATTRIBUTES["text_role"]


@dataclass(frozen=True, eq=False)
class Page:
    pixels: Array  # (H, W, 3) uint8
    quality: Quality
    maps: Maps
    texts: tuple[Text, ...]
    overview: Maps  # of the first look, which sees more of what is round each thing
    ocr_model: Path | None = None
    drawn: Paths | None = None  # a vector file's paths
    own_texts: frozenset[Text] = frozenset()  # those of the texts that it gives
    _roles: dict[Box, Array] = field(default_factory=dict)

    @property
    def window(self) -> Window:
        return frame_of(self.pixels)

    @property
    def faintest(self) -> float:
        """The RGB distance from which a pixel is ink."""
        return FAINTEST_LEVELS + 1.3 * self.quality.noise

    @cached_property
    def background(self) -> Array:
        rim = [self.pixels[::7, ::7].reshape(-1, 3)]
        rim += [self.pixels[box_window(text.box, 3).within(self.window).slices].reshape(-1, 3) for text in self.texts]
        return commonest(np.concatenate(rim[1:] or rim))

    @cached_property
    def type_size(self) -> float:
        """The height of the axes' labels, or else of the usual text, in pixels. Most tolerances scale with it."""
        heights = [text.height for text in self.having("x_label", "y_label") or self.texts]
        return max(6.0, median(heights)) if heights else USUAL_TYPE_PX

    def probability(self, text: Text, *roles: TextRole) -> float:
        """The probability that a text has one of some roles."""
        if text.box not in self._roles:
            places = complex(*text.center) + heading(text.angle) * text.width * np.linspace(-0.35, 0.35, 7)
            near, far = (maps.attribute("text_role", places).mean(axis=0) for maps in (self.maps, self.overview))
            seen = OVERVIEW_SHARE * float(self.overview.at("text", places).max())
            self._roles[text.box] = near + seen * (far - near)
        return float(sum(self._roles[text.box][_ROLES.index(role)] for role in roles))

    def having(self, *roles: TextRole, least: float = 0.5, among: Iterable[Text] | None = None) -> list[Text]:
        return [text for text in (self.texts if among is None else among) if self.probability(text, *roles) > least]

    @property
    def rule_reach(self) -> int:
        """How far from a rule's middle the background shows again, in pixels."""
        return max(3, round(0.22 * self.type_size + self.quality.blur))

    @cached_property
    def _ridges(self) -> tuple[Array, Array]:
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
        return ridges(grey, self.rule_reach), ridges(np.ascontiguousarray(grey.T), self.rule_reach)

    def ridges(self, horizontal: bool) -> Array:
        """The thin lines across an axis, which its ticks and grid are. The first index runs along the axis."""
        return self._ridges[horizontal]

    @cached_property
    def lettering(self) -> Array:
        """Where the texts are."""
        mask = np.zeros(self.window.shape, np.uint8)
        for text in self.texts:
            outline = cv2.boxPoints(
                ((text.center[0] - 0.5, text.center[1] - 0.5), (text.width + 2, text.height + 2), text.angle)
            )
            cv2.fillConvexPoly(mask, np.rint(outline).astype(np.int32), (1,))
        return mask.view(bool)


def read_page(picture: Picture, first: Maps, ocr_model: Path | None = None, own: Sequence[Text] = ()) -> Page:
    """`first` is the network's first look at the picture, and `own` are the texts that its file gives."""
    maps = steadied(picture.pixels, for_text(picture.pixels, first))
    pixels, quality = restore(picture.pixels)
    texts, drawn = with_signs(pixels, maps, read_words(pixels, maps, ocr_model, own)), None
    if picture.vector and picture.vector.outlines:
        from derender.kinds.chart.paths.drawn import Paths

        drawn = Paths(picture.vector.outlines)
    return Page(pixels, quality, maps, tuple(texts), first, ocr_model, drawn, frozenset(own))


def closer_page(page: Page) -> Page | None:
    """With the maps of a larger zoom, and the texts that they show. None if the picture is too large for one."""
    maps = rezoomed(page.pixels, page.maps, CLOSER * page.maps.zoom)
    if maps is page.maps:
        return None
    texts = with_signs(page.pixels, maps, read_words(page.pixels, maps, page.ocr_model, tuple(page.own_texts)))
    return replace(page, maps=maps, texts=tuple(texts), _roles={})


def corrected(texts: Iterable[Text], hints: Sequence[TextHint]) -> tuple[Text, ...]:
    """With each hint in the place of the text that it points at. One that points at none adds a text."""
    result = list(texts)
    size = median([text.height for text in result] or [USUAL_TYPE_PX])
    for hint in hints:
        x, y = hint.at
        nearest = min(result, key=lambda text: gap_to(text.box, complex(x, y)), default=None)
        if nearest is not None and gap_to(nearest.box, complex(x, y)) <= 0.5 * size:
            result.remove(nearest)
        else:
            width = 0.7 * size * len(hint.text)
            box = x - width / 2, y - size / 2, x + width / 2, y + size / 2
            nearest = Text(text="", box=box, center=hint.at, width=width, height=size)
        if hint.text:
            given = {"id": HINTED, "text": hint.text, "confidence": 1.0, "alternatives": (), "characters": ()}
            result.append(nearest.model_copy(update=given))
    return tuple(result)


def box_window(box: Box, margin: float = 0) -> Window:
    return Window.around(np.array([complex(*box[:2]), complex(*box[2:])]), margin)


def joined(texts: Iterable[Text]) -> str:
    """The lines of a wrapped label as one."""
    return re.sub(r"(?<=\w[-/])\n", "", "\n".join(text.text for text in texts)).replace("\n", " ").strip()


def is_note_among(text: Text, labels: Sequence[Text]) -> bool:
    """Whether it is a level word where the labels slant. The turn of a character or two is hard to see."""
    slanted = sum(20 < abs(one.angle) < 70 for one in labels)
    return abs(text.angle) < 5 and len(text.text) > 2 and text.width > 1.8 * text.height and slanted > 0.7 * len(labels)


def cut_text(text: Text, cuts: Sequence[int]) -> list[Text]:
    """A text in parts, each of which starts at an index."""
    way, middle = heading(text.angle), complex(*text.center)
    steps = [((complex(*at) - middle) / way).real for at in text.characters]
    half = 0.3 * text.height  # of a letter's width
    parts = []
    for start, end in pairwise([0, *cuts, len(steps)]):
        if not (own := [k for k in range(start, end) if text.text[k] != " "]):
            continue
        first = -text.width / 2 if not start else max(steps[own[0]] - 1.3 * half, (steps[start - 1] + steps[start]) / 2)
        last = (
            text.width / 2 if end == len(steps) else min(steps[own[-1]] + 1.3 * half, (steps[end - 1] + steps[end]) / 2)
        )
        ends = middle + way * (np.array([first, last, last, first]) + 0.5j * text.height * np.array([1, 1, -1, -1]))
        box = bounds((z.real, z.imag, z.real, z.imag) for z in ends.tolist())
        place = {"box": box, "center": midpoint(box), "width": max(last - first, 1)}
        read = {"text": text.text[start:end].strip(), "characters": (), "alternatives": ()}
        parts.append(text.model_copy(update=place | read))
    return parts
