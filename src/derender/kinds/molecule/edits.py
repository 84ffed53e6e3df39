"""The edits of a chemical drawing."""

from __future__ import annotations

from typing import ClassVar, Literal

from pydantic import Field

from derender.kinds.editing import Edit, ElementEdit
from derender.kinds.molecule.structure import BondType, LabelText
from derender.scene.base import Point


class SetAtom(ElementEdit):
    kind: ClassVar[str] = "molecule"
    do: Literal["set_atom"] = "set_atom"
    label: LabelText


class SetBond(ElementEdit):
    kind: ClassVar[str] = "molecule"
    do: Literal["set_bond"] = "set_bond"
    type: BondType | None = None
    reverse: bool = Field(default=False, description="Whether a wedge or a hash is to start at its other atom.")


class AddBond(Edit):
    """Each end is the atom at that place, or a new carbon."""

    kind: ClassVar[str] = "molecule"
    do: Literal["add_bond"] = "add_bond"
    start: Point
    end: Point
    type: BondType = "single"


class SetRing(ElementEdit):
    """Makes all the bonds of a ring aromatic, or single."""

    kind: ClassVar[str] = "molecule"
    do: Literal["set_ring"] = "set_ring"
    aromatic: bool


class RemoveFromMolecule(ElementEdit):
    """An atom with its bonds, or a bond. A carbon that is left with no bond goes too."""

    kind: ClassVar[str] = "molecule"
    do: Literal["remove_from_molecule"] = "remove_from_molecule"


EDITS = SetAtom, SetBond, AddBond, SetRing, RemoveFromMolecule
