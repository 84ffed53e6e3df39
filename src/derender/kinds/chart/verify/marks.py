"""From the structure to the ink: each mark, drawn from its values, must be in the picture, and in its series' look."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from derender.kinds.chart.marks.model import Mark, Trace, along, place_at
from derender.kinds.chart.numbers import parse, parse_interval
from derender.kinds.chart.placing import placed
from derender.kinds.chart.structure import Axis, Chart, Datum, Series
from derender.kinds.chart.verify.sight import LANES, Sight, called
from derender.scene.base import Array, Box, Problem
from derender.scene.boxes import around, gap_to, grown, span
from derender.vision.pixels import interpolate, runs
from derender.vision.plotted.tints import distance

MOST_ERROR_PX = 2.5  # a stated error excuses no more than this
SEAM_PX = 3.0  # between two parts of a stack
FILL_LEVELS = 45.0  # RGB distance of a bar's inside from its colour
_RINGS = np.exp(2j * np.pi * (np.arange(12) + 0.5) / 12)


@dataclass(frozen=True, eq=False)
class Proof:
    """What a vector file's paths say of each mark of a series. The picture is asked only about the rest."""

    placed: Array  # whether a path has its place and form
    painted: Array  # and its colour too
    arms: frozenset[complex] = frozenset()  # the ends of whiskers that paths have
    armed: Array | None = None  # whether a stem runs out of it that it does not claim
    cut: tuple[int, ...] = ()  # the marks whose bar or error bar runs on out of the plot


@dataclass(frozen=True, eq=False)
class Drawn:
    """A series, with the marks that its values draw."""

    series: Series
    points: tuple[Datum, ...]  # those that have a mark
    trace: Trace
    upright: bool
    proof: Proof

    @property
    def places(self) -> Array:
        return np.array([mark.at for mark in self.trace.marks], complex)

    @property
    def up(self) -> complex:
        return place_at(0, 1, self.upright)

    def problem(self, code: str, message: str, wrong: Sequence[int] | Array) -> Iterator[Problem]:
        """One for the points of these indices, if there are any. `message` has a place for how many they are."""
        if len(wrong):
            count = f"{len(wrong)} of the {len(self.points)} marks of {called(self.series)}"
            box = grown(around(self.places[np.array(wrong)]), max(3, self.trace.style.marker_size / 2))
            ids = tuple(self.points[k].id for k in wrong)
            yield Problem(code=code, message=message.replace("{}", count), box=box, elements=ids)


def draw(chart: Chart, sight: Sight) -> list[Drawn]:
    """A value that is printed round, or is one part of a stack, is drawn at its stated pixel if it allows that."""
    marks, found = placed(chart), []
    drifts: dict[tuple[str, int], complex] = {}
    for series, trace in zip(chart.series, marks.traces, strict=True):
        points, axis = tuple(point for point in series.points if point.y is not None), chart.axis(series.y_axis)
        assert axis
        own = []
        for point, mark in zip(points, trace.marks, strict=True):
            key = series.mark, round(along(mark.at, marks.upright) / 2)
            drift = drifts.get(key, 0j) if series.stacked and abs((mark.base or 0) - _zero(axis, mark)) > 1 else 0j
            error = _error_px(axis, point, along(mark.at, not marks.upright))
            slip = place_at(0, along(complex(*point.at) - mark.at, not marks.upright), marks.upright)
            loose = series.stacked or point.basis != "measured"
            if not loose or abs(slip - drift) > error + sight.slack + SEAM_PX * series.stacked:
                slip = drift
            drifts[key] = slip
            base = None if mark.base is None else mark.base + drift
            own.append(replace(mark, at=mark.at + slip, base=base, error=0 if loose else min(error, MOST_ERROR_PX)))
        none = np.zeros(len(own), bool)
        found.append(Drawn(series, points, replace(trace, marks=tuple(own)), marks.upright, Proof(none, none)))
    return found


def _zero(axis: Axis, mark: Mark) -> complex:
    return place_at(along(mark.at, not axis.horizontal), axis.pixel_of(0) if axis.holds(0) else 0, not axis.horizontal)


