"""Spelling a label: the likeliest strings of the network's characters that the grammar of formulas allows."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derender.kinds.molecule.formulas import RAISED
from derender.kinds.molecule.network.channels import ALPHABET, SCRIPTS
from derender.kinds.molecule.network.maps import Glyph

BEAM = 24
LEAST_PROBABILITY = 0.003
# Many fonts draw these alike, so each takes a share of its twins' probability, and the grammar decides.
TWINS = ("Il1", "O0o", "Cc", "Ss", "Pp", "Zz", "Xx", "+⊕", "-⊖", "([", ")]")
RAISED_LETTERS = "tin"  # as in ᵗBu
OFF_BASELINE = 0.1  # the share that any other letter keeps if it seems raised or lowered
TWIN_SHARE = 0.1
_WRITTEN = str.maketrans("⊕⊖[]", "+-()")
# R groups can have any number of bonds, so they would otherwise mend every label that is misread.
VARIABLE_PRIOR = 0.3


def prior_of(text: str) -> float:
    return VARIABLE_PRIOR ** sum(character in "AXYZQ*" for character in text)


def _choices(glyph: Glyph) -> dict[str, float]:
    probabilities = {
        ALPHABET[k]: float(glyph.probabilities[k]) for k in (glyph.probabilities > LEAST_PROBABILITY).nonzero()[0]
    }
    for twins in TWINS:
        total = sum(probabilities.get(one, 0) for one in twins)
        probabilities |= {one: max(probabilities.get(one, 0), TWIN_SHARE * total) for one in twins if total}
    raised, choices = float(glyph.scripts[SCRIPTS.index("super")]), dict[str, float]()
    for character, own in probabilities.items():
        if character.isdigit():
            choices[character.translate(RAISED)] = own * raised
            own *= 1 - raised
        elif character.isalpha() and character not in RAISED_LETTERS:
            own *= max(float(glyph.scripts[SCRIPTS.index("base")]), OFF_BASELINE)
        plain = character.translate(_WRITTEN)
        choices[plain] = choices.get(plain, 0) + own * prior_of(character)
    return {character: own for character, own in choices.items() if own > LEAST_PROBABILITY}


def spellings(glyphs: Sequence[Glyph], allowed: Callable[[str], object]) -> dict[str, float]:
    """Each allowed string that is at all likely, with its probability, the likeliest first."""
    beam = [("", 1.0)]
    for choices in map(_choices, glyphs):
        longer = (
            (text + character, probability * own) for text, probability in beam for character, own in choices.items()
        )
        beam = sorted(longer, key=lambda one: -one[1])[:BEAM]
    return {text: probability for text, probability in beam if allowed(text)}


def as_seen(glyphs: Sequence[Glyph]) -> str:
    """The likeliest characters, whether or not they make a formula."""
    return next(iter(spellings(glyphs, bool)), "?" * len(glyphs))
