import json

import pytest
from laid_out import SORTS, laid_out, lines
from scripted import bars, charted, sampler

import derender
from derender import InputError
from derender.kinds.chart.structure import Axis

CHART = bars(
    {"Men": (1200.5, 3400, 560.25), "Women": (2100, 980, 4000)},
    labels=("Zürich", "New York", "Oslo"),
    top=5000,
    basis="printed",
)
PLAIN = "City,Men,Women\nZürich,1200.5,2100\nNew York,3400,980\nOslo,560.25,4000\n"
ROWS = [line.split(",") for line in PLAIN.splitlines()]
SAVED = {
    "plain": PLAIN,
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "thousands": "City;Men;Women\nZürich;1.200,5;2.100\nNew York;3.400;980\nOslo;560,25;4.000\n",
    "quoted thousands and currency": 'City,Men ($),Women ($)\nZürich,"$1,200.50","$2,100"\nNew York,"$3,400",$980\n'
    "Oslo,$560.25,$4000\n",
    "BOM and CRLF": ("\ufeff" + PLAIN.replace("\n", "\r\n")).encode(),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "Windows code page": PLAIN.encode("cp1252"),
    "title and note": f"Table 1: people,,\n\n{PLAIN},,\nSource: a census\n",
    "title with commas": f"People, by city\n{PLAIN}Source: a census, I think\n",
    "from R": PLAIN.removeprefix("City,"),
    "with a total": PLAIN + "Total,5160.75,7070\n",
    "separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "transposed": "\n".join(map(",".join, zip(*ROWS, strict=True))),
    "reordered, in capitals": "\n".join(",".join([row[0], row[2], row[1]]) for row in [ROWS[0], *ROWS[:0:-1]]).upper(),
    "labels last": "\n".join(",".join(row[::-1]) for row in ROWS),
    "with remarks": "\n".join(",".join([*row, "ok" if k else "Remarks"]) for k, row in enumerate(ROWS)),
    "no header": PLAIN.partition("\n")[2],
    "index column": "\n".join(",".join([str(k - 1) if k else "", *row]) for k, row in enumerate(ROWS)),
    "long": "city,sex,n\n" + "".join(f"{row[0]},{ROWS[0][k]},{row[k]}\n" for row in ROWS[1:] for k in (1, 2)),
    "Markdown in a chat": "Sure, here it is:\n\n"
    + "".join(f"| {' | '.join(row)} |\n" for row in [ROWS[0], ["---"] * 3, *ROWS[1:]]),
    "fenced": f"Here, as asked, it is:\n```csv\n{PLAIN}```\nAnything else, at all?",
    "DePlot": "TITLE | People <0x0A> " + " <0x0A> ".join(map(" | ".join, ROWS)),
    "HTML": "<table>\n"
    + "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in ROWS)
    + "</table>",
    "JSON records": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]),
    "JSON columns": json.dumps({name: cells for name, *cells in zip(*ROWS, strict=True)}),
}


@pytest.mark.parametrize("claim", SAVED.values(), ids=SAVED)
def test_a_claim_gives_the_same_verdict_however_it_was_saved(claim):
    assert (derender.check(CHART, claim).verdict, derender.check(CHART, claim).matched) == ("agrees", 6)
    wrong = claim.replace("980", "990") if isinstance(claim, str) else claim.replace(b"8", b"9")
    verdict = derender.check(CHART, wrong)
    assert verdict.verdict == "differs"
    assert [(one.element, one.claimed, one.shown) for one in verdict.differences] == [
        ("[Bar New York, Women]", 990, 980)
    ]


@pytest.mark.parametrize(
    ("old", "new", "types"),
    [
        ("Men,Women", "Women,Men", ["value"] * 6),
        ("Women", "Children", ["name"]),
        ("Oslo,560.25,4000\n", "", ["missing"] * 2),
        ("Oslo", "Rome", ["extra", "missing"] * 2),
        ("3400", "-3400", ["value"]),
        ("3400", "lots", ["value"]),
        ("3400", "", ["missing"]),
        ("1200.5", "1200", ["value"]),
    ],
)
def test_each_mutation_differs_and_has_its_place(old, new, types):
    verdict = derender.check(CHART, PLAIN.replace(old, new))
    assert (verdict.verdict, [one.type for one in verdict.differences]) == ("differs", types)
    assert all(one.box or one.line for one in verdict.differences)
    assert not verdict


def test_a_bar_of_nothing_may_be_claimed_where_there_is_room_for_it():
    full = bars({"": (45, 0, 70)})
    (series,) = full.structure.series
    gapped = charted(
        full.structure.model_copy(update={"series": (series.model_copy(update={"points": series.points[::2]}),)})
    )
    verdicts = [derender.check(gapped, f"2019,45\n{row}\n2021,70\n").verdict for row in ("2020,0", "2020,3", "1999,0")]
    assert verdicts == ["agrees", "differs", "differs"]


def test_a_subset_may_leave_things_out_but_not_be_wrong():
    assert derender.check(CHART, "City,Women\nOslo,4000\n", subset=True)
    assert derender.check(CHART, "City,Men\nOslo,4000\n", subset=True).verdict == "differs"


@pytest.mark.parametrize(
    ("value", "tolerance", "verdict"),
    [(45.3, 0, "agrees"), (45.8, 0, "cannot_tell"), (47, 0, "differs"), (47, 5, "agrees")],
)
def test_a_measured_value_has_a_band_of_doubt(value, tolerance, verdict):
    claim = f"2019,{value}\n2020,50\n2021,70\n"
    assert derender.check(bars({"": (45, 50, 70)}, error=0.5), claim, tolerance=tolerance).verdict == verdict


