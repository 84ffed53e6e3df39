"""What a renderer needs, whether it is here, and how to get it."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

NODE_VARIABLE, BROWSER_VARIABLE = "DERENDER_NODE_MODULES", "DERENDER_CHROMIUM"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_PYPI_NAMES = {"Bio": "biopython", "RNA": "ViennaRNA"}
_DEBIAN_NAMES = {
    "dot": "graphviz",
    "node": "nodejs npm",
    "gnuplot": "gnuplot-nox",
    "Rscript": "r-cran-ggplot2 r-cran-lattice",
    "pdflatex": "texlive-latex-recommended texlive-pictures",
    "soffice": "libreoffice-calc libreoffice-draw",
}
# The releases that the tests pass with.
NPM = {
    "@softwaretechnik/dbml-renderer": "1.0.31",
    "abcjs": "6.7.2",
    "bpmn-auto-layout": "1.3.0",
    "bpmn-js": "18.33.1",
    "bpmn-moddle": "10.3.1",
    "chart.js": "4.6.4",
    "echarts": "6.1.0",
    "mermaid": "11.17.2",
    "netlistsvg": "1.0.2",
    "plotly.js-dist-min": "4.3.1",
    "puppeteer-core": "24.43.1",
}


class Unavailable(ValueError):
    """Something is not installed, or will not start. It says nothing of the code."""


@dataclass(frozen=True)
class Needs:
    modules: tuple[str, ...] = ()  # Python's
    programs: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # npm's. They draw in a browser.

    def __or__(self, other: Needs) -> Needs:
        return Needs(self.modules + other.modules, self.programs + other.programs, self.packages + other.packages)

    def commands(self) -> list[str]:
        """Those that install what is missing."""
        browsing = bool(self.packages)
        modules = [_PYPI_NAMES.get(name, name) for name in self.modules if not find_spec(name)]
        programs = [name for name in (*self.programs, *("node", "chromium") * browsing) if not program(name)]
        folder = node_modules()
        packages = [name for name in (*self.packages, *("puppeteer-core",) * browsing) if not (folder / name).is_dir()]
        wanted = {
            "pip install": modules,
            "apt install": [_DEBIAN_NAMES.get(name, name) for name in programs],
            f"npm install --ignore-scripts --prefix {folder.parent}": [f"{name}@{NPM[name]}" for name in packages],
        }
        return [" ".join([command, *dict.fromkeys(names)]) for command, names in wanted.items() if names]


def program(name: str) -> str | None:
    names = (name,) if name != "chromium" else (named,) if (named := os.environ.get(BROWSER_VARIABLE)) else BROWSERS
    return next((str(Path(found).absolute()) for found in map(shutil.which, names) if found), None)


def node_modules() -> Path:
    """Never the working folder's, which may be a stranger's."""
    return Path(os.environ.get(NODE_VARIABLE) or Path(sys.prefix, "node_modules")).absolute()


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        top = name.partition(".")[0]
        raise Unavailable(f"This language needs {top}: pip install {_PYPI_NAMES.get(top, top)}") from None
