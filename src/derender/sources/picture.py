"""A decoded picture."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from derender.scene.base import Array, Box, Colour, Problem
from derender.sources.embedded.model import Embedded
from derender.sources.panels import Panel
from derender.sources.vector import Vector


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright, opaque sRGB pixels, and what the file said about them."""

    pixels: Array  # (height, width, 3) uint8, C-contiguous, perhaps read-only
    name: str = ""
    sha256: str = ""
    background: Colour | None = None  # the colour laid under the transparent parts, if there are any
    page: int | None = None  # from 1, in a file of several pages
    problems: tuple[Problem, ...] = ()  # what the file holds that these pixels do not show
    # In a document, where the pixels are those of the page and only the figure is drawn:
    figure: int | None = None  # from 1, on its page or else in its file
    sole: bool = False  # whether it is the only figure of a PDF that has one page
    box: Box | None = None
    caption: str = ""
    panels: tuple[Panel, ...] = ()  # none if it is yet to be segmented
    dpi: float | None = None
    tilt: float = 0  # degrees by which a scanned page is yet to be turned clockwise, about its middle
    turn: float = 0  # those by which these pixels have been turned
    vector: Vector | None = None
    embedded: Embedded | None = None  # the figure's own data, where the file holds that
    scanned: bool = False  # whether it may be a whole page, with figures among its text
    refusal: Problem | None = None  # why it is only listed, and not read

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]


def passed_over(code: str, message: str, size: tuple[int, int] = (0, 0)) -> Picture:
    """Something in a document that is listed, and not read. Its pixels are blank, and take no memory."""
    return Picture(_blank(size), refusal=Problem(code=code, message=message))


def unpictured(embedded: Embedded, size: tuple[int, int]) -> Picture:
    """A figure that its file holds only as data. It is laid out in so many pixels."""
    return Picture(_blank(size), embedded=embedded)


def _blank(size: tuple[int, int]) -> Array:
    return np.broadcast_to(np.uint8(255), (size[1], size[0], 3))
