"""SPICE netlists, Verilog, Boolean expressions and OpenQASM 2."""

from __future__ import annotations

import ast
import json
import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from derender.draw.outside.render import render
from derender.kinds.code.diagram import MOST_PARTS, Diagram
from derender.kinds.code.languages.common import figure, lines_of, unknown, without

# By a name's first letter: what it is, and its pins. Those with no name may be swapped.
COMPONENTS = {
    "R": ("resistor", ("", "")),
    "C": ("capacitor", ("", "")),
    "L": ("inductor", ("", "")),
    "V": ("voltage source", ("+", "-")),
    "I": ("current source", ("+", "-")),
    "D": ("diode", ("+", "-")),
    "Q": ("transistor", ("C", "B", "E")),
    "M": ("MOSFET", ("D", "G", "S", "B")),
    "J": ("JFET", ("D", "G", "S")),
    **dict.fromkeys("EG", ("controlled source", ("+", "-", "C+", "C-"))),
    **dict.fromkeys("FHB", ("controlled source", ("+", "-"))),
    "S": ("switch", ("1", "2", "C+", "C-")),
    "X": ("subcircuit", ()),
}
SCALES = {"t": 12, "g": 9, "meg": 6, "k": 3, "": 0, "m": -3, "u": -6, "n": -9, "p": -12, "f": -15}


def parse_spice(text: str) -> Diagram:
    diagram = Diagram()
    blocks = r"(?is:^\.(?:control|subckt)\b.*?(?:^\.end[cs]\b[^\n]*|\Z))"  # A subcircuit is drawn as a box.
    text = re.sub(r"\n\+", " ", without(rf"(?m)^[ \t]*\*.*|;.*|{blocks}", text))
    polar = {name.lower(): sort.upper() for name, sort in re.findall(r"(?im)^\.model +(\S+) +(npn|pnp)", text)}
    for number, line in lines_of(text):
        name, *words = line.split()
        if name.lower() == ".end":
            break
        sort, pins = COMPONENTS.get(name[0].upper(), ("", ()))
        if sort == "subcircuit":
            pins = tuple(map(str, range(1, sum("=" not in word for word in words))))
        whole = bool(pins) and len(words) > len(pins)
        whole = whole and (name[0].upper() not in "RCLVI" or bool(re.search(r"[\d{]", " ".join(words[2:]))))
        if name[0] in ".Kk" or (number == 1 and not (whole and re.search(r"\d", name))):
            continue  # An analysis or a coupling draws nothing, and the first line is a title.
        if not whole or name.upper() in diagram.names:
            raise unknown(number, line)
        rest = words[len(pins) :]
        value = polar.get(rest[0].lower(), "NPN") if sort == "transistor" else "" if sort == "diode" else _value(rest)
        part = diagram.named(name.upper(), sort, name.upper(), value)
        for pin, net in zip(pins, words, strict=False):
            earthed = net.lower() in ("0", "gnd")
            diagram.link(part, diagram.named(("net", earthed or net.lower()), "ground" if earthed else "net"), pin)
    return diagram


def _value(words: list[str]) -> str:
    """4700, 4.7K and 4.7kOhm are all 4.7k."""
    words = words[1:] if words[0].upper() == "DC" and words[1:] else words
    found = re.fullmatch(
        r"([-+]?(?:\d++(?:\.\d*+)?|\.\d++)(?:e[-+]?\d{1,2})?)(meg|[tgkmunpf]?)[a-zω]*",
        words[0].lower().replace("µ", "u"),
    )
    if not found or words[1:]:
        return " ".join(words).lower()
    value = float(figure(float(found[1]) * 10 ** SCALES[found[2]]))
    sign = next((sign for sign, power in SCALES.items() if abs(value) >= float(f"1e{power}")), "")
    return figure(value / 10 ** SCALES[sign]) + sign.replace("meg", "Meg")


