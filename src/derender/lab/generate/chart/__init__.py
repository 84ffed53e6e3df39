"""Seeded pictures of charts with their true values, drawn by renderers that share no code with the reader."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from random import Random

from derender.kinds.chart.truth import Truth
from derender.lab.generate.chart import by_matplotlib, by_pygal, by_vega
from derender.lab.generate.chart.data import make_plan
from derender.lab.generate.chart.features import FEATURES, RENDERERS, TYPES, choose
from derender.lab.generate.chart.gantt import generate_gantt
from derender.lab.generate.chart.page import furnish, save
from derender.lab.generate.samples import Sample

__all__ = ["FEATURES", "RENDERERS", "TYPES", "generate", "generate_gantt", "samples"]

_DRAW = {"matplotlib": by_matplotlib.draw, "vega": by_vega.draw, "pygal": by_pygal.draw}
MOST_STRETCH = 4
GANTT_EVERY = 20  # seeds


def generate(
    seed: int,
    *,
    renderer: str | None = None,
    type: str | None = None,
    features: Collection[str] | None = None,
    values: bool = True,
    stretch: float = 1,
    jpeg: int | None = None,
) -> tuple[bytes, Truth]:
    """A picture and what it shows. Needs the `synth` extra.

    The seed picks whichever of `renderer`, `type` and `features` is not given. Given features are the only ones,
    but for those that they need, so `features=()` is the plainest chart. `Truth.tags` names the renderer, then the
    features. `values=False` gives the same chart without its printed values, and with its axis if they stood in
    for one. `stretch` multiplies its width over its height. It is a PNG, or a JPEG of the quality `jpeg`.
    """
    if not 1 / MOST_STRETCH <= stretch <= MOST_STRETCH:
        raise ValueError(f"stretch must lie between {1 / MOST_STRETCH} and {MOST_STRETCH}")
    if jpeg is not None and not 1 <= jpeg <= 100:
        raise ValueError("jpeg is a quality from 1 to 100")
    rng = Random(f"chart {seed}")
    renderer, sort, chosen = choose(rng, renderer, type, features)
    plan = make_plan(rng, sort, chosen)
    if not values:
        plan = replace(plan, features=chosen - {"printed", "no_axis"})
    image = _DRAW[renderer](plan)
    if plan.has("furniture"):
        image = furnish(image, plan.look, rng)
    return save(image, stretch, jpeg), plan.truth(renderer)


def samples(seeds: range) -> Iterator[Sample]:
    """A chart that prints its values comes a second time without them."""
    for seed in seeds:
        picture, truth = generate(seed)
        printed = "printed" in truth.tags
        yield Sample(f"chart-{seed}", "values printed" if printed else truth.type, picture, truth)
        if printed:
            yield Sample(f"chart-{seed}-bare", "values removed", *generate(seed, values=False))
        if seed % GANTT_EVERY == GANTT_EVERY - 1:
            yield Sample(f"gantt-{seed}", "gantt", *generate_gantt(seed))
