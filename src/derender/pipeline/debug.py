"""A drawing of every stage of the evidence, as numbered files."""

from __future__ import annotations

import traceback
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from derender.kinds.registry import all_kinds
from derender.pipeline.outputs import to_png, write_file

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence


def draw_stages(evidence: Evidence, folder: Path, trace: str) -> None:
    """Draw as far as the stages go. `trace` is the traceback of the reading's fault, if it had one."""
    try:
        for number, (name, pixels) in enumerate(
            chain(evidence.stages(), *(kind.stages(evidence) for kind in all_kinds())), 1
        ):
            write_file(folder / f"{number:02d}-{name}.png", to_png(pixels))
    except Exception:  # A stage that breaks is the very thing that someone is looking for.
        trace = trace or traceback.format_exc()
    if trace:
        write_file(folder / "traceback.txt", trace.encode(errors="backslashreplace"))
