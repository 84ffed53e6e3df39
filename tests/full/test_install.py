"""A wheel in a fresh environment, with only the core dependencies, away from the checkout and with no network."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from derender.kinds.registry import KINDS

ROOT = Path(__file__).parents[2]
# Python runs this on starting, in workers too. It leaves a trace, since a library may swallow the error.
OFFLINE = """
import sys

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        open({trace!r}, "a").write(event)
        raise OSError("There is no network.")

sys.addaudithook(refuse)
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"><circle cx="40" cy="30" r="20" fill="red"/></svg>'


def run(*command, cwd, status=0):
    settings = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    done = subprocess.run(command, cwd=cwd, env=settings, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr * bool(status)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, so that no stale build folder or list of files can stand in for the package's settings."""
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(ROOT / "src/derender", folder / "src/derender", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", ".", cwd=folder)
    return next(folder.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """Runs a program of the new environment, in a folder that holds the examples."""
    folder = tmp_path_factory.mktemp("installed")
    python, trace = folder / "venv/bin/python", folder / "network"
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    pins = ["--constraint", ROOT / "constraints.txt"] * (sys.version_info[:2] == (3, 11))
    run(python, "-m", "pip", "install", "--no-compile", *pins, wheel, cwd=folder)
    packages = next(folder.glob("venv/lib/*/site-packages"))
    (packages / "offline.py").write_text(OFFLINE.format(trace=str(trace)))
    (packages / "offline.pth").write_text("import offline")
    run(python, "-c", "import socket; socket.getaddrinfo('127.0.0.1', 0)", cwd=folder, status=1)
    trace.unlink()
    shutil.copytree(ROOT / "examples", folder / "examples")

    def program(name, *arguments, **options):
        printed = run(folder / "venv/bin" / name, *arguments, cwd=folder, **options)
        assert not trace.exists()
        return printed

    yield program
    shutil.rmtree(folder)


def test_the_wheel_has_every_file_of_the_package(wheel):
    source = wheel.parents[1] / "src"
    files = {path.relative_to(source).as_posix() for path in source.glob("derender/**/*") if path.is_file()}
    with zipfile.ZipFile(wheel) as packed:
        assert {name for name in packed.namelist() if name.startswith("derender/")} == files


def test_the_core_has_no_torch(installed):
    names = {
        one["name"].lower()
        for one in json.loads(installed("python", "-m", "pip", "list", "--format=json", "--disable-pip-version-check"))
    }
    assert "derender" in names
    assert not names & {"torch", "transformers", "matplotlib", "fastapi", "rdkit"}


def test_every_kind_is_read_and_drawn(installed):
    installed("derender", "read", "examples", "--jobs", "2", "-o", "read.jsonl")
    readings = [json.loads(line) for line in installed("derender", "draw", "read.jsonl", "-f", "jsonl").splitlines()]
    assert {reading["kind"] for reading in readings} == set(KINDS) - {"code"}  # which only a model writes
    doubted = {one["kind"]: [problem["code"] for problem in one["problems"]] for one in readings if one["problems"]}
    assert doubted == {"molecule": ["needs_extra"]}
    installed("derender", "draw", "read.jsonl", "-f", "png", "-o", "drawn/")


def test_documents_are_read(installed, tmp_path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4, 3))
    figure.subplots().bar(["Apples", "Pears"], [45.5, 27])
    figure.savefig(tmp_path / "a.pdf")
    (tmp_path / "a.svg").write_text(SVG)
    assert "Apples,45.5" in installed("derender", "read", tmp_path / "a.pdf", "-f", "csv")
    assert "circle" in installed("derender", "read", tmp_path / "a.svg", "--strict")


def test_a_question_is_solved_and_a_claim_checked(installed):
    assert "7√3" in installed("derender", "solve", "examples/triangle.png", "Find x.")
    installed("derender", "read", "examples/flow.png", "-o", "flow.dot")
    assert installed("derender", "check", "examples/flow.png", "flow.dot").startswith("agrees")


@pytest.mark.parametrize(("command", "extra"), [("serve", "web"), ("synth charts --count 1 --output set", "synth")])
def test_a_command_that_needs_an_extra_names_it(installed, command, extra):
    assert f"{extra} extra" in installed("derender", *command.split(), status=2)
