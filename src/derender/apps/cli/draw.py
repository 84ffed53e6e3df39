"""`derender draw`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from derender.apps.cli.console import UNOPENED, WRONG_USAGE, Output, Resample, complain, standard_input, stopping

if TYPE_CHECKING:
    from derender.pipeline.reading import Reading
    from derender.pipeline.views import Originals, View


def draw(
    saved: Annotated[
        str, Argument(metavar="READING", help="A saved reading, a format that loads back such as pvd, or -.")
    ],
    format: Annotated[
        str | None,
        Option(
            "--format", "-f", metavar="F", help="png, or a format of read. By default, the output's ending, or svg."
        ),
    ] = None,
    output: Output = None,
    resample: Resample = None,
    overlay: Annotated[bool, Option("--overlay", help="Outline what was read over the picture, as PNG.")] = False,
    difference: Annotated[bool, Option("--difference", help="Show where the redraw differs, as PNG.")] = False,
    picture: Annotated[Path | None, Option(metavar="FILE", help="The picture, if it has moved.")] = None,
) -> None:
    """Draw a saved reading, write it in another format, or lay it over its picture."""
    from derender.apps.cli.destination import Destination
    from derender.pipeline.formats import check_resample, endings
    from derender.pipeline.outputs import distinct, stem_for, stem_of
    from derender.pipeline.views import Originals

    if overlay and difference:
        raise typer.BadParameter("give --overlay or --difference, not both.")
    view: View | None = "difference" if difference else "overlay" if overlay else None
    with stopping(UNOPENED):
        readings = _load(saved)
    originals, faults = Originals(picture, Path(saved).parent), list[ValueError]()
    with stopping(WRONG_USAGE):
        destination = Destination(output, [saved, *filter(None, map(originals.path, readings))])
        format = _format(format, destination.file, view, picture is not None)
        view = view or ("overlay" if picture and format == "png" else None)
        check_resample(resample, format)
        destination.check_room(len(readings), format)
        stems = distinct([stem_for(stem_of(reading.source), reading) for reading in readings])
        render = partial(_render, format=format, resample=resample, view=view, originals=originals, faults=faults)
        destination.write(zip(stems, readings, strict=True), render, format, endings().get(format, ".png"))
    if faults:
        raise typer.Exit(UNOPENED)


def _load(saved: str) -> "list[Reading]":
    from derender.pipeline.formats import parse
    from derender.sources.limits import blaming
    from derender.sources.text import decode_text, read_text

    with blaming(saved):
        return parse(decode_text(standard_input()) if saved == "-" else read_text(saved), saved)


def _format(named: str | None, file: Path | None, view: "View | None", pictured: bool) -> str:
    from derender.pipeline.formats import format_for, is_binary, known_format

    if named:
        format = named if named == "png" else known_format(named)
    elif file:
        format = "png" if file.suffix.lower() == ".png" else format_for(file)
    else:
        format = "png" if view or pictured else "svg"
    if format != "png" and (view or (pictured and not is_binary(format))):
        raise ValueError(f"The {view or 'overlay'} is drawn as png, not {format}.")
    return format


def _render(
    reading: "Reading",
    format: str,
    resample: float | None,
    view: "View | None",
    originals: "Originals",
    faults: list[ValueError],
) -> bytes | None:
    from derender.pipeline.formats import encode, title
    from derender.pipeline.outputs import to_png
    from derender.pipeline.views import beside, redraw

    try:
        if format != "png":
            return encode(reading, format, resample, lambda: originals.png(reading))
        return to_png(beside(reading, originals.open(reading), view) if view else redraw(reading))
    except ValueError as error:
        complain(error if getattr(error, "source", "") else f"{title(reading)}: {error}")
        faults.append(error)
        return None
