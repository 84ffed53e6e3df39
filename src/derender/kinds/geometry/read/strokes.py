"""The long strokes of a figure, straight or round."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from derender.kinds.geometry.canvas import Canvas, paint
from derender.scene.base import Array


@dataclass(frozen=True, eq=False)
class Straight:
    start: complex
    end: complex
    width: float = 2.0
    ink: tuple[str, ...] = ()
    dashes: tuple[tuple[complex, complex], ...] = ()

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def direction(self) -> complex:
        return (self.end - self.start) / self.length

    def local(self, places: Array | complex) -> Array:
        """Real along the stroke from its start, and imaginary across it."""
        return np.asarray((places - self.start) / self.direction)

    def place(self, local: Array | complex) -> Array:
        return np.asarray(self.start + local * self.direction)


@dataclass(frozen=True, eq=False)
class Bow:
    """A circle, or an arc clockwise on screen from the bearing `first` through `sweep`, in radians."""

    centre: complex
    radius: float
    first: float = 0.0
    sweep: float = math.tau
    width: float = 2.0
    ink: tuple[str, ...] = ()

    @property
    def whole(self) -> bool:
        return self.sweep >= math.tau

    @property
    def length(self) -> float:
        return self.sweep * self.radius

    def local(self, places: Array | complex) -> Array:
        """Real along the stroke, negative just before an arc's start, and imaginary outwards."""
        offsets, spare = np.asarray(places - self.centre), (math.tau - self.sweep) / 2
        along = (np.angle(offsets) - self.first + spare) % math.tau - spare
        return np.asarray(along * self.radius + 1j * (np.abs(offsets) - self.radius))

    def place(self, local: Array | complex) -> Array:
        local = np.asarray(local)
        bearing = self.first + local.real / self.radius
        return np.asarray(self.centre + (self.radius + local.imag) * np.exp(1j * bearing))


Stroke = Straight | Bow


def course(stroke: Stroke) -> Array:
    return stroke.place(np.linspace(0, stroke.length, max(2, int(stroke.length))))


def ends_of(stroke: Stroke) -> tuple[complex, ...]:
    if isinstance(stroke, Bow) and stroke.whole:
        return ()
    return complex(stroke.place(0)), complex(stroke.place(stroke.length))


def distance(stroke: Stroke, places: Array | complex) -> Array:
    local = stroke.local(places)
    return np.asarray(np.abs(local - np.clip(local.real, 0, stroke.length)))


def cover(canvas: Canvas, strokes: Sequence[Stroke], margin: float = 1.2) -> Array:
    """Where these strokes lie, with a margin in px on each side."""
    covered = canvas.blank()
    for stroke in strokes:
        paint(
            covered,
            course(stroke) if isinstance(stroke, Bow) else np.array(ends_of(stroke)),
            stroke.width + 2 * margin - 1,
        )
    return covered.view(bool)


def usual_width(strokes: Sequence[Stroke]) -> float:
    return median([stroke.width for stroke in strokes] or [2.0])
