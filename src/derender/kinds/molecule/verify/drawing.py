"""The whole check: each bond is measured on the ink, each label is read again, and no ink may be left over."""

from __future__ import annotations

from collections.abc import Iterator

from derender.kinds.molecule.chemistry import NEEDS_RDKIT, Chemistry, has_rdkit
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.schemes import steps
from derender.kinds.molecule.sections import Profiler
from derender.kinds.molecule.sight import Sight
from derender.kinds.molecule.structure import Molecule
from derender.kinds.molecule.verify.bonds import doubtful_carbons, wrong_bonds, wrong_circles
from derender.kinds.molecule.verify.ink import residual_ink
from derender.kinds.molecule.verify.labels import unused_writing, wrong_labels
from derender.kinds.molecule.verify.qualifiers import radical_dots, relative_stereo
from derender.scene.base import Problem
from derender.vision.check import Verdict


def verify_molecule(molecule: Molecule, sight: Sight, profiler: Profiler | None = None) -> Verdict:
    if not Maps.affords(sight.ink, molecule.scale):
        return Verdict(0, (Problem(code="too_large", message="At its scale, the drawing is too large to check."),))
    profiler, maps = profiler or Profiler(sight.ink, molecule), sight.maps(molecule.scale)
    explained, residual = residual_ink(molecule, profiler)
    problems = (
        *_wrong_chemistry(molecule),
        *_open_reactions(molecule),
        *wrong_bonds(molecule, profiler),
        *wrong_circles(molecule, profiler),
        *doubtful_carbons(molecule),
        *wrong_labels(molecule, maps),
        *unused_writing(molecule, maps),
        *radical_dots(molecule, sight.ink),
        *relative_stereo(molecule, sight),
        *residual,
    )
    return Verdict(explained, problems)


def _wrong_chemistry(molecule: Molecule) -> Iterator[Problem]:
    if not molecule.atoms:
        yield Problem(code="no_molecule", message="There is no atom.")
    if not has_rdkit():
        yield Problem(code="needs_extra", message=NEEDS_RDKIT)
        return
    chemistry = Chemistry(molecule)
    yield from chemistry.problems
    smiles = chemistry.smiles
    if smiles != molecule.smiles and chemistry.respelled(smiles) != chemistry.respelled(molecule.smiles):
        yield Problem(code="wrong_smiles", message=f"The atoms and bonds spell {smiles}, and not the SMILES.")


def _open_reactions(molecule: Molecule) -> Iterator[Problem]:
    found = steps(molecule)
    for arrow, step in zip(molecule.arrows, found, strict=True):
        if not (step.reactants and step.products):
            message = "An arrow has no molecule before it, or none after."
            yield Problem(code="open_reaction", message=message, box=arrow.box)
    used = {id for step in found for role in step for id in role}
    if found and (idle := [atom for atom in molecule.atoms if atom.id not in used]):
        yield idle[0].problem("open_reaction", f"The molecule with {idle[0].name} is at no arrow.")
