"""The edit of a grid."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

from derender.kinds.editing import ElementEdit
from derender.scene.affects import Affects
from derender.scene.lattice import Cell


class PaintCell(ElementEdit):
    """In the grid `id`."""

    kind: ClassVar[str] = "grid"
    do: Literal["paint_cell"] = "paint_cell"
    cell: Cell
    number: int = Field(ge=0, description="Of a colour in the palette.")

    @property
    def affects(self) -> tuple[Affects, ...]:
        return ()


EDITS = (PaintCell,)
