"""Checks of the labels and the notes against the characters that the network sees."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import mean

import numpy as np

from derender.kinds.molecule.formulas import normalised
from derender.kinds.molecule.graph import group_of
from derender.kinds.molecule.network.maps import Glyph, Maps
from derender.kinds.molecule.network.spelling import prior_of, spellings
from derender.kinds.molecule.schemes import net_charge
from derender.kinds.molecule.structure import Atom, Bond, Molecule, Note
from derender.scene.base import Problem
from derender.scene.boxes import centre, gap_between, gap_to, grown

SURE_LABEL = 0.85  # its share of the probability of all the labels that the grammar allows
LIKELY_CHARACTER = 0.55  # the geometric mean of its characters' probabilities
USUAL_IONS = "Cl", "Br", "I", "Li", "Na", "K"  # beside a charged molecule, such a note has lost its sign
LEVEL = 0.12  # of a capital's height, within which a sign is not raised
# In bond lengths:
IN_BOX = 0.05  # from a character's box, within which a peak is that character's
AT_LABEL = 0.13  # from a label, within which letters and signs may be part of it
AT_BOND_END = 0.4  # from the free end of a bond, within which letters may be its label
NEAR_MOLECULE = 2.5  # within which a formula with no bond may have lost one, or be part of a salt


def _meaning(atom: Atom, bonds: list[Bond], text: str) -> object:
    """What is the same for two spellings of one group."""
    group = group_of(atom.model_copy(update={"label": text}), bonds)
    return group and (tuple(replace(part, character=0) for part in group.parts), group.links, group.ports)


def wrong_labels(molecule: Molecule, maps: Maps) -> Iterator[Problem]:
    bonds, writes_carbons = molecule.bonds_by_atom(), sum(atom.label == "C" for atom in molecule.atoms) > 2
    for atom in (one for one in molecule.atoms if one.label and not one.hinted):
        meaning = partial(_meaning, atom, bonds[atom.id])
        if not (own := meaning(normalised(atom.label))):
            continue  # the chemistry's to report
        glyphs = maps.glyphs_at(np.array([maps.from_picture(centre(box)) for box in atom.characters], complex))
        probabilities = spellings(glyphs, meaning) if glyphs else {}
        likely = sum(share for text, share in probabilities.items() if meaning(text) == own)
        if likely <= SURE_LABEL * sum(probabilities.values()) or likely < prior_of(
            atom.label
        ) * LIKELY_CHARACTER ** len(glyphs):
            rival = next((f"may be {text}" for text in probabilities if meaning(text) != own), "is not clear")
            yield atom.problem("doubtful_atom", f"The label of {atom.name} {rival}. Hint `molecule.atoms`.")
        elif atom.label == "C" and [bond.type for bond in bonds[atom.id]] == ["single"] and not writes_carbons:
            yield atom.problem("doubtful_atom", f"The label of {atom.name} may be Cl. Hint `molecule.atoms`.")
        elif molecule.arrows and _has_level_plus(atom):
            message = f"The charge of {atom.name} may be the plus sign of the reaction. Hint `molecule.atoms`."
            yield atom.problem("doubtful_atom", message)


def _has_level_plus(atom: Atom) -> bool:
    """Whether a plus sign stands at the middle of its label's capitals. A charge is raised."""
    written = list(zip(atom.label, atom.characters, strict=False))
    signs = [box for character, box in written if character == "+"]
    capitals = [box for character, box in written if character.isupper()]
    return any(
        abs((centre(sign) - centre(box)).imag) < LEVEL * (box[3] - box[1]) for sign in signs for box in capitals[:1]
    )


def unused_writing(molecule: Molecule, maps: Maps) -> Iterator[Problem]:
    """Characters of a label that nothing holds, and notes that may be labels."""
    written = [*(box for atom in molecule.atoms for box in atom.characters), *(note.box for note in molecule.notes)]
    for glyph in (one for one in maps.glyphs if one.note < 0.5):
        if all(gap_to(box, maps.in_picture(glyph.centre)) > IN_BOX * molecule.bond_length for box in written):
            message = f"The character {glyph.character} is in no label."
            yield Problem(code="unused_atom_label", message=message, box=maps.box_in_picture(glyph.box))
    for note in molecule.notes:
        glyphs = [one for one in maps.glyphs if not gap_to(note.box, maps.in_picture(one.centre))]
        covers = any(
            not gap_to(grown(note.box, -IN_BOX * molecule.bond_length), complex(*one.at)) for one in molecule.atoms
        )
        if covers or (glyphs and _may_be_label(note, glyphs, molecule)):
            message = f"The writing {note.text or 'here'} may be a label, and belongs to no atom."
            yield Problem(code="unused_atom_label", message=message, box=note.box)


def _may_be_label(note: Note, glyphs: list[Glyph], molecule: Molecule) -> bool:
    """Whether it looks like one, touches one, or stands where one would."""
    unit, bonds = molecule.bond_length, molecule.bonds_by_atom()
    if any(gap_between(note.box, arrow.box) < unit for arrow in molecule.arrows):
        return False
    if all(one.is_plus for one in glyphs) and molecule.arrows:
        return False
    touched = [
        box for atom in molecule.atoms for box in atom.characters if gap_between(note.box, box) < AT_LABEL * unit
    ]
    if net_charge(molecule.atoms) and spellings(glyphs, lambda text: text in USUAL_IONS):
        return True
    if all(one.character in ",." for one in glyphs):
        # A raised dot is a radical or a faded minus sign, and a low one ends a sentence.
        return any(note.box[3] < centre(box).imag for box in touched)
    lettered = any(one.character.isalpha() for one in glyphs) and glyphs[0].character != "("
    if touched and (lettered or note.text in ("+", "-", "")):
        return True
    free_ends = (complex(*atom.at) for atom in molecule.atoms if not atom.label and len(bonds[atom.id]) == 1)
    if lettered and any(gap_to(note.box, end) < AT_BOND_END * unit for end in free_ends):
        return True
    reach = NEAR_MOLECULE * unit if lettered else AT_BOND_END * unit
    numbers = all(one.character.isdigit() or one.character == "'" for one in glyphs)
    near = any(gap_between(note.box, atom.box) < reach for atom in molecule.atoms)
    return near and mean(one.note for one in glyphs) < 0.5 and (bool(touched) or not numbers)
