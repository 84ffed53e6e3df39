import logging
import socket
import time
import traceback
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from scripted import Raw, bars, calls, drawing, fails, pictures_in, sampler, says

import derender
from derender import Model, ModelError
from derender.reason.models.keys import key_for
from derender.scene.shapes import Circle

PICTURE = Path(__file__).parents[2] / "examples/rings.png"
GOOD, BAD = "Step 1: [Circle 1].radius = 52\nAnswer: 52", "Step 1: [Circle 1].radius = 61\nAnswer: 61"
KEY = "sk-test-0123456789abcdef"


def ask(model, about=None, **options):
    return derender.ask(about or sampler(), "What is the radius?", model=model, **options)


def test_an_answer_carries_its_steps_checks_and_tokens(server):
    answer = ask(server.model(says(GOOD, usage={"prompt_tokens": 900, "completion_tokens": 20})))
    assert (answer.answer, answer.status, answer.repairs) == ("52", "passed", 0)
    assert [check.type for check in answer.steps[0].checks] == ["element", "number"]
    assert (answer.usage.requests, answer.usage.input_tokens, answer.usage.output_tokens) == (1, 900, 20)
    assert derender.Answer.model_validate_json(answer.model_dump_json()) == answer


@pytest.mark.parametrize(("see", "read", "pictures"), [("reading", True, 0), ("both", True, 1), ("picture", False, 1)])
def test_the_model_sees_what_was_asked_and_never_the_files_name(server, see, read, pictures):
    answer = ask(server.model(GOOD), PICTURE, see=see)
    (request,) = server.requests
    assert ("[Circle 5]" in server.told(), "tools" in request, len(pictures_in(request))) == (read, read, pictures)
    assert "rings" not in str(request)
    assert answer.status == ("passed" if read else "unverified")


def test_several_pictures_go_with_one_question(server):
    reply = "Step 1: [Circle 1 @1].radius - [Bar 2019 @2] = 7\nAnswer: 7"
    answer = ask(server.model(reply), [sampler(), bars({"Sales": (45, 50, 70)})])
    assert answer.status == "passed"
    assert [element.picture for element in answer.steps[0].elements] == [1, 2]


def test_a_failed_step_goes_back_for_repair(server):
    answer = ask(server.model(BAD, GOOD))
    assert (answer.answer, answer.status, answer.repairs) == ("52", "passed", 1)
    assert "Step 1: [Circle 1].radius is 52 in the reading, not 61." in server.told()


@pytest.mark.parametrize("repairs", [0, 3])
def test_repairs_are_bounded_and_the_step_is_then_marked(server, repairs):
    answer = ask(server.model(BAD), repairs=repairs)
    assert (answer.status, answer.steps[0].status, len(server.requests)) == ("failed", "failed", repairs + 1)
    assert "(failed)" in str(answer)


def test_a_fault_during_repair_leaves_the_marked_answer(server):
    answer = ask(server.model(BAD, fails(500, "down")))
    assert answer.status == "failed"
    assert "HTTP 500" in answer.notes[0]


def test_a_partial_reading_never_gives_a_passed_answer(server):
    assert ask(server.model(GOOD), sampler().model_copy(update={"status": "partial"})).status == "unverified"


def test_tools_are_served_and_their_results_may_be_stated(server):
    signature = {"google": {"thought_signature": "abc"}}
    wanted = [("measure", {"what": "distance", "places": ["s1", "s3.1"]}), ("query", "{not json"), ("python", {})]
    reply = "Step 1: The distance from [Circle 1] to the top of [Triangle 3] is 219.83.\nAnswer: 219.8"
    answer = ask(server.model(calls(*wanted, extra_content=signature), reply))
    *_, echoed, first, second, third = server.requests[1]["messages"]
    assert [one["tool_call_id"] for one in (first, second, third)] == ["c0", "c1", "c2"]
    assert echoed["tool_calls"][0]["extra_content"] == signature
    assert echoed["tool_calls"][1]["function"]["arguments"] == "{}"
    assert ([use.failed for use in answer.tools], answer.status) == ([False, True, True], "passed")
    assert ask(server.model(reply), repairs=0).status == "failed"


