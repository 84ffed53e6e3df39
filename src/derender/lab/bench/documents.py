"""Measure the reading of documents and batches: `python -m derender.lab.bench.documents`.

It needs pdflatex with pgfplots, chromium and soffice.
"""

from __future__ import annotations

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from PIL import Image

from derender.lab.generate.documents.plots import make_plots, prose, worst_error
from derender.lab.generate.documents.producers import PRODUCERS, typeset
from derender.pipeline.api import read_all
from derender.pipeline.opening import open_figures
from derender.pipeline.reader import Options

FIGURES, SEED = 12, 500
EXACT = 1e-4  # of an axis
FILES = 1_000, 10_000


def accuracy(folder: Path) -> Iterator[str]:
    yield "| producer | figures found | checked | right to 0.01% | worst of those within 0.1% | CPU s a figure |"
    yield "|---|--:|--:|--:|--:|--:|"
    plots = make_plots(SEED, FIGURES)
    for name, produce in PRODUCERS.items():
        (folder / name).mkdir()
        paper = produce(plots, folder / name)
        start = time.process_time()
        readings = list(read_all(paper))
        seconds = (time.process_time() - start) / FIGURES
        pairs = [
            (p, r) for k, p in enumerate(plots, 1) for r in readings if r.caption.split()[1:2] in ([f"{k}:"], [f"{k}."])
        ]
        errors = [worst_error(*pair) for pair in pairs]
        counts = len(pairs), sum(r.status == "checked" for _, r in pairs), sum(e <= EXACT + 1e-12 for e in errors)
        worst = max((error for error in errors if error <= 10 * EXACT), default=math.nan)
        yield f"| {name} | {' | '.join(f'{count} of {FIGURES}' for count in counts)} | {worst:.3%} | {seconds:.2f} |"


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def empty_pages(folder: Path) -> str:
    import pypdfium2

    data = typeset([f"{prose(Random(k), 120)}\n" for k in range(300)], folder).read_bytes()
    ours = min(_cpu(lambda: list(open_figures(data, Options()))) for _ in range(3))
    theirs = min(_cpu(lambda: [page.render() for page in pypdfium2.PdfDocument(data)]) for _ in range(3))
    return f"A page without figures: {ours / theirs:.2f} times pdfium's render of it at 72 dpi."


def _command(*words: object) -> tuple[float, float]:
    """Seconds on the clock, and the most megabytes that any one of its processes held."""
    start = time.perf_counter()
    process = subprocess.Popen([Path(sys.executable).with_name("derender"), "read", *map(str, words)])
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def scaling(folder: Path) -> Iterator[str]:
    papers = [folder / name / "paper.pdf" for name in PRODUCERS]
    one, two = (_command(*papers, "-o", folder / "out.jsonl", "-j", jobs)[0] for jobs in (1, 2))
    yield f"Those PDFs: {one:.1f} s with one job, {two:.1f} s with two, which is {one / two:.2f} times as fast."
    for count in FILES:
        (many := folder / str(count)).mkdir()
        for k in range(count):
            picture = Image.new("RGB", (64, 48), "white")
            picture.paste("red", (8, 8, 20 + k % 30, 20 + k % 17))
            picture.save(many / f"{k}.png")
        seconds, megabytes = _command(many, "-o", folder / "out.jsonl", "-j", 2)
        yield f"{count} small pictures: {seconds:.0f} s, and at most {megabytes:.0f} MB in a process."


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        print(*accuracy(Path(name)), "", empty_pages(Path(name)), sep="\n", flush=True)
        print(*scaling(Path(name)), sep="\n")


if __name__ == "__main__":
    main()
