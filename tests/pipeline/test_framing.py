"""Figures that are tilted, or inside a browser's window."""

import cmath
import io
import math
from random import Random

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

import derender
from derender.draw.font import load_font
from derender.lab.degrade import CAPTURES
from derender.pipeline.originals import Originals
from derender.pipeline.views import redraw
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


def test_a_tilted_chart_is_read_and_drawn_level(example, tmp_path):
    tilted(example("chart"), 1).save(path := tmp_path / "scan.png")
    reading = derender.read(path)
    assert (reading.kind, reading.status) == ("chart", "checked")
    points = [point for series in reading.structure.series for point in series.points]
    assert [point.y for point in points] == pytest.approx(VALUES, abs=0.5)
    assert reading.turn == pytest.approx(1, abs=0.06)
    assert find_tilt(np.asarray(Image.open(io.BytesIO(Originals(None, tmp_path).png(reading))))).degrees == 0
    assert find_tilt(redraw(reading)).degrees == 0


def test_hints_and_results_are_in_the_pixels_of_the_tilted_file(example):
    level, slant = example("chart"), cmath.rect(1, math.radians(-2))
    picture, chart = tilted(level, 2), derender.read(level).structure

    def in_file(x, y):
        at = complex(*picture.size) / 2 + (complex(x, y) - complex(*level.size) / 2) * slant
        return at.real, at.imag

    axis = next(axis for axis in chart.axes if axis.side == "left")
    ticks = [{"at": in_file(chart.frame[0], tick.at)[1], "value": 10 * tick.value} for tick in axis.ticks[::4]]
    ends = [in_file(*point.at) for series in chart.series for point in series.points]
    hints = {"axes": [{"side": "left", "ticks": ticks}], "points": [{"at": ends[-1]}]}
    reading = derender.read(picture, hints={"chart": hints})
    points = [point for series in reading.structure.series for point in series.points]
    assert [point.y for point in points] == pytest.approx([10 * value for value in VALUES[:-1]], abs=4)
    assert np.array([point.at for point in points]) == pytest.approx(np.array(ends[:-1]), abs=1)
    found = next(axis for axis in reading.structure.axes if axis.side == "left")
    assert [found.pixel_of(tick["value"]) for tick in ticks] == pytest.approx([tick["at"] for tick in ticks], abs=0.2)


def test_lines_that_rise_together_are_no_tilt():
    figure = Figure(figsize=(7, 4), dpi=100)
    axes = figure.subplots()
    for start in (20, 40, 60, 80):
        axes.plot(range(8), start + 0.5 * np.arange(8), lw=2)
    axes.set(ylim=(0, 100), frame_on=False)
    figure.savefig(data := io.BytesIO())
    reading = derender.read(data.getvalue())
    assert reading.turn == 0
    assert [s.points[-1].y - s.points[0].y for s in reading.structure.series] == pytest.approx([3.5] * 4, abs=0.4)


def test_a_tilted_chart_in_a_screenshot_is_levelled_and_the_text_says_so(example):
    reading = derender.read(CAPTURES["screenshot"](tilted(example("chart"), 1), Random(1))[0])
    assert [point.y for series in reading.structure.series for point in series.points] == pytest.approx(VALUES, abs=0.5)
    assert reading.box != (0, 0, *reading.size)
    assert f"after a turn of {reading.turn:g}°" in reading.to("text")


def test_a_labelled_bar_at_the_pages_margin_is_no_line_of_prose():
    rows = {"United States": 68, "China": 54, "Germany": 41, "Japan": 33}
    image = Image.new("RGB", (640, 146), "white")
    pen, font = ImageDraw.Draw(image), load_font(14)
    left = font.getlength("United States")
    for k, (name, value) in enumerate(rows.items()):
        pen.text((left, 17 + 34 * k), name, "black", font, anchor="rm")
        pen.rectangle((left + 10, 5 + 34 * k, left + 10 + 6 * value, 28 + 34 * k), "#2876dd")
        pen.text((left + 18 + 6 * value, 17 + 34 * k), str(value), "black", font, anchor="lm")
    window = Image.new("RGB", (900, 500), "white")
    pen = ImageDraw.Draw(window)
    pen.rectangle((0, 0, 900, 60), "#dddddd")
    pen.rounded_rectangle((100, 15, 800, 45), 8, "white")
    pen.text((120, 30), "example.org/report", "black", font, anchor="lm")
    window.paste(image, (40, 120))
    found = figure_in_window(np.asarray(window), None)
    assert 60 < found.y0 <= 125


def test_a_drawing_keeps_its_tilt():
    image = Image.new("RGB", (400, 300), "white")
    ImageDraw.Draw(image).rectangle((50, 50, 350, 250), None, "navy", 4)
    reading = derender.read(tilted(image, 2))
    assert (reading.kind, reading.turn) == ("shapes", 0)
    assert reading.scene.shapes[0].box[3] - reading.scene.shapes[0].box[1] > 205


@pytest.mark.parametrize(("name", "seed"), [("triangle", 0), ("chart", 1), ("shapes", 5)])
def test_a_screenshot_reads_as_its_figure_does_where_that_lies(example, name, seed):
    shot, move = CAPTURES["screenshot"](example(name), Random(seed))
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
