"""Readings from a text: saved ones, or a figure in a format that can be read back."""

from __future__ import annotations

import re
from typing import Any

from derender.kinds.registry import all_kinds
from derender.pipeline.reading import Reading, readings_in
from derender.scene.base import Problem
from derender.sources.limits import InputError
from derender.sources.sheets import unfenced

# Saved readings open with an object that has these keys, in whatever order another tool has left them.
OURS = re.compile(r'[\s\[]*\{.*?"(version|status)"\s*:', re.DOTALL)


def parse(text: str, source: str) -> list[Reading]:
    """The readings in saved json or jsonl, or the one in a format that can be read back. Raises InputError."""
    if OURS.match(text := unfenced(text)):
        return readings_in(text)
    parsers = [(kind, name, form.parse) for kind in all_kinds() for name, form in kind.formats.items() if form.parse]
    reasons = []
    for kind, name, parser in parsers:
        try:
            figure = parser(text)
        except ValueError as error:
            reasons.append(f"as {name}, {str(error).rstrip('.')}")
            continue
        doubt = Problem(code="no_picture", message="This was parsed from a file, and never compared with a picture.")
        found: dict[str, Any] = {"scene": figure.scene, "structure": figure.structure, "size": figure.size}
        found["box"] = (0, 0, *figure.size)
        return [Reading(source=source, kind=kind.name, status="partial", problems=(doubt,), **found)]
    raise InputError("invalid", f"This is no saved reading; {'; '.join(reasons)}.")