def _error_px(axis: Axis, point: Datum, at: float) -> float:
    interval = parse_interval(point.printed)
    steps = (
        [interval.step]
        if interval
        else [n.step * abs((point.y or 0) / n.value) if n.value else n.step for n in parse(point.printed)]
    )
    worth = abs(axis.value_at(at + 0.5) - axis.value_at(at - 0.5))
    return (point.error + min(steps, default=0) / 2) / worth if worth else 0.0


def mark_faults(drawn: Drawn, others: Sequence[Drawn], sight: Sight) -> Iterator[Problem]:
    yield from drawn.problem("hidden_marks", "{} run out of the plot, so their ends do not show.", drawn.proof.cut)
    yield from () if drawn.proof.painted.all() else _place_faults(drawn, others, sight)
    trace, marks = drawn.trace, drawn.trace.marks
    stems = np.array([mark.at for one in (drawn, *others) for mark in one.trace.marks if mark.whiskers])
    wrong = [
        k
        for k, mark in enumerate(marks)
        if not all(
            end in drawn.proof.arms
            or _has_whisker(mark, end, trace, stems, sight)
            or (parse_interval(drawn.points[k].printed) and _is_cut_off(mark, end, sight))
            or (drawn.points[k].pooled and _is_tip(mark, end, sight))
            for end in mark.whiskers
        )
    ]
    wrong = wrong if not trace.band or len(wrong) > 0.5 * len(marks) else []
    yield from drawn.problem("doubtful_error_bar", "The error bars of {} are not as the picture has them.", wrong)


def _place_faults(drawn: Drawn, others: Sequence[Drawn], sight: Sight) -> Iterator[Problem]:
    trace, marks = drawn.trace, drawn.trace.marks
    held = np.ones(len(marks), bool)
    if trace.sort == "line":
        bare, foreign = _line_faults(drawn, others, sight)
        held &= ~bare
        yield from drawn.problem("wrong_colour", "At {}, the line is in another colour.", np.flatnonzero(foreign))
    if trace.style.marker:
        held &= _are_markers(drawn, sight)
    elif trace.sort != "line":
        held &= np.array(
            [_is_drawn(mark, point, drawn, sight) for mark, point in zip(marks, drawn.points, strict=True)], bool
        )
    if trace.sort == "bar" and not trace.stacked:
        held |= np.array([_is_mean_of_dots(mark, others, sight) for mark in marks], bool)
        bars = [
            mark.box(drawn.upright) for one in (drawn, *others) if one.trace.sort == "bar" for mark in one.trace.marks
        ]
        held &= np.array([len(dots_on(mark, others)) > 1 or not _runs_on(mark, bars, sight) for mark in marks], bool)
    held |= drawn.proof.placed
    message = "The picture does not show {} where their values put them. Look at them, and move or delete them."
    yield from drawn.problem("no_ink", message, np.flatnonzero(~held))
    if trace.sort in ("bar", "area") and not (trace.style.hatched or trace.style.hollow):
        unproved = np.flatnonzero(held & ~drawn.proof.painted).tolist()
        wrong = [k for k in unproved if not _is_filled(marks[k], drawn.points[k], drawn, sight)]
        wrong = wrong if trace.sort == "bar" or len(wrong) > 0.5 * len(marks) else []
        yield from drawn.problem("wrong_colour", "The colour of {} is not theirs. They may be another's.", wrong)


def _is_drawn(mark: Mark, point: Datum, drawn: Drawn, sight: Sight) -> bool:
    """For a bar, a box, an area's vertex or a mean's line."""
    sort, up, breadth = drawn.trace.sort, drawn.up, mark.breadth
    if point.start is not None and not point.y:  # a milestone
        return bool(sight.inked(mark.at + 0.1 * breadth * _RINGS).all())
    if sort == "area":
        thin = abs(mark.at - (mark.base or 0)) < sight.slack
        return thin or (
            _has_body(mark.base or 0, mark.at, 0, mark.error + 2, sight)
            and any(sight.has_edge(mark.at + side * 1j * up, up, 0, mark.error + 1) for side in (-1, 0, 1))
        )
    ends = [end for end in (mark.at, mark.top, mark.base if sort == "box" or point.start is not None else None) if end]
    if mark.base is not None and abs(mark.at - mark.base) < sight.slack and sort == "bar":
        return True  # too short to show; a longer one would be left unexplained
    written = bool(sight.written(np.array(ends)).any())
    if not all(sight.has_edge(end, up, breadth, mark.error + 2 * written) for end in ends):
        return False
    return mark.base is None or _has_body(mark.base, mark.top or mark.at, breadth, mark.error, sight)


