"""Readings as one HTML page for a second reviewer: each panel under its overlay, beside its rows.

The page has no script and fetches nothing. Its first line is its head, and it leaves out the closing tags that HTML
does not need, so that the pages of several readings join as those of a table do.
"""

from __future__ import annotations

import base64
import io
from collections.abc import Callable, Iterable
from html import escape

import numpy as np
from PIL import Image

from derender.draw.compare import overlay
from derender.kinds.base import Review
from derender.kinds.registry import load_kind
from derender.pipeline.base import BaseReading
from derender.pipeline.coordinates import deskewed
from derender.pipeline.describe import printable, tell_doubt, title
from derender.pipeline.findings import figure_of
from derender.pipeline.frames import frame_of, framed
from derender.pipeline.opening import DECLINED
from derender.pipeline.outputs import to_png
from derender.scene.base import Array
from derender.sources.limits import InputError

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 1.5rem; color: #111827 }
section { border-top: 1px solid #9ca3af; padding: .5rem 0 1.5rem; overflow-wrap: anywhere }
h2 { font-size: 1.05rem } h2 span { padding: 0 .5em; border-radius: .3em; background: #fde68a }
h2 .checked { background: #bbf7d0 } .caption { color: #374151; max-width: 70rem }
.sides { display: flex; flex-wrap: wrap; gap: 1.5rem; align-items: flex-start }
figure { margin: 0; flex: 0 1 32rem } .rows { flex: 1 1 36rem; min-width: 0 }
.scroll { overflow: auto; max-height: 32rem } svg { display: block; width: 100%; max-height: 90vh }
label:has(input:not(:checked)) ~ svg .overlay { display: none }
.data { color: #c000c0 } .doubt { color: #dc2626 } .other { color: #008c5a }
line, circle { stroke: currentColor; fill: none; stroke-width: 1.5px; vector-effect: non-scaling-stroke }
text { fill: currentColor; stroke: white; stroke-width: .25em; paint-order: stroke; font-weight: 600 }
table { font-size: 13px; border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
td, th { padding: .15rem .4rem; border-bottom: 1px solid #e5e7eb; text-align: right }
td:nth-child(2), th:nth-child(2) { text-align: left } th { position: sticky; top: 0; background: white }
tr.doubt { background: #fee2e2; color: #7f1d1d } ul { padding-left: 1.2rem } pre { margin: 0 }
@media print { .scroll { max-height: none; overflow: visible } figure { break-inside: avoid } }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    f"<title>derender: figures to check</title><style>{' '.join(_STYLE.split())}</style><h1>Figures to check</h1>"
    "<p>Each number on a picture is a row of its table. Red is in doubt, and green is drawn beside the data.</p>"
)


def write_report(reading: BaseReading, picture: Callable[[], bytes] | None) -> str:
    """`picture` fetches the level picture as PNG. A figure that was not read is listed with the reason."""
    status = f'<span class="{reading.status}">{reading.status}</span>'
    status += ' <span class="checked">reviewed</span>' if reading.reviewed else ""
    caption = f'<p class="caption">{_text(reading.caption)}</p>' if reading.caption else ""
    problems = [f"{problem.code}: {problem.message}" for problem in reading.problems] + [tell_doubt(reading)]
    level, review, rows = deskewed(reading), None, ""
    if reading.kind:
        kind, figure = load_kind(reading.kind), figure_of(framed(level))
        review = kind.review(figure)
        rows = _table(review) if review else f"<pre>{escape(kind.describe(figure))}</pre>"
    shown = _picture(level, review, picture) if picture and reading.status != "failed" and all(reading.size) else ""
    rows = f'<div class="scroll">{rows}</div>{_list(review.notes if review else ())}{_list(problems, "doubt")}'
    sides = f'<div class="sides">{shown}<div class="rows">{rows}</div></div>'
    return f"{HEAD}\n<section><h2>{escape(title(reading))} {status}</h2>{caption}{sides}</section>"


def _text(words: str) -> str:
    return escape(printable(words))


def _list(items: Iterable[str], look: str = "notes") -> str:
    listed = "".join(f"<li>{_text(item)}</li>" for item in dict.fromkeys(items) if item)
    return f'<ul class="{look}">{listed}</ul>' if listed else ""


def _table(review: Review) -> str:
    lines = ["<tr>" + "".join(f"<th>{_text(name)}</th>" for name in review.header)]
    for row, doubted in zip(review.rows, review.doubted, strict=True):
        lines.append(('<tr class="doubt">' if doubted else "<tr>") + "".join(f"<td>{_text(cell)}</td>" for cell in row))
    return f"<table>{'</tr>'.join(lines)}</tr></table>"


def _picture(reading: BaseReading, review: Review | None, picture: Callable[[], bytes]) -> str:
    if not reading.kind and any(problem.code in DECLINED for problem in reading.problems):
        return ""
    x0, y0, x1, y1 = frame_of(reading)
    try:
        data = picture()
    except InputError as error:  # The rows must not drop out of the report with it.
        return f'<figure class="doubt">The picture cannot be shown. {_text(error.reason)}</figure>'
    pixels, part = np.asarray(Image.open(io.BytesIO(data)))[y0:y1, x0:x1], framed(reading)
    marks = review.marks if review else _image(overlay(pixels, part.scene, part.problems)) if reading.kind else ""
    switch = '<label><input type="checkbox" checked> Overlay</label>' if marks else ""
    drawing = f'{_image(pixels)}<g class="overlay">{marks}</g>'
    svg = f'<svg role="img" aria-label="The figure" viewBox="0 0 {x1 - x0} {y1 - y0}">{drawing}</svg>'
    return f"<figure>{switch}{svg}</figure>"


def _image(pixels: Array) -> str:
    data = base64.b64encode(to_png(pixels)).decode()
    return f'<image width="{pixels.shape[1]}" height="{pixels.shape[0]}" href="data:image/png;base64,{data}"/>'
