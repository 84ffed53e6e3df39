"""Applying a user's edits to a finished reading, and verifying the result. Nothing is detected or fitted again."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from derender.kinds.base import Figure, Finding
from derender.kinds.editing import Edit, Editor, ElementEdit, changed, given
from derender.kinds.registry import load_kind
from derender.pipeline.coordinates import deskewed, deskewed_hint, in_file_coordinates
from derender.pipeline.crop import cut, placed
from derender.pipeline.edits import MOST_EDITS, Correction, Describe, StartEmpty
from derender.pipeline.findings import figure_of
from derender.pipeline.frames import frame_of, is_part
from derender.pipeline.framing import turned_to
from derender.pipeline.reader import Options, fault, located
from derender.pipeline.reading import Reading
from derender.scene.affects import Affects
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import area, centre, gap_to, midpoint
from derender.scene.deskew import Deskew
from derender.scene.transform import shifted
from derender.sources.limits import InputError
from derender.sources.picture import Picture

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence

REACH_PX = 8.0  # from where an edit expects its element, within which that is still the same one
LOCAL_SHARE = 0.25  # of the figure: a doubt of more than this is not answered by an edit at one place
NO_SUCH_ELEMENT = "What it was for is no longer there."


def editor_of(kind: str | None, figure: Figure[Any]) -> Editor[Any] | None:
    if kind is None or not load_kind(kind).edits:
        return None
    editor: Editor[Any] = import_module(f"derender.kinds.{kind}.editing").EDITOR(figure)
    return editor


class Corrected(NamedTuple):
    reading: Reading
    unused: dict[int, str]  # why, by the index of the edit


@dataclass(frozen=True)
class Touch:
    """An element that an edit has set, or only a place."""

    id: str
    box: Box
    affects: tuple[Affects, ...]


class Corrector:
    """One reading and its picture. It keeps what the verifier needs, so that each further correction is quick."""

    def __init__(self, reading: Reading, picture: Picture, ocr_model: Path | None = None) -> None:
        self._reading, self._deskewed, self._ocr_model = reading, deskewed(reading), ocr_model
        self._picture, self._empties = picture, dict[str, Figure[Any]]()

    @cached_property
    def pixels(self) -> Array:
        """Of the level picture."""
        return turned_to(self._picture, self._reading.turn).pixels

    @cached_property
    def _seen(self) -> tuple[Evidence, Box]:
        from derender.vision.evidence import Evidence

        picture = replace(self._picture, pixels=self.pixels, box=None)
        part, box = cut(picture, frame_of(self._deskewed) if is_part(self._deskewed) else self._deskewed.box)
        return Evidence(part, self._ocr_model), box

    @cached_property
    def _first_faults(self) -> frozenset[object]:
        """What the checks say of the reading as it was. Any other problem of it is a doubt of its reader's."""
        editable = self._deskewed.kind and load_kind(self._deskewed.kind).edits
        return frozenset(map(_identity, self._checked(self._deskewed).problems if editable else ()))

    def corrected(self, correction: Correction) -> Corrected:
        if not correction.edits:
            return Corrected(changed(self._reading, reviewed=correction.reviewed), {})
        work, unused = self._applied(correction.edits)
        reading = work.finished()
        if reading.kind and load_kind(reading.kind).edits:
            reading = self._judged(self._checked(reading), work)
        notes = [f"Correction {index + 1} was not used. {reason}" for index, reason in unused.items()]
        problems = (*(Problem(code="unused_hint", message=note) for note in notes), *reading.problems)
        status = reading.status if reading.kind is None else "partial" if problems else "checked"
        reading = changed(reading, problems=problems, status=status, reviewed=correction.reviewed)
        return Corrected(in_file_coordinates(changed(reading, turn=self._reading.turn)), unused)

    def edited(self, edits: Sequence[Edit]) -> Reading:
        """Level, and not verified."""
        return self._applied(edits)[0].finished()

    def prepare(self) -> None:
        """Does now what the first correction would wait for."""
        self._first_faults  # noqa: B018

    def _applied(self, edits: Sequence[Edit]) -> tuple[_Work, dict[int, str]]:
        work, unused = _Work(self._deskewed, self), {}
        for index, edit in enumerate(edits):
            try:
                work.apply(self._deskewed_edit(edit))
            except ValueError as error:
                unused[index] = str(error)
        return work, unused

    def _deskewed_edit(self, edit: Edit) -> Edit:
        turn = self._reading.turn
        return deskewed_hint(edit, Deskew(turn, self._reading.size), self._deskewed.box) if turn else edit

    def empty(self, kind: str) -> Figure[Any]:
        if not self._reading.pictured or self._picture.refusal:
            raise ValueError("There is no picture to read it from.")
        evidence, (x, y, _, _) = self._seen
        figure = self._empties[kind] = self._empties.get(kind) or load_kind(kind).empty(evidence)
        return Figure(figure.structure.moved((x, y)), shifted(figure.scene, x, y), self._reading.size)

    def _checked(self, reading: Reading) -> Reading:
        """With the problems that the verifier and the caption give, and no others."""
        kind, figure = load_kind(reading.kind or ""), figure_of(reading)
        finding = Finding(figure, reading.explained, ())
        try:
            if reading.pictured:
                evidence, (x, y, _, _) = self._seen
                own = Figure(figure.structure.moved((-x, -y)), shifted(figure.scene, -x, -y), evidence.picture.size)
                verdict = kind.verify(own, evidence)
                problems = located(kind, Finding(own, verdict.explained, verdict.problems))
                finding = Finding(figure, round(verdict.explained, 4), tuple(placed(one, (x, y)) for one in problems))
            finding = kind.captioned(finding, reading.caption, reading.panel)
        except Exception as error:  # The user's edits must not be lost to a fault in checking them.
            finding = replace(finding, problems=(*finding.problems, fault(error)))
        facts = {"structure": finding.figure.structure, "explained": finding.explained, "problems": finding.problems}
        return changed(reading, **facts)

    def _judged(self, reading: Reading, work: _Work) -> Reading:
        """The reader's doubts stand until an edit answers them. The checks are held to what they gave the reader."""
        if work.started:
            return reading
        first = {_identity(problem): problem for problem in self._deskewed.problems}
        doubts = [one for key, one in first.items() if key not in self._first_faults and not work.settles(one)]
        spurious = self._first_faults - first.keys()
        faults = [one for one in reading.problems if _identity(one) not in spurious]
        return changed(reading, problems=tuple(dict.fromkeys([*doubts, *faults])))


