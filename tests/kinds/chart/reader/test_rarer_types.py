import csv
import io
import json
from functools import partial

import numpy as np
import other_charts as plots
import pytest
import vl_convert
from matplotlib.colors import LogNorm

import derender


@pytest.fixture(params=["png", "pdf"])
def read(request, drawn):
    def checked(plot):
        reading = derender.read(drawn(plot, form=request.param))
        assert (reading.kind, reading.status) == ("chart", "checked"), reading.problems
        return reading

    return checked


def column(reading, name="y"):
    return [getattr(point, name) for point in reading.structure.series[0].points]


def with_first_point(chart, **changes):
    first, *others = chart.series
    points = (first.points[0].model_copy(update=changes), *first.points[1:])
    return chart.model_copy(update={"series": (first.model_copy(update={"points": points}), *others)})


def test_a_heat_map_is_a_table_as_it_is_laid_out(read):
    reading = read(plots.heat_map)
    header, *rows = csv.reader(io.StringIO(reading.to("csv")))
    assert (header[1:], [row[0] for row in rows]) == (plots.SAMPLES, plots.GENES)
    assert np.array([row[1:] for row in rows], float) == pytest.approx(plots.LEVELS, abs=0.04)
    assert reading.structure.axis("y").title == "Log ratio"
    errors = np.array([[point.error for point in one.points] for one in reading.structure.series]).T
    assert (np.abs(np.array([row[1:] for row in rows], float) - plots.LEVELS) <= errors).all()


def test_a_heat_maps_printed_values_are_exact(drawn):
    chart = derender.read(drawn(partial(plots.heat_map, colours="viridis", printed=True, location="bottom"))).structure
    found = np.array([[point.y for point in one.points] for one in chart.series]).T
    assert found == pytest.approx(plots.LEVELS, abs=0.04)
    assert np.mean(found == plots.LEVELS) > 0.7


def test_a_heat_map_on_scales_with_a_log_bar(drawn):
    levels = 10 ** np.random.default_rng(2).uniform(0, 3, (8, 12))

    def plot(axes):
        axes.figure.colorbar(axes.pcolormesh(np.arange(13) * 5, np.arange(9), levels, norm=LogNorm(1, 1000)))

    series = derender.read(drawn(plot)).structure.series
    assert [float(one.name) for one in series] == pytest.approx(np.arange(12) * 5 + 2.5, abs=0.3)
    assert [point.x for point in series[0].points] == pytest.approx(np.arange(8)[::-1] + 0.5, abs=0.05)
    assert pytest.approx(levels[::-1], rel=0.06) == np.array([[point.y for point in one.points] for one in series]).T


def test_a_changed_cell_or_swapped_columns_lose_checked(drawn, verified):
    chart, faults = verified(drawn(plots.heat_map))
    a, b, *rest = chart.series
    swapped = [one.model_copy(update={"name": other.name, "ink": other.ink}) for one, other in ((a, b), (b, a))]
    assert faults(with_first_point(chart, y=a.points[0].y + 0.3)) == ["wrong_colour"]
    assert faults(chart.model_copy(update={"series": (*swapped, *rest)})) == ["wrong_name"] * 2
    assert "unexplained_ink" in faults(chart.model_copy(update={"series": (b, *rest)}))


def test_points_that_are_coloured_by_a_bar_are_no_heat_map(drawn):
    xs, ys, shades = np.random.default_rng(3).uniform(0, 10, (3, 30))
    chart = derender.read(drawn(lambda axes: axes.figure.colorbar(axes.scatter(xs, ys, c=shades)))).structure
    assert chart.type == "scatter"


def test_a_waterfalls_steps_have_signs(read):
    reading = read(plots.waterfall)
    assert column(reading) == pytest.approx([*plots.STEPS.values(), 105], abs=0.5)
    assert column(reading, "start") == pytest.approx([0, 120, 165, 135, 80, 0], abs=0.5)


def test_ranges(read):
    reading = read(plots.ranges)
    assert column(reading, "start") + column(reading, "end") == pytest.approx([2, 6, 15, 8, 11, 18, 26, 18], abs=0.1)
    assert reading.to("csv").splitlines()[0] == "category,value,value start,value end"


