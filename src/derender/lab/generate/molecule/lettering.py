"""Setting atom labels and captions in type, character by character, so that each one's box is known."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from random import Random

import skia

from derender.kinds.molecule.network.channels import ALPHABET, OTHER
from derender.lab.generate.chart.paint.fonts import pick_family, typeface
from derender.lab.generate.molecule.marks import Glyph
from derender.lab.generate.molecule.sketches import Label

JAPANESE_FAMILIES = ("IPAGothic", "IPAMincho", "IPAPGothic", "IPAPMincho")
USUAL_FAMILIES = ("Liberation Serif", "Nimbus Roman", "Liberation Sans", "Nimbus Sans")
MEASURED_AT = 100.0
CIRCLED = {"⊕": "+", "⊖": "-"}


@cache
def installed(names: tuple[str, ...]) -> tuple[str, ...]:
    present = set(skia.FontMgr())
    return tuple(name for name in names if name in present)


@cache
def _metrics(face: tuple[str, bool, bool], character: str) -> tuple[float, complex, complex]:
    """A character's advance, and the centre and size of its ink, for a font size of 1."""
    font = skia.Font(typeface(*face), MEASURED_AT)
    glyphs = font.textToGlyphs(character)
    box = font.getBounds(glyphs)[0]
    centre, size = complex(box.centerX(), box.centerY()), complex(box.width() - 2, box.height() - 2)
    return font.getWidths(glyphs)[0] / MEASURED_AT, centre / MEASURED_AT, size / MEASURED_AT


@dataclass(frozen=True)
class Typeset:
    """A character in place, with what is needed to draw it."""

    glyph: Glyph
    printed: str
    origin: complex
    font_size: float

    def moved(self, by: complex) -> Typeset:
        return replace(self, glyph=replace(self.glyph, centre=self.glyph.centre + by), origin=self.origin + by)


@dataclass(frozen=True)
class Type:
    """A style of lettering. `height` is a capital's, in pixels, and the other lengths are shares of it."""

    face: tuple[str, bool, bool]
    height: float
    stretch: float
    tracking: float
    small: float
    raised: float  # the size of a superscript, as a share of a subscript's
    drop: float
    leading: float
    minus: str
    ell: str  # the second letter of chlorine, which Japanese print may curl

    @classmethod
    def pick(cls, rng: Random, height: float, japanese: bool = False) -> Type:
        choice = rng.random()
        listed = installed(JAPANESE_FAMILIES if japanese or choice < 0.12 else USUAL_FAMILIES if choice < 0.65 else ())
        family = rng.choice(listed) if listed else pick_family(rng).replace("Z003", "Nimbus Sans")
        return cls(
            (family, rng.random() < 0.17, rng.random() < 0.03),
            height,
            rng.uniform(0.65, 1.25) if rng.random() < 0.25 else 1.0,
            rng.choices((0, rng.uniform(-0.14, 0.12), rng.uniform(0.1, 0.6), -0.12), (6, 3, 1.2, 1))[0],
            rng.uniform(0.62, 0.82) if rng.random() < 0.88 else 1.0,
            rng.choice((1, rng.uniform(0.75, 1))),
            rng.uniform(0.18, 0.45) if rng.random() < 0.8 else rng.uniform(0, 0.15),
            rng.uniform(1.08, 1.45),
            rng.choice("--−–"),
            "ℓ" if rng.random() < 0.12 and typeface(family, False, False).unicharToGlyph(ord("ℓ")) else "l",
        )

    def row(self, text: str, note: bool = False) -> list[Typeset]:
        """One row, whose baseline starts at the origin."""
        full = self.height / _metrics(self.face, "H")[2].imag
        row: list[Typeset] = []
        x, raised, spaced = 0.0, False, True
        for character in text:
            if character in "^ ":
                raised, spaced = character == "^", spaced or character == " "
                x += 0.45 * self.height * (character == " ")
                continue
            lowered = character.isdigit() and not note and bool(row) and row[-1].glyph.character != "."
            script = "super" if raised else "sub" if lowered else "base"
            size = full * {"base": 1, "sub": self.small, "super": min(self.small, 0.8) * self.raised}[script]
            dot = character == "." and not note and not row
            printed = self.minus if character == "-" and raised else "·" if dot else character
            printed = self.ell if printed == "l" and row and row[-1].printed == "C" else printed
            advance, centre, extent = _metrics(self.face, "O" if character in CIRCLED else printed)
            origin = complex(x, self.height * {"base": 0, "sub": self.drop, "super": -0.52}[script])
            centre, extent = (complex(one.real * self.stretch, one.imag) * size for one in (centre, extent))
            known = character if character in ALPHABET else "," if character == ";" else OTHER
            glyph = Glyph(known, origin + centre, extent, script, "first" if spaced else "next", note)
            row.append(Typeset(glyph, printed, origin, size))
            x += advance * size * self.stretch + self.tracking * self.height
            raised = spaced = False
        return row

    def width(self, text: str) -> float:
        last = self.row(text)[-1].glyph
        return last.centre.real + last.size.real / 2

    def label(self, label: Label, at: complex) -> list[Typeset]:
        """A label with the letter of its atom on `at`."""
        row = self.row(label.text)
        capitals = [one for one in row if one.glyph.character.isupper()] or row
        anchor = capitals[-1 if label.leftward else 0].glyph.centre.real
        if label.stacked:
            first, *rest = self.row(label.stacked)
            first = replace(first, glyph=replace(first.glyph, link="above" if label.above else "below"))
            shift = complex(anchor - first.glyph.centre.real, self.leading * self.height * (-1 if label.above else 1))
            row += [one.moved(shift) for one in (first, *rest)]
        if label.sign:
            sign = self.row(label.sign)[0]
            row.append(
                sign.moved(complex(anchor, -self.height / 2) + label.sign_at * self.height * 1.05 - sign.glyph.centre)
            )
        return [one.moved(at - complex(anchor, -self.height / 2)) for one in row]

    def draw(self, canvas: skia.Canvas, row: list[Typeset]) -> None:
        font, paint = skia.Font(typeface(*self.face)), skia.Paint(AntiAlias=True)
        font.setScaleX(self.stretch)
        font.setSubpixel(True)
        font.setHinting(skia.FontHinting.kNone)
        for one in row:
            if one.printed in CIRCLED:
                _draw_circled(canvas, one.glyph)
            else:
                font.setSize(one.font_size)
                path = font.getPath(font.textToGlyphs(one.printed)[0])
                if path:
                    path.offset(one.origin.real, one.origin.imag)
                    canvas.drawPath(path, paint)


def _draw_circled(canvas: skia.Canvas, glyph: Glyph) -> None:
    x, y, radius = glyph.centre.real, glyph.centre.imag, glyph.size.imag / 2
    pen = skia.Paint(AntiAlias=True, Style=skia.Paint.kStroke_Style, StrokeWidth=radius / 5)
    canvas.drawCircle(x, y, radius, pen)
    canvas.drawLine(x - 0.7 * radius, y, x + 0.7 * radius, y, pen)
    if glyph.character == "⊕":
        canvas.drawLine(x, y - 0.7 * radius, x, y + 0.7 * radius, pen)
