"""The value types that every layer shares.

Coordinates are pixels of the upright picture: x right, y down, pixel i covers i to i + 1.
Angles are degrees from the x axis towards the y axis, so clockwise on screen.
"""

from __future__ import annotations

from typing import Annotated, Any

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from derender.scene.affects import Affects, usual_effect

Array = NDArray[Any]
Point = tuple[float, float]
Box = tuple[float, float, float, float]  # x0, y0, x1, y1
Level = Annotated[int, Field(ge=0, le=255)]
Colour = tuple[Level, Level, Level]


class Value(BaseModel):
    """An immutable record that is saved as JSON. Validators are built on first use, to keep importing cheap."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Problem(Value):
    """Something doubtful or wrong in a reading, and where it is."""

    code: str
    message: str
    box: Box | None = None
    affects: Affects = Field(
        default="values", description="What it puts in doubt. `coverage` means that something may be left out."
    )
    elements: tuple[str, ...] = Field(
        default=(), description="The ids of those that it touches. With none, any value or name may be touched."
    )

    @model_validator(mode="before")
    @classmethod
    def _with_usual_effect(cls, given: object) -> object:
        if isinstance(given, dict) and isinstance(given.get("code"), str):
            return {"affects": usual_effect(given["code"])} | given
        return given
