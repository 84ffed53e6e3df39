"""Figures of every kind by programs that drew nothing for any network to learn, degraded as real pictures are."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from random import Random

from derender.lab.degrade import CAPTURES, captured
from derender.lab.generate.samples import Sample
from derender.lab.generate.unseen import charts, drawings, graphs, tables
from derender.lab.generate.unseen.programs import Job, Maker
from derender.lab.generate.unseen.truth import carried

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
    """The captures take turns, and name the groups. With `programs`, only those draw."""
    makers, count = MAKERS[kind]
    captures = [capture for capture in CAPTURES if capture not in SPARED.get(kind, ())]
    for name, make in makers.items():
        seeds = range(rounds.start * count, rounds.stop * count) if name in (programs or makers) else range(0)
        if jobs := {seed: make(Random(f"{kind} {name} {seed}")) for seed in seeds}:
            yield from _drawn(f"{kind}-{name}", jobs, captures)


def _drawn(name: str, jobs: dict[int, Job], captures: list[str]) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory() as folder:
        images = next(iter(jobs.values())).program(list(jobs.values()), Path(folder))
        for (seed, job), image in zip(jobs.items(), images, strict=True):
            capture = captures[seed % len(captures)]
            picture, move = captured(image, capture, Random(f"{name} {seed}"))
            yield Sample(f"{name}-{seed}", capture, picture, carried(job.truth, move, job.outlines))
