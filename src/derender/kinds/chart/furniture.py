"""Taking grid lines, spines, ticks and shaded bands out of a plot, in place, without harming the marks on them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from derender.kinds.chart.axes.layout import Layout
from derender.kinds.chart.axes.rows import Row, foot_of
from derender.kinds.chart.axes.rulers import Ruler
from derender.kinds.chart.page import Page
from derender.scene.base import Array
from derender.vision.pixels import Window, components, runs
from derender.vision.plotted.rules import Rule, find_rules
from derender.vision.plotted.tints import distance, mixture

GREY_LEVELS = 28  # the widest range between the channels of a colour that counts as grey
FAINT_LEVELS = 170  # the RGB distance of an ordinary grid line from the ground, at most
BAND_LEVELS = 60  # the same for a shaded band


@dataclass(frozen=True, eq=False)
class Sheet:
    """A plot's arrays, turned so that the rules in question are level."""

    pixels: Array
    inked: Array
    blind: Array
    ground: Array
    along: tuple[float, float]  # the frame's ends
    edges: tuple[float, float]  # and its top and bottom

    @property
    def turned(self) -> Sheet:
        return Sheet(self.pixels.transpose(1, 0, 2), self.inked.T, self.blind.T, self.ground, self.edges, self.along)


def erase_furniture(
    sheet: Sheet, window: Window, layout: Layout, page: Page, inks: Sequence[Array]
) -> tuple[tuple[Rule, ...], tuple[Rule, ...]]:
    """The level rules and the upright ones. `inks` are the colours of the legend's lines."""
    sheets = sheet, sheet.turned
    found = [_rules(sheet, window, layout, page, False, inks, [])]
    found.append(_rules(sheet.turned, window, layout, page, True, inks, _grid(sheet, found[0])))
    for one, rules, crossing in zip(sheets, found, found[::-1], strict=True):
        for rule in rules:
            _erase_rule(one, rule, crossing, page.faintest)
            _erase_leavings(one, rule, page)
    for one, rules in zip(sheets, found, strict=True):
        spines = [rule for rule in rules if rule.duty > 0.9 and np.linalg.norm(rule.colour - sheet.ground) > 100]
        edges = [edge for edge in one.edges if all(abs(rule.at - edge) > 2 for rule in spines)]
        for rule in spines + [Rule(edge, (max(0, int(edge) - 1), int(edge) + 1), sheet.ground, 1) for edge in edges]:
            _erase_ticks(one, rule, page)
    _erase_bands(sheet, page.faintest)
    for ruler in (guide for guide in layout.guides if isinstance(guide, Ruler) and guide.uneven):
        _bridge_break(sheets[ruler.horizontal], ruler, window[not ruler.horizontal])
    return tuple(found[0]), tuple(found[1])


def _rules(
    sheet: Sheet,
    window: Window,
    layout: Layout,
    page: Page,
    upright: bool,
    inks: Sequence[Array],
    across: Sequence[Rule],
) -> list[Rule]:
    """`across` is the grid of the other direction, which this one is likely drawn like."""
    along, guide = sheet.along, layout.guide(not upright)
    if guide and guide.reach[1] - guide.reach[0] > 0.5 * (along[1] - along[0]):
        along = guide.reach[0] - window[upright], guide.reach[1] - window[upright]
    columns = max(0, int(along[0]) + 1), int(along[1])
    rulers = [one for one in layout.guides if isinstance(one, Ruler) and one.horizontal == upright]
    stops = [stop.at - window[not upright] for ruler in rulers for stop in ruler.stops]
    rules = find_rules(sheet.pixels, sheet.inked, columns, page.rule_reach)
    # Where there is a grid the other way, lines at the categories are a grid too, and not the sides of bars.
    rows = [one for one in layout.guides if isinstance(one, Row) and one.horizontal == upright and across]
    feet = [foot_of(text, upright) - window[not upright] for row in rows for text in row.texts]
    feet = [foot for foot in feet if _reaches_both_ends(sheet, foot, page.type_size)]
    at_ticks = [rule for rule in rules if any(abs(rule.at - stop) <= 2 for stop in stops + feet)]
    kept = [rule for rule in rules if _is_furniture(sheet, rule, at_ticks, inks, page.type_size)]
    grid = _grid(sheet, [rule for rule in kept if rule in at_ticks]) or list(across)
    missed = [stop for stop in stops + feet * bool(grid and at_ticks) if all(abs(rule.at - stop) > 2 for rule in kept)]
    return kept + [rule for stop in missed if (rule := _remnant(sheet, stop, columns, grid, page.faintest))]


