"""Numbers and dates as people print them, and as a recogniser garbles them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from derender.kinds.chart.structure import to_days
from derender.scene.model import Text
from derender.scene.numbers import parse_number

# How much less a reading counts for each liberty that was taken with the text. A plain one counts 1.
OTHER_CUSTOM, LEVEL_POWER, STRAY_MARK, LOST_POINT, OTHER_SIGN, MISREAD = 0.1, 0.14, 0.15, 0.2, 0.3, 0.35
LONGEST = 100  # characters of a number with its signs and unit
LARGEST = 1e200

FACTORS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "G": 1e9, "T": 1e12}
FACTOR_WORDS = {"thousand": 1e3, "mn": 1e6, "mln": 1e6, "mio": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
FACTOR_WORDS |= {"tn": 1e12, "trillion": 1e12}
MONTHS = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
]  # fmt: skip

_PLAIN = str.maketrans("−–—‒‐_’\u2009\u202f\xa0", "------'   ")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_LOWERED = str.maketrans(_RAISED + "°", "0123456789-+0")
_LOOKALIKES = str.maketrans("OoQD°lI|iSsZB", "0000011115528")
_SIGNED = r"((?:- ?)?\d+(?:\.\d+)?)"
_INTERVAL = re.compile(rf"{_SIGNED}%? ?[(\[{{] ?{_SIGNED} ?(?:[,;]|to|-) ?{_SIGNED} ?[)\]}}]")
_POWER = re.compile(
    rf"(?P<sign>-?)(?:(?P<lead>\d+(?:[.,]\d+)?)? ?[x×X·*] ?)?(?P<base>10|2) ?\^?(?P<power>[-{_RAISED}°\d]+)"
)


@dataclass(frozen=True)
class Number:
    value: float
    step: float  # what its last digit counts
    unit: str = ""
    doubt: float = 0.0


@lru_cache(maxsize=4096)
def parse(text: str) -> tuple[Number, ...]:
    """What a text can mean as it stands, the likeliest first. 1,234 has two meanings."""
    if len(text := text.translate(_PLAIN).strip().rstrip("*")) > LONGEST:
        return ()
    if text.startswith("(") and text.endswith(")"):
        return tuple(replace(number, value=-number.value) for number in parse(text[1:-1]))
    return tuple(sorted([*_powers(text), *_decimals(text)], key=lambda number: number.doubt))


def _powers(text: str) -> list[Number]:
    """10³ and 2×10⁻³. A power that was read as level with its base is a long shot."""
    match = _POWER.fullmatch(text)
    power = match["power"].translate(_LOWERED).replace("--", "-") if match else ""
    if not match or not re.fullmatch(r"[-+]?\d{1,2}", power):
        return []
    raised = not match["power"].isascii() or "^" in text
    if match["base"] == "2" and (not raised or "°" in text):
        return []
    lead = float(match["lead"].replace(",", ".")) if match["lead"] else 1.0
    size = float(match["base"]) ** int(power)
    doubt = 0.0 if raised or match["lead"] or power.startswith("-") else LEVEL_POWER
    return [Number((-1 if match["sign"] else 1) * lead * size, 0.0, doubt=doubt)]


def _decimals(text: str) -> list[Number]:
    """By each custom that allows the text, the point first. A leading comma is a speck, and no decimal mark."""
    numbers: dict[float, Number] = {}
    for point in ".,":
        found = None if re.match(r"\D*,\d", text) else parse_number(text, point)
        if found and max(abs(found.value), found.step) < LARGEST:
            factor, unit = _suffix(found.suffix)
            value, doubt = float(f"{found.value * factor:.14g}"), OTHER_CUSTOM if numbers else 0.0
            numbers.setdefault(found.step, Number(value, found.step * factor, found.currency + unit, doubt))
    return list(numbers.values())


def _suffix(rest: str) -> tuple[float, str]:
    first, _, after = rest.partition(" ")
    factor = FACTORS.get(first) or FACTOR_WORDS.get(first.lower().rstrip(".s"))
    return (factor, after) if factor else (1.0, rest)


def guesses(text: Text) -> list[Number]:
    """All that a recognised text may mean, the likeliest first, for a witness to choose from."""
    if len(plain := text.text.translate(_PLAIN)) > LONGEST:
        return []
    bare = re.sub(r"^[^\w$€£¥(]+(?=-)|^[^-\w$€£¥(]+|[^\w%‰°)]+$", "", plain)
    forms = [(plain, 0.0), (bare, STRAY_MARK), (bare.replace(" ", ""), STRAY_MARK)]
    if any(character.isdigit() for character in bare) or len(bare) == 1 or re.fullmatch("[SIl][oO]{2,}", bare):
        forms += [(bare.translate(_LOOKALIKES), MISREAD), (bare[:-1].translate(_LOOKALIKES) + bare[-1:], MISREAD)]
    forms += [("10⁰", MISREAD)] * (bare == "10")
    forms += [(bare[:-1], LOST_POINT)] * bool(re.fullmatch(r"0(\.0+)?1", bare))  # the corner of two axes touches a 0
    forms += [(other, MISREAD) for other in text.alternatives if other.isascii() == text.text.isascii()]
    # A decimal point is the first thing that small print loses.
    if digits := re.fullmatch(r"(-?)(\d{2,})(\D*)", re.sub(r"(?<=\d)[ :](?=\d)", "", bare)):
        sign, run, rest = digits.groups()
        cuts = () if re.fullmatch(r"(19|20)\d\d", run) else range(1, min(4, len(run)))
        forms += [(f"{sign}{run[:-k]}.{run[-k:]}{rest}", LOST_POINT) for k in cuts]
    forms = [(form, doubt + 2 * MISREAD * bool(re.search(r"\d[oO]$", form))) for form, doubt in forms]  # no unit
    forms = [(form, doubt + OTHER_SIGN * bool(re.match(r"-?0\d", form))) for form, doubt in forms]
    found = [replace(number, doubt=number.doubt + doubt) for form, doubt in forms for number in parse(form)]
    # A tick beside a label passes for a minus sign, and a faint minus sign is missed.
    found += [replace(number, value=-number.value, doubt=number.doubt + OTHER_SIGN) for number in found[:1]]
    best: dict[float, Number] = {}
    for number in sorted(found, key=lambda number: number.doubt):
        best.setdefault(number.value, number)
    return list(best.values())


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    step: float


def parse_interval(text: str) -> Interval | None:
    """An estimate with its interval, as a forest plot prints it: 1.14 (0.88, 1.49) or -0.5 [-0.9 to -0.1]."""
    match = _INTERVAL.search(text.translate(_PLAIN).replace("·", ".")) if len(text) <= LONGEST else None
    if not match:
        return None
    estimate, low, high = (float(part.replace(" ", "")) for part in match.groups())
    step = 10.0 ** -len(match[1].partition(".")[2])
    return Interval(estimate, low, high, step) if low <= estimate <= high else None


def parse_quantity(text: str) -> tuple[float, str] | None:
    """A number and its unit, as beside a scale bar: 500 pA, 20 ms or 10% ΔF/F."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([^\d\s.,].{0,9})", text.translate(_PLAIN))
    return (float(match[1]), match[2]) if match else None


