"""How the cost of reading grows, for every kind that has a generator: `python -m derender.lab.bench.speed [KIND...]`.

Each time is set beside another that was taken just before or after it. All are CPU time, on one thread.
"""

from __future__ import annotations

import argparse
import cmath
import io
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image

import derender
from derender.pipeline.process import THREAD_SETTINGS

PICTURES = 3  # of each kind
STARTS = 3
GROWTH = 10  # times the pixels, or the shapes
BASELINE = "import numpy, cv2, PIL.Image"
MEASURE = (
    "import json, sys; from derender.lab.bench.speed import cost_here; print(json.dumps(cost_here(*sys.argv[1:])))"
)
COLUMNS = (
    "kind",
    "cold start",
    "megapixels",
    "CPU s",
    "MB",
    "checked",
    "large: time",
    "large: MB",
    "large: same kind",
    "large: checked",
)


class Cost(NamedTuple):
    """Of reading some pictures of one kind, without being told the kind."""

    seconds: float  # a picture
    megabytes: float  # the peak of the whole process
    recognised: int  # pictures that were read as their kind
    checked: int  # of those


def cost_here(kind: str, warm_up: str, *paths: str) -> Cost:
    """Reading `warm_up` first keeps imports and the loading of networks out of the time."""
    list(derender.read_all(warm_up))
    start = time.process_time()
    found = [list(derender.read_all(path)) for path in paths]
    seconds = (time.process_time() - start) / len(paths)
    own = [readings[0] for readings in found if [reading.kind for reading in readings] == [kind]]
    return Cost(seconds, _peak_megabytes(), len(own), sum(reading.status == "checked" for reading in own))


def _peak_megabytes() -> float:
    # On Linux, getrusage counts the peak of the parent too.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _run(*command: str | Path) -> tuple[str, float]:
    """What the command prints, and its CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    settings = os.environ | dict.fromkeys(THREAD_SETTINGS, "1")
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=settings)
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def cost(kind: str, warm_up: Path, paths: Sequence[Path]) -> Cost:
    """In a process of its own, so that the peak of memory is these pictures' alone."""
    return Cost(*json.loads(_run(sys.executable, "-c", MEASURE, kind, warm_up, *paths)[0]))


def cold_start(path: Path, starts: int = STARTS) -> float:
    """The time of `derender read` on one picture, over that of importing its three main libraries."""
    command = Path(sys.executable).with_name("derender")
    return median(_run(command, "read", path)[1] / _run(sys.executable, "-c", BASELINE)[1] for _ in range(starts))


def write_pictures(kind: str, folder: Path, count: int = PICTURES) -> tuple[list[Path], list[Path]]:
    """The generator's first picture for each of `count` seeds, and each enlarged as a viewer would enlarge it."""
    from derender.lab.generate.samples import samples_of

    usual, large = ([folder / f"{kind}-{seed}-{size}.png" for seed in range(count)] for size in ("usual", "large"))
    for seed in range(count):
        picture = Image.open(io.BytesIO(next(samples_of(kind, range(seed, seed + 1))).picture))
        picture.save(usual[seed])
        width, height = (round(side * math.sqrt(GROWTH)) for side in picture.size)
        picture.convert("RGBA" if picture.has_transparency_data else "RGB").resize(
            (width, height), Image.Resampling.BICUBIC
        ).save(large[seed], compress_level=1)
    return usual, large


def row(kind: str, folder: Path, count: int = PICTURES, starts: int = STARTS) -> tuple[str, ...]:
    """The cells under `COLUMNS`."""
    usual_paths, large_paths = write_pictures(kind, folder, count)
    pixels = sum(math.prod(Image.open(io.BytesIO(path.read_bytes())).size) for path in usual_paths) / count
    usual, large = (cost(kind, usual_paths[0], paths) for paths in (usual_paths, large_paths))
    return (
        kind,
        f"{cold_start(usual_paths[0], starts):.1f} x",
        f"{pixels / 1e6:.2f}",
        f"{usual.seconds:.2f}",
        f"{usual.megabytes:.0f}",
        f"{usual.checked} of {count}",
        f"{large.seconds / usual.seconds:.1f} x",
        f"{large.megabytes:.0f}",
        f"{large.recognised} of {count}",
        f"{large.checked} of {count}",
    )


def drawing(count: int, side: int, reach: float) -> Image.Image:
    """Circles and regular polygons, filled or outlined, up to `reach` px from their places on a square lattice."""
    from derender.draw.render import render_svg

    rng, across = np.random.default_rng(0), math.ceil(math.sqrt(count))
    elements = []
    for index in range(count):
        centre = (complex(index % across, index // across) + 0.5 + 0.5j) * side / across
        radius, colour = reach * rng.uniform(0.6, 1), f"#{bytes(rng.integers(0, 200, 3).tolist()).hex()}"
        paint = (
            f'fill="{colour}"' if index % 2 else f'fill="none" stroke="{colour}" stroke-width="{max(2, reach / 12)}"'
        )
        if sides := (0, 3, 4, 5, 6)[index % 5]:
            corners = (centre + cmath.rect(radius, index + 2 * math.pi * k / sides) for k in range(sides))
            points = " ".join(f"{z.real},{z.imag}" for z in corners)
            elements.append(f'<polygon points="{points}" {paint}/>')
        else:
            elements.append(f'<circle cx="{centre.real}" cy="{centre.imag}" r="{radius}" {paint}/>')
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}">{"".join(elements)}</svg>'
    return Image.fromarray(render_svg(svg, (side, side)))


def crowds(folder: Path) -> list[str]:
    """What the smallest drawings cost, and the fullest."""
    small, few, many, vast = (folder / f"{name}.png" for name in ("small", "few", "many", "vast"))
    drawing(4, 256, 40).save(small)
    drawing(100, 2000, 19).save(few)
    drawing(100 * GROWTH, 2000, 19).save(many)
    drawing(100, 4000, 120).save(vast)
    usual, crowded = (cost("shapes", few, [path]).seconds for path in (few, many))
    return [
        f"cold start on four shapes: {cold_start(small, 7):.1f} x",
        f"time for ten times the shapes: {crowded / usual:.1f} x",
        f"peak memory for shapes on 16 megapixels: {cost('shapes', few, [vast]).megabytes:.0f} MB",
    ]


def main(words: list[str] | None = None) -> None:
    from derender.lab.generate.samples import generated_kinds

    parser = argparse.ArgumentParser(description="Time and memory at the usual size, and at ten times the pixels.")
    parser.add_argument("kinds", nargs="*", metavar="KIND", help="all that have a generator, if none is named")
    kinds = parser.parse_args(words).kinds or generated_kinds()
    if unknown := sorted(set(kinds) - set(generated_kinds())):
        parser.error(f"no generator for {', '.join(unknown)}: choose from {', '.join(generated_kinds())}")
    print(f"| {' | '.join(COLUMNS)} |\n|---|{'--:|' * (len(COLUMNS) - 1)}")
    with tempfile.TemporaryDirectory() as folder:
        for kind in kinds:
            print(f"| {' | '.join(row(kind, Path(folder)))} |", flush=True)
        if "shapes" in kinds:
            print("", *crowds(Path(folder)), sep="\n")


if __name__ == "__main__":
    main()
