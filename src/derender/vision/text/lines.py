"""Marks into lines of text, at any angle.

Neighbours are joined nearest first, as in Kruskal's algorithm, so long as the result stays one band of glyphs.
Letters are nearer than words and words than lines, so a word knows its direction before it meets the line below.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from derender.scene.base import Array
from derender.scene.indices import ragged_range
from derender.vision.blobs import Blobs, root
from derender.vision.text.marks import MOST_STROKES, Mark, ruled_apart, same_ink, same_weight

# In heights of the taller neighbour. A space is 0.6 in most type and 1.0 in monospace.
WIDEST_GAP = 1.1
LONE_GAP = 0.85  # between two single glyphs, side by side
STACKED_GAP = 0.42  # between two single glyphs in any other direction, which may be a column of labels
TILT_TOLL = 0.22  # how much nearer than a level neighbour any other must be, to be joined first
MINOR = 0.55  # a mark under this share of a line's height is a dot, a dash or an accent
FRAGMENT_PX = 6  # small print breaks at its hairlines into pieces of up to this size
LEAST_DASHES = 5  # an ellipsis has three
MOST_NEIGHBOURS = 8
SIGN_GAP = 1.45  # beside "=", which has a space on each side, in heights of what may be a small letter

_RADIANS = np.radians(np.arange(180))
_DIRECTIONS = np.array([np.cos(_RADIANS), np.sin(_RADIANS)], np.float32)
_NEAR = np.arange(-30, 31)


@dataclass(eq=False)
class Line:
    """`low` and `high` are where its full-sized marks start and end along each whole degree from 0 to 179."""

    marks: list[Mark]
    low: Array
    high: Array
    angle: int | None = None  # from 0 to 179; None while it is one glyph
    glyphs: int = 1
    tallest: float = 0.0
    main: Mark = field(init=False)  # the one with most ink
    size: float = field(init=False)

    def __post_init__(self) -> None:
        self.main = max(self.marks, key=lambda mark: mark.area)
        self.size = max(self.extent(0), self.extent(90))

    def span(self, angle: int) -> tuple[float, float]:
        return self.low.item(angle % 180), self.high.item(angle % 180)

    def extent(self, angle: int) -> float:
        low, high = self.span(angle)
        return high - low

    @property
    def height(self) -> float:
        return self.extent((self.angle or 0) + 90)

    @property
    def length(self) -> float:
        return self.extent(self.angle or 0)

    @property
    def narrowest(self) -> int:
        """The direction in which its band is least high."""
        return (int((self.high - self.low).argmin()) + 90) % 180

    @cached_property
    def least(self) -> float:
        return self.extent(self.narrowest + 90)

    @property
    def centre(self) -> complex:
        return complex(sum(self.span(0)), sum(self.span(90))) / 2


def line_of(mark: Mark) -> Line:
    along = mark.hull @ _DIRECTIONS
    return _directed(Line([mark], along.min(axis=0) - 0.5, along.max(axis=0) + 0.5))


def _directed(line: Line) -> Line:
    """Letters that touch pass for one glyph, until that is longer than any glyph and has strokes across it."""
    if line.size < 12 or (len(line.marks) < 4 and all(mark.simple for mark in line.marks)):
        return line
    widths = line.high - line.low
    across = int(widths.argmin())
    breadth, length = widths.item(across), line.extent(across + 90)
    if (
        length > 2.3 * breadth > 10
        and sum(mark.area / mark.stroke for mark in line.marks) > (1.7 if breadth < 14 else 2.2) * length
    ):
        line.angle = _direction(line.low, line.high, across + 90)
        line.glyphs, line.tallest = round(length / breadth), line.height
    return line


def find_lines(blobs: Blobs, marks: Sequence[Mark], level: bool = False) -> list[Line]:
    """Every mark that is not part of a dashed line is in one line, if only its own. `level` allows no others."""
    lines = [line_of(mark) for mark in marks]
    pairs = _neighbours(lines)
    dashes = _dashes(lines, pairs)
    pairs = [(a, b, gap) for a, b, gap in pairs if a not in dashes and b not in dashes]
    pairs = [(a, b, gap) for a, b, gap in pairs if same_ink(marks[a], marks[b]) and same_weight(marks[a], marks[b])]
    leader = list(range(len(marks)))
    # A pair that was refused may fit once its words have grown.
    for again in (False, True):
        refused = []
        for a, b, gap in pairs:
            first, second = root(leader, a), root(leader, b)
            if first == second or ruled_apart(blobs, marks[a], marks[b], gap):
                continue
            joined = _join(lines[first], lines[second], gap, level)
            if again and not (joined or level):
                joined = _join_levelled(lines[first], lines[second], gap) or _join_on_end(
                    lines[first], lines[second], gap
                )
            if joined:
                leader[second], lines[first] = first, joined
            else:
                refused.append((a, b, gap))
        pairs = refused
    return [line for k, line in enumerate(lines) if leader[k] == k and k not in dashes]


def _neighbours(lines: Sequence[Line]) -> list[tuple[int, int, float]]:
    """Pairs of marks near enough to share a line, with the gap between their hulls, the likeliest first."""
    low, high = np.array([line.low[::15] for line in lines]), np.array([line.high[::15] for line in lines])
    sizes = np.array([line.tallest or line.size for line in lines])
    reach = np.array([1.1 if line.main.simple else 1.8 for line in lines]) * sizes + 3
    boxes = np.c_[low[:, 0], low[:, 6], high[:, 0], high[:, 6]]
    a, b = _overlapping(boxes, reach)
    gaps = np.maximum(low[a] - high[b], low[b] - high[a]).max(axis=1)
    near = gaps <= np.maximum(reach[a], reach[b])
    # The hull of a large bent mark holds much that is nothing to it.
    larger = np.maximum(sizes[a], sizes[b])
    near &= (gaps > -1) | (larger < 30) | (np.minimum(sizes[a], sizes[b]) > 0.2 * larger)
    a, b, gaps = a[near], b[near], gaps[near]
    # Most text is level, so marks that share their rows go first.
    shared = np.minimum(high[a, 6], high[b, 6]) - np.maximum(low[a, 6], low[b, 6])
    level = shared >= 0.6 * np.minimum(high[a, 6] - low[a, 6], high[b, 6] - low[b, 6])
    costs = np.where(level, gaps, gaps + TILT_TOLL * (sizes[a] + sizes[b]) / 2 * (gaps > 0) + 0.3)
    order = np.argsort(costs, kind="stable")
    counts = [0] * len(lines)
    pairs = []
    for first, second, gap in zip(a[order].tolist(), b[order].tolist(), gaps[order].tolist(), strict=True):
        if min(counts[first], counts[second]) < MOST_NEIGHBOURS:
            counts[first] += 1
            counts[second] += 1
            pairs.append((first, second, gap))
    return pairs


def _overlapping(boxes: Array, reach: Array) -> tuple[Array, Array]:
    """Each pair of boxes of which one, grown by its reach, shares a cell of a grid with the other."""
    cell = max(12.0, float(np.median(reach)))
    grown = ((boxes + np.outer(reach, [-1, -1, 1, 1])) // cell).astype(np.int64)
    holders, held = _cells((boxes // cell).astype(np.int64))
    askers, asked = _cells(grown)
    order = np.argsort(held)
    first, past = (np.searchsorted(held[order], asked, side) for side in ("left", "right"))
    asking, step = ragged_range(past - first)
    a, b = askers[asking], holders[order[first[asking] + step]]
    return np.divmod(np.unique((np.minimum(a, b) * len(boxes) + np.maximum(a, b))[a != b]), len(boxes))


def _cells(boxes: Array) -> tuple[Array, Array]:
    """For each cell of each box, both ends included: the box's index, and a number that names the cell."""
    x0, y0, x1, y1 = boxes.T
    across = x1 - x0 + 1
    owners, step = ragged_range(across * (y1 - y0 + 1))
    down, along = np.divmod(step, across[owners])
    return owners, (y0[owners] + down) * 2**32 + x0[owners] + along


