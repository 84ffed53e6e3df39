"""`derender synth`."""

import sys
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from derender.apps.cli.console import (
    WRONG_USAGE,
    Changes,
    Jobs,
    NewFolder,
    complain,
    progress,
    reasoning,
    resumable,
    say,
    stopping,
)
from derender.apps.cli.models import RETRIES, TIMEOUT_S, BaseUrl, MaxTokens, Retries, Timeout, model_from

if TYPE_CHECKING:
    from derender.lab.synth.folder import Folder
    from derender.lab.synth.run import Run

TIME_LIMIT_S = 300.0  # for one attempt, as a last guard; a model has its own --timeout


def synth(
    recipe: Annotated[str | None, Argument(metavar="RECIPE", help="What to generate. --list names them.")] = None,
    count: Annotated[
        int | None,
        Option("--count", "-n", metavar="N", min=1, help="How many samples. By default 100, or the small preset's."),
    ] = None,
    preset: Annotated[
        Literal["full", "small"], Option(help="The whole task, or a narrow one for train's small preset.")
    ] = "full",
    seed: Annotated[int, Option(metavar="S", min=0, help="The same seed gives the same set.")] = 0,
    output: NewFolder = None,
    settings: Changes = None,
    listing: Annotated[
        bool, Option("--list", help="Show the recipes, or one recipe's settings and what it needs.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Generate on the Dask cluster of this scheduler.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the set in this folder, up to the count.")] = False,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="NAME", help="The model that writes, for a recipe that takes one.")
    ] = None,
    base_url: BaseUrl = None,
    timeout: Timeout = TIMEOUT_S,
    retries: Retries = RETRIES,
    max_tokens: MaxTokens = None,
) -> None:
    """Generate a data set whose labels are right by construction."""
    from derender.lab.synth.recipe import RECIPES, describe, load_recipe, preset_of, settings_from
    from derender.lab.synth.run import Run

    with stopping(WRONG_USAGE):
        if listing:
            return say(describe(recipe) if recipe else _recipes())
        if recipe is None or output is None:
            raise ValueError(f"Name a recipe and an --output folder. The recipes are: {', '.join(RECIPES)}.")
        maker = load_recipe(recipe)
        if lacking := [name for name in maker.needs if not find_spec(name)]:
            raise ValueError(f"The recipe {recipe} needs {', '.join(lacking)}. Install derender's synth extra.")
        usual = preset_of(recipe, preset)
        chosen = settings_from(maker, settings or (), usual)
        if model and not maker.uses_model:
            raise ValueError(f"The recipe {recipe} uses no model.")
        if model and scheduler:
            raise ValueError("A cluster's workers have no keys of yours, so no --model.")
    with reasoning():
        writer = model_from(model, base_url, timeout, retries, max_tokens) if model else None
        prepared = maker.prepare(chosen, writer)
        if warning := maker.warning(chosen, prepared):
            complain(warning)
        _generate(Run(recipe, seed, prepared, writer), output, count or usual.count, jobs, scheduler, resume)


def _recipes() -> str:
    from derender.lab.synth.recipe import RECIPES, load_recipe

    lines, more = [], []
    for name in RECIPES:
        try:
            recipe = load_recipe(name)
        except ValueError as error:
            lines.append(f"{name:<12}{error}")
            continue
        lines.append(f"{name:<12}{recipe.summary}")
        more += ["", listing] if (listing := recipe.listing()) else []
    return "\n".join([*lines, *more]) + "\n"


def _generate(run: "Run", output: Path, count: int, jobs: int | None, scheduler: str | None, resume: bool) -> None:
    from derender.pipeline.batch import cores, pool_for

    workers = min(count, jobs or (1 if run.model else cores()))
    with ExitStack() as stack:
        pool = stack.enter_context(closing(pool_for(workers, False, None if run.model else TIME_LIMIT_S, scheduler)))
        folder = stack.enter_context(closing(run.open(output, resume)))
        try:
            with resumable():
                for _ in progress(run.fill(folder, count, pool), count - folder.kept, "Generating"):
                    pass
        finally:
            print(_count(folder, output), file=sys.stderr)


def _count(folder: "Folder", output: Path) -> str:
    dropped = ", ".join(f"{count} by {name}" for name, count in folder.dropped.most_common())
    return f"{folder.kept} sample{'s' * (folder.kept != 1)} in {output}." + f" Dropped: {dropped}." * bool(dropped)
