"""Each step's elements must exist, its numbers must come from somewhere, and its arithmetic must hold."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from derender.kinds.geometry.structure import Geometry
from derender.kinds.reasoning import Item
from derender.reason.answer import Check, Mention, Standing, Step, worst
from derender.reason.board import Board
from derender.reason.steps.chain import Chain
from derender.reason.steps.equations import ROUGHLY, work_out
from derender.reason.steps.lexer import Lexed, Lexeme, Lexer
from derender.reason.steps.statements import check_counts, check_extremes, check_relations

if TYPE_CHECKING:
    from derender.reason.geometry.steps import Logic

Known = tuple[float, float]  # a number and its error

# A model may count this far by eye, and formulas hold such numbers.
SMALL = 12
CONSTANTS = (0.5, 0.05, 3.14, 3.1416, 3.14159, 90, 100, 180, 270, 360, 1000, 1e6)
MOST_COMBINED = 8  # elements whose differences and ratios are tried
_HEDGES = {"about", "approximately", "roughly", "around", "nearly", "~", "≈"}
_WAYS = {
    "sum": {"sum", "total", "together", "combined"},
    "mean": {"mean", "average"},
    "difference": {"difference", "gap", "than", "exceeds", "by", "distance", "apart"},
    "ratio": {"ratio", "times"},
}


class Checker:
    """Checks chains about one board. With no figure read, it can check only their arithmetic."""

    def __init__(self, board: Board, question: str) -> None:
        self._board, self._lexer = board, Lexer(board)
        self._logic = _logic_of(board, question)
        self._given = self._numbers(question)
        self._sides = [(side, 0.0) for exhibit in board.exhibits for side in exhibit.reading.size]

    def learn(self, result: str, numbers: Iterable[float] | None = None) -> None:
        """What a tool found may be stated."""
        self._given += self._numbers(result) if numbers is None else [(number, 0) for number in numbers]

    def _numbers(self, text: str) -> list[Known]:
        plain = re.sub(r"\[[^\W\d][^\[\]]*\]", " ", text)
        found = re.findall(
            r"(?<![\d.])\d{1,30}(?:\.\d+)?(?:e[-+]?\d\d?)?", f"{plain} {re.sub(r'(?<=[0-9]),(?=[0-9]{3})', '', plain)}"
        )
        return [(float(number), 0) for number in dict.fromkeys(found)]

    def check(self, chain: Chain) -> tuple[list[Step], Step]:
        """The steps, and the answer as a last one."""
        trail = _Trail(list(self._given))
        steps = [self._step(text, trail, last=False) for text in chain.steps]
        return steps, self._step(chain.answer or "", trail, last=True)

    def _step(self, text: str, trail: _Trail, last: bool) -> Step:
        lexed = self._lexer.lex(text)
        items = list(dict.fromkeys(lexed.items))
        mentions = tuple(Mention(token=i.token, picture=i.picture, box=i.element.box, ink=i.element.ink) for i in items)
        if self._logic and (proved := self._logic.check(text)):
            # A geometry diagram is not to scale, so its steps stand on theorems and not on measured numbers.
            standing = worst(*(check.status for check in proved))
            trail.keep(standing, (one.value for one in lexed.lexemes if one.sort == "number"))
            return Step(text=text, status=standing, elements=mentions, checks=tuple(proved))
        working = work_out(lexed.lexemes)
        counts = dict(check_counts(lexed.lexemes, self._board))
        checks = [*self._existence(lexed, items), *counts.values(), *check_relations(lexed.lexemes)]
        checks += check_extremes(lexed.lexemes, self._board)
        for k, check in counts.items():
            trail.keep(check.status, [lexed.lexemes[k].value])
        loose = [
            k for k, one in enumerate(lexed.lexemes) if one.sort == "number" and k not in working.settled | set(counts)
        ]
        # Operands first: a result is only as good as they are, and must not vouch for them.
        checks += self._sourced(lexed, [k for k in loose if k in working.operands], trail, True)
        standing = worst("passed", *(check.status for check in checks if check.type == "number"))
        trail.keep(standing, working.results)
        trail.keep("failed", working.wrong)
        checks += working.checks
        checks += self._sourced(lexed, [k for k in loose if k not in working.operands], trail, False)
        trail.named += [item for item in items if item not in trail.named]
        # An answer in words has nothing to check, and stands or falls with its steps.
        status = "passed" if last and not checks else worst(*(check.status for check in checks))
        return Step(text=text, status=status, elements=mentions, checks=tuple(dict.fromkeys(checks)))

    def _existence(self, lexed: Lexed, items: Sequence[Item]) -> Iterator[Check]:
        if self._board.items:
            for token in dict.fromkeys(lexed.unknown):
                yield Check(type="element", status="failed", message=self._board.unknown(token))
        yield from (Check(type="element", status="passed", message=f"{item.token} exists.") for item in items)

    def _sourced(self, lexed: Lexed, places: Sequence[int], trail: _Trail, operand: bool) -> list[Check]:
        checks = []
        for k in places:
            number = lexed.lexemes[k]
            if operand and (_is_small(number) or abs(number.value) in CONSTANTS):
                continue
            hedged = k > 0 and lexed.lexemes[k - 1].text.lower() in _HEDGES
            status, source = self._source(_Figure(number, hedged), lexed, trail, operand)
            checks.append(Check(type="number", status=status, message=f"{number.text} {source}."))
            trail.keep(status, number.values)
        return checks

    def _source(self, number: _Figure, lexed: Lexed, trail: _Trail, operand: bool) -> tuple[Standing, str]:
        items = list(dict.fromkeys(lexed.items))
        owners = [item for item in items if number.among(_held(item))]
        if number.among(trail.sure):
            return "passed", "comes from the question, a tool or an earlier check"
        if owners and (operand or len(items) == 1 or number.among(self._numbers(owners[0].element.label))):
            return "passed", f"is a number of {owners[0].token}"
        if operand and (earlier := next((item for item in trail.named if number.among(_held(item))), None)):
            return "passed", f"is a number of {earlier.token}"
        if operand and number.among(self._sides):
            return "passed", "is a side of the picture"
        combined = _combined(items, (lexeme.quantity for lexeme in lexed.lexemes))
        if ways := {way for way, known in combined if number.among([known])}:
            words = {lexeme.quantity or lexeme.text.lower() for lexeme in lexed.lexemes}
            named = {way for way, own in _WAYS.items() if own & words}
            if ways & named or not named:
                return "passed", "follows from the values of the step's elements"
            return "unverified", f"is the {min(ways)} of the step's elements, and not their {min(named)}"
        if number.among(trail.doubtful):
            return "unverified", "rests on a step that did not pass"
        if not self._board.items:
            return "unverified", "cannot be checked without a reading"
        if owners or number.among(self._anywhere):
            return "unverified", "is in the reading, but the step does not say whose it is"
        if _is_small(number.lexeme) or abs(number.lexeme.value) in CONSTANTS:
            return "unverified", "was not worked out"
        return "failed", "is in neither the reading, the question nor a tool's result, and no arithmetic gives it"

    @cached_property
    def _anywhere(self) -> list[Known]:
        items = self._board.items
        counts = [*Counter(item.element.noun for item in items).values(), len(items)]
        scenes = [exhibit.reading.scene for exhibit in self._board.exhibits]
        points = [n for scene in scenes for relation in scene.relations for point in relation.points for n in point]
        written = self._numbers(" ".join(text.text for scene in scenes for text in scene.texts))
        errors = {quantity.error for item in items for quantity in item.element.quantities.values()}
        levels = {level for scene in scenes for s in scene.shapes for level in (*(s.fill or ()), *(s.stroke or ()))}
        points += [*errors, *levels, *(side for side, _ in self._sides)]
        return [*(known for item in items for known in _held(item)), *((n, 0.0) for n in counts + points), *written]


def _logic_of(board: Board, question: str) -> Logic | None:
    """The theorems' view of the figure, if the question is about one geometry diagram."""
    if len(board.exhibits) != 1 or not isinstance(diagram := board.exhibits[0].reading.structure, Geometry):
        return None
    from derender.reason.geometry.steps import Logic

    return Logic(diagram, question)


