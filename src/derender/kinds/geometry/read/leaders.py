"""Leader arrows and dimension lines. They are no geometry, but they say what a label measures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import cv2
import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, pixels_of, sample
from derender.kinds.geometry.read.labels import Label
from derender.kinds.geometry.read.strokes import Bow, Straight, Stroke, course, cover, distance, ends_of, usual_width
from derender.scene.base import Array
from derender.vision.pixels import bridged_runs

TAIL_PX = 0.75 * LETTER  # from a label to the start of its leader
HEAD_PX = 1.9  # an arrowhead is deeper than this, and the shaft of a leader is not
DOT_PX = 5.5  # a point's dot is deeper than this
LONGEST_BAR_PX = 4.5 * LETTER


@dataclass
class Leaders:
    tips: dict[Label, tuple[complex, complex]] = field(default_factory=dict)  # the tip and tail of each leader
    spans: dict[Label, tuple[complex, complex]] = field(default_factory=dict)  # the ends of each dimension line
    strokes: list[Stroke] = field(default_factory=list)

    def follow(self, labels: Sequence[Label]) -> None:
        """Hands each guide on to the label that its own has since been read into."""
        for table in (self.tips, self.spans):
            for old in [label for label in table if label not in labels]:
                table[min(labels, key=lambda new, at=old.centre: abs(new.centre - at))] = table.pop(old)  # type: ignore[misc]


def has_head(canvas: Canvas, stroke: Stroke, end: int, others: Array) -> bool:
    """Whether there is ink on both sides just before an end, as of an arrowhead."""
    along = np.arange(3.0, 0.8 * LETTER)
    along = stroke.length - along if end else along
    for spread in (1.3, 2.3, 3.5):
        sides = [stroke.place(along + sign * (stroke.width / 2 + spread)) for sign in (1j, -1j)]
        own = [canvas.inked(side) & ~sample(others, side) for side in sides]
        if np.count_nonzero(own[0] & own[1]) >= 3:
            return True
    return False


def part_leaders(canvas: Canvas, strokes: Sequence[Stroke], labels: Sequence[Label]) -> tuple[list[Stroke], Leaders]:
    """The strokes of the figure itself, and the rest."""
    leaders, valued = Leaders(), [label for label in labels if label.value and not label.is_name]
    strokes = [part for stroke in strokes for part in _chained(canvas, stroke, strokes, valued)]
    heads = {s: _heads(canvas, s, strokes) for s in strokes}
    figure = list(strokes)
    for line, parts, label in _measuring_lines(strokes, valued):
        rest = [stroke for stroke in figure if stroke not in parts]
        headed = sum(sum(heads[part]) for part in parts) > 1
        longest, slant = (3 * LONGEST_BAR_PX, 0.5) if headed else (LONGEST_BAR_PX, 0.2)
        bars = [
            [bar for bar in rest if bar.length < longest and _is_bar(bar, line, end, rest, slant)]
            for end in ends_of(line)
        ]
        body = [stroke for stroke in rest if stroke not in bars[0] + bars[1]]
        marked = [
            bool(bar)
            or _barred(canvas, line, k, body)
            or any(heads[p][j] for p in parts for j in (0, 1) if abs(ends_of(p)[j] - end) < 5)
            for k, (end, bar) in enumerate(zip(ends_of(line), bars, strict=True))
        ]
        inner = line.place(np.arange(0.5 * LETTER, line.length - 0.5 * LETTER))
        crossed = any(distance(stroke, inner).min(initial=9) < 2 for stroke in body)
        held = [any(distance(stroke, end) < 5 for stroke in body) for end in ends_of(line)]
        dotted = (sample(canvas.depth, np.array(ends_of(line))) > DOT_PX).any()  # it ends at a point of the figure
        if label in leaders.spans or not all(part in figure for part in parts) or (dotted and len(parts) == 1):
            continue
        if all(marked) and not line.dashes and not all(held) and body and not (crossed and not any(bars)):
            leaders.spans[label] = line.start, line.end
            leaders.strokes += [*parts, *bars[0], *bars[1]]
            figure = body
        elif len(parts) > 1 and all(held):
            figure = [*rest, line]
    figure = [_trimmed(stroke, leaders, figure) for stroke in figure]
    figure = [stroke for stroke in figure if stroke.length > LETTER / 2]
    return [stroke for stroke in figure if not _is_leader(stroke, heads.get(stroke, ()), figure, labels)], leaders


def _chained(canvas: Canvas, stroke: Stroke, strokes: Sequence[Stroke], labels: Sequence[Label]) -> list[Stroke]:
    """Dimension lines in a row are laid as one stroke. It is cut where two arrowheads meet."""
    if not isinstance(stroke, Straight) or stroke.dashes:
        return [stroke]
    between_labels = all(any(label.gap(end) < TAIL_PX for label in labels) for end in ends_of(stroke))
    if not between_labels and not any(_heads(canvas, stroke, strokes)):
        return [stroke]
    others = cover(canvas, [other for other in strokes if other is not stroke])
    along = np.arange(1.2 * LETTER, stroke.length - 1.2 * LETTER)
    barred = canvas.inked(stroke.place(along[:, None] + 1j * np.array([-8, -6, -3, 3, 6, 8]))).all(axis=1)
    parts: list[Stroke] = []
    rest = stroke
    for first, stop in bridged_runs(np.asarray(barred)):
        cut = complex(stroke.place(along[first:stop].mean()))
        before, after = replace(rest, end=cut), replace(rest, start=cut)
        if stop - first < 6 and has_head(canvas, before, 1, others) and has_head(canvas, after, 0, others):
            parts.append(before)
            rest = after
    return [*parts, rest]


def _heads(canvas: Canvas, stroke: Stroke, strokes: Sequence[Stroke]) -> tuple[bool, ...]:
    ends = ends_of(stroke)
    others = cover(canvas, [s for s in strokes if s is not stroke and any(distance(s, end) < LETTER for end in ends)])
    return tuple(has_head(canvas, stroke, k, others) for k in range(len(ends)))


def _measuring_lines(
    strokes: Sequence[Stroke], labels: Sequence[Label]
) -> list[tuple[Straight, tuple[Straight, ...], Label]]:
    """Lines with a label at their middle, or in a gap between their two halves."""
    straights = [stroke for stroke in strokes if isinstance(stroke, Straight)]
    lengths = [label for label in labels if label.value and not label.value.degrees]
    found: list[tuple[Straight, tuple[Straight, ...], Label]] = []
    for first, second in combinations(straights, 2):
        if abs((first.direction / second.direction).imag) < 0.06:
            ends = np.array([*ends_of(first), *ends_of(second)])
            ends = ends[np.argsort(first.local(ends).real)]
            whole = replace(first, start=complex(ends[0]), end=complex(ends[3]), dashes=first.dashes + second.dashes)
            if np.abs(whole.local(ends).imag).max() < 2.5 and whole.length > first.length + second.length:
                found += [(whole, (first, second), x) for x in lengths if x.gap(ends[1:3]).max() < TAIL_PX]
    for line in straights:
        middle = line.place(np.linspace(0.3, 0.7, 9) * line.length)
        near = min(lengths, key=lambda label, m=middle: float(label.gap(m).min()), default=None)  # type: ignore[misc]
        if near and near.gap(middle).min() < 0.9 * LETTER:
            found.append((line, (line,), near))
    return found


def _is_bar(bar: Stroke, line: Straight, end: complex, strokes: Sequence[Stroke], slant: float) -> bool:
    """`slant` is the cosine of the least angle between the two."""
    if not isinstance(bar, Straight) or distance(bar, end) > 7:
        return False
    places = course(bar)
    near = [distance(s, places) < 1.5 for s in strokes if s is not bar and distance(s, end) > 0.5 * LETTER]
    met = places[np.any(near or [places == -1], axis=0)]
    if len(met) and np.abs(met - met[0]).max() > 2 * LETTER:
        return False  # it is a side, carried on
    loose = [tip for tip in ends_of(bar) if all(distance(s, tip) > 4 for s in strokes if s is not bar)]
    return abs((bar.direction / line.direction).real) < slant and any(
        3 < abs(tip - end) < 1.6 * LETTER for tip in loose
    )


def _barred(canvas: Canvas, line: Straight, end: int, body: Sequence[Stroke]) -> bool:
    """Whether a short bar of its own crosses the line's end."""
    places = line.place((end * line.length + np.arange(-3, 4))[:, None] + 1j * np.array([-6, -4, 4, 6]))
    own = canvas.inked(places) & np.all([distance(stroke, places) > 3 for stroke in body] or [places != 0], axis=0)
    return bool(own.all(axis=1).any())


