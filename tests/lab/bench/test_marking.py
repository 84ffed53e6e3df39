import json

import pytest

from derender.kinds.maze.structure import Maze
from derender.lab.bench.conditions import conditions_from
from derender.lab.bench.marking import answer_in, grid_in, mark
from derender.lab.bench.posing import wording
from derender.lab.cases import Case, Question

PLAIN = Case(id="a", image="a.png", extra={"seed": 1})
# Two ways lead from the top left to the bottom middle, and a wall is in the way of a third.
MAZE = Maze(
    rows=2, columns=3, walls=[((0, 1), (1, 1))], start=(0, 0), end=(1, 1), corners=[(0, 0), (3, 0), (3, 2), (0, 2)]
)


def marked(said, right, marking="exact", case=PLAIN, **more):
    return mark(case, Question(question="?", answer=right, marking=marking, **more), said)


@pytest.mark.parametrize(
    ("marking", "right", "said", "score"),
    [
        ("exact", "Light blue", "light  BLUE.", 1),
        ("exact", "blue", "light blue", 0),
        ("exact", "yes", "Yes, they touch.", 1),
        ("exact", "no", "True", 0),
        ("exact", "no", "Nothing is certain", None),
        ("exact", "yes", "yes or no", None),
        ("exact", "3", "{3}", 1),
        ("exact", "3", "There are three circles.", 1),
        ("exact", "3", "3.0", 1),
        ("exact", "3", "-3", 0),
        ("exact", "3", "13", 0),
        ("exact", "3", "2 or 3", None),
        ("exact", "3", "3-4", None),
        ("exact", "3", "several", None),
        ("exact", "1200", "$1,200", 1),
        ("exact", "3,4", "rows={3} columns={4}", 1),
        ("exact", "3,4", "(4, 3)", 0),
        ("exact", "[Chad, Mali]", "chad,mali", 1),
        ("exact", "10^-3", "10^3", 0),
        ("number", "2 \\sqrt { 3 }", "3.46", 1),
        ("number", "3.4641", "x = 2√3 cm", 1),
        ("number", "12.566", "4π", 1),
        ("number", "0.75", "\\frac{3}{4}", 1),
        ("number", "0.75", "3/0", None),
        ("number", "24", "24 cm²", 1),
        ("number", "100", "102", 0),
        ("relaxed", "100", "105", 1),
        ("relaxed", "100", "105.1", 0),
        ("relaxed", "-20", "−19.5", 1),
        ("relaxed", "0", "0.01", 0),
        ("relaxed", "2019", "2018", 0),
        ("relaxed", "2019", "In 2019", 1),
        ("relaxed", "4019", "4018", 1),
        ("relaxed", "45", "45%", 1),
        ("relaxed", "0.45", "45%", 1),
        ("relaxed", "0.45", "45", 0),
        ("relaxed", "1030000", "about $1.05 million", 1),
        ("relaxed", "1030000", "1.03k", 0),
        ("relaxed", "Spain", "spain", 1),
        ("relaxed", "18-29", "18-30", 0),
        ("anls", "Coca Cola", "coca cola", 1),
        ("anls", "abcd", "abcx", 0.75),
        ("anls", "abcd", "abxx", 0),
        ("path", "[[0, 0], [0, 1]]", "(0,0) -> (0,1)", 1),
        ("path", "[[0, 0], [0, 1]]", "(0, 0), (1, 0)", 0),
        ("grid", "[[1, 2], [3, 4]]", "12\n34", 1),
        ("grid", "[[1, 2], [3, 4]]", "[1 2 3 4]", 0),
        ("grid", "[[1, 2], [3, 4]]", "I do not know", None),
    ],
)
def test_each_rule(marking, right, said, score):
    assert marked(said, right, marking) == score


def test_the_best_of_several_right_answers_counts():
    assert marked("abcx", "zzzz", "anls", also=["abcd", "abyy"]) == 0.75


