"""Seeded pictures of shapes with their labels, drawn by renderers that share no code with the reader.

The styles:

- `apart`: filled and outlined shapes of 17 names, and segments, that do not meet.
- `aliased`, `jpeg`, `blurred`, `speckled`, `dark`: the same without anti-aliasing, at quality 55 to 85, blurred by 0.4
  to 1 px, with grain and specks, on a dark background.
- `tiny`: objects from 4 px across, and lines from 0.5 px wide.
- `covered`, `cut_off`: fills under one another, or off the edge; 60% of each outline and 35% of each side is in sight.
- `merged_outlines`, `merged_fills`: overlapping shapes of one colour.
- `lines`: paths, arcs, curves, dashes, arrows, end dots and grids.
- `filled_and_outlined`: a fill with a stroke of another colour.
- `text`: words and numbers in six fonts at any angle, from 8 px high, in and among outlines.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import product
from random import Random

from derender.kinds.shapes.compare import LabelledObject, Truth
from derender.lab.generate.samples import Sample
from derender.lab.generate.shapes.layout import Item, Sheet
from derender.lab.generate.shapes.lettering import write
from derender.lab.generate.shapes.styles import RECIPES

__all__ = ["ALIASED_TOLERANCE_PX", "STYLES", "generate", "labels_of", "samples"]

STYLES = tuple(RECIPES)
# Without anti-aliasing a shape is drawn up to a pixel fatter, which moves a sharp corner several times as far.
ALIASED_TOLERANCE_PX = 4


def generate(seed: int, style: str) -> tuple[bytes, Truth]:
    """A PNG and what it shows. Needs the `synth` extra."""
    if style not in RECIPES:
        raise ValueError(f"no style {style!r}: choose from {', '.join(STYLES)}")
    recipe, rng = RECIPES[style], Random(f"{style} {seed}")
    sheet = Sheet(rng, (rng.randint(*recipe.sides), rng.randint(*recipe.sides)), rng.choice(recipe.backgrounds))
    recipe.arrange(sheet)
    image = recipe.renderers[seed % len(recipe.renderers)](sheet)
    texts = write(image, sheet) if recipe.lettered else ()
    png = io.BytesIO()
    (recipe.spoil(image, rng) if recipe.spoil else image).save(png, "PNG")
    truth = Truth(objects=labels_of(sheet), texts=texts)
    return png.getvalue(), truth.model_copy(update={"tolerance_px": ALIASED_TOLERANCE_PX}) if recipe.aliased else truth


def samples(seeds: range) -> Iterator[Sample]:
    for style, seed in product(STYLES, seeds):
        yield Sample(f"{style}-{seed}", style, *generate(seed, style))


def labels_of(sheet: Sheet) -> tuple[LabelledObject, ...]:
    return tuple(_label(item, sheet) for item in sheet.items)


def _label(item: Item, sheet: Sheet) -> LabelledObject:
    ink = item.inks[0]
    x0, y0, x1, y1 = (round(side, 3) for side in item.spine.bounds)
    # A line that fills no pixel could as well be a paler and wider one.
    faint = not ink.fill and ink.width < 1.5
    return LabelledObject(
        name=item.name,
        color=None if faint else ink.fill or ink.stroke,
        box=(x0, y0, x1, y1),
        visible=round(sheet.visible(item), 3),
        stroke=ink.stroke if ink.fill else None,
        dashed=bool(ink.dash),
    )