def _dashes(lines: Sequence[Line], pairs: list[tuple[int, int, float]]) -> set[int]:
    """The marks in straight runs of like dots or dashes."""
    leader = list(range(len(lines)))
    runs = {k: (line.low, line.high, [k]) for k, line in enumerate(lines) if line.marks[0].simple}
    for a, b, _ in pairs:
        first, second = root(leader, a), root(leader, b)
        if first == second or first not in runs or second not in runs:
            continue
        p, q = lines[a].marks[0], lines[b].marks[0]
        if max(p.area, q.area) > 2 * min(p.area, q.area) + 1:
            continue
        low, high = np.minimum(runs[first][0], runs[second][0]), np.maximum(runs[first][1], runs[second][1])
        widths = high - low
        if widths.min() <= max(p.sides[0], q.sides[0]) + 0.8 + 0.01 * widths.max():
            if len(runs[first][2]) < len(runs[second][2]):
                first, second = second, first
            leader[second] = first
            runs[first][2].extend(runs.pop(second)[2])
            runs[first] = low, high, runs[first][2]
    return {k for _, _, members in runs.values() if len(members) >= LEAST_DASHES for k in members}


def _direction(low: Array, high: Array, about: int) -> int:
    """The direction near `about` in which a band is narrowest. Ascenders tilt it, so an axis wins if it comes close."""
    angles = (about + _NEAR) % 180
    across = (angles + 90) % 180
    heights = high[across] - low[across]
    best = int(heights.argmin())
    axis = round(int(angles[best]) / 90) * 90 % 180
    level = high.item((axis + 90) % 180) - low.item((axis + 90) % 180)
    return axis if level <= 1.2 * heights[best] + 0.5 and _apart(axis, int(angles[best])) <= 25 else int(angles[best])


