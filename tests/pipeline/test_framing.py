"""Figures that are tilted, or inside a browser's window."""

from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw

import derender
from derender.draw.font import load_font
from derender.lab.unseen.wear import WEARS
from derender.pipeline.views import Originals
from derender.vision.documents.screenshots import figure_in_window
from derender.vision.documents.tilt import find_tilt

VALUES = [45.5, 27.1, 69.9, 52.1, 38.7, 61]


@pytest.fixture
def example(request):
    return lambda name: Image.open(request.config.rootpath / "examples" / f"{name}.png").convert("RGB")


def tilted(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


@pytest.mark.parametrize("degrees", [-3, 0, 0.4, 1])
def test_a_tilt_is_measured(example, degrees):
    assert find_tilt(np.asarray(tilted(example("chart"), degrees))).degrees == pytest.approx(degrees, abs=0.06)


def test_a_tilted_chart_is_read_level_and_so_is_its_picture(example, tmp_path):
    tilted(example("chart"), 1).save(path := tmp_path / "scan.png")
    reading = derender.read(path)
    assert (reading.kind, reading.status) == ("chart", "checked")
    points = [point for series in reading.structure.series for point in series.points]
    assert [point.y for point in points] == pytest.approx(VALUES, abs=0.5)
    assert reading.turn == pytest.approx(1, abs=0.06)
    assert find_tilt(Originals(None, tmp_path).open(reading).pixels).degrees == 0


def test_a_drawing_keeps_its_tilt():
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).rectangle((50, 50, 350, 250), None, "navy", 4)
    reading = derender.read(tilted(image, 2))
    assert (reading.kind, reading.turn) == ("shapes", 0)
    assert reading.scene.shapes[0].box[3] - reading.scene.shapes[0].box[1] > 205


@pytest.mark.parametrize(("name", "seed"), [("triangle", 0), ("chart", 1), ("shapes", 5)])
def test_a_screenshot_reads_as_its_figure_does_where_that_lies(example, name, seed):
    shot, move = WEARS["screenshot"](example(name), Random(seed))
    alone, reading = derender.read(example(name)), derender.read(shot)
    assert (reading.kind, reading.status) == (alone.kind, "checked")
    assert sorted(text.text for text in reading.scene.texts) == sorted(text.text for text in alone.scene.texts)
    lefts = [min(shape.box[0] for shape in one.scene.shapes) for one in (reading, alone)]
    assert lefts[0] - lefts[1] == pytest.approx(move.plus.real, abs=1)


def test_a_table_of_addresses_is_no_browser():
    image = Image.new("RGB", (600, 240), "white")
    pen = ImageDraw.Draw(image)
    for row in range(8):
        pen.line((0, 30 * row, 600, 30 * row), "grey")
        pen.text((12, 30 * row + 6), f"example.org/page/{row}", "black", load_font(14))
    pen.line((400, 0, 400, 240), "grey")
    assert figure_in_window(np.asarray(image), None) is None
