"""What the charts of papers hold beside their data, each drawn with matplotlib."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest
from matplotlib.dates import DateFormatter, HourLocator, MonthLocator

import derender

GROUPS, MEANS, ERRORS = ["Sham", "Saline", "Low", "High"], [3.0, 5.5, 4.2, 7.1], np.array([0.6, 0.9, 0.7, 1.1])
XS = np.linspace(1, 20, 20)
YS = 2 + 0.4 * XS + np.random.default_rng(3).normal(0, 1.2, 20)


def read(picture):
    reading = derender.read(picture)
    assert reading.kind == "chart", reading.problems
    return reading


def roles(reading):
    return [series.role for series in reading.structure.series]


def column(series, field="y"):
    return [getattr(point, field) for point in series.points]


@pytest.mark.parametrize("form", ["png", "svg", "pdf"])
def test_a_legend_of_one_entry_is_no_data(drawn, form):
    reading = read(drawn(lambda axes: (axes.scatter(XS, YS, label="Measured"), axes.legend()), form=form))
    (series,) = reading.structure.series
    assert (series.name, column(series)) == ("Measured", pytest.approx(YS, abs=0.05))


def test_a_fit_its_band_and_a_threshold_are_not_data(drawn):
    def plot(axes):
        grid = np.linspace(1, 20, 60)
        reach = 0.8 + 0.012 * (grid - 10) ** 2
        axes.fill_between(grid, 2 + 0.4 * grid - reach, 2 + 0.4 * grid + reach, color="0.85", lw=0)
        axes.plot(grid, 2 + 0.4 * grid, "r")
        axes.plot(XS, YS, "ko")
        axes.axhline(-1.5, c="k", ls="--", lw=1)
        axes.set_ylim(-4, 16)
        axes.text(2, 14, "$R^2$ = 0.71")

    reading = read(drawn(plot))
    data, fit, threshold = reading.structure.series
    assert roles(reading) == ["data", "fit", "reference"]
    assert column(data) == pytest.approx(YS, abs=0.12)
    middle = min(fit.points, key=lambda point: abs(point.x - 10))
    assert (fit.band, middle.y - middle.low, middle.high - middle.y) == (True, *[pytest.approx(0.8, abs=0.15)] * 2)
    assert column(threshold) == pytest.approx([-1.5, -1.5], abs=0.08)
    assert len(reading.to("csv").splitlines()) == 1 + len(XS)
    assert {row["role"] for _, row in reading.to_pandas().iterrows()} == {"data", "fit", "reference"}


def test_dots_stars_and_a_bracket_over_bars(drawn):
    def plot(axes):
        axes.bar(GROUPS, MEANS, 0.6, yerr=ERRORS, capsize=6, color="0.8", edgecolor="k")
        for place, mean in enumerate(MEANS):
            axes.plot(place + np.array([-0.2, -0.12, 0.13, 0.2]), mean + np.array([-1.1, 1.3, -0.6, 0.5]), "ko", ms=4)
        axes.plot([0, 0, 3, 3], [9, 9.3, 9.3, 9], "k", lw=1)
        axes.text(1.5, 9.4, "***", ha="center")
        axes.set_ylim(0, 10.5)

    bars, dots = read(drawn(plot)).structure.series
    assert (column(bars, "x"), column(bars)) == (GROUPS, pytest.approx(MEANS, abs=0.05))
    assert column(bars, "high") == pytest.approx(MEANS + ERRORS, abs=0.08)
    assert (dots.role, column(dots, "x")) == ("individual", np.repeat(GROUPS, 4).tolist())


def test_means_with_error_bars_and_no_bars(drawn):
    def plot(axes):
        axes.errorbar(GROUPS, MEANS, ERRORS, fmt="ko", mfc="0.8", ms=11, capsize=7)
        axes.set(xlim=(-0.6, 3.6), ylim=(0, 9))

    (means,) = read(drawn(plot)).structure.series
    assert (means.role, column(means, "x"), column(means)) == ("data", GROUPS, pytest.approx(MEANS, abs=0.06))
    assert column(means, "low") == pytest.approx(MEANS - ERRORS, abs=0.06)


def test_the_inner_of_two_levels_of_labels_names_the_series(drawn):
    def plot(axes):
        axes.bar([0, 1, 3, 4], MEANS, color=["k", "0.7"] * 2, tick_label=["WT", "KO"] * 2)
        axes.set_xticks([0.5, 3.5], ["Cortex", "Thalamus"], minor=True)
        axes.tick_params(which="minor", length=0, pad=24)

    found = {one.name: {p.x: p.y for p in one.points} for one in read(drawn(plot)).structure.series}
    wanted = {"WT": {"Cortex": 3, "Thalamus": 4.2}, "KO": {"Cortex": 5.5, "Thalamus": 7.1}}
    assert found == {name: pytest.approx(own, abs=0.05) for name, own in wanted.items()}


def test_a_bar_of_zero_is_a_row_and_is_sure_only_if_it_is_printed(drawn):
    printed = read(drawn(lambda axes: (axes.bar_label(axes.bar(GROUPS, [3, 0, 4, 7])), axes.set_ylim(0, 8))))
    assert (column(printed.structure.series[0]), printed.status) == ([3, 0, 4, 7], "checked")
    bare = read(drawn(lambda axes: axes.bar(GROUPS, [3, 0, 4, 7])))
    assert column(bare.structure.series[0]) == pytest.approx([3, 0, 4, 7], abs=0.04)
    assert "hidden_marks" in [problem.code for problem in bare.problems]


def test_a_step_curve_gives_its_corners_in_order(drawn):
    times, alive = [0, 3, 7, 12, 20], [100, 80, 70, 35, 35]
    (curve,) = read(drawn(lambda axes: (axes.step(times, alive, where="post"), axes.set_ylim(0, 105)))).structure.series
    assert column(curve, "x") == pytest.approx([0, 3, 3, 7, 7, 12, 12, 20], abs=0.1)
    assert column(curve) == pytest.approx([100, 100, 80, 80, 70, 70, 35, 35], abs=0.6)


def test_clock_times_run_on_past_midnight(drawn):
    def plot(axes):
        axes.plot([datetime(2024, 3, 1, 18) + timedelta(hours=3 * k) for k in range(4)], MEANS, "o-")
        axes.xaxis.set(major_locator=HourLocator(range(0, 24, 3)), major_formatter=DateFormatter("%H:%M"))

    reading = read(drawn(plot))
    assert column(reading.structure.series[0], "x") == ["18:00", "21:00", "00:00", "03:00"]
    assert [row[:5] for row in reading.to("csv", resample=1.5).splitlines()[4:7]] == ["22:30", "00:00", "01:30"]


def test_dates_on_two_lines(drawn):
    days = [date(2023, 10, 1), date(2023, 11, 20), date(2024, 1, 10), date(2024, 3, 1)]

    def plot(axes):
        axes.plot(days, MEANS, "o-")
        axes.xaxis.set(major_locator=MonthLocator(), major_formatter=DateFormatter("%b\n%Y"))

    read_days = map(date.fromisoformat, column(read(drawn(plot)).structure.series[0], "x"))
    assert all(abs((day - true).days) <= 1 for day, true in zip(read_days, days, strict=True))


def test_a_log_axis_of_negative_numbers(drawn):
    def plot(axes):
        axes.plot([1, 2, 3, 4], [-2, -30, -150, -4000], "o-")
        axes.set_yscale("symlog", linthresh=0.1)
        axes.set_ylim(-1e4, -1)

    chart = read(drawn(plot)).structure
    assert (chart.axes[1].scale, column(chart.series[0])) == ("log", pytest.approx([-2, -30, -150, -4000], rel=0.04))


def test_error_bars_that_end_under_dots_are_not_checked(drawn):
    def plot(axes):
        axes.bar(GROUPS, [3, 5, 4, 7], yerr=0.8, capsize=6, color="#cccccc")
        for place, mean in enumerate([3, 5, 4, 7]):
            axes.plot(place + np.array([0, 0, -0.2, 0.2]), mean + np.array([0.8, -0.8, -1.5, 1.4]), "ro")

    messages = [problem.message for problem in read(drawn(plot)).problems if problem.code == "doubtful_error_bar"]
    assert any(message.startswith("Dots lie on") for message in messages)


def test_a_thick_steep_line_gives_a_point_for_each_year(drawn):
    years, counts = np.arange(1990, 2003), [80, 110, 50, 100, 20, 380, 240, 130, 200, 70, 50, 20, 300]

    def plot(axes):
        axes.plot(years, counts, c="olive", lw=3.5)
        axes.set(xlim=(1960, 2005), ylim=(0, 400))

    (line,) = read(drawn(plot)).structure.series
    assert np.interp(years, column(line, "x"), column(line)) == pytest.approx(counts, abs=12)


def test_dashed_whiskers_end_at_their_caps_and_a_missing_one_at_its_hinge(drawn):
    boxes = [(1, 4, 5, 6.5, 9), (3, 3, 4, 6, 8.5), (0.5, 2, 3, 4, 4.4)]

    def plot(axes):
        stats = [
            dict(zip(("whislo", "q1", "med", "q3", "whishi"), box, strict=True), label=name)
            for box, name in zip(boxes, GROUPS, strict=False)
        ]
        axes.bxp(stats, showfliers=False, widths=0.6, whiskerprops={"ls": (0, (4, 4))}, medianprops={"c": "k", "lw": 3})

    (series,) = read(drawn(plot)).structure.series
    found = [(point.low, point.q1, point.y, point.q3, point.high) for point in series.points]
    assert np.array(found) == pytest.approx(np.array(boxes), abs=0.08)


def test_limits_that_are_drawn_as_lines_are_a_band(drawn):
    def plot(axes):
        grid = np.linspace(0, 10, 80)
        for offset, look in ((0, "k-"), (1.5, "k--"), (-1, "k--")):
            axes.plot(grid, 8 / (1 + np.exp(5 - grid)) + offset, look, lw=1 if offset else 2.2)

    (line,) = read(drawn(plot)).structure.series
    middle = min(line.points, key=lambda point: abs(point.x - 8))
    assert (line.band, middle.high - middle.y, middle.y - middle.low) == (
        True,
        pytest.approx(1.5, abs=0.1),
        pytest.approx(1, abs=0.1),
    )


def test_survival_curves_start_together_though_one_hides_the_other(drawn):
    def plot(axes):
        axes.step([0, 8, 11, 15, 20], [100, 70, 45, 20, 20], "r", where="post", label="Vehicle")
        axes.step([0, 12, 14, 17, 20], [100, 85, 75, 60, 60], "g", where="post", label="Treated")
        axes.set(xlim=(0, 21), ylim=(0, 105))
        axes.legend(loc="lower left")

    starts = {one.name: (one.points[0].x, one.points[0].y) for one in read(drawn(plot)).structure.series}
    assert starts == dict.fromkeys(("Vehicle", "Treated"), pytest.approx((0, 100), abs=0.6))


def test_a_line_with_error_bars_and_no_markers(drawn):
    (line,) = read(drawn(lambda axes: axes.errorbar([0, 1, 2, 3], MEANS, ERRORS, capsize=4))).structure.series
    assert column(line) == pytest.approx(MEANS, abs=0.06)
    assert column(line, "high") == pytest.approx(MEANS + ERRORS, abs=0.08)


def test_labels_that_read_downward(drawn):
    names = ["Belarus", "Belize", "Cabo Verde", "Brazil"]
    reading = read(drawn(lambda axes: (axes.bar(names, MEANS), axes.tick_params("x", rotation=-90, labelsize=8))))
    assert column(reading.structure.series[0], "x") == names


def test_a_stack_with_dense_level_hatching(drawn):
    def plot(axes):
        axes.bar(GROUPS, MEANS, 0.5, color="teal", hatch="---", label="Early")
        axes.bar(GROUPS, 2 * ERRORS, 0.5, MEANS, color="orange", hatch="//", label="Late")
        axes.legend(loc="upper left")

    found = {series.name: column(series) for series in read(drawn(plot)).structure.series}
    assert found == {"Early": pytest.approx(MEANS, abs=0.1), "Late": pytest.approx(2 * ERRORS, abs=0.1)}


def test_dots_on_a_fitted_curve_of_another_colour_are_all_found(drawn):
    def plot(axes):
        axes.plot(XS, 2 + 0.4 * XS, "k", lw=2)
        axes.plot(XS, 2 + 0.4 * XS + 0.15 * (YS - 2 - 0.4 * XS), "bo", ms=3.5)

    data, fit = read(drawn(plot)).structure.series
    assert (column(data, "x"), fit.role) == (pytest.approx(XS, abs=0.15), "fit")


def test_a_pale_grid_line_above_a_bar_is_no_error_bar(drawn):
    def plot(axes):
        axes.bar(GROUPS, [31, 52, 18, 44], 0.9, color="#595959")
        axes.set(ylim=(-3, 55), frame_on=False, axisbelow=True)
        axes.grid(c="#ebebeb", lw=1.6)

    assert column(read(drawn(plot)).structure.series[0], "high") == [None] * 4


def test_a_dashed_survival_curve_with_censor_marks_never_rises(drawn):
    def plot(axes):
        axes.step([0, 2, 5, 9, 13, 20], [100, 88, 70, 52, 30, 30], "b--", where="post", label="Vehicle")
        axes.step([0, 4, 8, 14, 17, 20], [100, 92, 80, 66, 55, 55], "r", where="post", label="Treated")
        axes.plot([3.5, 7, 11, 16], [88, 70, 52, 30], "b|")
        axes.set(xlim=(0, 21), ylim=(0, 105))
        axes.legend(loc="lower left")

    curves = {one.name: one for one in read(drawn(plot)).structure.series}
    assert max(np.diff(column(curves["Vehicle"]))) <= 0
    heights = np.interp([1, 3, 6, 10, 18], column(curves["Vehicle"], "x"), column(curves["Vehicle"]))
    assert heights == pytest.approx([100, 88, 70, 52, 30], abs=1)


def test_markers_that_overlap_are_parted(drawn):
    xs, ys = np.r_[XS[::2], XS[::2] + 0.22], np.r_[YS[::2], YS[::2] + 0.1]
    reading = read(drawn(lambda axes: axes.plot(xs, ys, "ko", ms=8)))
    found = np.array(column(reading.structure.series[0], "x"))
    assert np.abs(found - xs[:, None]).min(axis=1).max() < 0.1
    assert len(found) == len(xs) or reading.status == "partial"


@pytest.mark.parametrize("look", [{"c": "r", "ls": "--"}, {"c": "k", "ls": ":"}])
def test_a_threshold_on_a_tick_is_kept_among_grid_lines_of_another_look(drawn, look):
    def plot(axes):
        axes.plot(XS, YS, "bo")
        axes.set(ylim=(0, 16), yticks=range(0, 17, 2))
        axes.grid(axis="y", c="0.85", lw=0.8)
        axes.axhline(14, lw=1.5, **look)

    _, threshold = read(drawn(plot)).structure.series
    assert (threshold.role, column(threshold)) == ("reference", pytest.approx([14, 14], abs=0.08))


def test_dodged_means_at_doses_in_even_steps_are_categories(drawn):
    doses = ["0", "25", "50", "100"]

    def plot(axes):
        for shift, marker, name in ((-0.15, "o", "Male"), (0.15, "s", "Female")):
            axes.errorbar(np.arange(4) + shift, np.array(MEANS) + 9 * shift, ERRORS, fmt=marker, capsize=3, label=name)
        axes.set_xticks(range(4), doses)
        axes.legend()

    assert [column(series, "x") for series in read(drawn(plot)).structure.series] == [doses, doses]


def test_error_bars_that_end_on_a_grid_line_are_checked(drawn):
    def plot(axes):
        axes.bar(GROUPS, MEANS, yerr=ERRORS, color="0.7")
        axes.grid(color="0.92")
        axes.set_axisbelow(True)

    reading = read(drawn(plot))
    assert column(reading.structure.series[0], "high") == pytest.approx(MEANS + ERRORS, abs=0.08)
    assert reading.status == "checked", reading.problems


def test_a_panel_with_no_labels_at_all_lacks_none(drawn):
    reading = read(drawn(lambda axes: (axes.bar(range(4), MEANS), axes.set_xticks(range(4), [""] * 4))))
    assert (column(reading.structure.series[0], "x"), reading.status) == ([""] * 4, "checked")


def test_series_of_one_colour_keep_their_lanes_where_a_bar_is_missing(drawn):
    def plot(axes):
        for lane, (name, colour) in enumerate([("2016", "0.75"), ("2017", "maroon"), ("2018", "maroon")]):
            first = int(lane == 0)
            axes.bar(
                np.arange(first, 4) + 0.27 * (lane - 1), np.add(MEANS, lane)[first:], 0.2, color=colour, label=name
            )
        axes.set_xticks(range(4), GROUPS)
        axes.legend(loc="upper left")

    found = {series.name: column(series) for series in read(drawn(plot)).structure.series}
    assert found["2018"] == pytest.approx(np.add(MEANS, 2), abs=0.08)


def test_a_grid_line_over_the_middle_of_each_bar_does_not_halve_it(drawn):
    def plot(axes):
        axes.bar(GROUPS, MEANS, color="navy")
        axes.bar(GROUPS, ERRORS, bottom=MEANS, color="olive")
        axes.grid(color="0.85", lw=1.5)

    assert column(read(drawn(plot)).structure.series[0]) == pytest.approx(MEANS, abs=0.08)
