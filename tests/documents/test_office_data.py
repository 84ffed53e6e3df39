"""Office's own charts and tables, as python-pptx, python-docx and XlsxWriter write them."""

import io
import zipfile
from datetime import date

import docx
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from drawn_pages import fruit, plotted, saved
from markitdown import MarkItDown
from pptx.chart.data import BubbleChartData, CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE as TYPE
from pptx.enum.shapes import MSO_SHAPE

import derender
from derender.pipeline.formats import encode

FRAME = 0, 0, 6_000_000, 4_000_000
SALES = "category,North,South\nTea,1.23456789,4\nMilk,-2,\nRye,30,6.5\n"


def written(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def blank_slide():
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[6])


def sales(categories=("Tea", "Milk", "Rye"), format="General"):
    data = CategoryChartData(number_format=format)
    data.categories = categories
    data.add_series("North", [1.23456789, -2, 30])
    data.add_series("South", [4, None, 6.5])
    return data


def charted(type=TYPE.COLUMN_CLUSTERED, data=None):
    deck, slide = blank_slide()
    return deck, slide.shapes.add_chart(type, *FRAME, data or sales()).chart


def csv(deck):
    return derender.read(written(deck)).to("csv")


@pytest.mark.parametrize(
    ("type", "name"),
    [
        (TYPE.COLUMN_CLUSTERED, "bar"),
        (TYPE.BAR_STACKED_100, "bar"),
        (TYPE.LINE_MARKERS, "line"),
        (TYPE.AREA_STACKED, "area"),
        (TYPE.RADAR, "line"),
        (TYPE.DOUGHNUT, "pie"),
    ],
)
def test_a_chart_has_the_files_values_in_every_format(type, name):
    reading = derender.read(written(charted(type)[0]))
    assert (reading.status, reading.embedded, reading.structure.type, reading.to("csv")) == (
        "checked",
        "office",
        name,
        SALES,
    )
    assert {(point.basis, point.origin) for point in reading.structure.series[0].points} == {("file", "file")}
    assert derender.Reading.from_json(reading.to("json")) == reading
    assert b"Milk" in encode(reading, "svg") and b"Milk" in encode(reading, "vega-lite")


def test_a_pie_draws_only_its_first_series():
    deck, chart = charted(TYPE.DOUGHNUT)
    (plot,) = chart._chartSpace.xpath("//c:doughnutChart")
    plot.tag = plot.tag.replace("doughnut", "pie")
    assert csv(deck) == "category,North\nTea,1.23456789\nMilk,-2\nRye,30\n"


def test_dates_levels_and_per_cents():
    days = csv(charted(TYPE.LINE, sales([date(2024, 1, 31), date(2024, 2, 29), date(2024, 3, 31)]))[0])
    assert days.splitlines()[2] == "2024-02-29,-2,"
    data = CategoryChartData(number_format="0%")
    for year in ("2023", "2024"):
        outer = data.add_category(year)
        outer.add_sub_category("H1"), outer.add_sub_category("H2")
    data.add_series("Share", [0.07, 0.14, 0.5, 1])
    assert csv(charted(data=data)[0]) == "category,Share (%)\n2023 H1,7\n2023 H2,14\n2024 H1,50\n2024 H2,100\n"


def test_points_beyond_an_axis_are_not_shown_and_a_bubble_keeps_its_size():
    points, bubbles = XyChartData(), BubbleChartData()
    for series, more in ((points.add_series("a"), ()), (bubbles.add_series("a"), (5,))):
        for x, y in ((1, 2), (2.5, 99), (3, 4)):
            series.add_data_point(x, y, *more)
    deck, chart = charted(TYPE.XY_SCATTER, points)
    chart.value_axis.maximum_scale = 10
    assert csv(deck) == "x,a\n1,2\n3,4\n"
    assert csv(charted(TYPE.BUBBLE, bubbles)[0]) == "x,a,a size\n1,2,5\n2.5,99,5\n3,4,5\n"


