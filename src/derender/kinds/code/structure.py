"""A diagram's code, as a model wrote it."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field

from derender.kinds.base import Structure
from derender.scene.base import Point


class Code(Structure):
    """What a model wrote for a diagram. It is not held against the picture, so its reading is never checked."""

    language: str = Field(description="Such as Mermaid, SMILES or PlantUML.")
    text: str
    valid: bool | None = Field(default=None, description="Whether a real renderer draws it. Null if none was tried.")
    origin: Literal["model"] = "model"

    def moved(self, by: Point) -> Self:
        return self
