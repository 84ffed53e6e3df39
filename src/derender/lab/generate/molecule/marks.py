"""The truth of a painted picture: where its atoms, characters and bonds are, in pixels."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derender.kinds.molecule.graph import leaving


@dataclass(frozen=True)
class Glyph:
    character: str
    centre: complex
    size: complex  # width and height
    script: str = "base"
    link: str = "first"
    note: bool = False


@dataclass(frozen=True)
class Span:
    """The visible part of a bond. One that is `directed` widens toward its end, or has its head there."""

    start: complex
    end: complex
    stroke: str
    directed: bool = False


@dataclass
class Marks:
    vertices: list[complex] = field(default_factory=list)
    glyphs: list[Glyph] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    circles: list[complex] = field(default_factory=list)
    glyphs_known: bool = True

    def mapped(self, factor: complex, shift: complex) -> Marks:
        """The marks after each place is multiplied by `factor`, which may turn it a little, and shifted."""
        return Marks(
            [at * factor + shift for at in self.vertices],
            [replace(one, centre=one.centre * factor + shift, size=one.size * abs(factor)) for one in self.glyphs],
            [replace(one, start=one.start * factor + shift, end=one.end * factor + shift) for one in self.spans],
            [at * factor + shift for at in self.circles],
            self.glyphs_known,
        )


def clear_of(label: Iterable[Glyph], start: complex, end: complex, margin: float) -> complex:
    """Where a bond from the atom at `start` leaves the characters of that atom's label."""
    corners = ((glyph.centre - glyph.size / 2, glyph.centre + glyph.size / 2) for glyph in label)
    return leaving(((low.real, low.imag, high.real, high.imag) for low, high in corners), start, end, margin)
