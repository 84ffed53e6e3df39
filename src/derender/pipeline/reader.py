"""One source to its readings: open it, tell the kind, read, and give the status."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derender.kinds.base import UNKNOWN_CHART, Finding
from derender.kinds.classify import TABLE, UNSHADED, candidate_kinds, classes_of, is_overlooked_table
from derender.kinds.registry import FALLBACK, AnyKind, load_kind
from derender.pipeline.base import Status
from derender.pipeline.coordinates import deskewed_hints, in_file_coordinates
from derender.pipeline.crop import cut, placed
from derender.pipeline.framing import deskewed_picture, out_of_window, turned_to
from derender.pipeline.hints import Hints
from derender.pipeline.naming import place_name
from derender.pipeline.opening import DECLINED, Selection
from derender.pipeline.outlying_hints import reporting, without_outliers
from derender.pipeline.reading import Reading
from derender.pipeline.revising import Agents, Case, Reviser
from derender.scene.base import Box, Problem
from derender.scene.deskew import Deskew
from derender.scene.model import Scene
from derender.scene.transform import shifted
from derender.sources.inputs import Source, name_of
from derender.sources.limits import InputError
from derender.sources.picture import Picture

if TYPE_CHECKING:
    from derender.vision.evidence import Evidence


OTHER = Problem(
    code="other",
    message="This looks like a micrograph, a blot or an illustration. To read it all the same, name its kind.",
)


@dataclass(frozen=True)
class Options(Selection):
    """How to read. It travels to worker processes, so it holds plain data only."""

    debug: Path | None = None  # a folder for the drawings of one source's stages
    model: Reviser | None = None
    agents: Agents | None = None


def failure(source: Source, problem: Problem) -> Reading:
    return Reading(source=name_of(source), status="failed", problems=(problem,))


def listed(picture: Picture) -> Reading:
    """What is known of a picture before it is read."""
    return Reading(**_facts(picture), status="declined")


def _facts(picture: Picture, box: Box | None = None) -> dict[str, Any]:
    names = "sha256", "page", "figure", "sole", "caption", "size", "dpi", "turn"
    facts = {name: getattr(picture, name) for name in names}
    box = box or picture.box or (0, 0, *picture.size)
    facts["seen_as"] = next(iter(classes_of(picture)), None)
    return facts | {"source": picture.name, "box": box, "transparent": picture.background is not None}


def read_picture(picture: Picture, options: Options) -> Reading:
    """As one figure. Raises InputError if the hints do not suit the picture."""
    hints, outliers = without_outliers(options.hints, picture)
    return reporting(Attempt(picture, replace(options, hints=hints)).finished(), outliers)


class Attempt:
    """One picture's reading with no model, and the evidence that a model may want read again.

    Its `picture`, `options` and `reading` are all in the coordinates of the level picture.
    """

    def __init__(self, picture: Picture, options: Options) -> None:
        self.picture, self.options = picture, options
        if picture.refusal:
            status: Status = "declined" if picture.refusal.code in DECLINED else "failed"
            self.reading = Reading(**_facts(picture), status=status, problems=(picture.refusal,))
            return
        self._trace = ""
        self._look_at(picture, options.hints)
        self.reading = self._guarded(self._framed_and_read)
        if options.debug:
            from derender.pipeline.debug import draw_stages

            draw_stages(self._evidence, options.debug / place_name(self.reading), self._trace)

    def _look_at(self, picture: Picture, hints: Hints) -> None:
        from derender.vision.evidence import Evidence

        part, self._box = cut(picture, hints.crop)
        self.picture, self.options = picture, replace(self.options, hints=hints)
        self._evidence = Evidence(part, self.options.ocr_model)

    def _framed_and_read(self) -> Reading:
        """A tilt is taken out only for a page of text or a kind that needs it: in a drawing it may be meant."""
        hints = self.options.hints
        picture = self.picture if hints.crop else out_of_window(self.picture, self.options.ocr_model)
        if picture.tilt and not picture.turn:
            self._look_at_deskewed(turned_to(picture, picture.tilt), hints)
            return self._read_deskewed(hints)
        if (not hints.kind or load_kind(hints.kind).upright) and (level := deskewed_picture(picture)):
            self._look_at_deskewed(level, hints)
            if any(kind.upright for kind in candidate_kinds(self._evidence, hints.implied_kind)[:1]):
                return self._read_deskewed(hints)
        if picture is not self.picture:
            self._look_at(picture, hints)
        return self._read(hints)

    def _look_at_deskewed(self, level: Picture, given: Hints) -> None:
        self._look_at(level, deskewed_hints(given, Deskew(level.turn, level.size), self._box))

    def _read_deskewed(self, given: Hints) -> Reading:
        """Where a tick comes to lie depends on where its axis is, which only a first reading tells."""
        reading = self._read(self.options.hints)
        frame = getattr(reading.structure, "frame", None)
        hints = deskewed_hints(given, Deskew(reading.turn, reading.size), frame) if frame else self.options.hints
        if hints == self.options.hints:
            return reading
        self.options = replace(self.options, hints=hints)
        return self._read(hints)

    def finished(self) -> Reading:
        """After any model has had its say, and in the file's coordinates."""
        return in_file_coordinates(self._revised())

    def _revised(self) -> Reading:
        model, options = self.options.model, self.options
        if model is None or self.picture.refusal or self.reading.status == "failed":
            return self.reading
        case = Case(self.reading, self.picture, options.hints, self._read, options.agents, self._check)
        return self._guarded(lambda: model._revise(case))

    def _read(self, hints: Hints) -> Reading:
        return Reading(**_facts(self.picture, self._box), **_outcome(self._evidence, hints, self._box[:2]))

    def _check(self, scene: Scene) -> Reading:
        x, y = corner = self._box[:2]
        verdict = self._evidence.judge(shifted(scene, -x, -y))
        problems = (*self._evidence.picture.problems, *(placed(problem, corner) for problem in verdict.problems))
        found = {"kind": FALLBACK, "scene": scene, "structure": load_kind(FALLBACK).structure(), "problems": problems}
        status = "partial" if problems else "checked"
        return self.reading.model_copy(update=found | {"status": status, "explained": verdict.explained})

    def _guarded(self, read: Callable[[], Reading]) -> Reading:
        try:
            return read()
        except InputError:
            raise
        except Exception as error:  # A fault of ours on one picture must not end a batch.
            self._trace = traceback.format_exc()
            return Reading(**_facts(self.picture, self._box), status="failed", problems=(fault(error),))


