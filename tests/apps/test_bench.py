import json
import re
from pathlib import Path

import pytest
from PIL import Image

from derender.lab.bench.report import sum_up, to_markdown
from derender.lab.bench.run import Result

RED_SQUARE = {"objects": [{"name": "square", "color": [255, 0, 0], "box": [20, 10, 50, 40]}]}


def case(id, image="a.png", **fields):
    return {"version": 1, "id": id, "image": image, "kind": "shapes", "structure": RED_SQUARE} | fields


def label(*cases):
    Path("cases.jsonl").write_text("".join(json.dumps(one) + "\n" for one in cases))


def test_right_wrong_and_unread_cases_are_told_apart(cli):
    Image.open("a.png").save("a.bmp")
    Path("junk.png").write_text("junk")
    label(
        case("right", group="good"),
        case("bitmap", "a.bmp", group="good"),
        case("blue", "b.png", group="bad"),
        case("junk", "junk.png", group="bad"),
    )
    done = cli("bench . --format json")
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    rows = json.loads(done.stdout)["rows"]
    assert [(row["group"], row["scores"]["f1"], row["checked"], row["checked_wrong"]) for row in rows] == [
        ("bad", 0, 0.5, 1),
        ("good", 1, 1, 0),
        (None, 0.5, 0.75, pytest.approx(1 / 3)),
    ]
    assert all(row["cpu_ratio"] > 0 for row in rows)


def test_the_table_of_an_even_sample(cli):
    label(case("a1"), case("a2"), case("b1", "b.png"), case("b2", "b.png"))
    text = cli("bench . --limit 2 --name-kind").stdout
    assert re.search(r"\| all +\| 2 +\| 0.500 ", text)
    assert text.endswith("Worst: b1 (0.00, checked)\n")


def test_the_case_in_the_docs_is_valid(cli):
    page = (Path(__file__).parents[2] / "docs/bench.md").read_text(encoding="utf-8")
    label(json.loads(re.search(r'^\{"version": 1, "id".*', page, re.MULTILINE)[0]) | {"image": "a.png"})
    assert cli("bench .").exit_code == 0


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (case("one"), "used twice"),
        (case("two", "gone.png"), "No such picture"),
        (case("two", version=2), "newer derender"),
        (case("two", kind="poem"), "no kind"),
        (case("two", structure={"objects": [{"name": "circle"}]}), "structure.objects.0.box"),
    ],
)
def test_a_bad_case_is_named_by_its_line(cli, second, words):
    label(case("one"), second)
    done = cli("bench .")
    assert (done.exit_code, done.stdout) == (1, "")
    assert re.fullmatch(f"derender: cases.jsonl, line 2: .*{words}.*\n", done.stderr)


def test_several_kinds_get_a_table_of_how_they_were_told():
    def result(kind, read_as, status, score):
        facts = {"id": "a", "group": "", "problems": (), "cpu_s": 1, "peer": "", "peer_cpu_s": None, "peer_scores": {}}
        return Result(kind=kind, read_as=read_as, status=status, scores={"f1": score}, **facts)

    cases = [("chart", "chart", "checked", 1), ("chart", "shapes", "checked", 0), ("grid", None, "declined", 0)]
    lines = [" ".join(line.split()) for line in to_markdown(sum_up([result(*case) for case in cases])).splitlines()]
    assert any(line.startswith("| all | 3 | 0.333 | 0.667 | 1 of 2 |") for line in lines)
    assert {"| read as | chart | grid | shapes | declined |", "| chart | 1 | | 1 | |", "| grid | | | | 1 |"} <= set(
        lines
    )
