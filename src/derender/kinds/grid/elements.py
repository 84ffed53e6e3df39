"""A grid's cells and objects as elements and tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derender.kinds.base import Figure
from derender.kinds.grid.describe import title_of
from derender.kinds.grid.objects import objects_of, tell
from derender.kinds.grid.structure import Grid
from derender.kinds.reasoning import Element, Id, Quantity, Table
from derender.scene.boxes import midpoint

OBJECT_COLUMNS = (
    "token", "grid", "number", "color", "form", "cells", "row", "col", "height", "width", "holes", "symmetry", "inside",
)  # fmt: skip


def grid_elements(figure: Figure[Grid]) -> Iterator[Element]:
    grid = figure.structure
    for panel in grid.panels:
        (rows, columns), box, things = panel.shape, panel.box_of(), objects_of(grid, panel)
        counts = _quantities(rows=rows, columns=columns, objects=len(things))
        words = f"{rows} rows by {columns} columns, with {len(things)} objects"
        yield Element(panel.id, "Grid", title_of(panel), box, midpoint(box), words, counts, panel.ink, essential=True)
        for thing in things:
            height, width = thing.mask.shape
            box = panel.cell_box(thing.corner, panel.shape, (height, width))
            sizes = _quantities(value=thing.size, cells=thing.size, height=height, width=width, holes=thing.holes)
            sizes |= _quantities(row=thing.corner[0], column=thing.corner[1])
            yield Element(
                f"o{thing.label}", "Object", thing.label, box, midpoint(box), tell(grid, thing), sizes, panel.ink
            )


def grid_tables(figure: Figure[Grid]) -> Iterable[Table]:
    grid = figure.structure
    names = [grid.name_of(number) for number in range(len(grid.palette))]
    cells = [
        (Id(p.id), r, c, n, names[n]) for p in grid.panels for r, row in enumerate(p.cells) for c, n in enumerate(row)
    ]
    objects: list[tuple[str | float, ...]] = [
        (
            Id(f"o{one.label}"),
            Id(panel.id),
            one.number,
            names[one.number],
            one.form,
            one.size,
            *one.corner,
            *one.mask.shape,
            one.holes,
            ", ".join(one.symmetries),
            Id(f"o{one.inside}"),
        )
        for panel in grid.panels
        for one in objects_of(grid, panel)
    ]
    return [
        Table("grid_cells", ("grid", "row", "col", "number", "color"), cells),
        Table("objects", OBJECT_COLUMNS, objects),
    ]


def _quantities(**values: int) -> dict[str, Quantity]:
    return {name: Quantity((value,)) for name, value in values.items()}
