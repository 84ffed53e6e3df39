"""Finding the figure in a plain picture: cutting it out of a browser's window, and deskewing it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from derender.pipeline.crop import cut
from derender.scene.deskew import Deskew
from derender.sources.picture import Picture

LEAST_TILT = 0.1  # degrees: a pixel across a chart
LEAST_LINES = 2  # long ones that agree on it, as two axes do


def out_of_window(picture: Picture, ocr_model: Path | None) -> Picture:
    """With its box round the figure, if it is a screenshot of a browser."""
    from derender.vision.documents.screenshots import figure_in_window

    if picture.box or picture.vector:
        return picture
    found = figure_in_window(picture.pixels, ocr_model)
    return replace(picture, box=tuple(found)) if found else picture  # type: ignore[arg-type]


def deskewed_picture(picture: Picture) -> Picture | None:
    """None unless the long lines in its box lean alike."""
    from derender.vision.documents.tilt import find_tilt

    if picture.turn or picture.vector:
        return None
    degrees, lines = find_tilt(cut(picture, None)[0].pixels)
    if abs(degrees) < LEAST_TILT or lines < LEAST_LINES:
        return None
    return turned_to(picture, degrees)


def turned_to(picture: Picture, turn: float) -> Picture:
    """As a reader saw it, for a reading with this `turn`. The box goes with its contents."""
    if picture.turn or not turn:
        return picture
    from derender.vision.documents.tilt import turned

    box = picture.box and Deskew(turn, picture.size).box(picture.box)
    return replace(picture, pixels=turned(picture.pixels, turn), box=box, turn=turn)