def test_bubbles_have_the_magnitudes_that_the_legend_gives(read):
    reading = read(plots.bubbles)
    assert column(reading) == pytest.approx(plots.BUBBLES[:, 1], abs=0.2)
    assert column(reading, "magnitude") == pytest.approx(plots.BUBBLES[:, 2], rel=0.04)


def test_a_changed_magnitude_loses_checked(drawn, verified):
    chart, faults = verified(drawn(plots.bubbles))
    assert faults(with_first_point(chart, magnitude=150)) == ["no_ink"]


@pytest.mark.parametrize(("value", "status"), [(400, "checked"), (800, "partial")])
def test_a_typed_magnitude_is_kept_and_verified(drawn, value, status):
    edit = {"do": "set_value", "id": "series1.3", "part": "magnitude", "value": value}
    reading = derender.read(drawn(plots.bubbles), hints={"corrections": [{"edits": [edit]}]})
    assert (column(reading, "magnitude")[2], reading.status) == (value, status)


def test_an_exploded_pie(read):
    reading = read(plots.exploded_pie)
    assert dict(zip(column(reading, "x"), column(reading), strict=True)) == pytest.approx(plots.SHARES, abs=0.25)
    assert [point.x for point in reading.structure.series[0].points if point.offset] == ["Gas"]


def test_bars_go_on_beyond_a_break(read):
    assert column(read(plots.broken_bars)) == pytest.approx(list(plots.BROKEN.values()), rel=0.006)


def test_a_value_inside_a_break_is_in_doubt(drawn, verified):
    chart, faults = verified(drawn(plots.broken_bars))
    assert "uneven_axis" in faults(with_first_point(chart, y=50))


def test_a_trace_is_measured_by_its_scale_bars(read):
    reading = read(plots.trace)
    xs, ys = np.array(column(reading, "x")), np.array(column(reading))
    fine = np.linspace(xs[0], xs[-1], 2000)
    deep = fine[np.interp(fine, xs, ys) < -200]
    assert (np.ptp(deep), ys.min()) == pytest.approx((18 * np.log(2) ** 0.5, -400), rel=0.04)
    assert [axis.unit for axis in reading.structure.axes] == ["ms", "pA"]


def test_an_inset_is_a_panel_of_its_own(drawn):
    main, inset = derender.read_all(drawn(plots.with_inset))
    assert (main.status, inset.status) == ("checked", "checked")
    assert column(main) == pytest.approx([90, 50, 28, 17, 12, 10], abs=0.3)
    assert column(inset) == pytest.approx([0.2, 0.5, 0.6, 0.9], abs=0.01)


def test_rows_of_signs_name_the_bars(read):
    labels = [f"LPS {first} Drug {second}" for second in "−+" for first in "−+"]
    assert column(read(plots.signed_bars), "x") == labels


def test_stars_over_error_bars_are_no_observations(read):
    assert [one.role for one in read(plots.starred_bars).structure.series] == ["data"]


def test_a_bar_that_is_buried_under_its_dots_is_at_their_mean(drawn):
    assert column(derender.read(drawn(plots.dotted_bars))) == pytest.approx(
        np.mean(list(plots.GROUPS.values()), axis=1), abs=0.15
    )


def test_a_delta_before_a_name_is_kept(drawn):
    names = ["WT", "Δ10", "ΔrpoS", "Δ9"]
    assert column(derender.read(drawn(lambda axes: axes.bar(names, [3, 5, 2, 4]))), "x") == names


def test_censor_marks(read):
    assert read(plots.censored).structure.series[0].censored == pytest.approx([10, 25, 37, 52], abs=0.15)


def test_a_forest_plot_with_subgroups_weights_and_an_arrow(read):
    reading, rows = read(plots.forest), [row for row in plots.STUDIES if row[1:]]
    assert list(zip(*(column(reading, name) for name in ("x", "y", "low", "high", "weight")), strict=True)) == rows
    assert column(reading, "subgroup") == ["Adults"] * 4 + ["Children"] * 3 + [""]
    assert np.flatnonzero(column(reading, "pooled")).tolist() == [3, 6, 7]


