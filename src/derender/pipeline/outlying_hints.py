"""Hints whose places are off the figure. A reader would give each to whatever is nearest, so none is shown them."""

from __future__ import annotations

from derender.kinds.base import Hint
from derender.kinds.registry import FALLBACK
from derender.pipeline.coordinates import coordinates_in
from derender.pipeline.crop import cut
from derender.pipeline.hints import Hints
from derender.pipeline.reading import Reading
from derender.scene.base import Box, Problem
from derender.scene.boxes import gap_to
from derender.sources.picture import Picture

SLACK_PX = 8  # by which a click may miss a mark at the figure's edge

Outliers = dict[str, list[Problem]]  # by the kind that the hints were for


def without_outliers(hints: Hints, picture: Picture) -> tuple[Hints, Outliers]:
    """Raises InputError if the crop is off the picture."""
    if picture.refusal or not hints.of_kinds():
        return hints, {}
    box, outliers, update = cut(picture, hints.crop)[1], Outliers(), {}
    for kind, own in hints.of_kinds().items():
        kept: dict[str, object] = {}
        for name, value in own:
            listed = isinstance(value, tuple) and all(isinstance(part, Hint) for part in value)
            parts = value if listed else [type(own).model_construct(**{name: value})]
            places = [_outlying_place(part, box, picture.size) for part in parts]
            outliers.setdefault(kind, []).extend(_unused(f"{kind}.{name}", place) for place in places if place)
            if any(places):
                kept[name] = tuple(p for p, place in zip(parts, places, strict=True) if not place) if listed else None
        update[kind] = own.model_copy(update=kept)
    return hints.model_copy(update=update), outliers


def _outlying_place(hint: Hint, box: Box, size: tuple[int, int]) -> str:
    """A tick need only be on the picture: it still calibrates a figure that is cropped short of it."""
    for x, y in coordinates_in(hint):
        if x is not None and y is not None:
            if gap_to(box, complex(x, y)) > SLACK_PX:
                return f"({x:g}, {y:g})"
        elif gap_to((0, 0, *size), complex(x or 0, y or 0)) > SLACK_PX:
            return f"y = {y:g}" if x is None else f"x = {x:g}"
    return ""


def _unused(field: str, place: str) -> Problem:
    return Problem(code="unused_hint", message=f"A hint in `{field}` is at {place}, off the figure, and was not used.")


def reporting(reading: Reading, outliers: Outliers) -> Reading:
    """A figure that came out as plain shapes may have done so for want of any kind's hints."""
    problems = [problem for kind, own in outliers.items() if reading.kind in (kind, FALLBACK) for problem in own]
    if not problems:
        return reading
    return reading.model_copy(update={"status": "partial", "problems": (*problems, *reading.problems)})
