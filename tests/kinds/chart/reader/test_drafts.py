"""A rough table says where to look. Every number that comes back is the ink's."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import derender
from derender.apps.cli.app import app
from derender.apps.mcp.folders import Folders
from derender.apps.mcp.tools import Desk
from derender.apps.web import jobs, messages
from derender.kinds.chart.detect.layout import detect_layout
from derender.kinds.chart.drafts.search import MarkerSearch, find_bar
from derender.kinds.chart.marks.model import Mark
from derender.kinds.chart.plot import make_plot

NAMES = ["North", "South", "East", "West"]
DATA = {"Coal": [31, 52, 18, 44], "Wind": [62, 27, 49, 12]}
ROUGH = "Region;Coal;Wind\nNorth;33;60,5\nSouth;50;28\nEast;19,5;50\nWest;42;13\n"
XS, YS = [1, 2, 3, 4, 5, 6, 7, 8], [12, 31, 18, 44, 25, 38, 9, 27]


@pytest.fixture(scope="module")
def unnamed(drawn):
    def plot(axes):
        for step, ys in zip((-0.2, 0.2), DATA.values(), strict=True):
            axes.bar(np.arange(4) + step, ys, 0.4)
        axes.set_xticks(range(4), NAMES)

    return drawn(plot)


@pytest.fixture(scope="module")
def strewn(drawn):
    return drawn(lambda axes: axes.scatter(XS, YS))


def table(pairs):
    return "x,y\n" + "".join(f"{x},{y}\n" for x, y in pairs)


def values(reading):
    return [point.y for series in reading.structure.series for point in series.points]


def test_names_are_the_drafts_and_values_the_inks(unnamed):
    reading = derender.read(unnamed, draft=ROUGH)
    assert [(one.name, one.origin) for one in reading.structure.series] == [("Coal", "model"), ("Wind", "model")]
    assert values(reading) == pytest.approx([*DATA["Coal"], *DATA["Wind"]], abs=0.3)
    assert [(one.code, one.affects) for one in reading.problems] == [("model_word", "names")]


def test_what_is_left_out_is_added_and_what_has_no_ink_is_dropped(strewn):
    rough = [(x, y + 1) for x, y in zip(XS[2:], YS[2:], strict=True)]
    assert derender.read(strewn, draft=table(rough)).status == "checked"
    reading = derender.read(strewn, draft=table([*rough, (2.5, 40)]))
    assert values(reading) == pytest.approx(YS, abs=0.3)
    assert [one.code for one in reading.problems] == ["unsupported_draft"] and "line 8" in reading.problems[0].message


def test_a_draft_of_another_chart_is_reported(strewn):
    reading = derender.read(strewn, draft=table(zip(XS, 100 * np.array(YS), strict=True)))
    assert [one.code for one in reading.problems] == ["unused_draft"]
    assert values(reading) == pytest.approx(YS, abs=0.3)


def test_a_mark_is_found_in_the_ink_near_its_guess_and_nowhere_else(strewn, unnamed, page_of):
    def seen(picture):
        page, (series, *_) = page_of(picture), derender.read(picture).structure.series
        return make_plot(page, detect_layout(page).frame, ()), series, series.points[1]

    plot, series, point = seen(strewn)
    search, at = MarkerSearch(plot, []), complex(*point.at)
    assert abs(search.find(at + 3 + 9j, 8 + 16j, series.style).at - at) < 1.2
    assert search.find(at + 3 + 9j, 8 + 16j, series.style) is search.find(at + 60j, 8 + 16j, series.style) is None
    plot, _, point = seen(unnamed)
    like = Mark(0, 1j * point.box[3], breadth=point.box[2] - point.box[0])
    assert abs(find_bar(plot, like, point.at[0], point.at[1] + 9, 16, True).at - complex(*point.at)) < 0.7
    assert find_bar(plot, like, point.at[0], point.at[1] + 70, 16, True) is None


def test_a_claim_is_settled_although_the_reading_is_partial(drawn):
    def plot(axes):
        axes.bar(NAMES, DATA["Coal"])
        axes.errorbar(NAMES, DATA["Coal"], 5, fmt="none", color="k", capsize=8)
        for step in (-5, 5, 11):  # dots that lie on the error bars' ends
            axes.plot(NAMES, np.add(DATA["Coal"], step), "ko", ms=5)

    reading = derender.read(drawn(plot))
    claims = [table(zip(NAMES, ys, strict=True)) for ys in (DATA["Coal"], [31, 52, 23, 44])]
    assert reading.status == "partial"
    assert [derender.check(reading, claim).verdict for claim in claims] == ["agrees", "differs"]
    barred = "x,y,y low,y high\n" + "".join(
        f"{x},{y},{y - 5},{y + 5}\n" for x, y in zip(NAMES, DATA["Coal"], strict=True)
    )
    assert derender.check(reading, barred).verdict == "cannot_tell"


def test_every_way_in_takes_a_draft(unnamed, tmp_path):
    (picture := tmp_path / "chart.png").write_bytes(unnamed)
    (draft := tmp_path / "draft.csv").write_bytes(ROUGH.replace("\n", "\r\n").encode("utf-16"))
    result = CliRunner().invoke(app, ["read", str(picture), "--draft", str(draft), "-f", "json", "--jobs", "1"])
    assert [one["name"] for one in json.loads(result.stdout)["structure"]["series"]] == ["Coal", "Wind"]
    (figure,) = jobs.read(picture, messages.ReadRequest(file="0" * 32, draft=ROUGH))
    assert figure.reading.structure.series[1].name == "Wind"
    assert "Wind" in Desk(Folders([tmp_path])).call("read", {"path": str(picture), "draft": ROUGH}).text


@pytest.mark.parametrize(
    ("draft", "cause"),
    [
        (b"", "empty"),
        (b"a,b\nc,d\n", "no table of labels and numbers"),
        (b"PK\3\4", "workbook"),
        ("gone.csv", "gone.csv"),
    ],
)
def test_a_bad_draft_is_refused_with_its_cause(draft, cause):
    with pytest.raises(derender.InputError, match=cause):
        derender.read(b"", draft=draft)
