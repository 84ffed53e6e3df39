"""A small recogniser of the print that figures mostly have, which is tried first.

It costs a tenth of the full one, and answers only when it is sure of every character. It is taught to name markers,
keys and icons as DRAWING, and all else (other scripts, accents, text on its side or upside down) as OTHER, which goes
to the full recogniser.
"""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from derender.scene.base import Array

WEIGHTS = Path(__file__).with_name("quick.onnx")
DRAWING, OTHER = "\N{OBJECT REPLACEMENT CHARACTER}", "\N{REPLACEMENT CHARACTER}"
# CTC's blank comes first.
ALPHABET = [
    "", *" !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]_abcdefghijklmnopqrstuvwxyz€£©",
    *"αβγΔμ°±×≤≥⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", DRAWING, OTHER,
]  # fmt: skip
STEP_PX = 4  # of the strip, for each row of probabilities
# The probability, at any step, of a character that is not read there. Words have more look-alikes than numbers.
MOST_DOUBT, MOST_DOUBT_IN_NUMBERS = 0.04, 0.12
MOST_DOUBT_OF_SPACE = 0.2  # a lost or added space changes no value
MOST_DOUBT_OF_DRAWING = 0.2
LONG = 12  # characters. Some step of a longer line is always a little in doubt, so it is held to the bound of numbers
SPACE = ALPHABET.index(" ")
_NUMBER = re.compile(r"[-+$€£]?\d[-\d.,/ ]*%?")
_NO_TIME = re.compile(r"\d[:;]\d{3}")  # a speck in a number, more likely
_UNLIKE_A_SHAPE = re.compile(r"[02-9ABEGKMNPRSa-hkmnpq]|\d[\d.]+%?|\*+|\([a-hA-H]\)")


def is_sure(probability: Array, detected: bool = False) -> bool:
    """Whether the likeliest reading of (steps, classes) probabilities can stand without the full recogniser.

    Whether a lone mark or a row of like marks is writing at all is left to that one, unless a detector has said so.
    """
    best = probability.argmax(axis=1)
    text = "".join(ALPHABET[k] for k in best[np.diff(best, prepend=-1) != 0])
    number = len(text) > 1 and bool(_NUMBER.fullmatch(text))
    varied = len({character for character in text if character.isalnum()}) > 1
    plain = varied or (number and text.strip("018 -.")) or (detected and _UNLIKE_A_SHAPE.fullmatch(text))
    if OTHER in text or DRAWING in text or _NO_TIME.search(text) or not plain:
        return False
    most = np.full(len(ALPHABET), MOST_DOUBT_IN_NUMBERS if number or (detected and len(text) > LONG) else MOST_DOUBT)
    most[0], most[SPACE] = 2, MOST_DOUBT_OF_SPACE
    # A character may fall between two steps, and share both with the blank.
    padded, steps = np.zeros((len(probability) + 2, len(ALPHABET)), np.float32), np.arange(len(best))
    padded[1:-1] = probability
    rivals = padded.copy()
    there = np.zeros(len(best))
    for shift in range(3):
        there += padded[steps + shift, best]
        rivals[steps + shift, best] = 0
    return bool((rivals < most).all() and (there > 1 - 1.5 * most[best]).all())


def is_drawing(probability: Array) -> bool:
    """Whether a strip surely holds markers, a key or an icon, and no character."""
    drawn = probability[:, ALPHABET.index(DRAWING)]
    return bool((drawn + probability[:, 0]).min() > 1 - MOST_DOUBT_OF_DRAWING and drawn.max() > 0.3)
