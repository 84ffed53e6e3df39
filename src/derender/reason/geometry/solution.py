"""An answer with its proof, or the reasons why there is none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.conventions import AS_DRAWN, AS_HEIGHT
from derender.reason.geometry.coordinates import BY_COORDINATES, COORDINATES
from derender.reason.geometry.exact import exact_form
from derender.reason.geometry.polynomial import decimal
from derender.reason.geometry.question import FROM_MODEL, Question
from derender.reason.geometry.sheet import ALGEBRA
from derender.reason.geometry.solver import GOAL, Attempt, trace
from derender.scene.base import Problem, Value

AS_DRAWN_ADVICE = ' If what looks square, parallel or regular is so, add "The figure is as drawn." for an answer.'
TOKEN = re.compile(r"\[[A-Z][a-z][^\[\]]*\]")


class ProofStep(Value):
    theorem: str
    text: str
    elements: tuple[str, ...] = Field(description="The tokens in the text, such as [Angle ABC].")
    because: tuple[int, ...] = Field(description="The numbers of the earlier steps that it rests on, counted from 1.")
    source: str = Field(default="", description="For a given: the id of the diagram's fact, or the question's clause.")


class Solution(Value):
    version: Literal[1] = 1
    id: str | int = ""
    value: float | None = Field(default=None, description="Unrounded; null where there is no proof.")
    exact: str = Field(default="", description="Its closed form, where exact arithmetic confirms one.")
    answer: str = Field(default="", description="As the question asks for it.")
    unit: str = Field(
        default="", description="Of the value, such as cm² or rad; empty for degrees or if none is given."
    )
    method: Literal["", "theorems", "coordinates"] = Field(default="", description="How a geometry answer was found.")
    choice: str | None = Field(default=None, description="The one of the choices offered that matches.")
    steps: tuple[ProofStep, ...] = Field(default=(), description="The proof; with no value, the steps that clash.")
    constructed: tuple[tuple[str, str], ...] = Field(
        default=(), description="The ends of each stretch of line that the proof adds to the diagram."
    )
    path: tuple[tuple[int, int], ...] = Field(default=(), description="Through a maze, as [row, column] from 0.")
    problems: tuple[Problem, ...] = ()
    diagram: Geometry | None = None

    def __str__(self) -> str:
        rows = [
            f"Answer: {self.answer}" + f" (choice {self.choice})" * bool(self.choice) if self.answer else "No answer."
        ]
        for number, step in enumerate(self.steps, 1):
            rests = f", from {', '.join(map(str, step.because))}" * bool(step.because)
            rows.append(f"{number}. {step.text}  ({step.theorem}{rests})")
        rows += [f"Unit: {self.unit}"] if self.unit else []
        rows += [f"Method: {BY_COORDINATES}"] if self.method == "coordinates" else []
        rows += [f"Note: {problem.message}" for problem in self.problems]
        return "".join("".join(c if c.isprintable() else " " for c in row) + "\n" for row in rows)


def solution_of(question: Question, attempt: Attempt) -> Solution:
    diagram = attempt.sheet.layout.diagram
    problems = tuple(_problems(diagram, question, attempt))
    if (
        attempt.value is None
        or attempt.target is None
        or attempt.rival
        or question.obstacles
        or question.units.unconverted
    ):
        steps = _steps(attempt, trace(attempt.sheet, attempt.clash.support)) if attempt.clash else []
        return Solution(steps=tuple(steps), problems=problems, diagram=diagram)
    needed = trace(attempt.sheet, attempt.support)
    lines = [attempt.sheet.lines[step] for step in needed]
    numeric = any(line.theorem == COORDINATES for line in lines)
    exact = "" if numeric else exact_form(lines, attempt.target, attempt.value)
    value = float(f"{attempt.value:.13g}")
    last = f"{attempt.goal} = {exact or decimal(value)}"
    because = tuple(sorted(needed.index(step) + 1 for step in attempt.support))
    steps, theorem = _steps(attempt, needed), ALGEBRA
    if steps and steps[-1].theorem in (ALGEBRA, COORDINATES) and because == (len(steps),):
        theorem, because = steps[-1].theorem, steps.pop().because  # it says the same, in decimals
    steps.append(ProofStep(theorem=theorem, text=last, elements=_tokens(last), because=because))
    return Solution(
        value=value,
        exact=exact,
        answer=_shown(value, exact, _places(value, question)),
        unit=attempt.unit,
        method="coordinates" if numeric else "theorems",
        steps=tuple(steps),
        constructed=attempt.constructed,
        problems=problems,
        diagram=diagram,
    )


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(token for token in dict.fromkeys(TOKEN.findall(text)) if token != GOAL)


def _steps(attempt: Attempt, needed: Sequence[int]) -> list[ProofStep]:
    numbers = {step: number for number, step in enumerate(needed, 1)}
    return [
        ProofStep(
            theorem=line.theorem,
            text=str(line).replace(GOAL, f"({attempt.goal})"),
            elements=_tokens(str(line)),
            because=tuple(sorted(numbers[step] for step in line.because)),
            source=line.source,
        )
        for line in (attempt.sheet.lines[step] for step in needed)
    ]


def _places(value: float, question: Question) -> int | None:
    if question.places and question.significant:
        return question.places - 1 - int(f"{value:.{question.places - 1}e}".partition("e")[2])
    return question.places


def _shown(value: float, exact: str, places: int | None) -> str:
    if places is not None:
        # Halves round up, as at school.
        return f"{round(value + abs(value) * 1e-12, places):.{max(0, places)}f}"
    if not exact or exact == decimal(value):
        return decimal(value)
    return f"{exact} {'=' if float(decimal(value)) == value else '≈'} {decimal(value)}"


def _problems(diagram: Geometry, question: Question, attempt: Attempt) -> list[Problem]:
    facts = {fact.id: fact for fact in diagram.facts}
    problems = [
        Problem(code="unread_clause", message=f'This was not understood: "{clause}".') for clause in question.unread
    ]
    problems += [Problem(code="unused_statement", message=f"This was not used: {why}.") for why in attempt.unused]
    for name, form in attempt.reread.items():
        done = f"was read as {form}" if form else "was set aside"
        message = f"{facts[name].form} did not suit the other facts or the drawing, and {done}."
        problems.append(Problem(code="reread_label", message=message, box=facts[name].box))
    if attempt.loose:
        message = "By trigonometry the lengths and the angles do not quite agree. The proof needs none."
        problems.append(Problem(code="loose_labels", message=message))
    sources = {attempt.sheet.lines[step].source for step in trace(attempt.sheet, attempt.support)}
    if attempt.value is not None and FROM_MODEL in sources:
        problems.append(
            Problem(code="model_facts", message="The proof uses givens that a model took from the question.")
        )
    for why in sorted(sources & {AS_HEIGHT, AS_DRAWN}) if attempt.value is not None else ():
        problems.append(
            Problem(code="assumed", message=f"The proof has a right angle or the like that is not marked: {why}.")
        )
    for letter, point in attempt.naming.items():
        message = f"The picture has no readable {letter}. It was taken to be the point that was read as {point}."
        problems.append(Problem(code="named_point", message=message))
    if question.units.unconverted:
        message = f"An expression is in {question.units.unconverted[0]}. Give it in {question.units.working}."
        problems.append(Problem(code="mixed_units", message=message))
    if attempt.clash:
        problems.append(Problem(code="clash", message=f"Something was misread: of the steps listed, {attempt.clash}."))
    elif attempt.value is None:
        message = f"{attempt.missing[:1].upper()}{attempt.missing[1:]}."
        problems.append(Problem(code="not_proved", message=message + (AS_DRAWN_ADVICE if attempt.if_as_drawn else "")))
    elif attempt.rival:
        problems.append(Problem(code="rival_reading", message=f"The answer is withheld: {attempt.rival}."))
    elif question.obstacles:
        message = f'"{question.obstacles[0]}" may change the figure or what is asked, and is not followed.'
        problems.append(Problem(code="not_proved", message=message))
    return problems
