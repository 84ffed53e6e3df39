"""What a user knows and the picture cannot tell."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, create_model, model_validator

from derender.kinds.base import Hint
from derender.kinds.registry import all_kinds, known_kind
from derender.pipeline.edits import Correction
from derender.pipeline.stored import only_record, validate
from derender.scene.base import Box, Value
from derender.sources.limits import blaming
from derender.sources.text import read_text


def _has_area(box: Box) -> Box:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("a box is [x0, y0, x1, y1], with x0 < x1 and y0 < y1")
    return box


class _OfAnyKind(Value):
    version: Literal[1, 2] = Field(
        default=2, description="Places on a tilted picture are the file's own in 2, and those after its turn in 1."
    )
    kind: Annotated[str, AfterValidator(known_kind)] | None = Field(
        default=None, description="Read the figure as this kind."
    )
    crop: Annotated[Box, AfterValidator(_has_area)] | None = Field(
        default=None, description="Read only inside this box."
    )
    crop_points: Annotated[Box, AfterValidator(_has_area)] | None = Field(
        default=None, description="Take this box of a PDF's page as the figure. It is in points from the top left."
    )
    corrections: tuple[Correction, ...] = Field(default=(), description="Edits of the finished readings.")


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

    if TYPE_CHECKING:  # Short for `chart.error_bars`, `chart.draft` and `graph.notation`, as their flags are.
        error_bars: str | None = None
        notation: str | None = None
        draft: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_short_forms(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        record = dict(given)
        for kind, name in (("chart", "error_bars"), ("chart", "draft"), ("graph", "notation")):
            if (value := record.pop(name, None)) is not None and isinstance(own := record.get(kind) or {}, dict | Hint):
                record[kind] = dict(own) | {name: value}
        if given.get("notation") and not record.get("kind"):
            record["kind"] = "graph"
        return record

    @property
    def crops(self) -> bool:
        """Whether they say where the figure is."""
        return bool(self.crop or self.crop_points)

    def of_kinds(self) -> dict[str, Hint]:
        """Each kind's own, of those that have any."""
        return {name: own for name, own in self if isinstance(own, Hint)}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a JSON file. Raises InputError."""
        with blaming(os.fspath(path)):
            return validate(cls, only_record(read_text(path)), "hints file")


def with_draft(hints: Hints, table: str) -> Hints:
    return validate(Hints, dict(hints) | {"draft": table}, "hint")


AnyHints: TypeAlias = Hints | Mapping[str, Any] | str | os.PathLike[str] | None
