import io
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from graphs import Sketch, four_boxes, links
from PIL import Image

import derender
from derender import Hints
from derender.kinds.graph.compare import compare_graphs, pair_nodes
from derender.kinds.graph.kind import KIND
from derender.kinds.graph.verify import verify_graph
from derender.lab.generate.graph import NOTATIONS, generate
from derender.sources.picture import Picture
from derender.vision.diagram import maps
from derender.vision.diagram.solids import dots_on_lines
from derender.vision.diagram.thumbnail import ThumbnailEstimate, classify_thumbnail
from derender.vision.evidence import Evidence

CHAIN = [("Build", "Ship"), ("Plan", "Build", "go"), ("Ship", "Test")]


def chain(**look):
    sketch = four_boxes(**look).arrow((150, 50), (350, 50)).text("go", 250, 38)
    return sketch.arrow((400, 70), (400, 250)).arrow((350, 270), (150, 270))


def codes(reading):
    return {problem.code for problem in reading.problems}


@pytest.mark.parametrize("notation", NOTATIONS)
def test_each_notation_is_told_and_read(notation):
    png, truth = generate(3, notation)
    reading = derender.read(png)
    scores = compare_graphs(truth, reading.structure)
    assert scores["notation"] == 1
    assert min(scores["edge_f1"], scores["node_f1"]) >= 0.9
    assert derender.Reading.from_json(reading.model_dump_json()) == reading


def test_a_trees_branches_have_their_lengths():
    png, truth = generate(3, "tree")
    read = derender.read(png).structure
    names, lengths = pair_nodes(truth, read), {edge.target: edge.length for edge in truth.edges}
    assert [edge.length for edge in read.edges] == pytest.approx(
        [lengths[names[edge.target]] for edge in read.edges], abs=0.05
    )


@pytest.mark.parametrize("look", [{}, {"ground": "#1e1e2a", "ink": "#e8e8e8", "fill": None}, {"ground": "#3a8fd0"}])
def test_a_small_jpeg_on_any_ground(look):
    saved = io.BytesIO()
    chain(**look).picture().save(saved, "JPEG", quality=70)
    assert links(derender.read(saved.getvalue()).structure) == CHAIN


def test_a_large_picture_is_shrunk_and_a_wide_one_tiled(monkeypatch):
    assert links(derender.read(chain().image.resize((3900, 2475), Image.Resampling.BICUBIC)).structure) == CHAIN
    monkeypatch.setattr(maps, "TILE_PX", 256)
    monkeypatch.setattr(maps, "WHOLE_TILES", 1)
    assert links(derender.read(chain().picture()).structure) == CHAIN


def test_a_diagram_too_large_for_its_thumbnail_is_told_by_its_parts():
    sketch = Sketch((2400, 1400))
    for x, y in product(range(85, 2300, 170), range(55, 1400, 110)):
        sketch.box(f"Step {x + y}", x, y).arrow((x + 50, y), (x + 120, y))
    estimate = classify_thumbnail(np.asarray(sketch.picture()))
    assert estimate.probability > 0.9
    assert estimate.em == pytest.approx(14, rel=0.25)


def test_edges_keep_their_ways_through_a_crossing():
    sketch = four_boxes().arrow((130, 70), (370, 250)).arrow((130, 250), (370, 70))
    assert links(derender.read(sketch.picture()).structure) == [("Plan", "Ship"), ("Test", "Build")]


def test_a_shared_trunk_gives_an_edge_to_each_branch():
    sketch = Sketch().box("Head", 260, 50)
    for words, x in (("Sales", 90), ("Legal", 260), ("Design", 430)):
        sketch.box(words, x, 250).arrow((260, 70), (260, 150), (x, 150), (x, 230))
    assert links(derender.read(sketch.picture()).structure) == [
        ("Head", "Design"),
        ("Head", "Legal"),
        ("Head", "Sales"),
    ]


def test_a_loop_and_a_label_that_interrupts_its_edge():
    sketch = Sketch().box("Wait for\nthe user", 200, 60).box("Done", 200, 270)
    sketch.arrow((250, 50), (300, 50), (300, 72), (250, 72))
    sketch.arrow((200, 80), (200, 150), head=False).text("click", 200, 162).arrow((200, 174), (200, 250))
    waiting = "Wait for the user"
    assert links(derender.read(sketch.picture()).structure) == [(waiting, "Done", "click"), (waiting, waiting)]


