import pytest

from derender.kinds.chart.axes.calibrated_axes import rounded
from derender.kinds.chart.axes.scales import Label, consensus
from derender.kinds.chart.numbers import guesses, parse, parse_dates, parse_factor
from derender.kinds.chart.spelling import respelt
from derender.kinds.chart.structure import to_iso
from derender.scene.model import Text


def text(words, y=0):
    return Text(text=words, box=(0, y - 5, 30, y + 5), center=(15, y), width=30, height=10)


def scale_of(*labels):
    placed = [Label(text(words, 50 * k), 50 * k, guesses(text(words))) for k, words in enumerate(labels)]
    return consensus(placed, horizontal=False)


@pytest.mark.parametrize(
    ("printed", "value", "unit"),
    [
        ("1,234.5", 1234.5, ""), ("1.234,5", 1234.5, ""), ("1 234", 1234, ""), ("12,34,567", 1234567, ""),
        ("−3", -3, ""), ("(7)", -7, ""), ("45%", 45, "%"), ("$2k", 2000, "$"), ("-$3.5M", -3.5e6, "$"),
        ("1.5 billion", 1.5e9, ""), ("10³", 1000, ""), ("2×10⁻¹", 0.2, ""), ("1e-3", 0.001, ""), ("20 mg", 20, "mg"),
    ],
)  # fmt: skip
def test_numbers_as_people_print_them(printed, value, unit):
    assert (parse(printed)[0].value, parse(printed)[0].unit) == (pytest.approx(value), unit)


@pytest.mark.parametrize("printed", ["", "Q1", "2019/20", "18-24", "1.2.3", "9" * 400])
def test_labels_that_are_no_numbers(printed):
    assert parse(printed) == ()


def test_factors_at_the_end_of_an_axis():
    found = [parse_factor(note) for note in ("1e6", "×10⁻³", "+2.01e3", "1e-5+1", "100")]
    assert found == [(1e6, 0), (pytest.approx(1e-3), 0), (1, 2010), (pytest.approx(1e-5), 1), None]


def test_a_month_takes_its_year_from_its_neighbours():
    days = parse_dates(["Oct", "2020", "Apr", "Jul 4", "total"])
    assert [day and to_iso(day) for day in days] == ["2019-10-01", "2020-01-01", "2020-04-01", "2020-07-04", None]


def test_a_misread_label_is_outvoted():
    assert [vote.value for vote in scale_of("0", "10", "70", "30", "40").votes] == [0, 10, 30, 40]


def test_a_lost_point_and_a_lost_sign_are_put_back():
    assert [vote.value for vote in scale_of("-1.0", "0.5", "0.0", "0.5", "10").votes] == [-1, -0.5, 0, 0.5, 1]


def test_two_powers_make_a_log_axis():
    assert scale_of("10⁰", "10¹").line.log


def test_a_value_keeps_the_digits_that_its_error_allows():
    assert rounded(11.88679, 0.283) == (11.89, 0.29)
    assert rounded(48213.7, 612) == (48200, 700)


def test_labels_are_spelt_like_their_neighbours():
    labels = ["Ohio", "lowa", "Utah"], ["A", "B", "1"], ["2010 S1", "2010 52", "2011 S1"]
    found = [[one.text for one in respelt([text(words) for words in row])] for row in labels]
    assert found == [["Ohio", "Iowa", "Utah"], ["A", "B", "I"], ["2010 S1", "2010 S2", "2011 S1"]]
