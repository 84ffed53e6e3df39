"""ARC and ConceptARC. Each test input of a task is a question."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from derender.lab.bench.puzzles import checked_grid, picture_of
from derender.lab.bench.sets.files import Copy, Entry, Row, json_members, json_whole
from derender.lab.cases import APART

QUESTION = "What is the output grid for the last input?"
CONCEPTS = (
    "AboveBelow|Center|CleanUp|CompleteShape|Copy|Count|ExtendToBoundary|ExtractObjects|FilledNotFilled|"
    "HorizontalVertical|InsideOutside|MoveToBoundary|Order|SameDifferent|TopBottom2D|TopBottom3D"
)


def arc(copy: Copy) -> Iterator[Entry]:
    """A file for each task, or Kaggle's file of challenges beside its file of solutions."""
    bundles = copy.find(r"arc-agi_SPLIT_challenges\.json")
    for path in bundles[:1]:
        solutions = dict(json_members(path.with_name(path.name.replace("challenges", "solutions"))))
        for name, row in json_members(path):
            if name not in solutions:
                raise row.fault(f"The task {name} has no solution.")
            yield _task(copy, name, row, solutions[name])
    loose = [path for path in copy.find(r"[^/]+\.json") if path.parent == copy.root]
    for path in () if bundles else copy.find(r"SPLIT/[^/]+\.json") or loose:
        yield _task(copy, path.stem, json_whole(path))


def conceptarc(copy: Copy) -> Iterator[Entry]:
    for path in copy.find(rf"(?:{CONCEPTS})(?:\d+|Minimal)\.json"):
        if "ProblemsWithErrors" not in path.parts:
            row, case = _task(copy, path.stem, json_whole(path))
            concept = re.sub(r"(\d+|Minimal)$", "", path.stem)
            tags = {APART: "minimal tasks"} if path.stem.endswith("Minimal") else {}
            yield Entry(row, case | {"group": concept, "tags": tags})


def _task(copy: Copy, name: str, row: Row, solutions: Row | None = None) -> Entry:
    examples = [_grid(row, part, k, side) for part, k in _pairs(row, "train") for side in ("input", "output")]
    inputs = [_grid(row, part, k, "input") for part, k in _pairs(row, "test")]
    if solutions and not (isinstance(solutions.value, list) and len(solutions.value) == len(inputs)):
        raise solutions.fault(f"The task {name} needs {len(inputs)} solutions.")
    pictures, questions = [copy.keep(picture_of(rows)) for rows in examples], list[dict[str, Any]]()
    for k, rows in enumerate(inputs):
        right = (
            _checked(solutions, solutions.value[k], f"Solution {k}") if solutions else _grid(row, "test", k, "output")
        )
        asked = {"question": QUESTION, "answer": json.dumps(right), "marking": "grid"}
        images = [*pictures, copy.keep(picture_of(rows))]
        questions.append(asked | {"images": images, "extra": {"puzzle": [*examples, rows]}})
    return Entry(row, {"id": name, "image": pictures[0], "kind": "grid", "questions": questions})


def _pairs(row: Row, part: str) -> list[tuple[str, int]]:
    if not isinstance(pairs := row.need(part), list) or not pairs:
        raise row.fault(f"The field {part!r} must be a list of pairs.")
    return [(part, k) for k in range(len(pairs))]


def _grid(row: Row, part: str, number: int, side: str) -> list[list[int]]:
    return _checked(row, Row(row.place, row.need(part)[number]).get(side), f"The grid {part}[{number}].{side}")


def _checked(row: Row, rows: object, what: str) -> list[list[int]]:
    try:
        return checked_grid(rows)
    except ValueError as error:
        raise row.fault(f"{what} cannot be used: {error}.") from None
