"""Where jobs are done: by processes here, or by a Dask cluster. A job is a callable that yields its results."""

from __future__ import annotations

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from derender.pipeline.forks import can_fork
from derender.pipeline.worker import Lost, Worker
from derender.scene.base import Problem

T = TypeVar("T")
K = TypeVar("K")

# Jobs in hand for each worker: enough to keep all busy behind a slow one, and a bound on memory.
JOBS_PER_WORKER = 16
MOST_FORKS = 16  # of workers that start before it is known whether there are jobs for them
CONNECT_S = 15
LOST = "The scheduler was lost. With --output, the same command and --resume go on from here."
_own = threading.local()


class SchedulerLost(Exception):
    """A cluster cannot be reached, so its batch cannot go on."""


class Done(NamedTuple, Generic[T]):
    results: list[T]
    lost: Problem | None = None  # why the job did not end


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, job: Callable[[], Iterable[T]]) -> Callable[[], Done[T]]:
        """What waits for the job's end."""

    def close(self) -> None: ...


def isolated(job: Callable[[], Iterable[T]], seconds: float | None, worker: Worker | None = None) -> Done[T]:
    """Done in another process: the given worker's, or one that this thread keeps."""
    worker = worker or _own.__dict__.setdefault("worker", Worker())
    results: list[T] = []
    try:
        for result in worker.stream(job, seconds):
            results.append(result)  # those before a crash are kept
    except Lost as lost:
        return Done(results, lost.problem)
    return Done(results)


class Here:
    """No isolation and no time limit: each job is done in this process, when it is waited for."""

    workers = 1

    def submit(self, job: Callable[[], Iterable[T]]) -> Callable[[], Done[T]]:
        return lambda: Done(list(job()))

    def close(self) -> None:
        return


def _enlist(idle: deque[Worker]) -> None:
    _own.worker = idle.popleft()


class Processes:
    def __init__(self, workers: int, seconds: float | None, fork: bool = False) -> None:
        self.workers, self.fork, self._seconds = workers, fork and can_fork(), seconds
        self._all = [Worker(self.fork) for _ in range(workers)]
        if self.fork:  # It is now or never, since the first job starts a thread.
            for worker in self._all[:MOST_FORKS]:
                worker.start()
        self._threads = ThreadPoolExecutor(workers, initializer=_enlist, initargs=(deque(self._all),))

    def submit(self, job: Callable[[], Iterable[T]]) -> Callable[[], Done[T]]:
        return self._threads.submit(isolated, job, self._seconds).result

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._all:
            worker.close()


class Cluster:
    """Each thread of a Dask worker keeps a process of ours, so a bad file cannot take the worker down."""

    def __init__(self, address: str, seconds: float | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ValueError("A cluster needs Dask. Install derender's cluster extra.") from None
        # Dask logs a traceback for each try at a scheduler that is gone. We say so once, in our own words.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            logger.handlers, logger.propagate = [logging.NullHandler()], False
        try:
            self._client: Any = Client(address, timeout=CONNECT_S, set_as_default=False)
        except OSError:
            raise SchedulerLost(f"No Dask scheduler answered at {address} within {CONNECT_S} s.") from None
        self._seconds = seconds
        self.workers = max(2, sum(self._client.nthreads().values()))

    def submit(self, job: Callable[[], Iterable[T]]) -> Callable[[], Done[T]]:
        try:
            return partial(self._waited, self._client.submit(isolated, job, self._seconds, pure=False))
        except Exception:  # A client that has closed raises a different type in each release.
            if self._client.status == "running":
                raise
            raise SchedulerLost(LOST) from None

    @staticmethod
    def _waited(future: Any) -> Done[Any]:
        """Dask gives the job of a worker that dies to another, and gives up after three."""
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            done: Done[Any] = future.result()
        except KilledWorker:
            return Done([], Problem(code="crashed", message="Each of the cluster's workers that took it up died."))
        except (CancelledError, OSError):
            raise SchedulerLost(LOST) from None
        return done

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close()


def in_order(started: Iterable[tuple[K, Callable[[], T]]], pool: Pool) -> Iterator[tuple[K, T]]:
    """Each key with its result. `started` submits a job as each is drawn from it, a bounded number ahead."""
    waiting: deque[tuple[K, Callable[[], T]]] = deque()
    for entry in started:
        waiting.append(entry)
        if len(waiting) >= JOBS_PER_WORKER * pool.workers:
            key, wait = waiting.popleft()
            yield key, wait()
    while waiting:
        key, wait = waiting.popleft()
        yield key, wait()
