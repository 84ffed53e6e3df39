"""What is tried when the theorems stall, and what withholds an answer."""

import pytest
from diagrams import diagram

from derender.reason.geometry.api import solve_diagram
from derender.reason.geometry.page import proof_page
from derender.scene.base import Problem

TRIANGLE = {"A": 0, "B": 400 + 300j, "C": 300j}, "AB BC AC"
CEVIANS = (
    {"A": 100, "B": 300j, "C": 400 + 300j, "D": 200 + 300j, "E": 150 + 150j, "F": 200 + 100j},
    "AB BDC AFC AED BEF",
)


def codes(solution):
    return [problem.code for problem in solution.problems]


def test_a_construction_is_a_step_and_is_drawn():
    question = "Find AF / FC."
    solution = solve_diagram(diagram(*CEVIANS, "BD=DC AE=ED"), question)
    assert (solution.exact, solution.method) == ("1/2", "theorems")
    assert "construction" in [step.theorem for step in solution.steps]
    assert solution.constructed
    assert 'stroke-dasharray="6 5"' in proof_page(solution, question)


def test_coordinates_solve_what_the_theorems_do_not_and_say_so():
    places = {"A": 0, "B": 300, "C": 300 + 300j, "D": 300j, "P": 92 + 54j}
    figure = diagram(places, "AB BC CD AD PA PB PC", "PA=1 PB=2 PC=3")
    solution = solve_diagram(figure, "ABCD is a square. Find angle APB.")
    assert solution.value == pytest.approx(135)
    assert (solution.method, solution.exact) == ("coordinates", "")
    assert "coordinates" in str(solution)


def test_coordinates_give_no_answer_that_the_facts_leave_free():
    assert solve_diagram(diagram(*CEVIANS, "BD=DC"), "Find AF / FC.").value is None


@pytest.mark.parametrize(
    ("facts", "exact"), [("<ABC=30 AB=2", "1"), ("<ABC=20 AB=2", ""), ("<ABC=30.000000000001 AB=2", "")]
)
def test_a_closed_form_is_given_only_if_it_is_exact(facts, exact):
    assert solve_diagram(diagram(*TRIANGLE, f"AC|BC {facts}"), "Find AC.").exact == exact


def test_a_doubtful_label_withholds_an_answer_that_its_rival_changes():
    figure, box = diagram(*TRIANGLE, "AC=3 BC=5 AC|BC"), (0, 0, 9, 9)
    doubtful = figure.facts[1].model_copy(update={"alternatives": ("Equals(LengthOf(Line(A, B)), 5)",), "box": box})
    figure = figure.model_copy(update={"facts": (figure.facts[0], doubtful, figure.facts[2])})
    doubts = [Problem(code="doubtful_label", message="It fits another side as well.", box=box)]
    solution = solve_diagram(figure, "Find the area of the triangle.", doubts=doubts)
    assert (solution.value, codes(solution)) == (None, ["rival_reading"])
    assert solve_diagram(figure, "Find AC.", doubts=doubts).value == 3


def test_a_letter_that_was_not_read_goes_to_the_only_point_that_fits():
    figure = diagram({"A": 0, "B": 400 + 300j, "Q": 300j}, "AB BQ AQ", "AQ|BQ")
    points = tuple(point.model_copy(update={"printed": point.name != "Q"}) for point in figure.points)
    solution = solve_diagram(figure.model_copy(update={"points": points}), "AC = 3 and BC = 4. Find AB.")
    assert (solution.value, codes(solution)) == (5, ["named_point"])


def test_a_point_that_the_question_constructs_is_drawn():
    solution = solve_diagram(diagram(*TRIANGLE, "AC|BC AC=3 BC=4"), "Draw CH ⊥ AB at H. Find CH.")
    assert [set(ends) for ends in solution.constructed] == [{"C", "H"}]


def test_a_dashed_line_with_a_length_is_a_height_and_that_is_reported():
    parts = {"A": 100, "B": 300j, "C": 400 + 300j, "H": 100 + 300j}, "AB AC BHC AH", "AH=3 BC=4"
    solution = solve_diagram(diagram(*parts, forms=["Dashed(A, H)"]), "Find the area of triangle ABC.")
    assert (solution.value, codes(solution)) == (6, ["assumed"])
    assert solve_diagram(diagram(*parts), "Find the area of triangle ABC.").value is None


def test_a_corner_is_square_by_its_look_only_if_the_question_says_so():
    places = {"A": 0, "B": 400, "C": 400 + 300j, "D": 200 + 300j, "E": 200 + 100j, "F": 100j}
    figure = diagram(places, "AB BC CD DE EF AF", "AB=4 BC=3 CD=2 AF=1")
    refused = solve_diagram(figure, "Find the area of the figure.")
    assert refused.value is None
    assert '"The figure is as drawn."' in refused.problems[0].message
    solution = solve_diagram(figure, "The figure is as drawn. Find the area of the figure.")
    assert (solution.value, codes(solution)) == (8, ["assumed"])


def test_circles_that_touch_have_their_centres_in_line_with_the_point():
    figure = diagram({"O": 0, "T": 200, "P": 300}, "", "", "OT PT")
    assert solve_diagram(figure, "The radius of circle O is 5 and the radius of circle P is 2. Find OP.").value == 7


def test_the_square_is_no_name_for_one_of_two_that_differ():
    places = {"A": 0, "B": 200, "C": 200 + 200j, "D": 200j, "E": 300, "F": 400, "G": 400 + 100j, "H": 300 + 100j}
    figure = diagram(places, "AB BC CD AD EF FG GH EH", "AB=4 EF=2")
    assert solve_diagram(figure, "Find the area of the square.").value is None
    assert solve_diagram(figure, "Find the area of the small square.").value == 4
