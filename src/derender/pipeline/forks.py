"""Starting a worker as a copy of this process, which spares it the imports. They take as long as ten pictures do."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

_OWN = Path("/proc/self")


def can_fork() -> bool:
    """Only on Linux, and only with one thread, since the copy would keep for ever any lock that another holds."""
    return sys.platform == "linux" and _OWN.is_dir() and len(list((_OWN / "task").iterdir())) == 1


class Fork:
    """A copy of this process that runs `main`, with pipes for input and output. Its methods are those of `Popen`."""

    def __init__(self, main: Callable[[], None], environment: Mapping[str, str]) -> None:
        (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                _detach(its_input, its_output)
                os.environ.update(environment)
                main()
            finally:
                os._exit(1)  # It must never return into the code of its parent.
        os.close(its_input)
        os.close(its_output)
        self.stdin, self.stdout = os.fdopen(to_it, "wb"), os.fdopen(from_it, "rb")
        self._status: int | None = None
        self._lock = threading.Lock()  # Once it has been waited for, its id may be another process's.

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def kill(self) -> None:
        with self._lock, contextlib.suppress(ProcessLookupError):
            if self._status is None:
                os.kill(self._pid, signal.SIGKILL)

    def _reap(self, options: int) -> int | None:
        with self._lock:
            if self._status is None:
                try:
                    ended, status = os.waitpid(self._pid, options)
                except ChildProcessError:  # Where SIGCHLD is ignored, the system has reaped it.
                    ended, status = self._pid, 0
                self._status = status if ended else None
            return self._status


def _detach(own_input: int, own_output: int) -> None:
    """Leave the parent's session and close its files. Another worker's pipe, held here, would keep that one alive."""
    os.setsid()
    os.dup2(own_input, 0)
    os.dup2(own_output, 1)
    os.closerange(3, 1 + max(int(entry.name) for entry in (_OWN / "fd").iterdir()))
