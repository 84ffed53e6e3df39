"""The names of outputs. Each depends on its own source alone, and never on the order or on the other sources."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derender.pipeline.base import BaseReading

# File systems allow 255 bytes, and a page, a number and an ending must still fit.
LONGEST_PART_BYTES = 200
# How the name of a part goes on after its source's stem, by the start of the source's ending.
_PAGE_AND_FIGURE, _FIGURE, _PAGE = "-page-#-figure-#", "-figure-#", "-page-#"
_PARTS = {".pdf": _PAGE_AND_FIGURE, ".pp": _PAGE_AND_FIGURE, ".xls": _PAGE_AND_FIGURE, ".doc": _FIGURE}
_PANEL = r"-\w{1,8}(?:-part-\d+)?"


@dataclass(frozen=True)
class Namer:
    """Names the outputs of one source. A name is a safe relative path with no ending, whatever the source is called."""

    source: str
    below: str = ""  # its path below the folder that it was found in, if it was not named itself
    full: bool = False  # whether names begin with its whole path as it was given, and its ending

    @property
    def stem(self) -> str:
        """The name for the source as a whole."""
        return self._path(with_ending=self.full)

    def name(self, reading: BaseReading) -> str:
        """A picture's panel has the picture's ending, since `fig-a` is the name of a file `fig-a.png`."""
        if reading.sole and not (reading.panel or self.below):
            return self.stem
        is_of_picture = bool(reading.panel) and not (reading.page or reading.figure)
        return "-".join(filter(None, (self._path(with_ending=self.full or is_of_picture), place_name(reading))))

    def patterns(self) -> set[str]:
        """The names that it may take, as far as can be told before it is read, with # for a number or a letter."""
        ending = PurePath(self.source).suffix.lower()
        if part := next((part for start, part in _PARTS.items() if ending.startswith(start)), ""):
            may_be_sole = ending == ".pdf" and not self.below and _has_one_page(self.source)
            return {self.stem + part, self.stem} if may_be_sole else {self.stem + part}
        panels = {self.stem, f"{self._path(with_ending=True)}-#"} if ending else {self.stem}
        return panels | {self.stem + _PAGE} if ending.startswith((".tif", ".drawio")) else panels

    def _path(self, with_ending: bool) -> str:
        if self.source == "-":
            return "stdin"
        path = PurePath(self.source if self.full or not self.below else self.below)
        folders = path.parent.relative_to(path.anchor).parts if self.full or self.below else ()
        last = _safe(path.name if with_ending else path.stem, "picture")
        return "/".join([*(_safe(folder, "_") for folder in folders), last])


def _safe(part: str, otherwise: str) -> str:
    part = part.replace("\0", "").encode()[:LONGEST_PART_BYTES].decode(errors="ignore")
    return part if part.strip(".") else otherwise


def _has_one_page(pdf: str) -> bool:
    from derender.sources.pdf.document import count_pages

    with suppress(OSError, ValueError):  # It is reported when it is read.
        if Path(pdf).is_file():
            with Path(pdf).open("rb") as file:
                return count_pages(file) == 1
    return False


def place_name(reading: BaseReading) -> str:
    """Such as page-2-figure-1-b, or "" for a whole picture."""
    places = {"page-": reading.page, "figure-": reading.figure, "": re.sub(r"\W", "", reading.panel or "")[:8]}
    places["part-"] = reading.part
    return "-".join(f"{word}{place}" for word, place in places.items() if place)


def check_distinct(names: Iterable[tuple[str, str]]) -> None:
    """Of pairs of a source and a name or a pattern. Raises ValueError if two sources meet, whatever the case."""
    pairs = [(source, name.casefold()) for source, name in names]
    owners = {name: source for source, name in reversed(pairs)}
    for source, name in pairs:
        for owner in filter(None, map(owners.get, (name, *_patterns_of(name)))):
            if os.path.normpath(owner) != os.path.normpath(source):
                raise ValueError(
                    f"The outputs of {owner} and {source} would have the same name. "
                    "Give --full-names, which names each by its whole path and ending."
                )


def _patterns_of(name: str) -> list[str]:
    """Those that a name fits, as a picture that is called after a part of a document does."""
    endings = {part: part.replace("#", r"\d+") + f"(?:{_PANEL})?" for part in (_PAGE_AND_FIGURE, _FIGURE, _PAGE)}
    return [re.sub(f"{ending}$", part, name) for part, ending in (endings | {"-#": _PANEL}).items()]
