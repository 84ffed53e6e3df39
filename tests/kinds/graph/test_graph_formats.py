"""What needs no outside program. tests/full/test_graph_consumers.py gives each format to its real consumer."""

import json
from xml.etree import ElementTree

import pytest
from graphs import HOSTILE, dialogue, hostile, links

from derender.kinds.base import Figure
from derender.kinds.graph.kind import KIND
from derender.kinds.graph.reasoning import REASONING
from derender.kinds.graph.structure import Edge, Graph, Node
from derender.lab.generate.graph import NOTATIONS
from derender.scene.model import Scene, Text


def written(graph, name):
    return KIND.formats[name].write(Figure(graph, Scene(), (100, 100)))


@pytest.mark.parametrize("name", ["mermaid", "dot"])
@pytest.mark.parametrize("notation", NOTATIONS)
def test_what_is_written_is_a_true_claim(notation, name):
    graph = hostile(notation)
    if (notation, name) == ("mindmap", "mermaid"):  # its branches have no labels
        graph = graph.model_copy(update={"edges": tuple(edge.model_copy(update={"text": ""}) for edge in graph.edges)})
    judgement = REASONING.judge(Figure(graph, Scene(), (100, 100)), REASONING.parse(written(graph, name)), 0)
    assert [difference.message for difference in judgement.differences] == []
    assert judgement.matched == len(graph.nodes) + len(graph.edges)


def pair(notation="flowchart", second="", **marks):
    nodes = Node(id="a", text="Ask"), Node(id="b", text="Pay", type=second)
    return Graph(notation=notation, nodes=nodes, edges=(Edge(id="e", source="a", target="b", **marks),))


UNUSUAL = {
    "a circle at the tail": pair("bpmn", tail="circle", head="triangle"),
    "two unlike arrowheads": pair(tail="arrow", head="open_arrow"),
    "a foot at one end": pair("class", head="one"),
    "a node that holds others": Graph(nodes=(Node(id="a", text="Ask", parent="c"), Node(id="c", text="Undo"))),
    "an edge to the start": pair("state", second="initial"),
}


@pytest.mark.parametrize("name", ["mermaid", "dot"])
@pytest.mark.parametrize("graph", UNUSUAL.values(), ids=UNUSUAL)
def test_unusual_marks_and_parts_are_written_as_a_true_claim(graph, name):
    judgement = REASONING.judge(Figure(graph, Scene(), (100, 100)), REASONING.parse(written(graph, name)), 0)
    assert [difference.message for difference in judgement.differences] == []


def test_a_flowchart_that_mermaid_would_not_draw_is_refused():
    edges = tuple(Edge(id=f"e{k}", source="a", target="b") for k in range(501))
    with pytest.raises(ValueError, match=r"500 edges.*dot"):
        written(pair().model_copy(update={"edges": edges}), "mermaid")


def test_drawio_keeps_places_and_plain_labels():
    cells = ElementTree.fromstring(written(hostile("flowchart"), "drawio")).findall(".//mxCell[@vertex]")
    assert {cell.get("value") for cell in cells} == set(HOSTILE)
    assert all("html=0" in cell.get("style") for cell in cells)
    assert [cells[1][0].get(name) for name in ("x", "y", "width", "height")] == ["20", "60", "100", "40"]


def test_drawio_keeps_multiplicities_at_their_ends():
    edge = Edge(id="e", source="a", target="b", tail_text="1", head_text="0..*", path=((0, 0), (9, 0)))
    file = ElementTree.fromstring(written(Graph(nodes=[Node(id="a"), Node(id="b")], edges=[edge]), "drawio"))
    labels = file.findall(f".//mxCell[@parent='{file.find('.//mxCell[@edge]').get('id')}']")
    assert [(label.get("value"), label[0].get("x")) for label in labels] == [("1", "-1"), ("0..*", "1")]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("mermaid", 'ListWatch50["1) List & Watch<br>50% (a_b)"]'),
        ("dot", r'ListWatch50 [label="1) List & Watch\n50% (a_b)"'),
        ("plantuml", r'rectangle "1) List & Watch\n50% (a_b)" as ListWatch50'),
    ],
)
def test_code_has_telling_ids_the_pictures_lines_and_no_needless_escape(name, line):
    lines = "1) List & Watch", "50% (a_b)"
    texts = [
        Text(id=f"t{k}", text=text, box=(0, k, 9, k + 1), center=(0, k), width=9, height=1)
        for k, text in enumerate(lines)
    ]
    graph = Graph(nodes=[Node(id="n1", text=" ".join(lines), ink=("t0", "t1"))])
    code = KIND.formats[name].write(Figure(graph, Scene(texts=texts), (9, 9)))
    assert line in code


def test_a_sequences_notes_and_fragments_stand_among_its_messages():
    assert written(dialogue(), "plantuml").splitlines()[3:-1] == [
        "Ann -> Bob : ask",
        "note over Bob : think retry",
        "loop retry",
        "    Ann -> Bob : wait",
        "    group",
        "        Ann -> Bob : poll",
        "    end",
        "end",
        "Ann -> Bob : thank",
    ]
    assert len(REASONING.parse(written(dialogue(), "mermaid")).edges) == 4


