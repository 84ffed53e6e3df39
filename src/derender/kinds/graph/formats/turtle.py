"""RDF as Turtle. An edge is a triple, and its label the predicate."""

from __future__ import annotations

import json
import re
from urllib.parse import quote

from derender.kinds.graph.formats.common import unique
from derender.kinds.graph.structure import Graph
from derender.scene.words import one_line

PREFIXES = {
    "": "urn:derender:",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "foaf": "http://xmlns.com/foaf/0.1/",
}
UNNAMED = "linksTo"


def literal(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def resource(text: str) -> str:
    """A label that is an address, or a name in a well-known vocabulary, stands for itself."""
    if re.fullmatch(r"https?://[\w./#~:?=&%+-]+", text, re.ASCII):
        return f"<{text}>"
    if (known := re.fullmatch(r"(\w+):[A-Za-z]\w*", text, re.ASCII)) and known[1] in PREFIXES:
        return text
    local = quote(text.replace(" ", "_"), safe="")
    return f":{local}" if re.fullmatch(r"\w+", local) else f"<{PREFIXES['']}{local}>"


def write(graph: Graph) -> str:
    parts, sources = graph.parts, {edge.source for edge in graph.edges}
    targets = {edge.target for edge in graph.edges}
    literals = {id for id, part in parts.items() if part.type == "literal" and id in targets - sources}
    named = {node.id for node in graph.nodes} | sources | targets
    names = unique({id: one_line(part.text) or "node" for id, part in parts.items() if id in named - literals})
    terms = {id: resource(name) for id, name in names.items()} | {id: literal(parts[id].text) for id in literals}
    triples = [f"{terms[id]} rdfs:label {literal(parts[id].text)} ." for id in names]
    triples += [
        f"{terms[edge.source]} {resource(one_line(edge.text) or UNNAMED)} {terms[edge.target]} ."
        for edge in graph.edges
    ]
    used = [name for name in PREFIXES if not name or any(f"{name}:" in triple for triple in triples)]
    return "\n".join([*(f"@prefix {name}: <{PREFIXES[name]}> ." for name in used), "", *triples])
