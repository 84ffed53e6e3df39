import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import derender
from derender import Hints, InputError, Reading
from derender.kinds.base import Figure, Finding, Structure
from derender.kinds.registry import KINDS
from derender.kinds.shapes.kind import ShapesKind
from derender.pipeline.batch import run
from derender.pipeline.pools import Here
from derender.pipeline.reader import Options
from derender.scene.base import Point, Problem


@pytest.fixture
def blocks():
    """A red block at (10, 10) to (40, 30), and a blue one at (70, 40) to (100, 70)."""
    pixels = np.full((80, 120, 3), 255, np.uint8)
    pixels[10:30, 10:40], pixels[40:70, 70:100] = (220, 0, 0), (0, 0, 220)
    return pixels


class Spot(Structure):
    at: Point

    def moved(self, by):
        return Spot(at=(self.at[0] + by[0], self.at[1] + by[1]))


class SpotKind(ShapesKind):
    """A second kind, to drive the choice between kinds."""

    name, structure, chance, trouble = "spot", Spot, 0.9, None

    def likelihood(self, evidence):
        return self.chance

    def read(self, evidence, hints):
        if isinstance(self.trouble, Exception):
            raise self.trouble
        return self.trouble or Finding(Figure(Spot(at=(1, 2)), evidence.scene, evidence.picture.size), 1, ())


@pytest.fixture
def spot(monkeypatch):
    kind = SpotKind()
    monkeypatch.setitem(sys.modules, "derender.kinds.spot.kind", SimpleNamespace(KIND=kind))
    KINDS.append("spot")
    yield kind
    KINDS.remove("spot")


def test_an_array_is_read_and_checked(blocks):
    reading = derender.read(blocks)
    assert (reading.kind, reading.status, reading.size, reading.box) == (
        "shapes",
        "checked",
        (120, 80),
        (0, 0, 120, 80),
    )
    assert sorted(shape.name for shape in reading.scene.shapes) == ["rectangle", "square"]
    assert derender.read(Image.fromarray(blocks)).to("json") == reading.to("json")


def test_a_crop_keeps_the_picture_s_coordinates(blocks):
    reading = derender.read(blocks, hints=Hints(crop=(55.5, 25, 999, 999)))
    assert (reading.box, reading.size) == ((55, 25, 120, 80), (120, 80))
    assert [shape.box for shape in reading.scene.shapes] == [pytest.approx((70, 40, 100, 70), abs=0.2)]
    with pytest.raises(InputError, match="outside the picture"):
        derender.read(blocks, hints=Hints(crop=(200, 0, 300, 50)))


def test_a_structure_found_in_a_crop_is_moved_back_and_stored(blocks, spot):
    reading = derender.read(blocks, hints=Hints(crop=(50, 30, 120, 80)))
    assert (reading.kind, reading.structure) == ("spot", Spot(at=(51, 32)))
    assert Reading.from_json(reading.to("json")) == reading


def test_an_unlikely_kind_is_read_only_when_named(blocks, spot):
    spot.chance = 0.4
    assert derender.read(blocks).kind == "shapes"
    assert derender.read(blocks, kind="spot", hints=Hints(kind="shapes")).kind == "spot"


def test_falling_back_is_partial_and_names_the_likelier_kind(blocks, spot):
    spot.trouble = Problem(code="no_spot", message="No spot.", box=(1, 1, 5, 5))
    reading = derender.read(blocks, hints=Hints(crop=(50, 30, 120, 80)))
    assert (reading.kind, reading.status) == ("shapes", "partial")
    assert (reading.problems[0].code, reading.problems[0].box) == ("fell_back", (51, 31, 55, 35))
    assert "spot, could not be read: No spot." in reading.problems[0].message


def test_a_fault_in_one_picture_fails_it_alone_and_leaves_its_traceback(blocks, spot, tmp_path):
    spot.trouble = IndexError("two\nlines")
    tasks = [(blocks, Options(debug=tmp_path)), (blocks, Options(Hints(kind="shapes")))]
    (_, first), (_, second) = run(tasks, Here())
    assert (first.status, first.problems[0].code, second.status) == ("failed", "internal_error", "checked")
    assert "IndexError: two lines" in first.problems[0].message
    assert "raise self.trouble" in (tmp_path / "traceback.txt").read_text()


def test_noise_is_declined_and_has_no_drawing():
    reading = derender.read(np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8))
    assert (reading.status, reading.kind, len(reading.problems)) == ("declined", None, 1)
    with pytest.raises(ValueError, match="declined reading has no svg"):
        reading.to("svg")


def test_read_refuses_what_read_all_yields(blocks, tmp_path):
    image, path = Image.fromarray(blocks), tmp_path / "two.tif"
    image.save(path, save_all=True, append_images=[image])
    with pytest.raises(InputError, match="read_all"):
        derender.read(path)
    with pytest.raises(InputError, match="No such file"):
        derender.read(tmp_path / "gone.png")
    readings = derender.read_all([tmp_path / "gone.png", tmp_path, blocks])
    expected = [("failed", None), ("checked", 1), ("checked", 2), ("checked", None)]
    assert [(reading.status, reading.page) for reading in readings] == expected
    assert len(list(derender.read_all(blocks))) == 1


def test_what_the_file_hides_makes_the_reading_partial(blocks, tmp_path):
    Image.fromarray(blocks).save(tmp_path / "a.gif", save_all=True, append_images=[Image.fromarray(blocks[::-1])])
    reading = derender.read(tmp_path / "a.gif")
    assert (reading.status, [problem.code for problem in reading.problems]) == ("partial", ["animation"])
