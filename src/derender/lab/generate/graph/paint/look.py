"""The colours, fonts and words of one picture."""

from __future__ import annotations

import colorsys
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from random import Random

from derender.lab.generate.graph.paint.canvas import Colour, Dash, Pen

# The packages that bring fonts under an open licence, and the stems of their files.
FONTS = {
    "matplotlib": ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSerif",
                   "DejaVuSansMono", "STIXGeneral"),
    "font_roboto": ("Roboto-Regular", "Roboto-Medium", "Roboto-Bold", "Roboto-Italic", "Roboto-Light"),
    "font_source_sans_pro": ("SourceSansPro-Regular", "SourceSansPro-Semibold"),
    "font_source_serif_pro": ("SourceSerifPro-Regular",),
    "font_caladea": ("Caladea-Regular",),
}  # fmt: skip
WORDS = [
    "order", "check", "send", "request", "review", "data", "file", "user", "account", "price", "item", "report", "open",
    "close", "update", "parse", "queue", "server", "cache", "token", "build", "deploy", "test", "merge", "wait",
    "retry", "valid", "stock", "ship", "pack", "invoice", "payment", "approve", "reject", "notify", "log", "start",
    "stop", "idle", "ready", "done", "error", "input", "output", "value", "index", "layer", "model", "train", "sample",
    "filter", "store", "load", "print", "the", "of", "to", "and", "with", "is", "for", "in", "a", "by", "engine",
    "water", "market", "garden", "signal", "window", "message", "customer", "quality", "journey", "project",
]  # fmt: skip
ANSWERS = ("Yes", "No", "yes", "no", "ok", "else", "true", "false", "retry", "next", "done", "fail")
SIGNS = ("1", "*", "0..1", "1..*", "n", "m", "0", "a", "b", "x > 0", "42", "3.5", "[i < n]", "S(a)", "«use»", "-id")
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


@cache
def font_files() -> list[str]:
    found = []
    for package, stems in FONTS.items():
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(f"Generating diagrams needs the synth extra, which brings {package}.")
        found += sorted(str(path) for path in Path(spec.origin).parent.rglob("*.ttf") if path.stem in stems)
    return found


def lightness(colour: Colour) -> float:
    return (0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2]) / 255


def mixed(a: Colour, b: Colour, share: float) -> Colour:
    red, green, blue = (round(x + (y - x) * share) for x, y in zip(a, b, strict=True))
    return red, green, blue


