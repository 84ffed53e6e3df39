"""The table of subcommands."""

from typing import Annotated

import typer

import derender
from derender.apps.cli import ask, bench, check, draw, mcp, read, serve, solve, synth, train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (read.read, draw.draw, ask.ask, solve.solve, check.check, serve.serve, mcp.mcp, bench.bench):
    app.command()(command)
app.command()(synth.synth)
app.command()(train.train)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"derender {derender.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn a picture of a figure back into the structure that drew it, and check that against the picture."""