def _apart(a: int, b: int) -> int:
    return abs((a - b + 90) % 180 - 90)


def _join(a: Line, b: Line, gap: float, level: bool) -> Line | None:
    # A crumb is like anything, and must not carry one ink over to another.
    if not (same_ink(a.main, b.main) and same_weight(a.main, b.main)):
        return None
    if (a.angle is not None, a.size) < (b.angle is not None, b.size):
        a, b = b, a
    low, high = np.minimum(a.low, b.low), np.maximum(a.high, b.high)
    if a.angle is None and _is_one_glyph(a, b, gap, low, high):
        return _directed(Line(a.marks + b.marks, low, high))
    if _is_part(a, b, gap):
        if a.angle is None and gap <= 2 and a.least <= 2 * FRAGMENT_PX and _is_fragment(a, b):
            return _directed(Line(a.marks + b.marks, low, high))
        a.marks.extend(b.marks)
        return a
    step = b.centre - a.centre
    about = round(math.degrees(math.atan2(step.imag, step.real))) if a.angle is None else a.angle
    angle = _direction(low, high, about)
    if not a.angle and b.angle is None and _apart(angle, 0) <= 50 and _is_raised(a, b):
        angle = 0
    if level and angle:
        return None
    tallest = max(line.tallest if line.angle is not None else line.extent(angle + 90) for line in (a, b))
    joined = Line([a.main, b.main], low, high, angle, a.glyphs + b.glyphs, tallest)
    if not (_keeps_band(a, b, joined) and gap <= _widest_gap(a, b, joined) * tallest + (angle == 0)):
        return None
    if angle and a.angle is None and joined.size <= 2 * FRAGMENT_PX and gap <= 1.5:
        return Line(a.marks + b.marks, low, high)  # too small to tell from one broken glyph
    joined.marks = a.marks + b.marks
    return joined


def _join_levelled(a: Line, b: Line, gap: float) -> Line | None:
    """A descender beside an ascender, as in "pl", sets off uphill, and is level once a neighbour is this close."""
    lines = []
    for line in (a, b):
        if line.angle and line.glyphs <= 3 and _apart(line.angle, 0) <= 50:
            tallest = max(mark.window.shape[0] for mark in line.marks)
            line = Line(list(line.marks), line.low, line.high, 0, line.glyphs, tallest)
        lines.append(line)
    if lines == [a, b] or any(line.angle for line in lines) or gap > 0.4 * max(line.tallest for line in lines):
        return None
    joined = _join(lines[0], lines[1], gap, True)
    return joined if joined and joined.height <= 1.45 * joined.tallest + 0.5 else None


def _join_on_end(a: Line, b: Line, gap: float) -> Line | None:
    """The two halves of a broken glyph that lies on its side pass for a level word, until a neighbour is this close."""
    halves, other = (a, b) if a.angle == 0 else (b, a)
    broken = halves.angle == 0 and halves.glyphs <= 3 and halves.size <= min(4 * FRAGMENT_PX, 2.2 * halves.height)
    if not broken or other.angle == 0 or gap > 0.25 * halves.size or abs(other.extent(0) - halves.size) > 2:
        return None
    joined = _join(other, Line(list(halves.marks), halves.low, halves.high), gap, False)
    return joined if joined and joined.angle == 90 else None


def _is_part(line: Line, small: Line, gap: float) -> bool:
    """Whether `small` is a dot, dash, accent or fragment of `line`, which leaves its band as it is."""
    if line.angle is None and all(mark.simple for mark in line.marks) and small.size > 0.4 * line.size:
        return False
    # A drawing must not take the letters that lie in its hull for its dots.
    point = small.size <= 2.5 * line.main.stroke + 1 and small.main.area > 0.55 * small.size * small.least
    if small.main.lettered and not point and (small.glyphs > 2 or min(line.height, line.size) > 4.5 * small.size):
        return False
    if line.least > MOST_STROKES * line.main.stroke:
        return False
    for angle in (0, 90) if line.angle is None else (line.angle,):
        (top, bottom), (low, high) = line.span(angle + 90), small.span(angle + 90)
        height = bottom - top
        if line.angle is None and height > 2 * line.extent(angle) + 2 and len(line.marks) > 2:
            continue  # a word on end
        if high - low > MINOR * height or small.extent(angle) > 1.5 * height:
            continue
        if small.main.lettered and high - low > 0.45 * height and low > top + 0.15 * height and angle == 0:
            continue  # a small letter beside a tall one
        inside = top - 0.3 * height <= low and high <= bottom + 0.35 * height
        reach = 0.75 if angle == 0 or line.angle is not None else 0.45
        if inside and gap <= (SIGN_GAP if angle == 0 and _has_equals(small) else reach) * height + 0.5:
            return True
        if small.size <= MINOR * height and gap <= 0.3 * height + 0.5:
            return True
    return False


