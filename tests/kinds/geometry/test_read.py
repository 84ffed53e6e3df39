import io
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import derender
from derender.draw.font import load_font
from derender.kinds.geometry.compare import compare_diagrams
from derender.lab.generate.geometry import FAMILIES, generate

LOOKS = ("tiny", "print", "scan", "slate", "print", "colour", "slate", "scan", "colour", "print")
LOOKS += ("colour", "print", "scan", "slate", "print", "colour", "slate", "scan")
CASES = list(zip(FAMILIES, LOOKS, strict=True))


@pytest.mark.parametrize(("family", "look"), CASES)
def test_a_diagram_is_told_read_whole_and_solved(family, look):
    drawn = generate(1, look, family)
    reading = derender.read(drawn.png)
    assert (reading.kind, reading.status) == ("geometry", "checked")
    assert compare_diagrams(drawn.truth, reading.structure)["f1"] == 1
    assert derender.solve(reading, drawn.question).value == pytest.approx(drawn.answer)


def test_a_dashed_height_whose_last_dash_is_lost_in_a_corner_reaches_it():
    drawn = generate(6, "print", "height")
    assert compare_diagrams(drawn.truth, derender.read(drawn.png).structure)["line_f1"] == 1


def test_a_small_arrow_of_parallels_is_no_point():
    drawn = generate(1, "scan", "transversal")
    assert compare_diagrams(drawn.truth, derender.read(drawn.png).structure)["point_f1"] == 1


def test_each_fact_is_tied_to_its_ink():
    reading = derender.read(generate(1, "print", "angle_sum").png)
    texts = {text.id: text.text for text in reading.scene.texts}
    stated = [
        (fact.form.rpartition(", ")[2].rstrip(")"), "".join(texts[ink] for ink in fact.ink).strip("°").lower())
        for fact in reading.structure.facts
    ]
    assert len(stated) == 3
    assert all(value == label for value, label in stated)


def test_ink_that_is_no_geometry_withholds_checked():
    picture = Image.open(io.BytesIO(generate(1, "print", "angle_sum").png))
    ImageDraw.Draw(picture).line([(8, 10), (22, 30), (26, 8), (34, 32), (44, 12), (10, 20)], "black", 2)
    reading = derender.read(picture, kind="geometry")
    assert reading.status == "partial"
    assert any(problem.box[2] < 60 for problem in reading.problems)


def test_a_retyped_label_is_the_users_and_the_answer_follows():
    picture = Path(__file__).parents[3] / "examples/triangle.png"
    hints = derender.Hints.model_validate({"geometry": {"texts": [{"at": [216, 110], "text": "25"}]}})
    reading = derender.read(picture, hints=hints)
    assert [fact.form[-3:] for fact in reading.structure.facts if fact.origin == "user"] == ["25)"]
    assert derender.solve(reading, "Find x.").value == 24


@pytest.mark.parametrize(("label", "codes"), [("70°", []), ("7°", ["doubtful_text"]), ("40°", [])])
def test_an_angle_drawn_ten_times_as_large_as_its_label_is_doubted(label, codes):
    picture = Image.new("RGB", (900, 900), "white")
    pen, font = ImageDraw.Draw(picture), load_font(44)
    pen.polygon([(150, 750), (750, 750), (355, 186)], None, "black", 4)
    for text, at in (("A", (110, 780)), ("B", (790, 780)), ("C", (355, 145)), (label, (240, 700))):
        pen.text(at, text, "black", font, anchor="mm")
    reading = derender.read(picture.reduce(2), kind="geometry")
    assert [problem.code for problem in reading.problems] == codes


def facts_of(lines, texts=(), heads=()):
    """Of a figure that is drawn at twice its size. `heads` are filled polygons."""
    picture = Image.new("RGB", (900, 900), "white")
    pen, font = ImageDraw.Draw(picture), load_font(56)
    for line in lines:
        pen.line(line, "black", 4)
    for head in heads:
        pen.polygon(head, "black")
    for text, at in texts:
        pen.text(at, text, "black", font, anchor="mm")
    return [fact.form for fact in derender.read(picture.reduce(2), kind="geometry").structure.facts]


@pytest.mark.parametrize(("text", "at"), [("13.", (380, 370)), ("13", (330, 330))])
def test_a_number_that_stands_apart_is_no_length_at_any_scale(text, at):
    texts = (text, at), ("8", (450, 800)), ("A", (110, 780)), ("B", (790, 780)), ("C", (750, 140))
    facts = facts_of([[(150, 750), (750, 750), (750, 190), (150, 750)]], texts)
    assert [form[-2:] for form in facts] == ["8)"]


def test_a_name_and_the_length_beside_it_are_not_one_name():
    texts = ("G2", (620, 705)), ("A", (110, 780)), ("B", (790, 780)), ("C", (400, 140))
    (fact,) = facts_of([[(150, 750), (750, 750), (400, 190), (150, 750)], [(590, 750), (590, 860)]], texts)
    assert fact in ("Equals(LengthOf(Line(G, B)), 2)", "Equals(LengthOf(Line(B, G)), 2)")
