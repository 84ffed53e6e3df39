"""The nodes of a diagram, as patches of its map."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from derender.scene.base import Array
from derender.vision.diagram.areas import Area
from derender.vision.diagram.cells import shredded_tables
from derender.vision.diagram.classes import RIM_PX, SHAPES, SYMBOLS
from derender.vision.diagram.labels import Label
from derender.vision.diagram.maps import Maps, likeliest, points_of
from derender.vision.diagram.solids import WAYS, dots_on_lines
from derender.vision.fit.geometry import as_xy, convex_hull, resample
from derender.vision.pixels import Window, components, contrast, frame_of, lookup, square

LEAST_AREA_PX = 30  # a state machine's first dot is the smallest node
LARGE_PX = 120  # the side from which the network may not see all of a node
FAINTEST = 10  # levels between a node and its background
RAGGED = 0.9  # the solidity under which a patch is no whole node
OUTLINE_LEVELS = 60  # and between a box's outline and its fill
MOST_HOLDERS = 200  # only the largest nodes are searched for scraps
SEAM_PX = 3  # between two faces of one node
EDGES_OWN = 0.65  # the probability from which a text is an edge's, though it lies on a patch
NODES_OWN = 0.4  # and that from which the text in a bare rectangle is a node's
ROUND = ("circle", "double_circle", "thick_circle", "dot", "bullseye")


@dataclass(frozen=True, eq=False)
class Body:
    outline: Array  # convex
    shapes: dict[str, float]  # the probability of each
    symbol: str
    solidity: float  # the share of its outline that the map fills

    @cached_property
    def area(self) -> Area:
        return Area.around(self.outline)

    @property
    def shape(self) -> str:
        return likeliest(self.shapes)

    def beyond(self, point: complex) -> float:
        """How far the point lies outside. It is negative inside."""
        return -cv2.pointPolygonTest(as_xy(self.outline), (point.real, point.imag), True)


def find_bodies(maps: Maps, em: float) -> list[Body]:
    opened = cv2.morphologyEx(maps.masks["node"].view(np.uint8), cv2.MORPH_OPEN, square(1))
    bodies: list[Body] = []
    for table in shredded_tables(maps, em):
        opened[table.grown(2).within(frame_of(opened)).slices] = 0
        corners = Area(table.origin, complex(table.x1, table.y1)).grown(RIM_PX).corners
        bodies.append(Body(corners, surely("table"), "none", 1))
    labels, windows, areas = components(opened.view(bool))
    for index in np.argsort(-areas, kind="stable")[: np.count_nonzero(areas >= LEAST_AREA_PX)].tolist():
        large = max(windows[index].shape) > LARGE_PX
        window = windows[index].grown(LARGE_PX if large else 1).within(frame_of(labels))
        mask = labels[window.slices] == index + 1
        for part in _parted(_refilled(maps, mask, window) if large else mask):
            for body in _with_events(maps, part, window):
                if not any(_is_scrap(body, other) for other in bodies[:MOST_HOLDERS]):
                    bodies += _boxes_in(maps, body, em) or _as_drawn(maps, body)
    bodies = _with_lids(bodies, maps, em)
    for centre, radius in dots_on_lines(maps, em):
        if all(body.area.beyond(centre) > radius + em for body in bodies):
            bodies.append(Body(centre + (radius + 1) * WAYS, surely("dot"), "none", 1))
    return bodies


def off_labels(bodies: list[Body], labels: list[Label], em: float) -> list[Body]:
    """Without the plates behind edges' labels, and patches that cover only a part of some writing."""
    boxes = np.array([label.area for label in labels], complex).reshape(-1, 2)

    def is_plate(body: Body) -> bool:
        near = body.area.grown(0.3 * em)
        low, high = near.high - boxes[:, 0], boxes[:, 1] - near.low
        own = [labels[k] for k in np.flatnonzero(np.min([low.real, low.imag, high.real, high.imag], axis=0) > 0)]
        if not own or not Area.joining(label.area for label in own).grown(em).holds(body.area):
            return False
        edges = all(label.roles["edge"] > EDGES_OWN for label in own)
        is_scrap = min(body.area.width, body.area.height) < 1.5 * em and body.shape not in ROUND
        if is_scrap or body.shape == "text":
            return edges or not any(near.grown(0.3 * em).holds(label.area) for label in own)
        return edges and body.shape in ("rectangle", "rounded")

    return [body for body in bodies if not is_plate(body)]


def is_outline(rectangle: Area, body: Body, em: float) -> bool:
    """Whether the rectangle is the body's own border, or lies within it."""
    return body.area.holds(rectangle, 0.8 * em)


