"""A question put to a model under a condition, through the loop that `ask` uses."""

from __future__ import annotations

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, cast

from derender.lab.bench.conditions import Condition
from derender.lab.bench.marking import is_lettered
from derender.lab.cases import Question
from derender.pipeline.outputs import to_png
from derender.reason import prompts
from derender.reason.asking import Inquiry, Opening, Plan, See
from derender.reason.board import Exhibit
from derender.reason.briefing import count_tokens
from derender.reason.models.base import user
from derender.reason.tools.base import Tool
from derender.reason.tools.table import TOOLS
from derender.reason.untrusted import WARNING, cut, fenced

DIRECT = "Reply with the answer alone, in as few words as you can."
SOURCE = "You are given the figure as the source code that draws it."
FORMS = {
    "path": "Give the cells in order from the start to the end, each as (row, column), with (0, 0) at the top left.",
    "grid": "Give the grid as rows of digits.",
}


def wording(question: Question, language: str = "") -> str:
    """With its choices, and the form of its answer. With `language`, the model is to write the figure's code first."""
    lines = [question.question]
    if question.choices and is_lettered(question.choices):
        lines += [f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, question.choices, strict=False)]
        lines.append("Answer with the letter of one choice.")
    elif question.choices:
        lines.append(f"Answer with one of: {', '.join(question.choices)}.")
    elif question.marking == "code":
        lines.append(f"Give the {question.language} code whole, in one fenced block.")
    elif question.marking in FORMS:
        lines.append(FORMS[question.marking])
    if language and question.marking != "code":
        lines.append(f"Before your steps, write the figure as {language} code in one fenced block.")
    return "\n".join(lines)


def traced(exhibit: Exhibit) -> str:
    """vtracer's polygons, which are the raw SVG of a picture that came with none."""
    import vtracer

    svg: str = vtracer.convert_raw_image_to_svg(to_png(exhibit.picture.pixels), img_format="png", mode="polygon")
    return svg[svg.index("<svg") :]


class Posed(Inquiry):
    """`sources` stand in for the pictures, where the condition is the raw SVG."""

    def __init__(
        self, exhibits: Sequence[Exhibit], question: str, condition: Condition, budget: int, sources: Sequence[str] = ()
    ) -> None:
        see = cast(See, "picture" if sources else condition.given)
        tools = "native" if condition.tools else "none"
        super().__init__(exhibits, question, Plan(see, condition.form, budget, cast(Any, tools), condition.repairs))
        self._condition, self._sources = condition, sources

    @property
    def tools(self) -> list[Tool[Any]]:
        """With no reading there is nothing to measure, and only the calculator is left."""
        if self.plan.see != "picture":
            return super().tools
        return [tool for tool in TOOLS if tool.name == "calculate" and self.plan.tools != "none"]

    def opening(self) -> Opening:
        opening = self._with_sources() if self._sources else super().opening()
        if not self._condition.direct:
            return opening
        about = [prompts.READING, *[prompts.BOTH] * (self.plan.see == "both"), WARNING] * bool(self.board.exhibits)
        parts = ["Answer a question about a figure.", *about, *[SOURCE, WARNING] * bool(self._sources), DIRECT]
        return opening._replace(messages=[{"role": "system", "content": "\n\n".join(parts)}, *opening.messages[1:]])

    def _with_sources(self) -> Opening:
        budget = self.plan.budget // len(self._sources)
        texts = [cut(text, len(text) * budget // max(1, count_tokens(text))) for text in self._sources]
        parts = [f"Picture {k}:\n" * (len(texts) > 1) + fenced(text) for k, text in enumerate(texts, 1)]
        system = prompts.instructions(self.board, False, self.tools if self.plan.tools == "written" else ())
        messages = [
            {"role": "system", "content": f"{SOURCE} {WARNING}\n\n{system}"},
            user("\n\n".join([*parts, f"Question: {self.question}"])),
        ]
        notes = [f"The source was cut to fit {self.plan.budget} tokens."] * (texts != list(self._sources))
        return Opening(messages, notes, sum(map(count_tokens, texts)))
