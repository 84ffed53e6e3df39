"""Charts in vector files are right to a ten-thousandth of the axis, and each value lies within its error."""

import numpy as np
import pytest
import vl_convert
from drawn_pages import FRUIT, fruit, plotted, saved, values
from shapely import LineString

import derender
from derender.kinds.chart.paths.drawn import Paths
from derender.kinds.chart.paths.ribbons import centre_line
from derender.sources.vector import Outline, Paint

XS = np.arange(1, 7)
A, B = np.array([12.345, 30.271, 22.908, 41.553, 35.117, 48.732]), np.array([8.111, 14.237, 9.654, 17.309, 21.846, 6.5])
CLOSE = 0.005


def points(draw, format="pdf", **settings):
    reading = derender.read(saved(plotted(draw), format, **settings))
    assert (reading.kind, reading.status) == ("chart", "checked"), reading.problems
    return [series.points for series in reading.structure.series]


def column(found, name="y"):
    return [getattr(point, name) for point in found]


def test_stacked_bars():
    def draw(axes):
        axes.bar(list("abcdef"), A, label="North")
        axes.bar(list("abcdef"), B, bottom=A, label="South")
        axes.legend(loc="upper left")

    low, high = points(draw)
    assert column(low) + column(high) == pytest.approx([*A, *B], abs=CLOSE)


def test_level_bars_below_zero_with_error_bars():
    (found,) = points(lambda axes: axes.barh(list("abcdef"), A - 28, xerr=B / 3, capsize=3))
    found = sorted(found, key=lambda point: point.x)
    assert column(found) + column(found, "high") == pytest.approx([*(A - 28), *(A - 28 + B / 3)], abs=CLOSE)


def test_a_line_on_a_log_axis_that_runs_out_of_its_frame():
    (found,) = points(lambda axes: (axes.semilogy(XS, A**3), axes.set_xlim(0.5, 5.5)))
    assert column(found) == pytest.approx(A[:5] ** 3, rel=5e-4)
    assert column(found, "x") == pytest.approx(XS[:5], abs=5e-4)


@pytest.mark.parametrize(("format", "marker"), [("pdf", "^"), ("svg", "o")])
def test_markers_hidden_under_others_are_found(format, marker):
    xs, ys = [*A, A[0], A[0] + 0.02], [*B, B[0], B[0]]
    (found,) = points(lambda axes: axes.scatter(xs, ys, marker=marker), format)
    assert np.array([(point.x, point.y) for point in found]) == pytest.approx(
        np.array(sorted(zip(xs, ys, strict=True))), abs=0.003
    )


def test_a_box_plot():
    ((found,),) = points(lambda axes: axes.boxplot([A], tick_labels=["Yield"], patch_artist=True))
    assert [found.low, found.q1, found.y, found.q3, found.high] == pytest.approx(
        np.percentile(A, [0, 25, 50, 75, 100]), abs=CLOSE
    )


def test_stacked_areas():
    figure = plotted(lambda axes: (axes.stackplot(XS, A, B), axes.margins(x=0)))
    low, high = derender.read(saved(figure, "pdf")).structure.series
    assert column(low.points) + column(high.points) == pytest.approx([*A, *B], abs=CLOSE)


def test_a_pie():
    (found,) = points(lambda axes: axes.pie(list(FRUIT.values()), labels=list(FRUIT)))
    shares = {name: 100 * value / sum(FRUIT.values()) for name, value in FRUIT.items()}
    assert {point.x: point.y for point in found} == pytest.approx(shares, abs=0.01)


def test_a_rounded_label_gives_way_to_its_bar():
    (found,) = points(lambda axes: axes.bar_label(axes.bar(list(FRUIT), list(FRUIT.values())), fmt="%.0f"))
    assert column(found) == pytest.approx(list(FRUIT.values()), abs=0.007)


