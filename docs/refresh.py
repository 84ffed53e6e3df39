"""Run the examples in the docs, and write down what they print: `make docs`. The tests use `rerun` too."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
GAP_PX = 12


def rerun(page: str, folder: Path) -> str:
    """The page with fresh output in its `console` blocks. Those and its `python` blocks run in `folder`, in order."""
    shutil.copytree(ROOT / "examples", folder / "examples", dirs_exist_ok=True)
    (folder / "docs").mkdir(exist_ok=True)
    for name in ("figure.png", "trial.pdf"):
        shutil.copy(ROOT / "docs" / name, folder / "docs")

    def fresh(block: re.Match) -> str:
        if block[1] == "python":
            _run([sys.executable, "-c", block[2]], folder)
            return block[0]
        commands = re.findall(r"^\$ (.*)", block[2], re.MULTILINE)
        return "```console\n" + "".join(f"$ {line}\n{_run(line, folder)}" for line in commands) + "```"

    return BLOCK.sub(fresh, page)


def _run(command: str | list[str], folder: Path) -> str:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = os.environ | {"PATH": path, "COLUMNS": "80"}
    done = subprocess.run(command, shell=isinstance(command, str), cwd=folder, env=settings, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr.decode()}")
    return done.stdout.decode()


def draw_overview(folder: Path) -> None:
    """An example, its overlay and its redraw, side by side."""
    _run("derender read examples/chart.png -o a.json", folder)
    _run("derender draw a.json --overlay -o overlay.png && derender draw a.json -o redraw.png", folder)
    parts = [Image.open(folder / name) for name in ("examples/chart.png", "overlay.png", "redraw.png")]
    width, height = parts[0].size
    sheet = Image.new("RGB", (3 * (width + GAP_PX) + GAP_PX, height + 2 * GAP_PX), "#e5e7eb")
    for k, part in enumerate(parts):
        sheet.paste(part.resize((width, height), Image.Resampling.LANCZOS), (GAP_PX + k * (width + GAP_PX), GAP_PX))
    sheet.save(ROOT / "docs/overview.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for path in PAGES:
            path.write_text(rerun(path.read_text(encoding="utf-8"), Path(scratch) / path.stem), encoding="utf-8")
        draw_overview(Path(scratch) / "README")
