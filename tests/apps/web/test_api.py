import io
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image
from scripted import says
from served import call, served

EXAMPLES = Path(__file__).parents[3] / "examples"
TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def address():
    with served("--jobs", "1") as (address, _):
        yield address


def read(address, data, **more):
    file = call(address, "/api/v1/files", data)[1]["file"]
    return file, call(address, "/api/v1/read", {"file": file, **more})[1]["figures"]


def test_a_picture_is_read_drawn_and_exported(address):
    file, (figure,) = read(address, (EXAMPLES / "chart.png").read_bytes(), name="../fruit.png")
    shown = {"file": file, "reading": figure["reading"]}
    assert (figure["reading"]["source"], figure["reading"]["status"]) == ("../fruit.png", "checked")
    assert "[Bar Pears, 2024]" in [part["token"] for part in figure["parts"]]
    for view in ("picture", "redraw", "difference"):
        assert Image.open(io.BytesIO(call(address, "/api/v1/image", shown | {"view": view})[1])).size == (480, 320)
    for format in ("csv", "wpd"):
        assert b"2024" in call(address, "/api/v1/export", shown | {"format": format})[1]
    assert call(address, f"/api/v1/files/{file}", method="DELETE")[0] == 204
    assert call(address, "/api/v1/image", shown)[1]["code"] == "no_file"


def test_the_solver_answers_with_the_parts_that_each_step_names(address):
    file, (figure,) = read(address, (EXAMPLES / "triangle.png").read_bytes())
    reply = call(address, "/api/v1/ask", {"file": file, "reading": figure["reading"], "question": "Find x."})[1]
    assert (reply["answer"][:3], reply["status"], reply["steps"][0]["tokens"]) == ("7√3", "passed", ["[Angle ACB]"])
    asked = {"file": file, "reading": figure["reading"], "question": "Find x and the rest."}
    assert call(address, "/api/v1/ask", asked)[1]["status"] == "unverified"


@pytest.mark.parametrize(
    ("route", "body", "headers", "status", "code"),
    [
        ("/api/v1/about", None, {"Host": "elsewhere.example"}, 403, "host"),
        ("/", None, {"Host": "localhost.elsewhere.example"}, 403, "host"),
        ("/api/v1/files", b"x", {"Origin": "http://elsewhere.example"}, 403, "origin"),
        ("/api/v1/files", b"x", {"Origin": "null"}, 403, "origin"),
        ("/api/v1/files", b"", {"Content-Length": "200000001"}, 413, "too_large"),
        ("/api/v1/read", b"", {"Content-Length": "16000001"}, 413, "too_large"),
        ("/api/v1/files", b"0\r\n\r\n", {"Transfer-Encoding": "chunked"}, 411, "length"),
        ("/api/v1/files", b"junk", {}, 422, "not_a_picture"),
        ("/api/v1/read", {"file": "../examples/chart.png"}, {}, 422, "invalid"),
        ("/api/v1/read", {"file": "0" * 32, "model": "other"}, {}, 422, "invalid"),
        ("/api/v1/read", {"file": "0" * 32}, {}, 404, "no_file"),
    ],
)
def test_refusals_name_their_cause(address, route, body, headers, status, code):
    found, trouble, _ = call(address, route, body, **headers)
    assert (found, trouble["code"]) == (status, code)


def test_the_page_has_a_strict_policy_and_the_api_a_schema(address):
    assert call(address, "/")[2]["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert "/api/v1/read" in call(address, "/api/v1/openapi.json")[1]["paths"]


def test_twenty_clients_each_get_their_own_reading(address):
    statuses = set()

    def patiently(route, body):
        while (reply := call(address, route, body))[0] == 429:
            statuses.add((429, reply[2]["retry-after"]))
            time.sleep(0.05)
        return reply[1]

    def side_of(side):
        image = Image.new("RGB", (90, 90), "white")
        image.paste("red", (10, 10, 10 + side, 10 + side))
        image.save(data := io.BytesIO(), "PNG")
        (figure,) = patiently("/api/v1/read", {"file": patiently("/api/v1/files", data.getvalue())["file"]})["figures"]
        return round(figure["reading"]["scene"]["shapes"][0]["box"][2]) - 10

    with ThreadPoolExecutor(20) as clients:
        assert list(clients.map(side_of, range(20, 60))) == list(range(20, 60))
    assert statuses == {(429, "1")}


def test_a_token_guards_the_api_and_the_models_settings_stay_on_the_server(server):
    server.script = [says("1. [Circle s2] is blue.\nAnswer: blue")] * 3
    settings = {"DERENDER_TOKEN": TOKEN, "DERENDER_API_KEY": "sk-kept-here"}
    with served("--jobs", "1", "--model", "m", "--base-url", server.url, **settings) as (address, _):
        own = {"Authorization": f"Bearer {TOKEN}"}
        assert [call(address, "/api/v1/about", Authorization=given)[0] for given in ("", "Bearer é")] == [401, 401]
        about = call(address, "/api/v1/about", Host="figures.example", **own)[1]
        file = call(address, "/api/v1/files", (EXAMPLES / "rings.png").read_bytes(), **own)[1]["file"]
        (figure,) = call(address, "/api/v1/read", {"file": file}, **own)[1]["figures"]
        reply = call(address, "/api/v1/ask", {"file": file, "reading": figure["reading"], "question": "Hue?"}, **own)[1]
    assert (about["model"], reply["by"], reply["answer"]) == ("m", "m", "blue")
    assert not any(secret in str([about, reply]) for secret in ("sk-kept-here", server.url))


def test_any_other_address_needs_a_token(cli, monkeypatch):
    monkeypatch.delenv("DERENDER_TOKEN", raising=False)
    done = cli("serve --host 0.0.0.0 --port 0")
    assert (done.exit_code, "DERENDER_TOKEN" in done.stderr) == (2, True)


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL], ids=["a closed terminal", "a kill"])
def test_uploads_are_removed_however_the_server_ends(tmp_path, ending):
    with served("--jobs", "1", TMPDIR=str(tmp_path)) as (address, process):
        call(address, "/api/v1/files", b"\x89PNG and the rest")
        assert len(list(tmp_path.glob("derender-*/*"))) == 1
        process.send_signal(ending)
        process.communicate(timeout=30)  # Its standard error closes when all that it started has ended.
    assert list(tmp_path.iterdir()) == []
