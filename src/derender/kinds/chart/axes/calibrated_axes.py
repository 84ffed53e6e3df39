"""An axis as the structure has it, together with what measuring against it needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from derender.kinds.chart.axes.axis_fits import AxisFit
from derender.kinds.chart.axes.categories import Category
from derender.kinds.chart.axes.notes import axis_title, find_factor
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.page import HINTED, joined
from derender.kinds.chart.structure import Axis, Side, Tick
from derender.scene.base import Box
from derender.scene.boxes import bounds, middle
from derender.scene.model import Text


@dataclass(frozen=True, eq=False)
class CalibratedAxis:
    axis: Axis
    doubt: float = 0.0  # px by which its calibration may be out
    colours: tuple[tuple[int, int, int], ...] = ()  # of its title and its labels

    def error(self, at: float, pixels: float) -> float:
        """What some pixels are worth at a place."""
        return abs(self.axis.value_at(at + pixels) - self.axis.value_at(at - pixels)) / 2


def side_of(gutter: Box, frame: Box, horizontal: bool) -> Side:
    after = middle(gutter, not horizontal) > middle(frame, not horizontal)
    return ("top", "bottom")[after] if horizontal else ("left", "right")[after]


def number_axis(ledger: Ledger, axis_fit: AxisFit, frame: Box, role: Literal["x", "y"], name: str) -> CalibratedAxis:
    ledger.take(axis_fit.texts)
    factor, offset, notes = 1.0, 0.0, []
    if axis_fit.texts and axis_fit.origin == "picture" and (found := find_factor(axis_fit, frame, ledger.free)):
        notes, factor, offset = [found[0]], found[1], found[2]

    def meant(value: float) -> float:
        return float(f"{value * factor + offset:.14g}")

    ticks = [
        _tick(
            ledger,
            f"{name}.{k}",
            tick.at,
            [tick.text] if tick.text else [],
            None if tick.value is None else meant(tick.value),
        )
        for k, tick in enumerate(axis_fit.ticks, 1)
    ]
    known = [(round(tick.at, 3), meant(tick.value)) for tick in axis_fit.ticks if tick.value is not None]
    known = known if axis_fit.uneven else [known[0], known[-1]]
    ink = ledger.take([*notes, *(axis_fit.ignored if axis_fit.bar else ())])
    title = (
        axis_title(ledger.page, ledger.free, axis_fit.gutter, frame, axis_fit.horizontal)
        if axis_fit.texts and not axis_fit.bar
        else []
    )
    axis = Axis(
        id=name,
        ink=ink + ledger.take(title),
        origin=axis_fit.origin,
        role=role,
        side=side_of(axis_fit.gutter, frame, axis_fit.horizontal),
        scale="date" if axis_fit.dated else "log" if axis_fit.line.log else "linear",
        title=joined(title),
        unit="h" if axis_fit.clock and (role == "y" or abs(known[-1][1] - known[0][1]) > 24) else axis_fit.unit,
        clock=axis_fit.clock,
        multiplier=factor,
        ticks=tuple(ticks) if axis_fit.drawn else (),
        calibration=tuple([(round(at, 3), meant(value)) for at, value in axis_fit.knots] or known),
        breaks=axis_fit.breaks,
        scale_bar=axis_fit.bar,
        residual=round(axis_fit.residual, 2),
        drawn=axis_fit.drawn,
    )
    colours = [text.color for text in (*title[:1], *axis_fit.texts[:1])]
    return CalibratedAxis(axis, axis_fit.doubt, tuple(colours))


def category_axis(
    ledger: Ledger, categories: Sequence[Category], frame: Box, horizontal: bool, size: float
) -> CalibratedAxis:
    ticks = [_tick(ledger, f"x.{k}", one.at, one.texts, None) for k, one in enumerate(categories, 1)]
    texts = [text for one in categories for text in one.texts]
    edge = (
        (frame[0], frame[3], frame[2], frame[3] + size)
        if horizontal
        else (frame[0] - size, frame[1], frame[0], frame[3])
    )
    gutter = bounds(text.box for text in texts) if texts else edge
    title = axis_title(ledger.page, ledger.free, gutter, frame, horizontal)
    side = side_of(gutter, frame, horizontal)
    return CalibratedAxis(
        Axis(
            id="x",
            ink=ledger.take(title),
            role="x",
            side=side,
            scale="category",
            title=joined(title),
            ticks=tuple(ticks),
        )
    )


def _tick(ledger: Ledger, name: str, at: float, texts: Sequence[Text], value: float | None) -> Tick:
    origin = "user" if any(text.id == HINTED for text in texts) else "picture"
    return Tick.model_validate(
        {
            "id": name,
            "ink": ledger.take(texts),
            "origin": origin,
            "at": round(at, 3),
            "label": joined(texts),
            "value": value,
        }
    )


def rounded(value: float, error: float) -> tuple[float, float]:
    """A value cut to the digits that its error allows, and the error widened by what was cut and rounded up.

    As the Particle Data Group does, an error that starts with 1, 2 or 3 keeps two digits, and any other keeps one.
    """
    if not (error > 0 and math.isfinite(error)):
        return value, 0.0
    digits = -math.floor(math.log10(error / 3.55))
    kept = round(value, digits) + 0.0
    return kept, round(math.ceil((error + abs(kept - value)) * 10.0**digits) / 10.0**digits, digits)
