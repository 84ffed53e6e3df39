"""One sample of the recipe `chains`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from derender.lab.cases import Question
from derender.lab.train.chains.marks import Marker
from derender.lab.train.chains.teacher import Lesson
from derender.lab.train.data import pixels_of
from derender.lab.train.recipe import Scores
from derender.reason.models.grounded.vocabulary import Task


@dataclass(frozen=True)
class Problem:
    image: Path
    question: Question
    lesson: Lesson

    def task(self) -> Task:
        return Task(pixels_of(self.image), self.lesson.diagram, self.question.question)

    def marked(self, reply: str) -> Scores:
        marks = Marker(self.lesson.diagram, self.question.question).mark(reply)
        return {
            "right answers": float(marks.is_right(self.question)),
            "gives an answer": float(bool(marks.answer)),
            "grounded steps": marks.grounded,
        }
