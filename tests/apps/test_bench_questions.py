"""`derender bench` on questions, against a server that follows a script."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scripted import calls, fails, pictures_in, plotted, says

from derender.lab.bench import batches

SQUARE = {"objects": [{"name": "square", "color": [255, 0, 0], "box": [20, 10, 50, 40]}]}
COLOUR = {"question": "What colour is the square?", "answer": "red"}
RED = {"id": "red", "image": "a.png", "kind": "shapes", "structure": SQUARE, "questions": [COLOUR], "group": "one"}
# The picture is not what its labels say, so a true reading of it counts as misread.
BLUE = RED | {"id": "blue", "image": "b.png", "group": "two"}
TASK = {"train": [{"input": [[1, 0], [0, 0]], "output": [[0, 1], [0, 0]]}]}
TASK["test"] = [{"input": [[2, 0], [0, 0]], "output": [[0, 2], [0, 0]]}]


def label(*cases):
    Path("cases.jsonl").write_text("".join(json.dumps(one) + "\n" for one in cases))


@pytest.fixture
def run(cli, server):
    """The results, with their rows by condition and name."""

    def run(words, *script, code=0):
        server.model(*script)
        done = cli(f"bench . -m scripted --base-url {server.url} --retries 0 -o out -f json {words}")
        assert done.exit_code == code, done.stderr
        results = json.loads(done.stdout or "{}")
        rows = {(row["condition"], row["name"]): row for row in results.get("rows", ())}
        return results | {"rows": rows, "stderr": done.stderr}

    label(RED, BLUE)
    return run


def values(row):
    return {name: estimate["value"] for name, estimate in row["metrics"].items()}


def by_the_reading(request):
    found = re.search(r"red|blue", str(request["messages"][1]["content"]).partition("Read as")[2])
    return f"Step 1: Look.\nAnswer: {found[0]}" if found else "Hm.\nIt is hard to say."


def test_each_condition_gives_the_model_only_its_own(run, server):
    label(RED)
    run("-c picture,reading,both,svg,reading+pvd,both+direct", "Answer: red")
    texts = [re.sub(r"data:[^\"]*", "", json.dumps(request["messages"])) for request in server.requests]
    seen = [
        (len(pictures_in(request)), "Read as" in text, "<path" in text, "As pvd" in text, "Step 1" in text)
        for request, text in zip(server.requests, texts, strict=True)
    ]
    assert seen == [
        (1, 0, 0, 0, 1), (0, 1, 0, 0, 1), (1, 1, 0, 0, 1), (0, 0, 1, 0, 1), (0, 1, 0, 1, 1), (1, 1, 0, 0, 0)
    ]  # fmt: skip
    assert not any("a.png" in text or "tools" in one for text, one in zip(texts, server.requests, strict=True))


def test_a_cases_own_svg_is_the_raw_svg_and_is_cut_to_the_budget(run, server):
    label(RED | {"extra": {"svg": "<svg>\n" + "<circle r='1'/>\n" * 500}})
    (trial,) = run("-c svg --budget 300", "Answer: red")["trials"]
    assert 10 < server.told().count("<circle") < 60
    assert trial["notes"] == ["The source was cut to fit 300 tokens."]


def test_unparsed_replies_are_apart_and_faults_are_traced(run):
    label(RED | {"questions": [COLOUR, COLOUR | {"question": "Its edge?", "answer": "black"}]}, BLUE)
    rows = run("-c picture -c reading --jobs 1", by_the_reading)["rows"]
    picture, reading = rows["picture", "all"], rows["reading", "all"]
    assert (picture["faults"], values(picture)) == ({"unparsed": 3}, {"score": 0, "unparsed": 1, "failed": 0})
    assert reading["faults"] == {"reasoning": 1, "perception": 1}
    assert values(reading)["score"] == values(reading)["gain"] == pytest.approx(1 / 3)
    assert values(reading)["ssim"] > 0.99
    assert values(rows["reading", "one"])["score"] == 0.5
    assert all(one["low"] <= one["value"] <= one["high"] for row in rows.values() for one in row["metrics"].values())


def test_tools_are_served_and_grounded_steps_counted(run, server):
    def steps(request):
        token = re.search(r"\[Square[^\]]*\]", request["messages"][1]["content"])[0]
        return f"Step 1: {token} is red.\nStep 2: {token}.area = 5\nStep 3: That is all.\nAnswer: red"

    label(RED)
    calculation = calls(("calculate", {"expression": "6*7"}))
    rows = run("-c reading+tools,picture+tools", calculation, steps, calculation, "Answer: red")["rows"]
    assert "42" in server.told(1) and "42" in server.told(3)
    assert [tool["function"]["name"] for tool in server.requests[2]["tools"]] == ["calculate"]
    assert values(rows["reading+tools", "all"])["grounded_steps"] == pytest.approx(1 / 3)
    assert "grounded_steps" not in values(rows["picture+tools", "all"])


def test_several_agents_cost_more_than_one_and_are_cached_too(run, server):
    Path("chart.png").write_bytes(plotted())
    label({"id": "c", "image": "chart.png", "questions": [{"question": "Pears, South?", "answer": "52"}]})

    def agent(request):
        return "Answer: 52" if "Question: Pears" in str(request["messages"]) else '{"marks": ["bars"]}'

    first = run("-c reading+single,reading+multi", agent)
    single, multi = (trial["usage"]["requests"] for trial in first["trials"])
    assert 1 < single < multi and [trial["score"] for trial in first["trials"]] == [1, 1]
    assert run("-c reading+multi", fails(500, "down"))["trials"] == first["trials"][1:]


def test_a_run_that_is_stopped_goes_on_without_asking_again(run, server):
    stopped = run("-c picture,reading", "Answer: red", "Answer: red", "Answer: blue", fails(401, "no"), code=5)
    assert "the same command goes on" in stopped["stderr"]
    resumed = run("-c picture,reading --jobs 2", "Answer: green")
    assert len(server.requests) == 1
    assert [trial["answer"] for trial in resumed["trials"]] == ["red", "red", "blue", "green"]
    run("-c picture+t0.5", "Answer: red")
    assert [request["temperature"] for request in server.requests] == [0.5, 0.5]


def test_a_changed_picture_is_read_and_asked_about_again(run, server):
    label(RED)
    run("-c reading", by_the_reading)
    Path("a.png").write_bytes(Path("b.png").read_bytes())
    assert run("-c reading", by_the_reading)["trials"][0]["answer"] == "blue"


def test_a_servers_fault_is_no_wrong_answer_and_is_tried_again(run):
    first = run("-c picture", fails(500, "down"), says("Answer: r", "length"), code=5)
    assert first["rows"]["picture", "all"]["faults"] == {"failed": 1, "unparsed": 1}
    assert [trial["outcome"] for trial in run("-c picture", "Answer: red")["trials"]] == ["marked", "unparsed"]


def test_a_model_that_is_blind_is_not_scored_as_if_it_saw(run):
    assert "no pictures" in run("-c both", fails(400, "Images are not supported"), "Answer: red", code=5)["stderr"]


def test_a_picture_that_cannot_be_opened_fails_alone(run):
    Path("b.png").write_text("junk")
    results = run("-c picture,reading", "Answer: red", code=1)
    assert [trial["outcome"] for trial in results["trials"]] == ["marked", "marked", "failed", "failed"]


def requests():
    paths = sorted(Path("out").glob("requests-*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def reply_to(asked, *responses):
    """Out of order, as a batch's output is."""
    lines = []
    for request, response in zip(asked, responses, strict=False):
        status, body = (response.status, response.body) if hasattr(response, "status") else (200, response)
        lines.append({"custom_id": request["custom_id"], "response": {"status_code": status, "body": body}})
    Path("replies.jsonl").write_text("".join(json.dumps(line | {"error": None}) + "\n" for line in reversed(lines)))


