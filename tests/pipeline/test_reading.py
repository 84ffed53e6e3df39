import json
from pathlib import Path

import pytest

from derender import Hints, InputError, Reading

STORED = Path(__file__).parents[1] / "released/v1/every-shape.json"


def changed(**fields):
    return json.dumps(json.loads(STORED.read_text(encoding="utf-8")) | fields)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_reading_loads_back_unchanged(name, tmp_path):
    reading = Reading.load(STORED)
    reading.save(tmp_path / name)
    assert Reading.load(tmp_path / name) == reading
    assert Reading.load(tmp_path / name).to("json") == reading.to("json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["[{0},{0}]", "{0}\r\n\r\n{0}\r\n"])
def test_files_as_people_save_them(form, encoding, tmp_path):
    (tmp_path / "a").write_bytes(form.format(changed()).encode(encoding))
    assert Reading.load_all(tmp_path / "a") == [Reading.load(STORED)] * 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (changed(version=99, novelty=1), "version 99, and needs a newer derender"),
        (changed(kind="hologram"), "'hologram' is no kind"),
        (changed(structure={"series": []}), "structure.series: no such field"),
        (changed(structure=None), "structure"),
        (changed(kind=None), "needs a kind"),
        (changed(scene={"shapes": [{"type": "circle", "center": [1, 2]}]}), "scene.shapes.0.circle.radius"),
        (changed()[:-20], "Not valid JSON at line 1"),
        (changed() * 2, "2 readings"),
        ("3", "JSON object"),
        ("[" * 100_000, "too deep"),
    ],
    ids=range(10),
)
def test_a_broken_reading_gets_one_line(text, words):
    with pytest.raises(InputError, match=words) as caught:
        Reading.from_json(text)
    assert "\n" not in str(caught.value)


def test_names_stay_text_in_a_notebook_and_a_terminal():
    reading = Reading.from_json(changed(source="<script>\x1b[2J\n.png"))
    assert "&lt;script&gt;" in reading._repr_html_()
    assert "<script>" not in reading._repr_html_()
    assert 'src="data:image/svg+xml' in reading._repr_html_()
    assert str(reading).startswith("<script>\\x1b[2J\\n.png: shapes")


def test_a_reading_is_not_saved_over_its_picture(tmp_path):
    (tmp_path / "a.png").write_bytes(b"picture")
    with pytest.raises(ValueError, match="is an input"):
        Reading.from_json(changed(source=str(tmp_path / "a.png"))).save(tmp_path / "a.png", "svg")
    assert (tmp_path / "a.png").read_bytes() == b"picture"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"version": 99}', "newer derender"),
        ('{"crop": [5, 5, 1, 9]}', "x0 < x1"),
        ('{"corp": [0, 0, 1, 1]}', "corp: no such field"),
        ('{"kind": "poem"}', "The kinds are: shapes"),
        ("crop: 1", "Not valid JSON"),
    ],
)
def test_bad_hints_name_the_file_and_the_cause(text, words, tmp_path):
    (tmp_path / "hints.json").write_text(text)
    with pytest.raises(InputError, match=rf"hints\.json: .*{words}"):
        Hints.load(tmp_path / "hints.json")
