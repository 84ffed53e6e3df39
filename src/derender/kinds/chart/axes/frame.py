"""How far a plot reaches beyond its outermost ticks: to a spine, a panel's edge or the end of its grid."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from derender.kinds.chart.axes.rows import Row
from derender.kinds.chart.axes.rulers import Ruler
from derender.kinds.chart.page import Page
from derender.scene.base import Array
from derender.scene.boxes import middle, overlap, span
from derender.vision.pixels import bridged_runs, runs
from derender.vision.plotted.rules import extent
from derender.vision.plotted.tints import distance

SPINE_LEVELS = 70  # by which a dark line stands out; grid lines and the borders of cards are fainter

Span = tuple[float, float]
Guide = Ruler | Row


class Edge(NamedTuple):
    at: float
    sure: float  # how far the plot surely goes that way


def drawn_span(page: Page, ruler: Ruler) -> Span | None:
    """How far the grid lines and the baseline of an axis run, on through any marks that cover their ends."""
    ridges, size = page.ridges(ruler.horizontal), ruler.size
    pixels = page.pixels.transpose(1, 0, 2) if ruler.horizontal else page.pixels
    low, high = span(ruler.gutter, not ruler.horizontal)
    found = []
    for at in [int(stop.at) for stop in ruler.stops if 0 <= stop.at < len(pixels)]:
        row = ridges[max(0, at - 1) : at + 2].max(axis=0) > 3 + 0.5 * page.quality.noise
        row[max(0, int(low) - 1) : int(high) + 2] = False
        stretches = [part for part in bridged_runs(row, round(0.8 * size)) if part[1] - part[0] > 2 * size]
        if _total(stretches) > 6 * size:
            side = max(([p for p in stretches if (p[0] > low) == after] for after in (True, False)), key=_total)
            covers = runs(distance(pixels[at], page.ground) > 80 + page.faintest).tolist()
            covers = [
                part for part in covers if part[1] - part[0] > 0.5 * size and (part[0] > low) == (side[0][0] > low)
            ]
            start, end = side[0][0], side[-1][1]
            for first, last in [*covers, *covers[::-1]]:
                if overlap((first, last), (start, end)) > -2 * size:
                    start, end = min(start, first), max(end, last)
            found += [(start, end)] * (2 if len(side) == 1 and _total(side) > 12 * size else 1)
    if len(found) < 2:
        return None
    widest = sorted(found, key=lambda part: part[0] - part[1])[: max(1, len(found) // 3)]
    return median(part[0] for part in widest), median(part[1] for part in widest)


def _total(parts: Sequence[Span]) -> float:
    return sum(end - start for start, end in parts)


def grown(
    page: Page, guides: Sequence[Guide], core: Span, breadth: Span, horizontal: bool, ground: Array
) -> tuple[Edge, Edge]:
    """The core carried outward in one direction, to the edge of a panel, a spine, or the ends of the grid."""
    own = next((guide for guide in guides if guide.horizontal == horizontal), None)
    size = page.type_size
    step = max(own.step if own else 0, size) * (1.05 if isinstance(own, Ruler) else 1.3)
    low, high = max(0.0, core[0] - step - size), min(float(page.window.shape[horizontal]), core[1] + step + size)
    if isinstance(own, Row) or own is None:
        for ruler in (guide for guide in guides if isinstance(guide, Ruler) and guide.horizontal != horizontal):
            drawn, gutter = drawn_span(page, ruler) or core, span(ruler.gutter, horizontal)
            if gutter[1] < core[0]:  # the plot starts at the labels of its values, and ends as far beyond its own
                low, high = min(low, gutter[1]), max(high, core[1] + min(core[0] - gutter[1], 2 * step))
            low, high = min(low, drawn[0] - size), max(high, drawn[1] + size)
    for guide in (guide for guide in guides if guide.horizontal != horizontal):
        near, far = _inner_edges(guide)
        through = _runs_through(page, guide, guides, horizontal)
        low = max(low, far + 1) if far <= core[0] + 0.6 * size and not through else low
        high = min(high, near - 1) if near >= core[1] - 0.6 * size and not through else high
    limits = max(0.0, min(low, core[0])), min(float(page.window.shape[horizontal]), max(high, core[1]))
    limits = _boxed(page, core, breadth, limits, horizontal)
    limits = _fenced(page, own, core, breadth, limits) if own and own.texts else limits
    panel = _panel(page, core, breadth, horizontal, ground)
    ruled = _ruled(page, core, breadth, limits, horizontal)
    ends = [_end(page, way, core, breadth, limits, panel, ruled, horizontal) for way in (0, 1)]
    first, last = (
        Edge(limit, edge) if end is None else Edge(end, end)
        for end, limit, edge in zip(ends, limits, core, strict=True)
    )
    if isinstance(own, Row) and panel is None:
        first, last = (
            _uncut(page, edge, limit, breadth, horizontal) for edge, limit in zip((first, last), limits, strict=True)
        )
    return first, last


def _uncut(page: Page, edge: Edge, limit: float, breadth: Span, horizontal: bool) -> Edge:
    """A baseline seems to end where a bar hides it, so an edge with solid ink just beyond it is no sure one."""
    way = 1 if limit > edge.at else -1
    pixels = page.pixels.swapaxes(0, 1) if horizontal else page.pixels
    rows = np.clip(round(edge.at) + way * np.arange(3, 7), 0, len(pixels) - 1)
    inked = distance(pixels[rows, max(0, int(breadth[0])) : int(breadth[1]) + 1], page.ground) > 3 * page.faintest
    solid = np.diff(runs(inked.min(axis=0))).max(initial=0) > page.type_size
    return Edge(limit, edge.sure) if solid and abs(limit - edge.at) > 7 else edge


def _fenced(page: Page, own: Guide, core: Span, breadth: Span, limits: Span) -> Span:
    """The limits, short of any border or banner. Those run on past the axis's labels, as no spine does."""
    near, far = span(own.gutter, not own.horizontal)
    size, before = page.type_size, near + far < breadth[0] + breadth[1]
    if overlap((near, far), breadth) > size:  # the axis runs through the plot
        return limits
    start, end = (near - size, far + 3 * size) if before else (near - 3 * size, far + size)
    pixels = page.pixels.swapaxes(0, 1) if own.horizontal else page.pixels
    band = pixels[:, max(4, int(start)) : min(int(end), pixels.shape[1] - 4)].astype(np.int16)
    edged = np.abs(band[1:] - band[:-1]).max(axis=2, initial=0) > 8 + 0.5 * page.quality.noise
    fences = np.flatnonzero(edged.sum(axis=1) > 0.95 * band.shape[1]) + 1
    if ((fences > core[0] - 0.5 * size) & (fences < core[1] + 0.5 * size)).any():  # the grid itself does so
        return limits
    low = max([limits[0], *(fences[fences < core[0]] + 0.5 * size)])
    return float(low), float(min([limits[1], *(fences[fences > core[1]] - 0.5 * size)]))


