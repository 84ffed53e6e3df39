"""ARC's puzzles, put as in Mitchell, Palmarini and Moskvichev (2023): a wrong guess is sent back for another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from derender.kinds.grid.describe import describe
from derender.kinds.grid.formats import checked_rows
from derender.kinds.grid.structure import ARC_COLOURS, ARC_NAMES, Grid
from derender.lab.bench.conditions import Condition
from derender.lab.cases import Question
from derender.pipeline.findings import figure_of
from derender.pipeline.outputs import to_png
from derender.pipeline.reading import Reading
from derender.reason.models.base import Chat, Message, Reply, user
from derender.reason.untrusted import fenced

Rows = list[list[int]]

CELL_PX, RULE_COLOUR = 24, (85, 85, 85)
INSTRUCTIONS = """\
You are shown examples, each an input grid and its output grid. One rule turns every input into its output. The rule \
may be about objects and their size, number or order, about inside and outside, lines, symmetry, copying or moving. \
Work it out, and apply it to the last input.
Colours are digits: {colours}. 0 is usually the background.
End your reply with "Output:" and then the output grid, a row a line, as in [0 3 0]."""
AGAIN = 'That grid is wrong. Give another, after "Output:".'
# The solved task of the one-shot prompt: each block falls to the floor. Inputs and outputs take turns.
SOLVED: tuple[Rows, ...] = (
    [[0, 2, 0], [0, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 0], [0, 2, 0]],
    [[0, 0, 0, 4], [1, 1, 0, 0], [0, 0, 0, 0]], [[0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 0, 4]],
    [[3, 0, 0], [0, 0, 6], [0, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 0], [0, 0, 0], [3, 0, 6]],
)  # fmt: skip


class Shown(NamedTuple):
    """One grid, as a condition gives it."""

    words: str = ""
    picture: bytes = b""


def grids_of(question: Question) -> list[Rows]:
    """Each example's input and output, and then the input to answer. Empty, for a question that is no puzzle."""
    grids = question.extra.get("puzzle")
    return list(map(checked_grid, grids)) if isinstance(grids, list) and len(grids) == len(question.images) else []


def checked_grid(value: object) -> Rows:
    """Raises ValueError."""
    if max(map(max, rows := checked_rows(value))) >= len(ARC_COLOURS):
        raise ValueError("it has a number over 9")
    return rows


def in_digits(rows: Sequence[Sequence[int]]) -> str:
    return "\n".join(f"[{' '.join(map(str, row))}]" for row in rows)


def picture_of(rows: Rows) -> bytes:
    """In the colours of ARC's own editor, with lines between the cells."""
    cells = np.array(ARC_COLOURS, np.uint8)[np.array(rows)].repeat(CELL_PX, 0).repeat(CELL_PX, 1)
    pixels = np.pad(cells, ((0, 1), (0, 1), (0, 0)))
    pixels[::CELL_PX] = pixels[:, ::CELL_PX] = RULE_COLOUR
    return to_png(pixels)


def is_read_right(reading: Reading, rows: Rows) -> bool:
    grid = reading.structure
    return isinstance(grid, Grid) and grid.arc and not grid.others and [list(row) for row in grid.cells] == rows


def shown(condition: Condition, rows: Rows, reading: Reading | None) -> Shown:
    """A reading is told as its cells and its objects."""
    if condition.given == "text":
        return Shown(in_digits(rows))
    picture = b"" if condition.given == "reading" else picture_of(rows)
    if reading is None:
        return Shown(picture=picture)
    words = describe(figure_of(reading)) if isinstance(reading.structure, Grid) else "No grid could be read."
    return Shown(fenced(words), picture)


def title_of(place: int, count: int) -> str:
    return "Last input" if place == count - 1 else f"Example {place // 2 + 1}, {('input', 'output')[place % 2]}"


def _task(grids: Sequence[Shown]) -> Message:
    """Each picture follows its own heading."""
    parts: list[Message] = []
    for k, grid in enumerate(grids):
        parts.append({"type": "text", "text": f"{title_of(k, len(grids))}:\n{grid.words}".rstrip()})
        parts += user("", [grid.picture])["content"][:1] if grid.picture else []
    pictured = any(grid.picture for grid in grids)
    return {"role": "user", "content": parts if pictured else "\n\n".join(part["text"] for part in parts)}


def guesses(chat: Chat, grids: Sequence[Shown], solved: Sequence[Shown]) -> Iterator[Reply]:
    """A reply, and another for as long as they are drawn. `solved` is the one shot without its answer, or empty."""
    colours = ", ".join(f"{number} {name}" for number, name in enumerate(ARC_NAMES))
    messages: list[Message] = [{"role": "system", "content": INSTRUCTIONS.format(colours=colours)}]
    if solved:
        messages += [_task(solved), {"role": "assistant", "content": f"Output:\n{in_digits(SOLVED[-1])}"}]
    messages.append(_task(grids))
    while True:
        yield (reply := chat.complete(messages))
        messages = [*messages, {"role": "assistant", "content": reply.text or "?"}, user(AGAIN)]
