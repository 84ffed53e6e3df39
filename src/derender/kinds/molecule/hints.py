"""What a user knows about a molecule."""

from __future__ import annotations

from pydantic import Field

from derender.kinds.base import Hint
from derender.kinds.molecule.structure import BondType, LabelText
from derender.scene import boxes
from derender.scene.base import Box, Point


class AtomHint(Hint):
    """The label of the atom nearest to a place."""

    at: Point
    label: LabelText


class BondHint(Hint):
    """The bond between the atoms nearest to two places. A wedge or a hash widens from `start` to `end`."""

    start: Point
    end: Point
    type: BondType | None = Field(description="None if they have no bond.")


class MoleculeHints(Hint):
    bond_length: float | None = Field(default=None, ge=4, description="The usual one, in pixels.")
    atoms: tuple[AtomHint, ...] = ()
    bonds: tuple[BondHint, ...] = ()

    def within(self, box: Box) -> MoleculeHints:
        """Without those that are for the figure's other molecules."""
        atoms = tuple(one for one in self.atoms if not boxes.gap_to(box, complex(*one.at)))
        bonds = tuple(one for one in self.bonds if not boxes.gap_to(box, complex(*one.start)))
        return self.model_copy(update={"atoms": atoms, "bonds": bonds})
