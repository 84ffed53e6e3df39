"""A reading as the figure or the finding that its kind works on, and back."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from derender.kinds.base import Export, Figure, Finding, Format
from derender.kinds.registry import FALLBACK, all_kinds, load_kind
from derender.pipeline.base import BaseReading, R
from derender.sources.captions import caption_label


def finding_of(reading: BaseReading) -> Finding[Any]:
    return Finding(figure_of(reading), reading.explained, reading.problems)


def with_finding(reading: R, found: Finding[Any]) -> R:
    status = reading.status if found.problems == reading.problems else "partial" if found.problems else "checked"
    update = {"structure": found.figure.structure, "problems": found.problems, "status": status}
    return reading.model_copy(update=update)


def figure_of(
    reading: BaseReading, resample: float | None = None, picture: Callable[[], bytes] | None = None
) -> Figure[Any]:
    if reading.structure is None:
        raise ValueError(f"A {reading.status} reading holds no figure.")
    facts = reading.figure, reading.panel_name, reading.problems, caption_label(reading.caption), reading.reviewed
    export = Export(reading.source, reading.page, reading.status, picture, resample, *facts)
    return Figure(reading.structure, reading.scene, reading.size, export)


def format_of(reading: BaseReading, name: str) -> Format[Any]:
    """The fallback kind's formats need only the scene, so they serve a kind that lacks its own."""
    if reading.kind is None:
        raise ValueError(f"A {reading.status} reading has no {name} form.")
    form = load_kind(reading.kind).formats.get(name) or load_kind(FALLBACK).formats.get(name)
    if form is None:
        able = " or ".join(kind.name for kind in all_kinds() if name in kind.formats)
        raise ValueError(f"This was read as {reading.kind}, and only a {able} has a {name} form.")
    return form
