"""Which network's reading to keep. One knows what layout programs draw best, and the other what people draw."""

from __future__ import annotations

from typing import NamedTuple

from derender.kinds.base import Finding, once
from derender.kinds.graph.hints import GraphHints
from derender.kinds.graph.read.read import read_graph
from derender.kinds.graph.structure import Graph
from derender.scene.base import Problem
from derender.vision.diagram.diagram import Diagram
from derender.vision.evidence import Evidence

ICONS = 0.25  # the share of the nodes from which it is a diagram of icons, which only the second network knows
MOST_DRAWN_NODES = 150  # people do not lay out more by hand


class Choice(NamedTuple):
    diagram: Diagram
    found: Finding[Graph] | Problem


@once
def choose_reading(evidence: Evidence) -> Choice:
    """With no hints. The second network is run only if the first one's reading has a problem."""
    first = _read(evidence.diagram, evidence)
    if len(evidence.diagram.bodies) > MOST_DRAWN_NODES or _is_settled(first.found):
        return first
    second = _read(evidence.diagram.as_drawn, evidence)
    if isinstance(first.found, Problem) or isinstance(second.found, Problem):
        return first if isinstance(second.found, Problem) else second
    nodes = second.found.figure.structure.nodes
    has_icons = sum(node.shape == "icon" for node in nodes) > ICONS * len(nodes)
    return second if has_icons or len(second.found.problems) <= len(first.found.problems) else first


def _read(diagram: Diagram, evidence: Evidence) -> Choice:
    return Choice(diagram, read_graph(diagram, evidence.picture.size, GraphHints()))


def _is_settled(found: Finding[Graph] | Problem) -> bool:
    """The first network reads the marks and the dashes of classes and entities better, problems or not."""
    if not isinstance(found, Finding):
        return False
    graph = found.figure.structure
    has_members = sum(bool(node.text and node.members) for node in graph.nodes) > len(graph.nodes) / 2
    return not found.problems or (graph.notation in ("class", "er") and has_members)
