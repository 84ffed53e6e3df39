"""Each producer sets the same plots among prose, with numbered captions, and writes `paper.pdf` in a folder."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any

from derender.lab.generate.documents.plots import TOP, Plot, prose
from derender.lab.generate.running import run, run_browser, run_office

PAPER = "paper.pdf"


def draw(plot: Plot, axes: Any) -> None:
    """On matplotlib's axes."""
    for k, (name, ys) in enumerate(plot.series.items()):
        if plot.sort == "bar":
            axes.bar([x + 0.4 * k - 0.2 for x in range(len(ys))], ys, 0.4, label=name)
            axes.set_xticks(range(len(ys)), plot.xs)
        elif plot.sort == "line":
            axes.plot(plot.xs, ys, marker="os"[k], label=name)
        else:
            axes.scatter(plot.xs, ys)
            axes.set_xlim(0, TOP)
    axes.set(ylim=(0, TOP), ylabel="Yield")
    if len(plot.series) > 1:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def by_matplotlib(plots: Sequence[Plot], folder: Path) -> Path:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    rng = Random(0)
    with PdfPages(folder / PAPER) as pages:
        for number, plot in enumerate(plots, 1):
            page = Figure(figsize=(8.27, 11.69))
            for top in (0.93, 0.33):
                page.text(0.1, top, textwrap.fill(prose(rng, 130), 92), va="top", size=10)
            draw(plot, page.add_axes((0.2, 0.47, 0.53, 0.27)))
            page.text(0.1, 0.42, textwrap.fill(f"Figure {number}: {plot.caption}", 92), va="top", size=10)
            pages.savefig(page)
    return folder / PAPER


def by_latex(plots: Sequence[Plot], folder: Path) -> Path:
    rng, body = Random(0), []
    for plot in plots:
        kinds = {"bar": "ybar, ybar legend, xtick=data, enlarge x limits=0.2, symbolic x coords={%s}", "line": "%.0s"}
        settings = kinds.get(plot.sort, f"only marks, xmin=0, xmax={TOP}%.0s") % ",".join(map(str, plot.xs))
        rows = (" ".join(f"({x},{y})" for x, y in zip(plot.xs, ys, strict=True)) for ys in plot.series.values())
        legend = rf"\legend{{{','.join(plot.series)}}}" if len(plot.series) > 1 else ""
        body += [
            prose(rng, 160),
            r"\begin{figure}[htb]\centering\begin{tikzpicture}\begin{axis}[width=6.2cm, height=5.5cm, ymin=0,",
            f"ymax={TOP}, ylabel=Yield, legend pos=outer north east, {settings}]",
            *(rf"\addplot coordinates {{{row}}};" for row in rows),
            rf"{legend}\end{{axis}}\end{{tikzpicture}}\caption{{{plot.caption}}}\end{{figure}}",
            prose(rng, 90) + "\n",
        ]
    return typeset(body, folder)


def typeset(body: Sequence[str], folder: Path) -> Path:
    opening = r"\documentclass[twocolumn]{article}\usepackage{pgfplots}\pgfplotsset{compat=1.16}\begin{document}"
    (folder / "paper.tex").write_text("\n".join([opening, *body, r"\end{document}"]))
    run("pdflatex", "-interaction=batchmode", "-no-shell-escape", "paper.tex", folder=folder)
    return folder / PAPER


def by_chromium(plots: Sequence[Plot], folder: Path) -> Path:
    import pygal

    rng, body = Random(0), []
    for number, plot in enumerate(plots, 1):
        settings = {"width": 560, "height": 340, "range": (0, TOP), "js": [], "explicit_size": True}
        settings |= {"show_legend": len(plot.series) > 1, "style": pygal.style.DefaultStyle(background="white")}
        if plot.sort == "scatter":
            chart = pygal.XY(stroke=False, show_x_guides=True, xrange=(0, TOP), dots_size=4, **settings)
        else:
            chart = (pygal.Bar if plot.sort == "bar" else pygal.Line)(**settings)
            chart.x_labels = [x if isinstance(x, str) else f"{x:g}" for x in plot.xs]
        for name, ys in plot.series.items():
            chart.add(name, list(zip(plot.xs, ys, strict=True)) if plot.sort == "scatter" else ys)
        caption = f"<figcaption>Figure {number}. {plot.caption}</figcaption>"
        drawing = chart.render(is_unicode=True, disable_xml_declaration=True)
        body.append(f"<p>{prose(rng, 150)}</p><figure style='break-inside:avoid'>{drawing}{caption}</figure>")
    (folder / "paper.html").write_text("<!doctype html><meta charset=utf-8>" + "".join(body))
    run_browser("--no-pdf-header-footer", f"--print-to-pdf={PAPER}", "paper.html", folder=folder)
    return folder / PAPER


def by_libreoffice(plots: Sequence[Plot], folder: Path) -> Path:
    """From a workbook with a sheet for each chart. The data is outside what is printed."""
    from xlsxwriter import Workbook

    rng = Random(0)
    with Workbook(folder / "paper.xlsx") as book:
        for number, plot in enumerate(plots, 1):
            sheet, last = book.add_worksheet(), len(plot.xs) - 1
            sheet.write_column(0, 0, textwrap.wrap(prose(rng, 130), 92))
            sheet.write_column(29, 0, textwrap.wrap(f"Figure {number}: {plot.caption}", 92))
            sheet.write_column(0, 20, plot.xs)
            sheet.print_area(0, 0, 36, 8)
            line = {"type": "scatter", "subtype": "straight_with_markers"}
            chart = book.add_chart({"bar": {"type": "column"}, "line": line}.get(plot.sort, {"type": "scatter"}))
            for column, (name, ys) in enumerate(plot.series.items(), 21):
                sheet.write_column(0, column, ys)
                cells = {"categories": [sheet.name, 0, 20, last, 20], "values": [sheet.name, 0, column, last, column]}
                chart.add_series(cells | {"name": name})
            chart.set_y_axis({"min": 0, "max": TOP})
            chart.set_legend({"none": len(plot.series) < 2})
            sheet.insert_chart(10, 0, chart, {"x_scale": 0.95, "y_scale": 1.25})
    run_office("paper.xlsx", folder=folder)
    return folder / PAPER


PRODUCERS: dict[str, Callable[[Sequence[Plot], Path], Path]] = {
    "matplotlib": by_matplotlib,
    "latex": by_latex,
    "chromium": by_chromium,
    "libreoffice": by_libreoffice,
}