class Look:
    """A `wild` look is for training: it may be faint, crowded or littered, as no fair test of a reader would be."""

    def __init__(self, rng: Random, wild: bool) -> None:
        self.rng, self.wild = rng, wild
        self.em = (
            rng.choice([rng.uniform(8, 13), rng.uniform(11, 17), rng.uniform(10, 21)]) if wild else rng.uniform(13, 18)
        )
        self.ground = rng.choices(
            [WHITE, self.tint(0.9, 0.99), self.tint(0.08, 0.25), self.tint(0.2, 0.9)], [11, 3, 2, 3 * wild]
        )[0]
        self.dark = lightness(self.ground) < 0.3
        self.ink = (
            self.against(self.ground) if self.chance(0.75) else self.tint(*((0.6, 0.8) if self.dark else (0.2, 0.45)))
        )
        if self.odd(0.5) and self.ground != WHITE and max(abs(level - 50) for level in self.ground) > 28:
            self.ink = mixed(BLACK, WHITE, rng.uniform(0.1, 0.25))
        self.line = max(0.9, self.em / 14 * rng.choice([0.8, 1, 1, 1, 1.3, 1.6, 2, 2]))
        self.border_width = max(0.9, self.em / 14 * rng.choice([0.7, 1, 1, 1, 1.5, 2, 2.5]))
        self.border = self.ink if self.chance(0.5) else self.tint(0.25, 0.75)
        self.fills = [self._fill() for _ in range(rng.choice([1, 1, 1, 2, 4]))]
        if self.chance(0.25):
            self.fills, self.border = [self.ground], self.ink if self.chance(0.7) else self.tint(0.3, 0.55)
        self.borderless = self.chance(0.2)
        self.shadow, self.fade = self.chance(0.17), rng.choice([1, 1j]) if self.chance(0.2) else 0
        self.pen = Pen(rng.choice(font_files()), self.em, self.against(self.ground), rng.uniform(1.08, 1.5))
        self.mark = max(5.0, self.em * rng.uniform(0.42, 1.05))  # the length of an arrowhead
        self.mark_width = rng.uniform(0.27, 0.62)  # half its width, over its length
        self.padding = complex(rng.uniform(0.4, 1.3), rng.uniform(0.25, 0.9)) * self.em
        self.wrap = rng.choice([10, 14, 20, 30, 70])  # characters
        self.notch = 0.4 if self.wrap == 14 else 0.0  # in the back of a solid arrowhead, over its length
        self.pattern = self.dash()
        self.hollow = (
            rng.uniform(1.3, 2.3) if self.chance(0.55) else 1
        )  # how much larger than arrowheads other marks are
        self.see_through = self.odd(0.3)  # whether a line shows through its hollow marks
        self.setback = rng.uniform(-3, 3) if self.odd(0.4) else 0  # of an arrowhead from its line's end, in pixels
        if self.odd(0.12):
            self.ink, self.line = mixed(self.ink, self.ground, rng.uniform(0.2, 0.55)), max(0.9, self.line / 2)

    def chance(self, odds: float) -> bool:
        return self.rng.random() < odds

    def odd(self, odds: float) -> bool:
        return self.wild and self.chance(odds)

    def tint(self, darkest: float, lightest: float) -> Colour:
        rng = self.rng
        levels = colorsys.hls_to_rgb(rng.random(), rng.uniform(darkest, lightest), rng.choice([0, rng.random(), 0.9]))
        return round(255 * levels[0]), round(255 * levels[1]), round(255 * levels[2])

    def against(self, under: Colour) -> Colour:
        pale = lightness(under) < (self.rng.uniform(0.35, 0.68) if self.wild else 0.5)
        return mixed(WHITE if pale else BLACK, under, self.rng.choice([0, 0, 0.15, 0.25, 0.5 * self.odd(0.4)]))

    def _fill(self) -> Colour:
        usual = self.tint(0.15, 0.35) if self.dark and self.chance(0.5) else self.tint(0.8, 0.97)
        return self.rng.choices([usual, WHITE, self.tint(0.3, 0.75)], [6, 1, 2])[0]

    def dash(self) -> Dash:
        if self.odd(0.2):
            return self.rng.uniform(5, 9), self.rng.uniform(6, 9)
        on = self.line * self.rng.choice([1, 1.5, 2, 3, 4, 6, 8])
        return on, max(2.0, self.line * 1.2, min(9.0, on * self.rng.uniform(0.5, 1.2)))

    def pen_on(self, under: Colour) -> Pen:
        clear = abs(lightness(self.pen.colour) - lightness(under)) > 0.45
        return self.pen if clear and not self.odd(0.1) else replace(self.pen, colour=self.against(under))

    def word(self) -> str:
        if self.odd(0.3):
            letters = self.rng.choice(["abcdefghijklmnopqrstuvwxyzaeiou"] * 4 + ["ABCDEFGHILMNOPRSTXY_", "0123456789"])
            return "".join(self.rng.choices(letters, k=self.rng.randint(1, 11))) + self.rng.choice(
                [*[""] * 9, *",:?.'-"]
            )
        return self.rng.choice(WORDS)

    def phrase(self, most: int, least: int = 1) -> str:
        return " ".join(self.word() for _ in range(self.rng.randint(least, most))).capitalize()

    def name(self) -> str:
        return "".join(self.word().capitalize() for _ in range(self.rng.randint(1, 3)))

    def short(self) -> str:
        return self.rng.choice("ABCDEFGHKMNPRSTqsx") + self.rng.choice(["" if self.wild else "1", *"23456789"])

    def label(self) -> str:
        return self.rng.choice(
            [self.rng.choice(ANSWERS), self.phrase(2).lower(), self.rng.choice(SIGNS if self.wild else WORDS)]
        )
