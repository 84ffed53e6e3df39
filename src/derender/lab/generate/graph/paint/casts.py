"""The nodes and the sorts of edge that each notation has."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derender.lab.generate.graph.paint.canvas import Rect
from derender.lab.generate.graph.paint.look import Look
from derender.lab.generate.graph.paint.nodes import Body
from derender.vision.diagram.classes import MARKS, SHAPES

TYPES = ("int", "String", "bool", "float", "Date", "text")
CARDINALITIES = MARKS[-4:]


class Sort(NamedTuple):
    type: str
    marks: tuple[str, str]
    dashed: bool = False


class Cast(NamedTuple):
    node: Callable[[], Body]
    sorts: list[Sort]  # one is drawn for each edge
    styles: tuple[str, ...]
    labelled: float  # the share of edges


def _sign(shape: str, width: float, height: float, text: str = "", symbol: str = "none", type: str = "") -> Body:
    return Body(shape, text, Rect(0, complex(width, height)), True, symbol, type)


def _arrows(look: Look) -> list[Sort]:
    head = look.rng.choice(["arrow"] * 5 + ["open_arrow", "open_arrow", "triangle" if look.wild else "arrow"])
    sorts = [Sort("", ("none", head))] * 6 + [Sort("", ("none", head), True)] * look.rng.choice([0, 1, 3])
    if look.odd(0.3):
        sorts += [Sort("", (head, head)), Sort("", ("none", look.rng.choice(MARKS[:10])))]
    return sorts


def flowchart(look: Look) -> Cast:
    usual = ["rectangle", "rounded", "stadium", "diamond", "parallelogram", "ellipse"]
    shapes = look.rng.choice(
        [usual[:1], usual[1:2], usual, [*usual[:1] * 3, *usual[2:5]], [*usual, *SHAPES[8:14], "circle"]]
    )
    if look.odd(0.1):
        shapes = [*shapes, "text", "actor"]
    most = look.rng.choice([2, 3, 5, 8, 12 if look.wild else 4])

    def node() -> Body:
        shape = look.rng.choice(shapes)
        if shape == "actor":
            return _sign(shape, 2 * look.em, 4 * look.em, look.phrase(2))
        return Body(shape, look.phrase(2 if shape == "circle" else most))

    return Cast(
        node,
        _arrows(look),
        ("curved", "curved", "curved", "square", "square", "straight", "arcs"),
        look.rng.choice([0, 0.3, 0.5]),
    )


def state(look: Look) -> Cast:
    round_ones = look.chance(0.5)
    waiting = ["double_circle"] if round_ones else ["dot", "bullseye"]

    def node() -> Body:
        shape = waiting.pop() if waiting else "circle" if round_ones else "rounded"
        if shape in ("dot", "bullseye"):
            side = max(10, look.em * look.rng.uniform(0.8, 1.7))
            return _sign(shape, side, side)
        return Body(shape, look.short() if round_ones else look.phrase(2))

    return Cast(node, _arrows(look)[:1], ("arcs", "curved", "straight"), 0.8)


def network(look: Look) -> Cast:
    shape = look.rng.choice(["circle", "circle", "ellipse", "rectangle", "text" if look.wild else "ellipse"])
    blank, side = shape == "circle" and look.odd(0.5), look.em * look.rng.uniform(1.5, 3.5)
    covered = blank and look.chance(0.5)  # the name lies over the node, and may be wider

    def node() -> Body:
        if blank:
            return Body(shape, look.word() if covered else "", Rect(0, side * (1 + 1j)))
        return Body(shape, look.short() if shape == "circle" else look.word())

    sorts = _arrows(look) if look.odd(0.4) else [Sort("", ("none", "none"))]
    return Cast(node, sorts, ("straight", "straight", "arcs"), look.rng.choice([0, 0, 0.6]))


def knowledge(look: Look) -> Cast:
    shapes = look.rng.choice([["ellipse"], ["ellipse", "ellipse", "rectangle"]])
    return Cast(
        lambda: Body(look.rng.choice(shapes), look.name()), _arrows(look)[:1], ("straight", "arcs", "curved"), 1
    )


def neural(look: Look) -> Cast:
    layers = ("Conv", "Relu", "MaxPool", "Gemm", "Add", "Concat", "Softmax", "Dropout", "BatchNorm", "Flatten")
    shape = look.rng.choice(["rounded", "rectangle"])
    return Cast(
        lambda: Body(shape, f"{look.rng.choice(layers)} {look.rng.randint(2, 99)}"),
        _arrows(look)[:1],
        ("curved", "square"),
        0,
    )


def bpmn(look: Look) -> Cast:
    rng, side = look.rng, look.em * look.rng.uniform(2, 3.4)
    triggers = ["none", "none", "envelope", "clock", "bolt", "triangle", "rewind", "other"]
    waiting = [("thick_circle", "endEvent"), ("circle", "startEvent")]

    def node() -> Body:
        roll, words = rng.random(), look.phrase(4) if look.chance(0.85) or not look.wild else ""
        if waiting or roll < 0.28:
            events = [
                ("circle", "startEvent"),
                ("thick_circle", "endEvent"),
                ("double_circle", "intermediateCatchEvent"),
            ]
            shape, type = waiting.pop() if waiting else rng.choice(events)
            shape = "bullseye" if shape == "thick_circle" and look.odd(0.12) else shape
            return _sign(shape, side, side, words, "none" if shape == "bullseye" else rng.choice(triggers), type)
        if roll < 0.45:
            gates = {
                "none": "exclusive",
                "cross": "exclusive",
                "plus": "parallel",
                "ring": "inclusive",
                "pentagon": "eventBased",
            }
            symbol = rng.choice(list(gates))
            return _sign(
                "diamond", 1.35 * side, 1.35 * side, words * look.chance(0.7), symbol, f"{gates[symbol]}Gateway"
            )
        if roll < 0.54 and look.wild:
            shape = rng.choice(["page", "page", "cylinder", "bracket"])
            return (
                Body(shape, look.phrase(4), type="annotation")
                if shape == "bracket"
                else _sign(shape, 1.1 * side, 1.4 * side, words, type="data")
            )
        folded = look.chance(0.15)
        return Body(
            "rounded", look.phrase(4), symbol="plus" if folded else "none", type="subProcess" if folded else "task"
        )

    sorts = [Sort("sequence", ("none", "arrow"))] * 8
    sorts += [Sort("message", ("circle", "triangle"), True), Sort("sequence", ("diamond", "arrow"))] * look.odd(0.6)
    return Cast(node, sorts, ("square",) * 6 + ("straight",), rng.choice([0.1, 0.3]))


def classes(look: Look) -> Cast:
    rng, most = look.rng, look.rng.choice([2, 4, 9 if look.wild else 3])

    def member(method: bool) -> str:
        arguments = ", ".join(f"{look.word()} : {look.name()}" for _ in range(rng.choice([0, 0, 0, 1, 2 * look.wild])))
        sign = rng.choice(["+", "-", "" if look.wild else "+"])
        return f"{sign}{look.word()}{f'({arguments})' * method} : {rng.choice(TYPES)}"

    def node() -> Body:
        sections = [
            [member(method) for _ in range(rng.randint(method and not look.wild, most))] for method in (False, True)
        ]
        return Body("table", look.name(), sections=sections, type="class")

    head = rng.choice(["open_arrow", "arrow"])
    sorts = [Sort("association", ("none", head))] * 3 + [Sort("dependency", ("none", head), True)]
    sorts += [Sort("inheritance", ("none", "triangle")), Sort("realization", ("none", "triangle"), True)] * 3
    sorts += [
        Sort(name, ("none", mark))
        for name, mark in (("aggregation", "diamond"), ("composition", "filled_diamond"), ("nesting", "circle_plus"))
    ]
    return Cast(node, sorts, ("straight", "straight", "arcs", "curved", "square"), 0.4)


def schema(look: Look) -> Cast:
    def node() -> Body:
        rows = [f"{look.word()} {look.rng.choice(TYPES).lower()}" for _ in range(look.rng.randint(2, 5))]
        return Body("table", look.name(), sections=[rows], type="entity")

    sorts = [Sort("", (a, b)) for a in CARDINALITIES[:2] for b in CARDINALITIES]
    return Cast(node, sorts + [Sort("", ("none", "none"))] * 6 * look.odd(0.3), ("curved", "square", "straight"), 0.4)


CASTS: dict[str, Callable[[Look], Cast]] = {
    "flowchart": flowchart,
    "state": state,
    "network": network,
    "knowledge": knowledge,
    "neural": neural,
    "bpmn": bpmn,
    "class": classes,
    "er": schema,
}
