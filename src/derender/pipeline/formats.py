"""A reading in each format: those of the whole reading here, and the rest by its kind."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from derender.kinds.base import Export, Figure, Format
from derender.kinds.registry import FALLBACK, all_kinds, load_kind
from derender.pipeline.coordinates import deskewed
from derender.pipeline.crop import placed
from derender.pipeline.outputs import to_png
from derender.pipeline.reading import Reading, readings_in
from derender.scene.affects import Affects
from derender.scene.base import Problem
from derender.scene.boxes import bounds, common, grown
from derender.scene.transform import shifted
from derender.sources.captions import caption_label
from derender.sources.limits import InputError
from derender.sources.sheets import unfenced

if TYPE_CHECKING:
    from pandas import DataFrame

# More problems than this would bury the description. The JSON has them all.
MOST_PROBLEMS_TOLD = 8
APPLICATIONS = {"office": "Office", "drawio": "draw.io", "excalidraw": "Excalidraw"}
# Saved readings open with an object that has these keys, in whatever order another tool has left them.
OURS = re.compile(r'[\s\[]*\{.*?"(version|status)"\s*:', re.DOTALL)


def kinds_formats() -> dict[str, Format[Any]]:
    """Kinds that have a format of the same name give it the same ending and traits."""
    return {name: form for kind in all_kinds() for name, form in kind.formats.items()}


def endings() -> dict[str, str]:
    """Each format's name, and the ending of its files."""
    ours = {"text": ".txt", "json": ".json", "jsonl": ".jsonl", "png": ".png", "report": ".report.html"}
    return ours | {name: form.ending for name, form in kinds_formats().items()}


def is_binary(name: str) -> bool:
    """Whether it is or holds a picture, and so is no text for a terminal or a model."""
    return name in ("png", "report") or (name not in WHOLE and kinds_formats()[known_format(name)].binary)


def joins(name: str) -> bool:
    """Whether several figures make one file, under the first line of the first."""
    return name == "report" or (name in kinds_formats() and kinds_formats()[name].joins)


def tells_all(name: str) -> bool:
    """Whether it has a place for problems, and for a figure that was not read."""
    return name in WHOLE or name == "report"


def check_resample(step: float | None, name: str) -> None:
    if step is None:
        return
    if not 0 < step < math.inf:
        raise ValueError("The step to resample at must be a positive number.")
    if name not in (able := [name for name, form in kinds_formats().items() if form.resamples]):
        raise ValueError(f"The {name} format cannot be resampled. These can: {', '.join(able)}.")


def known_format(name: str) -> str:
    if name not in endings():
        raise ValueError(f"{name!r} is no format. The formats are: {', '.join(endings())}.")
    return name


def format_for(path: str | os.PathLike[str]) -> str:
    """The format with the longest ending that fits the path."""
    fitting = [(name, end) for name, end in endings().items() if Path(path).name.lower().endswith(end)]
    if not fitting:
        known = ", ".join(dict.fromkeys(endings().values()))
        raise ValueError(f"The ending of {os.fspath(path)} names no format. Name one, or end it in one of: {known}.")
    return max(fitting, key=lambda pair: len(pair[1]))[0]


def write(reading: Reading, name: str, resample: float | None = None) -> str:
    if is_binary(name):
        raise ValueError(f"The {name} format is not text. Use save.")
    return encode(reading, name, resample).decode()


def encode(
    reading: Reading, name: str, resample: float | None = None, picture: Callable[[], bytes] | None = None
) -> bytes:
    """Text is UTF-8, and ends in a newline. `picture` fetches a PNG, for a format that holds one."""
    check_resample(resample, name)
    if name in WHOLE:
        data: str | bytes = WHOLE[name](reading)
    elif name == "report":
        from derender.pipeline.report import write_report

        data = write_report(reading, picture)
    elif name == "png":
        from derender.pipeline.views import redraw

        data = to_png(redraw(reading), signed=True)
    else:
        form = _form(reading, known_format(name))
        shown = framed(deskewed(reading)) if name == "svg" else deskewed(reading) if form.deskewed else reading
        data = form.write(figure_of(shown, resample, picture))
    return data if isinstance(data, bytes) else (data.removesuffix("\n") + "\n").encode()


