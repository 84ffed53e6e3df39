"""Small operations on arrays of indices."""

from __future__ import annotations

import numpy as np

from derender.scene.base import Array


def ragged_range(counts: Array) -> tuple[Array, Array]:
    """Each (k, j) with j in `range(counts[k])`. For counts [2, 3] they are [0, 0, 1, 1, 1] and [0, 1, 0, 1, 2]."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) - (np.cumsum(counts) - counts)[which]


def distinct(values: Array) -> Array:
    """As `np.unique`, whose hashing is several times slower than this sort."""
    values = np.sort(values, axis=None)
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    kept: Array = values[first]
    return kept
