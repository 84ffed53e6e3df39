"""SVG for figures of cells, drawn where they lie in their picture."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from derender.draw.svg import element, hex_colour, scene_to_svg
from derender.scene.base import Array, Box, Colour
from derender.scene.lattice import Placed
from derender.scene.model import Scene


def layered_svg(scene: Scene, size: tuple[int, int], under: Iterable[str] = (), over: Iterable[str] = ()) -> str:
    """The scene, with elements between its background and its shapes, and on top of all."""
    head, background, *rest, tail = scene_to_svg(scene, size).splitlines()
    return "\n".join([head, background, *under, *rest, *over, tail]) + "\n"


def patches(place: Placed, boxes: Iterable[Box] | Array, fill: Colour) -> str:
    """One path that fills these boxes, which are in shares of the figure."""
    corners = np.array(list(boxes), float).reshape(-1, 4)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    quads = place.to_picture(corners).round(2).tolist()
    data = "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in quad) + "Z" for quad in quads)
    return element("path", {"d": data, "fill": hex_colour(fill), "shape-rendering": "crispEdges"})


def cell_patches(place: Placed, chosen: Array, fill: Colour) -> str:
    """The true cells of a (rows, columns) array, with each run along a row as one box."""
    rows, columns = chosen.shape
    changes = np.argwhere(np.diff(chosen, axis=1, prepend=False, append=False)).reshape(-1, 4)
    return patches(place, (changes[:, [1, 0, 3, 2]] + (0, 0, 0, 1)) / (columns, rows, columns, rows), fill)
