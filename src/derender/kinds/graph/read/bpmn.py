"""BPMN: events, gateways, tasks and sub-processes, in pools and lanes, joined by flows and messages."""

from __future__ import annotations

from collections import Counter

from derender.kinds.graph.read.draft import Arc, Draft, Thing
from derender.vision.diagram.bodies import ROUND

GATEWAYS = {"plus": "parallelGateway", "ring": "inclusiveGateway", "pentagon": "eventBasedGateway"}
TRIGGERS = {"envelope": "message", "clock": "timer", "bolt": "error", "triangle": "escalation", "rewind": "compensate"}
ARTIFACTS = {"page": "data", "cylinder": "data", "bracket": "annotation", "text": "annotation"}


def is_bpmn(draft: Draft) -> bool:
    """Its events are circles with their names outside, its tasks are boxes, and flows join them. It has no icons."""
    joined = {end for arc in draft.arcs for end in (arc.source, arc.target)}
    events = [node for node in draft.nodes if node.shape in ROUND and node in joined and not _is_inscribed(node)]
    if sum(node.shape == "icon" for node in draft.nodes) >= len(events):
        return False
    rings = [node for node in events if node.shape not in ("dot", "bullseye")]
    tasks = [node for node in draft.nodes if node.shape in ("rounded", "rectangle")]
    named = any(node.text for node in events)
    return (
        bool(tasks)
        and len(events) > 1
        and (len(rings) > 1 or named)
        and any(arc.marks[1] != "none" for arc in draft.arcs)
    )


def _is_inscribed(node: Thing) -> bool:
    return bool(node.labels) and all(node.area.holds(label.area, 2) for label in node.labels)


def name_bpmn(draft: Draft) -> None:
    _name_frames(draft)
    for node in draft.nodes:
        node.type = node.type or ARTIFACTS.get(node.shape, "")
    for arc in draft.arcs:
        arc.type = _flow_type(arc)
    flows = [arc for arc in draft.arcs if arc.type == "sequence"]
    entering, leaving = Counter(arc.target for arc in flows), Counter(arc.source for arc in flows)
    for node in draft.nodes:
        if node.type:
            continue
        if node.shape in ROUND:
            node.host = _host(draft, node) if not entering[node] else None
            node.type = _event_type(node, entering[node], leaving[node])
            node.trigger = "terminate" if node.shape == "bullseye" else TRIGGERS.get(node.symbol, "")
            node.parent = node.host.parent if node.host else node.parent
        elif node.shape == "diamond":
            node.type = GATEWAYS.get(node.symbol, "exclusiveGateway")
        else:
            node.type = "subProcess" if node.symbol == "plus" else "task"


def _name_frames(draft: Draft) -> None:
    """A frame is a sub-process if it is rounded, if a solid edge ends on it, or if dotted with no flow across it."""
    ends = {end for arc in draft.arcs if not arc.dashed for end in (arc.source, arc.target)}
    for frame in sorted((thing for thing in draft.things if thing.is_frame), key=lambda frame: -frame.area.extent):
        above = frame.parent
        flush = (
            above
            and abs(above.area.high.real - frame.area.high.real) * abs(above.area.high.imag - frame.area.high.imag) < 1
        )
        held = {node for node in draft.nodes if node.parent is frame}
        apart = bool(held) and all((arc.source in held) == (arc.target in held) for arc in draft.arcs)
        if frame.shape == "dashed_frame" and frame not in ends and not apart:
            frame.type = "group"
        elif not flush and (frame.shape != "frame" or frame in ends or (above and above.type == "subProcess")):
            frame.type, frame.is_group = "subProcess", False
        else:
            frame.type = "lane" if flush else "pool"


def _flow_type(arc: Arc) -> str:
    if {arc.source.type, arc.target.type} & {"data", "annotation"}:
        return "annotation"
    if arc.source.is_group or arc.target.is_group or (arc.dashed and arc.marks[0] == "circle"):
        return "message"
    if arc.dashed:
        return "message" if arc.marks[1] == "triangle" or _pool(arc.source) is not _pool(arc.target) else "annotation"
    return "sequence"


def _pool(thing: Thing | None) -> Thing | None:
    while thing and thing.type != "pool":
        thing = thing.parent
    return thing


def _host(draft: Draft, event: Thing) -> Thing | None:
    """The activity whose border runs through the event."""
    hosts = (node for node in draft.nodes if node.shape in ("rounded", "rectangle") or node.is_frame)
    return next((host for host in hosts if abs(host.area.beyond(event.area.centre)) < 0.4 * event.area.width), None)


def _event_type(event: Thing, entering: int, leaving: int) -> str:
    if event.host:
        return "boundaryEvent"
    if entering and leaving:
        return "intermediateCatchEvent"
    return "endEvent" if entering or (not leaving and event.shape in ("thick_circle", "bullseye")) else "startEvent"
