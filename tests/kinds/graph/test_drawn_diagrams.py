"""What people draw in an editor: icons, containers, shared connectors, and edges that are cut or stop short."""

import numpy as np
import pytest
from graphs import Sketch, four_boxes, links
from PIL import ImageDraw

import derender
from derender.draw.font import load_font
from derender.lab.generate.graph.paint.any import DRAWN, paint
from derender.lab.generate.graph.truth import truth_of
from derender.vision.diagram.arrowheads import POOR_MATCH, SURE_MATCH, arrowhead_match
from derender.vision.diagram.classes import SHAPES
from derender.vision.diagram.maps import find_maps
from derender.vision.diagram.transcribe import _dotless
from derender.vision.text.recogniser import Character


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


def chain():
    return four_boxes().arrow((150, 50), (350, 50)).arrow((400, 70), (400, 250)).arrow((350, 270), (150, 270))


def with_step(sketch, number, x, y, radius):
    sketch.pen.ellipse([2 * (x - radius), 2 * (y - radius), 2 * (x + radius), 2 * (y + radius)], "white", "black", 2)
    return sketch.text(number, x, y)


def test_a_number_in_a_ring_is_the_text_of_the_edge_beside_it_or_under_it():
    sketch = chain()
    for step in (("8", 250, 36, 10), ("9", 400, 160, 16), ("12", 250, 290, 18)):
        with_step(sketch, *step)
    reading = derender.read(sketch.picture())
    assert links(reading.structure) == [("Build", "Ship", "9"), ("Plan", "Build", "8"), ("Ship", "Test", "12")]
    assert (len(reading.structure.nodes), reading.status) == (4, "checked")


def test_a_node_may_hold_an_ellipsis():
    reading = derender.read(chain().box("...", 250, 160).arrow((400, 160), (300, 160)).picture())
    assert ("Build", "...") in links(reading.structure)
    assert "doubtful_node" not in {problem.code for problem in reading.problems}


def test_a_border_that_the_text_touches_is_no_bracket():
    sketch = Sketch((420, 100), fill=None).box("dispatch desk", 90, 50).box("Work", 330, 50)
    assert links(read(sketch.arrow((140, 50), (280, 50)))) == [("dispatch desk", "Work")]


def test_a_logo_on_a_corner_is_passed_over_and_a_patch_elsewhere_is_not():
    statuses = []
    for x, y in ((50, 245), (250, 160)):
        sketch = chain()
        sketch.pen.regular_polygon((2 * x, 2 * y, 32), 5, 0, "#c2185b")
        sketch.pen.text((2 * x, 2 * y), "✿", "orange", load_font(50), "mm")
        reading = derender.read(sketch.picture())
        statuses.append((reading.status, len(reading.structure.nodes)) == ("checked", 4))
    assert statuses == [True, False]


def test_a_remark_beside_a_node_is_a_note():
    reading = derender.read(chain().text("by Friday", 100, 88).picture())
    assert (reading.status, reading.structure.notes) == ("checked", ("by Friday",))


def test_an_arrow_with_two_heads_runs_in_the_order_of_reading():
    sketch = chain().arrow((350, 50), (150, 50)).arrow((400, 250), (400, 70)).arrow((150, 270), (350, 270))
    graph = read(sketch)
    assert links(graph) == [("Build", "Ship"), ("Plan", "Build"), ("Test", "Ship")]
    assert {edge.tail for edge in graph.edges} == {"arrow"}


def test_arrows_that_stop_well_short_keep_their_heads():
    sketch = four_boxes().arrow((160, 50), (328, 50)).arrow((400, 80), (400, 228)).arrow((345, 80), (165, 238))
    reading = derender.read(sketch.picture())
    assert links(reading.structure) == [("Build", "Ship"), ("Build", "Test"), ("Plan", "Build")]
    assert reading.status == "checked"


@pytest.mark.parametrize("size", [16, 24, 40])
def test_the_template_of_an_arrowhead_fits_the_head_and_not_the_tail(size):
    maps = find_maps(np.asarray(Sketch((200, 140)).arrow((30, 30), (170, 110), size=size).picture()), 1)
    way = maps.seen_at(np.linspace(30 + 30j, 170 + 110j, 162))
    assert arrowhead_match(way, maps) < POOR_MATCH < SURE_MATCH < arrowhead_match(way[::-1], maps)


def test_the_far_branches_of_a_trunk_are_not_joined_to_each_other():
    sketch = Sketch((480, 420)).box("Feed", 80, 130)
    for words, y in (("Index", 40), ("Search", 240), ("Store", 380)):
        sketch.box(words, 390, y).arrow((130, 130), (280, 130), (280, y), (340, y))
    assert links(read(sketch)) == [("Feed", "Index"), ("Feed", "Search"), ("Feed", "Store")]


