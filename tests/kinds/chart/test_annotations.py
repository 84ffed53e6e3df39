"""Numbers at risk and significance marks, from texts that are laid out by hand."""

import csv
import io
from types import SimpleNamespace

import numpy as np
import pytest
from laid_out import figure_of, lines
from scripted import bars

from derender.kinds.chart.at_risk import read_at_risk
from derender.kinds.chart.formats import FORMATS, describe
from derender.kinds.chart.ledger import Ledger
from derender.kinds.chart.significance import read_significance
from derender.kinds.chart.structure import Style, Tick
from derender.scene.model import Text

STEPS = [(0, 100.2), (4, 100.2), (4, 80), (9, 80.3), (9, 55), (24, 55)]
RED, BLUE = (200, 30, 30), (30, 30, 200)


def text(words, x, y, **more):
    width = 6 * len(words)
    places = tuple((x - width / 2 + 3 + 6 * k, y) for k in range(len(words)))
    box = (x - width / 2, y - 5, x + width / 2, y + 5)
    return Text(text=words, box=box, center=(x, y), width=width, height=10, characters=places, **more)


def survival(*names, steps=STEPS):
    chart = lines(*[steps] * len(names))
    ticks = tuple(Tick(at=100 + 10 * time, value=time) for time in (0, 12, 24))
    x = chart.axes[0].model_copy(update={"ticks": ticks, "calibration": ((100, 0), (340, 24))})
    series = tuple(
        one.model_copy(update={"id": f"s{k}", "name": name, "style": Style(color=colour)})
        for k, (one, name, colour) in enumerate(zip(chart.series, names, (RED, BLUE), strict=False))
    )
    return chart.model_copy(update={"axes": (x, chart.axes[1]), "series": series})


def table(chart, *rows, heading="No. at risk", colours=((0, 0, 0),) * 3):
    texts = [text(heading, 40, 380)]
    for k, (label, *cells) in enumerate(rows):
        texts += [text(label, 40, 395 + 14 * k)] if label else []
        texts += [text(one, 100 + 120 * j, 395 + 14 * k, color=colours[k]) for j, one in enumerate(cells) if one]
    found, problems = read_at_risk(Ledger(SimpleNamespace(texts=texts)), chart)
    return chart.model_copy(update={"at_risk": found}), [problem.code for problem in problems]


def test_rows_go_to_their_curves_by_name_and_not_by_order():
    rows = ("Drug", "1,200 (0)", "70 (3)", "9 (8)"), ("Device", "90", "40", "0")
    chart, problems = table(survival("Device + drug", "Drug alone"), *rows)
    assert [(row.series, row.counts) for row in chart.at_risk] == [
        ("s1", ((0, 1200), (12, 70), (24, 9))),
        ("s0", ((0, 90), (12, 40), (24, 0))),
    ]
    assert not problems


def test_rows_with_no_name_go_by_colour_or_to_no_curve():
    rows = ("", "50", "20", "3"), ("", "40", "10", "1")
    assert [row.series for row in table(survival("A", "B"), *rows, colours=(BLUE, RED))[0].at_risk] == ["s1", "s0"]
    assert [row.series for row in table(survival("A", "B"), *rows)[0].at_risk] == ["", ""]


def test_a_label_is_parted_from_a_number_that_it_runs_into():
    texts = [text("At risk", 40, 380), text("Arm 2 229", 82, 395), text("66", 220, 395), text("9", 340, 395)]
    (row,), _ = read_at_risk(Ledger(SimpleNamespace(texts=texts)), survival("A"))
    assert (row.name, row.counts) == ("Arm 2", ((0, 229), (12, 66), (24, 9)))


@pytest.mark.parametrize("cells", [("50", "70", "3"), ("", "20", "3")])
def test_a_row_that_rises_or_has_no_start_is_in_doubt(cells):
    assert table(survival("A"), ("A", *cells))[1] == ["doubtful_at_risk"]


