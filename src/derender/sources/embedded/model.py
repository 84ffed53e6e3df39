"""What the parsers give. It is free of any one file format, and the kinds make their structures from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

from derender.scene.base import Box, Colour

Application = Literal["office", "drawio", "excalidraw"]
BLACK: Colour = 0, 0, 0


@dataclass(frozen=True)
class StoredAxis:
    role: Literal["x", "y"]
    side: Literal["left", "right", "top", "bottom"]
    scale: Literal["linear", "log", "date", "category"]
    title: str = ""
    unit: str = ""
    low: float | None = None  # the limits that its author has fixed. Dates count days since 1970
    high: float | None = None
    reverse: bool = False
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class StoredPoint:
    x: float  # on an axis of categories, and in a pie, the index of one
    y: float
    low: float | None = None
    high: float | None = None
    x_low: float | None = None
    x_high: float | None = None
    gap: bool = False  # whether its line breaks off before it
    base: float = 0  # where a stacked part starts
    colour: Colour | None = None


@dataclass(frozen=True)
class StoredSeries:
    name: str
    mark: Literal["bar", "line", "area", "scatter", "pie"]
    x_axis: int  # an index into the chart's axes
    y_axis: int
    points: tuple[StoredPoint, ...]
    colour: Colour = BLACK
    stacked: bool = False
    marked: bool = False  # whether a line has markers
    error_bars: Literal["unknown", "sd", "se"] = "unknown"


@dataclass(frozen=True)
class StoredChart:
    """A pie has one axis, which only names its slices."""

    kind: ClassVar[str] = "chart"
    title: str
    axes: tuple[StoredAxis, ...]
    series: tuple[StoredSeries, ...]
    hole: float = 0  # a donut's inner radius, as a share of the outer


@dataclass(frozen=True)
class StoredTable:
    kind: ClassVar[str] = "table"
    rows: tuple[tuple[str, ...], ...]  # all equally long
    spans: tuple[tuple[int, int, int, int], ...] = ()  # the row and column of merged cells, and how many of each


@dataclass(frozen=True)
class Label:
    lines: tuple[str, ...] = ()
    box: Box = (0, 0, 0, 0)  # about where it is written
    em: float = 12
    colour: Colour = BLACK

    @property
    def text(self) -> str:
        return " ".join(self.lines)


@dataclass(frozen=True)
class Vertex:
    """A shape, an icon, or a text on its own."""

    id: str
    box: Box
    shape: str  # a node's shape, or `icon`
    label: Label = Label()
    fill: Colour | None = None
    stroke: Colour | None = BLACK
    members: tuple[Label, ...] = ()  # the rows of a class or an entity


@dataclass(frozen=True)
class Terminal:
    """One end of a connector."""

    vertex: str | None  # that it is bound to
    at: complex | None  # where it is, unless the editor lets it float round its vertex
    mark: str = "none"
    label: Label = Label()  # a multiplicity


@dataclass(frozen=True)
class Connector:
    start: Terminal
    end: Terminal
    waypoints: tuple[complex, ...] = ()
    routing: Literal["straight", "orthogonal", "bezier", "spline"] = "straight"
    label: Label = Label()
    # Where the file places the label along the route, from 0 to 1. Its box is then about that place.
    label_share: float | None = None
    stroke: Colour = BLACK
    width: float = 1
    dashed: bool = False


@dataclass(frozen=True)
class StoredDiagram:
    """What shows of one page, in the editor's own units."""

    kind: ClassVar[str] = "graph"
    vertices: tuple[Vertex, ...]  # back to front
    connectors: tuple[Connector, ...]


@dataclass(frozen=True)
class Embedded:
    application: Application
    figures: tuple[StoredChart | StoredTable | StoredDiagram, ...]  # A picture shows one page of several.
    pictured: bool = False  # whether the file has a picture of it too. If not, its pixels are blank

    @property
    def kind(self) -> str:
        return self.figures[0].kind
