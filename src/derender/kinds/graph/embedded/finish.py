"""An assembly as a graph and its scene, in pixels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np

from derender.draw.font import typeset
from derender.kinds.graph.embedded.assemble import Assembly, Link, Thing
from derender.kinds.graph.embedded.register import Transform, outline_of
from derender.kinds.graph.read.finish import DRAWN_AS
from derender.kinds.graph.read.notations import FLOW_TYPES
from derender.kinds.graph.structure import FEET, MOST_DEPTH, Edge, Graph, Group, Node
from derender.scene.base import Array, Box, Colour, Point
from derender.scene.boxes import extent, midpoint
from derender.scene.measures import box_of
from derender.scene.model import Scene, Text
from derender.scene.names import name_of
from derender.scene.outline import outline
from derender.scene.shapes import Ellipse, End, Line, Polygon, Shape
from derender.sources.embedded.model import Label, Vertex
from derender.vision.fit.geometry import as_xy, from_xy

ROW = 20  # units: shapes whose tops are this near are numbered from the left
HEAD, CORNER = 8, 6  # units: an arrowhead's length, and the radius of a rounded corner
STAND_INS = {"icon": "rectangle", "lifeline": "rectangle"}
NODE_TYPES = {"class": "class", "er": "entity", "sequence": "participant", "network": "node"}
STATE_TYPES = {"dot": "initial", "bullseye": "final", "diamond": "choice"}
RELATIONS = {"triangle": "inheritance", "diamond": "aggregation", "filled_diamond": "composition"}


def tell_notation(found: Assembly) -> str:
    nodes = [one.vertex for one in found.things if not one.is_group]
    marks = {end.mark for link in found.links for end in (link.connector.start, link.connector.end)}
    if any(one.shape == "lifeline" for one in nodes):
        return "sequence"
    if marks & set(FEET):
        return "er"
    if 2 * sum(bool(one.members) for one in nodes) >= max(len(nodes), 1):
        return "class"
    if any(one.shape in ("dot", "bullseye") for one in nodes):
        return "state"
    return "network" if marks == {"none"} else "flowchart"


class Finisher:
    def __init__(self, found: Assembly, fit: Transform, background: Colour) -> None:
        self._found, self._fit, self._background = found, fit, background
        self._notation: Any = tell_notation(found)
        self._shapes: list[Shape] = []
        self._texts: list[Text] = []
        is_sequence = self._notation == "sequence"
        things = sorted(
            found.things, key=lambda one: (0 if is_sequence else one.vertex.box[1] // ROW, one.vertex.box[0])
        )
        self._ids = {one: f"n{k}" for k, one in enumerate((one for one in things if not one.is_group), 1)}
        self._ids |= {one: f"g{k}" for k, one in enumerate((one for one in things if one.is_group), 1)}

    def finish(self) -> tuple[Graph, Scene]:
        found, order = self._found, {one: k for k, one in enumerate(self._ids)}
        parts = {one: self._part(one) for one in sorted(found.things, key=lambda one: not one.is_group)}
        if self._notation == "sequence":
            links = sorted(found.links, key=lambda link: link.course[0].imag)
        else:
            links = sorted(found.links, key=lambda link: (order[link.source], order[link.target]))
        edges = tuple(self._edge(link, f"e{k}") for k, link in enumerate(links, 1))
        self._write(found.notes)
        graph = Graph(
            notation=self._notation,
            directed=any(edge.is_one_way for edge in edges),
            nodes=tuple(part for one in self._ids if isinstance(part := parts[one], Node)),
            groups=tuple(parts[one] for one in self._ids if one.is_group),
            edges=edges,
            notes=tuple(label.text for label in found.notes),
        )
        return graph, Scene(background=self._background, shapes=tuple(self._shapes), texts=tuple(self._texts))

    def _part(self, thing: Thing) -> Group:
        vertex, box = thing.vertex, self._fit.box(thing.vertex.box)
        ink = (
            *map(self._add, self._outline(vertex, box, thing.is_group)),
            *self._write([*thing.labels, *vertex.members]),
        )
        facts: dict[str, Any] = {"id": self._ids[thing], "text": _words(thing.labels), "box": box, "ink": ink}
        facts |= {
            "origin": "file",
            "parent": self._ids[thing.parent] if thing.parent and _depth(thing) < MOST_DEPTH else None,
        }
        if thing.is_group:
            return Group(**facts)
        usual = (
            STATE_TYPES.get(vertex.shape, "state")
            if self._notation == "state"
            else FLOW_TYPES.get(vertex.shape, "process")
        )
        facts |= {"type": NODE_TYPES.get(self._notation, usual), "shape": STAND_INS.get(vertex.shape, vertex.shape)}
        return Node(**facts, members=tuple(member.text for member in vertex.members if member.lines))

    def _edge(self, link: Link, id: str) -> Edge:
        """If only one end has a mark, the edge leads to that."""
        connector = link.connector
        way = -1 if connector.end.mark == "none" != connector.start.mark else 1
        (start, end), (source, target) = (connector.start, connector.end)[::way], (link.source, link.target)[::way]
        path, size = self._points(link.course[::way]), round(HEAD * self._fit.scale, 1)
        marks: list[Any] = [DRAWN_AS.get(one.mark) for one in (start, end)]
        tail, head = (mark and End(type=mark, length=size, width=size) for mark in marks)
        pen: dict[str, Any] = {"stroke": connector.stroke, "line_width": round(connector.width * self._fit.scale, 2)}
        pen |= {"type": "path" if len(path) > 2 else "segment", "dash": (4, 3) if connector.dashed else None}
        facts: dict[str, Any] = {"id": id, "text": _words(link.labels), "tail": start.mark, "head": end.mark}
        facts |= {"tail_text": start.label.text, "head_text": end.label.text, "dashed": connector.dashed}
        facts["ink"] = self._add(Line(vertices=path, ends=(tail, head), **pen)), *self._write(link.labels)
        facts["type"] = RELATIONS.get(end.mark, "association") if self._notation == "class" else ""
        return Edge(source=self._ids[source], target=self._ids[target], path=path, origin="file", **facts)

    def _points(self, course: Array) -> tuple[Point, ...]:
        places = self._fit(course)
        simpler = from_xy(cv2.approxPolyDP(as_xy(places), 0.5, False))
        return tuple(
            (round(at.real, 1), round(at.imag, 1)) for at in (simpler if len(simpler) > 1 else places[[0, -1]]).tolist()
        )

    def _outline(self, vertex: Vertex, box: Box, is_group: bool) -> Iterator[Shape]:
        width, height = extent(box, True), extent(box, False)
        if vertex.shape in ("text", "point") or min(width, height) <= 0:
            return
        paint: dict[str, Any] = {"fill": None if is_group or vertex.shape == "icon" else vertex.fill}
        paint |= {
            "stroke": (128, 128, 128) if vertex.shape == "icon" else vertex.stroke,
            "line_width": round(self._fit.scale, 2),
        }
        if vertex.shape in ("ellipse", "circle", "double_circle", "dot", "bullseye"):
            radii = max(width, height) / 2, min(width, height) / 2
            yield Ellipse(center=midpoint(box), radii=radii, rotation=0 if width >= height else 90, **paint)
            return
        corners = tuple((round(at.real, 1), round(at.imag, 1)) for at in self._fit(outline_of(vertex)[:-1]).tolist())
        radius = {"rounded": CORNER * self._fit.scale, "stadium": np.inf}.get(vertex.shape, 0)
        paint |= {"type": "polygon" if vertex.shape == "diamond" else "rectangle"}
        yield Polygon(vertices=corners, corner_radius=min(radius, width / 2, height / 2), **paint)

    def _add(self, shape: Shape) -> str:
        derived = {"id": f"s{len(self._shapes) + 1}", "name": name_of(shape), "box": box_of(shape, outline(shape))}
        self._shapes.append(shape.model_copy(update=derived))
        return self._shapes[-1].id

    def _write(self, labels: Sequence[Label]) -> list[str]:
        first = len(self._texts)
        for label in (label for label in labels if label.lines):
            x0, y0, x1, y1 = self._fit.box(label.box)
            pitch, em = (y1 - y0) / len(label.lines), label.em * self._fit.scale
            for k, line in enumerate(label.lines):
                text = typeset(line, ((x0 + x1) / 2, y0 + (k + 0.5) * pitch), em, max(x1 - x0, em))
                self._texts.append(text.model_copy(update={"id": f"t{len(self._texts) + 1}", "color": label.colour}))
        return [text.id for text in self._texts[first:]]


def _words(labels: Sequence[Label]) -> str:
    return " ".join(label.text for label in labels if label.lines)


def _depth(thing: Thing) -> int:
    depth = 0
    while thing.parent and depth < MOST_DEPTH:
        thing, depth = thing.parent, depth + 1
    return depth
