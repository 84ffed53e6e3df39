"""Reading a chemical drawing: propose it at two scales or three, fit it to the ink, and keep what verifies best."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derender.kinds.base import CERTAIN, Figure, Finding, judged
from derender.kinds.molecule.drawing import drawn
from derender.kinds.molecule.editing import with_hints
from derender.kinds.molecule.hints import MoleculeHints
from derender.kinds.molecule.network.channels import BOND_PX
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.read.agreement import agree, disagreement
from derender.kinds.molecule.read.assemble import Assembly
from derender.kinds.molecule.read.fitting import (
    LEAST_RIVAL,
    find_arrows,
    with_captions,
    with_circles,
    with_measured_bonds,
    with_measured_width,
)
from derender.kinds.molecule.read.likelihood import is_promising, likelihood_of, shows_bonds
from derender.kinds.molecule.read.scale import LARGEST_LETTER, SMALLEST_LETTER, Outline
from derender.kinds.molecule.schemes import with_smiles
from derender.kinds.molecule.sections import Profiler
from derender.kinds.molecule.sight import Sight
from derender.kinds.molecule.structure import NO_MOLECULE, Bond, BondType, Molecule
from derender.kinds.molecule.verify.drawing import verify_molecule
from derender.scene.base import Problem

LETTERS_PX = 13.0, 18.0  # the heights of capitals that the network reads best
LETTER_SCALING = 0.7, 1.5  # by which bonds may be off their best length, for the letters' sake
NEAR_ENOUGH = 1.17  # the ratio to the best scale within which a picture is not looked at again
OTHER_SCALES = 0.88, 1.15  # of the best
PROBED_PIXELS = 120_000  # at the network's scale; of a larger picture, a part is looked at first
SURE_BOND, POSSIBLE_BOND = 0.7, 0.1  # the network's probability of a bond's type
REFUTING = "unexplained_ink", "wrong_bond", "bad_valence", "unknown_label"  # a reading with one of these has no vote
# Beside a fault, which costs 1:
INK_COST, UNLIKELY_COST, AGREEMENT_GAIN = 20, 50, 1.5


def read_molecule(sight: Sight, outline: Outline, hints: MoleculeHints, named: bool) -> Finding[Molecule] | Problem:
    """Unless the kind was `named`, a picture that does not look like a molecule is given up early."""
    reader, found = _Reader(sight, outline, hints.within((0, 0, *sight.size))), list[Finding[Molecule]]()
    for bond in [hints.bond_length] if hints.bond_length else outline.guesses:
        if assembly := reader.look(bond, named):
            found.append(reader.verified(assembly))
            if likelihood_of(found[-1]) >= CERTAIN:
                break
    if not found:
        return NO_MOLECULE
    first = min(found, key=_cost)
    if not (named or is_promising(first)):
        return first
    # A misreading that the ink does not contradict seldom happens at two scales.
    found = [first]
    for assembly in reader.other_looks(first.figure.structure.scale):
        if found == [first] and not _faults(first) and agree(first.figure.structure, reader.proposed(assembly)):
            return first
        found.append(reader.verified(assembly))
    return _agreed(found)


def _faults(finding: Finding[Molecule]) -> int:
    return sum(problem.code != "needs_extra" for problem in finding.problems)


def _cost(finding: Finding[Molecule]) -> float:
    """A reading that leaves the molecule out as writing has few faults too, so it must first be likely."""
    return _faults(finding) + INK_COST * (1 - finding.explained) + UNLIKELY_COST * (not likelihood_of(finding))


def _agreed(found: Sequence[Finding[Molecule]]) -> Finding[Molecule]:
    """The best of the readings at several scales. It is doubted if it is outvoted, or another is as sound."""

    def rivals(finding: Finding[Molecule]) -> list[Finding[Molecule]]:
        return [one for one in found if not agree(one.figure.structure, finding.figure.structure)]

    best = min(found, key=lambda one: _cost(one) + AGREEMENT_GAIN * len(rivals(one)))
    standing = [one for one in rivals(best) if not _is_refuted(one, best)]
    rival = min(standing, key=_cost, default=None)
    if rival is None or _faults(best) or (_faults(rival) and len(rivals(best)) < len(found) - 1):
        return best
    doubt = disagreement(best.figure.structure, rival.figure.structure)
    return replace(best, problems=(doubt, *best.problems), doubts=(doubt, *best.doubts))


def _is_refuted(rival: Finding[Molecule], best: Finding[Molecule]) -> bool:
    """Whether the ink or the valences are against it, or it leaves out writing that the best one has a use for."""
    codes = {problem.code for problem in rival.problems}
    theirs, ours = (sum(len(atom.label) for atom in one.figure.structure.atoms) for one in (rival, best))
    return not codes.isdisjoint(REFUTING) or ("unused_atom_label" in codes and theirs < ours)


class _Reader:
    def __init__(self, sight: Sight, outline: Outline, hints: MoleculeHints) -> None:
        self._sight, self._outline, self._hints = sight, outline, hints

    def _at(self, scale: float) -> Assembly | None:
        if not Maps.affords(self._sight.ink, scale):
            return None
        assembly = Assembly(self._sight.maps(scale))
        return assembly if assembly.links else None

    def look(self, bond: float, named: bool) -> Assembly | None:
        """What the network sees at a guess of the bonds' length, after the guess is corrected by what it saw there."""
        letter, ink = self._outline.letter, self._sight.ink
        scale = _best_scale(bond, letter if SMALLEST_LETTER < letter / bond < LARGEST_LETTER else 0)
        if not named and ink.darkness.size * scale**2 > PROBED_PIXELS and not shows_bonds(ink, self._outline, bond):
            return None
        if (assembly := self._at(scale)) and abs(math.log(factor := _rescaling(assembly))) > math.log(NEAR_ENOUGH):
            return self._at(scale * factor) or assembly
        return assembly

    def other_looks(self, scale: float) -> Iterator[Assembly]:
        return filter(None, (self._at(scale * factor) for factor in OTHER_SCALES))

    def _unfitted(self, assembly: Assembly) -> Molecule:
        molecule = with_circles(assembly.molecule(self._outline.line_width), assembly.maps)
        return molecule.model_copy(update={"arrows": tuple(find_arrows(assembly.maps))})

    def proposed(self, assembly: Assembly) -> Molecule:
        """As the network alone has it."""
        return with_smiles(with_hints(self._unfitted(assembly), self._hints)[0])

    def verified(self, assembly: Assembly) -> Finding[Molecule]:
        sight = self._sight
        first = with_measured_width(with_captions(self._unfitted(assembly), sight.ink), sight.ink)
        profiler = Profiler(sight.ink, first)
        molecule, unused = with_hints(with_measured_bonds(first, profiler, assembly.probabilities), self._hints)
        profiler = profiler if molecule == first else Profiler(sight.ink, molecule)
        molecule, scene = drawn(
            with_smiles(molecule), sight.ink.paper, {id: one.lines for id, one in profiler.sections.items()}
        )
        doubts = [
            bond.problem("doubtful_bond", f"The bond {bond.id} may not be {bond.type}.")
            for bond in molecule.bonds
            if _is_in_doubt(bond, assembly.probabilities.get(bond.id, {}), profiler.sections[bond.id].types)
        ]
        return judged(
            Figure(molecule, scene, sight.size), verify_molecule(molecule, sight, profiler), [*unused, *doubts]
        )


def _best_scale(bond: float, letter: float) -> float:
    """It brings bonds to the length that the network knows best, as far as letters stay legible. `letter` may be 0."""
    scale, (lowest, highest), (least, most) = BOND_PX / bond, LETTERS_PX, LETTER_SCALING
    if height := letter * scale:
        scale *= min(max(min(max(height, lowest), highest) / height, least), most)
    return scale


def _rescaling(assembly: Assembly) -> float:
    lettered = any(link.start.word or link.end.word for link in assembly.links)
    return _best_scale(assembly.bond_px, assembly.height if lettered else 0)


def _is_in_doubt(bond: Bond, probabilities: Mapping[BondType, float], shown: frozenset[BondType]) -> bool:
    """Whether the network is against the type that the ink shows, or leans to another that the ink allows too."""
    if bond.hinted or bond.type in ("aromatic", "crossed") or probabilities[bond.type] >= SURE_BOND:
        return False
    return probabilities[bond.type] < LEAST_RIVAL or any(
        probabilities.get(other, 0) > POSSIBLE_BOND for other in shown - {bond.type}
    )
