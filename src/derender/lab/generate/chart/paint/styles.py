"""The look of a figure, and of each of its series."""

from __future__ import annotations

import colorsys
import math
from dataclasses import dataclass, replace
from random import Random
from typing import get_args

from derender.kinds.chart.structure import Marker
from derender.lab.generate.chart.looks import PALETTES
from derender.lab.generate.chart.paint.fonts import pick_family
from derender.lab.generate.chart.paint.sheet import HATCHES, Brush, Font, Pen, Symbol
from derender.scene.base import Colour

DASHES = ((4.0, 2.0), (1.0, 1.6), (6.0, 2.0, 1.0, 2.0), (3.0, 3.0), (7.0, 3.5), (1.0, 3.0), (0.1, 2.2))
SHAPE_WEIGHTS = (30, 18, 10, 8, 4, 1.5, 1.5, 8, 4, 2)


def log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def mix(a: Colour, b: Colour, share: float) -> Colour:
    red, green, blue = (round(one + share * (other - one)) for one, other in zip(a, b, strict=True))
    return red, green, blue


def any_colour(rng: Random, least_value: float = 0.3) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.35, 1), rng.uniform(least_value, 1))
    return round(255 * red), round(255 * green), round(255 * blue)


@dataclass(frozen=True)
class Theme:
    """`web` is the look of news and dashboards: small grey print, pale grid lines, flat colours and no frame."""

    web: bool
    page: Colour
    panel: Colour
    ink: Colour
    font: Font
    rule: float  # the width of axes

    @property
    def em(self) -> float:
        return self.font.em


def pick_theme(rng: Random, em: float, web: bool) -> Theme:
    white: Colour = (255, 255, 255)
    page, ink = white, mix((0, 0, 0), white, rng.uniform(0.15, 0.62) if web else rng.choice((0, 0, 0, 0.12, 0.3)))
    sort = rng.random()
    if sort < 0.05:
        page, ink = mix((0, 0, 0), any_colour(rng), rng.choice((0, 0.15, 0.25))), mix(white, (0, 0, 0), sort * 5)
    elif sort < 0.15:
        page = mix(white, rng.choice(((0, 0, 0), any_colour(rng))), rng.uniform(0.03, 0.3))
    panel = page
    if rng.random() < 0.13:
        panel = mix(page, rng.choice((ink, ink, any_colour(rng))), rng.uniform(0.04, 0.14))
    elif 0.05 < sort < 0.13:
        panel = white
    font = Font(pick_family(rng), em, ink, bold=rng.random() < (0.04 if web else 0.2), italic=rng.random() < 0.04)
    font = replace(font, hinted=rng.random() < (0.5 if web else 0.15))
    return Theme(web, page, panel, ink, font, max(0.3, em * log_uniform(rng, 0.03, 0.1 if web else 0.19)))


@dataclass(frozen=True)
class Look:
    """One series, as whichever mark it is drawn with."""

    colour: Colour
    brush: Brush
    outline: Pen | None
    pen: Pen
    symbol: Symbol
    whisker: Pen


def _colours(rng: Random, theme: Theme, count: int, scheme: str) -> list[Colour]:
    if scheme == "black":
        return [theme.ink] * count
    if scheme in ("greys", "shades"):
        base = theme.ink if scheme == "greys" else mix(any_colour(rng), (0, 0, 0), 0.25)
        shares = [0.8 * (k + rng.uniform(0, 0.5)) / max(count - 0.5, 1) for k in range(count)]
        shares = [rng.uniform(0, 0.7)] if count == 1 else rng.choice((shares, shares[::-1], rng.sample(shares, count)))
        return [mix(base, theme.page, share) for share in shares]
    if scheme == "any":
        return [any_colour(rng) if rng.random() < 0.85 else mix(theme.ink, (0, 15, 40), 0.5) for _ in range(count)]
    palette = [bytes.fromhex(one) for one in rng.choice(PALETTES).split()]
    first = rng.choice((0, 0, rng.randrange(7)))
    return [(r, g, b) for r, g, b in (palette[(first + k) % len(palette)] for k in range(count))]


