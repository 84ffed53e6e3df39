"""Following curves. The network says which ink is a line's, and the tracker follows each colour of it exactly."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.markers import Spot
from derender.kinds.chart.marks.polylines import fit_polyline, share_drawn
from derender.kinds.chart.marks.steps import step_corners
from derender.kinds.chart.page import box_window
from derender.kinds.chart.plot import Plot
from derender.scene.base import Array
from derender.vision.pixels import Window, chroma, components, frame_of, grow, linked_to, lookup, square
from derender.vision.plotted.tints import distance, find_tints
from derender.vision.plotted.tracks import Strand, Tracker

LINE_PROBABILITY = 0.25
MOST_LINES = 12  # of one ink
SHORTEST = 2.5  # text heights
DASH_GAP = 1.6  # text heights; a wider gap is a break in the line
BREAK_SHARE = 0.25  # of the plot's width: the widest break that one series has
KEY_LEVELS = 70.0  # how far a key's colour may be from its line's, beyond being paler or stronger
SAME_LEVELS = 35.0  # the same, within which two colours are one ink
STEEP_SLOPE, STEEP_SHARE = 2.0, 0.3  # and the share of a line's length that is so, from which its sides are fitted
LEAST_OWN = 0.25  # of a line with no key, that must run clear of those found before it


@dataclass(frozen=True, eq=False)
class Course:
    """One line as it was followed."""

    strands: list[Strand]
    colour: Array
    entries: tuple[Entry, ...] = ()  # the keys that have its colour
    sides: tuple[Array, ...] = ()  # the vertices of each stretch, where it is too steep to be followed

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

    def height_at(self, xs: Array) -> Array:
        return np.asarray(np.interp(xs, self.path.real, self.path.imag))

    def dash(self, bare: Array) -> tuple[float, ...]:
        """The length of its dashes and gaps, if it has any."""
        ends = [(a.ends[1], b.ends[0]) for a, b in zip(self.strands, self.strands[1:], strict=False)]
        gaps = [abs(b - a) - 1 for a, b in ends if bare[int((a + b).imag / 2), int((a + b).real / 2)]]
        dashes = [strand.dash for strand in self.strands if strand.dash]
        if len(gaps) < 5 or len(dashes) < 4 or np.median(dashes) > 0.12 * (self.ends[1] - self.ends[0]):
            return ()
        return round(float(np.quantile(dashes, 0.7)), 1), round(max(1.0, float(np.median(gaps))), 1)


def find_courses(plot: Plot, spots: Sequence[Spot]) -> list[Course]:
    """The longest first. Markers hide the lines that they are on."""
    maps, keys = plot.maps, [entry for entry in plot.legend if entry.line] or list(plot.legend)
    keyed = _in_keys_colours(plot) | _leading_on(plot)
    lined = (maps.mask("line", LINE_PROBABILITY) | keyed) & plot.inside
    if not lined.any() or (np.count_nonzero(maps.grid("line") > 0.6) < 8 and not keyed.any()):
        return []
    marked = np.zeros(lined.shape, np.uint8)
    for spot in spots:
        cv2.circle(marked, (int(spot.at.real), int(spot.at.imag)), round(0.62 * spot.symbol.size + 0.5), (1,), -1)
    others = np.maximum.reduce([maps.image(name) for name in ("whisker", "grid", "rule")]) > np.maximum(
        maps.image("line"), 110
    )
    others = (others & ~keyed) | (plot.page.lettering & ~maps.mask("line", 0.7)) | marked.view(bool)
    near = grow(lined & ~keyed, max(1, round(1.2 * maps.px))) | keyed | (maps.mask("line", 0.04) & ~plot.ignored)
    if maps.share("bar") > 0.002:  # a bar's own colour lies beside a line over it
        near &= (
            distance(cv2.medianBlur(plot.pixels, min(round(plot.size) | 1, 31)), plot.pixels) > plot.page.faintest
        ) | ~maps.mask("bar", 0.2)
    x, y, width, height = cv2.boundingRect(lined.view(np.uint8))
    window = Window(x, y, x + width, y + height).grown(round(3 * plot.size)).within(frame_of(lined))
    inked = (plot.inked & near & ~others)[window.slices]
    tints = find_tints(
        plot.pixels[window.slices],
        inked,
        plot.background,
        plot.noise,
        [entry.colour for entry in keys],
        round(plot.size),
    )
    bare = (~maps.mask("line", 0.12) & ~keyed & ~marked.view(bool))[window.slices]
    bare &= ~grow(plot.page.lettering[window.slices], round(0.8 * plot.size))  # a label has a blank margin
    courses = []
    for members, entries in _inks(tints.colours, keys, plot.background):
        cover, colour = np.where(np.isin(tints.label, members), tints.cover, np.float32(0)), tints.colours[members[0]]
        for text in plot.page.texts:
            if not text.angle and colour_gap(np.array(text.color), colour, plot.background) < SAME_LEVELS:
                cover[box_window(text.box, 0).within(window).inside(window)] = 0
        if np.count_nonzero(cover.any(axis=0)) > plot.size:
            chains = _chains(plot, Tracker(cover, bare, DASH_GAP * plot.size), entries)
            found = [Course([strand.moved(window.origin) for strand in chain], colour, entries) for chain in chains]
            found = _joined(found, max(1, len(entries)), BREAK_SHARE * (plot.frame[2] - plot.frame[0]), plot.size)
            courses += [_with_sides(plot, window, found[0], tints.colours, spots)] if _is_one_line(found) else found
    return _distinct(plot, courses)


def _is_one_line(courses: Sequence[Course]) -> bool:
    """Whether they are one line that is steep in much of its length, or the pieces of one."""
    if not courses or len(courses[0].entries) > 1:
        return False
    if step_corners(np.sort(courses[0].clean), courses[0].ends, courses[0].width) is not None:
        return False
    steps = np.diff(np.sort(courses[0].path))
    steep = np.abs(steps[np.abs(steps.imag) > STEEP_SLOPE * steps.real]).sum() > STEEP_SHARE * np.abs(steps).sum()
    return bool(steep) and sum(len(one.path) for one in courses[1:]) < 0.35 * len(courses[0].path)


def _with_sides(plot: Plot, window: Window, course: Course, inks: Array, spots: Sequence[Spot]) -> Course:
    """With the polyline that fits its ink, if that draws much more of it than its path or its markers do."""
    pixels, inked = plot.pixels[window.slices], plot.inked[window.slices]
    lined = grow(plot.maps.mask("line", 0.1) | plot.maps.mask("marker", 0.2), round(2 * plot.maps.px))[window.slices]
    lined |= linked_to(inked & ~plot.ignored[window.slices], lined)  # the network loses the tips of needles
    lined &= (plot.maps.image("whisker") <= np.maximum(plot.maps.image("line"), 60))[window.slices]
    lined &= ~(plot.page.lettering & ~plot.maps.mask("line", 0.7))[window.slices]
    tints = find_tints(pixels, inked & lined, plot.background, plot.noise, list(inks), round(plot.size))
    cover = tints.coverage(int(distance(tints.colours, course.colour).argmin()))
    depths = cv2.distanceTransform((cover >= 0.5).view(np.uint8), cv2.DIST_L2, 5)
    ridge = depths[(depths > 0) & (depths >= cv2.dilate(depths, square(1)) - 0.3)]
    width = max(1.0, 2 * float(np.quantile(ridge, 0.65)) - 0.7) if len(ridge) else course.width
    sides = fit_polyline(cover, inked & (cover == 0), width)
    drawn = share_drawn(cover, sides, width)
    own = [spot.at for spot in spots if colour_gap(spot.symbol.colour, course.colour, plot.background) < KEY_LEVELS]
    rivals = [share_drawn(cover, [np.sort(one) - window.origin], width) for one in (course.clean, own) if len(one)]
    if drawn < 0.75 or drawn - max(rivals) < max(0.02, 0.5 * (1 - drawn)):
        return course
    return replace(course, sides=tuple(one + window.origin for one in sides))


def _leading_on(plot: Plot) -> Array:
    """The coloured ink that a sure line runs on into, where the network loses it for a good stretch."""
    maps = plot.maps
    if max(maps.share("bar"), maps.share("area"), maps.share("band")) > 0.002:
        return np.zeros_like(plot.inside)
    coloured = plot.inked & ~plot.page.lettering & (chroma(plot.pixels) > 30)
    sure = coloured & maps.mask("line", 0.6)
    if not sure.any():
        return sure
    taken = maps.greatest("line", "whisker", "marker", "rule", "annotation") > 64
    lost = coloured & ~grow(taken, round(maps.px))
    labels, windows, areas = components(lost)
    joined = np.unique(labels[lost & grow(sure, round(plot.size))]) - 1
    kept = [
        k + 1
        for k in joined
        if windows[k].shape[1] > SHORTEST * plot.size and areas[k] < 0.6 * plot.size * sum(windows[k].shape)
    ]
    return np.isin(labels, kept) if kept else np.zeros_like(lost)


def _in_keys_colours(plot: Plot) -> Array:
    """Where a line is known by its key's own bright colour, and the network has seen none of that colour."""
    found = np.zeros(plot.inside.shape, bool)
    fills = [entry.look.fill for entry in plot.legend if not entry.line]
    for entry in plot.legend:
        if (
            entry.line
            and not entry.symbol
            and np.ptp(entry.colour) > 50
            and all(math.dist(entry.colour, fill) > KEY_LEVELS for fill in fills)
        ):
            own = (
                (cv2.inRange(plot.pixels, *(np.float64(way * SAME_LEVELS) + entry.colour for way in (-1, 1))) > 0)
                & plot.inside
                & ~plot.page.lettering
            )
            if own.sum() > 4 * plot.size and np.mean(plot.maps.image("line")[own] > 128) < 0.6:
                found |= own
    return found


