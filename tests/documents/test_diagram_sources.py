"""draw.io's and Excalidraw's sources, on their own and in the pictures that those editors export."""

import json
import zlib
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import quoteattr

import editors
import pytest
from editors import CELLS, ELEMENTS, LINKS, arrow, cell, drawio, drawn, edge, element, excalidraw, labelled, png
from graphs import hostile, links
from PIL import Image, ImageDraw, ImageFilter

import derender
from derender.kinds.graph.formats import drawio as writer

FLOW = [("Order", "Pay"), ("Pay", "Ship")]
SCENE_KEY = "application/vnd.excalidraw+json"


def read(source, **options):
    return derender.read(source.encode() if isinstance(source, str) else source, **options)


def exported(image, *pages):
    return png(image, "mxfile", quote(drawio(*pages or [CELLS])))


def texts(reading):
    return sorted(node.text for node in reading.structure.nodes)


@pytest.mark.parametrize(
    ("source", "application"),
    [
        (drawio(CELLS), "drawio"),
        (drawio(CELLS, compressed=True), "drawio"),
        (editors.model(), "drawio"),
        (f'<?xml version="1.0" encoding="UTF-8"?>\r\n{drawio(CELLS)}'.encode("utf-16"), "drawio"),
        (excalidraw(), "excalidraw"),
    ],
    ids=["plain", "compressed", "a bare model", "UTF-16", "Excalidraw"],
)
def test_a_source_on_its_own_is_read_and_says_so(source, application):
    reading = read(source)
    assert (reading.status, reading.embedded, reading.pictured) == ("checked", application, False)
    assert (links(reading.structure), {node.origin for node in reading.structure.nodes}) == (FLOW, {"file"})
    assert "from the file's own" in str(reading)
    assert derender.Reading.from_json(reading.to("json")) == reading


@pytest.mark.parametrize(
    "make",
    [
        lambda: exported(drawn()),
        lambda: png(drawn(), "mxGraphModel", packed=editors.deflated(quote_plus(editors.model()))),
        lambda: png(drawn(), SCENE_KEY, editors.wrapped(excalidraw())),
        lambda: editors.svg(f"content={quoteattr(drawio(CELLS, compressed=True))}"),
        lambda: editors.svg(metadata=editors.payload(excalidraw())),
    ],
    ids=["draw.io PNG", "old draw.io PNG", "Excalidraw PNG", "draw.io SVG", "Excalidraw SVG"],
)
def test_a_source_that_its_picture_bears_out_is_checked(make):
    reading = read(make())
    assert (reading.problems, bool(reading.embedded), links(reading.structure)) == ((), True, FLOW)
    left = reading.structure.nodes[0].box[0]
    assert left == pytest.approx(20 if reading.dpi is None else 10 * reading.dpi / 96, abs=3)


def painted_over():
    ImageDraw.Draw(image := drawn()).rectangle((520, 325, 640, 375), "black")
    return image


def blurred():
    image, box = drawn(), (520, 325, 640, 375)
    image.paste(image.crop(box).filter(ImageFilter.GaussianBlur(9)), box)
    return image


FIRST, SECOND = LINKS.values()
EDITS = {
    "a label retyped": (lambda: drawn(["Order", "Refund", "Ship"]), "stale_source", "Pay"),
    "a label painted over": (painted_over, "stale_source", "Ship"),
    "a label blurred": (blurred, "stale_source", "Ship"),
    "an arrow turned": (lambda: drawn(courses=[FIRST[::-1], SECOND]), "doubtful_direction", None),
    "an arrow rubbed out": (lambda: drawn(courses=[FIRST]), "undrawn_edge", None),
    "an arrow added": (lambda: drawn(courses=[FIRST, SECOND, [(100, 90), (260, 205)]]), "unexplained_ink", None),
}


