"""Whether someone else's table or scene is what a picture shows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from pydantic import Field

from derender.kinds.base import LatticeKind
from derender.kinds.chart.hints import usable_draft
from derender.kinds.reasoning import Difference, Judgement
from derender.kinds.registry import KINDS, load_kind
from derender.pipeline.describe import printable, tell_problem
from derender.pipeline.findings import figure_of
from derender.pipeline.given import MOST_BYTES, decoded, is_saved_reading
from derender.pipeline.reading import Reading
from derender.reason.board import Board, Exhibit, reasoning_of
from derender.scene.base import Problem, Value
from derender.sources.limits import InputError
from derender.sources.sheets import unfenced

MOST_CLAIM_BYTES = MOST_BYTES
MOST_DIFFERENCES_TOLD = 50


Reread = Callable[[str, str], Exhibit]  # the picture as a named kind, from a draft if one is given


class Claims(NamedTuple):
    parsed: dict[str, Any]  # the claim, as each kind that can parse it has it
    refused: dict[str, str]  # why each of the others cannot
    text: str = ""


class Verdict(Value):
    version: Literal[1] = 1
    verdict: Literal["agrees", "differs", "cannot_tell"]
    reason: str
    source: str = ""
    sha256: str = ""
    kind: str | None = Field(default=None, description="What the picture was read as.")
    matched: int = Field(default=0, description="How many of the claim's values or shapes agree with the reading.")
    differences: tuple[Difference, ...] = ()
    problems: tuple[Problem, ...] = Field(default=(), description="Those of the reading.")
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        """True only if the claim agrees."""
        return self.verdict == "agrees"

    def __str__(self) -> str:
        lines = [
            f"{self.verdict.replace('_', ' ')}: {self.reason}",
            *map(_told, self.differences[:MOST_DIFFERENCES_TOLD]),
        ]
        if (untold := len(self.differences) - MOST_DIFFERENCES_TOLD) > 0:
            lines.append(f"And {untold} more, which the json format lists.")
        lines += [f"Problem: {tell_problem(problem)}" for problem in self.problems[:MOST_DIFFERENCES_TOLD]]
        return "\n".join(map(printable, [*lines, *(f"Note: {note}" for note in self.notes)])) + "\n"


def _told(difference: Difference) -> str:
    places = [f"line {difference.line}"] * bool(difference.line) + [difference.element] * bool(difference.element)
    places += ["({:.0f}, {:.0f}) to ({:.0f}, {:.0f})".format(*difference.box)] if difference.box else []
    return f"- {', '.join(places)}{': ' * bool(places)}{difference.message}" + " (uncertain)" * (not difference.certain)


def claim_text(data: bytes) -> str:
    """Raises InputError."""
    return decoded(data, "claim")


def parse_claim(text: str) -> Claims:
    """Raises InputError if it is empty or too long."""
    if len(text) > MOST_CLAIM_BYTES:
        raise InputError("too_large", f"The claim is past the limit of {MOST_CLAIM_BYTES // 10**6} MB.")
    if not (text := unfenced(text)).strip():
        raise InputError("empty", "The claim is empty.")
    if is_saved_reading(text):
        return restated(Reading.from_json(text))
    claims = Claims({}, {}, text)
    # The first that parses is what a picture of another kind is read again as, and a table is likelier a chart's.
    for kind in sorted(KINDS, key=lambda kind: isinstance(load_kind(kind), LatticeKind)):
        if (reasoning := reasoning_of(kind)).claims:
            try:
                if len(text) > reasoning.longest_claim:
                    raise ValueError(f"it is past the limit of {reasoning.longest_claim:,} characters")
                claims.parsed[kind] = reasoning.parse(text)
            except ValueError as error:
                claims.refused[kind] = f"as {reasoning.claims}, {str(error).rstrip('.')}"
    return claims


def restated(reading: Reading) -> Claims:
    if reading.kind is None or not reasoning_of(reading.kind).claims:
        raise InputError(
            "invalid", f"A reading that is {reading.kind or reading.status} claims nothing that can be checked."
        )
    try:
        return Claims({reading.kind: reasoning_of(reading.kind).restate(figure_of(reading))}, {})
    except ValueError as error:  # such as a molecule whose valences do not hold
        raise InputError("invalid", f"The reading claims nothing that can be checked: {error}") from error


def judge(exhibit: Exhibit, claims: Claims, tolerance: float, subset: bool, reread: Reread | None = None) -> Verdict:
    """`reread` reads the picture as a named kind: a chart is a scene too, if a scene is what is claimed.

    Where our own reading of a chart is in doubt, the claim is drawn on its axes and fitted to the ink, as a draft is.

    Raises InputError if no kind could parse the claim. The reason of the picture's own kind then comes first.
    """
    if not claims.parsed:
        kinds = sorted(claims.refused, key=lambda kind: kind != exhibit.reading.kind)
        raise InputError("invalid", f"The claim cannot be read {'; '.join(claims.refused[kind] for kind in kinds)}.")
    likeliest, refusal = next(iter(claims.parsed)), claims.refused.get(exhibit.reading.kind or "")
    if reread and exhibit.reading.kind and exhibit.reading.kind not in claims.parsed:
        exhibit = reread(likeliest, "")
    if reread and exhibit.reading.status != "checked" and (exhibit.reading.kind or likeliest) == "chart":
        exhibit = _redrawn(exhibit, claims, reread)
    reading = exhibit.reading
    facts: dict[str, Any] = {
        "source": reading.source,
        "sha256": reading.sha256,
        "kind": reading.kind,
        "problems": reading.problems,
    }
    if reading.kind is None or reading.kind not in claims.parsed:
        seen = f"was read as {reading.kind}" if reading.kind else "could not be read"
        reason = f"The claim is {reasoning_of(likeliest).claims}, and the picture {seen}."
        # A slip in a diagram's code may leave lines that pass for a table.
        notes = (f"The claim cannot be read {refusal}.",) * bool(refusal)
        return Verdict(verdict="cannot_tell", reason=reason, notes=notes, **facts)
    found = reasoning_of(reading.kind).judge(figure_of(reading), claims.parsed[reading.kind], tolerance)
    tokens = {id: item.token for (_, id), item in Board([exhibit]).by_id.items()}
    kept = [one for one in found.differences if not (subset and one.type == "missing")]
    differences = tuple(one.model_copy(update={"element": tokens.get(one.element, "")}) for one in kept)
    outcome = _outcome(reading, found._replace(differences=differences), subset)
    return Verdict(**outcome, matched=found.matched, differences=differences, notes=tuple(found.notes), **facts)


def _redrawn(exhibit: Exhibit, claims: Claims, reread: Reread) -> Exhibit:
    """What the claim has and the picture lacks is a difference, and no fault of the reading."""
    try:
        draft = usable_draft(claims.text) if "chart" in claims.parsed else ""
    except ValueError:  # such as a table of tasks, or one that is too long
        return exhibit
    found = reread("chart", draft) if draft else exhibit
    if found.reading.kind != "chart" or any(one.code == "unused_draft" for one in found.reading.problems):
        return exhibit
    problems = tuple(one for one in found.reading.problems if one.code != "unsupported_draft")
    update = {"problems": problems, "status": "partial" if problems else "checked"}
    return Exhibit(found.reading.model_copy(update=update), found.fetch)


def _outcome(reading: Reading, found: Judgement, subset: bool) -> dict[str, Any]:
    """Unless its kind says which of a reading's problems bear on the claim, only a checked one can settle it."""
    count = len(found.differences)
    tally = f"Matched: {found.matched}. Differences: {count}."
    sifted = found.obstacles is not None and bool(reading.problems)
    blocked = any(not subset or one.affects != "coverage" for one in found.obstacles or ())
    if any(one.certain for one in found.differences) and (sifted or reading.status == "checked"):
        return {"verdict": "differs", "reason": f"The claim is not what the picture shows. {tally}"}
    if blocked if sifted else reading.status != "checked":
        reason = f"The reading is only partial, so it may be the one at fault. {tally}"
        return {"verdict": "cannot_tell", "reason": reason}
    if count or not found.matched:
        why = "The picture is not clear enough to settle it." if count else "There is nothing to compare."
        return {"verdict": "cannot_tell", "reason": f"{why} {tally}"}
    return {"verdict": "agrees", "reason": f"The claim is what the picture shows. {tally}"}