def dots_on(mark: Mark, others: Sequence[Drawn]) -> Array:
    """The observations in a mark's column, each as its distance from the mark along the value axis."""
    own = [(one.places - mark.at) / one.up for one in others if one.series.role == "individual"]
    steps = np.concatenate([np.zeros(0), *own])
    return np.asarray(steps.real[np.abs(steps.imag) < 0.6 * mark.breadth])


def _is_mean_of_dots(mark: Mark, others: Sequence[Drawn], sight: Sight) -> bool:
    """Whether a bar's end lies under a row of its observations, at their mean."""
    dots = dots_on(mark, others)
    size = max((one.trace.style.marker_size for one in others if one.series.role == "individual"), default=0)
    return bool(np.count_nonzero(np.abs(dots) < size / 2) > 1 and abs(dots.mean()) < sight.slack)


def _runs_on(mark: Mark, bars: Sequence[Box], sight: Sight) -> bool:
    """Whether a bar's two sides go on beyond its end, as they do if that is only a line of its hatching.

    They may also be the sides of taller `bars` that stand against it.
    """
    if abs(mark.at - (mark.base or 0)) < sight.slack:
        return False
    way = (mark.at - (mark.base or 0)) / abs(mark.at - (mark.base or 0))
    beyond = mark.at + way * (sight.slack + mark.error + np.arange(2, 5))
    side, aside = 1j * way * mark.breadth / 2, 1j * way * (2 * sight.slack + 2)
    sides = all(
        sight.inked((beyond + k * side)[:, None] + 1j * way * np.arange(-2, 3)).any(axis=1).all() for k in (-1, 1)
    )
    free = not all(sight.inked(beyond + k * (side + aside)).mean() > 0.5 for k in (-1, 1))
    crossed = sight.has_edge(beyond[1], way, mark.breadth, 0.3 * sight.size)
    if not (sides and free and crossed and mark.breadth > 12) or sight.written(beyond).any():
        return False
    return not all(any(not gap_to(box, beyond[2] + k * (side + aside)) for box in bars) for k in (-1, 1))


def _lanes(start: complex, end: complex, breadth: float, inset: float) -> Array:
    """(steps, lanes): places all over the inside of a bar."""
    way = (end - start) / (abs(end - start) or 1)
    return np.asarray(start + way * (np.arange(inset, abs(end - start) - inset)[:, None] + 1j * breadth * LANES))


def _has_body(start: complex, end: complex, breadth: float, error: float, sight: Sight) -> bool:
    """Whether there is a fill, or an outline at both sides, all the way."""
    places = _lanes(start, end, breadth, 1.5)
    if not len(places):
        return True
    middles, way = places.mean(axis=1), (end - start) / abs(end - start)
    filled = (sight.inked(places).mean(axis=1) > 0.3) | sight.written(middles)
    if not filled.all():
        reach = np.arange(-sight.slack - 0.1 * breadth, sight.slack + 0.1 * breadth)
        sides = [
            sight.inked(middles[:, None] + 1j * way * (side * breadth / 2 + reach)).any(axis=1) for side in (-1, 1)
        ]
        filled |= sides[0] & sides[1]
    return bool(np.diff(runs(~filled)).max(initial=0) <= sight.slack + error)


def _is_filled(mark: Mark, point: Datum, drawn: Drawn, sight: Sight) -> bool:
    places = _lanes(mark.base or mark.at, mark.at, max(0, mark.breadth - 3), 2.5)
    places = places[~sight.written(places)]
    if len(places) < 12:
        return True
    gaps = distance(sight.colours(places), np.array(point.color or drawn.trace.style.color))
    return bool((gaps < FILL_LEVELS + sight.page.quality.noise).mean() > 0.2)


