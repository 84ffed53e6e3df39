"""Settling characters that look alike, by their height and their neighbours."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from derender.vision.text.glyphs import Glyph, space_between

SAME_IN_BOTH_CASES = "cosuvwxz"
TALL = "ABDEFGHKLMNPRTYbdfhk123456789"
SHORT = "aemnr"
BARS, RINGS = "Il1|", "Oo0"
LOWER_CASE_BELOW = 0.87  # of a capital's height; small letters have 0.65 to 0.8
ROUND_FROM = 0.8  # width over height: an O is rounder than this, and a zero narrower
CONTEXT_PROBABILITY = 12.0  # how much likelier a digit is among digits, or a letter among letters
SURE_SPACE = 0.62  # of a capital's height; the gap in "11" reaches 0.5
MOST_ALTERNATIVES = 4

_RAISED = dict(zip("0123456789-−+n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺ⁿ", strict=True))
# The recogniser knows many forms of one mark, and a figure nearly always means the plain one.
_PLAIN = dict(zip("〇○◯丨ⅠⅤⅩⅼıΑΒΕΖΗΙΚΜΝΟΡΤΥΧοº˚", "OOOlIVXliABEZHIKMNOPTYXo°°", strict=True))
_NUMBER = re.compile(r"[-−+$€£]?\d[\d.,]*[%kKMB°]?")


def settle(glyphs: Sequence[Glyph], squeeze: float, capital: float | None) -> list[Glyph]:
    """`capital` is the height, in the strip, of capitals elsewhere in the picture that may be of this line's size."""
    eastern = sum(is_eastern(glyph.text) and glyph.text not in "一〇丨" for glyph in glyphs)
    glyphs = list(glyphs) if eastern else [_plain(glyph) for glyph in glyphs]
    capital = capital_height(glyphs) or capital
    glyphs = _raise(glyphs, squeeze)
    if capital and not eastern:
        # In a word the recogniser has seen the other letters too, and is seldom wrong when it is sure.
        lone = sum(glyph.text.isalpha() for glyph in glyphs) < 3 or not capital_height(glyphs)
        glyphs = [_by_height(glyph, capital) if lone or glyph.probability < 0.7 else glyph for glyph in glyphs]
        glyphs = _add_spaces(_drop_spaces(glyphs, capital * squeeze), capital * squeeze)
    glyphs = [_bar_by_height(glyph, glyphs) if _starts_word(glyphs, k) else glyph for k, glyph in enumerate(glyphs)]
    return [glyph for word in _words(_joined_year(glyphs)) for glyph in _by_context(word, squeeze)]


def is_eastern(character: str) -> bool:
    return character >= "\u2e80" and character.isalpha()


def capital_height(glyphs: Sequence[Glyph]) -> float | None:
    """From the characters whose case is not in doubt."""
    if tall := [glyph.height for glyph in glyphs if glyph.text in TALL]:
        return float(median(tall))
    short = [glyph.height for glyph in glyphs if glyph.text in SHORT]
    return median(short) / 0.73 if short else None


def _plain(glyph: Glyph) -> Glyph:
    merged: dict[str, float] = {}
    for text, probability in glyph.options:
        if text >= "\uff01":
            text = unicodedata.normalize("NFKC", text)[:1]
        text = "-" if text == "一" else _PLAIN.get(text, text)
        merged[text] = merged.get(text, 0) + probability
    options = tuple(sorted(merged.items(), key=lambda option: -option[1]))
    return Glyph(options, glyph.left, glyph.right, glyph.top, glyph.bottom)


def _joined_year(glyphs: list[Glyph]) -> list[Glyph]:
    """A 1 has blank room beside it, which in 2011 passes for a space."""
    if not re.fullmatch(r"(19|20)1 [\dO]", "".join(glyph.text for glyph in glyphs)):
        return glyphs
    return [*glyphs[:3], glyphs[4].as_("0") if glyphs[4].text == "O" else glyphs[4]]


def _raise(glyphs: list[Glyph], squeeze: float) -> list[Glyph]:
    """Powers and degree signs, which the recogniser often sets on the line: 10³ must not become 103."""
    result: list[Glyph] = []
    base = None
    for glyph in glyphs:
        lifted = base is not None and glyph.bottom < base.bottom - 0.3 * base.height and glyph.top < base.top + 2
        if glyph.text == " ":
            base = None
        elif base is None or not lifted or glyph.height > 0.9 * base.height:
            if glyph.text.isalnum() or glyph.text in ")]":
                base = None if glyph.text in "gjpqyQμ" else glyph
        elif glyph.text in "Oo0。°⁰":
            narrow = glyph.width < 0.85 * squeeze * glyph.height
            glyph = glyph.as_("⁰" if narrow and glyph.height > 0.56 * base.height else "°")
        elif glyph.text in _RAISED and (glyph.text.isalnum() or glyph.bottom < base.top + 0.35 * base.height):
            glyph = glyph.as_(_RAISED[glyph.text]) if base.text.isdigit() or glyph.text.isalnum() else glyph
        result.append(glyph)
    return result


