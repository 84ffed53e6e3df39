"""Having a model turn the clauses that the grammar does not know into logic forms. The proof is still the solver's."""

from __future__ import annotations

import re
from contextlib import closing
from dataclasses import replace

from derender.kinds.geometry.formats.logic import write_logic
from derender.kinds.geometry.forms import Term, parse_form
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.figures import QUALITIES, SIDES
from derender.reason.geometry.givens import MEANINGS
from derender.reason.geometry.question import FROM_MODEL, Question, alters_figure
from derender.reason.models.base import user
from derender.reason.models.model import Model
from derender.reason.models.turns import turn, without_thinking
from derender.reason.untrusted import fenced

MOST_FORMS = 30
PROMPT = """\
Restate a geometry problem as logic forms, one to a line, with nothing else. Write only what the problem says, and do
not solve it. Use the figure's points. End with one Find(...).
Statements: {heads}.
Values: LengthOf(Line(A, B)), MeasureOf(Angle(A, B, C)), MeasureOf(Arc(A, B)), AreaOf(Triangle(A, B, C)),
PerimeterOf(...), RadiusOf(Circle(O)), and algebra such as 2x + 1.
For example: Equals(LengthOf(Line(A, B)), 5)

The figure:
{figure}
The problem:
{question}"""


def translated(asked: Question, text: str, diagram: Geometry, model: Model) -> Question:
    """The question with the model's forms added, if they parse and hold no number that the text does not."""
    heads = [*MEANINGS, *SIDES, *QUALITIES]
    prompt = PROMPT.format(heads=", ".join(heads), figure=fenced(write_logic(diagram)), question=fenced(text))
    with closing(model._connect()) as chat:
        reply = without_thinking(turn(chat, [user(prompt)], model.retries).text)
    forms = [form for row in reply.splitlines()[:MOST_FORMS] if (form := _valid(row, [*heads, "Find"], text))]
    goals = [form.args[0] for form in forms if form.head == "Find" and isinstance(form.args[0], Term)]
    statements = [(form, FROM_MODEL) for form in forms if form.head != "Find"]
    obstacles = [clause for clause in asked.obstacles if asked.goals or alters_figure(clause)]
    return replace(asked, statements=asked.statements + statements, goals=asked.goals or goals, obstacles=obstacles)


def _valid(row: str, heads: list[str], text: str) -> Term | None:
    try:
        form = parse_form(row.strip(" -*`"))
    except ValueError:
        return None
    written = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)} | {2, 90, 180}
    numbers = {float(part.args[0]) for part in form.walk() if part.head == "Num"}
    return form if form.head in heads and numbers <= written else None
