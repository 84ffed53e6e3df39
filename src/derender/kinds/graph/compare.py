"""Pairing the nodes and edges of two graphs, and scoring one against the other."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from rapidfuzz import fuzz, process
from scipy.optimize import linear_sum_assignment

from derender.kinds.graph.structure import Edge, Graph, Group
from derender.scene.matching import f1

ALIKE = 0.85  # the likeness from which two texts name the same node
NEIGHBOUR = 0.02  # what each shared neighbour adds, which settles nodes of one name
SHAPE = 1e-5  # and what one shape adds, which settles those that have no named neighbour
ROUNDS = 12  # unnamed nodes are told by their neighbours, so pairs spread by a step in each


def letters(text: str) -> str:
    """Without case, spaces or punctuation, unless that is all there is."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\W_]", "", folded) or folded.strip()


def is_alike(a: str, b: str) -> bool:
    return fuzz.ratio(letters(a), letters(b)) >= 100 * ALIKE


def ends_of(graph: Graph) -> list[Group]:
    """The nodes, and the groups that an edge ends at."""
    ends = {end for edge in graph.edges for end in (edge.source, edge.target)}
    return [*graph.nodes, *(group for group in graph.groups if group.id in ends)]


def pair_nodes(first: Graph, second: Graph, alike: float = ALIKE) -> dict[str, str]:
    """From the ids of the second to those of the first: by text, and then by neighbours."""
    ours, theirs = ends_of(first), ends_of(second)
    if not ours or not theirs:
        return {}
    texts = (
        process.cdist(*([letters(part.text) for part in parts] for parts in (ours, theirs)), scorer=fuzz.ratio) / 100
    )
    links = [_adjacency(graph, parts) for graph, parts in ((first, ours), (second, theirs))]
    shapes = [np.array([getattr(part, "shape", "") for part in parts]) for parts in (ours, theirs)]
    shaped = shapes[0][:, None] == shapes[1]
    named = np.array([bool(part.text) for part in ours])[:, None]
    pairs = np.where(named & (texts >= alike), texts**8, 0)
    for _ in range(ROUNDS):
        shared = links[0] @ pairs @ links[1].T + links[0].T @ pairs @ links[1]
        fits = np.where(texts >= alike, texts + NEIGHBOUR * shared + SHAPE * shaped, 0)
        rows, columns = linear_sum_assignment(fits, maximize=True)
        before, pairs = pairs, np.zeros_like(pairs)
        pairs[rows, columns] = (fits[rows, columns] > 0) * np.where(
            named[rows, 0] | (shared[rows, columns] > 0.1), 1, 0.01
        )
        if np.array_equal(before, pairs):
            break
    return {theirs[column].id: ours[row].id for row, column in zip(*np.nonzero(pairs), strict=True)}


def _adjacency(graph: Graph, parts: Sequence[Group]) -> np.ndarray:
    index, matrix = {part.id: k for k, part in enumerate(parts)}, np.zeros((len(parts), len(parts)))
    for edge in graph.edges:
        matrix[index[edge.source], index[edge.target]] = 1
        if not points(edge, graph):
            matrix[index[edge.target], index[edge.source]] = 1
    return matrix


def points(edge: Edge, graph: Graph) -> bool:
    """Whether its direction means something."""
    return edge.is_one_way or graph.notation in ("mindmap", "tree", "sequence")


def pair_edges(
    first: Sequence[Edge], second: Sequence[Edge], keys: Sequence[Sequence[Hashable]]
) -> list[tuple[Edge, Edge]]:
    """Those of equal key, and among them first those of like label."""
    waiting = defaultdict(list)
    for edge, key in zip(first, keys[0], strict=True):
        waiting[key].append(edge)
    pairs: dict[str, tuple[Edge, Edge]] = {}
    for strict in (True, False):
        for edge, key in zip(second, keys[1], strict=True):
            fitting = (other for other in waiting[key] if not strict or is_alike(other.text, edge.text))
            if edge.id not in pairs and (other := next(fitting, None)):
                waiting[key].remove(other)
                pairs[edge.id] = (other, edge)
    return list(pairs.values())


def edge_keys(
    edges: Sequence[Edge], graph: Graph, names: dict[str, str] | None, directed: bool = True
) -> list[Hashable]:
    ends = [
        [end if names is None else names.get(end, f"?{end}") for end in (edge.source, edge.target)] for edge in edges
    ]
    return [
        tuple(two) if directed and points(edge, graph) else frozenset(two)
        for edge, two in zip(edges, ends, strict=True)
    ]


def compare_graphs(truth: Graph, read: Graph) -> dict[str, float]:
    """An edge needs both its ends, and its direction."""
    names = pair_nodes(truth, read)
    pairs = pair_edges(
        truth.edges, read.edges, [edge_keys(truth.edges, truth, None), edge_keys(read.edges, read, names)]
    )
    labelled = sum(bool(edge.text) for edge in truth.edges)
    scores = {
        "edge_f1": f1(len(pairs), len(truth.edges), len(read.edges)),
        "node_f1": f1(len(names), len(ends_of(truth)), len(ends_of(read))),
        "notation": float(truth.notation == read.notation),
    }
    return scores | (
        {"edge_labels": sum(bool(a.text) and is_alike(a.text, b.text) for a, b in pairs) / labelled} if labelled else {}
    )
