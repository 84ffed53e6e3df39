"""A picture without what its document crops away or covers."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from derender.scene.base import Array, Box, Problem
from derender.sources.occlusion import FLAT_LEVELS, unoccluded, window
from derender.sources.office.geometry import SQUARE, Region, mapped, upright
from derender.sources.office.stacking import Shown
from derender.sources.picture import Picture

ROWS_AT_ONCE = 256  # whose pixels are tested against a region, which bounds the memory that this takes


def cut_to(picture: Picture, crop: Box, shown: Shown) -> Picture:
    """The rest is painted over, so that no view or export can show it. Coordinates stay the whole picture's.

    `crop` is in shares of the picture, and `shown` in shares of the crop.
    """
    (width, height), (x0, y0, x1, y1) = picture.size, crop
    to_pixels = upright(x0 * width, y0 * height, (x1 - x0) * width, (y1 - y0) * height)
    whole = shapely.box(0, 0, width, height)
    outline, region = (mapped(one, to_pixels) & whole for one in (shown.outline or SQUARE, shown.region))
    if region.area > whole.area - 1:
        return picture
    box: Box = (0, 0, width, height) if outline.is_empty else outline.bounds
    kept = _mask(region, width, height)
    pixels = np.full_like(picture.pixels, picture.background or 255)
    pixels[kept] = picture.pixels[kept]
    problems, vector = picture.problems, picture.vector and picture.vector.clipped(box)
    if (
        len(covered := picture.pixels[_mask(outline - region, width, height)])
        and np.ptp(covered, axis=0).max() > FLAT_LEVELS
    ):
        message = "A shape in the document hides part of this picture, so marks may be missing or cut short."
        problems += (Problem(code="covered", message=message, box=(outline - region).bounds),)
    if vector:
        texts = (
            one for one in vector.texts if shapely.intersects_xy(region, np.array(one.characters).reshape(-1, 2)).all()
        )
        vector = unoccluded(replace(vector, texts=tuple(texts)), pixels, box, picture.background or (255, 255, 255))
    # An editor's source in the picture would tell what was cut away.
    return replace(picture, pixels=pixels, box=box, vector=vector, problems=problems, embedded=None)


def _mask(region: Region, width: int, height: int) -> Array:
    """The pixels whose middles are in the region."""
    mask = np.zeros((height, width), bool)
    if region.is_empty:
        return mask
    rows, columns = window(region.bounds, 0)
    if region.envelope.area - region.area < 1:
        mask[rows, columns] = True
        return mask
    shapely.prepare(region)
    ys, xs = np.arange(height)[rows], np.arange(width)[columns]
    for start in range(0, len(ys), ROWS_AT_ONCE):
        band = ys[start : start + ROWS_AT_ONCE]
        mask[band, columns] = shapely.intersects_xy(region, xs[None, :] + 0.5, band[:, None] + 0.5)
    return mask
