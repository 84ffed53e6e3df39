"""Measuring a bond on the ink, with no network: its lines, its breaks and its taper, from cross sections."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from derender.kinds.molecule.graph import visible
from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.structure import Bond, BondType, Molecule
from derender.scene.base import Array, Box
from derender.scene.boxes import gap_between, grown, moved, scaled_box
from derender.vision.pixels import interpolate, runs

FINE_BOND_PX = 56  # at which the two lines of a double bond are well apart
LEAST_LINE_PX = 1.6  # a thinner line fades when it is scaled
MOST_PIXELS = 20_000_000
INKED = 70  # of 255
STEP_PX = 0.5  # across a bond
# In bond lengths:
REACH = 0.34  # to each side of a bond's axis, which takes in the inner line of a hand-drawn ring
OFF_AXIS = 0.09  # by which a line may miss the axis
NEAR_AXIS = 0.16  # within which a wave or one line of a double bond lies
BARE_END, LABELLED_END = 0.22, 0.45  # by which the ink may stop short of an atom
CROSSING_GAP = 0.16  # that is left in a bond where another passes over it
LEAST_TAPER = 0.028  # from the first third of a wedge to the last
LEAST_WAVE = 0.022  # the usual distance of a wavy line from its axis


@dataclass(frozen=True)
class Section:
    """Lengths are in the picture's pixels. Offsets are to the right of the axis, looking along it on screen."""

    start: complex
    end: complex
    lines: tuple[float, ...]  # the offset of each line at the middle of the bond
    line_width: float
    extent: tuple[float, float]  # the offsets of the ink's two edges
    types: frozenset[BondType]  # those that the ink may be
    taper: int  # 1 if it widens toward the end, -1 if toward the start, and else 0


class Gauge:
    """The ink of a picture at a fine scale, and the section of each bond of one drawing."""

    def __init__(self, ink: Ink, molecule: Molecule) -> None:
        wanted = max(FINE_BOND_PX / molecule.bond_length, LEAST_LINE_PX / molecule.line_width)
        self.scale = min(wanted, (MOST_PIXELS / max(ink.darkness.size, 1)) ** 0.5)
        self.bond, self.width = molecule.bond_length * self.scale, molecule.line_width * self.scale
        margin = round(min(self.bond, 200) / 2)
        self._corner = ink.corner - margin * (1 + 1j) / self.scale
        self.darkness = ink.scaled(self.scale, margin)
        self._molecule, self._atoms = molecule, {atom.id: atom for atom in molecule.atoms}
        self._spans = {bond.id: visible(bond, self._atoms, 0.02 * molecule.bond_length) for bond in molecule.bonds}
        lines = self.darkness.copy()
        for box in (*(box for atom in molecule.atoms for box in atom.characters), *(one.box for one in molecule.notes)):
            self.fill(lines, box, 0, 0.5)
        for circle in molecule.circles:
            self.ring(lines, complex(*circle.center), circle.radius, 0, self.width + 0.07 * self.bond)
        self._lines = lines.astype(np.float32)
        self.sections = {bond.id: self._section(bond) for bond in molecule.bonds}

    def fine(self, at: complex) -> complex:
        return (at - self._corner) * self.scale

    def box_in_picture(self, box: Box) -> Box:
        return moved(scaled_box(box, 1 / self.scale), self._corner)

    def _pixel(self, at: complex) -> tuple[int, int]:
        fine = self.fine(at)
        return int(np.clip(fine.real, -1e6, 1e6)), int(np.clip(fine.imag, -1e6, 1e6))

    def fill(self, image: Array, box: Box, level: int, margin: float) -> None:
        """Here and in the next two, places are the picture's, and margins and widths are fine pixels."""
        x0, y0, x1, y1 = grown(box, margin / self.scale)
        cv2.rectangle(image, self._pixel(complex(x0, y0)), self._pixel(complex(x1, y1)), (level,), cv2.FILLED)

    def stroke(self, image: Array, start: complex, end: complex, level: int, width: float) -> None:
        cv2.line(image, self._pixel(start), self._pixel(end), (level,), int(np.clip(width + 0.5, 1, 999)))

    def ring(self, image: Array, centre: complex, radius: float, level: int, width: float) -> None:
        cv2.circle(image, self._pixel(centre), round(min(radius * self.scale, 1e5)), (level,), int(np.clip(width, 1, 999)))

    def _strip(self, bond: Bond, start: complex, end: complex) -> tuple[Array, Array, Array]:
        """The ink in rows across a bond without that of other bonds, each column's offset, and the rows they cross."""
        length, way = abs(end - start), (end - start) / abs(end - start)
        offsets = np.arange(-REACH * self.bond, REACH * self.bond, STEP_PX)
        points = start + way * (np.linspace(0, length, int(np.clip(length, 6, 600)))[:, None] + 1j * offsets)
        strip, crossed = interpolate(self._lines, points), np.zeros(len(points), bool)
        axis, reach = len(offsets) // 2, REACH * self._molecule.bond_length
        for other in self._molecule.bonds:
            if other is not bond and gap_between(bond.box, other.box) < reach:
                a, b = map(self.fine, self._spans[other.id])
                local = (points - a) * np.conj(b - a) / abs(b - a)
                apart = np.abs(local - local.real.clip(0, abs(b - a)))
                wide = 0.09 * self.bond if other.type in ("wedge", "hash", "bold", "wavy") else 0
                strip[(apart < self.width / 2 + 1.5 + wide) & (apart < np.abs(offsets))] = 0
                if not set(other.atoms) & set(bond.atoms):
                    crossed |= apart[:, axis] < CROSSING_GAP * self.bond
        return strip, offsets, crossed

    def _section(self, bond: Bond) -> Section:
        span = self._spans[bond.id]
        start, end = map(self.fine, span)
        strip, offsets, crossed = self._strip(bond, start, end)
        near = np.abs(offsets) < NEAR_AXIS * self.bond
        inked = strip > max(0.5 * np.quantile(strip[:, near].max(1), 0.7), INKED / 2)
        rows = np.flatnonzero(inked[:, near].any(1) | crossed)
        step = abs(end - start) / (len(strip) - 1)
        slack = [(LABELLED_END if self._atoms[id].characters else BARE_END) * self.bond for id in bond.atoms]
        if len(rows) < 3 or rows[0] * step > slack[0] or (len(strip) - 1 - rows[-1]) * step > slack[1]:
            return Section(*span, (), 0, (0, 0), frozenset(), 0)
        first, last = (span[0] + (span[1] - span[0]) * row / (len(strip) - 1) for row in (rows[0], rows[-1]))
        own = np.arange(rows[0], rows[-1] + 1)
        profile = _Profile(inked[own[~crossed[own]] if (~crossed[own]).sum() > 5 else own], offsets, self.bond, self.width)
        lines, (low, high) = tuple(one / self.scale for one in profile.lines), profile.extent
        extent = low / self.scale, high / self.scale
        return Section(first, last, lines, profile.line_width / self.scale, extent, profile.types(), profile.taper)


