"""The fonts and words that lines are drawn from: those of the Debian packages in PACKAGES that the system has."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import ImageFont

from derender.draw.font import REGULAR
from derender.lab.generate.chart.paint.words import WORDS
from derender.scene.base import Array

PACKAGES = (
    "wamerican fonts-adf-verana fonts-b612 fonts-cabin fonts-cantarell fonts-clear-sans fonts-comic-neue "
    "fonts-crosextra-caladea fonts-crosextra-carlito fonts-dejavu-core fonts-dejavu-extra fonts-inconsolata "
    "fonts-league-spartan fonts-liberation fonts-liberation2 fonts-lmodern fonts-manrope fonts-open-sans fonts-oxygen "
    "fonts-paratype fonts-quicksand fonts-roboto-unhinted fonts-stix fonts-urw-base35 fonts-vollkorn fonts-karla "
    "fonts-wqy-microhei fonts-go fonts-lato fonts-font-awesome"
)
FONTS, DICTIONARY = Path("/usr/share/fonts"), Path("/usr/share/dict/american-english")
ICONS = FONTS / "truetype/font-awesome/fontawesome-webfont.ttf"
# Their letters are symbols, or small capitals, or too fine or ornate to survive in a picture.
UNFIT = ("symbol", "d050", "math", "caps", "nonunicode", "dunh", "thin", "hair", "extralight", "z003", "initials")
# Most figures are set in Arial, Helvetica or Times, or in another upright type with no serifs.
USUAL, COMMONEST = ("sans", "roboto", "carlito", "go-"), ("liberations", "nimbussans", "nimbusroman", "opensans-r")
STYLED = ("ital", "obli", "mono", "light")


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(200_000)
def glyph(path: Path, size: int, text: str) -> tuple[Array, int, int, float]:
    """Its coverage, that array's offset from the pen on the baseline, and its advance."""
    font = _font(path, size)
    mask, (x, y) = font.getmask2(text, "L", anchor="ls")  # type: ignore[no-untyped-call, unused-ignore]
    return np.array(mask, np.uint8).reshape(mask.size[::-1]), x, y, font.getlength(text)


@cache
def has(path: Path, character: str) -> bool:
    try:
        drawn, missing = (glyph(path, 17, one)[0] for one in (character, "\U0010fffd"))
    except OSError:  # a font of bitmaps
        return False
    return character == " " or (bool(drawn.any()) and not np.array_equal(drawn, missing))


@cache
def fonts() -> list[Path]:
    """Each is listed as often as it should be drawn."""

    def named(path: Path, parts: tuple[str, ...]) -> bool:
        return any(part in path.name.lower() for part in parts)

    files = [path for path in sorted(FONTS.rglob("*.[ot]t[fc]")) if path.is_file() and not named(path, UNFIT)]
    found = [Path(REGULAR), *(path for path in files if all(has(path, one) for one in "agQ7%@["))]
    plain = [path for path in found if not named(path, STYLED)]
    return found + [path for path in plain for _ in range(14 if named(path, COMMONEST) else 2 * named(path, USUAL))]


@cache
def words() -> list[str]:
    """A fifth of them are those that figures are full of."""
    listed = DICTIONARY.read_text(encoding="utf-8").split() if DICTIONARY.is_file() else []
    listed = [word for word in listed if word.isascii() and word.isalpha()]
    return listed + WORDS * (1 + len(listed) // (4 * len(WORDS)))
