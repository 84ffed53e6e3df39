"""The worker processes. Reading, editing and asking each have their own, so that none waits for another."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import anyio

from derender.apps.web import wording
from derender.apps.web.guard import Refusal
from derender.apps.web.uploads import NO_FILE
from derender.pipeline.pools import Done, Processes, isolated
from derender.pipeline.worker import Worker
from derender.reason.models.base import ModelError
from derender.sources.limits import InputError

T = TypeVar("T")

WAITING_PER_JOB = 3  # requests that may wait for each worker; any more are told to come back
JOBS_PER_EDITOR = 4


class _Lane:
    """A bound on the requests in hand. Only the event loop's thread uses it."""

    def __init__(self, room: int, late: str) -> None:
        self._room, self._late, self._threads = room, late, anyio.CapacityLimiter(room)

    async def wait(self, start: Callable[[], Callable[[], Done[T]]]) -> list[T]:
        if not self._room:
            raise Refusal(429, "busy", "The server is busy. Try again in a moment.")
        self._room -= 1
        try:
            with _as_refusals():
                done = await anyio.to_thread.run_sync(start(), limiter=self._threads)
        finally:
            self._room += 1
        if done.lost and done.lost.code == "time_limit":
            raise Refusal(504, "time_limit", self._late)
        if done.lost:
            raise Refusal(500, done.lost.code, done.lost.message)
        return done.results


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except InputError as error:  # Its source is a path here, which is not the client's to know.
        raise Refusal(422, error.code, wording.for_people(error.reason)) from None
    except ModelError as error:
        raise Refusal(502, "model", wording.model_trouble(error.code)) from error
    except FileNotFoundError:
        raise Refusal(404, "no_file", NO_FILE) from None
    except ValueError as error:
        raise Refusal(422, "invalid", str(error)) from None


class Pool(_Lane):
    def __init__(self, workers: int, seconds: float, doing: str) -> None:
        super().__init__(workers * (1 + WAITING_PER_JOB), f"{doing} took longer than the limit of {seconds:g} s.")
        self._processes = Processes(workers, seconds)

    async def do(self, job: Callable[[], Iterable[T]]) -> list[T]:
        return await self.wait(lambda: self._processes.submit(job))

    def close(self) -> None:
        self._processes.close()


class Questions(_Lane):
    """Each has a process to itself, which is killed if whoever asked gives up."""

    def __init__(self, room: int, seconds: float) -> None:
        super().__init__(room, f"No answer came within the limit of {seconds:g} s.")
        self._seconds, self._idle, self._busy = seconds, list[Worker](), set[Worker]()

    async def do(self, job: Callable[[], Iterable[T]], given_up: Callable[[], Awaitable[object]]) -> list[T]:
        worker = self._idle.pop() if self._idle else Worker()
        self._busy.add(worker)

        async def watch() -> None:
            await given_up()
            self._busy.remove(worker)
            worker.close()

        async with anyio.create_task_group() as group:
            group.start_soon(watch)
            try:
                outcome: list[T] | Exception = await self.wait(lambda: lambda: isolated(job, self._seconds, worker))
            except Exception as error:  # which the group would wrap
                outcome = error
            group.cancel_scope.cancel()
        if worker in self._busy and not self._idle:
            self._idle.append(worker)
        else:
            worker.close()
        self._busy.discard(worker)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.close()


class Work:
    def __init__(self, jobs: int, seconds: float) -> None:
        self.reading, self.questions = Pool(jobs, seconds, "Reading"), Questions(1 + jobs, seconds)
        self._editors = [Pool(1, seconds, "Checking") for _ in range(1 + (jobs - 1) // JOBS_PER_EDITOR)]

    def editor(self, file: str) -> Pool:
        """Always the same for a file, since it remembers what it saw in the picture."""
        return self._editors[int(file, 16) % len(self._editors)]

    def close(self) -> None:
        self.questions.close()
        for pool in (self.reading, *self._editors):
            pool.close()
