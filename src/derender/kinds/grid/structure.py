"""A grid of coloured cells, or a sheet of several."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from derender.kinds.base import Structure
from derender.scene.base import Colour, Point
from derender.scene.colours import colour_name
from derender.scene.lattice import Cell, Placed

MOST_SIDE = 260
ARC_COLOURS: tuple[Colour, ...] = (
    (0, 0, 0), (0, 116, 217), (255, 65, 54), (46, 204, 64), (255, 220, 0),
    (170, 170, 170), (240, 18, 190), (255, 133, 27), (127, 219, 255), (135, 12, 37),
)  # fmt: skip
ARC_NAMES = ("black", "blue", "red", "green", "yellow", "gray", "magenta", "orange", "light blue", "maroon")


def _rectangular(cells: tuple[tuple[int, ...], ...]) -> tuple[tuple[int, ...], ...]:
    if not cells or len({len(row) for row in cells}) != 1 or not cells[0] or min(map(min, cells)) < 0:
        raise ValueError("a grid is one or more equally long rows of numbers from 0")
    return cells


Numbers = Annotated[tuple[tuple[int, ...], ...], AfterValidator(_rectangular)]


class Panel(Placed):
    """One grid."""

    id: str = "g1"
    cells: Numbers = Field(description="Rows from the top, of indices into the palette.")
    size_from: Literal["lines", "edges", "user"] = Field(
        default="lines", description="With `edges` there are no lines, and this is the coarsest grid that fits."
    )
    role: Literal["", "input", "output"] = ""
    pair: int | None = Field(default=None, ge=1, description="Which example of a sheet it belongs to.")
    ink: tuple[str, ...] = ()
    origin: Literal["picture", "user"] = "picture"

    @property
    def shape(self) -> Cell:
        return len(self.cells), len(self.cells[0])


class Grid(Panel, Structure):
    """On a sheet, this is the first grid, and `others` are the rest."""

    palette: tuple[Colour, ...] = Field(default=ARC_COLOURS, description="The colour of each number, as it was seen.")
    arc: bool = Field(default=True, description="Whether the numbers are ARC's. Else 0 is the commonest colour.")
    others: tuple[Panel, ...] = ()

    @model_validator(mode="after")
    def _in_palette(self) -> Self:
        if max(max(row) for panel in self.panels for row in panel.cells) >= len(self.palette):
            raise ValueError("a cell's number is not in the palette")
        return self

    @property
    def panels(self) -> tuple[Panel, ...]:
        return (self, *self.others)

    def moved(self, by: Point) -> Self:
        return super().moved(by).model_copy(update={"others": tuple(panel.moved(by) for panel in self.others)})

    def vet(self) -> None:
        for panel in self.panels:
            Placed.vet(panel)

    def name_of(self, number: int) -> str:
        return ARC_NAMES[number] if self.arc and number < len(ARC_NAMES) else colour_name(self.palette[number])
