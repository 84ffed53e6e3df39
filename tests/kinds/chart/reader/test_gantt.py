import json
from datetime import date, timedelta
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
import vl_convert
from matplotlib.dates import DateFormatter

import derender
from derender.kinds.base import Figure
from derender.kinds.chart.compare import compare_charts
from derender.kinds.chart.formats.mermaid import write_mermaid
from derender.kinds.chart.gantt.spans import Span, _measured
from derender.kinds.chart.structure import Chart, Datum, Series, to_days, to_iso
from derender.kinds.chart.verify.chart import verify_chart
from derender.lab.generate.chart import generate_gantt
from derender.scene.model import Scene
from derender.vision.pixels import frame_of

TASKS = ["Dig", "Build", "Paint", "Sell"]


@pytest.fixture(scope="module")
def plan():
    picture, truth = generate_gantt(2, "sections")
    return picture, truth, derender.read(picture)


@pytest.mark.parametrize("style", ["rows", "vega"])
def test_tasks_named_by_their_rows(style):
    picture, truth = generate_gantt(1, style)
    reading = derender.read(picture)
    assert (reading.status, reading.structure.type) == ("checked", "gantt")
    assert compare_charts(truth, reading.structure)["cell_f1"] == 1


def test_tasks_named_at_their_bars_go_to_mermaid(plan):
    _, truth, reading = plan
    expected = []
    for series in truth.series:
        expected.append(f"section {series.name}")
        expected += [
            f"{point.x.replace('-', '#45;')} :{'milestone, ' * (not point.y)}{point.start}, {point.end}"
            for point in series.points
        ]
    assert reading.status == "checked"
    assert [line.strip() for line in reading.to("mermaid").splitlines()[3:]] == expected


def test_every_other_form_has_the_starts(plan):
    _, truth, reading = plan
    starts = [point.start for series in truth.series for point in series.points]
    assert [line.split(",")[2] for line in reading.to("csv").splitlines()[1:]] == starts
    assert [str(day.date()) for day in reading.to_pandas()["start"]] == starts
    drawn = ElementTree.fromstring(reading.to("svg")).iter()
    assert [node.get("data-start") for node in drawn if node.get("data-start")] == starts
    spec = json.loads(reading.to("vega-lite"))
    assert [row["start"] for row in spec["data"]["values"]] == starts
    assert "Interviews" in vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    assert derender.Reading.from_json(reading.to("json")) == reading


def test_a_claim_with_a_task_moved_differs(plan):
    _, truth, reading = plan
    table, start = reading.to("csv"), truth.series[0].points[1].start
    assert not derender.check(reading, table).differences
    moved = table.replace(f"Interviews,Plan,{start}", f"Interviews,Plan,{to_iso(to_days(start) + 2)}")
    assert [(one.type, one.shown) for one in derender.check(reading, moved).differences] == [("value", start)]


@pytest.mark.parametrize("mutation", ["none", "later", "shorter", "dropped", "renamed"])
def test_a_mutated_chart_fails_its_check(plan, page_of, mutation):
    picture, _, reading = plan
    page = page_of(picture)
    chart, (first, *rest) = reading.structure, reading.structure.series[0].points
    update = {
        "later": {"end": to_iso(to_days(first.end) + 2)},
        "shorter": {"start": to_iso(to_days(first.start) + 2)},
        "renamed": {"x": "Interviews"},
    }.get(mutation, {})
    points = (*[first.model_copy(update=update)] * (mutation != "dropped"), *rest)
    series = chart.series[0].model_copy(update={"points": points}), *chart.series[1:]
    verdict = verify_chart(Figure(chart.model_copy(update={"series": series}), reading.scene, reading.size), page)
    assert bool(verdict.problems) == (mutation != "none")


def test_weeks_are_numbers(drawn):
    reading = derender.read(drawn(lambda axes: axes.barh(TASKS, [3, 5, 2, 4], left=[0, 2, 7, 8])))
    spans = {point.x: (point.start, point.end) for point in reading.structure.series[0].points}
    assert spans == {"Dig": (0, 3), "Build": (2, 7), "Paint": (7, 9), "Sell": (8, 12)}
    assert "Build :2000, 5000ms" in reading.to("mermaid")


def test_no_year_is_made_up(drawn):
    def plot(axes):
        starts = [date(2024, 3, 1) + timedelta(days) for days in (0, 9, 20, 33)]
        axes.barh(TASKS, [timedelta(days) for days in (8, 15, 6, 12)], left=starts)
        axes.xaxis.set_major_formatter(DateFormatter("%b %d"))

    reading = derender.read(picture := drawn(plot))
    assert (reading.kind, reading.status) == ("shapes", "partial")
    assert "no year" in reading.problems[0].message
    label = next(text for text in reading.scene.texts if text.text.replace(" ", "") == "Mar15")
    hints = derender.Hints(chart={"texts": [{"at": label.center, "text": "Mar 15 2024"}]})
    assert "Dig :2024-03-01, 2024-03-09" in derender.read(picture, hints=hints).to("mermaid")


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("a: b; #c", "a#58; b#59; #35;c"),
        ("%%{init}%%", "#37;#37;#123;init#125;#37;#37;"),
        ("Section 2", "#83;ection 2"),
        ("2020 plan", "#50;020 plan"),
        ("<b>x</b>\nclick", "#60;b#62;x#60;/b#62; click"),
        ("", "#160;"),
    ],
)
def test_a_label_stays_text_in_mermaid(label, written):
    task = Datum(x=label, y=4, start="2020-01-01", end="2020-01-05")
    chart = Chart(type="gantt", series=(Series(mark="bar", points=(task,)),))
    assert write_mermaid(Figure(chart, Scene(), (1, 1))).endswith(f"off\n    {written} :2020-01-01, 2020-01-05\n")


def test_other_charts_have_no_mermaid():
    with pytest.raises(ValueError, match="only a Gantt chart"):
        write_mermaid(Figure(Chart(type="pie"), Scene(), (1, 1)))


def test_a_grid_line_beside_a_bar_does_not_move_its_end():
    pixels = np.full((80, 200, 3), 255, np.uint8)
    pixels[:, 45] = 60
    pixels[20:42, 48:152], pixels[22:40, 50:150] = (83, 79, 188), (138, 144, 221)
    bar = Span((50, 22, 150, 40), pixels[30, 100].astype(float))
    page = SimpleNamespace(pixels=pixels, window=frame_of(pixels))
    assert _measured(page, bar).ends == pytest.approx((49, 151), abs=0.1)
