"""Measuring a bond on the ink, with no network: its lines, its breaks and its taper, from cross sections."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import cv2
import numpy as np

from derender.kinds.molecule.graph import rings, sides_of, visible
from derender.kinds.molecule.ink import Ink
from derender.kinds.molecule.structure import Bond, BondType, Molecule
from derender.scene.base import Array, Box
from derender.scene.boxes import grown, moved, scaled_box
from derender.vision.pixels import interpolate, median, quantile, runs

FINE_BOND_PX = 56  # at which the two lines of a double bond are well apart
LEAST_LINE_PX = 1.6  # a thinner line fades when it is scaled
MOST_PIXELS = 20_000_000
INKED = 70  # of 255
STEP_PX = 0.5  # across a bond
BROKEN_COVER = 0.7  # the share of a broken line that has ink
SOLID, STEADY = 0.85, 0.6  # the shares of a bond's rows that have ink, and that have its number of lines
SHORTEST_SECOND, SHORTEST_THIRD = 0.5, 0.58  # the share of a bond that its other lines run along
DIP = 0.7  # of the ink's darkness, under which there is a gap between two close dashes
BOLD, NARROWEST_WEDGE = 1.75, 1.3  # in usual line widths, at the middle of a bond
# In bond lengths:
REACH = 0.34  # to each side of a bond's axis, which takes in the inner line of a hand-drawn ring
OFF_AXIS = 0.09  # by which a line may miss the axis
NEAR_AXIS = 0.16  # within which a wave or one line of a double bond lies
BARE_END, LABELLED_END = 0.22, 0.45  # by which the ink may stop short of an atom
CROSSING_GAP = 0.16  # that is left in a bond where another passes over it
LEAST_TAPER = 0.028  # from the first third of a wedge to the last
LEAST_SPREAD = 0.02  # by which a crossed bond is wider at a quarter of its length than at its middle
LEAST_TICK = 0.05  # by which a dash stands out from a line under it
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


class Profiler:
    """The ink of a picture at a fine scale, and the section of each bond of one drawing."""

    def __init__(self, ink: Ink, molecule: Molecule) -> None:
        wanted = max(FINE_BOND_PX / molecule.bond_length, LEAST_LINE_PX / molecule.line_width)
        self.scale = min(wanted, (MOST_PIXELS / max(ink.darkness.size, 1)) ** 0.5)
        self.bond, self.width = molecule.bond_length * self.scale, molecule.line_width * self.scale
        margin = round(min(self.bond, 200) / 2)
        self._corner = ink.corner - margin * (1 + 1j) / self.scale
        self.darkness = ink.scaled(self.scale, margin)
        self._ink, self._molecule, self._atoms = ink, molecule, {atom.id: atom for atom in molecule.atoms}
        self._spans = {bond.id: self._span(bond) for bond in molecule.bonds}
        lines = self.darkness.copy()
        for box in (*(box for atom in molecule.atoms for box in atom.characters), *(one.box for one in molecule.notes)):
            self.fill(lines, box, 0, 0.5)
        for circle in molecule.circles:
            self.ring(lines, complex(*circle.center), circle.radius, 0, self.width + 0.07 * self.bond)
        self._lines = lines.astype(np.float32)
        self._in_rings = {side for ring in rings(molecule) for side in sides_of(ring)}
        self._boxes = np.array([bond.box for bond in molecule.bonds]).reshape(-1, 4)

    @cached_property
    def sections(self) -> dict[str, Section]:
        """By the id of each bond."""
        return {bond.id: self.section(bond) for bond in self._molecule.bonds}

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
        cv2.circle(
            image, self._pixel(centre), round(min(radius * self.scale, 1e5)), (level,), int(np.clip(width, 1, 999))
        )

    def _strip(self, bond: Bond, start: complex, end: complex) -> tuple[Array, Array, Array]:
        """The ink in rows across a bond without that of other bonds, each column's offset, and the rows they cross."""
        length, way = abs(end - start), (end - start) / abs(end - start)
        offsets = np.arange(-REACH * self.bond, REACH * self.bond, STEP_PX)
        rows = np.linspace(0, length, min(max(int(length), 6), 600))[:, None]
        points = (start + way * (rows + 1j * offsets)).astype(np.complex64)
        strip, crossed = interpolate(self._lines, points), np.zeros(len(points), bool)
        axis, reach = len(offsets) // 2, REACH * self._molecule.bond_length
        box = grown(bond.box, reach)
        near = (self._boxes[:, :2] < box[2:]).all(1) & (self._boxes[:, 2:] > box[:2]).all(1)
        for other in compress(self._molecule.bonds, np.atleast_1d(near)):
            if other.id != bond.id:
                a, b = map(self.fine, self._spans[other.id])
                local = (points - a) * ((b - a).conjugate() / abs(b - a))
                apart = np.abs(local - local.real.clip(0, abs(b - a)))
                wide = 0.09 * self.bond if other.type in ("wedge", "hash", "bold", "wavy") else 0
                strip[(apart < self.width / 2 + 1.5 + wide) & (apart < np.abs(offsets))] = 0
                if not set(other.atoms) & set(bond.atoms):
                    crossed |= apart[:, axis] < CROSSING_GAP * self.bond
        return strip, offsets, crossed

    def _span(self, bond: Bond) -> tuple[complex, complex]:
        return visible(bond, self._atoms, 0.02 * self._molecule.bond_length)

    def section(self, bond: Bond) -> Section:
        """Of one of the drawing's bonds, whose ends may have been moved."""
        span = self._span(bond)
        start, end = map(self.fine, span)
        strip, offsets, crossed = self._strip(bond, start, end)
        near = np.abs(offsets) < NEAR_AXIS * self.bond
        inked = strip > max(0.5 * quantile(strip[:, near].max(1), 0.7), INKED / 2)
        rows = np.flatnonzero(inked[:, near].any(1) | crossed)
        step = abs(end - start) / (len(strip) - 1)
        slack = [(LABELLED_END if self._atoms[id].characters else BARE_END) * self.bond for id in bond.atoms]
        if len(rows) < 3 or rows[0] * step > slack[0] or (len(strip) - 1 - rows[-1]) * step > slack[1]:
            return Section(*span, (), 0, (0, 0), frozenset(), 0)
        first, last = (span[0] + (span[1] - span[0]) * row / (len(strip) - 1) for row in (rows[0], rows[-1]))
        own = np.arange(rows[0], rows[-1] + 1)
        profile = _Profile(
            inked[own[~crossed[own]] if (~crossed[own]).sum() > 5 else own], offsets, self.bond, self.width
        )
        lines, (low, high) = tuple(one / self.scale for one in profile.lines), profile.extent
        extent = low / self.scale, high / self.scale
        types, (narrow, wide) = (
            profile.types(frozenset(bond.atoms) in self._in_rings),
            (first, last)[:: profile.taper or 1],
        )
        if "wedge" in types and self._is_rippled((narrow + wide) / 2, wide):
            types = frozenset({"hash"})
        return Section(first, last, lines, profile.line_width / self.scale, extent, types, profile.taper)

    def _is_rippled(self, start: complex, end: complex) -> bool:
        """Whether the picture itself has gaps along a line. Those of a close hash are lost when it is scaled down."""
        points = np.linspace(start, end, int(np.clip(2 * abs(end - start), 4, 2000)))[:-2]
        darkness = interpolate(self._ink.darkness, points - self._ink.corner)
        return len(runs(darkness < DIP * quantile(darkness, 0.9))) > 2


