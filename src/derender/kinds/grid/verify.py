"""The verdict on a grid, from its saved structure and the picture: each cell has the colour of its number."""

from __future__ import annotations

import numpy as np

from derender.kinds.grid.structure import Grid
from derender.scene.base import Array, Problem
from derender.vision.check import Verdict
from derender.vision.lattice.probes import colours_on

NEARER_LEVELS = 12.0  # RGB distance by which another of the palette's colours must be nearer, for a cell to be wrong
MOST_PROBLEMS = 20
_WITHIN = np.array([(0.5, 0.5), (0.35, 0.35), (0.65, 0.35), (0.35, 0.65), (0.65, 0.65)])  # of a cell


def verify_grid(grid: Grid, pixels: Array) -> Verdict:
    problems, right = [], []
    for panel in grid.panels:
        cells = np.moveaxis(np.indices(panel.shape)[::-1], 0, -1)
        seen = np.median(colours_on(pixels, panel, (cells[:, :, None] + _WITHIN) / panel.shape[::-1]), axis=2)
        numbers, palette = np.array(panel.cells), np.array(grid.palette)
        nearest = np.min([np.linalg.norm(seen - colour, axis=2) for colour in palette], axis=0)
        wrong = np.linalg.norm(seen - palette[numbers], axis=2) > 1.5 * nearest + NEARER_LEVELS
        right.append(~wrong.ravel())
        for row, column in np.argwhere(wrong)[:MOST_PROBLEMS].tolist():
            message = f"The cell in row {row}, column {column} is not {grid.name_of(panel.cells[row][column])}."
            problems.append(
                Problem(code="wrong_colour", message=message, box=panel.cell_box((row, column), panel.shape))
            )
    return Verdict(float(np.concatenate(right).mean()), tuple(problems))
