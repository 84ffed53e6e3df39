"""The kind `grid`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from derender.kinds.base import Figure, Finding, Format, LatticeKind
from derender.kinds.grid import formats
from derender.kinds.grid.edits import EDITS
from derender.kinds.grid.structure import Grid, GridHints, Panel
from derender.scene.base import Problem

if TYPE_CHECKING:
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

FORMATS: dict[str, Format[Grid]] = {
    "svg": Format(".svg", formats.write_svg),
    "csv": Format(".csv", formats.write_csv, resamples=True),
    "arc": Format(".arc.json", formats.write_arc, formats.parse_arc),
}


class GridKind(LatticeKind[Grid, GridHints]):
    name = "grid"
    structure = Grid
    hints = GridHints
    edits = EDITS
    formats = FORMATS

    def find(self, evidence: Evidence, hints: GridHints | None, named: bool) -> Finding[Grid] | Problem:
        from derender.kinds.grid.read import read_grid

        return read_grid(evidence.lattices, hints, named)

    def verify(self, figure: Figure[Grid], evidence: Evidence, hints: GridHints | None = None) -> Verdict:
        from derender.kinds.grid.verify import verify_grid

        return verify_grid(figure.structure, evidence.picture.pixels)

    def describe(self, figure: Figure[Grid]) -> str:
        return formats.describe(figure)

    def compare(self, truth: Grid, figure: Figure[Grid]) -> dict[str, float]:
        grid = figure.structure
        shares = [_share(truth, theirs, grid, ours) for theirs, ours in zip(truth.panels, grid.panels, strict=False)]
        cells = sum(shares) / max(len(truth.panels), len(grid.panels))
        return {"exact": float(cells == 1), "cells": cells}

    def missed(self, truth: Grid) -> dict[str, float]:
        return {"exact": 0.0, "cells": 0.0}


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


KIND = GridKind()
