"""The kind `graph`."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from derender.kinds.base import Figure, Finding, Format, Kind
from derender.kinds.graph.edits import EDITS
from derender.kinds.graph.formats.common import with_line_breaks
from derender.kinds.graph.hints import GraphHints
from derender.kinds.graph.score import UNMISTAKABLE, could_be_graph, passes_thumbnail, score_reading
from derender.kinds.graph.structure import Graph
from derender.scene.base import Problem
from derender.scene.model import Scene

if TYPE_CHECKING:
    from derender.kinds.graph.read.choosing import Choice
    from derender.vision.check import Verdict
    from derender.vision.evidence import Evidence

ENDINGS = {
    "mermaid": ".mmd", "dot": ".dot", "drawio": ".drawio", "node-link": ".graph.json", "bpmn": ".bpmn",
    "plantuml": ".puml", "dbml": ".dbml", "newick": ".nwk", "turtle": ".ttl",
}  # fmt: skip


WRAPPED = ("mermaid", "dot", "drawio", "plantuml")  # the formats that keep a label's lines
LAID_OUT = ("drawio", "bpmn")


def _writer(name: str) -> Callable[[Figure[Graph]], str]:
    """Each format's module has `write`, and is imported when it is used."""

    def write(figure: Figure[Graph]) -> str:
        module = import_module(f"derender.kinds.graph.formats.{name.replace('-', '_')}")
        return str(module.write(with_line_breaks(figure) if name in WRAPPED else figure.structure))

    return write


FORMATS = {name: Format(ending, _writer(name), deskewed=name in LAID_OUT) for name, ending in ENDINGS.items()}


class GraphKind(Kind[Graph, GraphHints, Graph]):
    name = "graph"
    structure = Graph
    hints = GraphHints
    edits = EDITS
    formats = FORMATS

    def goes_first(self, evidence: Evidence) -> bool:
        return evidence.thumbnail.probability > UNMISTAKABLE

    def likelihood(self, evidence: Evidence) -> float:
        if not passes_thumbnail(evidence) or not could_be_graph(evidence):
            return 0.0
        found = _chosen(evidence).found
        return score_reading(found, evidence.thumbnail.probability) if isinstance(found, Finding) else 0.0

    def read(self, evidence: Evidence, hints: GraphHints | None) -> Finding[Graph] | Problem:
        from derender.kinds.graph.read.read import read_graph

        diagram, found = _chosen(evidence)
        return read_graph(diagram, evidence.picture.size, hints) if hints else found

    def verify(self, figure: Figure[Graph], evidence: Evidence, hints: GraphHints | None = None) -> Verdict:
        from derender.kinds.graph.verify import verify_graph

        return verify_graph(figure.structure, figure.scene, _chosen(evidence).diagram)

    def empty(self, evidence: Evidence) -> Figure[Graph]:
        read = (text for text in evidence.diagram.texts.values() if text.text)
        texts = tuple(text.model_copy(update={"id": f"t{number}"}) for number, text in enumerate(read, 1))
        return Figure(Graph(), Scene(texts=texts), evidence.picture.size)

    def read_embedded(self, evidence: Evidence, hints: GraphHints | None) -> Finding[Graph] | Problem:
        from derender.kinds.graph.embedded.read import read_embedded

        return read_embedded(evidence, hints or GraphHints())

    def describe(self, figure: Figure[Graph]) -> str:
        from derender.kinds.graph.describe import describe

        return describe(figure.structure)

    def compare(self, truth: Graph, figure: Figure[Graph]) -> dict[str, float]:
        from derender.kinds.graph.compare import compare_graphs

        return compare_graphs(truth, figure.structure)

    def missed(self, truth: Graph) -> dict[str, float]:
        from derender.kinds.graph.compare import compare_graphs

        return dict.fromkeys(compare_graphs(truth, Graph()), 0.0)


def _chosen(evidence: Evidence) -> Choice:
    from derender.kinds.graph.read.choosing import choose_reading

    return choose_reading(evidence)


KIND = GraphKind()
