import csv
import io
import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import derender
from derender.draw.render import render_svg
from derender.draw.svg import scene_to_svg
from derender.kinds.chart.truth import TruePoint, TrueSeries, Truth
from derender.kinds.shapes.compare import compare_scenes
from derender.kinds.shapes.formats.pvd import read_pvd
from derender.lab.bench.marking import relaxed
from derender.lab.cases import Question
from derender.lab.generate.chart import generate
from derender.lab.generate.chart.erasing import printed_values
from derender.lab.generate.chart.questions import questions_on, table_of
from derender.lab.generate.geometry import FAMILIES
from derender.lab.generate.vdlm import concepts, measures, worlds
from derender.lab.generate.vdlm.painting import coverage_of, png_of
from derender.lab.generate.vdlm.primitives import GEOMETRIES, composition, primitive
from derender.lab.synth.recipe import Attempt, Dropped, load_recipe, settings_from
from derender.lab.synth.recipes.charts import as_value
from derender.lab.synth.recipes.pvd import MIX
from derender.vision.tracing import Trace, decompose, trace


def made(name, number, *pairs):
    recipe = load_recipe(name)
    return recipe.make(Attempt(number, number), recipe.prepare(settings_from(recipe, pairs), None))


def test_the_mix_is_that_of_the_paper():
    assert sum(MIX.values()) == 160 and sum(count for (style, _), count in MIX.items() if style == "single") == 100


@pytest.mark.parametrize("type", GEOMETRIES)
@pytest.mark.parametrize("filled", [True, False])
def test_a_primitive_is_painted_as_its_pvd_says_and_traced_as_one_path(type, filled):
    rng, size = Random(3), (300, 280)
    shape = primitive(type, size, (0, 0, 0), filled, rng)
    coverage = coverage_of([shape], size, rng)
    painted, traced = np.asarray(coverage) > 0, decompose(trace(png_of(coverage, (0, 0, 0))))
    assert len(traced.paths) == 1
    for svg in (traced.svg(), scene_to_svg(read_pvd(json.dumps(shape))[0], size)):
        drawn = render_svg(svg, size)[..., 0] < 128
        assert (drawn & painted).sum() / (drawn | painted).sum() > 0.55


@pytest.mark.parametrize("seed", range(6))
def test_a_composition_is_one_piece_of_ink(seed):
    rng = Random(seed)
    shapes = composition("circle", (400, 400), (9, 9, 9), seed % 2 == 0, rng)
    assert len(shapes) > 1 and len(trace(png_of(coverage_of(shapes, (400, 400), rng), (9, 9, 9))).paths) == 1


def test_decomposition_keeps_what_shows_and_drops_specks():
    def square(side, at, colour):
        return (
            f'<path d="M0,0 L{side},0 L{side},{side} L0,{side} Z " fill="#{colour}" transform="translate({at},{at})"/>'
        )

    ground, speck, faint, mark = (
        square(200, 0, "FFFFFF"),
        square(2, 5, "000000"),
        square(50, 9, "FDFDFD"),
        square(30, 99, "FF0000"),
    )
    assert decompose(Trace((200, 200), (ground, speck, faint, mark))).paths == (ground, mark)
    assert decompose(Trace((200, 200), (ground, speck, mark)), 1e-6).paths == (ground, speck, mark)


def test_the_reader_finds_what_a_pair_is_labelled_with():
    samples = [made("pvd", seed, "compositions=false", "most_side=300", "noise=0") for seed in range(12)]
    samples = [sample for sample in samples if getattr(sample, "structure", None)][:6]
    readings = [derender.read(sample.picture, kind="shapes") for sample in samples]
    assert sum(compare_scenes(s.structure, r.scene, r.size)["f1"] for s, r in zip(samples, readings, strict=True)) >= 5


@pytest.mark.parametrize("task", [measures.angle, measures.length, worlds.superlative, worlds.boxes, concepts.two_shot])
def test_a_task_has_both_answers_about_equally_often(task):
    counts = Counter(task(Random(seed))[1].answer for seed in range(40))
    assert len(counts) == 2 and min(counts.values()) >= 12


@pytest.mark.parametrize("seed", range(6))
def test_answers_on_lines_and_places_agree_with_the_drawing(seed):
    sheet, question = measures.angle(Random(seed))
    a, vertex, b = sheet.items[0].inks[0].points
    assert question.answer == ("acute" if ((a - vertex) / (b - vertex)).real > 0 else "obtuse")
    sheet, question = measures.length(Random(seed))
    short, long = sorted(item.spine.length for item in sheet.items)
    assert long / short == pytest.approx(1) if question.answer == "yes" else long / short > 1.15
    sheet, question = worlds.spatial(Random(seed), 2)
    names = {colour: name for name, colour in worlds.COLOURS.items()}
    a, b = sorted(sheet.items, key=lambda item: question.question.index(f"{names[item.inks[0].fill]} {item.name}"))
    a, b = a.paint.centroid, b.paint.centroid
    holds = {"left": a.x < b.x, "right": a.x > b.x, "above": a.y < b.y, "below": a.y > b.y}
    assert question.answer == str(next(value for word, value in holds.items() if word in question.question)).lower()