def test_other_tables_are_not_numbers_at_risk():
    assert not table(survival("A"), ("A", "50", "20", "3"), heading="Events")[0].at_risk
    assert len(table(survival("A"), ("A", "50", "20", "3"), ("Censored", "0", "2", "5"))[0].at_risk) == 1


def test_the_export_has_shares_that_never_rise_and_the_numbers_at_risk():
    chart, _ = table(survival("Drug"), ("All", "50", "20", "3"))
    rows = list(csv.DictReader(io.StringIO(FORMATS["csv-km"].write(figure_of(chart)))))
    assert {row["arm"] for row in rows} == {"Drug"}
    assert [row["survival"] for row in rows] == ["1", "1", "0.8", "0.8", "0.55", "0.55", "", "", ""]
    assert [(row["time"], row["nrisk"]) for row in rows[6:]] == [("0", "50"), ("12", "20"), ("24", "3")]


@pytest.mark.parametrize(
    ("steps", "cause"), [([(0, 0), (5, 20)], "starts at 0"), ([(0, 1), (5, 0.5), (9, 0.7)], "rises at 9")]
)
def test_what_is_no_survival_curve_is_refused(steps, cause):
    with pytest.raises(ValueError, match=cause):
        FORMATS["csv-km"].write(figure_of(survival("A", steps=steps)))


def marked(marks, rules=(), turned=False, columns=("A",)):
    """The bars stand at 100, 160 and 220. A rule is its two ends and its row."""
    chart = bars(dict.fromkeys(columns, (30, 40, 50))).structure
    pixels = np.full((420, 420, 3), 255, np.uint8)
    for first, last, row in rules:
        pixels[row, first:last] = 0

    def place(x, y):
        return (420 - y, x) if turned else (x, y)

    series = tuple(
        one.model_copy(
            update={
                "points": tuple(p.model_copy(update={"id": one.name + p.x, "at": place(*p.at)}) for p in one.points)
            }
        )
        for one in chart.series
    )
    x = chart.axes[0].model_copy(update={"side": "left" if turned else "bottom"})
    chart = chart.model_copy(update={"series": series, "axes": (x, chart.axes[1]), "frame": (70, 70, 340, 340)})
    pixels = np.rot90(pixels, -1) if turned else pixels
    maps = SimpleNamespace(image=lambda name: 255 - pixels[..., 0])
    page = SimpleNamespace(
        pixels=pixels, maps=maps, background=np.full(3, 255.0), type_size=10, probability=lambda *_: 0
    )
    page.texts = [text(words, *place(x, y)) for words, x, y in marks]
    return chart.model_copy(update={"annotations": read_significance(Ledger(page), chart)})


@pytest.mark.parametrize("turned", [False, True])
def test_a_bracket_joins_two_groups_and_a_lone_mark_stands_over_one(turned):
    marks = [("**", 160, 90), ("ns", 130, 120), ("#", 220, 160), ("Dose", 220, 130)]
    chart = marked(marks, [(100, 220, 100), (100, 156, 130), (212, 228, 170)], turned)
    assert [(one.text, one.groups) for one in chart.annotations] == [
        ("**", (("A2019",), ("A2021",))),
        ("ns", (("A2019",), ("A2020",))),
        ("#", (("A2021",),)),
    ]


def test_a_bracket_may_end_over_a_whole_category():
    chart = marked([("*", 136, 90)], [(106, 166, 100)], columns=("A", "B"))
    assert chart.annotations[0].groups == (("A2019", "B2019"), ("A2020", "B2020"))


def test_brackets_that_run_into_each_other_join_no_groups():
    chart = marked([("*", 130, 90), ("ns", 190, 90)], [(100, 220, 100)])
    assert [one.groups for one in chart.annotations] == [(), ()]
    assert "Significance mark ns: its groups are not clear." in describe(figure_of(chart))