def _reaches_both_ends(sheet: Sheet, at: float, size: float) -> bool:
    """As a grid line does, and a box's whiskers do not."""
    rows, reach = slice(max(0, int(at) - 2), int(at) + 3), max(4, round(0.6 * size))
    start, end = max(0, int(sheet.along[0]) + 3), int(sheet.along[1]) - 3
    return bool(sheet.inked[rows, start : start + reach].any() and sheet.inked[rows, end - reach : end].any())


def _is_furniture(sheet: Sheet, rule: Rule, at_ticks: Sequence[Rule], inks: Sequence[Array], size: float) -> bool:
    """Not a level line of data, which is coloured and unlike the rest, nor the dark side of a tall bar."""
    alike = sum(np.linalg.norm(other.colour - rule.colour) < 50 for other in at_ticks if other is not rule)
    hue, strength = np.ptp(rule.colour), np.linalg.norm(rule.colour - sheet.ground)
    if min(abs(rule.at - edge) for edge in sheet.edges) <= 0.4 * size and hue <= 2 * GREY_LEVELS:
        return True
    if not alike and any(np.linalg.norm(rule.colour - ink) < 30 for ink in inks):
        return False
    if rule in at_ticks:
        return bool(hue <= GREY_LEVELS or alike)
    if rule.duty < 0.8 and not at_ticks and strength > 60:  # the dots of hatching
        return False
    band = np.s_[slice(*rule.rows), max(0, int(sheet.along[0]) + 2) : int(sheet.along[1]) - 1]
    row = (sheet.inked[band] | sheet.blind[band]).max(axis=0)
    return bool(alike > 1 or (hue <= GREY_LEVELS and (strength < FAINT_LEVELS or row.mean() > 0.985)))


