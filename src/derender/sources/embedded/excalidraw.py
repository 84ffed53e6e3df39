"""Excalidraw's scenes: JSON, which in a picture is wrapped and compressed."""

from __future__ import annotations

import cmath
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from derender.scene.base import Box
from derender.scene.boxes import area, bounds, centre, common, grown, moved
from derender.scene.words import one_line
from derender.sources.embedded.common import (
    LONGEST_LABEL,
    MOST_CONNECTORS,
    MOST_SOURCE_BYTES,
    MOST_VERTICES,
    MOST_WAYPOINTS,
    finished,
    inflated,
    to_colour,
    to_float,
    too_large,
)
from derender.sources.embedded.model import BLACK, Connector, Label, StoredDiagram, Terminal, Vertex
from derender.sources.limits import InputError
from derender.sources.text import decode_text

MOST_ELEMENTS = 50_000  # An icon from a library is dozens.
MARKS = {
    "arrow": "arrow", "triangle": "arrow", "triangle_outline": "triangle", "dot": "dot", "circle": "dot",
    "circle_outline": "circle", "diamond": "filled_diamond", "diamond_outline": "diamond", "bar": "cross",
    "crowfoot_one": "one", "crowfoot_many": "one_or_many", "crowfoot_one_or_many": "one_or_many",
}  # fmt: skip
FRAMES, LINES = ("frame", "magicframe"), ("line", "freedraw", "draw")
FEWEST_STROKES = 3  # of a group, for it to be an icon
FRAME_NAME_EM = 14


@dataclass(frozen=True, eq=False)
class Item:
    """One element. Any of its fields may be missing, or of another type."""

    fields: dict[str, Any]

    def text(self, name: str) -> str:
        return value if isinstance(value := self.fields.get(name), str) else ""

    def number(self, name: str, default: float = 0) -> float:
        return to_float(self.fields.get(name), default)

    def array(self, name: str) -> list[Any]:
        return value if isinstance(value := self.fields.get(name), list) else []

    def part(self, name: str) -> Item:
        return Item(value if isinstance(value := self.fields.get(name), dict) else {})

    @property
    def id(self) -> str:
        return self.text("id")

    @property
    def type(self) -> str:
        return self.text("type")

    @property
    def points(self) -> list[complex]:
        """Those of a line, or else its corners. It is turned about their middle."""
        pairs = [pair for pair in self.array("points") if isinstance(pair, list) and len(pair) >= 2]
        size = complex(self.number("width"), self.number("height"))
        own = [complex(to_float(x), to_float(y)) for x, y, *_ in pairs] or [0j, size.real, size, 1j * size.imag]
        middle, turn = centre(_around(own)), cmath.rect(1, self.number("angle"))
        return [complex(self.number("x"), self.number("y")) + middle + (at - middle) * turn for at in own]


def parse_scene(data: bytes) -> StoredDiagram:
    """Raises InputError."""
    scene = _record(data)
    if isinstance(packed := scene.get("encoded"), str):
        data = packed.encode("latin-1", "replace")
        scene = _record(inflated(data) if scene.get("compressed") else data)
    if not isinstance(elements := scene.get("elements"), list):
        raise InputError("damaged", "This is JSON, and no Excalidraw scene: it has no elements.")
    if len(elements) > MOST_ELEMENTS:
        raise too_large(f"{MOST_ELEMENTS:,} elements")
    items = _shown([Item(one) for one in elements if isinstance(one, dict)])
    labels = {item.text("containerId"): _label(item) for item in items if item.type == "text"}
    ids = {item.id for item in items}
    items = [item for item in items if item.type != "text" or item.text("containerId") not in ids]
    vertices, owners = _vertices(items, labels)
    lines = [item for item in items if item.id not in owners]
    if len(vertices) > MOST_VERTICES or len(lines) > MOST_CONNECTORS:
        raise too_large(f"{MOST_VERTICES:,} shapes and {MOST_CONNECTORS:,} edges")
    return finished(vertices, [one for item in lines if (one := _connector(item, labels, owners))])


def _record(data: bytes) -> dict[str, Any]:
    if len(data) > MOST_SOURCE_BYTES:
        raise too_large(f"{MOST_SOURCE_BYTES // 10**6} MB unpacked")
    text = decode_text(data)
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("damaged", "The Excalidraw scene is cut off, or is not JSON.") from None
    return record if isinstance(record, dict) else {}


def _shown(items: Sequence[Item]) -> list[Item]:
    """Without what is deleted, clear, or outside the frame that clips it, and without the labels of those."""
    items = list({item.id: item for item in items if item.id}.values())
    frames = {
        item.id: _around(item.points) for item in items if item.type in FRAMES and not item.fields.get("isDeleted")
    }

    def shows(item: Item) -> bool:
        frame = frames.get(item.text("frameId"))
        is_clipped = frame is not None and not area(common(grown(_around(item.points), 1), frame))
        return not (item.fields.get("isDeleted") or item.number("opacity", 100) <= 0 or is_clipped)

    gone = {item.id for item in items if not shows(item)}
    return [item for item in items if item.id not in gone and item.text("containerId") not in gone]


def _around(points: Sequence[complex]) -> Box:
    return bounds((at.real, at.imag, at.real, at.imag) for at in points)


