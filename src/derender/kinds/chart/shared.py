"""What the panels of one figure share: a legend in one of them, or between them, names the series of the others."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from derender.kinds.base import Finding
from derender.kinds.chart.formats.tables import nearest_tick
from derender.kinds.chart.paths.keys import keys_of
from derender.kinds.chart.structure import Chart, Series, Style
from derender.sources.picture import Picture

SAME_COLOUR = 30.0  # RGB distance


def with_shared_names(findings: Sequence[Finding[Chart]], picture: Picture) -> list[Finding[Chart]]:
    named = [series for finding in findings for series in finding.figure.structure.series if series.name]
    found = [_named(finding, named) for finding in findings]
    if not picture.vector or not any(map(_lacks_names, found)):
        return found
    keys = keys_of(picture.vector.part(picture.box) if picture.box else picture.vector)
    apart = [Series(name=name, mark="bar", style=Style(color=colour)) for name, colour in keys]
    return [_named(finding, apart) if _lacks_names(finding) else finding for finding in found]


def _lacks_names(finding: Finding[Chart]) -> bool:
    return any(problem.code == "unnamed_series" for problem in finding.problems)


def _settled(finding: Finding[Chart], chart: Chart) -> Finding[Chart]:
    problems = tuple(problem for problem in finding.problems if problem.code != "unnamed_series")
    return replace(finding, figure=replace(finding.figure, structure=chart), problems=problems)


def _named(finding: Finding[Chart], named: Sequence[Series]) -> Finding[Chart]:
    """Only where every series of the panel is named in this way: its lone series may just have the first colour."""
    chart = finding.figure.structure
    data = chart.data.series
    if any(series.name for series in chart.series):
        return finding
    if len(data) == 1 and (labelled := _with_labels(chart, data[0], named)):
        return _settled(finding, labelled)
    names = _one_each([{other.name for other in named if _alike(series, other)} for series in data])
    if not names:
        return finding
    given = dict(zip((one.id for one in data), names, strict=True))
    series = tuple(one.model_copy(update={"name": given.get(one.id, "")}) for one in chart.series)
    return _settled(finding, chart.model_copy(update={"series": series}))


def _one_each(options: Sequence[set[str]]) -> list[str]:
    """None, unless there are several, each has one name, and no two have the same."""
    clear = all(len(own) == 1 for own in options) and len(set[str]().union(*options)) == len(options) > 1
    return [min(own) for own in options] if clear else []


def _with_labels(chart: Chart, series: Series, named: Sequence[Series]) -> Chart | None:
    """Bars that have no labels and differ in colour take the legend's names as their categories."""
    axis, colours = chart.axis(series.x_axis), [point.color or series.style.color for point in series.points]
    if (
        not axis
        or axis.scale != "category"
        or len(axis.ticks) != len(colours)
        or any(tick.label for tick in axis.ticks)
    ):
        return None
    options = [{one.name for one in named if math.dist(colour, one.style.color) < SAME_COLOUR} for colour in colours]
    if not (names := _one_each(options)):
        return None
    ticks = tuple(tick.model_copy(update={"label": name}) for tick, name in zip(axis.ticks, names, strict=True))

    def labelled(one: Series) -> Series:
        points = (p.model_copy(update={"x": names[nearest_tick(axis, p) or 0]}) for p in one.points)
        return one.model_copy(update={"points": tuple(points)})

    axes = tuple(one.model_copy(update={"ticks": ticks}) if one is axis else one for one in chart.axes)
    return chart.model_copy(update={"axes": axes, "series": tuple(map(labelled, chart.series))})


def _alike(a: Series, b: Series) -> bool:
    looks = [(style.marker, style.hollow, style.hatched, bool(style.dash)) for style in (a.style, b.style)]
    return math.dist(a.style.color, b.style.color) < SAME_COLOUR and (a.mark != b.mark or looks[0] == looks[1])
