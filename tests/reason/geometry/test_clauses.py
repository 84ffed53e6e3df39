"""Each kind of clause, in questions of our own."""

import cmath
import math

import pytest
from diagrams import diagram

from derender.reason.geometry.api import solve_diagram


def turned(place, degrees):
    return place * cmath.rect(1, math.radians(degrees))


RIGHT = diagram({"A": 0, "B": 400 + 300j, "C": 300j}, "AB BC AC", "AC|BC")
CUT = diagram({"A": 150, "B": 300j, "C": 400 + 300j, "D": 75 + 150j, "E": 275 + 150j}, "ADB AEC BC DE")
PRODUCED = diagram({"A": 150, "B": 300j, "C": 400 + 300j, "D": 600 + 300j}, "AB AC BCD")
BOX = diagram({"A": 0, "B": 400, "C": 400 + 300j, "D": 300j}, "AB BC CD AD")
TRAPEZOID = diagram({"A": 100, "B": 300, "C": 450 + 200j, "D": 200j}, "AB BC CD AD")
FOLDED = diagram(
    {"A": 0, "B": 400j, "C": 500 + 400j, "D": 500, "E": 500 + 250j, "F": 300 + 400j}, "AB BFC CED AD AE AF EF"
)
TURNED = diagram(
    {"A": 0, "B": 300, "C": turned(220, -30), "D": turned(300, -70), "E": turned(220, -100)}, "AB BC AC AD DE AE"
)
SLID = diagram(
    {"A": 100, "B": 200j, "C": 300 + 200j, "D": 220, "E": 120 + 200j, "F": 420 + 200j}, "AB AC DE DF BECF AD"
)
DISC = diagram({"O": 0, "A": 200, "B": turned(200, -60)}, "OA OB", "", "OAB")
ISOSCELES = diagram({"A": 150, "B": 400j, "C": 300 + 400j}, "AB BC AC")
RHOMBUS = diagram({"A": 0, "B": 200 - 150j, "C": 400, "D": 200 + 150j}, "AB BC CD AD")
INNER = diagram({"A": 150, "B": 300j, "C": 400 + 300j, "I": 170 + 190j}, "AB BC AC BI CI")
TWO_SQUARES = diagram({"A": 0, "B": 200, "C": 400, "D": 400 + 200j, "E": 200 + 200j, "F": 200j}, "ABC CD DEF AF BE")
CHORD = diagram({"O": 0, "A": -160 + 120j, "B": 160 + 120j, "C": 120j}, "ACB OC", "", "OAB")
INSCRIBED = diagram({"O": 0, "A": 200, "B": 200j, "C": -200, "D": -200j}, "AB BC CD AD", "", "OABCD")
SKETCHED = diagram({"A": 60, "B": 400 + 300j, "C": 300j}, "AB BC AC")  # its widest angle is 79°
HALF_SQUARE = diagram({"A": 0, "B": 300 + 300j, "C": 300j}, "AB BC AC")
TOUCHING = diagram({"A": 0, "T": 100, "B": 250, "P": 100j, "Q": 250 + 150j}, "AP BQ", "AP=2 BQ=3", "ATP BTQ")
TANGENTS = {"O": 0, "A": turned(100, 60), "B": turned(100, -60), "P": 200}, "PA PB"
DILATED = diagram({"O": 0, "A": 100, "B": 300, "C": -100j, "D": -300j, "E": 70 - 70j}, "OAB OCD OE AC BD", "OA=2 AB=4")

