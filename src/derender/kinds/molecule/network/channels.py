"""What the molecule network's outputs mean. The painter and the reader both follow this file."""

from __future__ import annotations

import string
from itertools import accumulate
from pathlib import Path

WEIGHTS = Path(__file__).with_name("molecules.onnx")
BOND_PX = 32  # a picture is scaled until its usual bond is this long
PEAK_STRIDE, FIELD_STRIDE, DEEPEST_STRIDE = 2, 4, 16

# Heat maps, with a peak at each unlabelled atom, at each character, and in each aromatic ring's circle.
PEAKS = ("vertex", "glyph", "circle")

# Fields along the visible part of each bond, as in the part affinity fields of Cao et al. (2017).
STROKES = ("none", "single", "double", "triple", "aromatic", "wedge", "hash", "wavy", "bold", "arrow")
STROKE = slice(0, len(STROKES))
AXIS = slice(STROKE.stop, STROKE.stop + 2)  # the cosine and sine of twice the bond's angle
HEADING = slice(AXIS.stop, AXIS.stop + 2)  # toward a wedge's wide end or an arrow's head, and else zero

# What is said of the character at a peak.
OTHER = "\N{REPLACEMENT CHARACTER}"
ALPHABET = string.ascii_letters + string.digits + "()[]+-',.*=⊕⊖" + OTHER
SCRIPTS = ("base", "sub", "super")
# A character starts a label, goes on from the one at its left, or starts a row above or below its atom.
LINKS = ("first", "next", "above", "below")
_ENDS = list(accumulate((0, len(ALPHABET), len(SCRIPTS), len(LINKS), 1, 2)))
# NOTE is whether it belongs to a caption or an atom's number. SIZE is the logarithm of its width and height.
CHARACTER, SCRIPT, LINK, NOTE, SIZE = map(slice, _ENDS, _ENDS[1:])
USUAL_GLYPH_PX = 8.0  # the unit of SIZE
