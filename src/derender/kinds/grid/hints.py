"""What a user knows about a grid."""

from __future__ import annotations

from pydantic import Field

from derender.kinds.base import Hint
from derender.kinds.grid.structure import MOST_SIDE


class GridHints(Hint):
    """The size of a grid whose picture does not fix it."""

    rows: int = Field(ge=1, le=MOST_SIDE)
    columns: int = Field(ge=1, le=MOST_SIDE)
