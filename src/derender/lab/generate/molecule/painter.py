"""Painting a window of a sketch, with what stands round a molecule in print: numbers, captions, arrows and rules."""

from __future__ import annotations

import cmath
import math
import string
from dataclasses import replace
from random import Random

import numpy as np
import skia

from derender.kinds.molecule.graph import cross
from derender.lab.generate.molecule.lettering import JAPANESE_FAMILIES, Type, Typeset, installed
from derender.lab.generate.molecule.marks import Marks, Span, clear_of
from derender.lab.generate.molecule.pen import Pen
from derender.lab.generate.molecule.sketches import Skeleton, Sketch, condensed, skeletal
from derender.scene.base import Array

# {n} is a number, and {a} and {A} are letters.
CAPTIONS = (
    "(I)", "(II)", "(IV)", "(XII)", "(IIIa)", "(Ib)", "({n})", "({n})", "[{n}]", "{n}", "{n}", "{n}{a}", "({A})",
    "({A}-{n})", "Compound {n}", "Formula ({n})", "Example {n}", "Scheme {n}", "{A}{A}{A}-{n}", "{A}{A}{A}{A}",
    ". . . ({n})", "{n}%", "{A}{a}{a}{a}{a}{a}{a}{a}{a}", "{a}{a}{a}{a}{a} acid", "R = Me", "+", "+", ",", ".", "and",
    "or",
)  # fmt: skip
JAPANESE = "化合物式構造一般例示酸体中間のはでカルボンチエステルアミドフェニルートキシ"
REAGENTS = ("NaOH", "THF", "Pd/C", "HCl", "MeOH, rt", "reflux", "DMF, 2 h", "NaH", "LiAlH4", "H2O", "85%", "TFA")


