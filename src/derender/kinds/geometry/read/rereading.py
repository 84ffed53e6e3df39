"""Recognising labels again once the strokes are lifted off: those that were missed, cut short or read in parts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from derender.kinds.geometry.canvas import LETTER, Canvas, pieces_of, sample
from derender.kinds.geometry.read.labels import Label, ink_of
from derender.scene.base import Array
from derender.vision.fit.geometry import fit_line
from derender.vision.text.boxes import recognise_box

LEAST_PROBABILITY, SURE = 0.5, 0.96
CONFUSED = ("O", "0", "o", "1", "4")  # what a C, a 7 or an A is taken for
MOST_REREAD = 30  # labels


def rejoined(labels: Sequence[Label], covered: Array, left: Array, reader: Rereader) -> list[Label]:
    """Texts that are parts of one expression are read again as one."""
    result: list[Label] = []
    for label in sorted(labels, key=lambda label: label.centre.real):
        start = next((other for other in reversed(result) if _runs_on(other, label, covered)), None)
        if not start and (
            summed := next(filter(None, (_summed(one, label, covered, left, reader) for one in result)), None)
        ):
            result.remove(summed[0])
            label = summed[1]
        if start:
            whole = _boxed(start.text + label.text, np.r_[start.corners(), label.corners()])
            again = reader.read(np.concatenate(own)) if (own := ink_of(whole, pieces_of(left, 3))) else None
            whole = again if again and (again.value or not whole.value) else whole
            result.remove(start)
            label = replace(whole, ink=start.ink + label.ink)
        result.append(label)
    return result


def _summed(first: Label, second: Label, covered: Array, left: Array, reader: Rereader) -> tuple[Label, Label] | None:
    """The first and their whole, if a sign between two values was passed over."""
    step = second.centre - first.centre
    gap = step.real - first.half.real - second.half.real
    way = np.linspace(first.centre, second.centre, int(abs(step)) + 2)
    if abs(step.imag) > 0.3 * LETTER or not 0.5 * LETTER < gap < 1.7 * LETTER or sample(covered, way).any():
        return None
    if not (first.value and second.value and first.value.is_bare and not second.is_name):
        return None
    whole = _boxed("", np.r_[first.corners(), second.corners()])
    again = reader.read(np.concatenate(own)) if (own := ink_of(whole, pieces_of(left, 3))) else None
    signed = again and again.value and again.probability > 0.7 and re.search(r".[-−+].", again.text)
    return (first, replace(again, ink=first.ink + second.ink)) if again and signed else None


def _runs_on(first: Label, second: Label, covered: Array) -> bool:
    step = second.centre - first.centre
    gap = step.real - first.half.real - second.half.real
    if (
        abs(step.imag) > 0.4 * LETTER
        or gap > 1.3 * LETTER
        or "frac" in first.text + second.text
        or (
            first.text.endswith("°")
            and not (gap < 0.1 * LETTER and re.fullmatch(r"\d+°\d°?", first.text + second.text))
        )
    ):
        return False
    unclosed = first.text.count("(") > first.text.count(")") and ")" in second.text
    if unclosed or re.search(r"[-−+=√]$", first.text) or re.match(r"[-−+=]", second.text):
        return True
    parted = sample(covered, np.linspace(first.centre, second.centre, int(abs(step)) + 2)).any()
    unit = first.value and re.fullmatch(r"[cdkm]?m|in\.?|ft|yd|°", second.text) and gap < 0.8 * LETTER
    return not parted and bool(unit or (gap < 0.42 * LETTER and not first.is_name and not second.is_name))


def with_fractions(labels: Sequence[Label], covered: Array, left: Array, reader: Rereader) -> list[Label]:
    """Finds each short level bar that has writing just above and below it, and reads the whole label round it."""
    labels, pieces = list(labels), pieces_of(left, 4)
    for bar in pieces:
        width, middle = float(np.ptp(bar.real)), complex(bar.mean())
        boxing = sample(covered, middle + np.array([-1, 1]) * (width / 2 + 2)).any()  # it may mark a right angle
        if np.ptp(bar.imag) > 3.5 or not 7 < width < 3 * LETTER or boxing:
            continue
        near = [p for p in pieces if p is not bar and abs(p.real.mean() - middle.real) < width / 2 + 1]
        near = [p for p in near if 0.35 * LETTER < np.ptp(p.imag) < 1.3 * LETTER and np.ptp(p.real) < width + 4]
        above = [p for p in near if 1 < middle.imag - p.imag.max() < 0.45 * LETTER]
        below = [p for p in near if 1 < p.imag.min() - middle.imag < 0.45 * LETTER]
        top, bottom = (reader.read(np.concatenate(side)) if above and below else None for side in (above, below))
        if not (top and bottom and top.value and bottom.value):
            continue
        rest = [p for p in pieces if all(p is not q for q in (bar, *above, *below)) and np.ptp(p.imag) < 1.8 * LETTER]
        before, after = (_beside(rest, middle + sign * width / 2, sign) for sign in (-1, 1))
        words = [read.text if side and (read := reader.read(np.concatenate(side))) else "" for side in (before, after)]
        whole = np.concatenate([bar, *above, *below, *before, *after])
        text = rf"{words[0]}\frac{{{top.value.algebra}}}{{{bottom.value.algebra}}}{words[1]}"
        label = _boxed(text, whole)
        ink = tuple(k for other in labels if label.gap(other.centre) < 2 for k in other.ink)
        labels = [other for other in labels if label.gap(other.centre) >= 2] + [replace(label, ink=ink)]
    return labels


def _beside(pieces: Sequence[Array], edge: complex, sign: int) -> list[Array]:
    """The glyphs that follow one another from the end of a fraction's bar."""
    found, reached = [], sign * edge.real
    level = [p for p in pieces if abs(p.imag.mean() - edge.imag) < 0.55 * LETTER and (sign * p.real).mean() > reached]
    for piece in sorted(level, key=lambda p: (sign * p.real).min()):
        if (sign * piece.real).min() > reached + 0.6 * LETTER:
            break
        found.append(piece)
        reached = max(reached, (sign * piece.real).max())
    return found


