"""The marks of a plot, taken in each way that a draft suggests. The verifier and the draft together choose one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from derender.kinds.base import Finding
from derender.kinds.chart.axes.calibrate import Axes
from derender.kinds.chart.claims.names import name_likeness
from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.doubts import Doubts
from derender.kinds.chart.drafts.guesses import Guesses, Pairing, pair_draft
from derender.kinds.chart.drafts.search import MarkerSearch, find_bar, find_vertex
from derender.kinds.chart.hints import ChartHints
from derender.kinds.chart.marks.fit import fit_marks
from derender.kinds.chart.marks.markers import Spot, find_spots, marker_style
from derender.kinds.chart.marks.model import Mark, Marks, Trace, along, place_at
from derender.kinds.chart.marks.whiskers import with_whiskers
from derender.kinds.chart.plot import Plot, colours_at
from derender.kinds.chart.structure import Chart, Style
from derender.kinds.chart.structure import Mark as Sort
from derender.scene.base import Problem
from derender.scene.colours import as_colour
from derender.scene.matching import f1

Read = Callable[[Marks], Finding[Chart] | Problem]
LEAST_SHARE = 0.5  # of a draft that some reading must bear out, for it to be of this chart
WELL_ENOUGH = 0.9  # from this share, no other sort of mark is looked for


def drafted_marks(read: Read, plot: Plot, axes: Axes, own: Marks, hints: ChartHints) -> Marks:
    """The reader's `own` marks stand, unless others bear out more of the draft and stand the verifier as well."""
    best, most, seeds = own, -np.inf, list[tuple[Marks, Pairing]]()
    sorts: tuple[Sort, ...] = () if hints.mark else ("bar", "scatter", "box")
    for marks in chain([own], (fit_marks(plot, axes, sort) for sort in sorts)):
        if isinstance(found := read(marks), Finding):
            pairing = pair_draft(hints.draft, found.figure.structure, found.figure.scene.texts)
            seeds.append((marks, pairing))
            if (merit := _merit(found, pairing)) > most and (marks is own or _share(pairing) >= LEAST_SHARE):
                best, most = marks, merit
            if _share(pairing) == 1 and not found.problems:
                return best
            if _share(pairing) >= (WELL_ENOUGH if marks is not own else LEAST_SHARE):
                break
    if not seeds or not (seed := max(seeds, key=lambda one: _share(one[1])))[1].guesses.all:
        return own
    for marks in _proposals(plot, seed[0], seed[1].guesses):
        if marks.data and isinstance(found := read(marks), Finding):
            pairing = pair_draft(hints.draft, found.figure.structure, found.figure.scene.texts)
            if (merit := _merit(found, pairing)) > most and _share(pairing) >= LEAST_SHARE:
                best, most = marks, merit
            if _share(pairing) == 1 and not found.problems:
                break
    return best


def _share(pairing: Pairing) -> float:
    return len(pairing.points) / max(1, len(pairing.guesses.all))


def _merit(found: Finding[Chart], pairing: Pairing) -> float:
    """How well a reading agrees with the draft, less what the verifier finds. One that it passes is hard to beat."""
    chart, hosts, guesses = found.figure.structure, pairing.hosts(), pairing.guesses.all
    lumped = len(pairing.guesses.names) < 2  # a draft of one series does not tell series apart
    hits = sum(lumped or hosts.get(guesses[k].series) == series for k, (series, _) in pairing.points.items())
    plain = [k for k, one in enumerate(chart.series) if one.mark in ("line", "area") and not one.style.marker]
    count = sum(
        sum(host == k for host, _ in pairing.points.values()) if k in plain and k in hosts.values() else len(one.points)
        for k, one in enumerate(chart.series)
        if one.role == "data"
    )
    wrong = Doubts(chart, [one for one in found.problems if one.code in ("no_ink", "wrong_colour", "wrong_series")])
    doubted = np.mean([bool(wrong.of(one, point)) for one in chart.data.series for point in one.points])
    left = sum(one.code == "unexplained_ink" for one in found.problems)
    return float(
        f1(hits, len(guesses), count)
        - 0.4 * doubted
        - 0.01 * left
        + 0.2 * found.explained
        + 0.25 * (not found.problems)
    )