def parse(text: str, source: str) -> list[Reading]:
    """The readings in saved json or jsonl, or the one in a format that can be read back. Raises InputError."""
    if OURS.match(text := unfenced(text)):
        return readings_in(text)
    parsers = [(kind, name, form.parse) for kind in all_kinds() for name, form in kind.formats.items() if form.parse]
    reasons = []
    for kind, name, parser in parsers:
        try:
            figure = parser(text)
        except ValueError as error:
            reasons.append(f"as {name}, {str(error).rstrip('.')}")
            continue
        doubt = Problem(code="no_picture", message="This was parsed from a file, and never compared with a picture.")
        found: dict[str, Any] = {"scene": figure.scene, "structure": figure.structure, "size": figure.size}
        found["box"] = (0, 0, *figure.size)
        return [Reading(source=source, kind=kind.name, status="partial", problems=(doubt,), **found)]
    raise InputError("invalid", f"This is no saved reading; {'; '.join(reasons)}.")


def is_part(reading: Reading) -> bool:
    """Whether it is of a part of a page or of a figure, and not of a picture of its own."""
    return bool(reading.figure or reading.panel or (reading.page and reading.dpi))


def frame_of(reading: Reading) -> tuple[int, int, int, int]:
    """What a drawing of the reading shows: its whole picture, or for a part of a page or a figure, only that."""
    whole = 0, 0, *reading.size
    if not is_part(reading) or not reading.pictured:
        return whole
    x0, y0, x1, y1 = common(bounds([reading.box, *(grown(text.box, 2) for text in reading.scene.texts)]), whole)
    return math.floor(x0), math.floor(y0), math.ceil(x1), math.ceil(y1)


def framed(reading: Reading) -> Reading:
    """The reading as if its picture were only its frame."""
    x0, y0, x1, y1 = frame_of(reading)
    if (x1 - x0, y1 - y0) == reading.size:
        return reading
    place = {"size": (x1 - x0, y1 - y0), "box": (0, 0, x1 - x0, y1 - y0), "scene": shifted(reading.scene, -x0, -y0)}
    structure = reading.structure and reading.structure.moved((-x0, -y0))
    problems = tuple(placed(problem, (-x0, -y0)) for problem in reading.problems)
    return reading.model_copy(update=place | {"structure": structure, "problems": problems})


def figure_of(
    reading: Reading, resample: float | None = None, picture: Callable[[], bytes] | None = None
) -> Figure[Any]:
    if reading.structure is None:
        raise ValueError(f"A {reading.status} reading holds no figure.")
    facts = reading.figure, reading.panel_name, reading.problems, caption_label(reading.caption), reading.reviewed
    export = Export(reading.source, reading.page, reading.status, picture, resample, *facts)
    return Figure(reading.structure, reading.scene, reading.size, export)


def _form(reading: Reading, name: str) -> Format[Any]:
    """The fallback kind's formats need only the scene, so they serve a kind that lacks its own."""
    if reading.kind is None:
        raise ValueError(f"A {reading.status} reading has no {name} form.")
    form = load_kind(reading.kind).formats.get(name) or load_kind(FALLBACK).formats.get(name)
    if form is None:
        able = " or ".join(kind.name for kind in all_kinds() if name in kind.formats)
        raise ValueError(f"This was read as {reading.kind}, and only a {able} has a {name} form.")
    return form


def to_pandas(reading: Reading, wide: bool, resample: float | None) -> DataFrame:
    from derender.kinds.chart.formats import frames as charts
    from derender.kinds.table import formats as tables

    if reading.kind not in ("chart", "table"):
        raise ValueError(f"Only a chart or a table is a data frame, and this is {reading.kind or reading.status}.")
    check_resample(resample, "csv")
    figure = figure_of(reading, resample)
    return charts.to_frame(figure, wide) if reading.kind == "chart" else tables.to_frame(figure)