def _boxed(text: str, places: Array) -> Label:
    low, high = complex(places.real.min(), places.imag.min()), complex(places.real.max(), places.imag.max())
    return Label(text, (low + high) / 2, (high - low + 1 + 1j) / 2)


class Rereader:
    """Reads chosen ink with all other ink left out."""

    def __init__(self, canvas: Canvas, ocr_model: Path | None) -> None:
        self.canvas, self.ocr_model, self.left = canvas, ocr_model, MOST_REREAD

    def read(self, places: Array) -> Label | None:
        self.left -= 1
        if self.left < 0:
            return None
        label = _boxed("", places)
        corner = complex(*np.floor([places.real.min() - 6, places.imag.min() - 6]))
        page = np.zeros((int(2 * label.half.imag) + 13, int(2 * label.half.real) + 13), np.float32)
        halo = (places[:, None] + np.array([0, 1, -1, 1j, -1j])).ravel()
        page[(halo - corner).imag.astype(int), (halo - corner).real.astype(int)] = sample(self.canvas.strength, halo)
        votes = self._votes(page, 1)
        # A lone glyph has no neighbours to give its width, so in doubt it is shown wider too.
        if label.half.real < label.half.imag and max(votes.values(), default=0) < SURE:
            wider = self._votes(page, 1.6)
            votes = {text: (votes.get(text, 0) + wider.get(text, 0)) / 2 for text in votes | wider}
        ranked = sorted(votes, key=lambda text: -votes[text])
        return (
            replace(label, text=ranked[0], others=tuple(ranked[1:]), probability=sum(votes.values()))
            if ranked
            else None
        )

    def _votes(self, page: Array, stretch: float) -> dict[str, float]:
        grey = cv2.resize((255 - 255 * page).astype(np.uint8), None, fx=stretch, fy=1, interpolation=cv2.INTER_CUBIC)
        height, width = grey.shape
        pixels = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
        return dict(recognise_box(pixels, (width / 2, height / 2), width - 8, height - 8, 0, self.ocr_model))


def reread(labels: Sequence[Label], left: Array, reader: Rereader) -> list[Label]:
    """Labels that are short, or make no sense, are read again from the ink that the strokes left.

    A lone letter has no neighbours to say which way up it is, and is the likeliest to have taken in a stroke.
    """
    result, pieces = [], pieces_of(left, 3)
    for label in labels:
        own = ink_of(label, pieces)
        askew = abs(label.turn - 1) > 0.1 and len(label.text) < 3
        # The recogniser is sure of itself even where it has passed over a glyph.
        glyphs = sum(np.ptp(piece.imag) > 0.55 * LETTER for piece in own)
        short = bool(label.value) and glyphs > len(re.sub(r"[-−—+=°.\s]", "", label.text)) + label.text.count("+")
        sound = label.is_legible and label.probability > SURE and not askew and not short and label.text not in CONFUSED
        again = reader.read(np.concatenate(own)) if own and not sound and "frac" not in label.text else None
        readings = [replace(label, text=other, others=()) for other in label.others]
        if again:
            better = (
                again.probability > (LEAST_PROBABILITY if askew else min(label.probability, SURE))
                or not label.is_legible
            )
            better |= (
                short
                and again.probability > 0.7
                and len(again.text.replace(" ", "")) > len(label.text.replace(" ", ""))
            )
            again = replace(again, ink=label.ink)
            readings = [again, label, *readings] if better else [label, again, *readings]
        elif own and abs(label.turn - 1) < 0.15:
            box = _boxed("", np.concatenate(own))
            label = replace(label, centre=box.centre, half=box.half, turn=1)
        result.append(next((x for x in (readings if again else [label, *readings]) if x.is_legible), label))
    return result


