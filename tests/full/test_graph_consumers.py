"""Each format, given to its real consumer; and code, drawn by its real renderer and read back."""

import io
import json
import string
from itertools import groupby
from random import Random
from statistics import fmean
from xml.etree import ElementTree

import networkx
import pytest
import rdflib
import xmlschema
from Bio import Phylo
from consumers import FOLDER, by_node, by_plantuml, draw_graphs, run
from graphs import HOSTILE, dialogue, hostile, links

import derender
from derender.kinds.graph.compare import compare_graphs
from derender.kinds.graph.formats import bpmn, dbml, dot, mermaid, newick, node_link, plantuml, turtle
from derender.kinds.graph.formats.names import KEYWORDS
from derender.kinds.graph.structure import Edge, Graph, Node
from derender.lab.generate.graph import NOTATIONS, generate

SEEDS = range(3)
DRAWN_BY = {
    "graphviz": ("flowchart", "state", "network", "knowledge", "neural"),
    "mermaid": ("flowchart", "state", "class", "sequence", "er", "mindmap"),
    "plantuml": ("class", "sequence", "er"),
    "biopython": ("tree",),
}


def lacking(text):
    shown = "".join(text.split())
    return [label for label in HOSTILE if "".join(label.split()) not in shown]


def svg_text(svg):
    return "\n".join(element.text or "" for element in ElementTree.fromstring(svg).findall(".//{*}text"))


def test_mermaid_shows_every_label_as_it_is():
    results = by_node("mermaid", [{"code": mermaid.write(hostile(notation))} for notation in NOTATIONS])
    faults = {
        notation: result.get("error") or lacking(result["text"])
        for notation, result in zip(NOTATIONS, results, strict=True)
    }
    assert faults == {notation: [] for notation in NOTATIONS}


def star(notation, labels):
    """Each label is on a node, on the edge to it, and on a member."""
    tables = notation in ("class", "er")
    nodes = [Node(id=str(k), text=text, members=[text] * tables) for k, text in enumerate(["Hub", *labels])]
    edges = [Edge(id=f"e{node.id}", source="0", target=node.id, text=node.text) for node in nodes[1:]]
    return Graph(notation=notation, nodes=nodes, edges=edges)


@pytest.mark.parametrize("notation", DRAWN_BY["mermaid"])
def test_mermaid_shows_seeded_mixes_of_its_signs_and_takes_its_keywords_for_names(notation):
    rng, signs = Random(0), [*string.punctuation, " ", " ", "a", "1", "amp;", "style ", "__", "**"]
    labels = [f"{''.join(rng.choices(signs, k=rng.randint(1, 5))).strip()}z{k}" for k in range(60)]
    labels += ["1) List & Watch", "run)", "x < 5", "- a", "", *map(str.title, KEYWORDS)]
    parts = [labels[k : k + 30] for k in range(0, len(labels), 30)]
    results = by_node("mermaid", [{"code": mermaid.write(star(notation, part))} for part in parts])
    assert [result["error"] for result in results if "error" in result] == []
    shown = "".join("".join(result["text"] for result in results).split())
    assert [label for label in labels if "".join(label.split()) not in shown] == []


def test_mermaid_draws_as_many_edges_as_we_write():
    nodes = [Node(id=f"{k}", text=f"Step {k}") for k in range(501)]
    edges = [Edge(id=f"e{k}", source=f"{k // 20}", target=f"{k + 1}") for k in range(500)]
    (result,) = by_node("mermaid", [{"code": mermaid.write(Graph(nodes=nodes, edges=edges))}])
    assert "Step 500" in result.get("text", ""), result


@pytest.mark.parametrize("notation", NOTATIONS)
def test_graphviz_shows_every_label_as_it_is(notation):
    assert lacking(svg_text(run(["dot", "-Tsvg"], dot.write(hostile(notation))))) == []


def test_plantuml_shows_every_label_as_it_is(tmp_path):
    notations = ("class", "er", "sequence", "flowchart", "mindmap")
    paths = by_plantuml([plantuml.write(hostile(notation)) for notation in notations], tmp_path, "svg")
    assert [lacking(svg_text(path.read_bytes())) for path in paths] == [[]] * len(notations)


def test_a_sequences_notes_and_guards_are_shown(tmp_path):
    graphs = [dialogue(label) for label in HOSTILE]
    drawn = by_node("mermaid", [{"code": mermaid.write(graph)} for graph in graphs])
    assert lacking("".join(result.get("text") or pytest.fail(result["error"]) for result in drawn)) == []
    paths = by_plantuml([plantuml.write(graph) for graph in graphs], tmp_path, "svg")
    assert lacking("".join(svg_text(path.read_bytes()) for path in paths)) == []


