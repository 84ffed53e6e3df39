"""What each series is: data, a fit through data, a reference line, or the observations behind a summary."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.marks.edges import fit_rule, ridge_tops
from derender.kinds.chart.marks.model import Mark, Trace, place_at
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Role, Style
from derender.scene.base import Array
from derender.scene.boxes import extent, span
from derender.scene.colours import as_colour
from derender.vision.pixels import runs
from derender.vision.plotted.tints import distance

BAND_INSET_PX = 4.0
RULE_SHARE = 0.6  # of the plot's side that a reference line spans
_MODEL = re.compile(r"\b(fit|fitted|trend|regression|linear|predict|smooth|loess|lowess|eq\b)|y ?=", re.IGNORECASE)


def with_roles(plot: Plot, traces: Sequence[Trace]) -> list[Trace]:
    """Only a line with no markers can be other than data, and only beside something that is."""
    bare = [trace for trace in traces if trace.sort == "line" and not trace.style.marker]
    others = [trace for trace in traces if trace not in bare and trace.role == "data"]
    probability = {trace: _fitted(plot, trace) for trace in bare}
    return [_cast(trace, _role(plot, trace, others, probability)) if trace in bare else trace for trace in traces]


def _cast(line: Trace, role: Role) -> Trace:
    """A straight line that is no data needs only its ends."""
    if role != "data" and _is_straight(line):
        line = replace(line, marks=(line.marks[0], replace(line.marks[-1], gap=False)), smooth=False)
    return replace(line, role=role)


def _is_straight(line: Trace) -> bool:
    places = np.array([mark.at for mark in line.marks])
    strays = np.abs(np.interp(places.real, places.real[[0, -1]], places.imag[[0, -1]]) - places.imag)
    return bool(np.quantile(strays, 0.85) < 1.5 + 0.3 * line.style.line_width)


def _fitted(plot: Plot, trace: Trace) -> float:
    places = trace.path if trace.path is not None else np.array([mark.at for mark in trace.marks])
    return float(plot.maps.attribute("fitted", places[:: 1 + len(places) // 60])[:, 1].mean())


def _role(plot: Plot, line: Trace, others: Sequence[Trace], probability: dict[Trace, float]) -> Role:
    places = np.array([mark.at for mark in line.marks])
    straight = _is_straight(line)
    level = straight and np.ptp(places.imag) < 1.5 and np.ptp(places.real) > RULE_SHARE * extent(plot.frame, True)
    fellows = [one for one in probability if abs(one.marks[0].at - places[0]) < 2 and not _is_straight(one)]
    if level and fellows and not others and all(one.marks[-1].at.imag > places[0].imag for one in fellows):
        return "data"  # a survival curve with no events
    if level and (others or len(probability) > 1) and (not line.entry or others):
        return "reference"
    points = sum(len(trace.marks) for trace in others if trace.sort == "scatter")
    if line.entry and _MODEL.search(line.entry.name) and others:
        return "fit"
    if points > 2 and (line.smooth or straight or not line.entry):
        return "fit"
    if any(trace.sort == "line" for trace in others) and not line.entry and len(probability) <= 2 * len(others):
        return "fit" if line.smooth or straight or line.style.dash or probability[line] > 0.5 else "data"
    if others and (straight or line.smooth) and probability[line] > 0.5:
        return "fit"
    unlike = probability[line] > max(0.6, min(probability.values()) + 0.35) or (
        straight and min(probability.values()) < 0.3 < probability[line]
    )
    return "fit" if unlike and not line.entry else "data"


def reference_lines(plot: Plot, upright: bool, numeric: bool) -> Iterator[Trace]:
    """The lines that cross the plot at one value, and on a `numeric` axis also those at one x."""
    for level in (upright, not upright)[: 1 + numeric]:
        levels, pixels = plot.maps.image("rule"), plot.pixels
        levels, pixels = (levels, pixels) if level else (levels.T, pixels.swapaxes(0, 1))
        (start, end), (low, high) = span(plot.frame, level), span(plot.frame, not level)
        columns = slice(max(0, int(start)), max(1, int(end)), 2)
        for guess in ridge_tops((levels[:, columns] > 110).mean(axis=1), RULE_SHARE):
            rows = slice(max(0, int(guess - 4 * plot.maps.px) - 2), int(guess + 4 * plot.maps.px) + 3)
            rule = fit_rule(
                pixels[rows, columns].mean(axis=1), guess - rows.start, 3 * plot.maps.px + 1, 2 * plot.maps.px
            )
            if rule and low + 3 * plot.maps.px < guess < high - 3 * plot.maps.px:
                marks = tuple(Mark(place_at(at, rows.start + rule.at, level)) for at in (start, end))
                yield Trace(
                    "line",
                    Style(color=as_colour(rule.colour), line_width=round(rule.width, 1)),
                    marks,
                    role="reference",
                )


def with_bands(plot: Plot, traces: Sequence[Trace]) -> list[Trace]:
    """The edges of a band, shaded or drawn, become the whiskers of the line that runs inside it."""
    traces = _between_edges(traces)
    if plot.maps.share("band") < 0.002:
        return list(traces)
    lines = [trace for trace in traces if trace.sort == "line" and trace.role != "reference"]
    return [
        _banded(plot, trace, [one for one in lines if one is not trace]) if trace in lines else trace
        for trace in traces
    ]


def _between_edges(traces: Sequence[Trace]) -> Sequence[Trace]:
    """Two unnamed lines that are alike, and slighter than one that runs between them, are the limits of that one."""
    bare = [one for one in traces if one.sort == "line" and not one.style.marker and one.role != "reference"]
    if len(bare) != 3:
        return traces
    drawn = {one: np.array([mark.at for mark in one.marks]) for one in bare}
    line = max(bare, key=lambda one: one.style.line_width * (0.6 if one.style.dash else 1))
    edges = [one for one in bare if one is not line]
    slight = all(
        one.style.line_width < 0.7 * line.style.line_width or (one.style.dash and not line.style.dash) for one in edges
    )
    alike = math.dist(*(one.style.color for one in edges)) < 60 and bool(edges[0].style.dash) == bool(
        edges[1].style.dash
    )
    places = drawn[line] if len(drawn[line]) > 2 else np.linspace(drawn[line][0], drawn[line][-1], 50)
    heights = np.sort(
        [np.interp(places.real, drawn[one].real, drawn[one].imag, np.nan, np.nan) for one in edges], axis=0
    )
    held = (heights[0] < places.imag + line.style.line_width) & (heights[1] > places.imag - line.style.line_width)
    if not (slight and alike and held.mean() > 0.5 and held.sum() > 0.9 * np.isfinite(heights[1]).sum()) or any(
        one.entry for one in edges
    ):
        return traces
    marks = line.marks if len(line.marks) > 2 else [Mark(at) for at in places.tolist()]
    banded = [
        replace(mark, whiskers=tuple((mark.at.real + 1j * ends).tolist()) if inside else ())
        for mark, ends, inside in zip(marks, heights.T, held, strict=True)
    ]
    return [replace(one, marks=tuple(banded), band=True) if one is line else one for one in traces if one not in edges]


def _banded(plot: Plot, line: Trace, others: Sequence[Trace]) -> Trace:
    if any(mark.whiskers for mark in line.marks):
        return line
    marks = line.marks
    if len(marks) == 2:  # a straight fit has a curved band
        marks = tuple(Mark(at, error=marks[0].error) for at in np.linspace(marks[0].at, marks[1].at, 50).tolist())
    first, last = marks[0].at.real + BAND_INSET_PX, marks[-1].at.real - BAND_INSET_PX

    def edges(at: complex) -> tuple[complex, ...]:
        """At the line's ends the band ends too, so it is looked at a little way in."""
        x = min(max(at.real, first), last)
        inner = complex(x, np.interp(x, *np.array([(mark.at.real, mark.at.imag) for mark in marks]).T))
        return tuple(end + at - inner for end in _band_at(plot, inner, others))

    banded = tuple(replace(mark, whiskers=edges(mark.at)) for mark in marks)
    return replace(line, marks=banded, band=True) if np.mean([bool(mark.whiskers) for mark in banded]) > 0.5 else line


