"""Taking a figure from the data that its file holds, before any pixels are read."""

from __future__ import annotations

from typing import Any

from derender.kinds.base import Finding
from derender.kinds.registry import load_kind
from derender.pipeline.reader import Options, listed
from derender.pipeline.reading import Reading
from derender.scene.base import Problem
from derender.sources.picture import Picture


def read_embedded(picture: Picture, options: Options) -> Reading | None:
    """None where the pixels are to be read instead: the user asks for that, or the picture is not of that data."""
    if (embedded := picture.embedded) is None:
        return None
    from derender.vision.evidence import Evidence

    hints, kind = options.hints, load_kind(embedded.kind)
    found: Finding[Any] | Problem
    if hints.crops or hints.kind not in (None, kind.name):
        message = f"The file holds this {kind.name} as data, and has no picture to crop or to read as another kind."
        found = Problem(code="no_picture", message=message)
    else:
        found = kind.read_embedded(Evidence(picture, options.ocr_model), getattr(hints, kind.name, None))
    if isinstance(found, Problem):
        return None if embedded.pictured else listed(picture).model_copy(update={"problems": (found,)})
    problems = (*picture.problems, *found.problems)
    figure = {"kind": kind.name, "scene": found.figure.scene, "structure": found.figure.structure}
    verdict = {
        "status": "partial" if problems else "checked",
        "explained": round(found.explained, 4),
        "problems": problems,
    }
    origin = {"embedded": embedded.application, "pictured": embedded.pictured}
    return listed(picture).model_copy(update={**figure, **verdict, **origin})
