import io

import pytest
from matplotlib import style
from matplotlib.figure import Figure

from derender.kinds.chart.detect.maps import first_look
from derender.kinds.chart.page import read_page
from derender.sources.inputs import open_source


@pytest.fixture(scope="session")
def drawn():
    """Call it with a function of matplotlib axes, for the bytes of that plot."""

    def draw(plot, theme="default", form="png"):
        with style.context(theme):
            figure = Figure(figsize=(5.6, 3.8), dpi=100, layout="constrained")
            plot(figure.subplots())
            data = io.BytesIO()
            figure.savefig(data, format=form)
        return data.getvalue()

    return draw


@pytest.fixture(scope="session")
def page_of():
    """Call it with a picture, for that picture as the chart reader sees it."""

    def read(source):
        picture = next(iter(open_source(source)))
        return read_page(picture, first_look(picture.pixels))

    return read