def _proposals(plot: Plot, marks: Marks, guesses: Guesses) -> Iterator[Marks]:
    heights = guesses.heights(guesses.chart.axes[1])
    places = np.array([place_at(x, y, marks.upright) for x, y in zip(guesses.positions, heights, strict=True)])
    solids = [
        one for one in marks.data if one.sort in ("bar", "box") or (one.sort == "scatter" and not one.style.marker)
    ]
    if solids and not any(one.stacked for one in solids):
        traces = _solids(plot, solids, guesses, places, marks.upright)
        yield replace(marks, traces=(*traces, *(one for one in marks.traces if one not in solids)))
    if not any(one.sort in ("bar", "box", "area") for one in marks.data) and (spots := find_spots(plot)):
        strokes = [one for one in marks.traces if one.sort == "line" and len(one.marks) > 1]
        fits = [
            replace(
                one, role="fit" if one.role == "data" else one.role, style=one.style.model_copy(update={"marker": None})
            )
            for one in strokes
        ]
        for traces in _points(plot, spots, guesses, places, marks.upright):
            yield replace(marks, traces=(*traces, *fits))
            if marks.upright and plot.maps.share("line"):
                joined = [
                    replace(one, sort="line", style=one.style.model_copy(update={"line_width": 1.5})) for one in traces
                ]
                yield replace(marks, traces=(*joined, *(one for one in strokes if one.role != "data")))
    if marks.upright and not solids and plot.maps.share("line"):
        yield replace(
            marks, traces=(*_lines(plot, guesses, places), *(one for one in marks.traces if one.role == "reference"))
        )


def _entry(plot: Plot, name: str) -> Entry | None:
    likes = [name_likeness(name, entry.name) for entry in plot.legend]
    return plot.legend[int(np.argmax(likes))] if name and any(likes) else None


def _ordered(marks: Sequence[Mark], upright: bool) -> tuple[Mark, ...]:
    return tuple(sorted(marks, key=lambda mark: along(mark.at, upright)))


def _paired(
    guesses: Guesses, places: np.ndarray, found: np.ndarray, looks: np.ndarray, upright: bool
) -> dict[int, int]:
    across, up = (np.real, np.imag) if upright else (np.imag, np.real)
    return guesses.paired(guesses.gaps(across(found), up(places)[:, None] - up(found)), looks)


def _solids(plot: Plot, traces: Sequence[Trace], guesses: Guesses, places: np.ndarray, upright: bool) -> list[Trace]:
    """Bars, boxes or means in the draft's series. Each series has one place within every category."""
    pool = [(trace, mark) for trace in traces for mark in trace.marks]
    found, ticks = np.array([mark.at for _, mark in pool]), guesses.positions[np.isfinite(guesses.positions)]
    offsets = np.array([min((along(at, upright) - ticks).tolist(), key=abs, default=0) for at in found.tolist()])
    looks = offsets[:, None] / max(1, np.median([mark.breadth for _, mark in pool])) * 2
    pairs, series = _paired(guesses, places, found, looks, upright), list[Trace]()
    spare = [k for k in range(len(pool)) if k not in pairs.values()]
    for index, name in enumerate(guesses.names):
        wanted = np.flatnonzero(guesses.owners == index).tolist()
        if not (own := [pairs[k] for k in wanted if k in pairs]):
            continue
        host, like = Counter(pool[j][0] for j in own).most_common(1)[0][0], pool[own[0]][1]
        offset, marks = float(np.median(offsets[own])), [pool[j][1] for j in own]
        for k in (k for k in wanted if k not in pairs and np.isfinite(places[k])):
            position = along(places[k], upright) + offset
            if host.sort == "bar" and (
                bar := find_bar(plot, like, position, along(places[k], not upright), guesses.reach[1], upright)
            ):
                marks += with_whiskers(plot, replace(host, marks=(bar,)), [place_at(0, 1, upright)]).marks
        for j in [j for j in spare if abs(offsets[j] - offset) < like.breadth / 2]:
            spare.remove(j)
            marks += [pool[j][1]] if all(abs(along(m.at - found[j], upright)) > m.breadth / 2 for m in marks) else []
        colours = [mark.look.fill for mark in marks if mark.look]
        style = host.style.model_copy(update={"color": as_colour(np.median(colours, axis=0))} if colours else {})
        entry = _entry(plot, name) or (host.entry if all(one.entry is not host.entry for one in series) else None)
        series.append(replace(host, marks=_ordered(marks, upright), entry=entry, style=style))
    taken = np.array([along(mark.at, upright) for one in series for mark in one.marks])
    for trace in traces:  # what the draft left out
        rest = [
            m
            for j in spare
            if pool[j][0] is trace
            and (m := pool[j][1])
            and (np.abs(taken - along(m.at, upright)) > m.breadth / 2).all()
        ]
        series += [replace(trace, marks=tuple(rest))] if rest else []
    return series


