"""VDLM's probing and downstream tasks, in turn."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Annotated

from pydantic import Field

from derender.kinds.shapes.compare import Truth
from derender.lab.cases import Question
from derender.lab.degrade import staged
from derender.lab.generate.maze import plot_maze, random_maze
from derender.lab.generate.shapes import labels_of
from derender.lab.generate.shapes.renderers import agg
from derender.lab.generate.vdlm import concepts, measures, worlds
from derender.lab.synth.recipe import Attempt, Recipe, Sample, Settings
from derender.lab.synth.recipes.choices import among

DRAWN: dict[str, Callable[[Random], measures.Task]] = {
    "line-or-angle": measures.line_or_angle,
    "angle": measures.angle,
    "length": measures.length,
    "spatial-two": partial(worlds.spatial, count=2),
    "spatial-many": lambda rng: worlds.spatial(rng, rng.randint(4, 7)),
    "superlative": worlds.superlative,
    "boxes": worlds.boxes,
    "concept": concepts.two_shot,
}
MAZES = {"maze-2": 2, "maze-3": 3}
TASKS = (*DRAWN, *MAZES)
MAZE_QUESTION = (
    "Which cells lead from the circle to the star without crossing a wall? "
    "Write each as (row, column), counted from (0, 0) at the top left."
)


class VdlmSettings(Settings):
    tasks: Annotated[tuple[str, ...], among(TASKS)] = Field(default=TASKS, description="They take turns.")


class Vdlm(Recipe[VdlmSettings]):
    summary = "VDLM's tasks: angles, lengths, mazes, scenes after ShapeWorld and NLVR, and two-shot concepts."
    settings = VdlmSettings
    version = 2
    needs = ("matplotlib",)

    def make(self, attempt: Attempt, settings: VdlmSettings) -> Sample:
        rng, task = attempt.random(), settings.tasks[attempt.number % len(settings.tasks)]
        if task in MAZES:
            while not (maze := random_maze(rng, (MAZES[task],) * 2)).route().cells:
                pass
            question = Question(question=MAZE_QUESTION, answer=str(maze.route()), marking="path")
            picture = staged(plot_maze(maze, rng.uniform(90, 130), rng, raster=False), "plain", rng)
            return Sample(picture, "maze", maze, (question,), task)
        sheet, question = DRAWN[task](rng)
        return Sample(staged(agg(sheet), "plain", rng), "shapes", Truth(objects=labels_of(sheet)), (question,), task)


RECIPE = Vdlm()
