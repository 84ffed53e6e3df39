"""What a user knows and the picture cannot tell."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field

from derender.kinds.hints import PLOTTED, KindHints
from derender.kinds.registry import known_kind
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


class Hints(KindHints, _OfAnyKind):
    """Hints are anchored by position in the source picture, so one set serves a folder of like pictures."""

    @property
    def crops(self) -> bool:
        """Whether they say where the figure is."""
        return bool(self.crop or self.crop_points)

    @property
    def implied_kind(self) -> str | None:
        """The kind that they name, or that they leave no doubt of."""
        return self.kind or self.evident_kind

    @property
    def mean_one_figure(self) -> bool:
        """A crop, an axis, or a kind that is not found in panels says that the picture is not to be segmented."""
        return self.crops or self.kind not in (None, PLOTTED) or self.place_axes

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """From a JSON file. Raises InputError."""
        with blaming(os.fspath(path)):
            return validate(cls, only_record(read_text(path)), "hints file")


def with_draft(hints: Hints, table: str) -> Hints:
    return validate(Hints, dict(hints) | {"draft": table}, "hint")


AnyHints: TypeAlias = Hints | Mapping[str, Any] | str | os.PathLike[str] | None
