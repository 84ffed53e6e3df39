from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw

import derender
from derender.draw.font import load_font
from derender.kinds.base import Figure
from derender.kinds.registry import load_kind
from derender.kinds.table.formats.text import write_csv, write_html, write_markdown
from derender.kinds.table.structure import Span, Table
from derender.kinds.table.verify import check_table
from derender.lab.generate import chart
from derender.lab.generate.table import draw_table, generate
from derender.scene.model import Scene
from derender.sources.inputs import open_source
from derender.vision.evidence import Evidence

PLAIN = (
    ("Name", "Count", "Notes"),
    ("Egypt", "1,204", "Shipped in two parts by sea"),
    ("Ghana", "", "Paid"),
    ("Japan", "72", "None"),
)
MERGED = Table(
    rows=(("Region", "Sales", ""), ("North", "12.5", "30"), ("", "8", "41"), ("South", "1,500", "2")),
    spans=(Span(row=0, column=1, columns=2), Span(row=1, column=0, rows=2)),
)


@pytest.fixture(scope="module")
def reading():
    return derender.read(draw_table(MERGED, "ruled", Random(2), 16))


@pytest.mark.parametrize("style", ["rows", "booktabs", "striped", "unruled"])
def test_wrapped_and_empty_cells_are_read_however_it_is_ruled(style):
    reading = derender.read(draw_table(Table(rows=PLAIN), style, Random(style), 16))
    assert (reading.kind, reading.status, reading.structure.rows) == ("table", "checked", PLAIN)


@pytest.mark.parametrize(("style", "seed"), [("sudoku", 4), ("heat", 0), ("matplotlib", 3)])
def test_generated_tables(style, seed):
    picture, truth = generate(seed, style)
    assert derender.read(picture).structure.rows == truth.rows


def test_merged_cells_are_spans(reading):
    assert (reading.status, reading.structure.rows, reading.structure.spans) == ("checked", MERGED.rows, MERGED.spans)
    assert '<tr><td>Region</td><td colspan="2">Sales</td></tr>\n<tr><td rowspan="2">North</td>' in reading.to("html")


def test_an_empty_table_whose_frame_is_the_pictures_edge_has_its_size():
    image = Image.new("RGB", (500, 500), "white")
    for k in range(8):
        ImageDraw.Draw(image).line((k * 500 / 7, 0, k * 500 / 7, 500), "black", 5)
        ImageDraw.Draw(image).line((0, k * 100, 500, k * 100), "black", 5)
    assert str(derender.read(image)).endswith("Table of 5 rows by 7 columns, all empty.\n")


def test_charts_and_prose_are_no_tables():
    prose = Image.new("RGB", (420, 140), "white")
    words = "A figure was drawn by a program, so\na guess at it can be tested: draw it\nagain and compare the two."
    ImageDraw.Draw(prose).multiline_text((12, 12), words, "black", load_font(18), spacing=8)
    for picture in (prose, *(sample.picture for sample, _ in zip(chart.samples(range(2)), range(6), strict=False))):
        evidence = Evidence(next(open_source(picture)))
        assert not any(load_kind(name).likelihood(evidence) for name in ("maze", "grid", "chess", "table"))


def test_swapped_changed_and_dropped_cells_fail_the_check(reading):
    table = reading.structure
    assert check_table(table, reading.scene) == (1, [])
    for old, new in (({"30": "41", "41": "30"}, 2), ({"12.5": "12.6"}, 1), ({"South": ""}, 1)):
        rows = tuple(tuple(old.get(text, text) for text in row) for row in table.rows)
        explained, problems = check_table(table.model_copy(update={"rows": rows}), reading.scene)
        assert explained < 1
        assert [problem.code for problem in problems] == ["misplaced_text"] * new


def test_a_sudoku_that_breaks_its_rules_is_doubted():
    rows = np.full((9, 9), "")
    rows[0, 0] = rows[0, 7] = "5"
    _, problems = check_table(Table(rows=rows.tolist()), Scene())
    assert "row 0 has 5 twice" in problems[-1].message


def test_a_hint_sets_the_cell_at_its_place(reading):
    at = next(text.center for text in reading.scene.texts if text.text == "41")
    hints = derender.Hints(table={"texts": [{"at": at, "text": "47"}]}, crop=(5, 5, *reading.size))
    hinted = derender.read(draw_table(MERGED, "ruled", Random(2), 16), hints=hints)
    assert (hinted.status, hinted.structure.rows[2]) == ("checked", ("", "8", "47"))


def test_text_stays_text_in_every_format():
    figure = Figure(Table(rows=(("=1+1", "<b>a|b</b>"), ("-5", "[x](y)"))), Scene(), (1, 1))
    assert write_csv(figure) == "'=1+1,<b>a|b</b>\n-5,[x](y)\n"
    assert write_markdown(figure).splitlines()[::2] == [r"| =1+1 | \<b\>a\|b\</b\> |", r"| -5 | \[x\](y) |"]
    assert "<td>&lt;b&gt;a|b&lt;/b&gt;</td>" in write_html(figure)


@pytest.mark.parametrize("format", ["csv", "markdown", "html"])
def test_its_own_formats_are_claims_that_agree_until_changed(reading, format):
    assert derender.check(reading, reading.to(format)).verdict == "agrees"
    verdict = derender.check(reading, reading.to(format).replace("41", "14"))
    assert [one.message for one in verdict.differences] == ['Row 2, column 2 is "41", not "14".']


