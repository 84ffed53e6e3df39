import json
from pathlib import Path

import pytest
from PIL import Image
from scripted import board_of, fails, pictures_in, plotted
from typer.testing import CliRunner

import derender
from derender.apps.cli.app import app
from derender.kinds.chart.hints import ChartHints, SeriesHint
from derender.pipeline.revising import Case
from derender.reason.agents.code import parse_code
from derender.reason.agents.edits import Wording, rewordings
from derender.sources.inputs import open_source

SHAPES = Path(__file__).parents[2] / "examples/shapes.png"
CODE = (
    "<think>\n<think_lang>Mermaid</think_lang>\n<think_code>\ngraph TD\n  A[{}] --> B\n</think_code>\n"
    "</think>\nA chart."
)


@pytest.fixture(scope="module")
def unnamed():
    reading = derender.read(plotted(legend=False))
    assert [series.name for series in reading.structure.series] == ["", ""]
    return reading


def ids(reading):
    return {text.text: text.id for text in reading.scene.texts}


def values(reading):
    return [point.y for series in reading.structure.series for point in series.points]


def panel(**replies):
    """Replies by the part that the model is asked to play."""

    def reply(request):
        return json.dumps(replies.get(part(request), {"marks": ["bars"], "best": 1, "accept": list(range(30))}))

    return reply


def part(request):
    role, _, subject = request["messages"][0]["content"].partition("You are the ")[2].partition(" for its ")
    return f"{role}_{subject.split()[0].strip('.:')}"


def test_a_charts_notes_are_elements_and_its_labels_are_not(unnamed):
    texts = [item.element.words.partition(",")[0] for item in board_of(unnamed).items if item.element.noun == "Text"]
    assert texts == ['"North"', '"South"']


def test_agents_settle_names_and_each_has_a_critic(server, unnamed):
    found = ids(unnamed)
    replies = panel(
        agent_bars={"tools": ["bar", "box"]},
        agent_text={"texts": {found["Pears"]: "Peas", found["South"]: "Sud"}},
        critic_text={"accept": [2]},
        agent_legend={"series": {"1": found["North"], "2": found["South"], "3": found["North"]}},
    )
    reading = derender.read(plotted(legend=False), model=server.model(replies))
    assert [(series.name, series.origin) for series in reading.structure.series] == [
        ("North", "model"),
        ("Sud", "model"),
    ]
    assert (reading.status, {problem.code for problem in reading.problems}) == ("partial", {"model_word"})
    assert reading.structure.series[0].points[1].x == "Pears"
    assert values(reading) == values(unnamed)
    parts = [part(request) for request in server.requests if part(request) != "critic_bars"]
    assert parts == [
        "agent_type",
        "critic_type",
        "agent_bars",
        "agent_text",
        "critic_text",
        "agent_legend",
        "critic_legend",
    ]
    assert all(pictures_in(request) for request in server.requests)


def test_a_single_agent_is_one_request_and_the_users_hints_win(server, unnamed):
    found = ids(unnamed)
    said = {
        "tools": ["bar", "pie"],
        "series": {"1": found["North"], "2": found["South"]},
        "titles": {"chart": found["North"]},
    }
    hints = derender.Hints(chart=ChartHints(series=[SeriesHint(name="Mine", color=(255, 127, 14))]))
    reading = derender.read(plotted(legend=False), hints=hints, model=server.model(json.dumps(said)), agents="single")
    assert [(series.name, series.origin) for series in reading.structure.series] == [
        ("North", "model"),
        ("Mine", "user"),
    ]
    assert (len(server.requests), reading.structure.title) == (1, "North")
    assert "South" not in " ".join(problem.message for problem in reading.problems)


def test_a_checked_chart_is_left_alone_unless_agents_are_asked_for_and_then_outvotes_them(server):
    plain = derender.read(plotted(), model=server.model("unused"))
    assert (plain.status, server.requests) == ("checked", [])
    found, kinds = ids(plain), {"marks": ["lines", "pie"]}
    wrong = panel(
        agent_type=kinds,
        critic_type=kinds,
        agent_lines={"tools": ["line", "area", "scatter"]},
        critic_lines={"best": 2},
        agent_pie={"tools": ["pie"]},
        agent_text={"texts": {found["100"]: "1000", found["Plums"]: "Figs"}},
        agent_legend={"series": {"1": found["South"], "2": found["North"]}, "scales": {"left": "log"}},
    )
    assert derender.read(plotted(), model=server.model(wrong), agents="multi") == plain
    assert {"agent_lines", "agent_pie"} <= set(map(part, server.requests))


def test_a_critics_choice_stands_only_if_it_redraws_as_well(server, unnamed):
    better = unnamed.model_copy(
        update={
            "status": "checked",
            "problems": (),
            "structure": unnamed.structure.model_copy(update={"type": "histogram"}),
        }
    )
    replies = panel(agent_bars={"tools": ["bar"]}, critic_bars={"best": 2})
    picture = next(open_source(plotted(legend=False)))
    for proposal, kept in ((better, better), (better.model_copy(update={"explained": 0.9}), unnamed)):
        case = Case(unnamed, picture, derender.Hints(), lambda hints, found=proposal: found, None, pytest.fail)
        assert server.model(replies)._revise(case) == kept
        (request,) = [request for request in server.requests if part(request) == "critic_bars"]
        assert len(pictures_in(request)) == 3


