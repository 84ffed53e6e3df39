"""The reasoning functions of the public API."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal, cast

from derender.kinds.chess.formats import is_fen
from derender.kinds.molecule.notation import is_smiles
from derender.kinds.registry import BY_MODEL
from derender.pipeline.api import options_from, picking
from derender.pipeline.describe import tell_problem
from derender.pipeline.given import is_content
from derender.pipeline.hints import AnyHints, with_draft
from derender.pipeline.reader import Options
from derender.pipeline.reading import Reading
from derender.reason import claims
from derender.reason.answer import Answer, Source, worst
from derender.reason.asking import Inquiry, Plan, See
from derender.reason.board import Exhibit
from derender.reason.exhibits import Subject, exhibits_of, is_saved, read_again
from derender.reason.geometry.tool import proved_answer
from derender.reason.models.model import MODEL_VARIABLE, Model, chosen
from derender.sources.limits import InputError, blaming
from derender.sources.pages import AnyPages

MOST_FIGURES = 16


def ask(
    pictures: Subject | Sequence[Subject],
    question: str,
    *,
    model: Model | str | None = None,
    see: Literal["reading", "both", "picture"] = "reading",
    form: str = "text",
    budget: int = 6000,
    tools: bool = True,
    repairs: int = 2,
    kind: str | None = None,
    hints: AnyHints = None,
    agents: str | None = None,
) -> Answer:
    """Read a picture, or a list of them, and have a model answer a question in steps that are checked.

    A reading, or the path of a saved one, may stand for a picture. `see` is what the model is given, `form` the format
    of the reading, and `budget` the tokens that it may take. A failed step is sent back up to `repairs` times.
    A question about one geometry diagram goes to the solver first, and needs no model if that proves an answer.
    With `agents`, single or multi, the model first goes over each reading as it does in `read`.
    Raises InputError for a picture that cannot be used, and ModelError if no model is set or it gives no answer.
    """
    plan = Plan(see, form, budget, "native" if tools else "none", repairs)
    card = chosen(model)._card() if model or os.environ.get(MODEL_VARIABLE, "").strip() else None
    if card:  # It has learnt one kind of prompt, with no tools and no repairs.
        plan = replace(plan, see=card.sees if see == "reading" else see, tools="none", repairs=0)
        kind = kind or ("geometry" if card.recipe == "chains" else None)
    options = options_from(kind, hints, None, chosen(model) if agents or kind == BY_MODEL else None, agents)
    exhibits = gather(pictures, options, plan.see)
    if not card and (proved := proved_answer(exhibits, question)):
        return proved.model_copy(update={"sources": (_source(exhibits[0].reading),)})
    model = chosen(model)
    with closing(model._connect()) as chat:
        inquiry = Inquiry(exhibits, question, plan)
        steps, last = inquiry.run(chat, model.retries)
    readings = [exhibit.reading for exhibit in inquiry.exhibits]
    doubts = [
        f"{one.source or 'A picture'} is {one.status}: {tell_problem(one.problems[0])}"
        for one in readings
        if one.problems
    ]
    sure = bool(steps) and all(reading.status == "checked" for reading in readings)
    return Answer(
        question=inquiry.question,
        answer=last.text,
        status=worst("passed" if sure else "unverified", last.status, *(step.status for step in steps)),
        steps=tuple(steps),
        checks=last.checks,
        tools=tuple(inquiry.uses),
        repairs=inquiry.repairs,
        model=model.name,
        usage=chat.usage,
        sources=tuple(map(_source, readings)),
        notes=(*doubts, *inquiry.notes, *chat.notes),
    )


def gather(pictures: Subject | Sequence[Subject], options: Options, see: See) -> list[Exhibit]:
    subjects = cast(Sequence[Subject], pictures if isinstance(pictures, list | tuple) else [pictures])
    many = InputError("several", f"A question takes from 1 to {MOST_FIGURES} figures.")
    if not 0 < len(subjects) <= MOST_FIGURES:
        raise many
    found = (exhibit for subject in subjects for exhibit in exhibits_of(subject, options, unread=see == "picture"))
    exhibits = list(islice(found, MOST_FIGURES + 1))
    if not 0 < len(exhibits) <= MOST_FIGURES:
        raise many
    for reading in (exhibit.reading for exhibit in exhibits if see == "reading" and exhibit.reading.kind is None):
        reason = f"{' '.join(map(tell_problem, reading.problems[:1]))} To show the model the picture, use --see both."
        raise InputError("declined", reason.strip(), reading.source)
    return exhibits


def _source(reading: Reading) -> Source:
    status = reading.status if reading.kind or reading.problems else None
    return Source(source=reading.source, sha256=reading.sha256, page=reading.page, kind=reading.kind, status=status)


def check(
    picture: Subject,
    claim: str | bytes | os.PathLike[str] | Reading,
    *,
    tolerance: float = 0,
    subset: bool = False,
    kind: str | None = None,
    hints: AnyHints = None,
    pages: AnyPages = None,
    figure: int | None = None,
    panel: str | int | None = None,
) -> claims.Verdict:
    """Say whether a table or a scene is what a picture shows. No model is used.

    The claim is a path, a reading, or the content itself: bytes, or a string that has a line break or is JSON or FEN.
    `tolerance` is in per cent, beyond the reading's own error. With `subset`, the claim may leave things out.
    `pages`, `figure` and `panel` pick the figure of a document, as they do for `read`.
    Raises InputError if the picture or the claim cannot be used.
    """
    if not 0 <= tolerance < math.inf:
        raise ValueError("The tolerance is a percentage, from 0 up.")
    options, parsed = picking(options_from(kind, hints, None), pages, figure, panel), _claims(claim)
    exhibits = list(islice(exhibits_of(picture, options), 2))
    if len(exhibits) != 1:
        reason = "A claim is checked against one figure. Pick it with --pages, --figure and --panel."
        raise InputError("several", reason, exhibits[0].reading.source if exhibits else "")

    def reread(kind: str, draft: str) -> Exhibit:
        if options.hints.kind not in (None, kind):
            return exhibits[0]
        hints = options.hints.model_copy(update={"kind": kind})
        return read_again(exhibits[0], replace(options, hints=with_draft(hints, draft) if draft else hints))

    return claims.judge(exhibits[0], parsed, tolerance / 100, subset, None if is_saved(picture) else reread)


def _claims(claim: str | bytes | os.PathLike[str] | Reading) -> claims.Claims:
    if isinstance(claim, Reading):
        return claims.restated(claim)
    if isinstance(claim, bytes):
        return claims.parse_claim(claims.claim_text(claim))
    if isinstance(claim, str) and (is_notation(claim) or is_content(claim)):
        return claims.parse_claim(claim)
    with blaming(os.fspath(claim)), Path(claim).open("rb") as file:
        return claims.parse_claim(claims.claim_text(file.read(claims.MOST_CLAIM_BYTES + 1)))


def is_notation(claim: str) -> bool:
    """Whether it is a FEN, a SMILES or an InChI itself, and no file's name."""
    return is_fen(claim) or ((is_smiles(claim) or claim.startswith("InChI=")) and not os.path.lexists(claim))
