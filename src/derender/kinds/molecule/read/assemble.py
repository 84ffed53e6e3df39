"""The network's labels and links as a structure, in the picture's coordinates."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import pairwise
from statistics import median
from typing import cast

from derender.kinds.molecule.formulas import expand, is_counterpart
from derender.kinds.molecule.graph import group_of
from derender.kinds.molecule.network.channels import BOND_PX, OTHER, STROKES
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.network.spelling import as_seen, spellings
from derender.kinds.molecule.read.bonds import BONDS, Link, Node, find_links
from derender.kinds.molecule.read.labels import Word, capital_height, find_words, join_loose
from derender.kinds.molecule.structure import LONGEST_LABEL, ORDERS, Atom, Bond, BondType, Molecule, Note
from derender.scene.base import Box, Point
from derender.scene.boxes import centre, gap_between, gap_to, overlap, span

SALT_REACH = 8 * BOND_PX  # from a molecule, within which an ion or an acid is part of it
PLUS_REACH = 1.5 * BOND_PX
LIKELY_CHARACTER = 0.4  # the mean probability of the characters of such a label
SPACE = 0.25  # of a word's height: by which a space is wider than the usual gap between its letters
PUNCTUATION = ",."


def rounded(at: complex) -> Point:
    return round(at.real, 2), round(at.imag, 2)


def rounded_box(box: Box) -> Box:
    return *rounded(complex(*box[:2])), *rounded(complex(*box[2:]))


class Assembly:
    """What the network sees at one scale. `probabilities` has that of each type for each bond, by its id."""

    def __init__(self, maps: Maps) -> None:
        self.maps, self.height = maps, capital_height(maps.glyphs)
        self.words = find_words(maps.glyphs)
        self.links = _without_scraps(find_links(maps, self.words))
        for word in list(self.words):
            self._part_if_two(word)
        self._bonded = {end.word for link in self.links for end in (link.start, link.end) if end.word}
        join_loose(self.words, self._bonded, self.height)
        for word in [one for one in self.words if one in self._bonded]:
            if len(word.glyphs) > 1 and word.glyphs[-1].character in PUNCTUATION:
                self.words.append(Word([word.glyphs.pop()]))
        self.probabilities = {
            f"b{number}": dict(zip(cast(tuple[BondType, ...], STROKES[BONDS]), link.strokes.tolist(), strict=True))
            for number, link in enumerate(self.links, 1)
        }

    def _part_if_two(self, word: Word) -> None:
        """Two labels that stand close, as the hydrogens of a steroid do, pass for one that can have no such bonds."""
        own = [link.leaving(word) for link in self.links if word in (link.start.word, link.end.word)]
        if len(own) < 2 or len(word.glyphs) < 2:
            return
        centres = [glyph.centre for glyph in word.glyphs]
        bonds = [(centres.index(link.start.at), ORDERS[link.stroke]) for link in own]

        def can_be(first: int, last: int) -> bool:
            ends = tuple((at - first, order) for at, order in bonds if first <= at < last)
            return bool(ends and spellings(word.glyphs[first:last], lambda text: expand(text, ends)))

        count = len(centres)
        cut = next((at for at in range(1, count) if can_be(0, at) and can_be(at, count)), None)
        if cut is None or can_be(0, count):
            return
        second, word.glyphs = Word(word.glyphs[cut:]), word.glyphs[:cut]
        self.words.append(second)

        def rehomed(node: Node) -> Node:
            return replace(node, word=second) if node.word is word and node.at in centres[cut:] else node

        self.links = [replace(link, start=rehomed(link.start), end=rehomed(link.end)) for link in self.links]

    @property
    def bond_px(self) -> float:
        """The usual bond's length in the maps. Bonds between bare atoms tell it best, since labels push atoms apart."""
        bare = [link.length for link in self.links if not (link.start.word or link.end.word)]
        return median(bare if len(bare) > 2 else [link.length for link in self.links] or [BOND_PX])

    def molecule(self, line_width: float) -> Molecule:
        maps, ends = self.maps, [end for link in self.links for end in (link.start, link.end)]
        firsts = {end.atom: end for end in sorted(ends, key=lambda end: (end.at.real, end.at.imag), reverse=True)}
        firsts |= {word: Node(centre(word.box), word) for word in self.words if self._is_atom(word, ends)}
        order = sorted(firsts, key=lambda atom: firsts[atom].at.real)
        ids = {atom: f"a{number}" for number, atom in enumerate(order, 1)}
        bonds = [self._bond(id, link, ids) for id, link in zip(self.probabilities, self.links, strict=True)]
        atoms = [
            self._atom(ids[atom], firsts[atom], [one for one in bonds if ids[atom] in one.atoms]) for atom in order
        ]
        return Molecule(
            atoms=tuple(atoms),
            bonds=tuple(bonds),
            notes=tuple(self._note(word) for word in self.words if word not in ids),
            bond_length=round(self.bond_px / maps.scale, 2),
            line_width=round(line_width, 2),
            scale=maps.scale,
        )

    def _is_atom(self, word: Word, ends: list[Node]) -> bool:
        if word in self._bonded or all(gap_to(word.box, end.at) > SALT_REACH for end in ends):
            return False
        probabilities = spellings(word.glyphs, partial(self._stands_alone, word))
        return bool(max(probabilities.values(), default=0) > LIKELY_CHARACTER ** len(word.glyphs))

    def _stands_alone(self, word: Word, text: str) -> bool:
        """An ion or an acid does, and so does any formula beside the plus sign of a reaction."""
        signs = (one.box for one in self.words if one.glyphs[0].is_plus)
        added = any(
            gap_between(box, word.box) < PLUS_REACH and overlap(span(box, False), span(word.box, False)) > 0
            for box in signs
        )
        return (added or is_counterpart(text)) and expand(text, ()) is not None

    def _bond(self, id: str, link: Link, ids: dict[Node | Word, str]) -> Bond:
        link = link.reversed() if link.heading < 0 else link
        start, end = (rounded(self.maps.in_picture(node.at)) for node in (link.start, link.end))
        atoms = ids[link.start.atom], ids[link.end.atom]
        return Bond(id=id, atoms=atoms, type=cast(BondType, link.stroke), ends=(start, end))

    def _atom(self, id: str, node: Node, bonds: list[Bond]) -> Atom:
        atom = Atom(id=id, at=rounded(self.maps.in_picture(node.at)))
        if (word := node.word) is None:
            return atom
        glyphs = word.glyphs[:LONGEST_LABEL]
        boxes = tuple(rounded_box(self.maps.box_in_picture(glyph.box)) for glyph in glyphs)
        atom = atom.model_copy(update={"characters": boxes})

        def allowed(text: str) -> object:
            return group_of(atom.model_copy(update={"label": text}), bonds) if bonds else self._stands_alone(word, text)

        return atom.model_copy(update={"label": next(iter(spellings(glyphs, allowed)), None) or as_seen(glyphs)})

    def _note(self, word: Word) -> Note:
        gaps = [right.box[0] - left.box[2] for left, right in pairwise(word.glyphs)]
        space = median(gaps or [0]) + SPACE * max(glyph.size.imag for glyph in word.glyphs)
        text = "".join(
            " " * (gap > space) + one.character for gap, one in zip([0, *gaps], word.glyphs, strict=True)
        ).strip()
        sure = OTHER not in text and min(glyph.probabilities.max() for glyph in word.glyphs) > 0.5
        return Note(box=rounded_box(self.maps.box_in_picture(word.box)), text=text if sure else "")


def _without_scraps(links: list[Link]) -> list[Link]:
    """Without the pieces of one or two bonds that the strokes of a caption, or a rule, may pass for."""
    pieces: list[list[Link]] = []
    for link in links:
        atoms = {link.start.atom, link.end.atom}
        met = [piece for piece in pieces if any(one.start.atom in atoms or one.end.atom in atoms for one in piece)]
        pieces = [*(piece for piece in pieces if piece not in met), [link, *(one for piece in met for one in piece)]]
    largest = max(map(len, pieces), default=0)
    kept = {link for piece in pieces if len(piece) == largest or not _is_scrap(piece) for link in piece}
    return [link for link in links if link in kept]


def _is_scrap(piece: list[Link]) -> bool:
    words = [end.word for link in piece for end in (link.start, link.end) if end.word]
    if any(word.note < 0.3 for word in words):
        return False
    return len(piece) < 3 or median(link.length for link in piece) < 0.55 * BOND_PX
