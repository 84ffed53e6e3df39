"""Reading a chemical drawing: propose it at one scale or several, fit it to the ink, and keep what verifies best."""

from __future__ import annotations

import math

from derender.kinds.base import CERTAIN, Figure, Finding, judged
from derender.kinds.molecule.drawing import drawn
from derender.kinds.molecule.editing import with_hints
from derender.kinds.molecule.network.channels import BOND_PX
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.read.assemble import Assembly
from derender.kinds.molecule.read.fitting import (
    find_arrows,
    with_captions,
    with_circles,
    with_measured_bonds,
    with_measured_width,
)
from derender.kinds.molecule.read.likelihood import is_promising, likelihood_of, may_be_molecule, shows_bonds
from derender.kinds.molecule.read.scale import Outline, outline_of
from derender.kinds.molecule.schemes import with_smiles
from derender.kinds.molecule.sections import Gauge
from derender.kinds.molecule.sight import Sight
from derender.kinds.molecule.structure import Molecule, MoleculeHints
from derender.kinds.molecule.verify import verify_molecule
from derender.scene.base import Problem

NO_MOLECULE = Problem(code="no_molecule", message="No bonds were found. Hint `molecule.bond_length`.")
LETTERS_PX = 10.0, 17.0  # the heights of capitals that the network reads best
NEAR_ENOUGH = 1.25  # the ratio to the best scale within which a picture is not looked at again
OTHER_SCALES = 1.25, 0.82  # of the best, at which a reading with problems is tried again
PROBED_PIXELS = 120_000  # at the network's scale; of a larger picture, a part is looked at first
SURE_BOND = 0.7  # the network's probability of a bond's type


def read_molecule(sight: Sight, hints: MoleculeHints, named: bool) -> Finding[Molecule] | Problem:
    """Unless the kind was `named`, a picture that does not look like a molecule is given up early."""
    outline = outline_of(sight.ink)
    if outline is None or not (named or may_be_molecule(outline)):
        return NO_MOLECULE
    found: list[Finding[Molecule]] = []
    for bond in [hints.bond_length] if hints.bond_length else outline.guesses:
        if assembly := _look(sight, outline, bond, named):
            found.append(_finding(sight, assembly, outline, hints))
            if likelihood_of(found[-1]) >= CERTAIN:
                break
    if not found:
        return NO_MOLECULE
    best = min(found, key=_cost)
    for scale in (best.figure.structure.scale * factor for factor in OTHER_SCALES):
        if not _faults(best) or not (named or is_promising(best)):
            break
        if Maps.affords(sight.ink, scale) and (assembly := Assembly(sight.maps(scale))).links:
            found.append(_finding(sight, assembly, outline, hints))
            best = min(found, key=_cost)
    return best


def _faults(finding: Finding[Molecule]) -> int:
    return sum(problem.code != "needs_extra" for problem in finding.problems)


def _cost(finding: Finding[Molecule]) -> float:
    """A reading that leaves the molecule out as writing has few faults too, so it must first be likely."""
    return _faults(finding) + 20 * (1 - finding.explained) + 50 * (not likelihood_of(finding))


def _look(sight: Sight, outline: Outline, bond: float, named: bool) -> Assembly | None:
    """What the network sees at a guess of the bonds' length, after the guess is corrected by what it saw there."""
    scale = BOND_PX / bond
    probed = not named and sight.ink.darkness.size * scale**2 > PROBED_PIXELS
    if not Maps.affords(sight.ink, scale) or (probed and not shows_bonds(sight.ink, outline, bond)):
        return None
    if not (assembly := Assembly(sight.maps(scale))).links:
        return None
    factor = _rescaling(assembly)
    if abs(math.log(factor)) > math.log(NEAR_ENOUGH) and Maps.affords(sight.ink, scale * factor):
        again = Assembly(sight.maps(scale * factor))
        return again if again.links else assembly
    return assembly


def _rescaling(assembly: Assembly) -> float:
    """The factor that brings bonds to the length that the network knows best, as far as the letters stay legible."""
    factor, (lowest, highest) = BOND_PX / assembly.bond_px, LETTERS_PX
    if any(link.start.word or link.end.word for link in assembly.links):
        height = assembly.height * factor
        factor *= min(max(min(max(height, lowest), highest) / height, 0.7), 1.4)
    return factor


def _finding(sight: Sight, assembly: Assembly, outline: Outline, hints: MoleculeHints) -> Finding[Molecule]:
    maps = assembly.maps
    molecule = assembly.molecule(outline.line_width).model_copy(update={"arrows": tuple(find_arrows(maps))})
    molecule = with_captions(with_circles(molecule, maps), sight.ink)
    gauge = Gauge(sight.ink, molecule)
    molecule = with_measured_bonds(with_measured_width(molecule, gauge), gauge, assembly.odds)
    molecule, unused = with_hints(molecule, hints)
    gauge = Gauge(sight.ink, molecule := with_smiles(molecule))
    molecule, scene = drawn(molecule, sight.ink.paper, {id: one.lines for id, one in gauge.sections.items()})
    doubts = [
        Problem(code="doubtful_bond", message=f"The bond {bond.id} may not be {bond.type}.", box=bond.box, elements=(bond.id,))
        for bond in molecule.bonds
        if not bond.hinted and bond.type != "aromatic" and assembly.odds[bond.id][bond.type] < SURE_BOND
        if gauge.sections[bond.id].types - {bond.type, "aromatic"}
    ]
    return judged(Figure(molecule, scene, sight.size), verify_molecule(molecule, sight, gauge), [*unused, *doubts])