def parse_factor(text: str) -> tuple[float, float] | None:
    """The factor and the offset that a note at an axis's end gives: ×10⁻³, 1e6, +2.01e3 or 1e-5+1."""
    text = text.translate(_PLAIN).replace(" ", "").strip("()")
    match = re.fullmatch(r"(?:[1lI]e(-?\d{1,2}))?([-+]\d+(?:\.\d+)?(?:e-?\d{1,2})?)?", text)
    if match and (match[1] or "e" in (match[2] or "")):
        return 10.0 ** int(match[1] or 0), float(match[2] or 0)
    if re.match(r"[x×X·*]1", text) and (found := _powers(text) or _decimals(text[1:])) and found[0].value > 0:
        return found[0].value, 0.0
    return None


def factor_in(text: str) -> tuple[float, float] | None:
    """The dot before a power of ten is the first thing that recognition loses."""
    bare = re.fullmatch(r"[-.·•]? ?(10[⁻⁰¹²³⁴-⁹]+)", text)
    return parse_factor(f"×{bare[1]}" if bare else text)


def with_second_lines(texts: Sequence[Text], under: Sequence[Text]) -> list[str]:
    """Each label of a row of dates with what is written under it. Where one year is whole, the others may be short."""
    labels = [
        " ".join([text.text, *(one.text for one in under if abs(one.center[0] - text.center[0]) < text.height)])
        for text in texts
    ]
    yearly = any(re.fullmatch(r"\d{4}", one.text) for one in under)
    return [re.sub(r" (\d\d)$", r" '\1", label) for label in labels] if yearly else labels