def test_upright_lanes_lie_in_their_pool():
    sketch = Sketch((460, 400)).text("Shop", 230, 35).text("Sales", 125, 62).text("Stores", 335, 62)
    sketch.pen.rectangle([40, 40, 880, 760], outline="black", width=2)
    sketch.pen.line([40, 100, 880, 100], "black", 2)
    sketch.pen.line([460, 100, 460, 760], "black", 2)
    sketch.box("Order", 125, 130).box("Bill", 125, 300).box("Pack", 335, 130)
    graph = read(sketch.arrow((175, 130), (285, 130)).arrow((125, 150), (125, 280)))
    parents = {part.text: part.parent and graph.parts[part.parent].text for part in graph.parts.values()}
    assert parents == {
        "Order": "Sales",
        "Bill": "Sales",
        "Pack": "Stores",
        "Sales": "Shop",
        "Stores": "Shop",
        "Shop": None,
    }


def test_a_question_names_its_gateway_though_an_edge_runs_through_it():
    sketch = Sketch((520, 280)).box("Check", 70, 60).box("Fix", 440, 60).box("Pay", 440, 230)
    sketch.pen.regular_polygon((500, 120, 44), 4, 45, "white", "black", 2)
    sketch.arrow((120, 60), (228, 60)).arrow((272, 60), (390, 60)).arrow((250, 82), (250, 230), (390, 230))
    sketch.text("Invoice\napproved?", 221, 108).text("no", 295, 48).text("yes", 330, 218)
    question = "Invoice approved?"
    assert links(read(sketch)) == [("Check", question), (question, "Fix", "no"), (question, "Pay", "yes")]


def test_an_arrow_ends_on_a_container_though_a_node_stands_just_inside():
    sketch = Sketch((560, 200)).box("Client", 70, 110).box("Router", 284, 110).box("Cache", 470, 110)
    sketch.pen.rounded_rectangle([420, 60, 1080, 340], 20, outline="black", width=2)
    sketch.text("Region", 375, 48).arrow((120, 110), (210, 110)).arrow((334, 110), (420, 110))
    assert links(read(sketch)) == [("Client", "Region"), ("Router", "Cache")]


def test_an_event_on_the_corner_of_a_task_is_parted_from_it():
    sketch = Sketch((520, 220))
    sketch.pen.rounded_rectangle([300, 200, 500, 360], 20, "#ffffcc", "black", 2)
    for x, y in ((50, 140), (450, 140), (450, 40), (238, 106)):
        sketch.pen.ellipse([2 * x - 32, 2 * y - 32, 2 * x + 32, 2 * y + 32], "white", "black", 2)
    sketch.text("Charge", 200, 140).text("Ordered", 50, 170).text("Paid", 450, 170).text("Failed", 450, 70)
    sketch.arrow((66, 140), (150, 140)).arrow((250, 140), (434, 140)).arrow((238, 90), (238, 40), (434, 40))
    assert links(read(sketch)) == [("", "Failed"), ("Charge", "Paid"), ("Ordered", "Charge")]


@pytest.mark.parametrize(("size", "name", "notes"), [(40, "Pager", ["Night Shift"]), (28, "Pager Night Shift", [])])
def test_a_title_under_the_last_caption_is_told_by_its_larger_type(size, name, notes):
    sketch = Sketch((300, 360))
    with_icon(sketch, "✉", "Mailer", 150, 60, "#c2185b")
    with_icon(sketch, "☎", "Pager", 150, 240, "#283593")
    sketch.pen.text((300, 608), "Night Shift", "black", load_font(size), "mm")
    graph = read(sketch.arrow((150, 118), (150, 208)))
    assert (links(graph), list(graph.notes)) == ([("Mailer", name)], notes)


@pytest.mark.parametrize(
    ("texts", "notation"), [(("1. Write", "2. Store"), "flowchart"), (("owns", "holds"), "knowledge")]
)
def test_numbered_steps_are_no_relations_of_a_knowledge_graph(texts, notation):
    sketch = Sketch((680, 140))
    for x, name in ((70, "User"), (340, "Cache"), (610, "Disk")):
        sketch.pen.ellipse([2 * x - 100, 90, 2 * x + 100, 190], sketch.fill, "black", 2)
        sketch.text(name, x, 70)
    for x, text in zip((120, 390), texts, strict=True):
        sketch.arrow((x, 70), (x + 170, 70)).text(text, x + 85, 56)
    assert read(sketch).notation == notation


@pytest.mark.parametrize(("dotted", "found"), [(True, []), (False, [0])])
def test_an_i_has_a_dot(dotted, found):
    strip = np.zeros((48, 48), np.uint8)
    strip[9:34, 20:25] = 255
    strip[13:16] *= not dotted
    assert _dotless([Character((("i", 0.9),), 22)], strip, np.zeros(strip.shape, bool)) == found
