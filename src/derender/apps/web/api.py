"""The routes. Nothing that a client sends is opened or drawn in this process: workers do that."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import anyio
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

import derender
from derender.apps.web import jobs, messages
from derender.apps.web.guard import API, Guard, Refusal
from derender.apps.web.uploads import MOST_BYTES, Uploads
from derender.kinds.registry import READ_KINDS
from derender.pipeline.pools import Processes
from derender.reason.models.base import ModelError
from derender.reason.models.settings import Model
from derender.sources.limits import InputError

T = TypeVar("T")

STATIC = Path(__file__).with_name("static")
WAITING_PER_JOB = 3  # requests that may wait for each worker; any more are told to come back
BYTES: dict[str, Any] = {"schema": {"type": "string", "format": "binary"}}


@dataclass(frozen=True)
class Settings:
    jobs: int = 1
    time_limit: float = 120
    token: str = field(default="", repr=False)
    model: Model | None = None


class Work:
    """The bounded pool. Only the event loop's thread uses it."""

    def __init__(self, settings: Settings) -> None:
        self.pool, self._room = Processes(settings.jobs, settings.time_limit), settings.jobs * (1 + WAITING_PER_JOB)
        self._threads = anyio.CapacityLimiter(self._room)

    async def do(self, job: Callable[[], Iterable[T]]) -> list[T]:
        if not self._room:
            raise Refusal(429, "busy", "The server is busy. Try again in a moment.")
        self._room -= 1
        try:
            done = await anyio.to_thread.run_sync(self.pool.submit(job), limiter=self._threads)
        except InputError as error:  # Its source is a path here, which is not the client's to know.
            raise Refusal(422, error.code, error.reason) from None
        except ModelError as error:
            message = f"The model gave no answer ({error.code})."  # The rest may name its address.
            raise Refusal(502, "model", message) from error
        except FileNotFoundError:
            raise Refusal(404, "no_file", "The server does not hold this file. Upload it again.") from None
        except ValueError as error:
            raise Refusal(422, "invalid", str(error)) from None
        finally:
            self._room += 1
        if done.lost:
            raise Refusal(504 if done.lost.code == "time_limit" else 500, done.lost.code, done.lost.message)
        return done.results


def routes(settings: Settings, work: Work, uploads: Uploads) -> APIRouter:
    api = APIRouter(prefix=API, responses={"4XX": {"model": messages.Trouble}, "5XX": {"model": messages.Trouble}})

    @api.get("/about")
    async def about() -> messages.About:
        kinds, model = tuple(READ_KINDS), settings.model.name if settings.model else None
        return messages.About(version=derender.__version__, kinds=kinds, model=model, most_bytes=MOST_BYTES)

    @api.post("/files", status_code=201, openapi_extra={"requestBody": {"content": {"*/*": BYTES}, "required": True}})
    async def upload(request: Request) -> messages.Upload:
        """Keep a picture or a document. The body is the file itself."""
        name, path = uploads.new(int(request.headers.get("content-length", 0)))
        try:
            async with await anyio.open_file(path, "wb") as file:
                async for block in request.stream():
                    await file.write(block)
            return messages.Upload(file=name, pages=tuple(await work.do(partial(jobs.pages_of, path))))
        except (Refusal, ClientDisconnect):
            uploads.remove(name)
            raise

    @api.delete("/files/{file}", status_code=204)
    async def remove(file: str) -> None:
        uploads.remove(file)

    @api.post("/read")
    async def read(asked: messages.ReadRequest) -> messages.Figures:
        """Read the figures of a file or of one page, under some hints."""
        return messages.Figures(figures=tuple(await work.do(partial(jobs.read, uploads.path(asked.file), asked))))

    @api.post("/image", response_class=Response, responses={200: {"content": {"image/png": BYTES}}})
    async def image(asked: messages.ImageRequest) -> Response:
        """A figure's picture, its redraw, or where the two differ."""
        (png,) = await work.do(partial(jobs.image, uploads.path(asked.file), asked))
        return Response(png, media_type="image/png")

    @api.post("/export", response_class=Response, responses={200: {"content": {"application/octet-stream": BYTES}}})
    async def export(asked: messages.ExportRequest) -> Response:
        """A reading in one of its formats."""
        (data,) = await work.do(partial(jobs.export, uploads.path(asked.file), asked))
        return Response(data, media_type="application/octet-stream")

    @api.post("/ask")
    async def ask(asked: messages.Question) -> messages.Reply:
        """Answer by the solver, or else by the server's model."""
        return (await work.do(partial(jobs.answer, asked, settings.model)))[0]

    return api


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        error = Refusal(422, "invalid", f"{'.'.join(map(str, first['loc'][1:])) or 'The body'}: {first['msg']}"[:400])
    return (error if isinstance(error, Refusal) else Refusal(400, "cut_off", "The upload was cut off.")).response()


def make_app(settings: Settings) -> Guard:
    work, uploads = Work(settings), Uploads()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        work.pool.close()
        uploads.close()

    pages: dict[str, Any] = {"openapi_url": f"{API}/openapi.json", "docs_url": None, "redoc_url": None}
    app = FastAPI(title="derender", version=derender.__version__, lifespan=lifespan, **pages)
    for trouble in (Refusal, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(trouble, _refused)
    app.include_router(routes(settings, work, uploads))
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return Guard(app, settings.token, MOST_BYTES)
