"""Valid inputs that between them use most of each language."""

import json

from editors import CELLS, ELEMENTS, cell, drawio, edge, element, excalidraw
from fuzz.specimens import SPECIMENS

from derender.lab.cases import Case, Question

MARKED = Case(
    id="one",
    image="one.png",
    kind="maze",
    structure=SPECIMENS["maze"][0].structure,
    questions=[
        *(Question(question="?", answer="12.5", marking=rule) for rule in ("exact", "number", "relaxed", "anls")),
        *(Question(question="?", answer="[[1, 2]]", marking=rule) for rule in ("exact", "path", "grid")),
        Question(question="?", answer="3", choices=("3", "2√3", "yes")),
    ],
)
CASES = [
    MARKED.model_dump_json(),
    '{"id": "a", "image": "a.png", "kind": "shapes", "structure": {"tolerance_px": 2, "texts": [{"text": "Hello"}],'
    ' "objects": [{"name": "circle", "color": [255, 0, 0], "box": [10, 10, 50, 50], "visible": 1}]}}',
    '{"id": "a", "image": "a.png", "kind": "chart", "structure": {"type": "bar", "series": [{"name": "Men",'
    ' "mark": "bar", "points": [{"x": "2019", "y": 45}, {"x": 2020, "y": 50}]}]}}',
    *(
        json.dumps(
            {"id": "a", "image": "a.png", "kind": kind, "structure": json.loads(reading.to("json"))["structure"]}
        )
        for kind in ("graph", "geometry", "table", "grid", "chess", "code")
        for reading in SPECIMENS[kind][:1]
    ),
]
HINTS = {
    "version": 1,
    "kind": "chart",
    "crop": [40, 0, 640, 400],
    "chart": {
        "axes": [
            {"side": "left", "scale": "log", "ticks": [{"at": 412, "value": 1}, {"at": 60, "value": "100"}]},
            {"side": "bottom", "ticks": [{"at": 10, "value": "2020-03-01"}, {"at": 90, "value": "2021-03-01"}]},
        ],
        "texts": [{"at": [35, 120], "text": "2.5"}],
        "series": [{"color": [31, 119, 180], "name": "Men"}],
        "points": [{"at": [5, 6], "to": [7, 8], "add": True}],
    },
    "graph": {"notation": "bpmn", "edges": [{"start": [1, 2], "end": [3, 4]}]},
    "grid": {"rows": 3, "columns": 4},
    "maze": {"start": [1, 2]},
    "molecule": {"atoms": [{"at": [1, 2], "label": "N+"}], "bonds": [{"start": [1, 2], "end": [3, 4], "type": "hash"}]},
    "chess": {"bottom": "black", "pieces": [{"at": [1, 2], "piece": "K"}]},
}
_TICKS = [{"at": [62, 285], "value": 1}, {"at": [62, 16], "value": "100"}]
# Lists of edits for the reading of each picture in examples/.
EDITS = {
    "chart": [
        [
            {"do": "calibrate", "id": "y", "scale": "log", "ticks": _TICKS},
            {"do": "set_axis", "id": "y", "title": "Mass", "unit": "t"},
            {"do": "set_title", "title": "Fruit"},
            {"do": "set_tick", "id": "x.1", "label": "Figs"},
        ],
        [
            {"do": "move_point", "id": "series1.1", "part": "high", "to": [110, 100]},
            {"do": "set_value", "id": "series1.2", "part": "spread", "value": 2.5},
            {"do": "set_value", "id": "series1.2", "part": "n", "value": 6},
            {"do": "set_value", "id": "series1.3", "part": "y", "value": "60"},
            {"do": "set_series", "id": "series1", "name": "A", "error_bars": "ci", "ci_level": 95},
            {"do": "describe", "caption": "Figure 1. (a) Mean, n = 6.", "panel": "a"},
        ],
        [
            {"do": "delete_mark", "id": "series2.1"},
            {"do": "add_points", "id": "series2", "points": [[150, 120]]},
            {"do": "delete_within", "id": "series1", "box": [200, 0, 260, 320]},
            {"do": "move_to_series", "id": "series2.2", "series": "series1"},
            {"do": "add_series", "mark": "bar", "breadth": 40, "stacked": True, "points": [[110, 90]]},
        ],
        [
            {"do": "start_empty", "figure": "chart"},
            {"do": "calibrate", "side": "left", "scale": "linear", "ticks": _TICKS},
            {
                "do": "calibrate",
                "id": "x",
                "scale": "date",
                "ticks": [{"at": [70, 285], "value": "2020-03-01"}, {"at": [450, 285], "value": "2021-03-01"}],
            },
            {"do": "add_series", "mark": "line", "smooth": True, "points": [[110, 90], [200, 150], [300, 60]]},
        ],
    ],
    "flow": [
        [
            {"do": "add_node", "box": [300, 300, 400, 340], "text": "Bill", "shape": "ellipse", "group": False},
            {"do": "set_node", "id": "n1", "text": "Go", "members": ["+ a"], "box": [70, 20, 190, 70]},
            {"do": "add_edge", "id": "n4", "target": "n3", "text": "no", "path": [[190, 350], [350, 222]]},
            {"do": "set_edge", "id": "e1", "flip": True, "head": "diamond", "tail_text": "1", "dashed": True},
            {"do": "delete_part", "id": "n2"},
        ]
    ],
    "triangle": [
        [
            {"do": "set_fact", "id": "f1", "value": "2x + 1"},
            {"do": "set_fact", "part": "angle ABC", "value": "30", "box": [270, 195, 290, 215]},
            {"do": "add_point", "to": [200, 220]},
            {"do": "add_line", "id": "Point:C", "target": "Point:A", "circle": True},
            {"do": "name_point", "id": "Point:B", "name": "E"},
            {"do": "delete_element", "id": "f2"},
        ]
    ],
    "table": [
        [
            {"do": "set_cell", "id": "c1.0", "text": "Figs"},
            {"do": "split_cells", "line": "column", "to": [50, 70]},
            {"do": "join_cells", "id": "c1.0", "line": "row", "drop": False},
        ]
    ],
    "molecule": [
        [
            {"do": "set_atom", "id": "a1", "label": "NH2"},
            {"do": "set_bond", "id": "b1", "type": "wedge", "reverse": True},
            {"do": "add_bond", "start": [300, 20], "end": [330, 40], "type": "double"},
            {"do": "set_ring", "id": "ring-a4-a5-a6", "aromatic": True},
            {"do": "remove_from_molecule", "id": "a2"},
        ]
    ],
    "maze": [
        [
            {"do": "set_wall", "cell": [0, 1], "side": "right", "shut": True},
            {"do": "set_end", "end": "start", "cell": [1, 1]},
        ]
    ],
    "grid": [[{"do": "paint_cell", "id": "g1", "cell": [0, 1], "number": 7}]],
    "chess": [[{"do": "set_piece", "id": "e4", "piece": "N"}, {"do": "set_bottom", "bottom": "black"}]],
}
PROBLEM = {
    "id": 7,
    "question": "Find AB.",
    "choices": ["5", 6],
    "diagram": {
        "points": {"A": [0, 0], "B": [40, 30], "C": [40, 0]},
        "lines": ["AB", "BC", "AC"],
        "diagram_logic_forms": [
            "Equals(LengthOf(Line(A, C)), 4)",
            "Equals(LengthOf(Line(B, C)), 3)",
            "Perpendicular(Line(A, C), Line(B, C))",
        ],
    },
}
QUESTIONS = [
    "Find x.",
    "Find the area of the shaded region. Round to the nearest tenth.",
    "What is sin B?",
    r"In $\odot O$, m\angle CAB = (2y + 10)^\circ and OC = \frac{10}{2} cm. Find y.",
    "Find the length of arc AC.",
    "If the perimeter of triangle AOC is 3√25, find BC to 2 decimal places.",
]
TABLES = [
    "Title\n\nYear;Men;Women\n2019;45,0;12\n2020;50;0,5\nSource: none\n",
    'sep=,\nx,y\n"2019-01-02","$1,200.5k"\n10-20,(3)\n',
    "```\n| Year | Men |\n|---|--:|\n| 2019 | **45%** |\n```",
    "Apples: 45\nPears: 27\n",
    '<table><tr><th rowspan="2">a</th><td colspan=2>1</td></tr><tr><td>2<br>&amp;</td><td>3</td></tr></table>',
    '{"data": {"values": [{"x": 2019, "y": 45}, {"x": 2020, "y": 50}]}}',
    '{"Men": {"2019": 45}, "Women": {"2019": 12}}',
]
MERMAID = [
    '---\ntitle: T\n---\nflowchart LR\nsubgraph s [Team]\nA[Plan] -- yes --> B{{"Build"}} & C((x))\nend\n'
    'B -.->|no| s; D@{ label: "d" }',
    'stateDiagram-v2\n[*] --> A : go\nstate "Big" as B {\nA --> [*]\n}\nnote left of A\nhi\nend note',
    'classDiagram\nclass A~T~ {\n+go()\n}\nA "1" *-- "many" B : has',
    "erDiagram\nA ||--o{ B : has",
    "sequenceDiagram\nparticipant A as Ann\nloop twice\nA ->>+ B : pay\nend",
    "mindmap\n  root((Farm))\n    Crops\n      Rye",
]
DOT = (
    '/* a */ strict digraph G { node [shape=record]; subgraph cluster_a { label="T"; a:p -> {b, c} [dir=both, '
    'label=<<b>x</b>>, lhead=cluster_a] } a [label="<f> Plan|\\N" + "!"] // end\n}'
)
STEPS = {
    "shapes": [
        "1. The radius of [Circle 1] is 52 px.\n2. [Circle 1] touches [Circle 2], and there are 2 circles.\nAnswer: 52",
        r"Step 1: $\pi \times 30^{2} \approx 2827.4$, sqrt(60^2 + 80^2) = 100 and \frac{1}{2} = 50%. \boxed{100}",
    ],
    "chart": [
        "<think>So.</think>- [Bar 2020, Men] (50) - [Bar 2019, Men] = 50 - 45 = 5\n"
        "- [Bar 2021, Women] is the highest bar."
        '\n{"answer": 5}',
        "max(45, 50) / 1,000 < 1.5e3 k. The answer is 0.05",
    ],
    "geometry": [
        "1. [Segment AC]² + [Segment BC]² = [Segment AB]² (Pythagoras)\n2. x = 5√3\n3. [Angle CAB] = 60°\n"
        "4. [Segment AC] ⊥ [Segment BC]\n5. [Triangle AOC] ∼ [Triangle ABC]\nAnswer: 5√3",
    ],
}
CALLS = [
    ("measure", {"what": "angle", "places": ["[Circle 1 @1]", "10, 20", "[Triangle 3 @1]"]}),
    ("measure", {"what": "distance", "places": ["[Circle 1 @1]", "[Segment 4 @1]"]}),
    ("relation", {"a": "[Circle 1 @1]", "relation": "touches", "b": "[Circle 2 @1]"}),
    ("zoom", {"box": [0, 0, 100, 100], "picture": 1}),
    ("neighbours", {"node": "[Node Plan @3]", "steps": 2}),
    ("path", {"start": "[Node Plan @3]", "end": "[Node Ship @3]"}),
    ("solve", {"question": "Find x.", "picture": 4}),
    ("cells", {"first": [0, 0], "last": [1, 1], "picture": 5}),
    ("cells", {"first": [0, 0], "last": [1, 1], "grid": "g2", "picture": 6}),
    ("route", {"start": [0, 0], "end": [1, 2], "picture": 7}),
    ("attacks", {"square": "e1", "picture": 8}),
]
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="30px" height="2em" viewBox="0 0 30 20"><defs><clipPath id="c">'
    '<rect width="20" height="20"/></clipPath><circle id="a" r="4"/></defs><g transform="scale(1) rotate(5)" '
    'clip-path="url(#c)"><use href="#a" x="9"/><path d="M1 1 C2 3 4 5 6 7 A3 3 0 0 1 9 9z" stroke="red" '
    'stroke-width="2" stroke-dasharray="2 1" opacity="0.5"/></g><text x="2" y="9" font-size="14">a'
    '<tspan x="2" dy="1em">b</tspan></text><foreignObject width="20" height="20"><p>c</p></foreignObject></svg>'
)
DRAWIO = drawio(
    CELLS
    + cell("c", "<b>A</b><br>b", "swimlane;childLayout=stackLayout;html=1;rotation=5", (0, 200, 90, 60))
    + cell("r", "+ x", "text;whiteSpace=wrap", (0, 26, 90, 26), "c")
    + edge("r", "Pay", "curved=1;exitX=1;exitY=0.5", "1", '<Array><mxPoint x="150" y="150"/></Array>')
)
EXCALIDRAW = excalidraw(
    [
        *ELEMENTS,
        element("l", "line", (0, 0, 9, 9), points=[[0, 0], [30, 5], [60, 40]], roundness={"type": 2}, angle=1),
        element("f", "frame", (0, 0, 500, 300), name="All", groupIds=["g"], strokeColor="#1e1e1e"),
    ]
)


