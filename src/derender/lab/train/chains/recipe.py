"""The recipe `chains`: from a set's rows to problems with their teacher's chains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from derender.kinds.geometry.structure import Geometry
from derender.lab.cases import Question
from derender.lab.synth.recipes.geometry import numbers_of
from derender.lab.train.chains.marks import is_right
from derender.lab.train.chains.problem import Problem
from derender.lab.train.chains.settings import ChainSettings
from derender.lab.train.chains.teacher import Lesson, best_lesson, detected, proofs
from derender.lab.train.data import about
from derender.lab.train.folder import append_line, whole_lines
from derender.lab.train.recipe import Job, Recipe, Row, Scores, Student, means
from derender.pipeline.stored import validate
from derender.reason.models.grounded.vocabulary import NOUNS, Vocabulary
from derender.sources.limits import InputError, blaming

if TYPE_CHECKING:
    from derender.reason.models.local import Loaded

LESSONS = "chains.jsonl"


class Chains(Recipe[ChainSettings, Problem]):
    summary = "ChainGeo: a vision-language model that reasons in steps whose tokens are a diagram's elements."
    source = "geometry"
    columns = ()
    # Each number, and the parts of an element's name.
    pieces = r"\d+|\[[A-Za-z]+ |[A-Z](?![a-z])|\]|\n"
    sees = True
    taught = True
    spare = 1
    scores_all = True  # A chain's length depends on the teacher and the ablation, and the long ones are the hard ones.
    settings = ChainSettings

    def samples(self, rows: Sequence[Row], job: Job[ChainSettings], split: str) -> list[Problem]:
        """A test problem is kept even if the teacher failed at it, or the scores would flatter."""
        labels, path = list(map(_labels, rows)), job.output / LESSONS
        with blaming(str(path)):
            kept = {record.get("id"): validate(Lesson, record, "lesson") for record in whole_lines(path)}
        problems = []
        for row, (truth, question) in job.progress(zip(rows, labels, strict=True), len(rows), f"Teaching {split}"):
            if not (lesson := kept.get(row["id"])):
                diagram = detected(row["image"]) if job.settings.detector == "reader" else truth
                lesson = best_lesson(row["id"], row["image"], diagram, question, job.teacher, job.settings.chains)
                append_line(path, lesson.model_dump(mode="json"))
            problems.append(Problem(row["image"], question, lesson))
        if split == "test":
            return problems
        taught = [problem for problem in problems if problem.lesson.steps]
        job.left_out[f"{split} problems that the teacher did not solve"] += len(problems) - len(taught)
        if not taught:
            raise InputError("invalid", f"No chain for the {split} split has the true answer.", str(job.data))
        return taught

    def texts(self, sample: Problem) -> Iterable[str]:
        lesson = sample.lesson
        yield from (sample.question.question, f" Figure: {Vocabulary(lesson.diagram).givens}\n")
        yield from (f"Step {k}: {step}\n" for k, step in enumerate(lesson.steps, 1))
        yield from (f"Answer: {lesson.answer}", *(f" {noun}" for noun in NOUNS))

    def student(self, loaded: Loaded, tuned: Any, settings: ChainSettings) -> Student[Problem]:
        from derender.lab.train.chains.student import Grounded

        return Grounded(loaded, settings)

    def reader(self, samples: Sequence[Problem]) -> Scores:
        """With the solver."""
        replies = (next(proofs(one.lesson.diagram, one.question.question, 1), None) for one in samples)
        return means(one.marked(reply.text if reply else "") for one, reply in zip(samples, replies, strict=True))

    def guess(self, train: Sequence[Problem], test: Sequence[Problem]) -> Scores:
        ((answer, _),) = Counter(one.question.answer for one in train).most_common(1)
        return means({"right answers": float(is_right(answer, one.question))} for one in test)

    def cluster(self, sample: Problem) -> Hashable:
        return numbers_of(sample.lesson.diagram, sample.question.question)


def _labels(row: Row) -> tuple[Geometry, Question]:
    with about(row):
        if not row["questions"] or not isinstance(row["questions"], list):
            raise ValueError("it has no question")
        return Geometry.model_validate(row["structure"]), Question.model_validate(row["questions"][0])


RECIPE = Chains()
