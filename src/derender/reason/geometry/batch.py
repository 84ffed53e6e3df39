"""Solving a file of problems, one JSON object to a line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from derender.kinds.geometry.formats.logic import from_forms
from derender.kinds.geometry.structure import Geometry
from derender.pipeline.batch import TIME_LIMIT_S, pool_for
from derender.pipeline.pools import in_order
from derender.pipeline.stored import listed, unusable, validate
from derender.reason.geometry.api import solve_diagram
from derender.reason.geometry.solution import Solution
from derender.reason.solving import solve
from derender.scene.base import Point, Problem, Value
from derender.sources.limits import InputError, blaming
from derender.sources.text import read_text

FAILED = "bad_problem"


class Labelled(BaseModel):
    """A diagram in Inter-GPS's terms. Its `circles` are not needed, since the forms name them too."""

    model_config = ConfigDict(allow_inf_nan=False)

    points: dict[str, Point]
    lines: list[str] = []
    diagram_logic_forms: list[str] = []

    def diagram(self) -> Geometry:
        names = "|".join(map(re.escape, sorted(self.points, key=len, reverse=True)))
        lines = [line for line in self.lines if re.fullmatch(f"(?:{names}){{2}}", line)]
        return from_forms(self.points, [re.findall(names, line) for line in lines], self.diagram_logic_forms, "model")


class Task(Value):
    model_config = ConfigDict(extra="ignore")

    id: str | int = ""
    question: str = ""  # a maze needs none
    choices: tuple[str | float, ...] = ()
    image: str | None = None
    diagram: Labelled | None = None


def solve_file(path: Path, jobs: int) -> Iterator[Solution]:
    """In the file's order. A problem that cannot be read gets a solution that says so. Raises InputError."""
    with blaming(str(path)):
        tasks = list(listed(read_text(path)))
    with closing(pool_for(min(jobs, len(tasks)), False, TIME_LIMIT_S)) as pool:
        started = ((task, pool.submit(partial(_solved, path.parent, *task))) for task in tasks)
        for (line, record), done in in_order(started, pool):
            solution = _failed(line, done.lost.message) if done.lost else done.results[0]
            name = record.get("id", "") if isinstance(record, dict) else ""
            yield solution.model_copy(update={"id": name if isinstance(name, str | int) and not unusable(name) else ""})


def _failed(line: int, reason: object) -> Solution:
    return Solution(problems=(Problem(code=FAILED, message=f"Line {line}: {reason}"),))


def _solved(folder: Path, line: int, record: object) -> Iterator[Solution]:
    try:
        task = validate(Task, record, "problem")
        choices = list(map(str, task.choices))
        if task.diagram and task.question and not task.image:
            solution = solve_diagram(task.diagram.diagram(), task.question, choices)
        elif task.image and not task.diagram:
            solution = solve(folder / task.image, task.question, choices=choices)
        else:
            raise ValueError("A problem needs either an image or a diagram with its question.")
    except (ValueError, InputError) as error:
        solution = _failed(line, error)
    except Exception as error:  # A fault of ours on one problem must not end a batch.
        solution = _failed(line, f"derender broke: {error!r}")
    yield solution.model_copy(update={"diagram": None})
