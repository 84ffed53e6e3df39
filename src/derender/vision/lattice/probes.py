"""A picture's colours at places on a figure of rows and columns, as its saved corners give them."""

from __future__ import annotations

import numpy as np

from derender.scene.base import Array
from derender.scene.lattice import Placed


def colours_on(pixels: Array, figure: Placed, shares: Array) -> Array:
    """(..., 3) float32, for (..., 2) shares of the figure's width and height."""
    xs, ys = np.moveaxis(figure.to_picture(shares), -1, 0)
    rows, columns = ys.clip(0, len(pixels) - 1).astype(int), xs.clip(0, pixels.shape[1] - 1).astype(int)
    return np.asarray(pixels[rows, columns], np.float32)