def _links(part, **targets):
    folder, _, name = part.rpartition("/")
    listed = "".join(f'<Relationship Id="{id}" Target="/{target}"/>' for id, target in targets.items())
    return f"{folder}/_rels/{name}.rels".lstrip("/"), f"<Relationships>{listed}</Relationships>"


def _cache(role, *values):
    points = "".join(f'<pt idx="{k}"><v>{value}</v></pt>' for k, value in enumerate(values))
    return (
        f"<{role}><numRef><f>S!$A$1:$A$2</f><numCache><formatCode>0%</formatCode>{points}</numCache></numRef></{role}>"
    )


_R = 'xmlns:r="relationships"'
_SERIES = (
    f'<ser><idx val="1"/><tx><v>a</v></tx>{_cache("cat", 45000, 45001)}{_cache("val", 1.5, -2)}'
    '<errBars><errValType val="percentage"/><val val="5"/></errBars></ser><axId val="1"/><axId val="2"/>'
)
_CHART = (
    f'<chartSpace><chart><plotArea><barChart><grouping val="stacked"/>{_SERIES}</barChart>'
    f'<lineChart>{_SERIES.replace("2", "3")}</lineChart><dateAx><axId val="1"/><numFmt formatCode="d"/></dateAx>'
    '<valAx><axId val="3"/><scaling><logBase val="10"/><max val="900"/></scaling></valAx>'
    "</plotArea></chart></chartSpace>"
)
_TABLE = (
    '<tbl><tblGrid><gridCol w="5"/><gridCol w="7"/></tblGrid><tr h="3"><tc><tcPr><gridSpan val="2"/></tcPr>'
    "<p><r><t>a</t></r></p></tc></tr>"
    '<tr h="4"><tc vMerge="1"/><tc><p><r><rPr baseline="3"/><t>2</t></r></p></tc></tr></tbl>'
)
_FRAME = (
    '<xfrm rot="60000"><off x="10" y="20"/><ext cx="900" cy="800"/><chOff x="0" y="0"/><chExt cx="9000" cy="9"/></xfrm>'
)
_SLIDE = (
    f"<sld {_R}><cSld><spTree><graphicFrame>{_FRAME}<graphic><data>{_TABLE}</data></graphic></graphicFrame><grpSp>"
    f'<grpSpPr>{_FRAME}</grpSpPr><sp><spPr>{_FRAME}<prstGeom prst="roundRect"/><solidFill/></spPr></sp></grpSp>'
    f'<graphicFrame>{_FRAME}<chart r:id="c"/></graphicFrame></spTree></cSld></sld>'
)
_DECK = [
    _links("", a="presentation.xml"),
    (
        "presentation.xml",
        f'<presentation {_R}><sldIdLst><sldId r:id="s"/></sldIdLst><sldSz cx="5000" cy="5000"/></presentation>',
    ),
    _links("presentation.xml", s="slide.xml"),
    _links("slide.xml", c="chart.xml"),
]
_DRAWN = '<extent cx="900000" cy="800000"/><graphic><graphicData>{}</graphicData></graphic>'
_DOCUMENT = (
    f'<document {_R}><body>{_TABLE}<p><pPr><jc val="center"/></pPr><r><drawing><inline>'
    + _DRAWN.format('<chart r:id="c"/>')
    + '</inline></drawing><drawing><anchor relativeHeight="2"><positionH relativeFrom="page"><posOffset>9000000'
    + "</posOffset></positionH><wrapNone/>"
    + _DRAWN.format(f"<wsp><spPr>{_FRAME}<solidFill/></spPr></wsp>")
    + '</anchor></drawing><pict><rect style="position:absolute;margin-left:9in;width:1.5cm;height:9pt"/></pict>'
    + '</r></p><sectPr><pgSz w="12000"/><pgMar left="9"/></sectPr></body></document>'
)
_SHEET = (
    f'<worksheet {_R}><cols><col min="2" max="2" width="9" hidden="0"/></cols><sheetData><row r="1" ht="20"><c r="A1" '
    's="1"><v>45000.5</v></c><c t="inlineStr"><is><t>a</t></is></c></row>'
    '<row><c r="A2"><v>2e3</v></c></row></sheetData>'
    '<tableParts><tablePart r:id="t"/></tableParts></worksheet>'
)
_ANCHOR = "<from><col>1</col></from><to><col>9</col><row>20</row></to>"
# The parts of each small Office file. The first is the one that is changed.
OFFICE = {
    "office-chart": [("chart.xml", _CHART), ("slide.xml", _SLIDE), *_DECK],
    "office-slide": [("slide.xml", _SLIDE), ("chart.xml", _CHART), *_DECK],
    "office-word": [
        ("document.xml", _DOCUMENT),
        ("chart.xml", _CHART),
        _links("", a="document.xml"),
        _links("document.xml", c="chart.xml"),
    ],
    "office-sheet": [
        ("sheet.xml", _SHEET),
        ("workbook.xml", f'<workbook {_R}><sheets><sheet name="S" r:id="s"/></sheets></workbook>'),
        ("styles.xml", '<styleSheet><cellXfs><xf/><xf numFmtId="22"/></cellXfs></styleSheet>'),
        ("table.xml", '<table ref="A1:B2"/>'),
        (
            "drawing.xml",
            f'<wsDr {_R}><twoCellAnchor>{_ANCHOR}<graphicFrame><chart r:id="c"/></graphicFrame></twoCellAnchor></wsDr>',
        ),
        ("chart.xml", _CHART),
        _links("", a="workbook.xml"),
        _links("workbook.xml", s="sheet.xml", y="styles.xml"),
        _links("sheet.xml", t="table.xml", d="drawing.xml"),
        _links("drawing.xml", c="chart.xml"),
    ],
}
