"""An answer marked by its question's rule. One that cannot be parsed is never guessed at."""

from __future__ import annotations

import json
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise
from string import ascii_uppercase

from rapidfuzz.distance import Levenshtein

from derender.kinds.maze.claims import cells_in
from derender.kinds.maze.structure import Maze
from derender.lab.cases import Case, Question
from derender.reason.geometry.choices import number_of
from derender.reason.models.turns import first_object, without_thinking
from derender.reason.steps.chain import parse_chain
from derender.sources.sheets import FACTORS

Score = float | None  # none for an answer that cannot be parsed

RELAXED = 0.05  # Masry et al. (2022)
ANLS_THRESHOLD = 0.5  # Biten et al. (2019)
YEARS = range(1800, 2101)
LONGEST_BARE = 300  # characters: one line of this length is an answer, even without the word
LONGEST_EXPRESSION = 80
TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
WORDS = {word: number for number, word in enumerate(_SMALL.split())}
_NUMBER = re.compile(
    r"(?:(?<![\w)])-)?[$€£]?(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,3})?"
)
_EXPRESSION = re.compile(r"[√π/]|sqrt|frac|\bpi\b")
_LETTER = re.compile(r"(?:(?i:option|choice) )?[(\[{]?([A-Z])(?:[)\]}.:,](?:\s|$)|$)|[(\[{]?([a-z])[)\]}.]?$")
_SUFFIX = re.compile(rf"\d ?({'|'.join(FACTORS)})\b")
_ROW = re.compile(r"\d(?:[ ,]*\d)*")


def answer_in(reply: str) -> str | None:
    """What a reply gives as its answer: by any of the usual marks, or as its only line."""
    try:
        answer = parse_chain(reply).answer
    except ValueError:
        answer = None
    bare = without_thinking(reply)
    if answer is None and "solution" in (record := first_object(bare) or {}):
        return json.dumps(record["solution"])
    return answer or (bare if 0 < len(bare) <= LONGEST_BARE and "\n" not in bare else None)


def mark(case: Case, question: Question, answer: str) -> Score:
    """From 0 to 1. Code is marked in `codes`."""
    rights = (question.answer, *question.also)
    if question.choices:
        choice = choice_in(answer, question.choices)
        return None if choice is None else float(plain(choice) in map(plain, rights))
    if question.marking == "path" and isinstance(case.structure, Maze):
        return _through(case.structure, answer)
    rules: dict[str, Callable[[str, str], Score]] = {
        "exact": exact,
        "number": lambda said, right: _within(said, right, question.tolerance),
        "relaxed": relaxed,
        "anls": anls,
        "path": lambda said, right: float(cells == cells_in(right)) if (cells := cells_in(said)) else None,
        "grid": lambda said, right: float(rows == grid_in(right)) if (rows := grid_in(said)) else None,
    }
    scores = [rules[question.marking](answer, right) for right in rights]
    return max((score for score in scores if score is not None), default=None)