def _band_at(plot: Plot, at: complex, others: Sequence[Trace]) -> tuple[complex, ...]:
    """Nothing where another line is in the same stretch of band, since its edges may then be that one's."""
    px, column = max(plot.maps.px, 0.8), min(max(int(at.real), 0), plot.pixels.shape[1] - 1)
    stretches = runs(plot.maps.image("band")[:, column] > 110)
    held = stretches[(stretches[:, 0] < at.imag) & (at.imag < stretches[:, 1])]
    if not len(held):
        return ()
    top, bottom = held[0].tolist()
    for other in others:
        places = np.array([mark.at for mark in other.marks])
        height = np.interp(at.real, places.real, places.imag, -1, -1)
        if top + 4 * px < height < bottom - 4 * px and other.role == "data" and not other.style.marker:
            return ()
    profile = np.median(plot.pixels[:, max(0, column - 1) : column + 2], axis=1)
    return tuple(complex(at.real, _band_edge(plot, profile, edge, way, px)) for edge, way in ((top, -1), (bottom, 1)))


def _band_edge(plot: Plot, profile: Array, guess: int, way: int, px: float) -> float:
    """The outermost place near a guess at which the shading starts."""
    rows = np.clip(guess + way * np.arange(round(7 * px), -round(9 * px), -1), 0, len(profile) - 1)
    shaded = distance(profile[rows], profile[rows[0]]) > 0.6 * plot.page.faintest
    starts = [start for start, end in runs(shaded).tolist() if end - start > 3 * px]
    return float(rows[starts[0]] + (way > 0)) if starts else guess
