"""Picking the choice that matches an answer. The solver never sees the choices."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from derender.kinds.geometry.forms import parse_form
from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.figures import Figures
from derender.reason.geometry.layout import Layout
from derender.reason.geometry.quantities import Quantities
from derender.reason.geometry.sheet import Sheet

SCHOOL_PI = 3.14  # many keys are worked with it, and are off by as much


def matching_choice(value: float, choices: Sequence[str]) -> str | None:
    """The nearest choice, if it is the value to as many places as it is given to."""
    near = []
    for choice in choices:
        text = re.sub(
            r"^\(?[A-E][.):]\s+|(?<=[\d})π ])\s*(?:[cmdk]?m|in|ft|yd|degrees|units?)\b.*$", "", " ".join(choice.split())
        )
        if (number := number_of(text)) is not None:
            places = re.fullmatch(r"-?\d+(?:\.(\d+))?°?", text)
            allowed = 0.5 * 10.0 ** -len(places[1] or "") * bool(places) if places else 0
            if abs(number - value) <= allowed + abs(value) * (1 - SCHOOL_PI / math.pi) + 1e-9:
                near.append((abs(number - value), choice))
    return min(near)[1] if near else None


def number_of(text: str) -> float | None:
    layout = Layout(Geometry())
    try:
        ratio = Quantities(Sheet(layout), Figures(layout)).of(parse_form(text))
    except (ValueError, IndexError, AttributeError):
        return None
    return None if ratio.top.names or ratio.bottom.names else ratio.top.constant / ratio.bottom.constant
