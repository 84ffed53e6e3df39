import json
from pathlib import Path

from PIL import Image
from scripted import TABLE, bars, plotted

import derender


def test_the_exit_code_is_the_verdict(cli):
    cli("read a.png -o a.pvd")
    Path("table.csv").write_text("a,1\nb,2\n")
    Path("junk.csv").write_text("I cannot see a chart.")
    lines = [
        "a.png a.pvd",
        "b.png a.pvd",
        "a.png table.csv",
        "a.png junk.csv",
        "a.png gone.csv",
        "gone.png a.pvd",
        "- -",
    ]
    assert [cli(f"check {line}").exit_code for line in lines] == [0, 4, 3, 1, 1, 1, 2]


def test_a_piped_claim_is_judged_and_each_difference_has_its_place(cli):
    verdict = json.loads(cli("check b.png - -f json", input=cli("read a.png -f pvd").stdout).stdout)
    assert [(one["type"], one["element"], one["box"]) for one in verdict["differences"]] == [
        ("color", "[Square 1]", [20, 10, 50, 40])
    ]


def test_a_chart_is_read_and_held_against_a_table(cli):
    Path("bars.png").write_bytes(plotted())
    assert cli("check bars.png -", input=TABLE).exit_code == 0
    result = cli("check bars.png -", input=TABLE.replace("27", "72"))
    assert result.exit_code == 4
    assert "- line 3, [Bar Pears, North], (" in result.stdout


def test_a_table_may_be_saved_as_json_lines():
    claim = '{"year": 2019, "n": 45}\r\n\r\n{"year": 2020, "n": 50}\r\n{"year": 2021, "n": 70}\r\n'
    assert derender.check(bars({"n": (45, 50, 70)}), claim).verdict == "agrees"


def test_pages_picks_the_figure_of_a_document_or_of_its_saved_readings(cli):
    with Image.open("a.png") as first, Image.open("b.png") as second:
        first.save("both.tiff", save_all=True, append_images=[second])
    cli("read b.png -o b.pvd")
    cli("read both.tiff -o both.jsonl")
    for source in ("both.tiff", "both.jsonl"):
        assert [cli(f"check {source} b.pvd --pages {page}").exit_code for page in "1230"] == [4, 0, 1, 2]
        assert "--pages" in cli(f"check {source} b.pvd").stderr
