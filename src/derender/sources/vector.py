"""What a PDF or an SVG says of its own drawing: outlines and text, in the pixels of the picture made from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from derender.scene import boxes
from derender.scene.base import Array, Box, Colour
from derender.scene.model import Scene, Text
from derender.scene.transform import shifted

# A drawing with more steps than this is read from its pixels alone.
MOST_STEPS = 400_000
TINY_PX = 1e-3
EVERYWHERE: Box = (-1e9, -1e9, 1e9, 1e9)
# Text of this size is read surely, and leaves thin lines about a pixel wide.
EM_PX = 22.0
SHORTEST_SIDE_PX, LONGEST_SIDE_PX = 600, 2400  # of a figure's longer side
_ALONG = np.linspace(0, 1, 17)[1:, None]
_BEZIER = np.hstack([(1 - _ALONG) ** 3, 3 * (1 - _ALONG) ** 2 * _ALONG, 3 * (1 - _ALONG) * _ALONG**2, _ALONG**3])

Step = tuple[complex] | tuple[complex, complex, complex]  # a straight step's end, or a cubic's handles and end


@dataclass(frozen=True)
class Paint:
    """Colours are as they show on the picture's background."""

    fill: Colour | None = None
    stroke: Colour | None = None
    width: float = 0
    dash: tuple[float, ...] = ()
    clip: Box = EVERYWHERE  # the bounds of what it may paint
    unit: float = 1  # pixels to one unit of the coordinates that it was written in
    # The frame of an image, which is listed only until it is known what it covers.
    is_image: bool = False
    is_opaque_image: bool = False


@dataclass(frozen=True, eq=False)
class Outline:
    """One unbroken stretch of a path. Those of one path have the same `paint` object."""

    start: complex
    steps: tuple[Step, ...]
    closed: bool
    paint: Paint

    @cached_property
    def corners(self) -> Array:
        """Where its steps meet, without repeats."""
        places = np.array([self.start, *(step[-1] for step in self.steps)])
        places = places[np.r_[True, np.abs(np.diff(places)) > 1e-6]]
        return np.asarray(places[:-1] if len(places) > 2 and abs(places[0] - places[-1]) < 1e-3 else places)

    @cached_property
    def curved(self) -> bool:
        return any(len(step) == 3 for step in self.steps)

    @cached_property
    def course(self) -> Array:
        """Points along it, from end to end."""
        if all(len(step) == 3 for step in self.steps):  # as each of thousands of round markers is
            starts = self.start, *(step[-1] for step in self.steps)
            controls = np.array([(start, *step) for start, step in zip(starts, self.steps, strict=False)])
            return np.append(self.start, controls.reshape(-1, 4) @ _BEZIER.T)
        places = [self.start]
        for step in self.steps:
            places += (_BEZIER @ np.array([places[-1], *step])).tolist() if len(step) == 3 else step
        return np.array(places)

    @cached_property
    def box(self) -> Box:
        ends = [self.start, *(step[-1] for step in self.steps)]
        xs, ys = [at.real for at in ends], [at.imag for at in ends]
        x0, y0, x1, y1 = min(xs) - TINY_PX, min(ys) - TINY_PX, max(xs) + TINY_PX, max(ys) + TINY_PX
        # A curve keeps within its handles.
        if all(x0 <= at.real <= x1 and y0 <= at.imag <= y1 for step in self.steps for at in step[:-1]):
            return min(xs), min(ys), max(xs), max(ys)
        return boxes.around(self.course)

    @property
    def reaches_clip(self) -> bool:
        """False if it is wholly clipped away."""
        return boxes.gap_between(self.box, self.paint.clip) <= self.paint.width / 2

    @property
    def is_loop(self) -> bool:
        returns = len(self.steps) > 1 and abs(self.start - self.steps[-1][-1]) < 1e-3
        return self.closed or returns or (self.paint.fill is not None and self.paint.stroke is None)


@dataclass(frozen=True, eq=False)
class Vector:
    outlines: tuple[Outline, ...] = ()  # back to front
    texts: tuple[Text, ...] = ()
    fonts: Mapping[str, int] = field(default_factory=dict)  # a number for the font that each wording is set in

    def part(self, box: Box, by: complex = 0) -> Self:
        """What has its visible middle in the box, moved."""
        outlines = [o for o in self.outlines if not boxes.gap_to(box, boxes.centre(boxes.common(o.box, o.paint.clip)))]
        texts = tuple(text for text in self.texts if not boxes.gap_to(box, complex(*text.center)))
        return replace(self, outlines=tuple(outlines), texts=texts).moved(by)

    def without(self, erased: Sequence[Box]) -> Self:
        """Without what lies within any of the boxes."""

        def is_kept(box: Box) -> bool:
            return all(boxes.common(box, boxes.grown(one, 2)) != box for one in erased)

        outlines = tuple(one for one in self.outlines if is_kept(one.box))
        return replace(self, outlines=outlines, texts=tuple(text for text in self.texts if is_kept(text.box)))

    def clipped(self, box: Box) -> Self:
        """Without what lies outside the box. A text that is cut is left to recognition."""
        paints = {id(o.paint): replace(o.paint, clip=boxes.common(o.paint.clip, box)) for o in self.outlines}
        outlines = (replace(o, paint=paints[id(o.paint)]) for o in self.outlines)
        texts = tuple(text for text in self.texts if not any(boxes.gap_to(box, complex(*at)) for at in text.characters))
        return replace(self, outlines=tuple(o for o in outlines if o.reaches_clip), texts=texts)

    def moved(self, by: complex) -> Self:
        if not by:
            return self
        paints = {id(o.paint): o.paint for o in self.outlines}
        paints = {key: replace(paint, clip=boxes.moved(paint.clip, by)) for key, paint in paints.items()}
        outlines = tuple(
            Outline(o.start + by, tuple(_moved(step, by) for step in o.steps), o.closed, paints[id(o.paint)])
            for o in self.outlines
        )
        return replace(self, outlines=outlines, texts=shifted(Scene(texts=self.texts), by.real, by.imag).texts)

    def __add__(self, other: Vector) -> Vector:
        return Vector(self.outlines + other.outlines, self.texts + other.texts, {**self.fonts, **other.fonts})


def image_frame(corners: Sequence[complex], clip: Box, opaque: bool) -> Outline:
    paint = Paint((128, 128, 128), clip=clip, is_image=True, is_opaque_image=opaque)
    return Outline(corners[0], tuple((corner,) for corner in corners[1:]), True, paint)


def _moved(step: Step, by: complex) -> Step:
    return (step[0] + by,) if len(step) == 1 else (step[0] + by, step[1] + by, step[2] + by)


@lru_cache(1024)
def blended(red: float, green: float, blue: float, opacity: float, background: int = 255) -> Colour | None:
    """As it shows on a grey level. None if it does not show at all."""
    red, green, blue = (round(background + (level - background) * opacity) for level in (red, green, blue))
    return (red, green, blue) if opacity > 0 else None


def scale_for(longest: float, em: float | None) -> float:
    """Pixels to a unit, for a figure with that longer side and that usual size of type."""
    wanted = EM_PX / em if em else 2 * SHORTEST_SIDE_PX / longest
    return min(max(wanted, SHORTEST_SIDE_PX / longest), LONGEST_SIDE_PX / longest)