def _inner_edges(guide: Guide) -> Span:
    spans = [span(text.box, not guide.horizontal) for text in guide.texts] or [span(guide.gutter, not guide.horizontal)]
    return float(np.quantile([s[0] for s in spans], 0.2)), float(np.quantile([s[1] for s in spans], 0.8))


def _runs_through(page: Page, guide: Guide, guides: Sequence[Guide], horizontal: bool) -> bool:
    """Whether an axis stands inside the plot: the line of the other axis goes on beyond its labels."""
    other = next((one for one in guides if one.horizontal == horizontal), None)
    if not isinstance(other, Ruler) or not isinstance(guide, Ruler):
        return False
    low, high = span(guide.gutter, horizontal)
    near, far = span(other.gutter, not horizontal)
    inward = middle(guide.gutter, not horizontal) > far
    start, stop = (far, far + 3.5 * other.size) if inward else (near - 3.5 * other.size, near)
    rows = page.ridges(not horizontal)[max(0, int(min(start, near - other.size))) : int(max(stop, far + other.size))]
    part = rows[:, max(0, int(low) - 2) : int(high) + 3]
    return bool(part.size and ((part > SPINE_LEVELS).mean(axis=1) > 0.97).any() and high - low > guide.size)


def _panel(page: Page, core: Span, breadth: Span, horizontal: bool, ground: Array) -> Span | None:
    if np.linalg.norm(ground - page.ground) < 5:
        return None
    pixels = page.pixels if horizontal else page.pixels.transpose(1, 0, 2)
    band = pixels[max(0, int(breadth[0])) : int(breadth[1]) + 1 : 3]
    covered = distance(band, page.ground) > 0.5 * np.linalg.norm(ground - page.ground)
    # A legend on a panel of its own may touch this one, but is narrower.
    inside = (covered.mean(axis=0) > 0.5) & covered[:3].any(axis=0) & covered[-3:].any(axis=0)
    inside[max(0, int(core[0] + page.type_size)) : int(core[1] - page.type_size)] = True
    return extent(inside, int(core[0]), int(core[1]), page.rule_reach + 1)


