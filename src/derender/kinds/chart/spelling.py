"""Labels of one axis are spelt alike, which settles the characters that look alike: S2 or 52, Iowa or lowa."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from derender.kinds.chart.numbers import MONTHS
from derender.kinds.chart.page import HINTED
from derender.scene.model import Text

AS_DIGIT = dict(zip("OoIlSBZ", "0011582", strict=True))
AS_CAPITAL = dict(zip("01l|582cosuvwxz", "OIIISBZCOSUVWXZ", strict=True))
LOOK_ALIKES = {"9": AS_DIGIT, "A": AS_CAPITAL, "/": dict.fromkeys("1lI|", "/")}  # by what the form has at a place
MAJORITY = 0.6
SUMMARIES = ("Avg", "AVG", "Max", "MAX", "Min", "MIN", "Sum", "SUM")  # each is a letter off a month or a day
CALENDAR = [name[:3].title() for name in MONTHS], ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def respelt(texts: Sequence[Text]) -> list[Text]:
    """In the same order. A text that needs no change is the same object."""
    words = [text.text if text.id == HINTED else _bare(text.text) for text in texts]
    words = [
        word if text.id == HINTED else own for text, word, own in zip(texts, words, _in_calendar(words), strict=True)
    ]
    forms = Counter(map(_form, words))
    capitals = sum(word[:1].isupper() for word in words) >= MAJORITY * len(words)
    result = []
    for text, word in zip(texts, words, strict=True):
        usual = max((form for form in forms if len(form) == len(word)), key=lambda form: forms[form])
        # Digits in two groups make no number, so if a few labels have a letter there, all have.
        coded = [form for form in forms if forms[form] > 1 and re.search("9 A9", form) and len(form) == len(word)]
        if text.id != HINTED:
            if coded:
                word = _in_form(word, coded[0])
            elif word in AS_DIGIT and sum(other[:1].isdigit() for other in words) >= MAJORITY * len(words):
                word = AS_DIGIT[word]
            elif forms[usual] >= max(2, MAJORITY * sum(len(other) == len(word) for other in words), 0.4 * len(words)):
                word = _in_form(word, usual)
            word = re.sub(r"^l(?=[a-z]{2})", "I", word) if capitals and len(words) > 1 else word
        result.append(text if word == text.text else text.model_copy(update={"text": word}))
    return result


def _in_calendar(words: Sequence[str]) -> list[str]:
    """Among months or weekdays, a word that is one letter off the name which is due at its place is that name."""
    for names in CALENDAR:
        if sum(word in names for word in words) >= max(2, MAJORITY * len(words)):
            english = not {"Mai", "Okt", "Dez", "Des", "Mär", "Abr", "Avr", "Ago", "Mrt"} & set(words)
            missing = [name for name in names if english and name not in words]
            near = [
                [name for name in missing if _letters_off(word, name) <= 1 and _is_due(name, k, words, names)]
                for k, word in enumerate(words)
            ]
            return [
                one[0] if len(one) == 1 and word not in (*names, *SUMMARIES) else word
                for word, one in zip(words, near, strict=True)
            ]
    return list(words)


def _is_due(name: str, index: int, words: Sequence[str], names: Sequence[str]) -> bool:
    """Whether it follows on from the nearest sure name, in the calendar's order or against it."""
    nearest = min((k for k, word in enumerate(words) if word in names), key=lambda k: abs(k - index))
    step = (names.index(name) - names.index(words[nearest])) % len(names)
    return step in ((index - nearest) % len(names), (nearest - index) % len(names))


def _letters_off(word: str, name: str) -> int:
    return sum(map(str.__ne__, word.lower(), name.lower())) if len(word) == len(name) else len(name)


def _bare(word: str) -> str:
    """Without a tick that was read as a dash."""
    return re.sub(r"(?<=\w)\s?[-–—_]$", "", word) if len(word) <= 3 else word


def _form(word: str) -> str:
    return "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.islower() else c for c in word)


def _in_form(word: str, form: str) -> str:
    """Changed only if that gives it the form wholly, and it is a code such as Q1 or B rather than a word."""
    changed = "".join(LOOK_ALIKES.get(kind, {}).get(c, c) for c, kind in zip(word, form, strict=True))
    return changed if _form(changed) == form and ("9" in form or len(form) == 1) else word
