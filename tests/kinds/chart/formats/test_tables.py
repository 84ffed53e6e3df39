import csv
import io

import pytest
from laid_out import SORTS, figure_of, laid_out, lines, worded
from markdown_it import MarkdownIt

from derender.kinds.chart.formats import FORMATS, describe
from derender.kinds.chart.formats.frames import to_frame
from derender.kinds.chart.structure import Datum


def wide(chart, **export):
    return list(csv.reader(io.StringIO(FORMATS["csv"].write(figure_of(chart, **export)))))


def long(chart, **export):
    return list(csv.DictReader(io.StringIO(FORMATS["csv-long"].write(figure_of(chart, **export)))))


@pytest.mark.parametrize("sort", SORTS)
def test_both_forms_hold_every_value(sort):
    chart, _ = laid_out(sort)
    values = [point.y for one in chart.series for point in one.points]
    assert [float(row["y"]) for row in long(chart)] == pytest.approx(values)
    header, *rows = wide(chart)
    columns = [k for k, name in enumerate(header) if k and not name.endswith(("low", "high", "q1", "q3"))]
    assert [float(row[k]) for k in columns for row in rows if row[k]] == pytest.approx(values)


def test_series_share_rows_and_a_repeated_x_is_kept():
    chart = lines([(1, 5), (3, 6), (3, 7)], [(2, 1e-7), (3, 1.5e9)])
    assert wide(chart) == [
        ["x", "A", "B"],
        ["1", "5", ""],
        ["2", "", "0.0000001"],
        ["3", "6", "1500000000"],
        ["3", "7", ""],
    ]


def test_a_loop_stays_in_path_order():
    assert [row[0] for row in wide(lines([(2, 1), (3, 2), (2, 3), (1, 2)]))[1:]] == ["2", "3", "2", "1"]


def test_blank_categories_keep_their_rows():
    chart = worded("")
    first = chart.series[0].model_copy(update={"points": chart.series[0].points[1:]})
    rows = wide(chart.model_copy(update={"series": (first, *chart.series[1:])}))[1:]
    assert [row[1] == "" for row in rows] == [True] + [False] * (len(rows) - 1)


def test_the_long_form_carries_status_errors_and_meaning():
    points = [Datum(x=1, y=5, error=0.1, high=6.5), Datum(x=2, y=7, basis="both")]
    barred, bare = long(lines(points), status="partial", source="a.png")
    wanted = {
        "source": "a.png",
        "status": "partial",
        "precision": "0.1",
        "low": "",
        "spread": "1.5",
        "error_bars": "unknown",
    }
    assert wanted.items() <= barred.items()
    assert (bare["basis"], bare["error_bars"]) == ("both", "")
    assert long(lines(points, error_bars="se"))[0]["error_bars"] == "se"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1+1"])
def test_no_text_is_a_formula(text):
    cells = [cell for row in [*wide(worded(text)), *map(dict.values, long(worded(text), source=text))] for cell in row]
    assert "'" + text in cells
    assert not any(cell.startswith(text) for cell in cells)


@pytest.mark.parametrize("text", ["-5", "18-24", 'a, "b"\nc', "Größe"])
def test_other_text_is_unchanged(text):
    assert wide(worded(text))[1][0] == text


@pytest.mark.parametrize(
    "text", ["a|b", "<b>x</b>", "[a](b)", "*a* _b_ `c`", "a\\|b", "&amp;", "![a](b)", "~~a~~", "a_b & c"]
)
def test_markdown_shows_text_as_text(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(describe(figure_of(worded(text))))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text", "softbreak"}
    cells = [tokens[k + 1].children[0].content for k, token in enumerate(tokens) if token.type == "td_open"]
    assert cells[0] == text
    assert len(cells) == sum(len(row) for row in wide(worded(text))[1:])


def test_a_long_table_is_thinned_and_says_so():
    text = describe(figure_of(laid_out("line smooth")[0]))
    assert "These are 60 of 161 rows" in text
    assert text.count("\n|") == 62


def test_resampling_gives_a_common_grid_with_nothing_made_up():
    chart = lines([(0.5, 1), (2.5, 5), Datum(x=4.5, y=0, gap=True), (5, 3)], [(3, 30), (1, 10)])
    assert wide(chart, resample=1)[1:] == [["1", "2", "10"], ["2", "4", "20"], ["3", "", "30"], ["5", "3", ""]]
    assert [row["basis"] for row in long(chart, resample=1)][:3] == ["interpolated", "interpolated", "measured"]


def test_resampling_follows_the_scales():
    assert wide(lines([(1, 1), (100, 100)], scale="log", y_scale="log"), resample=1)[2] == ["10", "10"]
    assert wide(lines([("2020-01-01", 0), ("2020-01-03", 4)], scale="date"), resample=1)[2] == ["2020-01-02", "2"]


def test_an_end_within_its_error_reaches_the_grid():
    chart = lines([Datum(x=0.01, y=1, x_error=0.02), Datum(x=0.99, y=2, x_error=0.02)])
    assert wide(chart, resample=1)[1:] == [["0", "1"], ["1", "2"]]


@pytest.mark.parametrize(
    ("sort", "step", "message"),
    [
        ("bar", 1, "Only lines"),
        ("scatter", 1, "Only lines"),
        ("line loop", 1, "turns back"),
        ("line smooth", 1e-300, "100,000"),
    ],
)
def test_what_cannot_be_resampled_is_refused(sort, step, message):
    with pytest.raises(ValueError, match=message):
        wide(laid_out(sort)[0], resample=step)


def test_frames_have_dates_numbers_and_plain_text():
    figure = figure_of(laid_out("line dates multiple")[0])
    assert to_frame(figure, wide=False).dtypes[["x", "y", "low"]].map(lambda type: type.kind).tolist() == [
        "M",
        "f",
        "f",
    ]
    assert to_frame(figure, wide=True).iloc[0, 1] == figure.structure.series[0].points[0].y
    assert to_frame(figure_of(worded("=1+1")), wide=False)["x"][0] == "=1+1"
