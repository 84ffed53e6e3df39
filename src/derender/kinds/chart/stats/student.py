"""Student's t distribution. Importing SciPy for it would cost more than reading a picture does."""

from __future__ import annotations

import math
from functools import cache

MOST_DEGREES = 2000  # with more, a 95% quantile changes by less than 0.1%


@cache
def critical_t(level: float, degrees: int) -> float:
    """How many standard errors a confidence interval of `level` per cent reaches to each side. By bisection."""
    degrees, low, high = min(degrees, MOST_DEGREES), 0.0, math.pi / 2
    for _ in range(40):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, degrees) < level / 100 else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _within(angle: float, degrees: int) -> float:
    """The probability that |t| < sqrt(degrees) tan(angle), by the finite series for whole degrees of freedom."""
    odd, cosine = degrees % 2, math.cos(angle)
    term, total = cosine if odd else 1.0, 0.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total
