"""A grid scored against the true one."""

from __future__ import annotations

import numpy as np

from derender.kinds.grid.structure import Grid, Panel


def compare_grids(truth: Grid, grid: Grid) -> dict[str, float]:
    shares = [_share(truth, theirs, grid, ours) for theirs, ours in zip(truth.panels, grid.panels, strict=False)]
    cells = sum(shares) / max(len(truth.panels), len(grid.panels))
    return {"exact": float(cells == 1), "cells": cells}


def _share(truth: Grid, theirs: Panel, grid: Grid, ours: Panel) -> float:
    """Of the cells that agree. Numbers that are not ARC's are matched by colour."""
    if theirs.shape != ours.shape:
        return 0.0
    numbers = np.array(ours.cells)
    if not truth.arc:
        numbers = np.linalg.norm(np.array(grid.palette)[:, None] - np.array(truth.palette), axis=2).argmin(axis=1)[
            numbers
        ]
    return float(np.mean(numbers == np.array(theirs.cells)))