def test_a_statement_never_names_a_shape_that_another_may_be_taken_for(monkeypatch):
    monkeypatch.setattr(worlds, "COLOURS", {"red": (255, 0, 0)})
    monkeypatch.setattr(worlds, "SHAPES", ("square", "rectangle", "cross"))
    assert not any("rectangle" in worlds.spatial(Random(seed), 3)[1].question for seed in range(4))


def test_a_charts_value_is_never_marked_as_a_year():
    asked = Question(question="What is the highest value?", answer="2000", marking="relaxed")
    assert relaxed("1990", as_value(asked).answer) == 1


def test_a_maze_is_read_with_the_way_that_it_is_labelled_with():
    sample = made("vdlm", 0, "tasks=maze-3")
    assert str(derender.read(sample.picture).structure.route()) == sample.questions[0].answer


def test_an_unknown_task_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="no 'angel': choose from line-or-angle, angle"):
        made("vdlm", 0, "tasks=angel")


def test_questions_on_a_chart_are_answered_from_its_table():
    points = tuple(TruePoint(x=name, y=value) for name, value in (("Oak, red", 20), ("Elm", 80), ("Ash", 50)))
    truth = Truth(type="bar", series=(TrueSeries(mark="bar", points=points, x_scale="category", y_range=(0, 100)),))
    asked = {question.tags["type"]: question for question in questions_on(truth, Random(0), 10)}
    assert [asked[type].answer for type in ("extreme", "range", "mean")] == ["80", "60", "50"]
    assert asked["which"].answer == ("Elm" if "highest" in asked["which"].question else "Oak, red")
    assert asked["lookup"].answer == next(f"{p.y:g}" for p in points if p.x in asked["lookup"].question)
    assert next(csv.DictReader(io.StringIO(table_of(truth)))) == {"series": "", "x": "Oak, red", "y": "20"}


def test_stretching_keeps_a_charts_questions():
    plain, tall = (made("charts", 1, "types=bar", f"stretch={by}") for by in (1, 1.5))
    assert plain.questions == tall.questions != ()
    (width, height), size = (Image.open(io.BytesIO(sample.picture)).size for sample in (plain, tall))
    assert size == (width, round(1.5 * height))


def test_the_names_of_slices_are_no_printed_values():
    figure = Figure(figsize=(4, 3))
    figure.subplots().pie([50, 30, 20], labels=["Oil", "Gas", "Coal"], autopct="%d%%")
    figure.savefig(picture := io.BytesIO())
    reading = derender.read(picture.getvalue(), kind="chart")
    assert {text.text for text in printed_values(reading.structure, reading.scene)} == {"50%", "30%", "20%"}


def test_printed_values_are_removed_from_a_picture_and_its_bars_stay(tmp_path):
    picture, truth = generate(2, renderer="matplotlib", type="bar", features={"printed"})
    (tmp_path / "a.png").write_bytes(picture)
    (tmp_path / "b.png").write_bytes(b"no picture")
    sample, broken = (made("altered", number, f"source={tmp_path}", "remove_labels=true") for number in (0, 1))
    points = derender.read(sample.picture).structure.series[0].points
    assert len(sample.texts["removed"].split("\n")) == len(points) and not any(point.printed for point in points)
    assert [p.y for p in points] == pytest.approx([p.y for p in truth.series[0].points], rel=0.03)
    assert isinstance(broken, Dropped) and "b.png" in broken.reason


@pytest.mark.parametrize("number", range(len(FAMILIES)))
def test_every_family_is_proved_by_a_chain_that_names_its_elements(number):
    sample = made("geometry", number, "styles=tiny")
    tokens = {element["token"] for element in json.loads(sample.texts["elements"])}
    named = {token for step in json.loads(sample.texts["steps"]) for token in step["elements"]}
    assert named and named <= tokens


def test_a_public_set_keeps_its_questions_when_it_is_stretched(tmp_path):
    (tmp_path / "png").mkdir()
    Image.new("RGB", (40, 30)).save(tmp_path / "png" / "a.png")
    (tmp_path / "test_human.json").write_text(json.dumps([{"imgname": "a.png", "query": "How many?", "label": "3"}]))
    sample = made("altered", 0, f"source={tmp_path}", "layout=chartqa", "stretch=2")
    assert Image.open(io.BytesIO(sample.picture)).size == (80, 30)
    assert [(one.answer, one.marking) for one in sample.questions] == [("3", "relaxed")]
