"""Files as people and other programs save them."""

import json

import pytest
from fuzz.seeds import PROBLEM
from fuzz.specimens import MAZE, SPECIMENS
from fuzz.targets import EXAMPLES

import derender
from derender.lab.cases import load_cases
from derender.pipeline.parsing import parse
from derender.reason.geometry.batch import solve_file

GRID = parse("[[0, 1], [2, 0], [3, 3]]", "")[0].model_copy(update={"status": "checked", "problems": ()})


@pytest.mark.parametrize(
    "claim",
    [
        "0,1\n2,0\n,\n3,3\n",
        "sep=;\n0;1\n2;0\n3;3\n",
        "Puzzle 7,\n\n0,1\n2,0\n3,3\n",
        "0.0,1.0\n2.0,0.0\n3.0,3.0\n",
        "0.000e+00 1.000e+00\n2.000e+00 0.000e+00\n3.000e+00 3.000e+00\n",
        "[[0.0, 1.0], [2.0, 0.0], [3.0, 3.0]]",
    ],
    ids=["empty row", "separator line", "title", "pandas", "NumPy", "JSON"],
)
def test_a_grid_reads_like_a_clean_one(claim):
    assert derender.check(GRID, claim).matched == 6
    assert [one.claimed for one in derender.check(GRID, claim.replace("2", "4")).differences] == ["4"]


def test_a_fraction_is_no_cell_of_a_grid():
    assert derender.check(GRID, "0,1\n2.5,0\n3,3\n").verdict == "cannot_tell"


@pytest.mark.parametrize("text", [MAZE.replace("\n", "\r"), f"```\n{MAZE}```"], ids=["CR", "fence"])
def test_a_maze_is_not_taken_for_a_diagram_of_comments(text):
    assert parse(text, "")[0].structure == SPECIMENS["maze"][0].structure


def test_comments_alone_are_no_reading():
    with pytest.raises(derender.InputError, match="no logic forms"):
        parse("# notes\n", "")


def test_an_array_may_stand_for_lines(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([PROBLEM, PROBLEM]))
    assert [one.value for one in solve_file(tmp_path / "a.json", 1)] == [5, 5]
    cases = [{"id": id, "image": "a.json", "extra": {"seed": 1}} for id in "ab"]
    (tmp_path / "cases.jsonl").write_text(json.dumps(cases))
    assert [case.id for case in load_cases(tmp_path)] == ["a", "b"]


def test_the_first_reason_for_a_bad_claim_is_that_of_the_pictures_kind():
    with pytest.raises(derender.InputError, match=r"^The claim cannot be read as a scene, .*needs radius"):
        derender.check(SPECIMENS["shapes"][0], '[{"type": "circle", "color": [0, 0, 0]}]')


@pytest.mark.parametrize("form", ["{}Total,141.5,152.5\n", "Harvest,Tonnes,\n{}"], ids=["totals", "two header rows"])
def test_what_people_add_to_a_draft_is_not_looked_for_in_the_picture(form):
    draft = form.format("Fruit,2023,2024\nApples,44.5,53\nPears,28,37.5\nPlums,69,62\n")
    assert derender.read(EXAMPLES / "chart.png", draft=draft).problems == ()
