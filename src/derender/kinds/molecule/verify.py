"""The verdict on a chemical drawing, from its saved structure and the picture alone.

Each bond is measured on the ink, each label is read again, and the whole is drawn to see what ink is left over.
"""

from __future__ import annotations

import cmath
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from derender.kinds.molecule.chemistry import NEEDS_RDKIT, Chemistry, has_rdkit, name_of
from derender.kinds.molecule.formulas import normalised
from derender.kinds.molecule.graph import group_of, rings
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.network.spelling import spellings
from derender.kinds.molecule.schemes import steps
from derender.kinds.molecule.sections import INKED, Gauge
from derender.kinds.molecule.sight import Sight
from derender.kinds.molecule.structure import Atom, Bond, Molecule
from derender.scene.base import Array, Problem
from derender.scene.boxes import centre, gap_between, gap_to, grown
from derender.vision.check import Verdict
from derender.vision.pixels import components, grow

SURE_LABEL = 0.85  # its share of the probability of all the labels that the grammar allows
LIKELY_CHARACTER = 0.55  # the geometric mean of its characters' probabilities
STRAIGHT = 0.15  # radians of bend, under which two bonds of a carbon may be one line
MOST_PLACES_TOLD = 12
# In bond lengths:
SLACK = 0.05  # round each line and character, since atoms are placed to about a thirtieth of a bond
JOINT = 0.13  # the radius at an atom within which lines may run on, to meet a double bond
LEAST_MARK = 0.11  # the length of ink that may mean something, as a minus sign does
SHORTEST_BOND = 0.3
NEAR_LABEL = 1.2  # from an atom, within which a formula with no bond may have lost one
AT_BOND_END = 0.4  # from the free end of a bond, within which letters may be its label


def verify_molecule(molecule: Molecule, sight: Sight, gauge: Gauge | None = None) -> Verdict:
    gauge = gauge or Gauge(sight.ink, molecule)
    maps = sight.maps(molecule.scale) if Maps.affords(sight.ink, molecule.scale) else None
    explained, residual = _residual_ink(molecule, gauge)
    problems = [
        *_chemistry(molecule),
        *_wrong_bonds(molecule, gauge),
        *_doubtful_atoms(molecule),
        *_wrong_circles(molecule, gauge),
        *(_wrong_labels(molecule, maps) if maps else [Problem(code="too_large", message="It is too large to check.")]),
        *(_unused_labels(molecule, maps) if maps else ()),
        *residual,
    ]
    return Verdict(explained, tuple(problems))


def _problem(code: str, message: str, part: Atom | Bond) -> Problem:
    return Problem(code=code, message=message, box=part.box, elements=(part.id,))


def _chemistry(molecule: Molecule) -> Iterator[Problem]:
    if not molecule.atoms:
        yield Problem(code="no_molecule", message="There is no atom.")
    if not has_rdkit():
        yield Problem(code="needs_extra", message=f"{NEEDS_RDKIT}.")
        return
    chemistry = Chemistry(molecule)
    yield from chemistry.problems
    if chemistry.smiles != molecule.smiles and chemistry.smiles != chemistry.respelled(molecule.smiles):
        yield Problem(code="wrong_smiles", message=f"The atoms and bonds spell {chemistry.smiles}, and not the SMILES.")
    found = steps(molecule)
    for arrow, step in zip(molecule.arrows, found, strict=True):
        if not (step.reactants and step.products):
            box = grown((*map(min, arrow.tail, arrow.head), *map(max, arrow.tail, arrow.head)), 3)
            yield Problem(code="open_reaction", message="An arrow has no molecule before it, or none after.", box=box)
    used = {id for step in found for role in step for id in role}
    if found and (idle := [atom for atom in molecule.atoms if atom.id not in used]):
        yield _problem("open_reaction", f"The molecule with {name_of(idle[0])} is at no arrow.", idle[0])


