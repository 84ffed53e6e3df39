"""Graphs for tests: one drawn by Pillow, and ones whose labels hold every language's special signs."""

from PIL import Image, ImageDraw

from derender.draw.font import load_font
from derender.kinds.graph.structure import Edge, Graph, Group, Node

HOSTILE = (
    'say "hi" & <b>go</b>', "end", "a[0] (x) {y} | z", "50% #1; it's `code`", "back\\slash \\n $x$", "graph --> TD",
    "1. *bold* __it__ ~~no~~", "direction TB", "%% {init} 'x' /' y", "Größe 日本 → ∞", "@enduml !include x",
    "- a: b, c", "&amp; #35; [[link]]", "%date() style x:#f;",
)  # fmt: skip


def hostile(notation):
    """A tree, since every format can write one. Each label is on a node and on an edge."""
    tables, shapes = notation in ("class", "er"), Node.model_fields["shape"].annotation.__args__
    marks = {"er": ("zero_or_one", "one_or_many"), "mindmap": ("none", "none"), "tree": ("none", "none")}
    tail, head = marks.get(notation, ("none", "arrow"))
    grouped = notation in ("flowchart", "state", "class", "bpmn")
    nodes = [
        Node(
            id=f"end {k}",
            text=text,
            shape="table" if tables else shapes[k],
            box=(20, 60 * k, 120, 60 * k + 40),
            members=("id int PK", text) if tables else (),
            parent="g" if grouped and k > 10 else None,
        )
        for k, text in enumerate(HOSTILE)
    ]
    edges = [
        Edge(
            id=f"e{k}",
            source=f"end {(k - 1) // 2}",
            target=f"end {k}",
            text=HOSTILE[k - 1],
            tail=tail,
            head=head,
            dashed=k % 3 == 0,
        )
        for k in range(1, len(nodes))
    ]
    return Graph(notation=notation, nodes=nodes, edges=edges, groups=[Group(id="g", text=HOSTILE[0])] * grouped)


def dialogue(words="retry"):
    """A sequence with a note, a loop, and in that a fragment whose operator was not read."""
    nodes = [Node(id=name, text=name, box=(x, 0, x + 40, 20)) for name, x in (("Ann", 0), ("Bob", 200))]
    nodes.append(Node(id="note", text=f"think {words}", type="note", box=(180, 50, 260, 70)))
    edges = [
        Edge(id=text, source="Ann", target="Bob", text=text, path=((20, y), (220, y)))
        for text, y in (("ask", 40), ("wait", 110), ("poll", 160), ("thank", 220))
    ]
    groups = [Group(id="a", text=f"loop [{words}]", box=(0, 90, 260, 200)), Group(id="b", box=(9, 140, 250, 180))]
    return Graph(notation="sequence", nodes=nodes, edges=edges, groups=groups)


class Sketch:
    """Boxes and arrows, drawn twice as large and shrunk."""

    def __init__(self, size=(520, 330), ground="white", ink="black", fill="#dde8f8"):
        self.image, self.ink, self.fill = Image.new("RGB", (2 * size[0], 2 * size[1]), ground), ink, fill
        self.pen = ImageDraw.Draw(self.image)

    def box(self, words, x, y):
        self.pen.rectangle([2 * x - 100, 2 * y - 40, 2 * x + 100, 2 * y + 40], self.fill, self.ink, 2)
        return self.text(words, x, y, "black" if self.fill else self.ink)

    def text(self, words, x, y, colour=None):
        self.pen.multiline_text((2 * x, 2 * y), words, colour or self.ink, load_font(28), "mm", align="center")
        return self

    def arrow(self, *points, head=True, size=22):
        path = [2 * complex(*point) for point in points]
        self.pen.line([(z.real, z.imag) for z in path], self.ink, 3)
        back = (path[-2] - path[-1]) / abs(path[-2] - path[-1]) * size
        if head:
            self.pen.polygon(
                [(z.real, z.imag) for z in (path[-1] + back * k for k in (0, 1 + 0.4j, 1 - 0.4j))], self.ink
            )
        return self

    def picture(self):
        return self.image.reduce(2)


def four_boxes(**look):
    return Sketch(**look).box("Plan", 100, 50).box("Build", 400, 50).box("Test", 100, 270).box("Ship", 400, 270)


def links(graph):
    parts = graph.parts
    return sorted(
        (parts[edge.source].text, parts[edge.target].text, *[edge.text] * bool(edge.text)) for edge in graph.edges
    )
