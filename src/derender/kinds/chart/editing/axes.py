"""Axes as a user gives them: scales from clicked ticks, and categories for new marks."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from pydantic import ValidationError

from derender.kinds.chart.edits import KnownTick
from derender.kinds.chart.formats.tables import show
from derender.kinds.chart.hints import MOST_VALUE, AxisHint, TickHint
from derender.kinds.chart.structure import Axis, Scale, Side, Tick, to_days
from derender.scene.base import Box
from derender.scene.boxes import bounds, middle, span
from derender.scene.model import Text

ON_SCALE_PX = 2.0  # from where a scale puts a value, within which a tick is on it
GUTTER = 3.0  # text heights from the plot's edge, within which labels start
LEADING = 0.55  # text heights, which part the lines of one label at most


def to_number(value: float | str, scale: Scale) -> float:
    """A typed value as its axis counts it. Raises ValueError."""
    if scale == "date":
        try:
            return to_days(str(value).strip())
        except ValueError:
            raise ValueError(f'"{show(value)}" is no date. Write it as 2024-03-31.') from None
    try:
        number = float(value.replace("−", "-") if isinstance(value, str) else value)
    except ValueError:
        raise ValueError(f'"{value}" is no number. Write it as 1234.5 or 1.2e3.') from None
    if not abs(number) < MOST_VALUE:
        raise ValueError(f"A value must be under {MOST_VALUE:g}.")
    return number


def calibration_of(ticks: Sequence[KnownTick], side: Side, scale: Scale) -> tuple[tuple[float, float], ...]:
    """Ticks that lie on one scale are fitted together, and any others make a broken axis. Raises ValueError."""
    pairs = sorted((tick.at[side in ("left", "right")], to_number(tick.value, scale)) for tick in ticks)
    if len(pairs) < 2:
        raise ValueError("An axis needs two ticks.")
    try:
        known = tuple(TickHint(at=at, value=value) for at, value in pairs)
        AxisHint(side=side, scale="log" if scale == "log" else "linear", ticks=known)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise ValueError(f"These ticks make no scale: {reason}.") from None
    pixels, values = np.array(pairs).T
    if len(pairs) > 2:
        steps = np.log10(values) if scale == "log" else values
        shares = (steps - steps[0]) / (steps[-1] - steps[0])
        fitted = np.polyval(np.polyfit(shares, pixels, 1), shares).round(3)
        if np.abs(fitted - pixels).max() < ON_SCALE_PX:
            return (float(fitted[0]), pairs[0][1]), (float(fitted[-1]), pairs[-1][1])
    return tuple(pairs)


def is_on_scale(axis: Axis, at: float, value: float) -> bool:
    return axis.holds(value) and abs(axis.pixel_of(value) - at) < ON_SCALE_PX


def labels_along(axis: Axis, frame: Box, texts: Sequence[Text]) -> list[Tick]:
    """The texts in the first row beside the plot, each with the lines that it wraps onto, as categories with no id."""
    low, high = span(frame, not axis.horizontal)

    def gap(text: Text) -> float:
        start, end = span(text.box, not axis.horizontal)
        return low - end if axis.side in ("left", "top") else start - high

    first, last = span(frame, axis.horizontal)
    near = [
        text
        for text in texts
        if text.text and -0.5 < gap(text) / text.height < GUTTER and first < middle(text.box, axis.horizontal) < last
    ]
    least = min(map(gap, near), default=0)
    row = (text for text in near if gap(text) < least + 0.7 * text.height)
    labels = [_wrapped(text, texts) if axis.side == "bottom" else [text] for text in row]
    return [
        Tick(
            at=round(middle(bounds(line.box for line in lines), axis.horizontal), 2),
            label=" ".join(line.text for line in lines),
            ink=tuple(line.id for line in lines),
        )
        for lines in labels
    ]


def _wrapped(first: Text, texts: Sequence[Text]) -> list[Text]:
    """A text, and those that lie close under it about the same middle."""
    lines = [first]
    for text in sorted(texts, key=lambda one: one.box[1]):
        last = lines[-1]
        centred = abs(text.center[0] - last.center[0]) < 0.5 * last.height
        if centred and -0.3 < (text.box[1] - last.box[3]) / last.height < LEADING:
            lines.append(text)
    return lines


def category_at(at: float, axis: Axis, labels: Sequence[Tick], taken: Sequence[Tick]) -> Tick:
    """The nearest category or spare label, or else a new category. One that is new has no id yet."""
    ticks = sorted([*axis.ticks, *labels], key=lambda tick: tick.at)
    pitch = float(np.median(np.diff([tick.at for tick in ticks]))) if len(ticks) > 1 else math.inf
    nearest = min(ticks, key=lambda tick: abs(tick.at - at), default=None)
    if nearest is None or nearest in taken or abs(nearest.at - at) > 0.6 * pitch:
        return Tick(at=round(at, 2), origin="user")
    return nearest
