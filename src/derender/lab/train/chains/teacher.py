"""Each problem's diagram, and the best of its teacher's chains (ChainGeo, appendix C)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Literal

from derender.kinds.geometry.structure import Geometry
from derender.lab.cases import Question
from derender.lab.train.chains.marks import Marker
from derender.lab.train.data import pixels_of
from derender.pipeline.figures import read_source
from derender.pipeline.hints import Hints
from derender.pipeline.reader import Options
from derender.reason.geometry.api import solve_diagram
from derender.reason.models.base import Chat, ModelError, Odds, Reply, user
from derender.reason.models.grounded.vocabulary import Vocabulary
from derender.reason.models.model import Model
from derender.reason.models.settings import LOCAL
from derender.reason.pictures import view
from derender.reason.prompts import LAYOUT
from derender.reason.untrusted import WARNING, fenced
from derender.scene.base import Value

RIVALS = 5
TEMPERATURE = 0.8  # so that the chains differ
LOST_REPLIES = ("empty", "malformed", "refused", "context")  # these lose one chain, and other faults the run
ROLE = f"""\
Solve a geometry problem. In each step, name the theorem that you use, then a colon, then one equation with its \
working. Name every part of the figure by its token, brackets included, as in [Segment AB] = 5, and use only the \
tokens that are listed. Each step must follow from those before it.
{WARNING}
{LAYOUT}"""


class Lesson(Value):
    """A line of chains.jsonl. It has no steps if no chain reached the true answer."""

    version: Literal[1] = 1
    id: str
    diagram: Geometry
    steps: tuple[str, ...] = ()
    validity: tuple[float, ...] = ()
    answer: str = ""
    score: float = 0
    odds: Odds = ()


def detected(image: Path) -> Geometry:
    """Our reader stands in for the paper's detector. The diagram is empty if it finds none."""
    structure = next(read_source(image, Options(Hints(kind="geometry")))).structure
    return structure if isinstance(structure, Geometry) else Geometry()


def best_lesson(
    name: str, image: Path, diagram: Geometry, question: Question, teacher: Model | None, count: int
) -> Lesson:
    """Of chains that score alike, the shortest. Raises ModelError."""
    marker = Marker(diagram, question.question)
    if teacher:
        replies = list(_written(teacher, image, marker.vocabulary, question.question, count))
    else:
        replies = list(proofs(diagram, question.question, count))
    marked = [(marker.mark(text), reply) for text, reply in {reply.text: reply for reply in replies}.items()]
    if marked:
        marks, reply = max(marked, key=lambda one: (round(one[0].score(question), 6), -len(one[1].text)))
        if marks.steps and marks.is_right(question):
            chain = {"steps": marks.steps, "validity": marks.validity, "answer": marks.answer, "odds": reply.odds}
            return Lesson.model_validate(chain | {"id": name, "diagram": diagram, "score": marks.score(question)})
    return Lesson(id=name, diagram=diagram)


def proofs(diagram: Geometry, question: str, count: int) -> Iterator[Reply]:
    """The solver has no chance in it, but may find another proof when it meets the diagram in another order."""
    chance = Random(0)
    for _ in range(count):
        solution = solve_diagram(diagram, question)
        if solution.value is not None:
            steps = (f"Step {k}: {step.theorem}: {step.text}\n" for k, step in enumerate(solution.steps, 1))
            yield Reply("".join(steps) + f"Answer: {solution.value:.6g}")
        parts = {name: getattr(diagram, name) for name in ("points", "lines", "facts")}
        diagram = diagram.model_copy(
            update={name: tuple(chance.sample(part, len(part))) for name, part in parts.items()}
        )


def _written(teacher: Model, image: Path, vocabulary: Vocabulary, question: str, count: int) -> Iterator[Reply]:
    tokens = [entry.token for entry in vocabulary.entries]
    figure = fenced(f"Tokens: {' '.join(tokens)}\nThe labels say: {vocabulary.givens}")
    text, pictures = f"{figure}\n\nQuestion: {question}", [view(pixels_of(image))[0]]
    with closing(_connect(replace(teacher, temperature=TEMPERATURE))) as chat:
        while count:
            try:
                reply = chat.complete([{"role": "system", "content": ROLE}, user(text, pictures)], (), tokens)
                yield from [reply] * (not reply.cut_off)
            except ModelError as error:
                if error.code == "no_images" and pictures:
                    pictures = []
                    continue
                if error.code not in LOST_REPLIES:
                    raise
            count -= 1


def _connect(model: Model) -> Chat:
    if model.name.startswith(LOCAL):
        from derender.reason.models.local import LocalChat

        return LocalChat(model, RIVALS)
    from derender.reason.models.server import ServerChat

    return ServerChat(model, RIVALS)
