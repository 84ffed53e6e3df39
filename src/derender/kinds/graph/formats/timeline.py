"""A sequence diagram from top to bottom: its messages, with its notes and fragments in their places among them."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Callable
from itertools import accumulate

from derender.kinds.graph.formats.common import INDENT
from derender.kinds.graph.structure import Edge, Graph, Node
from derender.scene.words import one_line

_OPERATOR = re.compile(r"(?i)(loop|alt|opt|par|break|critical)\b\s*")


def parties_of(graph: Graph) -> list[Node]:
    return [node for node in graph.nodes if node.type != "note"]


def timeline(
    graph: Graph, message: Callable[[Edge], str], note: Callable[[Node, Node], str], opening: Callable[[str, str], str]
) -> list[str]:
    """`note` is given the party that it is nearest to, and `opening` a fragment's operator, if any, and its guard."""
    heights = list(accumulate((edge.path[0][1] if edge.path else 0.0 for edge in graph.edges), max))
    # Each line goes before the message with that index, by its height. The third number changes the depth.
    lines = [(k, float("inf"), 0, message(edge)) for k, edge in enumerate(graph.edges)]
    parties = parties_of(graph)
    for node in graph.nodes:
        if node.type == "note" and parties:
            x, y = node.centre
            party = min(parties, key=lambda one: abs(one.centre[0] - x))
            lines.append((bisect(heights, y), y, 0, note(node, party)))
    for group in graph.groups:
        top, bottom = group.box[1], group.box[3]
        if (first := bisect(heights, top)) < (last := bisect(heights, bottom)):
            operator = _OPERATOR.match(text := one_line(group.text))
            guard = text[operator.end() if operator else 0 :].removeprefix("[").removesuffix("]")
            lines += [
                (first, top, 1, opening(operator[1].lower() if operator else "", guard)),
                (last, bottom, -1, "end"),
            ]
    lines.sort(key=lambda line: line[:2])
    depths = accumulate(line[2] for line in lines)
    return [
        INDENT * (depth - (step > 0)) + text.rstrip() for depth, (_, _, step, text) in zip(depths, lines, strict=True)
    ]