def parse_dates(labels: list[str]) -> list[float | None]:
    """Days since 1970 for the labels of one axis in order. A label that gives no year takes it from the others."""
    slashed = [re.fullmatch(r"(\d\d?)[/.](\d\d?)[/.]\d+", label) for label in labels]
    day_first = any(match and (int(match[1]) > 12 or "." in match[0]) for match in slashed)
    parts = [_date_parts(label.translate(_PLAIN).strip(), day_first) for label in labels]
    dated = [index for index, part in enumerate(parts) if part and part[0]]
    days: list[float | None] = [None] * len(labels)
    for index, part in enumerate(parts):
        if part and dated:
            nearest = min(dated, key=lambda known: (known > index, abs(known - index)))
            year, *within = parts[nearest] or part
            year += (nearest < index and list(part[1:]) < within) - (nearest > index and list(part[1:]) > within)
            try:
                days[index] = to_days(date(part[0] or year, *part[1:]).isoformat())
            except ValueError:
                continue
    return days


def parse_clock(labels: list[str]) -> list[float | None]:
    """Hours for the labels of one axis in order: 14:30, 2:30 pm or 3 AM. After midnight they count on from 24."""
    hours: list[float | None] = []
    for label in labels:
        match = re.fullmatch(
            r"([01]?\d|2[0-4])(?::([0-5]\d)(?::([0-5]\d))?)? ?(?:([ap])\.?m\.?)?", label.strip().lower()
        )
        if not match or not (match[2] or match[4]):
            hours.append(None)
            continue
        hour = int(match[1]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[1])
        time = hour + int(match[2] or 0) / 60 + int(match[3] or 0) / 3600
        last = next((one for one in reversed(hours) if one is not None), -1.0)
        hours.append(time + 24 * max(0, math.floor((last - time) / 24) + 1))
    return hours


def _date_parts(label: str, day_first: bool) -> tuple[int, int, int] | None:
    """Year, month and day. The year is 0 where it is not printed."""
    if match := re.fullmatch(r"([12]\d{3})(?:[-/.]([01]\d)(?:[-/.](\d\d))?)?", label):
        return int(match[1]), int(match[2] or 1), int(match[3] or 1)
    if match := re.fullmatch(r"(\d\d?)[/.](\d\d?)[/.](\d{4}|\d\d)", label):
        month, day = (match[2], match[1]) if day_first else (match[1], match[2])
        return _year(match[3]), int(month), int(day)
    pattern = r"(?:(\d\d?)[- ]?)?([A-Za-z]{3,9})\.?[- ]?(?:(\d\d?)(?!\d),?)?[- ]?(\d{4}|'\d\d|(?<=-)\d\d)?"
    match = re.fullmatch(pattern, label)
    named = [k for k, name in enumerate(MONTHS, 1) if match and name.startswith(match[2].lower())]
    if not match or not named:
        return None
    return _year(match[4].lstrip("'")) if match[4] else 0, named[0], int(match[1] or match[3] or 1)


def _year(digits: str) -> int:
    """Two digits are read as POSIX reads them."""
    return int(digits) if len(digits) == 4 else int(digits) + (1900 if int(digits) >= 69 else 2000)


def is_bare_number(text: str) -> bool:
    """Whether it is only a value. With a unit in letters, such as 5 mg, it may well be a name."""
    return any(not number.unit[-1:].isalpha() for number in parse(text))


def could_be_date(label: str) -> bool:
    return _date_parts(label.translate(_PLAIN).strip(), False) is not None
