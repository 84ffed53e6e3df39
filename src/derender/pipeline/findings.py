"""A reading as the finding that a kind works on, and back."""

from __future__ import annotations

from typing import Any

from derender.kinds.base import Finding
from derender.pipeline.formats import figure_of
from derender.pipeline.reading import Reading


def finding_of(reading: Reading) -> Finding[Any]:
    return Finding(figure_of(reading), reading.explained, reading.problems)


def with_finding(reading: Reading, found: Finding[Any]) -> Reading:
    status = reading.status if found.problems == reading.problems else "partial" if found.problems else "checked"
    update = {"structure": found.figure.structure, "problems": found.problems, "status": status}
    return reading.model_copy(update=update)
