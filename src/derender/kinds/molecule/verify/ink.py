"""Drawing the graph where it was read, to see what ink is left over."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from derender.kinds.molecule.sections import INKED, Profiler
from derender.kinds.molecule.structure import ORDERS, Molecule
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import centre, extent, gap_between, gap_to
from derender.vision.pixels import components

MOST_PLACES_TOLD = 12
# In bond lengths:
SLACK = 0.05  # round each line and character, since atoms are placed to about a thirtieth of a bond
JOINT = 0.13  # the radius at a bare atom within which lines may run on, to meet a double bond
LEAST_MARK = 0.11  # the length of a stroke that may mean something
LEAST_SIGN = 0.055  # the same for a mark of its own beside a label, as a minus sign or the stem of an i
BESIDE_LABEL = 0.16
FAR_MARK = 0.66  # the same away from the molecule, where there is dust
LARGEST_SIGN = 0.5


def _lines(molecule: Molecule, profiler: Profiler) -> Array:
    """The bonds, circles and arrows, as a mask at the profiler's scale. A bond has only the lines that its type has."""
    mask, slack = np.zeros(profiler.darkness.shape, np.uint8), SLACK * profiler.bond
    for bond in molecule.bonds:
        section = profiler.sections[bond.id]
        across = 1j * (section.end - section.start) / (abs(section.end - section.start) or 1)
        if bond.type in ("single", "double", "triple"):
            lines = [(offset, section.line_width) for offset in sorted(section.lines, key=abs)[: ORDERS[bond.type]]]
        else:
            lines = [(sum(section.extent) / 2, 1.15 * (section.extent[1] - section.extent[0]))]
        for offset, width in lines if section.lines else ():
            aside = offset * across
            profiler.stroke(mask, section.start + aside, section.end + aside, 1, width * profiler.scale + 2 * slack)
    for at in (complex(*atom.at) for atom in molecule.atoms if not atom.characters):
        profiler.stroke(mask, at, at, 1, 2 * JOINT * profiler.bond)
    for circle in molecule.circles:
        profiler.ring(mask, complex(*circle.center), circle.radius, 1, profiler.width + 3 * slack)
    for arrow in molecule.arrows:
        tail, head = complex(*arrow.tail), complex(*arrow.head)
        back = (tail - head) / (abs(tail - head) or 1) * molecule.bond_length
        profiler.stroke(mask, tail, head, 1, profiler.width + 3 * slack)
        profiler.stroke(mask, head + 0.15 * back, head + 0.5 * back, 1, 0.5 * profiler.bond)
    return mask


def accounted_for(molecule: Molecule, profiler: Profiler, lines: Array | None = None) -> Array:
    """All that the drawing accounts for, as a mask at the profiler's scale."""
    mask = _lines(molecule, profiler) if lines is None else lines.copy()
    for box in (box for atom in molecule.atoms for box in atom.characters):
        profiler.fill(mask, box, 1, SLACK * profiler.bond)
    return mask > 0


def _length(box: Box) -> float:
    return max(extent(box, True), extent(box, False))


def _lost_signs(molecule: Molecule, profiler: Profiler, inked: Array, lines: Array) -> Iterator[tuple[Box, int]]:
    """Small marks of their own beside a label. The slack round its characters would hide them."""
    characters = [box for atom in molecule.atoms for box in atom.characters]
    labels, windows, areas = components(inked)
    for number, (window, area) in enumerate(zip(windows, areas.tolist(), strict=True), 1):
        small = LEAST_SIGN * profiler.bond <= _length(window) < LARGEST_SIGN * profiler.bond
        if small and lines[window.slices][labels[window.slices] == number].mean() < 0.5:
            box = profiler.box_in_picture(window)
            beside = [one for one in characters if gap_between(box, one) < BESIDE_LABEL * molecule.bond_length]
            if beside and all(gap_to(one, centre(box)) > 0.5 / profiler.scale for one in beside):
                yield box, area


def residual_ink(molecule: Molecule, profiler: Profiler) -> tuple[float, list[Problem]]:
    """The share of the ink outside the notes that is accounted for, and a problem for each mark that is not."""
    inked, lines = (profiler.darkness > INKED).view(np.uint8), _lines(molecule, profiler)
    for note in molecule.notes:
        profiler.fill(inked, note.box, 0, SLACK * profiler.bond)
    _, windows, areas = components((inked > 0) & ~accounted_for(molecule, profiler, lines))
    least = LEAST_MARK * profiler.bond
    marks = [
        (profiler.box_in_picture(window), area)
        for window, area in zip(windows, areas.tolist(), strict=True)
        if _length(window) >= least and area >= least * max(1.0, 0.4 * profiler.width)
    ]
    signs = _lost_signs(molecule, profiler, inked > 0, lines)
    marks += [sign for sign in signs if all(gap_between(sign[0], box) for box, _ in marks)]
    left, problems = 0, []
    for box, area in sorted(marks, key=lambda mark: -mark[1]):
        near = any(gap_between(box, atom.box) < molecule.bond_length for atom in molecule.atoms)
        if near or area > FAR_MARK * profiler.bond * profiler.width:
            left, message = left + area, "No atom or bond accounts for this ink."
            affects = "values" if near else "coverage"
            problems.append(
                Problem.model_validate({"code": "unexplained_ink", "message": message, "box": box, "affects": affects})
            )
    return 1 - left / max(int(np.count_nonzero(inked)), 1), problems[:MOST_PLACES_TOLD]
