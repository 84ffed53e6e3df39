"""A process that does one job at a time for another, and that can crash or be killed without harm to it."""

from __future__ import annotations

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue
from typing import IO, Any, TypeVar

from derender.pipeline.forks import Fork, can_fork
from derender.pipeline.process import THREAD_SETTINGS, tune_memory
from derender.scene.base import Problem

T = TypeVar("T")

JOBS_PER_PROCESS = 2000  # it is then replaced, so that what the libraries leak cannot add up
_ITEM, _END, _ERROR = range(3)


class Lost(Exception):
    """The process died, or was killed at the time limit."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Worker:
    """Its process starts with the first job, and again after one is lost. One thread may use it at a time.

    With `fork`, the process is a copy of this one whenever that is safe, and so shares its state.
    """

    def __init__(self, fork: bool = False) -> None:
        self._fork = fork
        self._process: subprocess.Popen[bytes] | Fork | None = None
        self._jobs, self._late, self._closed = 0, False, False

    def stream(self, job: Callable[[], Iterable[T]], seconds: float | None) -> Iterator[T]:
        """What the job yields, each within so many seconds of the last. Raises Lost, or what the job raises."""
        request, process, sort = pickle.dumps(job), self.start(), _ITEM
        assert process.stdin and process.stdout
        try:
            with contextlib.suppress(OSError):
                pickle.dump(request, process.stdin)
                process.stdin.flush()
            while sort == _ITEM:
                sort, value = self._answer(process.stdout, seconds)
                if sort == _ERROR:
                    raise value
                yield from [value] * (sort == _ITEM)
        finally:
            self._jobs += 1
            if sort == _ITEM or self._late or self._jobs >= JOBS_PER_PROCESS:
                self._stop()

    def start(self) -> subprocess.Popen[bytes] | Fork:
        """Its process, which is started unless it is running."""
        if self._closed:
            raise Lost(Problem(code="crashed", message="The run was stopped."))
        if self._process is None or self._process.poll() is not None:
            self._stop()
            settings = dict.fromkeys(THREAD_SETTINGS, "1")
            self._process = Fork(_serve, settings) if self._fork and can_fork() else _spawn(settings)
        return self._process

    def _answer(self, answers: IO[bytes], seconds: float | None) -> tuple[int, Any]:
        timer = threading.Timer(seconds or threading.TIMEOUT_MAX, self._expire)
        timer.daemon = True
        timer.start()
        try:
            answer: tuple[int, Any] = pickle.load(answers)
        except (EOFError, pickle.UnpicklingError, OSError, ValueError):
            late = f"Reading took longer than the limit of {seconds or 0:g} s. --time-limit raises it."
            died = "The process that read it died, perhaps for lack of memory."
            code, message = ("time_limit", late) if self._late else ("crashed", died)
            raise Lost(Problem(code=code, message=message)) from None
        finally:
            timer.cancel()
        return answer

    def _expire(self) -> None:
        self._late = True
        if process := self._process:
            process.kill()

    def _stop(self) -> None:
        process, self._process, self._jobs, self._late = self._process, None, 0, False
        if process:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with contextlib.suppress(OSError, ValueError):
                    pipe.close()

    def close(self) -> None:
        """Any thread may call this. A job in hand is lost."""
        self._closed = True
        if process := self._process:
            process.kill()
            process.wait()


def _spawn(settings: dict[str, str]) -> subprocess.Popen[bytes]:
    environment = os.environ | settings | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    # -P keeps the folder of the inputs off the path. In a session of its own, Ctrl-C reaches only the parent.
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)


def _serve() -> None:
    tune_memory()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not be taken for an answer.
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """The pipe closes when the parent ends, however it ends, and then so does this."""
        with contextlib.suppress(Exception):
            while True:
                waiting.put(pickle.load(requests))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        for answer in _answers(waiting.get()):
            try:
                answers.write(pickle.dumps(answer))
                answers.flush()
            except BrokenPipeError:
                os._exit(0)


def _answers(request: bytes) -> Iterator[tuple[int, object]]:
    try:
        yield from ((_ITEM, item) for item in pickle.loads(request)())
    except Exception as error:
        yield _ERROR, error
    else:
        yield _END, None


if __name__ == "__main__":
    _serve()
