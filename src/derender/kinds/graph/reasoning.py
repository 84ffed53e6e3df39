"""What the kind `graph` gives to reasoning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from derender.kinds.base import Figure
from derender.kinds.graph.claims.claim import MOST_CHARACTERS, Claim
from derender.kinds.graph.claims.dot import OPENING, parse_dot
from derender.kinds.graph.claims.mermaid import parse_mermaid
from derender.kinds.graph.describe import called, said, tell_edge, tell_part
from derender.kinds.graph.structure import Graph, Node
from derender.kinds.reasoning import Element, Id, Item, Judgement, Quantity, Reasoning, Table
from derender.scene.words import is_chrome


def _loose(text: Item) -> str:
    """A text that belongs to nothing, with its place. A long one is cut short in its token."""
    whole = "" if text.element.label in text.token else f" {text.element.words}"
    return f"{text.token}{whole} at {text.element.at[0]:.0f},{text.element.at[1]:.0f}"


class GraphReasoning(Reasoning[Graph, Claim]):
    code = "mermaid"
    claims = "Mermaid or DOT"
    longest_claim = MOST_CHARACTERS

    def elements(self, figure: Figure[Graph]) -> Iterator[Element]:
        graph, shapes = figure.structure, {shape.id: shape for shape in figure.scene.shapes}
        parts, into, out = (
            graph.parts,
            Counter(edge.target for edge in graph.edges),
            Counter(edge.source for edge in graph.edges),
        )
        for id, part in parts.items():
            x0, y0, x1, y1 = part.box
            counts = {"degree": into[id] + out[id]} | (
                {"in_degree": into[id], "out_degree": out[id]} if graph.directed else {}
            )
            quantities = {name: Quantity((count,)) for name, count in counts.items()}
            noun, shape = "node" if isinstance(part, Node) else "group", shapes.get(part.ink[0]) if part.ink else None
            yield Element(
                id,
                noun,
                part.text or id,
                part.box,
                ((x0 + x1) / 2, (y0 + y1) / 2),
                f"{id}: {tell_part(part)}",
                quantities,
                part.ink,
                shape,
                essential=True,
            )
        for edge in graph.edges:
            path = edge.path or (parts[edge.source].box[:2], parts[edge.target].box[:2])
            xs, ys = [x for x, _ in path], [y for _, y in path]
            words = f"{tell_edge(edge, graph)}: {called(parts[edge.source])} to {called(parts[edge.target])}"
            length = {} if edge.length is None else {"value": Quantity((edge.length,), 0.03 * edge.length)}
            yield Element(
                edge.id,
                "edge",
                f"{edge.source} to {edge.target}",
                (min(xs), min(ys), max(xs), max(ys)),
                path[len(path) // 2],
                words,
                length,
                edge.ink,
            )
        owned = {ink for part in (*parts.values(), *graph.edges) for ink in part.ink}
        for text in (text for text in figure.scene.texts if text.id not in owned):
            yield Element(text.id, "text", text.text, text.box, text.center, said(text.text), ink=(text.id,))

    def brief(self, figure: Figure[Graph], items: Sequence[Item], description: str) -> str:
        graph, by_id = figure.structure, {item.element.id: item for item in items}
        usual = next(iter(Counter(node.type for node in graph.nodes).most_common(1)), ("", 0))[0]
        lines = [
            description.partition("\n")[0]
            + (f" Nodes are of type {usual} unless they say." if usual not in ("", "node") else "")
        ]
        for id, part in graph.parts.items():
            token, told = by_id[id].token, by_id[id].element.words.removeprefix(f"{id}: ")
            told = told.removeprefix(said(part.text)) if f" {part.text}]" in token.replace(" @", "] ") else f" {told}"
            lines.append(f"{id} {token}{told.replace(f' ({usual})', '').replace(f' ({usual}, ', ' (')}")
        lines += [f"An edge's token is like {by_id[graph.edges[0].id].token}."] if graph.edges else []
        for edge in graph.edges:
            doubt = by_id[edge.id].element.doubt
            lines.append(tell_edge(edge, graph) + (f" (in doubt: {doubt})" if doubt else ""))
        texts = [item for item in items if item.element.noun == "text" and not is_chrome(item.element.label)]
        return "\n".join([*lines, *(_loose(item) for item in texts)])

    def tables(self, figure: Figure[Graph]) -> Iterator[Table]:
        graph = figure.structure
        nodes = [
            (Id(node.id), node.text, node.type, node.shape, node.parent and Id(node.parent)) for node in graph.nodes
        ]
        edges = [
            (Id(edge.id), Id(edge.source), Id(edge.target), edge.text, edge.type, edge.length, turn)
            for turn, edge in enumerate(graph.edges, 1)
        ]
        yield Table("nodes", ("token", "text", "type", "shape", "parent"), nodes)
        yield Table("edges", ("token", "source", "target", "text", "type", "length", "position"), edges)
        yield Table(
            "members", ("node", "text"), [(Id(node.id), member) for node in graph.nodes for member in node.members]
        )

    def parse(self, text: str) -> Claim:
        claim = parse_dot(text) if OPENING.match(text) else parse_mermaid(text)
        if not claim.texts:
            raise ValueError("it has no nodes")
        return claim

    def restate(self, figure: Figure[Graph]) -> Claim:
        return Claim.of(figure.structure)

    def judge(self, figure: Figure[Graph], claim: Claim, tolerance: float) -> Judgement:
        from derender.kinds.graph.claims.judge import judge

        return judge(figure.structure, claim)


REASONING = GraphReasoning()
