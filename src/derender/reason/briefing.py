"""A reading as a model is given it: whole if it fits a budget of tokens, and else summarised."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derender.kinds.reasoning import Item
from derender.kinds.registry import FALLBACK, load_kind
from derender.kinds.shapes.briefing import place
from derender.kinds.shapes.describe import quoted
from derender.pipeline.describe import MOST_PROBLEMS_TOLD, printable, tell_doubt, to_text
from derender.pipeline.findings import figure_of
from derender.pipeline.formats import endings, is_binary, write
from derender.pipeline.reading import Reading
from derender.reason.board import Board, reasoning_of
from derender.scene.boxes import midpoint
from derender.scene.words import is_chrome

LEAST_BUDGET = 200
MOST_COUNTS_TOLD = 12
_ADVICE = re.compile(r"(?<=\.) (?:Hint `|Look at them|If it is in a script).*")  # to a user, on how to mend a reading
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
    heading = _heading(reading)
    whole = "\n".join(filter(None, [heading, *(_body(board, reading, items, form) if reading.kind else ())]))
    if count_tokens(whole) <= budget:
        return Briefing(whole, False)
    return Briefing(_summary(heading, items, budget), True)


def _heading(reading: Reading) -> str:
    """The status, and the problems. Those with one message are told together."""
    status, *rest = to_text(reading.model_copy(update={"kind": None, "problems": ()})).split("\n")
    facts = [reading.kind or "", status.removeprefix("picture").lstrip(":, ")]
    facts += ["{} x {} px, y down".format(*reading.size)] if reading.kind and reading.pictured else []
    facts += [f"{reading.explained:.0%} of the ink explained"] if reading.kind and reading.explained < 0.95 else []
    places: dict[str, list[str]] = defaultdict(list)
    for problem in reading.problems:
        places[printable(_ADVICE.sub("", problem.message))] += [place(midpoint(problem.box))] if problem.box else []
    lines = [f"Read as: {', '.join(filter(None, facts))}", *(line for line in rest if line.startswith("Caption"))]
    for message, at in list(places.items())[:MOST_PROBLEMS_TOLD]:
        more = f" and {len(at) - MOST_PROBLEMS_TOLD} more" if len(at) > MOST_PROBLEMS_TOLD else ""
        lines.append(f"Problem: {message}" + (f" At {' '.join(at[:MOST_PROBLEMS_TOLD])}{more}." if at else ""))
    lines += [f"And {len(places) - MOST_PROBLEMS_TOLD} more."] if len(places) > MOST_PROBLEMS_TOLD else []
    return "\n".join([*lines, tell_doubt(reading)]).rstrip()


def _body(board: Board, reading: Reading, items: Sequence[Item], form: str) -> Iterator[str]:
    assert reading.kind
    figure, own = figure_of(reading), reasoning_of(reading.kind)
    if form != "text":
        name = own.code if form == "code" else form
        yield f"As {name}:\n{write(reading, name).rstrip()}"
        yield from ["Elements:", *(_line(item, short=True) for item in items)] if items else []
        return
    description, (source,) = load_kind(reading.kind).describe(figure), board.sources(reading)
    yield from [description] if source is not own else []
    yield source.brief(figure, items, description)
    if reading.status == "partial" and source is not reasoning_of(FALLBACK):
        # What was not understood may still be made sense of from the words and where they stand.
        told = {item.element.id for item in items}
        texts = [one for one in reading.scene.texts if one.id not in told and not is_chrome(one.text)]
        places = [f"{quoted(text.text)} {place(text.center)}" for text in texts]
        yield f"Where the text stands: {' '.join(places)}" if places else ""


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
