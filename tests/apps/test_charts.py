"""The command on real charts."""

import csv
import io
import json
import tarfile
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import derender
from derender.apps.cli.hints import with_flags
from derender.lab.generate.chart import generate


@cache
def made(type, *features):
    return generate(2, renderer="matplotlib", type=type, features=features)


@cache
def reading_of(*sort):
    return derender.read(made(*sort)[0])


@pytest.fixture
def bars(cli):
    """Two series of bars in chart.png, and their truth."""
    Path("chart.png").write_bytes(made("bar", "multiple")[0])
    return made("bar", "multiple")[1]


@pytest.fixture
def saved(bars):
    reading_of("bar", "multiple").model_copy(update={"source": "chart.png"}).save("chart.json")
    return bars


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def near(series):
    return pytest.approx([point.y for point in series.points], abs=0.01 * np.ptp(series.y_range))


def test_a_chart_becomes_a_csv(cli, bars):
    assert cli("read chart.png -o data.csv").exit_code == 0
    table = rows(Path("data.csv").read_text())
    assert [row["category"] for row in table] == [point.x for point in bars.series[0].points]
    for series in bars.series:
        assert [float(row[series.name]) for row in table] == near(series)


def test_what_is_no_chart_is_said_and_leaves_the_file_alone(cli):
    Path("data.csv").write_text("old")
    done = cli("read a.png -o data.csv")
    assert (done.exit_code, Path("data.csv").read_text()) == (0, "old")
    assert (
        "a.png: This was read as shapes, and only a chart or grid or table has a csv form. Nothing was written"
        in done.stderr
    )
    assert cli("read a.png -o data.csv --strict").exit_code == 3


def test_several_charts_need_a_folder_or_the_long_form(cli, bars):
    Path("again.png").write_bytes(Path("chart.png").read_bytes())
    done = cli("read chart.png again.png -o data.csv")
    assert done.exit_code == 2 and "csv-long" in done.stderr
    done = cli("read a.png chart.png again.png -j 1 -o all.long.csv")
    count = sum(len(series.points) for series in bars.series)
    assert [row["source"] for row in rows(Path("all.long.csv").read_text())] == ["chart.png"] * count + [
        "again.png"
    ] * count
    assert done.exit_code == 0 and "a.png" in done.stderr


def test_a_saved_chart_gives_every_form(cli, saved):
    assert all(f"| {series.name}" in " ".join(cli("draw chart.json -f text").stdout.split()) for series in saved.series)
    svg = ElementTree.fromstring(cli("draw chart.json").stdout)
    for series in saved.series:
        (group,) = [node for node in svg if node.get("data-name") == series.name]
        assert [float(node.get("data-value")) for node in group if node.get("data-role") == "bar"] == near(series)
    assert cli("draw chart.json -o chart.vl.json").exit_code == 0
    values = json.loads(Path("chart.vl.json").read_text())["data"]["values"]
    assert [row["y"] for row in values if row["series"] == saved.series[0].name] == near(saved.series[0])
    assert derender.Reading.load("chart.json").to_pandas(wide=True)[saved.series[0].name].tolist() == near(
        saved.series[0]
    )


def test_the_redraw_looks_like_the_picture(cli, saved):
    assert cli("draw chart.json -o redraw.png").exit_code == 0
    picture, redraw = (np.array(Image.open(name).convert("RGB"), int) for name in ("chart.png", "redraw.png"))
    assert (np.abs(picture - redraw).max(axis=2) > 80).mean() < 0.04


def test_a_project_holds_the_picture_wherever_that_came_from(cli, saved):
    data = Path("chart.png").read_bytes()
    assert cli("read - -o piped.tar", input=data).exit_code == cli("draw chart.json -o drawn.tar").exit_code == 0
    reading_of("bar", "multiple").save("api.tar", picture=data)
    assert Path("piped.tar").read_bytes() == Path("drawn.tar").read_bytes() == Path("api.tar").read_bytes()
    with tarfile.open("api.tar") as tar:
        assert Image.open(tar.extractfile("chart/chart.png")).tobytes() == Image.open("chart.png").tobytes()
    Path("chart.png").rename("moved.png")
    assert "--picture" in cli("draw chart.json -o lost.tar").stderr
    assert cli("draw chart.json --picture moved.png -o found.tar").exit_code == 0
    with pytest.raises(ValueError, match="not text"):
        reading_of("bar", "multiple").to("wpd")


