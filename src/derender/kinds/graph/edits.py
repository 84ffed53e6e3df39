"""The edits of a graph. Places are pixels of the source picture."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

from derender.kinds.editing import Edit, ElementEdit, Words
from derender.kinds.graph.structure import Mark, NodeShape
from derender.scene.base import Box, Point


class AddNode(Edit):
    kind: ClassVar[str] = "graph"
    do: Literal["add_node"] = "add_node"
    box: Box
    text: Words | None = Field(default=None, description="By default, what was read in its box and is no part's.")
    shape: NodeShape = "rectangle"
    group: bool = Field(default=False, description="Whether it is a group, which takes the nodes that lie in it.")


class SetNode(ElementEdit):
    """Of a group, the shape and the members are not used."""

    kind: ClassVar[str] = "graph"
    do: Literal["set_node"] = "set_node"
    text: Words | None = None
    shape: NodeShape | None = None
    members: tuple[Words, ...] | None = None
    box: Box | None = None
    parent: str | None = Field(default=None, description="The id of its group. An empty one takes it out of any.")


class AddEdge(ElementEdit):
    """From the node `id`."""

    kind: ClassVar[str] = "graph"
    do: Literal["add_edge"] = "add_edge"
    target: str
    text: Words = ""
    path: tuple[Point, ...] = Field(default=(), max_length=2000, description="By default, it is straight.")


class SetEdge(ElementEdit):
    kind: ClassVar[str] = "graph"
    do: Literal["set_edge"] = "set_edge"
    flip: bool = False
    source: str | None = None
    target: str | None = None
    path: tuple[Point, ...] | None = Field(default=None, max_length=2000)
    text: Words | None = None
    tail_text: Words | None = None
    head_text: Words | None = None
    tail: Mark | None = None
    head: Mark | None = None
    dashed: bool | None = None


class DeletePart(ElementEdit):
    """An edge, or a node or a group with its edges."""

    kind: ClassVar[str] = "graph"
    do: Literal["delete_part"] = "delete_part"


EDITS = AddNode, SetNode, AddEdge, SetEdge, DeletePart
