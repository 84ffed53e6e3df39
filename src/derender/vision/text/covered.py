"""Letters that are partly covered, and so pass for smaller ones: what is left of an n is a perfect r."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.vision.pixels import lookup
from derender.vision.text.glyphs import Glyph
from derender.vision.text.strips import Ink, Strip

# What a letter may be the left part of, and the least room that takes: from its start to the next letter's, in heights
# of a small letter. An r takes up to 0.75, and a c about 0.9.
WHOLE_LETTERS = {"r": (("m", 1.35), ("n", 0.86)), "c": (("o", 0.98),)}
SCRAPS = "'’‘`.,:;·!|"
GUESSED_PROBABILITY = 0.65


def made_whole(glyphs: Sequence[Glyph], strip: Strip, ink: Ink) -> list[Glyph]:
    """Inside a word, a covered letter is taken to fill the room that its neighbours leave it."""
    result = list(glyphs)
    for index in range(1, len(glyphs) - 1):
        before, glyph, after = glyphs[index - 1 : index + 2]
        if not (before.text.isalpha() and after.text.islower()):
            continue
        if glyph.text in WHOLE_LETTERS and _is_covered(strip, ink, glyph.left + 0.6 * glyph.height, after.left, glyph):
            room = (after.left - glyph.left) / max(1, glyph.height)
            if whole := next((text for text, least in WHOLE_LETTERS[glyph.text] if room >= least), None):
                result[index] = _guessed(glyph, whole, after)
        elif glyph.text in SCRAPS and _is_covered(strip, ink, before.right, after.left, after):
            small = min(before.height, after.height)
            tall = glyph.top < after.bottom - 1.15 * small
            fitting = "r" if after.left - before.right > 0.52 * small and not tall else "l" if tall else "i"
            whole = next((text for text, _ in glyph.options if text.islower() and text.isascii()), fitting)
            result[index] = _guessed(replace(glyph, left=min(glyph.left, before.right + 3)), whole, after)
    return result


def _is_covered(strip: Strip, ink: Ink, start: float, end: float, beside: Glyph) -> bool:
    assert ink.hidden is not None
    points = [strip.place(x, beside.bottom - 0.4 * beside.height) for x in np.linspace(start, end, 12).tolist()]
    return bool(lookup(ink.hidden, np.array(points) - ink.window.origin, 0).sum() >= 3)


def _guessed(glyph: Glyph, whole: str, after: Glyph) -> Glyph:
    options = (whole, GUESSED_PROBABILITY), (glyph.text, 1 - GUESSED_PROBABILITY)
    return Glyph(options, glyph.left, max(glyph.right, after.left - 3), glyph.top, max(glyph.bottom, glyph.top + 1))