def with_rectangles(bodies: list[Body], rectangles: Sequence[Area], labels: Sequence[Label], em: float) -> list[Body]:
    """A rectangle with writing in it, and no other node, is a node of which the map has a part or nothing."""
    for area in rectangles:
        own = [label for label in labels if area.holds(label.area, 2)]
        held = [body for body in bodies if body.area.gap(area) < -SEAM_PX]
        if any(is_outline(area, body, em) for body in held):
            continue
        smears = [body for body in held if _is_smear(body, area, own, em)]
        bodies, held = ([body for body in each if body not in smears] for each in (bodies, held))
        if not own:
            continue
        nested = any(other != area and area.holds(other) for other in rectangles)
        is_named = np.mean([label.roles["node"] for label in own]) > NODES_OWN
        wholes = [body for body in held if body.solidity > RAGGED and any(body.area.holds(one.area) for one in own)]
        if is_named and not nested and len(wholes) < 2 and all(_is_slice(body, area, em) for body in held):
            shapes = held[0].shapes if held and held[0].shape == "rounded" else surely("rectangle")
            bodies = [*(body for body in bodies if body not in held), Body(area.grown(1).corners, shapes, "none", 1)]
    return bodies


def _is_smear(body: Body, area: Area, labels: Sequence[Label], em: float) -> bool:
    """Whether it is a blank patch of no clear shape, that the map has spread along the inside of the rectangle."""
    touching = area.holds(body.area, 0.5 * em) and not area.grown(-0.3 * em).holds(body.area)
    blank = not any(body.area.holds(label.area, 2) for label in labels)
    return touching and blank and (body.solidity < RAGGED or max(body.shapes.values()) < 0.5)


def _is_slice(body: Body, of: Area, em: float) -> bool:
    """Whether it lies in the rectangle, and has no outline or reaches from one side to the other."""
    through = min(of.width - body.area.width, of.height - body.area.height) < 0.5 * em
    return of.holds(body.area, 0.5 * em) and (through or body.shape == "text" or body.solidity < RAGGED)


def _with_lids(bodies: list[Body], maps: Maps, em: float) -> list[Body]:
    """A cylinder's lid, a person's head and a block's sides are blank patches of their own. The largest come first."""
    kept: list[Body] = []
    for body in bodies:
        window = Window.around(body.outline, 0).within(frame_of(maps.pixels))
        blank = not maps.masks["text"][window.slices].any()
        for index, other in enumerate(kept[:MOST_HOLDERS] if blank else ()):
            if other.area.gap(body.area) < SEAM_PX and (whole := _lidded(other, body, em)):
                kept[index] = whole
                break
        else:
            kept.append(body)
    return kept


def _lidded(body: Body, lid: Body, em: float) -> Body | None:
    outline = convex_hull(np.concatenate([body.outline, lid.outline]))
    whole, own, added = (cv2.contourArea(as_xy(each)) for each in (outline, body.outline, lid.outline))
    short, long = sorted((lid.area.width, lid.area.height))
    flush = max(abs((a - b).real) for a, b in zip(body.area, lid.area, strict=True)) <= SEAM_PX + 1
    above = lid.area.low.imag < body.area.low.imag and lid.area.height < 0.8 * lid.area.width
    if flush and above and lid.shape in (*ROUND, "ellipse") and whole < 1.15 * (own + added):
        return Body(outline, surely("cylinder"), "none", 1)
    rise = (body.area.centre - lid.area.centre).imag - body.area.height / 2
    centred = abs((lid.area.centre - body.area.centre).real) < 0.3 * em
    if centred and lid.shape in (*ROUND, "ellipse") and body.shape in ("rounded", "stadium") and rise > 0.25 * long:
        return Body(outline, surely("actor"), "none", 1) if lid.area.width > 0.3 * body.area.width else None
    return replace(body, outline=outline) if short < em and long > 2 * short and whole - own < 3 * added else None


def _boxes_in(maps: Maps, body: Body, em: float) -> list[Body]:
    """Boxes that stand close together run into one patch. Each has an outline of its own, with writing in it."""
    if body.area.height < 3 * em or body.shape == "icon":
        return []
    window = Window.around(body.outline, 4).within(frame_of(maps.pixels))
    ink, written = (
        (maps.ranges[window.slices] > OUTLINE_LEVELS).view(np.uint8),
        maps.masks["text"][window.slices],
    )
    contours, tree = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    boxes: dict[int, list[Window]] = {}  # the insides of each outline
    for contour, links in zip(contours, tree[0] if contours else [], strict=True):
        x, y, width, height = cv2.boundingRect(contour)
        inside = Window(x, y, x + width, y + height)
        if (
            links[3] >= 0
            and height > em
            and cv2.contourArea(contour) > 0.8 * width * height
            and written[inside.slices].any()
        ):
            boxes.setdefault(int(links[3]), []).append(inside)
    insides = [one for own in boxes.values() for one in own]
    held = sum(int(np.count_nonzero(written[one.slices])) for one in insides)
    if len(boxes) < 2 or len(insides) > len(boxes) or not 0.95 < held / np.count_nonzero(written) <= 1:
        return []
    areas = (Area(one.origin + window.origin, complex(one.x1, one.y1) + window.origin) for one in insides)
    return [Body(area.grown(RIM_PX).corners, surely("rectangle"), "none", 1) for area in areas]