def _identity(problem: Problem) -> object:
    return problem.code, problem.message, problem.box and tuple(round(edge + 0.01) for edge in problem.box)


class _Work:
    """A level reading on its way through its edits."""

    def __init__(self, reading: Reading, corrector: Corrector) -> None:
        self._reading, self._corrector = reading, corrector
        self._editor = editor_of(reading.kind, figure_of(reading)) if reading.kind else None
        self._first = self._places = self._editor.places() if self._editor else {}
        self._touches: list[Touch] = []
        self._codes: set[str] = set()
        self.started = False  # whether what was read has been put aside

    def apply(self, edit: Edit) -> None:
        """Raises ValueError, and then changes nothing."""
        if isinstance(edit, Describe):
            facts = given(edit, "caption") | ({} if edit.panel is None else {"panel": edit.panel.strip("() ") or None})
            self._reading = changed(self._reading, **facts)
        elif isinstance(edit, StartEmpty):
            self._editor, self.started = editor_of(edit.figure, self._corrector.empty(edit.figure)), True
            self._reading = changed(self._reading, kind=edit.figure, embedded=None)
            self._places = self._editor.places() if self._editor else {}
        elif self._editor and edit.kind == self._reading.kind:
            self._edit(self._editor, edit)
        else:
            raise ValueError(f"It is for a {edit.kind}, and this was read as {self._reading.kind or 'nothing'}.")

    def _edit(self, editor: Editor[Any], edit: Edit) -> None:
        id, at = (edit.id, edit.at) if isinstance(edit, ElementEdit) else ("", None)
        names_one = id or (isinstance(edit, ElementEdit) and type(edit).model_fields["id"].is_required())
        if names_one and (id not in self._places or (at and math.dist(at, midpoint(self._places[id])) > REACH_PX)):
            raise ValueError(NO_SUCH_ELEMENT)
        before = editor.structure, editor.scene
        try:
            editor.apply(edit)
        except ValueError:
            editor.structure, editor.scene = before
            raise
        if editor.structure == before[0]:
            raise ValueError("That changes nothing.")
        places = editor.places()
        ids = [*([id] if id in self._places else []), *(one for one in places if one not in self._places)]
        self._touches += [Touch(one, places.get(one) or self._places[one], edit.affects) for one in ids]
        self._places = places
        self._codes.update(edit.settles)

    def finished(self) -> Reading:
        if self._editor is None:
            return self._reading
        figure = self._editor.finished()
        return changed(self._reading, structure=figure.structure, scene=figure.scene)

    def settles(self, doubt: Problem) -> bool:
        """Whether all its elements were set or deleted, or if it has none, whether something at its place was."""
        touches = [touch for touch in self._touches if doubt.affects in touch.affects]
        if doubt.code in self._codes:
            return True
        if doubt.elements and self._first.keys() >= set(doubt.elements):
            return self._places.keys() & set(doubt.elements) <= {touch.id for touch in touches}
        boxes = [*(touch.box for touch in touches), *(self._editor.touched if self._editor else ())]
        return bool(doubt.box and _is_at(doubt.box, boxes, LOCAL_SHARE * area(self._reading.box)))


def _is_at(box: Box, others: Iterable[Box], largest: float) -> bool:
    near = (one for one in others if not (gap_to(box, centre(one)) and gap_to(one, centre(box))))
    return area(box) < largest and any(area(one) < largest for one in near)


def with_corrections(readings: Sequence[Reading], picture: Picture, options: Options) -> list[Reading]:
    """All the readings of one picture, each under the corrections that are for it. Raises InputError."""
    place = picture.page or 1, picture.figure or 1
    own = [one for one in options.hints.corrections if (one.page or place[0], one.figure or place[1]) == place]
    panels = {None, options.panel, *(reading.panel_name for reading in readings)}
    lost = [
        Problem(code="unused_hint", message=f"There are corrections for a panel {one.panel}, which was not found.")
        for one in own
        if one.panel not in panels and not options.panel
    ]
    results = []
    for reading in readings:
        if mine := [one for one in own if one.panel in (None, reading.panel_name)]:
            edits = tuple(edit for one in mine for edit in one.edits)
            if len(edits) > MOST_EDITS:
                raise InputError("too_large", f"The corrections are past the limit of {MOST_EDITS:,} edits a figure.")
            reading = Corrector(reading, picture, options.ocr_model).corrected(changed(mine[-1], edits=edits)).reading
        if lost:
            status = "partial" if reading.kind else reading.status
            reading = changed(reading, problems=(*lost, *reading.problems), status=status)
        results.append(reading)
    return results
