import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from derender.lab.cases import load_cases
from derender.lab.synth.folder import rows
from derender.lab.synth.recipe import RECIPES, load_recipe
from derender.lab.synth.run import Run


@pytest.fixture(autouse=True)
def _toy(monkeypatch):
    monkeypatch.setitem(RECIPES, "toy", "toy_recipe")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_set_opens_as_cases_and_as_rows(cli):
    done = cli("synth toy -n 30 -j 1 -o set --set test=0.3 --set validation=0.2")
    assert done.exit_code == 0 and "30 samples in set. Dropped: " in done.stderr
    cases = {case.id: case for case in load_cases(Path("set"))}
    found = {split: list(rows(Path("set"), split)) for split in ("train", "validation", "test")}
    assert len(cases) == sum(map(len, found.values())) == 30
    for row in (row for split in found.values() for row in split):
        shade = Image.open(row["image"]).getpixel((0, 0))
        assert row["structure"]["text"] == cases[row["id"]].structure.text == str(shade)
        assert [question["answer"] for question in row["questions"]] == [str(shade)] * (shade % 2)
        assert row["note"] == "odd\u2028é" * (shade % 2)


def test_the_bytes_depend_on_the_seed_and_not_on_the_jobs(cli):
    for name, flags in {"one": "-j 1", "two": "-j 2", "other": "-j 1 --seed 1"}.items():
        assert cli(f"synth toy -n 40 -o {name} {flags}").exit_code == 0
    assert contents("one") == contents("two")
    assert [row["structure"] for row in rows(Path("one"))] != [row["structure"] for row in rows(Path("other"))]


@pytest.mark.parametrize(
    "hurt", ["attempts.jsonl", "cases.jsonl", "train/metadata.jsonl", "train/000/toy-0-0000009.png"]
)
def test_a_run_that_lost_the_end_of_any_file_resumes_to_the_same_bytes(cli, hurt):
    cli("synth toy -n 30 -j 1 -o whole --set shades=40")
    cli("synth toy -n 20 -j 1 -o cut --set shades=40")
    data = Path("cut", hurt).read_bytes()
    Path("cut", hurt).write_bytes(data[: len(data) // 2])
    assert cli("synth toy -n 30 -j 1 -o cut --set shades=40 --resume").exit_code == 0
    assert contents("cut") == contents("whole")


def test_duplicates_are_dropped_until_the_recipe_runs_dry(cli):
    done = cli("synth toy -n 10 -j 1 -o set --set shades=3")
    assert done.exit_code == 1 and "100 attempts in a row were dropped" in done.stderr
    assert sorted(case.structure.text for case in load_cases(Path("set"))) == ["0", "1", "2"]


def test_an_attempt_that_crashes_is_replaced(cli):
    assert cli("synth toy -n 4 -j 2 -o set --set crash_at=1").exit_code == 0
    attempts = [json.loads(line) for line in Path("set/attempts.jsonl").read_text().splitlines()]
    assert attempts[1]["dropped"] == "crashed" and len(load_cases(Path("set"))) == 4


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("toy -o set", "--resume goes on with it"),
        ("toy -o set --resume --seed 1", "had seed 0, not 1"),
        ("toy -o set --resume --set words=a,b", "had words [], not ['a', 'b']"),
        ("toy -o .", "not an empty folder"),
        ("toy -o a.png", "not an empty folder"),
        ("toy", "--output"),
        ("toys -o new", "is no recipe"),
        ("toy -o new --set shade=1", "Its settings are: validation, test, shades"),
        ("toy -o new --set shades", "name=value"),
        ("toy -o new --set shades=x", "--set shades: Input should be a valid integer"),
        ("toy -o new --set test=0.6 --set validation=0.6", "more than 1"),
        ("toy -o new --model m", "uses no model"),
    ],
)
def test_wrong_usage_is_named_and_changes_nothing(cli, line, said):
    cli("synth toy -n 2 -j 1 -o set")
    before = contents(".")
    done = cli(f"synth {line}")
    assert (done.exit_code, contents(".")) == (2, before) and said in done.stderr


def test_two_runs_cannot_write_one_folder(cli):
    first = Run("toy", 0, load_recipe("toy").settings()).open(Path("set"), resume=False)
    assert "Another run" in cli("synth toy -j 1 -o set --resume").stderr
    first.close()


def test_a_set_of_a_newer_version_is_refused(cli):
    cli("synth toy -n 1 -o set")
    shutil.copytree("set", "new")
    Path("new/synth.json").write_text('{"version": 2}')
    assert "needs a newer derender" in cli("synth toy -o new --resume").stderr


def test_the_list_shows_a_recipes_settings(cli):
    assert "shades=200" in cli("synth toy --list").stdout


def test_a_recipe_that_works_through_a_folder_ends_with_it(cli):
    done = cli("synth altered -j 1 -o ../wide --set source=. --set stretch=1.5")
    assert done.exit_code == 0 and "2 samples" in done.stderr
    found = {row["original"]: Image.open(row["image"]).size for row in rows(Path("../wide"))}
    assert found == {"a.png": (120, 60), "b.png": (80, 90)}
    assert len(load_cases(Path("../wide"))) == 2


def test_a_set_that_is_older_than_a_setting_resumes_with_its_default(cli):
    cli("synth toy -n 2 -j 1 -o set")
    stored = json.loads(Path("set/synth.json").read_text())
    del stored["settings"]["shades"]
    Path("set/synth.json").write_text(json.dumps(stored))
    assert "had shades" in cli("synth toy -n 4 -j 1 -o set --resume --set shades=7").stderr
    assert "4 samples" in cli("synth toy -n 4 -j 1 -o set --resume").stderr


def test_the_small_set_of_shapes_is_narrow_and_flags_lie_over_it(cli):
    assert cli("synth pvd --preset small -n 6 -j 1 -o set --set types=circle --set test=0").exit_code == 0
    found = list(rows(Path("set")))
    assert {(Image.open(row["image"]).size, json.loads(row["pvd"])["style"]) for row in found} == {
        ((128, 128), "filled shape")
    }
    assert {row["group"] for row in found} == {"circle"}
    assert "choose types from" in cli("synth pvd --preset small -o bad --set types=grid").stderr
    assert "less than least_side" in cli("synth pvd -o bad --set most_side=200").stderr
    assert "no small preset" in cli("synth toy --preset small -o bad").stderr


def test_no_test_problem_of_the_small_set_has_the_numbers_of_a_train_problem(cli):
    cli("synth geometry --preset small -n 24 -j 1 -o set --set families=fine_angle --set test=0.5")
    train, test = ([row["questions"][0]["answer"] for row in rows(Path("set"), split)] for split in ("train", "test"))
    assert len(set(train)) < len(train) and test and not set(train) & set(test)


def test_the_small_set_of_boards_has_one_style_and_size(cli):
    cli("synth structvis --preset small -n 4 -j 1 -o set --set test=0")
    assert len({row["style"] for row in rows(Path("set"))}) == 1
    assert {Image.open(row["image"]).size for row in rows(Path("set"))} == {(128, 128)}
