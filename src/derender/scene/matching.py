"""Pairing two sets one to one, and scoring the pairs.

Readers pair small sets with `assign`, since SciPy takes longer to import than a picture does to read.
"""

from __future__ import annotations

import numpy as np

from derender.scene.base import Array


def assign(costs: Array) -> dict[int, int]:
    """A column for each row, or a row for each column if they are fewer, by shortest augmenting paths."""
    if costs.shape[0] > costs.shape[1]:
        return {row: column for column, row in assign(costs.T).items()}
    rows, columns = costs.shape
    row_price, column_price = np.zeros(rows), np.zeros(columns + 1)
    owner = np.full(columns + 1, -1)
    for row in range(rows):
        owner[-1], column = row, columns
        least, came, done = np.full(columns, np.inf), np.full(columns, columns), np.zeros(columns + 1, bool)
        while owner[column] >= 0:
            done[column] = True
            reduced = costs[owner[column]] - row_price[owner[column]] - column_price[:-1]
            better = ~done[:-1] & (reduced < least)
            least[better], came[better] = reduced[better], column
            column = int(np.where(done[:-1], np.inf, least).argmin())
            step = least[column]
            row_price[owner[done]] += step
            column_price[done] -= step
            least[~done[:-1]] -= step
        while column != columns:
            owner[column], column = owner[came[column]], came[column]
    return {int(row): column for column, row in enumerate(owner[:-1]) if row >= 0}


def pairs_under(costs: Array, most: float) -> dict[int, int]:
    """The best pairing among the pairs that cost less than `most`."""
    if not costs.size:
        return {}
    return {row: column for row, column in assign(np.minimum(costs, most)).items() if costs[row, column] < most}


def best_pairs(fits: Array) -> list[tuple[int, int]]:
    """The pairs of rows and columns with the greatest total, without those that do not fit at all. For any size."""
    from scipy.optimize import linear_sum_assignment

    if not fits.size:
        return []
    return [
        (int(i), int(j)) for i, j in zip(*linear_sum_assignment(fits, maximize=True), strict=True) if fits[i, j] > 0
    ]


def f1(hits: float, true: int, read: int) -> float:
    """Of `hits` among so many true things and so many that were read. It is 1 if there are none of either."""
    return float(2 * hits / (true + read)) if true + read else 1.0
