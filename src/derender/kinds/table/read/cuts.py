"""Where a table's columns and rows meet: at its rules, and in the gaps between its writing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from derender.kinds.table.read.regions import Region, centres, text_lines
from derender.scene.base import Array

SAME_RULE = 0.75  # text heights: no row or column is narrower
OVERHANG = 0.2  # text heights, by which writing may pass a cut and still be on one side of it
WRAPPED = 0.87  # of the pitch of rows, under which two lines are in one cell
LOOSEST_LINES = 2.4  # text heights from one line of a paragraph to the next
SLIVER = 1.3  # text heights: an empty row or column is no narrower, in a table that has text
ALONG = np.linspace(0.15, 0.85, 24)  # where a side of a cell is looked at
CRUMB = 4.0  # text heights: JPEG leaves edges this long beside any writing
LEAST_SINGLE = 0.34  # of the cells in a ruled row, which have just one line


@dataclass(frozen=True, eq=False)
class Cut:
    at: float
    drawn: Array | None = None  # (N, 2): the stretches along which it is a rule

    @property
    def longest(self) -> float:
        return 0.0 if self.drawn is None else float(np.diff(self.drawn).max())

    def covers(self, others: Sequence[Cut]) -> Array:
        """How much of it is drawn between each two neighbours of the cuts that cross it."""
        if self.drawn is None:
            return np.zeros(len(others) - 1)
        ends = np.array([cut.at for cut in others])
        places = (ends[:-1, None] + np.diff(ends)[:, None] * ALONG)[..., None]
        return np.asarray(((places >= self.drawn[:, 0]) & (places <= self.drawn[:, 1])).any(axis=2).mean(axis=1))


def ruled_cuts(region: Region, axis: int, height: float) -> list[Cut]:
    """Between columns for axis 0, and rows for 1. The region's two sides are the first and the last."""
    rules = region.rules[axis][np.argsort(centres(region.rules[axis])[:, axis], kind="stable")]
    places = centres(rules)[:, axis]
    groups = np.split(rules, np.flatnonzero(np.diff(places) > SAME_RULE * height) + 1) if len(rules) else []
    cuts = [
        Cut(
            float(np.average(centres(one)[:, axis], weights=one[:, 3 - axis] - one[:, 1 - axis])),
            one[:, [1 - axis, 3 - axis]],
        )
        for one in groups
    ]
    least = min(CRUMB * height, 0.3 * (region.box[3 - axis] - region.box[1 - axis]))
    cuts = [cut for cut in cuts if cut.longest > least and not _underlines(cut, region, axis, height)]
    cuts = _without_slivers(cuts, centres(region.phrases)[:, axis], height)
    low, high = region.box[axis], region.box[axis + 2]
    first = [Cut(float(low))] * bool(not cuts or cuts[0].at - low > SAME_RULE * height)
    return first + cuts + [Cut(float(high))] * bool(not cuts or high - cuts[-1].at > SAME_RULE * height)


def _without_slivers(cuts: list[Cut], texts: Array, height: float) -> list[Cut]:
    """Of two rules with no room between them, the longer."""
    kept = cuts[:1]
    for cut in cuts[1:]:
        if (
            len(texts)
            and cut.at - kept[-1].at < SLIVER * height
            and not ((texts > kept[-1].at) & (texts < cut.at)).any()
        ):
            cut = max(kept.pop(), cut, key=lambda one: one.longest)
        kept.append(cut)
    return kept


def _underlines(cut: Cut, region: Region, axis: int, height: float) -> bool:
    assert cut.drawn is not None
    above = region.phrases[np.abs(region.phrases[:, 3] - cut.at) < 0.4 * height]
    return axis == 1 and all((np.abs(above[:, [0, 2]] - ends).max(axis=1) < 0.4 * height).any() for ends in cut.drawn)


