"""An axis as the structure has it, together with what measuring against it needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from derender.kinds.chart.axes.categories import Category
from derender.kinds.chart.axes.notes import axis_title, find_factor
from derender.kinds.chart.axes.rulers import Ruler
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.page import HINTED, joined
from derender.kinds.chart.structure import Axis, Side, Tick
from derender.scene.base import Box
from derender.scene.boxes import bounds, middle
from derender.scene.model import Text


@dataclass(frozen=True, eq=False)
class Gauge:
    axis: Axis
    doubt: float = 0.0  # px by which its calibration may be out
    colours: tuple[tuple[int, int, int], ...] = ()  # of its title and its labels

    def error(self, at: float, pixels: float) -> float:
        """What some pixels are worth at a place."""
        return abs(self.axis.value_at(at + pixels) - self.axis.value_at(at - pixels)) / 2


def side_of(gutter: Box, frame: Box, horizontal: bool) -> Side:
    after = middle(gutter, not horizontal) > middle(frame, not horizontal)
    return ("top", "bottom")[after] if horizontal else ("left", "right")[after]


def number_gauge(ledger: Ledger, ruler: Ruler, frame: Box, role: Literal["x", "y"], name: str) -> Gauge:
    ledger.take(ruler.texts)
    factor, offset, notes = 1.0, 0.0, []
    if ruler.texts and ruler.origin == "picture" and (found := find_factor(ruler, frame, ledger.free)):
        notes, factor, offset = [found[0]], found[1], found[2]

    def meant(value: float) -> float:
        return float(f"{value * factor + offset:.14g}")

    ticks = [
        _tick(
            ledger,
            f"{name}.{k}",
            stop.at,
            [stop.text] if stop.text else [],
            None if stop.value is None else meant(stop.value),
        )
        for k, stop in enumerate(ruler.stops, 1)
    ]
    known = [(round(stop.at, 3), meant(stop.value)) for stop in ruler.stops if stop.value is not None]
    known = known if ruler.uneven else [known[0], known[-1]]
    ink = ledger.take([*notes, *(ruler.ignored if ruler.bar else ())])
    title = (
        axis_title(ledger.page, ledger.free, ruler.gutter, frame, ruler.horizontal)
        if ruler.texts and not ruler.bar
        else []
    )
    axis = Axis(
        id=name,
        ink=ink + ledger.take(title),
        origin=ruler.origin,
        role=role,
        side=side_of(ruler.gutter, frame, ruler.horizontal),
        scale="date" if ruler.dated else "log" if ruler.line.log else "linear",
        title=joined(title),
        unit="h" if ruler.clock and (role == "y" or abs(known[-1][1] - known[0][1]) > 24) else ruler.unit,
        clock=ruler.clock,
        multiplier=factor,
        ticks=tuple(ticks) if ruler.drawn else (),
        calibration=tuple([(round(at, 3), meant(value)) for at, value in ruler.knots] or known),
        breaks=ruler.breaks,
        scale_bar=ruler.bar,
        residual=round(ruler.residual, 2),
        drawn=ruler.drawn,
    )
    colours = [text.color for text in (*title[:1], *ruler.texts[:1])]
    return Gauge(axis, ruler.doubt, tuple(colours))


def category_gauge(ledger: Ledger, categories: Sequence[Category], frame: Box, horizontal: bool, size: float) -> Gauge:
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
    return Gauge(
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
