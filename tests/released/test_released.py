"""What a release has stored must open whole in every later one. These files are never remade.

Those in v1 are by the first release: of the pictures in examples/, and of the chart among them turned by 2°.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import derender
from derender import Answer, Reading, Solution, Verdict
from derender.lab.cases import load_cases
from derender.pipeline.coordinates import deskewed

V1 = Path(__file__).with_name("v1")


def holds(whole, part, slack=0):
    """Whether `whole` has all that `part` has. Later releases may add fields."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], part[key], slack) for key in part if key != "version")
    if isinstance(part, list):
        return len(whole) == len(part) and all(holds(*pair, slack) for pair in zip(whole, part, strict=True))
    return abs(whole - part) <= slack if isinstance(part, float) else whole == part


def stored(name):
    return [json.loads(line) for line in (V1 / name).read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("name", ["readings.jsonl", "every-shape.json"])
def test_readings_open_whole(name):
    pairs = [pair for pair in zip(Reading.load_all(V1 / name), stored(name), strict=True) if not pair[0].turn]
    assert [holds(json.loads(reading.to("json")), record) for reading, record in pairs] == [True] * max(1, len(pairs))


def test_a_tilted_reading_is_brought_to_its_files_coordinates_and_loses_nothing():
    reading, record = Reading.load_all(V1 / "readings.jsonl")[-1], stored("readings.jsonl")[-1]
    assert holds(json.loads(deskewed(reading).to("json")), record | {"turn": 0.0}, slack=0.002)
    assert Reading.from_json(reading.to("json")) == reading
    pixels = np.asarray(Image.open(V1 / "tilted.png"), int)
    for series in reading.structure.series:
        for x, y in (point.at for point in series.points):  # The end of a bar has its colour below, and paper above.
            assert np.abs(pixels[int(y) + 2, int(x)] - series.style.color).max() < 30
            assert pixels[int(y) - 2, int(x)].min() > 220


def test_hints_for_a_tilted_picture_still_act_where_they_did():
    first, _ = derender.read(V1 / "tilted.png", hints=V1 / "tilted.hints.json").structure.series
    assert (first.name, [point.y for point in first.points]) == ("Before", pytest.approx([455, 271, 699], abs=4))


@pytest.mark.parametrize(("name", "sort"), [("answer", Answer), ("solution", Solution), ("verdict", Verdict)])
def test_results_open_whole(name, sort):
    text = (V1 / f"{name}.json").read_text(encoding="utf-8")
    assert holds(json.loads(sort.model_validate_json(text).model_dump_json()), json.loads(text))


def test_logic_forms_are_still_solved():
    assert derender.solve(V1 / "triangle.logic", "Find x.").value == pytest.approx(7 * 3**0.5)


def test_a_generated_set_still_has_its_cases():
    assert [case.id for case in load_cases(V1 / "set")] == [case["id"] for case in stored("set/cases.jsonl")]
