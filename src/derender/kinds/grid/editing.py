"""Applying a user's edits to a grid."""

from __future__ import annotations

from derender.kinds.editing import Edit, Editor, changed, replaced
from derender.kinds.grid.edits import PaintCell
from derender.kinds.grid.structure import Grid
from derender.scene.base import Box


class GridEditor(Editor[Grid]):
    def places(self) -> dict[str, Box]:
        return {panel.id: panel.box_of() for panel in self.structure.panels}

    def apply(self, edit: Edit) -> None:
        assert isinstance(edit, PaintCell)
        grid, (row, column) = self.structure, edit.cell
        panel = next(one for one in grid.panels if one.id == edit.id)
        if not (0 <= row < panel.shape[0] and 0 <= column < panel.shape[1]):
            raise ValueError(f"The grid has {panel.shape[0]} rows and {panel.shape[1]} columns, counted from 0.")
        if edit.number >= len(grid.palette):
            raise ValueError(f"The colours have the numbers 0 to {len(grid.palette) - 1}.")
        cells = [list(numbers) for numbers in panel.cells]
        cells[row][column] = edit.number
        new = changed(panel, cells=tuple(map(tuple, cells)))
        self.structure = new if isinstance(new, Grid) else changed(grid, others=replaced(grid.others, panel, new))
        self.touched.append(panel.cell_box(edit.cell, panel.shape))


EDITOR = GridEditor