def _inks(colours: Array, keys: Sequence[Entry], background: Array) -> list[tuple[list[int], tuple[Entry, ...]]]:
    """The tints of each ink, the commonest first, and its keys. A hairline shows several, from pale to full."""
    gaps = np.array([[colour_gap(entry.colour, colour, background) for entry in keys] for colour in colours]).reshape(
        len(colours), len(keys)
    )
    owners = [int(column.argmin()) if len(column) and column.min() < KEY_LEVELS else None for column in gaps.T]
    inks: dict[int, list[int]] = {}
    for tint, row in enumerate(gaps):
        host = owners[int(row.argmin())] if len(row) and row.min() < SAME_LEVELS and tint not in owners else tint
        inks.setdefault(tint if host is None else host, []).append(tint)
    return [
        (members, tuple(key for key, owner in zip(keys, owners, strict=True) if owner == host))
        for host, members in inks.items()
    ]


def _distinct(plot: Plot, courses: Sequence[Course]) -> list[Course]:
    """Without what is only the fringe of another line, or the stubs of a grid beside it."""

    def weight(course: Course) -> float:
        return float(plot.maps.at("line", course.path).clip(0.2).sum()) * (
            1 + min(1.0, math.dist(course.colour, plot.background) / 200)
        )

    kept: list[Course] = []
    for course in sorted(courses, key=weight, reverse=True):
        probability = plot.maps.at("line", course.path)
        if not course.entries and np.mean(lookup(plot.spines, course.path, 0)) > 0.7:
            continue
        keyed = len(course.entries) > sum(other.entries == course.entries for other in kept)
        own = _own_width(course, kept) if kept else math.inf
        if (np.mean(probability > 0.5) > 0.4 or (keyed and course.entries[0].line and np.ptp(course.colour) > 50)) and (
            keyed or own > max(SHORTEST * plot.size, LEAST_OWN * (course.ends[1] - course.ends[0]))
        ):
            kept.append(course)
    return kept


def _chains(plot: Plot, tracker: Tracker, entries: Sequence[Entry]) -> list[list[Strand]]:
    """Lines that the legend tells apart by their dashes are followed by them, the finest dashes first."""
    dashes = [entry.dash for entry in entries]
    styles: list[float | None] = sorted(dashes, key=lambda dash: dash or math.inf) if len(set(dashes)) > 1 else []
    chains: list[list[Strand]] = []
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
        chains.append(chain)
    return chains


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
            kept[apart[0]] = Course(strands, course.colour, course.entries)
        elif len(kept) < wanted or _own_width(course, kept) > 3 * size:
            kept.append(course)
    return [course for course in kept if len(course.path) > 3]


def _own_width(course: Course, others: Sequence[Course]) -> float:
    """How far it runs clear of the others."""
    path = course.path
    gaps = [
        np.abs(np.interp(path.real, one.path.real, one.path.imag, np.inf, np.inf) - path.imag) - one.width
        for one in others
    ]
    return float(np.mean(np.min(gaps, axis=0) > 3) * (course.ends[1] - course.ends[0]))
