import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import derender

COMMAND = str(Path(sys.executable).with_name("derender"))


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir() if "derender" not in path.name)


def test_text_is_the_default(cli):
    done = cli("read a.png")
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.startswith("a.png: shapes, checked, 100% of the ink explained, 80 x 60 px\n")
    assert "square" in done.stdout


def test_json_is_one_reading_or_an_array(cli):
    assert json.loads(cli("read a.png -f json").stdout)["source"] == "a.png"
    assert [reading["source"] for reading in json.loads(cli("read . -f json -j 1").stdout)] == ["a.png", "b.png"]


def test_bad_files_get_a_line_each_and_the_rest_go_on(cli):
    Path("empty.png").touch()
    Path("cut.png").write_bytes(Path("a.png").read_bytes()[:90])
    done = cli("read gone.png empty.png cut.png a.png --format jsonl --jobs 1 --strict")
    assert done.exit_code == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()[:-1]] == ["gone.png", "empty.png", "cut.png"]
    assert done.stderr.endswith("4 readings of 4 files: 1 checked shapes, 3 failed.\n")
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["failed"] * 3 + ["checked"]


def test_strict_and_doubts_that_a_format_cannot_hold(cli):
    Image.open("a.png").save("moving.gif", save_all=True, append_images=[Image.open("b.png")])
    assert [cli(f"read {words}").exit_code for words in ("a.png --strict", "moving.gif", "moving.gif --strict")] == [
        0,
        0,
        3,
    ]
    assert "partial: The picture is animated" in cli("read moving.gif -f svg").stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("a.png --as poem", "The kinds are"),
        ("a.png -f doc", "The formats are"),
        ("a.png -o a.doc", "names no format"),
        ("a.png b.png -f svg", "--output DIR/"),
        ("a.png -f svg -o ./a.png", "is an input"),
        (". -f json -o new/../b.png", "is a picture"),
        ("-f csv -o a.png b.png", "is a picture"),
        ("b.png -o a.png", "is a picture"),
        ("a.png --hints gone.json", "gone.json: No such file"),
        ("a.png --ocr-model gone.onnx", "No such OCR model"),
        ("a.png --jobs 0", "--jobs"),
        ("- -", "only once"),
    ],
)
def test_wrong_usage_does_nothing(cli, words, complaint):
    done = cli(f"read {words}")
    assert (done.exit_code, done.stdout, names(".")) == (2, "", ["a.png", "b.png"])
    assert complaint in done.stderr


def test_the_format_follows_the_ending(cli):
    assert cli("read a.png -o deep/a.SVG").stdout == ""
    assert Path("deep/a.SVG").read_text().startswith("<svg")


def test_a_failed_run_leaves_the_old_output(cli):
    Path("a.svg").write_text("old")
    assert (cli("read gone.png -o a.svg").exit_code, Path("a.svg").read_text()) == (1, "old")


def test_an_output_that_cannot_be_written_is_one_line(cli):
    done = cli("read a.png -o b.png/out.svg")
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert "Cannot write" in done.stderr


def test_pages_get_a_file_each(cli):
    Image.open("a.png").save("two.tif", save_all=True, append_images=[Image.open("b.png")])
    assert cli("read two.tif -f svg").exit_code == 2
    cli("read two.tif -f svg -o out/")
    assert names("out") == ["two-page-1.svg", "two-page-2.svg"]


def test_hints_and_debug(cli):
    Path("hints.json").write_text('{"crop": [10, 5, 70, 55]}')
    assert "cropped to (10, 5) to (70, 55)" in cli("read a.png --hints hints.json --debug stages").stdout
    assert len(names("stages/a")) > 1
    assert {Image.open(path).format for path in Path("stages/a").iterdir()} == {"PNG"}


def test_version(cli):
    assert cli("--version").stdout == f"derender {derender.__version__}\n"


def test_a_pool_gives_the_same_bytes_as_one_job_and_takes_standard_input(cli):
    words, piped = "read b.png gone.png - a.png -f jsonl -j", Path("a.png").read_bytes()
    pooled = subprocess.run([COMMAND, *words.split(), "2"], input=piped, capture_output=True)
    assert (pooled.returncode, pooled.stdout) == (1, cli(f"{words} 1", input=piped).stdout_bytes)
    assert [json.loads(line)["source"] for line in pooled.stdout.splitlines()] == ["b.png", "gone.png", "-", "a.png"]


def after(code):
    """The modules that a fresh process has loaded after `code`, and its threads (1 where the system does not tell)."""
    report = "print(json.dumps([list(sys.modules), len(glob.glob('/proc/self/task/*')) or 1]))"
    script = f"import atexit, glob, json, sys\natexit.register(lambda: {report})\n{code}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    modules, threads = json.loads(done.stdout.splitlines()[-1])
    return set(modules), threads


def test_importing_loads_nothing():
    modules, _ = after("import derender")
    assert {name for name in modules if name.startswith(("derender", "numpy", "pydantic"))} == {"derender"}


def test_a_plain_drawing_takes_one_thread_and_no_heavy_import(cli):
    modules, threads = after("from derender.apps.cli import main\nsys.argv[1:] = ['read', 'a.png', '-j', '1']\nmain()")
    assert "cv2" in modules
    assert not modules & {"rich", "scipy", "shapely", "onnxruntime", "concurrent.futures.process"}
    assert threads == 1
