import io
from dataclasses import replace

import pytest
from matplotlib import style
from matplotlib.figure import Figure

from derender.kinds.chart.detect.maps import first_look
from derender.kinds.chart.kind import KIND
from derender.kinds.chart.page import read_page
from derender.sources.inputs import open_source
from derender.vision.evidence import Evidence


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
def verified():
    """Call it with a picture, for its chart and a function that gives the codes of a changed chart's problems."""

    def read(source):
        evidence = Evidence(next(iter(open_source(source))))
        figure = KIND.read(evidence, None).figure
        return figure.structure, lambda chart: [
            problem.code for problem in KIND.verify(replace(figure, structure=chart), evidence).problems
        ]

    return read


@pytest.fixture(scope="session")
def page_of():
    """Call it with a picture, for that picture as the chart reader sees it."""

    def read(source):
        picture = next(iter(open_source(source)))
        return read_page(picture, first_look(picture.pixels))

    return read
