"""A reading with all that the page needs to show it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from derender.apps.web import messages
from derender.apps.web.wording import for_people
from derender.kinds.geometry.statements import statement_of
from derender.kinds.geometry.structure import Geometry
from derender.kinds.registry import FALLBACK, load_kind
from derender.pipeline.coordinates import deskewed
from derender.pipeline.correcting import editor_of
from derender.pipeline.findings import figure_of
from derender.pipeline.formats import WHOLE, endings, is_binary
from derender.pipeline.frames import frame_of
from derender.pipeline.originals import Originals
from derender.pipeline.reading import Reading
from derender.reason.board import Board, Exhibit
from derender.scene.deskew import Deskew
from derender.scene.outline import as_points, outline
from derender.scene.shapes import Shape

MOST_PARTS = 5000  # and outlines, of one figure


def polylines(shapes: Iterable[Shape | None]) -> tuple[messages.Polyline, ...]:
    return tuple(as_points(line) for shape in shapes if shape for line in outline(shape))


def board_of(reading: Reading) -> Board:
    return Board([Exhibit(reading, lambda: Originals(None, Path()).open(reading))])


def formats_of(reading: Reading) -> tuple[messages.Format, ...]:
    """Those of its data come first, and then its drawings."""
    own = [*load_kind(reading.kind).formats, *load_kind(FALLBACK).formats] if reading.kind else []
    own.sort(key=lambda name: name == "svg" and reading.kind != FALLBACK)
    names = dict.fromkeys([*own, *WHOLE, "report"])
    return tuple(messages.Format(name=name, ending=endings()[name], binary=is_binary(name)) for name in names)


def shown(reading: Reading) -> messages.Figure:
    parts = [
        messages.Part(token=item.token, id=one.id, words=one.words, box=one.box, outline=polylines([one.shape]))
        for item, one in ((item, item.element) for item in board_of(reading).items[:MOST_PARTS])
    ]
    editor = editor_of(reading.kind, figure_of(deskewed(reading))) if reading.kind else None
    places, handles = (editor.places(), editor.handles()) if editor else ({}, {})
    to_file = Deskew(reading.turn, reading.size, undo=True)
    facts = reading.structure.facts if isinstance(reading.structure, Geometry) else ()
    return messages.Figure(
        reading=reading,
        frame=frame_of(reading),
        outlines=polylines(reading.scene.shapes[:MOST_PARTS]),
        parts=tuple(parts),
        formats=formats_of(reading),
        places={id: to_file.box(box) for id, box in places.items()},
        handles={id: {part: to_file.point(at) for part, at in own.items()} for id, own in handles.items()},
        problems=tuple(for_people(problem.message) for problem in reading.problems),
        statements={fact.id: statement_of(fact.form) for fact in facts},
    )
