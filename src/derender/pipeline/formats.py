"""A reading in each format: those of the whole reading here, and the rest by its kind."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from derender.kinds.base import Format
from derender.kinds.registry import TABULAR, all_kinds
from derender.pipeline.base import BaseReading
from derender.pipeline.coordinates import deskewed
from derender.pipeline.describe import tell_doubt, tell_problem, title, to_text
from derender.pipeline.findings import figure_of, format_of
from derender.pipeline.frames import framed
from derender.pipeline.outputs import to_png
from derender.scene.affects import Affects

if TYPE_CHECKING:
    from pandas import DataFrame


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


def write(reading: BaseReading, name: str, resample: float | None = None) -> str:
    if is_binary(name):
        raise ValueError(f"The {name} format is not text. Use save.")
    return encode(reading, name, resample).decode()


def encode(
    reading: BaseReading, name: str, resample: float | None = None, picture: Callable[[], bytes] | None = None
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
        form = format_of(reading, known_format(name))
        shown = framed(deskewed(reading)) if name == "svg" else deskewed(reading) if form.deskewed else reading
        data = form.write(figure_of(shown, resample, picture))
    return data if isinstance(data, bytes) else (data.removesuffix("\n") + "\n").encode()


def to_pandas(reading: BaseReading, wide: bool, resample: float | None) -> DataFrame:
    """By `to_frame` in the kind's `formats/frames.py`."""
    if reading.kind not in TABULAR:
        able = " or a ".join(TABULAR)
        raise ValueError(f"Only a {able} is a data frame, and this is {reading.kind or reading.status}.")
    check_resample(resample, "csv")
    return import_module(f"derender.kinds.{reading.kind}.formats.frames").to_frame(figure_of(reading, resample), wide)


def untold_doubt(reading: BaseReading, name: str) -> str:
    """What a user must hear beside a format that has no place for problems. Else nothing."""
    if tells_all(name) or not reading.problems:
        return ""
    gravest = min(reading.problems, key=lambda problem: get_args(Affects).index(problem.affects))
    return f"{title(reading)}: {reading.status}: {tell_problem(gravest)} {tell_doubt(reading)}".rstrip()


def to_html(reading: BaseReading) -> str:
    """For notebooks. The redraw is an image, so that its ids and styles stay out of the page."""
    import base64
    import html

    words = f"<pre>{html.escape(write(reading, 'text'))}</pre>"
    if reading.kind is None:
        return words
    data = base64.b64encode(write(reading, "svg").encode()).decode()
    return f'<img alt="The figure, redrawn" style="max-width:100%" src="data:image/svg+xml;base64,{data}">{words}'


WHOLE: dict[str, Callable[[BaseReading], str]] = {
    "text": to_text,
    "json": lambda reading: reading.model_dump_json(indent=2),
    "jsonl": lambda reading: reading.model_dump_json(),
}
