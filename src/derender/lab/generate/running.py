"""Running other people's programs on sources that we wrote. `draw.outside` is for code that cannot be trusted."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from derender.draw.outside.needs import program

PATIENCE_S = 300


def run(name: str, *words: str, folder: Path) -> None:
    if not (found := program(name)):
        raise FileNotFoundError(f"This needs the program {name}.")
    subprocess.run([found, *words], cwd=folder, check=True, capture_output=True, timeout=PATIENCE_S)


def run_browser(*words: str, folder: Path) -> None:
    flags = "headless disable-gpu no-first-run disable-background-networking disable-component-update disable-sync"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options = [*(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder / 'profile'}"]
    run("chromium", *options, *words, folder=folder)


def run_office(*names: str, folder: Path) -> None:
    profile = f"-env:UserInstallation={(folder / 'profile').absolute().as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", *names, folder=folder)
