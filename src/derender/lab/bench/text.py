"""Generated pictures of text, and how well the text stage reads them: `python -m derender.lab.bench.text FONT...`."""

from __future__ import annotations

import cmath
import io
import itertools
import math
import random
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from derender.draw.font import BOLD, REGULAR
from derender.scene.base import Array, Colour
from derender.scene.model import Text
from derender.vision.assembly.plain import plain_test
from derender.vision.blobs import find_blobs
from derender.vision.colour.layers import split_layers
from derender.vision.fills.read import Fills
from derender.vision.text.writing import Writing, find_writing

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
    ground: Colour = (255, 255, 255)
    labels: list[Label] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.image = Image.new("RGB", self.size, self.ground)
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
        if jpeg is None:
            return np.array(self.image)
        saved = io.BytesIO()
        self.image.save(saved, "JPEG", quality=jpeg)
        return np.array(Image.open(saved))


def read_pixels(pixels: Array, ocr_model: Path | None = None) -> Writing:
    blobs = find_blobs(split_layers(pixels))
    return find_writing(blobs, plain_test(Fills(blobs)), ocr_model)


def random_page(seed: int, font: Path, size: int, angles: Sequence[float]) -> Page:
    """Twelve labels: words, numbers and lone characters."""
    chance = random.Random(seed)
    ink, ground = chance.choice(INKS)
    cell = max(9 * size, 90)
    page = Page((4 * cell, 3 * cell), ground)
    numbers = [chance.randrange(100), chance.randrange(1900, 2030), f"{chance.uniform(-9, 9):.1f}"]
    numbers += [f"{chance.randrange(100)}{chance.choice('%°')}"]
    texts = [*chance.sample(WORDS, 6), *map(str, numbers), *chance.sample("ABCDEFGHKMNPRSTXabdehkmxy0123456789", 2)]
    angle = chance.choice(angles)
    for index, text in enumerate(texts):
        page.write(text, complex(index % 4 + 0.5, index // 4 + 0.5) * cell, size, angle, ink, font)
    return page


def match(label: Label, texts: Sequence[Text]) -> Text | None:
    """The text that reads as the label does, where it is and at its angle."""
    for text in texts:
        near = abs(complex(*text.center) - label.centre) < max(4, 0.4 * text.height)
        if near and text.text.replace("−", "-") == label.text and abs((text.angle - label.angle + 180) % 360 - 180) < 8:
            return text
    return None


ANY_ANGLE = tuple(range(-80, 81, 7))
SUITES: dict[str, tuple[Sequence[int], Sequence[float], int | None]] = {
    "level, 8 to 9 px": ((8, 9), (0,), None),
    "level, 10 to 13 px": ((10, 11, 12, 13), (0,), None),
    "level, 14 to 48 px": ((14, 18, 26, 48), (0,), None),
    "upright on end, 10 to 24 px": ((10, 13, 24), (-90, -90, 90), None),
    "slanted, 11 to 24 px": ((11, 14, 24), (-45, 45, *ANY_ANGLE[::3]), None),
    "upside down, 12 to 24 px": ((12, 24), (180, 160), None),
    "JPEG quality 60, 11 to 24 px": ((11, 14, 24), (0,), 60),
}


def main(fonts: Sequence[Path], pages: int = 24) -> None:
    print("| labels | read exactly | wrong, with no problem | character centres, median and 99% (px) | ms a label |")
    print("|---|---|---|---|---|")
    for name, (sizes, angles, jpeg) in SUITES.items():
        right = silent = count = 0
        errors: list[float] = []
        seconds = 0.0
        for seed in range(pages):
            page = random_page(seed, fonts[seed % len(fonts)], random.Random(-seed).choice(sizes), angles)
            started = time.process_time()
            writing = read_pixels(page.pixels(jpeg))
            seconds += time.process_time() - started
            found = [(label, text) for label in page.labels if (text := match(label, writing.texts))]
            count, right = count + len(page.labels), right + len(found)
            flagged = {problem.box for problem in writing.problems} | {text.box for _, text in found}
            silent += sum(text.box not in flagged for text in writing.texts)
            for label, text in found:
                triples = zip(label.text, label.characters, text.characters, strict=True)
                errors += [abs(true - complex(*seen)) for character, true, seen in triples if character != " "]
        middle, worst = np.percentile(errors, [50, 99])
        shares = f"{right / count:.1%} | {silent / count:.1%}"
        print(f"| {name} | {shares} | {middle:.2f}, {worst:.2f} | {1e3 * seconds / count:.0f} |")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or [REGULAR, BOLD])
