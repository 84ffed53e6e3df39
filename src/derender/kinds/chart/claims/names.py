"""Whether two labels are the same, as a person who retyped one would mean it."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from derender.kinds.chart.structure import EPOCH
from derender.sources.sheets import to_number

LEAST_LIKENESS = 0.8  # one letter in five may be misread
TOTALS = ("total", "sum", "grand total")  # labels of a row that people add under a table
LEAST_PART = 8  # letters of a label, for it to be more than chance that another holds it
# In many fonts these cannot be told apart, and a raised plus sign is read as a star.
_LOOKALIKES = str.maketrans("I|αβγκμµνρ*", "llaBykuuvp+")
_DATES = (
    "%Y/%m/%d", "%Y-%m", "%Y", "%d.%m.%Y", "%d.%m.%y", "%b %Y", "%B %Y", "%b-%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y",
    "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%Y%m%d",
)  # fmt: skip
_DATE_LIKE = re.compile(r"\d{4}(?:\d{4})?$|\d+[-/. ]\w|(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*[- ]\d")
# A spreadsheet counts days from the end of 1899. With five digits, 1927 to 2173, they cannot be a year.
_SERIAL = re.compile(r"[1-9]\d{4}(?:[.,]\d+)?")
SERIAL_OF_EPOCH = 25569
_SLASHED = {False: ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"), True: ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y")}


@lru_cache(maxsize=65536)
def spellings(label: str) -> frozenset[str]:
    """Two labels that share one of these are the same. Case, accents, spacing and most punctuation do not count."""
    found = {_folded(label), _folded(label.translate(_LOOKALIKES))}
    if re.fullmatch(r"[-−+\d.,' ]+", label):
        numbers = {f"{number.value:.12g}" for point in ".," if (number := to_number(label, point))}
        serial = {f"day {to_day(label, False)}"} if _SERIAL.fullmatch(label) else set()
        return frozenset(numbers | serial or found)
    if re.search(r"\d\d", label):
        found |= {f"day {day}" for first in (False, True) if (day := to_day(label, first)) is not None}
    return frozenset(found)


@lru_cache(maxsize=65536)
def _folded(label: str) -> str:
    plain = unicodedata.normalize("NFKD", label).casefold().replace("−", "-")
    return "".join(re.findall(r"[^\W_]|[<>+#]|(?<=\d)[.,](?=\d)|^-(?=\d)", plain)).replace(",", ".")


def likeness(claimed: str, shown: str) -> float:
    """1 for the same label, less for one that may be misread, and 0 for another: 2018 is not nearly 2019."""
    from rapidfuzz.distance import Indel

    if spellings(claimed) & spellings(shown):
        return 1.0
    a, b = _folded(claimed), _folded(shown)
    if shown.endswith(("…", "..")) and len(b) >= 3 and a.startswith(b):
        return 1.0
    near = float(Indel.normalized_similarity(a, b))
    # The reader may have joined a label to its neighbour, or lost a line of it.
    if min(len(a), len(b)) >= LEAST_PART and (a in b or b in a) and " " in max(claimed, shown, key=len).strip():
        return max(near, LEAST_LIKENESS)
    return near if near >= LEAST_LIKENESS and re.sub(r"\D", "", a) == re.sub(r"\D", "", b) else 0.0


def name_likeness(claimed: str, shown: str) -> float:
    """A column's name may add a unit in brackets."""
    return max(likeness(claimed, shown), likeness(re.sub(r"\s*[(\[][^()\[\]]*[)\]]\s*$", "", claimed), shown))


@lru_cache(maxsize=65536)
def to_day(text: str, day_first: bool) -> float | None:
    """Days since 1970. `day_first` settles the likes of 01/02/2024."""
    if _SERIAL.fullmatch(text):
        return float(text.replace(",", ".")) - SERIAL_OF_EPOCH
    if not _DATE_LIKE.match(text):  # Trying each form is slow.
        return None
    with suppress(ValueError):
        return (datetime.fromisoformat(text).replace(tzinfo=None) - EPOCH).total_seconds() / 86400
    for form in (*_SLASHED[day_first], *_DATES):
        with suppress(ValueError):
            return float((datetime.strptime(re.sub(r" 0?0:00(:00)?$", "", text), form) - EPOCH).days)
    return None
