"""What a user knows about a maze."""

from __future__ import annotations

from pydantic import Field

from derender.kinds.base import Hint
from derender.scene.base import Point


class MazeHints(Hint):
    start: Point | None = Field(default=None, description="A pixel in the first cell.")
    end: Point | None = Field(default=None, description="A pixel in the last cell.")
