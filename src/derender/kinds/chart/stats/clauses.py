"""A caption as clauses, each with the panels that it speaks of."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

_JOIN = r"(?:\s*[,&–—−-]\s*(?:and\s+)?|\s+(?:and|to|through)\s+)"
_LETTERS = rf"[A-Za-z](?:{_JOIN}[A-Za-z]\b)*\b"
_BRACKETED = rf"(?<![^\s.,;:])\(\s*{_LETTERS}\s*\)"
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bal)(?<![Ff]ig)(?<!e\.g)(?<!i\.e)\.\s+(?=[A-Z(*#]|[a-z]\b)")
# "(A) Weight", "a) Weight", "A, weight", "a Weight"; but not "A mouse" or "E. coli".
_HEADING = re.compile(rf"(?:{_BRACKETED}{_JOIN}?)+[\s,:.]*|(?=[a-z]){_LETTERS}\s+(?=[A-Z])|{_LETTERS}[),:]\s+")
_AFTER_TITLE = re.compile(r"(?<=\s)(?:\([Aa]\)|a\))\s+[A-Z][a-z]")  # which may have no full stop
_REFERENCE = re.compile(
    rf"{_BRACKETED}(?:{_JOIN}{_BRACKETED})*|\b[Pp]anels?\s+{_LETTERS}"
    rf"|\b(?:[Ii]n|[Ff]or)\s+(?:[A-Za-z](?:{_JOIN}[A-Za-z]\b)+|[A-Za-z](?=\s*(?:[,;)]|\.?$)))(?!\s*=)"
)
_COMPARED = re.compile(r"(?i)\b(?:as|see|from|of|(?:described|used) in|as (?:shown )?(?:in|for))\s*\(?$")
_EXCEPTED = re.compile(r"(?i)\bexcept\b")
_OF_ALL = re.compile(
    r"(?i)\b(?:(?:all|each|every|both) (?:panels?|graphs?|plots?|data|error bars|values)|throughout)\b"
)
_CLOSING = re.compile(r"(?i)(?:the )?(?:data|values|results|error bars|bars|graphs|(?:box )?plots|means?|all|n ?=)")


@dataclass(frozen=True)
class Clause:
    text: str
    panels: frozenset[str] = frozenset()  # in lower case; none if it speaks of the whole figure
    closing: bool = False  # it follows the last panel's part, and may speak of that or of the whole figure
    vague: bool = False  # it speaks of some of its panels only, and does not say of which


def split_caption(caption: str) -> list[Clause]:
    sentences = [(_HEADING.match(one), one) for one in _sentences(" ".join(caption.split()))]
    known = frozenset[str]().union(*(_letters(heading[0]) for heading, _ in sentences if heading))
    clauses: list[Clause] = []
    part, trailing = frozenset[str](), list[int]()
    for heading, whole in sentences:
        sentence = whole[heading.end() :] if heading else whole
        part = _letters(heading[0]) if heading else part
        found = _references(sentence, part if heading else known)
        own = list(_scoped(sentence, found, part, bool(heading)))
        if heading or (found and not known):  # With no headings, a panel's part starts where it is named.
            part, trailing = part if heading else _letters(found[-1][0]), []
        elif part and not found and _CLOSING.match(sentence):
            trailing.append(len(clauses))
        clauses += own
    return [replace(one, closing=True) if k in trailing else one for k, one in enumerate(clauses)]


def _sentences(caption: str) -> Iterator[str]:
    if first := _AFTER_TITLE.search(caption):
        before = caption[: first.start()].rstrip(" .")
        if not re.search(rf"{_BRACKETED}|\b(?:in|of|for|and)$", before):
            caption = f"{before}. {caption[first.start() :]}"
    letter = ""
    for sentence in _SENTENCE_END.split(caption):
        if re.fullmatch(_LETTERS, sentence):  # "A. Weight"
            letter = f"({sentence}) "
        else:
            yield letter + sentence
            letter = ""


def _letters(words: str) -> frozenset[str]:
    """Those of "(A, C–E)"."""
    words = words.lower()
    ranges = re.findall(r"\b([a-z])\)?\s*(?:[–—−-]|to|through)\s*\(?([a-z])\b", words)
    between = (chr(code) for first, last in ranges for code in range(ord(first), ord(last)))
    return frozenset([*re.findall(r"\b[a-z]\b", words), *between])


def _references(sentence: str, among: frozenset[str]) -> list[re.Match[str]]:
    """Not "treated as in (A)", nor a symbol such as "current (I)" whose letter is none of the panels'."""
    found = [one for one in _REFERENCE.finditer(sentence) if not _COMPARED.search(sentence[: one.start()])]
    return [one for one in found if not among or _letters(one[0]) <= among]


def _scoped(sentence: str, found: list[re.Match[str]], part: frozenset[str], headed: bool) -> Iterator[Clause]:
    """A sentence speaks of the panels that it names, and else of those whose part it is in."""
    named = frozenset[str]().union(*(_letters(one[0]) for one in found))
    if excepted := _EXCEPTED.search(sentence):
        yield Clause(sentence[: excepted.end()], part if headed else frozenset(), vague=not named)
        yield from [Clause(sentence, named, vague=True)] if named else []
    elif not found:
        yield Clause(sentence, frozenset() if _OF_ALL.search(sentence) and not headed else part)
    elif len(found) == 1:
        yield Clause(sentence, named)
    else:
        yield from _parted(sentence, found, named)


def _parted(sentence: str, references: list[re.Match[str]], named: frozenset[str]) -> Iterator[Clause]:
    """Letters come before their words, as in "(A) weight and (B) length", or after, as in "SD (A) or SEM (B)"."""
    starts, ends = [one.start() for one in references], [one.end() for one in references]
    pieces = [sentence[a:b] for a, b in zip([0, *ends], [*starts, len(sentence)], strict=True)]
    leading = [bool(re.search(r"(?i)(?:^|[,;:]|\b(?:and|or|in|for|showing|on))\s*$", one)) for one in pieces[:-1]]
    if any(leading) and not all(leading):
        yield Clause(sentence, named, vague=True)
        return
    own, shared = (pieces[1:], pieces[0]) if all(leading) else (pieces[:-1], pieces[-1])
    yield Clause(shared, named)
    yield from (Clause(piece, _letters(one[0])) for piece, one in zip(own, references, strict=True))
