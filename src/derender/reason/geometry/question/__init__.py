"""Reading a question in English. It is cut into clauses, and the longest that the grammar accepts are taken."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any

from lark import Lark, Tree
from lark.exceptions import LarkError, UnexpectedCharacters

from derender.kinds.geometry.forms import Term, check_size
from derender.reason.geometry.question.meaning import Meaning
from derender.reason.geometry.question.units import Units
from derender.reason.geometry.question.words import read_words

LONGEST_QUESTION = 2000  # characters
LONGEST_CLAUSE, MOST_JOINED = 48, 7  # words; and stretches between commas that may make one clause
MOST_PARSES = 12
FROM_MODEL = "a model's reading of the question"  # stands for the clause of what a model made of one
# Words that change the figure or the answer, or that make it a solid.
_CHANGE = re.compile(
    r"\b(?:(?:doubl|tripl|halv|scal)ed|(?:[di][en]creas|reduc|enlarg|dilat|chang|becom)(?:e[ds]?|ing)|"
    r"(?:lengthen|shorten|stretch)ed|instead|^(?:then )?(?:add|subtract|multiply|divide (?:it )?by)|"
    r"cones?|conical|cylind\w+|cub(?:es?|ic|oid)|prisms?|pyramids?|spheres?|roll(?:ed)?|remaining|removed?|"
    r"after|off|away|move[ds]? (?:\w+ )?(?:by|to)|not$)\b"
)
_ASKS = re.compile(r"^(?:find|how|what|which(?! is \d)|why|prove|explain|is it)\b|\?$")
_DENIES = re.compile(r"\b(?:not?|nor|never|cannot|whether|n ' t|' t|can|could|would|may|might|into|to)\b")
_FIGURE = re.compile(
    r"\b(?:(?:equilateral|regular|isosceles|right) )*"
    r"(?:triangle|parallelogram|rectangle|rhombus|square|trapezoid|pentagon|hexagon)\b(?: [A-Z][A-Z0-9']{2,})?"
)
_LAST_RESORTS = ("equation", "has", "within", "each_is", "located")
SEPARATORS = (".", ",", "and", "if")
_BEFORE_THROUGH = ("tangent", "parallel", "perpendicular")  # lines that "through" describes
_EMPTY = (["is"], ["find"], ["to"], ["arc"], ["in"])  # what is left of a phrase that says nothing
GRAMMAR = Path(__file__).with_name("grammar.lark")


@dataclass
class Question:
    statements: list[tuple[Term, str]] = field(default_factory=list)  # each with its clause
    goals: list[Term] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # clauses that were not understood
    places: int | None = None
    significant: bool = False  # whether the places are significant figures
    units: Units = field(default_factory=Units)
    angles_in: str = ""  # "degrees" or "radians", if the answer is asked for so
    # A given that is left out cannot make an answer wrong, but these unread clauses may bear on what is asked.
    obstacles: list[str] = field(default_factory=list)
    as_drawn: bool = False  # whether it says that what looks square, parallel or regular is so

    @property
    def terms(self) -> list[Term]:
        return [*(form for form, _ in self.statements), *self.goals]


def alters_figure(clause: str) -> bool:
    return bool(_CHANGE.search(clause))


@cache
def _parser() -> tuple[Lark, frozenset[str]]:
    """The parser, and the words that it knows. Each ends with a space, so that none is taken for part of another."""
    text = re.sub(r"//.*", "", GRAMMAR.read_text(encoding="utf-8"))
    spaced = re.sub(r"(?m)^([A-Z]+: /.*)/$", r"\1 /", re.sub(r'"([^"]+)"', r'"\1 "', text))
    return Lark(spaced, parser="earley", lexer="dynamic", ambiguity="explicit"), frozenset(
        re.findall(r'"([^"]+)"', text)
    )


def read_question(text: str, unit: str = "") -> Question:
    """Lengths are brought to `unit`, the figure's. Raises ValueError if it is past a limit."""
    try:
        check_size(text, LONGEST_QUESTION)
    except ValueError as error:
        raise ValueError(f"the question cannot be read: {error}") from None
    words = read_words(text, _parser()[1], unit)
    question = Question(
        places=words.places,
        significant=words.significant,
        units=words.units,
        angles_in=words.angles_in,
        as_drawn=words.as_drawn,
    )
    meaning, stretches = Meaning(), _stretches(words.tokens)
    start, asking, dead = 0, False, set[str]()
    while start < len(stretches):
        lead, goals = stretches[start][0], len(question.goals)
        # In "Find AB and AC", the second name is asked for too. Taken as a mention, it would be dropped in silence.
        more = asking and lead in ("and", ",") and _understood(["find", *stretches[start][1:]], meaning, dead)
        for stop in range(min(len(stretches), start + (1 if more else MOST_JOINED)), start, -1):
            clause = [word for stretch in stretches[start:stop] for word in stretch][1:]
            if stop > start + 1 and _takes_next_subject(stretches[start:stop], stretches[stop : stop + 1]):
                continue
            if (terms := more or _understood(clause, meaning, dead)) is not None:
                question.goals += [term.args[0] for term in terms if term.head == "Find"]
                question.statements += [(term, " ".join(clause)) for term in terms if term.head != "Find"]
                break
        else:
            question.unread.append(said := " ".join(clause))
            if alters_figure(said) or _ASKS.search(said) or (asking and lead in ("and", ",")):
                question.obstacles.append(said)
            elif not _DENIES.search(said):
                # Whatever else it says, to speak of a rectangle is to say that the figure has one.
                for figure in _FIGURE.findall(said):
                    question.statements += [(term, figure) for term in _understood(figure.split(), meaning, dead) or ()]
        start, asking = stop, len(question.goals) > goals
    question.goals = list(dict.fromkeys(question.goals))
    return question