@pytest.mark.parametrize("plot", [plots.violins, plots.boxed_violins])
def test_violins_give_their_medians(drawn, plot):
    reading = derender.read(drawn(plot))
    assert (reading.status, column(reading)) == ("checked", pytest.approx(np.median(plots.SAMPLED, axis=1), abs=0.04))


@pytest.mark.parametrize("plot", [plots.heat_map, plots.waterfall, plots.bubbles, plots.exploded_pie])
def test_the_drawings_read_back(drawn, plot):
    reading = derender.read(drawn(plot))
    assert derender.Reading.from_json(reading.to("json")) == reading
    pictures = [reading.to("svg").encode(), vl_convert.vegalite_to_png(json.loads(reading.to("vega-lite")), scale=1.2)]
    for picture in pictures[: 1 + (plot is plots.waterfall)]:
        again = derender.read(picture)
        assert column(again) == pytest.approx(column(reading), abs=0.015 * max(map(abs, column(reading))) + 0.05)


def test_a_spectrum_with_no_scale_is_in_per_cent_of_the_plot(drawn):
    def plot(axes):
        xs = np.linspace(300, 700, 200)
        axes.plot(xs, 0.1 + 0.7 * np.exp(-(((xs - 520) / 40) ** 2)))
        axes.set(ylim=(0, 1), yticks=[], ylabel="Absorbance (a.u.)", xlabel="Wavelength (nm)")

    reading = derender.read(drawn(plot))
    top = int(np.argmax(column(reading)))
    assert (reading.status, reading.structure.axis("y").unit) == ("partial", "% of the plot")
    assert (column(reading, "x")[top], column(reading)[top]) == pytest.approx((520, 80), abs=3)


@pytest.mark.parametrize(
    ("starts", "steps", "foot"),
    [([0, 40, 70, 50, 0, 0], [40, 30, -20, -50, 25, 25], 0), ([0, 100, 112, 104, 0], [100, 12, -8, -9, 95], 80)],
    ids=["a step back to zero", "totals on an axis that starts at 80"],
)
def test_a_waterfalls_totals_are_told_from_its_steps(drawn, starts, steps, foot):
    def plot(axes):
        colours = ["grey", *("green" if step > 0 else "red" for step in steps[1:-1]), "grey"]
        axes.bar(list("ABCDEF")[: len(steps)], steps, bottom=starts, color=colours)
        axes.set_ylim(foot, max(starts) + 8)

    reading = derender.read(drawn(plot))
    assert column(reading) == pytest.approx(steps, abs=0.4)
    assert derender.check(drawn(plot), reading.to("csv")).verdict == "agrees"


def test_a_range_below_zero_starts_at_its_lower_end(drawn):
    reading = derender.read(drawn(lambda axes: axes.bar(list("ABCD"), [8, 8, 9, 10], bottom=[-12, -5, 3, 9])))
    assert column(reading, "start") + column(reading) == pytest.approx([-12, -5, 3, 9, 8, 8, 9, 10], abs=0.15)


@pytest.mark.parametrize("form", ["png", "pdf"])
def test_a_bar_that_runs_out_of_the_plot_is_in_doubt(drawn, form):
    def plot(axes):
        axes.bar(list("ABCD"), [12, 80, 9, 15])
        axes.set_ylim(0, 25)

    reading = derender.read(drawn(plot, form=form))
    assert [(one.code, one.elements) for one in reading.problems] == [("hidden_marks", (column(reading, "id")[1],))]


def test_a_grid_gives_no_censor_marks(drawn):
    def plot(axes):
        axes.step([0, 3, 7, 12, 18, 25, 31, 36], [1, 0.92, 0.83, 0.7, 0.55, 0.47, 0.35, 0.35], "k", where="post")
        axes.grid(color="grey", linestyle=":")

    assert derender.read(drawn(plot)).structure.series[0].censored == ()


def test_an_i_on_its_side_is_no_minus(drawn):
    def plot(axes):
        axes.bar(list("DEFGHI"), [5, 3, 4, 6, 2, 4])
        axes.tick_params("x", labelrotation=90)

    assert "−" not in column(derender.read(drawn(plot)), "x")
