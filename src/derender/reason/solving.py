"""`solve`: a maze goes to the path finder, and any other figure to the geometry solver."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from derender.kinds.base import CERTAIN
from derender.kinds.registry import load_kind
from derender.pipeline.api import options_from
from derender.pipeline.crop import cut
from derender.pipeline.hints import AnyHints
from derender.reason.board import Exhibit
from derender.reason.exhibits import Subject, exhibits_of, is_saved, read_again
from derender.reason.geometry import api as geometry
from derender.reason.geometry.solution import Solution
from derender.reason.maze import solve_maze
from derender.reason.models.model import Model
from derender.sources.limits import InputError


def solve(
    source: Subject,
    question: str = "",
    *,
    choices: Sequence[str] = (),
    hints: AnyHints = None,
    model: Model | str | None = None,
) -> Solution:
    """Answer a plane geometry question by proof, or find the shortest path through a maze, with no model.

    `source` is a picture, a reading, or a .txt or .logic file of facts as the format `logic` writes them.
    Where there is no proof or no path, `value` is None. A maze needs no question, but one may name its start and end.
    Only if a `model` is named, and only where the grammar leaves the question unsolved, does that restate it.
    Raises InputError if it cannot be opened, and ValueError if the question is past a limit.
    """
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in geometry.FACTS_ENDINGS:
        return geometry.solve(source, question, choices=choices, hints=hints, model=model)
    exhibit = exhibit_to_solve(source, question, hints)
    if exhibit.reading.kind == "maze" or not question.strip():
        return solve_maze(exhibit, question)
    return geometry.solve(exhibit.reading, question, choices=choices, model=model)


def exhibit_to_solve(source: Subject, question: str, hints: AnyHints) -> Exhibit:
    """A picture is read as a maze if it clearly is one, or if there is no question. Raises InputError."""
    from derender.vision.evidence import Evidence

    options = options_from(None, hints, None)
    exhibits = list(exhibits_of(source, options, unread=True))
    if len(exhibits) != 1:
        raise InputError("several", f"There are {len(exhibits)} figures, where one is wanted.")
    if is_saved(source):
        return exhibits[0]
    picture, maze = exhibits[0].picture, not question.strip() or options.hints.kind == "maze"
    maze = maze or load_kind("maze").likelihood(Evidence(cut(picture, options.hints.crop)[0])) >= CERTAIN
    return read_again(exhibits[0], options_from("maze" if maze else "geometry", options.hints, None))
