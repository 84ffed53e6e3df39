"""All the tools: those that need this layer or serve several kinds, and then each kind's own.

`ask` offers a model those that serve its figures, and the MCP server offers them all.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from derender.kinds.registry import KINDS
from derender.reason.geometry import tool as solver
from derender.reason.tools import calculator, cells, geometry, sql
from derender.reason.tools.base import Tool


def _of_kinds() -> Iterator[Tool[Any]]:
    for kind in KINDS:
        if find_spec(module := f"derender.kinds.{kind}.tools"):
            for own in import_module(module).TOOLS:
                yield Tool(own.name, own.description, own.arguments, own.run, frozenset({kind}))


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        "measure",
        "Measure a distance in pixels, an angle in degrees, or an element's sizes.",
        geometry.Measure,
        geometry.measure,
    ),
    Tool(
        "relation",
        "Test whether one element touches, crosses, encloses or otherwise relates to another.",
        geometry.Relate,
        geometry.relate,
    ),
    Tool(
        "calculate",
        "Work out arithmetic: + - * / ^, sqrt, abs, min, max, sum, mean, median, and trigonometry in degrees.",
        calculator.Calculate,
        calculator.calculate,
    ),
    Tool("zoom", "List the elements in a part of the picture.", geometry.Zoom, geometry.zoom),
    Tool("query", "Count, filter, sort or aggregate all the elements by read-only SQL.", sql.Query, sql.query),
    Tool(
        "solve",
        "Prove the answer to a question about a geometry diagram, from its labels and marks.",
        solver.Solve,
        solver.solve,
        frozenset({"geometry"}),
    ),
    Tool(
        "cells",
        "Copy out a block of a grid's or a table's cells.",
        cells.Cells,
        cells.cells,
        frozenset({"grid", "table"}),
    ),
    *_of_kinds(),
)
