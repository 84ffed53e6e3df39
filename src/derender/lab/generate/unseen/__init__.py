"""Figures of every kind by programs that drew nothing for any network to learn, worn as real pictures are."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from random import Random

from derender.lab.generate.samples import Sample
from derender.lab.generate.unseen import charts, drawings, graphs, tables
from derender.lab.generate.unseen.programs import Job, Maker
from derender.lab.generate.unseen.wear import WEARS, carried, worn

# Each kind's makers, and how many figures each makes in a round.
MAKERS: dict[str, tuple[dict[str, Maker], int]] = {
    "chart": (charts.MAKERS, 4),
    "graph": (graphs.MAKERS, 3),
    "table": (tables.MAKERS, 2),
    "geometry": (drawings.makers(drawings.geometry), 2),
    "shapes": (drawings.makers(drawings.shapes), 1),
    "grid": (drawings.makers(drawings.grid), 1),
    "maze": (drawings.makers(drawings.maze), 1),
    "chess": ({"chromium": drawings.chess}, 2),
}
# Colour is what these are made of, and a window's own parts are shapes like any others.
SPARED = {"shapes": ("grey", "screenshot"), "grid": ("grey",), "maze": ("grey",)}


def samples(kind: str, rounds: range, programs: Collection[str] = ()) -> Iterator[Sample]:
    """The wears take turns, and name the groups. With `programs`, only those draw."""
    makers, count = MAKERS[kind]
    wears = [wear for wear in WEARS if wear not in SPARED.get(kind, ())]
    for name, make in makers.items():
        seeds = range(rounds.start * count, rounds.stop * count) if name in (programs or makers) else range(0)
        if jobs := {seed: make(Random(f"{kind} {name} {seed}")) for seed in seeds}:
            yield from _drawn(f"{kind}-{name}", jobs, wears)


def _drawn(name: str, jobs: dict[int, Job], wears: list[str]) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory() as folder:
        images = next(iter(jobs.values())).program(list(jobs.values()), Path(folder))
        for (seed, job), image in zip(jobs.items(), images, strict=True):
            wear = wears[seed % len(wears)]
            picture, move = worn(image, wear, Random(f"{name} {seed}"))
            yield Sample(f"{name}-{seed}", wear, picture, carried(job.truth, move, job.outlines))