def _are_markers(drawn: Drawn, sight: Sight) -> Array:
    """A filled marker has ink all over its middle, and any other has ink on every side of that."""
    style, places = drawn.trace.style, drawn.places
    if not len(places):
        return np.zeros(0, bool)
    sizes = np.array([point.size or style.marker_size for point in drawn.points])[:, None, None]
    rings = places[:, None, None] + sizes * np.array([0.08, 0.2, 0.33, 0.45, 0.58])[:, None] * _RINGS
    inked = sight.inked(rings)
    around_it = inked.any(axis=1).mean(axis=1) > 0.8
    thin = style.marker in ("plus", "cross", "star") or sight.is_blank(style)
    seen = sight.maps.at("marker", rings[:, :2]).max(axis=(1, 2))
    held = (around_it if thin else inked[:, :3].mean(axis=(1, 2)) > 0.75) | (seen > 0.5)
    if style.marker in ("plus", "cross"):  # one whole stroke will do, since a lone stroke is named as a plus
        ways = np.array([1, 1j]) * (1 if style.marker == "plus" else 0.8 + 0.8j)
        strokes, ends = (places[:, None, None] + sizes * np.outer(ways, at) for at in ([-0.3, 0, 0.3], [-0.9, 0.9]))
        held |= np.any(sight.inked(strokes).all(axis=2) & ~sight.inked(ends).all(axis=2), axis=1)
    if drawn.trace.sort == "line":  # its own line inks the place, so a marker must be wider than that
        held &= (seen > 0.05) | (inked[:, 2].mean(axis=1) > 0.6)
    if any(point.printed and point.low is not None for point in drawn.points):  # a pooled estimate's hollow diamond
        column = sight.inked(places[:, None, None] + 1j * np.outer([-1, 1], np.arange(1, sight.size)))
        held |= column.max(axis=2).min(axis=1)
    return np.asarray(held | sight.written(places))


def path_of(trace: Trace) -> tuple[Array, Array, Array]:
    """A place for each pixel along a line, the direction there, and the index of the vertex before it."""
    places = np.array([mark.at for mark in trace.marks + trace.marks[: trace.closed]], complex)
    steps = np.diff(places)
    counts = (
        np.minimum(np.ceil(np.abs(steps)), 5000).astype(int)
        * [not m.gap for m in (*trace.marks[1:], trace.marks[0])][: len(steps)]
    )
    owners = np.repeat(np.arange(len(steps)), counts)
    shares = (np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts) + 0.5) / counts[owners]
    return places[owners] + shares * steps[owners], steps[owners] / np.abs(steps[owners]), owners


def _line_faults(drawn: Drawn, others: Sequence[Drawn], sight: Sight) -> tuple[Array, Array]:
    """For each vertex, whether the line beside it leaves the ink, and whether it is in another colour."""
    trace, count = drawn.trace, len(drawn.points)
    bare, foreign = np.zeros((2, count), bool)
    if count < 2 or not len((path := path_of(trace))[0]):
        return bare, foreign
    places, ways, owners = path
    reach = sight.slack + np.array([mark.error for mark in trace.marks])[owners] / 2
    across = places[:, None] + 1j * (ways * reach)[:, None] * np.linspace(-1, 1, 7)
    marked = np.abs(places - drawn.places[owners]).clip(max=np.abs(places - drawn.places[(owners + 1) % count]))
    excused = sight.written(places) | (marked < 0.7 * trace.style.marker_size)
    inked = sight.inked(across).any(axis=1) | excused
    if drawn.series.role != "data":  # only data need be followed closely
        return bare | (inked.mean() < (0.25 if drawn.series.role == "reference" or trace.style.dash else 0.5)), foreign
    gap = 2 * max(trace.style.dash[1::2]) + sight.size if len(trace.style.dash) > 1 else 2 + 0.35 * sight.size
    for start, end in runs(~inked).tolist():
        bare[np.r_[owners[start:end], owners[start:end] + 1] % count] |= end - start > gap
    own = sight.tinted(across, trace.style.color).any(axis=1) | excused | ~inked
    # An axis may lie on it.
    own |= np.abs(places.imag[:, None] - span(sight.frame, False)).min(axis=1) < 2 * sight.slack
    for other in (one for one in others if one.trace.sort == "line" and len(one.points) > 1 and not own.all()):
        theirs = path_of(other.trace)[0][::2]
        near = (
            np.abs(places[~own][:, None] - theirs).min(axis=1, initial=np.inf)
            < sight.slack + other.trace.style.line_width
        )
        own[np.flatnonzero(~own)[near]] = True
    for start, end in runs(~own).tolist():
        foreign[np.r_[owners[start:end], owners[start:end] + 1] % count] |= end - start > 2 * sight.size + gap
    return bare, foreign