@pytest.mark.parametrize(("see", "pictures"), [("reading", 0), ("both", 2)])
def test_a_zoom_is_shown_only_to_a_model_that_has_the_picture(server, see, pictures):
    ask(server.model(calls(("zoom", {"box": [0, 0, 50, 50]})), GOOD), PICTURE, see=see)
    assert len(pictures_in(server.requests[1])) == pictures


@pytest.mark.parametrize(
    "refusal",
    [
        fails(400, "registry.ollama.ai/library/gemma:2b does not support tools"),
        fails(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        fails(500, "tools param requires --jinja flag"),
    ],
)
def test_a_server_without_tools_gets_them_in_the_prompt(server, refusal):
    written = iter(['<tool_call>{"name": "calculate", "arguments": {"expression": "6 * 7"}}</tool_call>', GOOD])
    answer = ask(server.model(lambda request: refusal if "tools" in request else next(written)))
    assert [use.result for use in answer.tools] == ["6 * 7 = 42"]
    assert "- calculate" in server.requests[-1]["messages"][0]["content"]
    assert "6 * 7 = 42" in server.told()


BLIND = {
    "llama.cpp": lambda request: (
        fails(500, "image input is not supported - hint: mmproj") if pictures_in(request) else GOOD
    ),
    "vLLM": lambda request: fails(400, "m is not a multimodal model") if pictures_in(request) else GOOD,
    "silent": says(GOOD, usage={"prompt_tokens": 40, "completion_tokens": 5}),
}


@pytest.mark.parametrize("blind", BLIND.values(), ids=BLIND)
def test_a_server_without_images_gets_the_reading_alone_or_is_an_error(server, blind):
    answer = ask(server.model(blind), PICTURE, see="both")
    assert "given the reading alone" in answer.notes[0]
    with pytest.raises(ModelError, match="takes no pictures"):
        ask(server.model(blind), PICTURE, see="picture")


CROWD = drawing(*(Circle(center=(10 * (k % 30), 10 * (k // 30)), radius=3, fill=(0, 0, 0)) for k in range(200)))


def test_too_long_a_context_shrinks_the_reading_and_says_so(server):
    long = fails(400, "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it")
    answer = ask(server.model(lambda request: long if len(str(request["messages"])) > 5000 else "Answer: 3"), CROWD)
    assert "summarised" in answer.notes[0]
    assert "This is a summary" in server.told()


def test_a_prompt_that_was_cut_without_a_word_is_noted(server):
    assert "may have cut" in ask(server.model(says("Answer: 3", usage={"prompt_tokens": 512})), CROWD).notes[-1]


def test_a_reasoning_model_gets_the_settings_that_it_takes(server):
    def fussy(request):
        if "max_tokens" in request:
            return fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return fails(400, "Unsupported value: 'temperature' does not support 0") if "temperature" in request else GOOD

    assert ask(server.model(fussy, max_tokens=99)).answer == "52"
    assert server.requests[-1]["max_completion_tokens"] == 99


# Each fault, the code of its error, and how many requests it may take.
FAULTS = {
    "stall": (Raw(stall=True), "timeout", 2),
    "429": (fails(429, "slow down"), "rate_limit", 2),
    "503": (Raw(503, "<html>Bad gateway</html>"), "server", 2),
    "empty": (says(""), "empty", 2),
    "no choices": ({"choices": []}, "empty", 2),
    "cut off": (says("Step 1: fine\nAnswer: 5", "length"), "cut_off", 2),
    "html": (Raw(200, "<html>Answer: 5</html>"), "malformed", 2),
    "wrong shape": (Raw(200, {"choices": "Answer: 5"}), "malformed", 2),
    "broken off": (Raw(200, says(GOOD), broken=True), "malformed", 2),
    "no answer": (says("Step 1: hm\nStep 2: well"), "no_answer", 2),
}
FINAL = {
    "trickle": (Raw(trickle=True), "timeout", 1),
    "long wait": (fails(429, "slow down", retry_after=3600), "rate_limit", 1),
    "key": (fails(401, "bad key"), "key", 1),
    "model": (fails(404, "no such model"), "not_found", 1),
    "error with 200": (Raw(200, {"error": {"message": "Answer: 5"}}), "server", 1),
    "refusal": (says(refusal="No."), "refused", 1),
    "filter": (says("Answer: 5", "content_filter"), "refused", 1),
    "refusal in words": (says("I'm sorry, I can't help with that."), "refused", 1),
    "context": (fails(400, "This model's maximum context length is 8 tokens"), "context", 2),
    "endless tools": (calls(("calculate", {"expression": "1"})), "no_answer", 10),
}


@pytest.mark.parametrize(("fault", "code", "most"), (FAULTS | FINAL).values(), ids=FAULTS | FINAL)
def test_a_fault_that_lasts_is_a_clear_error_after_bounded_tries(server, fault, code, most):
    with pytest.raises(ModelError) as caught:
        ask(server.model(fault, retries=1, timeout=0.3 if code == "timeout" else 30))
    assert caught.value.code == code
    assert 1 <= len(server.requests) <= most


@pytest.mark.parametrize("name", [name for name in FAULTS if name != "stall"])
def test_a_fault_that_passes_is_survived(server, name):
    assert ask(server.model(FAULTS[name][0], GOOD)).answer == "52"


def test_retry_after_is_waited_for(server):
    times = []

    def timed(entry):
        return lambda _: times.append(time.monotonic()) or entry

    ask(server.model(timed(fails(429, "slow down", retry_after=1)), timed(GOOD)))
    assert times[1] - times[0] >= 0.95


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and never listens
        place = f"127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"Cannot reach {place}"):
            ask(Model("m", base_url=f"http://{place}/v1", retries=0))


def test_the_key_goes_to_the_server_and_nowhere_else(server, monkeypatch, caplog):
    monkeypatch.setenv("DERENDER_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with pytest.raises(ModelError) as caught:
        ask(server.model(fails(401, f"Incorrect API key provided: {KEY}")))
    answer = ask(model := server.model(f"Answer: it is {KEY} here", api_key=KEY))
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert caplog.text
    assert KEY not in "".join(
        [*traceback.format_exception(caught.value), answer.model_dump_json(), repr(model), caplog.text]
    )


@pytest.mark.parametrize(
    ("model", "code"), [(None, "no_model"), ("some-model", "key"), (Model("m", base_url="localhost:8000"), "settings")]
)
def test_without_usable_settings_nothing_is_contacted(monkeypatch, model, code):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("a connection was tried"))
    with pytest.raises(ModelError) as caught:
        ask(model)
    assert caught.value.code == code


def test_nothing_of_a_providers_goes_to_another_server(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: secret\nauthorization: Bearer secret")
    with pytest.raises(ModelError, match="belongs in DERENDER_API_KEY"):
        ask(server.model(fails(401, "No key")))
    assert server.headers[0]["authorization"] == "Bearer no-key"
    assert "secret" not in str(server.headers[0])


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://eu.api.openai.com/v1", "openai"),
        ("https://api.anthropic.com/v1", "key"),
        ("http://api.openai.com/v1", "settings"),
        ("https://api.openai.com.example.org/v1", "own"),
        ("https://api.openai.com@example.org/v1", "own"),
    ],
)
def test_each_host_has_its_own_key(monkeypatch, address, key):
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    monkeypatch.setenv("DERENDER_API_KEY", "own")
    try:
        found = key_for(urlsplit(address), None)
    except ModelError as error:
        found = error.code
    assert found == key


def test_gemini_refuses_a_key_with_400_and_counts_its_thinking_only_in_the_total(server):
    with pytest.raises(ModelError) as caught:
        ask(server.model(fails(400, "API key not valid. Please pass a valid API key.")))
    assert caught.value.code == "key"
    usage = {"prompt_tokens": 900, "completion_tokens": 10, "total_tokens": 1210}
    answer = ask(server.model(says("Answer: 3", usage=usage)))
    assert answer.usage.output_tokens == 310 * answer.usage.requests
