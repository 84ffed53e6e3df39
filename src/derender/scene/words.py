"""Text from a picture, made fit to show."""

from __future__ import annotations

from collections.abc import Iterable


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
