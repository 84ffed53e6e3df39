"""What gnuplot, R, pgfplots and their like do by default, each drawn again with matplotlib."""

from itertools import pairwise

import numpy as np
import pytest
from matplotlib.ticker import FuncFormatter

import derender
from derender.kinds.chart.marks.vertices import fit_vertices
from derender.kinds.chart.spelling import respelt
from derender.kinds.chart.verify.sense import idle_vertices
from derender.scene.model import Text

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


def test_thin_crosses_on_a_line_at_every_second_tick(drawn):
    ys = [1.0, 1.8, 4.2, 4.4, 3.0]
    reading = derender.read(drawn(lambda axes: axes.plot(range(1, 6), ys, "x-", lw=0.8, mew=0.8, ms=5)))
    assert_read(reading, {"": ys}, 0.03)


def test_a_path_with_ink_only_at_its_corners_keeps_them():
    corners = np.array([0 + 0j, 60 + 50j, 120 + 0j, 180 + 50j])
    steps = np.diff(corners)[:, None] * np.array([0.02, 0.04, 0.06, 0.94, 0.96, 0.98])
    vertices, _ = fit_vertices((corners[:-1, None] + steps).ravel(), (0, 180), 0.5, [corners.real], 3)
    assert vertices == pytest.approx(corners, abs=0.5)


def test_the_stubs_of_a_pale_grid_under_the_baseline_are_no_bars(drawn):
    def plot(axes):
        axes.bar(NAMES, DATA["Coal"], 0.9, color="#595959")
        axes.set(ylim=(-3, 55), frame_on=False, axisbelow=True)
        axes.tick_params(length=0)
        axes.grid(c="#ebebeb", lw=1.6)

    assert_read(derender.read(drawn(plot)), {"": DATA["Coal"]})


def test_points_that_were_read_twice_are_doubted(drawn, verified):
    xs, ys = np.random.default_rng(0).uniform(0, 50, (2, 12))
    chart, codes = verified(drawn(lambda axes: axes.scatter(xs, ys)))
    (series,) = chart.series
    ghosts = series.model_copy(update={"points": series.points[:3]})
    assert (codes(chart), set(codes(chart.model_copy(update={"series": (series, ghosts)})))) == ([], {"hidden_marks"})


def test_a_group_of_bars_with_two_labels_is_doubted(drawn, verified):
    chart, codes = verified(drawn(lambda axes: (grouped(axes), axes.legend())))
    first, *others = chart.series
    points = (first.points[0].model_copy(update={"x": "No"}), *first.points[1:])
    parted = chart.model_copy(update={"series": (first.model_copy(update={"points": points}), *others)})
    assert not codes(chart) and "doubtful_text" in codes(parted)


def test_unlabelled_points_on_straight_stretches_are_doubted(drawn):
    chart = derender.read(drawn(lambda axes: axes.plot(NAMES, DATA["Coal"]))).structure
    (series,) = chart.series

    def between(bend):
        points = list(series.points)
        for a, b in pairwise(series.points):
            places = np.linspace(a.at, b.at, 4)[1:3] + np.array([0, bend])
            points += [a.model_copy(update={"x": "", "at": tuple(at)}) for at in places]
        points = tuple(sorted(points, key=lambda point: point.at))
        return [problem.code for problem in idle_vertices(series.model_copy(update={"points": points}))]

    assert (between(0), between(9)) == (["missing_labels"], [])


def test_a_lone_letter_among_words_is_doubted_and_among_letters_is_not(drawn):
    for names, doubted in ((["North", "South", "L", "West"], True), (list("ABLD"), False)):
        reading = derender.read(drawn(lambda axes, names=names: axes.bar(names, DATA["Coal"])))
        assert [problem.code for problem in reading.problems] == ["doubtful_text"] * doubted


def test_a_word_in_the_legend_that_names_no_marks_is_reported(drawn):
    def plot(axes):
        for name in ("Coal", "Wind", "Solar"):
            axes.plot(*((NAMES, DATA[name]) if name != "Wind" else ([], [])), ls="-" * (name != "Wind"), label=name)
        axes.figure.legend(loc="outside lower center", ncols=3, handlelength=1, columnspacing=1, frameon=False)

    assert "unused_legend" in [problem.code for problem in derender.read(drawn(plot)).problems]


@pytest.mark.parametrize("form", ["png", "pdf"])
def test_a_minus_before_a_name_in_the_legend_is_kept(drawn, form):
    def plot(axes):
        axes.plot([1, 2, 3, 4], [1, 3, 2, 4], label="−LPS")
        axes.plot([1, 2, 3, 4], [5, 6, 8, 7], label="+LPS")
        axes.legend()

    names = [one.name for one in derender.read(drawn(plot, form=form)).structure.series]
    assert [name.replace("−", "-") for name in names] == ["-LPS", "+LPS"]


def test_a_minus_before_a_number_in_the_legend_is_no_key(drawn):
    def plot(axes):
        for k, name in enumerate(("-40 mV", "0 mV", "40 mV")):
            axes.bar(np.arange(3) + k / 4, [3 + k, 4, 2 + k], 0.25, label=name)
        axes.set(xticks=np.arange(3) + 0.25, xticklabels=["Oak", "Ash", "Elm"], ylim=(0, 9))
        axes.legend()

    assert [one.name for one in derender.read(drawn(plot)).structure.series] == ["-40 mV", "0 mV", "40 mV"]


def test_two_curves_in_one_path_are_two_series(drawn):
    xs = np.linspace(1, 9, 12)

    def plot(axes):
        axes.plot([*xs, np.nan, *xs], [*np.sqrt(xs), np.nan, *np.log(xs)], "k")

    assert [len(one.points) for one in derender.read(drawn(plot, form="pdf")).structure.series] == [12, 12]


def test_a_band_round_several_lines_is_reported_as_unread(drawn):
    xs = np.arange(12)

    def plot(axes):
        axes.fill_between(xs, 1 - 0.2 * xs, 5 + 0.06 * xs**2, color="0.85", lw=0)
        for k, name in enumerate(("Coal", "Wind", "Solar")):
            axes.plot(xs, 2 + k + 0.1 * k * xs + 0.3 * np.sin(xs + k), label=name)
        axes.legend()

    assert any("shaded band" in problem.message for problem in derender.read(drawn(plot)).problems)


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


def test_a_slash_that_was_read_as_a_digit_takes_the_form_of_the_other_labels():
    assert respelt(list(map(text, ["01/02", "02/03", "03104", "04/05"])))[2].text == "03/04"


def test_a_month_that_is_one_letter_off_is_mended_but_only_in_english():
    assert respelt(list(map(text, ["Feb", "Mar", "Apr", "Mav", "Jun"])))[3].text == "May"
    assert respelt(list(map(text, ["Apr", "May", "Jun", "JUI", "Aug"])))[3].text == "Jul"
    assert respelt(list(map(text, ["Feb", "Mar", "Apr", "Mai", "Jun"])))[3].text == "Mai"


@pytest.mark.parametrize("labels", ["Apr May Jun Jul Avg", "Feb Mar Apr Max", "Thu Fri Sat Sum", "Jan Feb Mar Sen"])
def test_a_word_after_the_months_or_days_is_not_made_one_of_them(labels):
    assert [one.text for one in respelt(list(map(text, labels.split())))] == labels.split()
