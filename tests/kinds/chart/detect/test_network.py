"""The network was trained on painted charts alone. These are drawn by matplotlib, which says where everything is."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from derender.kinds.chart.detect import closeup
from derender.kinds.chart.detect.channels import SIDE_MULTIPLE, WEIGHTS, as_input
from derender.kinds.chart.detect.layout import detect_layout
from derender.kinds.chart.detect.maps import first_look
from derender.kinds.chart.page import read_page
from derender.sources.inputs import open_source
from derender.vision.runtime import quantised, run_network

EXAMPLES = Path(__file__).parents[4] / "examples"


def test_the_manifest_is_that_of_the_weights():
    manifest = json.loads(WEIGHTS.with_suffix(".json").read_text())
    assert manifest["sha256"] == hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()
    assert all(run["steps"] and "derender.lab.nets layout" in run["command"] for run in manifest["runs"])


@pytest.mark.parametrize("weights", [WEIGHTS, closeup.WEIGHTS])
def test_the_quantised_network_is_the_trained_one(weights):
    batch = as_input(next(iter(open_source(EXAMPLES / "chart.png"))).pixels, SIDE_MULTIPLE)[None]
    exact, rough = (run_network(path, batch)[0] for path in (weights, quantised(weights)))
    assert np.abs(exact - rough)[exact > -3].mean() < 0.25


@pytest.mark.parametrize("dpi", [70, 250])
def test_the_layout_of_a_plot_by_another_renderer(dpi):
    figure = Figure(figsize=(5.6, 3.8), dpi=dpi, layout="constrained")
    axes, points = figure.subplots(), np.random.default_rng(0).uniform(0, 50, (2, 14, 2))
    for own, name, marker in zip(points, ("Males", "Females"), "os", strict=True):
        axes.scatter(*own.T, label=name, marker=marker)
    axes.set(xlabel="Age (years)", ylabel="Mass", ylim=(-3, 70))
    axes.legend(loc="upper right")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    picture = next(iter(open_source(np.asarray(canvas.buffer_rgba())[..., :3].copy())))
    page = read_page(picture, first_look(picture.pixels))
    layout, height = detect_layout(page), len(picture.pixels)

    x0, y0, x1, y1 = axes.bbox.extents
    assert layout.frame == pytest.approx((x0, height - y1, x1, height - y0), abs=0.08 * dpi)
    assert [entry.name for entry in layout.legend] == ["Males", "Females"]
    assert [text.text for text in layout.rows[True].texts] == ["0", "10", "20", "30", "40", "50"]
    assert {text.text for text in page.having("axis_title")} == {"Age (years)", "Mass"}
    true = axes.transData.transform(points.reshape(-1, 2)) @ [1, -1j] + 1j * height
    gaps = np.abs(page.maps.peaks("marker", 0.4)[0][:, None] - true)
    assert min(np.mean(gaps.min(axis=way) < 0.025 * dpi) for way in (0, 1)) > 0.9


@pytest.mark.parametrize("name", ["rings.png", "triangle.png", "flow.png", "table.png"])
def test_other_figures_have_no_plot(name):
    assert not first_look(next(iter(open_source(EXAMPLES / name))).pixels).shows_chart
