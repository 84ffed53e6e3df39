"""Text from a picture, made fit to show."""

from __future__ import annotations

import re
from collections.abc import Iterable

_CHROME = re.compile(
    r"(?i)^\W*$|©|\bcopyright\b|all rights reserved|https?://|\bwww\.|\w\.(?:com|org|net|gov)\b|\bCC[- ]BY\b"
    # A button of one word is kept, since "Export", "Share" or "Close" may as well name a curve.
    r"|^\W*(?:(?:show|view|hide|expand|collapse) \w+|additional information|full ?screen)(?: \w)?\W*$"
)


def is_chrome(text: str) -> bool:
    """Whether it is a button, a link, a notice of rights or a bare icon of the page that a figure was cut from."""
    return bool(_CHROME.search(text)) and not re.fullmatch(r"[*†‡#§+ ]+", text)


def one_line(text: str) -> str:
    """With one space for each run of spaces and of characters that do not print."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def distinct(names: Iterable[str]) -> list[str]:
    """`a`, then `a (2)`."""
    taken: dict[str, int] = {}  # each name given, and the last number tried after it
    for wish in names:
        name = wish
        while name in taken:
            taken[wish] += 1
            name = f"{wish} ({taken[wish]})".strip()
        taken[name] = 1
    return list(taken)


def is_ideograph(words: str) -> bool:
    """Whether a text is one Chinese character, which is what a recogniser makes of many small drawings."""
    return len(words) == 1 and "\u4e00" <= words <= "\u9fff"
