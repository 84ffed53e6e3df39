"""A chart: its numbers, and all the calibration and layout needed to draw it again without the picture.

`x` is always the category or the independent variable and `y` the value, so the x axis of horizontal bars is vertical.
"""

from __future__ import annotations

import math
from bisect import bisect
from datetime import datetime, time, timedelta
from typing import Literal, Self

from pydantic import Field, model_validator

from derender.kinds.base import Structure
from derender.scene.base import Box, Colour, Point, Value
from derender.scene.shapes import Length

ChartType = Literal[
    "bar", "histogram", "line", "area", "scatter", "pie", "box", "combination", "gantt", "floating", "heatmap"
]
Mark = Literal["bar", "line", "area", "scatter", "pie", "box", "cell"]
Marker = Literal[
    "circle", "square", "diamond", "triangle", "triangle_down", "triangle_left", "triangle_right",
    "plus", "cross", "star",
]  # fmt: skip
Role = Literal["data", "fit", "reference", "individual"]
Scale = Literal["linear", "log", "date", "category"]
Side = Literal["left", "right", "top", "bottom"]
Basis = Literal["printed", "measured", "both", "file", "typed"]
Origin = Literal["picture", "model", "user", "file"]
ErrorMeaning = Literal["unknown", "sd", "se", "ci", "range", "iqr"]
Average = Literal["unknown", "mean", "median", "geometric_mean"]

EPOCH = datetime(1970, 1, 1)
FIRST_DAY, LAST_DAY = (datetime.min - EPOCH).days, (datetime.max - EPOCH).days  # of the calendar


def to_days(iso: str) -> float:
    """An ISO date or time as a date axis counts it: in days since 1970. An axis has no time zone, so none counts."""
    return (datetime.fromisoformat(iso).replace(tzinfo=None) - EPOCH) / timedelta(days=1)


def to_iso(days: float, *, timed: bool = False) -> str:
    """The nearest day, or the nearest minute if `timed`."""
    days = min(max(days, FIRST_DAY), LAST_DAY)
    if timed:
        return (EPOCH + timedelta(minutes=round(days * 24 * 60))).isoformat(timespec="minutes")
    return (EPOCH + timedelta(days=round(days))).date().isoformat()


def to_clock(hours: float, *, seconds: bool = False) -> str:
    """The time of day, to the nearest minute or second."""
    moment = EPOCH + (
        timedelta(seconds=round(hours % 24 * 3600)) if seconds else timedelta(minutes=round(hours % 24 * 60))
    )
    return moment.time().isoformat("seconds" if seconds else "minutes")


def _is_date(text: str) -> bool:
    try:
        to_days(text)
    except ValueError:
        return False
    return True


def _point(at: Point, by: Point) -> Point:
    return at[0] + by[0], at[1] + by[1]


def _box(box: Box | None, by: Point) -> Box | None:
    return box and (*_point(box[:2], by), *_point(box[2:], by))


class Element(Value):
    id: str = ""
    ink: tuple[str, ...] = Field(default=(), description="The ids of the scene's shapes and texts that show it.")
    origin: Origin = "picture"


class Tick(Element):
    at: float = Field(description="Its pixel: x on a horizontal axis, y on a vertical one.")
    label: str = Field(default="", description="As it is printed.")
    value: float | None = Field(default=None, description="Null for a category, and for a label that was outvoted.")


