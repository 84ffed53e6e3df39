"""A chart to be filled by hand."""

from __future__ import annotations

from derender.kinds.base import Figure
from derender.kinds.chart.detect.layout import detect_layout, with_labels_parted
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.page import Page
from derender.kinds.chart.structure import Chart
from derender.scene.colours import as_colour
from derender.scene.model import Scene


def empty_chart(page: Page) -> Figure[Chart]:
    """It has the plot area and the texts, where those were found, so that new marks can take their labels."""
    page = with_labels_parted(page)
    x0, y0, x1, y1 = (round(float(edge), 2) for edge in detect_layout(page).frame or page.window)
    scene = Scene(background=as_colour(page.background), texts=Ledger(page).numbered())
    return Figure(Chart(type="scatter", frame=(x0, y0, x1, y1)), scene, (page.window.x1, page.window.y1))