def _trimmed(stroke: Stroke, leaders: Leaders, figure: Sequence[Stroke]) -> Stroke:
    """A side that is carried on to a dimension line ends where it leaves the figure."""
    if isinstance(stroke, Bow):
        return stroke
    for tip in (tip for span in leaders.spans.values() for tip in span if distance(stroke, tip) < 6):
        places = course(stroke)
        met = places[np.any([distance(s, places) < 1 for s in figure if s is not stroke] or [places == -1], axis=0)]
        if len(met) and np.abs(met - tip).min() > 6 and np.ptp(stroke.local(met).real) > LETTER:
            last = complex(met[np.abs(met - tip).argmin()])
            if abs(stroke.start - tip) < 1.2 * LETTER:
                stroke = replace(stroke, start=last)
            elif abs(stroke.end - tip) < 1.2 * LETTER:
                stroke = replace(stroke, end=last)
    return stroke


def _is_leader(stroke: Stroke, heads: Sequence[bool], strokes: Sequence[Stroke], labels: Sequence[Label]) -> bool:
    """Its tail is loose and bare, beside a value. Such ink is left for `follow_leaders`."""
    long = [other for other in strokes if other is not stroke and other.length > 3 * LETTER]
    if not long or stroke.length > 9 * LETTER:
        return False
    thin = stroke.width < 0.8 * usual_width(long)
    clear = 3 if thin else 7
    slight = thin or isinstance(stroke, Bow) or stroke.length < 3 * LETTER
    for k, (tail, head) in enumerate(zip(ends_of(stroke), heads, strict=False)):
        nearest = min(labels, key=lambda label, t=tail: float(label.gap(t)), default=None)  # type: ignore[misc]
        beside = nearest and nearest.value and not nearest.is_name and nearest.gap(tail) < TAIL_PX
        tip = ends_of(stroke)[1 - k]
        # A loose line that comes straight out of an angle's label is its leader, however small the head.
        behind = tail + TAIL_PX * (tail - tip) / (abs(tail - tip) or 1)
        loose = all(distance(other, tip) > 4 for other in long)
        aimed = loose and nearest and nearest.value and nearest.value.degrees and nearest.gap(behind) < 1
        if (
            beside
            and not head
            and (slight or heads[1 - k] or aimed)
            and all(distance(other, tail) > clear for other in long)
        ):
            return not (isinstance(stroke, Straight) and stroke.dashes)
    return False


