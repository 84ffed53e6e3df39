"""Error bars in vector files, told from the markers, caps and outlines that look like them."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.path import Path

import derender
from derender.kinds.chart.stats.dots import dots_by_group

COLOURS = {"Sham": "#d4d4d4", "Vehicle": "#00c000", "Treated": "#4060ff"}
MEANS = [31.0, 52.0, 44.0]
STEPS = np.array([-9.0, -5.5, -1.0, 2.5, 4.0, 9.0])  # from a mean to its dots
SE = STEPS.std(ddof=1) / len(STEPS) ** 0.5
SPURRED = Path([(0, 0.96), (0, 1), (0, 0.96), (1, -1), (-1, -1), (0, 0.96)], closed=True)


def points_of(reading):
    assert reading.status == "checked", reading.problems
    return [point for series in reading.structure.data.series for point in series.points]


@pytest.mark.parametrize("look", [{"marker": SPURRED, "mfc": "none"}, {"marker": "P", "mew": 0}], ids=["spur", "plus"])
def test_a_markers_own_outline_is_no_error_bar(drawn, look):
    xs, ys = np.random.default_rng(0).uniform(0, 50, (2, 14))
    points = points_of(derender.read(drawn(lambda axes: axes.plot(xs, ys, ls="", ms=5, **look), form="pdf")))
    assert [(point.low, point.high, point.x_low, point.x_high) for point in points] == [(None,) * 4] * 14


def test_the_caps_of_short_error_bars_are_no_intervals_across(drawn):
    xs, ys, errors = [1, 3, 6, 12, 18], np.array([32, 20, 12, 8, 15]), np.array([3, 0.2, 0, 0.25, 2])
    reading = derender.read(drawn(lambda axes: axes.errorbar(xs, ys, errors, fmt="o-", capsize=5), form="pdf"))
    points = points_of(reading)
    assert [(point.x_low, point.x_high) for point in points] == [(None, None)] * 5
    assert [point.high or point.y for point in points] == pytest.approx(ys + errors, abs=0.02)


def test_intervals_both_ways_are_kept(drawn):
    xs, ys = np.array([2, 5, 9, 12, 18]), np.array([32, 20, 12, 8, 15])
    reading = derender.read(drawn(lambda axes: axes.errorbar(xs, ys, 2, 1, fmt="o", capsize=3), form="pdf"))
    ends = [(point.x_high, point.high) for point in points_of(reading)]
    assert np.array(ends) == pytest.approx(np.c_[xs + 1, ys + 2], abs=0.02)


def test_stems_that_are_written_dot_by_dot_reach_their_caps(drawn):
    rows = {
        "Adams": (1.3, 1.56, 1.88),
        "Baker": (1.27, 1.5, 1.79),
        "Clark": (1.35, 1.6, 1.84),
        "Davis": (1.2, 1.4, 1.7),
    }

    def plot(axes):
        for k, (low, _, high) in enumerate(rows.values()):
            for x in np.arange(low, high - 0.001, 0.008):
                axes.plot([x, x + 0.001], [k, k], c="k", lw=1)
            axes.vlines([low, high], k - 0.1, k + 0.1, color="k", lw=0.7)
        axes.plot([row[1] for row in rows.values()], list(rows), "ko", mfc="none")
        axes.set(xlim=(1.1, 2), ylim=(-0.6, 3.6))

    points = derender.read(drawn(plot, form="pdf")).structure.data.series[0].points
    found = {point.x: (point.low, point.y, point.high) for point in points}
    assert found == {name: pytest.approx(row, abs=0.001) for name, row in rows.items()}


def dotted_bars(axes, rounding=0.0, arms=(1, 1)):
    """With outlines inside the bars, and error bars whose ends are off by `rounding`."""
    axes.set(xlim=(-0.6, 2.6), ylim=(0, 70))
    axes.set_xticks(range(3), list(COLOURS))
    axes.figure.draw_without_rendering()
    inset = 70 * 0.5 / 72 / (axes.bbox.height / axes.figure.dpi)  # half a point
    axes.bar(range(3), np.array(MEANS) - inset, 0.6, color=list(COLOURS.values()), ec="k", lw=1)
    for k, mean in enumerate(MEANS):
        axes.plot(k + np.array([-0.2, 0.2, -0.2, 0.2, -0.2, 0.2]), mean + STEPS, "ko", ms=4)
        yield k, mean - arms[0] * SE, mean + arms[1] * SE + rounding * (-1) ** k


@pytest.mark.parametrize(("rounding", "arms"), [(0.02, (1, 1)), (0, (0, 1))], ids=["rounded ends", "one arm"])
def test_a_bar_with_its_outline_inside_it_ends_at_the_outer_edge(drawn, rounding, arms):
    def plot(axes):
        for k, low, high in dotted_bars(axes, rounding, arms):
            axes.vlines(k, low, high, color="k", lw=1)
            axes.hlines([low, high][1 - arms[0] :], k - 0.1, k + 0.1, color="k", lw=1)

    points = points_of(derender.read(drawn(plot, form="pdf")))
    assert [point.y for point in points] == pytest.approx(MEANS, abs=0.01)
    assert [(point.dots_agree, point.n) for point in points] == [(True, 6)] * 3


def test_an_error_bar_that_is_one_fill_is_no_dot(drawn):
    def plot(axes):
        for k, low, high in dotted_bars(axes):
            half = [(0.085, low - 0.15), (0.085, low + 0.15), (0.005, low + 0.15)]
            half += [(x, low + high - y) for x, y in half[::-1]]
            corners = [(k + x, y) for x, y in half] + [(k - x, y) for x, y in half[::-1]]
            axes.add_patch(Polygon(corners, fc="k", lw=0))
            axes.plot(k, (low + high) / 2, "ko", ms=4)

    chart = derender.read(drawn(plot, form="pdf")).structure
    assert [len(dots) for dots in dots_by_group(chart).values()] == [7] * 3


def bare_bars(axes):
    axes.bar(range(3), MEANS, color=list(COLOURS.values()))
    axes.set_xticks(range(3), [""] * 3)
    axes.set_ylabel("Weight (g)")


def test_bars_that_only_their_colours_tell_apart_are_not_checked(drawn):
    assert [problem.code for problem in derender.read(drawn(bare_bars, form="pdf")).problems] == ["unnamed_series"]


def test_a_legend_in_a_panel_that_is_no_chart_names_the_bars():
    figure, data = Figure(figsize=(7, 5), layout="constrained"), io.BytesIO()
    panels = figure.subplot_mosaic("aa;bc")
    panels["a"].imshow(np.random.default_rng(0).random((30, 90)), cmap="gray")
    panels["a"].set_axis_off()
    panels["a"].legend([Rectangle((0, 0), 1, 1, fc=one) for one in COLOURS.values()], COLOURS, framealpha=1)
    for letter, axes in panels.items():
        axes.set_title(letter, loc="left", weight="bold")
    bare_bars(panels["b"])
    bare_bars(panels["c"])
    figure.savefig(data, format="pdf")
    charts = [one for one in derender.read_all(data.getvalue()) if one.panel in ("b", "c")]
    assert [[point.x for point in points_of(one)] for one in charts] == [list(COLOURS)] * 2
