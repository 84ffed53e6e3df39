"""Which readings to believe. The recogniser names anything: a ring is O to it, and a bar l.

Each rule weighs the recogniser's probability against two things that it did not use: how like its letters the ink is,
and how much ink is no letter's. The more a reading could be a shape, the more of both it needs.
"""

from __future__ import annotations

from collections.abc import Sequence

from derender.vision.text.attempts import Attempt
from derender.vision.text.marks import SMALL_PRINT_PX, Mark
from derender.vision.text.spelling import has_small_capitals, is_eastern, sureness
from derender.vision.text.suspects import is_seed

# What the recogniser calls rings, bars, corners, crosses and arcs.
LIKE_SHAPES = frozenset("OoQD0IiLl1TtVvXxUuCcJj7YΔΛΠΓ")
EASTERN_SHAPES = frozenset("一二三十〇丨口田回日")
MARKERS = frozenset("OoxXDVvYT")  # and a plot's hollow rings, crosses, squares and triangles
LONE_SIGNS = frozenset("%$€£?#&@")
MOST_REPEATS = 3  # more like bars or markers than this are no letters


def is_word(attempt: Attempt, height: float, matches_style: bool) -> bool:
    letters = [glyph.text for glyph in attempt.letters]
    distinct = set(letters) - LIKE_SHAPES
    if not letters or attempt.probability < 0.75 or attempt.missed > 0.3 or _is_pattern(attempt):
        return False
    if not any(map(is_seed, attempt.marks)) and any(mark.crossed or mark.cut_from for mark in attempt.marks):
        return attempt.sure and len(letters) > 1 and bool(distinct - {"H"})
    if any(map(is_eastern, letters)):
        return attempt.probability > 0.9 and len(distinct - EASTERN_SHAPES) > 1
    small = height <= SMALL_PRINT_PX + 1  # too few pixels to be like any font
    if len(distinct) >= 3 or (small and distinct and len(letters) > 3 and attempt.missed < 0.05):
        return attempt.likeness > 0.35 or attempt.probability > 0.97
    if not distinct and (set(attempt.text) & set("\\|") or attempt.text.strip("+ ") in ("o", "O")):
        return False  # an arc with a tick, or a ring on a cross
    if matches_style:
        return attempt.likeness > (0.25 if attempt.probability > 0.97 else 0.5)
    return attempt.probability > 0.9 and attempt.likeness > (0.55 if distinct and len(letters) > 1 else 0.7)


def _is_pattern(attempt: Attempt) -> bool:
    """A row of rings, crosses or hatching. 000 and III are writing."""
    kinds = {glyph.text.lower() for glyph in attempt.letters}
    repeated = len(attempt.letters) > 2 and len(kinds) == 1 and kinds <= LIKE_SHAPES - set("017i")
    return repeated or set(attempt.text) <= set("xX×+ ")


def is_doubtful(attempt: Attempt) -> bool:
    probability = sorted(sureness(glyph) for glyph in attempt.letters)
    if attempt.missed > 0.08 or attempt.probability < 0.85 or has_small_capitals(attempt.glyphs):
        return True
    unlike = attempt.likeness < 0.55 and attempt.least_probability < 0.8
    return len(probability) > 2 and (unlike or (probability[1] < 0.6 and attempt.probability < 0.93))


def is_glyph_alone(attempt: Attempt) -> bool:
    """A glyph with no text like it in the picture must be beyond doubt."""
    shapely = all(glyph.text in LIKE_SHAPES for glyph in attempt.letters)
    if not attempt.letters or attempt.missed >= 0.1 or attempt.probability <= 0.7 or (shapely and attempt.strip.angle):
        return False
    return attempt.likeness > max(0.8 if shapely or attempt.strip.angle else 0.65, 1.65 - attempt.probability)


def is_marker(attempt: Attempt, repeats: int, capitals: Sequence[float]) -> bool:
    """A plot's markers repeat and are as wide as high. Letters repeat too, but at the height of the other capitals."""
    if attempt.text not in MARKERS or repeats <= MOST_REPEATS:
        return False
    height, width = max(attempt.marks, key=lambda mark: mark.area).window.shape
    capital = any(abs(height - other) <= 0.06 * other + 0.5 for other in capitals)
    small = attempt.text in "xv" and any(abs(height - 0.74 * other) <= 0.06 * other + 0.5 for other in capitals)
    return not small and width > (0.975 if capital else 0.8) * height


def is_glyph_of_style(attempt: Attempt, main: Mark) -> bool:
    if not attempt.letters or attempt.missed > 0.2:
        return attempt.text in LONE_SIGNS and attempt.probability > 0.9
    if is_eastern(first := attempt.letters[0].text):
        return attempt.probability > 0.95 and main.area > 2.5 * main.size * main.stroke and first not in EASTERN_SHAPES
    if main.cut_from or main.crossed:
        shapely = attempt.text in LIKE_SHAPES | {"n", "r"}
        return attempt.probability > 0.9 and attempt.likeness > (0.6 if not shapely else 0.88 if main.cut_from else 0.8)
    if main.simple:
        return attempt.probability > 0.95 and attempt.likeness > 0.6
    if attempt.text in LIKE_SHAPES:
        return attempt.probability > 0.6 and attempt.likeness >= (0.6 if attempt.probability < 0.95 else 0.45)
    return attempt.probability > 0.5 and attempt.probability + attempt.likeness > 1.3
