"""The `derender` command. Each subcommand has a module, which imports its heavy parts only when it runs."""

from __future__ import annotations

import atexit
import gc
import os

from derender.apps.cli.threads import limit_threads
from derender.pipeline.process import ALLOCATIONS_PER_COLLECTION


def main() -> None:
    limit_threads()
    # Three savings on a short run: no search for plug-ins, few collections while importing, and none on the way out.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    from derender.apps.cli.app import app

    app(prog_name="derender")