QUESTIONS = [
    (PRODUCED, "Extend BC to D. If ∠A = 50° and ∠B = 60°, find ∠ACD.", 110),
    (CUT, "D is the midpoint of AB. Through D draw DE ∥ BC, meeting AC at E. If BC = 10, find DE.", 5),
    (BOX, "In rectangle ABCD, AB = 8 and BC = 6. Connect AC. Find AC.", 10),
    (RIGHT, "The ratio of AC to BC is 3:4, and AB = 20. Find AC.", 12),
    (CUT, "∠A : ∠B : ∠C = 2 : 3 : 4. Find ∠C.", 80),
    (RIGHT, "∠A = 55°. Find the supplement of ∠B.", 145),
    (CUT, "∠B and ∠C are complementary. Find ∠A.", 90),
    (FOLDED, "Fold rectangle ABCD along AE so that D falls on F. If AB = 8 and BC = 10, find EC.", 3),
    (TURNED, "Rotate △ABC 70° about A to get △ADE. If ∠BAC = 30°, find ∠CAD.", 40),
    (SLID, "Translate △ABC by 2 to get △DEF. If BC = 5, find BF.", 7),
    (TRAPEZOID, "The upper base of the trapezoid is 4, its lower base is 9 and its height is 4. Find its area.", 26),
    (BOX, "A rectangular garden has a length of 4 m and a width of 300 cm. Find its area in square metres.", 12),
    (DISC, "The radius is 6 and ∠AOB = π/3 radians. Find the length of arc AB.", 2 * math.pi),
    (DISC, "OA = 6 and ∠AOB = 60°. Find the area of sector AOB.", 6 * math.pi),
    (RIGHT, "∠A = 60°. Find ∠B in radians.", math.pi / 6),
    # Points that the question constructs, and the figure lacks.
    (RIGHT, "AC = 6 and BC = 8. Let M be the midpoint of AB. Find CM.", 5),
    (RIGHT, "AC = 3 and BC = 4. Draw CH ⊥ AB at H. Find CH.", 2.4),
    (RIGHT, "AC = 3 and BC = 4. CH is an altitude of △ABC. Find AH.", 1.8),
    (RIGHT, "AC = 3 and BC = 4. The bisector of ∠CAB meets BC at D. Find CD.", 1.5),
    (RIGHT, "AC = 3 and BC = 4. Extend BC to D so that CD = BC, and connect AD. Find AD.", 5),
    (BOX, "In rectangle ABCD, AB = 8 and BC = 6. Connect AC and BD, and they meet at E. Find BE.", 5),
    (TRAPEZOID, "In trapezoid ABCD, AB = 4 and CD = 10. Let MN be the median of ABCD. Find MN.", 7),
    (CHORD, "Connect AO and extend it to meet the circle at E. If AB = 8 and OA = 5, find BE.", 6),
    # Parts that are named by their role.
    (RIGHT, "AC = 3 and BC = 4. Find the altitude drawn to the hypotenuse.", 2.4),
    (RIGHT, "AC = 3 and BC = 4. Find the altitude to side AB.", 2.4),
    (RIGHT, "The legs of the right triangle are 8 and 6. Find AC.", 6),
    (SKETCHED, "the legs of a right triangle are 6 and 8; find the altitude to the hypotenuse", 4.8),
    (RIGHT, "A right triangle has legs 5 and 12. Find the median to the hypotenuse.", 6.5),
    (HALF_SQUARE, "The triangle is a 45°-45°-90° triangle and AC = 3. Find AB.", 18**0.5),
    (RHOMBUS, "The diagonals of the rhombus are 6 and 8. Find its perimeter.", 20),
    (ISOSCELES, "In isosceles triangle ABC the vertex angle is 40°. Find a base angle.", 70),
    (CUT, "The angles of triangle ABC are in the ratio 2:3:4. Find the largest angle.", 80),
    (ISOSCELES, "AB = 2, BC = 4 and AC = 3. Find the longest side of △ABC.", 4),
    (TRAPEZOID, "In trapezoid ABCD, AB = 4 and CD = 10. Find the length of the median.", 7),
    (ISOSCELES, "The area of the triangle is 12 and its base is 6. Find its height.", 4),
    (INSCRIBED, "Square ABCD is inscribed in ⊙O. Find the measure of a central angle.", 90),
    (INNER, "In △ABC, BI and CI are angle bisectors and ∠A = 70°. Find ∠BIC.", 125),
    (DISC, "If r = 6 and ∠AOB = 60°, find AB.", 6),
    (DILATED, "Find the scale factor from A to B.", 3),
    # Ways of speaking.
    (CUT, "∠A = 2x, ∠B = 3x and ∠C = 4x. Find C.", 80),
    (CHORD, "The radius is 5. OC is perpendicular to chord AB, which is 8 cm long. Find OC.", 3),
    (PRODUCED, "∠ACB and ∠ACD form a linear pair, and ∠ACD = 2∠ACB. Find ∠ACB.", 60),
    (CUT, "∠A ≅ ∠B ≅ ∠C. Find ∠A.", 60),
    (RIGHT, "The length of the steel ramp AB is 5 m and BC = 4 m. What is the height AC of the loading dock?", 3),
    (RIGHT, "The slope of AB is 1:2 and AC = 5. Find BC.", 10),
    (TWO_SQUARES, "The figure is made up of two identical squares, and AF = 3. Find the area of the figure.", 18),
    (RIGHT, "The slope of AB is 30° and AC = 5. Find AB.", 10),
    (TWO_SQUARES, "There are two identical squares, and AF = 3. Find the perimeter of the rectangle.", 18),
    (CUT, "D and E are the midpoints of AB and AC. The area of △ADE is what fraction of the area of △ABC?", 0.25),
    (RIGHT, "Given right triangle ABC with hypotenuse AB, AC is equal to BC. Find ∠A.", 45),
]


