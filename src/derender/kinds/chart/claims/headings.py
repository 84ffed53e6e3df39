"""Whether the column that fits as x is the one that the claim means by x."""

from __future__ import annotations

from collections.abc import Iterable

from derender.kinds.chart.claims.layouts import Layout
from derender.kinds.chart.claims.names import name_likeness
from derender.kinds.chart.claims.values import quoted
from derender.kinds.chart.structure import Chart
from derender.kinds.reasoning import Difference


def swapped(chart: Chart, layout: Layout) -> list[Difference]:
    """Labels and dates show which column is x. Of two columns of numbers, only their headings or their order can."""
    across = [axis for axis in chart.axes if axis.role == "x"]
    numeric = any(axis.scale in ("linear", "log") for axis in across)
    # Of a chart that lies on its side, people call either axis x.
    lettered = all(axis.horizontal for axis in across)
    xs = [*(axis.title for axis in across), "x" * lettered]
    ys = [*(axis.title for axis in chart.axes if axis.role == "y"), *(one.name for one in chart.series), "y" * lettered]

    def leaning(heading: str) -> int:
        """1 for a name of x, -1 for a name of the values, and 0 for neither or both."""
        return _is_among(heading, xs) - _is_among(heading, ys)

    own, others = leaning(layout.x.text), [leaning(cell.text) for cell in layout.values]
    crossed = own < 0 and 1 in others
    moved = any(cell.place < layout.x.place for cell in layout.values)
    vouched = own > 0 or (own == 0 and set(others) == {-1})
    if not crossed and (vouched or not (numeric and moved)):
        return []
    column = quoted(layout.x.text) if layout.x.text else "a later column"
    why = "Its headings say the opposite." if crossed else "No heading says that it is."
    message = f"The claim has x and y swapped: it fits with {column} as x. {why}"
    return [Difference(type="place", message=message, certain=crossed, line=layout.x.line, claimed=layout.x.text)]


def _is_among(heading: str, names: Iterable[str]) -> bool:
    """Either may add a unit in brackets."""
    return any(heading and name and (name_likeness(heading, name) or name_likeness(name, heading)) for name in names)
