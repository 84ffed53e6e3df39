"""Telling a simple shape from a letter."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from derender.scene.shapes import Polygon
from derender.vision.blobs import Blob
from derender.vision.fills.read import Fills

PLAIN_PRICE = 9.5  # any template or four-sided figure costs less
PIERCED_AREA_PX = 600  # in smaller print, a bold D or O is all but a rectangle


def plain_test(fills: Fills) -> Callable[[Blob], bool]:
    """A test of whether a blob is exactly one simple shape, filled, outlined or pierced by a hole."""

    @cache
    def is_plain(blob: Blob) -> bool:
        patch = fills.patch(blob)
        if patch is None:
            return False
        exact = [option for option in patch.options if option.exact and option.fits[0].price < PLAIN_PRICE]
        if not exact:
            return False
        # An O is an ellipse with a hole, but no large letter is a polygon with one.
        pierced = isinstance(exact[0].fits[0].shape, Polygon) and len(patch.holes) == 1 and blob.area > PIERCED_AREA_PX
        return not patch.open_holes or pierced or patch.as_outline(exact[0]) is not None

    return is_plain