def _label(item: Item) -> Label:
    """`text` is broken to fit its shape, also within a word, and `originalText` is as it was typed."""
    if max(len(item.text("text")), len(item.text("originalText"))) > LONGEST_LABEL:
        raise too_large(f"{LONGEST_LABEL:,} characters in a label")
    drawn, typed = (
        [line for line in map(one_line, item.text(key).split("\n")) if line] for key in ("text", "originalText")
    )
    is_broken = " ".join(drawn) != " ".join(typed) and "".join("".join(drawn).split()) == "".join(
        "".join(typed).split()
    )
    if (colour := to_colour(item.text("strokeColor"), BLACK)) is None:
        return Label()
    return Label(
        tuple(typed if is_broken else drawn), _around(item.points), max(item.number("fontSize", 20), 1), colour
    )


def _vertices(items: Sequence[Item], labels: dict[str, Label]) -> tuple[list[Vertex], dict[str, str]]:
    """With the vertex that shows each element that is no connector."""
    icons = {member.id: icon for members in _icons(items, labels) for icon in [_icon(members)] for member in members}
    vertices, owners = dict[str, Vertex](), dict[str, str]()
    for item in items:
        points = item.points
        is_open = item.type == "line" and abs(points[0] - points[-1]) > 1 and len(points) <= MOST_WAYPOINTS
        if item.id in icons or not (item.type == "arrow" or is_open):
            vertex = icons.get(item.id) or _vertex(item, labels.get(item.id, Label()))
            vertices[vertex.id], owners[item.id] = vertex, vertex.id
    return list(vertices.values()), owners


def _icons(items: Sequence[Item], labels: dict[str, Label]) -> Iterator[list[Item]]:
    """The widest groups that are a drawing of one thing: several strokes, and at most a caption."""
    groups: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        for name in {one for one in item.array("groupIds") if isinstance(one, str)}:
            groups[name].append(item)
    taken: set[Item] = set()
    for members in sorted(groups.values(), key=lambda members: (-len(members), members[0].id)):
        texts = sum(one.type == "text" for one in members)
        is_diagram = any(one.type == "arrow" or one.id in labels for one in members)
        if len(members) - texts >= FEWEST_STROKES and texts <= 1 and not is_diagram and taken.isdisjoint(members):
            taken.update(members)
            yield members


def _icon(members: Sequence[Item]) -> Vertex:
    label = next((_label(one) for one in members if one.type == "text"), Label())
    return Vertex(members[0].id, bounds(_around(one.points) for one in members if one.type != "text"), "icon", label)


def _vertex(item: Item, label: Label) -> Vertex:
    box = _around(item.points)
    if item.type == "text":
        return Vertex(item.id, box, "text", _label(item), None, None)
    if item.type in FRAMES:
        name = one_line(item.text("name")[:LONGEST_LABEL])
        above = box[0], box[1] - 1.5 * FRAME_NAME_EM, box[0] + 0.55 * FRAME_NAME_EM * len(name), box[1]
        return Vertex(item.id, box, "rounded", Label((name,) if name else (), above, FRAME_NAME_EM))
    shapes = {
        "rectangle": "rounded" if item.fields.get("roundness") else "rectangle",
        "ellipse": "ellipse",
        "diamond": "diamond",
    }
    is_solid = item.text("fillStyle") == "solid" and item.number("opacity", 100) >= 97 and not item.number("angle")
    fill = to_colour(item.text("backgroundColor"), None) if is_solid and item.type not in LINES else None
    return Vertex(item.id, box, shapes.get(item.type, "icon"), label, fill, to_colour(item.text("strokeColor"), BLACK))


def _connector(item: Item, labels: dict[str, Label], owners: dict[str, str]) -> Connector | None:
    points, stroke = item.points, to_colour(item.text("strokeColor"), BLACK)
    if stroke is None or len(item.array("points")) < 2 or len(points) < 2:
        return None
    if len(points) - 2 > MOST_WAYPOINTS:
        raise too_large(f"{MOST_WAYPOINTS} bends in an edge")

    def terminal(end: str, at: complex) -> Terminal:
        # Scenes from before arrowheads could be chosen have one at each arrow's end.
        usual = "arrow" if item.type == "arrow" and end == "end" and "endArrowhead" not in item.fields else ""
        name = item.text(f"{end}Arrowhead") or usual
        return Terminal(
            owners.get(item.part(f"{end}Binding").text("elementId")), at, MARKS.get(name, "arrow" if name else "none")
        )

    is_round = (item.fields.get("roundness") or item.text("strokeSharpness") == "round") and not item.fields.get(
        "elbowed"
    )
    ends = terminal("start", points[0]), terminal("end", points[-1])
    width = min(abs(item.number("strokeWidth", 1)), 50)
    line = Connector(*ends, tuple(points[1:-1]), "spline" if is_round else "straight", stroke=stroke, width=width)
    if label := labels.get(item.id):  # Its place is worked out as it is drawn, and the one that is stored may be old.
        middle = (points[len(points) // 2] + points[(len(points) - 1) // 2]) / 2 - centre(label.box)
        line = replace(line, label=replace(label, box=moved(label.box, middle)))
    return replace(line, dashed=item.text("strokeStyle") in ("dashed", "dotted"))
