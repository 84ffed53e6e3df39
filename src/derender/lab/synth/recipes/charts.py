"""Charts with their tables and questions, and Socratic Chart's two tests: no printed values, and stretching."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from derender.lab.bench.marking import YEARS
from derender.lab.cases import Question
from derender.lab.generate.chart import MOST_STRETCH, TYPES, generate
from derender.lab.generate.chart.questions import questions_on, table_of
from derender.lab.synth.recipe import Attempt, Recipe, Sample, Settings
from derender.lab.synth.recipes.choices import among


class Alterations(Settings):
    remove_labels: bool = Field(default=False, description="Whether values that are printed at the marks are left out.")
    stretch: float = Field(default=1, ge=1, le=MOST_STRETCH, description="By turns wider and taller, by this factor.")

    def aspect(self, attempt: Attempt) -> float:
        return 1 / self.stretch if attempt.number % 2 else self.stretch


class ChartSettings(Alterations):
    types: Annotated[tuple[str, ...], among(TYPES, may_be_empty=True)] = Field(
        default=(), description=f"Some of {', '.join(TYPES)}. By default, all."
    )
    questions: int = Field(default=3, ge=0, le=10, description="The most for each chart.")


class Charts(Recipe[ChartSettings]):
    summary = "Charts by three renderers, with their tables and questions."
    columns = ("table",)
    needs = ("matplotlib", "pygal", "vl_convert", "font_caladea")
    settings = ChartSettings
    version = 2

    def make(self, attempt: Attempt, settings: ChartSettings) -> Sample:
        """The alterations draw nothing from the seed, so a set with them has the same charts and questions."""
        rng = attempt.random()
        type = rng.choice(settings.types) if settings.types else None
        picture, truth = generate(
            attempt.seed, type=type, values=not settings.remove_labels, stretch=settings.aspect(attempt)
        )
        questions = tuple(map(as_value, questions_on(truth, rng, settings.questions)))
        return Sample(picture, "chart", truth, questions, truth.type, {"table": table_of(truth)})


def as_value(asked: Question) -> Question:
    """A value of 2000 is written 2000.0, or it would be marked as a year, which must be exact."""
    yearlike = asked.marking == "relaxed" and asked.answer.isdecimal() and int(asked.answer) in YEARS
    return asked.model_copy(update={"answer": asked.answer + ".0" * yearlike})


RECIPE = Charts()
