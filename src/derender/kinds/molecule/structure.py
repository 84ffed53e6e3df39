"""A chemical drawing: its atoms and bonds as they are drawn, and the SMILES that they spell."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from derender.kinds.base import Structure
from derender.scene import boxes
from derender.scene.base import Box, Point, Problem, Value
from derender.scene.shapes import Length

BondType = Literal["single", "double", "crossed", "triple", "aromatic", "wedge", "hash", "wavy", "bold"]
ORDERS: dict[str, int] = dict.fromkeys(get_args(BondType), 1) | {"double": 2, "crossed": 2, "triple": 3}
NO_MOLECULE = Problem(code="no_molecule", message="No bonds were found. Hint `molecule.bond_length`.")
LONGEST_LABEL = 60
LabelText = Annotated[
    str, Field(max_length=LONGEST_LABEL, description="Such as CO2H, NH3+, ¹³C or R¹. An unlabelled carbon has none.")
]


def _shifted(at: Point, by: Point) -> Point:
    return at[0] + by[0], at[1] + by[1]


class Drawn(Value, ABC):
    """An atom or a bond."""

    id: str

    @property
    @abstractmethod
    def box(self) -> Box: ...

    def problem(self, code: str, message: str) -> Problem:
        return Problem(code=code, message=message, box=self.box, elements=(self.id,))


class Atom(Drawn):
    """An atom, or a group that is written as one label."""

    at: Point
    label: LabelText = ""
    characters: tuple[Box, ...] = Field(default=(), description="The ink of each character of the label.")
    hinted: bool = Field(default=False, description="Whether a user has set the label.")
    ink: tuple[str, ...] = ()

    @property
    def box(self) -> Box:
        return boxes.bounds(self.characters) if self.characters else boxes.grown((*self.at, *self.at), 3)

    @property
    def name(self) -> str:
        return f"{self.id} ({self.label or 'C'})"

    def character_at(self, place: Point) -> int:
        """The index in the label of the character nearest to a place."""
        gaps = [abs(boxes.centre(box) - complex(*place)) for box in self.characters] or [0]
        return round(gaps.index(min(gaps)) * max(len(self.label) - 1, 0) / max(len(gaps) - 1, 1))


class Bond(Drawn):
    atoms: tuple[str, str] = Field(description="A wedge or a hash has its narrow end at the first.")
    type: BondType = Field(default="single", description="`crossed` is a double bond of either geometry.")
    ends: tuple[Point, Point] = Field(description="At a label, the middle of the character that the bond points to.")
    hinted: bool = Field(default=False, description="Whether a user has set the type.")
    ink: tuple[str, ...] = ()

    @property
    def line(self) -> tuple[complex, complex]:
        return complex(*self.ends[0]), complex(*self.ends[1])

    @property
    def box(self) -> Box:
        return boxes.grown(boxes.bounds((*end, *end) for end in self.ends), 2)


class RingCircle(Value):
    """The circle in an aromatic ring."""

    center: Point
    radius: Length


class Arrow(Value):
    tail: Point
    head: Point
    reaction: str = Field(default="", description="As reaction SMILES.")

    @property
    def box(self) -> Box:
        return boxes.grown(boxes.bounds((*end, *end) for end in (self.tail, self.head)), 3)


class Note(Value):
    """Writing that is no part of a molecule: a caption, an atom's number, or the conditions of a reaction."""

    box: Box
    text: str = Field(default="", description="Empty where it could not be read.")


class Molecule(Structure):
    smiles: str = Field(default="", description="Of all that is drawn. Empty without the `chem` extra.")
    atoms: tuple[Atom, ...] = ()
    bonds: tuple[Bond, ...] = ()
    circles: tuple[RingCircle, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    notes: tuple[Note, ...] = ()
    bond_length: float = Field(default=30, gt=0, description="The usual one, in pixels.")
    line_width: float = Field(default=1, gt=0)
    scale: float = Field(default=1, gt=0, description="By which the picture was scaled for the network.")

    def moved(self, by: Point) -> Self:
        def shifted(record: Value, *names: str) -> Value:
            return record.model_copy(update={name: _shifted(getattr(record, name), by) for name in names})

        step = complex(*by)
        atoms = (
            one.model_copy(update={"characters": tuple(boxes.moved(box, step) for box in one.characters)})
            for one in self.atoms
        )
        bonds = (one.model_copy(update={"ends": tuple(_shifted(end, by) for end in one.ends)}) for one in self.bonds)
        parts = {
            "atoms": tuple(shifted(one, "at") for one in atoms),
            "bonds": tuple(bonds),
            "circles": tuple(shifted(one, "center") for one in self.circles),
            "arrows": tuple(shifted(one, "tail", "head") for one in self.arrows),
            "notes": tuple(one.model_copy(update={"box": boxes.moved(one.box, step)}) for one in self.notes),
        }
        return self.model_copy(update=parts)

    def vet(self) -> None:
        ids = {atom.id for atom in self.atoms}
        if len(ids | {bond.id for bond in self.bonds}) != len(self.atoms) + len(self.bonds):
            raise ValueError("two atoms or bonds have one id")
        if loose := [bond.id for bond in self.bonds if len(ids.intersection(bond.atoms)) != 2]:
            raise ValueError(f"the bond {loose[0]} does not join two of the atoms")
        if len({frozenset(bond.atoms) for bond in self.bonds}) != len(self.bonds):
            raise ValueError("two bonds join the same atoms")

    def bonds_by_atom(self) -> dict[str, list[Bond]]:
        found: dict[str, list[Bond]] = {atom.id: [] for atom in self.atoms}
        for bond in self.bonds:
            for id in bond.atoms:
                found[id].append(bond)
        return found
