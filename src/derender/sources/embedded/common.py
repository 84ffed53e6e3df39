"""What the parsers of diagram editors share."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import ImageColor

from derender.scene.base import Colour
from derender.scene.boxes import area
from derender.sources.embedded.model import Connector, Label, StoredDiagram, Vertex
from derender.sources.limits import InputError

MOST_SOURCE_BYTES = 50_000_000  # unpacked, of all its pages. Most of a large one is images
MOST_VERTICES, MOST_CONNECTORS, MOST_WAYPOINTS, LONGEST_LABEL = 5000, 5000, 200, 10_000
FARTHEST = 1e7  # units from the origin
COVERED = 0.9  # the share of a label or a shape under another, from which it does not show


def too_large(what: str) -> InputError:
    return InputError("too_large", f"The diagram is past the limit of {what}.")


def inflated(data: bytes, most: int = MOST_SOURCE_BYTES) -> bytes:
    """With zlib's header or, as draw.io writes it, without. Raises InputError."""
    for window in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        stream = zlib.decompressobj(window)
        try:
            unpacked = stream.decompress(data, max(most, 0) + 1)
        except zlib.error:
            continue
        if len(unpacked) > most:
            raise too_large(f"{MOST_SOURCE_BYTES // 10**6} MB unpacked")
        if stream.eof:
            return unpacked
    raise InputError("damaged", "The diagram's compressed source is cut off or damaged.")


def to_float(value: object, default: float = 0) -> float:
    """The default, for anything but a number of a usable size."""
    try:
        number = float(value) if isinstance(value, str | int | float) else default
    except (ValueError, OverflowError):
        return default
    return number if abs(number) < FARTHEST else default


def to_colour(text: object, default: Colour | None) -> Colour | None:
    """None for one that paints nothing."""
    if text in ("none", "transparent"):
        return None
    try:
        levels = ImageColor.getrgb(text.removeprefix("light-dark(").split(",#")[0]) if isinstance(text, str) else None
    except ValueError:
        return default
    if not levels or max(levels) > 255:
        return default
    return None if levels[3:] == (0,) else (levels[0], levels[1], levels[2])


def finished(vertices: Sequence[Vertex], connectors: Sequence[Connector]) -> StoredDiagram:
    """Without what lies under a filled rectangle."""
    boxes = np.array([one.box for one in vertices]).reshape(-1, 4)
    is_cover = np.array(
        [one.fill is not None and one.shape in ("rectangle", "rounded", "text") for one in vertices], bool
    )

    def is_covered(part: Vertex | Label, index: int) -> bool:
        over = boxes[index + 1 :][is_cover[index + 1 :]]
        sides = (np.minimum(over[:, 2:], part.box[2:]) - np.maximum(over[:, :2], part.box[:2])).clip(0)
        return bool((sides.prod(axis=1) > COVERED * max(area(part.box), 1)).any())

    shown, bound = [], {end.vertex for one in connectors for end in (one.start, one.end)}
    for index, vertex in enumerate(vertices):
        label = Label() if vertex.label.lines and is_covered(vertex.label, index) else vertex.label
        members = tuple(member for member in vertex.members if not is_covered(member, index))
        # A covered shape that a connector leads to stays, without its words.
        if label.lines or vertex.id in bound or not is_covered(vertex, index):
            shown.append(replace(vertex, label=label, members=members))
    return StoredDiagram(tuple(shown), tuple(connectors))
