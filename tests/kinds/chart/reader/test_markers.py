"""Markers of odd forms, in clumps and in odd places, and what passes for them."""

import numpy as np
import pytest

import derender

XS, YS = np.random.default_rng(5).uniform(0.5, 9.5, (2, 16))


def places(reading):
    assert reading.kind == "chart", reading.problems
    return np.array([complex(point.x, point.y) for one in reading.structure.data.series for point in one.points])


def assert_same_points(found, xs, ys, within=0.08):
    assert len(found) == len(xs)
    assert np.abs(found[:, None] - (np.array(xs) + 1j * np.array(ys))).min(axis=0).max() < within


@pytest.mark.parametrize("marker", ["_", "|", "1"])
def test_a_marker_of_a_stroke_or_three(drawn, marker):
    reading = derender.read(drawn(lambda axes: axes.scatter(XS, YS, s=90, marker=marker, c="tab:red")))
    assert_same_points(places(reading), XS, YS, 0.1)
    assert not any(point.low or point.high for point in reading.structure.series[0].points)


def test_pale_markers_in_pairs_and_threes_are_parted_and_proved(drawn):
    xs, ys = np.r_[XS, XS[2:5] + 0.13, XS[2] + 0.05], np.r_[YS, YS[2:5] + 0.03, YS[2] + 0.25]
    reading = derender.read(drawn(lambda axes: axes.scatter(xs, ys, s=90, marker="p", c="gold", lw=0)))
    assert_same_points(places(reading), xs, ys, 0.06)
    assert reading.status == "checked", reading.problems


def test_a_marker_that_has_no_ink_of_its_own_is_doubted(drawn, verified):
    chart, codes = verified(drawn(lambda axes: axes.scatter(XS, YS, s=90)))
    (series,) = chart.series
    twin = series.points[0].model_copy(update={"id": "twin", "y": series.points[0].y + 0.01})
    doubled = chart.model_copy(update={"series": (series.model_copy(update={"points": (*series.points, twin)}),)})
    assert (codes(chart), codes(doubled)) == ([], ["hidden_marks"])


def test_a_mean_must_lie_within_its_error_bar_and_be_alone_in_its_category(drawn, verified):
    chart, codes = verified(drawn(lambda axes: axes.errorbar(["Oak", "Ash", "Elm"], [3, 5, 4], 1, fmt="s", capsize=4)))
    (series,), first = chart.series, chart.series[0].points[0]

    def having(*points):
        return chart.model_copy(update={"series": (series.model_copy(update={"points": points + series.points[1:]}),)})

    assert codes(chart) == []
    assert "doubtful_error_bar" in codes(having(first.model_copy(update={"low": first.high})))
    assert "repeated_label" in codes(having(first, first.model_copy(update={"id": "twin"})))


def test_a_speck_of_dirt_among_markers_is_no_point(drawn):
    def plot(axes):
        axes.scatter(XS, YS, s=60, c="k")
        axes.scatter([5], [5], s=3, c="k", lw=0)

    assert_same_points(places(derender.read(drawn(plot))), XS, YS)


def test_a_line_that_ends_on_another_may_go_on_under_it(drawn):
    def plot(axes):
        axes.plot([1, 2, 3], [5, 4, 3.1], "o-", ms=8, label="Female")
        axes.plot(range(1, 7), [1, 2, 3, 4, 5, 6], "o-", ms=8, c="k", label="Male")
        axes.legend()

    assert any("may go on under" in problem.message for problem in derender.read(drawn(plot)).problems)


@pytest.mark.parametrize("marker", "o^s")
def test_the_edge_of_a_marker_is_no_error_bar(drawn, marker):
    (series,) = derender.read(
        drawn(lambda axes: axes.scatter(XS[:5], YS[:5], s=80, marker=marker, c="k"))
    ).structure.series
    assert {(point.low, point.high, point.x_low, point.x_high) for point in series.points} == {(None,) * 4}


def test_points_beyond_the_ends_of_the_spines(drawn):
    def plot(axes):
        axes.scatter(XS, YS, c="k")
        axes.set_xticks([2, 4, 6, 8])
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines["bottom"].set_bounds(2, 8)

    assert_same_points(places(derender.read(drawn(plot))), XS, YS)


def test_ticks_with_no_spine_are_no_markers(drawn):
    def plot(axes):
        axes.scatter(XS, YS, c="tab:green")
        axes.tick_params(direction="in", length=6, width=2.5, right=True)
        axes.spines[:].set_visible(False)

    assert_same_points(places(derender.read(drawn(plot))), XS, YS)


def test_minor_ticks_do_not_shift_an_axis_that_has_no_major_ones(drawn):
    def plot(axes):
        axes.scatter(XS, YS)
        axes.set_xticks(range(11))
        axes.minorticks_on()
        axes.tick_params(which="major", length=0)

    assert_same_points(places(derender.read(drawn(plot))), XS, YS)


def test_the_dots_of_a_line_are_no_markers(drawn):
    reading = derender.read(drawn(lambda axes: axes.plot([0, 1, 2, 3, 4], [4, 3, 1, 2.5, 3.5], ":", lw=2.5)))
    assert [series.mark for series in reading.structure.series] == ["line"]