class Painter:
    """Paints a square of `side` pixels, `zoom` times finer than that. Its `marks` are in those pixels."""

    def __init__(self, rng: Random, side: int, zoom: float, bond: float) -> None:
        self.rng, self.side, self.bond, self.marks = rng, side, bond, Marks()
        self.pixels = np.full((round(side * zoom),) * 2 + (4,), 255, np.uint8)
        self.canvas = skia.Canvas(self.pixels)
        self.canvas.scale(len(self.pixels) / side, len(self.pixels) / side)
        self.pen = Pen.pick(self.canvas, rng, bond)
        self.type = Type.pick(rng, max(7.5, bond * rng.triangular(0.24, 0.56, 0.36)))

    @property
    def grey(self) -> Array:
        return np.ascontiguousarray(self.pixels[..., 0])

    def molecule(self, skeleton: Skeleton) -> None:
        rng = self.rng
        if rng.random() < 0.2:
            self.type = replace(self.type, height=min(max(8.5, self.bond * rng.uniform(0.33, 0.66)), 22))
            sketch = condensed(rng, lambda text: self.type.width(text) / self.bond, self.type.height / self.bond)
        else:
            sketch = skeletal(skeleton, rng)
        chosen = rng.choices(sketch.places, [1 + 3 * len(label.text) if label else 1 for label in sketch.labels])[0]
        focus = (3 * chosen + sum(sketch.places) / len(sketch.places)) / 4
        centre = complex(rng.uniform(0.35, 0.65), rng.uniform(0.35, 0.65)) * self.side
        self.sketch(sketch, [(at - focus) * self.bond + centre for at in sketch.places])
        self._surround()
        if rng.random() < 0.04:
            self._cut(rng.choice(self.marks.spans))

    def _cut(self, span: Span) -> None:
        """A polymer's bracket or the squiggle of an open bond. It is no bond, so that it is left as unexplained ink."""
        middle, across = (span.start + span.end) / 2, 1j * (span.end - span.start) / abs(span.end - span.start)
        reach = across * self.bond * self.rng.uniform(0.35, 0.8)
        if self.rng.random() < 0.3:
            self.pen.bond(middle - reach, middle + reach, "wavy", 0, (True, True))
        else:
            self.pen.bracket(middle, reach * self.rng.choice((1, -1)), self.rng.random() < 0.6)

    def prose(self) -> None:
        """No molecule: rows of writing that is far too large or too small for one."""
        rng = self.rng
        japanese = rng.random() < 0.3 and bool(installed(JAPANESE_FAMILIES))
        style = Type.pick(rng, rng.choice((rng.uniform(4, 7), rng.uniform(26, 70), rng.uniform(26, 70))), japanese)
        self.marks.glyphs_known = False
        for y in np.arange(rng.random() * style.height, self.side + style.height, style.height * rng.uniform(1.5, 2.5)):
            words = rng.choices([*REAGENTS, "COOH", "CH3", "O", "C", _caption(rng)], k=1 + int(40 / style.height))
            text = "".join(rng.choices(JAPANESE, k=12)) if japanese else " ".join(words)
            style.draw(self.canvas, [one.moved(complex(rng.random() - 10, y)) for one in style.row(text)])

    def sketch(self, sketch: Sketch, places: list[complex]) -> None:
        labels = self._set_labels(sketch, places)
        glyphs = [[one.glyph for one in label] for label in labels]
        self.marks.vertices += [at for at, label in zip(places, labels, strict=True) if not label]
        margin = self.type.height * self.rng.triangular(-0.05, 0.4, 0.14)
        gap = self.rng.choice((0, self.rng.uniform(0.08, 0.25))) * self.bond
        centred = self.rng.random() < 0.3
        loose = self.rng.uniform(1, 3.5) * (self.rng.random() < 0.05)  # a typed dash does not touch its ring
        for a, b, stroke in sketch.bonds:
            start = clear_of(glyphs[a], places[a], places[b], margin)
            end = clear_of(glyphs[b], places[b], places[a], margin)
            if ((end - start) / (places[b] - places[a])).real < 0.1:
                middle, reach = (start + end) / 2, (places[b] - places[a]) * 0.08
                start, end = middle - reach, middle + reach
            if loose and bool(labels[a]) != bool(labels[b]) and stroke == "single":
                short = loose * (end - start) / abs(end - start)
                start, end = start + short * (not labels[a]), end - short * (not labels[b])
            if gap and any(cross((span.start, span.end), (start, end)) for span in self.marks.spans):
                self.pen.line(
                    start + 0.2 * (end - start), end - 0.2 * (end - start), self.pen.width + gap, skia.ColorWHITE
                )
            side = _inner_side(sketch, places, a, b, centred) if stroke in ("double", "aromatic") else 0
            crossed = stroke == "double" and not any(a in ring for ring in sketch.rings) and self.rng.random() < 0.04
            self.pen.bond(start, end, "crossed" if crossed else stroke, side, (not labels[a], not labels[b]))
            tapers = stroke == "wedge" or (stroke == "hash" and self.pen.hashes == "tapered")
            self.marks.spans.append(Span(start, end, stroke, tapers))
        share = self.rng.uniform(0.6, 0.8)
        for ring in sketch.circled:
            centre = sum(places[index] for index in ring) / len(ring)
            radius = share * min(abs((places[ring[k - 1]] + places[one]) / 2 - centre) for k, one in enumerate(ring))
            self.canvas.drawCircle(centre.real, centre.imag, radius, self.pen.paint())
            self.marks.circles.append(centre)
        for label in labels:
            self._write(self.type, label)
        if self.rng.random() < 0.12:
            self._number_atoms(places)

    def _set_labels(self, sketch: Sketch, places: list[complex]) -> list[list[Typeset]]:
        """A label that would lie over another label or atom is cut down to one letter."""
        labels: list[list[Typeset]] = []
        jitter = self.type.height * self.rng.choice((0, 0, 0, 0.05, 0.1, 0.18))
        for index, (label, at) in enumerate(zip(sketch.labels, places, strict=True)):
            at += complex(self.rng.gauss(0, jitter), self.rng.gauss(0, jitter))
            row = self.type.label(label, at) if label else []
            taken = [one.glyph.centre for other in labels for one in other] + places[:index] + places[index + 1 :]
            if (
                label
                and len(row) > 1
                and np.abs(np.subtract.outer([one.glyph.centre for one in row], taken)).min() < self.type.height
            ):
                row = self.type.label(replace(label, text=self.rng.choice("ONFSIH"), stacked=""), at)
            labels.append(row)
        return labels

    def _write(self, style: Type, row: list[Typeset]) -> None:
        style.draw(self.canvas, row)
        self.marks.glyphs += [one.glyph for one in row]

    def _is_free(self, places: list[complex], room: float) -> bool:
        taken = [glyph.centre for glyph in self.marks.glyphs]
        taken += [span.start + (span.end - span.start) * k / 4 for span in self.marks.spans for k in range(5)]
        return not taken or bool(np.abs(np.subtract.outer(places, taken)).min() > room)

    def _note(self, style: Type, text: str, at: complex, room: float) -> bool:
        """Write a note centred on `at`, if there is room for it."""
        row = style.row(text, note=True)
        middle = (row[0].glyph.centre + row[-1].glyph.centre) / 2
        row = [one.moved(at - middle) for one in row]
        if free := self._is_free([one.glyph.centre for one in row], room):
            self._write(style, row)
        return free

    def _number_atoms(self, places: list[complex]) -> None:
        rng = self.rng
        style = replace(self.type, height=max(5.5, self.type.height * rng.uniform(0.55, 0.9)))
        for at in rng.sample(places, rng.randint(1, len(places))):
            text = rng.choices((str(rng.randint(1, 20)), f"{rng.randint(1, 9)}'", "(R)", "(S)", "*"), (10, 3, 1, 1, 1))[
                0
            ]
            for _ in range(4):
                beside = cmath.rect(style.height * rng.uniform(0.9, 1.6), rng.uniform(0, math.tau))
                if self._note(style, text, at + beside, 0.85 * style.height):
                    break

    def _anywhere(self) -> complex:
        return complex(self.rng.random(), self.rng.random()) * self.side

    def _surround(self) -> None:
        rng = self.rng
        for _ in range(rng.choice((0, 0, 1, 3))):
            japanese = rng.random() < 0.3 and bool(installed(JAPANESE_FAMILIES))
            text = "".join(rng.choices(JAPANESE, k=rng.randint(1, 8))) if japanese else _caption(rng)
            height = self.type.height * rng.uniform(0.85, 1.6)
            style = Type.pick(rng, height, japanese) if japanese or rng.random() < 0.5 else self.type
            any(self._note(style, text, self._anywhere(), 1.7 * height) for _ in range(3))
        if rng.random() < 0.2:
            start = self._anywhere()
            reach = rng.choice((1, 1, 1, 1, -1, 1j, -1j, cmath.rect(1, rng.uniform(0, math.tau)))) * self.bond
            ruled = rng.random() < 0.2
            start, end = (
                (start - 9 * reach, start + 9 * reach) if ruled else (start, start + reach * rng.uniform(1.2, 4))
            )
            if self._is_free([start + (end - start) * k / 24 for k in range(25)], 0.5 * self.bond):
                self._rule_or_arrow(start, end, ruled)

    def _rule_or_arrow(self, start: complex, end: complex, ruled: bool) -> None:
        if ruled:
            self.pen.line(start, end)
            return
        self.pen.arrow(start, end, self.bond * self.rng.uniform(0.22, 0.5), self.rng.random() < 0.8)
        self.marks.spans.append(Span(start, end, "arrow", directed=True))
        for side in (-1.2j, 1.2j):
            at = (start + end) / 2 + side * self.type.height
            self._note(self.type, self.rng.choice(REAGENTS), at, 0.8 * self.type.height)

    def stranger(self) -> None:
        """No molecule: a figure of geometry, or nodes and links, with letters beside or inside its points."""
        rng = self.rng
        points = [self._anywhere() * 1.2 - (0.1 + 0.1j) * self.side for _ in range(rng.randint(4, 7))]
        radius = rng.choice((0, 2.5, 0.9 * self.type.height, 1.4 * self.type.height))
        for index, at in enumerate(points):
            for other in {points[index - 1], rng.choice(points)} - {at}:
                self.pen.line(at, other)
        if radius < 3:
            self.canvas.drawCircle(points[0].real, points[0].imag, abs(points[0] - points[1]), self.pen.paint())
        wide, corner = rng.choice(((1, radius), (1, radius), (2, 0), (2, 3)))
        for at in points:
            box = skia.Rect.MakeXYWH(at.real - radius * wide, at.imag - radius, 2 * radius * wide, 2 * radius)
            fill = skia.Paint(AntiAlias=True, Color=skia.ColorWHITE if radius > 3 else skia.ColorBLACK)
            for paint in (fill, self.pen.paint()):
                self.canvas.drawRoundRect(box, corner, corner, paint)
            beside = cmath.rect(self.type.height * (radius < 3), cmath.phase(at - sum(points) / len(points)))
            self._note(self.type, rng.choice(string.ascii_uppercase + string.digits), at + beside, self.type.height)


def _caption(rng: Random) -> str:
    text = rng.choice(CAPTIONS).replace("{n}", str(rng.randint(1, rng.choice((9, 9, 99, 300)))))
    for slot, letters in (("{a}", string.ascii_lowercase), ("{A}", string.ascii_uppercase)):
        while slot in text:
            text = text.replace(slot, rng.choice(letters), 1)
    return text


def _inner_side(sketch: Sketch, places: list[complex], a: int, b: int, centred: bool) -> int:
    """The side of a double bond's second line: inside its ring, or toward the neighbours of its atoms."""
    if rings := [ring for ring in sketch.rings if a in ring and b in ring]:
        others = list(min(rings, key=lambda ring: abs(len(ring) - 6)))
    else:
        beyond = [[x + y - end for x, y, _ in sketch.bonds if end in (x, y) and {x, y} != {a, b}] for end in (a, b)]
        if centred or (sketch.labels[a] and sketch.labels[b]) or sorted(map(len, beyond)) in ([0, 2], [0, 3]):
            return 0
        others = beyond[0] + beyond[1]
    return 1 if sum(((places[one] - places[a]) / (places[b] - places[a])).imag for one in others) > 0 else -1
