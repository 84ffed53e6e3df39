"""PVD text parsed and checked, before any geometry."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from derender.scene.base import Colour

MOST_CHARACTERS = 4_000_000
LONGEST_LITERAL = 400_000  # Python's parser takes up to 750 times a literal's size in memory.
Coordinate = Annotated[float, Field(ge=-1e5, le=1e5, strict=True)]
Size = Annotated[float, Field(ge=0, le=1e5, strict=True)]
Index = tuple[Coordinate, Coordinate]
_OBJECT = re.compile(r"object[_ ]([0-9]{1,9})")
_FENCED = re.compile(r"```\w*(.*)```", re.DOTALL)


class Primitive(BaseModel):
    """Every key of every type. Which of them a type needs is checked where it is built."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    type: Literal[
        "circle", "ellipse", "rectangle", "triangle", "polygon", "quadrilateral", "pentagon", "hexagon",
        "line_segment", "path", "grid", "line drawing", "lines", "arc", "pieslice", "chord",
    ]  # fmt: skip
    style: Literal["filled shape", "outlined shape", "filled shape with an outline"] | None = None
    color: Colour | None = None
    fill_color: Colour | None = None
    outline_color: Colour | None = None
    line_width: Size = 1
    outline_width: Size = 1
    center: Index | None = None
    radius: Size | None = None
    major_axis_length: Size | None = None
    minor_axis_length: Size | None = None
    rotation: Coordinate = 0
    vertices: list[Index] | None = None
    edges: list[tuple[Index, Index]] | None = None
    bounding_box: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | tuple[Index, Index] | None = None
    start_angle: Coordinate | None = None
    end_angle: Coordinate | None = None

    def need(self, key: str) -> Any:
        value = getattr(self, key)
        if value is None:
            raise ValueError(f"a {self.type} needs {key}")
        return value


def parse(text: str) -> Iterator[tuple[str, Primitive]]:
    """The primitives in painting order, each with words that say where it is."""
    data = _literal(text)
    if isinstance(data, dict) and "type" in data:
        data = [data]
    if not isinstance(data, dict | list | tuple):
        raise ValueError("not PVD: expected a shape, a list of shapes, or a dictionary of objects")
    for number, parts in _numbered(data) if isinstance(data, dict) else enumerate(data):
        several = isinstance(parts, list | tuple)
        for count, part in enumerate(parts if several else [parts], 1):
            place = f"PVD object {number}" + (f", shape {count}" if several and len(parts) > 1 else "")
            if not isinstance(part, dict):
                raise ValueError(f"{place}: expected a shape, as a dictionary with a type")
            try:
                yield place, Primitive.model_validate(part)
            except ValidationError as error:
                first = error.errors()[0]
                raise ValueError(f"{place}: {first['loc'][0]}: {first['msg'].lower()}") from None


def _numbered(objects: dict[Any, Any]) -> list[tuple[int, Any]]:
    """By the numbers in the keys, which a tool that sorts keys leaves out of order."""
    numbered = []
    for key, parts in objects.items():
        if not (match := _OBJECT.fullmatch(str(key))):
            raise ValueError(
                f'not PVD: expected the key "type", or keys such as "object_0", and found {str(key)[:40]!r}'
            )
        numbered.append((int(match[1]), parts))
    return sorted(numbered, key=lambda entry: entry[0])


def _literal(text: str) -> Any:
    """JSON, or the Python repr that VDLM's prompts hold; a model may have put either in a code fence."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"the PVD has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}")
    text = text.removeprefix("\ufeff").strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    if not text:
        raise ValueError("not PVD: it is empty")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)
    if len(text) > LONGEST_LITERAL:
        raise ValueError(
            f"not PVD: not JSON ({cause}), and past the limit of {LONGEST_LITERAL:,} characters for Python"
        )
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"not PVD: neither a Python literal nor JSON ({cause})") from None
