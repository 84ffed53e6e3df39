"""`derender check`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from derender.apps.cli.batch import Figure, PageList, Panel
from derender.apps.cli.console import (
    DIFFERS,
    NOT_CHECKED,
    Kind,
    Report,
    hints_from,
    one_source,
    reasoning,
    say,
    standard_input,
)

EXITS = {"agrees": 0, "cannot_tell": NOT_CHECKED, "differs": DIFFERS}


def check(
    picture: Annotated[str, Argument(metavar="PICTURE", help="A picture, a saved reading, or - for standard input.")],
    claim: Annotated[
        str, Argument(metavar="CLAIM", help="A file such as a table, a FEN or SMILES itself, or - for standard input.")
    ],
    tolerance: Annotated[float, Option(metavar="PERCENT", help="Allow this much beyond the reading's error.")] = 0,
    subset: Annotated[bool, Option("--subset", help="The claim may leave things out.")] = False,
    format: Report = "text",
    kind: Kind = None,
    hints: Annotated[Path | None, Option(metavar="FILE", help="A JSON file of hints.")] = None,
    pages: PageList = None,
    figure: Figure = None,
    panel: Panel = None,
) -> None:
    """Say whether a table or a scene is what a picture shows.

    Exits with 0 if it agrees, 4 if it differs, and 3 if there is no telling.
    """
    from derender.reason import api

    with reasoning():
        if picture == claim == "-":
            raise ValueError("Standard input can be read only once.")
        claimed = standard_input() if claim == "-" else claim if api.is_notation(claim) else Path(claim)
        verdict = api.check(
            one_source(picture),
            claimed,
            tolerance=tolerance,
            subset=subset,
            kind=kind,
            hints=hints_from(hints),
            pages=pages,
            figure=figure,
            panel=panel,
        )
    say(verdict.model_dump_json(indent=2) + "\n" if format == "json" else str(verdict))
    raise typer.Exit(EXITS[verdict.verdict])
