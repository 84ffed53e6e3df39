"""From a question as people type it to the few words that the grammar knows."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass

from derender.kinds.geometry.forms import plain_algebra
from derender.reason.geometry.question import lexicon
from derender.reason.geometry.question.units import Units, without_units

_ROUNDING = (
    r"(?:,? ?round(?:ed)?(?: \w+){0,4}?| correct)? to "
    r"(?:the nearest (0?\.0*1|[\w-]+)(?: number)?|(\w+) (?:decimal places?|d\.?p\b|(significant \w+|s\.?f\b)))"
)
_NEAREST = {"tenth": 1, "hundredth": 2, "thousandth": 3, "ten-thousandth": 4, "ten": -1, "hundred": -2, "thousand": -3}
_COUNTS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_TOKEN = re.compile(r"(?:[A-Z][0-9]*'*)+(?![a-z])|[A-Za-z]+|\d+(?:\.\d+)?|\.\d+|\S")
_LINE_NAMES = "αβγδεζηθικ"  # a line called l1 or ① is known by one letter here, as the figure's lines are


@dataclass(frozen=True)
class Words:
    tokens: list[str]
    places: int | None  # decimal places to round the answer to
    significant: bool  # the places are counted from the first digit that is not 0
    units: Units
    angles_in: str  # "degrees" or "radians", if the answer is asked for so
    as_drawn: bool


def read_words(question: str, vocabulary: frozenset[str], figure_unit: str = "") -> Words:
    text = _plain_signs(question)
    rounding = re.search(_ROUNDING, text, re.IGNORECASE)
    places = _places((rounding[1] or "").lower(), (rounding[2] or "").lower()) if rounding else None
    if rounding and places is not None:
        text = text.replace(rounding[0], " ")
    text = re.sub(r"\(\s*((?:[Uu]se|[Tt]ak(?:e|ing)|in|π|[Uu]nit)\b[^()]*)\)", r" . \1 . ", text)
    angles_in = re.search(r"\bin (degrees|radians)\b", text)
    text = re.sub(r"\bin (degrees|radians)\b|\b[Uu]nits? ?:", " ", text)
    text, as_drawn = re.subn(lexicon.AS_DRAWN, " . ", text, flags=re.IGNORECASE)
    # An angle with π in it is in radians.
    text = re.sub(r"(π ?(?:/ ?\d+)?\)?) ?(?:radians?|rad)\b", r"\1", text)
    text = re.sub(r"(\d+(?:\.\d+)?) (?:radians?|rad)\b", r"(\1*π/π)", text)
    text, units = without_units(" ".join(text.split()), figure_unit)
    raw = [".", *_TOKEN.findall(_plain_phrases(_without_scenery(text, vocabulary))), "."]
    tokens = [token for three in zip(raw, raw[1:], raw[2:], strict=False) for token in _plain(*three, vocabulary)]
    return Words(
        tokens, places, bool(rounding and rounding[3]), units, angles_in[1] if angles_in else "", bool(as_drawn)
    )


def _plain_signs(text: str) -> str:
    text = re.sub(r"\b[lm](?:_ ?\{? ?|~)?([0-9₀-₉])(?: ?\}|~)?(?![\d.]\d)(?<![\d ]m2)", _line_name, text)
    text = re.sub(r"(?<=line )([①-⑨])", _line_name, text)
    for pattern, plain in lexicon.SIGNS.items():
        text = re.sub(pattern, plain, text)
    text = re.sub(r"(?<=\d)(?=[a-z]{2}|m\b)", " ", plain_algebra(text))
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", " ".join(text.split()))
    text = re.sub(r"((?:=|\bis) ?\d+),(\d\d?)(?![\w(√]|[,.]\d)", r"\1.\2", text)  # a decimal comma
    return re.sub(r"(?<![\w.^/])(\d+) (\d+/\d+)", r"(\1+\2)", text)


def _line_name(found: re.Match[str]) -> str:
    return _LINE_NAMES[unicodedata.digit(found[1])]


def _without_scenery(text: str, vocabulary: frozenset[str]) -> str:
    """Shortens "the height AB of the old tower" to AB, if the words about the name mean nothing in geometry."""
    known = (vocabulary | lexicon.SYNONYMS.keys() | lexicon.NO_SCENERY) - lexicon.SCENERY

    def named(found: re.Match[str]) -> str:
        after = re.sub(r"\b(?:to|on|at|from|in|and|center)\b", "", found["after"])
        about = {word.removesuffix("s") for word in re.findall("[a-z]{2,}", f"{found['before']} {after}")}
        return found[0] if about & known or about <= lexicon.FILLERS else f" {found['name']} "

    return re.sub(lexicon.NAMED_THING, named, text)


def _plain_phrases(text: str) -> str:
    tools = [name for name, pattern in lexicon.TOOLS.items() if re.search(pattern, text, re.IGNORECASE)]
    for count, same, figure in re.findall(lexicon.SEVERAL, text, re.IGNORECASE):
        tools.append(f"several {_COUNTS.get(count.lower(), count)} {'identical' if same else ''} {figure}")
    for thing in list(re.finditer(lexicon.SHAPED_THING, text, re.IGNORECASE)):
        shape = lexicon.scenery(thing[1])
        text = re.sub(
            rf"\bthe(?:{thing[2]}| {thing[2].split()[-1]})\b(?<!area)", f"the {shape}", text.replace(thing[0], shape)
        )
    text = re.sub(lexicon.SHAPE_ADJECTIVE, lambda found: lexicon.scenery(found[1]), text, flags=re.IGNORECASE)
    text = re.sub(lexicon.FLAT_THING, "the shape", text, flags=re.IGNORECASE)
    for pattern, plain in (dict.fromkeys(lexicon.IDLE, " ") | lexicon.PHRASES).items():
        text = re.sub(rf"(?!(?<=\w)\w)(?:{pattern})(?!(?<=\w)\w)", plain, " ".join(text.split()), flags=re.IGNORECASE)
    return " . ".join([*tools, text])


def _places(nearest: str, count: str) -> int | None:
    """Below 0 for tens and hundreds. None for a rounding that is not to a power of ten."""
    if count:
        return min(9, int(count[:2])) if count.isdecimal() else _COUNTS.get(count)
    if re.fullmatch(r"10{0,9}|0?\.0{0,8}1", nearest):
        return -round(math.log10(float(nearest)))
    odd = re.match(r"[\d.]|half|quarter|five|eighth", nearest)
    return None if odd else _NEAREST.get(nearest.removesuffix("s"), 0)


def _plain(previous: str, word: str, following: str, vocabulary: frozenset[str]) -> list[str]:
    before_word = following.islower() and len(following) > 1 and following not in lexicon.AFTER_A_NAME
    before_word &= previous.lower() not in ("angle", "point", "circle", "vertex")
    if (word in ("a", "A") and before_word) or (word == "m" and following.startswith(("angle", "arc"))):
        return []
    if word[0].isupper() and (len(word) == 1 or not word[1].islower()):
        return [word]
    word = word.lower()
    for form in (word, word.removesuffix("s") if len(word) > 3 else word):
        if form in lexicon.FILLERS:
            return []
        if form in lexicon.SYNONYMS or form in vocabulary:
            return [lexicon.SYNONYMS.get(form, form)]
    return list(word) if word in ("xy", "xz", "yz", "ab") else [word]