def test_an_svgs_own_text_is_taken_even_in_a_script_that_is_not_recognised():
    figure = plotted(lambda axes: (fruit(axes), axes.set_xticks(range(3), ["Яблоки", "Груши", "Сливы"])))
    reading = derender.read(saved(figure, "svg", **{"svg.fonttype": "none"}))
    assert values(reading) == pytest.approx(
        dict(zip(["Яблоки", "Груши", "Сливы"], FRUIT.values(), strict=True)), abs=0.007
    )


@pytest.mark.parametrize("mark", ["bar", "point"])
def test_ticks_that_were_put_on_whole_pixels_widen_the_error(mark):
    rows = [{"fruit": name, "tonnes": value} for name, value in FRUIT.items()]
    encoding = {"x": {"field": "fruit"}, "y": {"field": "tonnes", "type": "quantitative"}}
    svg = vl_convert.vegalite_to_svg({"data": {"values": rows}, "mark": mark, "encoding": encoding, "width": 240})
    (series,) = derender.read(svg.encode()).structure.series
    assert [abs(point.y - FRUIT[point.x]) <= point.error < 0.5 for point in series.points] == [True] * 3


def test_tangled_lines_of_one_colour_are_told_apart_by_their_dashes():
    walks = np.random.default_rng(0).normal(size=(3, 30)).cumsum(axis=1)

    def draw(axes):
        for name, walk, dashes in zip(("Wet", "Dry", "Mixed"), walks, ("-", "--", ":"), strict=True):
            axes.plot(walk, f"k{dashes}", label=name)
        axes.legend()

    reading = derender.read(saved(plotted(draw, (6, 4)), "pdf"))
    assert (reading.status, [series.name for series in reading.structure.series]) == (
        "checked",
        ["Wet", "Dry", "Mixed"],
    )
    assert np.array([column(series.points) for series in reading.structure.series]) == pytest.approx(walks, abs=0.001)


def test_a_steep_line_has_no_error_bars_that_the_file_lacks():
    figure = plotted(lambda axes: (axes.plot([1, 2, 3, 4], [-3, 4.5, -6.7, 12], "o-"), axes.set_ylim(-8, 6)), (4, 3))
    (series,) = derender.read(saved(figure, "pdf")).structure.series
    assert {(point.low, point.high) for point in series.points} == {(None, None)}


def test_a_lines_own_error_bars_are_kept():
    (found,) = points(lambda axes: axes.errorbar(XS, A, B / 3, fmt="o-", capsize=3))
    assert column(found, "high") == pytest.approx(A + B / 3, abs=CLOSE)


def test_a_marker_and_its_filled_rim_are_one_but_tied_values_are_two():
    def diamond(at, reach):
        return Outline(at + reach, tuple((at + reach * 1j**k,) for k in (1, 2, 3)), True, Paint(fill=(0, 0, 0)))

    markers = Paths((diamond(20, 4), diamond(20, 4.2), diamond(50, 4), diamond(50, 4))).markers
    assert [one.start for one in markers] == [24.2, 54, 54]


@pytest.mark.parametrize("join", ["mitre", "bevel", "round"])
def test_a_stroke_that_was_turned_into_a_fill_gives_its_vertices(join):
    vertices = [(10, 80), (40, 20), (45, 70), (90, 70), (90, 95), (130, 40)]
    rim = [
        complex(*at) for at in LineString(vertices).buffer(1.5, 2, cap_style="flat", join_style=join).exterior.coords
    ]
    line = centre_line(Outline(rim[0], tuple((at,) for at in rim[1:]), True, Paint(fill=(0, 0, 0))))
    assert line.corners == pytest.approx([complex(*at) for at in vertices], abs=1e-6)


def test_a_dotted_line_under_bars_is_no_observations():
    def draw(axes):
        fruit(axes)
        axes.plot(np.linspace(-0.4, 2.4, 50), np.full(50, 3), "ko", markersize=0.8)

    reading = derender.read(saved(plotted(draw), "pdf"))
    assert "individual" not in [series.role for series in reading.structure.series]
    assert values(reading) == pytest.approx(FRUIT, abs=0.007)


