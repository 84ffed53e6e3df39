"""MarkItDown's text of a document has nothing that the document does not show."""

import io

import docx
import pptx
import pytest
from hiding import HIDINGS, SECRET, SHOWN, markdown, pdf_with, written
from markitdown import MarkItDown
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE

TEXT_HIDINGS = HIDINGS | {
    "a box over it": f"{SECRET} 1 g 140 180 60 30 re f",
    "white type": "BT /F 12 Tf 1 g 150 220 Td (Secret) Tj ET",
    "type too small to draw": "BT /F 0.001 Tf 150 220 Td (Secret) Tj ET",
}


@pytest.mark.parametrize("hiding", TEXT_HIDINGS)
def test_markitdown_gives_only_the_text_that_a_pdf_shows(hiding):
    data = pdf_with(f"BT /F 12 Tf 20 250 Td (It's shown, \\(fully\\) at 1.5) Tj ET q {TEXT_HIDINGS[hiding]} Q")
    assert "Secret" in "".join(MarkItDown().convert_stream(io.BytesIO(data)).markdown.split())
    assert markdown(data).strip() == "It’s shown, (fully) at 1.5"


def test_markitdown_keeps_the_rest_of_a_line_with_a_covered_word():
    text = markdown(pdf_with("BT /F 12 Tf 20 250 Td (Paid to Secret in May) Tj ET 60 245 38 18 re f"))
    assert text.split() == ["Paid", "to", "in", "May"]


def test_markitdown_does_not_hand_on_a_document_that_read_refuses():
    assert markdown(pdf_with(SHOWN).replace(b"/Root 1", b"/Root 9")).startswith("**Not converted:** The PDF is cut off")


def test_markitdown_leaves_out_words_hidden_text():
    document = docx.Document()
    for paragraph in (document.add_paragraph("Shown"), document.add_table(2, 2).cell(1, 1).paragraphs[0]):
        paragraph.add_run("Secret").font.hidden = True
    assert ("Shown" in (text := markdown(written(document))), "Secret" in text) == (True, False)


def test_markitdown_leaves_out_what_a_deck_does_not_show():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "Shown", "Secret slide"
    second.notes_slide.notes_text_frame.text = "Secret note"
    second.element.set("show", "0")
    for left, words in ((-3_000_000, "Secret off the slide"), (5_000_000, "Secret under a box")):
        first.shapes.add_textbox(left, 100_000, 900_000, 300_000).text = words
    first.shapes.add_shape(MSO_SHAPE.RECTANGLE, 4_900_000, 0, 1_200_000, 600_000)
    data = CategoryChartData()
    data.categories = ["Tea", "Rye"]
    for name, values in (("Sold", (3, 41)), ("Secret series", (7, 8))):
        data.add_series(name, values)
    chart = first.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 2_000_000, 4_000_000, 3_000_000, data).chart
    chart.series[1].format.fill.background()
    text = markdown(written(deck))
    assert ("Secret" in text, "derender" in text) == (False, False)
    assert text.index("Shown") < text.index("41") < text.index("Slide number: 2")
