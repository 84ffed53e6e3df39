import io
import json
from pathlib import Path

import docx
import llm
import pptx
import pypdfium2
import pytest
from click.testing import CliRunner
from docling_core.types.doc import DoclingDocument, ImageRef
from drawn_pages import fruit, page, pdf, plotted, saved
from llm.cli import cli as llm_command
from markitdown import MarkItDown
from PIL import Image

import derender

PNG = saved(plotted(lambda axes: axes.bar_label(axes.bar(["Apples", "<b>Pears", "Plums"], [45, 27, 70]))), "png")
# Two series and no legend, so that the reading is partial.
DOUBTFUL = saved(plotted(lambda axes: axes.plot([1, 2, 3], [[1, 5], [3, 6], [2, 8]])), "png")


def converted(data, **options):
    return MarkItDown(enable_plugins=True, **options).convert_stream(io.BytesIO(data)).markdown


def test_markitdown_puts_a_pdfs_table_where_its_figure_stood():
    text = converted(pdf(page(fruit)))
    places = [text.index(words) for words in ("Opening", " 45.512 |", "Figure 1", "Closing")]
    assert (places, "derender" in text) == (sorted(places), False)


def test_markitdown_reads_the_pictures_of_a_word_file_and_marks_a_doubtful_one():
    document = docx.Document()
    for words, picture in (("First", PNG), ("Second", DOUBTFUL)):
        document.add_paragraph(words)
        document.add_picture(io.BytesIO(picture))
    document.save(data := io.BytesIO())
    first, second = converted(data.getvalue()).split("Second")
    assert (r"\<b\>Pears" in first, "Not checked" in first, "**Not checked:**" in second) == (True, False, True)
    assert "base64," not in first
    assert "|" not in converted(data.getvalue(), derender_partial=False).split("Second")[1]


def test_markitdown_reads_slides_and_pictures_and_hands_on_what_is_no_figure():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(PNG), 0, 0)
    deck.save(data := io.BytesIO())
    assert converted(PNG).strip() in converted(data.getvalue())
    Image.new("RGB", (40, 40), "red").save(plain := io.BytesIO(), "PNG")
    assert converted(plain.getvalue()) == MarkItDown().convert_stream(io.BytesIO(plain.getvalue())).markdown


def test_docling_gets_a_table_or_a_marked_description_once():
    document = DoclingDocument(name="report")
    for picture in (PNG, DOUBTFUL):
        document.add_picture(image=ImageRef.from_pil(Image.open(io.BytesIO(picture)), dpi=100))
    saved_again = DoclingDocument.model_validate_json(derender.enrich_docling(document).model_dump_json())
    first, second = derender.enrich_docling(saved_again).pictures
    rows = [[cell.text for cell in row] for row in first.meta.tabular_chart.chart_data.grid]
    assert (rows[1], second.meta.tabular_chart) == (["Apples", "45"], None)
    text = saved_again.export_to_markdown()
    assert (text.count("Not checked"), text.count("Plums"), "<b>" in text, "sha256" in text) == (1, 1, False, False)
    (stored,) = first.meta.tabular_chart.get_custom_part()["derender__readings"]
    assert derender.Reading.from_json(json.dumps(stored)).status == "checked"


def test_docling_without_images_is_told_how_to_keep_them():
    document = DoclingDocument(name="report")
    document.add_picture()
    with pytest.raises(ValueError, match="generate_picture_images"):
        derender.enrich_docling(document)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    monkeypatch.chdir(tmp_path / "own")
    monkeypatch.setenv("LLM_USER_PATH", str(tmp_path / "llm"))
    for path in (Path("fruit.png"), Path("../other.png")):
        path.write_bytes(PNG)
    Path("doubtful.png").write_bytes(DOUBTFUL)


def test_llm_sends_a_figure_as_text_with_its_status(folder, server, tmp_path):
    from scripted import says

    (tmp_path / "llm").mkdir()
    models = [{"model_id": "scripted", "model_name": "m", "api_base": server.url, "can_stream": False}]
    (tmp_path / "llm/extra-openai-models.yaml").write_text(json.dumps(models))
    server.script = [says("Plums.")]
    words = ["-m", "scripted", "-f", "derender:fruit.png", "-f", "derender:doubtful.png", "Which is most?"]
    done = CliRunner().invoke(llm_command, words, catch_exceptions=False)
    sent = json.dumps(server.requests)
    assert (done.output, "fruit.png: chart, checked" in sent, "doubtful.png: chart, partial" in sent) == (
        "Plums.\n",
        True,
        True,
    )
    with pytest.raises(ValueError, match="No such file"):
        llm.get_fragment_loaders()["derender"]("gone.png")


def test_llms_tools_read_query_and_check_within_their_folder(folder):
    tools = {tool.name: tool.implementation for tool in llm.get_tools()["Derender"]().tools()}
    assert "chart, checked" in tools["Derender_read"]("fruit.png")
    assert "142" in tools["Derender_query"]("fruit.png", "select sum(y) from points")
    assert "differs" in tools["Derender_check"]("fruit.png", "Apples,45\n<b>Pears,72\nPlums,70")
    with pytest.raises(ValueError, match="outside"):
        tools["Derender_read"]("../other.png")


def test_markitdown_writes_a_flowchart_as_mermaid():
    text = converted((Path(__file__).parents[3] / "examples/flow.png").read_bytes())
    assert text.startswith("```mermaid\nflowchart") and '{"In stock?"}' in text


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_markitdown_leaves_no_marker_on_a_turned_page(rotation):
    sheet, turned = pypdfium2.PdfDocument(pdf(page(fruit))), pypdfium2.PdfDocument.new()
    width, height = sheet[0].get_size()
    drawn = sheet.page_as_xobject(0, turned).as_pageobject()
    corner = {90: (height, 0), 180: (width, height), 270: (0, width)}[rotation]
    drawn.transform(pypdfium2.PdfMatrix().rotate(rotation, ccw=True).translate(*corner))
    own = turned.new_page(*((width, height) if rotation == 180 else (height, width)))
    own.insert_obj(drawn)
    own.gen_content()
    own.set_rotation(rotation)
    turned.save(data := io.BytesIO())
    text = converted(data.getvalue())
    assert text.index(" 45.512 |") < text.index("Closing")
    assert "derender" not in "".join(text.split()) + "".join(text.split())[::-1]
