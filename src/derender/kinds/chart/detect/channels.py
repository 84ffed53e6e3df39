"""The layout network's input and outputs. The painter that trains it and the decoder both take them from here."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, get_args

import cv2
import numpy as np

from derender.kinds.chart.structure import Marker
from derender.scene.base import Array

WEIGHTS = Path(__file__).with_name("layout.onnx")
FINE_STRIDE, COARSE_STRIDE = 2, 4
SIDE_MULTIPLE = 32  # of the input

# Probability maps. Markers, ticks and whisker ends are peaks; text is a band along the middle of each line.
FINE = ("text", "marker", "x_tick", "y_tick", "bar", "edge", "line", "whisker", "whisker_end", "median", "rule", "grid")
COARSE = ("plot", "key", "box", "area", "band", "pie", "cells", "annotation")

TextRole = Literal["x_label", "y_label", "group", "axis_title", "title", "name", "value", "sign", "note"]
MarkerRole = Literal["data", "individual", "censor"]
TURNS = (0, -45, -90, 45, 90)  # degrees, clockwise

# Attributes, which mean something only on a text, a marker or a line: the classes of each, or none for a number.
ATTRIBUTES: dict[str, tuple[object, ...]] = {
    "text_role": get_args(TextRole),
    "turn": TURNS,
    "marker_role": get_args(MarkerRole),
    "shape": get_args(Marker),
    "hollow": (False, True),
    "fitted": (False, True),
    "em": (),  # log of the font's size over USUAL_PX
    "size": (),  # the same for a marker's width
}
USUAL_PX = 10.0
# The band that marks a line of text: how far it reaches from the line's middle, and stops short of its ends, in ems.
TEXT_BAND, TEXT_INSET = 0.2, 0.18


def _slices() -> dict[str, slice]:
    ends = np.cumsum([len(classes) or 1 for classes in ATTRIBUTES.values()]).tolist()
    return {name: slice(start, end) for name, start, end in zip(ATTRIBUTES, [0, *ends], ends, strict=False)}


ATTRIBUTE_SLICES = _slices()
ATTRIBUTE_CHANNELS = max(part.stop for part in ATTRIBUTE_SLICES.values())


def as_input(pixels: Array, multiple: int = 1) -> Array:
    """As `as_contrast`, with the page that the picture's rim and a sample of it show."""
    rim = np.concatenate([pixels[2 % len(pixels)], pixels[-3 % len(pixels)], pixels[:, 0], pixels[:, -1]])
    page = np.median(np.concatenate([rim, pixels[::16, ::16].reshape(-1, 3)]), axis=0).astype(np.float32)
    return as_contrast(pixels, page, multiple)


def contrast_unit(background: Array) -> np.float32:
    """The RGB levels of a contrast of 1."""
    return np.float32(-128 if background.mean() > 90 else 128)


def as_contrast(pixels: Array, background: Array, multiple: int = 1) -> Array:
    """(H, W, 3) to (3, H, W) float32, in which paper is 0 and ink is positive, on light and dark pages alike.

    It is padded with paper to a `multiple` of rows and columns.
    """
    rows, columns = pixels.shape[:2]
    planes = np.zeros((3, rows + -rows % multiple, columns + -columns % multiple), np.float32)
    for plane, channel, level in zip(planes, cv2.split(pixels), background.astype(np.float32), strict=True):
        np.subtract(channel, level, out=plane[:rows, :columns])
    planes *= 1 / contrast_unit(background)
    return planes