Tips = dict[Label, list[tuple[complex, complex]]]  # the tip and tail of each leader from a label


def trace_arrows(
    canvas: Canvas, pieces: Sequence[Array], strokes: Sequence[Stroke], labels: Sequence[Label]
) -> tuple[Tips, list[Array]]:
    """Follows thin ink back from each arrowhead, over any strokes in its way, to a value. Gives the pieces left."""
    valued = [label for label in labels if label.value and not label.is_name]
    found: Tips = {}
    used: set[int] = set()
    heads = {k: tip for k, piece in enumerate(pieces) if (tip := _arrow_tip(canvas, piece, strokes)) is not None}
    for k, tip in heads.items() if valued else ():
        chain, tail = _followed(pieces, k, tip, None, used | heads.keys(), strokes, valued)
        label = min(valued, key=lambda one, end=tail: float(one.gap(end)))  # type: ignore[misc]
        crossing = any(distance(stroke, tail) < stroke.width / 2 + 4.5 for stroke in strokes)
        if label.gap(tail) < TAIL_PX * (1.7 if crossing else 1.2) and label.gap(tip) > label.gap(tail) + 0.3 * LETTER:
            used |= set(chain)
            found.setdefault(label, []).append((tip, tail))
    return found, [piece for k, piece in enumerate(pieces) if k not in used]


def _arrow_tip(canvas: Canvas, piece: Array, strokes: Sequence[Stroke]) -> complex | None:
    """The point of a thin piece that swells once, just before one end, and clear of the figure's strokes."""
    depths = sample(canvas.depth, piece)
    head = complex(piece[depths > depths.max() - 0.3].mean())
    if not HEAD_PX < depths.max() < 0.3 * LETTER or any(distance(s, head) < s.width / 2 + 2.5 for s in strokes):
        return None
    far = _farthest(piece, head)[0]
    near = _farthest(piece, far)[0]
    shaft = depths[np.abs(piece - head) > 0.45 * LETTER]
    if len(shaft):
        return near if abs(near - head) < 0.55 * LETTER and shaft.max() < 0.75 * depths.max() else None
    # A stroke has cut the shaft off just behind the head.
    cut, tip = sorted((near, far), key=lambda end: min((float(distance(s, end)) for s in strokes), default=0))
    return tip if any(distance(s, cut) < s.width / 2 + 5 for s in strokes) and abs(tip - cut) > 3 else None


