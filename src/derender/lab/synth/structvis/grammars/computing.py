"""Neural networks and knowledge graphs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from random import Random

from derender.kinds.code.diagram import Diagram
from derender.lab.synth.structvis.grammars.themes import THEMES
from derender.lab.synth.structvis.subject import (
    Asked,
    Subject,
    amount,
    detail,
    labels,
    links,
    only_best,
    parts,
    problem,
    unique,
    words,
)

ACTIVATIONS = ("Relu", "Relu", "Tanh", "Sigmoid", "LeakyRelu", "Elu")


def write_network(chance: Random, level: int) -> str:
    """Its shapes fit, and each weight is declared."""
    steps, weights, spatial = list[str](), list[str](), chance.random() < 0.5
    width, side, classes = (
        chance.choice((1, 3) if spatial else (16, 32, 100)),
        chance.choice((16, 32, 64)),
        chance.randint(2, 12),
    )
    source = f"float[1,{width},{side},{side}] X" if spatial else f"float[1,{width}] X"

    def step(operator: str, *inputs: str) -> str:
        steps.append(f"t{len(steps) + 1} = {operator}({', '.join(inputs)})")
        return f"t{len(steps)}"

    def layer(tensor: str, wide: int, flat: bool) -> str:
        weights.append(f"float[{f'{width},{wide}' if flat else f'{wide},{width},1,1'}] W{len(weights) + 1}")
        return step("MatMul" if flat else "Conv", tensor, f"W{len(weights)}")

    tensor, wanted = "X", amount(chance, level, 1, 7) - 2 * spatial
    while not steps or len(steps) < wanted:
        sort, wide = chance.choice(("plain", "plain", "residual", "parallel")), chance.choice((8, 16, 32, 64))
        if sort == "parallel":
            tensor, width = step("Concat<axis=1>", *(layer(tensor, wide, not spatial) for _ in "ab")), 2 * wide
        elif sort == "residual":
            tensor = step("Add", step(chance.choice(ACTIVATIONS), layer(tensor, width, not spatial)), tensor)
        else:
            tensor, width = step(chance.choice(ACTIVATIONS), layer(tensor, wide, not spatial)), wide
    if spatial:
        tensor = step("Flatten", step(chance.choice(("GlobalAveragePool", "GlobalMaxPool")), tensor))
    layer(tensor, classes, True)
    if chance.random() < 0.5:
        step("Softmax", f"t{len(steps)}")
    steps[-1] = f"Y = {steps[-1].partition(' = ')[2]}"
    head = [
        '<ir_version: 8, opset_import: ["" : 17]>',
        f"net ({source}) => (float[1,{classes}] Y)",
        f"<{', '.join(weights)}>",
    ]
    return "\n".join([*head, "{", *(f"  {one}" for one in steps), "}"])


def ask_network(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for k in diagram.of("output"):
        if (last := diagram.before(k)[0]) in diagram.of("operator"):
            yield detail(f"Which operator makes the output {diagram.label(k)}?", diagram.label(last))
    for k in unique(diagram, "weight", "input"):
        shape = diagram.parts[k].detail
        yield detail(f"What is the shape of {diagram.label(k)}, with commas between?", shape, shape.replace(",", ", "))
    depths: dict[int, int] = {}
    for k in diagram.of("operator"):  # Each comes after those that feed it.
        depths[k] = 1 + max((depths.get(one, 0) for one in diagram.before(k)), default=0)
    yield problem("How many operators are on the longest path through the network?", max(depths.values(), default=0))
    if names := Counter(map(diagram.label, depths)):
        name = chance.choice(list(names))
        yield problem(f"How many {name} operators are there?", names[name])


def tell_network(diagram: Diagram) -> list[str]:
    ends = [diagram.parts[k] for k in diagram.of("input", "output") if diagram.parts[k].detail]
    shapes = [f"the {part.sort} {part.label} has the shape {part.detail}" for part in ends]
    return [*shapes, f"the operators are {labels(diagram, diagram.of('operator'))}"]


def write_knowledge(chance: Random, level: int) -> str:
    theme = chance.choice(THEMES)
    names = chance.sample(theme.things + theme.actors, amount(chance, level, 3, 9))
    said: dict[str, list[str]] = {name: [] for name in names}
    pairs = {(names[chance.randrange(k)], names[k]) for k in range(1, len(names))}
    for a, b in sorted(pairs | {(a, b) for a, b in (chance.sample(names, 2) for _ in range(level))}):
        if a in theme.actors:
            verbs = "knows, pays, advises" if b in theme.actors else "owns, manages, orders"
        else:
            verbs = "belongsTo, madeBy, sentTo" if b in theme.actors else "partOf, needs, refersTo"
        said[a].append(f'<ex:{chance.choice(words(verbs))} rdf:resource="urn:example:{b}"/>')
    for name in chance.sample(names, level + 1):
        field, value = chance.choice((("since", chance.randint(1990, 2024)), ("rating", chance.randint(1, 9))))
        said[name].append(f"<ex:{field}>{value}</ex:{field}>")
    lines = ['<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:ex="urn:example:">']
    for name in filter(said.get, names):
        lines += [
            f'  <rdf:Description rdf:about="urn:example:{name}">',
            *(f"    {one}" for one in said[name]),
            "  </rdf:Description>",
        ]
    return "\n".join([*lines, "</rdf:RDF>"])


def ask_knowledge(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    named, starts = unique(diagram, "resource"), Counter((link.start, link.label) for link in diagram.links)
    for link in diagram.links:
        if link.start in named and starts[link.start, link.label] == 1:
            question = f"Where does the arrow {link.label} from {diagram.label(link.start)} lead?"
            yield detail(question, diagram.label(link.end))
    degrees = {diagram.label(k): len(diagram.after(k) + diagram.before(k)) for k in diagram.of("resource")}
    if len(named) == len(diagram.of("resource")):
        yield problem("Which node has the most arrows, in and out together?", only_best(degrees) or "")
    sinks = sum(not diagram.after(k) for k in range(len(diagram.parts)))
    yield problem("How many nodes, values included, have no arrow that leaves them?", sinks)


def tell_knowledge(diagram: Diagram) -> list[str]:
    ends = [(diagram.label(link.start), link.label, diagram.label(link.end)) for link in diagram.links]
    return [f"an arrow {label} leads from {a or 'a blank node'} to {b or 'a blank node'}" for a, label, b in ends]


SUBJECTS = {
    "network": Subject(
        "a neural network",
        "computer science and AI",
        write_network,
        ask_network,
        tell_network,
        {"operators": parts("operator"), "weight tensors": parts("weight")},
        {"operators": (parts("operator"), 3, 16)},
        "One graph. The picture shows operators, their attributes, inputs, outputs and weights, but no other tensors.",
        aspect=4,
    ),
    "knowledge": Subject(
        "a knowledge graph",
        "computer science and AI",
        write_knowledge,
        ask_knowledge,
        tell_knowledge,
        {"nodes": parts("resource", "literal"), "arrows": links()},
        {"nodes": (parts("resource", "literal"), 2, 40)},
        "The picture shows only the last part of each name. Namespaces may be addresses.",
    ),
}