class Axis(Element):
    role: Literal["x", "y"]
    side: Side = Field(description="Where its labels are. Top and bottom axes are horizontal.")
    scale: Scale
    title: str = ""
    unit: str = Field(default="", description="What its labels print beside the number, such as % or $.")
    multiplier: float = Field(default=1, description="A factor printed at its end. All values already include it.")
    ticks: tuple[Tick, ...] = ()
    calibration: tuple[tuple[float, float], ...] = Field(
        default=(),
        description="Pairs of a pixel and its value, by rising pixel: two, more on a broken or uneven axis, and none "
        "for categories. Dates count days since 1970.",
    )
    residual: Length = Field(default=0, description="How far the ticks lie from the calibration, in pixels (RMS).")
    drawn: bool = Field(default=True, description="False where printed values or a scale bar stand in for an axis.")
    clock: bool = Field(default=False, description="Whether it counts hours, and its labels are times of day.")
    breaks: tuple[tuple[float, float], ...] = Field(
        default=(), description="The stretches of a broken axis that have no scale, each as two pixels."
    )
    scale_bar: Box | None = Field(default=None, description="Values then count from the first point.")

    @model_validator(mode="after")
    def _calibrated(self) -> Self:
        steps = list(zip(self.calibration, self.calibration[1:], strict=False))
        if self.scale != "category" and not steps:
            raise ValueError("an axis of numbers or dates needs two points of calibration")
        if any(a[0] >= b[0] or a[1] == b[1] for a, b in steps):
            raise ValueError("a calibration's pixels must rise, and its values differ")
        if self.scale == "log" and not all(self.holds(value) for _, value in self.calibration):
            raise ValueError("a log axis has positive values only, or negative ones only")
        return self

    @property
    def horizontal(self) -> bool:
        return self.side in ("top", "bottom")

    @property
    def sign(self) -> int:
        """-1 for a log axis of negative numbers."""
        return -1 if self.scale == "log" and self.calibration[0][1] < 0 else 1

    @property
    def writes_times(self) -> bool:
        """Whether it is a clock that goes round no more than once. On a longer one, points have hours."""
        return self.clock and abs(self.calibration[-1][1] - self.calibration[0][1]) <= 24

    def holds(self, value: float) -> bool:
        """Whether a number has a place on it."""
        return self.scale != "log" or self.sign * value > 0

    def value_at(self, pixel: float) -> float:
        """Not for categories."""
        value = _interpolate(pixel, self._knots())
        return self.sign * 10 ** min(value, 300) if self.scale == "log" else value

    def number_of(self, value: float | str, near: Point | None = None) -> float:
        """An ISO date in days, or a time of day in hours: on the day that is `near` a place, or else the first."""
        if not isinstance(value, str) or not self.clock:
            return to_days(value) if isinstance(value, str) else value
        clock, (first, last) = time.fromisoformat(value), (self.calibration[0][1], self.calibration[-1][1])
        hours = clock.hour + clock.minute / 60 + clock.second / 3600
        wanted = self.value_at(near[not self.horizontal]) if near else min((first + last) / 2, min(first, last) + 11.5)
        return hours + 24 * round((wanted - hours) / 24)

    def pixel_of(self, value: float | str, near: Point | None = None) -> float:
        """The pixel of a number, a date, a time of day or a category's label. Raises ValueError if it has none."""
        if self.scale == "category":
            return self.ticks[[tick.label for tick in self.ticks].index(str(value))].at
        number = self.number_of(value, near)
        number = math.log10(self.sign * number) if self.scale == "log" else number
        return _interpolate(number, sorted((known, pixel) for pixel, known in self._knots()))

    def _knots(self) -> list[Point]:
        return [(pixel, math.log10(abs(value)) if self.scale == "log" else value) for pixel, value in self.calibration]

    def moved(self, by: Point) -> Self:
        step = by[0] if self.horizontal else by[1]
        ticks = tuple(tick.model_copy(update={"at": tick.at + step}) for tick in self.ticks)
        calibration = tuple((pixel + step, value) for pixel, value in self.calibration)
        breaks = tuple((start + step, end + step) for start, end in self.breaks)
        places = {"ticks": ticks, "calibration": calibration, "breaks": breaks, "scale_bar": _box(self.scale_bar, by)}
        return self.model_copy(update=places)


def _interpolate(at: float, knots: list[Point]) -> float:
    """Piecewise linear, and carried on beyond the ends."""
    index = min(max(bisect([known for known, _ in knots], at), 1), len(knots) - 1)
    (a, low), (b, high) = knots[index - 1], knots[index]
    return low + (at - a) * (high - low) / (b - a)


