"""Ids for code that people will edit: each node and group is called after its text."""

from __future__ import annotations

import re
import unicodedata

from derender.kinds.graph.formats.common import short_ids, unique
from derender.kinds.graph.structure import Graph

MOST_WORDS, LONGEST_ID = 3, 32
# What Mermaid, DOT or PlantUML takes for its own, in any case, where an id may stand.
_RESERVED = """
    abstract accdescr acctitle activate actor allowmixing alt and annotation as autonumber box break bt call callback
    caption class classdef classdiagram click constructor create critical cssclass deactivate default destroy details
    digraph direction edge else end entity enum erdiagram flowchart footer graph group header hide href interface
    interpolate left legend link links linkstyle loop lr mainframe many mindmap namespace newpage node note o off on
    one only opt option optionally over package par par_over participant properties rect ref remove restore return
    right rl root scale sequencediagram set show skin skinparam sprite state statediagram strict style subgraph tb td
    title to together tostring u url v valueof x zero
"""
KEYWORDS = frozenset(_RESERVED.split())


def readable_ids(graph: Graph) -> dict[str, str]:
    """Such as TakeOrder. A part with no Latin letters in its text keeps its short id, such as n1."""
    short = short_ids(graph)
    return unique({id: _identifier(part.text) or short[id] for id, part in graph.parts.items()})


def _identifier(text: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c) and c not in "'’")
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*", plain):  # It is a name already, as a class's is.
        name = plain
    else:
        words = re.findall(r"[A-Za-z][A-Za-z0-9]*|[0-9]+", re.sub(r"^[^A-Za-z]+", "", plain))
        name = "".join(word[0].upper() + word[1:] for word in words[:MOST_WORDS])[:LONGEST_ID]
    # Mermaid finds "direction LR" anywhere in a line, also at the end of an id.
    return f"{name}Node" if name.casefold() in KEYWORDS or name.casefold().endswith("direction") else name