def _takes_next_subject(joined: list[list[str]], following: list[list[str]]) -> bool:
    """In "AB is parallel to CD, EF and GH meet at O", EF belongs with GH."""
    first, last = joined[0], joined[-1]
    listed = last[0] == "," and len(last) < 4 and last[-1].isupper() and len(first) > 3
    return listed and any(one[0] == "and" and len(one) > 3 and one[1].isupper() and one[2] != "at" for one in following)


def _stretches(tokens: list[str]) -> list[list[str]]:
    """The runs of words between separators, each led by the separator before it."""
    stretches = [["."]]
    for k, token in enumerate(tokens):
        last = stretches[-1]
        asks = token == "?" and last[-1] != "is" and ("find" in tokens[:k] or len(last) == 1 or "is" in last)
        if token in (",", "and") and tokens[k + 1 : k + 2] == ["at"] and "intersect" in last and "at" not in last:
            continue
        if token in SEPARATORS or asks:
            lead = "." if asks else token
            if len(last) > 1:
                stretches.append([lead])
            elif last[0] != ".":
                last[0] = lead
        elif token == "find" and len(last) > 1:
            stretches.append([".", token])
        elif token == "which" and len(last) > 1:
            stretches.append([",", token])
        elif token == "is" and len(last) == 3 and last[0] == "if" and last[1].isalpha() and last[2][0].isdigit():
            stretches.append([",", token] if len(last[1]) > 5 else [*stretches.pop(), token])  # "with radius 9 is ..."
        elif (
            token == "through"
            and len(last) > 1
            and last[1] not in _BEFORE_THROUGH
            and tokens[k + 2 : k + 3] != ["intersect"]
        ):
            stretches.append([",", token])
        else:
            last.append(token)
    return [stretch for stretch in stretches if len(stretch) > 1 and stretch[1:] not in _EMPTY]


def _understood(clause: list[str], meaning: Meaning, dead: set[str]) -> list[Term] | None:
    """`dead` gathers the beginnings that no clause has, so that each is parsed only once."""
    parser, vocabulary = _parser()
    known = all(word in vocabulary or len(word) == 1 or not word.islower() for word in clause)
    if not known or len(clause) > LONGEST_CLAUSE or "." in clause or "if" in clause:
        return None
    text = "".join(f"{word} " for word in clause)
    if text.startswith(tuple(dead)):
        return None
    try:
        forest = parser.parse(text)
    except LarkError as error:
        if isinstance(error, UnexpectedCharacters):
            dead.add(text[: text.index(" ", error.pos_in_stream) + 1])
        return None
    # "AD is an altitude of ABC" also parses as an equation of lengths, so equations come last.
    for tree in sorted(islice(_parses(forest), MOST_PARSES), key=lambda tree: tree.data in _LAST_RESORTS):
        with contextlib.suppress(ValueError):
            return meaning.of(tree)
    return None


def _parses(node: Any) -> Iterator[Any]:
    if not isinstance(node, Tree):
        yield node
    elif node.data == "_ambig":
        for child in node.children:
            yield from _parses(child)
    else:
        choices = [list(islice(_parses(child), MOST_PARSES)) for child in node.children]
        yield from (Tree(node.data, list(children)) for children in product(*choices))