def _points(
    plot: Plot, spots: Sequence[Spot], guesses: Guesses, places: np.ndarray, upright: bool
) -> Iterator[list[Trace]]:
    """Markers in the draft's series: with those that it left out, and then without, as they may be no data."""
    found, looks = np.array([spot.at for spot in spots]), np.array([spot.symbol.features for spot in spots])
    pairs, groups = _paired(guesses, places, found, looks, upright), dict[int, list[int]]()
    for k, j in pairs.items():
        groups.setdefault(int(guesses.owners[k]), []).append(j)
    if not groups:
        return
    styles = {index: marker_style([spots[j] for j in own]) for index, own in groups.items()}
    marks = {index: [spots[j].mark for j in own] for index, own in groups.items()}
    search = MarkerSearch(plot, [(spots[j].at, spots[j].symbol.size) for j in pairs.values()])
    for k in (
        k for k in range(len(places)) if k not in pairs and np.isfinite(places[k]) and guesses.owners[k] in groups
    ):
        if mark := search.find(complex(places[k]), place_at(*guesses.reach, upright), styles[guesses.owners[k]]):
            marks[guesses.owners[k]].append(mark)
    taken, more = (
        np.array([mark.at for some in marks.values() for mark in some]),
        {index: list[Mark]() for index in groups},
    )
    for j, spot in enumerate(spots):
        if np.abs(taken - spot.at).min() > 0.7 * spot.symbol.size:
            more[
                min(groups, key=lambda index: np.linalg.norm(looks[j] - np.median(looks[groups[index]], axis=0)))
            ].append(spot.mark)
    ways = [place_at(0, 1, upright)] + [place_at(1, 0, upright)] * (guesses.chart.axes[0].scale != "category")
    for whole in (True, False) if any(more.values()) else (True,):
        traces = [
            Trace(
                "scatter", styles[k], _ordered(own + more[k] if whole else own, upright), _entry(plot, guesses.names[k])
            )
            for k, own in sorted(marks.items())
        ]
        yield [with_whiskers(plot, one, ways) if plot.maps.share("whisker") else one for one in traces]


def _lines(plot: Plot, guesses: Guesses, places: np.ndarray) -> Iterator[Trace]:
    """Plain lines, with a vertex in the column of each guess."""
    for index, name in enumerate(guesses.names):
        own, entry = places[(guesses.owners == index) & np.isfinite(places)].tolist(), _entry(plot, name)
        colour = entry.colour if entry else None
        for _ in range(2):  # the first pass shows its colour
            marks = [mark for at in own if (mark := find_vertex(plot, at, guesses.reach[1], colour))]
            colour = np.median(colours_at(plot.pixels, np.array([m.at for m in marks])), axis=0) if marks else None
        if colour is not None and len(marks) > 1:
            yield Trace("line", Style(color=as_colour(colour), line_width=2), _ordered(marks, True), entry)
