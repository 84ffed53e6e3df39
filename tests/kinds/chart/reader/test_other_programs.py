"""What gnuplot, R, pgfplots and their like do by default, each drawn again with matplotlib."""

import numpy as np
import pytest
from matplotlib.ticker import FuncFormatter
from PIL import Image, ImageDraw

import derender
from derender.draw.font import load_font
from derender.kinds.chart.page import Page, letters_beside
from derender.kinds.chart.spelling import respelt
from derender.scene.model import Text
from derender.vision.colour.quality import Quality

NAMES = ["North", "South", "East", "West"]
DATA = {"Coal": [31, 52, 18, 44], "Wind": [62, 27, 49, 12], "Solar": [20, 40, 70, 30]}


def table(reading):
    return {series.name: [point.y for point in series.points] for series in reading.structure.series}


def assert_read(reading, data, slack=0.6):
    assert reading.status == "checked", reading.problems
    assert table(reading) == {name: pytest.approx(ys, abs=slack) for name, ys in data.items()}


def grouped(axes, colours=(None,) * 3, **look):
    for step, colour, (name, ys) in zip((-0.27, 0, 0.27), colours, DATA.items(), strict=True):
        axes.bar(np.arange(4) + step, ys, 0.27, label=name, color=colour, **look)
    axes.set_xticks(range(4), NAMES)


def test_outlined_samples_that_touch_each_other(drawn):
    def plot(axes):
        grouped(axes, ("#ccffff", "#ffccff", "#ccffcc"), edgecolor="black", linewidth=0.8)
        axes.figure.legend(
            loc="outside right center", markerfirst=False, labelspacing=0, handleheight=1.5, frameon=False
        )

    assert_read(derender.read(drawn(plot)), DATA)


def test_a_row_of_names_with_their_samples_after_them(drawn):
    def plot(axes):
        for name, ys in DATA.items():
            axes.plot(NAMES, ys, label=name)
        axes.figure.legend(loc="outside lower center", markerfirst=False, ncols=3, columnspacing=1, frameon=False)

    assert_read(derender.read(drawn(plot)), DATA)


def test_series_that_greyscale_has_made_alike_are_not_checked(drawn):
    def plot(axes):
        grouped(axes, ("#c4c4c4", "#c8c8c8", "#d8d8d8"))
        axes.figure.legend(loc="outside right upper")

    assert "alike_series" in [problem.code for problem in derender.read(drawn(plot)).problems]


def test_a_bare_power_of_ten_over_the_axis_is_its_factor(drawn):
    def plot(axes):
        axes.bar(NAMES, [0.031, 0.052, 0.018, 0.044])
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{100 * y:g}"))
        axes.text(0, 1.02, r"$\cdot 10^{-2}$", transform=axes.transAxes, size=12)

    assert_read(derender.read(drawn(plot)), {"": [0.031, 0.052, 0.018, 0.044]}, 0.0005)


def test_markers_a_shade_darker_than_their_hairline(drawn):
    ys = [38, 35, 41, 34, 30, 42, 41]
    reading = derender.read(
        drawn(lambda axes: axes.plot(list("ABCDEFG"), ys, "o-", c="#0000ff", mfc="#0000cc", lw=0.6))
    )
    assert_read(reading, {"": ys}, 0.1)


def test_a_steep_line_and_a_diamonds_tip_are_no_error_bars(drawn):
    ys = [37, 65, 182, 47, 74, 48, 20, 14, 123, 21, 154, 32, 86, 150]
    reading = derender.read(drawn(lambda axes: axes.plot(range(14), ys, "D-", ms=5, lw=2)))
    assert_read(reading, {"": ys}, 1.5)
    assert not any(point.low or point.high for point in reading.structure.series[0].points)


def test_vertices_in_even_steps_that_are_not_the_ticks(drawn):
    xs, ys = np.linspace(12.5, 25, 11), [2.9, 2.9, 2.9, 3.4, 3, 2.8, 2.8, 3, 3.4, 3.6, 3.1]
    reading = derender.read(drawn(lambda axes: axes.plot(xs, ys)))
    assert [point.x for point in reading.structure.series[0].points] == pytest.approx(xs, abs=0.06)


def test_a_dark_dotted_grid_at_the_categories(drawn):
    def plot(axes):
        axes.plot(NAMES, DATA["Coal"], c="purple", lw=1)
        axes.grid(ls=":", c="#444444")

    assert_read(derender.read(drawn(plot)), {"": DATA["Coal"]})


def test_a_pie_with_a_slice_as_white_as_the_page_and_ranges_for_names(drawn):
    def plot(axes):
        look = {"edgecolor": "black", "linewidth": 0.8}
        axes.pie(
            [30, 25, 45], labels=["18-24", "25-34", "35-44"], colors=["w", "lightblue", "mistyrose"], wedgeprops=look
        )
        axes.set_title("Age of the readers", size=15)

    points = derender.read(drawn(plot)).structure.series[0].points
    assert {point.x: point.y for point in points} == pytest.approx({"18-24": 30, "25-34": 25, "35-44": 45}, abs=0.5)


def text(words, box=(0, 0, 20, 10)):
    middle = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return Text(text=words, box=box, center=middle, width=box[2] - box[0], height=box[3] - box[1])


def test_a_month_that_is_one_letter_off_is_mended_but_only_in_english():
    assert respelt(list(map(text, ["Feb", "Mar", "Apr", "Mav", "Jun"])))[3].text == "May"
    assert respelt(list(map(text, ["Feb", "Mar", "Apr", "Mai", "Jun"])))[3].text == "Mai"


def test_a_word_beside_a_label_is_seen_unless_it_is_accounted_for():
    image = Image.new("RGB", (200, 40), "white")
    pen, font = ImageDraw.Draw(image), load_font(14)
    pen.text((10, 10), "Western Europe", "black", font)
    label = text("Europe", pen.textbbox((10 + font.getlength("Western "), 10), "Europe", font))
    page = Page(np.asarray(image), Quality(), (label,))
    assert letters_beside(page, label, -1, [])
    assert not letters_beside(page, label, 1, [])
    assert not letters_beside(page, label, -1, [pen.textbbox((10, 10), "Western", font)])
