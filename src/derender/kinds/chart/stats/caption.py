"""What a caption says of one panel's averages, error bars and group sizes. What is unclear or at odds stays unknown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from derender.kinds.chart.stats.clauses import Clause, split_caption
from derender.kinds.chart.structure import Average, ErrorMeaning

# Of the interval: the error bar of a bar or of a marker, a shaded band, or a box's whiskers.
Drawing = Literal["bar", "marker", "band", "box"]
V = TypeVar("V")

# A larger n is as often that of the whole study as that of each group, unless the caption says which.
MOST_REPLICATES = 20

_TERMS: dict[ErrorMeaning, str] = {
    "se": r"s\.? ?e\.? ?m\b\.?|SEMs|s\.e\.|(?-i:SEs?)\b|standard errors?(?: of (?:the )?means?)?",
    "sd": r"s\. ?d\b\.?|SDs?\b|st\.? ?dev\b|std\b\.?(?: dev\w*)?(?! ?err)|standard deviations?",
    "ci": r"(?:(?P<level>[1-9]\d(?:\.\d+)?) ?% ?)?(?:(?-i:CIs?\b|C\.I\.)|confidence (?:interval|limit|band)s?)",
    "iqr": r"IQRs?\b|inter-?quartile ranges?|25th(?: to | and |[–-])75th percentiles?",
    "range": r"min(?:imum)?\.?(?: to | and |[–/-])(?:the )?max(?:imum)?|range(?! (?:of|from)\b)",
    "unknown": r"(?:\d\d ?% ?)?(?:credible|prediction|tolerance) intervals?|percentiles?|MAD\b",
}
_TERM = re.compile(r"(?i)(?<![\w-])(?:" + "|".join(f"(?P<{name}>{one})" for name, one in _TERMS.items()) + ")")
_AVERAGE = r"(?:geometric )?(?:mean|median|average)s?"
_SUBJECT = r"(?:error )?bars?|whiskers?|shad(?:ed|ing|ows?)|bands?|ribbons?|box(?:es|plots?)?|lines?"
# A term counts only after such words, or before those below. Else it may be a strain, or what was measured.
_LEAD = re.compile(
    rf"(?i)(?:(?:\b{_AVERAGE}\b[^±;]{{0,40}})?(?:±|\+ ?/? ?[-−])"
    rf"|\b{_AVERAGE}(?: values?)?(?: and| with| plus| ?[+(,\[])"
    rf"|\b(?:{_SUBJECT})(?: \w+){{0,5}}?(?: ?[:,=(]| (?:are|is|(?:represent|show|indicate|denote|depict|span|mark)\w*"
    r"|(?:correspond|extend)s? (?:to|from))))\s*(?:the |their |its )?(?:(?:[\d.]+|one|two|three) ?[×x*]? ?)?$"
)
_DRAWN = re.compile(
    rf"(?i)\b(?:data|values|results|points|symbols|{_SUBJECT}) (?:\w+ ){{1,3}}{_AVERAGE}(?=[,;.)]|$| of| and)"
)
_TRAIL = re.compile(r"(?i)\)?(?: (?:is|are))? (?:shown|shaded|indicated|error bars)")
_OTHER_SENSE = re.compile(r"(?i) (?:rats?|mice|images?|micrographs?|medi(?:um|a))\b|[ ,:=]+[\[(]?[−-]?\d")
_TIMES = re.compile(r"(?i)(?:(?<![\d.])(?:[2-9]|\d\.\d+)|two|three|twice the) ?[×x*]? ?$")
_DRAWINGS: dict[Drawing, str] = {"box": r"box|whisker", "band": r"shad|\bbands?\b|ribbon", "bar": r"error bars?"}
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SIZE = re.compile(
    r"(?i)(?P<bound>(?:at least|up to|minimum of|total(?: of)?|over|across)[ ,(]+(?:an? )?|\b\w+(?: to | or |[–-]))?(?:"
    r"(?<![\w/])n ?(?P<sign>[=≥≤><~≈]) ?(?P<n>\d{1,3}(?:,\d{3})+|\d{1,9})"
    r"(?P<more>(?: ?(?:[–—−/,-]|to\b|or\b|and\b) ?\d+|\.\d+| studies| trials)*)"
    rf"|\b(?P<count>\d{{1,2}}|{'|'.join(_NUMBERS)}) (?:(?:independent|biological(?:ly)?) )+(?:experiment|replicate)s)"
    r"(?P<each>[^,;()=]{0,30}?(?:\bper |/|\beach ?)(?:group|condition|genotype|arm|treatment|time ?point|(?=\W|$)))?"
)


@dataclass(frozen=True)
class Stated(Generic[V]):
    """`value` is None where the caption is silent, unclear or at odds with itself."""

    value: V | None = None
    words: tuple[str, ...] = ()


class Caption:
    """`panel` is None, or no letter, for a plot that may be any of the figure's."""

    def __init__(self, text: str, panel: str | None) -> None:
        self._clauses = split_caption(text)
        letters = sorted({letter for clause in self._clauses for letter in clause.panels})
        self._panels = [panel.lower()] if panel and panel.isalpha() else letters or [""]

    def interval(self, drawing: Drawing) -> Stated[tuple[ErrorMeaning, float | None]]:
        """Its meaning, and a confidence interval's level in per cent."""
        return self._settled(lambda text: _intervals(text, drawing))

    def average(self, drawing: Drawing) -> Stated[Average]:
        return self._settled(lambda text: _averages(text, drawing))

    def size(self, group: Sequence[str], names: Sequence[str]) -> Stated[int]:
        """The n of the group that has these of the chart's `names`. A lone group has all of them."""
        return self._settled(lambda text: _sizes(text, group, names))

    def largest_size(self) -> int | None:
        """The greatest n that it gives any group, whichever that is."""
        found = [(clause, one) for clause in self._clauses for one in _upper_bounds(clause.text)]
        each = [[one.value for _, one in _said_of(panel, found)] for panel in self._panels]
        largest = {max(filter(None, own)) if own and all(own) else None for own in each}
        return largest.pop() if len(largest) == 1 else None

    def _settled(self, find: Callable[[str], Iterator[Stated[V]]]) -> Stated[V]:
        found = [(clause, one) for clause in self._clauses for one in find(clause.text)]
        each = [_said_of(panel, found) for panel in self._panels]
        values = {None if clause.vague else one.value for own in each for clause, one in own}
        words = tuple(dict.fromkeys(_closed(word, at.text) for own in each for at, one in own for word in one.words))
        return Stated(values.pop() if len(values) == 1 and all(each) else None, words)


