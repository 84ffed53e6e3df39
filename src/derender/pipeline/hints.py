"""What a user knows and the picture cannot tell."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, create_model

from derender.kinds.registry import all_kinds, known_kind
from derender.pipeline.stored import only_record, validate
from derender.scene.base import Box, Value
from derender.sources.limits import blaming
from derender.sources.text import read_text


def _has_area(box: Box) -> Box:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("a box is [x0, y0, x1, y1], with x0 < x1 and y0 < y1")
    return box


class _OfAnyKind(Value):
    version: Literal[1] = 1
    kind: Annotated[str, AfterValidator(known_kind)] | None = Field(
        default=None, description="Read the figure as this kind."
    )
    crop: Annotated[Box, AfterValidator(_has_area)] | None = Field(
        default=None, description="Read only inside this box."
    )


def _field_for_each_kind() -> dict[str, Any]:
    return {
        kind.name: (kind.hints | None, Field(default=None, description=f"Used if the figure is read as {kind.name}."))
        for kind in all_kinds()
        if kind.hints
    }


if TYPE_CHECKING:  # Type checkers cannot follow the list of kinds, so `schema` writes these fields out for them.
    from derender.pipeline.hints_of_kinds import OfKinds
else:
    OfKinds = create_model("OfKinds", __base__=Value, **_field_for_each_kind())


class Hints(OfKinds, _OfAnyKind):
    """Hints are anchored by position in the source picture, so one set serves a folder of like pictures."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a JSON file. Raises InputError."""
        with blaming(os.fspath(path)):
            return validate(cls, only_record(read_text(path)), "hints file")
