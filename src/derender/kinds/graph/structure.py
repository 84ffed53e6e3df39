"""A graph. Every notation is this one structure, with its own words in the `type` fields."""

from __future__ import annotations

from collections import Counter
from typing import Literal, Self, TypeVar

from pydantic import ConfigDict, Field, model_validator

from derender.kinds.base import Structure
from derender.scene.base import Box, Point, Value
from derender.scene.boxes import midpoint

Notation = Literal[
    "flowchart", "state", "network", "neural", "knowledge", "bpmn", "class", "sequence", "er", "mindmap", "tree"
]
Mark = Literal[
    "none", "arrow", "open_arrow", "triangle", "diamond", "filled_diamond", "circle", "dot", "circle_plus", "cross",
    "one", "zero_or_one", "one_or_many", "zero_or_many",
]  # fmt: skip
NodeShape = Literal[
    "rectangle", "rounded", "stadium", "ellipse", "circle", "double_circle", "thick_circle", "diamond",
    "parallelogram", "trapezoid", "hexagon", "cylinder", "page", "subroutine", "text", "dot", "bullseye", "table",
    "bracket", "actor", "icon", "point",
]  # fmt: skip
ARROWS = ("arrow", "open_arrow", "triangle")
RINGS = ("circle", "circle_plus")
FEET = ("one", "zero_or_one", "one_or_many", "zero_or_many")
MOST_DEPTH = 50  # of groups within groups


class Part(Value):
    id: str
    text: str = Field(default="", description="Wrapped lines are joined by spaces.")
    type: str = Field(default="", description="What it is in its notation, such as `decision` or `inheritance`.")
    ink: tuple[str, ...] = Field(default=(), description="The ids of its shapes and texts in the scene.")
    origin: Literal["picture", "model", "user", "file"] = "picture"


class Group(Part):
    box: Box = (0, 0, 0, 0)
    parent: str | None = Field(default=None, description="The group that holds it, or a node such as a sub-process.")


class Node(Group):
    shape: NodeShape = "rectangle"
    members: tuple[str, ...] = Field(default=(), description="A class's fields and methods, or an entity's columns.")
    trigger: str = Field(default="", description="Of a BPMN event, such as `message` or `timer`.")
    attached_to: str | None = Field(default=None, description="The activity that a BPMN boundary event sits on.")

    @property
    def centre(self) -> Point:
        return midpoint(self.box)


class Edge(Part):
    """If only one end has a mark, that end is `to`. Either end may be a group."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    source: str = Field(validation_alias="from", serialization_alias="from")
    target: str = Field(validation_alias="to", serialization_alias="to")
    tail: Mark = Field(default="none", description="The mark at `from`.")
    head: Mark = Field(default="arrow", description="The mark at `to`.")
    tail_text: str = Field(default="", description="A multiplicity at `from`.")
    head_text: str = ""
    dashed: bool = False
    path: tuple[Point, ...] = ()
    length: float | None = Field(default=None, description="Of a tree's branch, in the units of its scale.")

    @property
    def is_one_way(self) -> bool:
        """Like marks at both ends give no direction, also where they are drawn a little differently."""
        alike = any(self.head in marks and self.tail in marks for marks in (ARROWS, RINGS))
        return self.head not in ("none", self.tail, *FEET) and not alike


G = TypeVar("G", bound=Group)


class Graph(Structure):
    notation: Notation = "flowchart"
    directed: bool = True
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = Field(default=(), description="A sequence diagram's are in the order of time.")
    groups: tuple[Group, ...] = ()
    notes: tuple[str, ...] = Field(default=(), description="Titles, and other text that belongs to no part.")

    @model_validator(mode="after")
    def _linked(self) -> Self:
        ids = Counter(part.id for part in (*self.nodes, *self.groups, *self.edges))
        if twice := [id for id, count in ids.items() if count > 1]:
            raise ValueError(f"the id {twice[0]!r} is used twice")
        parts = self.parts
        named = [end for edge in self.edges for end in (edge.source, edge.target)]
        named += [
            id for part in parts.values() for id in (part.parent, getattr(part, "attached_to", None)) if id is not None
        ]
        if unknown := [id for id in named if id not in parts]:
            raise ValueError(f"there is no node or group {unknown[0]!r}")
        for part in parts.values():
            above, depth = part, 0
            while above.parent:
                above, depth = parts[above.parent], depth + 1
                if above is part or depth > MOST_DEPTH:
                    raise ValueError(f"{part.id!r} lies inside itself, or over {MOST_DEPTH} groups deep")
        return self

    @property
    def parts(self) -> dict[str, Group]:
        """The nodes and groups, by id."""
        return {part.id: part for part in (*self.nodes, *self.groups)}

    @property
    def children(self) -> dict[str | None, list[Group]]:
        """What each node or group holds. None holds all that has no parent."""
        held: dict[str | None, list[Group]] = {id: [] for id in (None, *self.parts)}
        for part in (*self.nodes, *self.groups):
            held[part.parent].append(part)
        return held

    def moved(self, by: Point) -> Self:
        def shifted(part: G) -> G:
            return part.model_copy(update={"box": tuple(round(v + by[k % 2], 1) for k, v in enumerate(part.box))})

        def slid(edge: Edge) -> Edge:
            return edge.model_copy(
                update={"path": tuple((round(x + by[0], 1), round(y + by[1], 1)) for x, y in edge.path)}
            )

        nodes, groups = tuple(map(shifted, self.nodes)), tuple(map(shifted, self.groups))
        return self.model_copy(update={"nodes": nodes, "groups": groups, "edges": tuple(map(slid, self.edges))})
