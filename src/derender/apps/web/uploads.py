"""Uploaded files, kept in a private folder under names that cannot be guessed, for as long as there is room."""

from __future__ import annotations

import secrets
import subprocess
import sys
import tempfile
from collections import OrderedDict
from pathlib import Path
from threading import Lock

from derender.apps.web.guard import Refusal

MOST_BYTES = 200_000_000  # of one
NO_FILE = "The server does not hold this file. Upload it again."
ROOM_BYTES, MOST_FILES = 2_000_000_000, 2000
# A process of its own removes the folder when its input closes, which it does however the server ends.
_REAPER = """
import shutil, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


class Uploads:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="derender-")
        command = [sys.executable, "-I", "-S", "-c", _REAPER, self._folder]
        self._reaper = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        self._sizes: OrderedDict[str, int] = OrderedDict()  # the least lately used first
        self._lock = Lock()

    def new(self, size: int) -> tuple[str, Path]:
        """An id, and where to write its file."""
        with self._lock:
            while self._sizes and (sum(self._sizes.values()) + size > ROOM_BYTES or len(self._sizes) >= MOST_FILES):
                self._place(self._sizes.popitem(last=False)[0]).unlink(missing_ok=True)
            self._sizes[name := secrets.token_hex(16)] = size
        return name, self._place(name)

    def path(self, name: str) -> Path:
        with self._lock:
            if name not in self._sizes:
                raise Refusal(404, "no_file", NO_FILE)
            self._sizes.move_to_end(name)
        return self._place(name)

    def remove(self, name: str) -> None:
        with self._lock:
            if self._sizes.pop(name, None) is not None:
                self._place(name).unlink(missing_ok=True)

    def _place(self, name: str) -> Path:
        return Path(self._folder, name)

    def close(self) -> None:
        self._reaper.communicate()
