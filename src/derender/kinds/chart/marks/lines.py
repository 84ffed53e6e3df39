"""Lines and curves of one ink: solid or dashed, with or without markers, crossing each other or not."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from derender.kinds.chart.axes.ticks import crispness
from derender.kinds.chart.legend import Entry
from derender.kinds.chart.marks.beads import Beads, find_beads, plugged
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.samples import entries_of, likeness_of
from derender.kinds.chart.marks.vertices import STRAIGHT_PX, corners, doubts, fits, is_smooth, sampled, through
from derender.kinds.chart.marks.whiskers import with_whiskers
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.scene.matching import assign
from derender.vision.pixels import grow
from derender.vision.plotted.tracks import Strand, Tracker

WHOLE = 0.72  # of a marker, that must show for it to say where it is
COARSE_PX = 16  # the least step that corners are not on by chance
THIN_MARKER_PX = 6
MOST_LINES = 12  # of one ink
SHORTEST = 2.5  # text heights
DASH_GAP = 1.6  # text heights; a wider gap is a break in the line
BREAK_SHARE = 0.25  # of the plot's width: the widest break that one series has


@dataclass(frozen=True, eq=False)
class Course:
    """One line as it was followed."""

    strands: list[Strand]

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        """Places, and the line's width at each. The ends of a dash lie off its centre line."""
        places, widths = [], []
        for strand in self.strands:
            if len(strand.x) < 7 and strand.dash:
                places.append(np.array(strand.anchors[:1]))
                widths.append(np.array([strand.mass.sum() / max(strand.length - 1, math.sqrt(strand.mass.sum()))]))
                continue
            slopes = np.gradient(strand.y) if len(strand.x) > 1 else np.zeros(1)
            inner = slice(1, -1) if len(strand.x) > 4 else slice(None)
            places.append((strand.x + 1j * strand.y)[inner])
            widths.append((strand.mass / np.hypot(1, slopes))[inner])
        return np.concatenate(places), np.concatenate(widths)

    @property
    def path(self) -> Array:
        return self._samples[0]

    @cached_property
    def width(self) -> float:
        return max(0.7, float(np.median(self._samples[1])))

    @cached_property
    def clean(self) -> Array:
        """The path where nothing lies on the line."""
        kept = self.path[self._samples[1] <= 1.45 * self.width + 0.4]
        return kept if len(kept) > 3 else self.path

    @property
    def ends(self) -> tuple[float, float]:
        return self.strands[0].x[0] - 0.5, self.strands[-1].x[-1] + 0.5

    def dash(self, bare: Array) -> tuple[float, ...]:
        """The length of its dashes and gaps, if it has any."""
        ends = [(a.ends[1], b.ends[0]) for a, b in zip(self.strands, self.strands[1:], strict=False)]
        gaps = [abs(b - a) - 1 for a, b in ends if bare[int((a + b).imag / 2), int((a + b).real / 2)]]
        dashes = [strand.dash for strand in self.strands if strand.dash]
        if len(gaps) < 5 or len(dashes) < 4 or np.median(dashes) > 0.12 * (self.ends[1] - self.ends[0]):
            return ()
        return round(float(np.quantile(dashes, 0.7)), 1), round(max(1.0, float(np.median(gaps))), 1)


def propose_lines(
    plot: Plot, tint: int, taken: Array, legend: Sequence[Entry], lattices: Sequence[Array]
) -> list[Trace]:
    """`lattices` are sets of x at which the data may well lie, the coarsest first."""
    cover = np.where(taken, 0, plot.tints.coverage(tint)).astype(np.float32)
    entries = entries_of(plot, tint, legend)
    courses = _courses(plot, plugged(cover, plot.size), entries)
    hidden = (grow(plot.inked & (cover == 0) & (plot.tints.cover > 0.5)) & plot.inked) | plot.blind
    beads = [find_beads(cover, hidden, course.path, course.width, plot.size) for course in courses]
    traces = [_trace(plot, tint, course, found, lattices, hidden) for course, found in zip(courses, beads, strict=True)]
    if not entries or not traces:
        return traces
    costs = np.array(
        [[_unlikeness(trace, found, entry) for entry in entries] for trace, found in zip(traces, beads, strict=True)]
    )
    picks = assign(costs - 1e-3 * np.array([len(course.path) for course in courses])[:, None] / cover.shape[1])
    return [replace(trace, entry=entries[picks[k]]) if k in picks else trace for k, trace in enumerate(traces)]


