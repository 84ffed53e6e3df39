"""Where a lattice has walls: lines between its cells, or cells that are blocks."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.lattice.cells import Cells
from derender.vision.lattice.spacing import Spacing

LEAST_CONTRAST = 50.0  # RGB distance of a wall from the floor
THIN_PX = 2.5  # under this, a wall's ink is shared among pixels, and is summed across it
HUE_SLACK, HUE_PRICE = 0.08, 2.5  # ink of another hue than the walls' is a marker or a drawn path
WALL, OPEN = 0.56, 0.44  # of a usual wall's strength: over the first it is one, and under the second a pale line
LEAST_LIGHT = 175  # levels: walls or floor are pale, or else a grid of coloured cells has made a maze by chance
BLOCKS_A_CELL = (2, 3, 4, 5)  # a wall is one block wide, and a corridor the rest
BLOCKS_SHARE = 0.9  # of the places where a maze of blocks always has a post, or always a cell


@dataclass(frozen=True, eq=False)
class Walls:
    """`strengths` are (rows, columns + 1, samples) for upright walls, and the same of the transposed maze."""

    cells: Cells
    strengths: tuple[Array, Array]
    floor: Array  # (rows, columns, 3), as the light falls
    colour: Array
    blocked: Array
    covered: tuple[Array, ...] = ()  # where ink of another hue lies over the place of a thin wall

    def standing(self, axis: int) -> Array:
        return np.asarray(np.median(self.strengths[axis], axis=2) > (WALL + OPEN) / 2)

    def unsure(self, axis: int, standing: Array) -> Array:
        """Where the picture does not bear out these walls: a faint or broken one, or a gap that is mostly shut."""
        ordered = np.sort(self.strengths[axis], axis=2)
        broken = (ordered[..., 1] < WALL) | (ordered[..., 0] < OPEN / 2)
        return np.where(standing, broken, ordered[..., 2] > OPEN)


def walls_of_lines(cells: Cells) -> Iterator[Walls]:
    """Blocks that alternate with cells are thick walls on a coarser lattice."""
    coarse = next(filter(None, (_coarser(cells, step) for step in BLOCKS_A_CELL)), None)
    for own in filter(None, (coarse, cells)):
        if min(own.shape) > 1 and (walls := _lines(own)):
            yield _coarsest(walls)


def _coarsest(walls: Walls) -> Walls:
    """A drawn path or pale lines make edges of their own, and so a finer lattice than the walls need."""
    cells = walls.cells
    step = math.gcd(
        *cells.shape, *(k for axis in (0, 1) for k in np.flatnonzero(walls.standing(axis).any(axis=0)).tolist())
    )
    if step == 1 or min(cells.shape) < 2 * step:
        return walls
    across, down = (replace(one, pitch=one.pitch * step, count=one.count // step) for one in (cells.across, cells.down))
    return _lines(Cells(cells.view, across, down)) or walls


def _usual(colours: Array) -> Array:
    """The floor's colour. Markers and a drawn path may fill most cells, so greys count first."""
    colours = colours.reshape(-1, 3)
    neutral = np.ptp(colours, axis=1) < LEAST_CONTRAST
    return np.asarray(np.median(colours[neutral] if neutral.mean() > 0.15 else colours, axis=0))


def _floor(cells: Cells) -> Array:
    floor = np.broadcast_to(_usual(cells.colours), cells.colours.shape)
    if cells.view.grain.noise and min(cells.shape) > 4:
        bare = np.abs(cells.colours - floor).max(axis=2, keepdims=True) < LEAST_CONTRAST
        return cv2.medianBlur(np.where(bare, cells.colours, floor), 5)
    return floor