class Datum(Element):
    """One bar, marker, vertex, box or slice. A stacked part has its own value, and a box's `y` is its median."""

    x: float | str = Field(description="A number, an ISO date or time, or a category's text. A bin's is its centre.")
    y: float | None = Field(description="Null where there is a mark but no scale to measure it by.")
    error: Length = Field(default=0, description="How far the true y may lie from `y`. 0 for a printed value.")
    x_error: Length = Field(default=0, description="The same for x; in days for a date.")
    basis: Basis = "measured"
    printed: str = Field(default="", description="The text that gives its value in the picture.")
    low: float | None = Field(default=None, description="The lower end of its error bar or whisker.")
    high: float | None = None
    x_low: float | None = Field(default=None, description="The lower end of its error bar in x, or of its bin.")
    x_high: float | None = None
    q1: float | None = Field(default=None, description="A box's lower quartile.")
    q3: float | None = None
    outliers: tuple[float, ...] = Field(default=(), description="Points beyond a box's whiskers.")
    start: float | str | None = Field(
        default=None, description="Where a floating bar or a task starts; `y` is `end` less this."
    )
    end: float | str | None = Field(default=None, description="Where its bar ends. A milestone ends where it starts.")
    at: Point = Field(default=(0, 0), description="The pixel of a marker, a bar's end, a median, or a slice's middle.")
    box: Box | None = Field(default=None, description="The rectangle of a bar or a box.")
    size: Length = Field(default=0, description="Its marker's width in pixels, where that is not its series'.")
    magnitude: float | None = Field(default=None, description="What a bubble's size stands for, by the legend.")
    magnitude_error: Length = 0
    weight: float | None = Field(default=None, description="A study's, as a forest plot prints it.")
    subgroup: str = Field(default="", description="The heading that its row is under, in a forest plot.")
    pooled: bool = Field(default=False, description="Whether it is a forest plot's summary of other rows.")
    offset: Length = Field(default=0, description="How far a slice is drawn out of its pie, in pixels.")
    arc: tuple[float, float] | None = Field(default=None, description="A slice's start and its sweep, clockwise.")
    color: Colour | None = Field(default=None, description="Where it is not its series' colour.")
    hidden: bool = Field(default=False, description="Whether other marks cover so much of it that it is a guess.")
    gap: bool = Field(default=False, description="Whether its line breaks off before it.")
    n: int | None = Field(default=None, ge=1, description="The size of its group, where that is known.")
    n_basis: Literal["caption", "dots", "both", "user"] | None = Field(default=None, description="Where `n` is from.")
    dots: int | None = Field(default=None, ge=1, description="How many observations were found over it.")
    dots_agree: bool | None = Field(
        default=None, description="Whether they give its value, and its error bar if the meaning of that is known."
    )

    def tip(self, disc: Disc) -> Disc:
        """The pie as its slice has it, which may be drawn out."""
        start, sweep = self.arc or (0, 0)
        turn = math.radians(start + sweep / 2)
        return disc.model_copy(
            update={"center": _point(disc.center, (self.offset * math.cos(turn), self.offset * math.sin(turn)))}
        )

    def moved(self, by: Point) -> Self:
        return self.model_copy(update={"at": _point(self.at, by), "box": _box(self.box, by)})


class Style(Value):
    color: Colour = (0, 0, 0)
    edge: Colour | None = Field(default=None, description="The outline of a bar, a box or a marker.")
    line_width: Length = 0
    dash: tuple[Length, ...] = Field(default=(), description="Lengths of ink and of gaps, in turn.")
    marker: Marker | None = None
    marker_size: Length = Field(default=0, description="Its width.")
    hollow: bool = False
    hatched: bool = False


class Series(Element):
    name: str = ""
    mark: Mark
    role: Role = Field(
        default="data",
        description="`fit` is a trend or a model through data that is also shown, `reference` a threshold or a line of "
        "no effect, and `individual` the observations that are drawn over a bar, a box or a mean.",
    )
    x_axis: str = Field(default="", description="An axis's id. Empty for a pie.")
    y_axis: str = ""
    points: tuple[Datum, ...] = Field(default=(), description="In the order of the axis, or of a line's path.")
    style: Style = Field(default_factory=Style)
    stacked: bool = Field(default=False, description="Whether it is part of a stack, whose series are listed upwards.")
    smooth: bool = Field(default=False, description="Whether the points only sample a curve.")
    closed: bool = Field(default=False, description="Whether the line is a loop.")
    band: bool = Field(default=False, description="Whether `low` and `high` are the edges of a band, not error bars.")
    error_bars: ErrorMeaning = Field(default="unknown", description="What `low` and `high` mean.")
    ci_level: float | None = Field(default=None, gt=0, lt=100, description="Of a confidence interval, in per cent.")
    average: Average = Field(default="unknown", description="What `y` is of its group.")
    stated: tuple[str, ...] = Field(
        default=(), description="The caption's words on its average, error bars and n, also where they settle nothing."
    )
    swatch: Box | None = Field(default=None, description="Its sample in the legend.")
    censored: tuple[float, ...] = Field(default=(), description="The times of the marks on a survival curve.")

    def moved(self, by: Point) -> Self:
        points = tuple(point.moved(by) for point in self.points)
        return self.model_copy(update={"points": points, "swatch": _box(self.swatch, by)})


