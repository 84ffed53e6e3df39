"""Reading a graph from its editor's source."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.base import Figure, Finding
from derender.kinds.graph.embedded.assemble import assemble
from derender.kinds.graph.embedded.finish import Finisher
from derender.kinds.graph.embedded.hinted import with_hints
from derender.kinds.graph.embedded.register import Ink, Transform, register
from derender.kinds.graph.embedded.routes import Bare, length_of, route
from derender.kinds.graph.embedded.witness import MOST_OF_A_CODE, Witness
from derender.kinds.graph.hints import GraphHints
from derender.kinds.graph.structure import Graph
from derender.scene.base import Array, Colour, Problem
from derender.scene.boxes import around, extent, moved
from derender.scene.colours import as_colour
from derender.scene.model import Text
from derender.sources.embedded.diagrams import room_of
from derender.sources.embedded.model import Connector, Label, StoredDiagram, Terminal
from derender.vision.diagram.inputs import rim_colour
from derender.vision.evidence import Evidence

MOST_ROUTED = 1000  # connectors that are led at right angles. Any more are drawn straight
LEAST_CONFIRMED = 0.4  # the share of its labels that a picture has, if it is of this source at all
_UNLIKE = Problem(code="stale_source", message="The picture is not of the diagram whose source it holds.")


def read_embedded(evidence: Evidence, hints: GraphHints) -> Finding[Graph] | Problem:
    embedded = evidence.picture.embedded
    assert embedded
    pages = [page for page in embedded.figures if isinstance(page, StoredDiagram)]
    return _pictured(pages, evidence, hints) if embedded.pictured else _alone(pages[0], evidence.picture.size, hints)


def _alone(diagram: StoredDiagram, size: tuple[int, int], hints: GraphHints) -> Finding[Graph] | Problem:
    room = room_of(diagram)
    scale = min(1, max(size) / max(extent(room, True), extent(room, False)))
    fit = Transform(scale, -complex(*room[:2]) * scale)
    courses = _courses(diagram)
    return _finding(_with_labels_placed(diagram, courses), courses, fit, size, (255, 255, 255), hints)


def _pictured(pages: Sequence[StoredDiagram], evidence: Evidence, hints: GraphHints) -> Finding[Graph] | Problem:
    """The page that the picture shows, as far as it does."""
    pixels, ink = evidence.picture.pixels, Ink(evidence.picture.pixels)
    fits = [(one, page) for page in pages if (one := register(page.vertices, _courses(page), ink))]
    texts, trials = _writing(evidence) if fits else [], []
    for (fit, _), page in sorted(fits, key=lambda pair: -pair[0][1])[:3]:  # Pages are often copies of each other.
        witness = Witness(pixels, ink, texts, fit, page.vertices)
        shown, courses, explained = _borne_out(page, witness)
        if witness.confirmed >= LEAST_CONFIRMED * (witness.confirmed + witness.doubted):
            trials.append((witness, shown, courses, fit, explained))
    if not trials:
        return _UNLIKE
    witness, shown, courses, fit, explained = min(trials, key=lambda trial: (trial[0].doubted, len(trial[0].problems)))
    found = _finding(shown, courses, fit, evidence.picture.size, as_colour(np.array(rim_colour(pixels))), hints)
    return (
        found if isinstance(found, Problem) else Finding(found.figure, explained, (*witness.problems, *found.problems))
    )


def _writing(evidence: Evidence) -> list[Text]:
    """An SVG's own text, where it shows. Otherwise what is recognised."""
    return evidence.lettering.texts or list(evidence.diagram.texts.values())


def _courses(diagram: StoredDiagram, bare: Bare | None = None) -> list[Array]:
    vertices = {one.id: one for one in diagram.vertices}
    return [
        route(
            one if k < MOST_ROUTED or one.routing != "orthogonal" else replace(one, routing="straight"), vertices, bare
        )
        for k, one in enumerate(diagram.connectors)
    ]


def _with_labels_placed(diagram: StoredDiagram, courses: Sequence[Array]) -> StoredDiagram:
    def placed(connector: Connector, course: Array) -> Connector:
        if connector.label_share is None:
            label = connector.label
        else:
            along = length_of(course)
            label = _shifted(connector.label, complex(np.interp(connector.label_share * along[-1], along, course)))
        start, end = (replace(one, label=_shifted(one.label, complex(at))) for one, at in _ends(connector, course))
        return replace(connector, label=label, start=start, end=end)

    return replace(diagram, connectors=tuple(map(placed, diagram.connectors, courses)))


def _ends(connector: Connector, course: Array) -> list[tuple[Terminal, complex]]:
    return [(connector.start, course[0]), (connector.end, course[-1])]


def _shifted(label: Label, by: complex) -> Label:
    return replace(label, box=moved(label.box, by))


def _borne_out(diagram: StoredDiagram, witness: Witness) -> tuple[StoredDiagram, list[Array], float]:
    """What the picture leaves of the diagram, the courses of its connectors, and the share of the ink explained."""
    courses = _courses(diagram, witness.bare)
    diagram = _with_labels_placed(diagram, courses)
    asked = [(label, one.box) for one in diagram.vertices for label in (one.label, *one.members)]
    for one, course in zip(diagram.connectors, courses, strict=True):
        asked += [(one.label, around(course)), *((end.label, end.label.box) for end in (one.start, one.end))]
    labels = witness.labels(asked)
    seen = iter(labels)
    vertices = [
        replace(one, label=next(seen), members=tuple(next(seen) for _ in one.members)) for one in diagram.vertices
    ]
    connectors = [
        replace(
            one, label=next(seen), start=replace(one.start, label=next(seen)), end=replace(one.end, label=next(seen))
        )
        for one in diagram.connectors
    ]
    shown = {one.id: one for one in vertices if witness.shows(one)}
    covers, tips = (
        [one.box for one in labels if one.lines],
        np.array([course[k] for course in courses for k in (0, -1)]),
    )
    kept = [
        (one, course)
        for one, course in zip(connectors, courses, strict=True)
        if all(id in shown for id in _bound(one))
        and witness.follows(one, course, [shown[id] for id in _bound(one)], covers, tips)
    ]
    explained = witness.explained(list(shown.values()), [(course, one.width) for one, course in kept], labels)
    return (
        StoredDiagram(tuple(shown.values()), tuple(one for one, _ in kept)),
        [course for _, course in kept],
        explained,
    )


def _bound(connector: Connector) -> list[str]:
    return [end.vertex for end in (connector.start, connector.end) if end.vertex]


def _finding(
    diagram: StoredDiagram,
    courses: Sequence[Array],
    fit: Transform,
    size: tuple[int, int],
    background: Colour,
    hints: GraphHints,
) -> Finding[Graph] | Problem:
    found = assemble(diagram.vertices, diagram.connectors, courses)
    if not found.things:
        return Problem(code="no_graph", message="The drawing has no shape with a label or an edge.")
    graph, scene = Finisher(found, fit, background).finish()
    message = "A line here has an end on no shape, and is left out. A hint can give the edge."
    loose = (Problem(code="dangling_edge", message=message, box=fit.box(around(course))) for course in found.loose)
    return Finding(Figure(with_hints(graph, hints), scene, size), 1.0, tuple(loose)[:MOST_OF_A_CODE])