def _wrong_bonds(molecule: Molecule, gauge: Gauge) -> Iterator[Problem]:
    atoms, bonds = {atom.id: atom for atom in molecule.atoms}, molecule.bonds_by_atom()
    for bond in molecule.bonds:
        section, name = gauge.sections[bond.id], f"The bond {bond.id}"
        ends = [(atoms[id], complex(*end)) for id, end in zip(bond.atoms, bond.ends, strict=True)]
        if any(gap_to(atom.box, end) > JOINT * molecule.bond_length for atom, end in ends):
            yield _problem("wrong_bond", f"{name} does not end at its atoms.", bond)
        elif bond.hinted and section.lines:
            continue
        elif bond.type not in section.types:
            shown = " or ".join(sorted(section.types - {"aromatic"})) or "no clear bond"
            yield _problem("wrong_bond", f"{name} is {bond.type}, and the ink shows {shown}. Hint `molecule.bonds`.", bond)
        elif bond.type in ("wedge", "hash") and section.taper < 0:
            yield _problem("doubtful_stereo", f"{name} is narrow at {name_of(ends[1][0])}, not at its first atom.", bond)
        elif bond.type == "hash" and not section.taper and len(bonds[bond.atoms[1]]) > 2:
            message = f"{name} has no narrow end, so it may be for {name_of(ends[0][0])} or {name_of(ends[1][0])}."
            yield _problem("doubtful_stereo", message, bond)


def _doubtful_atoms(molecule: Molecule) -> Iterator[Problem]:
    """Carbons that the ink would look the same without, and atoms that nothing draws."""
    bonds = molecule.bonds_by_atom()
    for atom in molecule.atoms:
        own = bonds[atom.id]
        if atom.label:
            continue
        ways = [(sum(bond.line) - 2 * bond.line[bond.atoms.index(atom.id)], bond.type) for bond in own]
        straight = [(a, b) for (a, x), (b, y) in combinations(ways, 2) if x == y == "single" and a and b and abs(cmath.phase(-a / b)) < STRAIGHT]
        crossing = len(straight) == 2 and min(abs(way) for way, _ in ways) < 0.6 * molecule.bond_length
        if atom.characters and not atom.hinted:
            yield _problem("wrong_label", f"{atom.id} has writing at it, and no label.", atom)
        elif not own or (len(own) == 2 and straight) or crossing:
            yield _problem("doubtful_atom", f"{name_of(atom)} may be no atom: no line ends or bends at it.", atom)
        elif min(abs(way) for way, _ in ways) < SHORTEST_BOND * molecule.bond_length:
            yield _problem("doubtful_atom", f"{name_of(atom)} has a bond that is far shorter than the others.", atom)


def _wrong_circles(molecule: Molecule, gauge: Gauge) -> Iterator[Problem]:
    """Each circle is on the ink and in a ring of aromatic bonds. Such a bond has a circle, or a dashed second line."""
    places, circled = {atom.id: complex(*atom.at) for atom in molecule.atoms}, set[frozenset[str]]()
    types = {frozenset(bond.atoms): bond.type for bond in molecule.bonds}
    inked, found = grow(gauge.darkness > INKED, round(SLACK * gauge.bond)), rings(molecule) if molecule.circles else []
    for circle in molecule.circles:
        middle, line = complex(*circle.center), np.zeros(inked.shape, np.uint8)
        gauge.ring(line, middle, circle.radius, 1, 1)
        ring = min(found, key=lambda one: abs(sum(places[id] for id in one) / len(one) - middle), default=())
        circled |= (sides := {frozenset((ring[k - 1], id)) for k, id in enumerate(ring)})
        if not ring or any(types[side] != "aromatic" for side in sides) or inked[line > 0].sum() <= 0.7 * line.sum():
            box = grown(circle.center * 2, circle.radius)
            yield Problem(code="wrong_bond", message="This is no circle in a ring of aromatic bonds.", box=box)
    for bond in molecule.bonds:
        low, high = gauge.sections[bond.id].extent
        if bond.type == "aromatic" and not bond.hinted and frozenset(bond.atoms) not in circled:
            if high - low < 2.5 * molecule.line_width:
                yield _problem("wrong_bond", f"The bond {bond.id} is aromatic, and has no circle or dashes.", bond)


def _wrong_labels(molecule: Molecule, maps: Maps) -> Iterator[Problem]:
    bonds = molecule.bonds_by_atom()
    for atom in molecule.atoms:
        if not atom.label or atom.hinted:
            continue
        glyphs = maps.glyphs_at(np.array([maps.from_picture(centre(box)) for box in atom.characters], complex))

        def meaning(text: str, atom: Atom = atom) -> object:
            group = group_of(atom.model_copy(update={"label": text}), bonds[atom.id])
            return group and (tuple(replace(part, character=0) for part in group.parts), group.links, group.ports)

        if not (own := meaning(normalised(atom.label))):
            continue  # the chemistry's to report
        odds = spellings(glyphs, meaning)
        likely = sum(share for text, share in odds.items() if meaning(text) == own)
        if likely <= SURE_LABEL * sum(odds.values()) or likely ** (1 / max(len(glyphs), 1)) < LIKELY_CHARACTER:
            rival = next((f"may be {text}" for text in odds if meaning(text) != own), "is not clear")
            yield _problem("doubtful_atom", f"The label of {name_of(atom)} {rival}. Hint `molecule.atoms`.", atom)


