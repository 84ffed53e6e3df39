"""ChainGeo's data: a diagram, its elements, a problem, and a grounded chain from our solver."""

from __future__ import annotations

import json
import math
import re
from typing import Annotated

from pydantic import Field

from derender.kinds.base import Figure
from derender.kinds.geometry.reasoning import GeometryReasoning
from derender.kinds.geometry.structure import Geometry
from derender.lab.cases import Question
from derender.lab.generate.geometry import FAMILIES, STYLES, generate
from derender.lab.generate.geometry.sketch import LOOKS
from derender.lab.synth.recipe import Attempt, Dropped, Preset, Recipe, Sample, Settings
from derender.lab.synth.recipes.choices import among
from derender.reason.geometry.api import solve_diagram
from derender.reason.geometry.solution import Solution
from derender.scene.base import Box
from derender.scene.model import Scene


class GeometrySettings(Settings):
    families: Annotated[tuple[str, ...], among(FAMILIES)] = Field(default=FAMILIES, description="They take turns.")
    styles: Annotated[tuple[str, ...], among(STYLES)] = Field(default=STYLES, description="One is drawn at random.")
    copies: int = Field(
        default=0, ge=0, description="How many problems may have the same numbers, all in one split. With 0, no rule."
    )


class Diagrams(Recipe[GeometrySettings]):
    summary = "ChainGeo's data: geometry diagrams with their elements, problems and proved chains."
    columns = ("elements", "chain", "steps")
    settings = GeometrySettings
    small = Preset(
        4500,
        {"families": ("angle_sum", "exterior_angle", "crossing"), "styles": ("tiny",)}
        | {"copies": 16, "validation": 0.03, "test": 0.12},
    )

    def copies(self, settings: GeometrySettings) -> int:
        return max(1, settings.copies)

    def make(self, attempt: Attempt, settings: GeometrySettings) -> Sample | Dropped:
        family = settings.families[attempt.number % len(settings.families)]
        style = attempt.random().choice(settings.styles)
        png, diagram, question, answer = generate(attempt.seed, style, family)
        solution = solve_diagram(diagram, question)
        # The generator knows its answer without the solver, so each checks the other.
        if solution.value is None or not math.isclose(solution.value, answer, rel_tol=1e-6):
            return Dropped("proof", f"The solver has {solution.value}, and the generator {answer}.", family)
        steps = [step.model_dump(mode="json") for step in solution.steps]
        chain = "\n".join(f"{number}. {step.text} ({step.theorem})" for number, step in enumerate(solution.steps, 1))
        texts = {
            "elements": json.dumps(_elements(diagram, LOOKS[style].side, solution)),
            "chain": chain,
            "steps": json.dumps(steps),
        }
        asked = Question(question=question, answer=f"{answer:.6g}", marking="number", tags={"style": style})
        marks = {"equal_numbers": f"{family} {numbers_of(diagram, question)}"} if settings.copies else {}
        return Sample(png, "geometry", diagram, (asked,), family, texts, marks)


def numbers_of(diagram: Geometry, question: str) -> str:
    """What a problem gives, sorted. It is the same however the figure is lettered, turned or mirrored."""
    return " ".join(sorted(re.findall(r"\d+", " ".join([question, *(fact.form for fact in diagram.facts)]))))


def _elements(diagram: Geometry, side: int, solution: Solution) -> list[dict[str, object]]:
    """Those of the diagram, and any other that the proof names, such as a triangle or a radius that is not drawn."""
    drawn = GeometryReasoning().elements(Figure(diagram, Scene(), (side, side)))
    boxes: dict[str, Box] = {f"[{one.noun} {one.label}]": one.box for one in drawn}
    at = {point.name: point.at for point in diagram.points}
    for token in (token for step in solution.steps for token in step.elements):
        xs, ys = zip(*(at[name] for name in re.findall("[A-Z]", token.split(" ", 1)[1])), strict=True)
        boxes.setdefault(token, (min(xs), min(ys), max(xs), max(ys)))
    return [{"token": token, "box": [round(edge, 1) for edge in box]} for token, box in boxes.items()]


RECIPE = Diagrams()
