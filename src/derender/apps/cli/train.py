"""`derender train`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from derender.apps.cli.console import Changes, NewFolder, Report, progress, reasoning, resumable, say
from derender.apps.cli.models import RETRIES, TIMEOUT_S, BaseUrl, MaxTokens, Retries, Timeout, model_from
from derender.apps.cli.threads import release_threads


def train(
    recipe: Annotated[str | None, Argument(metavar="RECIPE", help="pvd, code or chains.")] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="A set that synth made.")] = None,
    output: NewFolder = None,
    steps: Annotated[int | None, Option(metavar="N", min=1, help="How many steps. By default, the preset's.")] = None,
    preset: Annotated[
        Literal["small", "lora", "paper"], Option(help="From scratch on a CPU, LoRA on a small base, or the paper's.")
    ] = "small",
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML, over the preset's.")] = None,
    settings: Changes = None,
    listing: Annotated[bool, Option("--list", help="Show the recipes, or one recipe's settings.")] = False,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint in this folder.")] = False,
    format: Report = "text",
    teacher: Annotated[
        str | None, Option(metavar="NAME", help="The model that writes the chains. By default, the solver.")
    ] = None,
    base_url: BaseUrl = None,
    timeout: Timeout = TIMEOUT_S,
    retries: Retries = RETRIES,
    max_tokens: MaxTokens = None,
) -> None:
    """Train a model on a generated set, for read, ask and bench to use."""
    from derender.lab.train import run
    from derender.lab.train.folder import is_first, settings_to_resume
    from derender.lab.train.recipe import RECIPES, Job, describe, load_recipe, settings_for

    def tell(line: str) -> None:
        if is_first():
            print(line, file=sys.stderr)

    with reasoning():
        if listing:
            return say(describe(recipe) if recipe else "".join(f"{n:<8}{load_recipe(n).summary}\n" for n in RECIPES))
        if recipe is None or data is None or output is None:
            raise ValueError(
                f"Name a recipe, its --data and an --output folder. The recipes are: {', '.join(RECIPES)}."
            )
        pairs = [*(settings or ()), *([f"steps={steps}"] if steps else ())]
        chosen = settings_for(recipe, preset, config, pairs, settings_to_resume(output, recipe) if resume else None)
        if teacher and not load_recipe(recipe).taught:
            raise ValueError(f"The recipe {recipe} takes no teacher.")
        model = model_from(teacher, base_url, timeout, retries, max_tokens) if teacher else None
        release_threads()
        with resumable():
            report = run.train(Job(recipe, chosen, data, output, model, tell, progress), resume)
    if is_first():
        say(report.model_dump_json(indent=2) + "\n" if format == "json" else str(report))
        tell(f"Use the model as --model hf:{output}")
