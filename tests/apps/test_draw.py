import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def pixels(source):
    return np.asarray(Image.open(source).convert("RGB"), int)


@pytest.fixture
def cli(cli):
    cli("read a.png -o a.json")
    return cli


@pytest.mark.parametrize("format", ["text", "json", "jsonl", "svg", "pvd"])
def test_a_saved_reading_gives_what_read_gives_without_the_picture(cli, format):
    direct = cli(f"read a.png -f {format}").stdout
    Path("a.png").unlink()
    assert cli(f"draw - -f {format}", input=Path("a.json").read_bytes()).stdout == direct


@pytest.mark.parametrize("saved", ["a.json", "a.pvd"])
def test_the_redraw_is_the_picture(cli, saved):
    cli(f"read a.png -o {saved}")
    assert cli(f"draw {saved} -o again.png").exit_code == 0
    assert np.abs(pixels("again.png") - pixels("a.png")).mean() < 0.5


def test_pvd_is_never_checked_and_needs_its_picture_named(cli):
    cli("read a.png -o a.pvd")
    assert "partial" in cli("draw a.pvd -f text").stdout
    assert "--picture" in cli("draw a.pvd --overlay -o o.png").stderr
    assert cli("draw a.pvd --difference --picture a.png -o o.png").exit_code == 0


def test_the_difference_shows_a_wrong_picture(cli):
    right = pixels(io.BytesIO(cli("draw a.json --difference").stdout_bytes))
    Image.new("RGB", (80, 60), "white").save("blank.png")
    wrong = pixels(io.BytesIO(cli("draw a.json --difference --picture blank.png").stdout_bytes))
    assert np.abs(right - wrong)[10:40, 20:50].mean() > 20


def test_the_picture_is_found_beside_the_reading(cli):
    Path("moved").mkdir()
    for name in ("a.png", "a.json"):
        shutil.move(name, "moved")
    assert cli("draw moved/a.json --overlay -o o.png").exit_code == 0
    assert not np.array_equal(pixels("o.png"), pixels("moved/a.png"))


def test_a_changed_picture_is_refused(cli):
    shutil.copy("b.png", "a.png")
    done = cli("draw a.json --overlay -o o.png")
    assert (done.exit_code, Path("o.png").exists()) == (1, False)
    assert "has changed" in done.stderr


def test_no_drawing_replaces_the_picture_or_the_reading(cli):
    before = Path("a.png").read_bytes()
    assert [cli(f"draw a.json -o {name}").exit_code for name in ("a.png", "a.json")] == [2, 2]
    assert cli("draw a.json --overlay -o ./ --overwrite").exit_code == 1
    assert Path("a.png").read_bytes() == before


def test_a_batch_is_drawn_past_its_failures(cli):
    Image.open("a.png").save("two.tif", save_all=True, append_images=[Image.open("b.png")])
    cli("read gone.png two.tif -j 1 -o all.jsonl")
    done = cli("draw all.jsonl --overlay -o out/")
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert sorted(path.name for path in Path("out").glob("*.png")) == ["two-page-1.png", "two-page-2.png"]


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"", "empty"), (b"hello", "no saved reading"), (b'{"version": 9}', "newer"), (b"\x89PNG\0\r", "not text")],
)
def test_a_bad_file_gets_one_line(cli, data, words):
    Path("bad").write_bytes(data)
    done = cli("draw bad")
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert words in done.stderr


def test_a_vast_canvas_is_refused(cli):
    Path("vast.json").write_text(Path("a.json").read_text().replace(" 80,", " 80000000,"))
    assert "64 megapixels" in cli("draw vast.json -o o.png").stderr
