"""Edits of a finished reading."""

import csv
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest
from drawn_pages import plotted, saved
from matplotlib.figure import Figure
from PIL import Image
from random_edits import random_edit, values

import derender
from derender.kinds.chart.editing.alike import find_alike
from derender.kinds.graph.routing import route
from derender.pipeline.correcting import Corrector
from derender.pipeline.edits import Correction
from derender.pipeline.findings import figure_of
from derender.sources.inputs import open_source

ROOT = Path(__file__).parents[2]
SAVED = {Path(one.source).stem: one for one in derender.Reading.load_all(ROOT / "tests/released/v1/readings.jsonl")}


@cache
def corrector_of(name):
    return Corrector(SAVED[name], next(open_source(ROOT / SAVED[name].source)))


def corrected(corrector, *edits):
    return corrector.corrected(Correction(edits=edits))


def edited(corrector, *edits):
    return corrector.edited(Correction(edits=edits).edits)


@pytest.mark.parametrize("name", ["chart", "flow", "triangle", "table", "chess", "grid", "maze"])
def test_an_edit_changes_no_other_element_and_its_undo_gives_what_was_there(name):
    corrector, effects = corrector_of(name), 0
    for rng in map(Random, range(4)):
        edits, readings = [], [edited(corrector)]
        for _ in range(10):
            edit, own = random_edit(rng, readings[-1])
            edits.append(edit)
            readings.append(edited(corrector, *edits))
            before, after = map(values, readings[-2:])
            assert {id for id in before if id not in after or after[id] != before[id]} <= own, edits
            effects += before != after
        assert derender.Reading.from_json(readings[-1].to("json")).structure == readings[-1].structure
        assert edited(corrector, *edits[:-1]) == readings[-2]
    assert effects > 15
    assert corrected(corrector).reading == SAVED[name]


def test_an_edit_is_verified_and_one_that_cannot_be_used_says_why():
    corrector, point = corrector_of("chart"), SAVED["chart"].structure.series[0].points[0]
    away, back = ({"do": "set_value", "id": point.id, "value": value} for value in (60, point.y))
    assert [corrected(corrector, *edits).reading.status for edits in ([away], [away, back])] == ["partial", "checked"]
    tick = SAVED["chart"].structure.axis("y").ticks[1]
    refused = {
        "The other ticks put": {"do": "set_tick", "id": tick.id, "label": "1000"},
        "is no number": away | {"value": "many"},
        "no longer there": away | {"at": (1, 1)},
        "changes nothing": {"do": "set_title", "title": SAVED["chart"].structure.title},
        "It is for a table": {"do": "set_cell", "id": "c0.0", "text": "a"},
    }
    reading, unused = corrected(corrector, *refused.values())
    assert [words in reason for words, reason in zip(refused, unused.values(), strict=True)] == [True] * 5
    assert (values(reading), reading.status) == (values(SAVED["chart"]), "partial")


def test_a_chart_is_made_by_clicks_and_replayed_from_hints(tmp_path):
    def draw(axes):
        axes.bar(["Tea", "Milk", "Oil"], [1, 3, 2], color="teal")
        axes.bar(["Tea", "Milk", "Oil"], [2, 1, 4], bottom=[1, 3, 2], color="orange")
        axes.set_yticks([0, 5], ["", ""])

    (path := tmp_path / "stacks.png").write_bytes(saved(figure := plotted(draw), "png"))

    def at(x, y):
        across, up = figure.axes[0].transData.transform((x, y))
        return across, 300 - up

    corrector = Corrector(derender.read(path), next(open_source(path)))
    ticks = [{"at": at(-0.5, value), "value": value} for value in (0, 5)]
    edits = [{"do": "start_empty", "figure": "chart"}, {"do": "calibrate", "side": "left", "ticks": ticks}]
    for level in (0.5, 2):
        found = find_alike(figure_of(edited(corrector, *edits)), corrector.pixels, at(0, level), "bar")
        edits.append(found.model_dump() | {"stacked": True, "name": f"at {level}"})
    reading = corrector.corrected(Correction(edits=edits, reviewed=True)).reading
    lower, upper = reading.structure.series
    assert [point.x for point in upper.points] == ["Tea", "Milk", "Oil"]
    assert [point.y for point in lower.points + upper.points] == pytest.approx([1, 3, 2, 2, 1, 4], abs=0.05)
    assert derender.read(path, hints={"corrections": [{"edits": edits, "reviewed": True}]}) == reading
    assert next(csv.DictReader(reading.to("csv-long").splitlines()))["reviewed"] == "yes"
    without = edited(corrector, *edits, {"do": "delete_mark", "id": lower.points[1].id})
    assert without.structure.series[1].points[1].y == upper.points[1].y


