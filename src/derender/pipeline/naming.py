"""The names of outputs. Each depends on its own source alone, so two that would be the same are refused."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derender.pipeline.reading import Reading

# File systems allow 255 bytes, and a page, a number and an ending must still fit.
LONGEST_PART_BYTES = 200


def base_name(source: str, below: str = "", full: bool = False) -> str:
    """A safe relative path, to which a figure's place and an ending are added. A saved reading may name any source.

    It is the source's stem, after the folders of its path `below` the folder that it was found in. A `full` one is the
    whole path as it was given, with its ending.
    """
    if source == "-":
        return "stdin"
    path = PurePath(source if full or not below else below)
    folders = path.parent.relative_to(path.anchor).parts if full or below else ()
    return "/".join([*(_safe(part, "_") for part in folders), _safe(path.name if full else path.stem, "picture")])


def _safe(part: str, otherwise: str) -> str:
    part = part.replace("\0", "").encode()[:LONGEST_PART_BYTES].decode(errors="ignore")
    return part if part.strip(".") else otherwise


def place_name(reading: Reading) -> str:
    """Such as page-2-figure-1-b, or "" for the only figure of its source."""
    places = {"page-": reading.page, "figure-": reading.figure, "": re.sub(r"\W", "", reading.panel or "")[:8]}
    places["part-"] = reading.part
    return "-".join(f"{word}{place}" for word, place in places.items() if place)


def name_for(base: str, reading: Reading) -> str:
    return "-".join(filter(None, (base, place_name(reading))))


def check_distinct(names: Iterable[tuple[str, str]]) -> None:
    """Of pairs of a source and its name. Raises ValueError if two sources have one name, whatever its case."""
    owners: dict[str, str] = {}
    for source, name in names:
        owner = owners.setdefault(name.casefold(), source)
        if os.path.normpath(owner) != os.path.normpath(source):
            raise ValueError(
                f"The outputs of {owner} and {source} would have the same name. "
                "Give --full-names, which names each by its whole path and ending."
            )


def likely_name(source: str, base: str) -> str:
    """That of the source's first figure, as far as its ending tells."""
    ending = PurePath(source).suffix.lower()
    paged, numbered = ending.startswith((".pdf", ".pp")), ending.startswith(".doc")
    return f"{base}-page-1-figure-1" if paged else f"{base}-figure-1" if numbered else base