def test_node_link_names_the_ends_as_networkx_does():
    record = json.loads(written(hostile("network"), "node-link"))
    assert (record["edges"][0]["source"], record["edges"][0]["target"], record["nodes"][0]["pos"]) == (
        "end 0",
        "end 1",
        [70, 20],
    )


def test_newick_has_lengths_and_refuses_a_cycle():
    nodes = [Node(id="r"), Node(id="a", text="Homo sapiens"), Node(id="b", text="Pan")]
    edges = [Edge(id="1", source="r", target="a", length=0.5), Edge(id="2", source="r", target="b", length=0.25)]
    assert written(Graph(nodes=nodes, edges=edges), "newick") == "('Homo sapiens':0.5,Pan:0.25);"
    with pytest.raises(ValueError, match="Only a tree"):
        written(Graph(nodes=nodes, edges=[*edges, Edge(id="3", source="a", target="r")]), "newick")


def test_dbml_finds_the_foreign_key_whichever_side_the_types_are_on():
    nodes = [
        Node(id="u", text="users", members=["int id PK"]),
        Node(id="o", text="orders", members=["id int", "user_id int"]),
    ]
    edges = [Edge(id="e", source="u", target="o", tail="one", head="zero_or_many")]
    assert 'Ref: "users"."id" < "orders"."user_id"' in written(Graph(notation="er", nodes=nodes, edges=edges), "dbml")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"nodes": [{"id": "a"}], "edges": [{"id": "e", "from": "a", "to": "b"}]}, "no node or group 'b'"),
        ({"nodes": [{"id": "a"}, {"id": "a"}]}, "used twice"),
        ({"groups": [{"id": "a", "parent": "b"}, {"id": "b", "parent": "a"}]}, "inside itself"),
    ],
)
def test_an_edited_graph_that_does_not_hang_together_is_refused(fields, cause):
    with pytest.raises(ValueError, match=cause):
        Graph.model_validate(fields)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("graph LR;A-->B;B-- no -->C", [("A", "B"), ("B", "C", "no")]),
        ("---\ntitle: x\n---\nflowchart TD\n%% c\n a([Go]) & b{{Stop}} ==> c[(DB)]:::big",
         [("Go", "DB"), ("Stop", "DB")]),
        ('flowchart\n subgraph s [Box]\n x-1["a<br/>b"] -. maybe .-> y\n end\n style y fill:#f9f',
         [("a b", "y", "maybe")]),
        ('flowchart\n a@{ shape: rect, label: "One" } --o|x| b --- c ~~~ a', [("One", "b", "x"), ("b", "c")]),
        ("flowchart\n accDescr {\n two\n lines\n }\n%%{init: {\n'theme': 'dark'}}%%\n a --> b", [("a", "b")]),
        ("flowchart\n a[Go] e1@--> b\n e1@{ animate: true }", [("Go", "b")]),
        ("stateDiagram-v2\n[*] --> Idle\nIdle --> Busy : work\nBusy : At work",
         [("", "Idle"), ("Idle", "At work", "work")]),
        ('classDiagram\nAnimal <|-- Duck\nclass Duck{\n+swim()\n}\nDuck "1" --> "*" Egg : lays',
         [("Duck", "Animal"), ("Duck", "Egg", "lays")]),
        ("erDiagram\nUSER ||--o{ LINE-ITEM : buys", [("USER", "LINE-ITEM", "buys")]),
        ("sequenceDiagram\nactor A as Ann\nloop x\nA->>+B: hi\nend", [("Ann", "B", "hi")]),
        ('/* c */ strict digraph "x" { node [shape=box] a -> {b; c} [label="y"]; c [label=<<b>C</b>>] }',
         [("a", "C", "y"), ("a", "b", "y")]),
        ('digraph { a:p -> b -> c [dir=back]; a -> c [style=invis]; a [label="x\\ny"] }', [("b", "x y"), ("c", "b")]),
        ("graph G {\n1 -- 2\n}", [("1", "2")]),
    ],
)  # fmt: skip
def test_claims_as_people_write_them(claim, expected):
    assert links(REASONING.parse(claim).graph) == expected


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("flowchart TD\nA --> B\nA -> [", "line 3 is not Mermaid"),
        ("digraph {\na -> ;\n}", "line 2 is not DOT"),
        ("pie\n'a': 1", "does not start with"),
        ("graph TD", "no nodes"),
        pytest.param("graph TD\nA -- " + " " * 4900 + "x", "line 2", id="a run of spaces"),
        ("digraph {" + "{" * 60 + "a" + "}" * 61, "deep"),
        (
            "digraph { {" + " ".join(map(str, range(200))) + "} -> {" + " ".join(map(str, range(200))) + "} }",
            "over 10000 edges",
        ),
    ],
)
def test_a_bad_claim_is_refused_with_its_cause(claim, cause):
    with pytest.raises(ValueError, match=cause):
        REASONING.parse(claim)