def _lines(cells: Cells) -> Walls | None:
    floor, offsets = _floor(cells), []
    if np.mean(np.abs(cells.colours - floor).max(axis=2) < LEAST_CONTRAST) < 0.15:
        return None
    for axis, own in enumerate((floor, floor.swapaxes(0, 1))):
        offsets.append(
            cells.between(cells.view.pixels, axis) - np.concatenate([own, own[:, -1:]], axis=1)[:, :, None, None]
        )
    rim = np.concatenate([_farthest(one[:, [0, -1], 2]) for one in offsets])
    wall = np.median(rim, axis=0)
    if np.linalg.norm(wall) < LEAST_CONTRAST:
        return None
    thin = max(cells.across.thickness, cells.down.thickness) < THIN_PX and cells.across.pitch > 2 * THIN_PX
    (upright, level), covered = zip(*(_strength(one, wall, thin) for one in offsets), strict=True)
    inner = np.concatenate([one[:, 1:-1].mean(axis=2).ravel() for one in (upright, level)])
    outer = float(np.median(np.concatenate([one[:, [0, -1]].ravel() for one in (upright, level)])))
    # The outer wall is often the heavier, so the inner ones set their own measure if they are not just pale lines.
    heavy = inner[inner > 0.4 * min(outer, 1)]
    usual = max(min(float(np.median(heavy)) if len(heavy) > 0.1 * len(inner) else outer, outer), 0.1)
    return Walls(
        cells,
        (upright / usual, level / usual),
        floor,
        wall + floor.mean(axis=(0, 1)),
        np.zeros(cells.shape, bool),
        covered if thin else (),
    )


def _farthest(cuts: Array) -> Array:
    """(..., across, 3) offsets from the floor, to (N, 3): the greatest in each cut."""
    flat = cuts.reshape(-1, *cuts.shape[-2:])
    return np.asarray(flat[np.arange(len(flat)), (flat**2).sum(axis=2).argmax(axis=1)])


def _strength(offsets: Array, wall: Array, thin: bool) -> tuple[Array, Array]:
    """How much wall there is at each sample, and whether another ink lies on most of a wall's samples."""
    length = float(np.linalg.norm(wall))
    along = offsets @ (wall / length**2).astype(np.float32)
    aside = np.sqrt((np.einsum("...k,...k", offsets, offsets) / length**2 - along**2).clip(0))
    ink = (along - HUE_PRICE * (aside - HUE_SLACK).clip(0)).clip(0)
    covered = np.count_nonzero(aside[..., aside.shape[3] // 2] > 3 * HUE_SLACK, axis=2) > 3
    return np.minimum(ink.sum(axis=3), 2 * ink.max(axis=3)).clip(0, 1.1) if thin else ink.max(axis=3), covered


def _coarser(cells: Cells, step: int) -> Cells | None:
    if min(cells.shape) <= 2 * step or any(count % step != 1 for count in cells.shape):
        return None
    posts, rooms = cells.colours[::step, ::step].reshape(-1, 3), cells.colours[1::step, 1::step].reshape(-1, 3)
    gap = _usual(rooms) - np.median(posts, axis=0)
    if np.linalg.norm(gap) < LEAST_CONTRAST:
        return None
    if np.mean(np.abs((posts - np.median(posts, axis=0)) @ gap) < 0.3 * gap @ gap) < BLOCKS_SHARE:
        return None
    across, down = (
        Spacing(s.start + s.pitch / 2, step * s.pitch, s.count // step, s.pitch, s.pitch / 2 + s.reach)
        for s in (cells.across, cells.down)
    )
    return Cells(cells.view, across, down)


def walls_of_blocks(cells: Cells) -> Walls | None:
    """Dark cells among light ones."""
    darkest, lightest = cells.colours.max(axis=2), cells.colours.min(axis=2)
    light = lightest > 0.8 * np.quantile(lightest, 0.9)
    blocked = (darkest < 0.62 * np.quantile(lightest, 0.9)) & ~light
    if not blocked.any() or lightest.max() < LEAST_LIGHT or min(cells.shape) < 3 or np.mean(blocked | light) < 0.6:
        return None
    colour = np.median(cells.colours[blocked], axis=0)
    blocked &= np.linalg.norm(cells.colours - colour, axis=2) < LEAST_CONTRAST
    floor = np.where(blocked[..., None], colour, np.median(cells.colours[light], axis=0))
    upright, level = (np.zeros((a, b + 1, 3)) for a, b in (cells.shape, cells.shape[::-1]))
    upright[:, [0, -1]] = level[:, [0, -1]] = 1
    return Walls(cells, (upright, level), floor.astype(np.float32), colour, blocked)
