"""A draw.io file, with every node and bend where the picture has it."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from derender.kinds.graph.formats.common import lines_of, short_ids
from derender.kinds.graph.structure import Edge, Graph, Group, Node
from derender.scene.words import one_line

SHAPES = {
    "rounded": "rounded=1", "stadium": "rounded=1;arcSize=50", "ellipse": "ellipse", "circle": "ellipse",
    "double_circle": "ellipse;shape=doubleEllipse", "thick_circle": "ellipse;strokeWidth=3", "diamond": "rhombus",
    "parallelogram": "shape=parallelogram", "trapezoid": "shape=trapezoid", "hexagon": "shape=hexagon",
    "cylinder": "shape=cylinder3", "page": "shape=note", "subroutine": "shape=process", "text": "text",
    "dot": "ellipse;fillColor=#000000", "bullseye": "ellipse;shape=endState;fillColor=#000000", "point": "ellipse",
    "table": "verticalAlign=top", "bracket": "shape=partialRectangle;right=0", "actor": "shape=umlActor",
}  # fmt: skip
# The name of each mark, and whether it is filled.
HEADS = {
    "none": ("none", 0), "arrow": ("block", 1), "open_arrow": ("open", 0), "triangle": ("block", 0),
    "diamond": ("diamond", 0), "filled_diamond": ("diamond", 1), "circle": ("oval", 0), "dot": ("oval", 1),
    "circle_plus": ("circlePlus", 0), "cross": ("cross", 0), "one": ("ERmandOne", 0), "zero_or_one": ("ERzeroToOne", 0),
    "one_or_many": ("ERoneToMany", 0), "zero_or_many": ("ERzeroToMany", 0),
}  # fmt: skip


def write(graph: Graph) -> str:
    file = Element("mxfile")
    root = SubElement(SubElement(SubElement(file, "diagram", id="page", name="Page-1"), "mxGraphModel"), "root")
    SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": "1", "parent": "0"})
    ids, parts, children = short_ids(graph), graph.parts, graph.children
    queue = list(children[None])
    for part in queue:
        queue += children[part.id]
        x, y = parts[part.parent].box[:2] if part.parent else (0, 0)
        value = "\n".join([*lines_of(part.text), *map(one_line, getattr(part, "members", ()))])
        facts = {
            "value": value,
            "style": _style(part, bool(children[part.id])),
            "parent": ids[part.parent] if part.parent else "1",
        }
        cell = SubElement(root, "mxCell", {"id": ids[part.id], "vertex": "1"} | facts)
        x0, y0, x1, y1 = part.box
        _geometry(cell, "mxGeometry", "geometry", x=x0 - x, y=y0 - y, width=x1 - x0, height=y1 - y0)
    for edge in graph.edges:
        _add_edge(root, edge, ids, parts)
    indent(file)
    return tostring(file, encoding="unicode")


def _geometry(parent: Element, tag: str, role: str, **numbers: float) -> Element:
    written = {name: f"{round(number, 1):g}" for name, number in numbers.items()}
    return SubElement(parent, tag, written | ({"as": role} if role else {}))


def _style(part: Group, holds: bool) -> str:
    """With `html=0` a label is plain text."""
    if holds or not isinstance(part, Node):
        return "container=1;collapsible=0;fillColor=none;verticalAlign=top;html=0;"
    outside = part.shape in ("actor", "icon") or part.type.endswith(("Event", "Gateway"))
    label = "verticalLabelPosition=bottom;verticalAlign=top" if outside else "whiteSpace=wrap"
    return f"{SHAPES.get(part.shape, 'rounded=0')};{label};html=0;"


def _add_edge(root: Element, edge: Edge, ids: dict[str, str], parts: dict[str, Group]) -> None:
    style = f"html=0;rounded=0;dashed={edge.dashed:d};"
    for end, port, mark, id, points in (
        ("start", "exit", edge.tail, edge.source, edge.path[:1]),
        ("end", "entry", edge.head, edge.target, edge.path[-1:]),
    ):
        style += f"{end}Arrow={HEADS[mark][0]};{end}Fill={HEADS[mark][1]};"
        x0, y0, x1, y1 = parts[id].box
        for x, y in points if x1 > x0 and y1 > y0 else ():
            style += f"{port}X={(x - x0) / (x1 - x0):.3f};{port}Y={(y - y0) / (y1 - y0):.3f};{port}Perimeter=0;"
    facts = {"id": ids[edge.id], "value": "\n".join(lines_of(edge.text)), "style": style, "edge": "1", "parent": "1"}
    cell = SubElement(root, "mxCell", facts, source=ids[edge.source], target=ids[edge.target])
    bends = SubElement(_geometry(cell, "mxGeometry", "geometry", relative=1), "Array", {"as": "points"})
    for x, y in edge.path[1:-1]:
        _geometry(bends, "mxPoint", "", x=x, y=y)
    for end, text in (("tail", edge.tail_text), ("head", edge.head_text)):
        if text:
            _add_end_label(root, edge, ids[edge.id], end, text)


def _add_end_label(root: Element, edge: Edge, id: str, end: str, text: str) -> None:
    """A multiplicity is a child of its edge, at -1 or 1 along it. It is set beside the line, clear of the node."""
    path = edge.path if end == "tail" else edge.path[::-1]
    away = complex(*path[1]) - complex(*path[0]) if len(path) > 1 else 1
    sides = f"align={'right' if away.real < -abs(away.imag) else 'left'};"
    sides += f"verticalAlign={'top' if away.imag > abs(away.real) else 'bottom'};"
    facts = {"id": f"{id}-{end}", "value": one_line(text), "style": f"edgeLabel;html=0;resizable=0;spacing=4;{sides}"}
    cell = SubElement(root, "mxCell", facts | {"vertex": "1", "connectable": "0", "parent": id})
    _geometry(cell, "mxGeometry", "geometry", x=-1 if end == "tail" else 1, relative=1)
