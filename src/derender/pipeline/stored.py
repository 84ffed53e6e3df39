"""Versioned JSON that users keep: readings, hints and cases. Any fault in it is one clear line."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import TypeVar

from pydantic import ValidationError

from derender.scene.base import Value
from derender.sources.limits import InputError

V = TypeVar("V", bound=Value)

LARGEST = 1e150  # The square of a number must still be a float.
FARTHEST_PX = 1e8  # beyond the side of any picture
_IN_PIXELS = frozenset({
    "at", "to", "box", "crop", "crop_points", "corners", "vertices", "center", "origin", "path", "frame", "swatch",
    "radius", "radii", "corner_radius", "line_width", "row_lines", "column_lines",
})  # fmt: skip
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def records(text: str) -> Iterator[tuple[int, object]]:
    """Each value, with the line that it starts on, of a text that holds one JSON value or several in a row."""
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, 0
    while True:
        start = end
        while start < len(text) and text[start] in " \t\r\n\ufeff":
            start += 1
        if start == len(text):
            return
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            reason = f"Not valid JSON at line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}."
            if text[error.pos : error.pos + 1] in tuple("/#'`}]"):
                reason += " JSON has no comments, code fences, single quotes or trailing commas."
            raise InputError("invalid", reason) from None
        except (RecursionError, ValueError):
            raise InputError("invalid", f"The JSON at line {line} is too deep, or has too long a number.") from None
        yield line, value


def listed(text: str) -> Iterator[tuple[int, object]]:
    """The same, where an array stands for its items. These all have the line that it starts on."""
    for line, value in records(text):
        yield from ((line, item) for item in (value if isinstance(value, list) else [value]))


def only_record(text: str) -> object:
    values = [value for _, value in records(text)]
    if len(values) != 1:
        raise InputError("invalid", f"There are {len(values)} JSON values, where one is wanted.")
    return values[0]


def validate(model: type[V], record: object, what: str) -> V:
    """`record` as a `model`, whose default `version` is the newest. `what` names it in errors."""
    if not isinstance(record, dict):
        raise InputError("invalid", f"Not a valid {what}: it must be a JSON object.")
    version = record.get("version")
    if "version" in model.model_fields and type(version) is int and version > model.model_fields["version"].default:
        raise InputError("newer_version", f"This {what} is of version {version}, and needs a newer derender.")
    if fault := unusable(record):
        raise InputError("invalid", f"Not a valid {what}: {fault}.")
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = "no such field" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
        raise InputError("invalid", f"Not a valid {what}: {f'{place}: ' * bool(place)}{cause.rstrip('.')}.") from None


def unusable(record: object) -> str:
    """What JSON can spell, and no file or arithmetic can take, with the name of its field. Else nothing."""
    waiting = [("", record)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, int | float):
            if (most := FARTHEST_PX if name in _IN_PIXELS else LARGEST) < abs(value) < math.inf:
                return f"{name[:40]!a} has a number past the limit of {most:g}"
        elif isinstance(value, list):
            waiting += [(name, item) for item in value]
        elif isinstance(value, dict):
            waiting += [*value.items(), (name, "".join(map(str, value)))]
        elif isinstance(value, str) and _HALF_CHARACTER.search(value):
            return f"{name[:40]!a} has half a character, a \\u escape without its pair"
    return ""
