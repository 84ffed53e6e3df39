"""The figures that one question is about, with a token for each of their elements."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any

from derender.kinds.base import Structure
from derender.kinds.reasoning import Id, Item, Reasoning, Table
from derender.kinds.registry import FALLBACK, known_kind
from derender.pipeline.findings import figure_of
from derender.pipeline.reading import Reading
from derender.scene.words import distinct, one_line
from derender.sources.picture import Picture

LONGEST_LABEL = 48
# A token ends at its first closing bracket, and @ names its picture.
_SAFE = str.maketrans('[]@<>"', "()a‹›'")


def reasoning_of(kind: str) -> Reasoning[Any, Any]:
    reasoning: Reasoning[Any, Any] = import_module(f"derender.kinds.{known_kind(kind)}.reasoning").REASONING
    return reasoning


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One figure. Its picture is fetched only if it is to be shown, since a saved reading may have lost it."""

    reading: Reading
    fetch: Callable[[], Picture]

    @cached_property
    def picture(self) -> Picture:
        return self.fetch()


class Board:
    def __init__(self, exhibits: Sequence[Exhibit]) -> None:
        self.exhibits = tuple(exhibits)
        self.items = tuple(item for number in range(1, len(exhibits) + 1) for item in self._items(number))
        self.by_id = {(item.picture, item.element.id): item for item in self.items}
        self.nouns = frozenset(item.element.noun.casefold() for item in self.items)
        self._exact = {item.token: item for item in self.items}
        self._loose: dict[str, Item | None] = {}
        for item in self.items:
            for key in {_key(item.token), _key(item.element.id + self._suffix(item.picture))}:
                self._loose[key] = None if key in self._loose else item

    def _suffix(self, number: int) -> str:
        return f" @{number}" * (len(self.exhibits) > 1)

    def sources(self, reading: Reading) -> Iterator[Reasoning[Any, Any]]:
        """A kind that names no elements of its own has those of its scene."""
        if reading.kind is not None:
            own = reasoning_of(reading.kind)
            yield own if next(iter(own.elements(figure_of(reading))), None) else reasoning_of(FALLBACK)

    def _items(self, number: int) -> Iterator[Item]:
        reading, doubts = self.exhibits[number - 1].reading, dict[str, set[str]]()
        for problem in reading.problems:
            for id in problem.elements:
                doubts.setdefault(id, set()).add(problem.affects)
        for source in self.sources(reading):
            elements = list(source.elements(figure_of(reading)))
            names = distinct(f"{element.noun} {_label(element.label)}" for element in elements)
            for name, element in zip(names, elements, strict=True):
                doubt = element.doubt or " ".join(sorted(doubts.get(element.id, ()), reverse=True))
                marked = (
                    replace(element, doubt=doubt, words=f"{element.words} (in doubt: {doubt})") if doubt else element
                )
                yield Item(f"[{name}{self._suffix(number)}]", number, marked)

    def find(self, token: str) -> Item | None:
        """Case, spacing and the brackets do not count, unless two tokens differ only in those. An id serves too."""
        return self._exact.get(token) or self._loose.get(_key(token))

    def need(self, token: str) -> Item:
        """Raises ValueError, which names the nearest tokens."""
        if item := self.find(token):
            return item
        raise ValueError(self.unknown(token))

    def unknown(self, token: str) -> str:
        from rapidfuzz import process

        near = [found for found, _, _ in process.extract(token[:200], list(self._exact), limit=3, score_cutoff=60)]
        return f"There is no element {token[:80]}." + f" The nearest tokens are {', '.join(near)}." * bool(near)

    def exhibit(self, number: int) -> Exhibit:
        if not 1 <= number <= len(self.exhibits):
            raise ValueError(f"There is no picture {number}. They are numbered from 1 to {len(self.exhibits)}.")
        return self.exhibits[number - 1]

    def structure(self, picture: int) -> Structure | None:
        return self.exhibit(picture).reading.structure

    def token(self, picture: int, id: str) -> str:
        return self.by_id[picture, id].token

    @cached_property
    def tables(self) -> list[Table]:
        """Those of all the figures together. Each row starts with its picture's number, and has tokens for ids."""
        columns = ("picture", "token", "noun", "x", "y", "x0", "y0", "x1", "y1")
        rows = [(i.picture, i.token, i.element.noun, *i.element.at, *i.element.box) for i in self.items]
        merged: dict[str, tuple[tuple[str, ...], list[Any]]] = {"elements": (columns, rows)}
        for number, exhibit in enumerate(self.exhibits, 1):
            for source in self.sources(exhibit.reading):
                for table in source.tables(figure_of(exhibit.reading)):
                    kept = merged.setdefault(table.name, (("picture", *table.columns), []))[1]
                    kept += [(number, *(self._cell(number, cell) for cell in row)) for row in table.rows]
        return [Table(name, columns, rows) for name, (columns, rows) in merged.items()]

    def _cell(self, number: int, cell: str | float | None) -> str | float | None:
        if isinstance(cell, Id):
            item = self.by_id.get((number, cell))
            return item.token if item else None
        return cell


class Tokens(list[str]):
    """Those that a reply may name. A model that embeds elements itself also needs their figure and the question."""

    def __init__(self, board: Board, question: str) -> None:
        super().__init__(item.token for item in board.items)
        self.board, self.question = board, question


def _label(text: str) -> str:
    words = one_line(text).translate(_SAFE)
    half = LONGEST_LABEL // 2
    return (words if len(words) <= LONGEST_LABEL else f"{words[:half]}…{words[-half:]}") or "?"


def _key(token: str) -> str:
    return re.sub(r"[\s\[\]]", "", token).casefold()
