"""`derender read`."""

from collections import Counter
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from derender.apps.cli.batch import Batch, Figure, PageList, Panel, Resume, Scheduler, TimeLimit
from derender.apps.cli.console import (
    MODEL_FAILED,
    NOT_CHECKED,
    UNOPENED,
    WRONG_USAGE,
    FullNames,
    HintsFile,
    Jobs,
    Kind,
    Output,
    Overwrite,
    Resample,
    complain,
    reasoning,
    sources_of,
    stopping,
)
from derender.apps.cli.hints import Crop, ErrorBars, Names, Notation, Scales, Texts, Ticks, with_flags
from derender.apps.cli.models import RETRIES, TIMEOUT_S, Agents, BaseUrl, MaxTokens, Retries, Timeout, model_from
from derender.kinds.registry import BY_MODEL

if TYPE_CHECKING:
    from derender.pipeline.inputs import Input
    from derender.pipeline.naming import Namer
    from derender.pipeline.originals import Originals
    from derender.pipeline.reading import Reading
    from derender.sources.inputs import Source

FORMAT_HELP = "text, json, jsonl, svg, png, report, or a kind's own, such as csv. By default, by the output's ending."


def read(
    paths: Annotated[
        list[str], Argument(metavar="PATH", help="Pictures, documents, folders, or - for standard input.")
    ],
    kind: Kind = None,
    format: Annotated[
        str | None,
        Option("--format", "-f", metavar="F", help=FORMAT_HELP),
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    full_names: FullNames = False,
    resample: Resample = None,
    jobs: Jobs = None,
    pages: PageList = None,
    figure: Figure = None,
    panel: Panel = None,
    time_limit: TimeLimit = None,
    resume: Resume = False,
    scheduler: Scheduler = None,
    hints: HintsFile = None,
    draft: Annotated[
        Path | None, Option(metavar="FILE", help="A rough table of the chart, such as a model's, to start from.")
    ] = None,
    crop: Crop = None,
    ticks: Ticks = None,
    scales: Scales = None,
    texts: Texts = None,
    names: Names = None,
    error_bars: ErrorBars = None,
    notation: Notation = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 3 unless every reading is checked.")] = False,
    ocr_model: Annotated[Path | None, Option(metavar="FILE", help="Another text recogniser, in ONNX.")] = None,
    debug: Annotated[Path | None, Option(metavar="DIR", help="Draw every stage, in a folder for each picture.")] = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="NAME", help="Show this model any partial chart or unread diagram.")
    ] = None,
    agents: Agents = None,
    base_url: BaseUrl = None,
    timeout: Timeout = TIMEOUT_S,
    retries: Retries = RETRIES,
    max_tokens: MaxTokens = None,
) -> None:
    """Read the figures in pictures and documents, and check each reading against its picture."""
    from derender.apps.cli.destination import Destination
    from derender.pipeline.api import options_from, picking
    from derender.pipeline.formats import check_resample, format_for, known_format
    from derender.pipeline.inputs import gather
    from derender.pipeline.originals import Originals

    statuses: Counter[str] = Counter()
    reviser = None
    if model or agents or kind == BY_MODEL:  # The environment alone never has a picture sent anywhere.
        with reasoning():
            reviser, jobs = model_from(model, base_url, timeout, retries, max_tokens), jobs or 1
    with stopping(WRONG_USAGE):
        options = options_from(kind, hints, ocr_model, reviser, agents, draft)
        hinted = with_flags(options.hints, crop, ticks, scales, texts, names, error_bars, notation)
        options = picking(replace(options, hints=hinted, debug=debug), pages, figure, panel)
        destination = Destination(output, overwrite)
        inputs = list(gather(sources_of(paths), [path for path in (destination.path, debug) if path]))
        sources = [one.source for one in inputs]
        namers = _namers(inputs, full_names, used=destination.is_folder or bool(debug))
        format = known_format(format) if format else format_for(destination.file) if destination.file else "text"
        destination.protect(
            [path for path in (*sources, hints, draft, ocr_model) if isinstance(path, str | Path)], format
        )
        destination.check_room(len(sources), format)
        check_resample(resample, format)
        piped = next((source for source in sources if not isinstance(source, str | Path)), None)
        files = Originals(None, Path())  # one for the run, so that a page is not drawn again for each of its panels
        render = partial(_render, format=format, resample=resample, piped=piped, files=files, statuses=statuses)
        batch = Batch(sources, namers, options, destination, statuses)
        with batch.running(jobs, time_limit, resume, scheduler) as entries:
            destination.write(entries, render, format)
    if statuses["failed"] or destination.blocked:
        raise typer.Exit(UNOPENED)
    if statuses["model_failed"]:
        raise typer.Exit(MODEL_FAILED)
    if strict and set(statuses) - {"incidental"} != {"checked"}:
        raise typer.Exit(NOT_CHECKED)


def _namers(inputs: "list[Input]", full: bool, used: bool) -> "list[Namer]":
    """Raises ValueError if their names are to be `used`, and two may be the same."""
    from derender.pipeline.naming import Namer, check_distinct
    from derender.sources.inputs import name_of

    namers = [Namer(name_of(one.source), one.below, full) for one in inputs]
    if used and len(namers) > 1:
        check_distinct((namer.source, pattern) for namer in namers for pattern in namer.patterns())
    return namers


def _render(
    reading: "Reading",
    format: str,
    resample: float | None,
    piped: "Source | None",
    files: "Originals",
    statuses: Counter[str],
) -> bytes | None:
    """Trouble goes to standard error: a failure always, and any doubt that the format has no place for."""
    from derender.pipeline.describe import tell_problem, title
    from derender.pipeline.formats import encode, tells_all, untold_doubt
    from derender.pipeline.originals import Originals

    if reading.status == "failed":
        complain(f"{title(reading)}: {tell_problem(reading.problems[0])}")
    elif doubt := untold_doubt(reading, format):
        complain(doubt)
    if (reading.kind is None and not tells_all(format)) or (reading.status == "failed" and format == "text"):
        return None
    if reading.source == "-" and isinstance(piped, BytesIO):
        piped = piped.getvalue()
    originals = Originals(piped, Path()) if reading.source == "-" else files
    try:
        return encode(reading, format, resample, lambda: originals.png(reading))
    except ValueError as error:  # One figure that lacks this form must not end a batch.
        complain(f"{title(reading)}: {error} Nothing was written for it.")
        statuses["unwritten"] += 1
        return None
