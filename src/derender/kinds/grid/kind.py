"""The kind `grid`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Format, LatticeKind
from derender.kinds.grid import formats
from derender.kinds.grid.compare import compare_grids
from derender.kinds.grid.describe import describe
from derender.kinds.grid.edits import EDITS
from derender.kinds.grid.hints import GridHints
from derender.kinds.grid.structure import Grid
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
        from derender.kinds.grid.read.read import read_grid

        return read_grid(evidence.lattices, hints, named)

    def verify(self, figure: Figure[Grid], evidence: Evidence, hints: GridHints | None = None) -> Verdict:
        from derender.kinds.grid.verify import verify_grid

        return verify_grid(figure.structure, evidence.picture.pixels)

    def describe(self, figure: Figure[Grid]) -> str:
        return describe(figure)

    def compare(self, truth: Grid, figure: Figure[Grid]) -> dict[str, float]:
        return compare_grids(truth, figure.structure)

    def missed(self, truth: Grid) -> dict[str, float]:
        return {"exact": 0.0, "cells": 0.0}


KIND = GridKind()
