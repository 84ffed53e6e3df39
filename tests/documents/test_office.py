import io
import zipfile

import docx
import pptx
import pytest
from drawn_pages import FRUIT, fruit, plotted, saved, values
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

import derender
from derender.sources.inputs import open_source
from derender.sources.pages import Pages

PNG = saved(plotted(fruit), "png")


def written(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


@pytest.fixture(scope="module")
def report():
    document = docx.Document()
    document.add_picture(io.BytesIO(PNG), width=docx.shared.Pt(30))
    document.add_paragraph("Some words.")
    document.add_picture(io.BytesIO(PNG))
    document.add_paragraph("Figure 1: Fruit.", style="Caption")
    return written(document)


def test_a_word_file(report):
    logo, chart = derender.read_all(report)
    assert (logo.status, logo.problems[0].code) == ("declined", "logo")
    assert (chart.page, chart.figure, chart.caption) == (None, 2, "Figure 1: Fruit.")
    assert values(chart) == pytest.approx(FRUIT, abs=0.3)


def test_slides_are_pages_and_a_crop_is_kept():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(2))
    data = CategoryChartData()
    data.categories = ["a"]
    data.add_series("b", [1])
    first.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 3_000_000, 3_000_000, data)
    second.shapes.add_picture(io.BytesIO(PNG), 0, 0).crop_left = 0.25
    native, picture = open_source(written(deck))
    assert (native.page, native.embedded.kind, picture.page, picture.box) == (1, "chart", 2, (100, 0, 400, 300))
    assert [one.page for one in open_source(written(deck), Pages.of(2))] == [2]


def rezipped(data, name, content):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(new := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as out,
    ):
        for member in {name, *old.namelist()}:
            out.writestr(member, content if member == name else old.read(member))
    return new.getvalue()


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda data: rezipped(data, "word/media/zeros.png", bytes(30_000_000)), "too_large"),
        (
            lambda data: rezipped(data, "word/document.xml", '<!DOCTYPE d [<!ENTITY a "b"><!ENTITY c "&a;&a;">]><d/>'),
            "entities",
        ),
        (lambda data: rezipped(data, "_rels/.rels", "<Relationships/>"), "not_a_picture"),
        (lambda data: data[:-200], "damaged"),
    ],
    ids=["archive bomb", "entity bomb", "plain archive", "cut"],
)
def test_a_bad_document_is_refused_with_its_cause(report, spoil, code):
    (reading,) = derender.read_all(spoil(report))
    assert (reading.status, reading.problems[0].code) == ("failed", code)


def test_a_damaged_picture_fails_alone(report):
    readings = derender.read_all(rezipped(report, "word/media/image1.png", PNG[:200]))
    assert [(reading.figure, reading.status) for reading in readings] == [(1, "declined"), (2, "failed")]
