"""A grid as ARC's JSON, as CSV and as SVG."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from derender.kinds.base import Figure
from derender.kinds.grid.structure import ARC_COLOURS, MOST_SIDE, Grid, Panel
from derender.scene.lattice import even_rules, quad_of, upright_quad
from derender.scene.model import Scene

MOST_GRIDS = 100  # of one task
CELL_PX, GAP_PX = 24, 24  # for a grid that comes with no picture
Rows = list[list[int]]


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
