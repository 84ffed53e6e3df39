"""The `derender` command. Each subcommand has a module, which imports its heavy parts only when it runs."""

from __future__ import annotations

import atexit
import gc
import os

from derender.apps.cli.threads import limit_threads
from derender.pipeline.process import tune_memory


def main() -> None:
    limit_threads()
    tune_memory()
    # Two savings on a short run: no search for plug-ins, and no collection on the way out.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    atexit.register(gc.freeze)
    from derender.apps.cli.app import app

    app(prog_name="derender")
