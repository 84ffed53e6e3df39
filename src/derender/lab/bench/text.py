"""How well the text stage reads generated labels: `python -m derender.lab.bench.text FONT...`."""

from __future__ import annotations

import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from derender.draw.font import BOLD, REGULAR
from derender.lab.generate.text import Label, random_page
from derender.scene.base import Array
from derender.scene.model import Text
from derender.vision.assembly.plain import plain_test
from derender.vision.blobs import find_blobs
from derender.vision.colour.layers import split_layers
from derender.vision.fills.read import Fills
from derender.vision.text.writing import Writing, find_writing


def read_pixels(pixels: Array, ocr_model: Path | None = None) -> Writing:
    blobs = find_blobs(split_layers(pixels))
    return find_writing(blobs, plain_test(Fills(blobs)), ocr_model)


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