def _outcome(evidence: Evidence, hints: Hints, corner: tuple[float, float]) -> dict[str, Any]:
    """The fields of the reading that say what was found. `corner` is where the evidence lies in the picture."""
    found = _read_likeliest(evidence, hints, corner)
    if isinstance(found, Problem) and is_overlooked_table(evidence, hints.kind):
        found = _read_likeliest(evidence, hints.model_copy(update={"kind": TABLE}), corner)
    if isinstance(found, Problem):
        return {"status": "declined", "problems": (placed(found, corner),)}
    kind, finding = found
    problems = (*evidence.picture.problems, *(placed(problem, corner) for problem in located(kind, finding)))
    return {
        "kind": kind.name,
        "status": "partial" if problems else "checked",
        "explained": round(finding.explained, 4),
        "problems": problems,
        "scene": shifted(finding.figure.scene, *corner) if any(corner) else finding.figure.scene,
        "structure": finding.figure.structure.moved(corner),
    }


def located(kind: AnyKind, finding: Finding[Any]) -> list[Problem]:
    """The problems, each with the elements at its place if it names none. What is left out has no element."""
    vague = [one for one in finding.problems if one.box and not one.elements and one.affects != "coverage"]
    found = kind.touched(finding.figure, [one.box for one in vague if one.box]) if vague else []
    elements = dict(zip(vague, found, strict=True))
    return [one.model_copy(update={"elements": elements.get(one, one.elements)}) for one in finding.problems]


def _read_likeliest(
    evidence: Evidence, hints: Hints, corner: tuple[float, float]
) -> tuple[AnyKind, Finding[Any]] | Problem:
    """Try the kinds from the likeliest down to the fallback. Each that gives up leaves a problem that names it."""
    doubts: list[Problem] = []
    if not (candidates := candidate_kinds(evidence, hints.implied_kind)):
        return evidence.refusal or OTHER
    for kind in candidates:
        expected = kind.name in (*classes_of(evidence.picture)[:1], hints.kind) and kind.name in UNSHADED
        if not (kind.photographed or expected) and evidence.refusal:
            return evidence.refusal
        own = getattr(hints, kind.name, None)
        own = own and own.moved((-corner[0], -corner[1]))
        found = kind.read(evidence, own)
        if isinstance(found, Finding):
            return kind, replace(found, problems=(*doubts, *found.problems))
        if found.code == UNKNOWN_CHART or kind is candidates[-1]:
            return found
        message = f"The likelier kind, {kind.name}, could not be read: {found.message}"
        doubts.append(Problem(code="fell_back", message=message, box=found.box))
    return doubts[0]


def fault(error: Exception) -> Problem:
    if isinstance(error, MemoryError):
        return Problem(code="out_of_memory", message="There was not enough memory to read the picture.")
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    return Problem(code="internal_error", message=f"A fault in derender ({cause}). --debug DIR saves the traceback.")
