"""The work behind a question. It is done in a worker process."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

import derender
from derender.apps.web import messages
from derender.apps.web.figures import board_of
from derender.apps.web.wording import for_people
from derender.kinds.geometry.structure import Geometry
from derender.kinds.maze.structure import Maze
from derender.pipeline.reading import Reading
from derender.reason.models.model import Model
from derender.scene.outline import as_points

# The path finder answers any words with the shortest path, so it gets only those that ask for nothing else.
_PATH_WORDS = """
    a and between can cell do end exit find from get give how i is it maze me of out path please route s shortest show
    solution solve start the this through to way what which
"""
_ARC = re.compile(r"\[(Major arc|Arc) ((?:[A-Z][0-9]*'*){2,3})[^\]]*\]")


def answer(asked: messages.Question, model: Model | None) -> Iterator[messages.Reply]:
    """The solver first. The reading's `source` is the client's word, so it is never taken for a path."""
    reading = asked.reading.model_copy(update={"source": "", "sha256": ""})
    for_a_path = set(re.findall(r"[^\W\d]+", asked.question.lower())) <= set(_PATH_WORDS.split())
    solvable = reading.kind == "geometry" or (reading.kind == "maze" and for_a_path)
    solution = derender.solve(reading, asked.question) if solvable else None
    unread = solution and any(problem.code == "unread_clause" for problem in solution.problems)
    if solution and (not model or (solution.answer and not unread)):
        yield _solved(reading, solution)
    elif model:
        yield _asked(reading, asked.question, model)
    else:
        raise ValueError("With no model, only geometry problems and the shortest path through a maze are answered.")


def _solved(reading: Reading, solution: derender.Solution) -> messages.Reply:
    board, steps = board_of(reading), []
    for step in solution.steps:
        rests = f", from {', '.join(map(str, step.because))}" * bool(step.because)
        tokens = tuple(item.token for token in step.elements if (item := board.find(token)))
        arcs = tuple(_arcs(step.text, reading.structure)) if isinstance(reading.structure, Geometry) else ()
        note = step.theorem + rests
        steps.append(messages.Step(text=step.text, note=note, status="passed", tokens=tokens, outline=arcs))
    maze = reading.structure
    path = maze.line_through(solution.path)[0].tolist() if isinstance(maze, Maze) and solution.path else ()
    notes = tuple(for_people(problem.message) for problem in solution.problems)
    sure = bool(solution.answer) and reading.status == "checked" and not solution.problems
    status = "passed" if sure else "unverified"
    return messages.Reply.model_validate(
        {"answer": solution.answer, "by": "solver", "status": status, "steps": steps, "notes": notes, "path": path}
    )


def _arcs(text: str, diagram: Geometry) -> Iterator[messages.Polyline]:
    """The arcs that a step names, which are no parts of the figure."""
    at = {point.name: complex(*point.at) for point in diagram.points}
    for noun, label in _ARC.findall(text):
        names = re.findall(r"[A-Z][0-9]*'*", label)
        for circle in [one for one in diagram.circles if set(names) <= set(one.points)][:1]:
            start, *others = (at[name] - at[circle.center] for name in names)
            sweep, middle = (float(np.angle(one * start.conjugate())) for one in (others[-1], others[0]))
            if noun != "Arc" or not 0 <= middle * np.sign(sweep) <= abs(sweep):
                sweep -= 2 * np.pi * np.sign(sweep)
            yield as_points(at[circle.center] + start * np.exp(1j * np.linspace(0, sweep, 40)))


def _asked(reading: Reading, question: str, model: Model) -> messages.Reply:
    reply = derender.ask(reading, question, model=model)
    steps = [
        messages.Step(
            text=step.text,
            note=" ".join(check.message for check in step.checks if check.status != "passed"),
            status=step.status,
            tokens=tuple(mention.token for mention in step.elements),
        )
        for step in reply.steps
    ]
    notes = (*(check.message for check in reply.checks if check.status == "failed"), *reply.notes)
    return messages.Reply(answer=reply.answer, by=model.name, status=reply.status, steps=tuple(steps), notes=notes)
