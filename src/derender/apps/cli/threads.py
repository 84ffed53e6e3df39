"""The limit of one thread for each library, which a command may lift."""

from __future__ import annotations

import os

from derender.pipeline.process import THREAD_SETTINGS

_users_threads: dict[str, str | None] = {}


def limit_threads() -> None:
    _users_threads.update({name: os.environ.get(name) for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS")})
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))


def release_threads() -> None:
    """Undo the limit for libraries that are yet to load. A local model is one job, and wants every core."""
    for name, value in _users_threads.items():
        os.environ.pop(name, None)
        os.environ.update({} if value is None else {name: value})