@pytest.mark.parametrize("hiding", ["filtered", "clear"])
def test_a_hidden_series_stays_hidden(hiding):
    deck, chart = charted()
    series = chart.plots[0].series[1]
    if hiding == "clear":
        series.format.fill.background()
    else:
        later = 'xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart"'
        extension = parse_xml(f"<c:extLst {nsdecls('c')} {later}><c:ext><c15:filteredBarSeries/></c:ext></c:extLst>")
        series._element.getparent().append(extension)
        extension[0][0].append(series._element)
    assert ("North" in csv(deck), "South" in derender.read(written(deck)).to("json")) == (True, False)


def test_a_chart_on_a_hidden_slide_or_partly_under_a_shape_is_only_listed():
    hidden, covered = charted()[0], charted()[0]
    hidden.slides[0]._element.set("show", "0")
    covered.slides[0].shapes.add_shape(MSO_SHAPE.RECTANGLE, 1_000_000, 1_000_000, 600_000, 900_000)
    readings = [one for deck in (hidden, covered) for one in derender.read_all(written(deck))]
    assert [(one.status, one.problems[0].code) for one in readings] == [("declined", "hidden"), ("declined", "covered")]


def test_a_claim_may_round_the_files_values_and_no_more():
    data = written(charted()[0])
    claims = [SALES.replace("1.23456789", value) for value in ("1.23", "1.24")]
    assert [derender.check(data, claim).verdict for claim in claims] == ["agrees", "differs"]


def filled(table, rows):
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            table.cell(r, c).text = text
    return table


ROWS = ("Name", "Code", "Pay"), ("Ann", "Il1 O0", "9911"), ("Bo", "=1+1", "7733")


def test_a_slides_table_has_its_merged_cells_and_none_that_are_covered():
    deck, slide = blank_slide()
    table = filled(slide.shapes.add_table(3, 3, 0, 0, 6_000_000, 1_200_000).table, ROWS)
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 1).text = "Secret"
    assert derender.read(written(deck)).structure.rows == (("Name Code", "", "Pay"), *ROWS[1:])
    slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, 4_100_000, 450_000, 800_000, 300_000)
    reading = derender.read(written(deck))
    assert (reading.status, [row[2] for row in reading.structure.rows]) == ("partial", ["Pay", "", "7733"])
    assert [(span.rows, span.columns) for span in reading.structure.spans] == [(1, 2)]


def test_a_word_files_table_comes_after_its_pictures_without_what_is_hidden():
    document = docx.Document()
    document.add_paragraph("Table 1: Pay.")
    table = filled(document.add_table(4, 3), [*ROWS, ("Secret",) * 3])
    table.rows[3]._tr.get_or_add_trPr().append(parse_xml(f'<w:del {nsdecls("w")} w:id="1"/>'))
    table.cell(1, 0).paragraphs[0].add_run("Secret").font.hidden = True
    table.cell(0, 2).paragraphs[0].add_run("3").font.superscript = True
    table.cell(1, 2).merge(table.cell(2, 2))
    reading = derender.read(written(document))
    assert (reading.caption, reading.status) == ("Table 1: Pay.", "checked")
    assert reading.to("csv") == "Name,Code,Pay³\nAnn,Il1 O0,9911 7733\nBo,'=1+1,\n"
    assert MarkItDown(enable_plugins=True).convert_stream(io.BytesIO(written(document))).markdown.count("Il1") == 1
    document.add_picture(io.BytesIO(saved(plotted(fruit), "png")))
    assert (derender.read(written(document)).figure, derender.read(written(document), figure=2).kind) == (1, "table")


