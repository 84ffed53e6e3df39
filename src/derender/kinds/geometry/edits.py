"""The edits of a geometry diagram. A point's id is `Point:` and its name, and a line's `Line:` and its two ends."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

from derender.kinds.editing import Edit, ElementEdit, Words
from derender.scene.base import Box, Point

Relation = Literal["=", "⊥", "∥"]


class SetFact(ElementEdit):
    """What a label or a mark states. A side that is left out stays as it is."""

    kind: ClassVar[str] = "geometry"
    do: Literal["set_fact"] = "set_fact"
    id: str = Field(default="", description="Of the fact. With none, it is a new one.")
    part: Words | None = Field(default=None, description="Such as `AB`, `angle ABC`, `arc AB` or `area of ABC`.")
    relation: Relation | None = None
    value: Words | None = Field(default=None, description="What its label says, or another part.")
    box: Box | None = Field(default=None, description="Of its label.")


class NamePoint(ElementEdit):
    kind: ClassVar[str] = "geometry"
    do: Literal["name_point"] = "name_point"
    name: Words


class AddPoint(Edit):
    """It joins the lines and circles that it lies on."""

    kind: ClassVar[str] = "geometry"
    do: Literal["add_point"] = "add_point"
    to: Point


class AddLine(ElementEdit):
    """From the point `id` to the point `target`, through any that lie between."""

    kind: ClassVar[str] = "geometry"
    do: Literal["add_line"] = "add_line"
    target: str
    circle: bool = Field(default=False, description="Whether it is a circle about the first, through the second.")


class DeleteElement(ElementEdit):
    """A fact, a line, a circle, or a point that no fact names."""

    kind: ClassVar[str] = "geometry"
    do: Literal["delete_element"] = "delete_element"


EDITS = SetFact, NamePoint, AddPoint, AddLine, DeleteElement
