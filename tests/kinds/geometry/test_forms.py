import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import derender
from derender.draw.render import render_svg
from derender.kinds.geometry.compare import compare_diagrams
from derender.kinds.geometry.formats.logic import read_logic, write_logic
from derender.kinds.geometry.wording import value_of
from derender.lab.generate.geometry import FAMILIES, generate


@pytest.mark.parametrize("family", FAMILIES)
def test_logic_forms_load_back(family):
    truth = generate(0, "tiny", family).truth
    named = truth.model_copy(update={"points": tuple(p.model_copy(update={"printed": True}) for p in truth.points)})
    assert compare_diagrams(named, read_logic(write_logic(truth)))["exact"] == 1


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("nothing", "states nothing"),
        ("Equals(x, 5", "no logic form"),
        ("Point(A, 1)", "wrong arguments"),
        ("Line(A, B)", "point A has no place"),
        ("# derender geometry 2", "later release"),
    ],
)
def test_broken_forms_name_their_fault(text, fault):
    with pytest.raises(ValueError, match=fault):
        read_logic(text)


WORDS = (
    "Point( Line( Circle( Shaded( Boundary( Clockwise( Named( Drawn( Arc( Dashed( Equals( A B O x 5 -1 0 , , , ) ) )"
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=10))
def test_any_form_loads_and_is_written_again_or_is_refused(words):
    try:
        diagram = read_logic("Point(A, 0, 0)\nPoint(B, 9, 9)\nPoint(O, 5, 0)\n" + " ".join(words))
    except ValueError:
        return
    assert write_logic(read_logic(write_logic(diagram))) == write_logic(diagram)


@pytest.mark.parametrize(
    ("label", "algebra", "degrees", "unit"),
    [
        ("(5x + 21)°", "5x+21", True, ""),
        ("4cm", "4", False, "cm"),
        ("3√2", r"3\sqrt{2}", False, ""),
        ("1O.5", "10.5", False, ""),
    ],
)
def test_labels(label, algebra, degrees, unit):
    value = value_of(label)
    assert (value.algebra, value.degrees, value.unit) == (algebra, degrees, unit)


@pytest.fixture(scope="module")
def reading():
    return derender.read(generate(3, "colour", "bisector").png)


def test_a_diagram_agrees_with_its_own_forms(reading):
    assert derender.check(reading, reading.to("logic")).verdict == "agrees"


@pytest.mark.parametrize(
    "mutate",
    [
        lambda forms: forms.replace(", 12)", ", 17)"),
        lambda forms: forms.translate(str.maketrans("QS", "SQ")),
        lambda forms: forms[: forms.rindex("Equals")],
        lambda forms: forms.replace("\nLine(Q, S)", "").replace("\nLine(S, Q)", ""),
    ],
    ids=["a digit", "two names", "a mark", "a line"],
)
def test_a_changed_diagram_differs(reading, mutate):
    assert derender.check(reading, mutate(reading.to("logic"))).verdict == "differs"


def test_the_svg_is_read_back_as_the_same_diagram(reading):
    again = derender.read(render_svg(reading.to("svg"), reading.size), kind="geometry")
    assert compare_diagrams(reading.structure, again.structure)["f1"] == 1


def test_numbered_circles_are_about_the_point_of_their_letter():
    points = "Point(O, 0, 0)\nPoint(A, 50, 0)\nPoint(B, 90, 0)\n"
    circles = read_logic(points + "PointLiesOnCircle(A, Circle(O0))\nPointLiesOnCircle(B, Circle(O1))").circles
    assert [(circle.center, circle.points) for circle in circles] == [("O", ("A",)), ("O", ("B",))]