def test_lines_are_resampled(cli):
    data, truth = made("line", "smooth")
    Path("curve.png").write_bytes(data)
    points = truth.series[0].points[::20]
    _, *table = csv.reader(io.StringIO(cli(f"read curve.png -f csv --resample {points[1].x - points[0].x:g}").stdout))
    xs, ys = np.array(table, float).T
    wanted = np.interp(xs, *zip(*((point.x, point.y) for point in truth.series[0].points), strict=True))
    assert len(xs) >= 7 and np.diff(xs) == pytest.approx(points[1].x - points[0].x)
    assert ys == pytest.approx(wanted, abs=0.01 * np.ptp(truth.series[0].y_range))


def test_flags_set_ticks_names_and_meaning_under_a_crop(cli):
    data, truth = made("bar", "one_sided")
    Path("chart.png").write_bytes(data)
    chart = reading_of("bar", "one_sided").structure
    axis, (x, y) = chart.axis(chart.series[0].y_axis), chart.series[0].points[0].at
    ticks = " ".join(f"--tick left:{pixel}={1000 * value}" for pixel, value in axis.calibration)
    done = cli(f"read chart.png -f csv-long --crop 3,5,2000,2000 {ticks} --series {x},{y + 5}=Sham --error-bars SE")
    table = rows(done.stdout)
    assert [float(row["y"]) / 1000 for row in table] == near(truth.series[0])
    assert {(row["series"], row["error_bars"]) for row in table} == {("Sham", "se")}


def test_a_text_is_corrected(cli, bars):
    reading = reading_of("bar", "multiple")
    (x, y), *_ = (text.center for text in reading.scene.texts if text.text == bars.series[0].points[0].x)
    assert rows(cli(["read", "chart.png", "-f", "csv", "--text", f"{x},{y}==A1, b"]).stdout)[0]["category"] == "'=A1, b"


def test_flags_add_to_the_file_and_win_over_it():
    axes = [{"side": "left", "title": "Dose", "ticks": [{"at": 1, "value": 1}, {"at": 2, "value": 2}]}]
    hints = derender.Hints(chart={"axes": axes, "error_bars": "sd", "texts": [{"at": [1, 2], "text": "a"}]})
    chart = with_flags(hints, None, ["left:9=1", "Left: 5 = 1e3"], ["left=log"], ["3,4="], ["#ff0000=a=b"], None).chart
    assert (chart.axes[0].title, chart.axes[0].scale, chart.error_bars) == ("Dose", "log", "sd")
    assert [(tick.at, tick.value) for tick in chart.axes[0].ticks] == [(9, 1), (5, 1000)]
    assert [text.text for text in chart.texts] == ["a", ""]
    assert (chart.series[0].color, chart.series[0].name) == ((255, 0, 0), "a=b")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--tick left:1=2", "two or more ticks"),
        ("--tick y:1=2", "not of the form left:412=0"),
        ("--tick left:1=1,5 --tick left:9=3", "plain number"),
        ("--tick left:1=0 --tick left:9=3 --scale left=log", "positive"),
        ("--tick top:1=2020-13-01 --tick top:9=2021-01-01", "month"),
        ("--crop 1,2,3", "--crop"),
        ("--series Men", "--series"),
        ("--error-bars sem", "'se'"),
        ("--resample 1", "text format cannot be resampled"),
        ("-f csv --resample 0", "positive"),
    ],
)
def test_a_bad_flag_is_wrong_usage(cli, flags, words):
    done = cli(f"read a.png {flags}")
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_bench_scores_charts_beside_rapidocr(cli, bars):
    case = {"id": "one", "image": "chart.png", "kind": "chart", "structure": bars.model_dump()}
    Path("cases.jsonl").write_text(json.dumps(case))
    (row,) = json.loads(cli("bench . -f json").stdout)["rows"]
    assert list(row["scores"]) == ["cell_f1", "rms_f1", "exact", "inside"]
    assert (row["scores"]["cell_f1"], row["peer"]) == (1, "RapidOCR")
    assert row["cpu_ratio"] > 0


def test_a_chart_that_was_missed_lowers_every_share(cli, bars):
    cases = [
        {"id": name, "image": name, "kind": "chart", "structure": bars.model_dump()} for name in ("chart.png", "a.png")
    ]
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    (row,) = json.loads(cli("bench . -f json --no-peer").stdout)["rows"]
    assert row["scores"]["rms_f1"] == pytest.approx(0.5, abs=0.02)
    assert row["cpu_ratio"] is None