def _courses(plot: Plot, cover: Array, entries: Sequence[Entry]) -> list[Course]:
    """Lines that the legend tells apart by their dashes are followed by them, the finest dashes first."""
    tracker = Tracker(cover, plot.bare, DASH_GAP * plot.size)
    dashes = [entry.dash for entry in entries]
    styles: list[float | None] = sorted(dashes, key=lambda dash: dash or math.inf) if len(set(dashes)) > 1 else []
    courses: list[Course] = []
    for turn in range(MOST_LINES if tracker.strands else 0):
        chain, gain = tracker.best(_worth(styles[turn] if turn < len(styles) else None, dashes))
        fresh = sum(len(strand.x) for strand in chain if not strand.used)
        if min(gain, 2 * fresh) < SHORTEST * plot.size:
            if turn >= len(styles):
                break
            continue
        while chain[0].used and len(chain[0].x) > 3 * plot.size and not entries:
            chain = chain[1:]
        for strand in chain:
            strand.used = True
        courses.append(Course(chain))
    return _joined(courses, max(1, len(entries)), BREAK_SHARE * cover.shape[1], plot.size)


def _worth(dash: float | None, dashes: Sequence[float]) -> Callable[[Strand], float]:
    """What a strand is worth to a line with dashes of a length, 0 for solid and None for any."""

    def worth(strand: Strand) -> float:
        if dash is None:
            return 0.08 if strand.used else 1.0
        length = strand.dash or (strand.length if strand.length > 2.5 * max(dashes) + 6 else 0)
        if not length:
            return 0.5
        if length > 2.5 * max(dashes) + 6:
            return -1.0 if dash else 1.0
        nearest = min((known for known in dashes if known), key=lambda known: abs(math.log(length / (known + 1))))
        return (0.3 if strand.used else 1.6) if abs(nearest - dash) <= 1 else -0.4

    return worth


def _joined(courses: list[Course], wanted: int, widest: float, size: float) -> list[Course]:
    """Stretches that follow each other are one line with breaks. Scraps beside a longer line are none."""
    kept: list[Course] = []
    for course in courses:
        start, end = course.ends
        apart = [k for k, other in enumerate(kept) if -3 <= max(start - other.ends[1], other.ends[0] - end) <= widest]
        if apart and len(kept) >= wanted:
            strands = sorted(kept[apart[0]].strands + course.strands, key=lambda strand: strand.x[0])
            kept[apart[0]] = Course(strands)
        elif len(kept) < wanted or _own_width(course, kept) > max(5 * size, 0.25 * (kept[0].ends[1] - kept[0].ends[0])):
            kept.append(course)
    return [course for course in kept if len(course.path) > 3]


def _trace(
    plot: Plot, tint: int, course: Course, beads: Beads | None, lattices: Sequence[Array], hidden: Array
) -> Trace:
    slack = STRAIGHT_PX + 0.012 * plot.noise + 0.04 * course.width
    path = np.sort(course.clean)
    clear = ~grow(plot.blind)[path.imag.astype(int), path.real.astype(int)]
    path = path[clear] if clear.mean() > 0.6 else path
    marks, smooth = _beaded(course, beads, path, slack, lattices, hidden) if beads else None, False
    style = {"color": as_colour(plot.tints.colours[tint]), "line_width": round(course.width, 1)}
    style["dash"] = course.dash(~plot.inked & ~plot.blind)
    if beads and marks:
        style |= {"marker": beads.stamp.shape, "marker_size": beads.stamp.size, "hollow": beads.hollow}
        marks = with_whiskers(plot, marks, [1j], beads.stamp.size / 2, plot.tints.colours[tint], course.width)
    else:
        marks, smooth = _plain(course, path, slack, lattices)
    return Trace("line", Style.model_validate(style), _broken(marks, path, plot), smooth=smooth, path=path)


