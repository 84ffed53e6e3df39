"""Marks that change what a drawing means, and that its SMILES leaves out: a radical's dot, and signs of a racemate."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.sight import Sight
from derender.kinds.molecule.structure import Atom, Molecule
from derender.scene.base import Box, Problem
from derender.scene.boxes import centre, extent, gap_between, gap_to, moved
from derender.vision.pixels import components

ROUND = 1.5  # the ratio of its sides, up to which a mark is a dot and no minus sign
LEAST_DOT = 1.2  # in line widths, under which a dot is dust
SOLID = 0.6  # the share of its box that a dot fills
# In bond lengths:
LARGEST_DOT = 0.2
AT_ATOM, AT_LABEL = 0.25, 0.12
AT_HASH = 0.1  # from the axis of a dashed bond, within which a dot is one of its dashes
_STEREO_GROUP = re.compile(r"&|and|or|[a-z]\d$")  # as &1, and1 or or1, whose first letters a bond may hide
_RACEMIC = re.compile(r"\b(rac|rel)\b|racem|±|\(\+.?-\)", re.IGNORECASE)


def radical_dots(molecule: Molecule, ink: Ink) -> Iterator[Problem]:
    """Dots beside an atom, and those that were read as a minus sign."""
    _, windows, areas = components(ink.mask > 0)
    for window, area in zip(windows, areas.tolist(), strict=True):
        height, width = window.shape
        small = max(height, width) <= LARGEST_DOT * molecule.bond_length
        if small and width <= ROUND * height and area >= SOLID * width * height:
            dot = moved(window, ink.corner)
            atom = min(molecule.atoms, key=lambda one: gap_between(dot, one.box), default=None)
            if atom and not atom.hinted and _may_be_radical(dot, atom, molecule):
                yield atom.problem("unread_radical", f"The dot at {atom.name} may make it a radical.")


def _may_be_radical(dot: Box, atom: Atom, molecule: Molecule) -> bool:
    at, unit = centre(dot), molecule.bond_length
    gaps = [(gap_to(box, at), character) for character, box in zip(atom.label, atom.characters, strict=False)]
    gap, nearest = min(gaps, default=(unit, ""))
    if not gap or (nearest == "-" and gap < AT_LABEL * unit):
        return nearest == "-"
    width, height = extent(dot, True), extent(dot, False)
    if min(width, height) < LEAST_DOT * molecule.line_width or height > ROUND * width:
        return False
    dashed = (bond.line for bond in molecule.bonds if bond.type in ("hash", "aromatic") and atom.id in bond.atoms)
    along = ((at - start) / ((end - start) or 1) for start, end in dashed)
    return (
        gap_to(atom.box, at) < (AT_LABEL if atom.label else AT_ATOM) * unit
        and all(gap_to(note.box, at) for note in molecule.notes)
        and not any(abs(place - min(max(place.real, 0), 1)) < AT_HASH for place in along)
    )


def relative_stereo(molecule: Molecule, sight: Sight) -> Iterator[Problem]:
    """Stereocentres whose wedges a note makes relative, so that the other enantiomer is meant too."""
    ids = {bond.atoms[0] for bond in molecule.bonds if bond.type in ("wedge", "hash") and not bond.hinted}
    centres, relative = [atom for atom in molecule.atoms if atom.id in ids], set[Atom]()
    for note in (one for one in molecule.notes if centres and not one.text.isdigit()):
        width, height, at = extent(note.box, True), extent(note.box, False), centre(note.box)
        text = sight.words((at.real, at.imag), width + height / 2 + 1, 1.2 * height + 1)
        if _RACEMIC.search(text):
            relative.update(centres)
        elif _STEREO_GROUP.search(text):
            relative.update(
                one for one in centres if gap_between(note.box, one.box) < 2 * AT_ATOM * molecule.bond_length
            )
    for atom in (one for one in centres if one in relative):
        message = f"A note may make the wedge at {atom.name} relative. The SMILES is of the enantiomer that is drawn."
        yield atom.problem("doubtful_stereo", message)