def test_what_the_reading_cannot_settle_is_not_settled():
    partial = CHART.model_copy(update={"status": "partial"})
    claims = [
        (partial, PLAIN),
        (partial, PLAIN.replace("980", "990")),
        (CHART, PLAIN.replace("York", "Yorck")),
        (sampler(), PLAIN),
    ]
    assert {derender.check(*pair).verdict for pair in claims} == {"cannot_tell"}


@pytest.mark.parametrize("sort", SORTS)
def test_every_sort_of_chart_agrees_with_its_own_formats_and_not_with_another_chart(sort):
    reading, other = (charted(laid_out(sort, seed)[0]) for seed in (0, 1))
    for claim in (reading.to("csv"), reading.to("csv-long"), reading.to("json"), reading):
        assert derender.check(reading, claim).differences == ()
    assert derender.check(reading, other.to("csv")).verdict == "differs"


def test_a_line_may_be_claimed_at_other_places_but_not_without_its_peak():
    line = charted(lines([(10, 10), (50, 90), (90, 10)]))
    assert derender.check(line, "x,y\n10,10\n30,50\n50,90\n90,10\n")
    assert derender.check(line, "x,y\n10,10\n30,60\n50,90\n90,10\n").verdict == "differs"
    assert derender.check(line, "x,y\n10,10\n90,10\n").verdict == "differs"


def test_a_pie_of_shares_agrees_with_the_counts_behind_it():
    pie = charted(laid_out("pie")[0])
    claim = "".join(f'"{point.x}",{point.y * 7}\n' for point in pie.structure.series[0].points)
    assert "shares" in derender.check(pie, claim).notes[0]
    assert derender.check(pie, claim)
    halved = "".join(f'"{point.x}",{point.y / 2}%\n' for point in pie.structure.series[0].points)
    assert derender.check(pie, halved).verdict == "differs"


@pytest.mark.parametrize(("title", "verdict"), [("In millions", "agrees"), ("In thousands", "cannot_tell")])
def test_a_suffix_is_left_only_to_a_title_that_gives_it(title, verdict):
    chart = bars({"Sales": (45, 50, 70)}, basis="printed")
    chart = chart.model_copy(update={"structure": chart.structure.model_copy(update={"title": title})})
    assert derender.check(chart, "2019,45M\n2020,50M\n2021,70M\n").verdict == verdict


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (b"", "empty"),
        (b"PK\3\4", "workbook"),
        (b"\x89PNG\0\0\1", "not text"),
        (b"I cannot see a chart.", "cannot be read"),
        (b"[1, 2", "not valid JSON"),
        (b"1,2\n" * 20_001, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_claim_that_cannot_be_read_is_an_error_and_no_verdict(claim, cause):
    with pytest.raises(InputError, match=cause):
        derender.check(CHART, claim)


@pytest.mark.parametrize(
    ("header", "swap", "verdict"),
    [
        ("x,y", False, "agrees"),
        ("y,x", True, "agrees"),
        ("Speed,Time (s)", True, "agrees"),
        ("Speed,t", True, "agrees"),
        ("", False, "agrees"),
        ("x,y", True, "differs"),
        ("y,x", False, "differs"),
        ("Time,Speed", True, "differs"),
        ("Speed,Time", False, "differs"),
        ("p,q", True, "cannot_tell"),
        ("", True, "cannot_tell"),
    ],
)
@pytest.mark.parametrize(("count", "turned"), [(3, False), (3, True), (45, False)])
def test_x_and_y_may_be_swapped_only_with_their_headings(header, swap, verdict, count, turned):
    points = [(5 + 2 * k, 20 + 37 * k % 70) for k in range(count)]
    chart = lines(points)
    axes = [
        axis.model_copy(update={"title": title})
        for axis, title in zip(chart.axes, ("Time", "Speed (m/s)"), strict=True)
    ]
    rows = [header.split(",")] * bool(header) + [[str(n) for n in (point[::-1] if swap else point)] for point in points]
    claim = "\n".join(map(",".join, zip(*rows, strict=True) if turned else rows))
    found = derender.check(charted(chart.model_copy(update={"axes": axes})), claim)
    assert (found.verdict, "swapped" in str(found)) == (verdict, verdict != "agrees")


def test_labels_show_which_column_is_x_even_if_they_are_years():
    assert derender.check(bars({"": (45, 50, 70)}), "45,2019\n50,2020\n70,2021\n").verdict == "agrees"


def test_a_spreadsheets_serial_dates_are_dates():
    days = Axis(id="x", role="x", side="bottom", scale="date", calibration=((90, 18262), (490, 18322)))
    chart = lines([("2020-01-01", 3), ("2020-02-01", 40), ("2020-03-01", 9)])
    dated = charted(chart.model_copy(update={"axes": (days, chart.axes[1])}))
    for reading in (dated, bars({"A": (3, 40, 9)}, labels=("Jan 2020", "Feb 2020", "Mar 2020"), top=50)):
        assert derender.check(reading, "date,A\n43831,3\n43862,40\n43891,9\n").verdict == "agrees"
        assert derender.check(reading, "date,A\n43831,3\n43852,40\n43891,9\n").verdict == "differs"
