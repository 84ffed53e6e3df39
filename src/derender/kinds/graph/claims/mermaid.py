"""A claim in Mermaid: a flowchart, a state, class, sequence or entity diagram, or a mind map."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import product

from derender.kinds.graph.claims.claim import Claim, plain
from derender.kinds.graph.structure import Notation

LONGEST_LINE = 5000
_NAME = r"\w+(?:[-.](?![-.>])\w+)*"
_SHAPED = r'(?:[\[({>]++[/\\]?\s*+"(?P<quoted>[^"]*)"\s*[/\\]?[\])}]+|\[[\[(/\\]?(?P<square>[^\]]*?)[)/\\]?\]+|\(++\[?(?P<round>[^)]*?)\]?\)+|\{++(?P<curly>[^}]*)\}+|>(?P<flag>[^\]]*)\])'  # noqa: E501
_NODE = re.compile(rf'\s*(?P<name>{_NAME})\s*(?:{_SHAPED}|@\{{(?P<facts>(?:"[^"]*"|[^}}"])*)\}})?(?::::[\w-]+)?\s*')
_LINK = re.compile(
    r'(?:(?P<id>\w+)@)?(?P<tail>[<ox])?(?:(?:--|==|-\.)(?![-=.>]|[ox]\s)\s*+(?P<inner>"[^"]*"|.{1,500}?)\s?)??'
    r'(?P<line>-{2,}(?=[>ox])|-{3,}|={2,}(?=[>ox])|={3,}|-?\.{1,20}+-|~{3,})(?P<head>[>ox])?\s*(?:\|(?P<label>"[^"]*"|[^|]*)\|)?'
)
# Front matter, a directive, a comment, and a description for screen readers. All but the comment may span lines.
_UNDRAWN = re.compile(
    r"\A\s*+---[ \t]*\n(?s:.*?)\n---|^[ \t]*+(?:%%\{(?s:.{0,5000}?)\}%%|%%.*|accDescr\s{0,99}\{[^{}]*\})", re.MULTILINE
)
_STYLING = re.compile(r"(classDef|class|style|linkStyle|click|direction|accTitle|accDescr|title)\b[ :]|end$|[{}]$")
_MARKS = {
    None: "none",
    "": "none",
    "o": "circle",
    "x": "cross",
    "*": "filled_diamond",
    "|>": "triangle",
    "<|": "triangle",
}

Lines = Iterator[tuple[int, str]]


def shown(label: str) -> str:
    label = label.strip().removeprefix('"').removesuffix('"')
    label = re.sub(r"[*_`]", "", label) if label.startswith("`") else label
    return plain(
        re.sub(
            r"(?<!&)#(\d+;)|(?<!&)#(\w+;)",
            lambda found: f"&#{found[1]}" if found[1] else f"&{found[2]}",
            label.replace("\\n", " "),
        )
    )


def parse_mermaid(text: str) -> Claim:
    blanked = re.sub(_UNDRAWN, lambda found: "\n" * found[0].count("\n"), text)
    blanked = re.sub(r"(?<=\S)[ \t]+", " ", blanked)  # long runs of spaces would make the patterns below slow
    lines = iter([(number, line.rstrip()) for number, line in enumerate(blanked.splitlines(), 1) if line.strip()])
    number, first = next(lines, (0, ""))
    header = re.match(r"\s*([A-Za-z]+)(?:-v2)?(?:\s+(?:TB|TD|BT|LR|RL)\b)?\s*(?:;|$)", first)
    if not header or header[1] not in PARSERS:
        raise ValueError(f"it does not start with digraph, {', '.join(PARSERS)}")
    notation, parser = PARSERS[header[1]]
    claim, rest = Claim(notation), [(number, first[header.end() :]), *lines]
    if long := [number for number, line in rest if len(line) > LONGEST_LINE]:
        raise ValueError(f"line {long[0]} has over {LONGEST_LINE} characters")
    parser(claim, (each for each in rest if each[1]))
    return claim


def _unknown(number: int) -> ValueError:
    return ValueError(f"line {number} is not Mermaid that is understood")


def _label(node: re.Match[str]) -> str | None:
    if node["facts"] is not None:
        label = re.search(r'label:\s*("[^"]*"|[^,]*)', node["facts"])
        return shown(label[1]) if label else None
    labels = [node[name] for name in ("quoted", "square", "round", "curly", "flag") if node[name] is not None]
    return shown(labels[0]) if labels else None


def _flowchart(claim: Claim, lines: Lines) -> None:
    edge_ids: set[str | None] = set()
    for number, line in lines:
        for statement in re.findall(r'(?:"[^"]*"|\[[^\]"]*\]|[&#]\w+;|[^;])+', line):
            if (statement := statement.strip()).startswith("subgraph "):
                named = _NODE.fullmatch(statement[9:])
                label = _label(named) if named else None
                claim.frames[named["name"] if named else statement[9:]] = (
                    shown(statement[9:]) if label is None else label
                )
            elif (styled := re.match(r"(\w+)@\{", statement)) and styled[1] in edge_ids:
                continue
            elif statement and not _STYLING.match(statement):
                _chain(claim, statement, number, edge_ids)


def _chain(claim: Claim, statement: str, number: int, edge_ids: set[str | None]) -> None:
    """The ids that it gives its edges are added to `edge_ids`."""
    at, sources, link = 0, list[str](), None
    while True:
        targets = []
        while node := _NODE.match(statement, at):
            targets.append(claim.node(node["name"], number, _label(node)))
            at = node.end()
            if not statement.startswith("&", at):
                break
            at += 1
        if link and "~" not in link["line"]:
            marks = (_MARKS.get(link[end], "arrow") for end in ("tail", "head"))
            facts = (*marks, shown(link["label"] or link["inner"] or ""))
            for source, target in product(sources, targets):
                claim.edge(source, target, number, *facts)
        if targets and at == len(statement):
            return
        if not targets or not (link := _LINK.match(statement, at)):
            raise _unknown(number)
        at, sources = link.end(), targets
        edge_ids.add(link["id"])


def _states(claim: Claim, lines: Lines) -> None:
    within = [""]
    for number, line in ((number, line.strip()) for number, line in lines):
        if found := re.fullmatch(r"(\[\*\]|\w+)\s*-->\s*(\[\*\]|\w+)\s*(?::(.*))?", line):
            ends = [
                claim.node(f"[{role} {within[-1]}]", number, "") if name == "[*]" else claim.node(name, number)
                for role, name in (("start", found[1]), ("end", found[2]))
            ]
            claim.edge(ends[0], ends[1], number, "none", "arrow", shown(found[3] or ""))
        elif found := re.fullmatch(r'state\s+(?:("[^"]*")\s+as\s+)?(\w+)\s*(<<\w+>>)?\s*(\{)?', line):
            text = shown(found[1]) if found[1] else "" if found[3] else found[2]
            claim.node(found[2], number, text)
            if found[4]:
                claim.frames[found[2]] = text
                within.append(found[2])
        elif line == "}":
            within = within[:-1] or [""]
        elif line.startswith("note "):
            while ":" not in line and line != "end note":
                line = next(lines, (0, "end note"))[1].strip()
        elif not (_STYLING.match(line) or line == "--"):
            if not (found := re.fullmatch(r"(\w+)\s*(?::(.*))?", line)):
                raise _unknown(number)
            claim.node(found[1], number, found[2] and shown(found[2]))


def _tables(claim: Claim, lines: Lines) -> None:
    """Classes and entities. Their members are passed over."""
    name = r'([\w-]+?|"[^"]*"|`[^`]*`)(?:~.*?~)?'
    related = re.compile(
        rf'{name}\s*(?:"[^"]*"\s*)?([|}}][|o]|<\||[<*]|(?<=\s)o)?(?:--|\.\.)([|o][|{{]|\|>|[>*]|o(?=\s))?\s*(?:"[^"]*"\s+(?=\w))?{name}\s*(?::(.*))?'
    )
    declared = re.compile(rf'(?:class\s+)?{name}(?:\[("[^"]*"|[^"\]]*)\])?(?::::\w+)?\s*(\{{.*|:.*)?')
    for number, line in ((number, line.strip()) for number, line in lines):
        if found := related.fullmatch(line):
            source, target = (claim.node(found[k].strip('"`'), number) for k in (1, 4))
            tail, head = ("none" if claim.notation == "er" else _MARKS.get(found[k], "arrow") for k in (2, 3))
            claim.edge(source, target, number, tail, head, shown(found[5] or ""))
        elif line != "}" and (found := declared.fullmatch(line)):
            claim.node(found[1].strip('"`'), number, found[2] and shown(found[2]))
            while (found[3] or "").startswith("{") and not line.endswith("}"):
                line = next(lines, (0, "}"))[1]
        elif not (_STYLING.match(line) or line.startswith(("namespace ", "note ", "<<"))):
            raise _unknown(number)


def _sequence(claim: Claim, lines: Lines) -> None:
    passed = r"(?i)(autonumber|(de)?activate|note|loop|alt|else|opt|par|and|critical|option|break|rect|box|end|title)\b"
    for number, line in ((number, line.strip()) for number, line in lines):
        if found := re.fullmatch(r"(?:create\s+)?(?:participant|actor)\s+(.+?)(?:\s+as\s+(.*))?", line):
            claim.node(found[1], number, found[2] and shown(found[2]))
        elif found := re.fullmatch(r"([^:]+?)\s*--?(?:>>|[>x)])\s*[+-]?([^:]+?)\s*:(.*)", line):
            claim.edge(
                claim.node(found[1], number), claim.node(found[2], number), number, "none", "arrow", shown(found[3])
            )
        elif not re.match(passed, line):
            raise _unknown(number)


def _mindmap(claim: Claim, lines: Lines) -> None:
    above: list[tuple[int, str]] = []
    for number, line in (each for each in lines if not each[1].lstrip().startswith("::")):
        depth, shaped = len(line) - len(line.lstrip()), re.fullmatch(r"\s*\w*[\[({)]+(.*?)[\])}(]+", line)
        name = claim.node(f"line {number}", number, shown(shaped[1] if shaped else line))
        above = [each for each in above if each[0] < depth]
        if above:
            claim.edge(above[-1][1], name, number, "none", "none")
        above.append((depth, name))


PARSERS: dict[str, tuple[Notation, Callable[[Claim, Lines], None]]] = {
    "flowchart": ("flowchart", _flowchart),
    "graph": ("flowchart", _flowchart),
    "stateDiagram": ("state", _states),
    "classDiagram": ("class", _tables),
    "erDiagram": ("er", _tables),
    "sequenceDiagram": ("sequence", _sequence),
    "mindmap": ("mindmap", _mindmap),
}
