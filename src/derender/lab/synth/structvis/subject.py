"""What the recipe knows of one type of diagram."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

from derender.kinds.code.diagram import Diagram

LEVELS = ("low", "medium", "high")  # of complexity


class Asked(NamedTuple):
    type: Literal["qa_detail", "qa_problem"]  # one thing to look up, or something to work out
    question: str
    answer: str
    also: tuple[str, ...] = ()


def detail(question: str, answer: object, *also: str) -> Asked:
    return Asked("qa_detail", question, str(answer), also)


def problem(question: str, answer: object, *also: str) -> Asked:
    return Asked("qa_problem", question, str(answer), also)


Counter = Callable[[Diagram], int]


def parts(*sorts: str) -> Counter:
    return lambda diagram: len(diagram.of(*sorts))


def links(*labels: str) -> Counter:
    """Those whose label starts with one of these. With none, all."""
    return lambda diagram: sum(link.label.startswith(labels or "") for link in diagram.links)


def most_of_a_sort(diagram: Diagram) -> int:
    sorts = [part.label if part.sort == "gate" else part.sort for part in diagram.parts if part.sort != "net"]
    return max(map(sorts.count, sorts))


@dataclass(frozen=True)
class Subject:
    noun: str  # with its article
    domain: str
    write: Callable[[Random, int], str]  # the grammar, at a level of complexity from 0 to 2
    ask: Callable[[Diagram, Random], Iterator[Asked]]
    tell: Callable[[Diagram], Sequence[str]]  # what it shows, as clauses, the most telling first
    counts: Mapping[str, Counter]  # by a plural noun
    sizes: Mapping[str, tuple[Counter, int, int]]  # the paper's limits: by what is counted, the least and the most
    advice: str  # for a model that writes one
    aspect: float = 3  # the most that one side may be of the other


def amount(chance: Random, level: int, least: int, most: int) -> int:
    """From the level's third of a range."""
    step = (most - least) / len(LEVELS)
    return chance.randint(round(least + level * step), round(least + (level + 1) * step))


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def labels(diagram: Diagram, indices: Sequence[int]) -> str:
    return listed([diagram.label(index) for index in indices if diagram.label(index)])


def unique(diagram: Diagram, *sorts: str) -> list[int]:
    """The parts of these sorts that a question can name, since no other has their label."""
    found = diagram.of(*sorts)
    names = [diagram.label(index) for index in found]
    return [index for index, name in zip(found, names, strict=True) if name and names.count(name) == 1]


def only_best(scores: Mapping[str, float]) -> str | None:
    """The name with the highest score, unless it is tied."""
    best = [name for name, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def yes(truth: object) -> str:
    return "Yes" if truth else "No"


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]