CELLS = {
    "and": "AND gate", "or": "OR gate", "xor": "XOR gate", "xnor": "XNOR gate", "not": "NOT gate",
    "logic_and": "AND gate", "logic_or": "OR gate", "logic_not": "NOT gate", "mux": "multiplexer",
    "dff": "flip-flop", "adff": "flip-flop", "dlatch": "latch", "add": "adder", "sub": "subtractor",
    "mul": "multiplier", "eq": "comparator", "ne": "comparator", "lt": "comparator", "gt": "comparator",
}  # fmt: skip
COMMUTING = ("not", "logic_not", "and", "or", "xor", "xnor", "logic_and", "logic_or", "add", "mul", "eq", "ne")


@lru_cache(maxsize=8)
def netlist(verilog: str) -> str:
    """The top module as Yosys reads it, in its JSON. Nothing is optimised, but what drives nothing is removed."""
    modules = json.loads(render("yosys", verilog))["modules"]
    top = {name: module for name, module in modules.items() if "top" in module["attributes"]}
    if not top:
        raise ValueError("it has no module with anything in it")
    return json.dumps({"modules": top})


def parse_verilog(text: str) -> Diagram:
    diagram, [module] = Diagram(), json.loads(netlist(text))["modules"].values()
    pins: list[tuple[int, str, bool, list[int | str]]] = []
    for name, port in module["ports"].items():
        part = diagram.add(port["direction"], name, str(len(port["bits"])))
        pins.append((part, "", port["direction"] == "input", port["bits"]))
    for cell in module["cells"].values():
        name = cell["type"].removeprefix("$")
        sort = CELLS.get(name, "cell")
        part = diagram.add(sort, "" if "gate" in sort else name)
        for pin, bits in cell["connections"].items():
            drives = cell.get("port_directions", {}).get(pin) == "output"
            pins.append((part, "" if name in COMMUTING or pin == "Y" else pin, drives, bits))
    drivers = {bit: (part, pin, k) for part, pin, drives, bits in pins if drives for k, bit in enumerate(bits)}
    for part, pin, _, bits in (one for one in pins if not one[2]):
        sources: dict[tuple[int, str], list[tuple[int, int]]] = {}
        for k, bit in enumerate(bits):
            if bit in drivers:
                sources.setdefault(drivers[bit][:2], []).append((drivers[bit][2], k))
        for (source, out), pairs in sources.items():
            cut = "" if pairs == [(k, k) for k in range(len(bits))] else str(pairs)
            diagram.link(source, part, f"{out} {pin} {cut}")
        if fixed := "".join(bit for bit in reversed(bits) if isinstance(bit, str)):
            diagram.link(diagram.add("constant", fixed.lstrip("0") or "0"), part, pin)
    return diagram


SIGNS = {"&&": "and", "||": "or"} | {
    sign: word for word, signs in {"and": "&∧*·", "or": "|∨+", "xor": "^⊕⊻", "not": "~!¬"}.items() for sign in signs
}
LEVELS = (("or", "nor"), ("xor", "xnor"), ("and", "nand"))  # from the loosest
INVERSES = {"AND gate": "NAND gate", "OR gate": "NOR gate", "XOR gate": "XNOR gate"}


def parse_logic(text: str) -> Diagram:
    """`not (a and b)` is one NAND gate, as it is drawn, and `a and b and c` one gate of three inputs."""
    diagram, (name, _, expression) = Diagram(), text.strip().removesuffix(";").rpartition("=")
    if name and not re.fullmatch(r"\w+", name.strip()):
        raise ValueError("it is not one expression")
    words = [SIGNS.get(word, word) for word in re.findall(r"&&|\|\||\w+|\S", expression)][::-1]

    def ahead() -> str:
        return words[-1].lower() if words else ""

    def gate(word: str, inputs: list[int]) -> int:
        part = diagram.add(f"{word.upper()} gate")
        for one in inputs:
            diagram.link(one, part)
        return part

    def term(level: int) -> int:
        if level == len(LEVELS):
            return factor()
        left = term(level + 1)
        while (word := ahead()) in LEVELS[level]:
            inputs = [left]
            while ahead() == word:
                words.pop()
                inputs.append(term(level + 1))
            left = gate(word, inputs)
        return left

    def factor() -> int:
        word = words.pop() if words else "the end"
        if word.lower() == "not":
            inner = factor()
            if (sort := diagram.parts[inner].sort) not in INVERSES:
                return gate("not", [inner])
            diagram.parts[inner] = diagram.parts[inner]._replace(sort=INVERSES[sort])
            return inner
        if word == "(":
            inner = term(0)
            if not words or words.pop() != ")":
                raise ValueError("a bracket is not closed")
            return inner
        if not re.fullmatch(r"[A-Za-z]\w*", word) or any(word.lower() in level for level in LEVELS):
            raise ValueError(f"{word[:20]} stands where an input should")
        return diagram.named(word, "input", word)

    top = term(0)
    if words:
        raise ValueError(f"{words[-1][:20]} stands where an operator should")
    if not diagram.links:
        raise ValueError("it has no gate")
    diagram.link(top, diagram.add("output", name))
    return diagram


_OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: math.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_FUNCTIONS = {"sin": math.sin, "cos": math.cos, "tan": math.tan, "exp": math.exp, "ln": math.log, "sqrt": math.sqrt}
SYMMETRIC = ("cz", "swap", "barrier")


def parse_qasm(text: str) -> Diagram:
    """Each qubit's gates are linked in order, so gates on different qubits may be written either way round."""
    diagram, registers, last = Diagram(), dict[str, list[int]](), dict[int, int]()
    header, *statements = (
        " ".join(one.split()) for one in without(r"//.*|\bgate\b[^{}]{0,500}\{[^}]*\}", text).split(";")
    )
    if not re.fullmatch(r"OPENQASM 2(\.0)?", header):
        raise ValueError("it does not start with OPENQASM 2.0;")
    for statement in (one for one in statements if one and not one.startswith(("include", "opaque"))):
        if found := re.fullmatch(r"([qc])reg (\w+) ?\[ ?(\d+) ?\]", statement):
            sort, size = "qubit" if found[1] == "q" else "bit", int(min(float(found[3]), MOST_PARTS + 1))
            registers[found[2]] = [diagram.add(sort, f"{found[2]}[{k}]") for k in range(size)]
            continue
        if not (found := re.fullmatch(r"(if ?\([^()]*\) ?)?(\w++) ?(?:\((.*)\))? ?([^()]+)", statement[:1000])):
            raise ValueError(f"this is not understood: {statement[:60]}")
        name, detail = found[2].lower(), f"{_angles(found[3] or '')} {(found[1] or '').replace(' ', '')}"
        operands = [_wires(one.replace(" ", ""), registers) for one in re.split(",|->", found[4])]
        operands = [[wire] for wires in operands for wire in wires] if name == "barrier" else operands
        for k in range(max(map(len, operands))):
            part = diagram.add({"measure": "measurement", "barrier": "barrier"}.get(name, "gate"), name, detail)
            for role, wire in enumerate(wires[k % len(wires)] for wires in operands):
                role = 0 if name in SYMMETRIC or (name == "ccx" and role < 2) else role
                diagram.link(last.get(wire, wire), part, f"{diagram.label(wire)} {role}")
                last[wire] = part
    return diagram


def _wires(operand: str, registers: dict[str, list[int]]) -> list[int]:
    found = re.fullmatch(r"(\w+)(?:\[(\d{1,6})\])?", operand)
    wires = registers.get(found[1], []) if found else []
    if not (wires := wires[int(found[2]) :][:1] if found and found[2] else wires):
        raise ValueError(f"{operand[:30]} is in no register")
    return wires


def _angles(text: str) -> str:
    """To two decimals, as a picture prints them."""

    def value(node: Any) -> float:
        if isinstance(node, ast.Constant | ast.Name):
            return float(node.value) if isinstance(node, ast.Constant) else {"pi": math.pi}[node.id]  # type: ignore[arg-type]
        if isinstance(node, ast.Call):
            return _FUNCTIONS[getattr(node.func, "id", "")](value(node.args[0]))
        return _OPERATIONS[type(node.op)](*(value(one) for one in ast.iter_child_nodes(node) if one is not node.op))

    try:
        trees = (ast.parse(one.strip().replace("^", "**"), mode="eval").body for one in text.split(",") if one.strip())
        return ", ".join(figure(round(value(tree), 2)) for tree in trees)
    except (SyntaxError, LookupError, AttributeError, ArithmeticError, TypeError, ValueError, MemoryError):
        raise ValueError(f"{text[:40]} is no angle") from None