def test_bpmn_fits_the_schema_and_opens_in_bpmn_moddle():
    read = [derender.read(generate(seed, "bpmn")[0]).structure for seed in SEEDS]
    codes = [bpmn.write(graph) for graph in (hostile("bpmn"), hostile("flowchart"), *read)]
    schema = xmlschema.XMLSchema(FOLDER / "node_modules/bpmn-moddle/resources/bpmn/xsd/BPMN20.xsd", allow="local")
    for code in codes:
        schema.validate(code)
    results = by_node("bpmn", [{"code": code} for code in codes])
    assert [result["error"] for result in results if "error" in result] == []
    assert lacking(results[0]["text"]) == []


def test_dbml_parses():
    graphs = [hostile("er"), hostile("class"), *(generate(seed, "er")[1] for seed in SEEDS)]
    results = by_node("dbml", [{"code": dbml.write(graph)} for graph in graphs])
    assert [result["error"] for result in results if "error" in result] == []
    assert lacking(results[0]["text"]) == []


def test_rdflib_finds_every_triple():
    graph = hostile("knowledge")
    triples = rdflib.Graph().parse(data=turtle.write(graph), format="turtle")
    assert {str(label) for label in triples.objects(None, rdflib.RDFS.label)} == set(HOSTILE)
    assert len(triples) == len(graph.nodes) + len(graph.edges)


def test_biopython_finds_every_clade():
    tree = Phylo.read(io.StringIO(newick.write(hostile("tree"))), "newick")
    assert {clade.name for clade in tree.find_clades()} == set(HOSTILE)


def test_networkx_loads_the_graph():
    loaded = networkx.node_link_graph(json.loads(node_link.write(hostile("flowchart"))), edges="edges")
    assert networkx.is_arborescence(loaded)
    assert {text for _, text in loaded.nodes(data="text")} == set(HOSTILE)


@pytest.mark.parametrize("renderer", DRAWN_BY)
def test_code_that_its_renderer_draws_is_read_back(renderer, tmp_path):
    truths = [generate(seed, notation)[1] for notation in DRAWN_BY[renderer] for seed in SEEDS]
    paths = draw_graphs(renderer, truths, tmp_path)
    scores = [compare_graphs(truth, derender.read(path).structure) for truth, path in zip(truths, paths, strict=True)]
    assert fmean(score["edge_f1"] for score in scores) >= 0.9
    assert fmean(score["notation"] for score in scores) >= 0.8


def test_edges_run_through_a_clusters_border_and_name():
    code = """digraph {dpi=150; subgraph cluster {label=Backend; b; c; d}; node [shape=box, style=rounded]
        a [label=Review]; b [label="Load data"]; c [label="Worker 2"]; d [label=End]
        a -> b; a -> c; a -> d [label=yes]}"""
    graph = derender.read(run(["dot", "-Tpng"], code)).structure
    assert links(graph) == [("Review", "End", "yes"), ("Review", "Load data"), ("Review", "Worker 2")]


def test_a_subgraphs_name_is_no_label_of_the_edge_that_crosses_it(tmp_path):
    code = "flowchart TD\na[Queue]\nsubgraph Backend\nb([Log error])\nend\na --> b\nb --> c[Parse]"
    by_node("mermaid", [{"code": code, "picture": str(tmp_path / "flow.png"), "theme": "neutral"}])
    assert links(derender.read(tmp_path / "flow.png").structure) == [("Log error", "Parse"), ("Queue", "Log error")]


PLAN = [
    ("Planning", "Write spec", "done,", "2024-08-20", "2024-08-26"),
    ("Planning", "Deploy", "crit,", "2024-08-23", "2024-08-29"),
    ("Planning", "Research", "active,", "2024-08-27", "2024-08-31"),
    ("Work", "Testing", "", "2024-08-30", "2024-09-04"),
    ("Work", "Build backend", "done,", "2024-09-01", "2024-09-04"),
]


def tasks_of(chart):
    return [(series.name, point.x, point.start, point.end) for series in chart.series for point in series.points]


@pytest.mark.parametrize("theme", ["default", "forest", "dark"])
def test_a_gantt_chart_by_mermaid_is_read_and_written_back(theme, tmp_path):
    def drawn_and_read(code):
        wide = '%%{init: {"gantt": {"useWidth": 1400}}}%%\n' + code
        assert "error" not in by_node("mermaid", [{"code": wide, "picture": str(path), "theme": theme}])[0]
        return derender.read(path)

    path, lines = tmp_path / "plan.png", ["gantt", "title Project plan", "dateFormat YYYY-MM-DD"]
    for section, tasks in groupby(PLAN, key=lambda task: task[0]):
        lines += [f"section {section}", *(f"{name} :{tag}{start}, {end}" for _, name, tag, start, end in tasks)]
    reading, expected = drawn_and_read("\n".join(lines)), [(*task[:2], *task[3:]) for task in PLAN]
    assert (reading.status, tasks_of(reading.structure)) == ("checked", expected)
    assert tasks_of(drawn_and_read(reading.to("mermaid")).structure) == expected
