"""The picture as the chart reader sees it: pixels, text, and a way to look at a place again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from derender.kinds.chart.hints import TextHint
from derender.scene.base import Array, Box
from derender.scene.boxes import gap_to
from derender.scene.model import Text
from derender.sources.glyphs import FROM_FILE
from derender.sources.vector import Vector
from derender.vision.colour.quality import Quality
from derender.vision.pixels import Window, components, frame_of
from derender.vision.plotted.rules import ridges
from derender.vision.plotted.tints import commonest, mixture
from derender.vision.text.boxes import recognise_box

FAINTEST_LEVELS = 15.0  # RGB distance from the ground; stripes and shadows stay under it
USUAL_TYPE_PX = 9.0
# What the recogniser calls dashes, markers, whiskers and hatching.
_SHAPE_LIKE = re.compile(r"[1lIiOo0QDxXvVrtTLYyA8+*^/\\|.,:;'`\"~=<>\s\-−–—_·°\u2190-\uffff]*")


@dataclass(frozen=True, eq=False)
class Page:
    pixels: Array  # (H, W, 3) uint8
    quality: Quality
    texts: tuple[Text, ...]
    ocr_model: Path | None = None
    vector: Vector | None = None

    @property
    def window(self) -> Window:
        return frame_of(self.pixels)

    @property
    def faintest(self) -> float:
        """The RGB distance from which a pixel is ink."""
        return FAINTEST_LEVELS + 1.3 * self.quality.noise

    @cached_property
    def ground(self) -> Array:
        rim = [self.pixels[::7, ::7].reshape(-1, 3)]
        rim += [self.pixels[box_window(text.box, 3).within(self.window).slices].reshape(-1, 3) for text in self.texts]
        return commonest(np.concatenate(rim[1:] or rim))

    @cached_property
    def type_size(self) -> float:
        """The height of the usual text, in pixels. Most tolerances scale with it."""
        heights = [text.height for text in self.texts if not could_be_marks(text) and text.text]
        return max(6.0, median(heights)) if heights else USUAL_TYPE_PX

    @property
    def rule_reach(self) -> int:
        """How far from a rule's middle the ground shows again, in pixels."""
        return max(3, round(0.22 * self.type_size + self.quality.blur))

    @cached_property
    def _ridges(self) -> tuple[Array, Array]:
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)
        return ridges(grey, self.rule_reach), ridges(np.ascontiguousarray(grey.T), self.rule_reach)

    def ridges(self, horizontal: bool) -> Array:
        """The thin lines across an axis, which its ticks and grid are. The first index runs along the axis."""
        return self._ridges[horizontal]

    def reread(self, centre: complex, width: float, height: float, angle: float = 0) -> Text | None:
        """The text in a box."""
        at = centre.real, centre.imag
        found = recognise_box(self.pixels, at, width, height, angle, self.ocr_model)
        if not found:
            return None
        cos, sin = abs(np.cos(np.radians(angle))), abs(np.sin(np.radians(angle)))
        half = complex(width * cos + height * sin, width * sin + height * cos) / 2
        return Text(
            text=found[0].text.strip(),
            box=(at[0] - half.real, at[1] - half.imag, at[0] + half.real, at[1] + half.imag),
            center=at,
            width=width,
            height=height,
            angle=angle,
            confidence=min(1.0, found[0].probability),
            alternatives=tuple(other.text for other in found[1:]),
        )

    def read_ink(self, strength: Array, origin: complex, box: Box) -> Text | None:
        """The text in a box of some ink that has been picked out. `strength` is from 0 to 1, and starts at `origin`."""
        plain = np.repeat((255 * (1 - strength)).astype(np.uint8)[..., None], 3, axis=2)
        x0, y0, x1, y1 = map(float, box)
        text = replace(self, pixels=plain).reread(complex(x0 + x1, y0 + y1) / 2, x1 - x0, y1 - y0)
        x, y = origin.real, origin.imag
        place = {"box": (x0 + x, y0 + y, x1 + x, y1 + y), "center": ((x0 + x1) / 2 + x, (y0 + y1) / 2 + y)}
        return text.model_copy(update=place) if text else None


def could_be_marks(text: Text) -> bool:
    """Whether a text has only characters that markers and dashes are mistaken for."""
    if text.id == FROM_FILE or (text.text.isalpha() and len(set(text.text.lower())) > 2):
        return False
    return bool(_SHAPE_LIKE.fullmatch(text.text)) and not re.fullmatch(r"-?(10+|[18]\.?\d|0\.\d+)", text.text)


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


HINTED = "hint"  # the id, until the scene is numbered, of a text that a user gave


def box_window(box: Box, margin: float = 0) -> Window:
    return Window.around(np.array([complex(*box[:2]), complex(*box[2:])]), margin)


def joined(texts: Iterable[Text]) -> str:
    """The lines of a wrapped label as one."""
    return re.sub(r"(?<=\w[-/])\n", "", "\n".join(text.text for text in texts)).replace("\n", " ").strip()


def letters_beside(page: Page, text: Text, way: int, known: Iterable[Box]) -> bool:
    """Whether ink like a level text's stands just before it (-1) or after it (1), outside the `known` boxes."""
    (x0, y0, x1, y1), size = text.box, min(text.height, 1.3 * page.type_size)
    left, right = (x0 - 2 * size, x0 - 1) if way < 0 else (x1 + 1, x1 + 2 * size)
    window = box_window((left, y0 - 0.4 * size, right, y1 + 0.4 * size)).within(page.window)
    if abs(text.angle) > 5 or min(window.shape) < 4:
        return False
    ground = commonest(page.pixels[box_window(text.box, 2).within(page.window).slices].reshape(-1, 3))
    share, off = mixture(page.pixels[window.slices], ground, ground + 1.3 * (np.array(text.color) - ground))
    inked = (share > 0.3) & (off < 2 * page.faintest)
    for box in known:
        inked[box_window(box, 2).within(window).inside(window)] = False
    letters = [
        piece
        for piece in components(inked)[1]
        if piece.y0 > 0 and piece.y1 < len(inked) and piece.shape[0] > 0.45 * size and piece.shape[1] > 0.25 * size
    ]
    return any((window.shape[1] - piece.x1 if way < 0 else piece.x0) < 0.8 * size for piece in letters)


def cut_text(text: Text, cuts: Sequence[int]) -> list[Text]:
    """A level text in parts, each of which starts at an index."""
    xs = [at[0] for at in text.characters]
    edges = [text.box[0], *((xs[cut - 1] + xs[cut]) / 2 for cut in cuts), text.box[2]]
    parts = []
    for (start, end), (left, right) in zip(pairwise([0, *cuts, len(xs)]), pairwise(edges), strict=True):
        place = {"box": (left, text.box[1], right, text.box[3]), "center": ((left + right) / 2, text.center[1])}
        read = {
            "text": text.text[start:end].strip(),
            "characters": (),
            "alternatives": (),
            "width": max(right - left, 1),
        }
        parts.append(text.model_copy(update=place | read))
    return [part for part in parts if part.text]
