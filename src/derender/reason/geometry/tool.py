"""The solver as a tool for models and agents, and as the first try at a question."""

from __future__ import annotations

from collections.abc import Sequence

from pydantic import Field

from derender.kinds.geometry.structure import Geometry
from derender.kinds.reasoning import PICTURE, Result
from derender.reason.answer import Answer, worst
from derender.reason.board import Board, Exhibit
from derender.scene.base import Value


class Solve(Value):
    question: str = Field(max_length=2000, description="The givens that the figure does not show, and what to find.")
    picture: int = PICTURE


def solve(board: Board, arguments: Solve) -> Result:
    from derender.reason.geometry.api import solve_diagram

    diagram = board.structure(arguments.picture)
    if not isinstance(diagram, Geometry):
        raise ValueError("That picture was not read as a geometry diagram.")
    solution = solve_diagram(diagram, arguments.question, doubts=board.exhibit(arguments.picture).reading.problems)
    return Result(str(solution), numbers=() if solution.value is None else (solution.value,))


def proved_answer(exhibits: Sequence[Exhibit], question: str) -> Answer | None:
    """The solver's answer, with its steps checked as a model's are. None unless it understood all and proved one."""
    if len(exhibits) != 1 or not isinstance(diagram := exhibits[0].reading.structure, Geometry):
        return None
    from derender.reason.geometry.api import solve_diagram
    from derender.reason.geometry.question import LONGEST_QUESTION
    from derender.reason.steps.chain import Chain
    from derender.reason.steps.checker import Checker

    if len(question) > LONGEST_QUESTION:
        return None
    solution = solve_diagram(diagram, question, doubts=exhibits[0].reading.problems)
    if solution.value is None or any(p.code == "unread_clause" for p in solution.problems):
        return None
    steps, _ = Checker(Board(exhibits), question).check(Chain([step.text for step in solution.steps], ""))
    doubts = [problem.message for problem in (*solution.problems, *exhibits[0].reading.problems)]
    status = worst("unverified" if doubts else "passed", *(step.status for step in steps))
    notes = ("The geometry solver proved this, and no model was asked.", *doubts)
    return Answer(question=question, answer=solution.answer, status=status, steps=tuple(steps), notes=notes)