def missed_labels(
    pieces: Sequence[Array], reader: Rereader, least_probability: float = LEAST_PROBABILITY
) -> Iterator[Label]:
    """Ink of a letter's size that nothing else accounts for, where it reads as a label."""
    rows: list[Array] = []
    for piece in sorted(pieces, key=lambda piece: -len(piece)):
        box = _boxed("", piece)
        for k, row in enumerate(rows):
            other = _boxed("", row)
            level = abs((other.centre - box.centre).imag) < 0.5 * LETTER
            fits = np.ptp(np.r_[row.imag, piece.imag]) < 1.5 * LETTER
            if fits and other.gap(piece).min() < (0.3 if level else 0.2) * LETTER:
                rows[k] = np.concatenate([row, piece])
                break
        else:
            rows.append(piece)
    for row in rows:
        if 0.5 * LETTER < np.ptp(row.imag) < 1.9 * LETTER and np.ptp(row.real) > 3 and (label := reader.read(row)):
            readings = [replace(label, text=text) for text in (label.text, *label.others)]
            legible = next((reading for reading in readings if reading.is_legible), None)
            if (
                legible
                and label.probability > least_probability
                and not (legible.text in "1Il" and (_is_bar(row) or np.ptp(row.imag) > 1.4 * LETTER))
            ):
                yield legible


def with_degrees(labels: Sequence[Label], left: Array) -> list[Label]:
    """A small ring at a value's upper right is its degree sign, though it was passed over or read as an O."""
    rings = [
        p
        for p in pieces_of(left, 12)
        if 4 < np.ptp(p.real) < 0.55 * LETTER and abs(np.ptp(p.real) - np.ptp(p.imag)) < 3
    ]
    rings = [ring for ring in rings if np.abs(ring - ring.mean()).min() > 1]
    result = list(labels)
    for label in labels:
        corner = complex(label.corners()[3])
        for ring in rings if label.value and label.value.is_bare and label in result else ():
            step = complex(ring.mean()) - corner
            within = label.half.real > 0.35 * LETTER and label.text[-1] in "xyzXYZ" and step.real > -0.4 * LETTER
            if (within or step.real > 0) and step.real < 0.55 * LETTER and -0.5 * LETTER < step.imag < 0.35 * LETTER:
                signs = [other for other in result if other is not label and abs(other.centre - ring.mean()) < 3]
                whole = replace(_boxed(label.text + "°", np.r_[label.corners(), ring]), ink=label.ink)
                result = [whole if other is label else other for other in result if other not in signs]
                break
    return result


def completed(labels: Sequence[Label], residual: Sequence[Array], left: Array, reader: Rereader) -> list[Label]:
    """Values are read again with any residual ink on their line, such as a root's sign or a first digit."""
    result = []
    for label in labels:
        near = [
            p for p in residual if len(p) > 12 and label.gap(p).min() < 0.5 * LETTER and np.ptp(p.imag) < 1.8 * LETTER
        ]
        near = [p for p in near if abs(p.imag.mean() - label.centre.imag) < 0.5 * LETTER]
        if near and not label.is_name and "frac" not in label.text:
            again = reader.read(np.concatenate(ink_of(label, pieces_of(left, 3)) + near))
            kept = again and label.text.replace(" ", "") in again.text.replace(" ", "")
            kept = kept or (label.text == "1" and again and again.text in ("4", "7"))
            if again and kept and (again.value or again.text[-1] in "+-−") and again.probability > 0.7:
                label = replace(again, ink=label.ink)
        result.append(label)
    return result


def _is_bar(ink: Array) -> bool:
    """Whether ink is one plain stroke, with no serif or flag to make a 1 of it."""
    middle, direction = fit_line(ink)
    return bool(np.ptp(((ink - middle) / direction).imag) < 4.5 or abs(direction.imag) < 0.9)
