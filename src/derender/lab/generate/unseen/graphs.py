"""Flowcharts by TikZ and LibreOffice Draw, and by Graphviz and Mermaid in their less usual looks."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from derender.kinds.graph.structure import Graph
from derender.lab.generate.unseen import programs
from derender.lab.generate.unseen.programs import FONTS, Job, Maker

STEPS = (
    "Load data", "Send invoice", "Pack order", "Write log", "Call client", "Run tests", "Fix error", "Ship goods",
    "Sort rows", "Save draft", "Heat sample", "Add water", "Close case", "Print label", "Wait 5 min", "Check stock",
)  # fmt: skip
TESTS = ("Paid?", "Valid?", "In stock?", "Ready?", "Done?", "Empty?")
FILLS = ("ffffff", "dae8fc", "fff2cc", "d5e8d4", "729fcf", "f0f0f0")


class Step(NamedTuple):
    text: str
    shape: str  # box, diamond or oval
    row: int
    column: int


@dataclass(frozen=True)
class Flow:
    """On a lattice, with each link between neighbours, so that it can be drawn straight."""

    steps: list[Step]
    links: list[tuple[int, int, str]]

    def truth(self) -> Graph:
        nodes = [{"id": f"n{k}", "text": step.text} for k, step in enumerate(self.steps)]
        edges = [
            {"id": f"e{k}", "from": f"n{a}", "to": f"n{b}", "text": text} for k, (a, b, text) in enumerate(self.links)
        ]
        return Graph.model_validate({"nodes": nodes, "edges": edges})


def random_flow(rng: Random) -> Flow:
    cells, pairs, count = [(0, 1)], list[tuple[int, int]](), rng.randint(5, 11)
    for _ in range(200):
        start = rng.randrange(len(cells))
        down, across = rng.choice(((1, 0), (1, 0), (0, 1), (0, -1)))
        cell = cells[start][0] + down, cells[start][1] + across
        if cell[0] > 4 or not 0 <= cell[1] < 3 or sum(a == start for a, _ in pairs) == (2 if start else 1):
            continue
        if cell not in cells and len(cells) < count:
            cells.append(cell)
            pairs.append((start, len(cells) - 1))
        elif cell in cells[1:] and {start, cells.index(cell)} not in map(set, pairs) and rng.random() < 0.03:
            pairs.append((start, cells.index(cell)))
    forks = [k for k in range(len(cells)) if sum(a == k for a, _ in pairs) == 2]
    words, tests = rng.sample(STEPS, len(cells)), dict(zip(forks, rng.sample(TESTS, len(TESTS)), strict=False))
    steps = [
        Step(tests[k], "diamond", *cell) if k in tests else Step(words[k], "box", *cell) for k, cell in enumerate(cells)
    ]
    answers = {k: rng.sample(("yes", "no"), 2) for k in tests}
    return Flow(
        [Step("Start", "oval", *cells[0]), *steps[1:]],
        [(a, b, answers[a].pop() if a in tests else "") for a, b in pairs],
    )


def tikz(rng: Random) -> Job:
    flow, head = random_flow(rng), rng.choice(("->", "-Stealth", "-Latex", "-stealth"))
    fill = rng.choice(("white", "blue!15", "orange!25", "green!15"))
    shapes = {
        "box": rng.choice(("rectangle", "rounded corners")),
        "diamond": "diamond, aspect=2, inner sep=1pt",
        "oval": "ellipse",
    }
    lines = [
        rf"\node[draw, fill={fill}, minimum height=8mm, {shapes[step.shape]}] (n{k}) "
        rf"at ({3.9 * step.column},{-2 * step.row}) {{{step.text}}};"
        for k, step in enumerate(flow.steps)
    ]
    lines += [rf"\draw[{head}] (n{a}) -- node[auto] {{{text}}} (n{b});" for a, b, text in flow.links]
    source = (
        rng.choice(("", r"\sffamily"))
        + rf"\begin{{tikzpicture}}[{rng.choice(('thin', 'thick'))}]{''.join(lines)}\end{{tikzpicture}}"
    )
    return Job(programs.latex, source, flow.truth(), zoom=rng.uniform(1.4, 2.1))


def libreoffice(rng: Random) -> Job:
    flow, parts = random_flow(rng), []
    shapes = {"box": rng.choice(("rectangle", "round-rectangle")), "diamond": "diamond", "oval": "ellipse"}
    for k, step in enumerate(flow.steps):
        place = (
            f'svg:x="{1.5 + 5.6 * step.column}cm" svg:y="{1.5 + 3 * step.row}cm" svg:width="3.6cm" svg:height="1.6cm"'
        )
        parts.append(
            f'<draw:custom-shape draw:style-name="s" draw:id="n{k}" '
            f'{place}><text:p text:style-name="p">{step.text}</text:p>'
            f'<draw:enhanced-geometry draw:type="{shapes[step.shape]}"/></draw:custom-shape>'
        )
    for a, b, text in flow.links:
        start, end = flow.steps[a], flow.steps[b]
        side = 2 if end.row > start.row else 1 if end.column > start.column else 3
        parts.append(
            '<draw:connector draw:style-name="c" draw:type="line" '
            f'draw:start-shape="n{a}" draw:start-glue-point="{side}" '
            f'draw:end-shape="n{b}" draw:end-glue-point="{(side + 2) % 4}"/>'
        )
        x, y = 3.3 + 2.8 * (start.column + end.column), 2.3 + 1.5 * (start.row + end.row)
        x, y = (x - 0.1, y - 0.55) if side == 2 else (x - 0.7, y - 0.8)
        place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="1.4cm" svg:height="0.8cm"'
        parts.append(
            f'<draw:frame draw:style-name="t" {place}><draw:text-box><text:p '
            f'text:style-name="p">{text}</text:p></draw:text-box></draw:frame>'
        )
    pen = f'svg:stroke-color="#{rng.choice(("3465a4", "000000"))}" svg:stroke-width="{rng.choice((0.02, 0.04))}cm"'
    looks = {
        "s": (
            f'{pen} draw:fill="solid" draw:fill-color="#{rng.choice(FILLS)}" draw:textarea-vertical-align="middle" '
            'draw:auto-grow-height="false" draw:textarea-horizontal-align="center"'
        ),
        "c": f'{pen} draw:marker-end="Arrow" draw:marker-end-width="0.25cm"',
        "t": 'draw:stroke="none" draw:fill="none"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="graphic"><style:graphic-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    styles += (
        '<style:style style:name="p" style:family="paragraph"><style:paragraph-properties fo:text-align="center"/>'
        f'<style:text-properties fo:font-family="{rng.choice(FONTS)}" fo:font-size="12pt"/></style:style>'
    )
    spaces = {
        "office": "office",
        "style": "style",
        "text": "text",
        "draw": "drawing",
        "svg": "svg-compatible",
        "fo": "xsl-fo-compatible",
    }
    names = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{long}:1.0"' for short, long in spaces.items()
    )
    source = (
        f'<?xml version="1.0"?><office:document {names} office:mimetype="application/vnd.oasis.opendocument.graphics">'
        '<office:styles><draw:marker draw:name="Arrow" svg:viewBox="0 0 20 30" '
        'svg:d="M10 0l-10 30h20z"/></office:styles>'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:drawing><draw:page>{''.join(parts)}</draw:page>"
        "</office:drawing></office:body></office:document>"
    )
    return Job(programs.office, source, flow.truth(), zoom=rng.uniform(1.2, 1.7))


def graphviz(rng: Random) -> Job:
    flow, font = random_flow(rng), rng.choice(FONTS)
    lines = [
        f"pad=0.2 rankdir={rng.choice(('TB', 'TB', 'LR'))} splines={rng.choice(('spline', 'polyline'))}",
        f'node [fontname="{font}" style="{rng.choice(("filled", "filled,rounded", "filled,bold"))}" '
        f'fillcolor="#{rng.choice(FILLS)}"]',
        f'edge [fontname="{font}" arrowhead={rng.choice(("normal", "vee", "empty"))} '
        f"color={rng.choice(('black', 'gray40'))}]",
        *(f'n{k} [label="{step.text}" shape={step.shape}]' for k, step in enumerate(flow.steps)),
        *(f'n{a} -> n{b} [label="{text and " " + text}"]' for a, b, text in flow.links),
    ]
    return Job(programs.graphviz, "digraph {" + "\n".join(lines) + "}", flow.truth())


def mermaid(rng: Random) -> Job:
    flow, theme = random_flow(rng), rng.choice(("forest", "neutral", "dark", "base"))
    shapes = {"box": rng.choice(('["{}"]', '("{}")')), "diamond": '{{"{}"}}', "oval": '(["{}"])'}
    lines = [
        f"flowchart {rng.choice(('TD', 'LR'))}",
        *(f"n{k}" + shapes[step.shape].format(step.text) for k, step in enumerate(flow.steps)),
    ]
    lines += [f"n{a} -->{text and f'|{text}|'} n{b}" for a, b, text in flow.links]
    config = (
        f"{{theme: '{theme}', fontFamily: '{rng.choice(FONTS)}', "
        f"flowchart: {{curve: '{rng.choice(('basis', 'linear'))}'}}}}"
    )
    style = (
        f"<style>html {{background: {'#1f2020' if theme == 'dark' else 'white'}}} svg {{max-height: 1050px}}</style>"
    )
    source = (
        f"{style}<pre class=mermaid style='margin:9px'>{chr(10).join(lines)}</pre>"
        f"<script>mermaid.initialize({config})</script>"
    )
    return Job(programs.browser, source, flow.truth(), (1400, 1100), zoom=1)


MAKERS: dict[str, Maker] = {"tikz": tikz, "libreoffice": libreoffice, "graphviz": graphviz, "mermaid": mermaid}
