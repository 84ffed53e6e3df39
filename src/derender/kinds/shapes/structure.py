"""The structure of plain shapes."""

from __future__ import annotations

from typing import Self

from derender.kinds.base import Structure
from derender.scene.base import Point


class Shapes(Structure):
    """Empty: the scene says it all."""

    def moved(self, by: Point) -> Self:
        return self
