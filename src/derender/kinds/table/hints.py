"""What a user knows about a table."""

from __future__ import annotations

from pydantic import Field

from derender.kinds.base import Hint, TextHint


class TableHints(Hint):
    texts: tuple[TextHint, ...] = Field(default=(), description="What the cell at each place says.")