def _has_equals(line: Line) -> bool:
    """Whether two of a short line's marks are free level bars, one close over the other."""
    if len(line.marks) > 6:
        return False
    windows = [mark.window for mark in line.marks if mark.simple and not mark.crossed]
    bars = [window for window in windows if window.shape[1] >= 2.5 * window.shape[0]]
    return any(
        abs(a.x0 - b.x0) <= 1 and abs(a.x1 - b.x1) <= 1 and abs(a.y0 - b.y0) <= 0.6 * a.shape[1]
        for a, b in combinations(bars, 2)
    )


def _is_one_glyph(a: Line, b: Line, gap: float, low: Array, high: Array) -> bool:
    """The bars of "=", the dots of ":", or the halves of a broken letter."""
    if b.angle is not None:
        return False
    size = max(high[0] - low[0], high[90] - low[90])
    if gap <= 1.3 and b.size <= FRAGMENT_PX and size <= 2 * FRAGMENT_PX and _is_fragment(a, b):
        return True
    if all(mark.simple for mark in a.marks + b.marks):
        return bool(gap <= 0.5 * a.size + 1 and len(a.marks) + len(b.marks) <= 3 and size <= 2 * a.size + 2)
    return bool(gap <= 1 and size <= 1.1 * a.size) or bool(gap <= 0 and size <= 1.2 * (high - low).min())


def _is_fragment(a: Line, b: Line) -> bool:
    """Whether `b` may have broken from `a`. A tick over a whole digit has not."""
    (top, bottom), (low, high) = a.span(90), b.span(90)
    return not b.main.lettered and not (a.main.lettered and bottom - top >= 7 and max(top - low, high - bottom) > 3.5)


def _is_raised(a: Line, b: Line) -> bool:
    """Whether two glyphs are side by side on a level line, one of them a superscript or a descender."""
    (left, right), (start, end) = a.span(0), b.span(0)
    (top, bottom), (low, high) = a.span(90), b.span(90)
    beside = min(right, end) - max(left, start) <= 0.15 * min(right - left, end - start)
    shorter, taller = sorted((bottom - top, high - low))
    apart = b.main.crossed != a.main.crossed
    return beside and not apart and shorter < 0.82 * taller and min(bottom, high) - max(top, low) >= 0.35 * shorter


def _keeps_band(a: Line, b: Line, joined: Line) -> bool:
    angle = joined.angle or 0
    (top, bottom), (low, high) = a.span(angle + 90), b.span(angle + 90)
    shorter, taller = sorted((bottom - top, high - low))
    shared = min(bottom, high) - max(top, low)
    if shared < 0.3 * shorter or joined.height > 1.6 * taller or joined.height > 1.8 * joined.tallest + 1:
        return False
    if shorter < 0.4 * taller:
        return False
    for line in (a, b):
        # Two fragments of one letter may have set off across the line that holds them.
        held = (
            line is b
            and a.angle is not None
            and a.glyphs >= b.glyphs
            and b.size <= (1.25 if a.glyphs < 2 * b.glyphs else 1.7) * a.height
        )
        held = held and (a.glyphs > b.glyphs or (a.angle == 0 and b.size <= 1.5 * b.least))
        if line.angle is not None and not held:
            if _apart(line.angle, angle) > 30 or line.extent(angle + 90) > 1.3 * line.height + 1:
                return False
        elif (
            line.angle is None
            and len(line.marks) == 1
            and line.marks[0].simple
            and line.extent(angle) > 1.6 * joined.tallest
        ):
            return False
    # One glyph far taller than a word beside it is a bracket or a drawing.
    return a.angle is None or b.angle is not None or high - low <= 1.7 * (bottom - top) + 1


def _widest_gap(a: Line, b: Line, joined: Line) -> float:
    if joined.angle == 0 and (_has_equals(a) or _has_equals(b)):
        return SIGN_GAP
    if a.angle is not None:
        pitch = a.extent(a.angle) / a.glyphs / joined.tallest
        return max(WIDEST_GAP, 1.4 * pitch) if a.glyphs > 2 and pitch < 1.1 else WIDEST_GAP  # as in monospace
    angle = joined.angle or 0
    # Glyphs are taller than wide, so two that are long in the line's direction are likely stacked.
    endwise = all(line.extent(angle) > 1.1 * line.extent(angle + 90) for line in (a, b))
    if angle == 0:
        return LONE_GAP
    return STACKED_GAP * (0.7 if endwise else 1.25)
