"""A small checked reading of each kind, made without a picture."""

from diagrams import diagram
from laid_out import laid_out
from molecules import sketched
from scripted import bars, charted, drawing, sampler, words

from derender import Reading
from derender.kinds.code.structure import Code
from derender.kinds.graph.structure import Edge, Graph, Group, Node
from derender.kinds.table.structure import Span, Table, Writing
from derender.pipeline.parsing import parse
from derender.scene.lattice import upright_quad
from derender.scene.shapes import Arc, Curve, Ellipse, End, Grid, Network, Region, Spline

MAZE = "#######\n#S  # #\n### # #\n#    E \n#######\n"
ARC = '{"train": [{"input": [[0, 1], [2, 0]], "output": [[1, 0], [0, 2]]}], "test": [{"input": [[3, 3, 0]]}]}'
FEN = "r3k2r/ppp2ppp/8/8/8/8/PPP2PPP/R3K2R w KQkq - 0 1"


def _holding(kind, structure):
    return Reading(kind=kind, status="checked", size=(400, 300), box=(0, 0, 400, 300), structure=structure)


def _parsed(text):
    return parse(text, "")[0].model_copy(update={"status": "checked", "problems": ()})


def _rarer_shapes():
    pen, ends = (
        {"stroke": (0, 0, 0), "line_width": 2},
        (End(type="dot", length=4, width=4), End(type="arrow", length=8, width=6)),
    )
    spline = Spline(start=(10, 10), steps=(((40, 10),), ((50, 20), (50, 40), (20, 40))))
    return drawing(
        Ellipse(center=(80, 85), radii=(40, 20), rotation=30, dash=(6, 3), **pen),
        Arc(type="arc", center=(200, 80), radius=40, start=10, sweep=100, ends=ends, **pen),
        Curve(spline=spline, ends=ends, **pen),
        Region(outlines=(spline,), fill=(200, 0, 0)),
        Grid(rows=1, columns=2, origin=(20, 200), row_lines=(0, 30), column_lines=(0, 30, 60), **pen),
        Network(vertices=((200, 200), (250, 200), (250, 250), (300, 200)), edges=((0, 1), (1, 2), (1, 3)), **pen),
        texts=[words("Hi", 300, 40)],
    )


def _graph(notation):
    nodes = [
        Node(id=text[0], text=text, box=(20, 80 * k, 120, 80 * k + 40), parent="g" if k else None)
        for k, text in enumerate(("Plan", "Build", "Ship"))
    ]
    edges = [
        Edge(id="e1", source="P", target="B", text="yes", path=((70, 40), (70, 80))),
        Edge(id="e2", source="B", target="S"),
    ]
    return _holding("graph", Graph(notation=notation, nodes=nodes, edges=edges, groups=[Group(id="g", text="Team")]))


def _chart(sort):
    chart = laid_out(sort)[0]
    series = tuple(one.model_copy(update={"points": one.points[:4]}) for one in chart.series[:2])
    return charted(chart.model_copy(update={"series": series}))


def _gantt():
    chart = bars({"Works": (3, 3)}, labels=("Dig", "Pour"), start="2024-02-26", end="2024-02-29").structure
    return charted(chart.model_copy(update={"type": "gantt"}))


_TRIANGLE = diagram(
    {"A": 0, "B": 400, "C": 100 + 173j, "O": 200}, "AOB AC BC", "AB=10 AC=5 BC=x <ACB=90", "OABC",
    ["Dashed(A, C)", "Named(l, Line(A, B))", "Shaded(Boundary(A, Clockwise(O), C))", "Unit(cm)"],
)  # fmt: skip
_TABLE = Table(
    rows=(("Fruit", "Tonnes", ""), ("Apples", "45.5", "1,200"), ("Pears", "27", "-3")),
    spans=(Span(row=0, column=1, columns=2),),
    row_lines=(0, 0.3, 0.6, 1),
    writing=(Writing(cell=(0, 0), ink=("t1",)),),
    corners=upright_quad(400, 300),
)
_SORTS = (
    "line dates twin",
    "scatter markers x_errors log_x",
    "pie donut",
    "box horizontal",
    "area stacked numeric",
    "histogram",
)

SPECIMENS = {
    "shapes": [sampler(), _rarer_shapes()],
    "chart": [bars({"Men": (45, 50, 72.5), "Women": (12, 0.5, 99)}, basis="printed"), *map(_chart, _SORTS), _gantt()],
    "graph": [_graph(notation) for notation in ("flowchart", "bpmn", "class", "sequence", "er", "tree")],
    "geometry": [_holding("geometry", _TRIANGLE)],
    "table": [_holding("table", _TABLE)],
    "grid": [_parsed(ARC)],
    "maze": [_parsed(MAZE)],
    "chess": [_parsed(FEN)],
    "molecule": [_holding("molecule", sketched(["HO", "", "CO2Me", "", "NH2"], "1-0 1-2 1>3 3-4"))],
    "code": [_holding("code", Code(language="Newick", text="((a,b),c);"))],
}
