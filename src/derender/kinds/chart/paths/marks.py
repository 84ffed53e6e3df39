"""All the marks of a plot, from its file's paths."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.marks.blocks import Upright
from derender.kinds.chart.marks.false_markers import are_signs
from derender.kinds.chart.marks.model import Trace, along
from derender.kinds.chart.marks.paint import Redraw
from derender.kinds.chart.marks.roles import with_bands, with_roles
from derender.kinds.chart.paths.curves import Family, families_of, lines_of, plotted, seen_as_markers, with_entries
from derender.kinds.chart.paths.drawn import THINNEST_PX, Paths, nearest
from derender.kinds.chart.paths.fitting import fit_to_paths
from derender.kinds.chart.paths.leaders import with_leaders
from derender.kinds.chart.paths.solids import bars_of, means_of
from derender.kinds.chart.paths.whiskers import with_stems
from derender.scene.boxes import centre, span

MOST_SERIES = 24
AT_MOST_AMISS = 0.1  # of the marks' ink, for the paths to be taken with no fit to the pixels


def traces_of(view: Upright, axes: Axes, whole: Paths, in_pixels: Callable[[], list[Trace]], free: bool) -> list[Trace]:
    """The paths' own, if they redraw the plot as well as those that are found `in_pixels` do, which are then fitted
    to the paths. The sort of mark is not `free` if a user has named it.
    """
    plot, drawn = view.plot, plotted(view.plot, whole)
    own, leaders = _from_paths(view, axes, drawn, whole) if free else ([], [])
    misfit = _misfit(view, [*own, *leaders]) if 0 < len(own) <= MOST_SERIES else np.inf
    if misfit < AT_MOST_AMISS * np.count_nonzero(plot.inked & ~plot.ignored):
        return own
    measured = in_pixels()
    if misfit <= _misfit(view, measured) + plot.size**2:
        return own
    return [fit_to_paths(plot, drawn, trace, view.upright) for trace in measured]


def _misfit(view: Upright, traces: Sequence[Trace]) -> int:
    redraw = Redraw(view.plot, traces, view.upright)
    return int(np.count_nonzero((redraw.missed & ~view.plot.ignored) | redraw.phantom))


def _from_paths(view: Upright, axes: Axes, drawn: Paths, whole: Paths) -> tuple[list[Trace], list[Trace]]:
    """The series and the leader lines. None for boxes and areas, which are found in the pixels."""
    plot, upright = view.plot, view.upright
    row, axis_fit, numeric = axes.rows.get(upright), axes.axis_fit(not upright), bool(axes.axis_fit(upright))
    feet, (low, high) = row.feet if row else [], span(plot.frame, not upright)
    zero = (
        min(max(axis_fit.line.pixel(0), low), high) if axis_fit and not axis_fit.line.log else high if upright else low
    )
    solid = bars_of(view, drawn, zero, feet, axis_fit.breaks if axis_fit else ()) or (
        [] if numeric else means_of(view, drawn, feet)
    )
    if not solid and max(plot.maps.share(name) for name in ("bar", "box", "area")) > 0.01:
        return [], []
    families = [one for one in families_of(plot, drawn) if not _are_bars(one, solid, upright)]
    lines = list(lines_of(plot, drawn, families)) if upright else []
    families = [one for one in families if seen_as_markers(plot, one) or _are_observed(one, solid, upright)]
    places = [at for one in families for at in one.places.tolist()]
    if places and are_signs(plot, places, families[0].style.marker_size, solid, upright):
        families = []
    loose = [*lines, *([] if solid else (one.trace() for one in families))]
    loose, leaders = with_leaders(plot, drawn, loose)
    legend = [entry for entry in plot.legend if all(entry is not trace.entry for trace in solid)]
    found = []
    for trace in with_roles(plot, [*solid, *with_entries(plot, loose, legend, whole)]):
        if trace.role == "data" and not trace.smooth:
            trace = with_stems(plot, drawn, trace, upright, loose)
            if numeric and trace.style.marker:
                trace = with_stems(plot, drawn, trace, not upright, loose)
        found.append(trace)
    return [*with_bands(plot, found), *_individuals(solid, families, upright)], leaders


def _are_bars(family: Family, summaries: Sequence[Trace], upright: bool) -> bool:
    """A bar that is about as high as it is broad looks like a large square marker."""
    bars = [mark for trace in summaries if trace.sort == "bar" for mark in trace.marks]
    if not bars:
        return False
    gaps, own = nearest(np.array([centre(bar.box(upright)) for bar in bars]), family.places)
    breadths = np.array([bar.breadth for bar in bars])[own]
    return bool(gaps.max() < THINNEST_PX / 2 and (family.breadths > 0.9 * breadths).all())


def _are_observed(family: Family, summaries: Sequence[Trace], upright: bool) -> bool:
    """Whether they are round and all in the columns of bars or means, where dots that overlap fool the network."""
    marks = [mark for trace in summaries for mark in trace.marks]
    if not marks or family.style.marker != "circle" or len(family.places) < 3:
        return False
    columns, places = np.array([along(mark.at, upright) for mark in marks]), family.places
    gaps = np.abs((places.real if upright else places.imag)[:, None] - columns).min(axis=1)
    return bool(gaps.max() < 0.6 * marks[0].breadth)


def _individuals(summaries: Sequence[Trace], families: Sequence[Family], upright: bool) -> Iterator[Trace]:
    """A series of observations for each series of summaries: the markers that are nearest to its columns."""
    if not (summaries and families):
        return
    owners, columns = np.array([(k, along(m.at, upright)) for k, one in enumerate(summaries) for m in one.marks]).T
    largest = max(families, key=lambda one: len(one.places))
    every = Family(
        largest.style, *(np.concatenate([getattr(one, name) for one in families]) for name in ("places", "breadths"))
    )
    own = owners[np.abs((every.places.real if upright else every.places.imag)[:, None] - columns).argmin(axis=1)]
    for k, trace in enumerate(summaries):
        if (own == k).any():
            yield replace(every.trace(own == k), entry=trace.entry, role="individual")