class _Profile:
    """What rows of ink across a bond have in common. Lengths are fine pixels."""

    def __init__(self, inked: Array, offsets: Array, bond: float, usual_width: float) -> None:
        self._bond, self._usual = bond, usual_width
        count, self._crossed = len(inked), _is_crossed(inked, offsets, bond)
        changes = np.diff(inked, axis=1, prepend=False, append=False)
        lines, middle = changes.sum(1) // 2, slice(int(0.3 * count), int(0.7 * count) + 1)
        self._counts = np.bincount(lines[middle], minlength=4) / len(lines[middle])
        usual = 1 + int(self._counts[1:].argmax())
        alike = np.sort(np.nonzero(changes[middle][lines[middle] == usual])[1].reshape(-1, usual, 2), axis=0)
        edges = offsets[0] + STEP_PX * (alike[len(alike) // 2] - 0.5) if len(alike) else np.zeros((0, 2))
        self._longest = float(np.mean(lines >= usual))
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
        # Some programs draw a hash over a plain line, so that it has ticks and no gaps.
        self._ticked = len(self.lines) == 1 and len(runs(widths > quantile(widths, 0.25) + LEAST_TICK * bond)) > 2
        usually = 0.9 if self._ticked else 0.6
        growth = quantile(widths[-third:], usually) - quantile(widths[:third], usually)
        self.taper = int(np.sign(growth)) if abs(growth) > max(LEAST_TAPER * bond, 0.45 * usual_width) else 0
        centres = (lows + highs) / 2
        trend = np.linspace(median(centres[:third]), median(centres[-third:]), len(centres))
        self._wave = float(quantile(np.abs(centres - trend), 0.6))

    def types(self, in_ring: bool) -> frozenset[BondType]:
        lines, bond, width = self.lines, self._bond, self.line_width / self._usual
        if self._crossed and not in_ring:
            return frozenset({"crossed"})
        if not lines or lines[0] > OFF_AXIS * bond or lines[-1] < -OFF_AXIS * bond:
            return frozenset()
        solid, wavy = self._cover > SOLID and self._breaks < 2, self._wave > LEAST_WAVE * bond
        thin, one = width < BOLD + 0.02 * bond / self._usual, len(lines) == 1
        # A thin line breaks up in a scan. Whether it was dashed is then for the network to say.
        broken = self._cover > BROKEN_COVER and thin and not self.taper
        steady = self._counts[len(lines)] > STEADY and (solid or broken) and not self._ticked
        shown: dict[BondType, bool] = {
            "single": one and steady and thin and not wavy and not (self.taper and width > NARROWEST_WEDGE),
            "double": len(lines) == 2 and steady and self._longest > SHORTEST_SECOND,
            "triple": len(lines) == 3 and solid and self._longest > SHORTEST_THIRD,
            "aromatic": solid and thin and len(lines) < 3,
            "wedge": one and solid and bool(self.taper),
            "bold": one and solid and not thin and not self.taper,
            "hash": self._breaks >= 2 or (self._ticked and not wavy),
            "wavy": wavy and self._cover > SOLID - 0.05,
        }
        return frozenset(name for name, holds in shown.items() if holds)


def _is_crossed(inked: Array, offsets: Array, bond: float) -> bool:
    """Whether two lines draw together from both ends, and meet in the middle."""
    near = inked[:, np.abs(offsets) < NEAR_AXIS * bond]
    spans = STEP_PX * (near.shape[1] - near[:, ::-1].argmax(1) - near.argmax(1))

    def between(first: float, last: float) -> Array:
        return np.asarray(spans[int(first * len(spans)) : int(last * len(spans)) + 1])

    least = median(between(0.44, 0.56)) + LEAST_SPREAD * bond
    return bool(near.any(1).all() and (between(0.14, 0.3) > least).all() and (between(0.7, 0.86) > least).all())
