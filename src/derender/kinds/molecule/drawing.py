"""A chemical drawing as a scene of lines, wedges and text, with each atom and bond tied to its part of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

from derender.kinds.molecule.graph import rings, visible
from derender.kinds.molecule.structure import Atom, Bond, Molecule
from derender.scene.base import Box, Colour, Point
from derender.scene.boxes import bounds, extent, grown, midpoint
from derender.scene.measures import box_of
from derender.scene.model import Scene, Text
from derender.scene.names import name_of
from derender.scene.outline import outline
from derender.scene.shapes import Circle, End, Line, Polygon, Shape

# In bond lengths, as in the style of the American Chemical Society:
SPACING, WEDGE, PITCH, LABEL_MARGIN, LETTER = 0.18, 0.2, 0.12, 0.08, 0.4
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _point(at: complex) -> Point:
    return round(at.real, 2), round(at.imag, 2)


def typeset_label(label: str) -> str:
    """With subscripts, and with charges raised."""
    leading = len(label) - len(label.lstrip(".0123456789"))
    text = label[:leading] + label[leading:].translate(_SUBSCRIPTS)
    signs = str.maketrans("+-", "⁺⁻")
    return text[:1].translate(signs) + text[1:-1] + text[1:][-1:].translate(signs)


def label_boxes(label: str, at: Point, bond_length: float) -> tuple[Box, ...]:
    """For a label that has no ink of its own: its characters in a row, with the first on `at`."""
    size = LETTER * bond_length
    return tuple(grown((at[0] + 0.85 * size * k, at[1]) * 2, size / 2) for k in range(len(label)))


class _Pen:
    def __init__(self, molecule: Molecule, colour: Colour) -> None:
        self._unit, self._width, self._colour = molecule.bond_length, round(molecule.line_width, 2), colour
        self._atoms = {atom.id: atom for atom in molecule.atoms}
        self._rings, self._circled = (
            sorted(rings(molecule), key=lambda ring: abs(len(ring) - 6)),
            bool(molecule.circles),
        )

    def line(self, *points: complex, width: float | None = None, **style: object) -> Line:
        fields = {"vertices": tuple(map(_point, points)), "stroke": self._colour, "line_width": width or self._width}
        sort = "segment" if len(points) == 2 else "path"
        return Line.model_validate(fields | {"type": sort, "cap": "butt" if width else "round"} | style)

    def _side(self, bond: Bond) -> int:
        """Of a ring's second line, or 0 outside the rings."""
        ring = next((one for one in self._rings if set(bond.atoms) <= set(one)), None)
        if ring is None:
            return 0
        start, end = bond.line
        middle = sum(complex(*self._atoms[id].at) for id in ring) / len(ring)
        return 1 if ((middle - start) * (end - start).conjugate()).imag > 0 else -1

    def bond(self, bond: Bond, measured: tuple[float, ...]) -> Iterator[Shape]:
        """`measured` are the offsets of its lines in the picture, if they are known."""
        start, end = visible(bond, self._atoms, LABEL_MARGIN * self._unit)
        along = (end - start) / abs(end - start)
        across, spacing = 1j * along, SPACING * self._unit
        if bond.type in ("double", "triple") or (bond.type == "aromatic" and not self._circled):
            side = self._side(bond)
            usual = (
                (-spacing, 0, spacing)
                if bond.type == "triple"
                else (0, side * spacing)
                if side
                else (-spacing / 2, spacing / 2)
            )
            offsets = sorted(measured if len(measured) == len(usual) else usual, key=abs)
            inner = len(offsets) == 2 and abs(offsets[1]) > 2.5 * abs(offsets[0])
            for index, offset in enumerate(offsets):
                cut = along * min(0.58 * abs(offset), abs(end - start) / 4) if inner else 0
                dash = (PITCH * self._unit,) * 2 if index and bond.type == "aromatic" else None
                yield self.line(start + offset * across + cut, end + offset * across - cut, dash=dash)
        elif bond.type == "crossed":
            for aside in (across * spacing / 2, -across * spacing / 2):
                yield self.line(start + aside, end - aside)
        elif bond.type == "wedge":
            corners = (start, end - across * WEDGE * self._unit / 2, end + across * WEDGE * self._unit / 2)
            yield Polygon(type="triangle", vertices=tuple(map(_point, corners)), fill=self._colour)
        elif bond.type == "hash":
            count = min(max(3, round(abs(end - start) / (PITCH * self._unit))), 40)
            for share in ((k + 1) / count for k in range(count)):
                at, reach = start + (end - start) * share, across * WEDGE * self._unit / 2 * share
                yield self.line(at - reach, at + reach, width=self._width)
        elif bond.type == "wavy":
            waves = (across * WEDGE * self._unit / 2 * math.sin(k * math.pi / 4) for k in range(33))
            yield self.line(*(start + (end - start) * k / 32 + wave for k, wave in enumerate(waves)))
        else:
            yield self.line(start, end, width=0.7 * WEDGE * self._unit if bond.type == "bold" else None)


