"""PVD-160K: one object of one colour, as a picture, as the path that vtracer finds in it, and as PVD.

The mix is the paper's Table 4: 100 single shapes to 20 filled and 40 outlined compositions. One picture in ten has
specks along its edges, and one in ten is blurred. The trace has VDLM's settings, and then its incremental
decomposition: a path is kept if it changes the picture by a mean square of 0.0005. A picture that is not left as one
path is dropped.

We differ in three ways. The first path is always kept, so that a thin line is not lost. Blur and noise change only the
opacity. A vertex at which an outline turns by under 14° is not drawn, since no reader could find it.

`structure` is left out where other shapes would be as right: for grids and graphs, wide segments, and segments that end
in a fill.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from derender.kinds.shapes.compare import LabelledObject, Truth
from derender.kinds.shapes.formats.pvd import read_pvd
from derender.lab.generate.shapes import ALIASED_TOLERANCE_PX
from derender.lab.generate.vdlm.painting import coverage_of, png_of, with_blur, with_noise
from derender.lab.generate.vdlm.primitives import COMPOSED, GEOMETRIES, Primitive, composition, primitive
from derender.lab.synth.recipe import Attempt, Dropped, Preset, Recipe, Sample, Settings, seed_of
from derender.lab.synth.recipes.choices import among
from derender.vision.tracing import decompose, trace

# The paper's Table 4, in thousands.
MIX = {("single", type): 20 if type == "polygon" else 10 for type in GEOMETRIES}
MIX |= {(style, type): count for style, count in (("filled", 5), ("outlined", 10)) for type in COMPOSED}
BAR_PX = 7  # a segment this wide is a rectangle too
ROOMY_PX = 256  # a narrower picture has room only for the types that are composed
TYPES = tuple(GEOMETRIES)


class PvdSettings(Settings):
    noise: float = Field(default=0.1, ge=0, le=1, description="The share of pictures with specks along their edges.")
    blur: float = Field(default=0.1, ge=0, le=1, description="The share that is blurred.")
    compositions: bool = Field(default=True, description="Whether 3 in 8 are several shapes that overlap.")
    types: Annotated[tuple[str, ...], among(TYPES)] = Field(default=TYPES, description="Of the single shapes.")
    outlines: bool = Field(default=True, description="Whether half of the single closed shapes are outlined.")
    least_side: int = Field(default=ROOMY_PX, ge=128, description="The least width and height, in pixels.")
    most_side: int = Field(default=1024, ge=128, le=4096, description="The greatest width and height.")
    distinct: bool = Field(default=False, description="Whether shapes that came before in any colour are dropped.")

    @model_validator(mode="after")
    def _shapes_fit(self) -> Self:
        if self.least_side > self.most_side:
            raise ValueError(f"most_side is less than least_side, which is {self.least_side}")
        if self.least_side < ROOMY_PX and not set(self.types) <= set(COMPOSED):
            raise ValueError(f"with least_side under {ROOMY_PX}, choose types from {', '.join(COMPOSED)}")
        return self


class Pvd(Recipe[PvdSettings]):
    summary = "VDLM's PVD-160K: a shape or composition as picture, traced SVG and PVD."
    columns = ("svg", "pvd")
    settings = PvdSettings
    small = Preset(
        40_000,
        {"types": COMPOSED, "outlines": False, "compositions": False, "noise": 0, "blur": 0}
        | {"least_side": 128, "most_side": 128, "distinct": True, "validation": 0.005, "test": 0.015},
    )

    def make(self, attempt: Attempt, settings: PvdSettings) -> Sample | Dropped:
        rng = attempt.random()
        mix = {
            (style, type): count
            for (style, type), count in MIX.items()
            if (type in settings.types if style == "single" else settings.compositions)
        }
        ((style, type),) = rng.choices(list(mix), list(mix.values()))
        size = (
            rng.randint(settings.least_side, settings.most_side),
            rng.randint(settings.least_side, settings.most_side),
        )
        colour, group = [rng.randrange(256) for _ in range(3)], type if style == "single" else f"{style} composition"
        if style == "single":
            shapes = [primitive(type, size, colour, rng.random() < 0.5 or not settings.outlines, rng)]
        elif len(shapes := composition(type, size, colour, style == "filled", rng)) < 2:
            return Dropped("composition", "No shape fitted beside the first.", group)
        coverage = coverage_of(shapes, size, rng)
        noisy, blurred = rng.random() < settings.noise, rng.random() < settings.blur
        coverage = with_noise(coverage, rng) if noisy else coverage
        png = png_of(with_blur(coverage, rng) if blurred else coverage, colour)
        # In a clean picture a second path is no speck, but a part of the shape that its label would not match.
        traced = decompose(trace(png)) if noisy or blurred else trace(png)
        if len(traced.paths) != 1:
            return Dropped("one_path", f"It was traced as {len(traced.paths)} paths.", group)
        texts = {"svg": traced.svg(), "pvd": json.dumps(shapes if len(shapes) > 1 else shapes[0])}
        truth = _truth(shapes, style == "filled")
        marks = {"distinct": str(seed_of([shape | {"color": ()} for shape in shapes]))} if settings.distinct else {}
        return Sample(png, "shapes" if truth else None, truth, group=group, texts=texts, marks=marks)


def _truth(shapes: Sequence[Primitive], merged: bool) -> Truth | None:
    """None where other shapes would be as right: a network is also paths, and a segment may end anywhere in a fill."""
    segments = [shape for shape in shapes if shape["type"] == "line_segment"]
    if shapes[0]["type"] in ("grid", "line drawing") or any(merged or one["line_width"] >= BAR_PX for one in segments):
        return None
    # Each alone, since how they stand to each other is not labelled and costs more than the trace.
    drawn = (read_pvd(json.dumps(shape))[0].shapes[0] for shape in shapes)
    objects = tuple(LabelledObject(name=one.name, color=one.fill or one.stroke, box=one.box) for one in drawn)
    return Truth(objects=objects, tolerance_px=ALIASED_TOLERANCE_PX)


RECIPE = Pvd()
