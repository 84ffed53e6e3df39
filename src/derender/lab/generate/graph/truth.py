"""What a painted diagram shows, as a graph."""

from __future__ import annotations

from typing import Any

from derender.kinds.graph.structure import Edge, Graph, Group, Node
from derender.lab.generate.graph.paint.nodes import Body
from derender.lab.generate.graph.paint.sheet import Sheet

STATES = {"dot": "initial", "bullseye": "final", "double_circle": "accepting"}


def truth_of(sheet: Sheet) -> Graph:
    ids = {body: f"p{number}" for number, body in enumerate((*sheet.bodies, *sheet.frames), 1)}

    def facts(body: Body) -> dict[str, Any]:
        low, high = body.rect.low, body.rect.high
        around = [
            frame for frame in sheet.frames if frame is not body and frame.rect.grown(1).holds(body.rect.corners).all()
        ]
        parent = min(around, key=lambda frame: abs(frame.rect.size), default=None)
        type = body.type or STATES.get(body.shape, "") * (sheet.notation == "state")
        box = tuple(round(side, 1) for side in (low.real, low.imag, high.real, high.imag))
        return {"id": ids[body], "text": body.text, "type": type, "box": box, "parent": parent and ids[parent]}

    nodes = [
        Node.model_validate(
            facts(body) | {"shape": body.shape, "members": [row for rows in body.sections for row in rows]}
        )
        for body in sheet.bodies
    ]
    nodes += [Node(**facts(frame), shape="rounded") for frame in sheet.frames if frame.type == "subProcess"]
    edges = [
        Edge.model_validate({
            "id": f"e{number}", "from": ids[link.source], "to": ids[link.target], "text": link.text, "type": link.type,
            "tail": link.marks[0], "head": link.marks[1], "dashed": link.dashed, "length": sheet.lengths.get(link),
        })
        for number, link in enumerate(sheet.links, 1)
    ]  # fmt: skip
    groups = [Group(**facts(frame)) for frame in sheet.frames if frame.type != "subProcess"]
    directed = sheet.notation in ("mindmap", "tree") or any(edge.is_one_way for edge in edges)
    return Graph.model_validate(
        {"notation": sheet.notation, "directed": directed, "nodes": nodes, "edges": edges, "groups": groups}
    )
