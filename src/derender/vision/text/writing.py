"""The text of a picture, and which ink it accounts for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from derender.scene.base import Problem
from derender.scene.model import Text
from derender.vision.blobs import Blob, Blobs, window_of
from derender.vision.text.cutting import cut_marks, with_cuts
from derender.vision.text.lines import Line, find_lines
from derender.vision.text.marks import SPECK_AREA_PX, dot_marks, is_foreign, stroke_marks
from derender.vision.text.phrases import Phrase
from derender.vision.text.sorting import Sorter
from derender.vision.text.suspects import Suspects, is_seed


@dataclass(frozen=True)
class Writing:
    texts: tuple[Text, ...]
    blobs: Blobs  # the picture's blobs, with any letter that touched a shape cut from it
    ink: tuple[frozenset[int], ...]  # for each text, the blobs that it is made of, counters included
    problems: tuple[Problem, ...] = ()


def find_writing(blobs: Blobs, is_plain: Callable[[Blob], bool], ocr_model: Path | None = None) -> Writing:
    """`is_plain` tells whether a blob is exactly one simple shape, such as a disc, a ring or a bar."""
    marks = stroke_marks(blobs)
    seeds = [mark for mark in marks if is_seed(mark)]
    suspects = Suspects(is_plain)
    if not suspects.any_among(seeds):
        return Writing((), blobs, ())
    sorter = Sorter(blobs, suspects, ocr_model)
    sorter.sort(find_lines(blobs, marks + dot_marks(blobs, marks) + cut_marks(blobs, seeds)))
    phrases = sorted(sorter.phrases, key=lambda phrase: (round(phrase.text.center[1] / 4), phrase.text.center[0]))
    blobs = with_cuts(blobs, [mark for phrase in phrases for mark in phrase.marks if mark.cut_from])
    problems = [_problem(phrase) for phrase in phrases if phrase.doubtful] + _skipped(sorter.skipped)
    return Writing(tuple(phrase.text for phrase in phrases), blobs, _claims(blobs, phrases), tuple(problems))


def _claims(blobs: Blobs, phrases: Sequence[Phrase]) -> tuple[frozenset[int], ...]:
    """Each phrase's marks, with their counters and the crumbs on their edges. No blob is claimed twice."""
    taken: set[int] = set()
    claims = []
    for phrase in phrases:
        claims.append({blob.index for mark in phrase.marks for blob in mark.blobs} - taken)
        taken |= claims[-1]
    for phrase, claim in zip(phrases, claims, strict=True):
        for mark in phrase.marks:
            room = mark.window.grown(2)
            queue = [blobs.all[blob.index] for blob in mark.blobs]
            for blob in queue:
                for other in (blobs.all[k] for k in sorted(blob.neighbours - taken)):
                    crumb = other.area <= SPECK_AREA_PX / 2 or not is_foreign(blobs, other, mark.background)
                    if crumb and other.window.within(room) == other.window:
                        taken.add(other.index)
                        claim.add(other.index)
                        queue.append(other)
    return tuple(map(frozenset, claims))


def _problem(phrase: Phrase) -> Problem:
    advice = "If it is in a script such as Cyrillic, Arabic or Hangul, name a recogniser for that with --ocr-model."
    if not phrase.text.text:
        return Problem(code="unread_text", message=f"Some writing could not be read. {advice}", box=phrase.text.box)
    message = f'The text read as "{phrase.text.text}" is doubtful. {advice}'
    return Problem(code="doubtful_text", message=message, box=phrase.text.box)


def _skipped(lines: Sequence[Line]) -> list[Problem]:
    if not lines:
        return []
    message = (
        f"The picture has more marks like writing than are read in one picture, and {len(lines)} were left unread. "
        "Crop it, and read the parts."
    )
    x0, y0, x1, y1 = window_of(blob for line in lines for mark in line.marks for blob in mark.blobs)
    return [Problem(code="too_much_text", message=message, box=(x0, y0, x1, y1))]