@pytest.mark.parametrize(
    ("text", "said", "allowed"),
    [
        ("80", "90", False),
        ("80", "-80", False),
        ("80", "80k", False),
        ("80", "86", True),
        ("Pears", "12", False),
        ("Pears", "Peas", True),
    ],
)
def test_no_number_comes_from_the_model(unnamed, text, said, allowed):
    texts = tuple(one.model_copy(update={"alternatives": ("86",) * (one.text == "80")}) for one in unnamed.scene.texts)
    reading = unnamed.model_copy(update={"scene": unnamed.scene.model_copy(update={"texts": texts})})
    assert bool(rewordings(reading, Wording(texts={ids(unnamed)[text]: said}))) == allowed


@pytest.mark.parametrize("fault", [fails(500, "down"), "It is a fine chart.", '{"marks": ["radar"]}'])
def test_a_failing_model_loses_no_reading(server, fault):
    server.model(fault)
    result = CliRunner().invoke(app, f"read - -f json -m m --base-url {server.url}", input=plotted(legend=False))
    reading = derender.Reading.from_json(result.stdout)
    assert (result.exit_code, reading.kind, reading.problems[-1].code, len(server.requests)) == (
        5,
        "chart",
        "model_failed",
        3,
    )
    assert "could not be used" in result.stderr


@pytest.mark.parametrize(("label", "codes"), [("Hello", ["model_word"]), ("Bye", ["model_word", "omitted_text"])])
def test_a_models_code_is_never_checked(server, label, codes):
    reading = derender.read(SHAPES, kind="code", model=server.model("graph TD", CODE.format(label)))
    assert (reading.kind, reading.status, reading.explained) == ("code", "partial", 0)
    assert [problem.code for problem in reading.problems] == codes
    assert (reading.structure.language, reading.to("code")) == ("Mermaid", f"graph TD\n  A[{label}] --> B\n")
    assert derender.Reading.from_json(reading.to("json")) == reading
    answer = derender.ask(
        reading, "Why?", model=server.model("Step 1: [Circle 2].radius = 50\nAnswer: 50"), form="code"
    )
    assert ("graph TD" in server.told(), answer.steps[0].status, answer.status) == (True, "passed", "unverified")


def test_only_what_no_kind_reads_is_shown_to_the_model(server):
    noise = Image.merge("RGB", [Image.effect_noise((200, 200), 60) for _ in range(3)])
    readings = list(
        derender.read_all([SHAPES, noise, noise], model=server.model(CODE.format("a"), "<think_lang>none</think_lang>"))
    )
    assert [(reading.kind, reading.status) for reading in readings] == [
        ("shapes", "checked"),
        ("code", "partial"),
        (None, "declined"),
    ]
    assert len(server.requests) == 2


def test_the_environment_alone_never_has_a_picture_sent(server, monkeypatch):
    monkeypatch.setenv("DERENDER_MODEL", "m")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert (derender.read(plotted(legend=False)).status, server.requests) == ("partial", [])
    with pytest.raises(ValueError, match="need a model"):
        derender.read(SHAPES, agents="multi")


@pytest.mark.parametrize(
    "reply",
    [
        "<think_lang>DOT</think_lang><think_code>digraph {",
        "<think_lang>DOT</think_lang><think_code> </think_code>",
        "<think_code>a</think_code>",
    ],
)
def test_code_that_is_cut_off_or_unnamed_is_refused(reply):
    with pytest.raises(ValueError, match="closed and not empty"):
        parse_code(reply)


@pytest.mark.parametrize(("last", "valid"), [("8/8/8/8/8/8/8/K6k", True), ("8/8/8/8/8/8/8/K7k", False)])
def test_code_that_cannot_be_drawn_goes_back_and_is_never_called_valid(server, last, valid):
    replies = [f"<think_lang>FEN</think_lang><think_code>{code}</think_code>" for code in ("8/8/8/8/8/8/8/K8", last)]
    reading = derender.read(SHAPES, kind="code", model=server.model(*replies, retries=1))
    assert "rank 1 has 9 squares" in server.told()
    assert (reading.status, reading.structure.text, reading.structure.valid) == ("partial", last, valid)
    assert ("invalid_code" in [problem.code for problem in reading.problems]) != valid


def test_a_models_table_is_asked_for_only_where_marks_are_in_doubt_and_never_gives_a_value(server, unnamed):
    left_out = {"chart": {"points": [{"at": unnamed.structure.series[0].points[1].at}]}}
    rows = [["A", point.x, point.y + 2] for point in unnamed.structure.series[0].points]
    reading = derender.read(
        plotted(legend=False), hints=left_out, model=server.model(panel(agent_table={"rows": rows}))
    )
    assert [part(request) for request in server.requests].count("agent_table") == 1
    assert set(values(reading)) < set(values(unnamed)) and reading.status == "partial"
