"""What a user knows about a chart. Positions are pixels of the source picture, so one set serves like charts."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from derender.kinds.base import Hint
from derender.kinds.base import TextHint as TextHint
from derender.kinds.chart.structure import ErrorMeaning, Mark, Side, to_days
from derender.scene.base import Box, Colour, Point
from derender.scene.boxes import gap_to

_PLACED = ("texts", "series", "points")

MOST_DRAFT_NUMBERS = 10_000
MOST_VALUE = 1e100  # its square must still be a float


class TickHint(Hint):
    at: float = Field(description="The tick's pixel: x on a top or bottom axis, y on a left or right one.")
    value: float | str = Field(description="A number, or an ISO date.")

    @field_validator("value")
    @classmethod
    def _number_or_date(cls, value: float | str) -> float | str:
        if not isinstance(value, str):
            return value
        if re.fullmatch(r"\s*[-+]?\d{1,7}(\.\d+)?\s*", value):  # 20200301 is a date
            return float(value)
        try:
            to_days(value)
        except ValueError as error:
            raise ValueError(f"{value!r} is neither a plain number nor an ISO date: {error}") from None
        return value

    @property
    def number(self) -> float:
        return to_days(self.value) if isinstance(self.value, str) else self.value


class AxisHint(Hint):
    """Two or more ticks replace the axis that the picture shows on that side. With none, only the scale is set."""

    side: Side
    scale: Literal["linear", "log", "date", "category"] | None = None
    ticks: tuple[TickHint, ...] = ()
    title: str | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        pixels, numbers = {tick.at for tick in self.ticks}, {tick.number for tick in self.ticks}
        if len(self.ticks) == 1 or not len(pixels) == len(numbers) == len(self.ticks):
            raise ValueError("an axis needs two or more ticks, at different pixels and with different values")
        dated = {isinstance(tick.value, str) for tick in self.ticks} | {
            self.scale == "date" for _ in self.ticks if self.scale
        }
        if len(dated) > 1:
            raise ValueError("an axis's ticks are all dates, on a date scale, or all numbers")
        ordered = sorted(self.ticks, key=lambda tick: tick.at)
        if any(b.at - a.at < 1 for a, b in pairwise(ordered)) or any(abs(number) > MOST_VALUE for number in numbers):
            raise ValueError(f"ticks must lie at least a pixel apart, and their values be under {MOST_VALUE:g}")
        if len({b.number > a.number for a, b in pairwise(ordered)}) > 1:
            raise ValueError("the values of an axis's ticks must all rise, or all fall, along it")
        if self.scale == "log" and any(number <= 0 for number in numbers):
            raise ValueError("a log axis has positive values only")
        if self.scale == "category" and self.ticks:
            raise ValueError("a category axis takes no ticks: correct its labels as texts")
        return self

    def moved(self, by: Point) -> Self:
        """A tick's place is one number, along its axis."""
        step = by[0] if self.side in ("top", "bottom") else by[1]
        ticks = tuple(TickHint(at=tick.at + step, value=tick.value) for tick in self.ticks)
        return self.model_copy(update={"ticks": ticks})


class SeriesHint(Hint):
    """The name of the series that has a mark or its legend sample nearest to `at`, or that is nearest to `color`."""

    name: str
    at: Point | None = None
    color: Colour | None = None

    @model_validator(mode="after")
    def _anchored(self) -> Self:
        if (self.at is None) == (self.color is None):
            raise ValueError("a series is picked by either `at` or `color`")
        return self


class PointHint(Hint):
    """The mark `at` a place is moved `to` another, or with no `to` deleted. With `add`, a like one is put there."""

    at: Point
    to: Point | None = None
    add: bool = False

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if self.add and self.to is None:
            raise ValueError("a point that is added needs `to`")
        return self


def usable_draft(text: str) -> str:
    """Raises ValueError, which says why it is no table of a chart."""
    from derender.sources.sheets import read_rows, to_number

    rows = read_rows(text) if text.strip() else []
    count = sum(any(to_number(cell, point) for point in ".,") for row in rows for cell in row.cells[1:])
    if text and not count:
        raise ValueError("it is no table of labels and numbers" if text.strip() else "it is empty")
    if count > MOST_DRAFT_NUMBERS:
        raise ValueError(f"it has over {MOST_DRAFT_NUMBERS:,} numbers")
    return text


class ChartHints(Hint):
    mark: Mark | None = Field(default=None, description="Look only for marks of this sort.")
    axes: tuple[AxisHint, ...] = ()
    texts: tuple[TextHint, ...] = ()
    series: tuple[SeriesHint, ...] = ()
    points: tuple[PointHint, ...] = Field(default=(), description="They are applied in order.")
    error_bars: ErrorMeaning = Field(default="unknown", description="What the error bars mean, as the caption says.")
    draft: Annotated[str, AfterValidator(usable_draft)] = Field(
        default="", description="A rough table of the chart, as CSV, Markdown or JSON, that says what to look for."
    )

    def within(self, box: Box) -> Self:
        """Without the hints that are for another panel."""
        placed = {
            name: tuple(hint for hint in getattr(self, name) if not (hint.at and gap_to(box, complex(*hint.at))))
            for name in _PLACED
        }
        return self.model_copy(update=placed)
