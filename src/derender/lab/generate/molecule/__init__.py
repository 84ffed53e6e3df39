"""Generated molecules, as RDKit and Indigo draw them, on a screen and after a scanner."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from derender.kinds.molecule.structure import Molecule
from derender.lab.generate.samples import Sample

GROUPS = ("rdkit", "indigo", "rdkit-scanned", "indigo-scanned")


def samples(seeds: range) -> Iterator[Sample]:
    """They need the `synth` extra."""
    from rdkit import Chem

    from derender.lab.generate.molecule.pictures import picture_of
    from derender.lab.generate.molecule.sketches import as_drawn, prepared

    for seed in seeds:
        for group in GROUPS:
            rng = Random(f"{group} {seed}")
            molecule, (renderer, _, scanned) = as_drawn(prepared(rng)), group.partition("-")
            picture = picture_of(molecule, renderer, rng, bool(scanned))
            yield Sample(f"{group}-{seed}", group, picture, Molecule(smiles=Chem.MolToSmiles(molecule)))