def test_a_frame_is_a_group():
    sketch = chain()
    sketch.pen.rectangle([640, 16, 960, 640], outline="gray", width=2)
    graph = derender.read(sketch.picture()).structure
    assert {node.text for node in graph.nodes if node.parent == graph.groups[0].id} == {"Build", "Ship"}


def test_an_edge_that_ends_nowhere_is_not_checked():
    reading = derender.read(chain().arrow((100, 70), (100, 160)).picture())
    assert reading.status == "partial"
    assert "dangling_edge" in codes(reading)


def test_hints_name_the_notation_and_correct_labels_and_edges():
    edges = [{"start": (100, 270), "end": (400, 270)}, {"start": (100, 50), "end": (400, 50), "absent": True}]
    hints = Hints(
        graph={"notation": "state", "labels": [{"at": (400, 50), "text": "Make"}], "edges": edges},
        crop=(20, 10, 500, 320),
    )
    graph = derender.read(chain().picture(), hints=hints).structure
    assert (graph.notation, links(graph)) == ("state", [("Make", "Ship"), ("Test", "Ship")])
    assert next(node for node in graph.nodes if node.origin == "user").box == pytest.approx((350, 30, 450, 70), abs=3)


def test_a_hint_that_points_at_nothing_is_refused():
    with pytest.raises(derender.InputError, match=r"no node at \(250, 160\)"):
        derender.read(chain().picture(), hints=Hints(graph={"edges": [{"start": (250, 160), "end": (400, 50)}]}))


@pytest.mark.parametrize("name", ["chart", "triangle", "shapes", "rings", "lines"])
def test_other_figures_are_no_graphs(name, request):
    pixels = np.asarray(Image.open(request.config.rootpath / "examples" / f"{name}.png").convert("RGB"))
    assert KIND.likelihood(Evidence(Picture(pixels))) < 0.5


@cache
def found():
    evidence = Evidence(Picture(np.asarray(chain().picture())))
    return KIND.read(evidence, None), evidence.diagram


def changed(parts, index, **update):
    return tuple(part.model_copy(update=update) if k == index else part for k, part in enumerate(parts))


def flipped(graph):
    edge = graph.edges[0]
    return {"edges": changed(graph.edges, 0, source=edge.target, target=edge.source, path=edge.path[::-1])}


MUTATIONS = {
    "doubtful_direction": flipped,
    "unexplained_ink": lambda graph: {"edges": graph.edges[1:]},
    "dangling_edge": lambda graph: {"edges": changed(graph.edges, 0, target="n3")},
    "undrawn_edge": lambda graph: {"edges": changed(graph.edges, 0, target="n3", path=((100, 70), (100, 250)))},
    "wrong_text": lambda graph: {"nodes": changed(changed(graph.nodes, 0, text="Build"), 1, text="Plan")},
}


@pytest.mark.parametrize("code", MUTATIONS)
def test_a_mutated_graph_fails_its_check(code):
    finding, diagram = found()
    graph = finding.figure.structure
    assert not finding.problems
    problems = verify_graph(graph.model_copy(update=MUTATIONS[code](graph)), finding.figure.scene, diagram).problems
    assert code in {problem.code for problem in problems}


def test_a_faint_edge_that_is_missed_fails_the_check():
    evidence = Evidence(Picture(np.asarray(chain(ground="#282838", ink="#000008", fill="#dde8f8").picture())))
    figure = KIND.read(evidence, None).figure
    dropped = figure.structure.model_copy(update={"edges": figure.structure.edges[:-1]})
    faults = (verify_graph(graph, figure.scene, evidence.diagram).problems for graph in (figure.structure, dropped))
    assert ["unexplained_ink" in {problem.code for problem in each} for each in faults] == [False, True]


