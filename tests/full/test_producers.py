"""PDFs from matplotlib, LaTeX with pgfplots, Chromium and LibreOffice."""

import pytest

import derender
from derender.lab.generate.documents.plots import make_plots, worst_error
from derender.lab.generate.documents.producers import PRODUCERS

# LibreOffice itself rounds places to a hundredth of a millimetre, which is more than 0.01% of these axes.
WORST = {"libreoffice": 2e-4}


@pytest.mark.parametrize("producer", PRODUCERS)
def test_every_figure_is_found_with_its_caption_and_read_exactly(producer, tmp_path):
    plots = make_plots(1, 3)
    readings = list(derender.read_all(PRODUCERS[producer](plots, tmp_path)))
    assert [reading.caption[10:] for reading in readings] == [plot.caption for plot in plots]
    assert [reading.status for reading in readings] == ["checked"] * 3
    assert max(map(worst_error, plots, readings)) <= WORST.get(producer, 1e-4)


def test_a_dashed_grid_is_no_table_of_ones(tmp_path):
    plot = make_plots(500, 12)[9]
    (reading,) = derender.read_all(PRODUCERS["chromium"]([plot], tmp_path))
    assert worst_error(plot, reading) < 1e-4
