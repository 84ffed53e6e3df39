"""The part of its picture that a drawing of a reading shows."""

from __future__ import annotations

import math

from derender.pipeline.base import BaseReading, R
from derender.pipeline.crop import placed
from derender.scene.boxes import bounds, common, grown
from derender.scene.transform import shifted


def is_part(reading: BaseReading) -> bool:
    """Whether it is of a part of a page or of a figure, and not of a picture of its own."""
    return bool(reading.figure or reading.panel or (reading.page and reading.dpi))


def frame_of(reading: BaseReading) -> tuple[int, int, int, int]:
    """What a drawing of the reading shows: its whole picture, or for a part of a page or a figure, only that."""
    whole = 0, 0, *reading.size
    if not is_part(reading) or not reading.pictured:
        return whole
    x0, y0, x1, y1 = common(bounds([reading.box, *(grown(text.box, 2) for text in reading.scene.texts)]), whole)
    return math.floor(x0), math.floor(y0), math.ceil(x1), math.ceil(y1)


def framed(reading: R) -> R:
    """The reading as if its picture were only its frame."""
    x0, y0, x1, y1 = frame_of(reading)
    if (x1 - x0, y1 - y0) == reading.size:
        return reading
    place = {"size": (x1 - x0, y1 - y0), "box": (0, 0, x1 - x0, y1 - y0), "scene": shifted(reading.scene, -x0, -y0)}
    structure = reading.structure and reading.structure.moved((-x0, -y0))
    problems = tuple(placed(problem, (-x0, -y0)) for problem in reading.problems)
    return reading.model_copy(update=place | {"structure": structure, "problems": problems})