def _beaded(
    course: Course, beads: Beads, path: Array, slack: float, lattices: Sequence[Array], hidden: Array
) -> Sequence[Mark] | None:
    """The markers, and a vertex wherever one must be hidden. None if they are too few to be the line's points."""
    places, size = beads.places, beads.stamp.size
    start, end = min(course.ends[0] + 0.25 * size, places.real[0]), max(course.ends[1] - 0.25 * size, places.real[-1])
    missing = [x for x in (start, end) if np.abs(places.real - x).min() > size]
    if missing and np.median(beads.shown) < 0.9 and size < 2.5 * course.width + 2.5:  # a sharp corner is as fat
        return None
    sure, regular = beads.shown >= WHOLE, False
    options = [*lattices, *_own_lattice(places.real[sure], start - size, end + size)]
    for lattice in sorted(
        options, key=lambda lattice: round(-(lattice[1] - lattice[0]) / 2) if len(lattice) > 1 else 0
    ):
        inside = lattice[(lattice > start - size) & (lattice < end + size)]
        near = np.abs(inside[:, None] - places.real[sure]) <= max(2.5, 0.35 * size)
        if near.size and near.any(axis=0).mean() >= 0.85:
            absent, regular = inside[~near.any(axis=1)], near.any(axis=1).mean() > 0.5
            covered = hidden[
                np.interp(absent, path.real, path.imag).astype(int), absent.astype(int).clip(0, hidden.shape[1] - 1)
            ]
            partly = (np.abs(absent[:, None] - places.real) < size).any(axis=1)
            absent = absent if len(absent) < 0.45 * len(inside) else absent[covered | partly]
            places = places[sure | (np.abs(absent[:, None] - places.real) >= size).all(axis=0)]
            missing = [*absent, *(x for x in missing if not len(absent) or np.abs(absent - x).min() > size)]
            break
    knots = np.unique(np.r_[places.real, missing])
    fitted, strays = through(path, knots)
    if not fits(strays, slack):
        astray = path.real[strays > max(3 * slack, 0.6 * course.width)]
        extra = [
            x
            for x in corners(path, 2.5 * slack)
            if np.abs(knots - x).min() > size and (np.abs(astray - x) < size).sum() > size
        ]
        if len(extra) + len(missing) > len(places):
            return None
        # Between markers at even steps, a corner beside a word or another line is only their doing.
        covered = grow(hidden, round(size))[
            np.interp(extra, path.real, path.imag).astype(int), np.array(extra, int).clip(0, hidden.shape[1] - 1)
        ]
        extra = [x for x, beside in zip(extra, covered, strict=True) if not (regular and beside)]
        if len(extra) < 0.4 * len(places):
            fitted = through(path, np.unique(np.r_[knots, extra]))[0]
        if np.mean(through(path, fitted.real)[1] > 3 * slack + 1) > 0.15 and not regular:
            return None
    return _settled(fitted, places, fits(through(path, fitted.real)[1], slack))


def _settled(vertices: Array, markers: Array, straight: bool) -> list[Mark]:
    """Markers are rounded to whole pixels and may be lopsided. A straight line says more exactly where they are."""
    markers = markers - 1j * crispness(markers.imag.tolist())
    marked = np.isin(vertices.real, markers.real)
    heights = vertices.imag.copy()
    heights[marked] = markers.imag
    if straight:
        offset = float(np.median((vertices.imag - heights)[marked]))
        heights[marked] += offset * (abs(offset) > 0.7)
        slopes = np.abs(np.diff(vertices.imag) / np.diff(vertices.real))
        gentle = (np.r_[slopes, 0] < 0.7) & (np.r_[0, slopes] < 0.7) & (np.abs(vertices.imag - heights) < 1.3)
        heights[gentle] = vertices.imag[gentle]
    return [
        Mark(complex(x, y), error=0.5 if seen else 0.8)
        for x, y, seen in zip(vertices.real, heights, marked, strict=True)
    ]


def _plain(course: Course, path: Array, slack: float, lattices: Sequence[Array]) -> tuple[Sequence[Mark], bool]:
    start, end = course.ends[0] + 0.35 * course.width, course.ends[1] - 0.35 * course.width
    vertices, smooth = fit_vertices(path, (start, end), slack, lattices, 2 + course.width)
    errors = 0.4 + doubts(path, vertices, smooth)
    return [Mark(at, error=error) for at, error in zip(vertices.tolist(), errors.tolist(), strict=True)], smooth


def fit_vertices(
    path: Array, ends: tuple[float, float], slack: float, lattices: Sequence[Array], reach: float
) -> tuple[Array, bool]:
    """On the coarsest lattice that redraws a path, or else at its corners; and whether they only sample a curve."""
    knots = corners(path, 1.6 * slack)
    knots = np.r_[ends[0], knots[(knots > ends[0] + reach) & (knots < ends[1] - reach)], ends[1]]
    free, least = through(path, knots[:600])
    smooth = is_smooth(free)
    tried: list[Array] = []
    sharp = _sharp_corners(free)
    own = [] if smooth else _even_steps(knots[1:-1], ends)
    for lattice in sorted([*lattices, *own], key=lambda xs: -round(np.diff(xs[:2]).sum() / 2)):
        inside = lattice[(lattice > ends[0] - reach - 2) & (lattice < ends[1] + reach + 2)]
        if len(inside) > 1 and max(abs(inside[0] - ends[0]), abs(inside[-1] - ends[1])) <= reach + 3:
            # Labels give a lattice only to a pixel or two, and the line's own ends may give it better.
            options = (through(path, xs) for xs in (inside, np.linspace(*ends, len(inside))))
            vertices, strays = min(options, key=lambda option: float(np.minimum(option[1], 2).mean()))
            tried.append(vertices)
            cuts = bool(len(sharp)) and np.abs(sharp[:, None] - vertices.real).min(axis=1).max() > reach + 1
            if not cuts and _is_straight_between(path, vertices, strays, slack):
                return _coarsest(vertices, slack), False
            if fits(strays, slack) and not cuts and (not smooth or np.mean(strays) <= np.mean(least)):
                # A coarser lattice that draws the same line only just failed to fit.
                gaps = [np.abs(np.interp(vertices.real, one.real, one.imag) - vertices.imag).max() for one in tried]
                return next(one for one, gap in zip(tried, gaps, strict=True) if gap <= 1.5 * slack), False
    return (sampled(path, *ends), True) if smooth else (free, False)


