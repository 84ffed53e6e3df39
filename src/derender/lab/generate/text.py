"""Pictures of labels at any size and angle, with the place of each character."""

from __future__ import annotations

import cmath
import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from derender.draw.font import REGULAR
from derender.lab.degrade import recompressed
from derender.scene.base import Array, Colour

WORDS = (
    *("Revenue", "growth", "Illinois", "per capita", "Total (net)", "Speed, m/s", "January", "quality", "Start here"),
    *("North America", "Yes", "No", "GDP", "Größe", "café", "Model B", "loss", "Time (s)", "Is it valid?", "x + 4"),
)
INKS: tuple[tuple[Colour, Colour], ...] = (
    ((0, 0, 0), (255, 255, 255)),
    ((90, 90, 90), (250, 250, 250)),
    ((255, 255, 255), (30, 34, 44)),
    ((20, 70, 170), (255, 244, 214)),
)


@dataclass(frozen=True)
class Label:
    """A line as it was drawn, with the middle of its ink and of each character's."""

    text: str
    centre: complex
    angle: float
    characters: tuple[complex, ...]


@dataclass
class Page:
    size: tuple[int, int]
    background: Colour = (255, 255, 255)
    labels: list[Label] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.image = Image.new("RGB", self.size, self.background)
        self.draw = ImageDraw.Draw(self.image)

    def write(
        self, text: str, at: complex, size: int = 16, angle: float = 0, ink: Colour = (0, 0, 0), font: Path = REGULAR
    ) -> Label:
        """Centre `text` on `at`. Slanted text is drawn larger and scaled down, as a renderer of outlines would."""
        scale = 4 if angle % 90 else 1
        face = ImageFont.truetype(font, size * scale)
        half = math.ceil(face.getlength(text) / scale / 2) + size
        middle = half * scale
        start = round(middle - face.getlength(text) / 2), middle

        def drawn(part: str) -> Image.Image:
            mask = Image.new("L", (2 * middle, 2 * middle))
            ImageDraw.Draw(mask).text(start, part, 255, face, anchor="lm")
            return mask

        corner = round(at.real) - half, round(at.imag) - half
        self.image.paste(ink, corner, drawn(text).rotate(-angle, Image.Resampling.BICUBIC).reduce(scale))

        def centre_of(inked: Array) -> complex:
            ys, xs = np.nonzero(inked) if inked.any() else (np.array([middle]), np.array([middle]))
            offset = complex(xs.min() + xs.max() + 1, ys.min() + ys.max() + 1) / 2 - complex(middle, middle)
            return complex(*corner) + half * (1 + 1j) + offset / scale * cmath.rect(1, math.radians(angle))

        steps = [np.asarray(drawn(text[:count])) > 90 for count in range(len(text) + 1)]
        centres = tuple(centre_of(after & ~before) for before, after in itertools.pairwise(steps))
        self.labels.append(Label(text, centre_of(steps[-1]), angle, centres))
        return self.labels[-1]

    def pixels(self, jpeg: int | None = None) -> Array:
        return np.array(self.image if jpeg is None else recompressed(self.image, jpeg))


def random_page(seed: int, font: Path, size: int, angles: Sequence[float]) -> Page:
    """Twelve labels: words, numbers and lone characters."""
    chance = random.Random(seed)
    ink, background = chance.choice(INKS)
    cell = max(9 * size, 90)
    page = Page((4 * cell, 3 * cell), background)
    numbers = [chance.randrange(100), chance.randrange(1900, 2030), f"{chance.uniform(-9, 9):.1f}"]
    numbers += [f"{chance.randrange(100)}{chance.choice('%°')}"]
    texts = [*chance.sample(WORDS, 6), *map(str, numbers), *chance.sample("ABCDEFGHKMNPRSTXabdehkmxy0123456789", 2)]
    angle = chance.choice(angles)
    for index, text in enumerate(texts):
        page.write(text, complex(index % 4 + 0.5, index // 4 + 0.5) * cell, size, angle, ink, font)
    return page
