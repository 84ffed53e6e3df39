"""An answer, with its steps and how each stood its checks."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from derender.pipeline.describe import printable
from derender.reason.models.base import Usage
from derender.scene.base import Box, Value

Standing = Literal["passed", "unverified", "failed"]


class Check(Value):
    type: str = Field(description="element, number, arithmetic, relation or logic. Later releases may add others.")
    status: Standing
    message: str


class Mention(Value):
    """An element that a step names, and its place."""

    token: str
    picture: int = Field(description="From 1.")
    box: Box
    ink: tuple[str, ...] = Field(default=(), description="The ids of the scene's shapes and texts that show it.")


class Step(Value):
    text: str
    status: Standing = Field(description="The worst of its checks; unverified if it has none.")
    elements: tuple[Mention, ...] = ()
    checks: tuple[Check, ...] = ()


class ToolUse(Value):
    name: str
    arguments: str = Field(description="As JSON.")
    result: str
    failed: bool = False


class Source(Value):
    """A figure that the question was about. It has no kind or status if it was only shown, and not read."""

    source: str
    sha256: str
    page: int | None = None
    kind: str | None = None
    status: str | None = None


class Answer(Value):
    version: Literal[1] = 1
    question: str
    answer: str
    status: Standing = Field(
        description="passed if every step and the answer did, and every reading is checked. Words are not checked."
    )
    steps: tuple[Step, ...] = ()
    checks: tuple[Check, ...] = Field(default=(), description="Those of the answer itself.")
    tools: tuple[ToolUse, ...] = ()
    repairs: int = Field(default=0, description="How often the reply was sent back.")
    model: str = ""
    usage: Usage = Field(default_factory=Usage)
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = []
        for number, step in enumerate(self.steps, 1):
            lines += [f"{number}. {step.text}" + f" ({step.status})" * (step.status != "passed"), *_faults(step.checks)]
        lines += [f"Answer: {self.answer}", *_faults(self.checks), *(f"Note: {note}" for note in self.notes)]
        passed, usage = sum(step.status == "passed" for step in self.steps), self.usage
        lines.append(
            f"Status: {self.status}. Steps passed: {passed} of {len(self.steps)}. Tool calls: {len(self.tools)}. "
            f"Repairs: {self.repairs}. Tokens: {usage.input_tokens} in, {usage.output_tokens} out."
        )
        return "\n".join(map(printable, lines)) + "\n"


def _faults(checks: tuple[Check, ...]) -> list[str]:
    return [f"   ! {check.message}" for check in checks if check.status == "failed"]


def worst(*standings: Standing) -> Standing:
    order: tuple[Standing, ...] = ("passed", "unverified", "failed")
    return max(standings, key=order.index, default="unverified")
