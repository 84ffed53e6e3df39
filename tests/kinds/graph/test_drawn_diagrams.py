"""What people draw in an editor: icons, containers, shared connectors, and edges that are cut or stop short."""

from graphs import Sketch, four_boxes, links
from PIL import ImageDraw

import derender
from derender.draw.font import load_font
from derender.lab.generate.graph.paint.any import DRAWN, paint
from derender.lab.generate.graph.truth import truth_of
from derender.vision.diagram.classes import SHAPES


def read(sketch, **options):
    return derender.read(sketch.picture(), **options).structure


def with_icon(sketch, sign, name, x, y, colour):
    sketch.pen.rectangle([2 * x - 64, 2 * y - 64, 2 * x + 64, 2 * y + 64], colour)
    ImageDraw.Draw(sketch.image).text((2 * x, 2 * y), sign, "white", load_font(110), "mm")
    return sketch.text(name, x, y + 45)


def test_icons_are_nodes_that_their_captions_name():
    sketch = Sketch((560, 200))
    for icon in (
        ("✉", "Mailer", 70, 80, "#c2185b"),
        ("⚙", "Worker", 280, 80, "#ef6c00"),
        ("☎", "Pager", 490, 80, "#283593"),
    ):
        with_icon(sketch, *icon)
    graph = read(sketch.arrow((102, 80), (248, 80)).arrow((312, 80), (458, 80)))
    assert (graph.notation, links(graph)) == ("flowchart", [("Mailer", "Worker"), ("Worker", "Pager")])
    assert [node.shape for node in graph.nodes] == ["icon"] * 3


def nested():
    sketch = (
        Sketch((640, 330)).box("Client", 70, 170).box("Router", 320, 130).box("Cache", 520, 130).box("Disk", 520, 230)
    )
    sketch.pen.rounded_rectangle([440, 40, 1240, 620], 50, outline="gray", width=3)
    sketch.pen.rounded_rectangle([880, 140, 1200, 560], 30, outline="gray", width=3)
    sketch.text("Region", 420, 38).text("Storage", 520, 86)
    return sketch.arrow((120, 170), (220, 170)).arrow((370, 130), (470, 130)).arrow((520, 150), (520, 210))


def test_containers_lie_in_containers_and_an_edge_may_end_on_one():
    reading = derender.read(nested().picture())
    graph = reading.structure
    assert links(graph) == [("Cache", "Disk"), ("Client", "Region"), ("Router", "Cache")]
    parents = {part.text: part.parent and graph.parts[part.parent].text for part in graph.parts.values()}
    assert [parents[name] for name in ("Client", "Router", "Storage", "Disk")] == [None, "Region", "Region", "Storage"]
    assert (reading.to("mermaid").count("subgraph"), reading.to("dot").count("subgraph")) == (2, 2)


def test_a_plain_trunk_leads_from_the_top_of_an_organisation_chart():
    sketch = Sketch((660, 330)).box("Head", 260, 40)
    for words, x in (("Sales", 70), ("Legal", 260), ("Design", 420), ("Stores", 580)):
        sketch.box(words, x, 170).arrow((260, 60), (260, 110), (x, 110), (x, 150), head=False)
    sketch.box("Export", 70, 290).arrow((70, 190), (70, 270), head=False)
    wanted = [("Head", name) for name in ("Design", "Legal", "Sales", "Stores")]
    assert links(read(sketch)) == [*wanted, ("Sales", "Export")]


def test_an_edge_goes_on_through_a_label_at_its_bend_and_over_a_gap_before_its_node():
    sketch = Sketch().box("Plan", 90, 60).box("Ship", 400, 270).box("Test", 90, 270)
    sketch.arrow((146, 60), (340, 60), head=False).text("when all\nis agreed", 400, 60).arrow((400, 86), (400, 242))
    sketch.arrow((345, 270), (166, 270))
    assert links(read(sketch)) == [("Plan", "Ship", "when all is agreed"), ("Ship", "Test")]


def test_boxes_that_stand_close_are_nodes_and_no_classes():
    sketch = Sketch((560, 260), fill=None).box("Records\nfound", 110, 105).box("Records\nkept", 110, 215)
    for k, name in enumerate(("Library", "Registry", "Journals")):
        sketch.box(name, 420, 58 + 47 * k)
    graph = read(sketch.arrow((370, 105), (160, 105)).arrow((110, 125), (110, 195)))
    assert (graph.notation, len(graph.nodes)) == ("flowchart", 5)
    assert links(graph) == [("Records found", "Records kept"), ("Registry", "Records found")]


def test_a_hints_file_changes_one_of_two_edges_and_adds_and_deletes_nodes():
    sketch = four_boxes().arrow((150, 40), (350, 40)).arrow((150, 62), (350, 62)).arrow((400, 70), (400, 250))
    sketch.arrow((350, 270), (150, 270))
    edits = [{"do": "set_edge", "id": "e2", "flip": True, "text": "redo"}, {"do": "delete_part", "id": "n3"}]
    edits += [
        {"do": "add_node", "box": (200, 140, 300, 180), "text": "Audit"},
        {"do": "set_node", "id": "n4", "shape": "diamond"},
    ]
    graph = read(sketch, hints={"corrections": [{"edits": edits}]})
    assert links(graph) == [("Build", "Plan", "redo"), ("Build", "Ship"), ("Plan", "Build")]
    assert [(node.text, node.type) for node in graph.nodes[2:]] == [("Ship", "decision"), ("Audit", "process")]


def test_the_painters_labels_lie_on_its_nodes_and_edges():
    sheets = [paint(DRAWN, seed) for seed in range(6)]
    for sheet in sheets:
        planes = sheet.canvas.planes
        assert [SHAPES[at(planes["shape"], one.rect.centre) - 1] for one in sheet.bodies] == [
            one.shape for one in sheet.bodies
        ]
        assert all(at(planes["mark"], link.path[len(link.path) // 2]) for link in sheet.links)
    assert "icon" in {node.shape for sheet in sheets for node in truth_of(sheet).nodes}


def at(plane, place):
    return plane[int(place.imag), int(place.real)]


def test_an_edge_that_grazes_a_box_does_not_end_there():
    sketch = Sketch((620, 260)).box("Plan", 540, 130).box("Build", 330, 82).box("Ship", 90, 190)
    sketch.arrow((540, 110), (540, 61), (90, 61), (90, 170)).arrow((380, 90), (440, 90), (440, 130), (490, 130))
    assert links(read(sketch)) == [("Build", "Plan"), ("Plan", "Ship")]


def test_two_arrows_that_fan_out_from_a_box_start_there():
    sketch = Sketch((520, 160)).box("Bus", 260, 110).box("Data", 150, 45).box("Apps", 370, 45)
    sketch.arrow((255, 90), (180, 66)).arrow((265, 90), (340, 66))
    assert links(read(sketch)) == [("Bus", "Apps"), ("Bus", "Data")]
