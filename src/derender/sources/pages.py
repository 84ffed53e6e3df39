"""A choice of pages, as people type it: 1-3,7,10-; and of a part of each."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from derender.scene.base import Box
from derender.sources.limits import MOST_PAGES, InputError

POINTS_PER_INCH = 72
AnyPages = str | int | Iterable[int] | None


@dataclass(frozen=True)
class Pages:
    spans: tuple[tuple[int, int], ...] = ((1, MOST_PAGES),)  # the first and last of each

    @staticmethod
    def of(wanted: AnyPages) -> Pages:
        """Raises ValueError."""
        if wanted is None:
            return Pages()
        if isinstance(wanted, str):
            spans = [_span(part) for part in re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", wanted)) if part]
        else:
            spans = [(page, page) for page in ([wanted] if isinstance(wanted, int) else wanted)]
        if not spans or not all(1 <= first <= last for first, last in spans):
            raise ValueError(f"{wanted!r} names no pages. They count from 1, as in 1-3,7.")
        return Pages(tuple(spans))

    def among(self, count: int) -> list[int]:
        """Those of a file with so many, in order. Raises InputError if that leaves none."""
        if count > MOST_PAGES:
            raise InputError("too_large", f"The file is past the limit of {MOST_PAGES} pages.")
        chosen = sorted({page for first, last in self.spans for page in range(first, min(last, count) + 1)})
        if not chosen:
            raise InputError("no_page", f"The file has {count} page{'s' * (count != 1)}, and none of those named.")
        return chosen


def _span(part: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{0,9})(-?)([0-9]{0,9})", part)
    if not found or part == "-":
        return 0, 0
    first = int(found[1] or 1)
    return first, int(found[3] or max(first, MOST_PAGES)) if found[2] else first


ALL_PAGES = Pages()


@dataclass(frozen=True)
class PageCrop:
    """A part of a PDF's page to take as the figure, whatever else the page holds."""

    box: Box  # in points, from the top left of the page as it is shown
    dpi: float | None = None  # by default, chosen as for any figure