def test_a_word_files_chart():
    document, part = docx.Document(), zipfile.ZipFile(io.BytesIO(written(charted()[0])))
    name = next(name for name in part.namelist() if name.startswith("ppt/charts/chart"))
    type = "application/vnd.openxmlformats-officedocument.drawingml.chart+xml"
    chart = docx.opc.part.Part(docx.opc.packuri.PackURI("/word/charts/chart1.xml"), type, part.read(name))
    id = document.part.relate_to(chart, docx.opc.constants.RELATIONSHIP_TYPE.CHART)
    graphic = f'<a:graphic><a:graphicData><c:chart r:id="{id}"/></a:graphicData></a:graphic>'
    inline = f'<wp:inline><wp:extent cx="5000000" cy="3000000"/>{graphic}</wp:inline>'
    document.add_paragraph().add_run()._r.append(
        parse_xml(f"<w:drawing {nsdecls('w', 'wp', 'a', 'c', 'r')}>{inline}</w:drawing>")
    )
    assert csv(document) == SALES


def workbook(arrange):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet("Ann's data")
        for k, row in enumerate(
            [("Day", "Mass", "Heat", "Error"), ("a", 1.5, 10, 0.5), ("b", 2.5, 20, 1), ("c", 4, 30, 2)]
        ):
            sheet.write_row(k, 0, row)
        arrange(book, sheet)
    return data.getvalue()


def column(number, **more):
    name = "'Ann''s data'"
    return {"name": [name[1:-1].replace("''", "'"), 0, number], "categories": f"={name}!$A$2:$A$4"} | {
        "values": "={0}!${1}$2:${1}$4".format(name, "ABCD"[number]),
        **more,
    }


def test_a_workbooks_chart_has_two_axes_error_bars_and_no_hidden_row():
    def arrange(book, sheet):
        bars, line = book.add_chart({"type": "column"}), book.add_chart({"type": "line"})
        bars.add_series(
            column(1, y_error_bars={"type": "custom", "plus_values": column(3)["values"], "direction": "plus"})
        )
        line.add_series(column(2, y2_axis=True))
        bars.combine(line)
        bars.set_title({"name": "Trial"})
        sheet.insert_chart("F8", bars)
        sheet.set_row(2, None, None, {"hidden": True})

    reading = derender.read(workbook(arrange))
    assert reading.to("csv") == "category,Mass,Mass high,Heat\na,1.5,2,10\nc,4,6,30\n"
    assert (reading.structure.title, [axis.side for axis in reading.structure.axes]) == (
        "Trial",
        ["bottom", "left", "right"],
    )


def test_a_workbooks_tables_chart_sheets_and_hidden_sheets():
    def arrange(book, sheet):
        sheet.write_datetime("A2", date(2024, 2, 29), book.add_format({"num_format": "d mmm yy"}))
        sheet.write("B2", 0.07, book.add_format({"num_format": "0%"}))
        sheet.write("D2", 99, book.add_format({"num_format": ";;;"}))
        sheet.add_table(
            "A1:D3", {"name": "Trial", "columns": [{"header": name} for name in ("Day", "Mass", "Heat", "Error")]}
        )
        sheet.set_column("C:C", None, None, {"hidden": True})
        first, second = book.add_chart({"type": "pie"}), book.add_chart({"type": "pie"})
        first.add_series(column(1)), second.add_series(column(1))
        book.add_chartsheet().set_chart(first)
        (hidden := book.add_worksheet()).insert_chart("A1", second)
        hidden.hide()

    table, chart, hidden = derender.read_all(workbook(arrange))
    assert (table.caption, table.to("csv")) == ("Trial", "Day,Mass,Error\n2024-02-29,7%,\nb,2.5,1\n")
    assert (chart.page, chart.structure.type, hidden.problems[0].code) == (2, "pie", "hidden")


@pytest.mark.parametrize(("top", "status"), [(40, "declined"), (-60, "checked")])
def test_a_word_files_table_under_a_floating_box_is_only_listed(top, status):
    document = docx.Document()
    box = f'<rect xmlns="vml" style="position:absolute;margin-left:9pt;margin-top:{top}pt;width:1in;height:20pt"/>'
    document.add_paragraph().add_run()._r.append(parse_xml(f"<w:pict {nsdecls('w')}>{box}</w:pict>"))
    filled(document.add_table(3, 3), ROWS)
    assert derender.read(written(document)).status == status
