"""Edits: a user's changes to a finished reading. None looks at the picture, and each changes only what it names.

A kind that can be edited lists its `Edit`s as `Kind.edits`, and its module `editing` holds its `Editor` as EDITOR.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING, Annotated, ClassVar, Generic, TypeVar, get_args

from pydantic import Field

from derender.kinds.base import Figure, Hint, S
from derender.scene.affects import Affects
from derender.scene.base import Box, Point, Value

if TYPE_CHECKING:
    from derender.scene.shapes import Shape

V = TypeVar("V", bound=Value)
T = TypeVar("T")
Words = Annotated[str, Field(max_length=2000)]


class Edit(Hint):
    """Each sort has its own word in the field `do`."""

    kind: ClassVar[str] = ""  # empty if it suits any
    settles: ClassVar[tuple[str, ...]] = ()  # the codes of the reader's doubts that it answers, wherever they are

    @property
    def affects(self) -> tuple[Affects, ...]:
        """Which of the reader's doubts of its element it answers."""
        return get_args(Affects)


class ElementEdit(Edit):
    id: str = Field(description="Of the element, as the reading has it after the edits before this one.")
    at: Point | None = Field(default=None, description="The element's middle. If it is elsewhere, this is not used.")


class Editor(ABC, Generic[S]):
    """Takes one figure through its edits, in order."""

    def __init__(self, figure: Figure[S]) -> None:
        self.structure, self.scene, self.size = figure.structure, figure.scene, figure.size
        self.touched: list[Box] = []  # the places of edited things that are no elements, such as a maze's walls
        self._taken = {*self.places(), *(shape.id for shape in self.scene.shapes)}

    @abstractmethod
    def places(self) -> dict[str, Box]:
        """Of each element that can be edited, by its id."""

    def handles(self) -> dict[str, dict[str, Point]]:
        """Where the parts of each element lie that can be moved on their own, such as the ends of an error bar."""
        return {}

    @abstractmethod
    def apply(self, edit: Edit) -> None:
        """Raises ValueError, which tells the user why it cannot be done."""

    def finished(self) -> Figure[S]:
        """With a scene that shows the structure as it now is."""
        return Figure(self.structure, self.scene, self.size)

    def new_id(self, stem: str) -> str:
        """One that no element has had, so that a later edit cannot take a new element for a deleted one."""
        id = next(f"{stem}{number}" for number in count(1) if f"{stem}{number}" not in self._taken)
        self._taken.add(id)
        return id

    def redraw(self, old: Iterable[str], new: Iterable[Shape]) -> tuple[str, ...]:
        """Puts shapes in the scene in the place of those with some ids, and gives their ids."""
        from derender.scene.measures import box_of
        from derender.scene.names import name_of
        from derender.scene.outline import outline

        gone = set(old)
        added = [changed(one, id=self.new_id("s"), name=name_of(one), box=box_of(one, outline(one))) for one in new]
        kept = [shape for shape in self.scene.shapes if shape.id not in gone]
        relations = tuple(one for one in self.scene.relations if gone.isdisjoint((one.a, one.b)))
        self.scene = changed(self.scene, shapes=(*kept, *added), relations=relations)
        return tuple(shape.id for shape in added)


def changed(record: V, **fields: object) -> V:
    return record.model_copy(update=fields)


def given(edit: Edit, *names: str) -> dict[str, object]:
    """Those of some optional fields that it sets."""
    return {name: getattr(edit, name) for name in names if getattr(edit, name) is not None}


def replaced(records: Iterable[T], old: T, *new: T) -> tuple[T, ...]:
    return tuple(one for record in records for one in (new if record is old else (record,)))


def box_round(at: Point, reach: float = 3) -> Box:
    return at[0] - reach, at[1] - reach, at[0] + reach, at[1] + reach