class _Trail:
    """What the steps so far have established."""

    def __init__(self, sure: list[Known]) -> None:
        self.sure, self.doubtful, self.named = sure, list[Known](), list[Item]()

    def keep(self, status: Standing, values: Iterable[float]) -> None:
        (self.sure if status == "passed" else self.doubtful).extend((value, 0) for value in values)


class _Figure:
    """A stated number, which stands for all that round to it. Its sign is often in the words, so it does not count."""

    def __init__(self, lexeme: Lexeme, hedged: bool) -> None:
        self.lexeme = lexeme
        share = max(lexeme.step / 2 / (abs(lexeme.value) or 1), ROUGHLY * hedged) + 1e-9
        self._ranges = [(abs(value), share * (abs(value) or 1)) for value in lexeme.values]

    def among(self, known: Iterable[Known]) -> bool:
        return any(abs(abs(other) - value) <= error + slack for other, error in known for value, slack in self._ranges)


def _is_small(number: Lexeme) -> bool:
    return number.step >= 1 and abs(number.value) <= SMALL


def _held(item: Item) -> Iterator[Known]:
    element = item.element
    yield from ((value, quantity.error) for quantity in element.quantities.values() for value in quantity.values)
    # The label of a shape is only its place in the scene.
    words = element.words if element.id in element.ink else element.label
    yield from ((float(number), 0) for number in re.findall(r"\d{1,30}(?:\.\d+)?", words))


def _combined(items: Sequence[Item], names: Iterable[str]) -> Iterator[tuple[str, Known]]:
    """What a step may work out in its head, from the values and the quantities that it names."""
    for name in {"value", *names}:
        found = (item.element.quantities.get(name) for item in items)
        values = [(one.values[0], one.error) for one in found if one and len(one.values) == 1]
        if len(values) > 1:
            total, error = sum(value for value, _ in values), sum(error for _, error in values)
            yield from (("sum", (total, error)), ("mean", (total / len(values), error / len(values))))
        for (a, first), (b, second) in permutations(values[:MOST_COMBINED], 2):
            yield from [("difference", (a - b, first + second)), *([("ratio", (a / b, 0.0))] if b else [])]
    centres = [one for item in items[:MOST_COMBINED] if (one := item.element.quantities.get("centre"))]
    for p, q in combinations(centres, 2):
        yield "difference", (math.dist(p.values, q.values), p.error + q.error)
