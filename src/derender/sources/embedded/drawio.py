"""draw.io's files: mxGraph's XML, with a model for each page that may be compressed."""

from __future__ import annotations

import base64
import binascii
import cmath
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element

from derender.scene.base import Box
from derender.scene.boxes import bounds, centre, extent, moved
from derender.sources.embedded.common import (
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
from derender.sources.embedded.drawio_labels import label_of
from derender.sources.embedded.model import BLACK, Connector, Label, StoredDiagram, Terminal, Vertex
from derender.sources.limits import InputError
from derender.sources.markup import parse_xml

DEEPEST = 50  # of cells within cells
# What the named styles of draw.io's default sheet set.
NAMED_STYLES = {
    "text": {"shape": "text", "fillColor": "none", "strokeColor": "none", "align": "left", "verticalAlign": "top"},
    "edgeLabel": {"shape": "text", "fillColor": "none", "strokeColor": "none", "fontSize": "11"},
    "group": {"fillColor": "none", "strokeColor": "none", "verticalAlign": "top"},
    "image": {"shape": "image", "verticalLabelPosition": "bottom", "verticalAlign": "top"},
    "label": {"align": "left", "spacingLeft": "52", "rounded": "1"},
    **{name: {"shape": name} for name in ("ellipse", "rhombus", "swimlane", "triangle", "line")},
}
# By the last word of a shape's name. Any other is an icon.
SHAPES = {
    name: shape
    for shape, names in {
        "rectangle": "rect rectangle label swimlane table tablerow partialrectangle group groupcenter folder umlframe"
        " module component cube card task",
        "text": "text",
        "ellipse": "ellipse start_1 start_2 on-page_reference",
        "double_circle": "doubleellipse",
        "diamond": "rhombus decision",
        "parallelogram": "parallelogram data",
        "trapezoid": "trapezoid manual_operation",
        "hexagon": "hexagon preparation",
        "cylinder": "cylinder cylinder2 cylinder3 datastore database",
        "page": "note note2 document document2",
        "subroutine": "process process2 predefined_process",
        "stadium": "terminator",
        "actor": "umlactor actor",
        "dot": "startstate",
        "bullseye": "endstate",
        "point": "waypoint",
        "lifeline": "umllifeline",
    }.items()
    for name in names.split()
}
# By a mark's name: what it is when it is filled, and when it is not.
MARKS = {
    "none": ("none", "none"), "classic": ("arrow", "open_arrow"), "block": ("arrow", "triangle"),
    "open": ("open_arrow", "open_arrow"), "openAsync": ("open_arrow", "open_arrow"), "oval": ("dot", "circle"),
    "circle": ("dot", "circle"), "diamond": ("filled_diamond", "diamond"), "cross": ("cross", "cross"),
    "circlePlus": ("circle_plus", "circle_plus"), "dash": ("none", "none"), "baseDash": ("none", "none"),
    "ERone": ("one", "one"), "ERmandOne": ("one", "one"), "ERzeroToOne": ("zero_or_one", "zero_or_one"),
    "ERmany": ("one_or_many", "one_or_many"), "ERoneToMany": ("one_or_many", "one_or_many"),
    "ERzeroToMany": ("zero_or_many", "zero_or_many"),
}  # fmt: skip
ROW_SHAPES = ("text", "line", "tableRow", "partialRectangle")
END_SHARE = 0.1  # A label this near an end of its edge, and this short, is a multiplicity.
_MULTIPLICITY = re.compile(r"[\d*nmNM]{1,3}(\s?\.\.\.?\s?[\d*nmNM]{1,3})?")


@dataclass(frozen=True, eq=False)
class Cell:
    id: str
    element: Element
    value: str
    style: dict[str, str]

    @property
    def geometry(self) -> Element:
        return next(iter(self.element.findall("mxGeometry")), Element(""))

    @property
    def is_edge(self) -> bool:
        return self.element.get("edge") == "1"

    @property
    def is_visible(self) -> bool:
        return self.element.get("visible") != "0"

    def point(self, role: str) -> complex | None:
        return next((_place(one) for one in self.geometry.findall("mxPoint") if one.get("as") == role), None)


class Pages:
    """The pages of a file. Each is unpacked when it is asked for. Raises InputError."""

    def __init__(self, data: bytes) -> None:
        for _ in range(2):  # In a picture it is escaped as for an address, and by some programs twice.
            data = unquote_to_bytes(data) if data.startswith(b"%") else data
        root = parse_xml(data, "draw.io file")
        self._pages, self._left = root.findall("diagram") if root.tag == "mxfile" else [root], MOST_SOURCE_BYTES

    def __len__(self) -> int:
        return len(self._pages)

    def name(self, index: int) -> str:
        """Empty unless its author gave it one."""
        return re.sub(r"^Page-\d+$", "", self._pages[index].get("name", ""))

    def diagram(self, index: int) -> StoredDiagram:
        page = self._pages[index]
        if (model := next(page.iter("mxGraphModel"), None)) is None and (packed := (page.text or "").strip()):
            try:
                data = inflated(base64.b64decode(packed), self._left)
            except (binascii.Error, ValueError) as error:
                raise (
                    error if isinstance(error, InputError) else InputError("damaged", "The page is damaged.")
                ) from None
            self._left -= len(data)
            model = parse_xml(unquote_to_bytes(data) if data.startswith(b"%") else data, "draw.io page")
        return _Model([] if model is None else model.findall("root/*")).diagram()


class _Model:
    def __init__(self, elements: list[Element]) -> None:
        if len(elements) > 4 * MOST_VERTICES:
            raise too_large(f"{MOST_VERTICES:,} shapes and {MOST_CONNECTORS:,} edges")
        self._cells = {cell.id: cell for cell in map(_cell, elements) if cell}
        self._children: dict[str, list[Cell]] = defaultdict(list)
        for cell in self._cells.values():
            parent = cell.element.get("parent", "")
            self._children[parent if parent in self._cells else ""].append(cell)
        self._vertices: list[Vertex] = []
        self._edges: list[tuple[Cell, complex]] = []  # each with the origin of its points
        self._boxes: dict[str, Box] = {}
        self._owners: dict[str, str] = {}  # the vertex that shows each cell: itself, or one that it is a part of

    def diagram(self) -> StoredDiagram:
        self._visit("", (0, 0, 0, 0), 0)
        if len(self._vertices) > MOST_VERTICES or len(self._edges) > MOST_CONNECTORS:
            raise too_large(f"{MOST_VERTICES:,} shapes and {MOST_CONNECTORS:,} edges")
        return finished(self._vertices, [one for edge in self._edges if (one := self._connector(*edge))])

    def _visit(self, parent: str, outer: Box, depth: int) -> None:
        """The cells that it holds, from back to front. A layer is a cell that is neither a vertex nor an edge."""
        if depth > DEEPEST:
            raise too_large(f"{DEEPEST} shapes within each other")
        for cell in (cell for cell in self._children[parent] if cell.id and cell.is_visible):
            if cell.is_edge:
                self._edges.append((cell, complex(*outer[:2])))
            elif cell.element.get("vertex") != "1":
                self._visit(cell.id, outer, depth + 1)
            elif not (self._is_part(cell, parent, outer)):
                self._add(cell, outer, depth)

    def _is_part(self, cell: Cell, parent: str, outer: Box) -> bool:
        """A port, or a lifeline's bar of activity. An edge that ends on one ends on its parent."""
        on_lifeline = parent in self._cells and self._cells[parent].style.get("shape") == "umlLifeline"
        if (
            cell.value.strip()
            or parent not in self._owners
            or not (on_lifeline or cell.geometry.get("relative") == "1")
        ):
            return False
        self._own(cell, outer, self._owners[parent])
        return True

    def _add(self, cell: Cell, outer: Box, depth: int) -> None:
        self._boxes[cell.id], self._owners[cell.id] = (box := _box(cell, outer)), cell.id
        inner = list(self._below(cell, box))
        is_folded = cell.element.get("collapsed") == "1"
        has_rows = "childLayout" in cell.style and all(one.style.get("shape") in ROW_SHAPES for one, _ in inner)
        if not (is_folded or (inner and has_rows)):
            self._vertices.append(_vertex(cell, box))
            self._visit(cell.id, box, depth + 1)
            return
        rows = () if is_folded else (self._row(row, box) for row in self._children[cell.id] if row.is_visible)
        members = tuple(row for row in rows if row.lines)
        vertex = _vertex(cell, box)
        self._vertices.append(replace(vertex, members=members, shape="table") if members else vertex)
        for one, own in inner:
            self._boxes[one.id], self._owners[one.id] = box if is_folded else own, cell.id

    def _own(self, cell: Cell, outer: Box, owner: str) -> None:
        box = _box(cell, outer)
        for one, own in [(cell, box), *self._below(cell, box)]:
            self._boxes[one.id], self._owners[one.id] = own, owner

    def _below(self, cell: Cell, box: Box) -> Iterator[tuple[Cell, Box]]:
        """All that it holds and that is not hidden, however deep."""
        waiting = [(cell, box)]
        while waiting:
            holder, outer = waiting.pop()
            inner = [(one, _box(one, outer)) for one in self._children[holder.id] if one.is_visible and one.id]
            waiting += inner
            yield from inner

    def _row(self, row: Cell, outer: Box) -> Label:
        cells = [(row, box := _box(row, outer)), *self._below(row, box)]
        labels = [label for cell, own in cells if (label := label_of(cell.value, cell.style, own)).lines]
        words = " ".join(label.text for label in labels)
        return replace(labels[0], lines=(words,), box=bounds(one.box for one in labels)) if labels else Label()

    def _connector(self, cell: Cell, origin: complex) -> Connector | None:
        """None for one that is not drawn."""
        style, stroke = cell.style, to_colour(cell.style.get("strokeColor"), BLACK)
        start, end = self._terminal(cell, origin, "source"), self._terminal(cell, origin, "target")
        stroke = stroke or (to_colour(style.get("fillColor"), None) if "rrow" in style.get("shape", "") else None)
        if not (start and end and stroke) or style.get("opacity") == "0" or style.get("strokeOpacity") == "0":
            return None
        if start.vertex and start.vertex == end.vertex and self._cells[start.vertex].element.get("collapsed") == "1":
            return None
        waypoints = tuple(origin + _place(point) for point in cell.geometry.findall("Array/mxPoint"))
        if len(waypoints) > MOST_WAYPOINTS:
            raise too_large(f"{MOST_WAYPOINTS} bends in an edge")
        is_routed = style.get("edgeStyle", "none") not in ("none", "") and style.get("noEdgeStyle") != "1"
        routing: Any = "orthogonal" if is_routed else "bezier" if style.get("curved") == "1" else "straight"
        width, dashed = min(abs(to_float(style.get("strokeWidth"), 1)), 50), style.get("dashed") == "1"
        return self._labelled(
            cell, Connector(start, end, waypoints, routing, stroke=stroke, width=width, dashed=dashed)
        )

    def _terminal(self, cell: Cell, origin: complex, role: str) -> Terminal | None:
        """None if it is on a cell that is hidden, for then the edge is too."""
        end, port, usual = ("start", "exit", "none") if role == "source" else ("end", "entry", "classic")
        name = "none" if cell.style.get("shape") == "link" else cell.style.get(f"{end}Arrow", usual) or "none"
        mark = MARKS.get(name.removesuffix("Thin"), MARKS["classic"])[cell.style.get(f"{end}Fill") == "0"]
        if (id := cell.element.get(role, "")) not in self._cells:
            return None if (at := cell.point(f"{role}Point")) is None else Terminal(None, origin + at, mark)
        if self._cells[id].is_edge:  # It is taken to share that edge's own end.
            id = self._cells[id].element.get(role, "")
        if id not in self._owners:
            return None
        box, at = self._boxes[id], None
        if f"{port}X" in cell.style and f"{port}Y" in cell.style:
            x, y, dx, dy = (to_float(cell.style.get(port + name)) for name in ("X", "Y", "Dx", "Dy"))
            at = _port(self._cells[id].style, box, complex(min(max(x, -9), 9), min(max(y, -9), 9))) + complex(dx, dy)
        return Terminal(self._owners[id], at, mark)

    def _labelled(self, cell: Cell, connector: Connector) -> Connector:
        """Its own label and those that it holds. Each is placed from -1 to 1 along it."""
        labels: list[tuple[float, Label]] = []
        for one in [cell, *(one for one in self._children[cell.id] if one.is_visible)]:
            style = {"fontSize": "11"} | one.style | {"whiteSpace": "", "spacing": "0"}
            offset, share = one.point("offset") or 0j, min(max((to_float(one.geometry.get("x")) + 1) / 2, 0), 1)
            if (label := label_of(one.value, style, (0, 0, 0, 0))).lines:
                labels.append((share, replace(label, box=moved(label.box, offset))))
        for end, near in (("start", 0), ("end", 1)):
            for pair in labels:
                if abs(pair[0] - near) <= END_SHARE and _MULTIPLICITY.fullmatch(pair[1].text):
                    connector = replace(connector, **{end: replace(getattr(connector, end), label=pair[1])})
                    labels.remove(pair)
                    break
        if not labels:
            return connector
        lines = tuple(line for _, label in labels for line in label.lines)
        return replace(connector, label=replace(labels[0][1], lines=lines), label_share=labels[0][0])


def _cell(element: Element) -> Cell | None:
    """A cell with data of its own is wrapped, and its label may name that data."""
    inner = element if element.tag == "mxCell" else element.find("mxCell")
    if inner is None:
        return None
    value = element.get("value" if inner is element else "label", "")
    if element.get("placeholders") == "1":
        names = re.findall(r"%([^%\s]{1,99})%", value)
        if sum(len(element.get(name, "")) for name in names) > MOST_SOURCE_BYTES // MOST_VERTICES:
            raise too_large(f"{MOST_SOURCE_BYTES // MOST_VERTICES:,} characters in a label")
        value = re.sub(r"%([^%\s]{1,99})%", lambda found: element.get(found[1], found[0]), value)
    style: dict[str, str] = {}
    for key, equals, setting in (part.partition("=") for part in inner.get("style", "").split(";")):
        style |= {key: setting} if equals else NAMED_STYLES.get(key, {})
    return Cell(element.get("id", ""), inner, value, style)


def _place(point: Element) -> complex:
    return complex(to_float(point.get("x")), to_float(point.get("y")))


def _box(cell: Cell, outer: Box) -> Box:
    at, (width, height) = (
        _place(cell.geometry),
        (abs(to_float(cell.geometry.get(side))) for side in ("width", "height")),
    )
    if cell.geometry.get("relative") == "1":
        x, y = (min(max(share, -9), 9) for share in (at.real, at.imag))
        at = complex(x * extent(outer, True), y * extent(outer, False)) + (cell.point("offset") or 0)
    return moved((0, 0, width, height), at + complex(*outer[:2]))


def _turn(style: dict[str, str]) -> complex:
    return cmath.rect(1, math.radians(to_float(style.get("rotation"))))


def _port(style: dict[str, str], box: Box, share: complex) -> complex:
    """A place in shares of a shape, which is flipped and turned with it."""
    arm = share - (0.5 + 0.5j)
    arm = complex(
        -arm.real if style.get("flipH") == "1" else arm.real, -arm.imag if style.get("flipV") == "1" else arm.imag
    )
    arm *= {"south": 1j, "west": -1, "north": -1j}.get(style.get("direction", ""), 1)
    return centre(box) + complex(arm.real * extent(box, True), arm.imag * extent(box, False)) * _turn(style)


def _turned(box: Box, about: complex, turn: complex) -> Box:
    corners = [about + (complex(x, y) - about) * turn for x in box[::2] for y in box[1::2]]
    return bounds((z.real, z.imag, z.real, z.imag) for z in corners)


def _vertex(cell: Cell, box: Box) -> Vertex:
    style, name = cell.style, cell.style.get("shape", "rect")
    shape = SHAPES.get(name.rpartition(".")[2].lower(), "icon")
    if name.startswith("mxgraph.") and not name.startswith("mxgraph.flowchart.") and shape != "rectangle":
        shape = "icon"  # A library's database is a drawing of one.
    if shape == "rectangle" and style.get("rounded") == "1":
        shape = "rounded"
    elif shape == "ellipse" and extent(box, True) == extent(box, False):
        shape = "circle"
    opacity = to_float(style.get("opacity"), 100)
    # Only a lane's heading is filled, and other shapes that count as rectangles are not filled all over.
    is_solid = name in ("rect", "rectangle", "label", "text") or shape not in ("rectangle", "rounded")
    is_solid &= min(opacity, to_float(style.get("fillOpacity"), 100)) >= 97 and style.get("sketch") != "1"
    fill = to_colour(style.get("fillColor"), (255, 255, 255)) if is_solid else None
    stroke = to_colour(style.get("strokeColor"), BLACK) if opacity else None
    if shape == "text" and stroke:
        shape = "rectangle"
    label = label_of(cell.value, style, box)
    if shape != "icon" and not (stroke or (opacity and to_colour(style.get("fillColor"), BLACK))):
        shape = "text"
    middle, turn = centre(box), _turn(style)
    return Vertex(
        cell.id, _turned(box, middle, turn), shape, replace(label, box=_turned(label.box, middle, turn)), fill, stroke
    )