def _text(words: str, box: Box, colour: Colour) -> Text:
    box = (round(box[0], 2), round(box[1], 2), round(box[2], 2), round(box[3], 2))
    width, height = max(extent(box, True), 0), max(extent(box, False), 0)
    return Text(text=words, box=box, center=midpoint(box), width=width, height=height, color=colour)


def _label_texts(atom: Atom, unit: float, colour: Colour) -> Iterator[Text]:
    """A text for each row of a label."""
    boxes, words = atom.characters or label_boxes(atom.label, atom.at, unit), typeset_label(atom.label)
    breaks = [k for k in range(1, len(boxes)) if boxes[k][0] < boxes[k - 1][0] + 0.3 * extent(boxes[k - 1], True)]
    cuts = [0, *breaks, len(boxes)] if len(boxes) == len(words) else [0, max(len(boxes), len(words))]
    for first, last in pairwise(cuts):
        # The font sets a subscript within the row's height, and the picture may set it lower.
        row, own = bounds(boxes[first:last]), zip(boxes[first:last], words[first:last], strict=False)
        letters = bounds([box for box, character in own if character.isalpha()] or [row])
        yield _text(words[first:last], (row[0], letters[1], row[2], letters[3]), colour)


def drawn(
    molecule: Molecule, paper: Colour, lines: Mapping[str, tuple[float, ...]] | None = None
) -> tuple[Molecule, Scene]:
    """The scene, and the molecule with the ids of its ink. `lines` are the measured offsets of each bond's lines."""
    colour: Colour = (0, 0, 0) if sum(paper) > 380 else (255, 255, 255)
    pen, shapes, texts = _Pen(molecule, colour), list[Shape](), list[Text]()

    def add_shapes(new: Iterator[Shape] | list[Shape]) -> tuple[str, ...]:
        first = len(shapes)
        for one in new:
            derived = {"id": f"s{len(shapes) + 1}", "name": name_of(one), "box": box_of(one, outline(one))}
            shapes.append(one.model_copy(update=derived))
        return tuple(one.id for one in shapes[first:])

    def add_texts(new: Iterator[Text] | list[Text]) -> tuple[str, ...]:
        first = len(texts)
        texts.extend(one.model_copy(update={"id": f"t{first + k}"}) for k, one in enumerate(new, 1))
        return tuple(one.id for one in texts[first:])

    bonds = [
        bond.model_copy(update={"ink": add_shapes(pen.bond(bond, (lines or {}).get(bond.id, ())))})
        for bond in molecule.bonds
    ]
    atoms = [
        atom.model_copy(
            update={"ink": add_texts(_label_texts(atom, molecule.bond_length, colour) if atom.label else [])}
        )
        for atom in molecule.atoms
    ]
    width, head = (
        molecule.line_width,
        End(type="arrow", length=0.35 * molecule.bond_length, width=0.2 * molecule.bond_length),
    )
    add_shapes(
        [Circle(center=one.center, radius=one.radius, stroke=colour, line_width=width) for one in molecule.circles]
    )
    add_shapes([pen.line(complex(*one.tail), complex(*one.head), ends=(None, head)) for one in molecule.arrows])
    add_texts([_text(note.text, note.box, colour) for note in molecule.notes])
    scene = Scene(background=paper, shapes=tuple(shapes), texts=tuple(texts))
    return molecule.model_copy(update={"atoms": tuple(atoms), "bonds": tuple(bonds)}), scene