class RiskRow(Element):
    """A row of the table of numbers at risk under a Kaplan-Meier plot."""

    name: str = Field(default="", description="As it is printed.")
    series: str = Field(default="", description="The id of its curve. Empty if neither name nor colour says which.")
    counts: tuple[tuple[float, int], ...] = Field(description="Pairs of a time and the number at risk then.")


class Annotation(Element):
    """A significance mark, such as `**`, `ns` or `P = 0.03`."""

    text: str
    box: Box
    groups: tuple[tuple[str, ...], ...] = Field(
        default=(),
        description="The ids of the points at each end of its bracket, or of those that it stands over. "
        "Empty where that is not clear.",
    )

    def moved(self, by: Point) -> Self:
        return self.model_copy(update={"box": _box(self.box, by)})


class Disc(Value):
    """A pie's place. It is an ellipse where the picture was stretched, and a slice's angles are those of the circle."""

    center: Point
    radii: tuple[Length, Length] = Field(description="Along x and y.")
    hole: float = Field(default=0, ge=0, lt=1, description="A donut's inner radius, as a share of the outer.")


class ColorBar(Value):
    """A heat map's. Its scale is the axis of values."""

    box: Box
    colors: tuple[Colour, ...] = Field(description="In even steps, from its left or its top.")


class SizeKey(Element):
    """A disc in a bubble chart's legend."""

    value: float
    at: Point
    size: Length


class Chart(Structure):
    type: ChartType
    title: str = ""
    axes: tuple[Axis, ...] = ()
    series: tuple[Series, ...] = ()
    frame: Box = Field(default=(0, 0, 0, 0), description="The plot area.")
    disc: Disc | None = None
    color_bar: ColorBar | None = None
    size_keys: tuple[SizeKey, ...] = ()
    violins: tuple[Box, ...] = Field(default=(), description="Round each, whose median or box is a point.")
    unit: str = Field(default="", description="Of a pie's values: % where they are measured or printed as shares.")
    legend_title: str = ""
    at_risk: tuple[RiskRow, ...] = ()
    annotations: tuple[Annotation, ...] = ()

    @model_validator(mode="after")
    def _axes_exist(self) -> Self:
        known = {"", *(axis.id for axis in self.axes)}
        if missing := {name for one in self.series for name in (one.x_axis, one.y_axis)} - known:
            raise ValueError(f"there is no axis {min(missing)!r}")
        return self

    def frame_of(self, axis: Axis) -> Box:
        """The box that an axis runs along."""
        return self.color_bar.box if self.color_bar and axis.role == "y" else self.frame

    def vet(self) -> None:
        if self.color_bar and len(self.axes) != 3:
            raise ValueError("a heat map has an axis each for its rows, its values and its columns")
        for series in self.series:
            scale = axis.scale if (axis := self.axis(series.x_axis)) else "category"
            for point in series.points:
                for value in (point.start, point.end, None if scale == "category" else point.x):
                    if isinstance(value, str) and not _is_date(f"1970-01-01T{value}" if axis and axis.clock else value):
                        raise ValueError(f"{value[:40]!r} is neither a number nor an ISO date, and is no category")

    @property
    def data(self) -> Self:
        """The chart with only its series of data."""
        return self.model_copy(update={"series": tuple(one for one in self.series if one.role == "data")})

    def axis(self, id: str) -> Axis | None:
        return next((axis for axis in self.axes if axis.id == id), None)

    def moved(self, by: Point) -> Self:
        disc = self.disc and self.disc.model_copy(update={"center": _point(self.disc.center, by)})
        axes, series = tuple(axis.moved(by) for axis in self.axes), tuple(one.moved(by) for one in self.series)
        places = {"frame": _box(self.frame, by), "annotations": tuple(one.moved(by) for one in self.annotations)}
        bar = self.color_bar and self.color_bar.model_copy(update={"box": _box(self.color_bar.box, by)})
        keys = tuple(key.model_copy(update={"at": _point(key.at, by)}) for key in self.size_keys)
        legends = {"color_bar": bar, "size_keys": keys, "violins": tuple(_box(box, by) for box in self.violins)}
        return self.model_copy(update={"axes": axes, "series": series, "disc": disc} | places | legends)
