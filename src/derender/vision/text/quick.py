"""A small recogniser of plain Latin print, which is tried first. `derender.lab.nets.lettering` makes it.

It costs a tenth of the full one, and answers only when it is sure of every character. It is taught to name all else
(other scripts, accents, powers, text upside down, shapes) as OTHER, and such a strip goes to the full recogniser.
"""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from derender.scene.base import Array

WEIGHTS = Path(__file__).with_name("quick.onnx")
OTHER = "\N{REPLACEMENT CHARACTER}"
# CTC's blank comes first.
ALPHABET = ["", *" !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]_abcdefghijklmnopqrstuvwxyz€£©", OTHER]
STEP_PX = 4  # of the strip, for each row of odds
# The odds, at any step, of a character that is not in the reading there. Words have more look-alikes than numbers.
MOST_DOUBT, MOST_DOUBT_IN_NUMBERS = 0.04, 0.12
MOST_DOUBT_OF_SPACE = 0.2  # a lost or added space changes no value
SPACE = ALPHABET.index(" ")
_NUMBER = re.compile(r"[-+$€£]?\d[-\d.,/ ]*%?")
_NO_TIME = re.compile(r"\d[:;]\d{3}")  # a speck in a number, more likely


def is_sure(odds: Array) -> bool:
    """Whether the likeliest reading of (steps, classes) odds can stand without the full recogniser."""
    best = odds.argmax(axis=1)
    text = "".join(ALPHABET[k] for k in best[np.diff(best, prepend=-1) != 0])
    number = len(text) > 1 and bool(_NUMBER.fullmatch(text)) and bool(text.strip("018 -."))
    # Whether a lone mark or a row of like marks is writing at all is judged by the full recogniser's odds.
    varied = len({character for character in text if character.isalnum()}) > 1
    if OTHER in text or _NO_TIME.search(text) or not (number or varied):
        return False
    most = np.full(len(ALPHABET), MOST_DOUBT_IN_NUMBERS if _NUMBER.fullmatch(text) else MOST_DOUBT)
    most[0], most[SPACE] = 2, MOST_DOUBT_OF_SPACE
    # A character may fall between two steps, and share both with the blank.
    padded, steps = np.pad(odds, ((1, 1), (0, 0))), np.arange(len(best))
    rivals = padded.copy()
    there = np.zeros(len(best))
    for shift in range(3):
        there += padded[steps + shift, best]
        rivals[steps + shift, best] = 0
    return bool((rivals < most).all() and (there > 1 - 1.5 * most[best]).all())
