"""Edges and rules, to a fraction of a pixel. A profile is (N, 3) colours, across the edge."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from derender.scene.base import Array
from derender.vision.pixels import runs
from derender.vision.plotted.tints import distance, mixture

RULE_LEVELS = 24.0  # RGB distance by which a line stands out from any mixture of its two sides
STEP_LEVELS = 7.0  # the least between two sides


class Rule(NamedTuple):
    at: float
    width: float
    colour: Array


def _part(profile: Array, guess: float, reach: float) -> tuple[int, Array]:
    start = min(max(0, round(guess - reach - 0.5)), len(profile) - 1)
    return start, profile[start : max(start + 1, round(guess + reach + 0.5))].astype(np.float32)


def fit_rule(profile: Array, guess: float, reach: float, slack: float) -> Rule | None:
    """The centre of a line within `slack` of a guess. The background on its two sides shows `reach` from there."""
    start, part = _part(profile, guess, reach)
    _, off = mixture(part, part[0], part[-1])
    found = []
    for low, high in runs(off > max(RULE_LEVELS, 0.15 * off.max())).tolist():
        peak = low + int(off[low:high].argmax())
        colour = part[peak]
        # Each flank is a mixture of the line with the background on that side.
        before = mixture(part[max(0, low - 1) : peak], part[0], colour)[0].sum()
        after = mixture(part[peak + 1 : high + 1], part[-1], colour)[0].sum()
        at = start + peak + 0.5 + float(after - before) / 2
        if abs(at - guess) <= slack:
            found.append(
                (float(off[peak]) / (1 + (2 * (at - guess) / slack) ** 2), Rule(at, float(1 + before + after), colour))
            )
    return max(found, key=lambda pair: pair[0])[1] if found else None


def fit_step(profile: Array, guess: float, reach: float, slack: float, inside_first: bool) -> float | None:
    """Where the flat colour on one side ends, within `slack` of a guess. A grid line beyond it does not move it."""
    start, part = _part(profile, guess, reach)
    part = part if inside_first else part[::-1]
    away = distance(part, part[0])
    if away[-1] < STEP_LEVELS:
        return None
    first = int(np.argmax(away > 0.5 * away[-1]))
    blur = max(2, round(0.4 * reach))
    low, high = max(0, first - blur), min(len(part) - 1, first + blur - 1)
    length = low + float((1 - mixture(part[low : high + 1], part[0], part[high])[0]).sum())
    at = start + (length if inside_first else len(part) - length)
    return at if abs(at - guess) <= slack else None


def ridge_tops(levels: Array, least: float) -> list[float]:
    """The centre of each hump in a profile of probabilities."""
    found = []
    for start, end in runs(levels > least).tolist():
        weights = levels[start:end] - 0.9 * least
        found.append(start + 0.5 + float(weights @ np.arange(end - start) / weights.sum()))
    return found