def plain(text: str) -> str:
    """Without case, spacing, a last full stop, or the quotes and brackets round it."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").casefold().split())
    return re.sub(r" ?, ?", ", ", text.removesuffix(".").strip("\"'`*{}[] ").removesuffix(".")) or text


def numbers_in(text: str) -> list[float]:
    text = unicodedata.normalize("NFKC", re.sub("[²³]", "", text)).replace("−", "-").replace("⁄", "/").lower()
    if _EXPRESSION.search(text) and (value := _worked_out(text)) is not None:
        return [value]
    digits = [float(re.sub("[,$€£]", "", one)) for one in _NUMBER.findall(text)]
    return digits or [float(WORDS[word]) for word in re.findall(r"[a-z-]+", text) if word in WORDS]


def _worked_out(text: str) -> float | None:
    sum_ = re.sub(r"\s(?:[cmdk]?m|in|ft|yd|degrees|units?)\b.*$", "", text.rpartition("=")[2]).strip(" .$°")
    try:
        return number_of(sum_) if len(sum_) <= LONGEST_EXPRESSION else None
    except (ArithmeticError, RecursionError):
        return None


def _as_number(right: str) -> float | None:
    """Of a label that is a number and no more."""
    text = right.strip().replace("−", "-").rstrip("%°")
    return numbers_in(text)[0] if _NUMBER.fullmatch(text.lower()) else None


def _only_number(said: str) -> float | None:
    numbers = set(numbers_in(said.rpartition("=")[2]))
    return numbers.pop() if len(numbers) == 1 else None


def exact(said: str, right: str) -> Score:
    """A label that is yes or no, a number, or a list of whole numbers, wants an answer of that sort."""
    ours, theirs = plain(said), plain(right)
    if ours == theirs:
        return 1.0
    if theirs in TRUTHS:
        word = re.match(r"(yes|no|true|false)\b(?!\s*(?:/|or\b|idea|way to|answer))", ours)
        return float(TRUTHS[word[1]] == TRUTHS[theirs]) if word else None
    if _as_number(right) is not None:
        return _within(said, right, 0)
    if re.fullmatch(r"\(?\d+(?:, \d+)+\)?", theirs):
        return float(found == re.findall(r"\d+", theirs)) if (found := re.findall(r"\d+", ours)) else None
    return 0.0 if ours else None


def _within(said: str, right: str, share: float) -> Score:
    ours, theirs = _only_number(said), _only_number(right)
    if theirs is None:
        return float(plain(said) == plain(right))
    return None if ours is None else float(_near(ours, theirs, share))


def _near(ours: float, theirs: float, share: float) -> bool:
    return abs(ours - theirs) <= (share + 1e-9) * abs(theirs)


def relaxed(said: str, right: str) -> Score:
    """Labels give a percentage as 45 or as 0.45, so an answer of 45% is right for either. So it is with 1.5M."""
    theirs = _as_number(right)
    if theirs is None or (re.fullmatch(r"\d{4}", right.strip()) and int(theirs) in YEARS):
        return exact(said, right)
    if (ours := _only_number(said)) is None:
        return None
    factors = [1, *[0.01] * ("%" in said), *(FACTORS[suffix] for suffix in _SUFFIX.findall(said))]
    return float(any(_near(ours * factor, theirs, RELAXED) for factor in factors))


def anls(said: str, right: str) -> Score:
    ours, theirs = (" ".join(text.lower().split()) for text in (said, right))
    # The parser of replies drops a last full stop, which a label may have.
    distance = Levenshtein.normalized_distance(ours.removesuffix("."), theirs.removesuffix("."))
    return 1 - distance if distance < ANLS_THRESHOLD else 0.0


def is_lettered(choices: Sequence[str]) -> bool:
    """Letters before choices that are letters would make any answer ambiguous."""
    return not any(re.fullmatch("[A-Za-z]", choice.strip()) for choice in choices)


def choice_in(said: str, choices: Sequence[str]) -> str | None:
    """By its text, its letter, its value, or as the only one that the answer names."""
    ours = plain(said)
    if same := [choice for choice in choices if plain(choice) == ours]:
        return same[0]
    if is_lettered(choices) and (found := _LETTER.match(said.strip(" *`\"'"))):
        place = ascii_uppercase.index((found[1] or found[2]).upper())
        return choices[place] if place < len(choices) else None
    if all(plain(choice) in TRUTHS for choice in choices) and (agreed := [c for c in choices if exact(said, c)]):
        return agreed[0]
    values = [_only_number(choice) for choice in choices]
    if (value := _only_number(said)) is not None and any(one is not None for one in values):
        named = [c for c, one in zip(choices, values, strict=True) if one is not None and math.isclose(one, value)]
    elif re.search(r"\b(?:not|neither|nor)\b|n't", ours):
        return None
    else:
        named = [choice for choice in choices if re.search(rf"(?<![\w.-]){re.escape(plain(choice))}(?![\w-])", ours)]
    return named[0] if len(set(named)) == 1 else None


def _through(maze: Maze, said: str) -> Score:
    cells, ways = cells_in(said), maze.passages()
    if not cells:
        denied = re.search(r"(?i)\bno (?:path|way|route|solution)\b", said)
        return float(not (maze.start and maze.end and maze.route().cells)) if denied else None
    joined = all(b in ways.get(a, ()) for a, b in pairwise(cells))
    return float(joined and (cells[0], cells[-1]) == (maze.start, maze.end))


def grid_in(text: str) -> list[list[int]]:
    """The last grid in a text: JSON, rows in brackets, or a row a line. Rows of unequal length are kept as they are."""
    grids: list[list[list[int]]] = [[]]
    for part in re.split(
        r"[\[\]\n;]", re.sub(r"(?<=[\d,])\s*\n\s*(?=\d,|\d\s*\n\s*\])", " ", text) if "[" in text else text
    ):
        row = part.rpartition(":")[2].strip(" ,.|`*\r\t")
        if grids[-1] and (":" in part or (row and not _ROW.fullmatch(row))):
            grids.append([])
        if _ROW.fullmatch(row):
            grids[-1].append([int(cell) for cell in re.findall(r"\d", row)])
    return next((grid for grid in reversed(grids) if grid), [])
