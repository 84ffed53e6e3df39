"""What a kind gives to reasoning: elements to name, tables to query, and a judgement of other people's claims.

Each kind's folder has a module `reasoning`, which holds its `Reasoning` as REASONING. It may also have a module
`tools`, which holds its `OwnTool`s as TOOLS.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Literal, NamedTuple, Protocol, TypeVar

from pydantic import Field

from derender.kinds.base import Figure, S, Structure
from derender.scene.base import Box, Point, Problem, Value
from derender.scene.shapes import Shape

C = TypeVar("C")  # a parsed claim
A = TypeVar("A", bound=Value)  # a tool's arguments

PICTURE = Field(default=1, description="Which picture, if there are several.")  # as an argument of a tool


class Quantity(NamedTuple):
    """One number or several, such as a triangle's sides, and how far the true ones may lie from them."""

    values: tuple[float, ...]
    error: float = 0.0


@dataclass(frozen=True, eq=False)
class Element:
    """A thing in a figure that a step can name, as `[noun label]`."""

    id: str  # unique in its figure
    noun: str
    label: str
    box: Box
    at: Point
    words: str  # one line on it, for a reader who has nothing else
    quantities: Mapping[str, Quantity] = field(default_factory=dict)  # a bare token stands for the one named `value`
    ink: tuple[str, ...] = ()
    shape: Shape | None = None  # its outline, where that is not just its box
    unit: str = ""
    essential: bool = False  # whether a summary keeps it before the rest
    doubt: str = ""  # what the problems that touch it affect


class Id(str):
    """An element's id in a table. It is shown as that element's token."""


class Table(NamedTuple):
    """Kinds that have a table of the same name give it the same columns."""

    name: str
    columns: tuple[str, ...]
    rows: Sequence[Sequence[str | float | None]]


class Difference(Value):
    """One way in which a claim is not what the picture shows."""

    type: Literal["value", "name", "place", "color", "missing", "extra"] = Field(
        description="`missing` is in the picture only, and `extra` in the claim only."
    )
    message: str
    certain: bool = Field(default=True, description="False where the reading is too rough to settle it.")
    element: str = Field(default="", description="The token of what the picture shows there.")
    box: Box | None = Field(default=None, description="Its place in the picture.")
    line: int | None = Field(default=None, description="Its line in the claim, from 1.")
    claimed: float | str | None = None
    shown: float | str | None = None


class Judgement(NamedTuple):
    """A difference's `element` is still an id here."""

    matched: int  # how many of the claim's values or shapes agree
    differences: Sequence[Difference]
    notes: Sequence[str] = ()
    # The problems that bear on the claim, if the kind tells. A difference that they touch is uncertain.
    obstacles: Sequence[Problem] | None = None


class Reasoning(ABC, Generic[S, C]):
    code: ClassVar[str]  # the name of the format that is this kind's own code
    claims: ClassVar[str]  # what its claims are, in a few words
    longest_claim: ClassVar[int] = 4_000_000  # characters

    @abstractmethod
    def elements(self, figure: Figure[S]) -> Iterable[Element]:
        """In the order of reading."""

    def brief(self, figure: Figure[S], items: Sequence[Item], description: str) -> str:
        """The figure as a model is given it, saying each thing once. `description` is its format `text`.

        Here that is followed by the first token of each sort, which shows how the others are named, and by any doubts.
        """
        firsts = {item.element.noun: item for item in reversed(items)}
        tokens = " ".join(item.token for item in items if item is firsts[item.element.noun])
        doubted = [f"{item.token} {item.element.words}" for item in items if item.element.doubt]
        return "\n".join([description, f"Tokens are like {tokens}.", *doubted]) if items else description

    @abstractmethod
    def tables(self, figure: Figure[S]) -> Iterable[Table]:
        """All of them, even those with no rows."""

    @abstractmethod
    def parse(self, text: str) -> C:
        """A claim as someone saved it. Raises ValueError, which says why it is none of this kind."""

    @abstractmethod
    def restate(self, figure: Figure[S]) -> C:
        """A saved reading as a claim."""

    @abstractmethod
    def judge(self, figure: Figure[S], claim: C, tolerance: float) -> Judgement:
        """`tolerance` is a share that is allowed beyond the error of the reading."""


@dataclass(frozen=True, eq=False)
class Item:
    """An element, under its token."""

    token: str
    picture: int  # from 1
    element: Element


@dataclass(frozen=True)
class Result:
    text: str
    region: tuple[int, Box] | None = None  # a picture's number and a part of it, to show to a model that can see
    numbers: tuple[float, ...] | None = None  # what it found out, if not every number in the text


class Figures(Protocol):
    """Those that a question is about, numbered from 1. A bad number or token raises ValueError."""

    def structure(self, picture: int) -> Structure | None: ...

    def token(self, picture: int, id: str) -> str: ...

    def need(self, token: str) -> Item: ...


@dataclass(frozen=True)
class OwnTool(Generic[A]):
    """A tool that models and agents are offered for figures of one kind."""

    name: str
    description: str
    arguments: type[A]
    run: Callable[[Figures, A], Result]  # raises ValueError, with words that help the caller to mend the call
