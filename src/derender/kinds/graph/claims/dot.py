"""A claim in DOT."""

from __future__ import annotations

import html
import re
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from derender.kinds.graph.claims.claim import Claim, plain
from derender.kinds.graph.formats.dot import HEADS

OPENING = re.compile(
    r"(?:\s|//.*|#.*|/\*[\s\S]*?\*/)*+(strict\s+)?(di)?graph\b\s*(\"[^\"]*\"|\w+)?\s*\{", re.IGNORECASE
)
MOST_DEPTH = 50  # of subgraphs
MARKS = {shape: mark for mark, shape in reversed(HEADS.items())}  # by Graphviz's names. Any other is an arrow

Settings = dict[str, str]


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(
        (Path(__file__).parent / "dot.lark").read_text(encoding="utf-8"),
        parser="lalr",
        propagate_positions=True,
        maybe_placeholders=False,
    )


def parse_dot(text: str) -> Claim:
    from lark import UnexpectedInput

    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise ValueError(f"line {error.line} is not DOT") from None
    claim = Claim()
    _body(claim, tree.children[-1], {"node": {}, "edge": {}, "graph": {}}, 0)
    return claim


def _id(tree: Any) -> str:
    first = tree.children[0]
    if first.type == "HTML":
        return html.escape(plain(first[1:-1])).replace("\\", "\\\\")
    return "".join(
        re.sub(r'\\(")|\\\r?\n|(\\\\)', r"\1\2", token[1:-1]) if token.type == "STRING" else token
        for token in tree.children
    )


def _shown(label: str, name: str = "") -> str:
    return " ".join(
        html.unescape(
            re.sub(r"\\(.)", lambda found: {"N": name, "n": " ", "l": " ", "r": " "}.get(found[1], found[1]), label)
        ).split()
    )


def _settings(tree: Any) -> Settings:
    return {_id(setting.children[0]).lower(): _id(setting.children[1]) for setting in tree.children}


def _body(claim: Claim, body: Any, defaults: dict[str, Settings], depth: int) -> list[str]:
    """The names of the nodes in it. It changes `defaults`."""
    if depth > MOST_DEPTH:
        raise ValueError(f"its subgraphs are over {MOST_DEPTH} deep")
    names: list[str] = []
    for statement in body.children:
        if statement.data == "defaults":
            defaults[statement.children[0].lower()] |= _settings(statement.children[1])
        elif statement.data == "setting":
            defaults["graph"][_id(statement.children[0])] = _id(statement.children[1])
        else:
            names += _chain(claim, statement, defaults, depth)
    return list(dict.fromkeys(names))


def _chain(claim: Claim, chain: Any, defaults: dict[str, Settings], depth: int) -> list[str]:
    steps, line = list(chain.children), chain.meta.line
    own = _settings(steps.pop()) if steps[-1].data == "attributes" else {}
    ends = [_end(claim, end, defaults, own if len(steps) == 1 else {}, depth) for end in steps[::2]]
    settings = defaults["edge"] | own
    for sources, operator, targets in zip(ends, steps[1::2], ends[1:], strict=False):
        way = settings.get("dir", "forward" if operator == "->" else "none")
        tail = MARKS.get(settings.get("arrowtail", ""), "arrow") if way in ("back", "both") else "none"
        head = MARKS.get(settings.get("arrowhead", ""), "arrow") if way in ("forward", "both") else "none"
        for source, target in product(sources, targets) if "invis" not in settings.get("style", "") else ():
            clipped = (
                cluster if (cluster := settings.get(key, "")) in claim.frames else end
                for key, end in (("ltail", source), ("lhead", target))
            )
            claim.edge(
                next(clipped),
                next(clipped),
                line,
                tail,
                head,
                _shown(settings.get("label") or settings.get("xlabel", "")),
            )
    return [name for end in ends for name in end]


def _end(claim: Claim, end: Any, defaults: dict[str, Settings], own: Settings, depth: int) -> list[str]:
    if end.data == "subgraph":
        inner = {name: dict(settings) if name != "graph" else {} for name, settings in defaults.items()}
        names = _body(claim, end.children[-1], inner, depth + 1)
        if len(end.children) > 1 and (name := _id(end.children[0])).startswith("cluster"):
            claim.frames[name] = _shown(inner["graph"].get("label", ""))
        return names
    names = [_id(node.children[0]) for node in end.children]
    for name in names:
        settings = own if name in claim.texts else {"label": "\\N"} | defaults["node"] | own
        if "invis" in settings.get("style", ""):
            claim.frames[name] = ""  # like a subgraph, it counts only where an edge ends at it
        label = settings.get("xlabel", "") if settings.get("shape") == "point" else settings.get("label")
        if label and settings.get("shape", "").lower().endswith("record"):
            label = re.sub(r"(?<!\\)(<[^<>]*>|[{}|])", " ", label)
        claim.node(name, end.meta.line, None if label is None else _shown(label, name))
    return names