def _is_tip(mark: Mark, end: complex, sight: Sight) -> bool:
    """Whether a diamond has its corner there, to within the rounding of its printed interval."""
    way, reach = np.sign((end - mark.at).real), sight.slack + 0.4 * sight.size
    near, beyond = (
        end + way * reach * np.linspace(*some, 9)[:, None] + 1j * np.arange(-2, 3) for some in ((-1, 0), (1, 2))
    )
    return bool(sight.inked(near).any() and not sight.inked(beyond).any(axis=1).all())


def _is_cut_off(mark: Mark, end: complex, sight: Sight) -> bool:
    """Whether a printed interval runs out of the plot, and its line to the plot's side, where an arrow ends it."""
    side = min(max(end.real, sight.frame[0] + 2 * sight.size), sight.frame[2] - 2 * sight.size)
    xs = np.linspace(mark.at.real, side, 20)
    return bool(
        side != end.real and sight.inked(xs[:, None] + 1j * (mark.at.imag + np.arange(-2, 3))).any(axis=1).all()
    )


def _is_stem(places: Array, known: complex, sight: Sight) -> bool:
    """Whether a line at some places is more of the stem that runs through `known`, and no grid line or dot."""
    near = np.array([0, 1, -1, 1j, -1j])
    inks = interpolate(sight.strength, np.r_[known, places][:, None] + near).max(axis=1)
    other = max(0.3, *(sight.maps.at(name, places).max() for name in ("grid", "marker")))
    return bool(sight.maps.at("whisker", places).max() > other and inks[1:].min() > 0.45 * inks[0])


def _has_whisker(mark: Mark, end: complex, trace: Trace, stems: Array, sight: Sight) -> bool:
    """Whether a stem runs all the way to an end, and no further. `stems` are the places of all marks that have one."""
    start = min(
        (at for at in (mark.at, *((mark.base, mark.top) if trace.sort == "box" else ())) if at),
        key=lambda at: abs(at - end),
    )
    if (length := abs(end - start)) < 2 * sight.slack:
        return True
    if gap_to(sight.frame, end) > sight.size:
        return False
    way = (end - start) / length
    if trace.band:
        return bool(np.ptp(sight.colours(end + way * np.arange(-3, 4) * sight.slack / 1.5), axis=0).max() > 4)
    beyond = end + way * (sight.slack + mark.error / 2 + np.arange(1, 4))
    shared = np.count_nonzero(np.abs(((stems - end) / way).imag) < 2 * sight.slack) > 1
    if not shared and sight.stems(beyond, way).all() and _is_stem(beyond, end - way * sight.slack, sight):
        return False
    places = start + way * np.arange(trace.style.marker_size / 2 + 1, min(length - sight.slack - mark.error / 2, 5000))
    if not len(places):
        return True
    held = sight.stems(places, way) | (sight.maps.at("whisker", places) > 0.5) | sight.written(places)
    # It would not show on so dark a mark.
    held |= distance(sight.colours(places), sight.background) > 3 * FILL_LEVELS + 150
    last = np.diff(runs(~held)[-1:]).sum() if not held[-1] else 0
    return bool(held.mean() > 0.4 and last <= sight.slack + 0.15 * sight.size)
