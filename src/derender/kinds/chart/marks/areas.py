"""Areas: bands of colour that lie on the baseline, or on each other."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from derender.kinds.chart.detect.legend import Entry
from derender.kinds.chart.looks import colour_gap
from derender.kinds.chart.marks.curves import KEY_LEVELS
from derender.kinds.chart.marks.model import Mark, Trace
from derender.kinds.chart.marks.vertices import STRAIGHT_PX, doubts, fit_vertices, sampled, through
from derender.kinds.chart.plot import Plot
from derender.kinds.chart.structure import Style
from derender.scene.base import Array
from derender.scene.colours import as_colour
from derender.scene.matching import pairs_under
from derender.vision.pixels import components, grow
from derender.vision.plotted.patches import Patches, find_patches
from derender.vision.plotted.tints import distance, mixture

OPACITIES = tuple(np.arange(0.15, 0.91, 0.05).tolist())
BLEND_LEVELS = 12.0  # RGB distance within which a colour is a blend of others
OUTLINE_LEVELS = 14.0  # by which a line along an edge stands out from any mixture of its two sides
MOST_OVERLAPPING = 4
SEAM_PX = 12  # the tallest stretch of a column that a steep edge and its outline take up


class Band(NamedTuple):
    colour: Array
    shown: list[int]  # the patches where it is: its own, and its blends with the bands that it overlaps


def area_traces(plot: Plot, baseline: float, lattices: Sequence[Array]) -> list[Trace]:
    """Bands are stacked, unless some colours are blends of others: then they are translucent, and overlap."""
    rows = slice(max(1, round(baseline) + 1))
    legend, inked = plot.legend, _filled(plot)[rows]
    patches = find_patches(plot.pixels[rows], inked, plot.noise, 0.5 * plot.size**2)
    body = _standing(plot, patches, inked)
    columns = np.flatnonzero((body & (patches.label >= 0)).any(axis=0))
    if not len(columns) or np.ptp(columns) < 0.25 * (plot.frame[2] - plot.frame[0]):
        return []
    # A spine or a shaded span has a flat colour too.
    probability = plot.maps.image("area")[rows]
    seen = [
        k
        for k in range(len(patches.colours))
        if np.sum(probability[own := (patches.label == k) & body] > 100) > 0.15 * own.sum()
    ]
    patches = patches.within(body & np.isin(patches.label, seen))
    if not seen:
        return []
    columns = np.flatnonzero((patches.label >= 0).any(axis=0))
    start, end = int(columns[0]), int(columns[-1]) + 1
    overlapping = _overlapping(plot, legend, patches)
    bands = overlapping or _upward(patches)
    # A stack's edge is the top of all the bands up to it, which is there also where one of them thins out.
    shown = [band.shown if overlapping else [b.shown[0] for b in bands[: k + 1]] for k, band in enumerate(bands)]
    paths = [_edge(plot, inked, patches, some, baseline)[start:end] for some in shown]
    tops, smooth = _outlines(plot, paths, _ends(plot, body & inked, start, end), lattices)
    gaps = [[_gap(band, entry, plot.background) for entry in legend] for band in bands]
    entries = pairs_under(np.array(gaps), KEY_LEVELS)
    traces, below = [], tops[0].real + 1j * baseline
    for index, (band, top, path) in enumerate(zip(bands, tops, paths, strict=True)):
        errors = (0.7 + doubts(path, top, smooth)).tolist()
        top = top.real + 1j * np.clip(top.imag, 0, below.imag)
        marks = tuple(Mark(a, b, error=e) for a, b, e in zip(top.tolist(), below.tolist(), errors, strict=True))
        entry, stacked = legend[entries[index]] if index in entries else None, len(bands) > 1 and not overlapping
        traces.append(Trace("area", Style(color=as_colour(band.colour)), marks, entry, stacked, smooth))
        below = below if overlapping else top
    return traces


def _filled(plot: Plot) -> Array:
    """All that is not the background. An area is too broad to be told from its local background."""
    return np.asarray((distance(plot.pixels, plot.background) > plot.page.faintest) & plot.inside)


def _gap(band: Band, entry: Entry, background: Array) -> float:
    return colour_gap(band.colour, entry.colour if entry.line else entry.look.fill, background)


def _standing(plot: Plot, patches: Patches, inked: Array) -> Array:
    """The largest stretch of ink that holds flat colour, across any seams and words in it."""
    labels = components(grow(inked | (plot.page.lettering[: len(inked)] & grow(patches.label >= 0, 3)), 2))[0]
    return np.asarray(labels == np.bincount(labels[patches.label >= 0], minlength=2)[1:].argmax() + 1)


def _ends(plot: Plot, body: Array, start: int, end: int) -> tuple[float, float]:
    """Flat colour stops a pixel or two short of an area's sides, and more where a spine lies on them."""
    ends = []
    for edge, way, side in ((start, -1, plot.frame[0]), (end - 1, 1, plot.frame[2])):
        beyond = np.clip(edge + way * np.arange(4), 0, body.shape[1] - 1)
        inked = body[:, beyond].sum(axis=0)
        at = edge + 0.5 + way * (int(np.cumprod(inked > 0.5 * inked[0]).sum()) - 0.5)
        ends.append(side if abs(at - side) <= 2 else at)
    return ends[0], ends[1]


