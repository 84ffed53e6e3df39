"""Figures and pages drawn by matplotlib, for the tests of documents."""

import io
import textwrap
from random import Random

import matplotlib as mpl
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from derender.lab.generate.documents.plots import prose
from derender.pipeline.opening import open_figures
from derender.pipeline.reader import Options

FRUIT = {"Apples": 45.512, "Pears": 27.348, "Plums": 70.071}


def saved(figure, format, **settings):
    with mpl.rc_context(settings):
        figure.savefig(data := io.BytesIO(), format=format)
    return data.getvalue()


def plotted(draw, size=(4, 3)):
    figure = Figure(figsize=size, layout="constrained")
    draw(figure.subplots())
    return figure


def fruit(axes):
    axes.bar(list(FRUIT), list(FRUIT.values()))


def page(draw=None, caption="Figure 1: Fruit in the north."):
    """A4, with prose above and below a figure."""
    sheet, rng = Figure(figsize=(8.27, 11.69)), Random(0)
    sheet.text(0.1, 0.9, textwrap.fill("Opening " + prose(rng, 110), 92), va="top", size=10)
    sheet.text(0.1, 0.36, textwrap.fill("Closing " + prose(rng, 110), 92), va="top", size=10)
    if draw:
        draw(sheet.add_axes((0.25, 0.5, 0.45, 0.22)))
        sheet.text(0.1, 0.45, caption, va="top", size=10)
    return sheet


def pdf(*sheets):
    with PdfPages(data := io.BytesIO()) as pages:
        for sheet in sheets:
            pages.savefig(sheet)
    return data.getvalue()


def values(reading):
    return {point.x: point.y for point in reading.structure.series[0].points}


def figures_in(source, **options):
    return open_figures(source, Options(**options))