def _by_height(glyph: Glyph, capital: float) -> Glyph:
    if glyph.text.lower() not in SAME_IN_BOTH_CASES or glyph.height < 0.5 * capital:
        return glyph
    # Between the two heights, or where a neighbour's ink may have been counted in, a sure reading stands.
    share = glyph.height / capital
    if glyph.probability > 0.98 and 0.8 < share < 0.96:
        return glyph
    settled = glyph.text.lower() if share < LOWER_CASE_BELOW else glyph.text.upper()
    return glyph if glyph.probability > 0.995 and settled.isupper() else glyph.as_(settled)


def _starts_word(glyphs: Sequence[Glyph], index: int) -> bool:
    return index + 1 < len(glyphs) and glyphs[index + 1].text.islower() and (not index or glyphs[index - 1].text == " ")


def _bar_by_height(glyph: Glyph, line: Sequence[Glyph]) -> Glyph:
    """Iowa or lowa: in some fonts l is taller than capitals. In the rest nothing tells, and both readings are kept."""
    if glyph.text not in "Il" or glyph.width > 0.22 * glyph.height:
        return glyph
    tall, capitals = ([g.height for g in line if g.text in kind] for kind in ("bdhk", "ABDEFHKLMNPRT1247"))
    if tall and capitals and min(tall) > max(capitals):
        return glyph.as_("l" if glyph.height >= min(tall) else "I")
    probability, other = sureness(glyph), "l" if glyph.text == "I" else "I"
    share = max(0.25 * probability, dict(glyph.options).get(other, 0))
    rest = [option for option in glyph.options if option[0] not in "Il"]
    return replace(glyph, options=((glyph.text, probability - share), (other, share), *rest))


def _drop_spaces(glyphs: list[Glyph], capital: float) -> list[Glyph]:
    """Small print is set on whole pixels, which opens gaps inside words. They are narrower than its true spaces."""
    widest = sorted(glyph.width for glyph in glyphs if glyph.text == " ")[-2:]
    least = min(0.6 * sum(widest) / 2, 0.4 * capital) if len(widest) == 2 else 0
    inner = {k for k in range(1, len(glyphs) - 1) if glyphs[k - 1].text.isalpha() and glyphs[k + 1].text.islower()}
    return [
        g
        for k, g in enumerate(glyphs)
        if not (g.text == " " and k in inner and g.width < least and g.probability < 0.97)
    ]


def _add_spaces(glyphs: list[Glyph], capital: float) -> list[Glyph]:
    result = glyphs[:1]
    gaps = [after.left - before.right for before, after in pairwise(glyphs)]
    for gap, glyph in zip(gaps, glyphs[1:], strict=True):
        wide = gap > SURE_SPACE * capital and (len(gaps) < 3 or gap > 2 * median(gaps))
        pair = result[-1].text + glyph.text
        operator = " " not in pair and any(sign in pair for sign in "+=<>±×") and gap > 0.36 * capital
        operator |= pair[0] == "%" and pair[1].isdigit()
        if operator or (wide and pair.isalnum()):
            result.append(space_between(result[-1], glyph))
        result.append(glyph)
    return _evenly_spaced(result)


def _evenly_spaced(glyphs: list[Glyph]) -> list[Glyph]:
    """A sign with a space after it has one before it too, which the lean of an italic letter hides."""
    result = glyphs[:1]
    for before, glyph, after in zip(glyphs, glyphs[1:], [*glyphs[2:], None], strict=False):
        if glyph.text in "+=−<>×" and after and after.text == " " and before.text.isalnum() and after is not glyphs[-1]:
            result += [space_between(before, glyph)] if glyph.left - before.right > 0.3 * after.width else []
        result.append(glyph)
    return result


