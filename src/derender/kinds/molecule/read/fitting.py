"""Fitting what the network proposed to the ink: ring circles, arrows, captions, and the type of each bond."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from statistics import median

import cv2
import numpy as np

from derender.kinds.molecule.graph import rings, sides_of
from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.network.channels import BOND_PX, HEADING, STROKES
from derender.kinds.molecule.network.maps import Maps
from derender.kinds.molecule.read.assemble import rounded, rounded_box
from derender.kinds.molecule.sections import Profiler
from derender.kinds.molecule.structure import Arrow, Bond, BondType, Molecule, Note, RingCircle
from derender.scene.boxes import bounds, centre, extent, gap_between, gap_to, moved
from derender.vision.pixels import components, interpolate

LEAST_CIRCLE = 0.3  # the heat of its peak
LEAST_RIVAL = (
    0.03  # the probability from which the network's second choice of a bond's type is taken, if the ink has it
)
# In bond lengths:
NOTE_CLEARANCE = 0.9  # from a molecule, beyond which writing that the network did not spell is a caption
OFF_CENTRE = 0.045
ASIDE = 0, -0.08, 0.08, -0.16, 0.16  # from the middle of a letter, to where a bond may point
DUST, TALLEST_WRITING = 0.06, 1.8
WORD_GAP = 1.5
MEASURED_BONDS = 8  # that give the width of the lines
MOST_PIECES = 3000


def with_circles(molecule: Molecule, maps: Maps) -> Molecule:
    """A ring that holds a circle is aromatic."""
    middles = [maps.in_picture(at) for at in maps.peaks("circle", LEAST_CIRCLE)[0]]
    places, circles, sides = {atom.id: complex(*atom.at) for atom in molecule.atoms}, [], set[frozenset[str]]()
    for ring in rings(molecule) if middles else ():
        corners = [places[id] for id in ring]
        middle = sum(corners) / len(corners)
        inner = min(abs((corners[k - 1] + at) / 2 - middle) for k, at in enumerate(corners))
        if any(abs(middle - one) < 0.5 * inner for one in middles):
            circles.append(_fit_circle(maps, middle, inner))
            sides |= sides_of(ring)
    bonds = (
        one.model_copy(update={"type": "aromatic"}) if frozenset(one.atoms) in sides else one for one in molecule.bonds
    )
    return molecule.model_copy(update={"circles": tuple(circles), "bonds": tuple(bonds)})


def _fit_circle(maps: Maps, middle: complex, inner: float) -> RingCircle:
    """The darkest circle near the middle of a ring. `inner` is the distance from there to its nearest side."""
    steps = np.linspace(-0.1, 0.1, 5) * inner
    centres, radii = (middle + steps + 1j * steps[:, None]).ravel(), np.linspace(0.35, 0.9, 23) * inner
    points = centres[:, None, None] + radii[:, None] * np.exp(1j * np.linspace(0, 2 * np.pi, 24, endpoint=False))
    darkness = interpolate(maps.seen.astype(np.float32), maps.from_picture(points)).mean(-1)  # type: ignore[arg-type]
    best, size = np.unravel_index(darkness.argmax(), darkness.shape)
    return RingCircle(center=rounded(complex(centres[best])), radius=round(float(radii[size]), 2))


def find_arrows(maps: Maps) -> Iterator[Arrow]:
    """Each piece of ink that is long and mostly in the network's field of arrows."""
    labels, windows, _ = components(maps.seen > 50)
    for number, window in enumerate(windows, 1):
        if max(extent(window, True), extent(window, False)) < 0.7 * BOND_PX:
            continue
        rows, columns = np.nonzero(labels[window.slices] == number)
        points = (columns + window[0] + 0.5 + 1j * (rows + window[1] + 0.5))[:: 1 + len(rows) // 400]
        said = maps.fields_at(points)
        probabilities = said[:, STROKES.index("arrow")]
        if probabilities.mean() > 0.3 and (heading := probabilities @ (said[:, HEADING] @ np.array([1, 1j]))):
            middle = points.mean()
            way = np.exp(0.5j * np.angle(((points - middle) ** 2).sum()))
            way *= np.sign((heading * way.conjugate()).real)
            along = ((points - middle) * way.conjugate()).real
            tail, head = (rounded(maps.in_picture(complex(middle + way * end))) for end in (along.min(), along.max()))
            yield Arrow(tail=tail, head=head)


def with_captions(molecule: Molecule, ink: Ink) -> Molecule:
    """Ink that stands clear of the molecules, among characters, is writing even if it could not be spelled."""
    unit, notes = molecule.bond_length, list(molecule.notes)
    count, _, stats, _ = cv2.connectedComponentsWithStats(ink.mask)
    taken = [*(atom.box for atom in molecule.atoms), *(arrow.box for arrow in molecule.arrows)]
    if not notes or not taken or count > MOST_PIECES:
        return molecule
    for x, y, width, height, _ in sorted(stats[1:].tolist()):
        box, length = moved((x, y, x + width, y + height), ink.corner), max(width, height)
        if not DUST * unit < length < TALLEST_WRITING * unit:
            continue
        index = min(range(len(notes)), key=lambda k: gap_to(notes[k].box, centre(box)))
        note, both = notes[index], rounded_box(bounds([notes[index].box, box]))
        size = max(extent(note.box, True), extent(note.box, False))
        if gap_to(note.box, centre(box)) < DUST * unit and length < 1.5 * size:
            notes[index] = note.model_copy(update={"box": both})
        elif gap_between(note.box, box) < WORD_GAP * unit and all(
            gap_between(box, one) > NOTE_CLEARANCE * unit and gap_between(both, one) for one in taken
        ):
            notes[index] = Note(box=both)
    return molecule.model_copy(update={"notes": tuple(notes)})


def with_measured_width(molecule: Molecule, ink: Ink) -> Molecule:
    plain, profiler = [bond for bond in molecule.bonds if bond.type in ("single", "aromatic")], Profiler(ink, molecule)
    widths = [profiler.section(bond).line_width for bond in plain[:: 1 + len(plain) // MEASURED_BONDS]]
    return molecule.model_copy(update={"line_width": round(median(widths or [0]), 2) or molecule.line_width})


def with_measured_bonds(
    molecule: Molecule, profiler: Profiler, probabilities: Mapping[str, Mapping[BondType, float]]
) -> Molecule:
    """Each bond gets the likeliest type that the ink allows, and a wedge starts where the ink is narrow."""
    own = molecule.bonds_by_atom()
    labelled = {atom.id for atom in molecule.atoms if atom.label not in ("", "C", "CH")}

    def fitted(bond: Bond) -> Bond:
        section = profiler.sections[bond.id]
        if bond.type not in section.types or (
            bond.type == "single" and abs(section.lines[0]) > OFF_CENTRE * molecule.bond_length
        ):
            tried = ((one, profiler.section(one)) for one in _aimed_aside(bond, molecule))
            fits = [(one, found) for one, found in tried if bond.type in found.types]
            bond, section = min(fits, key=lambda fit: min(map(abs, fit[1].lines)), default=(bond, section))
        if "crossed" in section.types and bond.type in ("single", "double", "wedge", "bold"):
            return bond.model_copy(update={"type": "crossed"})
        if bond.type in ("single", "wedge") and section.types == {"hash"} and section.taper:
            bond = bond.model_copy(update={"type": "hash"})
        if bond.type != "aromatic" and bond.type not in section.types:
            rivals = [
                name
                for name in sorted(section.types - {"aromatic"})
                if probabilities[bond.id].get(name, 0) > LEAST_RIVAL
            ]
            bond = bond.model_copy(
                update={"type": max(rivals, key=probabilities[bond.id].__getitem__, default=bond.type)}
            )
        if bond.type not in ("wedge", "hash", "bold", "wavy"):
            return bond
        # With no taper, the stereocentre is the likelier one of the two atoms.
        first, second = (len(own[id]) - 1.5 * (id in labelled) for id in bond.atoms)
        if section.taper < 0 if section.taper and bond.type in ("wedge", "hash") else second > first:
            return bond.model_copy(update={"atoms": bond.atoms[::-1], "ends": bond.ends[::-1]})
        return bond

    return molecule.model_copy(update={"bonds": tuple(map(fitted, molecule.bonds))})


def _aimed_aside(bond: Bond, molecule: Molecule) -> Iterator[Bond]:
    """The bond with its labelled ends moved to either side, since a line need not point at a letter's middle."""
    (start, end), labelled = bond.line, {atom.id for atom in molecule.atoms if atom.characters}
    across = 1j * (end - start) / abs(end - start) * molecule.bond_length
    shifts = [ASIDE if id in labelled else (0,) for id in bond.atoms]
    for first, second in product(*shifts):
        yield bond.model_copy(update={"ends": (rounded(start + first * across), rounded(end + second * across))})