def reach(boxes: Array, cuts: Sequence[Cut], axis: int, height: float) -> Array:
    """(N, 2): the first and the last row or column that each box is in."""
    places, middles = [cut.at for cut in cuts[1:-1]], centres(boxes)[:, axis]
    ends = np.c_[
        np.minimum(boxes[:, axis] + OVERHANG * height, middles),
        np.maximum(boxes[:, axis + 2] - OVERHANG * height, middles),
    ]
    return np.asarray(np.searchsorted(places, ends))


def tracks(groups: Sequence[Array]) -> list[list[float]]:
    """The stretches of an axis in which writing stands. Each group is the (N, 2) stretches of one line across it.

    The fullest groups set them out. Any other stretch widens the one that it meets, or starts one, or spans several.
    """
    groups = [group[np.argsort(group[:, 0])] for group in groups if len(group)]
    if not groups:
        return []
    count = max(Counter(map(len, groups)).items(), key=lambda pair: (pair[0] ** 1.5 * pair[1], pair[0]))[0]
    full = np.array([group for group in groups if len(group) == count])
    ends = np.c_[full[..., 0].min(axis=0), full[..., 1].max(axis=0)]
    found: list[list[float]] = ends.tolist() if len(full) > 1 and (ends[1:, 0] > ends[:-1, 1]).all() else []
    lone: list[tuple[list[float], Array]] = []
    stretches = [(low, high, group) for group in groups for low, high in group.tolist()]
    for low, high, group in sorted(stretches, key=lambda one: (-min(len(one[2]), count), one[1] - one[0])):
        met = [track for track in found if track[0] < high and low < track[1]]
        if len(met) == 1:
            met[0][:] = min(met[0][0], low), max(met[0][1], high)
            lone = [one for one in lone if one[0] is not met[0]]
        elif not met:
            found = sorted([*found, track := [low, high]])
            lone += [(track, group)] * (len(group) < count)
    kept = [
        track
        for k, track in enumerate(found)
        if not any(own is track and _astray(found, k, group) for own, group in lone)
    ]
    return _bridged(kept, groups)


def _bridged(found: list[list[float]], groups: Sequence[Array]) -> list[list[float]]:
    """Tracks that writing runs across, and that no line has apart, are one: short cells under a centred heading."""
    every, owners = np.concatenate(groups), np.repeat(np.arange(len(groups)), list(map(len, groups)))
    kept = found[:1]
    for track in found[1:]:
        first, second = ((every[:, 0] < high) & (every[:, 1] > low) for low, high in (kept[-1], track))
        if (first & second).any() and not np.isin(owners[first & ~second], owners[second & ~first]).any():
            track = [kept.pop()[0], track[1]]
        kept.append(track)
    return kept


def _parted(track: list[float], groups: Sequence[Array]) -> list[list[float]]:
    """Two columns pass for one where most lines lack one or the other. Nothing crosses the gutter between them."""
    owns = [group[(group[:, 0] >= track[0]) & (group[:, 1] <= track[1])] for group in groups]
    every = np.concatenate(owns)
    every = every[np.argsort(every[:, 0])]
    reached = np.maximum.accumulate(every[:, 1])
    for k in range(2, len(every) - 1):
        low, high = float(reached[k - 1]), float(every[k, 0])
        if low < high and any((own[:, 1] <= low).any() and (own[:, 0] >= high).any() for own in owns):
            return [[track[0], low], *_parted([high, track[1]], groups)]
    return [track]


def _astray(found: list[list[float]], k: int, group: Array) -> bool:
    """Whether a stretch that stands alone is a heading between two tracks, in which its own line has nothing."""
    sides = found[max(k - 1, 0) : k] + found[k + 1 : k + 2]
    return len(sides) == 2 and not any(((group[:, 0] < high) & (group[:, 1] > low)).any() for low, high in sides)


def _between(found: list[list[float]]) -> list[Cut]:
    return [Cut((a[1] + b[0]) / 2) for a, b in pairwise(found)]


