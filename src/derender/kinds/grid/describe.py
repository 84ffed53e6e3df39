"""A grid in plain words."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.grid.objects import background_of, objects_of, tell
from derender.kinds.grid.structure import Grid, Panel
from derender.scene.colours import hex_of

MOST_OBJECTS_TOLD = 60


def title_of(panel: Panel) -> str:
    return f"{panel.role} {panel.pair}" if panel.role else panel.id


def describe(figure: Figure[Grid]) -> str:
    grid = figure.structure
    used = sorted({number for panel in grid.panels for row in panel.cells for number in row})
    shades = {k: "" if grid.arc else " " + hex_of(grid.palette[k]) for k in used}
    colours = ", ".join(f"{k} {grid.name_of(k)}{shades[k]}" for k in used)
    lines = [f"Colours{', numbered as in ARC' * grid.arc}: {colours}. Places are (row, column), from 0."]
    for panel in grid.panels:
        name = f"Grid {panel.id}" + f" ({title_of(panel)})" * bool(panel.role) if grid.others else "Grid"
        lines.append(f"{name}, {panel.shape[0]} rows by {panel.shape[1]} columns:")
        lines += [" ".join(f"{number:{len(str(used[-1]))}}" for number in row) for row in panel.cells]
        if panel.size_from == "edges":
            lines.append("It has no lines. This is the coarsest grid that fits, and a finer one would look the same.")
        things = objects_of(grid, panel)
        lines.append(f"Objects on {grid.name_of(background_of(grid, panel))}: {len(things)}")
        told = set(sorted(things, key=lambda thing: -thing.size)[:MOST_OBJECTS_TOLD])
        lines += [f"{thing.label}: {tell(grid, thing)}" for thing in things if thing in told]
        lines += [f"And {len(things) - len(told)} smaller ones."] * (len(things) > len(told))
    return "\n".join(lines)