def _upward(patches: Patches) -> list[Band]:
    """A band for each colour, the lowest first."""
    masks = {k: patches.label == k for k in np.unique(patches.label[patches.label >= 0]).tolist()}
    tops = {k: np.where(mask.any(axis=0), mask.argmax(axis=0), np.nan) for k, mask in masks.items()}
    order = sorted(tops, key=lambda k: sum(np.nansum(np.sign(top - tops[k])) > 0 for top in tops.values()))
    return [Band(patches.colours[k], [k]) for k in order]


def _overlapping(plot: Plot, legend: Sequence[Entry], patches: Patches) -> list[Band]:
    """The bands whose blends, in one order and at one opacity, give all the colours that show."""
    label = patches.label
    present = np.unique(label[label >= 0]).tolist()
    colours = patches.colours[present] - plot.background
    outermost = label[(label >= 0).argmax(axis=0), np.arange(label.shape[1])]
    outer = [colours[k] for k, patch in enumerate(present) if (outermost == patch).sum() > 0.4 * plot.size]
    listed = [(entry.colour if entry.line else entry.look.fill) - plot.background for entry in legend]
    slack = BLEND_LEVELS + plot.noise
    if listed and max(min(math.dist(colour, one) for one in listed) for colour in colours) < 0.6 * slack:
        return []
    # A legend shows a band either as it is seen, or in its full colour.
    for own, whole in ((listed, False), (listed, True), (outer, False)):
        if 1 < len(own) <= MOST_OVERLAPPING:
            worst, members, seen = _blended(colours, own, whole)
            bands = [
                Band(plot.background + one, [patch for patch, some in zip(present, members, strict=True) if k in some])
                for k, one in enumerate(seen)
            ]
            if worst < slack and any(len(some) > 1 for some in members) and all(band.shown for band in bands):
                return bands
    return []


def _blended(colours: Array, own: Sequence[Array], whole: bool) -> tuple[float, list[tuple[int, ...]], list[Array]]:
    """The widest gap between a colour and its blend, the bands in each blend, and each band as it is seen alone."""
    sets = [members for count in range(1, len(own) + 1) for members in combinations(range(len(own)), count)]
    options = []
    for opacity, step in product(OPACITIES, (1, -1)):
        seen = [one * (opacity if whole else 1) for one in own]
        blends = [sum(seen[k] * (1 - opacity) ** depth for depth, k in enumerate(members[::step])) for members in sets]
        gaps = np.linalg.norm(colours[:, None] - np.array(blends), axis=2)
        options.append((float(gaps.min(axis=1).max()), [sets[pick] for pick in gaps.argmin(axis=1)], seen))
    return min(options, key=lambda option: option[0])


def _edge(plot: Plot, inked: Array, patches: Patches, shown: list[int], baseline: float) -> Array:
    """The upper edge of some patches in every column: the middle of a line along it, or else where colours mix."""
    label, columns = patches.label, np.arange(patches.label.shape[1])
    mask = np.isin(label, shown)
    tops = np.where(mask.any(axis=0), mask.argmax(axis=0), len(label) - 1)
    rows = (tops - np.arange(SEAM_PX + 1)[:, None]).clip(0)  # upward from the first row inside
    pixels, above = plot.pixels[rows, columns].astype(np.float32), label[rows, columns]
    beyond = (above >= 0) | ~inked[rows, columns]
    beyond[0], beyond[-1] = False, True
    depths = beyond.argmax(axis=0)
    heights = np.full(len(columns), baseline)
    pairs = np.c_[label[tops, columns], above[depths, columns]]
    for inner, outer in np.unique(pairs[mask.any(axis=0)], axis=0).tolist():
        held = (pairs == (inner, outer)).all(axis=1)
        far = patches.colours[outer] if outer >= 0 else plot.background
        share, off = mixture(pixels[1:, held], far, patches.colours[inner])
        seam = np.arange(1, SEAM_PX + 1)[:, None] <= depths[held]
        share, off = share * seam, off * seam
        # A line in the band's own hue is stronger than the band, and so is off the mixture too.
        lined = off.max(axis=0) > OUTLINE_LEVELS + plot.noise
        weights = np.minimum(off, 0.7 * off.max(axis=0)) + 1e-6
        middle = (np.arange(SEAM_PX) + 0.5) @ weights / weights.sum(axis=0)
        heights[held] = tops[held] - np.where(lined, middle, share.sum(axis=0))
    return np.asarray(columns + 0.5 + 1j * heights)


def _outlines(
    plot: Plot, paths: list[Array], ends: tuple[float, float], lattices: Sequence[Array]
) -> tuple[list[Array], bool]:
    """The vertices of all edges, at the same x; and whether they only sample curves."""
    paths = [path[1:-1] for path in paths]
    slack = STRAIGHT_PX + 0.3 + 0.012 * plot.noise
    fitted = [fit_vertices(path, ends, slack, lattices, 3) for path in paths]
    if all(smooth for _, smooth in fitted):
        return [sampled(path, *ends) for path in paths], True
    knots = np.sort(np.concatenate([vertices.real for vertices, smooth in fitted if not smooth]))
    knots = np.array([np.median(near) for near in np.split(knots, np.flatnonzero(np.diff(knots) > 4) + 1)])
    knots = knots if len(knots) > 1 else np.array(ends)
    if len(knots) % 2 and all(np.quantile(through(path, knots[::2])[1], 0.9) < slack for path in paths):
        knots = knots[::2]  # the rest are only ticks
    return [through(path, knots)[0] for path in paths], False