def follow_leaders(
    pieces: list[Array], strokes: Sequence[Stroke], labels: Sequence[Label], leaders: Leaders, found: Tips
) -> list[Array]:
    """Follows thin ink from beside each value, and adds those leaders and the `found` ones. Gives the pieces left."""
    valued = [x for x in labels if x.value and not x.is_name and x not in leaders.spans]
    found = {label: list(tips) for label, tips in found.items() if label in valued}
    starts = [(float(x.gap(p).min()), j, k) for j, x in enumerate(valued) for k, p in enumerate(pieces)]
    used: set[int] = set()
    for gap, j, k in sorted(starts):
        if gap > TAIL_PX or k in used:
            continue
        label, piece = valued[j], pieces[k]
        tail = _tail_of(piece, label)
        touching = any(distance(stroke, tail) < stroke.width / 2 + 4 for stroke in strokes)
        if (touching and len(piece) > 25) or label.gap(tail) > TAIL_PX:
            continue
        chain, tip = _followed(pieces, k, tail, label, used, strokes)
        ink = np.concatenate([pieces[n] for n in chain])
        slim = len(ink) < 7 * abs(tip - tail) + 60
        if (
            slim
            and abs(tip - tail) > 0.55 * LETTER
            and label.gap(tip) > label.gap(tail) + 0.3 * LETTER
            and not _is_tick(ink, strokes)
        ):
            used |= set(chain)
            found.setdefault(label, []).append((tip, tail))
    for label, tips in found.items():
        opposed = [(a, b) for a, b in combinations(tips, 2) if ((a[1] - label.centre) / (b[1] - label.centre)).real < 0]
        if opposed and label.value and not label.value.degrees:
            # A tip may be the end of a bar across the line.
            (first, start), (second, end) = opposed[0]
            line = Straight(start, end)
            ends = line.place(line.local(np.array([first, second])).real)
            leaders.spans[label] = complex(ends[0]), complex(ends[1])
        else:
            leaders.tips[label] = tips[0]
    return [piece for k, piece in enumerate(pieces) if k not in used]


def _tail_of(piece: Array, label: Label) -> complex:
    """The end of a slim piece that is nearer to a label."""
    one = _farthest(piece, complex(piece[len(piece) // 2]))[0]
    other = _farthest(piece, one)[0]
    return min(one, other, key=lambda end: float(label.gap(end)))


def _farthest(piece: Array, start: complex) -> tuple[complex, complex]:
    """The last place reached on the way through a piece, and the heading there."""
    corner = complex(piece.real.min(), piece.imag.min()) - (0.5 + 0.5j)
    mask = np.zeros((int(np.ptp(piece.imag)) + 1, int(np.ptp(piece.real)) + 1), np.uint8)
    mask[(piece - corner).imag.astype(int), (piece - corner).real.astype(int)] = 1
    front, fronts = np.zeros_like(mask), []
    first = piece[np.abs(piece - start).argmin()] - corner
    front[int(first.imag), int(first.real)] = 1
    while front.any():
        mask &= 1 - front
        fronts.append(front)
        front = np.asarray(cv2.dilate(front, np.ones((5, 5), np.uint8)), np.uint8) & mask
    end, before = (complex(pixels_of(fronts[k]).mean()) + corner for k in (-1, -min(6, len(fronts))))
    return end, (end - before) / (abs(end - before) or 1) or 1


def _followed(
    pieces: Sequence[Array],
    first: int,
    tail: complex,
    label: Label | None,
    used: set[int],
    strokes: Sequence[Stroke],
    ends: Sequence[Label] = (),
) -> tuple[list[int], complex]:
    """The pieces on the way from a label, or from an arrowhead to one of the `ends`, and the last place."""
    chain = [first]
    tip, heading = _farthest(pieces[first], tail)
    if label and abs(tip - tail) < 6:
        away = tip - label.centre
        away -= np.clip(away.real, -label.half.real, label.half.real)
        heading = away / abs(away) if away else heading
    while True:
        # Thin ink breaks here and there, and for longer where it passes under a stroke.
        crossing = any(distance(stroke, tip) < stroke.width / 2 + 4.5 for stroke in strokes)
        ahead = []
        for k, piece in enumerate(pieces):
            local = (piece - tip) / heading
            within = (local.real > 0) & (local.real < (1.2 * LETTER if crossing else 6))
            within &= np.abs(local.imag) < 3 + np.where(local.real < 12, 1.0, 0.45) * local.real
            # Back from an arrowhead the ink is known to be a leader, so it may bend under a stroke.
            within |= (label is None and crossing) & (np.abs(local) < 0.5 * LETTER) & (local.real > -2)
            if k not in used and k not in chain and within.any():
                ahead.append((float(local.real[within].min()), k))
        if not ahead or any(one.gap(tip) < 0.25 * LETTER for one in ends):
            break
        chain.append(min(ahead)[1])
        end, onward = _farthest(pieces[chain[-1]], tip)
        tip, heading = end, onward if len(pieces[chain[-1]]) > 20 else (end - tip) / (abs(end - tip) or 1) or heading
    return chain, tip


def _is_tick(ink: Array, strokes: Sequence[Stroke]) -> bool:
    """Whether the ink is a short bar with a stroke through its middle."""
    for stroke in strokes:
        across = stroke.local(ink).imag
        short = np.ptp(across) < 1.7 * LETTER and distance(stroke, complex(ink.mean())) < 4
        if short and np.ptp(stroke.local(ink).real) < 0.5 * np.ptp(across) and abs(across.max() + across.min()) < 5:
            return True
    return False
