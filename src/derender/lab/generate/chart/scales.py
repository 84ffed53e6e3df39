"""Axes with their ticks, and numbers as people print them."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from random import Random

import numpy as np

from derender.kinds.chart.structure import Scale, to_days

# For each way to print numbers, the powers of ten that a step between ticks may have. European steps
# avoid labels such as 30.000, which could mean thirty.
POWERS = {
    "plain": (-2, -1, 0, 0, 1, 1, 1, 2), "commas": (3, 4, 5), "european": (-2, -1, 6), "spaces": (3, 4),
    "percent": (0, 1), "currency": (1, 3, 4, 6), "words": (6, 8, 9), "multiplier": (-6, -4, 4, 5), "offset": (6, 7),
}  # fmt: skip
SUFFIXES = {
    "currency": ((1e6, "M"), (1e3, "k")),
    "words": ((1e12, " trillion"), (1e9, " billion"), (1e6, " million")),
}
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
BREAK = (0.55, 0.62)  # the part of a broken axis's length that its gap takes


@dataclass(frozen=True)
class Axis:
    """An axis. Categories lie at 0, 1, 2..., and dates count days since 1970."""

    scale: Scale
    ticks: tuple[float, ...]
    ends: tuple[float, float]
    names: tuple[str, ...] = ()  # of the ticks, where they are not numbers
    numbers: str = "plain"
    minus: str = "-"
    places: int = 0  # the decimal places that data on it keep
    gap: tuple[float, float] | None = None  # the values that a break leaves out

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names or tuple(map(self.write, self.ticks))

    def at(self, share: float) -> float:
        """The value that lies this far along, rounded as it would be printed."""
        low, high = self.ends
        if self.scale == "log":
            return float(f"{low * (high / low) ** share:.3g}")
        if self.gap:
            return round(float(np.interp(share, (0, *BREAK, 1), (low, *self.gap, high))), self.places)
        return round(low + share * (high - low), self.places) + 0.0

    def write(self, value: float) -> str:
        if self.numbers == "powers":
            return "10" + str(round(math.log10(value))).translate(SUPERSCRIPTS)
        size, suffix = next((s for s in SUFFIXES.get(self.numbers, ()) if abs(value) >= s[0]), (1, ""))
        text = f"{abs(value) / size:,.8f}".rstrip("0").rstrip(".")
        marks = {"commas": ",.", "european": ".,", "spaces": " ."}.get(self.numbers, ("", "."))
        text = text.translate({ord(","): marks[0], ord("."): marks[1]})
        before, after = {"percent": ("", "%"), "currency": ("$", "")}.get(self.numbers, ("", ""))
        return (self.minus if value < 0 else "") + before + text + suffix + after

    def write_value(self, value: float) -> str:
        return self.write(value) if self.scale != "log" else f"{value:.8f}".rstrip("0").rstrip(".")


def linear(rng: Random, features: Collection[str] = (), from_zero: bool = True) -> Axis:
    numbers = next((name for name in POWERS if name in features), "plain")
    power = rng.choice(POWERS[numbers])
    step, count = rng.choice((1, 2) if numbers == "percent" else (1, 2, 2.5, 5)) * 10.0**power, rng.randint(4, 7)
    first = 0 if from_zero else rng.choice((0, 0, 1, 2, 5))
    if "negative" in features:
        first = -rng.randint(1, count - 2)
    if "diverging" in features:
        first, count = -3, 6
    steps = (0, 1, 2, 3, 10, 11, 12) if "broken" in features else range(first, first + count + 1)
    ticks = tuple(float(f"{k * step:.10g}") for k in steps)
    gap = (3.3 * step, 9.72 * step) if "broken" in features else None
    minus = rng.choice("-−")
    return Axis("linear", ticks, (ticks[0], ticks[-1]), (), numbers, minus, 1 - power, gap)


def logarithmic(rng: Random) -> Axis:
    first = rng.randint(-3, 2)
    ticks = tuple(10.0**power for power in range(first, first + rng.randint(3, 5)))
    return Axis("log", ticks, (ticks[0], ticks[-1]), numbers=rng.choice(("powers", "powers", "plain")))


def categories(names: Collection[str]) -> Axis:
    return Axis("category", tuple(range(len(names))), (-0.5, len(names) - 0.5), tuple(names))


def dated(rng: Random) -> tuple[Axis, list[float]]:
    """An axis of dates, and the first of each month or quarter along it."""
    year, months = rng.randint(1995, 2024), rng.choice((1, 3))
    days = [date(year + k * months // 12, k * months % 12 + 1, 1) for k in range(rng.choice((13, 17, 21)))]
    worded = rng.random() < 0.6
    names = tuple(f"{MONTHS[day.month - 1]} {day.year}" if worded else day.isoformat() for day in days[::4])
    xs = [to_days(day.isoformat()) for day in days]
    return Axis("date", tuple(xs[::4]), (xs[0], xs[-1]), names), xs
