"""Accounting for a picture's ink, from the largest things to the smallest."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, pieces_of, sample
from derender.kinds.geometry.read.labels import Label, labels_of, without_strokes, writing_mask
from derender.kinds.geometry.read.laying import find_strokes
from derender.kinds.geometry.read.leaders import Leaders, follow_leaders, part_leaders, trace_arrows
from derender.kinds.geometry.read.marks import (
    Boxed,
    Notch,
    Sweep,
    find_boxes,
    find_notches,
    find_sweeps,
    without_heads,
)
from derender.kinds.geometry.read.plan import Plan, find_dots, plan_of
from derender.kinds.geometry.read.rereading import (
    LEAST_PROBABILITY,
    Rereader,
    completed,
    missed_labels,
    rejoined,
    reread,
    with_degrees,
    with_fractions,
)
from derender.kinds.geometry.read.strokes import Bow, Stroke, cover, distance, ends_of
from derender.kinds.geometry.wording import point_name
from derender.scene.base import Array
from derender.scene.model import Scene

SPECK_PX = 4  # pixels
MOST_PIECES, MOST_LABELS = 300, 80
STROKE_LIKE = frozenset("1Ili|!-—/L7TΓ┐")  # what a dash, or the corner of a box, is read as
SURE_OF_LETTER = 0.85


@dataclass(frozen=True, eq=False)
class Survey:
    canvas: Canvas
    plan: Plan
    labels: list[Label]
    leaders: Leaders
    boxes: list[Boxed]
    notches: list[Notch]
    sweeps: list[Sweep]
    residual: list[Array]  # the pieces of ink that are none of these


def survey(canvas: Canvas, scene: Scene, ocr_model: Path | None) -> Survey:
    reader = Rereader(canvas, ocr_model)
    labels = labels_of(scene.texts[:MOST_LABELS], canvas.scale)
    strokes = find_strokes(canvas, scene, writing_mask(canvas, [x for x in labels if _is_writing(x)]))
    covered = cover(canvas, strokes)
    left = canvas.ink & ~covered
    labels = with_degrees(with_fractions(without_strokes(labels, left), covered, left, reader), left)
    labels = reread(rejoined(labels, covered, left, reader), left, reader)
    strokes, leaders = part_leaders(canvas, strokes, labels)
    strokes = [stroke for stroke in strokes if not _is_angle_arc(stroke, strokes)]
    named = writing_mask(canvas, [label for label in labels if label.is_name])
    plan = plan_of(strokes, find_dots(canvas, strokes, writing_mask(canvas, labels)), named)
    plan = _without_chance_centres(plan, labels)
    return _small_ink(Survey(canvas, plan, labels, leaders, [], [], [], []), reader)


def _without_chance_centres(plan: Plan, labels: list[Label]) -> Plan:
    """One of two crossing chords may pass near the centre by chance. It is a diameter only if the centre is shown."""
    on, places = [list(row) for row in plan.on], np.array(plan.at)
    named = {int(label.gap(places).argmin()) for label in labels if point_name(label.text) and plan.at}
    for k, centre in plan.centres.items():
        bow, lines = plan.bows[k], plan.through(centre)
        if bow.whole and centre not in named | plan.dots and len(lines) == 1 and centre in on[lines[0]][1:-1]:
            inner = (p for p in on[lines[0]] if p != centre and abs(plan.at[p] - bow.centre) < 0.9 * bow.radius)
            if any(len(plan.rays[p]) > 3 for p in inner):
                on[lines[0]].remove(centre)
    return replace(plan, on=on)


def _is_writing(label: Label) -> bool:
    """A text that reads badly has often taken in a dash or an arrow."""
    return label.text not in STROKE_LIKE and (label.probability > LEAST_PROBABILITY or label.is_legible)


def _is_numbering(label: Label, strokes: list[Stroke]) -> bool:
    """Whether it is the number of the exercise, such as "13.", standing apart from the figure."""
    apart = all(distance(stroke, label.centre) > 1.5 * LETTER for stroke in strokes)
    return apart and bool(re.fullmatch(r"\d+\.", label.text))


def _small_ink(found: Survey, reader: Rereader) -> Survey:
    """Marks, leaders and missed letters. What reads as nothing, or as a bare stroke, may be any of them."""
    canvas, plan, leaders, strokes = found.canvas, found.plan, found.leaders, found.plan.strokes
    covered = cover(canvas, [*strokes, *leaders.strokes])
    left = canvas.ink & ~covered
    doubted = [x for x in found.labels if x.text in STROKE_LIKE or (len(x.text) < 3 and not x.is_legible)]
    labels = [label for label in found.labels if label not in doubted]
    unwritten = _unwritten(left, writing_mask(canvas, labels))
    boxes = find_boxes(canvas, plan, unwritten, covered)
    clear = [x for x in doubted if all(distance(stroke, x.centre) > 3 for stroke in strokes)]  # others are ticks
    labels += without_strokes([x for x in clear if x.is_legible and abs(x.turn - 1) < 0.1], unwritten)
    pieces = pieces_of(_unwritten(unwritten, writing_mask(canvas, labels)), SPECK_PX)
    pieces, extra = without_heads(plan, pieces[:MOST_PIECES]), pieces[MOST_PIECES:]
    pieces = [p for p in pieces if not any(distance(stroke, p).max() < 0.6 * LETTER for stroke in leaders.strokes)]
    free = [p for p in pieces if all(distance(s, p).min() > s.width / 2 + 3 for s in strokes)]
    labels += [x for x in missed_labels(free, reader, SURE_OF_LETTER) if x.text not in STROKE_LIKE]
    labels = rejoined(completed(labels, _unlabelled(free, labels), left, reader), covered, left, reader)
    leaders.follow(labels)
    arrows, pieces = trace_arrows(canvas, _unlabelled(pieces, labels), strokes, labels)
    # The two halves of an arrow on a parallel would pass for a short leader, and two arcs for such an arrow.
    arcs, pieces = find_sweeps(plan, pieces)
    parallels, rest = find_notches(plan, pieces, ("arrow",))
    # An arrow that is alone in the figure is the two halves of a leader, where it crosses a line.
    parallels, pieces = (parallels, rest) if len(parallels) > 1 else ([], pieces)
    pieces = follow_leaders([*pieces, *(arc.ink for arc in arcs)], strokes, labels, leaders, arrows)
    sweeps, pieces = find_sweeps(plan, pieces)
    notches, pieces = find_notches(plan, pieces, ("arrow", "tick"))
    pieces = [piece for piece in pieces if not _is_fringe(piece, strokes, plan)]
    labels += missed_labels(pieces, reader)
    labels = with_degrees(rejoined(labels, covered, left, reader), left)
    leaders.follow(labels)
    residual = _unlabelled(pieces, labels) + extra
    labels = [x for x in labels if x in leaders.tips or x in leaders.spans or not _is_numbering(x, strokes)]
    return Survey(canvas, plan, labels, leaders, boxes, parallels + notches, sweeps, residual)


def _unlabelled(pieces: list[Array], labels: list[Label]) -> list[Array]:
    return [piece for piece in pieces if not any(label.gap(piece).max() < 2 for label in labels)]


def _unwritten(left: Array, written: Array) -> Array:
    """Without the pieces that lie mostly in labels' boxes."""
    kept = left.copy()
    for piece in pieces_of(left, 1):
        inside = sample(written, piece)
        wiped = piece if inside.mean() > 0.7 else piece[inside] if np.count_nonzero(inside) > 40 else piece[:0]
        kept[wiped.imag.astype(int), wiped.real.astype(int)] = False
    return kept


def _is_fringe(piece: Array, strokes: list[Stroke], plan: Plan) -> bool:
    """Whether a piece is only the ragged edge of strokes, or the web of ink where they meet."""
    beyond = np.min([distance(stroke, piece) - stroke.width / 2 for stroke in strokes] or [piece.real + 9], axis=0)
    return bool(beyond.max() < 3.5 or any(np.abs(piece - at).max() < 0.36 * LETTER for at in plan.at))


def _is_angle_arc(stroke: Stroke, strokes: list[Stroke]) -> bool:
    """Whether a small arc runs between two lines that go on well beyond it."""
    if not isinstance(stroke, Bow) or stroke.whole or stroke.radius > 3.5 * LETTER:
        return False
    lines = [
        other
        for other in strokes
        if not isinstance(other, Bow) and distance(other, stroke.centre) < 0.5 * stroke.radius
    ]
    return all(
        any(
            distance(line, end) < 6 and min(abs(tip - end) for tip in ends_of(line)) > 0.6 * stroke.radius
            for line in lines
        )
        for end in ends_of(stroke)
    )
