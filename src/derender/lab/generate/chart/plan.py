"""A chart before any renderer draws it. Its truth is read off the same numbers that the renderers are given."""

from __future__ import annotations

from dataclasses import dataclass

from derender.kinds.chart.structure import ChartType, Mark, to_iso
from derender.kinds.chart.truth import TruePoint, TrueSeries, Truth
from derender.lab.generate.chart.looks import Look
from derender.lab.generate.chart.scales import Axis

MARKERS = ("circle", "square", "triangle", "diamond")
DASHES = ((), (6, 3), (1.5, 2), (7, 2, 1.5, 2))  # in line widths
GROUP_WIDTH = 0.76  # of the room that a category has


@dataclass(frozen=True)
class Trace:
    """A series. Each point's x is its place on the axis, so a category's is its index."""

    name: str
    mark: Mark
    colour: str
    points: tuple[TruePoint, ...]
    y: Axis
    bases: tuple[float, ...]  # where each bar or area starts
    marker: str | None = None
    dash: tuple[float, ...] = ()

    @property
    def xs(self) -> list[float]:
        return [float(point.x) for point in self.points]

    @property
    def ys(self) -> list[float]:
        return [point.y for point in self.points]

    def column(self, field: str) -> list[float]:
        return [getattr(point, field) for point in self.points]


@dataclass(frozen=True)
class Plan:
    type: ChartType
    features: frozenset[str]
    look: Look
    x: Axis
    traces: tuple[Trace, ...]
    title: str
    x_title: str
    y_titles: tuple[str, str]
    label_angle: int

    def has(self, *features: str) -> bool:
        return not self.features.isdisjoint(features)

    @property
    def y(self) -> Axis:
        return self.traces[0].y

    @property
    def piled(self) -> bool:
        return self.has("stacked", "diverging")

    @property
    def opacity(self) -> float:
        """Of areas, which show through each other where they overlap."""
        return 0.55 if self.type == "area" and self.has("multiple") else 1

    @property
    def has_legend(self) -> bool:
        return (len(self.traces) > 1 or self.type == "pie") and not self.has("end_labels")

    def above(self, trace: Trace) -> list[bool]:
        """Whether each of a line's printed values goes above it, where no other line is."""
        return [all(y >= other.ys[k] for other in self.traces) for k, y in enumerate(trace.ys)]

    def truth(self, renderer: str) -> Truth:
        series = tuple(map(self._true_series, self.traces))
        return Truth(type=self.type, title=self.title, series=series, tags=(renderer, *sorted(self.features)))

    def _true_series(self, trace: Trace) -> TrueSeries:
        return TrueSeries(
            name=trace.name,
            mark=trace.mark,
            points=tuple(point.model_copy(update={"x": self._true_x(float(point.x))}) for point in trace.points),
            y_range=trace.y.ends,
            y_scale=trace.y.scale,
            x_range=None if self.x.scale == "category" else self.x.ends,
            x_scale=self.x.scale,
        )

    def _true_x(self, x: float) -> float | str:
        if self.x.scale == "category":
            return self.x.names[round(x)].replace("\n", " ")
        return to_iso(x) if self.x.scale == "date" else x
