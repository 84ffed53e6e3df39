"""Every type, drawn by its real renderer."""

import io
import json
import os
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import numpy as np
import pytest
from codes import CODES, HEAVY
from consumers import FOLDER
from language_checks import check_comparison, check_damage, check_grammar
from PIL import Image

from derender.draw.outside.render import PROOFS, RENDERERS, render
from derender.kinds.code.drawing import draw_code, validity
from derender.kinds.code.language import LANGUAGES
from derender.lab.cases import load_cases
from derender.lab.synth.folder import rows
from derender.lab.synth.structvis.subjects import SUBJECTS

NODE = {"DERENDER_NODE_MODULES": str(FOLDER / "node_modules")}


@pytest.fixture(autouse=True)
def _node(_no_model_of_the_developers, monkeypatch):
    monkeypatch.setenv(*next(iter(NODE.items())))


def synth(path, flags):
    command = [sys.executable, "-c", "from derender.apps.cli import main; main()", "synth", "structvis", "-o", path]
    subprocess.run([*command, *flags.split()], env=os.environ | NODE, check=True)
    return path


def alike(first, second):
    """Whether two PNGs differ by no more than the smoothing of edges, which a browser does not promise to repeat."""
    one, other = (np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int) for png in (first, second))
    return one.shape == other.shape and bool(np.abs(one - other).max() <= 80)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return synth(tmp_path_factory.mktemp("structvis"), "-n 42 -j 2 --set test=0.3")


def test_a_picture_does_not_depend_on_what_the_browser_drew_before(folder):
    for row in (row for split in ("train", "test") for row in rows(folder, split)):
        if RENDERERS[row["renderer"]].needs.packages:
            again = draw_code(LANGUAGES[row["group"]], row["code"], row["renderer"], json.loads(row["style"]))
            assert alike(again, row["image"].read_bytes()), row["group"]


def test_the_command_draws_all_21_types(folder):
    cases = load_cases(folder)
    assert {case.group for case in cases} == set(SUBJECTS) and len(SUBJECTS) == 21
    attempts = [json.loads(line) for line in (folder / "attempts.jsonl").read_text().splitlines()]
    assert [one for one in attempts if one.get("dropped") not in (None, "aspect", "blank")] == []
    assert [case.id for case in cases if Image.open(folder / case.image).info] == []  # where code could hide


def test_datasets_opens_the_folder(folder, tmp_path):
    import datasets

    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path))
    cases = {case.id: case for case in load_cases(folder)}
    assert {name: len(split) for name, split in loaded.items()} == Counter(
        c.image.split("/")[0] for c in cases.values()
    )
    for row in (row for split in loaded.values() for row in split):
        case = cases[row["id"]]
        assert row["image"].tobytes() == Image.open(folder / case.image).tobytes()
        assert (row["language"], row["code"]) == (case.structure.language, case.structure.text)
        assert [one["answer"] for one in json.loads(row["questions"])] == [one.answer for one in case.questions]


@pytest.mark.parametrize("type", LANGUAGES)
def test_a_renderer_draws_what_the_code_says_and_refuses_what_is_broken(type):
    language, codes = LANGUAGES[type], CODES[type]
    for renderer in language.renderers:
        first, slipped, again = (
            draw_code(language, code, renderer) for code in (codes.respelt, codes.wrong, codes.respelt)
        )
        assert alike(first, again) and not alike(first, slipped)
        assert Image.open(io.BytesIO(first)).convert("L").getextrema()[0] < 128
    broken = {"mindmap": f"{codes.plain}\nSecond root", "score": f"{codes.plain} ?"}.get(type)
    assert validity(type, "I cannot tell").verdict == "invalid"
    assert validity(type, broken or f"{codes.plain[: len(codes.plain) // 2]}\n)] {{").verdict == "invalid"


@pytest.mark.parametrize("part", ["Q1 {} 0 NPN", "M1 {} 0 0 NMOS", "X1 {} 0 amp\n.subckt amp a b c\nR1 a b 1\n.ends"])
def test_a_transistor_is_wired(part):
    codes = (f"* stage\nV1 1 0 5\nR1 1 2 1k\nR2 1 3 47k\n{part.format(nets)}" for nets in ("2 3", "3 2"))
    assert len({draw_code(LANGUAGES["circuit"], code) for code in codes}) == 2


def test_a_table_grows_until_its_last_row_shows():
    tables = ([{"type": "table", "cells": {"values": [[*["a<br>b<br>c<br>d"] * 5, last]]}}] for last in "xy")
    assert len({draw_code(LANGUAGES["table"], json.dumps(table)) for table in tables}) == 2


@pytest.mark.parametrize("name", RENDERERS)
def test_a_renderer_draws_its_proof(name):
    assert render(name, PROOFS[name]).startswith(b"{" if name == "yosys" else b"\x89PNG")


@pytest.mark.parametrize("type", HEAVY)
def test_the_languages_that_yosys_and_rdkit_parse(type):
    check_comparison(type)
    check_grammar(type, 6)
    check_damage(type, 30)


def test_the_browser_fetches_nothing_even_for_code_that_passed_the_guard():
    hits = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hits.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        code = f"flowchart TD\nA[\"<img src='http://127.0.0.1:{server.server_port}/a.png'>\"]"
        picture = RENDERERS["mermaid"].run("mermaid", code, RENDERERS["mermaid"].style())
        server.shutdown()
    assert picture.startswith(b"\x89PNG") and hits == []


def codes_of(type):
    return [SUBJECTS[type].write(Random(seed), seed % 3) for seed in range(60)]


def test_generated_networks_pass_the_checker_of_onnx():
    import onnx

    for code in codes_of("network"):
        head, signature, weights, *body = code.split("\n")
        # A weight with no values is an input.
        model = onnx.parser.parse_model("\n".join([head, signature.replace(")", f", {weights[1:-1]})", 1), *body]))
        onnx.checker.check_model(model, full_check=True)
        diagram = LANGUAGES["network"].parse(code)
        assert [node.op_type for node in model.graph.node] == [diagram.label(k) for k in diagram.of("operator")]


def test_generated_reactions_are_balanced():
    from rdkit import Chem

    def atoms(side):
        return Counter(atom.GetSymbol() for atom in Chem.AddHs(Chem.MolFromSmiles(side)).GetAtoms())

    assert [code for code in codes_of("reaction") if atoms(code.split(">")[0]) != atoms(code.split(">")[2])] == []