def test_a_batch_goes_out_and_comes_back_round_by_round(run, server, monkeypatch):
    monkeypatch.setattr(batches, "MOST_BYTES", 3000)
    assert run("-c reading+tools --batch")["rows"]["reading+tools", "all"]["awaited"] == 2
    first = requests()
    assert {(one["method"], one["url"], one["body"]["model"]) for one in first} == {
        ("POST", "/v1/chat/completions", "scripted")
    }
    assert len(list(Path("out").glob("requests-*"))) == 2

    reply_to(first, calls(("calculate", {"expression": "6*7"})), fails(400, "Unsupported value: 'temperature'"))
    assert "1 failed, to be asked again" in run("-c reading+tools --replies replies.jsonl")["stderr"]
    second = requests()
    assert "42" in second[0]["body"]["messages"][-1]["content"]
    assert second[1]["custom_id"] == first[1]["custom_id"] and "temperature" not in second[1]["body"]

    reply_to(second, says("Answer: red"), says("Answer: blue"))
    results = run("-c reading+tools --replies replies.jsonl")
    assert ([trial["score"] for trial in results["trials"]], requests(), server.requests) == ([1, 0], [], [])
    assert run("-c reading+tools", fails(500, "down"))["trials"] == results["trials"]


def test_replies_to_another_run_are_refused_by_line(run):
    run("-c picture --batch")
    reply_to([{"custom_id": "other"}, requests()[0]], says("red"), says("red"))
    assert "replies.jsonl, line 2: No run" in run("-c picture --replies replies.jsonl", code=1)["stderr"]
    assert len(requests()) == 2