def _words(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    return (list(word) for _, word in groupby(glyphs, lambda glyph: glyph.text == " "))


def _by_context(word: list[Glyph], squeeze: float) -> Iterator[Glyph]:
    for index, glyph in enumerate(word):
        others = [g.text for g in word[:index] + word[index + 1 :] if g.text.isalnum()]
        low = any(g.text in SHORT + "csuvwxz" and glyph.height < 1.12 * g.height for g in word)
        round_ = low or glyph.width > 0.86 * squeeze * glyph.height  # then no zero, nor are its fellows
        sure = [text for text in others if text not in "IlOo|" + "0" * round_] or others
        digits = bool(sure) and all(text.isdigit() for text in sure)
        letters = bool(sure) and all(text.isalpha() for text in sure)
        if glyph.text in RINGS and not letters:
            narrow = glyph.width < ROUND_FROM * squeeze * glyph.height
            if narrow and (glyph.text != "o" or not others or digits):
                glyph = glyph.as_("0")
            elif not others and glyph.text == "0" and glyph.width > 0.88 * squeeze * glyph.height:
                glyph = glyph.as_("O")
        elif glyph.text == "0" and letters and round_:
            glyph = glyph.as_("o" if any(text.islower() for text in sure) else "O")
        elif glyph.text in "Il" and letters and len(sure) > 1:
            if all(text.isupper() for text in sure):
                glyph = glyph.as_("I")
            elif index and word[index - 1].text.islower() and all(g.text.islower() for g in word[index + 1 :]):
                glyph = glyph.as_("l") if glyph.probability < 0.99 else glyph
        elif glyph.text.isalnum() and (digits or letters) and glyph.text.isdigit() != digits:
            fitting = [(text, p) for text, p in glyph.options if (text.isdigit() if digits else text.isalpha())]
            if fitting and CONTEXT_PROBABILITY * fitting[0][1] > glyph.probability and (digits or len(sure) > 1):
                glyph = glyph.as_(fitting[0][0])
        yield glyph


def has_small_capitals(glyphs: Sequence[Glyph]) -> bool:
    """Whether a capital is only as high as the small letters beside it, as the Cyrillic т, н, м, к and в are."""
    for word in _words(glyphs):
        small = [glyph for glyph in word if glyph.text in SHORT + "co"]
        for glyph in word[1:] if small and word[0].height > 1.2 * small[0].height else ():
            if glyph.text in "BHKMNT" and glyph.height < 1.1 * small[0].height and abs(glyph.top - small[0].top) < 3:
                return True
    return False


def looks_cyrillic(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return len(letters) > 1 and all(letter in "ABCEHKMOPTXYaceopxy" for letter in letters)


def sureness(glyph: Glyph) -> float:
    """The probability of a character together with the forms that only height and context tell from it."""
    kin = next((group for group in (BARS, RINGS, "-−–—", "'’‘′", '"”“″', "x×X") if glyph.text in group), "")
    return min(1.0, sum(p for text, p in glyph.options if text in kin or text.lower() == glyph.text.lower()))


def alternatives(glyphs: Sequence[Glyph]) -> list[tuple[str, float]]:
    """Readings that differ in one character, each with its odds against the chosen reading."""
    texts = [glyph.text for glyph in glyphs]
    found = [
        ("".join([*texts[:index], text, *texts[index + 1 :]]), probability / glyph.probability)
        for index, glyph in enumerate(glyphs)
        for text, probability in glyph.options[1:]
        if not text.isspace()
    ]
    # A decimal point that touches a digit only makes it wider than the next.
    for index, (glyph, after) in enumerate(pairwise(glyphs), 1):
        digits = (glyph.text + after.text).isdecimal() and after.text != "1" and "." not in texts
        if digits and glyph.width > 1.2 * after.width and sum(text.isdigit() for text in texts) <= 4:
            found.append(("".join([*texts[:index], ".", *texts[index:]]), 0.3))
    return sorted(found, key=lambda option: -option[1])[:MOST_ALTERNATIVES]


def labels(glyphs: Sequence[Glyph], squeeze: float) -> list[list[Glyph]]:
    """A line, or its words one by one if it is a row of close numbers or lone letters. "1 250 000" is one number."""
    words = [word for word in _words(glyphs) if word[0].text != " "]
    texts = ["".join(glyph.text for glyph in word) for word in words]
    height = max(glyph.height for glyph in glyphs) * squeeze
    if all(len(text) == 1 and text.isascii() and text.isalpha() for text in texts):
        spread = all(after[0].left - before[0].right > SURE_SPACE * height for before, after in pairwise(words))
        return words if spread else [list(glyphs)]
    if len(words) < 2 or not all(_NUMBER.fullmatch(text) for text in texts):
        return [list(glyphs)]
    even = len(texts) > 2 and all(text.isdecimal() for text in texts)
    even = even and len({int(b) - int(a) for a, b in pairwise(texts)} - {0}) == 1
    even = even and len(set(texts)) == len(texts)
    result = [words[0]]
    for before, text, word in zip(texts, texts[1:], words[1:], strict=False):
        thousands = re.fullmatch(r"\D?\d{1,3}", before) and re.match(r"\d{3}(?!\d)", text)
        if thousands and not even and word[0].left - result[-1][-1].right < 0.85 * height:
            result[-1] = [*result[-1], space_between(result[-1][-1], word[0]), *word]
        else:
            result.append(word)
    return result
