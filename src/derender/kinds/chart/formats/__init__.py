"""A chart in each of its formats. A writer's module is imported when it is first called."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from derender.kinds.base import Figure, Format
from derender.kinds.chart.structure import Chart


def _writer(module: str, name: str) -> Callable[[Figure[Chart]], Any]:
    return lambda figure: getattr(import_module(f"{__name__}.{module}"), name)(figure)


describe: Callable[[Figure[Chart]], str] = _writer("text", "describe")
FORMATS = {
    "csv": Format(".csv", _writer("sheets", "write_wide"), resamples=True),
    "csv-long": Format(".long.csv", _writer("sheets", "write_long"), resamples=True, joins=True),
    "csv-km": Format(".km.csv", _writer("survival", "write_survival"), joins=True),
    "mermaid": Format(".mmd", _writer("mermaid", "write_mermaid")),
    "svg": Format(".svg", _writer("svg", "write_svg")),
    "vega-lite": Format(".vl.json", _writer("vegalite", "write_vega_lite")),
    "wpd": Format(".tar", _writer("wpd", "write_project"), binary=True, deskewed=True),
}
