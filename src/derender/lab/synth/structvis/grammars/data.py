"""Plotly's charts and tables."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

from derender.kinds.code.diagram import Diagram
from derender.lab.synth.structvis.grammars.themes import THEMES
from derender.lab.synth.structvis.subject import (
    Asked,
    Subject,
    amount,
    detail,
    labels,
    listed,
    only_best,
    parts,
    problem,
    unique,
    words,
)

MEASURES = words("Cost, Count, Hours, Score, Orders, Faults, Weight")
REGIONS = words("North, South, East, West, Centre")


def write_chart(chance: Random, level: int) -> str:
    """Every value is printed at its mark, so that an exact answer can be read."""
    theme, measure, sort = (
        chance.choice(THEMES),
        chance.choice(MEASURES),
        chance.choice(("bar", "bar", "row", "line", "pie")),
    )
    names, data = chance.sample(theme.things, amount(chance, level, 3, 6)), list[dict[str, Any]]()
    if sort == "line":
        first = chance.randint(2005, 2018)
        names = [str(first + k) for k in range(len(names))]
    for k, region in enumerate(chance.sample(REGIONS, 1 if sort == "pie" else chance.randint(1, level + 1))):
        values = [chance.randint(10, 30) + 30 * k if sort == "line" else chance.randint(12, 95) for _ in names]
        line = {"mode": "lines+markers+text", "textposition": "top center", "texttemplate": "%{y}"}
        traces: dict[str, dict[str, Any]] = {
            "bar": {"type": "bar", "name": region, "x": names, "y": values, "texttemplate": "%{y}"},
            "row": {"type": "bar", "name": region, "orientation": "h", "y": names, "x": values, "texttemplate": "%{x}"},
            "line": {"type": "scatter", "name": region, "x": names, "y": values} | line,
            "pie": {"type": "pie", "labels": names, "values": values, "textinfo": "label+value"},
        }
        data.append(traces[sort])
    if len(data) == 1:
        data[0].pop("name", None)
    layout: dict[str, Any] = {"title": {"text": f"{theme.name} {measure.lower()}"}}
    layout |= {"xaxis" if sort == "row" else "yaxis": {"title": {"text": measure}}} if sort != "pie" else {}
    layout |= {"xaxis": {"dtick": 1}} if sort == "line" else {}
    return json.dumps({"data": data, "layout": layout})


def _numbers(cells: list[tuple[str, str]]) -> dict[str, float]:
    """Empty unless each has a name of its own and is a number."""
    plain = all(re.fullmatch(r"-?\d+(\.\d+)?", value) for _, value in cells) and len(dict(cells)) == len(cells)
    return {name: float(value) for name, value in cells} if plain else {}


def _sums(values: dict[str, float], where: str, chance: Random) -> Iterator[Asked]:
    if len(values) > 1:
        a, b = chance.sample(list(values), 2)
        yield problem(f"Which has the highest value{where}?", only_best(values) or "")
        yield problem(f"How far apart are the values of {a} and {b}{where}?", f"{abs(values[a] - values[b]):.10g}")
        yield problem(f"What is the sum of the values{where}?", f"{sum(values.values()):.10g}")


def _series(diagram: Diagram) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Those that can be told apart: the words that name each, and its points."""
    found = diagram.of("series")
    for k in unique(diagram, "series") if len(found) > 1 else found:
        points = [diagram.parts[point][1:3] for point in diagram.after(k)]
        yield f" in the series {diagram.label(k)}" * (len(found) > 1), points


def ask_chart(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for where, points in _series(diagram):
        values = _numbers(points)
        yield from (detail(f"What is the value of {name}{where}?", f"{value:.10g}") for name, value in values.items())
        yield from _sums(values, where, chance)


def tell_chart(diagram: Diagram) -> list[str]:
    titles = [f'the title is "{diagram.label(k)}"' for k in diagram.of("title")]
    return titles + [
        f"{name}{where} is {value}" for where, points in _series(diagram) for name, value in points if value
    ]


def write_table(chance: Random, level: int) -> str:
    theme, rows = chance.choice(THEMES), amount(chance, level, 4, 8)
    measures = chance.sample(MEASURES, amount(chance, level, 1, 4))
    columns = [chance.sample(theme.things, rows), *([chance.randint(1, 250) for _ in range(rows)] for _ in measures)]
    table = {"type": "table", "header": {"values": ["Item", *measures]}, "cells": {"values": columns}}
    return json.dumps({"data": [table], "layout": {"title": {"text": f"{theme.name} report"}}})


def _columns(diagram: Diagram) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each one's header, and its cells with the first column's beside them."""
    first, *others = diagram.of("column")
    names = [diagram.label(k) for k in diagram.after(first)]
    for k in (one for one in others if one in unique(diagram, "column") and len(set(names)) == len(names)):
        yield diagram.label(k), list(zip(names, map(diagram.label, diagram.after(k)), strict=False))


def ask_table(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for header, cells in _columns(diagram):
        yield from (detail(f"What does the column {header} hold for {name}?", value) for name, value in cells)
        yield from _sums(_numbers(cells), f" in the column {header}", chance)


def tell_table(diagram: Diagram) -> list[str]:
    told = [
        f"{header} is {listed([f'{value} for {name}' for name, value in cells])}" for header, cells in _columns(diagram)
    ]
    return [
        *(f'the title is "{diagram.label(k)}"' for k in diagram.of("title")),
        f"the columns are {labels(diagram, diagram.of('column'))}",
        *told,
    ]


def _longest(diagram: Diagram) -> int:
    return max(len(diagram.after(k)) for k in diagram.of("column", "series"))


SUBJECTS = {
    "chart": Subject(
        "a chart",
        "data",
        write_chart,
        ask_chart,
        tell_chart,
        {"values": parts("point"), "series": parts("series")},
        {"values in its longest series": (_longest, 1, 20)},
        "Bars, lines or a pie, with each value printed at its mark. No pictures or maps.",
    ),
    "table": Subject(
        "a table",
        "data",
        write_table,
        ask_table,
        tell_table,
        {"data rows": _longest, "columns": parts("column")},
        {"rows": (_longest, 4, 20)},
        "One trace of the type table, with short cells.",
    ),
}
