"""A figure's corrections as a hints file holds them, and the edits that suit any kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Union

from pydantic import Field

from derender.kinds.editing import Edit, Words
from derender.kinds.registry import MadeByHand, all_kinds
from derender.scene.base import Value

MOST_EDITS = 5000  # of one figure


class StartEmpty(Edit):
    """Puts an empty figure in the place of whatever was read, to be filled by hand."""

    do: Literal["start_empty"] = "start_empty"
    figure: MadeByHand


class Describe(Edit):
    """A chart takes the size of its groups and the meaning of its error bars from the caption."""

    do: Literal["describe"] = "describe"
    caption: Annotated[str, Field(max_length=20_000)] | None = None
    panel: Words | None = Field(default=None, description="The letter of a panel that was cut out by hand.")


if TYPE_CHECKING:
    AnyEdit = Edit
else:
    _ALL = (StartEmpty, Describe, *(edit for kind in all_kinds() for edit in kind.edits))
    AnyEdit = Annotated[Union[_ALL], Field(discriminator="do")]  # noqa: UP007


class Correction(Value):
    """What a user changed in one reading. Of `page`, `figure` and `panel`, one that is left out matches any."""

    page: int | None = Field(default=None, ge=1)
    figure: int | None = Field(default=None, ge=1)
    panel: str | None = None
    edits: tuple[AnyEdit, ...] = Field(default=(), max_length=MOST_EDITS, description="They are applied in order.")
    reviewed: bool = Field(default=False, description="Whether a person has looked the result over.")