def _closed(words: str, text: str) -> str:
    """With the rest of any brackets of the text that they reach into."""
    start = text.find(words)
    end = start + len(words)
    for pair in re.finditer(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]", text) if start >= 0 else ():
        if (start <= pair.start() < end) != (start < pair.end() <= end):
            start, end = min(start, pair.start()), max(end, pair.end())
    return text[start:end] if start >= 0 else words


def _said_of(panel: str, found: Sequence[tuple[Clause, Stated[Any]]]) -> list[tuple[Clause, Stated[Any]]]:
    """A closing sentence is for all panels, unless the caption has been saying such things panel by panel."""
    by_panel = any(clause.panels and not clause.closing for clause, _ in found)
    own = [pair for pair in found if panel in pair[0].panels]
    general = [pair for pair in found if not pair[0].panels or (pair[0].closing and not by_panel)]
    return own + [pair for pair in general if not (own and re.search(r"(?i)\b(unless|except)\b", pair[0].text))]


def _is_about(words: str, drawing: Drawing) -> bool:
    """Whether this is the last drawing that they name, or they name none."""
    named = [(one.end(), name) for name, sign in _DRAWINGS.items() for one in re.finditer(sign, words.lower())]
    return not named or max(named)[1] == ("bar" if drawing == "marker" else drawing)


def _statements(text: str, drawing: Drawing) -> Iterator[tuple[re.Match[str], str]]:
    """Each term that is said of such a drawing, and its words."""
    if re.search(r"\d ?± ?\d", text):  # The terms are of these numbers, and perhaps not of what is drawn.
        return
    terms = [one for one in _TERM.finditer(text) if not _OTHER_SENSE.match(text, one.end())]
    leads = [_LEAD.search(text[: term.start()]) for term in terms]
    firm = [bool(lead or _TRAIL.match(text, term.end())) for term, lead in zip(terms, leads, strict=True)]
    for k, (term, lead) in enumerate(zip(terms, leads, strict=True)):
        rival = any(firm[:k]) and re.search(r"\b(?:or|and) (?:the )?$", text[: term.start()])
        before = text[: term.start()].rpartition(";")[2] + re.split(r"[;,]| and | or ", text[term.start() :])[0]
        words = text[lead.start() if lead else term.start() : term.end()]
        # Authors call bars with dots box plots too.
        misnamed = drawing in ("bar", "box") and words.lower().startswith("mean") and "box" in before.lower()
        if (firm[k] or rival) and (misnamed or _is_about(before, drawing)):
            yield term, words


