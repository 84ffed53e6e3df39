"""How likely it is that a picture is a graph."""

from __future__ import annotations

import re
from statistics import fmean
from typing import TYPE_CHECKING

from derender.kinds.base import CERTAIN, Finding
from derender.kinds.graph.structure import Graph

if TYPE_CHECKING:
    from derender.vision.diagram.diagram import Diagram
    from derender.vision.evidence import Evidence

# The thumbnail's probability from which the U-Net is run: on names alone, on names with few numbers, and always.
FAINT, DOUBTFUL, CLEAR = 0.03, 0.2, 0.8
UNMISTAKABLE = 0.99  # and that from which no other kind is asked before this one
LEAST_NAMES = 3
LEAST_NUMBERS = 4  # on a chart
MOST_INKED = 0.08  # of a tree's picture
NO_GRAPH = 0.2


def passes_thumbnail(evidence: Evidence) -> bool:
    """Where the thumbnail is in doubt, the writing tells a chart. The kinds that are asked next need it anyway."""
    if not FAINT < evidence.thumbnail.probability < CLEAR:
        return evidence.thumbnail.probability >= CLEAR
    texts = evidence.writing.texts
    numbers = len({text.text for text in texts if re.fullmatch(r"[-−$]?[\d., ]+[%kKM]?", text.text)})
    names = sum(bool(re.search(r"[^\W\d]{3}", text.text)) for text in texts)
    if evidence.thumbnail.probability <= DOUBTFUL:
        return names >= max(LEAST_NAMES, 0.5 * len(texts)) and numbers < 2
    return numbers < max(LEAST_NUMBERS, len(texts) / 4) or (
        names > numbers * (1 / 3 if evidence.thumbnail.probability > 0.5 else 2) and _is_bare(evidence)
    )


def _is_bare(evidence: Evidence) -> bool:
    """A tree over an axis has numbers too, but it is lines and names alone."""
    sample = evidence.picture.pixels[::4, ::4]
    return bool((sample != sample[0, 0]).any(axis=2).mean() < MOST_INKED)


def could_be_graph(evidence: Evidence) -> bool:
    """The first network may see no node among icons, so the second is asked too where the thumbnail is clear."""
    diagram = evidence.diagram
    return _has_parts(diagram) or (evidence.thumbnail.probability > CLEAR and _has_parts(diagram.as_drawn))


def _has_parts(diagram: Diagram) -> bool:
    """Before any text is read: two nodes and a line, or classes, which need none."""
    bodies = diagram.bodies
    return len(bodies) > 1 and (bool(diagram.links) or all(body.shape == "table" for body in bodies))


def score_reading(finding: Finding[Graph], prior: float) -> float:
    """A graph's nodes are named or at least joined, its lines end at them, and together they are all the ink."""
    graph = finding.figure.structure
    ends = {end for edge in graph.edges for end in (edge.source, edge.target)}
    # What a container holds is joined and named through it, if an edge ends there.
    through = {group.id for group in graph.groups if group.id in ends and group.text}
    joined = fmean(node.id in ends or bool(node.members) or node.parent in through for node in graph.nodes)
    named = fmean(bool(node.text) or node.shape == "point" or node.parent in through for node in graph.nodes)
    loose = sum(problem.code == "dangling_edge" for problem in finding.problems)
    tied = (len(graph.edges) + 0.5) / (len(graph.edges) + loose + 0.5)
    # The long lines of one missed frame can be a third of the ink.
    least = 0.55 if len(graph.edges) > 3 and min(prior, joined) > 0.9 and tied > 0.8 else 0.7
    if len(graph.nodes) < 2 or min(joined, tied) < 0.5 or finding.explained < least:
        return NO_GRAPH
    if named < 0.4:  # Bare dots and lines may as well be shapes, or a construction.
        return 0.7 if len(graph.edges) > 3 and min(prior, joined, tied, finding.explained) > 0.9 else NO_GRAPH
    score = (prior + joined + tied + finding.explained) / 4
    return CERTAIN if score > 0.85 and len(graph.nodes) > 2 else score - 0.2
