import math

import pytest
from diagrams import diagram
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import says

from derender import Model
from derender.kinds.geometry.formats.logic import read_logic, write_logic
from derender.reason.answer import worst
from derender.reason.geometry.api import solve_diagram
from derender.reason.geometry.choices import matching_choice
from derender.reason.geometry.page import proof_page
from derender.reason.geometry.steps import Logic
from derender.reason.geometry.surds import suggested

TRIANGLE = {"A": 0, "B": 400 + 300j, "C": 300j}, "AB BC AC"
CUT = {"A": 150, "B": 300j, "C": 400 + 300j, "D": 75 + 150j, "E": 275 + 150j}, "ADB AEC BC DE"
CIRCLE = {"O": 0, "A": -200, "B": 200, "C": 100 - 173j}, "AOB AC BC"
BOX = {"A": 0, "B": 400, "C": 400 + 300j, "D": 300j}, "AB BC CD AD"
SQUARE_AND_DISC = (
    {
        "A": 0,
        "B": 400,
        "C": 400 + 400j,
        "D": 400j,
        "O": 200 + 200j,
        "E": 200,
        "F": 400 + 200j,
        "G": 200 + 400j,
        "H": 200j,
    },
    "AEB BFC CGD DHA",
)
SHADED = "Shaded(Boundary(A, B, C, D), Boundary(Clockwise(O)))"

PROBLEMS = [
    (diagram(*TRIANGLE, "AC|BC AC=3 BC=4 AB=x"), "Find x.", "5"),
    (diagram(*TRIANGLE, "AC|BC AC=x BC=x+1 AB=x+2"), "Solve for x", "3"),
    (diagram(*TRIANGLE, "AC|BC <ABC=30 AB=14"), r"What is the length of $\overline{BC}$?", "7√3"),
    (diagram(*TRIANGLE), "In right triangle ABC, ∠C = 90°, AB = 5 cm and AC = 3 cm. Find tan B.", "3/4"),
    (diagram(*TRIANGLE), r"If m \angle A = 2x + 10, m \angle B = x and AC \perp BC, find m \angle B.", "80/3"),
    (diagram(*CUT, "DE/BC AD=2 DB=3 BC=6"), "the length of DE is ( )", "12/5"),
    (diagram(*CUT), "D and E are the midpoints of AB and AC respectively. If DE = 4½, find BC.", "9"),
    (diagram(*CUT), "DE ∥ BC, AD:DB = 1:2 and the area of △ADE is 2. Find the area of △ABC.", "18"),
    (diagram(*CIRCLE, "", "OABC"), r"In \odot O, m \angle A = 30. Find m \widehat{AC}.", "120"),
    (diagram(*CIRCLE, "AC=8 BC=6", "OABC"), "Find the exact circumference of the circle.", "10π"),
    (diagram(*BOX), "Rectangle ABCD has a perimeter of 14 and AB is longer than BC by 1. Find AC.", "5"),
    (diagram(*BOX, "AB=3x-1 CD=x+7"), "Find x so that the quadrilateral is a parallelogram.", "4"),
    (
        diagram(*SQUARE_AND_DISC, "AB=8", "OEFGH", [SHADED]),
        "ABCD is a square. Find the area of the shaded region.",
        "64 - 16π",
    ),
]


@pytest.mark.parametrize(("figure", "question", "exact"), PROBLEMS, ids=[row[1][:30] for row in PROBLEMS])
def test_a_problem_is_solved_and_every_step_passes_the_checker(figure, question, exact):
    solution = solve_diagram(read_logic(write_logic(figure)), question)
    assert (solution.exact, solution.problems) == (exact, ())
    logic = Logic(figure, question)
    for number, step in enumerate(solution.steps, 1):
        assert all(earlier < number for earlier in step.because)
        assert {check.status for check in logic.check(step.text)} == {"passed"}, step.text


def codes(solution):
    return [problem.code for problem in solution.problems]


def test_a_proof_holds_only_what_it_needs():
    solution = solve_diagram(diagram(*CUT, "AD=2 DB=3 BC=6 <ABC=63"), "Find AB.")
    assert [step.theorem for step in solution.steps] == ["given", "given", "segment addition", "algebra"]


def test_the_drawing_is_never_measured():
    solution = solve_diagram(diagram(*TRIANGLE, "AC=3 BC=4"), "Find AB.")
    assert (solution.value, codes(solution)) == (None, ["not_proved"])


def test_a_figure_that_is_not_to_scale_is_solved_by_its_labels():
    figure = diagram({"A": 200, "B": 346j, "C": 400 + 346j}, "AB BC AC", "<ABC=20 <ACB=30")
    assert solve_diagram(figure, "Find angle A.").value == 130


