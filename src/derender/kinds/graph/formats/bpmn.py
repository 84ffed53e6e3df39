"""BPMN 2.0 XML, with its layout. A graph of another notation becomes tasks and gateways."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from derender.kinds.graph.formats.common import short_ids
from derender.kinds.graph.structure import Edge, Graph, Group, Node
from derender.scene.words import one_line

SPACES = {
    "xmlns": "http://www.omg.org/spec/BPMN/20100524/MODEL",
    "xmlns:bpmndi": "http://www.omg.org/spec/BPMN/20100524/DI",
    "xmlns:dc": "http://www.omg.org/spec/DD/20100524/DC",
    "xmlns:di": "http://www.omg.org/spec/DD/20100524/DI",
}
TAGS = (
    "task", "subProcess", "startEvent", "endEvent", "intermediateCatchEvent", "boundaryEvent", "exclusiveGateway",
    "parallelGateway", "inclusiveGateway", "eventBasedGateway",
)  # fmt: skip
TRIGGERS = ("message", "timer", "error", "escalation", "compensate", "terminate")
ARTIFACTS = ("textAnnotation", "association", "group")  # the schema wants these after all else


def write(graph: Graph) -> str:
    return Writer(graph).write()


class Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.ids, self.parts, self.children = graph, short_ids(graph), graph.parts, graph.children
        self.root = Element("definitions", SPACES, id="definitions", targetNamespace="urn:derender")
        self.collaboration = SubElement(self.root, "collaboration", id="collaboration")
        self.containers: dict[str | None, Element] = {}  # the processes and sub-processes
        self.plane = Element("bpmndi:BPMNPlane", id="plane", bpmnElement="collaboration")

    def write(self) -> str:
        queue = list(self.children[None])
        for part in queue:
            queue += self.children[part.id]
            self._add_node(part) if isinstance(part, Node) else self._add_group(part)
        for edge in self.graph.edges:
            self._add_edge(edge)
        for container in (self.collaboration, *self.containers.values()):
            container[:] = sorted(
                container, key=lambda child: (child.tag in ARTIFACTS, child.tag not in ("laneSet", "participant"))
            )
        if not len(self.collaboration):
            self.root.remove(self.collaboration)
            self.plane.set("bpmnElement", self._container(None).attrib["id"])
        SubElement(self.root, "bpmndi:BPMNDiagram", id="diagram").append(self.plane)
        indent(self.root)
        return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(self.root, encoding="unicode")

    def _owner(self, id: str | None) -> str | None:
        """The pool or sub-process that holds a part."""
        above = self.parts[id].parent if id else None
        while above and above not in self.containers:
            above = self.parts[above].parent
        return above

    def _container(self, owner: str | None) -> Element:
        if owner not in self.containers:
            name = f"process_{self.ids[owner]}" if owner else "process"
            self.containers[owner] = SubElement(self.root, "process", id=name, isExecutable="false")
        return self.containers[owner]

    def _draw(self, part: Group, **facts: str) -> None:
        id, (x0, y0, x1, y1) = self.ids[part.id], part.box
        shape = SubElement(self.plane, "bpmndi:BPMNShape", facts, id=f"{id}_di", bpmnElement=id)
        SubElement(shape, "dc:Bounds", x=f"{x0:.1f}", y=f"{y0:.1f}", width=f"{x1 - x0:.1f}", height=f"{y1 - y0:.1f}")

    def _add_group(self, group: Group) -> None:
        id, name, owner = self.ids[group.id], one_line(group.text), self._owner(group.id)
        level = str(group.box[2] - group.box[0] >= group.box[3] - group.box[1]).lower()
        if group.type == "pool":
            SubElement(
                self.collaboration, "participant", id=id, name=name, processRef=self._container(group.id).attrib["id"]
            )
        elif group.type == "lane":
            container = self._container(owner)
            lanes = next(iter(container.findall("laneSet")), None)
            lane = SubElement(
                SubElement(container, "laneSet", id=f"{id}_set") if lanes is None else lanes, "lane", id=id, name=name
            )
            for node in self.children[group.id]:
                if isinstance(node, Node) and node.type not in ("data", "annotation"):
                    SubElement(lane, "flowNodeRef").text = self.ids[node.id]
        else:
            SubElement(
                SubElement(self.root, "category", id=f"{id}_category"), "categoryValue", id=f"{id}_value", value=name
            )
            SubElement(self._container(owner), "group", id=id, categoryValueRef=f"{id}_value")
        self._draw(group, **({"isHorizontal": level} if group.type in ("pool", "lane") else {}))

    def _add_node(self, node: Node) -> None:
        id, name, container = self.ids[node.id], one_line(node.text), self._container(self._owner(node.id))
        holds = bool(self.children[node.id])
        if node.type == "annotation":
            SubElement(SubElement(container, "textAnnotation", id=id), "text").text = name
        elif node.type == "data" and node.shape == "cylinder":
            SubElement(container, "dataStoreReference", id=id, name=name)
        elif node.type == "data":
            SubElement(container, "dataObject", id=f"{id}_object")
            SubElement(container, "dataObjectReference", id=id, name=name, dataObjectRef=f"{id}_object")
        else:
            element = SubElement(container, "subProcess" if holds else _tag(node), id=id, name=name)
            if node.attached_to and element.tag == "boundaryEvent":
                element.set("attachedToRef", self.ids[node.attached_to])
            if node.trigger in TRIGGERS and element.tag.endswith("Event"):
                SubElement(element, f"{node.trigger}EventDefinition", id=f"{id}_trigger")
            if holds:
                self.containers[node.id] = element
        self._draw(node, **({"isExpanded": "true"} if holds else {}))

    def _add_edge(self, edge: Edge) -> None:
        id, ends = self.ids[edge.id], {"sourceRef": self.ids[edge.source], "targetRef": self.ids[edge.target]}
        container = self._container(self._owner(edge.source))
        if edge.type == "message":
            SubElement(self.collaboration, "messageFlow", ends, id=id, name=one_line(edge.text))
        elif edge.type == "annotation" or not all(
            isinstance(self.parts[end], Node) for end in (edge.source, edge.target)
        ):
            SubElement(container, "association", ends, id=id, associationDirection="One" if edge.is_one_way else "None")
        else:
            SubElement(container, "sequenceFlow", ends, id=id, name=one_line(edge.text))
        line = SubElement(self.plane, "bpmndi:BPMNEdge", id=f"{id}_di", bpmnElement=id)
        for x, y in (
            edge.path if len(edge.path) > 1 else (self.parts[end].box[:2] for end in (edge.source, edge.target))
        ):
            SubElement(line, "di:waypoint", x=f"{x:.1f}", y=f"{y:.1f}")


def _tag(node: Node) -> str:
    if node.type == "boundaryEvent" and not node.attached_to:
        return "intermediateCatchEvent"
    others = {
        "initial": "startEvent",
        "final": "endEvent",
        "decision": "exclusiveGateway",
        "choice": "exclusiveGateway",
    }
    return node.type if node.type in TAGS else others.get(node.type, "task")
