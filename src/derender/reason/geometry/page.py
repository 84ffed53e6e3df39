"""A proof as one web page: each step beside the figure, with its elements lit."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise

from derender.kinds.geometry.structure import Geometry
from derender.reason.geometry.coordinates import BY_COORDINATES, COORDINATES
from derender.reason.geometry.layout import Layout
from derender.reason.geometry.solution import TOKEN, ProofStep, Solution
from derender.reason.geometry.theorems import THEOREMS

Stretches = tuple[tuple[str, str], ...]
STYLE = """
:root { color-scheme: light dark; --lit: #d9480f; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }
ol { list-style: none; padding: 0; }
li { display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; align-items: center; }
li { padding: .75rem 0; border-top: 1px solid #8884; }
li div { flex: 1 1 18rem; } li svg { flex: 0 0 15rem; max-height: 11rem; overflow: visible; }
p { margin: .2rem 0; } .why { opacity: .7; font-size: .9rem; }
b { color: var(--lit); font-weight: 600; white-space: nowrap; }
svg { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round; }
path, circle { vector-effect: non-scaling-stroke; } text { fill: currentColor; stroke: none; text-anchor: middle; }
.lit { stroke: var(--lit); stroke-width: 3; } .area { fill: var(--lit); fill-opacity: .2; }
"""


def proof_page(solution: Solution, question: str) -> str:
    """It needs no script and no other file."""
    layout = Layout(solution.diagram or Geometry())
    says = {theorem.name: theorem.says for theorem in THEOREMS}
    says[COORDINATES] = BY_COORDINATES
    steps = "".join(
        _step(layout, solution.constructed, number, step, says.get(step.theorem, ""))
        for number, step in enumerate(solution.steps, 1)
    )
    notes = "".join(f'<p class="why">{escape(problem.message)}</p>' for problem in solution.problems)
    heading = f"Answer: {solution.answer} {solution.unit}".strip() if solution.answer else "No answer"
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{escape(question)}</title><style>{STYLE}</style>\n"
        f"<p>{escape(question)}</p><h1>{escape(heading)}</h1>{notes}\n<ol>\n{steps}</ol></html>\n"
    )


def _step(layout: Layout, added: Stretches, number: int, step: ProofStep, says: str) -> str:
    text = TOKEN.sub(lambda token: f"<b>{token[0][1:-1]}</b>", escape(step.text, quote=False))
    rests = ", ".join(f'<a href="#step{k}">{k}</a>' for k in step.because)
    why = f"{escape(step.theorem)}{f', from {rests}' * bool(rests)}. {escape(says)}"
    figure = _figure(layout, added, (part for token in step.elements for part in _lit(layout, token)))
    return f'<li id="step{number}">{figure}<div><p>{number}. {text}</p><p class="why">{why}</p></div></li>\n'


def _path(places: Iterable[complex], attributes: str = "") -> str:
    return f'<path d="M{" ".join(f"{z.real:.1f},{z.imag:.1f}" for z in places)}"{attributes}/>'


def _size(layout: Layout) -> float:
    return max(
        [abs(a - b) for a in layout.at.values() for b in layout.at.values()] + [2 * r.size for r in layout.rings] + [1]
    )


def _figure(layout: Layout, added: Stretches, lit: Iterable[str]) -> str:
    at, size = layout.at, _size(layout)
    reach = [*at.values(), *(at[r.centre] + r.size * way for r in layout.rings for way in (1 + 1j, -1 - 1j))] or [0j]
    x0, y0 = min(z.real for z in reach) - size / 12, min(z.imag for z in reach) - size / 12
    width, height = max(z.real for z in reach) - x0 + size / 12, max(z.imag for z in reach) - y0 + size / 12
    stretches = (two for line in layout.drawn for two in pairwise(line))
    parts = [_path((at[a], at[b]), ' stroke-dasharray="6 5"' if (a, b) in added else "") for a, b in stretches]
    for circle in layout.diagram.circles:
        centre = at[circle.center]
        parts += [_arc(centre, circle.radius, at[a], at[b], layout.sweep(a, circle.center, b)) for a, b in circle.arcs]
        parts += [f'<circle cx="{centre.real:.1f}" cy="{centre.imag:.1f}" r="{circle.radius:.1f}"/>'] * (
            not circle.arcs
        )
    parts += lit
    middle = complex(x0 + width / 2, y0 + height / 2)
    for name, place in at.items():
        z = place + size / 20 * ((place - middle) / abs(place - middle) if abs(place - middle) > size / 20 else -1j)
        parts.append(
            f'<text x="{z.real:.1f}" y="{z.imag + size / 45:.1f}" font-size="{size / 15:.1f}">{escape(name)}</text>'
        )
    return f'<svg viewBox="{x0:.1f} {y0:.1f} {width:.1f} {height:.1f}" aria-hidden="true">{"".join(parts)}</svg>'


def _arc(centre: complex, radius: float, start: complex, stop: complex, sweep: float, attributes: str = "") -> str:
    a, b = (centre + radius * (z - centre) / (abs(z - centre) or 1) for z in (start, stop))
    turn = f"A{radius:.1f},{radius:.1f} 0 {int(sweep > 180)} 1"
    return f'<path d="M{a.real:.1f},{a.imag:.1f}{turn} {b.real:.1f},{b.imag:.1f}"{attributes}/>'


def _lit(layout: Layout, token: str) -> Iterator[str]:
    noun, _, name = token[1:-1].partition(" of ")[0].rpartition(" ")
    points = [point for point in re.findall(r"[A-Z][0-9]*'*", name) if point in layout.at]
    places, lit = [layout.at[point] for point in points], ' class="lit"'
    if noun == "Segment" and places:
        yield _path(places, lit)
    elif noun == "Area":
        yield _path(places + places[:1], ' class="lit area"')
    elif noun == "Angle" and len(points) == 3:
        first, last = (places[0], places[2]) if layout.sweep(*points) < 180 else (places[2], places[0])
        yield _path(places, ' stroke-dasharray="3 4"')
        yield _arc(places[1], _size(layout) / 12, first, last, 0, lit)
    for ring in layout.rings:
        centre = layout.at[ring.centre]
        if noun in ("Arc", "Major arc") and len(points) == 2 and set(points) <= set(ring.points):
            yield _arc(centre, ring.size, places[0], places[1], layout.sweep(points[0], ring.centre, points[1]), lit)
        elif noun == "Radius" and name == ring.name:
            yield f'<circle cx="{centre.real:.1f}" cy="{centre.imag:.1f}" r="{ring.size:.1f}"{lit}/>'
