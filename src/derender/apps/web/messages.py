"""What the HTTP API takes and gives."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from derender.kinds.chart.edits import Plotted
from derender.pipeline.edits import MOST_EDITS, AnyEdit
from derender.pipeline.hints import Hints
from derender.pipeline.reading import Reading
from derender.scene.base import Box, Point, Value

FileId = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$", description="As an upload gave it.")]
Polyline = tuple[Point, ...]


class About(Value):
    version: str
    kinds: tuple[str, ...]
    model: str | None = Field(description="The name of the model that answers questions, if there is one.")
    most_bytes: int = Field(description="Of an upload.")


class Upload(Value):
    file: FileId
    pages: tuple[int, ...] = Field(description="Those that can be read one by one. Empty if the file is read whole.")


class ReadRequest(Value):
    file: FileId
    name: str = Field(default="", max_length=255, description="It becomes each reading's `source`, and is no path.")
    page: int | None = Field(default=None, ge=1)
    figure: int | None = Field(default=None, ge=1, description="Only this one, of the page or the document.")
    hints: Hints = Field(default_factory=Hints)
    draft: str = Field(default="", description="A rough table of a chart, to start from. It is the text, and no path.")


class Part(Value):
    """An element of a figure, such as a bar or a node."""

    token: str
    id: str
    words: str
    box: Box
    outline: tuple[Polyline, ...] = Field(description="Empty where it is just its box.")


class Format(Value):
    name: str
    ending: str
    binary: bool


class Figure(Value):
    reading: Reading
    frame: Box = Field(description="The part of the source that its images show.")
    outlines: tuple[Polyline, ...] = Field(default=(), description="Of the scene's shapes.")
    parts: tuple[Part, ...] = ()
    formats: tuple[Format, ...] = Field(default=(), description="Those of its kind.")
    places: dict[str, Box] = Field(default_factory=dict, description="Of what can be edited, by its id.")
    handles: dict[str, dict[str, Point]] = Field(
        default_factory=dict, description="The ends of each point's error bars, box or task."
    )
    problems: tuple[str, ...] = Field(default=(), description="The reading's, in the page's words.")
    statements: dict[str, tuple[str, str, str]] = Field(
        default_factory=dict, description="Each fact of a geometry diagram, as a part, a relation and a value."
    )


class Figures(Value):
    figures: tuple[Figure, ...]


class Shown(Value):
    file: FileId
    reading: Reading


class ImageRequest(Shown):
    view: Literal["picture", "redraw", "difference"] = "picture"


class PageRequest(Value):
    file: FileId
    page: int | None = Field(default=None, ge=1)
    figure: int | None = Field(default=None, ge=1, description="Which picture of an Office file.")


class Formats(Value):
    formats: tuple[Format, ...]


class Edited(Shown):
    """The reading is as it was first given, and the edits are all that were made since."""

    edits: tuple[AnyEdit, ...] = Field(default=(), max_length=MOST_EDITS)


class CorrectRequest(Edited):
    reviewed: bool = False
    prepare: bool = Field(default=False, description="Look at the picture now, so that the first edit is quick.")


class Corrected(Value):
    figure: Figure
    unused: dict[int, str] = Field(default_factory=dict, description="Why an edit was not used, by its index.")


class AlikeRequest(Edited):
    at: Point
    mark: Plotted


class RouteRequest(Edited):
    source: str
    target: str


class Route(Value):
    path: Polyline = Field(description="Empty if no ink joins the two nodes.")


class ExportRequest(Shown):
    format: str = Field(max_length=40)


class Question(Shown):
    question: str = Field(max_length=2000)


class Step(Value):
    text: str
    note: str = Field(description="Its theorem, or what its checks found.")
    status: Literal["passed", "unverified", "failed"]
    tokens: tuple[str, ...] = Field(description="Of the parts that it names.")
    outline: tuple[Polyline, ...] = Field(default=(), description="Of what else it names, such as arcs.")


class Reply(Value):
    answer: str = Field(description="Empty if there is none.")
    by: str = Field(description="`solver`, or the model's name.")
    status: Literal["passed", "unverified", "failed"]
    steps: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()
    path: Polyline = Field(default=(), description="Through a maze.")


class Trouble(Value):
    code: str
    message: str