def pick_looks(rng: Random, theme: Theme, count: int, filled: bool) -> list[Look]:
    """`filled` marks are bars, boxes and areas, which black alone cannot tell apart."""
    weights = (0, 0.5, 3, 5, 3) if theme.web else (1.5, 3, 0.7, 3, 2) if filled else (4, 1.2, 0.3, 3, 2.5)
    scheme = rng.choices(("black", "greys", "shades", "any", "palette"), weights)[0]
    colours, plain = _colours(rng, theme, count, scheme), scheme in ("black", "greys")
    hatched = not theme.web and rng.random() < {"black": 0.85, "greys": 0.3}.get(scheme, 0.22)
    outlined = (hatched and rng.random() < 0.75) or rng.random() < (0.05 if theme.web else 0.7 if plain else 0.45)
    own_edge, own_whisker = rng.random() < 0.3, rng.random() < (0.25 if filled else 0.7)
    width = max(0.45, theme.em * log_uniform(rng, 0.05, 0.38))
    thin = max(0.3, theme.rule * rng.uniform(0.5, 1.25))
    rounded = rng.random() < 0.5
    dashed = rng.random() < (0.65 if scheme == "black" else 0.15)
    looks = []
    for index, (colour, symbol) in enumerate(zip(colours, _symbols(rng, theme, colours, plain), strict=True)):
        brush = Brush(colour)
        if outlined and rng.random() < (0.6 if scheme == "black" else 0.25 if plain else 0.1):
            brush = Brush(theme.page)
        elif outlined and own_edge:
            brush = Brush(mix(colour, theme.page, 0.5))
        if hatched and rng.random() < 0.75:
            brush = _hatch(rng, theme, brush)
        elif rng.random() < 0.03:
            brush = replace(brush, fade_to=mix(colour, theme.page, 0.6), angle=rng.choice((0, 1)))
        outline = Pen(colour if own_edge else theme.ink, thin) if outlined else None
        pen = Pen(
            colour, width, rng.choice(DASHES) if dashed and (index or rng.random() < 0.2) else (), rounded=rounded
        )
        looks.append(Look(colour, brush, outline, pen, symbol, Pen(colour if own_whisker else theme.ink, thin)))
    return looks


def _hatch(rng: Random, theme: Theme, brush: Brush) -> Brush:
    dark = abs(sum(brush.colour) - sum(theme.ink)) < 150
    return replace(
        brush,
        hatch=rng.choices(HATCHES, (7, 3, 3, 0.5, 0.8))[0],
        hatch_colour=theme.page if dark else mix(theme.ink, brush.colour, rng.choice((0, 0, 0, 0.5, 0.7))),
        pitch=log_uniform(rng, 2, theme.em * 2),
        angle=rng.choice((45, 45, -45, -45, 0, 0, 90, 90)),
        weight=rng.choice((1, 1, 2, 2, 3, 4, 5, 6, 7)),
    )


def _symbols(rng: Random, theme: Theme, colours: list[Colour], plain: bool) -> list[Symbol]:
    size = min(max(theme.em * rng.lognormvariate(-0.48, 0.47), 1.8), 26)
    shapes: list[Marker] = rng.choices(get_args(Marker), SHAPE_WEIGHTS, k=len(colours))
    if not plain and rng.random() < 0.55:
        shapes = shapes[:1] * len(colours)
    edged, alpha = rng.random() < 0.25, rng.choice((1, 1, 1, 1, 1, 0.7, 0.5))
    hollows = rng.choice((0, 0.5, 0.5, 0.5, 1) if plain else (0, 0, 0, 0.4, 1))
    edge = max(0.4, size * log_uniform(rng, 0.06, 0.24))
    symbols = []
    for colour, shape in zip(colours, shapes, strict=True):
        if not plain and rng.random() < 0.1:
            colour = mix(colour, theme.panel, rng.uniform(0.3, 0.7))
        if shape in ("plus", "cross"):
            symbols.append(
                Symbol(
                    shape,
                    min(max(size * rng.uniform(1.1, 2.4), 4), 26),
                    None,
                    Pen(colour, edge * rng.choice((0.7, 1, 1.7))),
                )
            )
        elif size > 3.5 and rng.random() < hollows:
            symbols.append(Symbol(shape, size, rng.choice((None, Brush(theme.panel))), Pen(colour, edge), hollow=True))
        elif edged and size > 3.5:
            brush = Brush(mix(colour, theme.page, rng.choice((0, 0, 0.5, 0.8))), alpha)
            symbols.append(Symbol(shape, size, brush, Pen(rng.choice((theme.ink,) * 3 + (theme.page,)), edge * 0.7)))
        else:
            symbols.append(Symbol(shape, size, Brush(colour, alpha), None))
    return [
        replace(one, variant=rng.randint(1, 5)) if rng.random() < (0.5 if one.shape == "plus" else 0.12) else one
        for one in symbols
    ]
