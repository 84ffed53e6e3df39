"""What a bubble's size stands for, by the keys of its legend."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.kinds.chart.structure import SizeKey
from derender.scene.base import Array

WIDTH_ERROR_PX = 0.3  # of a disc that is measured in a picture
FIT_PX, WIDEST_RIM_PX = 0.5, 3.0


def magnitude_of(size: float, keys: Sequence[SizeKey], slack: float) -> tuple[float, float]:
    """The value and its error, where each width may be out by `slack` pixels. There are at least two keys.

    Area within a rim is in proportion, if the keys bear that out. Else value is a parabola in width, whether a program
    scales areas or widths, from zero or from a least size. Two keys cannot tell which, so the error takes in both.
    """
    widths, values = np.array([(key.size, key.value) for key in keys]).T
    roots = np.sqrt(np.abs(values))
    line = np.polyfit(roots, widths, 1)
    if values.min() > 0 and -FIT_PX < line[1] < WIDEST_RIM_PX and np.ptp(np.polyval(line, roots) - widths) < FIT_PX:
        root, error = _fitted(size, widths, roots, (0, 1), slack)
        return root**2, 2 * abs(root) * error
    if len(keys) > 2:
        return _fitted(size, widths, values, (0, 1, 2), slack)
    value, error = _fitted(size, widths, values, (0, 2), slack)
    return value, error + abs(_fitted(size, widths, values, (0, 1), slack)[0] - value)


def _fitted(size: float, widths: Array, values: Array, degrees: Sequence[int], slack: float) -> tuple[float, float]:
    """A polynomial's value at `size`, with the error that the widths' own and its misfit make."""
    powers = np.array(degrees)
    inverse = np.linalg.pinv(widths[:, None] ** powers)
    weights, terms = size**powers @ inverse, inverse @ values
    *slopes, slope = (np.append(widths, size)[:, None] ** (powers - 1.0) * powers) @ terms
    misfit = np.abs(widths[:, None] ** powers @ terms - values).max()
    return float(weights @ values), float(slack * np.hypot(np.linalg.norm(weights * slopes), slope) + misfit)