def test_facts_that_clash_give_no_answer_and_are_named():
    solution = solve_diagram(diagram(*TRIANGLE, "AC|BC AC=3 BC=4 AB=9"), "Find the perimeter of the triangle.")
    assert (solution.value, codes(solution)) == (None, ["clash"])
    assert "[Segment AB] = 9" in [step.text for step in solution.steps]


def test_a_runner_up_is_taken_where_the_first_reading_clashes():
    figure = diagram(*CUT, "AD=7 AB=5 DE/BC BC=10")
    first = figure.facts[0].model_copy(update={"alternatives": ("Equals(LengthOf(Line(A, D)), 2)",)})
    solution = solve_diagram(figure.model_copy(update={"facts": (first, *figure.facts[1:])}), "Find DE.")
    assert (solution.value, codes(solution)) == (4, ["reread_label"])


def test_two_possible_roots_give_no_answer():
    assert solve_diagram(diagram(*BOX, "AB=x^2 CD=5x-6"), "ABCD is a rectangle. Find x.").value is None


def test_a_clause_that_is_not_understood_is_reported():
    solution = solve_diagram(diagram(*TRIANGLE, "AC|BC AC=3 BC=4"), "A ladder leans on a wall. Find AB.")
    assert (solution.value, codes(solution)) == (5, ["unread_clause"])


def test_an_expression_in_a_second_unit_gives_no_answer():
    solution = solve_diagram(diagram(*TRIANGLE, "AC|BC"), "AC = 3 m, x = 1 and BC = (x + 3) cm. Find AB.")
    assert (solution.value, codes(solution)) == (None, ["mixed_units"])


def test_rounding_and_the_given_pi():
    figure = diagram(*CIRCLE, "AB=5", "OABC")
    assert solve_diagram(figure, "Find the area of circle O. Round to the nearest tenth.").answer == "19.6"
    assert solve_diagram(figure, "Find the circumference of the circle. (Use π = 3.14)").value == 15.7


def test_a_model_may_restate_a_clause_but_not_bring_numbers(server):
    forms = ["Equals(LengthOf(Line(A, C)), 3)", "Equals(LengthOf(Line(B, C)), 4)", "Equals(LengthOf(Line(A, B)), 6)"]
    server.script = [says("\n".join([*forms, "__import__('os')", "Find(LengthOf(Line(A, B)))"]))]
    question = "A post of 3 stands at C, and its shadow of 4 falls on B. How far is its top from B?"
    solution = solve_diagram(diagram(*TRIANGLE, "AC|BC"), question, model=Model("m", base_url=server.url))
    assert solution.value == 5
    assert "model_facts" in codes(solution)


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("So [Segment AB] = √(3² + 4²) = 5.", "passed"),
        ("[Angle BAC] + [Angle ABC] = 90°", "passed"),
        ("By Pythagoras, [Segment AB] = 7.", "failed"),
        ("[Segment AB] = [Segment AZ]", "failed"),
        ("[Segment AB] = 2x", "unverified"),
        ("sin [Angle ABC] = [Segment AC] / [Segment AB] = 0.6", "passed"),
        (r"\tan([Angle ABC]) = 4/3", "failed"),
    ],
)
def test_a_models_step_is_judged_by_the_theorems(step, status):
    checks = Logic(diagram(*TRIANGLE, "AC|BC AC=3 BC=4"), "Find AB.").check(step)
    assert {check.status for check in checks} == {status}


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("[Segment AB] = √(3² + 4²) = 7", "failed"),
        ("[Segment AC] = 3, so 3 + 3 = 7.", "failed"),
        ("[Segment AC] = 3, so 3 + 3 = 6.", "passed"),
        ("[Segment AC] = 3 and [Segment AB] is 9.", "failed"),
        ("By step 1, [Angle ACB] is 90 degrees.", "passed"),
        ("[Segment AC] = 3, and AB + 1 = 9", "unverified"),
        ("[Segment AC] = 3, and the sum of [Segment AC] and [Segment AB] is 8.", "unverified"),
        ("[Angle ABC] + [Angle BAC] + [Angle ACB] = 179", "failed"),
        ("[Angle ABC] ≈ 37°", "passed"),
        ("[Segment AC] ⊥ [Segment BC]", "passed"),
        ("[Segment AC] is perpendicular to [Segment AB].", "failed"),
        ("[Segment AC] bisects [Segment AB].", "unverified"),
    ],
)
def test_one_true_equation_does_not_vouch_for_the_rest_of_a_step(step, status):
    checks = Logic(diagram(*TRIANGLE, "AC|BC AC=3 BC=4"), "Find AB.").check(step)
    assert worst(*(check.status for check in checks)) == status


