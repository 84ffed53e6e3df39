"""A group's mark as the numbers that a meta-analysis takes. Nothing is converted unless its meaning and n are known."""

from __future__ import annotations

import math

from derender.kinds.chart.stats.student import critical_t
from derender.kinds.chart.structure import Datum, Series

LEVEL = 95.0  # per cent, of the confidence interval that is given
UNEVEN_ERRORS = 4  # two arms may differ by their two ends' errors, and twice that of their middle
UNEVEN_SHARE = 0.05  # of their sum, for printed and exact values, which are rounded
DIGITS = 4  # significant, of what is worked out: more than any picture gives


def effect_of(series: Series, point: Datum) -> dict[str, float | None]:
    mean = point.y if series.average == "mean" else None
    found = {"mean": mean, "median": point.y if series.average == "median" else None}
    found |= dict.fromkeys(("sd", "se", "ci95_low", "ci95_high"))
    if mean is None or (reach := _reach(series, point, mean)) is None:
        return found
    if series.error_bars in ("sd", "se"):
        found[series.error_bars] = float(f"{reach:.10g}")
    if not point.n or point.n < 2:
        return found
    root = math.sqrt(point.n)
    t = critical_t(series.ci_level, point.n - 1) if series.ci_level else None
    if errors := {"sd": root, "se": 1, "ci": t}.get(series.error_bars):
        se = reach / errors
        half = _rounded(se * critical_t(LEVEL, point.n - 1))
        found |= {"sd": found["sd"] or _rounded(se * root), "se": found["se"] or _rounded(se)}
        found |= {"ci95_low": float(f"{mean - half:.10g}"), "ci95_high": float(f"{mean + half:.10g}")}
    return found


def _reach(series: Series, point: Datum, mean: float) -> float | None:
    """None for uneven arms, which are no multiple of a standard error, and for those that start at a stack's top."""
    arms = [abs(end - mean) for end in (point.low, point.high) if end is not None]
    if not arms or series.stacked or series.mark == "box":
        return None
    even = max(arms) - min(arms) <= max(UNEVEN_ERRORS * point.error, UNEVEN_SHARE * sum(arms))
    return sum(arms) / len(arms) if even else None


def _rounded(number: float) -> float:
    return float(f"{number:.{DIGITS}g}")
