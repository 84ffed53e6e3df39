"""The panel network's input and outputs. The painter that trains it and the decoder both take them from here."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, get_args

import cv2
import numpy as np

from derender.scene.base import Array

WEIGHTS = Path(__file__).with_name("panels.onnx")
STRIDE = 8
SIDE_MULTIPLE = 32  # of the input
USUAL_REACH_PX = 40.0  # a cell gives the logarithm of its distance to each side of its panel, over this

# A `drawing` is a geometry figure, a board, a maze or plain shapes. A `legend` stands apart from its panels.
PanelClass = Literal["none", "chart", "graph", "table", "drawing", "other", "legend"]
CLASSES: tuple[PanelClass, ...] = get_args(PanelClass)


def as_input(pixels: Array) -> Array:
    """(H, W, 3) uint8 as (3, H, W) darkness. The square root brings out hairlines, which a thumbnail makes faint."""
    return np.stack([cv2.LUT(channel, _DARKNESS) for channel in cv2.split(pixels)])


_DARKNESS = (2 * np.sqrt(1 - np.arange(256) / 255)).astype(np.float32)
