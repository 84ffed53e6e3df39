"""The font that text is drawn in, and how much room it takes."""

from __future__ import annotations

import math
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from derender.scene.base import Point
from derender.scene.model import Text

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FAMILY = "DejaVu Sans"
REGULAR = Path(__file__).parent / "fonts" / "DejaVuSans.ttf"
BOLD = REGULAR.with_name("DejaVuSans-Bold.ttf")
# Measured this large, a glyph's box is good to a 500th of an em.
MEASURING_SIZE_PX = 512
BASELINE_EM = 0.35  # below the middle of a line


class Extent(NamedTuple):
    """A line's ink, in ems from the start of its baseline with y down, and how far the pen moves."""

    left: float
    top: float
    right: float
    bottom: float
    advance: float


@cache
def load_font(size: int, bold: bool = False) -> FreeTypeFont:
    from PIL import ImageFont

    # The basic engine is in every build of Pillow, so the measures are the same everywhere.
    return ImageFont.truetype(BOLD if bold else REGULAR, size, layout_engine=ImageFont.Layout.BASIC)


def extent(text: str, bold: bool) -> Extent:
    """Of text that neither starts nor ends with a space."""
    font = load_font(MEASURING_SIZE_PX, bold)
    _, top, _, bottom = font.getbbox(text, anchor="ls")
    advance = font.getlength(text)
    left, right = _bearings(text[0], bold)[0], advance - _bearings(text[-1], bold)[1]
    return Extent(*(value / MEASURING_SIZE_PX for value in (left, top, right, bottom, advance)))


def typeset(words: str, middle: Point, em: float, widest: float = math.inf) -> Text:
    """A line that has no picture, as it would be written about that middle. It is narrowed to fit."""
    ink = extent(words, bold=False)
    width, height = min((ink.right - ink.left) * em, widest), (ink.bottom - ink.top) * em
    x, y = middle[0], middle[1] + (BASELINE_EM + (ink.top + ink.bottom) / 2) * em
    x0, y0, x1, y1 = (round(edge, 1) for edge in (x - width / 2, y - height / 2, x + width / 2, y + height / 2))
    size = {"width": round(abs(width), 1), "height": round(abs(height), 1)}
    return Text.model_validate({"text": words, "box": (x0, y0, x1, y1), "center": (round(x, 1), round(y, 1)), **size})


@cache
def _bearings(character: str, bold: bool) -> tuple[float, float]:
    """The blank on each side of a glyph, which Pillow's boxes include."""
    font = load_font(MEASURING_SIZE_PX, bold)
    mask, (x, _) = font.getmask2(character, anchor="ls")
    ink = mask.getbbox()
    return (x + ink[0], font.getlength(character) - x - ink[2]) if ink else (0, 0)
