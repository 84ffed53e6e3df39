"""A chart that is `checked` must stop being so when any part of it is changed."""

import numpy as np
import pytest
from matplotlib.ticker import FuncFormatter

import derender
from derender.lab.bench.mutations.suite import trials

NAMES = ["North", "South", "East 2", "West"]
DATA = {"Men": [31, 52, 18, 44], "Women": [62, 27, 49, 12]}


def bars(axes):
    for step, (name, ys) in zip((-0.2, 0.2), DATA.items(), strict=True):
        axes.bar(np.arange(4) + step, ys, 0.4, yerr=7, capsize=3, label=name)
    axes.set_xticks(range(4), NAMES)


def printed(axes):
    axes.bar_label(axes.bar(NAMES, DATA["Men"], label="Men"))


def dashes(axes):
    for (name, ys), style in zip(DATA.items(), ("k-", "k--"), strict=True):
        axes.plot(NAMES, ys, style, label=name)


def points(axes):
    for (name, ys), marker in zip(DATA.items(), "o^", strict=True):
        axes.scatter([1.3, 2.1, 4.4, 6.2], ys, marker=marker, color="k", s=70, label=name)


@pytest.mark.parametrize("plot", [bars, printed, dashes, points])
def test_every_mutation_of_a_plot_is_caught(drawn, plot):
    found = list(trials("chart", drawn(lambda axes: (plot(axes), axes.figure.legend(loc="outside right upper"))), "0"))
    assert len(found) >= 6 and [trial.mutation for trial in found if not trial.caught] == []


def test_every_mutation_of_a_pie_is_caught(drawn):
    found = list(trials("chart", drawn(lambda axes: axes.pie([15, 12, 45, 28], labels=NAMES)), "0"))
    assert len(found) >= 5 and all(trial.caught for trial in found)


def test_a_problem_names_the_points_that_it_touches(drawn, page_of):
    from derender.kinds.base import Figure
    from derender.kinds.chart.verify.chart import verify_chart

    picture = drawn(lambda axes: axes.bar(NAMES, DATA["Men"]))
    reading = derender.read(picture)
    (series,) = reading.structure.series
    taller = series.points[2].model_copy(update={"y": 24})
    series = series.model_copy(update={"points": (*series.points[:2], taller, series.points[3])})
    figure = Figure(reading.structure.model_copy(update={"series": (series,)}), reading.scene, reading.size)
    (problem,) = verify_chart(figure, page_of(picture)).problems
    assert (problem.code, problem.affects, problem.elements) == ("no_ink", "values", (taller.id,))


def test_labels_that_all_end_in_one_are_doubted(drawn):
    def plot(axes):
        axes.bar(NAMES, DATA["Men"])
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}1" if value else ""))

    assert "doubtful_axis" in [problem.code for problem in derender.read(drawn(plot)).problems]


def test_given_ticks_may_change_the_unit_and_may_not_contradict_the_picture(drawn):
    picture = drawn(lambda axes: axes.bar(NAMES, DATA["Men"]))
    (top, high), (bottom, low) = derender.read(picture).structure.axes[1].calibration

    def codes(factor):
        ticks = [{"at": top, "value": factor * high}, {"at": bottom, "value": low}]
        reading = derender.read(picture, hints={"chart": {"axes": [{"side": "left", "ticks": ticks}]}})
        return [problem.code for problem in reading.problems]

    assert (codes(1000), codes(1.5)) == ([], ["doubtful_axis"])


def test_a_vector_file_shows_what_is_wrong_under_other_marks(drawn, verified):
    xs, ys = [1, 2, 2.01, 3, 4, 5], [3, 5, 5.02, 4, 7, 6]
    chart, faults = verified(drawn(lambda axes: axes.errorbar(xs, ys, 0.4, fmt="o", capsize=3), form="pdf"))
    (series,) = chart.series

    def with_points(points):
        return chart.model_copy(update={"series": (series.model_copy(update={"points": tuple(points)}),)})

    bare = series.points[-1].model_copy(update={"low": None, "high": None})
    longer = series.points[-1].model_copy(update={"high": 6.7})
    assert (len(series.points), faults(chart)) == (6, [])
    assert "unexplained_ink" in faults(with_points(series.points[:1] + series.points[2:]))
    assert "unread_error_bar" in faults(with_points([*series.points[:-1], bare]))
    assert "doubtful_error_bar" in faults(with_points([*series.points[:-1], longer]))
