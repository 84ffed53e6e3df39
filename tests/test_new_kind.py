"""The kind in examples/new_kind, added to a copy of the package as docs/architecture.md says."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import derender

PACKAGE = Path(derender.__file__).parent
ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")

# One process runs every command, since starting Python is most of the cost of each.
DRIVER = """
import contextlib, json, sys
from PIL import Image
import derender
from derender.apps.cli.app import app
from derender.lab.__main__ import main
from derender.pipeline.schema import schemas, stub
from derender.reason.board import Board, Exhibit
from derender.reason.tools.table import TOOLS

for line in sys.argv[1:]:
    print("$", line, flush=True)
    with contextlib.suppress(SystemExit):
        main(line.split()[3:]) if line.startswith("python") else app(line.split()[1:])

with open("hints.json", "w") as file:
    json.dump({"progress": {"total": 8}, "crop": [5, 5, 340, 60]}, file)
hinted = derender.read("cases/bar-0.png", hints="hints.json")
board = Board([Exhibit(hinted, None)])
notched = Image.open("cases/bar-0.png")
notched.paste("white", (197, 20, 320, 28))
facts = {
    "hinted": [hinted.structure.value, [round(side) for side in hinted.structure.box]],
    "loads": derender.Reading.load("bar.json") == derender.read("cases/bar-0.png"),
    "tool": [tool.call(board, {}).text for tool in TOOLS if tool.kinds and tool.serves(board)],
    "uneven": [(uneven := derender.read(notched)).kind, uneven.status],
    "published": [*("Progress" in text for text in schemas().values()), "progress: ProgressHints" in stub()],
}
with open("facts.json", "w") as file:
    json.dump(facts, file)
"""


def linked(source, target, opened):
    """A copy made of links, in which only the `opened` folders can be written to."""
    target.mkdir()
    for entry in source.iterdir():
        if entry.name in opened:
            linked(entry, target / entry.name, opened)
        elif entry.name != "__pycache__":
            (target / entry.name).symlink_to(entry)


def add_kind(package):
    shutil.copytree(ROOT / "examples/new_kind", package, dirs_exist_ok=True)
    listed = (registry := package / "kinds/registry.py").read_text(encoding="utf-8")
    registry.unlink()
    registry.write_text(listed.replace('    "shapes",\n', '    "shapes",\n    "progress",\n'), encoding="utf-8")


def test_a_folder_a_generator_and_one_line_make_a_kind(tmp_path):
    linked(PACKAGE, tmp_path / "derender", ("kinds", "lab", "generate"))
    add_kind(tmp_path / "derender")
    shown = re.search(r"^```shell-session\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1]
    bench = "derender bench cases --no-peer -f json"
    command = [sys.executable, "-c", DRIVER, *re.findall(r"^\$ (.*)", shown, re.MULTILINE), bench]
    settings = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    printed, report = done.stdout.split(f"$ {bench}\n")
    assert printed == shown
    scores = [(case["read_as"], case["status"], case["scores"]) for case in json.loads(report)["cases"]]
    assert scores == [("progress", "checked", {"right": 1})] * 3
    assert json.loads((tmp_path / "facts.json").read_text()) == {
        "hinted": [5, [20, 20, 320, 40]],
        "loads": True,
        "tool": ["3 remain."],
        "uneven": ["progress", "partial"],
        "published": [True, True, True],
    }
