"""Reading the thin ink of one colour: propose from the skeleton, grow along the ink, and group into whole shapes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from derender.scene.base import Array
from derender.vision.parts import Part, stamp_lines
from derender.vision.pixels import lookup, runs, share_of
from derender.vision.strokes.corners import joints
from derender.vision.strokes.cycles import find_polygons, shares_vertices
from derender.vision.strokes.finish import Finisher, outline_part
from derender.vision.strokes.grids import take_grids
from derender.vision.strokes.ink import Ink, Pen
from derender.vision.strokes.outlines import Outline, closed_fit, lay, round_outline, rounded_boxes
from derender.vision.strokes.seeds import Chain, Seed, centre_chains, seeds_of
from derender.vision.strokes.strands import Strand, bend, grow_line
from derender.vision.strokes.trails import link

MOST_STRANDS = 3000  # in one connected drawing; what is beyond is left to free outlines
NETWORK_LINES = 3  # with this many more lines on its vertices, an irregular polygon is just a face of a network


def read_strokes(ink: Ink) -> list[Part]:
    claimed = _Claims(ink)
    chains = centre_chains(ink)
    outlines = [found for chain in chains if (found := _whole_loop(ink, chain, claimed))]
    seeds = _ranked([seed for chain in chains if not claimed.holds(chain.points) for seed in seeds_of(chain)], ink)
    outlines += _round_outlines(ink, seeds, claimed)
    for box in rounded_boxes(ink, seeds[0].pen) if seeds else ():
        if not claimed.holds(box.seen):
            claimed.add(box.fit.contour, box.pen)
            outlines.append(box)
    lines = _lines(ink, seeds, claimed)
    bends = _bends(ink, seeds, claimed)
    parts, lines = take_grids(ink, lines)
    if len(lines) > 1:
        polygons, loose = find_polygons(ink, lines, joints(ink, lines))
        if not any(p.fit.price > 5 and shares_vertices(p, loose) >= NETWORK_LINES for p in polygons):
            outlines, lines = outlines + polygons, loose
    parts += [outline_part(ink, outline) for outline in outlines]
    strands = _needed(ink, [*lines, *bends], parts)
    return parts + list(Finisher(ink, link(ink, strands), parts).parts()) if strands else parts


class _Claims:
    """The ink that strokes found so far run along."""

    def __init__(self, ink: Ink) -> None:
        self.window, self.mask = ink.window, np.zeros(ink.window.shape, np.uint8)

    def add(self, line: Array, pen: Pen) -> None:
        stamp_lines(self.mask, self.window, [line], max(2.1, pen.width))

    def of(self, points: Array) -> Array:
        return lookup(self.mask, points - self.window.origin, 0) > 0

    def holds(self, points: Array) -> bool:
        return share_of(self.of(points)) > 0.8


def _whole_loop(ink: Ink, chain: Chain, claimed: _Claims) -> Outline | None:
    fit = closed_fit(chain.points, ink.error) if chain.closed and len(chain.points) > 8 else None
    found = lay(ink, fit, chain.pen, 2) if fit else None
    if found:
        claimed.add(found.fit.contour, found.pen)
    return found


def _ranked(seeds: Sequence[Seed], ink: Ink) -> list[Seed]:
    """The longest first. Ink heavier than the usual pen may be two strokes side by side, and waits its turn."""
    if not seeds:
        return []
    by_mass = sorted(seeds, key=lambda seed: seed.pen.mass)
    lengths = np.cumsum([seed.length for seed in by_mass])
    usual = by_mass[int(np.searchsorted(lengths, 0.4 * lengths[-1]))].pen
    kept = [seed for seed in seeds if ink.alike(seed.pen, usual) or seed.length > 4 + 2.5 * seed.pen.width]
    return sorted(kept, key=lambda seed: (seed.pen.mass > usual.mass + ink.mass_slack(usual), -seed.length))


def _round_outlines(ink: Ink, seeds: Sequence[Seed], claimed: _Claims) -> list[Outline]:
    found = []
    for seed in seeds[:MOST_STRANDS]:
        if not seed.straight and not claimed.holds(seed.points) and (outline := round_outline(ink, seed)):
            claimed.add(outline.fit.contour, outline.pen)
            found.append(outline)
    return found


def _lines(ink: Ink, seeds: Sequence[Seed], claimed: _Claims) -> list[Strand]:
    found: list[Strand] = []
    for seed in seeds:
        if seed.straight and len(found) < MOST_STRANDS and not claimed.holds(seed.points):
            line = grow_line(ink, seed)
            if line and not claimed.holds(line.points):
                claimed.add(line.inked, line.pen)
                found.append(line)
    return found


def _bends(ink: Ink, seeds: Sequence[Seed], claimed: _Claims) -> list[Strand]:
    found = []
    for seed in seeds[:MOST_STRANDS]:
        if not seed.straight:
            for start, stop in runs(~claimed.of(seed.points)).tolist():
                if stop - start > 4 + seed.pen.width:
                    found.append(bend(ink, seed.points[start:stop], seed.pen))
    return found


def _needed(ink: Ink, strands: Sequence[Strand], parts: Sequence[Part]) -> list[Strand]:
    """Without the strands that only repeat ink which longer strokes explain."""
    if not strands:
        return []
    claimed = _Claims(ink)
    for part in parts:
        if part.shape.type != "grid":
            part.stamp(claimed.mask, ink.window, grown=0.8)
    kept = []
    for strand in sorted(strands, key=lambda strand: -len(strand.points)):
        if np.count_nonzero(~claimed.of(strand.points)) >= max(3, 0.15 * len(strand.points)):
            kept.append(strand)
            claimed.add(strand.points if not strand.straight else strand.points[[0, -1]], strand.pen)
    return kept
