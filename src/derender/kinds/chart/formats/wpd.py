"""A WebPlotDigitizer 4 project: a tar of the picture, its calibrated axes and its points.

WebPlotDigitizer works values out again from pixels, so each point is put where its value lies on the axes.
"""

from __future__ import annotations

import io
import json
import tarfile
from bisect import bisect
from datetime import timedelta
from typing import Any

from derender.kinds.base import Figure
from derender.kinds.chart.formats.tables import EXTRAS, digits, series_names, show
from derender.kinds.chart.structure import EPOCH, Axis, Chart, Datum, Series
from derender.scene.base import Point
from derender.scene.words import distinct

Record = dict[str, Any]
Knots = tuple[tuple[float, float], ...]

FOLDER, PICTURE = "chart", "chart.png"
# The format cannot say that a name is plain text, so the signs of markup become their full-width twins.
_NO_MARKUP = str.maketrans('<>&"', "＜＞＆＂")


def write_project(figure: Figure[Chart]) -> bytes:
    if figure.structure.type == "gantt":
        raise ValueError("WebPlotDigitizer has no axes for a Gantt chart. Write it as csv or mermaid.")
    if figure.structure.type in ("floating", "heatmap"):
        raise ValueError("WebPlotDigitizer has no axes for floating bars or a heat map. Write it as csv.")
    if figure.export.picture is None:
        raise ValueError("A WebPlotDigitizer project needs the picture.")
    files = {
        "info.json": json.dumps({"version": [4, 0], "json": "wpd.json", "images": [PICTURE]}).encode(),
        "wpd.json": json.dumps(project(figure.structure)).encode(),
        PICTURE: figure.export.picture(),
    }
    data, folder = io.BytesIO(), tarfile.TarInfo(FOLDER)
    folder.type, folder.mode = tarfile.DIRTYPE, 0o755
    with tarfile.open(fileobj=data, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        tar.addfile(folder)
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{FOLDER}/{name}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def project(chart: Chart) -> Record:
    """Its axes have two points each, so a broken axis becomes one for each piece, and a series one dataset for each."""
    axes: list[Record] = []
    datasets: list[Record] = []
    for name, one in zip(series_names(chart), chart.series, strict=True):
        x, y = chart.axis(one.x_axis), chart.axis(one.y_axis)
        pieces: dict[tuple[Knots, Knots], list[Datum]] = {}
        for point in one.points:
            pieces.setdefault((_piece(x, point), _piece(y, point)), []).append(point)
        for (across, up), points in pieces.items():
            calibrated = _axes(chart, x, y, across, up)
            axes += [calibrated] * (calibrated not in axes)
            straight = [
                axis and axis.model_copy(update={"calibration": knots}) for axis, knots in ((x, across), (y, up))
            ]
            dataset = _dataset(one, points, straight[0], straight[1], labelled=calibrated["type"] != "XYAxes")
            datasets.append(
                {"name": _text(name) + " (top of stack)" * one.stacked, "axesName": axes.index(calibrated)} | dataset
            )
    axes_names = distinct(record["type"].removesuffix("Axes") for record in axes)
    for dataset, name in zip(datasets, distinct(dataset["name"] for dataset in datasets), strict=True):
        dataset |= {"name": name, "axesName": axes_names[dataset["axesName"]]}
    named = [{"name": name} | record for name, record in zip(axes_names, axes, strict=True)]
    return {"version": [4, 2], "axesColl": named, "datasetColl": datasets, "measurementColl": []}


def _text(words: str) -> str:
    """Names and labels go on into its CSV export, so a formula is defused here too."""
    words = words.translate(_NO_MARKUP)
    return "'" + words if words.lstrip().startswith(("=", "+", "-", "@")) else words


def _piece(axis: Axis | None, point: Datum) -> Knots:
    if axis is None or not axis.calibration:
        return ()
    index = bisect([pixel for pixel, _ in axis.calibration], point.at[0 if axis.horizontal else 1])
    index = min(max(index, 1), len(axis.calibration) - 1)
    return axis.calibration[index - 1 : index + 1]


def _axes(chart: Chart, x: Axis | None, y: Axis | None, across: Knots, up: Knots) -> Record:
    if y is None or not up:
        return {"type": "ImageAxes"}

    def ends(axis: Axis, knots: Knots, key: str) -> list[Record]:
        if axis.scale == "date" and abs(knots[0][1] - knots[1][1]) > 2:  # Whole days, which every version parses.
            straight = axis.model_copy(update={"calibration": knots})
            knots = tuple((straight.pixel_of(round(days)), round(days)) for _, days in knots)
        places = [(at, chart.frame[3]) if axis.horizontal else (chart.frame[0], at) for at, _ in knots]
        values = [_value(axis, value) for _, value in knots]
        return [
            {"px": px, "py": py, "dx": values[0], "dy": values[0], "dz": None} | {key: value}
            for (px, py), value in zip(places, values, strict=True)
        ]

    if x is None or not across:
        return {
            "type": "BarAxes",
            "isLog": y.scale == "log",
            "isRotated": False,
            "calibrationPoints": ends(y, up, "dy"),
        }
    logs = {"isLogX": x.scale == "log", "isLogY": y.scale == "log", "noRotation": False}
    return {"type": "XYAxes", **logs, "calibrationPoints": ends(x, across, "dx") + ends(y, up, "dy")}


def _value(axis: Axis, value: float) -> str:
    if axis.scale != "date":
        return digits(value)
    return (EPOCH + timedelta(days=value)).strftime("%Y/%m/%d %H:%M:%S" if value % 1 else "%Y/%m/%d")


def _dataset(series: Series, points: list[Datum], x: Axis | None, y: Axis | None, labelled: bool) -> Record:
    groups = [key for key in EXTRAS if any(getattr(point, key) is not None for point in points)]
    own = series.stacked or y is None  # Their values cannot be had from one pixel.
    data = []
    for index, point in enumerate(points):
        centre = _slid(_slid(point.at, x, point.x), y, None if series.stacked else point.y)
        metadata = {"label": _text(show(point.x))} if labelled else {}
        metadata |= {"own": show(point.y)} if own else {}
        for group, key in enumerate(["", *groups]):
            if key and getattr(point, key) is None:
                continue
            px, py = _slid(centre, x if key.startswith("x_") else y, getattr(point, key)) if key else centre
            record: Record = {"x": px, "y": py} | ({"metadata": metadata} if metadata else {})
            data.append(record | ({"tuple": index, "group": group} if groups else {}))
    keys = ["label"] * labelled + ["own"] * own
    dataset = {"colorRGB": [*series.style.color, 255], "metadataKeys": keys, "data": data}
    return dataset | ({"groupNames": ["value", *groups]} if groups else {})


def _slid(at: Point, axis: Axis | None, value: float | str | None) -> Point:
    if axis is None or value is None or not axis.calibration or (axis.scale == "log" and not axis.holds(float(value))):
        return at
    return (axis.pixel_of(value, at), at[1]) if axis.horizontal else (at[0], axis.pixel_of(value, at))
