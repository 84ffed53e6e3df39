"""Tables as papers set them, drawn by matplotlib as pictures and as PDFs."""

import io

import pytest
from matplotlib.figure import Figure
from PIL import Image

import derender
from derender.kinds.registry import load_kind
from derender.kinds.table.structure import Span
from derender.sources.inputs import open_source
from derender.vision.evidence import Evidence

RESULTS = (
    ("Method", "Small", "", "Large", ""),
    ("", "Acc", "Time", "Acc", "Time"),
    ("Linear", "78.4 ± 0.3", "12", "81.9 ± 0.2", "35"),
    ("Forest", "76.6 ± 1.1", "48", "83.0 ± 0.7", "96"),
    ("Sparse", "69.5 ± 0.4", "27", "74.2 ± 0.9", "53"),
    ("Hybrid", "80.1 ± 0.6", "64", "85.7 ± 0.5", "88"),
)
SPANNERS = Span(row=0, column=1, columns=2), Span(row=0, column=3, columns=2)
PLAIN = (("Plan", "Backup", "Households", "Price"), ("Free", "23", "61", "40"), ("Basic", "75", "18", "12"))
PLAIN += (("Team", "94", "57", "30"), ("Pro", "36", "82", "55"))
COLUMN_PT, ROW_PT = 66, 14


def typeset(rows, rules, format="png", spanners=(), short_rules=False, upward=False, watermark=False):
    """`rules` are the rows that have one above them. The first row is taller if it is written `upward`."""
    extra = 50 * upward
    width, height = COLUMN_PT * len(rows[0]) + 30, ROW_PT * len(rows) + 30 + extra
    figure = Figure((width / 72, height / 72), dpi=160)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-15, width - 15), ylim=(height - 15 - extra, -15 - extra))
    axes.set_axis_off()
    if watermark:
        axes.text(0.4 * width, 0.4 * height, "DRAFT", size=52, color="0.8", rotation=18, ha="center", va="center")
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            columns = next((span.columns for span in spanners if (span.row, span.column) == (row, column)), 1)
            turned = {"rotation": 90, "va": "bottom"} if upward and column and not row else {"va": "baseline"}
            axes.text((column + columns / 2) * COLUMN_PT, (row + 0.75) * ROW_PT, text, size=9, ha="center", **turned)
    for row in rules:
        axes.hlines(row * ROW_PT - extra * (not row), 0, width - 30, "black", linewidth=0.6)
    for span in spanners if short_rules else ():
        axes.hlines(
            ROW_PT, span.column * COLUMN_PT + 5, (span.column + span.columns) * COLUMN_PT - 5, "black", linewidth=0.5
        )
    figure.savefig(data := io.BytesIO(), format=format)
    return data.getvalue()


@pytest.mark.parametrize(("format", "short_rules"), [("png", False), ("pdf", True)])
def test_rules_part_groups_of_rows_and_spanners_cover_their_columns(format, short_rules):
    reading = derender.read(typeset(RESULTS, (0, 2, 4, 6), format, SPANNERS, short_rules))
    assert (reading.status, reading.structure.rows) == ("checked", RESULTS)
    assert set(SPANNERS) == {span for span in reading.structure.spans if span.columns > 1}


def test_two_rows_that_are_joined_fail_the_check():
    picture = typeset(PLAIN, (0, 1, 3, 5))
    joined = derender.read(
        picture, hints={"corrections": [{"edits": [{"do": "join_cells", "id": "c1.0", "line": "row"}]}]}
    )
    figure = derender.kinds.base.Figure(joined.structure, joined.scene, joined.size)
    problems = load_kind("table").verify(figure, Evidence(next(open_source(picture)))).problems
    assert any("seems to be several rows" in problem.message for problem in problems)


@pytest.mark.parametrize("turn", [90, 270])
def test_a_table_that_is_set_sideways(turn):
    image = Image.open(io.BytesIO(typeset(PLAIN, (0, 1, 5)))).rotate(turn, expand=True)
    reading = derender.read(image)
    assert (reading.status, reading.structure.rows) == ("checked", PLAIN)
    at = next(text.center for text in reading.scene.texts if text.text == "57")
    assert derender.read(image, hints={"table": {"texts": [{"at": at, "text": "58"}]}}).structure.rows[3][2] == "58"


@pytest.mark.parametrize("format", ["png", "pdf"])
@pytest.mark.parametrize("hazard", ["upward", "watermark"])
def test_upward_headings_and_watermarks(hazard, format):
    reading = derender.read(typeset(PLAIN, (0, 1, 5), format, **{hazard: True}))
    assert (reading.status, reading.structure.rows) == ("checked", PLAIN)


def test_ticks_and_crosses_are_signs_and_letters_stay_letters():
    ticked = (PLAIN[0], ("Free", "✓", "✗", "V"), ("Basic", "✗", "✓", "7"), ("Team", "✓", "✓", "Y"))
    lettered = (PLAIN[0], ("Free", "X", "12", "V"), ("Basic", "Y", "45", "X"), ("Team", "X", "78", "K"))
    assert [derender.read(typeset(rows, (0, 1, 4))).structure.rows for rows in (ticked, lettered)] == [ticked, lettered]


def test_a_hint_fills_an_empty_cell():
    picture = typeset((*PLAIN[:-1], ("Pro", "", "82", "55")), (0, 1, 5))
    texts = {text.text: text.center for text in derender.read(picture).scene.texts}
    hints = {"table": {"texts": [{"at": (texts["94"][0], texts["82"][1]), "text": "36"}]}}
    assert derender.read(picture, hints=hints).structure.rows == PLAIN


def with_close_headings():
    """The headings are further apart than words, and nearer than columns are elsewhere."""
    figure = Figure((3, 1.3), dpi=200)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 216), ylim=(94, 0))
    axes.set_axis_off()
    rows = (("Plan", "Hour-20", "Hour-40", "Hour-60"), *PLAIN[1:])
    for row, cells in enumerate(rows):
        for x, text in zip((30, 90, 131.3, 172.6), cells, strict=True):
            axes.text(x, 22 + row * ROW_PT, text, size=9, ha="center")
    axes.hlines([11, 26, 83], 10, 200, "black", linewidth=0.6)
    figure.savefig(data := io.BytesIO(), format="png")
    return data.getvalue(), rows


def test_headings_that_nearly_touch_are_each_over_their_column():
    picture, rows = with_close_headings()
    reading = derender.read(picture)
    assert (reading.status, reading.structure.rows, reading.structure.spans) == ("checked", rows, ())


def test_headings_that_are_taken_for_one_fail_the_check(monkeypatch):
    monkeypatch.setattr("derender.kinds.table.read.read.with_gutters", lambda region, _: region)
    reading = derender.read(with_close_headings()[0])
    assert any("seems to be 3 cells" in problem.message for problem in reading.problems)