@pytest.mark.parametrize(("draw", "code", "gone"), EDITS.values(), ids=EDITS)
def test_a_picture_that_was_edited_is_not_checked_and_what_it_lacks_is_not_told(draw, code, gone):
    reading = read(exported(draw()))
    assert (reading.status, code in [problem.code for problem in reading.problems]) == ("partial", True)
    assert gone is None or gone not in reading.to("json")


def test_the_page_that_the_picture_shows_is_read_and_no_other():
    reading = read(exported(drawn(), CELLS.replace('value="Pay"', 'value="Secret"'), CELLS))
    assert (reading.status, texts(reading)) == ("checked", ["Order", "Pay", "Ship"])


@pytest.mark.parametrize("source", [quote(drawio(CELLS)), "%3Cmxfile%3E%3Cdiag"], ids=["another's", "damaged"])
def test_a_picture_whose_source_is_of_no_use_is_read_from_its_pixels(source):
    ImageDraw.Draw(image := Image.new("RGB", (120, 120), "white")).ellipse((20, 20, 100, 100), "red")
    reading = read(png(image, "mxfile", source))
    assert (reading.kind, reading.embedded, reading.status) == ("shapes", None, "checked")


SECRET = cell("s", "Secret", box=(40, 180, 120, 50))
HIDDEN = {
    "layer": drawio(
        CELLS + '<mxCell id="2" parent="0" visible="0"/>' + SECRET.replace('"1">', '"2">') + edge("s", "Pay")
    ),
    "cell": drawio(CELLS + cell("s", "Secret", visible=0) + edge("Pay", "s")),
    "folded": drawio(CELLS.replace('id="Pay"', 'id="Pay" collapsed="1"') + cell("s", "Secret", parent="Pay")),
    "label": drawio(CELLS + SECRET.replace("html=1", "noLabel=1")),
    "HTML": drawio(CELLS.replace('"Pay" style', quoteattr('Pay<b style="display:none">Secret</b>') + " style")),
    "covered": drawio(CELLS + SECRET + cell("c", style="fillColor=#000000", box=(30, 170, 140, 70))),
    "deleted": excalidraw([*ELEMENTS, *labelled("Secret", 40, 180, isDeleted=True)]),
    "clear": excalidraw([*ELEMENTS, element("s", "text", (0, 0, 50, 20), text="Secret", opacity=0)]),
    "clipped": excalidraw(
        [*ELEMENTS, element("f", "frame", (900, 0, 9, 9)), *labelled("Secret", 40, 180, frameId="f")]
    ),
}


@pytest.mark.parametrize("source", HIDDEN.values(), ids=HIDDEN)
def test_what_the_editor_hides_stays_hidden(source):
    reading = read(source)
    assert ("Secret" in reading.to("json"), links(reading.structure)) == (False, FLOW)


def test_frames_captions_and_loose_ends_are_told_by_where_they_lie():
    loose = '<mxPoint x="395" y="205" as="sourcePoint"/><mxPoint x="490" y="205" as="targetPoint"/>'
    more = [
        cell("frame", "Shop", "fillColor=none;verticalAlign=top", (20, 0, 380, 110)),
        cell("icon", "", "shape=mxgraph.aws4.bucket", (500, 180, 50, 50)),
        cell("caption", "Stock", "text;align=center", (495, 235, 60, 20)),
        cell("title", "Our way", "text", (20, -80, 200, 20)),
        cell("beside", "paid", "text", (324, 125, 40, 20)),
        edge("", "", "startArrow=classic;endArrow=none", points=loose),
    ]
    graph = read(drawio(CELLS + "".join(more))).structure
    assert links(graph) == [("Order", "Pay"), ("Pay", "Ship", "paid"), ("Stock", "Ship")]
    assert ([graph.parts[node.parent].text for node in graph.nodes if node.parent], graph.notes) == (
        ["Shop"] * 2,
        ("Our way",),
    )


