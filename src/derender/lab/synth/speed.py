"""What PVD pairs cost beside vtracer, and the memory of a run: `python -m derender.lab.synth.speed [COUNT]`."""

from __future__ import annotations

import resource
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from derender.lab.synth.recipes.pvd import PvdSettings
from derender.lab.synth.run import Run
from derender.pipeline.batch import pool_for
from derender.vision.tracing import raw_trace


def main(count: int) -> None:
    run, tracing = Run("pvd", 0, PvdSettings()), 0.0
    with tempfile.TemporaryDirectory() as path, closing(pool_for(1, False, None, None)) as pool:
        start = time.process_time()
        with closing(run.open(Path(path), False)) as folder:
            for _ in run.fill(folder, count, pool):
                # Each picture is traced again at once, so that both times see the machine in the same state.
                png = next(Path(path).glob(f"train/*/pvd-0-{folder.kept - 1:07}.png")).read_bytes()
                before = time.process_time()
                raw_trace(png)
                tracing += time.process_time() - before
                if folder.kept in (count // 10, count):
                    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
                    print(f"peak memory after {folder.kept}: {peak} MB")
        ours = time.process_time() - start - tracing
    print(f"a pair, written to disk: {1000 * ours / count:.1f} ms, {ours / tracing:.2f} times vtracer's trace")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
