"""What shows of each picture, chart and table, given the edge of its sheet and the shapes that lie over it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import cv2
import numpy as np
import shapely

from derender.scene.base import Array, Box
from derender.sources.limits import InputError
from derender.sources.markup import local_name
from derender.sources.office.attributes import child, children, reference, share, value, whole_number
from derender.sources.office.geometry import SQUARE, Region, mapped, outline_of, upright
from derender.sources.office.package import Package
from derender.sources.office.shown import crop_of
from derender.sources.raster import decoded_image, format_of

MOST_PAIRS = 2_000_000  # of a figure and a shape that may lie over it, on one sheet
# Through a fill that is any less opaque, a viewer can still make out what lies under it.
OPAQUE = 0.97
MASK_PX = 256  # the side at which a picture's opaque part is traced
FILLS = ("noFill", "solidFill", "gradFill", "pattFill", "blipFill", "grpFill")
NOTHING = shapely.Polygon()


class Layer(NamedTuple):
    """One shape of a sheet."""

    shape: Element
    placed: Array
    # By how much it may lie elsewhere, as a box about nought. Word places a shape only as it lays the text out.
    doubt: Box = (0, 0, 0, 0)

    @property
    def has_area(self) -> bool:
        return bool(1 < abs(np.linalg.det(self.placed)) < 1e30)


class Shown(NamedTuple):
    """In shares of a figure's frame."""

    outline: Region | None = SQUARE  # what its shape and its sheet's edge leave. None if its shape is not known
    covered: Region = NOTHING

    @property
    def region(self) -> Region:
        return (SQUARE if self.outline is None else self.outline).difference(self.covered)


class Stack:
    """The shapes of one sheet. `links` name the parts that hold its pictures."""

    def __init__(self, hidden: Collection[Element], package: Package, links: Mapping[str, str]) -> None:
        self._hidden, self._package, self._links, self._pairs = hidden, package, links, 0
        self._opaque: dict[Element, Region] = {}

    def shown(self, figure: Layer, above: Sequence[Layer], sheet: Region | None = None) -> Shown:
        self._pairs += len(above)
        if self._pairs > MOST_PAIRS:
            raise InputError("too_large", f"A sheet is past the limit of {MOST_PAIRS:,} pairs of a figure and a shape.")
        if not figure.has_area:
            return Shown(NOTHING)
        back, outline = np.linalg.inv(figure.placed), outline_of(figure.shape, _aspect(figure.placed))
        if sheet is not None:
            on_sheet = mapped(sheet, back)
            outline = None if outline is None and on_sheet.intersects(SQUARE) else (outline or SQUARE) & on_sheet
        near = (layer for layer in above if layer.shape not in self._hidden and _may_meet(layer, figure))
        covers = [shapely.make_valid(mapped(self._cover(layer), back)) for layer in near]
        return Shown(outline, shapely.union_all(covers) & SQUARE if covers else NOTHING)

    def _cover(self, layer: Layer) -> Region:
        """On the sheet: all that it may hide."""
        if layer.shape not in self._opaque:
            self._opaque[layer.shape] = self._opaque_part(layer)
        region, (x0, y0, x1, y1) = mapped(self._opaque[layer.shape], layer.placed), layer.doubt
        if not any(layer.doubt):
            return region
        moved = [mapped(region, upright(x, y, 1, 1)) for x in (x0, x1) for y in (y0, y1)]
        return shapely.GeometryCollection(moved).convex_hull

    def _opaque_part(self, layer: Layer) -> Region:
        """A shape whose geometry is not known here counts with its whole frame."""
        shape = layer.shape
        if abs(np.linalg.det(layer.placed)) < 1:
            return NOTHING
        outline = outline_of(shape, _aspect(layer.placed)) or SQUARE
        if _is_filled(shape):
            return outline
        if (blip := child(shape, "blipFill/blip")) is None:
            return NOTHING
        if any(share(fade.get("amt", "100%"), 100_000) < OPAQUE for fade in children(blip, "alphaModFix")):
            return NOTHING
        x0, y0, x1, y1 = crop_of(shape)
        if min(x1 - x0, y1 - y0) <= 0:
            return NOTHING
        return outline & mapped(self._traced(blip), np.linalg.inv(upright(x0, y0, x1 - x0, y1 - y0)))

    def _traced(self, blip: Element) -> Region:
        """Where a picture is opaque, in shares of it. All of one that cannot be opened may be."""
        try:
            data = self._package.read(self._links.get(reference(blip), ""))
            image = decoded_image(data) if format_of(data) else None
        except InputError:
            image = None
        if image is None or not image.has_transparency_data:
            return SQUARE
        mask = np.asarray(image.convert("RGBA").getchannel("A").resize((MASK_PX, MASK_PX))) >= 255 * OPAQUE
        contours, tree = cv2.findContours(mask.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        parts: tuple[list[Region], list[Region]] = [], []  # the outer contours, and the holes
        for contour, links in zip(contours, tree[0] if contours else (), strict=True):
            if len(contour) > 2:
                parts[bool(links[3] >= 0)].append(shapely.make_valid(shapely.Polygon(contour[:, 0] + 0.5)))
        opaque = shapely.union_all(parts[0]).difference(shapely.union_all(parts[1]))
        return mapped(opaque.buffer(1, join_style="mitre"), upright(0, 0, 1 / MASK_PX, 1 / MASK_PX))


def _aspect(placed: Array) -> float:
    return float(np.hypot(*placed[:2, 0]) / np.hypot(*placed[:2, 1]))


def _may_meet(layer: Layer, figure: Layer) -> bool:
    """By their bounds."""
    (a, b), (c, d) = (
        (one.placed[:2] @ (0.5, 0.5, 1), np.abs(one.placed[:2, :2]).sum(axis=1) / 2) for one in (layer, figure)
    )
    return bool((a - b + layer.doubt[:2] < c + d).all() and (a + b + layer.doubt[2:] > c - d).all())


def _is_filled(shape: Element) -> bool:
    """By its own format, or else by its style."""
    if local_name(shape.tag) == "cxnSp":
        return False
    fill = next((part for part in children(shape, "spPr/*") if local_name(part.tag) in FILLS), None)
    if fill is None:
        fill = child(shape, "style/fillRef")
        if shape.get("useBgFill") not in ("1", "true") and not whole_number(value(fill, "idx")):
            return False
    elif local_name(fill.tag) == "noFill":
        return False
    opacities = [share(value(alpha), 100_000) for alpha in children(fill, ".//alpha")]
    return min(opacities, default=1) >= OPAQUE
