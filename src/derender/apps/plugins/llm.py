"""A plug-in for the `llm` command: the fragment loader `derender:PATH`, and the toolbox `Derender`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import llm


@llm.hookimpl
def register_fragment_loaders(register: Callable[..., None]) -> None:
    register("derender", load_figures)


@llm.hookimpl
def register_tools(register: Callable[..., None]) -> None:
    register(Derender)


def load_figures(path: str) -> list[llm.Fragment]:
    """The figures in a picture or a document, as text: derender:figure.png, or derender:paper.pdf#2-4 for pages."""
    import derender
    from derender.apps.mcp.tools import marked
    from derender.pipeline.describe import title

    name, _, pages = path.rpartition("#") if "#" in path and not Path(path).exists() else (path, "", "")
    readings = list(derender.read_all(name, pages=pages or None))
    if not any(reading.kind for reading in readings):
        raise ValueError(f"{name}: {readings[0].problems[0].message}")
    return [llm.Fragment(marked(str(reading)), f"derender:{title(reading)}") for reading in readings if reading.kind]


class Derender(llm.Toolbox):
    """Reads figures exactly. It opens only files in `folder`."""

    def __init__(self, folder: str = ".") -> None:
        from derender.apps.mcp.folders import Folders
        from derender.apps.mcp.tools import Desk

        self._desk = Desk(Folders([Path(folder)]))

    def _call(self, name: str, **arguments: Any) -> str:
        return self._desk.call(name, arguments).text

    def read(self, path: str, page: int = 1, figure: int = 0, panel: str = "") -> str:
        """Read a chart or a diagram in a picture or a document: its data, and whether it passed its checks.

        `figure` is its number on the page, from 1, and `panel` a panel's letter. By default each is the first.
        """
        return self._call("read", path=path, page=page, figure=figure or None, panel=panel)

    def query(self, path: str, sql: str, page: int = 1, figure: int = 0, panel: str = "") -> str:
        """Run one SQLite SELECT on the tables of a figure, which `read` lists."""
        return self._call("query", path=path, sql=sql, page=page, figure=figure or None, panel=panel)

    def check(self, path: str, claim: str, page: int = 1, figure: int = 0, panel: str = "") -> str:
        """Say whether a table (CSV or Markdown) or a diagram's code is what a figure shows."""
        return self._call("check", path=path, claim=claim, page=page, figure=figure or None, panel=panel)