@pytest.mark.parametrize(("figure", "question", "value"), QUESTIONS, ids=[row[1][:30] for row in QUESTIONS])
def test_a_question_is_understood_whole(figure, question, value):
    solution = solve_diagram(figure, question)
    assert (solution.value, solution.problems) == (pytest.approx(value), ())


@pytest.mark.parametrize(
    "question",
    [
        "AC = 3 and BC = 4. Find AB. How many such triangles are there?",
        "AC = 3 and BC = 4. The triangle is rolled into a cone. Find its area.",
        "AC = 3 and BC = 4. Which side is the longest?",
        "AC = 3 and BC = 4. Find the minimum length of AB.",
        "AC = 3 and BC = 4. Find the length of the shadow of AB.",
        "AC = 3 and BC = 4. Find the length of the curved path AB.",
        "AC = 3 and BC = 4. Find the square of AB.",
        "AC = 3 and BC = 4. Find the reciprocal of AB.",
        "AC = 3 and BC = 4. Find the area of two triangles.",
        "AC = 3 and BC = 4. Find the total area.",
        "AC = 3 and BC = 4. Find the total area of the triangles.",
        "AC = 3 and BC = 4. Find the area of the smaller triangle.",
        "AC = 3 and BC = 4. Find the area of a triangle with side AB.",
        "AC = 3 and BC = 4. Find the area outside triangle ABC.",
        "AC = 3 and BC = 4. Find the area of the square on AB.",
        "AC = 3 and BC = 4. Find the area of the triangle on a map with a scale of 1:100.",
        "AC = 3 and BC = 4. Find AB to BC.",
        "AC = 3 and BC = 4. Is AB = 5?",
        "AC = 3 and BC = 4. Do not find AB.",
        "AC = 3 and BC = 4. Find AB, in percent of BC.",
        "AC = 3 and BC = 4. If A moves up by 1, find AB.",
        "AC = 3 and BC = 4. Each metre costs 2 dollars. Find the cost of AB.",
        "AC = 3 and BC = 4. After a corner is cut off, find the area of the figure.",
    ],
)
def test_another_question_is_not_answered_in_its_place(question):
    assert solve_diagram(RIGHT, question).value is None


@pytest.mark.parametrize(
    "denial",
    [
        "Circles A and B are not tangent.",
        "The two circles don't touch each other.",
        "The circles have no point in common.",
        "The circles are 1 cm apart.",
        "T is not on AB.",
    ],
)
def test_a_question_that_denies_the_drawing_is_not_answered_as_drawn(denial):
    assert solve_diagram(TOUCHING, "The circles are not painted. Find AB.").value == 5
    assert solve_diagram(TOUCHING, f"{denial} Find AB.").value is None


def test_a_right_angle_is_not_guessed_in_a_triangle_that_has_no_plainly_widest_corner():
    assert solve_diagram(ISOSCELES, "In right triangle ABC, AB = 3 and BC = 4. Find AC.").value is None


def test_an_arc_of_over_half_a_turn_is_the_longer_one():
    solution = solve_diagram(diagram(*TANGENTS, "(AB=x (BA=250", "OAB"), "Find x.")
    assert (solution.value, solution.problems) == (110, ())
