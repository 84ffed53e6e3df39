"""The parts that a page or a figure was segmented into."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derender.scene.base import Box
from derender.scene.boxes import centre


@dataclass(frozen=True)
class Panel:
    box: Box
    classes: tuple[str, ...] = ()  # what it may be, the likeliest first; none if it may be anything
    letter: str = ""
    erased: tuple[Box, ...] = ()  # what lies in its box and is not its own, its letter included
    borrowed: tuple[tuple[Box, Box], ...] = ()  # a legend or tick labels that it shares, and where each is put for it

    def mapped(self, place: Callable[[Box], Box]) -> Panel:
        """In other coordinates."""
        borrowed = tuple((place(source), place(target)) for source, target in self.borrowed)
        return replace(self, box=place(self.box), erased=tuple(map(place, self.erased)), borrowed=borrowed)

    @property
    def moves(self) -> list[tuple[Box, complex]]:
        """Each part of the figure that it is made of, and how far that is moved."""
        return [(self.box, 0j), *((source, centre(target) - centre(source)) for source, target in self.borrowed)]


@dataclass(frozen=True)
class Region:
    """A figure on a page."""

    box: Box
    caption: str = ""
    is_logo: bool = False
    panels: tuple[Panel, ...] = ()  # none if it is yet to be segmented
