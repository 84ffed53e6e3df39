"""A geometry diagram. Positions give order and incidence only; every measure is a fact."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field

from derender.kinds.base import Structure
from derender.kinds.geometry.forms import parse_form
from derender.scene.base import Box, Point, Value

Origin = Literal["picture", "model", "user"]
POINT_NAME = r"^[A-Z][0-9]*'*$"


class NamedPoint(Value):
    name: str = Field(pattern=POINT_NAME)
    at: Point
    printed: bool = Field(default=True, description="False if the name was made up.")
    ink: tuple[str, ...] = ()


class Round(Value):
    """A circle, whole or in part."""

    center: str
    radius: float = Field(gt=0, description="In pixels.")
    points: tuple[str, ...] = ()
    arcs: tuple[tuple[str, str], ...] = Field(
        default=(), description="Its drawn parts, clockwise on screen; none if it is whole."
    )
    ink: tuple[str, ...] = ()


class Fact(Value):
    """What one label or mark states, as an Inter-GPS logic form such as `Equals(LengthOf(Line(A, B)), 2x+1)`."""

    id: str
    form: str
    alternatives: tuple[str, ...] = Field(
        default=(), description="Other things that it may state, the likeliest first."
    )
    box: Box | None = None
    ink: tuple[str, ...] = ()
    origin: Origin = "picture"


class Side(Value):
    """One stretch of a boundary, from `start` to the next side's start. An arc that is alone is a whole circle."""

    start: str = ""
    center: str = Field(default="", description="The centre of its circle; empty if it is straight.")
    clockwise: bool = Field(default=True, description="The way that an arc turns on screen.")


class Shade(Value):
    """One shaded region. Its boundary and each hole run clockwise on screen."""

    boundary: tuple[Side, ...] = Field(min_length=1)
    holes: tuple[tuple[Side, ...], ...] = ()
    color: str = ""
    ink: tuple[str, ...] = ()


class Geometry(Structure):
    points: tuple[NamedPoint, ...] = ()
    lines: tuple[tuple[str, ...], ...] = Field(default=(), description="The points along each straight line, in order.")
    circles: tuple[Round, ...] = ()
    facts: tuple[Fact, ...] = ()
    dashed: tuple[tuple[str, str], ...] = Field(default=(), description="The ends of each dashed stretch of a line.")
    line_names: dict[str, tuple[str, str]] = Field(default_factory=dict, description="Two points of each named line.")
    shaded: tuple[Shade, ...] = ()
    unit: str = Field(default="", description="Of the lengths in the facts, such as cm; empty if no label has one.")

    def vet(self) -> None:
        if any(len(line) < 2 for line in self.lines):
            raise ValueError("a line needs two points")
        rows = [*self.lines, *self.dashed, *self.line_names.values()]
        rows += [row for circle in self.circles for row in ((circle.center, *circle.points), *circle.arcs)]
        for sides in (sides for shade in self.shaded for sides in (shade.boundary, *shade.holes)):
            if (not all(side.start for side in sides) and len(sides) > 1) or not sides:
                raise ValueError("a shaded region's boundary is a whole circle, or sides that each start at a point")
            rows += [(side.start or side.center, side.center or side.start) for side in sides]
        if unknown := {name for row in rows for name in row} - {point.name for point in self.points}:
            raise ValueError(f"there is no point {min(unknown)[:20]!r}")
        for form in (form for fact in self.facts for form in (fact.form, *fact.alternatives)):
            parse_form(form)

    def moved(self, by: Point) -> Self:
        dx, dy = by
        points = tuple(p.model_copy(update={"at": (p.at[0] + dx, p.at[1] + dy)}) for p in self.points)
        facts = tuple(
            f.model_copy(update={"box": (f.box[0] + dx, f.box[1] + dy, f.box[2] + dx, f.box[3] + dy)}) if f.box else f
            for f in self.facts
        )
        return self.model_copy(update={"points": points, "facts": facts})
