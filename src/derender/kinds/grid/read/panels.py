"""One frame as a grid: the coarsest lattice whose cells are each of one colour, and the lines between them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from derender.kinds.grid.read.palette import ARC_LEVELS, arc_misfit
from derender.scene.base import Array
from derender.vision.lattice.cells import Cells, cut_evenly
from derender.vision.lattice.frames import View
from derender.vision.pixels import strongest_channel

MOST_TRIED = 5  # lattices of one frame
LEAST_HELD = 0.7  # of the edges
LEAST_RULED = 0.8  # of the lines of a ruled grid, which show as edges
INNER_EDGE = 0.4  # cells: an edge this long inside a cell means that the cells are too large
THICKEST_LINE = 0.34  # of a cell
THIN_REACH_PX = 4
LINE_LEVELS = 9  # a line is at least this far from the cells beside it
WRONG_LEVELS, ROUGH_WRONG_LEVELS = 20, 56
WRONG_SHARE, ROUGH_WRONG_SHARE = 0.004, 0.015  # of a cell's inside, past which it is not of one colour
MOST_WRONG_CELLS = 0.03  # a pointer or a watermark may spoil a few
BLEED_PX = 3  # how far JPEG and blur carry a neighbour into a cell
SMALL_PITCH_PX = 8  # below this, resampling tints the middle of a cell with its neighbours and lines


@dataclass(frozen=True, eq=False)
class Found:
    cells: Cells
    line: Array | None  # the colour of its lines
    hinted: bool = False

    @property
    def rough(self) -> bool:
        return is_rough(self.cells)


def is_rough(cells: Cells) -> bool:
    pitch = min(cells.across.pitch, cells.down.pitch)
    return cells.view.grain.lossy or cells.view.warped or (pitch < SMALL_PITCH_PX and pitch != 1)


def best_panel(lattices: list[Cells]) -> Found | None:
    """Failing a lattice that is flat in every cell, the likeliest if it is flat in nearly all."""
    lattices = [one for one in lattices if min(one.across.held, one.down.held) > LEAST_HELD]
    thin = [one for one in lattices if all(s.thickness <= THICKEST_LINE * s.pitch + 1 for s in (one.across, one.down))]
    clean = [
        one
        for one in thin
        if one.across.inner_edge < INNER_EDGE * one.down.pitch and one.down.inner_edge < INNER_EDGE * one.across.pitch
    ]
    # Where thin lines explain every edge, a finer lattice would only make cells of them.
    coarse = next((one.across.pitch for one in clean if max(one.across.reach, one.down.reach) < THIN_REACH_PX), 0)
    spoilt = None
    for cells in dict.fromkeys([*thin[:2], *clean[:MOST_TRIED]]):
        if cells.across.pitch < 0.6 * coarse and not cells.view.grain.lossy:
            continue
        cells = _trimmed(cells)
        mixed = spoilt_cells(cells, cells.colours).mean()
        ruled, line = (
            _lines(cells) if mixed <= MOST_WRONG_CELLS or cells.across.seen == cells.down.seen == 1 else (None, None)
        )
        if ruled is None or (line is not None and _lines_are_cells(cells, line, clean)):
            continue
        if mixed > MOST_WRONG_CELLS:
            if (
                ruled and cells.across.thickness < THIN_REACH_PX and min(cells.shape) > 3
            ):  # ruled cells with writing in them
                break
            continue
        if ruled and any(one.seen < LEAST_RULED and one.count > 1 for one in (cells.across, cells.down)):
            continue
        if not mixed:
            return Found(cells, line)
        spoilt = spoilt or Found(cells, line)
        if ruled:
            break
    return spoilt


def _lines_are_cells(cells: Cells, line: Array, clean: list[Cells]) -> bool:
    """ARC's grids often have dividers that are one cell wide."""
    width = cells.across.thickness
    return bool(
        arc_misfit(line) < WRONG_LEVELS
        and width > THIN_REACH_PX
        and any(abs(one.across.pitch - width) < 1.5 for one in clean)
    )


def goes_on(cells: Cells, source: Array) -> bool:
    """Whether there are more ARC cells beyond a side, so that the frame is only a part of the grid."""
    strips = (strip.astype(np.float32) for strip in cells.beyond(source))
    return any(
        np.mean(arc_misfit(strip) < ARC_LEVELS) > 0.55 and np.ptp(strip, axis=0).max() > ARC_LEVELS for strip in strips
    )


def plain_panel(view: View, most: int = 30) -> Found | None:
    """A view of one colour, as the fewest square cells that fill it."""
    height, width = view.pixels.shape[:2]
    fitting = ((rows, round(rows * width / height)) for rows in range(1, most + 1))
    shape = next(
        (one for one in fitting if 0 < one[1] <= most and abs(one[1] * height / one[0] - width) < 1 + 0.01 * width),
        None,
    )
    if shape is None or height < shape[0] or wrong_shares(cells := cut_evenly(view, (1, 1)), cells.colours).any():
        return None
    return Found(cut_evenly(view, shape), None)


