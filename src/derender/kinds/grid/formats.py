"""A grid as words, as ARC's JSON, as CSV and as SVG."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from derender.kinds.base import Figure
from derender.kinds.grid.objects import background_of, objects_of, tell
from derender.kinds.grid.structure import ARC_COLOURS, MOST_SIDE, Grid, Panel
from derender.scene.colours import hex_of
from derender.scene.lattice import even_rules, quad_of, upright_quad
from derender.scene.model import Scene

MOST_OBJECTS_TOLD = 60
MOST_GRIDS = 100  # of one task
CELL_PX, GAP_PX = 24, 24  # for a grid that comes with no picture
Rows = list[list[int]]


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


def write_arc(figure: Figure[Grid]) -> str:
    """One grid is its rows. A sheet is a task: pairs are `train`, and an input with no output is `test`."""
    grid = figure.structure
    if not grid.others:
        return json.dumps(grid.cells)
    if not grid.role:
        return json.dumps([panel.cells for panel in grid.panels])
    pairs: dict[int | None, dict[str, Any]] = {}
    for panel in grid.panels:
        pairs.setdefault(panel.pair, {})[panel.role] = panel.cells
    return json.dumps(
        {name: [pair for pair in pairs.values() if len(pair) == size] for name, size in (("train", 2), ("test", 1))}
    )


def write_csv(figure: Figure[Grid]) -> str:
    return "\n\n".join("\n".join(",".join(map(str, row)) for row in panel.cells) for panel in figure.structure.panels)


def write_svg(figure: Figure[Grid]) -> str:
    from derender.draw.cells import cell_patches, layered_svg

    grid, fills = figure.structure, []
    for panel in grid.panels:
        cells = np.array(panel.cells)
        fills += [cell_patches(panel, cells == number, grid.palette[number]) for number in np.unique(cells).tolist()]
    return layered_svg(figure.scene, figure.size, under=fills)


def examples_in(text: str) -> list[list[Rows]]:
    """The grids of ARC's JSON, each input with its output: from a task, a list of grids, or one grid."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None
    if isinstance(data, dict) and isinstance(data.get("train"), list) and isinstance(data.get("test", []), list):
        pairs = [pair if isinstance(pair, dict) else {} for pair in (*data["train"], *data.get("test", []))]
        examples = [[pair.get("input"), *([pair["output"]] if "output" in pair else [])] for pair in pairs]
    elif isinstance(data, dict):
        examples = [[data[key] for key in ("cells", "grid", "input", "output") if key in data][:2] or [None]]
    elif (
        isinstance(data, list)
        and data
        and all(isinstance(one, list) and one and isinstance(one[0], list) for one in data)
    ):
        examples = [[one] for one in data]
    else:
        examples = [[data]]
    if not 0 < len(examples) <= MOST_GRIDS:
        raise ValueError(f"it must have from 1 to {MOST_GRIDS} examples")
    return [[checked_rows(rows) for rows in example] for example in examples]


def checked_rows(rows: object) -> Rows:
    if not (isinstance(rows, list) and rows and all(isinstance(row, list) and row for row in rows)):
        raise ValueError("it has no rows of numbers")
    if max(len(rows), *map(len, rows)) > MOST_SIDE:
        raise ValueError(f"it is past the limit of {MOST_SIDE} rows or columns")
    if not all(type(number) is int and number >= 0 for row in rows for number in row):
        raise ValueError("its cells are not all whole numbers from 0")
    if odd := [k for k, row in enumerate(rows) if len(row) != len(rows[0])]:
        raise ValueError(f"row {odd[0]} has {len(rows[odd[0]])} cells, and row 0 has {len(rows[0])}")
    return rows


def parse_arc(text: str) -> Figure[Grid]:
    """Laid out with each example in a row."""
    examples, panels, top = examples_in(text), list[Panel](), GAP_PX
    if max(max(row) for example in examples for rows in example for row in rows) >= len(ARC_COLOURS):
        raise ValueError("it has a number over 9")
    step = GAP_PX + CELL_PX * max(len(example[0][0]) for example in examples)
    known = any(len(example) == 2 for example in examples)
    for number, example in enumerate(examples, 1):
        for side, rows in enumerate(example):
            corners = np.add(upright_quad(CELL_PX * len(rows[0]), CELL_PX * len(rows)), (GAP_PX + side * step, top))
            role = {"role": ("input", "output")[side], "pair": number} if known else {}
            panels.append(
                Panel.model_validate({"id": f"g{len(panels) + 1}", "cells": rows, "corners": quad_of(corners), **role})
            )
        top += GAP_PX + CELL_PX * max(map(len, example))
    lines = [
        one
        for k, panel in enumerate(panels, 1)
        for one in panel.rules(f"s{k}", even_rules(panel.shape), (85, 85, 85), 1)
    ]
    width = round(max(panel.corners[1][0] for panel in panels)) + GAP_PX
    return Figure(Grid(**dict(panels[0]), others=tuple(panels[1:])), Scene(shapes=tuple(lines)), (width, top))
