import numpy as np
import pytest
from drawn_pages import saved
from matplotlib.figure import Figure

import derender
from derender.apps.mcp.folders import Folders
from derender.apps.mcp.tools import Desk

DATA = np.array([[[12.5, 30.2, 22.9], [8.1, 14.2, 39.6]], [[41.5, 35.1, 18.7], [17.3, 21.8, 6.5]]])


def two_plots(rows=1, letters="(a) (b)", legend="first", **shared):
    figure = Figure(figsize=(7, 3) if rows == 1 else (4.5, 5), layout="constrained")
    both = figure.subplots(rows, 3 - rows, **shared)
    for k, (axes, (north, south)) in enumerate(zip(both, DATA, strict=True)):
        axes.bar(np.arange(3) - 0.2, north, 0.4, label="North")
        axes.bar(np.arange(3) + 0.2, south, 0.4, label="South")
        axes.set(ylim=(0, 60))
        axes.set_xticks(range(3), ["Oats", "Rye", "Maize"])
        axes.set_title(letters.split()[k] if letters else "", loc="left")
    if legend == "first":
        both[0].legend()
    else:
        figure.legend(*both[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@pytest.mark.parametrize(
    ("figure", "format", "names"),
    [
        (two_plots(sharey=True), "png", ["a", "b"]),
        (two_plots(letters="A B", legend="below", sharey=True), "pdf", ["A", "B"]),
        (two_plots(rows=2, letters="", sharex=True), "png", ["1", "2"]),
    ],
    ids=["shared y and a legend in one", "a common legend", "shared x and no letters"],
)
def test_each_panel_is_read_with_what_it_shares(figure, format, names):
    readings = list(derender.read_all(saved(figure, format)))
    assert [(reading.panel, reading.status) for reading in readings] == [(name, "checked") for name in names]
    for reading, true in zip(readings, DATA, strict=True):
        north, south = reading.structure.series
        assert (north.name, south.name, [point.x for point in north.points]) == (
            "North",
            "South",
            ["Oats", "Rye", "Maize"],
        )
        read = np.array([[point.y for point in series.points] for series in (north, south)])
        assert read == pytest.approx(true, abs=0.006 if format == "pdf" else 0.4)


def test_read_refuses_panels_and_a_crop_names_one():
    picture = saved(two_plots(), "png")
    with pytest.raises(derender.InputError, match="panels"):
        derender.read(picture)
    assert derender.read(picture, hints=derender.Hints(crop=(0, 0, 350, 300))).panel is None


def test_bars_with_no_axis_line_are_one_figure():
    figure = Figure(figsize=(5, 3))
    axes = figure.subplots()
    axes.bar(["Oats", "Rye", "Maize"], [40, 50, 45], 0.6)
    axes.set_frame_on(False)
    assert len(derender.read(saved(figure, "png")).structure.series[0].points) == 3


def test_a_plot_in_a_pdf_does_not_take_its_neighbours_tick_labels():
    figure = Figure(figsize=(6, 2.6), layout="constrained")
    for axes, values in zip(figure.subplots(1, 2), ([1, 2, 3], [300, 200, 150]), strict=True):
        axes.bar(list("ABC"), values)
    readings = derender.read_all(saved(figure, "pdf"))
    assert [(one.panel, one.status, len(one.structure.axes)) for one in readings] == [(k, "checked", 2) for k in "12"]


def test_an_agent_that_names_no_panel_gets_the_chart_and_not_the_photograph_before_it(tmp_path):
    figure = two_plots(legend="below")
    figure.legends.clear()
    photograph = figure.axes[0]
    photograph.clear()
    photograph.imshow(np.random.default_rng(0).random((30, 40, 3)), interpolation="bicubic")
    photograph.set_axis_off()
    photograph.set_title("(a)", loc="left")
    (tmp_path / "a.png").write_bytes(saved(figure, "png"))
    assert [one.kind for one in derender.read_all(tmp_path / "a.png")] == [None, "chart"]
    assert "This is panel b." in Desk(Folders([tmp_path])).call("read", {"path": "a.png"}).text
