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
    ],
)
def test_another_question_is_not_answered_in_its_place(question):
    assert solve_diagram(RIGHT, question).value is None