def _as_drawn(maps: Maps, body: Body) -> list[Body]:
    """With no outline in the picture itself, it is bare text, or nothing."""
    window = Window.around(body.outline, 4).within(frame_of(maps.pixels))
    border = resample(np.append(body.outline, body.outline[0]), 2)[0] - window.origin
    if (
        body.shape in ("actor", "bracket", "icon")
        or (lookup(contrast(maps.pixels[window.slices], 2), border, 0) > FAINTEST).mean() > 0.6
    ):
        return [body]
    return [replace(body, shapes=surely("text"))] if maps.masks["text"][window.slices].any() else []


def surely(wanted: str) -> dict[str, float]:
    return {shape: float(shape == wanted) for shape in SHAPES}


def _refilled(maps: Maps, mask: Array, window: Window) -> Array:
    """A node may be wider than the network can see. If it is one flat colour, that says where it ends."""
    pixels = maps.pixels[window.slices]
    colour = np.median(pixels[::4, ::4][mask[::4, ::4]], axis=0)
    alike = cv2.inRange(pixels, colour - FAINTEST / 2, colour + FAINTEST / 2)
    labels = cv2.connectedComponents(alike, connectivity=4)[1]
    inside = labels == 1 + np.bincount(labels[mask], minlength=2)[1:].argmax()
    if not inside.any():
        return mask
    filled = cv2.fillConvexPoly(np.zeros_like(alike), _hull(inside), 1).view(bool)
    both, own, new = (np.count_nonzero(each) for each in (filled & mask, mask, filled))
    convex = np.count_nonzero(filled & ~mask & (alike == 0)) < 0.02 * new
    return (
        filled
        if convex and both > 0.85 * own and (1.02 * both < new or 1.02 * both < own) and new < 1.4 * both
        else mask
    )


def _hull(mask: Array) -> Array:
    """(N, 1, 2): the convex hull of a mask that is not empty."""
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return np.asarray(cv2.convexHull(np.concatenate(contours)))


def _is_scrap(body: Body, of: Body) -> bool:
    """An event may lie on a task, but nothing in an icon is a node."""
    if body.shape in ROUND and of.shape != "icon":
        return False
    return of.area.holds(body.area, 2) and of.beyond(body.area.centre) < 0


def _parted(mask: Array) -> list[Array]:
    """A patch that is far from convex is several nodes that touch, if wearing it down leaves several."""
    if np.count_nonzero(mask) > 0.97 * cv2.contourArea(_hull(mask)):
        return [mask]
    depth = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
    for level in range(2, min(int(depth.max()), 14)):
        labels, _, areas = components(depth > level)
        cores = [labels == k + 1 for k in np.flatnonzero(areas >= LEAST_AREA_PX)]
        if len(cores) > 1 and min(depth[core].max() for core in cores) > 1.5 * level + 2:
            nearest = np.argmin(
                [cv2.distanceTransform((~core).view(np.uint8), cv2.DIST_L2, 3) for core in cores], axis=0
            )
            return [mask & (nearest == k) for k in range(len(cores))]
    return [mask]


def _with_events(maps: Maps, mask: Array, window: Window) -> list[Body]:
    """A box, and the discs that sit on its border and bulge from it."""
    whole = _body(maps, mask, window)
    if whole.solidity > 0.985 or whole.shapes["rounded"] + whole.shapes["rectangle"] < 0.5:
        return [whole]
    box = np.outer(*(counts > 0.55 * np.median(counts[counts > 0]) for counts in (mask.sum(axis=1), mask.sum(axis=0))))
    task, (labels, windows, areas) = _body(maps, mask & box, window), components(mask & ~box)
    events = []
    for index, bulge in enumerate(windows):
        depth, width = sorted(bulge.shape)
        if depth > 5 and 1.1 < width / depth < 3.2 and 0.6 < areas[index] / (width * depth) < 0.9:
            points = points_of(labels[bulge.slices] == index + 1, bulge) + window.origin
            middle, level = Area.around(points).centre, bulge.shape[1] == width
            inwards = (1j if level else 1) * np.sign(((task.area.centre - middle) / (1j if level else 1)).real)
            ring = (
                middle + inwards * (width - depth) / 2 + (width / 2 + RIM_PX) * np.exp(2j * np.pi * np.arange(24) / 24)
            )
            events.append(Body(ring, surely("double_circle"), likeliest(maps.probabilities(SYMBOLS, points)), 1))
    return [task, *events] if events else [whole]


def _body(maps: Maps, mask: Array, window: Window) -> Body:
    points = points_of(mask, window)
    corners = _hull(mask)[:, 0] @ np.array([1, 1j])
    rim = (RIM_PX + 0.5) * np.exp(0.25j * np.pi * np.arange(8))
    outline = convex_hull((corners[:, None] + rim).ravel()) + window.origin + (0.5 + 0.5j)
    solidity = np.count_nonzero(mask) / max(1.0, cv2.contourArea(as_xy(corners)))
    return Body(
        outline,
        maps.probabilities(SHAPES, points),
        likeliest(maps.probabilities(SYMBOLS, points)),
        min(1.0, float(solidity)),
    )
