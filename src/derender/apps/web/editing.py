"""The work behind edits. It is done in a worker process, which keeps the last few pictures in its memory."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from derender.apps.web import messages
from derender.apps.web.figures import shown
from derender.kinds.chart.edits import AddSeries
from derender.kinds.graph.structure import Graph
from derender.pipeline.coordinates import deskewed_hint
from derender.pipeline.correcting import Corrector
from derender.pipeline.edits import Correction
from derender.pipeline.findings import figure_of
from derender.pipeline.originals import Originals
from derender.pipeline.reading import Reading
from derender.scene.deskew import Deskew

KEPT_FIGURES = 4


@lru_cache(KEPT_FIGURES)
def _corrector(path: Path, saved: str) -> Corrector:
    reading = Reading.model_validate_json(saved)
    return Corrector(reading, Originals(path, path.parent).open(reading))


def _corrected(path: Path, asked: messages.Edited) -> tuple[Corrector, Reading]:
    corrector = _corrector(path, asked.reading.model_dump_json())
    return corrector, corrector.edited(asked.edits)


def correct(path: Path, asked: messages.CorrectRequest) -> Iterator[messages.Corrected]:
    correction = Correction(edits=asked.edits, reviewed=asked.reviewed)
    if not asked.edits and not asked.prepare:
        reading = asked.reading.model_copy(update={"reviewed": asked.reviewed})
        yield messages.Corrected(figure=shown(reading))
        return
    corrector = _corrector(path, asked.reading.model_dump_json())
    if asked.prepare:
        corrector.prepare()
    reading, unused = corrector.corrected(correction)
    yield messages.Corrected(figure=shown(reading), unused=unused)


def alike(path: Path, asked: messages.AlikeRequest) -> Iterator[AddSeries]:
    from derender.kinds.chart.editing.alike import find_alike

    corrector, level = _corrected(path, asked)
    if level.kind != "chart":
        raise ValueError("Only a chart has marks to find.")
    turn, size = asked.reading.turn, asked.reading.size
    found = find_alike(figure_of(level), corrector.pixels, Deskew(turn, size).point(asked.at), asked.mark)
    yield deskewed_hint(found, Deskew(turn, size, undo=True), level.box)


def route(path: Path, asked: messages.RouteRequest) -> Iterator[messages.Route]:
    from derender.kinds.graph.routing import route

    corrector, level = _corrected(path, asked)
    if not isinstance(level.structure, Graph):
        raise ValueError("Only a graph has edges.")
    way = route(level.structure, corrector.pixels, asked.source, asked.target) if level.pictured else ()
    yield messages.Route(path=tuple(map(Deskew(asked.reading.turn, level.size, undo=True).point, way)))
