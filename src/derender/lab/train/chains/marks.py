"""How good a chain is: ChainGeo's score (appendix C.2), with our step checker where the paper asks GPT-5."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import NamedTuple

from derender.kinds.geometry.structure import Geometry
from derender.lab.bench.marking import mark
from derender.lab.cases import Case, Question
from derender.pipeline.reading import Reading
from derender.reason.answer import Step
from derender.reason.board import Board, Exhibit
from derender.reason.models.grounded.vocabulary import Vocabulary
from derender.reason.steps.chain import Chain, parse_chain
from derender.reason.steps.checker import Checker
from derender.sources.picture import passed_over

CORRECT, GROUND, LOGIC = 0.5, 0.3, 0.2
VALIDITY = {"passed": 1.0, "unverified": 0.5, "failed": 0.0}
LONGEST_ANSWER = 60  # characters, of the last line of a chain that is too long
_NAMED = re.compile(r"\[[^\[\]]*\]")
_UNKNOWN = re.compile(r"(?<![A-Za-z])[a-z](?![A-Za-z])")


def is_right(answer: str | None, question: Question) -> bool:
    return bool(answer and mark(Case(id="", image="", questions=(question,)), question, answer))


class Marks(NamedTuple):
    steps: list[str]
    answer: str | None
    validity: list[float]  # of each step
    existing: float  # the share of the named elements that exist; 0 if none is named
    grounded: float  # the share of the steps that are new, pass, and name elements which all exist

    def is_right(self, question: Question) -> bool:
        return is_right(self.answer, question)

    def score(self, question: Question) -> float:
        logic = sum(self.validity) / max(1, len(self.validity))
        return CORRECT * self.is_right(question) + GROUND * self.existing + LOGIC * logic


def _validity(step: Step) -> float:
    """The checker passes a step that only names elements which exist. Here it must also follow by a theorem."""
    proved = any(check.type == "logic" for check in step.checks)
    return VALIDITY["unverified" if step.status == "passed" and not proved else step.status]


class Marker:
    def __init__(self, diagram: Geometry, question: str) -> None:
        self.vocabulary = Vocabulary(diagram)
        reading = Reading(kind="geometry", status="checked", structure=diagram)
        self._checker = Checker(Board([Exhibit(reading, lambda: passed_over("", ""))]), question)

    def _named(self, text: str) -> list[int | None]:
        return [self.vocabulary.find(token) for token in _NAMED.findall(text)]

    def _claim(self, step: str) -> Hashable:
        """What a step tells, or None if nothing. Its numbers are no part of it, as 70 is also 69 + 1 and 68 + 2."""
        said = step.rpartition(":")[2]
        elements, rest = frozenset(self._named(said) or self._named(step)), _NAMED.sub("", said)
        first, *others = (set(self._named(side)) for side in said.split("="))
        unknown = bool(_UNKNOWN.search(rest))
        circular = first and others and all(side == first for side in others)
        bare = len(elements) < 2 and not unknown and not re.search(r"\d", rest)
        return None if circular or bare else (elements, unknown)

    def mark(self, reply: str) -> Marks:
        try:
            chain = parse_chain(reply)
        except ValueError:  # It is too long to check, but its answer may be right all the same.
            chain = Chain([], parse_chain(reply.rstrip().rpartition("\n")[2][:LONGEST_ANSWER]).answer)
        validity = list(map(_validity, self._checker.check(chain)[0]))
        named = list(map(self._named, chain.steps))
        every = [number for numbers in named for number in numbers]
        sound = {
            claim
            for step, numbers, valid in zip(chain.steps, named, validity, strict=True)
            if numbers and None not in numbers and valid == 1 and (claim := self._claim(step))
        }
        existing = sum(number is not None for number in every) / max(1, len(every))
        return Marks(chain.steps, chain.answer, validity, existing, len(sound) / max(1, len(chain.steps)))