def _ruled(page: Page, core: Span, breadth: Span, limits: Span, horizontal: bool) -> Span | None:
    """Where the rules end that run the whole length of the core."""
    size = page.type_size
    rows = page.ridges(not horizontal)[max(0, int(breadth[0] - 3 * size)) : int(breadth[1] + 3 * size)]
    shown = rows > 3 + 0.5 * page.quality.noise
    share = shown[:, int(core[0]) : int(core[1]) + 1].mean(axis=1) if core[1] >= core[0] >= 0 else np.zeros(0)
    found = [extent(shown[row], int(core[0]), int(core[1]), round(0.9 * size)) for row in np.flatnonzero(share > 0.3)]
    ends = [one for one in found if one and one[0] <= core[0] + 0.5 * size and one[1] >= core[1] - 0.5 * size]
    ends = [one for one in ends if one[0] > limits[0] - 4 * size and one[1] < limits[1] + 4 * size]
    if not ends:
        return None
    return float(np.quantile([one[0] for one in ends], 0.1)), float(np.quantile([one[1] for one in ends], 0.9))


def _end(
    page: Page,
    way: int,
    core: Span,
    breadth: Span,
    limits: Span,
    panel: Span | None,
    ruled: Span | None,
    horizontal: bool,
) -> float | None:
    """One edge of the frame, if anything shows it: `way` is 0 for the lesser and 1 for the greater."""
    sign, size = 2 * way - 1, page.type_size
    if panel and sign * (panel[way] - core[way]) > -0.5 * size and sign * (panel[way] - limits[way]) < 4 * size:
        return panel[way]
    end = limits[way]
    start, stop = sorted((int(core[way] + 3 * sign), int(end + 2 * sign)))
    if sign * (end - core[way]) > 3 and (
        spines := _spines(page, (start, stop), breadth, horizontal, 0.04, SPINE_LEVELS / 2)
    ):
        beyond = ruled and sign * (ruled[way] - spines[-way]) > 2.5 * size and sign * (ruled[way] - end) < size
        if not beyond:  # or it is an axis that stands inside the plot
            return spines[-way]
    if ruled and sign * (ruled[way] - end) < 0:
        end = ruled[way] if sign * (ruled[way] - core[way]) > 0 else core[way]
    start, stop = sorted((int(core[way] - 2 * sign), int(end + 2 * sign)))
    spines = _spines(page, (start, stop), breadth, horizontal, 0.25, 12)
    if spines and abs(spines[-way] - end) <= 1.3 * size and (ruled or abs(spines[-way] - core[way]) <= 2):
        return spines[-way]
    return None if end == limits[way] and abs(end - core[way]) > 1.5 * size else end


def _spines(
    page: Page, between: tuple[int, int], breadth: Span, horizontal: bool, gaps: float, least: float
) -> list[float]:
    """The strongest lines across the core that have at most the share `gaps` missing."""
    start = max(0, between[0])
    lines = page.ridges(horizontal)[start : between[1] + 1, max(0, int(breadth[0])) : int(breadth[1]) + 1]
    strength = np.quantile(lines, gaps, axis=1) if lines.size else np.zeros(0)
    return [start + float(run.mean()) for run in runs(strength > max(least, 0.6 * strength.max(initial=0)))]


def _boxed(page: Page, core: Span, breadth: Span, limits: Span, horizontal: bool) -> Span:
    """The limits, widened to the ends of a dark line at the core's side: labels may be missing far along an axis."""
    size, ridges = page.type_size, page.ridges(not horizontal)
    for edge in breadth:
        dark = ridges[max(0, int(edge) - 5) : int(edge) + 6] > SPINE_LEVELS
        for row in (
            dark[dark[:, max(0, int(core[0])) : int(core[1]) + 1].mean(axis=1) > 0.9]
            if core[1] > max(0, core[0])
            else ()
        ):
            start, end = extent(row, int(core[0]), int(core[1]), round(0.7 * size)) or limits
            limits = min(limits[0], start - 2), max(limits[1], end + 2)
    return max(0.0, limits[0]), min(limits[1], float(page.window.shape[horizontal]))
