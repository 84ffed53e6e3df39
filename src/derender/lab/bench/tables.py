"""A run's results as tables, for the terminal and the page alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derender.lab.bench.intervals import Estimate
from derender.lab.bench.report import markdown_table
from derender.lab.bench.summary import MARKINGS, Results, Row
from derender.lab.cases import APART
from derender.pipeline.describe import printable

Cell = str | int | Estimate | None
FAULTS = ("perception", "reasoning", "unknown", "unparsed", "failed")
SCORES = ("score", "gain", "unparsed", "failed", "score_of_parsed", "first_guess")


class Table(NamedTuple):
    title: str
    head: list[str]
    body: list[list[Cell]]


def score_name(results: Results) -> str:
    markings = {trial.marking for trial in results.trials}
    return MARKINGS[markings.pop()] if len(markings) == 1 else "score"


def tables_of(results: Results) -> Iterator[Table]:
    whole = [row for row in results.rows if not row.by]
    names = {"score": score_name(results), "gain": f"against {results.conditions[0]}", "ssim": "SSIM"}
    names["score_of_parsed"] = "of those parsed"

    def metrics(keys: Sequence[str]) -> dict[str, list[Cell]]:
        return {names.get(key, key.replace("_", " ")): [row.metrics.get(key) for row in whole] for key in keys}

    shown = [key for key in SCORES if key != "failed" or any("failed" in row.faults for row in whole)]
    counts: dict[str, list[Cell]] = {"questions": [row.questions for row in whole]}
    counts["awaited"] = [row.awaited or None for row in whole]
    yield from _by_condition("Scores", whole, counts | metrics(shown))
    others = dict.fromkeys(key for row in whole for key in row.metrics if key not in SCORES)
    yield from _by_condition("Steps, code and readings", whole, metrics(list(others)))
    for by in dict.fromkeys(row.by for row in results.rows if row.by and row.questions):
        yield _breakdown(results, by)
    faults: dict[str, list[Cell]] = {fault: [row.faults.get(fault, 0) for row in whole] for fault in FAULTS}
    yield from _by_condition("Failures by cause", whole, faults if any(row.faults for row in whole) else {})
    if results.relations:
        head = ["condition", "measure", "if right", "if wrong", "r by question", "r by group"]
        body: list[list[Cell]] = [
            [one.condition, names.get(one.measure, one.measure), one.right, one.wrong, one.by_question, one.by_group]
            for one in results.relations
        ]
        yield Table("Likeness of the redraw, and the score", head, body)
    costs: dict[str, list[Cell]] = {
        name.replace("_", " "): [getattr(row.usage, name) or None for row in whole] for name, _ in whole[0].usage
    }
    yield from _by_condition("Cost", whole, costs)


def _by_condition(title: str, rows: Sequence[Row], columns: dict[str, list[Cell]]) -> Iterator[Table]:
    """Without its empty columns and rows, and not at all if that leaves nothing."""
    columns = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    lines: list[list[Cell]] = [[row.condition, *(one[k] for one in columns.values())] for k, row in enumerate(rows)]
    if body := [line for line in lines if any(cell is not None for cell in line[1:])]:
        yield Table(title, ["condition", *columns], body)


def _breakdown(results: Results, by: str) -> Table:
    rows = {(row.name, row.condition): row for row in results.rows if row.by == by}
    body: list[list[Cell]] = []
    for name in dict.fromkeys(name for name, _ in rows):
        own = [rows[name, condition] for condition in results.conditions]
        body.append([name, own[0].questions + own[0].awaited, *(row.metrics.get("score") for row in own)])
    return Table("Scored apart" if by == APART else f"By {by}", [by, "questions", *results.conditions], body)


def to_markdown(results: Results) -> str:
    parts = []
    for table in tables_of(results):
        lines = [table.head, *(["" if cell is None else str(cell) for cell in row] for row in table.body)]
        parts.append(f"{printable(table.title)}:\n\n{markdown_table(lines)}")
    return "\n\n".join(parts) + "\n"