def line_width(cells: Cells, line: Array) -> float:
    """In pixels: the ink of an upright line, summed across it, at the middle of each cell that it parts."""
    across, pixels = cells.across, cells.view.pixels
    reach = round(min(across.reach + 1.5, across.pitch / 2))
    xs = np.rint(across.nodes[1:-1, None]).astype(int) + np.arange(-reach, reach)
    ys = (cells.down.nodes[:-1] + cells.down.pitch / 2).astype(int).clip(0, len(pixels) - 1)
    cuts = pixels[ys[:, None, None], xs.clip(0, pixels.shape[1] - 1)] - line  # (rows, lines, 2 * reach, 3)
    sides = np.repeat(np.stack([cells.colours[:, :-1], cells.colours[:, 1:]], axis=2), reach, axis=2) - line
    spans = np.linalg.norm(sides, axis=3)
    widths = (1 - np.linalg.norm(cuts, axis=3) / spans.clip(1)).clip(0).sum(axis=2)[spans.min(axis=2) > 2 * LINE_LEVELS]
    return max(1.0, float(np.median(widths)) if widths.size else across.thickness)


def wrong_shares(cells: Cells, colours: Array, slack: float = 0) -> Array:
    """(rows, columns): how much of each cell's inside differs from a redraw in these colours."""
    if is_rough(cells):
        across, down = (
            replace(one, reach=one.reach + min(BLEED_PX, one.core / 3)) for one in (cells.across, cells.down)
        )
        cells = Cells(cells.view, across, down)
    redrawn = cells.spread(colours.round().clip(0, 255).astype(np.uint8))
    errors = strongest_channel(cv2.absdiff(cells.insides(cells.view.pixels), redrawn))
    limit = (ROUGH_WRONG_LEVELS if is_rough(cells) else WRONG_LEVELS) + slack
    return cells.shares(errors > limit) if errors.max() > limit else np.zeros(cells.shape)


def spoilt_cells(cells: Cells, colours: Array, slack: float = 0) -> Array:
    limit = ROUGH_WRONG_SHARE if is_rough(cells) else WRONG_SHARE
    area = max(1.0, 4 * cells.across.core * cells.down.core)
    return wrong_shares(cells, colours, slack) > min(limit + 2 / area, 0.6)


def _trimmed(cells: Cells) -> Cells:
    """Without rows of bare background round an ARC grid, such as the one that holds an axis's ticks."""
    own = arc_misfit(cells.colours) < ARC_LEVELS
    rows, columns = np.flatnonzero(own.any(axis=1)), np.flatnonzero(own.any(axis=0))
    if own.all() or not own.any() or not own[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].all():
        return cells
    if max(len(own) - len(rows), own.shape[1] - len(columns)) > 2 or own.sum() < 9 or not is_rough(cells):
        return cells
    return cells.part(range(rows[0], rows[-1] + 1), range(columns[0], columns[-1] + 1))


def _lines(cells: Cells) -> tuple[bool | None, Array | None]:
    """Whether cells of one colour have lines between them, and their colour. None if only some have, as in a maze."""
    strengths, colours, profiles, gaps = [], [], [], False
    least = LINE_LEVELS + cells.view.grain.noise
    for axis, own in enumerate((cells.colours, cells.colours.swapaxes(0, 1))):
        cuts = cells.between(cells.view.pixels, axis)[:, 1:-1, 1:4].mean(axis=2, dtype=np.float32)
        low, high = np.minimum(own[:, :-1], own[:, 1:])[:, :, None], np.maximum(own[:, :-1], own[:, 1:])[:, :, None]
        beyond = np.maximum(low - cuts, cuts - high).max(axis=3)
        alike = (high - low).max(axis=(2, 3)) < 2 * least
        # With few like neighbours all count, though a line between two colours may lie between them too.
        few = alike.sum() < max(1, 0.1 * alike.size)
        alike = np.ones_like(alike) if few else alike
        strength = beyond.max(axis=2, initial=0)
        strengths.append(strength[alike])
        colours.append(np.take_along_axis(cuts, beyond.argmax(axis=2)[..., None, None], axis=2)[:, :, 0][alike])
        profiles.append(cuts[alike] if few else colours[-1][:, None])
        gaps |= not few and bool(
            ((alike.sum(axis=0) >= max(2, len(own) / 2)) & ~((strength > least) & alike).any(axis=0)).any()
        )
    drawn, shades = np.concatenate(strengths) > least, np.concatenate(colours)
    if not drawn.size or drawn.mean() < (0.3 if is_rough(cells) else 0.02):
        thick = max(one.reach - 0.06 * one.pitch for one in (cells.across, cells.down)) > 2.5 + is_rough(cells)
        return None if thick else False, None
    line = np.median(shades[drawn], axis=0)
    # A line does not stand out on a cell of its own colour, or between a darker and a lighter one.
    visible = drawn | (np.concatenate([np.abs(one - line).max(axis=2).min(axis=1) for one in profiles]) < 3 * least)
    if gaps and not visible.all() and not is_rough(cells):
        return None, None
    return (True, line) if visible.mean() > (0.45 if is_rough(cells) else 0.8) else (None, None)
