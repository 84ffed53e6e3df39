"""Drawing each sort of bond, in the proportions of chemical editors, stencils and old print."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

import skia


@dataclass(frozen=True)
class Pen:
    """Lengths are in pixels."""

    canvas: skia.Canvas
    width: float
    spacing: float  # between the lines of a double bond
    inset: float  # by which an inner line is shorter at each end
    wedge: float
    pitch: float  # of a hashed bond's dashes
    hashes: str  # "tapered", "even" or "dashed"
    first_dash: float  # its distance from the narrow end, in pitches
    last_dash: float  # its place, as a share of the bond
    round_caps: bool
    shake: float  # of a hand, at each end of a line
    uneven: float  # the share by which one line may be wider than another
    rng: Random

    @classmethod
    def pick(cls, canvas: skia.Canvas, rng: Random, bond: float) -> Pen:
        width = bond * math.exp(rng.uniform(math.log(0.016), math.log(0.1)))
        spacing = max(bond * rng.uniform(0.1, 0.24), 1.6 * width + 0.8)
        return cls(
            canvas,
            width,
            spacing,
            spacing * rng.choice((0.58, 0.58, rng.uniform(0.1, 1.2))),
            max(bond * rng.uniform(0.11, 0.3), 2.5 * width),
            max(bond * rng.uniform(0.055, 0.16), rng.choice((1.5 * width + 0.7, 1.5 * width + 0.7, 2.0))),
            rng.choices(("tapered", "even", "dashed"), (8, 1.3, 0.7))[0],
            rng.uniform(0, 1.2),
            rng.choice((1, 1, rng.uniform(0.88, 1))),
            rng.random() < 0.6,
            rng.choice((0, 0, 0, 0, 0.1, 0.16)) * spacing,
            rng.choice((0, 0, 0, 0.3)),
            rng,
        )

    def paint(self, width: float | None = None, colour: int = skia.ColorBLACK) -> skia.Paint:
        cap = skia.Paint.kRound_Cap if self.round_caps and not width else skia.Paint.kButt_Cap
        stroke = skia.Paint.kStroke_Style
        return skia.Paint(AntiAlias=True, Style=stroke, StrokeWidth=width or self.width, StrokeCap=cap, Color=colour)

    def line(self, start: complex, end: complex, width: float | None = None, colour: int = skia.ColorBLACK) -> None:
        paint = self.paint(width, colour)
        if not width:
            start, end = (
                at + complex(self.rng.gauss(0, self.shake), self.rng.gauss(0, self.shake)) for at in (start, end)
            )
            paint.setStrokeWidth(self.width * (1 + self.rng.uniform(-self.uneven, self.uneven)))
        self.canvas.drawLine(start.real, start.imag, end.real, end.imag, paint)

    def polygon(self, corners: list[complex], filled: bool = True, closed: bool = True) -> None:
        path = skia.Path.Polygon([skia.Point(at.real, at.imag) for at in corners], closed)
        self.canvas.drawPath(path, skia.Paint(AntiAlias=True) if filled else self.paint())

    def dashes(self, start: complex, end: complex) -> None:
        count = max(3, round(abs(end - start) / (2 * self.pitch)))
        step = (end - start) / (count - 0.4)
        for index in range(count):
            self.line(start + index * step, start + (index + 0.6) * step, self.width)

    def bond(self, start: complex, end: complex, stroke: str, side: int, bare: tuple[bool, bool]) -> None:
        """`side` is where a second line goes, or 0 for two about the axis. `bare` says which ends have no label."""
        along = (end - start) / abs(end - start)
        across = along * 1j
        if stroke == "crossed":
            for aside in (across * self.spacing * 0.6, -across * self.spacing * 0.6):
                self.line(start + aside, end - aside)
        elif stroke in ("double", "aromatic"):
            main = 0j if side else -across * self.spacing / 2
            second = across * self.spacing * (side or 0.5)
            cut = [along * min(self.inset, abs(end - start) / 4) * bool(side and one) for one in bare]
            self.line(start + main, end + main)
            (self.line if stroke == "double" else self.dashes)(start + second + cut[0], end + second - cut[1])
        elif stroke == "triple":
            for offset in (-1, 0, 1):
                aside, inset = (
                    offset * across * self.spacing * 0.9,
                    along * self.inset * abs(offset) * (not self.round_caps),
                )
                self.line(start + aside + inset * bare[0], end + aside - inset * bare[1])
        elif stroke == "wedge":
            narrow, wide = across * self.width / 2, across * self.wedge / 2
            self.polygon([start - narrow, start + narrow, end + wide, end - wide])
        elif stroke == "hash":
            self._hash(start, end, across)
        elif stroke == "wavy":
            count = 4 * max(4, round(abs(end - start) / max(self.pitch, 3.0)))
            waves = (across * self.wedge * 0.5 * math.sin(k * math.pi / 4) for k in range(count + 1))
            self.polygon([start + (end - start) * k / count + wave for k, wave in enumerate(waves)], False, False)
        else:
            self.line(start, end, max(0.75 * self.wedge, 2.6 * self.width) if stroke == "bold" else None)

    def _hash(self, start: complex, end: complex, across: complex) -> None:
        if self.hashes == "dashed":
            self.dashes(start, end)
            return
        count = max(3, round(abs(end - start) / self.pitch))
        for index in range(count):
            share = (index + self.first_dash) / (count - 1 + self.first_dash) * self.last_dash
            wide = self.width + (self.wedge - self.width) * share if self.hashes == "tapered" else 0.8 * self.wedge
            at = start + (end - start) * share
            self.line(at - across * wide / 2, at + across * wide / 2, min(self.width, 0.55 * self.pitch))

    def bracket(self, middle: complex, reach: complex, square: bool) -> None:
        """From `middle - reach` to `middle + reach`, and open to the right of that way."""
        lip = 0.25j * reach
        bowed = [middle + reach * k / 4 + lip * (k / 4) ** 2 for k in range(-4, 5)]
        self.polygon(
            [middle - reach + lip, middle - reach, middle + reach, middle + reach + lip] if square else bowed,
            False,
            False,
        )

    def arrow(self, start: complex, end: complex, head: float, filled: bool) -> None:
        back = (start - end) / abs(end - start) * head
        self.line(start, end + back * 0.5 * filled)
        self.polygon([end + back * (1 + 0.32j), end, end + back * (1 - 0.32j)], filled, filled)