def _intervals(text: str, drawing: Drawing) -> Iterator[Stated[tuple[ErrorMeaning, float | None]]]:
    for term, words in _statements(text, drawing):
        meaning = next(name for name in _TERMS if term[name])
        if drawing == "box" and not re.search(r"(?i)whisker", text[: term.start()]) and meaning != "range":
            continue  # quartiles are the box itself
        clear = meaning != "unknown" and not _TIMES.search(text[: term.start()])
        yield Stated((meaning, float(term["level"]) if term["level"] else None) if clear else None, (words,))


def _averages(text: str, drawing: Drawing) -> Iterator[Stated[Average]]:
    """Only one that stands with an interval, or as what is drawn: "mean arterial pressure" may have a median."""
    phrases = [words for _, words in _statements(text, drawing)]
    for words in phrases + [one[0] for one in _DRAWN.finditer(text) if _is_about(one[0], drawing)]:
        named = re.findall(rf"(?<!of the )(?<!error of )\b{_AVERAGE}", words.lower())
        sorts: list[Average] = [
            "geometric_mean" if "geometric" in one else "median" if "median" in one else "mean" for one in named
        ]
        yield from (Stated(sort, (words,)) for sort in sorts)


def _sizes(text: str, group: Sequence[str], names: Sequence[str]) -> Iterator[Stated[int]]:
    counted = any(_statements(text, "bar")) and not re.search(r"(?i)representative|\bn ?=", text)
    found = [one for one in _SIZE.finditer(text) if one["n"] or counted]
    for size, about in zip(found, _surroundings(text, found), strict=True):
        digits = (size["n"] or size["count"]).replace(",", "").lower()
        n, named = int(digits) if digits.isdigit() else _NUMBERS.index(digits) + 2, _named(about, names)
        if len(found) > 1 or (len(named) == 1 and not size["each"] and text[: size.start()].endswith("(")):
            if len(named) == 1 and not named <= set(group):
                continue
            clear, words = len(named) == 1, about
        else:
            clear, words = bool(size["each"]) or n <= MOST_REPLICATES or set(names) <= set(group), size[0]
        exact = n > 0 and not (size["bound"] or size["more"]) and size["sign"] in (None, "=")
        yield Stated(n if clear and exact else None, (words.strip(" ,;."),))


def _upper_bounds(text: str) -> Iterator[Stated[int]]:
    for size in (one for one in _SIZE.finditer(text) if one["n"]):
        closed = size["sign"] == "=" and not size["bound"] and not re.search(r"\.|studies|trials", size["more"])
        numbers = [size["n"].replace(",", ""), *re.findall(r"\d{1,9}", size["more"])]
        yield Stated(max(map(int, numbers)) if closed else None)


def _surroundings(text: str, sizes: Sequence[re.Match[str]]) -> list[str]:
    """The words that say whose each n is: "WT (n = 5) and KO (n = 6)", or "n = 5 for WT, n = 6 for KO"."""
    closes = [text.find(")", size.end()) + 1 for size in sizes]
    if all(closes) and len(set(closes)) == len(sizes):
        return [text[start:end] for start, end in zip([0, *closes], closes, strict=False)]
    for mark in (r";", r"[,;]| and "):
        pieces = [piece for piece in re.split(mark, text) if _SIZE.search(piece)]
        if len(pieces) == len(sizes):
            return pieces
    return [""] * len(sizes)


def _named(words: str, names: Sequence[str]) -> set[str]:
    """Longer names are taken out first, so that "KO + drug" does not also name "KO"."""
    found = set()
    for name in sorted(filter(None, names), key=len, reverse=True):
        spelt = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", name)))
        words, count = re.subn(rf"(?i)(?<![\w=-])(?<!= ){spelt}(?![\w-])", " ", words)
        found |= {name} if count else set()
    return found
