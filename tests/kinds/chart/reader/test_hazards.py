"""Small charts, each with one thing in it that misleads a reader."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from matplotlib.patches import Rectangle

import derender
from derender.kinds.chart.compare import compare_charts
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.marks.stacks import lane_indices
from derender.kinds.chart.read import read_chart
from derender.lab.generate.chart import generate


def values(series):
    return [point.y for point in series.points]


@pytest.mark.parametrize(
    ("hazard", "seed"),
    [
        ("translucent areas", 82),
        ("a card round the plot", 159),
        ("values on bars that are in step", 26),
        ("translucent swatches", 146),
        ("a border read with its legend", 147),
        ("a line that walls in the gaps between bars", 152),
        ("bars across a break", 188),
        ("dates that are flush with the axis's ends", 109),
    ],
)
def test_generated(hazard, seed):
    picture, truth = generate(seed)
    scores = compare_charts(truth, derender.read(picture).structure)
    assert scores["cell_f1"] == 1, hazard
    assert scores["inside"] > 0.9, hazard


def test_a_banner_over_the_plot(drawn):
    def plot(axes):
        axes.figure.set_layout_engine("none")
        axes.set_position((0.12, 0.1, 0.8, 0.7))
        axes.plot(["Ants", "Bees", "Cats"], [21, 28, 24], "o-")
        axes.set(ylim=(20, 30), yticks=[20, 25, 30], frame_on=False)
        axes.grid(axis="y")
        axes.figure.add_artist(Rectangle((0.02, 0.86), 0.92, 0.1, facecolor="#e4f0fa", edgecolor="#b0c8e0"))

    (series,) = derender.read(drawn(plot)).structure.series
    assert values(series) == pytest.approx([21, 28, 24], abs=0.06)


def test_headings_name_the_columns_of_level_bars(drawn):
    def plot(axes):
        for way, lengths, name in ((-1, [45, 61], "Against"), (1, [46, 34], "Favour")):
            axes.bar_label(axes.barh(["Young", "Old"], np.multiply(way, lengths), 0.6), map(str, lengths), padding=4)
            axes.text(way * 22, 1.36, name, ha="center")
        axes.set(xticks=[], xlim=(-75, 75), ylim=(-0.6, 2), frame_on=False)
        axes.tick_params(length=0)

    found = {series.name: sorted(values(series)) for series in derender.read(drawn(plot)).structure.series}
    assert found == {"Against": [45, 61], "Favour": [34, 46]}


def test_shares_that_fill_the_plot_are_no_map_of_colours(drawn):
    def plot(axes):
        axes.stackplot([1, 2, 3, 4], [30, 40, 20, 50], [70, 60, 80, 50])
        axes.set(xlim=(1, 4), ylim=(0, 100))

    assert values(derender.read(drawn(plot)).structure.series[0]) == pytest.approx([30, 40, 20, 50], abs=0.6)


def test_an_error_bar_is_missed_only_where_the_picture_has_one(drawn, verified):
    chart, codes = verified(drawn(lambda axes: axes.bar(list("PQRS"), [3, 5, 4, 6], yerr=[0.5, 0.7, 0, 0.6])))
    (series,) = chart.series
    assert ([point.high is None for point in series.points], codes(chart)) == ([False, False, True, False], [])
    points = (series.points[0].model_copy(update={"low": None, "high": None}), *series.points[1:])
    bare = chart.model_copy(update={"series": (series.model_copy(update={"points": points}),)})
    assert set(codes(bare)) == {"unread_error_bar"}


def test_bars_too_short_to_measure_are_a_problem(drawn):
    reading = derender.read(drawn(lambda axes: (axes.bar(["Oak", "Ash", "Elm"], [8, 5, 9]), axes.set(ylim=(0, 100)))))
    assert [problem.code for problem in reading.problems] == ["rough_values"]


def test_a_line_whose_labels_run_together_is_a_partial_chart(drawn):
    days = [date(2024, 3, 1) + timedelta(step) for step in (0, 9, 20, 33)]
    reading = derender.read(picture := drawn(lambda axes: axes.plot(days, [1, 3, 2, 5])))
    assert (reading.kind, reading.status) == ("chart", "partial")
    ticks = [{"at": 60, "value": "2024-03-01T00:00+02:00"}, {"at": 532, "value": "2024-04-03"}]
    hinted = derender.read(picture, hints=derender.Hints(chart={"axes": [{"side": "bottom", "ticks": ticks}]}))
    assert values(hinted.structure.series[0]) == pytest.approx([1, 3, 2, 5], abs=0.03)


def test_a_number_line_is_no_chart(drawn):
    def plot(axes):
        axes.set(xlim=(-5.5, 5.5), ylim=(-1, 1), yticks=[], xticks=range(-5, 6))
        axes.spines[["left", "top", "right"]].set_visible(False)
        axes.spines["bottom"].set_position("zero")
        axes.plot([-2, -2, 3, 3], [0, 0.2, 0.2, 0], "b")
        axes.plot([-2, 3], [0, 0], "ro")

    assert derender.read(drawn(plot)).kind != "chart"


@pytest.mark.parametrize(
    ("ticks", "cause"),
    [
        ({350: "2020-01-01", 10: 5}, "all dates"),
        ({350: 0, 200: 10, 100: 5}, "all rise"),
        ({350: 0, 350.001: 1}, "a pixel apart"),
        ({350: 0, 10: 1e300}, "under 1e"),
    ],
)
def test_ticks_that_make_no_scale_are_refused(ticks, cause):
    axis = {"side": "left", "ticks": [{"at": at, "value": value} for at, value in ticks.items()]}
    with pytest.raises(ValueError, match=cause):
        derender.Hints(chart={"axes": [axis]})


def test_a_log_scale_that_is_hinted_for_an_axis_with_zero(drawn):
    picture = drawn(lambda axes: axes.bar(["Ants", "Bees", "Cats"], [10, 40, 25]))
    hints = derender.Hints(chart={"axes": [{"side": "left", "scale": "log"}]})
    assert derender.read(picture, hints=hints).status == "partial"


def test_one_label_that_lost_a_digit_does_not_shrink_its_axis(drawn, page_of):
    page = page_of(drawn(lambda axes: (axes.bar(["Oak", "Ash"], [12, 45]), axes.yaxis.set_major_formatter("{x:.0f}%"))))
    texts = tuple(text.model_copy(update={"text": text.text.replace("10%", "1 %")}) for text in page.texts)
    outcome = read_chart(replace(page, texts=texts), ChartHints())
    assert values(outcome.result.figure.structure.series[0]) == pytest.approx([12, 45], abs=0.3)


def test_labels_that_all_but_touch_are_a_label_each(drawn):
    seasons = [f"20{year}/{year + 1}" for year in range(11, 19)]
    chart = derender.read(drawn(lambda axes: axes.bar(seasons, range(3, 11)))).structure
    assert [point.x for point in chart.series[0].points] == seasons


def test_no_blocks_make_no_lanes():
    assert lane_indices([]) == []
