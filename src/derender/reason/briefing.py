"""A reading as a model is given it: whole if it fits a budget of tokens, and else summarised."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from derender.kinds.reasoning import Item
from derender.pipeline.formats import endings, is_binary, to_text, write
from derender.pipeline.reading import Reading
from derender.reason.board import Board, reasoning_of

LEAST_BUDGET = 200
MOST_COUNTS_TOLD = 12
DOUBTS = ("Problem: ", "And ", "In doubt: ")  # how the lines under the status begin
_PIECE = re.compile(r"\d{1,2}|[A-Za-z]{1,6}|\S")


class Briefing(NamedTuple):
    text: str
    summarised: bool


def count_tokens(text: str) -> int:
    """An estimate. Each model has its own tokeniser, and most split numbers finely."""
    return len(_PIECE.findall(text))


def known_form(form: str) -> str:
    forms = [name for name in endings() if name != "code" and not is_binary(name)]
    if form not in ("code", *forms):
        raise ValueError(f"{form!r} is no form of a reading. The forms are: {', '.join([*forms, 'code'])}.")
    return form


def brief(board: Board, number: int, form: str, budget: int) -> Briefing:
    """Raises ValueError if the figure has no such form."""
    items = [item for item in board.items if item.picture == number]
    # The file's name may give the answer away, and is no business of a model's provider.
    reading = board.exhibit(number).reading.model_copy(update={"source": "", "page": None})
    heading, body = _parts(reading, items, form)
    listed = set(re.findall(r"^\[[^\]\n]*\]", body, re.MULTILINE))
    legend = [_line(item, short=form != "text") for item in items if item.token not in listed]
    whole = "\n".join(filter(None, [heading, body, *["Elements:"] * bool(legend), *legend]))
    if count_tokens(whole) <= budget:
        return Briefing(whole, False)
    return Briefing(_summary(heading, items, budget), True)


def _parts(reading: Reading, items: Sequence[Item], form: str) -> tuple[str, str]:
    """The status with its problems, and the figure itself."""
    lines = to_text(_with_tokens(reading, items)).removeprefix("picture: ").split("\n")
    told = next((k for k, line in enumerate(lines) if k and not line.startswith(DOUBTS)), len(lines))
    heading = "Read as: " + "\n".join(lines[:told])
    if form == "text" or reading.kind is None:
        return heading, "\n".join(lines[told:])
    name = reasoning_of(reading.kind).code if form == "code" else form
    return heading, f"As {name}:\n{write(reading, name).rstrip()}"


def _with_tokens(reading: Reading, items: Sequence[Item]) -> Reading:
    """A description names shapes and texts by their ids, so those that are elements get their tokens for ids."""
    tokens, scene = {item.element.id: item.token for item in items}, reading.scene
    renamed = {
        "shapes": tuple(one.model_copy(update={"id": tokens.get(one.id, one.id)}) for one in scene.shapes),
        "texts": tuple(one.model_copy(update={"id": tokens.get(one.id, one.id)}) for one in scene.texts),
        "relations": tuple(
            one.model_copy(update={"a": tokens.get(one.a, one.a), "b": tokens.get(one.b, one.b)})
            for one in scene.relations
        ),
    }
    return reading.model_copy(update={"scene": scene.model_copy(update=renamed)})


def _line(item: Item, short: bool = False) -> str:
    element = item.element
    if short and element.shape and element.id in element.ink:
        return f"{item.token} {element.id}, at ({element.at[0]:.0f}, {element.at[1]:.0f})"
    return f"{item.token} {element.words}"


def _summary(heading: str, items: Sequence[Item], budget: int) -> str:
    """Counts of everything, then as many elements as fit: the essential ones, and an even spread of the rest."""
    sorts = Counter(_sort(item) for item in items).most_common()
    counts = [f"{count} {sort}" for sort, count in sorts[:MOST_COUNTS_TOLD]]
    counts += [f"{sum(count for _, count in sorts[MOST_COUNTS_TOLD:])} others"] * (len(sorts) > MOST_COUNTS_TOLD)
    head = [
        heading if 3 * count_tokens(heading) < budget else heading.partition("\n")[0],
        f"Counts: {', '.join(counts)}.",
    ]

    def notice(kept: int) -> str:
        return f"This is a summary, as the whole is too long: {kept} of the {len(items)} elements follow."

    left, chosen = budget - count_tokens("\n".join([*head, notice(len(items))])), []
    # Reversing the bits of an index puts every half, quarter and eighth of the list in turn.
    for k in sorted(range(len(items)), key=lambda k: (not items[k].element.essential, f"{k:032b}"[::-1])):
        if (cost := count_tokens(_line(items[k]))) <= left:
            left -= cost
            chosen.append(k)
    return "\n".join([*head, notice(len(chosen)), *(_line(items[k]) for k in sorted(chosen))])


def _sort(item: Item) -> str:
    shape, noun = item.element.shape, item.element.noun.lower()
    colour = shape and shape.measures and (shape.measures.fill_name or shape.measures.stroke_name)
    return f"{colour} {noun}" if colour else noun
