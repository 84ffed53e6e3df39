"""`solve`: a figure and a question to an answer with its proof."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from derender.kinds.geometry.formats.logic import read_logic
from derender.kinds.geometry.structure import Geometry
from derender.pipeline.api import options_from
from derender.pipeline.hints import AnyHints
from derender.reason.exhibits import Subject, exhibits_of
from derender.reason.geometry.choices import matching_choice
from derender.reason.geometry.denials import with_denials
from derender.reason.geometry.layout import check_diagram
from derender.reason.geometry.question import read_question
from derender.reason.geometry.search import solve_problem
from derender.reason.geometry.solution import Solution, solution_of
from derender.reason.geometry.translate import translated
from derender.reason.models.model import Model, chosen
from derender.scene.base import Problem
from derender.sources.limits import InputError
from derender.sources.text import read_text

FACTS_ENDINGS = (".txt", ".logic")


def solve(
    source: Subject,
    question: str,
    *,
    choices: Sequence[str] = (),
    hints: AnyHints = None,
    model: Model | str | None = None,
) -> Solution:
    """Answer a plane geometry question by proof, with no model. Where there is no proof, `value` is None.

    `source` is a picture, a reading, or a .txt or .logic file of facts as the format `logic` writes them.
    Only if a `model` is named, and only where the grammar leaves the question unsolved, does that restate it.
    Raises InputError if it cannot be opened, and ValueError if the question is past a limit.
    """
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in FACTS_ENDINGS:
        return solve_diagram(_facts(Path(source)), question, choices, model)
    readings = [exhibit.reading for exhibit in exhibits_of(source, options_from("geometry", hints, None))]
    if len(readings) != 1:
        raise InputError("several", f"There are {len(readings)} figures, where one is wanted.")
    (reading,) = readings
    if not isinstance(reading.structure, Geometry):
        return Solution(
            problems=(Problem(code="no_diagram", message="No geometry diagram was found."), *reading.problems)
        )
    solution = solve_diagram(reading.structure, question, choices, model, reading.problems)
    return solution.model_copy(update={"problems": solution.problems + reading.problems})


def _facts(path: Path) -> Geometry:
    try:
        return read_logic(read_text(path))
    except OSError as error:
        raise InputError("unreadable", f"{error.strerror}.", str(path)) from None
    except ValueError as error:
        raise InputError("invalid", f"These facts cannot be read: {str(error).rstrip('.')}.", str(path)) from None


def solve_diagram(
    diagram: Geometry,
    question: str,
    choices: Sequence[str] = (),
    model: Model | str | None = None,
    doubts: Sequence[Problem] = (),
) -> Solution:
    """`doubts` are the problems of the reading that the diagram comes from."""
    asked = with_denials(read_question(question, diagram.unit), diagram)
    if fault := check_diagram(diagram):
        return Solution(problems=(Problem(code="no_diagram", message=f"The diagram cannot be used: {fault}."),))
    solution = solution_of(asked, solve_problem(diagram, asked, doubts))
    if solution.value is None and asked.unread and model:
        asked = with_denials(translated(asked, question, diagram, chosen(model)), diagram)
        solution = solution_of(asked, solve_problem(diagram, asked, doubts))
    if solution.value is None or not choices:
        return solution
    choice = matching_choice(solution.value, choices)
    unmatched = (Problem(code="no_choice", message="None of the choices is this answer."),) * (choice is None)
    return solution.model_copy(update={"choice": choice, "problems": solution.problems + unmatched})