def _unused_labels(molecule: Molecule, maps: Maps) -> Iterator[Problem]:
    """Notes that look like atoms' labels, or that stand where a label would."""
    bonds, length = molecule.bonds_by_atom(), molecule.bond_length
    free_ends = [complex(*atom.at) for atom in molecule.atoms if not atom.label and len(bonds[atom.id]) == 1]
    arrows = [(complex(*arrow.tail) + complex(*arrow.head)) / 2 for arrow in molecule.arrows]
    for note in molecule.notes:
        glyphs = [one for one in maps.glyphs if not gap_to(note.box, maps.in_picture(one.centre))]
        marks = [one for one in glyphs if one.character not in ",."]
        if not marks or any(gap_to(note.box, middle) < length for middle in arrows):
            continue
        gap = min((gap_between(note.box, atom.box) for atom in molecule.atoms), default=np.inf)
        like_label = np.mean([one.note for one in marks]) < 0.5 and gap < NEAR_LABEL * length
        lettered = any(one.character.isalpha() for one in marks) and note.text[:1] != "("
        if like_label or (lettered and any(gap_to(note.box, end) < AT_BOND_END * length for end in free_ends)):
            message = f"The writing {note.text or 'here'} may be a label, and belongs to no atom."
            yield Problem(code="unused_atom_label", message=message, box=note.box)


def _drawn(molecule: Molecule, gauge: Gauge) -> Array:
    """All that the drawing accounts for, as a mask at the gauge's scale."""
    mask, slack = np.zeros(gauge.darkness.shape, np.uint8), SLACK * gauge.bond
    for bond in molecule.bonds:
        section, (start, end) = gauge.sections[bond.id], bond.line
        across = 1j * (section.end - section.start) / (abs(section.end - section.start) or 1)
        if bond.type in ("single", "double", "triple"):
            count = 1 + ("single", "double", "triple").index(bond.type)
            lines = [(offset, section.line_width) for offset in sorted(section.lines, key=abs)[:count]]
        else:
            lines = [(sum(section.extent) / 2, 1.15 * (section.extent[1] - section.extent[0]))]
        for offset, width in lines if section.lines else ():
            gauge.stroke(mask, section.start + offset * across, section.end + offset * across, 1, width * gauge.scale + 2 * slack)
        for at in (start, end):
            gauge.stroke(mask, at, at, 1, 2 * JOINT * gauge.bond)
    for box in (box for atom in molecule.atoms for box in atom.characters):
        gauge.fill(mask, box, 1, slack)
    for circle in molecule.circles:
        gauge.ring(mask, complex(*circle.center), circle.radius, 1, gauge.width + 3 * slack)
    for arrow in molecule.arrows:
        tail, head = complex(*arrow.tail), complex(*arrow.head)
        back = (tail - head) / (abs(tail - head) or 1) * molecule.bond_length
        gauge.stroke(mask, tail, head, 1, gauge.width + 3 * slack)
        gauge.stroke(mask, head + 0.15 * back, head + 0.5 * back, 1, 0.5 * gauge.bond)
    return mask > 0


def _residual_ink(molecule: Molecule, gauge: Gauge) -> tuple[float, list[Problem]]:
    """The share of the ink outside the notes that is accounted for, and a problem for each mark that is not."""
    inked = (gauge.darkness > INKED).view(np.uint8)
    for note in molecule.notes:
        gauge.fill(inked, note.box, 0, SLACK * gauge.bond)
    _, windows, areas = components((inked > 0) & ~_drawn(molecule, gauge))
    least, found = LEAST_MARK * gauge.bond, []
    for window, area in zip(windows, areas, strict=True):
        box = gauge.box_in_picture(window)
        if max(window[2] - window[0], window[3] - window[1]) >= least and area >= least * max(1.0, 0.4 * gauge.width):
            near = any(gap_between(box, atom.box) < molecule.bond_length for atom in molecule.atoms)
            if near or area > 6 * least * gauge.width:
                message = "No atom or bond accounts for this ink."
                found.append((area, Problem(code="unexplained_ink", message=message, box=box, affects="values" if near else "coverage")))
    found.sort(key=lambda one: -one[0])
    explained = 1 - sum(area for area, _ in found) / max(np.count_nonzero(inked), 1)
    return float(explained), [problem for _, problem in found[:MOST_PLACES_TOLD]]
