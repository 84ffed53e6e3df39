"""Putting the network's characters together into labels and notes."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import mean, median

from derender.kinds.molecule.network.maps import Glyph
from derender.scene.base import Box
from derender.scene.boxes import bounds, gap_between

# In the heights of capitals:
WIDEST_GAP = 1.0  # between two characters that the network says are of one label
TOUCHING = 0.3  # between two that are of one label whatever it says, if one of them has no bond
STACKED_REACH = 1.9  # between the middles of an atom and the hydrogen above or below it
SIGN_REACH = 0.7  # between a charge that is set apart and its label
SIGNS = "+-⊕⊖"
USUAL_HEIGHT_PX = 12.0


@dataclass(eq=False)
class Word:
    """Characters in the order in which they are read. A stacked hydrogen follows its atom."""

    glyphs: list[Glyph]

    @property
    def box(self) -> Box:
        return bounds(glyph.box for glyph in self.glyphs)

    @property
    def note(self) -> float:
        return mean(glyph.note for glyph in self.glyphs)


def capital_height(glyphs: list[Glyph]) -> float:
    heights = [glyph.size.imag for glyph in glyphs if glyph.character.isupper() and glyph.note < 0.5]
    return median(heights) if heights else USUAL_HEIGHT_PX


def gap_after(left: Glyph, right: Glyph, height: float) -> float | None:
    """Between two characters of one row, in the heights of capitals. None if `right` does not follow in the row."""
    height = max(height, left.size.imag, right.size.imag)
    offset, level = right.centre - left.centre, left.script == right.script
    if offset.real <= 0 or abs(offset.imag) > height * (
        0.45 if level else 1.15 if "base" not in (left.script, right.script) else 0.85
    ):
        return None
    return (offset.real - (left.size.real + right.size.real) / 2) / height


def find_words(glyphs: list[Glyph]) -> list[Word]:
    """`glyphs` come from the left. Each joins the word whose last character it follows most closely."""
    height, words = capital_height(glyphs), list[Word]()
    for glyph in glyphs:
        gaps = (
            {word: gap_after(word.glyphs[-1], glyph, height) for word in words}
            if glyph.link == "next" and not glyph.is_plus
            else {}
        )
        near = {
            word: gap + 0.5 * abs((word.glyphs[-1].centre - glyph.centre).imag) / height
            for word, gap in gaps.items()
            if gap is not None and gap < WIDEST_GAP and not word.glyphs[-1].is_plus
        }
        if near:
            min(near, key=near.__getitem__).glyphs.append(glyph)
        else:
            words.append(Word([glyph]))
    for word in [one for one in words if one.glyphs[0].link in ("above", "below")]:
        if stack(word, words, height):
            words.remove(word)
    return words


def stack(hydrogens: Word, words: list[Word], height: float) -> bool:
    """Put a row of hydrogens after the letter that it stands above or below, if there is one."""
    first = hydrogens.glyphs[0]
    ways = {"above": (1,), "below": (-1,)}.get(first.link, (1, -1))
    hosts = [
        (abs(offset), index, word)
        for word in words
        for index, glyph in enumerate(word.glyphs)
        if word is not hydrogens and glyph.character.isupper() and glyph.character != "H"
        if abs((offset := glyph.centre - first.centre).real) < 0.7 * height
        if any(0.7 * height < offset.imag * way < STACKED_REACH * height for way in ways)
    ]
    if hosts and first.character == "H":
        _, index, word = min(hosts, key=lambda host: host[0])
        index += 1 + sum(glyph.character.islower() for glyph in word.glyphs[index + 1 : index + 2])
        word.glyphs[index:index] = hydrogens.glyphs
        return True
    return False


def join_loose(words: list[Word], bonded: set[Word], height: float) -> None:
    """Give each word that has no bond to a label that it touches, since the network may have parted the two."""
    for word in [one for one in words if one not in bonded and not one.glyphs[0].is_plus]:
        first = word.glyphs[0].character
        if len(word.glyphs) == 1 and first in SIGNS and word.note < 0.8:
            hosts = (one for one in words if one is not word and (one in bonded or one.glyphs[0].character.isalpha()))
            host = min(hosts, key=lambda one: gap_between(word.box, one.box), default=None)
            if host and gap_between(word.box, host.box) < SIGN_REACH * height:
                host.glyphs += word.glyphs
                words.remove(word)
        elif (word.note < 0.8 or first.isalpha()) and any(_join(word, one, height) for one in words if one in bonded):
            words.remove(word)


def _join(word: Word, host: Word, height: float) -> bool:
    """Put a word after a label, before it, or under it, if it is there."""
    reach = TOUCHING * (1 if word.note > 0.5 else 2)
    for left, right in ((host, word), (word, host)):
        gap = gap_after(left.glyphs[-1], right.glyphs[0], height)
        if gap is not None and gap < reach:
            host.glyphs = left.glyphs + right.glyphs
            return True
    return word.note < 0.8 and stack(word, [host], height)