def test_a_claim_may_repeat_merged_text_respell_numbers_and_leave_out_rows(reading):
    claim = "Region;Sales;Sales\nNorth;12,50;30\nNorth;8;41\n"
    assert derender.check(reading, claim + "South;1500;2\n").verdict == "agrees"
    assert derender.check(reading, claim).verdict == "differs"
    assert derender.check(reading, claim, subset=True).verdict == "agrees"


def test_a_claim_may_have_the_headed_columns_in_another_order():
    reading = derender.Reading(kind="table", status="checked", structure=Table(rows=(("a", "b"), ("x", "1"))))
    assert [derender.check(reading, claim).verdict for claim in ("b,a\n1,x\n", "b,a\nx,1\n")] == ["agrees", "differs"]


def test_a_windows_bar_and_pane_are_no_rules():
    picture, truth = generate(1003, "unruled", "screenshot")
    assert derender.read(picture).structure.shape == truth.shape


def test_wrapped_lines_that_are_wider_than_their_heading_are_kept():
    rows = (("Name", "Size", "Note"), ("Oak", "12", "Shipped in two parts by sea"), ("Yew", "30", "Paid"))
    rows += (("Elm", "45", "Ask the branch for a new quote"),)
    assert derender.read(draw_table(Table(rows=rows), "unruled", Random("unruled 1001"), 16)).structure.rows == rows


def ruled_tightly(rows, widths, inset):
    """Each cell in a box of its own, with its writing 3 px from the right side."""
    xs = np.cumsum([14, *widths]).tolist()
    image = Image.new("RGB", (xs[-1] + 14, 28 + 26 * len(rows)), "white")
    pen = ImageDraw.Draw(image)
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            x, y = xs[column + 1] - inset, 14 + 26 * row
            pen.rectangle((xs[column], y, x, y + 26 - inset), outline="#555")
            pen.text((x - 3, y + 13), text, "black", load_font(15), "rm")
    return image


@pytest.mark.parametrize("inset", [0, 3])
def test_a_rule_beside_the_writing_is_no_digit(inset):
    rows = (("Name", "Count", "Share"), ("Egypt", "3", "26,246"), ("Ghana", "7", "13,426"), ("Japan", "52", "790"))
    assert derender.read(ruled_tightly(rows, (70, 60, 70), inset)).structure.rows == rows


def striped(rows, xs, seams=False):
    """Rows of two lines' height. The heading of the last column is centred, and all else is flush left."""
    image = Image.new("RGB", (xs[-1] + 14, 28 + 48 * len(rows)), "white")
    pen = ImageDraw.Draw(image)
    for row, cells in enumerate(rows):
        y = 14 + 48 * row
        for column, text in enumerate(cells):
            if row % 2 == 0:
                pen.rectangle((xs[column], y, xs[column + 1], y + 47), "#c8dcf0")
                pen.line((xs[column], y, xs[column], y + 47), "#dce8f4" if seams else "#c8dcf0")
            x = xs[column] + (90 if (row, column) == (0, len(cells) - 1) else 8)
            pen.multiline_text((x, y + 24), text, "black", load_font(15), "lm", spacing=3)
    return image


@pytest.mark.parametrize("seams", [False, True])
def test_wrapped_cells_under_a_centred_heading_keep_their_columns(seams):
    rows = [("Name", "Day", "Notes")]
    rows += [
        (name, "2024-05-22", "Sent by sea and then by road\nhome") for name in ("Egypt", "Ghana", "Japan", "Kenya")
    ]
    reading = derender.read(striped(rows, (14, 75, 185, 430), seams))
    assert reading.kind == "table"
    assert reading.structure.rows == tuple(tuple(text.replace("\n", " ") for text in row) for row in rows)


def test_stacked_bars_whose_values_line_up_are_no_table():
    parts = {
        "Ants": (52, 33, 15),
        "Bees": (47, 40, 13),
        "Cats": (56, 30, 14),
        "Dogs": (49, 39, 12),
        "Eels": (54, 29, 17),
    }
    image = Image.new("RGB", (330, 200), "white")
    pen = ImageDraw.Draw(image)
    for row, (name, values) in enumerate(parts.items()):
        x, y = 90, 30 + 23 * row
        pen.text((x - 10, y), name, "black", load_font(11), "rm")
        for value, colour in zip(values, ["#a83", "#db4", "#eda"], strict=True):
            pen.rectangle((x, y - 8, x + 2 * value, y + 8), colour)
            pen.text((x + value, y), str(value), "black", load_font(11), "mm")
            x += 2 * value
    assert derender.read(image).kind == "chart"


def test_two_columns_stay_apart_when_most_lines_lack_one_of_them():
    picture, truth = generate(5003, "rows", "plain")
    assert derender.read(picture).structure.shape == truth.shape


def test_writing_that_all_but_touches_its_rules():
    rows = (
        ("Country", "Mean", "Count"),
        ("Brazil", "87.80", "103"),
        ("Mexico", "37.78", "82"),
        ("Norway", "4.5", "48"),
    )
    image = Image.new("RGB", (1050, 330), "white")
    pen = ImageDraw.Draw(image)
    for (row, column), text in np.ndenumerate(rows):
        x, y = 45 + 320 * column, 45 + 60 * row
        pen.rectangle((x, y, x + 323, y + 63), None, "black", 4)
        pen.text((x + 6, y + 32), text, "black", load_font(45), "lm")
    assert derender.read(image.reduce(3)).structure.rows == rows
