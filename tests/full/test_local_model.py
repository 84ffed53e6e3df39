"""A local model, through the command."""

import subprocess
import sys
from pathlib import Path

import tiny

PICTURE = Path(__file__).parents[2] / "examples/shapes.png"


def test_redirected_output_has_no_progress_bar(tmp_path):
    model = tiny.make_vision_model(tmp_path, ["a circle and a square"])
    words = ["read", PICTURE, "--as", "code", "--model", f"hf:{model}", "--max-tokens", "4", "--format", "json"]
    done = subprocess.run([Path(sys.executable).with_name("derender"), *words], capture_output=True, text=True)
    assert "shapes.png" in done.stdout
    assert "Cannot load" not in done.stdout
    assert "%|" not in done.stdout + done.stderr
