"""From a chosen reading of filled ink to painted shapes."""

from __future__ import annotations

import math

import numpy as np

from derender.scene.base import Array, Colour
from derender.scene.colours import as_colour
from derender.scene.outline import as_complex, as_point, as_points
from derender.scene.shapes import Circle, Line, Polygon, Region, Shape
from derender.vision.blobs import Blob, Blobs
from derender.vision.fills.boundary import edge_loops
from derender.vision.fills.read import Choice
from derender.vision.fit.geometry import signed_area, thinned
from derender.vision.fit.splines import fit_spline
from derender.vision.parts import ROUGH_ERROR_PX, Part
from derender.vision.pixels import Window, median_colour, quantile

BAR_RATIO, BAR_WIDTH_PX = 5.0, 8.0  # a rectangle longer and thinner than this is a segment


def fill_colour(blobs: Blobs, blob: Blob) -> Colour:
    """The layer's colour, unless the blob's own deepest pixels say otherwise."""
    pixels = blobs.layers.pixels[blob.window.slices]
    depth = blob.depth + blobs.layers.share[blob.window.slices] / np.float32(255)
    deepest = thinned(np.flatnonzero(depth >= min(4, quantile(depth[blob.mask], 0.8))), 100)
    return as_colour(median_colour(pixels[np.divmod(deepest, depth.shape[1])]))


def fill_parts(choice: Choice) -> list[Part]:
    patch, option = choice.patch, choice.chosen
    colour = fill_colour(patch.blobs, max(patch.members, key=lambda blob: blob.area))
    paint: dict[str, object] = (
        {"stroke": colour, "line_width": round(option.line_width, 2)} if option.line_width else {"fill": colour}
    )
    paint["error"] = ROUGH_ERROR_PX if option.rough else round(patch.targets.error, 3)
    return [
        Part(_thin_bar_as_line(fit.shape.model_copy(update=paint)), (patch.layer,), fit.price) for fit in option.fits
    ]


def _thin_bar_as_line(shape: Shape) -> Shape:
    if not isinstance(shape, Polygon) or shape.type != "rectangle" or shape.fill is None:
        return shape
    corners = as_complex(shape.vertices)
    if abs(corners[1] - corners[0]) < abs(corners[2] - corners[1]):
        corners = np.roll(corners, -1)
    length, width = abs(corners[1] - corners[0]), abs(corners[2] - corners[1])
    rounded = shape.corner_radius > 0.4 * width
    if length <= BAR_RATIO * width or width >= BAR_WIDTH_PX:
        return shape
    ends = np.array([corners[3] + corners[0], corners[1] + corners[2]]) / 2
    ends += np.array([1, -1]) * (ends[1] - ends[0]) / length * width / 2 * rounded
    return Line(
        type="segment",
        vertices=as_points(sorted(ends, key=lambda end: end.real + 0.05 * end.imag)),
        stroke=shape.fill,
        line_width=round(width, 2),
        cap="round" if rounded else "butt",
        error=shape.error,
    )


def dot_part(blobs: Blobs, blob: Blob) -> Part:
    """A mark of a few pixels has a place and a size, but no shape to speak of."""
    coverage, window = blobs.coverage([blob], 1)
    ys, xs = np.indices(coverage.shape)
    mass = float(coverage.sum())
    centre = complex(((xs + 1j * ys) * coverage).sum()) / max(mass, 1e-6) + window.origin + (0.5 + 0.5j)
    radius = round(math.sqrt(mass / math.pi), 2)
    return Part(
        Circle(center=as_point(centre), radius=radius, fill=blobs.layers.colour(blob.layer), error=0.5),
        (blob.layer,),
        3,
    )


def free_region(coverage: Array, window: Window, colour: Colour, error: float) -> Region | None:
    """The free outline of where coverage passes one half."""
    slack = 0.2 + 1.6 * error
    loops = [points + window.origin for points, _ in edge_loops(coverage) if abs(signed_area(points)) > 1]
    if not loops:
        return None
    return Region(outlines=tuple(fit_spline(loop, True, slack) for loop in loops), fill=colour, error=round(slack, 3))