@pytest.mark.parametrize(
    ("rounding", "answer"),
    [("to the nearest tenths", "14.1"), ("correct to 3 significant figures", "14.1"), ("to 1 s.f.", "10")],
)
def test_an_answer_is_rounded_as_asked(rounding, answer):
    assert solve_diagram(diagram(*TRIANGLE, "AC|BC AC=10 BC=10"), f"Find AB {rounding}").answer == answer


@pytest.mark.parametrize(
    ("question", "value"),
    [("Find AB and AC.", None), ("Find the total length of AB and AC.", 8), ("Find three times AB.", 15)],
)
def test_no_part_of_a_goal_is_dropped(question, value):
    assert solve_diagram(diagram(*TRIANGLE, "AC|BC AC=3 BC=4"), question).value == value


def test_a_sum_on_the_answer_that_is_not_understood_withholds_it():
    assert solve_diagram(diagram(*TRIANGLE, "AC|BC AC=3 BC=4"), "Find AB. Then add 5.").value is None


@pytest.mark.parametrize(
    ("value", "form"),
    [
        (0.75, "3/4"),
        (-3, "-3"),
        (math.sqrt(75) / 2, "5√3/2"),
        (math.pi / 6, "π/6"),
        (6 * math.pi - 9 * 3**0.5, "6π - 9√3"),
        (math.sin(0.4), ""),
    ],
)
def test_exact_forms(value, form):
    assert str(suggested(value) or "") == form


def test_choices_only_pick():
    assert matching_choice(50**0.5, ["A. 5", r"B. 5\sqrt{2}", "C. 7 cm"]) == r"B. 5\sqrt{2}"
    assert matching_choice(7.07, ["5", "10"]) is None


def test_the_page_lights_each_step_and_keeps_the_question_as_text():
    question = "Find AB. <script>alert(1)</script>"
    solution = solve_diagram(diagram(*TRIANGLE, "AC|BC AC=3 BC=4"), question)
    page = proof_page(solution, question)
    assert "<script" not in page
    assert [item.count('class="lit') > 0 for item in page.split("<li ")[1:]] == [True] * len(solution.steps)


WORDS = "Find AB BC ABC DE x 2 9^9 0 / √ ( ) = + ∠ △ ⊙ A O area of is and , . "
WORDS += "midpoint bisects parallel sin tangent arc the circle : shaded"


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9))
def test_any_question_gets_an_answer_with_a_proof_or_a_reason(words):
    solution = solve_diagram(diagram(*CUT, "AD=2 DB=3"), " ".join(words))
    assert solution.problems if solution.value is None else solution.steps


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("AC = 1,5 and BC = 2. Find AB.", "5/2 = 2.5"),
        ("AC = 1 1/2, BC = 2. Find AB.", "5/2 = 2.5"),
        ("AC is 2 less than BC, and BC = 8. Find AB.", "10"),
        ("AC = 126.44. Find AC to the nearest ten.", "130"),
        ("AC = 126.44. Find AC to the nearest 100.", "100"),
        ("AC = 126.44. Find AC to the nearest 0.1.", "126.4"),
        ("AC = 126.44. Find AC correct to 1 d.p.", "126.4"),
        ("AC = 126.44. Find AC to the nearest half.", ""),
        ("AC = 3 yd and BC = 4 yards. Find AB.", "5"),
        ("AC = 3 ft and BC = 48 inches. Find AB.", "5"),
        ("∠A = π/6. Find ∠B.", "π/3 ≈ 1.0472"),
        ("AC = 3 and BC = 4. If AC is doubled, find AB.", ""),
    ],
)
def test_a_question_is_taken_as_it_is_meant_or_not_at_all(question, answer):
    assert solve_diagram(diagram(*TRIANGLE, "AC|BC"), question).answer == answer


def test_a_question_in_another_unit_than_the_figures_is_converted():
    figure = read_logic(write_logic(diagram(*TRIANGLE, "AC|BC AC=3").model_copy(update={"unit": "cm"})))
    solution = solve_diagram(figure, "BC = 4 cm. Find AB.")
    assert (solution.value, str(solution).splitlines()[-1]) == (5, "Unit: cm")
    solution = solve_diagram(figure, "BC = 40 mm. Find AB in millimetres.")
    assert (solution.value, solution.unit) == (50, "mm")