def _is_straight_between(path: Array, vertices: Array, strays: Array, slack: float) -> bool:
    """Whether long sides fit closely but for their ends, where a thin marker such as × makes the path waver."""
    if np.diff(vertices.real).min() < 2.5 * COARSE_PX or len(_sharp_corners(vertices)) < 2:
        return False
    between = np.abs(path.real[:, None] - vertices.real).min(axis=1) > THIN_MARKER_PX
    return bool(between.any()) and fits(strays[between], 0.7 * slack)


def _coarsest(vertices: Array, slack: float) -> Array:
    """Without every second vertex, if no line bends at any: those are only ticks."""
    kept = vertices[::2]
    bends = np.abs(np.interp(vertices.real, kept.real, kept.imag) - vertices.imag)
    return kept if len(vertices) % 2 and bends.max() < 1.5 * slack else vertices


def _sharp_corners(vertices: Array) -> Array:
    """The x of those between long sides, which no crossing or marker has made."""
    sides = np.diff(vertices)
    long = np.minimum(np.abs(sides[1:]), np.abs(sides[:-1])) > 1.5 * COARSE_PX
    return np.asarray(vertices.real[1:-1][long & (np.abs(np.diff(np.angle(sides))) > 0.4)])


def _even_steps(corners: Array, ends: tuple[float, float]) -> list[Array]:
    """The coarsest even steps from end to end that most corners are on. Data need not lie at the ticks."""
    for count in range(4, int((ends[1] - ends[0]) / COARSE_PX) + 1) if len(corners) > 2 else ():
        xs = np.linspace(*ends, count + 1)
        near = np.abs(xs[:, None] - corners) < 2
        if near.any(axis=0).mean() > 0.6 and near.any(axis=1).sum() > max(2, 0.35 * count):
            return [xs]
    return []


def _broken(marks: Sequence[Mark], path: Array, plot: Plot) -> tuple[Mark, ...]:
    """Without the points in a break of the line, and with the point after one flagged."""
    kept = list(marks)
    for a, b in zip(
        path[:-1][np.diff(path.real) > DASH_GAP * plot.size],
        path[1:][np.diff(path.real) > DASH_GAP * plot.size],
        strict=True,
    ):
        between = a + (b - a) * np.linspace(0, 1, 20)
        if plot.bare[between.imag.astype(int), between.real.astype(int)].mean() * abs(b - a) > DASH_GAP * plot.size:
            inside = [mark for mark in kept if a.real + plot.size < mark.at.real < b.real - plot.size]
            drawn = [m for m in inside if not plot.bare[int(np.clip(m.at.imag, 0, len(plot.bare) - 1)), int(m.at.real)]]
            kept = [mark for mark in kept if mark not in inside or mark in drawn]
            after = next((k for k, mark in enumerate(kept) if mark.at.real >= b.real - plot.size), 0)
            if after and not drawn:
                kept[after] = replace(kept[after], gap=True)
    return tuple(kept)


def _unlikeness(trace: Trace, beads: Beads | None, entry: Entry) -> float:
    dash = trace.style.dash[0] if trace.style.dash else 0.0
    cost = abs(math.log((dash or 200) / (entry.dash + 1 if entry.dash else 200)))
    if trace.style.marker and beads:
        hollow = bool(entry.cover[entry.cover.shape[0] // 2 - 1, entry.cover.shape[1] // 2] < 0.4)
        return cost + 3 * (1 - likeness_of(beads.stamp.pixels, entry)) + (hollow != beads.hollow)
    return cost + 1.5 * (len(entry.cover) > 2 * trace.style.line_width + 3)


def _own_width(course: Course, others: Sequence[Course]) -> float:
    """How far it runs clear of the others."""
    path = course.path
    gaps = [
        np.abs(np.interp(path.real, one.path.real, one.path.imag, np.inf, np.inf) - path.imag) - one.width
        for one in others
    ]
    return float(np.mean(np.min(gaps, axis=0) > 3) * (course.ends[1] - course.ends[0]))


def _own_lattice(xs: Array, start: float, end: float) -> list[Array]:
    """The even steps that markers are on, if they are."""
    if len(xs) < 3:
        return []
    counts = np.r_[0, np.cumsum(np.rint(np.diff(xs) / np.diff(xs).min()))]
    pitch, first = np.polyfit(counts, xs, 1)
    even = np.abs(first + pitch * counts - xs).max() < 1.5
    return [first + pitch * np.arange(np.ceil((start - first) / pitch), (end - first) / pitch)] if even else []
