import numpy as np
import pytest

import derender
from derender.kinds.chart.compare import compare_charts
from derender.lab.generate.chart import generate

XS = [1, 2, 3, 4, 5]


def values(series, field="y"):
    return [getattr(point, field) for point in series.points]


@pytest.mark.parametrize(
    ("renderer", "sort", "features"),
    [
        ("vega", "bar", ["stacked", "horizontal"]),
        ("pygal", "bar", ["multiple"]),
        ("matplotlib", "bar", ["hatched", "multiple"]),
        ("matplotlib", "bar", ["no_axis", "printed"]),
        ("matplotlib", "histogram", []),
        ("vega", "line", ["dates", "multiple"]),
        ("matplotlib", "line", ["log", "markers", "dark"]),
        ("matplotlib", "line", ["loop"]),
        ("matplotlib", "area", ["stacked"]),
        ("matplotlib", "scatter", ["x_errors"]),
        ("vega", "scatter", ["multiple", "hollow"]),
        ("matplotlib", "box", []),
        ("matplotlib", "combination", []),
        ("pygal", "pie", ["donut"]),
    ],
    ids=str,
)
def test_generated_charts_are_told_and_read(renderer, sort, features):
    picture, truth = generate(1, renderer=renderer, type=sort, features=features)
    reading = derender.read(picture)
    assert (reading.kind, reading.structure.type) == ("chart", sort)
    assert compare_charts(truth, reading.structure)["cell_f1"] > 0.95
    assert derender.Reading.from_json(reading.to("json")) == reading


def test_printed_values_are_exact_and_one_that_lies_is_a_problem(drawn):
    def plot(axes):
        axes.bar_label(
            axes.bar(["North", "South", "East", "West"], [41.37, 72.05, 18.6, 55]), ["41.37", "72.05", "18.6", "35"]
        )

    reading = derender.read(drawn(plot))
    assert values(reading.structure.series[0])[:3] == [41.37, 72.05, 18.6]
    assert values(reading.structure.series[0], "basis") == ["both", "both", "both", "measured"]
    assert values(reading.structure.series[0])[3] == pytest.approx(55, abs=0.4)
    assert [problem.code for problem in reading.problems] == ["printed_disagrees"]


def test_whiskers_that_run_along_grid_lines(drawn):
    ys, errors = np.array([3.0, 5.0, 4.0, 7.0, 6.0]), np.array([0.5, 1.0, 0.8, 1.2, 0.6])
    series = derender.read(drawn(lambda axes: axes.errorbar(XS, ys, errors, marker="o"), "ggplot")).structure.series[0]
    assert values(series, "x") == XS
    assert values(series, "low") == pytest.approx(ys - errors, abs=0.04)
    assert values(series, "high") == pytest.approx(ys + errors, abs=0.04)


def test_crossing_curves_are_told_apart_by_their_dashes(drawn):
    xs = np.linspace(0, 10, 300)
    curves = {"Model": np.sin, "Control": np.cos}

    def plot(axes):
        for (name, curve), dash in zip(curves.items(), ("-", "--"), strict=True):
            axes.plot(xs, curve(xs), "k" + dash, label=name)
        axes.figure.legend(loc="outside upper center", ncols=2)

    chart = derender.read(drawn(plot, form="jpg")).structure
    assert [series.name for series in chart.series] == list(curves)
    for series in chart.series:
        assert len(series.points) >= 100
        assert values(series) == pytest.approx(curves[series.name](np.array(values(series, "x"))), abs=0.04)


def test_twin_axes_and_a_factor(drawn):
    def plot(axes):
        for one, name, colour, ys in (
            (axes, "Mass", "C0", [2, 3, 5, 4, 6]),
            (axes.twinx(), "Count", "C1", [9e6, 7e6, 4e6, 5e6, 1e6]),
        ):
            one.plot(XS, ys, "o-", color=colour, label=name)
            one.set_ylabel(name)
        axes.figure.legend(loc="outside upper center", ncols=2)

    mass, count = derender.read(drawn(plot)).structure.series
    assert values(mass) == pytest.approx([2, 3, 5, 4, 6], abs=0.03)
    assert values(count) == pytest.approx([9e6, 7e6, 4e6, 5e6, 1e6], abs=6e4)


def test_years_in_uneven_steps_are_categories(drawn):
    years = ["2000", "2005", "2010", "2011", "2012"]
    chart = derender.read(drawn(lambda axes: axes.plot(years, [3, 5, 4, 7, 6], "o-"))).structure
    assert values(chart.series[0], "x") == years


def test_an_uneven_axis_is_read_between_its_ticks_and_reported(drawn):
    def plot(axes):
        axes.bar(["Ants", "Bees", "Cats"], [1.5, 4.5, 2.5])
        axes.set_yticks(range(6), ["0", "10", "20", "30", "200", "400"])

    reading = derender.read(drawn(plot))
    assert values(reading.structure.series[0]) == pytest.approx([15, 300, 25], rel=0.03)
    assert "uneven_axis" in [problem.code for problem in reading.problems]


@pytest.mark.parametrize("method", ["contour", "contourf"])
def test_a_contour_plot_is_not_forced_into_a_table(drawn, method):
    xs, ys = np.meshgrid(np.linspace(-3, 3, 60), np.linspace(-2, 2, 60))
    reading = derender.read(drawn(lambda axes: getattr(axes, method)(xs, ys, np.sin(xs) * np.cos(1.5 * ys))))
    assert (reading.status, reading.problems[0].code) == ("declined", "unknown_chart")
    assert "Contours" in reading.problems[0].message


def test_a_table_with_a_column_of_numbers_is_no_chart(drawn):
    def plot(axes):
        axes.axis("off")
        axes.table(
            [[str(k), name, str(7 * k)] for k, name in enumerate(["Oak", "Ash", "Elm", "Fir"], 1)], bbox=(0, 0, 1, 1)
        )

    reading = derender.read(drawn(plot))
    assert reading.kind != "chart"
    assert "fell_back" not in [problem.code for problem in reading.problems]


def test_hints_give_an_axis_a_label_and_a_name(drawn):
    def plot(axes):
        axes.bar(["Ants", "Bees", "Cats"], [10, 40, 25])
        axes.set(yticks=[], ylim=(0, 50))
        axes.figure.set_layout_engine("none")
        axes.set_position((0.1, 0.1, 0.8, 0.8))

    chart = {
        "axes": [{"side": "left", "ticks": [{"at": 342, "value": 0}, {"at": 38, "value": 50}]}],
        "texts": [{"at": (280, 356), "text": "Wasps"}],
        "series": [{"at": (280, 200), "name": "Sightings"}],
    }
    series = derender.read(drawn(plot), hints=derender.Hints(chart=chart)).structure.series[0]
    assert (series.name, series.origin, values(series, "x")) == ("Sightings", "user", ["Ants", "Wasps", "Cats"])
    assert values(series) == pytest.approx([10, 40, 25], abs=0.3)
