"""The work behind each request. It is done in a worker process, so each function yields its results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import derender
from derender.apps.web import messages
from derender.kinds.registry import BY_MODEL, FALLBACK, load_kind
from derender.pipeline.api import options_from
from derender.pipeline.figures import open_figures, read_figure
from derender.pipeline.formats import WHOLE, encode, endings, frame_of, is_binary
from derender.pipeline.outputs import to_png
from derender.pipeline.reading import Reading
from derender.pipeline.views import Originals, beside, redraw
from derender.reason.board import Board, Exhibit
from derender.reason.models.settings import Model
from derender.scene.outline import as_points, outline
from derender.scene.shapes import Shape
from derender.sources.files import page_numbers
from derender.sources.limits import InputError
from derender.sources.pages import ALL_PAGES, Pages

MOST_FIGURES = 100  # in one reply
MOST_PARTS = 5000  # and outlines, of one figure
SOLVED = ("geometry", "maze")


def pages_of(path: Path) -> Iterator[int]:
    with path.open("rb") as file:
        yield from page_numbers(file, ALL_PAGES)


def read(path: Path, asked: messages.ReadRequest) -> Iterator[messages.Figure]:
    if asked.hints.kind == BY_MODEL:
        raise ValueError("The kind code is a model's, and is read only on the command line.")
    options = options_from(None, asked.hints, None, draft=asked.draft.encode() or None)
    pictures = open_figures(path, replace(options, pages=Pages.of(asked.page), figure=asked.figure))
    for count, picture in enumerate(pictures):
        if count == MOST_FIGURES:
            raise InputError("too_large", f"There are over {MOST_FIGURES} figures. Read them on the command line.")
        yield from map(_figure, read_figure(replace(picture, name=asked.name), options))


def _polylines(shapes: Iterable[Shape | None]) -> tuple[messages.Polyline, ...]:
    return tuple(as_points(line) for shape in shapes if shape for line in outline(shape))


def _board(reading: Reading) -> Board:
    return Board([Exhibit(reading, lambda: Originals(None, Path()).open(reading))])


def _figure(reading: Reading) -> messages.Figure:
    parts = [
        messages.Part(token=item.token, id=one.id, words=one.words, box=one.box, outline=_polylines([one.shape]))
        for item, one in ((item, item.element) for item in _board(reading).items[:MOST_PARTS])
    ]
    own = [*load_kind(reading.kind).formats, *load_kind(FALLBACK).formats] if reading.kind else []
    names = dict.fromkeys([*own, *WHOLE])
    formats = [messages.Format(name=name, ending=endings()[name], binary=is_binary(name)) for name in names]
    outlines = _polylines(reading.scene.shapes[:MOST_PARTS])
    return messages.Figure(
        reading=reading, frame=frame_of(reading), outlines=outlines, parts=tuple(parts), formats=tuple(formats)
    )


def image(path: Path, asked: messages.ImageRequest) -> Iterator[bytes]:
    if asked.view == "redraw":
        yield to_png(redraw(asked.reading))
        return
    picture, (x0, y0, x1, y1) = Originals(path, path.parent).open(asked.reading), frame_of(asked.reading)
    yield to_png(
        picture.pixels[y0:y1, x0:x1] if asked.view == "picture" else beside(asked.reading, picture, asked.view)
    )


def export(path: Path, asked: messages.ExportRequest) -> Iterator[bytes]:
    yield encode(asked.reading, asked.format, None, lambda: Originals(path, path.parent).png(asked.reading))


def answer(asked: messages.Question, model: Model | None) -> Iterator[messages.Reply]:
    """The solver first. The reading's `source` is the client's word, so it is never taken for a path."""
    reading = asked.reading.model_copy(update={"source": "", "sha256": ""})
    solution = derender.solve(reading, asked.question) if reading.kind in SOLVED else None
    unread = solution and any(problem.code == "unread_clause" for problem in solution.problems)
    if solution and (not model or (solution.answer and not unread)):
        yield _solved(reading, solution)
    elif model:
        yield _asked(reading, asked.question, model)
    else:
        raise ValueError("Only geometry and mazes are solved with no model. Start the server with --model NAME.")


def _solved(reading: Reading, solution: derender.Solution) -> messages.Reply:
    board, steps = _board(reading), []
    for step in solution.steps:
        rests = f", from {', '.join(map(str, step.because))}" * bool(step.because)
        tokens = tuple(item.token for token in step.elements if (item := board.find(token)))
        steps.append(messages.Step(text=step.text, note=step.theorem + rests, status="passed", tokens=tokens))
    notes = tuple(problem.message for problem in solution.problems)
    sure = bool(solution.answer) and reading.status == "checked" and not solution.problems
    status = "passed" if sure else "unverified"
    return messages.Reply.model_validate(
        {"answer": solution.answer, "by": "solver", "status": status, "steps": steps, "notes": notes}
    )


def _asked(reading: Reading, question: str, model: Model) -> messages.Reply:
    reply = derender.ask(reading, question, model=model)
    steps = [
        messages.Step(
            text=step.text,
            note=" ".join(check.message for check in step.checks if check.status != "passed"),
            status=step.status,
            tokens=tuple(mention.token for mention in step.elements),
        )
        for step in reply.steps
    ]
    notes = (*(check.message for check in reply.checks if check.status == "failed"), *reply.notes)
    return messages.Reply(answer=reply.answer, by=model.name, status=reply.status, steps=tuple(steps), notes=notes)
