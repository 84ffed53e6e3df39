"""Circuits, digital designs, logic gates and quantum circuits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from random import Random

from derender.kinds.code.diagram import NEXT, Diagram
from derender.lab.synth.structvis.subject import (
    Asked,
    Subject,
    amount,
    detail,
    labels,
    listed,
    most_of_a_sort,
    parts,
    problem,
    unique,
    yes,
)

VALUES = {
    "R": ("100", "220", "330", "470", "680", "1k", "2.2k", "3.3k", "4.7k", "10k", "22k", "47k", "100k"),
    "C": ("10p", "100p", "1n", "10n", "47n", "100n", "1u", "10u", "47u"),
    "L": ("10u", "47u", "100u", "1m", "10m", "22m"),
    "D": ("DMOD",),
    "V": ("3.3", "5", "9", "12", "24"),
    "I": ("1m", "5m", "20m"),
    "Q": ("QMOD",),
}
PASSIVE = ("resistor", "capacitor", "inductor")
COMPONENTS = (
    *PASSIVE,
    "diode",
    "transistor",
    "voltage source",
    "current source",
    "MOSFET",
    "JFET",
    "controlled source",
    "switch",
    "subcircuit",
)


def write_circuit(chance: Random, level: int) -> str:
    """A source and a load, grown by steps in series and in parallel, so that every part carries current."""
    branches, nets = [(1, 0)], 1
    for _ in range(amount(chance, level, 1, 7)):
        a, b = branches[k := chance.randrange(len(branches))]
        if chance.random() < 0.5:
            branches[k : k + 1] = [(a, nets := nets + 1), (nets, b)]
        else:
            branches.append((a, b))
    placed: list[tuple[str, tuple[int, ...]]] = [(chance.choice("VVVVI"), (1, 0))]
    placed += [(chance.choice("RRRRCCLD"), branch) for branch in branches]
    if level and chance.random() < 0.35:
        placed += [("R", (1, nets + 1)), ("Q", (nets + 1, nets, 0))]
    lines = ["* circuit"]
    for letter, ends in placed:
        number = 1 + sum(line[0] == letter for line in lines)
        lines.append(f"{letter}{number} {' '.join(map(str, ends))} {chance.choice(VALUES[letter])}")
    models = [model for letter, model in (("D", ".model DMOD D"), ("Q", ".model QMOD NPN")) if letter in dict(placed)]
    return "\n".join([*lines, *models, ".end"])


def ask_circuit(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for k in diagram.of(*PASSIVE):
        yield detail(f"What value is printed for {diagram.label(k)}?", diagram.parts[k].detail)
    if len(found := diagram.of(*COMPONENTS)) > 1:
        a, b = chance.sample(found, 2)
        parallel = sorted(diagram.after(a)) == sorted(diagram.after(b))
        yield problem(f"Are {labels(diagram, [a, b])} connected directly in parallel?", yes(parallel))
    if grounds := diagram.of("ground"):
        yield problem("How many components have a terminal on ground?", len(set(diagram.before(grounds[0]))))


def tell_circuit(diagram: Diagram) -> list[str]:
    found = [diagram.parts[k] for k in diagram.of(*PASSIVE, "voltage source", "current source")][::-1]
    joints = [sorted(set(diagram.before(k))) for k in diagram.of("net")]
    return [f"the {one.sort} {one.label} is {one.detail}" for one in found] + [
        f"a node joins {labels(diagram, one)}" for one in joints
    ]


GATES = ("AND gate", "OR gate", "XOR gate", "NOT gate", "NAND gate", "NOR gate", "XNOR gate")
INPUTS = (
    ("a", "b", "c", "d", "e"),
    ("x0", "x1", "x2", "x3", "x4"),
    ("en", "req", "ack", "busy", "ready"),
    ("p", "q", "r", "s", "t"),
)


def _formula(chance: Random, names: list[str], gates: int, signs: tuple[str, ...], negation: str) -> str:
    """It takes the names in turn, so that each is used."""
    if not gates:
        names.append(names.pop(0))
        return f"({negation}{names[-1]})" if chance.random() < 0.2 else names[-1]
    left = chance.randint((gates - 1) // 3, gates - 1 - (gates - 1) // 3)
    sides = [_formula(chance, names, count, signs, negation) for count in (left, gates - 1 - left)]
    return f"({f' {chance.choice(signs)} '.join(sides)})"


def write_digital(chance: Random, level: int) -> str:
    gates, clocked = amount(chance, level, 2, 7), chance.random() < 0.4
    names = list(chance.choice(INPUTS)[: min(gates + 1, chance.randint(3, 4))])
    ports, outputs = (
        [f"input {name}" for name in (*("clk",) * clocked, *names)],
        chance.choice((("y", "z"), ("out", "flag"))),
    )
    body = []
    for k, count in enumerate((gates - gates // 2, gates // 2) if gates > 3 else (gates,)):
        formula, held = _formula(chance, names, count, ("&", "|", "^"), "~")[1:-1], clocked and not k
        if chance.random() < 0.3:
            ports.append(f"input sel{k}")
            formula = f"sel{k} ? ({formula}) : {names[0]}"
        ports.append(f"output {'reg ' * held}{outputs[k]}")
        body.append(
            f"  always @(posedge clk) {outputs[k]} <= {formula};" if held else f"  assign {outputs[k]} = {formula};"
        )
    return "\n".join([f"module top({', '.join(sorted(ports, key=lambda port: port[0]))});", *body, "endmodule"])


def _cone(diagram: Diagram, index: int) -> set[int]:
    found, waiting = set[int](), [index]
    while waiting:
        fresh = set(diagram.before(waiting.pop())) - found
        found, waiting = found | fresh, [*waiting, *fresh]
    return found


def _value(diagram: Diagram, index: int, given: Mapping[int, int]) -> int:
    sort, inputs = diagram.parts[index].sort.split()[0], [_value(diagram, k, given) for k in diagram.before(index)]
    if sort in ("input", "output"):
        return inputs[0] if inputs else given[index]
    plain = all(inputs) if "AND" in sort else sum(inputs) % 2 if sort[0] == "X" else any(inputs)
    return int(plain) ^ ("N" in sort.replace("AND", ""))


def ask_gates(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for output in diagram.of("output"):
        name, cone = f"the output {diagram.label(output)}".strip(), _cone(diagram, output)
        inputs, drivers = [k for k in diagram.of("input") if k in cone], diagram.before(output)
        if len(drivers) == 1 and (sort := diagram.parts[drivers[0]].sort) in (*GATES, "multiplexer", "flip-flop"):
            yield detail(f"What kind of part drives {name}?", sort, sort.removesuffix(" gate"))
        yield problem(f"How many different inputs have a path to {name}?", len(inputs))
        single = all(diagram.parts[k].detail in ("", "1") for k in (*inputs, output))
        plain = all(diagram.parts[k].sort in (*GATES, "input") and k not in _cone(diagram, k) for k in cone)
        if single and plain and 0 < len(inputs) <= 6 and len(cone) < 30:
            rows = [dict(zip(inputs, row, strict=True)) for row in product((0, 1), repeat=len(inputs))]
            given = chance.choice(rows)
            said = listed([f"{diagram.label(k)} = {bit}" for k, bit in given.items()])
            yield problem(f"What is {name} when {said}?", _value(diagram, output, given))
            ones = sum(_value(diagram, output, row) for row in rows)
            yield problem(
                f"For how many of the {len(rows)} combinations of {labels(diagram, inputs)} is {name} 1?", ones
            )


def tell_gates(diagram: Diagram) -> list[str]:
    def called(index: int) -> str:
        part = diagram.parts[index]
        article = "an" if part.sort[0] in "AOXa" else "a"
        return part.label or "the output" if part.sort in ("input", "output", "constant") else f"{article} {part.sort}"

    fed = [k for k in reversed(range(len(diagram.parts))) if diagram.before(k)]
    fed.sort(key=lambda k: diagram.parts[k].sort != "output")
    return [f"{called(k)} is fed by {listed(sorted(map(called, diagram.before(k))))}" for k in fed]


def write_logic(chance: Random, level: int) -> str:
    names = [name.upper() if len(name) == 1 else name for name in chance.choice(INPUTS)[: chance.randint(3, 5)]]
    signs = ("and", "and", "or", "or", "xor", "nand", "nor")
    return f"{chance.choice('YZF')} = {_formula(chance, names, amount(chance, level, 2, 8), signs, 'not ')[1:-1]}"


def write_quantum(chance: Random, level: int) -> str:
    qubits, measured = amount(chance, level, 2, 5), chance.random() < 0.5
    lines = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{qubits}];", *[f"creg c[{qubits}];"] * measured]
    arities = {
        "h": 1,
        "x": 1,
        "y": 1,
        "z": 1,
        "s": 1,
        "t": 1,
        "rx": 1,
        "ry": 1,
        "rz": 1,
        "cx": 2,
        "cz": 2,
        "swap": 2,
        "ccx": 3,
    }
    for _ in range(amount(chance, level, 3, 14)):
        name = chance.choice([one for one in (*arities, "h", "h", "cx", "cx", "cx") if arities[one] <= qubits])
        angle = f"(pi/{chance.choice((2, 3, 4, 8))})" if name[0] == "r" else ""
        lines.append(f"{name}{angle} {','.join(f'q[{k}]' for k in chance.sample(range(qubits), arities[name]))};")
    read = sorted(chance.sample(range(qubits), chance.randint(1, qubits))) if measured else []
    return "\n".join([*lines, *(f"measure q[{k}] -> c[{k}];" for k in read)])


def _wire(diagram: Diagram, qubit: int) -> list[int]:
    """The gates on it, in order."""
    ends = (link.end for link in diagram.links if link.label != NEXT and link.label.split()[0] == diagram.label(qubit))
    return [k for k in ends if diagram.parts[k].sort == "gate"]


def _qubit(diagram: Diagram, index: int) -> str:
    return diagram.label(index).replace("[", "").rstrip("]")


def ask_quantum(diagram: Diagram, chance: Random) -> Iterator[Asked]:
    for qubit in unique(diagram, "qubit"):
        gates, name = _wire(diagram, qubit), _qubit(diagram, qubit)
        if gates and len(diagram.before(gates[0])) == 1:
            yield detail(
                f"Which gate acts first on {name}? Give its name without any angle.", diagram.label(gates[0]).upper()
            )
        yield problem(
            f"How many gates involve {name}, as a control or a target? Measurements do not count.", len(gates)
        )
    yield detail("Is any qubit measured?", yes(diagram.of("measurement")))


def tell_quantum(diagram: Diagram) -> list[str]:
    wires = {
        _qubit(diagram, k): [diagram.label(gate).upper() for gate in _wire(diagram, k)] for k in diagram.of("qubit")
    }
    return [f"{name} takes part in {', then '.join(gates) or 'no gate'}" for name, gates in wires.items()]


def _joint_gates(diagram: Diagram) -> int:
    return sum(len(diagram.before(k)) > 1 for k in diagram.of("gate"))


_GATE_COUNTS = {"different inputs": parts("input"), "logic gates": parts(*GATES)} | {
    f"{one}s": parts(one) for one in GATES[:4]
}
SUBJECTS = {
    "circuit": Subject(
        "a circuit schematic", "electrical engineering", write_circuit, ask_circuit, tell_circuit,
        {"components": parts(*COMPONENTS)} | {f"{sort}s": parts(sort) for sort in (*PASSIVE, "diode", "transistor")},
        {"parts of one kind": (most_of_a_sort, 1, 10)},
        "A title line, then only R, C, L, D, Q, V and I elements. Nets are drawn without names.",
    ),
    "digital": Subject(
        "a digital design", "electrical engineering", write_digital, ask_gates, tell_gates,
        _GATE_COUNTS | {"outputs": parts("output"), "flip-flops": parts("flip-flop")},
        {"parts of one kind": (most_of_a_sort, 1, 15)},
        "One synthesisable module, with no directives or system tasks. The picture shows its ports and its cells.",
    ),
    "logic": Subject(
        "a diagram of logic gates", "electrical engineering", write_logic, ask_gates, tell_gates,
        _GATE_COUNTS,
        {"parts of one kind": (most_of_a_sort, 1, 12)},
        "One line such as Y = (A and B) or (not C), with and, or, not, xor, nand and nor.",
        aspect=3.5,
    ),
    "quantum": Subject(
        "a quantum circuit", "electrical engineering", write_quantum, ask_quantum, tell_quantum,
        {"qubits": parts("qubit"), "measurements": parts("measurement"), "multi-qubit gates": _joint_gates},
        {"parts of one kind": (most_of_a_sort, 1, 12)},
        "Use the gates of qelib1.inc, and include nothing else.",
        aspect=3.5,
    ),
}  # fmt: skip
