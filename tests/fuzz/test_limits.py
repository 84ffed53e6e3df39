"""Each limit of the docs that is cheap to reach: at it the input is taken, and one past it is refused by name."""

import io
import json
from xml.etree.ElementTree import fromstring

import pypdfium2
import pytest
from editors import CELLS, cell, excalidraw, model

import derender
from derender.kinds.code.language import LANGUAGES
from derender.kinds.geometry.formats.logic import read_logic
from derender.kinds.shapes.formats.pvd import read_pvd
from derender.pipeline.given import draft_table
from derender.reason.board import reasoning_of
from derender.reason.claims import parse_claim
from derender.reason.geometry.question import read_question
from derender.reason.steps.chain import parse_chain
from derender.sources.embedded.drawio import Pages
from derender.sources.embedded.excalidraw import parse_scene
from derender.sources.files import page_numbers
from derender.sources.office.charts import parse_chart
from derender.sources.pages import ALL_PAGES
from derender.sources.sheets import read_rows
from derender.sources.svg.clean import clean

CIRCLE = {"type": "circle", "center": [5, 5], "radius": 3, "color": [0, 0, 0]}


def claim(kind, text):
    """Raises ValueError with the reason of this kind."""
    if reason := parse_claim(text).refused.get(kind):
        raise ValueError(reason)
    return True


def svg(body):
    return clean(f'<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>'.encode())


def chart(series):
    space = f"<chartSpace><chart><plotArea><barChart>{series}</barChart></plotArea></chart></chartSpace>"
    return parse_chart(fromstring(space), None, None)


def pdf(count):
    document, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(count):
        document.new_page(9, 9).close()
    document.save(file)
    return page_numbers(file, ALL_PAGES)


def edits(count):
    """The limit is on a figure, however many corrections hold them."""
    renamings = [{"do": "describe", "caption": "a"}] * count
    halves = [{"edits": renamings[:9]}, {"edits": renamings[9:]}]
    return derender.read(model(CELLS).encode(), hints={"corrections": halves})


LIMITS = {
    "edits": (5000, edits),
    "numbers of a draft": (10_000, lambda n: draft_table("a,1\n" * n)),
    "pages": (10_000, pdf),
    "depth of XML": (200, lambda n: svg("<g>" * (n - 1) + "</g>" * (n - 1))),
    "text of an SVG": (50_000, lambda n: svg(f"<text>{'a' * n}</text>")),
    "shapes of a diagram": (5000, lambda n: Pages(model("".join(cell(f"c{k}") for k in range(n))).encode()).diagram(0)),
    "label of a diagram": (10_000, lambda n: Pages(model(cell("c", "a" * n)).encode()).diagram(0)),
    "elements of a scene": (50_000, lambda n: parse_scene(excalidraw([0] * n).encode())),
    "series": (255, lambda n: chart("<ser><val><numLit><pt><v>1</v></pt></numLit></val></ser>" * n)),
    "points of a chart": (
        100_000,
        lambda n: chart(f'<ser><val><numLit><ptCount val="{n}"/><pt><v>1</v></pt></numLit></val></ser>'),
    ),
    "rows": (20_000, lambda n: read_rows("a,1\n" * n)),
    "columns": (20_000, lambda n: read_rows(",".join("1" * n))),
    "nodes": (2000, lambda n: reasoning_of("graph").parse("graph TD\n" + "\n".join(f"n{k}" for k in range(n)))),
    "edges": (10_000, lambda n: reasoning_of("graph").parse("graph TD\n" + "a-->b\n" * n)),
    "characters of a graph": (1_000_000, lambda n: claim("graph", "graph TD\na\n%%".ljust(n, "%"))),
    "side of a grid": (260, lambda n: reasoning_of("grid").parse(json.dumps([[1] * n] * 2))),
    "side of a maze": (260, lambda n: reasoning_of("maze").parse("#" * n + "\n" + "." * n)),
    "PVD in JSON": (4_000_000, lambda n: read_pvd(json.dumps(CIRCLE).ljust(n))),
    "PVD in Python": (400_000, lambda n: read_pvd(repr(CIRCLE)[:-1].ljust(n - 1) + "}")),
    "points": (60, lambda n: read_logic("\n".join(f"Point(A{k}, {k}, 0)" for k in range(n)))),
    "question": (2000, lambda n: read_question("Find x.".ljust(n))),
    "steps": (60, lambda n: parse_chain("1. So.\n" * n)),
    "code": (50_000, lambda n: LANGUAGES["tree"].parse("(a,b);".ljust(n))),
}


@pytest.mark.parametrize(("most", "run"), LIMITS.values(), ids=LIMITS)
def test_a_limit_is_where_the_docs_say(most, run):
    assert run(most)
    with pytest.raises(ValueError, match=f"{most}|{most:,}"):
        run(most + 1)


def test_too_many_shapes_are_refused_before_their_relations_are_sought(monkeypatch):
    monkeypatch.setattr("derender.kinds.shapes.formats.pvd.read.compose", None)
    with pytest.raises(ValueError, match="5000 shapes"):
        reasoning_of("shapes").parse(json.dumps([CIRCLE] * 5002))


def test_a_check_names_the_limit_that_the_only_page_is_past():
    with pytest.raises(derender.InputError, match="10,000"):
        derender.check(model(cell("c", "a" * 10_001)).encode(), "graph TD\na-->b")


def test_a_file_past_the_limit_is_not_opened(tmp_path):
    with (tmp_path / "a.png").open("wb") as file:
        file.truncate(10**9 + 1)
    with pytest.raises(derender.InputError, match="1000 MB"):
        derender.read(tmp_path / "a.png")