def column_cuts(region: Region, height: float) -> list[Cut]:
    """Among upright rules, a gap counts only if most rows have writing on both sides, or it is open all the way."""
    cuts, lines = ruled_cuts(region, 0, height), text_lines(region.phrases)
    spans, gaps = [reach(line, cuts, 0, height) for line in lines], []
    for band in range(len(cuts) - 1):
        groups = [line[(own == band).all(axis=1)][:, [0, 2]] for line, own in zip(lines, spans, strict=True)]
        found = [part for track in tracks(groups) for part in _parted(track, groups)]
        usual = sum(len(group) > 1 for group in groups) > max(1, 0.5 * sum(len(group) > 0 for group in groups))
        if len(cuts) == 2 or usual or (not region.closed and _are_columns(found, groups, height)):
            gaps += _between(found)
    return sorted(cuts + gaps, key=lambda cut: cut.at)


def _are_columns(found: list[list[float]], groups: Sequence[Array], height: float) -> bool:
    """Whether each track has several phrases, and is further from the next than a word is."""
    starts = np.concatenate(groups)[:, 0] if found else np.zeros(0)
    filled = all(np.count_nonzero((starts >= low) & (starts < high)) > 1 for low, high in found)
    return filled and all(after[0] - before[1] > height for before, after in pairwise(found))


def row_cuts(region: Region, columns: Sequence[Cut], height: float) -> list[Cut]:
    """Where rules part the rows, what lies between two is one row, however it is wrapped."""
    cuts, phrases = ruled_cuts(region, 1, height), region.phrases
    across, down = reach(phrases, columns, 0, height), reach(phrases, cuts, 1, height)
    held = (across[:, :1] <= np.arange(len(columns) - 1)) & (across[:, 1:] >= np.arange(len(columns) - 1))
    bands = [[_stack(phrases[own & (down == band).all(axis=1)]) for own in held.T] for band in range(len(cuts) - 1)]
    singles = [np.mean([len(stack) == 1 for stack in band if len(stack)] or [True]) for band in bands]
    by_rules = len(bands) > 2 and np.mean(np.array(singles) > 0) >= 0.75 and np.median(singles) >= LEAST_SINGLE
    gridded = len(bands) > 1 and all(cut.drawn is not None for cut in columns[1:-1]) and min(singles) > 0
    pitch, gaps = _wrapping(bands, height), []
    for band, single in zip(bands, singles, strict=True):
        if not ((by_rules or gridded) and (single or _is_tight(band, height))):
            gaps += _between(tracks([_paragraphs(stack, pitch) for stack in band]))
    return sorted(cuts + gaps, key=lambda cut: cut.at)


def _is_tight(band: Sequence[Array], height: float) -> bool:
    """Whether every cell has a few lines, as close as a paragraph's."""
    return all(len(stack) <= 3 and (_steps(stack) < LOOSEST_LINES * height).all() for stack in band)


def _stack(phrases: Array) -> Array:
    """(N, 2): the top and bottom of each line."""
    return np.array([[line[:, 1].min(), line[:, 3].max()] for line in text_lines(phrases)]).reshape(-1, 2)


def _steps(stack: Array) -> Array:
    """From each line to the next. Capitals and descenders move a top or a bottom, so the two are averaged."""
    return np.asarray(np.diff(stack, axis=0).mean(axis=1))


def _wrapping(bands: Sequence[Sequence[Array]], height: float) -> float:
    """The step under which two lines are in one cell. It is 0 unless most columns have their lines further apart."""
    steps = [np.concatenate([_steps(stack) for stack in column]) for column in zip(*bands, strict=True)]
    most = max(map(len, steps))
    if most < 2:
        return 0.0
    least = sorted(float(own.min()) for own in steps if len(own) >= max(1, 0.33 * most))
    closest = min(float(own.min()) for own in steps if len(own))
    return min(WRAPPED * least[len(least) // 2], closest + 0.4 * height, LOOSEST_LINES * height)


def _paragraphs(stack: Array, pitch: float) -> Array:
    parts = np.split(stack, np.flatnonzero(_steps(stack) >= pitch) + 1) if len(stack) else []
    return np.array([[part[0, 0], part[-1, 1]] for part in parts]).reshape(-1, 2)
