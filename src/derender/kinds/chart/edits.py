"""The edits of a chart. Places are pixels of the source picture."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

from derender.kinds.base import Hint
from derender.kinds.chart.structure import ErrorMeaning, Role, Scale, Side, Style
from derender.kinds.editing import Edit, ElementEdit, Words
from derender.scene.affects import Affects
from derender.scene.base import Box, Point
from derender.scene.shapes import Length

MOST_POINTS = 20_000  # in one edit
Handle = Literal["y", "low", "high", "x_low", "x_high", "q1", "q3", "start", "end"]
Plotted = Literal["bar", "line", "area", "scatter", "box"]


class _OfChart(ElementEdit):
    kind: ClassVar[str] = "chart"


class KnownTick(Hint):
    at: Point
    value: float | Words = Field(description="A number, or an ISO date.")


class Calibrate(_OfChart):
    """Gives an axis a new scale, by which its marks are measured again. Printed and typed values stay."""

    do: Literal["calibrate"] = "calibrate"
    id: str = Field(default="", description="Of the axis. With none, it is a new axis of values.")
    side: Side | None = Field(default=None, description="A new axis needs it.")
    scale: Scale = "linear"
    ticks: tuple[KnownTick, ...] = Field(default=(), max_length=50, description="Two, or more on a broken axis.")


class SetAxis(_OfChart):
    do: Literal["set_axis"] = "set_axis"
    title: Words | None = None
    unit: Words | None = None

    @property
    def affects(self) -> tuple[Affects, ...]:
        return ()


class SetTitle(Edit):
    kind: ClassVar[str] = "chart"
    do: Literal["set_title"] = "set_title"
    title: Words


class SetTick(_OfChart):
    """What a category is called, or what a tick's label says."""

    do: Literal["set_tick"] = "set_tick"
    label: Words


class MovePoint(_OfChart):
    """Puts a mark, or the end of its error bar or its box, at a place."""

    do: Literal["move_point"] = "move_point"
    part: Handle = "y"
    to: Point

    @property
    def affects(self) -> tuple[Affects, ...]:
        return "values", "coverage"


class SetValue(_OfChart):
    """A typed value. `spread` sets `low` and `high` at that distance from `y`, and null takes a part away."""

    do: Literal["set_value"] = "set_value"
    part: Handle | Literal["x", "n", "spread", "outliers", "magnitude"] = "y"
    value: float | Words | None

    @property
    def affects(self) -> tuple[Affects, ...]:
        return ("names",) if self.part == "x" and isinstance(self.value, str) else ("values", "coverage")


class AddPoints(_OfChart):
    """To the series `id`: the middles of markers, the vertices of a line, or the ends of bars."""

    do: Literal["add_points"] = "add_points"
    points: tuple[Point, ...] = Field(min_length=1, max_length=MOST_POINTS)

    @property
    def affects(self) -> tuple[Affects, ...]:
        return ("coverage",)


class AddSeries(Edit):
    kind: ClassVar[str] = "chart"
    do: Literal["add_series"] = "add_series"
    mark: Plotted
    name: Words = ""
    style: Style = Field(default_factory=Style)
    breadth: Length = Field(default=0, description="Of its bars or boxes, in pixels. By default that of the others.")
    stacked: bool = False
    smooth: bool = False
    points: tuple[Point, ...] = Field(min_length=1, max_length=MOST_POINTS)


class SetSeries(_OfChart):
    do: Literal["set_series"] = "set_series"
    name: Words | None = None
    role: Role | None = None
    mark: Literal["line", "scatter"] | None = Field(default=None, description="Whether a line joins its points.")
    error_bars: ErrorMeaning | None = None
    ci_level: float | None = Field(default=None, gt=0, lt=100)
    y_axis: str | None = Field(default=None, description="The id of the axis to measure it by.")

    @property
    def affects(self) -> tuple[Affects, ...]:
        """A name may be that of an entry of the legend which had no marks."""
        return ("names", "coverage") if self.name is not None else ()


class MoveToSeries(_OfChart):
    """A point, or all of a series' points, go to another series with the values that they have."""

    do: Literal["move_to_series"] = "move_to_series"
    series: str = Field(default="", description="Its id. With none, it is a new one.")


class DeleteMark(_OfChart):
    """A point, a series, or a category with its points."""

    do: Literal["delete_mark"] = "delete_mark"


class DeleteWithin(_OfChart):
    """The points of the series `id` that lie in a box."""

    do: Literal["delete_within"] = "delete_within"
    box: Box

    @property
    def affects(self) -> tuple[Affects, ...]:
        return ()


EDITS = (
    Calibrate, SetAxis, SetTitle, SetTick, MovePoint, SetValue, AddPoints, AddSeries, SetSeries, MoveToSeries,
    DeleteMark, DeleteWithin,
)  # fmt: skip
