"""Running each program once, for many figures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from random import Random

from PIL import Image, ImageChops, ImageOps

from derender.draw.outside.needs import node_modules
from derender.lab.generate.running import run, run_browser, run_office
from derender.scene.base import Array, Value

# The Makefile names Debian's packages of these. Where one is missing, each program takes its own default.
FONTS = ("Lato", "Open Sans", "Carlito", "Cantarell", "Linux Libertine O", "Comic Neue", "Fira Code", "EB Garamond")
SCRIPTS = {
    "Plotly": "plotly.js-dist-min/plotly.min.js",
    "echarts": "echarts/dist/echarts.min.js",
    "new Chart": "chart.js/dist/chart.umd.js",
    "mermaid": "mermaid/dist/mermaid.min.js",
}
SHOT_TOGETHER = 8


@dataclass(frozen=True)
class Job:
    program: Callable[[Sequence[Job], Path], Iterator[Image.Image]]
    source: str | bytes
    truth: Value
    size: tuple[int, int] = (0, 0)
    zoom: float = 0  # pixels to a point. With it, the picture is as large as its ink and a margin, and not `size`.
    outlines: tuple[Array, ...] = ()  # of the truth's objects, whose boxes must follow a tilt

    @property
    def text(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.decode()


Maker = Callable[[Random], Job]


def _trimmed(image: Image.Image) -> Image.Image:
    background = image.getpixel((1, 1))
    box = ImageChops.difference(image, Image.new("RGB", image.size, background)).getbbox()
    return ImageOps.expand(image.crop(box), 14, background)  # type: ignore[arg-type]


def _saved(jobs: Sequence[Job], folder: Path) -> Iterator[Image.Image]:
    return (Image.open(folder / f"{k}.png").convert("RGB") for k in range(len(jobs)))


def _page(path: Path, number: int, job: Job) -> Image.Image:
    from pypdfium2 import PdfDocument

    image: Image.Image = PdfDocument(path)[number].render(job.zoom or 1).to_pil().convert("RGB")
    return _trimmed(image) if job.zoom else image.crop((0, 0, *job.size))


def gnuplot(jobs: Sequence[Job], folder: Path) -> Iterator[Image.Image]:
    script = "".join(
        f"reset session\nset output\n{job.text.replace('@FILE', f'{k}.png')}\n" for k, job in enumerate(jobs)
    )
    (folder / "all.gp").write_text(script)
    run("gnuplot", "all.gp", folder=folder)
    return _saved(jobs, folder)


def r(jobs: Sequence[Job], folder: Path) -> Iterator[Image.Image]:
    script = "".join(f"{job.text.replace('@FILE', f'{k}.png')}\ndev.off()\n" for k, job in enumerate(jobs))
    (folder / "all.R").write_text(script, encoding="utf-8")
    run("Rscript", "--encoding=UTF-8", "all.R", folder=folder)
    return _saved(jobs, folder)


def graphviz(jobs: Sequence[Job], folder: Path) -> Iterator[Image.Image]:
    for k, job in enumerate(jobs):
        (folder / str(k)).write_text(job.text)
    run("dot", "-Tpng", "-O", *map(str, range(len(jobs))), folder=folder)
    return _saved(jobs, folder)


def latex(jobs: Sequence[Job], folder: Path) -> Iterator[Image.Image]:
    """Each source is a box. One with no zoom has its corner at the page's, and a point for a pixel."""
    opening = (
        r"\documentclass{article}\usepackage{pgfplots,booktabs}\pgfplotsset{compat=1.16}"
        r"\usetikzlibrary{arrows.meta,shapes}\hoffset=-1in\voffset=-1in\begin{document}"
        r"\pdfpagewidth=1000bp\pdfpageheight=800bp"
    )
    pages = [
        rf"\shipout\vbox{{\kern{9 * bool(job.zoom)}bp\hbox{{\kern{9 * bool(job.zoom)}bp{job.text}}}}}" for job in jobs
    ]
    (folder / "all.tex").write_text("\n".join([opening, *pages, r"\end{document}"]))
    run("pdflatex", "-interaction=batchmode", "-no-shell-escape", "all.tex", folder=folder)
    return (_page(folder / "all.pdf", k, job) for k, job in enumerate(jobs))


def office(jobs: Sequence[Job], folder: Path) -> Iterator[Image.Image]:
    """Each source is a workbook's bytes, or the text of a flat drawing."""
    names = [f"{k}.{'fodg' if isinstance(job.source, str) else 'xlsx'}" for k, job in enumerate(jobs)]
    for name, job in zip(names, jobs, strict=True):
        (folder / name).write_bytes(job.source.encode() if isinstance(job.source, str) else job.source)
    run_office(*names, folder=folder)
    return (_page(folder / f"{k}.pdf", 0, job) for k, job in enumerate(jobs))


def browser(jobs: Sequence[Job], folder: Path) -> Iterator[Image.Image]:
    """Each source is a page's body, and gets the library that it names."""
    width, height = (max(job.size[axis] for job in jobs) for axis in (0, 1))
    for start in range(0, len(jobs), SHOT_TOGETHER):
        batch, frames = jobs[start : start + SHOT_TOGETHER], ""
        for job in batch:
            files = [node_modules() / file for word, file in SCRIPTS.items() if word in job.text]
            scripts = "".join(f'<script src="{file.as_uri()}"></script>' for file in files)
            page = escape(f'<!doctype html>{scripts}<body style="margin:0">{job.text}')
            frames += f'<iframe style="display:block;border:0" width={width} height={height} srcdoc="{page}"></iframe>'
        (folder / "all.html").write_text(f'<!doctype html><meta charset=utf-8><body style="margin:0">{frames}', "utf-8")
        window = f"--window-size={max(width, 600)},{len(batch) * height + 200}"
        run_browser(
            window, "--hide-scrollbars", "--virtual-time-budget=9000", "--screenshot=all.png", "all.html", folder=folder
        )
        shot = Image.open(folder / "all.png").convert("RGB")
        for k, job in enumerate(batch):
            image = shot.crop((0, k * height, job.size[0], k * height + job.size[1]))
            yield _trimmed(image) if job.zoom else image
