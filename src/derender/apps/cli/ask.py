"""`derender ask`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from derender.apps.cli.console import (
    NOT_CHECKED,
    HintsFile,
    Kind,
    Report,
    hints_from,
    reasoning,
    say,
    sources_of,
)
from derender.apps.cli.models import RETRIES, TIMEOUT_S, Agents, BaseUrl, MaxTokens, Retries, Timeout, model_from
from derender.apps.cli.threads import release_threads

if TYPE_CHECKING:
    from derender.reason.asking import Inquiry


def ask(
    pictures: Annotated[
        list[str], Argument(metavar="PICTURE", help="Pictures, saved readings, or - for standard input.")
    ],
    question: Annotated[str, Argument(metavar="QUESTION", help="In quotes.")],
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            metavar="NAME",
            help="Its name, or hf:ORG/NAME for a local one. By default, DERENDER_MODEL.",
        ),
    ] = None,
    base_url: BaseUrl = None,
    see: Annotated[Literal["reading", "both", "picture"], Option(help="What the model is given.")] = "reading",
    form: Annotated[str, Option(metavar="F", help="The reading as text, pvd, svg, code, or any text format.")] = "text",
    budget: Annotated[int, Option(metavar="N", help="Tokens for the reading. A larger one is summarised.")] = 6000,
    tools: Annotated[bool, Option(help="Let the model measure, calculate, zoom and query.")] = True,
    repairs: Annotated[int, Option(metavar="N", help="How often failed steps are sent back.")] = 2,
    show_prompt: Annotated[bool, Option("--show-prompt", help="Print the prompt, and send nothing.")] = False,
    format: Report = "text",
    strict: Annotated[bool, Option("--strict", help="Exit with 3 unless the answer's status is passed.")] = False,
    kind: Kind = None,
    hints: HintsFile = None,
    agents: Agents = None,
    timeout: Timeout = TIMEOUT_S,
    retries: Retries = RETRIES,
    max_tokens: MaxTokens = None,
) -> None:
    """Have a model answer a question about pictures, in steps that are checked against their readings."""
    from derender.pipeline.api import options_from
    from derender.reason import api
    from derender.reason.asking import Inquiry, Plan
    from derender.reason.models.model import MODEL_VARIABLE

    with reasoning():
        if " " not in question and "." in question[-5:-1] and Path(question[-200:]).is_file():
            raise ValueError(f"{question} is a file. The question comes last, after the pictures.")
        if show_prompt:
            plan = Plan(see, form, budget, "none")  # Nothing would serve the tools in another chat.
            exhibits = api.gather(sources_of(pictures), options_from(kind, hints_from(hints), None), see)
            return _show(Inquiry(exhibits, question, plan))
        named = model or os.environ.get(MODEL_VARIABLE, "").strip()
        chosen = model_from(model, base_url, timeout, retries, max_tokens) if named else None
        release_threads()
        answer = api.ask(
            sources_of(pictures), question, model=chosen, see=see, form=form, budget=budget,
            tools=tools, repairs=repairs, kind=kind, hints=hints_from(hints), agents=agents,
        )  # fmt: skip
    say(answer.model_dump_json(indent=2) + "\n" if format == "json" else str(answer))
    if strict and answer.status != "passed":
        raise typer.Exit(NOT_CHECKED)


def _show(inquiry: "Inquiry") -> None:
    from derender.pipeline.describe import title
    from derender.reason.models.base import text_of

    say("\n\n".join(map(text_of, inquiry.opening().messages)) + "\n")
    if inquiry.plan.see != "reading":
        print(f"Attach: {', '.join(title(exhibit.reading) for exhibit in inquiry.exhibits)}", file=sys.stderr)
