"""The fonts that charts are painted in: those of this list that the system has."""

from __future__ import annotations

from functools import cache
from random import Random

import skia

from derender.draw.font import REGULAR

# Weighted toward the look-alikes of Arial, Helvetica and Times, which most papers use.
WEIGHTS = {
    "Liberation Sans": 9, "Nimbus Sans": 6, "Liberation Serif": 5, "Nimbus Roman": 3, "DejaVu Sans": 6, "Carlito": 4,
    "Open Sans": 4, "Lato": 2, "CMU Serif": 2, "CMU Sans Serif": 1, "DejaVu Serif": 2, "Liberation Sans Narrow": 1,
    "Liberation Mono": 1, "DejaVu Sans Mono": 1, "P052": 1, "C059": 1, "URW Gothic": 1, "URW Bookman": 1,
    "Open Sans Light": 2, "DejaVu Sans Light": 1, "Z003": 1, "Nimbus Mono PS": 1,
}  # fmt: skip


@cache
def families() -> tuple[str, ...]:
    installed = set(skia.FontMgr())
    return tuple(name for name in WEIGHTS if name in installed)


def pick_family(rng: Random) -> str:
    names = families()
    return rng.choices(names, [WEIGHTS[name] for name in names])[0] if names else ""


@cache
def typeface(family: str, bold: bool, italic: bool) -> skia.Typeface:
    if not family:
        return skia.Typeface.MakeFromFile(str(REGULAR))
    slant = skia.FontStyle.kItalic_Slant if italic else skia.FontStyle.kUpright_Slant
    return skia.Typeface(family, skia.FontStyle(700 if bold else 400, 5, slant))
