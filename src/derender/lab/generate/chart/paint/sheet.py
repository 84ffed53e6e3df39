"""A picture and its labels, drawn on together."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import skia

from derender.kinds.chart.detect.channels import TEXT_BAND, TEXT_INSET, TURNS, USUAL_PX, MarkerRole, TextRole
from derender.kinds.chart.detect.column import Sort
from derender.kinds.chart.structure import Marker
from derender.lab.generate.chart.paint.fonts import typeface
from derender.lab.generate.chart.paint.labels import Labels, Points
from derender.scene.base import Array, Box, Colour

CELL = 6  # figure units to a cell of the record of where there is ink
MIDDLE = 0.35  # ems from the baseline up to the middle of a line of text
HATCHES = ("stripes", "grid", "dots", "chequer", "rings")


@dataclass(frozen=True)
class Pen:
    colour: Colour
    width: float = 1.0
    dash: tuple[float, ...] = ()
    alpha: float = 1.0
    rounded: bool = False  # at its corners and ends


@dataclass(frozen=True)
class Brush:
    colour: Colour
    alpha: float = 1.0
    hatch: str = ""
    hatch_colour: Colour = (0, 0, 0)
    pitch: float = 5.0
    angle: float = 45.0
    weight: int = 2  # of the hatching, in sixteenths of its pitch
    fade_to: Colour | None = None


@dataclass(frozen=True)
class Symbol:
    shape: Marker
    size: float
    brush: Brush | None
    pen: Pen | None
    hollow: bool = False
    variant: int = 0  # from 1, one of the rarer forms that are named as its shape

    @property
    def attributes(self) -> dict[str, str | float]:
        return {"shape": self.shape, "hollow": self.hollow, "size": math.log(self.size / USUAL_PX)}


@dataclass(frozen=True)
class Font:
    family: str
    em: float
    colour: Colour
    bold: bool = False
    italic: bool = False
    halo: Colour | None = None
    hinted: bool = False

    def runs(self, text: str) -> list[tuple[str, skia.Font, float]]:
        """Each run with its font and rise. Text between two carets is raised, and between two tildes lowered."""
        found = []
        for raised, part in enumerate(text.split("^")):
            for lowered, run in enumerate(part.split("~")):
                rise = 0.38 if raised % 2 else -0.18 if lowered % 2 else 0.0
                font = skia.Font(typeface(self.family, self.bold, self.italic), self.em * (0.7 if rise else 1))
                font.setSubpixel(not self.hinted)
                font.setLinearMetrics(True)
                font.setHinting(skia.FontHinting.kFull if self.hinted else skia.FontHinting.kNone)
                found.append((run, font, rise * self.em))
        return [one for one in found if one[0]]

    def width(self, text: str) -> float:
        return float(sum(font.measureText(run) for run, font, _ in self.runs(text)))


class Summary(NamedTuple):
    """A mark that may have whiskers."""

    sort: Sort
    at: complex
    axis: complex  # the length of the value axis, and its direction; for a bar, that from its base to its end
    breadth: float
    hinges: tuple[complex, ...] = ()  # of a box, the lower first


def corners(box: Box) -> list[complex]:
    x0, y0, x1, y1 = box
    return [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)]


def ring(count: int, start: float = 0.0) -> Array:
    return np.asarray(np.exp(1j * (math.radians(start) + np.arange(count) * 2 * math.pi / count)))


_OUTLINES: dict[Marker, Array] = {
    "circle": ring(20),
    "square": ring(4, 45) * 1.3,
    "diamond": ring(4) * 1.15,
    "triangle": np.array([-1j, 1 + 1j, -1 + 1j]),
    "triangle_down": np.array([1j, 1 - 1j, -1 - 1j]),
    "triangle_left": np.array([-1, 1 + 1j, 1 - 1j]),
    "triangle_right": np.array([1, -1 + 1j, -1 - 1j]),
    "plus": np.array([0, 1, -1, 0, 1j, -1j]),
    "cross": np.array([0, 1, -1, 0, 1j, -1j]) * (0.9 + 0.9j),
    "star": ring(10, -90) * np.tile([1.2, 0.5], 5),
}


def _spokes(count: int, start: float) -> Array:
    return np.stack([ring(count, start), np.zeros(count)], axis=1).ravel()


# Forms that have no class of their own, and are named as the likest that has.
_VARIANTS: dict[Marker, tuple[Array, ...]] = {
    "circle": (ring(5, -90), ring(6, 30), np.r_[ring(20), 1, -1, 0, 1j, -1j, 0], np.r_[ring(20), 1, -1, 0]),
    "square": (np.r_[ring(4, 45), ring(4, 45)[[0, 2, 1, 3]]] * 1.3, np.array(corners((-1.2, -0.4, 1.2, 0.4)))),
    "diamond": (np.array([0.65, 1.15j, -0.65, -1.15j]),),
    "plus": (_spokes(3, 0), _spokes(3, 90), _spokes(3, 270), ring(2, 90), ring(2)),
    "cross": (_spokes(6, 30), _spokes(8, 0)),
    "triangle": (ring(3, -90) * 1.2,),
}


def _path(points: Points, closed: bool) -> skia.Path:
    return skia.Path().addPoly([skia.Point(z.real, z.imag) for z in np.asarray(points, complex).tolist()], closed)


def _colour(colour: Colour, alpha: float = 1.0) -> int:
    return int(skia.Color(*colour, round(255 * alpha)))


@cache
def _tile(hatch: str, weight: int) -> skia.Image:
    y, x = np.mgrid[:16, :16]
    inked = {
        "stripes": x < weight,
        "grid": (x < weight) | (y < weight),
        "dots": np.hypot(x - 7.5, y - 7.5) < 1 + weight * 0.7,
        "chequer": (x < 8) ^ (y < 8),
        "rings": np.abs(np.hypot(x - 7.5, y - 7.5) - 4.5) < 0.5 + weight / 4,
    }[hatch]
    return skia.Image.fromarray(np.repeat(inked[..., None] * np.uint8(255), 4, axis=2)).withDefaultMipmaps()


class Sheet:
    def __init__(self, size: tuple[int, int], matrix: Array, extent: complex, page: Colour, smooth: bool) -> None:
        """The figure is `extent` units large, and `matrix` takes it to a picture of `size`, which may show a part."""
        self._pixels = np.empty((size[1], size[0], 4), np.uint8)
        self._surface = skia.Surface(self._pixels, colorType=skia.kRGBA_8888_ColorType)
        self.canvas = self._surface.getCanvas()
        self.canvas.clear(_colour(page))
        self.canvas.setMatrix(skia.Matrix.MakeAll(*matrix.ravel().tolist(), 0, 0, 1))
        self.labels, self.extent, self.smooth = Labels(size, matrix), extent, smooth
        self.placed: list[tuple[complex, Symbol]] = []  # every marker in sight, keys too, by its place in pixels
        self.summaries: list[Summary] = []
        self.stems: dict[complex, list[complex]] = {}  # the far ends of the whiskers that start at each place
        self._height_scale = float(matrix[1, 1])
        self._taken = np.zeros((int(extent.imag) // CELL + 1, int(extent.real) // CELL + 1), bool)

    @property
    def pixels(self) -> Array:
        return np.ascontiguousarray(self._pixels[..., :3])

    def _cells(self, box: Box) -> Array:
        x0, y0, x1, y1 = (max(int(edge) // CELL, 0) for edge in box)
        return self._taken[y0 : y1 + 1, x0 : x1 + 1]

    def take(self, points: Points) -> None:
        """Note that the box round some points has ink, so that a legend or a note can keep clear of it."""
        xs, ys = [z.real for z in points], [z.imag for z in points]
        self._cells((min(xs), min(ys), max(xs), max(ys)))[:] = True

    def erase(self, outline: Sequence[complex]) -> None:
        """Forget what something opaque now covers. `outline` is a box's corners."""
        self.labels.erase(outline)
        low, high = self.labels.pixels([outline[0], outline[2]])

        def shows(at: complex) -> bool:
            return not (low.real < at.real < high.real and low.imag < at.imag < high.imag)

        self.placed = [(at, one) for at, one in self.placed if shows(at)]
        self.summaries = [
            one for one in self.summaries if all(map(shows, self.labels.pixels([one.at, *self.stems.get(one.at, ())])))
        ]

    def crowding(self, box: Box) -> int:
        return int(self._cells(box).sum())

    def _stroking(self, pen: Pen) -> skia.Paint:
        paint = skia.Paint(
            Color=_colour(pen.colour, pen.alpha), AntiAlias=self.smooth or pen.width < 1.2, StrokeWidth=pen.width
        )
        paint.setStyle(skia.Paint.kStroke_Style)
        paint.setStrokeMiter(2)
        if pen.dash[:1] == (0.1,) or (pen.rounded and not pen.dash):
            paint.setStrokeCap(skia.Paint.kRound_Cap)
            paint.setStrokeJoin(skia.Paint.kRound_Join)
        if pen.dash:
            paint.setPathEffect(skia.DashPathEffect.Make([length * max(pen.width, 1) for length in pen.dash], 0))
        return paint

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        self.canvas.save()
        self.canvas.clipRect(skia.Rect(*box))
        yield
        self.canvas.restore()

    def stroke(self, path: Points, pen: Pen, label: str = "", closed: bool = False) -> None:
        self.canvas.drawPath(_path(path, closed), self._stroking(pen))
        if label:
            self.labels.line(label, path, closed)

    def fill(self, outline: Points, brush: Brush, label: str = "") -> None:
        path = _path(outline, True)
        paint = skia.Paint(Color=_colour(brush.colour, brush.alpha), AntiAlias=self.smooth)
        if brush.fade_to:
            ends = [(z.real, z.imag) for z in (outline[0], outline[1 if brush.angle else -1])]
            paint.setShader(skia.GradientShader.MakeLinear(ends, [_colour(brush.colour), _colour(brush.fade_to)]))
        self.canvas.drawPath(path, paint)
        if brush.hatch:
            matrix = skia.Matrix.RotateDeg(brush.angle).preScale(brush.pitch / 16, brush.pitch / 16)
            sampling = skia.SamplingOptions(skia.FilterMode.kLinear, skia.MipmapMode.kNearest)
            repeat = skia.TileMode.kRepeat
            paint = skia.Paint(Shader=_tile(brush.hatch, brush.weight).makeShader(repeat, repeat, sampling, matrix))
            paint.setColorFilter(skia.ColorFilters.Blend(_colour(brush.hatch_colour), skia.BlendMode.kSrcIn))
            self.canvas.drawPath(path, paint)
        if label:
            self.labels.region(label, outline)

    def markers(self, centres: Points, symbol: Symbol, role: MarkerRole | None = "data") -> None:
        """With no role they are not labelled, as in a legend."""
        forms = (_OUTLINES[symbol.shape], *_VARIANTS.get(symbol.shape, ()))
        path = _path(forms[symbol.variant % len(forms)] * symbol.size / 2, True)
        paints = [self._stroking(symbol.pen)] if symbol.pen else []
        if symbol.brush:
            paints.insert(0, skia.Paint(Color=_colour(symbol.brush.colour, symbol.brush.alpha), AntiAlias=self.smooth))
        looks, sigma = symbol.attributes, min(max(symbol.size / 7, 1.45), 3.0)
        for centre in np.asarray(centres, complex).tolist():
            self.canvas.save()
            self.canvas.translate(centre.real, centre.imag)
            for paint in paints:
                self.canvas.drawPath(path, paint)
            self.canvas.restore()
            self.placed.append((complex(self.labels.pixels([centre])[0]), symbol))
            if role:
                self.take([centre])
                self.labels.peak("marker", centre, sigma)
                self.labels.describe([centre], marker_role=role, **looks)

    def write(self, text: str, at: complex, font: Font, role: TextRole, align: float = 0.5, angle: float = 0) -> None:
        """`at` is on the line's middle, a share `align` along it. `angle` is in degrees, clockwise."""
        width, way = font.width(text), cmath.rect(1, math.radians(angle))
        if not width:
            return
        start = at - align * width * way
        self.canvas.save()
        self.canvas.translate(start.real, start.imag)
        self.canvas.rotate(angle)
        paints = [self._stroking(Pen(font.halo, font.em / 5))] if font.halo else []
        for paint in (*paints, skia.Paint(Color=_colour(font.colour), AntiAlias=True)):
            x = 0.0
            for run, face, rise in font.runs(text):
                self.canvas.drawString(run, x, MIDDLE * font.em - rise, face, paint)
                x += face.measureText(run)
        self.canvas.restore()
        if set(text) == {"*"}:
            start -= 0.2j * font.em * way
        inset, half = min(TEXT_INSET * font.em, width / 2 - 1), max(TEXT_BAND * font.em - 0.5, 0.9)
        band = start + way * np.array(corners((inset + 0.5, -half, width - inset - 0.5, half)))
        self.labels.region("text", band)
        turn = min(TURNS, key=lambda one: abs(one - angle) if abs(angle) < 23 or one else 99)
        em = math.log(font.em * self._height_scale / USUAL_PX)
        self.labels.describe([*band, band[0]], text_role=role, turn=turn, em=em)
        self.take([start - 0.5j * font.em * way, start + (width + 0.5j * font.em) * way])
