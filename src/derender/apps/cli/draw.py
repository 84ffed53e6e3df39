"""`derender draw`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from derender.apps.cli.console import (
    UNOPENED,
    WRONG_USAGE,
    FullNames,
    Output,
    Overwrite,
    Resample,
    complain,
    standard_input,
    stopping,
)

if TYPE_CHECKING:
    from derender.pipeline.originals import Originals
    from derender.pipeline.reading import Reading
    from derender.pipeline.views import View


def draw(
    saved: Annotated[
        str, Argument(metavar="READING", help="A saved reading, a format that loads back such as pvd, or -.")
    ],
    format: Annotated[
        str | None,
        Option("--format", "-f", metavar="F", help="A format of read. By default, the output's ending, or svg."),
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    full_names: FullNames = False,
    resample: Resample = None,
    overlay: Annotated[bool, Option("--overlay", help="Outline what was read over the picture, as PNG.")] = False,
    difference: Annotated[bool, Option("--difference", help="Show where the redraw differs, as PNG.")] = False,
    picture: Annotated[Path | None, Option(metavar="FILE", help="The picture, if it has moved.")] = None,
) -> None:
    """Draw a saved reading, write it in another format, or lay it over its picture."""
    from derender.apps.cli.destination import Destination
    from derender.pipeline.formats import check_resample
    from derender.pipeline.naming import Namer, check_distinct
    from derender.pipeline.originals import Originals

    if overlay and difference:
        raise typer.BadParameter("give --overlay or --difference, not both.")
    view: View | None = "difference" if difference else "overlay" if overlay else None
    with stopping(UNOPENED):
        readings = _load(saved)
    originals, faults = Originals(picture, Path(saved).parent), list[ValueError]()
    with stopping(WRONG_USAGE):
        destination = Destination(output, overwrite)
        format = _format(format, destination.file, view, picture is not None)
        destination.protect([saved, *filter(None, map(originals.path, readings))], format)
        view = view or ("overlay" if picture and format == "png" else None)
        check_resample(resample, format)
        destination.check_room(len(readings), format)
        sources = [reading.source or f"picture-{reading.sha256[:8]}" for reading in readings]
        names = [Namer(s, full=full_names).name(one) for s, one in zip(sources, readings, strict=True)]
        if destination.is_folder:
            check_distinct(zip(sources, names, strict=True))
        render = partial(_render, format=format, resample=resample, view=view, originals=originals, faults=faults)
        destination.write(zip(names, readings, strict=True), render, format)
    if faults or destination.blocked:
        raise typer.Exit(UNOPENED)


def _load(saved: str) -> "list[Reading]":
    from derender.pipeline.parsing import parse
    from derender.sources.limits import blaming
    from derender.sources.text import decode_text, read_text

    with blaming(saved):
        return parse(decode_text(standard_input()) if saved == "-" else read_text(saved), saved)


def _format(named: str | None, file: Path | None, view: "View | None", pictured: bool) -> str:
    from derender.pipeline.formats import format_for, is_binary, known_format

    if named:
        format = known_format(named)
    elif file:
        format = format_for(file)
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
    from derender.pipeline.describe import title
    from derender.pipeline.formats import encode, untold_doubt
    from derender.pipeline.outputs import to_png
    from derender.pipeline.views import beside

    try:
        if view:
            return to_png(beside(reading, originals.open(reading), view), signed=True)
        data = encode(reading, format, resample, lambda: originals.png(reading))
    except ValueError as error:
        complain(error if getattr(error, "source", "") else f"{title(reading)}: {error}")
        faults.append(error)
        return None
    if reading.sha256 and (doubt := untold_doubt(reading, format)):
        complain(doubt)
    return data
