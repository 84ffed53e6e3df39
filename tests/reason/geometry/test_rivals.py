"""Which reading of the labels an answer comes from, and when there is none."""

import pytest
from diagrams import diagram

from derender.reason.geometry.api import solve_diagram
from derender.scene.base import Problem

RIGHT = {"A": 0, "B": 400 + 300j, "C": 300j}, "AB BC AC"
SLANTED = {"A": 0, "B": 400, "C": 100 - 173j}, "AB BC AC"  # its angles are 60°, 30° and 90°
BOX = (0, 0, 9, 9)


def codes(solution):
    return [problem.code for problem in solution.problems]


def with_facts(figure, **fields):
    """With these fields in its first fact, and the origin in all."""
    facts = [fact.model_copy(update={"origin": fields.get("origin", "picture")}) for fact in figure.facts]
    return figure.model_copy(update={"facts": (facts[0].model_copy(update=fields), *facts[1:])})


def test_a_rival_that_suits_the_drawing_far_worse_does_not_withhold():
    figure = diagram(*RIGHT, "AB=10 AC=6 AC|BC")
    figure = with_facts(figure, alternatives=("Equals(LengthOf(Line(B, C)), 10)",), box=BOX)
    solution = solve_diagram(figure, "Find BC.", doubts=[Problem(code="doubtful_label", message="", box=BOX)])
    assert solution.value == 8


def test_a_label_whose_text_did_not_verify_withholds_only_what_rests_on_it():
    figure = with_facts(diagram(*RIGHT, "AC=3 BC=4 AC|BC"), box=BOX)
    doubts = [Problem(code="wrong_text", message="", box=BOX)]
    assert codes(solve_diagram(figure, "Find AB.", doubts=doubts)) == ["rival_reading"]
    assert solve_diagram(figure, "Find BC.", doubts=doubts).value == 4


def test_an_angle_that_has_lost_a_digit_gives_no_answer():
    solution = solve_diagram(with_facts(diagram(*SLANTED, "<BAC=6 <ABC=30")), "Find angle C.")
    assert (solution.value, codes(solution)) == (None, ["clash"])


@pytest.mark.parametrize(("origin", "value", "problems"), [("model", 10, ["reread_label"]), ("user", 300**0.5, [])])
def test_another_programs_angle_is_moved_to_where_it_is_drawn_and_a_users_is_not(origin, value, problems):
    solution = solve_diagram(with_facts(diagram(*SLANTED, "<BAC=30 AC|BC AB=20"), origin=origin), "Find AC.")
    assert (solution.value, codes(solution)) == (pytest.approx(value), problems)


def test_no_label_is_set_aside_if_setting_aside_another_changes_the_answer():
    figure = with_facts(diagram(*SLANTED, "<BAC=60 <ABC=30 <ACB=70"))
    assert codes(solve_diagram(figure, "Find angle A.")) == ["clash"]


def test_lengths_and_angles_that_disagree_by_trigonometry_do_not_stop_a_proof_without_it():
    solution = solve_diagram(with_facts(diagram(*RIGHT, "AC=3 BC=4 <ABC=33 AC|BC")), "Find AB.")
    assert (solution.value, codes(solution)) == (5, ["loose_labels"])


@pytest.mark.parametrize("facts", ["AC=1 BC=10 AB=13", "AC=8 BC=4 <ABC=37 AC|BC"])
def test_a_misread_length_is_not_passed_as_loose(facts):
    figure = with_facts(diagram(*RIGHT, facts))
    assert solve_diagram(figure, "Find the perimeter of the triangle.").value is None


@pytest.mark.parametrize(
    ("facts", "question", "value"),
    [("AC=BC AC=4", "Find BC.", 4), ("AB|AC <ABC=30", "Find angle C.", 60)],
)
def test_a_mark_that_the_drawing_belies_proves_nothing_unless_it_is_the_users(facts, question, value):
    figure = diagram(*SLANTED, facts)
    assert solve_diagram(figure, question).value == value
    assert solve_diagram(with_facts(figure, origin="model"), question).value is None


def test_a_label_is_not_set_aside_if_the_one_that_the_answer_needs_may_be_at_fault():
    solution = solve_diagram(with_facts(diagram(*SLANTED, "<BAC=x <CAB=y <ABC=30 AC|BC")), "Find x.")
    assert (solution.value, codes(solution)) == (None, ["clash"])


def test_an_answer_stands_that_needs_none_of_the_angles_which_the_drawing_belies():
    figure = with_facts(diagram(*RIGHT, "AC=3 BC=4 AC|BC <ABC=85"))
    solution = solve_diagram(figure, "Find AB.")
    assert (solution.value, codes(solution)) == (5, ["reread_label"])