class _Profile:
    """What rows of ink across a bond have in common. Lengths are fine pixels."""

    def __init__(self, inked: Array, offsets: Array, bond: float, usual_width: float) -> None:
        self._bond, self._usual = bond, usual_width
        count = len(inked)
        middle = [runs(row) for row in inked[int(0.3 * count) : int(0.7 * count) + 1]]
        counts = np.bincount([len(row) for row in middle], minlength=4)
        self._counts = counts / len(middle)
        usual = 1 + int(counts[1:].argmax())
        alike = [row for row in middle if len(row) == usual]
        edges = offsets[0] + STEP_PX * (np.median(alike, axis=0) - 0.5) if alike else np.zeros((0, 2))
        self.lines: list[float] = edges.mean(1).tolist()
        self.line_width = float(np.diff(edges).max(initial=0))
        # The ends are left out, where the bonds that meet this one widen it.
        body = inked[int(0.12 * count) : int(0.9 * count) + 1]
        # Of each row, only the run that is nearest to the axis is the bond's own.
        apart = np.where(body, np.abs(offsets - min(self.lines, key=abs, default=0)), np.inf)
        filled = apart.min(1) < NEAR_AXIS * bond
        self._breaks, self._cover = len(runs(filled)) - 1, float(filled.mean())
        numbers = np.cumsum(~body, axis=1)
        body = body & (numbers == np.take_along_axis(numbers, apart.argmin(1)[:, None], 1))
        body = body[filled] if filled.any() else np.ones_like(body)
        lows, highs = offsets[body.argmax(1)], offsets[len(offsets) - 1 - body[:, ::-1].argmax(1)]
        self.extent = float(min([lows.min(), *edges[:, 0]])), float(max([highs.max(), *edges[:, 1]]))
        third, widths = max(len(body) // 3, 1), highs - lows
        growth = np.quantile(widths[-third:], 0.6) - np.quantile(widths[:third], 0.6)
        self.taper = int(np.sign(growth)) if abs(growth) > max(LEAST_TAPER * bond, 0.45 * usual_width) else 0
        centres = (lows + highs) / 2
        trend = np.linspace(np.median(centres[:third]), np.median(centres[-third:]), len(centres))
        self._wave = float(np.quantile(np.abs(centres - trend), 0.6))
        self._ragged = float(np.abs(np.diff(widths)).sum() / (np.ptp(widths) + 0.03 * bond))

    def types(self) -> frozenset[BondType]:
        lines, bond = self.lines, self._bond
        if not lines or lines[0] > OFF_AXIS * bond or lines[-1] < -OFF_AXIS * bond:
            return frozenset()
        solid, thin = self._cover > 0.85 and self._breaks < 2, self.line_width < 1.75 * self._usual + 0.02 * bond
        one, wavy = len(lines) == 1, self._wave > LEAST_WAVE * bond
        shown: dict[BondType, bool] = {
            "single": one and solid and thin and not wavy and self._counts[1] > 0.6 and not (self.taper and self.line_width > 1.3 * self._usual),
            "double": len(lines) == 2 and solid and self._counts[2] > 0.6,
            "triple": len(lines) == 3 and solid,
            "aromatic": solid and thin and len(lines) < 3,
            "wedge": one and solid and bool(self.taper),
            "bold": one and solid and not thin and not self.taper,
            "hash": self._breaks >= 2 or (one and self._ragged > 4 and not wavy and bool(self.taper)),
            "wavy": wavy and self._cover > 0.8,
        }
        return frozenset(name for name, holds in shown.items() if holds)
