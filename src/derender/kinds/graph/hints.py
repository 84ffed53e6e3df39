"""What a user knows about a graph. Positions are pixels of the source picture."""

from __future__ import annotations

from pydantic import Field

from derender.kinds.base import Hint, TextHint
from derender.kinds.graph.structure import Notation
from derender.scene.base import Point


class EdgeHint(Hint):
    """An edge from the node at `start` to the node at `end`. It replaces any that was read between the two."""

    start: Point
    end: Point
    text: str = ""
    absent: bool = Field(default=False, description="There is no edge between the two.")


class GraphHints(Hint):
    notation: Notation | None = None
    labels: tuple[TextHint, ...] = Field(
        default=(), description="What the node or group at each place is called, or else the edge nearest to it."
    )
    edges: tuple[EdgeHint, ...] = ()