def test_a_short_arrow_that_is_missed_fails_the_check():
    sketch = chain().box("Wait", 100, 112).arrow((100, 70), (100, 92), size=18)
    evidence = Evidence(Picture(np.asarray(sketch.picture())))
    finding = KIND.read(evidence, None)
    graph = finding.figure.structure
    kept = tuple(edge for edge in graph.edges if graph.parts[edge.target].text != "Wait")
    dropped = replace(finding.figure, structure=graph.model_copy(update={"edges": kept}))
    assert (len(kept), finding.problems) == (len(graph.edges) - 1, ())
    assert [problem.code for problem in KIND.verify(dropped, evidence).problems] == ["unexplained_ink"]


def test_a_lone_letter_has_the_case_of_its_height():
    sketch = Sketch().box("x > 10", 100, 50).box("C", 400, 50).box("X < 10", 400, 270)
    sketch.arrow((150, 50), (350, 50)).arrow((400, 70), (400, 250))
    assert links(derender.read(sketch.picture()).structure) == [("C", "X < 10"), ("x > 10", "C")]


HAZARDS = {
    "a short wide branch": (4, "mindmap"),
    "a fork whose middle line parts": (8, "mindmap"),
    "wide branches": (7004, "mindmap"),
    "two edges that meet just outside a node": (7107, "mindmap"),
    "a typewriter's O": (7002, "knowledge"),
    "a loop under its label": (7102, "state"),
}


@pytest.mark.parametrize("hazard", HAZARDS)
def test_every_edge_is_read_despite(hazard):
    png, truth = generate(*HAZARDS[hazard])
    assert compare_graphs(truth, derender.read(png).structure)["edge_f1"] == 1


def test_a_label_far_from_its_edge_fails_the_check():
    finding, diagram = found()
    graph, scene = finding.figure.structure, finding.figure.scene
    labelled = next(edge for edge in graph.edges if edge.text)
    edges = changed(graph.edges, len(graph.edges) - 1, text=labelled.text, ink=labelled.ink)
    problems = verify_graph(graph.model_copy(update={"edges": edges}), scene, diagram).problems
    assert [problem.code for problem in problems] == ["unplaced_text"]


def test_a_dot_on_a_line_is_found_and_an_arrowhead_is_none():
    sketch = Sketch((300, 100)).arrow((20, 50), (280, 50))
    sketch.pen.ellipse([286, 86, 314, 114], "black")
    seen = maps.find_maps(np.asarray(sketch.picture()), 1)
    assert [seen.place(centre) for centre, _ in dots_on_lines(seen, 14)] == [pytest.approx(150 + 50j, abs=1)]


def test_a_hole_in_a_large_dark_node_is_no_dot():
    pixels = np.full((200, 200, 3), 255, np.uint8)
    pixels[20:180, 20:180] = 0
    seen = maps.find_maps(pixels, 1)
    seen.masks["node"][:] = True
    seen.masks["node"][96:104, 96:104] = False
    assert list(dots_on_lines(seen, 14)) == []


@pytest.mark.parametrize(
    ("seed", "notation"), [(5009, "sequence"), (5001, "tree")], ids=["a lifeline missed", "an axis"]
)
def test_a_notation_is_told_despite(seed, notation):
    assert derender.read(generate(seed, notation)[0]).structure.notation == notation


def test_arrowheads_of_a_few_pixels():
    sketch = four_boxes()
    for ends in (((350, 50), (150, 50)), ((400, 250), (400, 70)), ((150, 270), (350, 270)), ((100, 70), (100, 250))):
        sketch.arrow(*ends, size=11)
    assert links(derender.read(sketch.picture()).structure) == [
        ("Build", "Plan"), ("Plan", "Test"), ("Ship", "Build"), ("Test", "Ship")
    ]  # fmt: skip


def test_the_bar_of_an_h_could_run_either_way():
    sketch = four_boxes().arrow((100, 70), (100, 250)).arrow((400, 70), (400, 250))
    reading = derender.read(sketch.arrow((100, 160), (400, 160), head=False).picture(), kind="graph")
    assert "tangled_edge" in codes(reading)


def test_named_boxes_get_a_second_look_when_the_thumbnail_says_no(monkeypatch):
    em = Evidence(Picture(np.asarray(chain().picture()))).thumbnail.em
    monkeypatch.setattr(Evidence, "thumbnail", ThumbnailEstimate(0.1, em))
    assert links(derender.read(chain().picture()).structure) == CHAIN
