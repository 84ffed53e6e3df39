"""Write the cases for `derender bench`: `python -m derender.lab.generate.unseen FOLDER [ROUNDS [FIRST_ROUND]]`."""

from __future__ import annotations

import argparse
from pathlib import Path

from derender.draw.outside.needs import Needs
from derender.lab.generate.samples import add_cases
from derender.lab.generate.unseen import MAKERS, samples

NEEDS = Needs(
    ("xlsxwriter", "chess"),
    ("gnuplot", "Rscript", "pdflatex", "soffice", "dot"),
    ("plotly.js-dist-min", "echarts", "chart.js", "mermaid"),
)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Write figures by other people's programs, and their cases.jsonl.")
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    parser.add_argument("rounds", type=int, nargs="?", default=6, help="each has 71 figures")
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first round")
    options = parser.parse_args(words)
    if options.folder.exists():
        parser.error(f"{options.folder} exists already")
    if commands := NEEDS.commands():
        parser.error("some programs are missing: " + "; ".join(commands))
    rounds = range(options.first, options.first + options.rounds)
    options.folder.mkdir(parents=True)
    for kind in MAKERS:
        add_cases(options.folder, kind, samples(kind, rounds))


if __name__ == "__main__":
    main()