def test_a_bar_whose_observations_are_equal_needs_no_error_bar():
    groups = [[1, 1, 1], [1.4, 1.9, 2.2], [0.5, 0.9, 0.6], [2.5, 2.1, 3]]

    def draw(axes):
        axes.bar(list("abcd"), np.mean(groups, axis=1), color="silver", edgecolor="k", lw=3)
        axes.errorbar([1, 2, 3], np.mean(groups[1:], axis=1), np.std(groups[1:], axis=1), fmt="none", c="k", capsize=6)
        axes.plot((np.arange(4)[:, None] + [-0.25, 0, 0.25]).ravel(), np.ravel(groups), "ko", markersize=7)

    bars, dots = points(draw)
    assert column(bars) == pytest.approx(np.mean(groups, axis=1), abs=CLOSE)
    assert [point.high is None for point in bars] == [True, False, False, False]
    assert len(dots) == 12


def test_hollow_bars_are_told_apart_by_their_outlines():
    def draw(axes):
        for shift, heights, colour, name in ((-0.2, A, "grey", "Control"), (0.2, B, "tab:red", "Treated")):
            axes.bar(XS + shift, heights, 0.33, facecolor="none", edgecolor=colour, lw=2, label=name)
        axes.set(xticks=XS, xticklabels=list("abcdef"), ylim=(0, 70))
        axes.legend(loc="upper left")

    found = derender.read(saved(plotted(draw), "pdf")).structure.series
    assert [one.name for one in found] == ["Control", "Treated"]
    assert column(found[0].points) + column(found[1].points) == pytest.approx([*A, *B], abs=CLOSE)


def test_a_survival_curve_with_no_events_is_data():
    def draw(axes):
        axes.step([0, 30], [100, 100], "g", lw=2, label="Sham")
        axes.step([0, 8, 11, 19, 30], [100, 80, 55, 20, 20], "r", lw=2, where="post", label="Tumour")
        axes.set_ylim(0, 110)
        axes.legend(loc="lower left")

    found = derender.read(saved(plotted(draw), "pdf")).structure.data.series
    assert {one.name: min(column(one.points)) for one in found} == pytest.approx({"Sham": 100, "Tumour": 20}, abs=0.02)


def test_doses_in_even_steps_are_categories():
    doses = ["0", "2", "5", "10", "20", "50"]
    (found,) = points(lambda axes: axes.plot(doses, A, "ks-"))
    assert column(found, "x") == doses


def test_dashes_that_were_turned_into_fills_are_a_line_and_no_markers():
    paint = Paint(fill=(0, 0, 0))
    corners = [[at + step * (1 + 0.5j) for step in (0, 6, 6 + 2j, 2j)] for at in np.arange(12) * (10 + 5j)]
    paths = Paths(tuple(Outline(first, tuple((at,) for at in rest), True, paint) for first, *rest in corners))
    ((line,),) = paths.lines(20)
    assert (paths.markers, len(line.corners)) == ([], 2)
    assert line.corners[1] - line.corners[0] == pytest.approx(116 + 58j, abs=0.5)


def test_leader_lines_name_their_curves():
    xs = np.linspace(0, 10, 60)

    def draw(axes):
        for level, name, at in ((1, "Cold", (7, 0.6)), (1.5, "Warm", (1, 3.2))):
            axes.plot(xs, level + (xs / 7) ** 2, "k")
            axes.annotate(name, (5, level + 25 / 49), at, arrowprops={"arrowstyle": "-", "shrinkB": 0})
        axes.set_ylim(0, 4)

    found = derender.read(saved(plotted(draw), "pdf")).structure.series
    assert {one.name: one.points[0].y for one in found} == pytest.approx({"Cold": 1, "Warm": 1.5}, abs=CLOSE)