@pytest.mark.parametrize(
    ("said", "score"),
    [
        ("B", 1), ("(b)", 1), ("B. a red square", 1), ("Option B", 1), ("A red square", 1), ("It is a red square!", 1),
        ("A", 0), ("C: none", 0), ("E", None), ("A square", None), ("a circle or a red square", None),
        ("It is not a red square", None),
    ],
)  # fmt: skip
def test_a_choice_is_named_by_letter_or_text(said, score):
    assert marked(said, "a red square", choices=["a circle", "a red square", "none"]) == score


def test_a_choice_is_named_by_its_value():
    choices = ["5 cm", "15 cm", "5 \\sqrt { 2 }"]
    assert [marked(said, "15 cm", choices=choices) for said in ("15", "5", "5√2", "7")] == [1, 0, 0, None]


def test_yes_is_the_choice_true():
    assert [marked(said, "true", choices=["true", "false"]) for said in ("Yes.", "No, it is not", "Maybe")] == [
        1,
        0,
        None,
    ]


def test_choices_that_are_letters_get_none():
    question = Question(question="Which point?", answer="A", choices=["C", "A", "B"])
    assert "A. C" not in wording(question)
    assert [mark(PLAIN, question, said) for said in ("A", "B")] == [1, 0]


@pytest.mark.parametrize(
    ("said", "score"),
    [
        ("(0, 0), (1, 0), (1, 1)", 1),
        ("[[0,0],[0,1],[0,2],[1,2],[1,1]]", 1),
        ("(0, 0), (0, 1), (1, 1)", 0),
        ("(0, 0), (1, 1)", 0),
        ("(1, 0), (1, 1)", 0),
        ("(0, 0), (1, 0), (2, 0), (2, 1), (1, 1)", 0),
        ("There is no path", 0),
        ("down, right", None),
    ],
)
def test_any_way_through_the_maze_is_valid(said, score):
    case = Case(id="m", image="m.png", kind="maze", structure=MAZE)
    assert marked(said, "(0, 0) (1, 0) (1, 1)", "path", case) == score


@pytest.mark.parametrize(
    "text",
    [
        "Output:\n[1 2]\n[3 4]",
        "The input was\n[0 0]\n[0 0]\nso the 2 rows are\n[1 2] [3 4]\nas 1 moves.",
        "Input:\n0 0\n0 0\nOutput: [[1,2],[3,4]]",
        "```\n1, 2\r\n3, 4\r\n```",
        json.dumps([[1, 2], [3, 4]], indent=2),
    ],
)
def test_the_last_grid_is_found_in_any_usual_form(text):
    assert grid_in(text) == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Step 1: look.\nAnswer: 4.", "4"),
        ('So {"answer": "yes"}', "yes"),
        ('Thus:\n{"solution": [[0, 0], [0, 1]]}', "[[0, 0], [0, 1]]"),
        ("<think>a\nb</think>obtuse", "obtuse"),
        ("It could be 3.\nOr 4.", None),
        ("", None),
    ],
)
def test_the_answer_in_a_reply(reply, answer):
    assert answer_in(reply) == answer


@pytest.mark.parametrize("unit", ["1 ", "1,", " ", "\n", "[", "(1/", "1\n", "1 \n "])
def test_a_reply_that_repeats_itself_gets_no_marks(unit):
    for marking in ("exact", "relaxed", "grid"):
        assert not marked("[" + unit * 20_000 + "x", "7", marking)


def test_conditions_are_words_joined_by_plus():
    (one, other) = conditions_from(["Both+tools+multi+pvd+t0.5, solver", "solver"], puzzles=False)
    assert (one.given, one.tools, one.agents, one.form, one.temperature) == ("both", True, "multi", "pvd", 0.5)
    assert other.name == "solver"


@pytest.mark.parametrize(
    ("name", "puzzles", "words"),
    [
        ("image", False, "starts with one of"),
        ("both+tool", False, "no word of a condition"),
        ("both+single+multi", False, "contradicts"),
        ("picture+multi", False, "need the reading"),
        ("both+direct+tools", False, "no steps"),
        ("text", False, "ARC's puzzles"),
        ("svg", True, "a puzzle takes"),
    ],
)
def test_a_condition_that_cannot_be_run_is_refused(name, puzzles, words):
    with pytest.raises(ValueError, match=words):
        conditions_from([name], puzzles)
