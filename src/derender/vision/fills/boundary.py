"""The sub-pixel boundary of a patch of ink, and what lies across it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import contourpy
import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.blobs import NO_BLOB, Blob, Blobs, mask_of
from derender.vision.fit.geometry import following, signed_area, unit
from derender.vision.fit.pieces import Piece, cut
from derender.vision.pixels import Window, lookup, median, one_of, runs

BEYOND = -2  # across the picture's edge
_SADDLE = np.kron([[1, -1], [-1, 1]], np.ones((2, 2))).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Loop:
    """A closed row of edge points with the ink to its right: clockwise on screen, or anticlockwise round a hole."""

    points: Array
    across: Array  # the blob on the other side of each point, or NO_BLOB or BEYOND
    soft: Array  # whether what is across may lie over the ink, so that the edge may be its edge
    error: float

    @cached_property
    def area(self) -> float:
        return signed_area(self.points)

    @cached_property
    def pieces(self) -> list[Piece]:
        return cut(self.points, True, self.error)

    @cached_property
    def firm_pieces(self) -> list[Piece]:
        """The pieces of the stretches that are surely the ink's own edge."""
        if not self.soft.any():
            return self.pieces
        order = following(np.arange(len(self.soft)), int(self.soft.argmax()))
        stretches = [order[start:stop] for start, stop in runs(~self.soft[order]) if stop - start > 2]
        return [
            Piece(piece.points, rows[piece.rows], piece.straight)
            for rows in stretches
            for piece in cut(self.points[rows], False, self.error)
        ]


def edge_loops(coverage: Array) -> list[tuple[Array, Array]]:
    """Where coverage passes one half: each loop's points, and the centre of the pixel just outside each.

    `coverage` must be 0 within two pixels of its edge.
    """
    return [_sharpened(coverage, np.asarray(line)[:-1]) for line in _marching_squares(coverage).lines(0.499)]


def _marching_squares(image: Array) -> contourpy.ContourGenerator:
    """As `contourpy.contour_generator`, whose search for values to mask takes longer than the contours do."""
    places: Array = np.indices(image.shape, np.float64)
    return contourpy.SerialContourGenerator(
        places[1],
        places[0],
        image,
        None,  # type: ignore[arg-type]  # no mask
        corner_mask=False,
        line_type=contourpy.LineType.Separate,
        fill_type=contourpy.FillType.OuterOffset,
        quad_as_tri=False,
        z_interp=contourpy.ZInterp.Linear,
    )


def _sharpened(coverage: Array, xy: Array) -> tuple[Array, Array]:
    """Interpolating between two pixels is off by up to 0.09 px; the sum of coverage across an edge is exact."""
    points = xy[:, 0] + 1j * xy[:, 1]
    in_row = np.abs(xy[:, 1] - np.rint(xy[:, 1])) < np.abs(xy[:, 0] - np.rint(xy[:, 0]))
    axis = np.where(in_row, 1, 1j)
    low = np.floor(xy + np.where(in_row[:, None], [0, 0.5], [0.5, 0])).astype(np.intp)
    stride = np.where(in_row, 1, coverage.shape[1])
    at = low[:, 1] * coverage.shape[1] + low[:, 0]
    a, b, c, d = coverage.take(at + np.arange(-1, 3)[:, None] * stride, mode="clip")
    falls = b > c
    deep, inner, outer, far = np.where(falls, [a, b, c, d], [d, c, b, a])
    outward = np.where(falls, axis, -axis)
    inside = low[:, 0] + 1j * low[:, 1] + np.where(falls, 0, axis)
    # Outer pixels count only where the edge runs on into them, and not where another edge begins.
    reach = inner + outer - 0.5 + np.where(deep >= inner, deep - 1, 0) + np.where(far <= outer, far, 0)
    along = (following(points) - following(points, -1)) * outward.conj()
    head_on = (np.abs(along.imag) >= np.abs(along.real)) & (deep > 0.85) & (far < 0.15)
    points = np.where(head_on, inside + outward * reach, points)
    return points + (0.5 + 0.5j), inside + outward + (0.5 + 0.5j)


def normalised(coverage: Array, mask: Array) -> Array:
    """Coverage that passes one half at the edge of `mask`, where three colours meet and none has half a pixel."""
    return np.where(mask, np.maximum(coverage, 0.51), np.minimum(coverage, 0.49))


def blob_loops(blobs: Blobs, blob: Blob) -> list[Loop]:
    coverage, window = blobs.coverage([blob])
    mask = mask_of([blob], window)
    # The pale ridge of a sharp tip belongs to the blob, yet its edge is where coverage says.
    weak = mask & (coverage < 0.5)
    if np.count_nonzero(weak) < 0.3 * blob.area:
        mask &= (coverage >= 0.4) | (coverage.max() < 0.5)
    # Likewise the ridge of a narrow gap belongs to the background, though the blob may have most of it.
    mask |= coverage > 0.5
    return loops_of(blobs, _parted(normalised(coverage, mask), mask), window, [blob])


def _parted(coverage: Array, mask: Array) -> Array:
    """Where two solid corners touch at a point, as a chessboard's squares do, the edge passes between them."""
    if not (
        (mask[:-1, :-1] == mask[1:, 1:]) & (mask[:-1, 1:] == mask[1:, :-1]) & (mask[1:, 1:] != mask[1:, :-1])
    ).any():
        return coverage
    for sign, column in ((1, 0), (-1, -1)):
        found = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_HITMISS, sign * _SADDLE)
        ys, xs = np.nonzero(found)
        coverage[ys, xs + column] = np.maximum(0.51, coverage[ys, xs + column] - 0.02)
    return coverage


def loops_of(blobs: Blobs, coverage: Array, window: Window, members: Sequence[Blob]) -> list[Loop]:
    """The boundary of ink that belongs to `members`, the largest loop first."""
    beneath = [NO_BLOB, *{member.parent.index for member in members if member.parent}]
    own = [member.index for member in members]
    loops = []
    for points, outside in edge_loops(coverage):
        across = lookup(blobs.index, outside + window.origin, BEYOND)
        soft = ~one_of(across, beneath)
        if soft.any():
            mine = one_of(across, own)
            # Across a pale tip is the blob itself; across a cut through its ink is its full colour.
            soft[mine] = lookup(blobs.layers.share, outside[mine] + window.origin, 0) > 127
            soft &= lookup(blobs.layers.label, outside + window.origin, -1) != blobs.layers.background
        loops.append(Loop(points + window.origin, across, soft, _error(points, blobs.layers.error)))
    loops.sort(key=lambda loop: -abs(loop.area))
    return loops[:1] + [loop for loop in loops[1:] if not 0 <= loop.area < 2]  # the last pixel of a tip may stand apart


def _error(points: Array, least: float) -> float:
    """The picture's own error, or more where this edge is ragged: how far points stand from a smooth curve."""
    if len(points) < 48:
        return least
    near, far = (following(points, k) + following(points, -k) for k in (2, 4))
    heading = following(points, 3) - following(points, -3)
    wobble = ((points - (4 * near - far) / 6) * unit(heading).conj()).imag
    return max(least, min(0.5, median(np.abs(wobble))))
