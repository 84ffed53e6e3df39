"""Each style of picture: what is put on the sheet, what draws it, and how it is then spoilt."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np
import shapely
from PIL import Image, ImageFilter

from derender.lab.degrade import recompressed
from derender.lab.generate.shapes.figures import CLOSED, LINES, SIMPLE, closed_figure, line_figure, sides
from derender.lab.generate.shapes.layout import Geometry, Item, Sheet
from derender.lab.generate.shapes.renderers import agg, pillow, resvg
from derender.scene.base import Colour

# To be told, a partly hidden shape shows this share of its outline, and this share of each of its sides.
OUTLINE_SHOWN, SIDE_SHOWN = 0.6, 0.35
# Crossing outlines may run within a few pixels of each other for only so much of their length.
OUTLINE_CROWDED = 0.25


def _mixed(sheet: Sheet, names: tuple[str, ...] = tuple(CLOSED)) -> None:
    rng = sheet.rng

    def make() -> Item:
        centre, reach, colour, width = sheet.spot(), rng.uniform(26, 70), sheet.colour(), rng.uniform(1.5, 5)
        if rng.random() < 0.15:
            return line_figure(rng, "segment", centre, reach * 1.3, colour, width)
        paint = {"fill": colour} if rng.random() < 0.55 else {"stroke": colour, "width": width}
        return closed_figure(rng, rng.choice([SIMPLE, names]), centre, reach, **paint)

    for _ in range(rng.randint(4, 8)):
        sheet.place(make, sheet.is_clear)


def _edged(sheet: Sheet) -> None:
    rng = sheet.rng

    def make() -> Item:
        fill = sheet.colour()
        paint = {"fill": fill, "stroke": sheet.colour(fill), "width": rng.uniform(2, 6)}
        return closed_figure(rng, rng.choice([SIMPLE, tuple(CLOSED)]), sheet.spot(), rng.uniform(34, 75), **paint)

    for _ in range(rng.randint(3, 7)):
        sheet.place(make, sheet.is_clear)


def _tiny(sheet: Sheet) -> None:
    """Objects from 4 px across, and lines from half a pixel wide."""
    rng = sheet.rng

    def make() -> Item:
        if rng.random() < 0.2:
            return line_figure(rng, "segment", sheet.spot(), rng.uniform(8, 25), sheet.colour(), rng.uniform(0.5, 1))
        name, least = rng.choice([("circle", 2), ("square", 2.9), ("triangle", 3.2)])
        return closed_figure(rng, [name], sheet.spot(), rng.uniform(least, 7), fill=sheet.colour())

    for _ in range(rng.randint(6, 12)):
        sheet.place(make, sheet.is_clear)


def _lines(sheet: Sheet) -> None:
    rng = sheet.rng

    def make(kind: str) -> Item:
        return line_figure(rng, kind, sheet.spot(), rng.uniform(45, 85), sheet.colour(), rng.uniform(1.5, 4))

    for kind in rng.sample(LINES, rng.randint(4, 7)):
        sheet.place(partial(make, kind), sheet.is_clear)


def _captioned(sheet: Sheet) -> None:
    rng = sheet.rng

    def make() -> Item:
        paint = {"stroke": sheet.colour(), "width": rng.uniform(1.5, 4)}
        return closed_figure(rng, SIMPLE, sheet.spot(), rng.uniform(45, 85), **paint)

    for _ in range(rng.randint(1, 3)):
        sheet.place(make, sheet.is_clear)


def _shows(item: Item, hidden: Geometry) -> bool:
    parts = sides(item)
    shown = shapely.length(shapely.difference(parts, hidden))
    return bool(
        shown.sum() >= OUTLINE_SHOWN * item.spine.length and (shown >= SIDE_SHOWN * shapely.length(parts)).all()
    )


def _paint_of(items: list[Item]) -> Geometry:
    return shapely.union_all([item.paint for item in items])


def _joins(sheet: Sheet, item: Item) -> bool:
    """Whether it is on the sheet, and meets what is there without coming within a hair of any of it."""
    if not (sheet.holds(item.hull) and sheet.items):
        return sheet.holds(item.hull)
    gaps = [item.paint.distance(other.paint) for other in sheet.items]
    return bool(min(gaps) == 0 and not any(0 < gap < 3 for gap in gaps))


def _covered(sheet: Sheet) -> None:
    rng = sheet.rng

    def make() -> Item:
        colour = sheet.colour(*(item.inks[0].fill for item in sheet.items if item.inks[0].fill))
        return closed_figure(rng, SIMPLE, sheet.spot(), rng.uniform(35, 85), fill=colour)

    def leaves_enough(item: Item) -> bool:
        items = [*sheet.items, item]
        over = [_paint_of(items[k + 1 :]) for k in range(len(sheet.items))]
        return all(
            _shows(under, hidden) and under.paint.difference(hidden).area >= OUTLINE_SHOWN * under.paint.area
            for under, hidden in zip(sheet.items, over, strict=True)
        )

    for _ in range(rng.randint(3, 6)):
        sheet.place(make, lambda item: _joins(sheet, item) and leaves_enough(item))


def _cut_off(sheet: Sheet) -> None:
    rng, beyond = sheet.rng, sheet.frame.buffer(200).difference(sheet.frame)

    def allowed(item: Item) -> bool:
        cut = 0.05 < item.paint.intersection(beyond).area / item.paint.area < 0.4
        return cut and _shows(item, beyond) and all(item.hull.distance(other.hull) > 6 for other in sheet.items)

    for _ in range(rng.randint(3, 5)):
        sheet.place(lambda: closed_figure(rng, SIMPLE, sheet.spot(), rng.uniform(35, 75), fill=sheet.colour()), allowed)


def _merged(sheet: Sheet, filled: bool) -> None:
    rng, colour, width = sheet.rng, sheet.colour(), sheet.rng.uniform(1.5, 5)

    def make() -> Item:
        if not filled and rng.random() < 0.2:
            return line_figure(rng, "segment", sheet.spot(), rng.uniform(60, 130), colour, width)
        paint = {"fill": colour} if filled else {"stroke": colour, "width": width}
        return closed_figure(rng, SIMPLE, sheet.spot(), rng.uniform(40, 100), **paint)

    def can_be_told(item: Item, others: Geometry) -> bool:
        if filled:
            return _shows(item, others)
        crowd = others.buffer(width + 1)
        uncrowded = item.spine.intersection(crowd).length <= OUTLINE_CROWDED * item.spine.length
        return uncrowded and _shows(item, crowd) and not item.spine.boundary.intersects(crowd)

    def allowed(item: Item) -> bool:
        items = [*sheet.items, item]
        return _joins(sheet, item) and all(can_be_told(a, _paint_of([b for b in items if b is not a])) for a in items)

    for _ in range(rng.randint(2, 4 if filled else 6)):
        sheet.place(make, allowed)


def _jpeg(image: Image.Image, rng: Random) -> Image.Image:
    return recompressed(image, rng.randint(55, 85))


def _blurred(image: Image.Image, rng: Random) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1)))


def _speckled(image: Image.Image, rng: Random) -> Image.Image:
    """Grain everywhere, and up to one pixel in 500 of any colour."""
    noise = np.random.default_rng(rng.getrandbits(32))
    pixels = np.asarray(image) + noise.normal(0, rng.uniform(2, 6), (image.height, image.width, 3))
    specks = noise.random(pixels.shape[:2]) < rng.uniform(0.0005, 0.002)
    pixels[specks] = noise.integers(0, 256, (specks.sum(), 3))
    return Image.fromarray(np.clip(np.rint(pixels), 0, 255).astype(np.uint8))


@dataclass(frozen=True)
class Recipe:
    arrange: Callable[[Sheet], None]
    renderers: tuple[Callable[[Sheet], Image.Image], ...] = (agg, resvg, pillow)  # taken in turn, by seed
    spoil: Callable[[Image.Image, Random], Image.Image] | None = None
    sides: tuple[int, int] = (360, 560)  # the least and most pixels, each way
    backgrounds: tuple[Colour, ...] = ((255, 255, 255), (255, 255, 255), (245, 241, 230), (226, 234, 244))
    aliased: bool = False
    lettered: bool = False


RECIPES = {
    "apart": Recipe(_mixed),
    "aliased": Recipe(_mixed, (partial(agg, smooth=False), partial(pillow, scale=1)), aliased=True),
    "jpeg": Recipe(_mixed, spoil=_jpeg),
    "blurred": Recipe(_mixed, spoil=_blurred),
    "speckled": Recipe(_mixed, spoil=_speckled),
    "tiny": Recipe(_tiny, (agg, resvg), sides=(96, 160)),
    "dark": Recipe(_mixed, backgrounds=((0, 0, 0), (30, 30, 36), (12, 30, 70))),
    "covered": Recipe(_covered),
    "cut_off": Recipe(_cut_off),
    "merged_outlines": Recipe(partial(_merged, filled=False)),
    "merged_fills": Recipe(partial(_merged, filled=True)),
    "lines": Recipe(_lines, (agg, resvg), sides=(480, 640)),
    "filled_and_outlined": Recipe(_edged),
    "text": Recipe(_captioned, lettered=True),
}
