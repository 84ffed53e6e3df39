"""`derender bench` with a real model, encoder, browser and hub client."""

import io
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from derender.lab.bench.codes import drawn, judge
from derender.lab.bench.likeness import Encoder
from derender.lab.bench.run import run_cases
from derender.lab.cases import load_cases

EXAMPLES = Path(__file__).parents[2] / "examples"
VISION, ENCODER = "HuggingFaceTB/SmolVLM-256M-Instruct", "facebook/dinov2-small"
SHAPES = {"id": "shapes", "image": "shapes.png", "questions": [{"question": "Is there a circle?", "answer": "yes"}]}


def bench(folder, words, **settings):
    command = [Path(sys.executable).with_name("derender"), "bench", "-f", "json", "-o", "out", *words.split()]
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def label(folder, *cases):
    for case in cases:
        shutil.copy(EXAMPLES / case["image"], folder)
    (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


def test_a_local_model_is_scored_and_then_not_needed(tmp_path):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    AutoProcessor.from_pretrained(VISION, do_image_splitting=False).save_pretrained(tmp_path / "model")
    AutoModelForImageTextToText.from_pretrained(VISION).save_pretrained(tmp_path / "model")
    label(tmp_path, SHAPES)
    words = ". -m hf:model -c picture+direct --max-tokens 16"
    (trial,) = bench(tmp_path, words)["trials"]
    assert trial["reply"] and trial["usage"]["input_tokens"] > 64
    shutil.rmtree(tmp_path / "model")
    assert bench(tmp_path, words)["trials"] == [trial]


def test_an_encoder_tells_a_slip_from_another_figure():
    picture = np.array(Image.open(EXAMPLES / "shapes.png").convert("RGB"))
    other = np.array(Image.open(EXAMPLES / "chart.png").convert("RGB").resize(picture.shape[1::-1]))
    similarity = Encoder(ENCODER).similarity
    assert similarity(picture, picture) == pytest.approx(1)
    assert 1 > similarity(picture, np.roll(picture, 1, 0)) > similarity(picture, other) + 0.2


def test_the_vision_half_of_clip_is_an_encoder(tmp_path):
    from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel

    tiny = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}
    CLIPModel(CLIPConfig(text_config=tiny, vision_config=tiny)).save_pretrained(tmp_path)
    CLIPImageProcessor().save_pretrained(tmp_path)
    black = np.zeros((30, 50, 3), np.uint8)
    assert Encoder(str(tmp_path)).similarity(black, black + 200) < 0.99


def test_code_is_valid_if_its_renderer_draws_it():
    truth = "digraph { a -> b; b -> c }"
    assert judge("DOT", truth, "digraph { b -> c; a -> b }")[:3] == (True, True, 1)
    assert judge("DOT", truth, "digraph { a -> }")[:3] == (False, False, 0)
    assert drawn("graphviz", truth).startswith(b"\x89PNG")


def test_the_report_shows_its_pictures_and_filters_failures_with_no_network(tmp_path):
    wrong = {"question": "Find x.", "answer": "1", "marking": "number"}
    label(tmp_path, SHAPES, {"id": "triangle", "image": "triangle.png", "questions": [wrong]})
    bench(tmp_path, ". -c solver")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, fetched = browser.new_page(viewport={"width": 400, "height": 4000}), []
        page.on("request", lambda request: fetched.append(request.url.partition(":")[0]))
        page.goto((tmp_path / "out/report.html").as_uri())
        page.wait_for_function("() => [...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 400
        assert page.locator("article:visible").count() == 2
        page.check("#show-unparsed")
        assert page.locator("article:visible h3").all_inner_texts() == ["shapes"]
        assert set(fetched) <= {"file", "data"}


def test_only_the_split_is_downloaded_from_a_hub(tmp_path):
    table, fetched = io.BytesIO(), set()
    row = {"images": [{"bytes": (EXAMPLES / "triangle.png").read_bytes()}], "problem": "<image>Find x."}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row | {"answer": "7 \\sqrt { 3 }"}]), table)
    data, commit = table.getvalue(), "a" * 40
    names = [f"data/{split}-00000-of-00001.parquet" for split in ("train", "test")]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if "/resolve/" in self.path:
                fetched.add(self.path)
                body = data
            elif "/tree/" in self.path:
                body = json.dumps([{"type": "file", "path": one, "size": len(data), "oid": "b" * 40} for one in names])
            else:
                body = json.dumps({"id": "x/y", "sha": commit, "siblings": [{"rfilename": one} for one in names]})
            self.send_response(200)
            for name, value in {"content-length": len(body), "etag": "b" * 40, "x-repo-commit": commit}.items():
                self.send_header(name, str(value))
            self.end_headers()
            return body if isinstance(body, bytes) else body.encode()

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        places = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "home")}
        try:
            results = bench(tmp_path, "hf: --layout geometry3k -c solver", **places, HF_HUB_CACHE=str(tmp_path / "hub"))
        finally:
            hub.shutdown()
    assert fetched == {f"/datasets/hiyouga/geometry3k/resolve/{commit}/{names[1]}"}
    assert [trial["score"] for trial in results["trials"]] == [1]


def test_osra_is_the_peer_for_molecules_and_its_own_process_is_timed(tmp_path):
    naproxen = {"smiles": "COc1ccc2cc([C@H](C)C(=O)O)ccc2c1"}
    label(tmp_path, {"id": "naproxen", "image": "molecule.png", "kind": "molecule", "structure": naproxen})
    (result,) = run_cases(tmp_path, load_cases(tmp_path), False, {})
    assert (result.main, result.peer, set(result.peer_scores)) == (1, "OSRA", {"exact", "skeleton"})
    assert result.peer_cpu_s > 0.02  # a tick of the clock at least, which starting a process alone would not count
