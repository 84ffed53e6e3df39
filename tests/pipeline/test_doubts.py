"""A partial reading says what is in doubt, and marks those elements in its outputs."""

import csv
import json
from xml.etree import ElementTree

import pytest
from scripted import bars, board_of, charted

from derender.scene.base import Problem

pytestmark = pytest.mark.filterwarnings("ignore:.*partial")


def doubted(*problems):
    chart = bars({"Men": [31, 52, 18], "Women": [62, 27, 49]}).structure
    series = [
        one.model_copy(
            update={
                "id": f"s{k}",
                "points": tuple(p.model_copy(update={"id": f"s{k}.{n}"}) for n, p in enumerate(one.points, 1)),
            }
        )
        for k, one in enumerate(chart.series, 1)
    ]
    reading = charted(chart.model_copy(update={"series": tuple(series)}), "partial")
    return reading.model_copy(update={"problems": problems})


NAME = Problem(code="doubtful_text", message="A name.", elements=("s2",))
VALUE = Problem(code="no_ink", message="A bar.", elements=("s1.2",))


def test_a_problem_affects_the_values_unless_it_is_known_not_to():
    codes = ("unnamed_series", "unexplained_ink", "doubtful_axis", "a_new_one")
    assert [Problem(code=code, message="").affects for code in codes] == ["names", "coverage", "values", "values"]


def test_each_output_marks_the_same_points():
    reading, marks = doubted(NAME, VALUE), ["", "values", "", "names", "names", "names"]
    assert [row["doubt"] for row in csv.DictReader(reading.to("csv-long").splitlines())] == marks
    assert [row.get("doubt", "") for row in json.loads(reading.to("vega-lite"))["data"]["values"]] == marks
    drawn = [one for one in ElementTree.fromstring(reading.to("svg")).iter() if one.get("data-role") == "bar"]
    assert [one.get("data-doubt", "") for one in drawn] == marks
    assert [item.element.doubt for item in board_of(reading).items if item.element.noun == "Bar"] == marks
    assert reading.to("csv").splitlines()[2].endswith(",values of Men; names of Women")
    assert reading.to_pandas(wide=True)["doubt"][0] == "names of Women"
    assert "In doubt: the values of s1.2; the names of s2." in reading.to("text")


def test_a_problem_with_no_elements_touches_all_and_one_of_coverage_none():
    whole, lacking = (doubted(Problem(code=code, message="")) for code in ("twin_axes", "unexplained_ink"))
    assert {row["doubt"] for row in csv.DictReader(whole.to("csv-long").splitlines())} == {"values"}
    assert "doubt" not in lacking.to("csv")
    assert "In doubt: no values; no names. Something may be left out." in lacking.to("text")


def test_the_warning_leads_with_the_gravest_problem():
    with pytest.warns(UserWarning, match="partial: A bar"):
        doubted(NAME, VALUE).to("csv")