def test_a_puzzle_gets_three_guesses_and_minimal_tasks_are_apart(run, server):
    for number, name in enumerate(("Copy1", "Order1", "OrderMinimal")):
        Path(f"{name}.json").write_text(json.dumps(TASK | {"train": TASK["train"] * (number + 1)}))
    right, wrong = "Output:\n[0 2]\n[0 0]", "Output:\n[2 0]\n[0 0]"
    rows = run("--layout conceptarc -c text+one-shot+t0.5", "Hm.", wrong, right, wrong, wrong, "Hm.", right)["rows"]
    scores = {name: (values(row)["score"], values(row)["first_guess"]) for (_, name), row in rows.items()}
    assert scores == {"all": (0.5, 0), "Copy": (1, 0), "Order": (0, 0), "minimal tasks": (1, 1)}
    assert [len(request["messages"]) for request in server.requests] == [4, 6, 8, 4, 6, 8, 4]
    assert "[2 0]" in server.told(0) and "[0 2]" not in server.told(0)


def test_a_puzzle_is_shown_grid_by_grid_or_read_back(run, server):
    Path("a.json").write_text(json.dumps(TASK))
    results = run("--layout arc -c picture,reading --guesses 1", "[[0, 0]]")
    assert [len(pictures_in(request)) for request in server.requests] == [3, 0]
    assert "2 0\n0 0\nObjects on black: 1" in server.told()
    assert results["rows"]["reading", "all"]["faults"] == {"reasoning": 1}


