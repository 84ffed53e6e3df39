"""A reading that is `checked` must stop being so when any part of it is changed."""

import numpy as np
import pytest

from derender.kinds.chart.check import check_plot
from derender.kinds.chart.detect.legend import find_legend
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.pie.check import check_pie
from derender.kinds.chart.plot import make_plot
from derender.kinds.chart.read import read_chart

NAMES = ["North", "South", "East", "West"]
DATA = {"Men": [31, 52, 18, 44], "Women": [62, 27, 49, 12]}


def bars(axes):
    for step, (name, ys) in zip((-0.2, 0.2), DATA.items(), strict=True):
        axes.bar(np.arange(4) + step, ys, 0.4, label=name)
    axes.set_xticks(range(4), NAMES)


def lines(axes):
    for name, ys in DATA.items():
        axes.plot(NAMES, ys, "o-", label=name)


def points(axes):
    for name, ys in DATA.items():
        axes.scatter([1.3, 2.1, 4.4, 6.2], ys, label=name)


@pytest.fixture(scope="module", params=[bars, lines, points])
def case(request, drawn, page_of):
    """A chart that passes, and the function that checks it."""
    page = page_of(drawn(lambda axes: (request.param(axes), axes.figure.legend(loc="outside right upper"))))
    found = read_chart(page, ChartHints()).result
    plot = make_plot(page, found.figure.structure.frame, find_legend(page))

    def check(chart):
        return check_plot(chart, plot, found.figure.scene.texts).problems

    assert found.problems == check(found.figure.structure) == ()
    return found.figure.structure, check


def with_points(chart, change):
    first = chart.series[0]
    return chart.model_copy(
        update={"series": (first.model_copy(update={"points": tuple(change(first.points))}), *chart.series[1:])}
    )


def swapped(parts, field):
    a, b, *rest = parts
    return a.model_copy(update={field: getattr(b, field)}), b.model_copy(update={field: getattr(a, field)}), *rest


def change_a_digit(chart):
    return with_points(chart, lambda old: (old[0], old[1].model_copy(update={"y": old[1].y + 3}), *old[2:]))


def drop_a_mark(chart):
    return with_points(chart, lambda old: old[:1] + old[2:])


def swap_two_xs(chart):
    return with_points(chart, lambda old: swapped(old, "x"))


def drop_a_series(chart):
    return chart.model_copy(update={"series": chart.series[:1]})


def swap_two_names(chart):
    return chart.model_copy(update={"series": swapped(chart.series, "name")})


def swap_the_data(chart):
    return chart.model_copy(update={"series": swapped(chart.series, "points")})


def swap_two_labels(chart):
    x, *rest = chart.axes
    return chart.model_copy(update={"axes": (x.model_copy(update={"ticks": swapped(x.ticks, "label")}), *rest)})


def scale_the_axis_and_the_values(chart):
    x, y = chart.axes
    y = y.model_copy(update={"calibration": tuple((at, 10 * value) for at, value in y.calibration)})
    series = [
        one.model_copy(update={"points": tuple(p.model_copy(update={"y": 10 * p.y}) for p in one.points)})
        for one in chart.series
    ]
    return chart.model_copy(update={"axes": (x, y), "series": tuple(series)})


MUTATIONS = [
    change_a_digit, drop_a_mark, swap_two_xs, drop_a_series, swap_two_names, swap_the_data, swap_two_labels,
    scale_the_axis_and_the_values,
]  # fmt: skip


@pytest.mark.parametrize("mutate", MUTATIONS)
def test_a_changed_chart_fails(case, mutate):
    chart, check = case
    assert check(mutate(chart))


@pytest.mark.parametrize("mutate", [change_a_digit, drop_a_mark, swap_two_xs])
def test_a_changed_pie_fails(drawn, page_of, mutate):
    page = page_of(drawn(lambda axes: axes.pie([15, 12, 45, 28], labels=NAMES)))
    found = read_chart(page, ChartHints()).result
    assert found.problems == ()
    assert check_pie(mutate(found.figure.structure), page, found.figure.scene.texts).problems