@pytest.mark.parametrize("mark", ["scatter", "line"])
def test_one_click_finds_the_marks_that_are_like_it(mark):
    chart = SAVED["chart"].structure
    x0, y0, x1, y1 = chart.frame
    xs = np.linspace(x0 + 20, x1 - 20, 9 if mark == "scatter" else 200)
    ys = (y0 + y1) / 2 + 50 * np.sin(xs / 40)
    figure = Figure((4.8, 3.2))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 480), ylim=(320, 0), frameon=False)
    axes.plot(xs, ys, "o" if mark == "scatter" else "-", color="navy")
    axes.plot(xs, ys[::-1] + 30, "x" if mark == "scatter" else "-", color="navy" if mark == "scatter" else "red")
    pixels = next(open_source(saved(figure, "png"))).pixels
    found = np.array(find_alike(figure_of(SAVED["chart"]), pixels, (xs[2] + 1, ys[2]), mark).points)
    places = xs if mark == "scatter" else [tick.at for tick in chart.axis("x").ticks]
    assert found[found[:, 0].argsort()] == pytest.approx(np.column_stack([places, np.interp(places, xs, ys)]), abs=1)


def test_one_of_two_edges_between_two_nodes_is_flipped_and_a_new_edge_follows_the_ink():
    corrector, edge = corrector_of("flow"), SAVED["flow"].structure.edges[0]
    twin = {"do": "add_edge", "id": edge.source, "target": edge.target}
    edges = edited(corrector, twin, {"do": "set_edge", "id": edge.id, "flip": True}).structure.edges
    assert [(one.source, one.target) for one in (edges[0], edges[-1])] == [
        (edge.target, edge.source),
        (edge.source, edge.target),
    ]
    without = edited(corrector, {"do": "delete_part", "id": edge.id}).structure
    way = route(without, np.asarray(Image.open(ROOT / "examples/flow.png").convert("RGB")), edge.source, edge.target)
    assert np.array([way[0], way[-1]]) == pytest.approx(np.array([edge.path[0], edge.path[-1]]), abs=8)


def test_a_label_that_is_retyped_and_typed_back_states_what_it_did():
    fact = next(one for one in SAVED["triangle"].structure.facts if "14" in one.form)
    there, back = ({"do": "set_fact", "id": fact.id, "value": value} for value in ("25", "14"))
    assert "25" in values(edited(corrector_of("triangle"), there))[fact.id]
    assert values(edited(corrector_of("triangle"), there, back)) == values(SAVED["triangle"])


def test_a_tables_columns_are_joined_and_split_again():
    table = SAVED["table"].structure
    join = {"do": "join_cells", "id": "c0.0", "line": "column"}
    joined = edited(corrector_of("table"), join).structure
    assert joined.rows[1] == (" ".join(table.rows[1][:2]), *table.rows[1][2:])
    line = table.box_of(table.shares_of(next(table.entries())[0]))[2:]
    assert (
        edited(corrector_of("table"), join, {"do": "split_cells", "line": "column", "to": line}).structure.rows
        == table.rows
    )