def test_the_solver_alone_needs_no_model(cli):
    from derender.lab.generate.maze import samples

    maze, triangle = next(iter(samples(range(1)))), Path(__file__).parents[2] / "examples/triangle.png"
    Path("maze.png").write_bytes(maze.picture)
    way = {"question": "Find the way.", "answer": str(maze.truth.route()), "marking": "path"}
    angles = [{"question": "Find x.", "answer": answer, "marking": "number"} for answer in ("12.12", "1")]
    label(
        {"id": "m", "image": "maze.png", "kind": "maze", "structure": maze.truth.model_dump(), "questions": [way]},
        {"id": "t", "image": str(triangle), "questions": angles},
        RED,
    )
    trials = json.loads(cli("bench . -c solver -f json").stdout)["trials"]
    assert [(one["outcome"], one["score"]) for one in trials] == [
        ("marked", 1), ("marked", 1), ("marked", 0), ("unparsed", 0)
    ]  # fmt: skip


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_the_report_holds_its_pictures_and_keeps_text_as_text(run, cli, server):
    hostile = "</pre><script>alert(1)</script>|\x1b[2J"
    label(RED, BLUE | {"id": hostile, "group": hostile, "questions": [COLOUR | {"question": hostile}]})
    run("-c reading", "Answer: red", f"Step 1: {hostile}\nAnswer: {hostile}")
    page = Page(Path("out/report.html").read_text())
    assert not {"script", "link", "a"} & {tag for tag, _ in page.tags}
    shown = [(one["alt"], one["src"][:11]) for tag, one in page.tags if tag == "img"]
    assert shown == [("picture", "data:image/"), ("redraw", "data:image/")]
    assert page.text.count(hostile) >= 5 and "blue filled square" in page.text
    text = cli(f"bench . -m scripted --base-url {server.url} -o out -c reading").stdout
    assert "| reading   | 2         | 0.500 (0.095 to 0.905)" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("-c reading", 2, "No model is set"),
        ("--layout chartsqa", 2, "The layouts are"),
        ("--encoder dino", 2, "Give --model"),
        ("-c solver --split test", 1, "No case has its picture in the folder test"),
        ("-c solver -o a.png", 1, "Cannot write"),
    ],
)
def test_wrong_usage_is_told_in_a_line(cli, words, code, said):
    label(RED)
    done = cli(f"bench . {words}")
    assert (done.exit_code, done.stderr.count("\n")) == (code, 1) and said in done.stderr


def test_code_is_marked_by_what_it_draws(run):
    """Newick is parsed with no library, and drawn only where Biopython is."""
    code = {"question": "Write it.", "answer": "((a,b),c);", "marking": "code", "language": "Newick"}
    label(RED | {"questions": [code | {"question": f"Write it, {k}."} for k in range(3)]})
    trials = run("-c picture", "So:\n```\n(c,(b,a));\n```", "Answer: ((a,b),d);", "```\n((a,b\n```")["trials"]
    assert [trial["score"] for trial in trials] == [1, 0, 0]
    assert 1 == trials[0]["fidelity"] > trials[1]["fidelity"] > trials[2]["fidelity"] == 0
    assert trials[2]["valid"] is False


def test_a_sample_has_each_group_though_they_take_turns(run):
    label(*(RED | {"id": str(k), "group": "ab"[k % 2]} for k in range(8)))
    assert [trial["group"] for trial in run("-c picture --limit 4", "red")["trials"]] == ["a", "b", "a", "b"]


def test_a_declined_picture_is_a_fault_of_perception_and_no_measure_of_the_reader(run):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 90, 3), np.uint8)).save("noise.png")
    label({"id": "noise", "image": "noise.png", "questions": [COLOUR]})
    row = run("-c both", "Answer: grey")["rows"]["both", "all"]
    assert row["faults"] == {"perception": 1} and "read_right" not in row["metrics"]


def test_only_some_questions_are_asked(run):
    questions = [COLOUR | {"tags": {"origin": origin}} for origin in ("model", "human")]
    label(RED | {"questions": [*questions, questions[1] | {"marking": "open"}]}, BLUE)
    trials = run("-c picture --only human", "red")["trials"]
    assert [(trial["id"], trial["number"]) for trial in trials] == [("red", 1)]


def test_a_users_own_report_is_not_replaced(run):
    Path("out").mkdir()
    Path("out/report.html").write_text("mine")
    assert "will not be written over" in run("", "Answer: red", code=2)["stderr"]
    assert Path("out/report.html").read_text() == "mine"