def _remnant(sheet: Sheet, stop: float, columns: tuple[int, int], grid: Sequence[Rule], faintest: float) -> Rule | None:
    """The grid line at a tick, where marks run along it or it is too faint to show all the way."""
    rows = slice(max(0, int(stop) - 2), int(stop) + 3)
    if grid:
        model = grid[len(grid) // 2]
        band = sheet.pixels[rows, slice(*columns)]
        own = mixture(band, sheet.ground, model.colour)[1] < faintest
    else:
        model = Rule(stop, (0, 0), sheet.ground + np.copysign(1.8 * faintest, 128 - sheet.ground.mean()), 0.5)
        offsets = sheet.pixels[rows, slice(*columns)] - sheet.ground
        own = (np.linalg.norm(offsets, axis=2) < 4 * faintest) & (np.ptp(offsets, axis=2) < 0.3 * faintest)
    own &= sheet.inked[rows, slice(*columns)]
    shown = np.flatnonzero(own.mean(axis=1) > 0.08) if own.size else np.zeros(0)
    if not 0 < len(shown) < len(own):
        return None
    return replace(model, at=stop, rows=(rows.start + int(shown[0]), rows.start + int(shown[-1]) + 1))


def _erase_rule(sheet: Sheet, rule: Rule, crossing: Sequence[Rule], slack: float) -> None:
    """Where marks lie on both sides of it, they are carried across."""
    pixels, inked, ground = sheet.pixels, sheet.inked, sheet.ground
    start, end = rule.rows
    sides = max(start - 1, 0), min(end, len(pixels) - 1)
    above, below = (pixels[row].astype(np.float32) for row in sides)
    band = pixels[start:end]
    own = mixture(band, ground, ground + 1.35 * (rule.colour - ground))[1] < 0.8 * slack
    between = inked[sides[0]] & inked[sides[1]]
    for other in crossing:
        at = slice(*other.rows)
        # Two rules that cross are not a mark.
        both = np.clip(rule.colour + other.colour - ground, 0, 255)
        between[at] &= mixture(above[at], ground, ground + 1.35 * (other.colour - ground))[1] > slack
        own[:, at] |= mixture(band[:, at], ground, both)[1] < slack
    mean = (above + below) / 2
    toward = rule.colour - mean
    share = np.clip(((band - mean) * toward).sum(axis=2) / (toward * toward).sum(axis=1).clip(1), 0, 1)
    over = (np.linalg.norm(band - mean - share[..., None] * toward, axis=2) < slack) & (
        np.linalg.norm(above - below, axis=1) < slack
    )
    # The edge of a grey bar may lie along a grey rule.
    edge = np.any(
        [
            inked[row] & (np.linalg.norm(band - side, axis=2) < 0.5 * slack)
            for row, side in zip(sides, (above, below), strict=True)
        ],
        axis=0,
    )
    edge &= distance(band, rule.colour) > 0.5 * slack
    gone, carried = own & ~between & ~edge, between & (own | over)
    band[gone], band[carried] = ground, np.broadcast_to(mean, band.shape)[carried]
    inked[start:end] = (inked[start:end] & ~gone) | carried
    sheet.blind[start:end] |= gone & ((np.linalg.norm(rule.colour - ground) > 100) | inked[sides[0]] | inked[sides[1]])


def _erase_leavings(sheet: Sheet, rule: Rule, page: Page) -> None:
    """What has no ink on either side: the pale fringe that resampling gives a rule, and darker ticks on its ends."""
    start, end = rule.rows[0] - 1, rule.rows[1] + 1
    if start < 1 or end >= len(sheet.inked):
        return
    band, ink = sheet.pixels[start:end], sheet.inked[start:end]
    rows, columns = np.nonzero(ink & ~sheet.inked[start - 1] & ~sheet.inked[end])
    offsets = band[rows, columns] - sheet.ground
    pale = np.linalg.norm(offsets, axis=1) < min(3 * page.faintest, 0.6 * math.dist(rule.colour, sheet.ground) + 5)
    at_end = np.abs(columns[:, None] - np.array(sheet.along)).min(axis=1) < 1.2 * page.type_size
    gone = (pale | at_end) & (np.ptp(offsets, axis=1) <= np.ptp(rule.colour - sheet.ground) + 0.5 * page.faintest)
    band[rows[gone], columns[gone]], ink[rows[gone], columns[gone]] = sheet.ground, False


def _erase_ticks(sheet: Sheet, rule: Rule, page: Page) -> None:
    """Short stubs in a spine's colour, of which several are equally long."""
    longest, widest = round(1.6 * page.type_size), rule.rows[1] - rule.rows[0] + 1 + round(0.15 * page.type_size)
    rows = slice(max(0, rule.rows[0] - longest - 1), rule.rows[1] + longest + 1)
    band, ink = sheet.pixels[rows], sheet.inked[rows]
    own = ink.copy()
    own[ink] = np.ptp(band[ink] - sheet.ground, axis=1) <= np.ptp(rule.colour - sheet.ground) + page.faintest
    labels, pieces, _ = components(own)
    start, end = rule.rows[0] - rows.start, rule.rows[1] - rows.start
    first, last = -(rows.start == 0), len(own) + (rows.stop >= len(sheet.inked))
    stubs = [
        index
        for index, piece in enumerate(pieces, 1)
        if piece.shape[1] <= widest and first < piece.y0 <= end + 1 and start - 1 <= piece.y1 < last
    ]
    lengths = np.array([pieces[index - 1].shape[0] for index in stubs])
    alike = (np.abs(lengths[:, None] - lengths) <= 1).sum(axis=1) > 1
    gone = np.isin(labels, np.array(stubs)[alike])
    band[gone], ink[gone] = sheet.ground, False


def _erase_bands(sheet: Sheet, slack: float) -> None:
    """Pale shading from the top of the frame to its bottom."""
    rows = slice(int(sheet.edges[0]) + 3, int(sheet.edges[1]) - 2)
    for start, end in runs(sheet.inked[rows].mean(axis=0) > 0.97).tolist() if rows.stop - rows.start > 10 else ():
        part = sheet.pixels[rows, start:end]
        colour = np.median(part[::4].reshape(-1, 3), axis=0)
        if np.linalg.norm(colour - sheet.ground) < BAND_LEVELS and (distance(part, colour) < slack).mean() > 0.85:
            wider = np.s_[:, max(0, start - 1) : end + 1]
            gone = mixture(sheet.pixels[wider], sheet.ground, colour)[1] < slack
            sheet.pixels[wider][gone], sheet.inked[wider][gone] = sheet.ground, False


def _bridge_break(sheet: Sheet, ruler: Ruler, offset: float) -> None:
    """Bars are carried across the blank strip at which their axis is broken."""
    known = [(stop.at - offset, stop.value) for stop in ruler.stops if stop.value is not None]
    (low, _), (high, _) = max(
        pairwise(known), key=lambda pair: abs(pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0])
    )
    first = max(0, int(low))
    for start, end in (runs(sheet.inked[first : int(high)].mean(axis=1) < 0.03) + first).tolist():
        if start - 2 > low and end + 2 < high:
            both = sheet.inked[start - 2] & sheet.inked[end + 1]
            sheet.pixels[start - 1 : end + 1, both] = sheet.pixels[end + 1, both]
            sheet.inked[start - 1 : end + 1, both] = True


def _grid(sheet: Sheet, rules: Sequence[Rule]) -> list[Rule]:
    """The rules that are grid lines and no spines, the faintest first."""
    inner = [rule for rule in rules if min(abs(rule.at - edge) for edge in sheet.edges) > 3]
    inner.sort(key=lambda rule: math.dist(rule.colour, sheet.ground))
    return inner if len(inner) > 2 else [rule for rule in inner if math.dist(rule.colour, sheet.ground) < FAINT_LEVELS]