def test_an_arrow_to_nothing_is_a_problem():
    reading = read(excalidraw([*ELEMENTS, arrow("Ship", None, (320, 230), (320, 400))]))
    assert ([problem.code for problem in reading.problems], links(reading.structure)) == (["dangling_edge"], FLOW)


def test_a_drawing_from_a_library_is_one_node():
    strokes = [element(f"i{k}", "ellipse", (500, 180 + 12 * k, 50, 20), groupIds=["g"]) for k in range(3)]
    caption = element("c", "text", (500, 230, 50, 20), text="Stock", groupIds=["g"])
    reading = read(excalidraw([*ELEMENTS, *strokes, caption, arrow("Ship", "i1", (380, 205), (495, 205))]))
    assert links(reading.structure) == [*FLOW, ("Ship", "Stock")]


def test_a_class_has_its_members_and_an_edge_to_one_ends_on_it():
    def klass(name, x, *members):
        rows = [cell(f"{name}{k}", row, "text", (0, 26 * k, 120, 26), name) for k, row in enumerate(members, 1)]
        return cell(name, name, "swimlane;childLayout=stackLayout", (x, 0, 120, 80)) + "".join(rows)

    source = klass("Dog", 0, "+ name: str", "+ bark()") + klass("Animal", 300, "+ age: int")
    graph = read(drawio(source + edge("Dog1", "Animal", "endArrow=block;endFill=0"))).structure
    assert (graph.notation, graph.nodes[0].members, graph.edges[0].type) == (
        "class",
        ("+ name: str", "+ bark()"),
        "inheritance",
    )
    assert links(graph) == [("Dog", "Animal")]


def test_what_we_write_for_drawio_is_read_back_with_its_labels_as_text():
    graph = hostile("flowchart")
    spread = [node.model_copy(update={"box": (0, 99 * k, 400, 99 * k + 40)}) for k, node in enumerate(graph.nodes)]
    graph = graph.model_copy(update={"nodes": tuple(spread)})
    assert links(read(writer.write(graph)).structure) == links(graph)


def test_pages_hints_and_drawings(tmp_path):
    (path := tmp_path / "shop.drawio").write_text(drawio(SECRET, CELLS))
    assert [(one.page, len(one.structure.nodes)) for one in derender.read_all(tmp_path)] == [(1, 1), (2, 3)]
    order, pay, _ = (node.centre for node in read(path, pages=2).structure.nodes)
    hints = {"graph": {"edges": [{"start": pay, "end": order}], "labels": [{"at": pay, "text": "Bill"}]}}
    reading = read(path, pages=2, hints=hints)
    assert links(reading.structure) == [("Bill", "Order"), ("Bill", "Ship")]
    assert read(path, pages=2, kind="chart").problems[0].code == "no_picture"
    reading.save(tmp_path / "shop.png")
    assert Image.open(tmp_path / "shop.png").convert("L").getextrema() == (0, 255)


BOMB = zlib.compress(bytes(51_000_000), 1)
BAD = {
    "cut": (drawio(CELLS)[:-30], "damaged"),
    "bad page": ("<mxfile><diagram>AAAA</diagram></mxfile>", "damaged"),
    "entities": ('<?xml version="1.0"?><mxfile><diagram>&a;</diagram></mxfile>', "damaged"),
    "cut JSON": (excalidraw()[:-30], "damaged"),
    "bomb": (json.dumps({"type": "excalidraw", "compressed": True, "encoded": BOMB.decode("latin-1")}), "too_large"),
    "no shapes": (excalidraw([]), "no_figures"),
}


@pytest.mark.parametrize(("source", "code"), BAD.values(), ids=BAD)
def test_a_bad_source_is_refused_with_its_cause(source, code):
    (reading,) = derender.read_all(source.encode())
    assert (reading.kind, reading.problems[0].code) == (None, code)


def test_a_panel_that_none_of_several_figures_has_is_named_as_missing():
    with pytest.raises(derender.InputError, match="no panel c"):
        read(drawio(CELLS, CELLS), panel="c")
