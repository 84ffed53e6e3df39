"""The shapes that a scene is made of. A stroke's geometry is its centre line."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer, model_validator

from derender.scene.base import Box, Colour, Point, Value

Length = Annotated[float, Field(ge=0)]
# One point is a straight step to it; three are a cubic Bézier's two handles and its end.
# It is saved as a plain tuple, since pydantic warns at every member of a union of tuples that has another length.
Step = Annotated[tuple[Point] | tuple[Point, Point, Point], PlainSerializer(tuple, return_type=tuple[Point, ...])]


class Spline(Value):
    """Straight and curved steps, one after another."""

    start: Point
    steps: tuple[Step, ...] = Field(min_length=1)


class End(Value):
    """A mark on the end of a line, in the line's colour. An arrow's tip, or a dot's centre, is the line's end."""

    type: Literal["arrow", "open_arrow", "dot"]
    length: Length
    width: Length


class Measures(Value):
    """What a reader of the output would otherwise have to work out. Lengths are pixels and angles degrees."""

    fill_name: str = ""
    stroke_name: str = ""
    area: float | None = None
    length: float | None = Field(default=None, description="Of a line, or round a closed shape.")
    sides: tuple[float, ...] = Field(default=(), description="From each vertex to the next.")
    angles: tuple[float, ...] = Field(
        default=(), description="Inside each corner of a polygon, or at each bend of a path."
    )
    direction: float | None = Field(default=None, description="Of a segment, from its first vertex to its second.")


class Painted(Value):
    """What all shapes have. `id`, `name`, `box` and `measures` follow from the rest; `compose` fills them in."""

    id: str = ""
    type: str
    name: str = ""
    box: Box = (0, 0, 0, 0)
    fill: Colour | None = None
    stroke: Colour | None = None
    line_width: Length = 0
    dash: tuple[Length, Length] | None = Field(
        default=None, description="The length of a dash, and of the gap after it."
    )
    dash_offset: float = Field(default=0, description="How far into the pattern the outline starts.")
    cap: Literal["butt", "round"] = "butt"
    join: Literal["miter", "round"] = "miter"
    error: Length = Field(default=0, description="How far the fitted outline may lie from the true one, in pixels.")
    measures: Measures | None = None


class Circle(Painted):
    type: Literal["circle"] = "circle"
    center: Point
    radius: Length


class Ellipse(Painted):
    type: Literal["ellipse"] = "ellipse"
    center: Point
    radii: tuple[Length, Length] = Field(description="The semi-major and semi-minor axes.")
    rotation: float = Field(default=0, description="The direction of the major axis.")


class Arc(Painted):
    """Part of a circle, clockwise on screen from `start` through `sweep`. A sector is closed by its two radii."""

    type: Literal["arc", "sector"]
    center: Point
    radius: Length
    start: float
    sweep: float = Field(gt=0, le=360)
    ends: tuple[End | None, End | None] = (None, None)


class Polygon(Painted):
    """A closed shape with straight sides, clockwise on screen. The first vertex is not repeated."""

    type: Literal["rectangle", "triangle", "polygon"]
    vertices: tuple[Point, ...] = Field(min_length=3)
    corner_radius: Length = Field(
        default=0, description="Of a rectangle's rounded corners; the vertices are the sharp ones."
    )


class Line(Painted):
    """An open line: a `segment` has two vertices, and a `path` bends."""

    type: Literal["segment", "path"]
    vertices: tuple[Point, ...] = Field(min_length=2)
    ends: tuple[End | None, End | None] = (None, None)


class Curve(Painted):
    """A stroke that is no simpler shape."""

    type: Literal["curve"] = "curve"
    spline: Spline
    closed: bool = False
    ends: tuple[End | None, End | None] = (None, None)


class Grid(Painted):
    """A ruled lattice of `rows` by `columns` cells, turned by `rotation` about its top left corner, `origin`."""

    type: Literal["grid"] = "grid"
    rows: int = Field(ge=1)
    columns: int = Field(ge=1)
    origin: Point
    rotation: float = 0
    row_lines: tuple[float, ...] = Field(min_length=2, description="Each rule's distance below the origin.")
    column_lines: tuple[float, ...] = Field(min_length=2, description="Each rule's distance right of the origin.")


class Network(Painted):
    """Straight lines that branch. An edge is two indices into `vertices`."""

    type: Literal["network"] = "network"
    vertices: tuple[Point, ...] = Field(min_length=2)
    edges: tuple[tuple[int, int], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _joined(self) -> Self:
        if min(map(min, self.edges)) < 0 or max(map(max, self.edges)) >= len(self.vertices):
            raise ValueError("an edge ends at no vertex")
        return self


class Region(Painted):
    """A free outline: closed splines, filled by the even-odd rule."""

    type: Literal["region"] = "region"
    outlines: tuple[Spline, ...] = Field(min_length=1)


Shape = Annotated[
    Circle | Ellipse | Arc | Polygon | Line | Curve | Grid | Network | Region, Field(discriminator="type")
]