def untold_doubt(reading: Reading, name: str) -> str:
    """What a user must hear beside a format that has no place for problems. Else nothing."""
    if tells_all(name) or not reading.problems:
        return ""
    gravest = min(reading.problems, key=lambda problem: get_args(Affects).index(problem.affects))
    return f"{title(reading)}: {reading.status}: {tell_problem(gravest)} {tell_doubt(reading)}".rstrip()


def tell_doubt(reading: Reading) -> str:
    """One line on what can be relied on in a partial reading, and what cannot."""
    if reading.status != "partial":
        return ""
    told = []
    for affects in ("values", "names"):
        own = [problem.elements for problem in reading.problems if problem.affects == affects]
        ids = list(dict.fromkeys(id for some in own for id in some))
        more = f" and {len(ids) - MOST_PROBLEMS_TOLD} more" if len(ids) > MOST_PROBLEMS_TOLD else ""
        some = f"the {affects} of {', '.join(ids[:MOST_PROBLEMS_TOLD])}{more}" if all(own) else f"any of the {affects}"
        told.append(some if own else f"no {affects}")
    lacking = any(problem.affects == "coverage" for problem in reading.problems)
    return printable(f"In doubt: {'; '.join(told)}.{' Something may be left out.' if lacking else ''}")


def title(reading: Reading) -> str:
    places = {"page": reading.page, "figure": reading.figure, "panel": reading.panel_name}
    return printable(reading.source or "picture") + printable("".join(f", {k} {v}" for k, v in places.items() if v))


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def tell_problem(problem: Problem) -> str:
    return printable(problem.message) + (f" At {_tell_box(problem.box)}." if problem.box else "")


def _tell_box(box: tuple[float, ...]) -> str:
    return "({}, {}) to ({}, {})".format(*map(round, box))


def to_text(reading: Reading) -> str:
    facts = [reading.kind, reading.status, "reviewed" if reading.reviewed else None]
    facts += [f"from the file's own {APPLICATIONS[reading.embedded]} data"] if reading.embedded else []
    if reading.kind and reading.pictured:
        # Rounded down, so that 100% means all of it.
        facts += [f"{int(reading.explained * 1000) / 10:g}% of the ink explained", "{} x {} px".format(*reading.size)]
        where = "at" if is_part(reading) else "cropped to"
        facts += [f"{where} {_tell_box(reading.box)}"] * (reading.box != (0, 0, *reading.size))
        facts += [f"after a turn of {reading.turn:g}°"] * bool(reading.turn)
        facts += ["transparent"] * reading.transparent
    lines = [f"{title(reading)}: {', '.join(filter(None, facts))}"]
    lines += [f"Caption: {printable(reading.caption)}"] * bool(reading.caption)
    lines += [f"Problem: {tell_problem(problem)}" for problem in reading.problems[:MOST_PROBLEMS_TOLD]]
    if (untold := len(reading.problems) - MOST_PROBLEMS_TOLD) > 0:
        lines.append(f"And {untold} more, which the json format lists.")
    if doubt := tell_doubt(reading):
        lines.append(doubt)
    if reading.kind:
        lines.append(load_kind(reading.kind).describe(figure_of(reading)))
    return "\n".join(lines)


def to_html(reading: Reading) -> str:
    """For notebooks. The redraw is an image, so that its ids and styles stay out of the page."""
    import base64
    import html

    words = f"<pre>{html.escape(write(reading, 'text'))}</pre>"
    if reading.kind is None:
        return words
    data = base64.b64encode(write(reading, "svg").encode()).decode()
    return f'<img alt="The figure, redrawn" style="max-width:100%" src="data:image/svg+xml;base64,{data}">{words}'


WHOLE: dict[str, Callable[[Reading], str]] = {
    "text": to_text,
    "json": lambda reading: reading.model_dump_json(indent=2),
    "jsonl": lambda reading: reading.model_dump_json(),
}
