"""Applying a user's edits to a graph."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from derender.kinds.editing import Edit, Editor, changed, given, replaced
from derender.kinds.graph import edits
from derender.kinds.graph.read.finish import ALWAYS_DIRECTED, DRAWN_AS
from derender.kinds.graph.read.notations import FLOW_TYPES
from derender.kinds.graph.structure import Edge, Graph, Group, Node
from derender.scene.base import Box, Point
from derender.scene.boxes import area, bounds, centre, extent, gap_to, midpoint
from derender.scene.shapes import Ellipse, End, Line, Polygon, Shape

PEN: dict[str, Any] = {"stroke": (0, 0, 0), "line_width": 1.5}
HEAD_PX, LOOP_PX = 9, 20
ROUND = ("ellipse", "circle", "double_circle", "thick_circle", "dot", "bullseye")


class GraphEditor(Editor[Graph]):
    def places(self) -> dict[str, Box]:
        parts = self.structure.parts
        places = {id: part.box for id, part in parts.items()}
        for edge in self.structure.edges:
            path = edge.path or _straight(parts[edge.source].box, parts[edge.target].box)
            places[edge.id] = bounds((x, y, x, y) for x, y in path)
        return places

    def apply(self, edit: Edit) -> None:
        match edit:
            case edits.AddNode():
                self._add_node(edit)
            case edits.SetNode():
                self._set_node(edit)
            case edits.AddEdge():
                self._add_edge(edit)
            case edits.SetEdge():
                self._set_edge(edit)
            case edits.DeletePart():
                self._delete(edit.id)

    def _put(self, **fields: Any) -> None:
        try:
            graph = Graph(**dict(self.structure) | fields)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ValueError(f"That cannot be: {reason}.") from None
        directed = graph.notation in ALWAYS_DIRECTED or any(edge.is_one_way for edge in graph.edges)
        self.structure = changed(graph, directed=directed) if "edges" in fields else graph

    def _part(self, id: str) -> Group:
        if id not in self.structure.parts:
            raise ValueError("That is no node and no group.")
        return self.structure.parts[id]

    def _inked(self, ink: tuple[str, ...], shapes: Iterator[Shape]) -> tuple[str, ...]:
        """New shapes, and the texts that a part had."""
        texts = {text.id for text in self.scene.texts}
        return *self.redraw(ink, shapes), *(id for id in ink if id in texts)

    def _type_of(self, shape: str) -> str:
        if self.structure.notation == "flowchart":
            return FLOW_TYPES.get(shape, "process")
        nodes = self.structure.nodes
        return _commonest([node.type for node in nodes if node.shape == shape] or [node.type for node in nodes], "")

    def _add_node(self, edit: edits.AddNode) -> None:
        graph, box = self.structure, _checked(edit.box)
        owned = {ink for part in (*graph.parts.values(), *graph.edges) for ink in part.ink}
        texts = [text for text in self.scene.texts if text.id not in owned and not gap_to(box, centre(text.box))]
        words = " ".join(text.text for text in texts) if edit.text is None else edit.text
        holders = [
            group for group in graph.groups if not gap_to(group.box, centre(box)) and area(group.box) > area(box)
        ]
        parent = min(holders, key=lambda group: area(group.box)).id if holders else None
        ink = self._inked(tuple(text.id for text in texts), _outline(box, edit.shape))
        facts: dict[str, Any] = {"text": words, "box": box, "ink": ink, "origin": "user", "parent": parent}
        notes = tuple(note for note in graph.notes if note not in (words, *(text.text for text in texts)))
        if not edit.group:
            node = Node(id=self.new_id("n"), shape=edit.shape, type=self._type_of(edit.shape), **facts)
            self._put(nodes=(*graph.nodes, node), notes=notes)
            return
        group = Group(id=self.new_id("g"), **facts)
        inside = [node.parent == parent and not gap_to(box, centre(node.box)) for node in graph.nodes]
        nodes = (
            changed(node, parent=group.id) if held else node for node, held in zip(graph.nodes, inside, strict=True)
        )
        self._put(groups=(*graph.groups, group), nodes=tuple(nodes), notes=notes)

    def _set_node(self, edit: edits.SetNode) -> None:
        old = self._part(edit.id)
        facts = given(edit, "text", "box", *(("shape", "members") if isinstance(old, Node) else ()))
        if edit.parent is not None:
            facts["parent"] = edit.parent or None
        if edit.shape and isinstance(old, Node):
            facts["type"] = self._type_of(edit.shape)
        if edit.box or edit.shape:
            shape = edit.shape or (old.shape if isinstance(old, Node) else "rectangle")
            facts["ink"] = self._inked(old.ink, _outline(_checked(edit.box or old.box), shape))
        new = changed(old, origin="user", **facts)
        self._put(nodes=replaced(self.structure.nodes, old, new), groups=replaced(self.structure.groups, old, new))

    def _add_edge(self, edit: edits.AddEdge) -> None:
        graph, source, target = self.structure, self._part(edit.id), self._part(edit.target)
        path = edit.path if len(edit.path) > 1 else _straight(source.box, target.box)
        head: Any = _commonest([edge.head for edge in graph.edges], "arrow")
        type = _commonest([edge.type for edge in graph.edges if edge.head == head], "")
        edge = Edge(id=self.new_id("e"), source=source.id, target=target.id, path=path, head=head, type=type)
        edges = [*graph.edges, changed(edge, text=edit.text, origin="user", ink=self._inked((), _line(edge)))]
        if graph.notation == "sequence":  # whose edges are in the order of time
            edges.sort(key=lambda one: one.path[0][1] if one.path else 0)
        self._put(edges=tuple(edges))

    def _set_edge(self, edit: edits.SetEdge) -> None:
        if (old := next((edge for edge in self.structure.edges if edge.id == edit.id), None)) is None:
            raise ValueError("That is no edge.")
        new = changed(
            old, **given(edit, "source", "target", "text", "tail_text", "head_text", "tail", "head", "dashed")
        )
        if edit.path or (new.source, new.target) != (old.source, old.target):
            new = changed(new, path=edit.path or _straight(self._part(new.source).box, self._part(new.target).box))
        if edit.flip:
            new = _turned(new)
        if new.head == "none" != new.tail:  # the end with the only mark is `to`
            new = changed(_turned(new), head=new.tail, tail="none")
        if (new.path, new.tail, new.head, new.dashed) != (old.path, old.tail, old.head, old.dashed):
            new = changed(new, ink=self._inked(old.ink, _line(new)))
        self._put(edges=replaced(self.structure.edges, old, changed(new, origin="user")))

    def _delete(self, id: str) -> None:
        graph = self.structure
        part = graph.parts.get(id)
        gone = [edge for edge in graph.edges if id in (edge.id, edge.source, edge.target)]
        self.redraw([ink for one in (*gone, part) if one for ink in one.ink], ())

        def freed(other: Group) -> Group:
            if part and other.parent == id:
                other = changed(other, parent=part.parent)
            return changed(other, attached_to=None) if isinstance(other, Node) and other.attached_to == id else other

        nodes, groups = (tuple(freed(one) for one in some if one.id != id) for some in (graph.nodes, graph.groups))
        self._put(nodes=nodes, groups=groups, edges=tuple(edge for edge in graph.edges if edge not in gone))


def _commonest(words: list[Any], default: str) -> str:
    return str(Counter(words).most_common(1)[0][0]) if words else default


def _checked(box: Box) -> Box:
    if min(extent(box, True), extent(box, False)) < 2:
        raise ValueError("A node's box must be at least 2 pixels each way.")
    return box


def _turned(edge: Edge) -> Edge:
    """From its other end. The marks change places with the ends, and the multiplicities stay with their nodes."""
    texts = {"tail_text": edge.head_text, "head_text": edge.tail_text}
    return changed(edge, source=edge.target, target=edge.source, path=edge.path[::-1], **texts)


def _straight(source: Box, target: Box) -> tuple[Point, ...]:
    """From the side of one box to that of the other."""
    if source == target:
        x, y = source[2], midpoint(source)[1]
        return (x, y - 4), (x + LOOP_PX, y - 8), (x + LOOP_PX, y + 8), (x, y + 4)

    def rim(box: Box, other: Box) -> Point:
        way = centre(other) - centre(box)
        share = min(extent(box, True) / 2 / (abs(way.real) or 1e-9), extent(box, False) / 2 / (abs(way.imag) or 1e-9))
        at = centre(box) + way * min(share, 0.45)
        return round(at.real, 1), round(at.imag, 1)

    return rim(source, target), rim(target, source)


def _outline(box: Box, shape: str) -> Iterator[Shape]:
    (x0, y0, x1, y1), (x, y) = box, midpoint(box)
    if shape in ROUND:
        radii = (x1 - x0) / 2, (y1 - y0) / 2
        yield Ellipse(center=(x, y), radii=(max(radii), min(radii)), rotation=90 * (radii[1] > radii[0]), **PEN)
    elif shape == "diamond":
        yield Polygon(type="polygon", vertices=((x, y0), (x1, y), (x, y1), (x0, y)), **PEN)
    else:
        radius = min(x - x0, y - y0) * {"stadium": 1, "rounded": 0.3}.get(shape, 0)
        yield Polygon(type="rectangle", vertices=((x0, y0), (x1, y0), (x1, y1), (x0, y1)), corner_radius=radius, **PEN)


def _line(edge: Edge) -> Iterator[Shape]:
    marks: list[Any] = [DRAWN_AS.get(mark) for mark in (edge.tail, edge.head)]
    tail, head = (mark and End(type=mark, length=HEAD_PX, width=0.8 * HEAD_PX) for mark in marks)
    if len(edge.path) > 1:
        pen: dict[str, Any] = PEN | {
            "type": "path" if len(edge.path) > 2 else "segment",
            "dash": (4, 3) if edge.dashed else None,
        }
        yield Line(vertices=edge.path, ends=(tail, head), **pen)


EDITOR = GraphEditor
